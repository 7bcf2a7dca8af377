"""Who is enrolled."""

import json
import secrets
import time
import unicodedata
from dataclasses import dataclass

from thermogait.service.errors import UsageError, UserError
from thermogait.service.store.database import Database

LONGEST_NAME, WARNING_DAYS = 100, 14
CURRENT = "(expires_at IS NULL OR expires_at > ?)"  # SQL; its value is the present time


def clean_name(name: str) -> str:
    """The one form in which a name is stored, however it was typed."""
    name = " ".join(unicodedata.normalize("NFC", name).split())
    if not 0 < len(name) <= LONGEST_NAME or any(
        unicodedata.category(c) in ("Cc", "Cs") for c in name
    ):
        raise UsageError(
            f"{name[:40]!r} is not a name: use 1 to {LONGEST_NAME} printable characters."
        )
    return name


@dataclass(frozen=True)
class Person:
    name: str
    person_id: str
    enrolled_at: float
    expires_at: float | None
    basis: list[str]
    walks: int
    periods: int
    headings: list[int]
    faces: int


class People:
    """Methods that write do so within the caller's transaction."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def names(self) -> dict[str, str]:
        """By id."""
        return dict(self._database.run("SELECT id, name FROM people"))

    def find(self, name: str) -> str | None:
        """The id of the person of that name."""
        found: str | None = self._database.value("SELECT id FROM people WHERE name = ?", name)
        return found

    def may_be_named(self, person_id: str) -> bool:
        query = f"SELECT 1 FROM people WHERE id = ? AND {CURRENT}"
        return bool(self._database.value(query, person_id, time.time()))

    def add(self, name: str) -> str:
        person_id = f"p_{secrets.token_hex(8)}"
        self._check_free(name, person_id)
        self._database.run(
            "INSERT INTO people VALUES (?, ?, ?, NULL)", person_id, name, time.time()
        )
        return person_id

    def rename(self, person_id: str, name: str) -> None:
        self._check_free(name, person_id)
        self._database.run("UPDATE people SET name = ? WHERE id = ?", name, person_id)

    def remove(self, person_id: str) -> None:
        """Their walks and faces go too, and their events stay without them."""
        self._database.run("DELETE FROM people WHERE id = ?", person_id)

    def _check_free(self, name: str, person_id: str) -> None:
        for other_id, other in self.names().items():
            if other_id != person_id and other.casefold() == name.casefold():
                raise UserError(
                    f"{other} is already enrolled, so nobody else can be called {name}. "
                    "Use that spelling for them, or another name for someone else."
                )

    def set_expiry(self, person_id: str, expires_at: float | None) -> None:
        self._database.run("UPDATE people SET expires_at = ? WHERE id = ?", expires_at, person_id)

    def mark_changed(self) -> None:
        """Tell a running matcher to rebuild its gallery."""
        self._database.run("UPDATE site SET gallery_version = gallery_version + 1")

    def state(self) -> tuple[int, int]:
        """The gallery's version and its number of people, which falls as enrolments expire."""
        query = f"SELECT gallery_version, (SELECT count(*) FROM people WHERE {CURRENT}) FROM site"
        version, count = self._database.run(query, time.time()).fetchone()
        return version, count

    def expiring(self) -> int:
        """How many enrolments end within the days of warning."""
        query = "SELECT count(*) FROM people WHERE expires_at BETWEEN ? AND ?"
        return int(self._database.value(query, time.time(), time.time() + WARNING_DAYS * 86400))

    def all(self) -> list[Person]:
        rows = self._database.run(
            "SELECT name, id, enrolled_at, expires_at, json_group_array(DISTINCT basis),"
            " count(periods), total(periods), json_group_array(json(headings)),"
            " sum(periods IS NULL)"
            " FROM people JOIN (SELECT person_id, basis, periods, headings FROM walks"
            " UNION ALL SELECT person_id, basis, NULL, '[]' FROM faces)"
            " ON person_id = id GROUP BY id ORDER BY name"
        )
        return [
            Person(
                name, person_id, at, expiry, json.loads(basis), walks, int(periods),
                sorted({heading for walk in json.loads(headings) for heading in walk}), faces,
            )
            for name, person_id, at, expiry, basis, walks, periods, headings, faces in rows
        ]  # fmt: skip
