"""Following a site's events over HTTP, with no gap or repeat."""

import json
import logging
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import httpx2

from thermogait.service.errors import UsageError, UserError
from thermogait.service.settings.addresses import is_loopback

Event = dict[str, Any]
RETRY, SILENCE = 1.0, 45.0  # seconds; the server says something every 15
log = logging.getLogger(__name__)


def follow(url: str, token: str, handle: Callable[[Event], object], cursor: Path | str) -> None:
    """Call `handle` with each event, for ever, keeping our place in the file `cursor`.

    The place is saved when `handle` returns, so only an event whose handling failed comes again.
    """
    file = Path(cursor)
    draft = file.with_name(f"{file.name}.new")
    for place, item in stream(url, token, file.read_text() if file.exists() else "0"):
        if isinstance(item, range):
            log.warning("events %d to %d were removed before we read them", item[0], item[-1])
        else:
            handle(item)
        draft.write_text(place)
        draft.replace(file)


def stream(
    url: str, token: str, place: str, wait: bool = True
) -> Iterator[tuple[str, Event | range]]:
    """Each event after `place`, or the numbers of removed ones, with the place that follows it."""
    address, reached = _address(url), True
    while True:
        headers = {b"Authorization": f"Bearer {token}".encode(), b"Last-Event-ID": place.encode()}
        try:
            with httpx2.stream(
                "GET", address, params={"wait": wait}, headers=headers, timeout=SILENCE
            ) as reply:
                if reply.status_code < 500 and not reply.is_success:
                    why = (
                        "the token is wrong"
                        if reply.status_code == 401
                        else reply.read().decode()[:200]
                    )
                    raise UserError(f"{address.host} refuses with {reply.status_code}: {why}.")
                reached, fields = True, {}
                for line in reply.raise_for_status().iter_lines():
                    if line:
                        name, _, fields[name] = line.partition(": ")
                    elif "data" in fields:
                        data, place = json.loads(fields.pop("data")), fields["id"]
                        is_gap = fields.pop("event", None) == "gap"
                        yield place, range(data["first"], data["last"] + 1) if is_gap else data
            if not wait:
                return
        except httpx2.HTTPError as error:
            if not wait:
                raise UserError(f"Cannot read events from {address.host}: {error}.") from error
            if reached:
                log.warning("cannot reach %s (%s); trying again", address.host, error)
            reached = False
        time.sleep(RETRY)


def _address(url: str) -> httpx2.URL:
    try:
        address = httpx2.URL(f"{url.rstrip('/')}/api/stream")
    except httpx2.InvalidURL:
        address = httpx2.URL()
    if address.scheme == "https" or (address.scheme == "http" and is_loopback(address.host)):
        return address
    raise UsageError("The address must be like https://HOST:PORT. Plain http is for loopback only.")
