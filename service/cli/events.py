"""`events`."""

import os
import time
from collections.abc import Generator
from datetime import datetime, tzinfo
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from thermogait.service.cli.options import Json, SiteFolder, open_site
from thermogait.service.cli.output import decision_text, emit, note
from thermogait.service.errors import UsageError

if TYPE_CHECKING:
    from thermogait.service.site import Site

POLL = 0.1  # seconds
TOKEN = "THERMOGAIT_TOKEN"


def events(
    since: Annotated[
        int, Option(min=0, max=2**63 - 1, metavar="SEQUENCE", help="Only events after this one.")
    ] = 0,
    follow: Annotated[bool, Option("--follow", help="Wait for new events.")] = False,
    url: Annotated[
        str | None, Option(metavar="ADDRESS", help="Another machine's console, in place of a site.")
    ] = None,
    token_file: Annotated[
        Path | None, Option(metavar="FILE", help="For --url. Default: $THERMOGAIT_TOKEN.")
    ] = None,
    folder: SiteFolder = None,
    as_json: Json = False,
) -> None:
    """Print stored events. The service need not be running."""
    zone = None
    if url:
        from thermogait.service.client import stream

        token = token_file.read_text("utf-8-sig") if token_file else os.environ.get(TOKEN, "")
        if not token.strip():
            raise UsageError(f"--url needs --token-file or {TOKEN}. See `thermogait tokens add`.")
        items = (item for _, item in stream(url, token.strip(), str(since), follow))
    else:
        site = open_site(folder)
        items, zone = _stored(site, since, follow), site.settings.timezone
    for item in items:
        if isinstance(item, range):
            note(f"Events {item[0]} to {item[-1]} have been removed, by retention or by erasure.")
        else:
            show(item, as_json, zone, offset=bool(url))


def _stored(
    site: "Site", since: int, follow: bool
) -> Generator[dict[str, Any] | range, None, None]:
    from thermogait.service.store.events import EventLog

    with site.database() as database:
        while True:
            for item in EventLog(database).following(since):
                yield item
                since = item[-1] if isinstance(item, range) else int(item["sequence"])
            if not follow:
                return
            time.sleep(POLL)


def show(event: dict[str, Any], as_json: bool, zone: tzinfo | None, offset: bool = False) -> None:
    """`offset` labels the time, for when the zone is not the site's."""
    emit(event, as_json, "" if as_json else _line(event, zone, offset))


def _line(event: dict[str, Any], zone: tzinfo | None, offset: bool) -> str:
    from thermogait.service.store.events import DECISIONS, kind_of

    kind, data = kind_of(event), event["data"]
    if kind in DECISIONS:
        what = decision_text(data)
    else:
        what = f"{kind}: {data['reason']}" if data.get("reason") else kind
    moment = datetime.fromisoformat(event["time"]).astimezone(zone)
    when = moment.strftime("%Y-%m-%d %H:%M:%S" + "%z" * offset)
    return f"{int(event['sequence']):4}  {when}  {data.get('camera', '-')}  {what}"
