"""`[alerts.NAME]`, `[webhooks.NAME]` and `[mqtt]`."""

import re
from datetime import datetime, time, timedelta
from pathlib import Path
from typing import Annotated, Literal, get_args
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator, Field, StringConstraints

from thermogait.service.settings.section import Name, Section

Kind = Literal[
    "match", "unknown", "insufficient", "lingering",
    "camera_down", "camera_up", "camera_tampered", "person_erased",
]  # fmt: skip
Kinds = Annotated[list[Kind], Field(min_length=1)]
DAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")


def _hours(text: object) -> tuple[time, time]:
    found = re.fullmatch(r"\s*(\d\d?):(\d\d)\s*[-\u2013]\s*(\d\d?):(\d\d)\s*", str(text))
    if not found or max(int(found[1]), int(found[3])) > 24 or max(found[2], found[4]) > "59":
        raise ValueError('it must be like "22:00-06:00"')
    return time(int(found[1]) % 24, int(found[2])), time(int(found[3]) % 24, int(found[4]))


def _day(text: object) -> int:
    named = [n for n, day in enumerate(DAYS) if str(text).lower() in (day, day[:3])]
    if not named:
        raise ValueError('a day is like "mon" or "monday"')
    return named[0]


def _url_of(*schemes: str) -> AfterValidator:
    def check(url: str) -> str:
        try:
            parts = urlsplit(url)
            good = parts.scheme in schemes and parts.hostname and parts.port != 0
        except ValueError:
            good = False
        if not good:
            raise ValueError(f"it must be like {' or '.join(f'{s}://HOST' for s in schemes)}")
        if parts.password:
            raise ValueError("it must hold no password, since site.toml is not secret")
        return url

    return AfterValidator(check)


class Alert(Section):
    notify_file: Path
    on: Kinds = ["unknown", "lingering", "camera_down", "camera_tampered"]
    hours: Annotated[tuple[time, time], BeforeValidator(_hours)] = (time(), time())
    days: Annotated[list[Annotated[int, BeforeValidator(_day)]], Field(min_length=1)] = [*range(7)]
    cameras: list[Name] = []
    zones: list[Name] = []
    cooldown: Annotated[float, Field(ge=0, le=86400)] = 60

    def covers(self, moment: datetime) -> bool:
        """By the clock on the wall. Hours that pass midnight belong to the day that they begin."""
        (start, end), now = self.hours, moment.time()
        within = start <= now < end if start < end else not end <= now < start
        return within and (moment.date() - timedelta(now < start)).weekday() in self.days


class Webhook(Section):
    url: Annotated[str, _url_of("https", "http")]
    secret_file: Path
    on: Kinds = list(get_args(Kind))


Topic = Annotated[str, StringConstraints(pattern=r"^[\w-]+(/[\w-]+)*$", max_length=200)]


class Mqtt(Section):
    broker: Annotated[str, _url_of("mqtts", "mqtt")]
    password_file: Path | None = None
    ca_file: Path | None = None
    prefix: Topic | None = None
    discovery: Topic | Literal[False] = "homeassistant"
