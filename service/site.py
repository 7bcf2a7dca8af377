"""A site is a folder: settings, a database, and the sockets and locks of its running service."""

import fcntl
import json
import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import BinaryIO

from thermogait.drivers.address import shown
from thermogait.service.errors import UsageError, UserError
from thermogait.service.settings import Settings, load
from thermogait.service.settings.cameras import Camera
from thermogait.service.store.database import Database

SETTINGS, DATABASE, RUN = "site.toml", "site.db", "run"
SECRETS, DOWNLOADS = "secrets", "downloads"
ERASURES, KEYS = "erasures.log", f"{SECRETS}/cluster"
ACCEPTED = f"{RUN}/{SETTINGS}"  # what the running service goes by, whatever is being edited


@dataclass(frozen=True)
class Site:
    folder: Path
    settings_file: str = SETTINGS

    @classmethod
    def at(cls, folder: Path) -> "Site":
        if not (folder / SETTINGS).is_file():
            raise UsageError(
                f"There is no {SETTINGS} in {folder.absolute()}. "
                "Name a site with --site, or make one with `thermogait init`."
            )
        return cls(folder.resolve())

    @classmethod
    def create(cls, folder: Path, purpose: str) -> "Site":
        if not purpose.strip() or not purpose.isprintable():
            raise UsageError("--purpose must say, in one line, why this site identifies people.")
        if (folder / SETTINGS).exists():
            raise UserError(
                f"{folder} is a site already. Edit its {SETTINGS}, or name another folder."
            )
        folder.mkdir(parents=True, exist_ok=True)
        site = cls(folder.resolve())
        site.database().close()
        (folder / SECRETS).mkdir(mode=0o700, exist_ok=True)
        with (folder / ".gitignore").open("a") as ignored:
            ignored.write(f"\n/{DATABASE}*\n/{RUN}/\n/{SECRETS}/\n/{DOWNLOADS}/\n")
        template = Path(__file__).with_name(SETTINGS).read_text()
        text = template.format(purpose=json.dumps(purpose, ensure_ascii=False))
        (folder / SETTINGS).write_text(text, "utf-8")
        return site

    @cached_property
    def settings(self) -> Settings:
        return load(self.folder / self.settings_file)

    @property
    def name(self) -> str:
        return self.settings.name or self.folder.name

    def camera(self, name: str) -> Camera:
        if name not in self.settings.cameras:
            names = ", ".join(self.settings.cameras) or "none"
            raise UsageError(f"There is no camera {shown(name)!r}. The site has: {names}.")
        return self.settings.cameras[name]

    def secret(self, file: Path) -> str:
        """Read anew at each use, so that a changed one needs no restart."""
        try:
            return (self.folder / file).read_text("utf-8-sig").strip("\r\n")
        except OSError as error:  # the path is left out, in case it is the secret itself
            raise UserError(
                f"The file of its secret cannot be read ({error.strerror}). "
                "A setting that ends in _file names a file, such as secrets/phone."
            ) from None
        except ValueError:
            raise UserError("Its secret's file is not UTF-8 text.") from None

    def database(self) -> Database:
        return Database(self.folder / DATABASE)

    def enter(self) -> None:
        """Make this the working folder, so that socket paths are short however deep it lies."""
        os.chdir(self.folder)

    def claim(self, job: str) -> BinaryIO | None:
        """Hold a job until the returned file closes, or None if another process holds it.

        ZeroMQ lets a second process take over an ipc address, so binding one proves nothing.
        """
        run = self.folder / RUN
        run.mkdir(mode=0o700, exist_ok=True)
        run.chmod(0o700)
        lock = (run / f"{job}.lock").open("ab")
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            lock.close()
            return None
        return lock
