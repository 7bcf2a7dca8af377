"""Users, who have passwords and sessions, and programs, which have tokens. Only hashes are kept."""

import hashlib
import secrets
import time
import unicodedata
from functools import cache
from typing import Literal, NamedTuple

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError

from thermogait.service.errors import UsageError, UserError
from thermogait.service.store.database import Database

Kind = Literal["user", "token"]
Role = Literal["viewer", "admin"]
SHORTEST_PASSWORD, LONGEST_PASSWORD = 10, 256
SESSION = 14 * 3600  # seconds; a long shift


class Account(NamedTuple):
    kind: Kind
    name: str
    role: Role
    added_at: float

    @property
    def actor(self) -> str:
        return self.name if self.kind == "user" else f"{self.name} (token)"


def _digest(secret: str) -> str:
    """For secrets that are random, and so need no slow hash."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def _typed(password: str) -> str:
    return unicodedata.normalize("NFKC", password)


@cache
def _nobodys_hash() -> str:
    return PasswordHasher().hash(secrets.token_hex())


class Accounts:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add_user(self, name: str, role: Role, password: str) -> None:
        if not SHORTEST_PASSWORD <= len(password) <= LONGEST_PASSWORD:
            raise UsageError(
                f"A password has {SHORTEST_PASSWORD} to {LONGEST_PASSWORD} characters."
            )
        self._add("user", name, role, PasswordHasher().hash(_typed(password)))

    def add_token(self, name: str, role: Role) -> str:
        token = f"tg_{secrets.token_urlsafe(32)}"
        self._add("token", name, role, _digest(token))
        return token

    def _add(self, kind: Kind, name: str, role: Role, hashed: str) -> None:
        statement = "INSERT OR IGNORE INTO accounts VALUES (?, ?, ?, ?, ?)"
        if not self._database.run(statement, kind, name, role, hashed, time.time()).rowcount:
            raise UserError(f"There is a {kind} called {name} already. Remove that one first.")

    def remove(self, kind: Kind, name: str) -> float:
        """A user's sessions end too. Returns when it was added, which tells it from a namesake."""
        found = self._where("kind = ? AND name = ?", kind, name)
        if not found:
            raise UserError(f"There is no {kind} called {name}. See `thermogait {kind}s list`.")
        self._database.run("DELETE FROM accounts WHERE kind = ? AND name = ?", kind, name)
        return found[0].added_at

    def all(self, kind: Kind) -> list[Account]:
        return self._where("kind = ? ORDER BY name", kind)

    def with_password(self, name: str, password: str) -> Account | None:
        """It takes as long for a name that nobody has."""
        query = "SELECT hash FROM accounts WHERE kind = 'user' AND name = ?"
        hashed = self._database.value(query, name) or _nobodys_hash()
        try:
            PasswordHasher().verify(hashed, _typed(password))
        except VerificationError:
            return None
        return next(iter(self._where("hash = ?", hashed)), None)

    def with_token(self, token: str) -> Account | None:
        return next(iter(self._where("kind = 'token' AND hash = ?", _digest(token))), None)

    def with_session(self, key: str) -> Account | None:
        owner = "hash = (SELECT account FROM sessions WHERE hash = ? AND expires_at > ?)"
        return next(iter(self._where(owner, _digest(key), time.time())), None)

    def open_session(self, name: str) -> str:
        key = secrets.token_urlsafe(32)
        self._database.run("DELETE FROM sessions WHERE expires_at < ?", time.time())
        self._database.run(
            "INSERT INTO sessions SELECT ?, hash, ? FROM accounts WHERE kind = 'user' AND name = ?",
            _digest(key), time.time() + SESSION, name,
        )  # fmt: skip
        return key

    def close_session(self, key: str) -> None:
        self._database.run("DELETE FROM sessions WHERE hash = ?", _digest(key))

    def _where(self, condition: str, *values: object) -> list[Account]:
        query = f"SELECT kind, name, role, added_at FROM accounts WHERE {condition}"
        return [Account(*row) for row in self._database.run(query, *values)]
