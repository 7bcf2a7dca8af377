"""`events`."""

import time
from contextlib import closing
from datetime import datetime, tzinfo
from typing import Annotated, Any

from typer import Option

from thermogait.service.cli.options import Json, SiteFolder, open_site
from thermogait.service.cli.output import decision_text, emit

POLL = 0.1  # seconds


def events(
    since: Annotated[
        int, Option(min=0, max=2**63 - 1, metavar="SEQUENCE", help="Only events after this one.")
    ] = 0,
    follow: Annotated[bool, Option("--follow", help="Wait for new events.")] = False,
    folder: SiteFolder = None,
    as_json: Json = False,
) -> None:
    """Print stored events. The service need not be running."""
    from thermogait.service.store.events import EventLog

    site = open_site(folder)
    with closing(site.database()) as database:
        while True:
            for event in EventLog(database).since(since):
                show(event, as_json, site.settings.timezone)
                since = int(event["sequence"])
            if not follow:
                return
            time.sleep(POLL)


def show(event: dict[str, Any], as_json: bool, zone: tzinfo | None) -> None:
    emit(event, as_json, "" if as_json else _line(event, zone))


def _line(event: dict[str, Any], zone: tzinfo | None) -> str:
    from thermogait.service.store.events import DECISIONS, kind_of

    kind, data = kind_of(event), event["data"]
    if kind in DECISIONS:
        what = decision_text(data)
    else:
        what = f"{kind}: {data['reason']}" if data.get("reason") else kind
    moment = datetime.fromisoformat(event["time"]).astimezone(zone)
    return (
        f"{int(event['sequence']):4}  {moment:%Y-%m-%d %H:%M:%S}  {data.get('camera', '-')}  {what}"
    )
