"""`audit`, `erase-events`, `backup` and `restore`."""

import sys
from datetime import datetime, tzinfo
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from thermogait.service.cli import options
from thermogait.service.cli.output import counted, emit, listed, note
from thermogait.service.errors import UsageError
from thermogait.service.store.audit import FIELDS, Audit, local_user

File = Annotated[Path, Argument(metavar="FILE")]


def audit(
    as_csv: Annotated[bool, Option("--csv", help="Print it for a spreadsheet.")] = False,
    folder: options.SiteFolder = None,
    as_json: options.Json = False,
) -> None:
    """Print who enrolled, erased, exported, signed in and reviewed, newest first."""
    site = options.open_site(folder)
    with site.database() as database:
        if as_csv:
            from thermogait.service import export

            Audit(database).note(local_user(), "export audit")
            sys.stdout.writelines(export.as_csv(FIELDS, Audit(database).all()))
            return
        for row in Audit(database).all():
            moment = datetime.fromisoformat(row["time"]).astimezone(site.settings.timezone)
            what = filter(None, (row["action"], row["person"] or row["person_id"], row["detail"]))
            emit(row, as_json, f"{moment:%Y-%m-%d %H:%M:%S}  {row['actor']}  {'  '.join(what)}")


def erase_events(
    start: Annotated[str, Option("--from", metavar="TIME", help='Such as "2030-01-31 22:00".')],
    end: Annotated[str, Option("--to", metavar="TIME", help="Up to, and not including.")],
    yes: options.Yes = False,
    folder: options.SiteFolder = None,
) -> None:
    """Erase the events and stills of a stretch of time, held ones too."""
    site = options.open_site(folder)
    from thermogait.service import protection

    first, last = (_moment(text, site.settings.timezone) for text in (start, end))
    if first >= last:
        raise UsageError("--from must be before --to. A date alone means the start of that day.")
    options.confirm(f"Erase all events from {first} to {last}?", yes)
    with site.database() as database:
        count = protection.erase_events(
            site, database, local_user(), first.timestamp(), last.timestamp()
        )
    note(f"Erased {counted(count, 'event')}.")


def _moment(text: str, zone: tzinfo | None) -> datetime:
    try:
        moment = datetime.fromisoformat(text.strip())
        return moment.replace(tzinfo=moment.tzinfo or zone).astimezone(zone)
    except (ValueError, OverflowError) as error:
        raise UsageError(f'{text} is not a time such as "2030-01-31 22:00".') from error


def backup(out: File, folder: options.SiteFolder = None) -> None:
    """Copy the database to a new file. The service may be running."""
    site = options.open_site(folder)
    options.check_new(out)
    from thermogait.service.backup import back_up

    back_up(site, local_user(), out)
    note(f"Wrote {out}. It holds biometric data. Keep site.toml, secrets and erasures.log too.")


def restore(file: File, yes: options.Yes = False, folder: options.SiteFolder = None) -> None:
    """Replace the database with a backup, and apply the site's erasures to it again."""
    site = options.open_site(folder)
    from thermogait.service import backup
    from thermogait.service.site import ERASURES

    def confirm(lost: list[str]) -> None:
        if lost:
            note(f"Enrolled since the backup, and so lost: {listed(lost)}.")
        if not (site.folder / ERASURES).exists():
            note(f"There is no {ERASURES} here. If the site had one, whoever it erased comes back.")
        options.confirm(f"Replace the people and events of {site.name} with those in {file}?", yes)

    backup.restore(site, local_user(), file, confirm)
    note(f"Restored {site.name} from {file}.")
