"""`demo`."""

import math
import signal
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from typer import Option

from thermogait.service.cli.events import show
from thermogait.service.cli.options import Json
from thermogait.service.cli.output import note, progress

UNATTENDED = 45.0  # seconds


def demo(
    seconds: Annotated[
        float | None,
        Option(min=1, help="How long the camera runs. Default: until Ctrl-C, or 45 s in a script."),
    ] = None,
    as_json: Json = False,
) -> None:
    """Watch the real service name simulated walkers, on a throwaway site."""
    seconds = seconds or (math.inf if sys.stdout.isatty() else UNATTENDED)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    note("Enrolling simulated people. The first run also compiles, which takes a little longer.")
    from thermogait.service import demo as staging

    with tempfile.TemporaryDirectory(prefix="thermogait-demo-") as scratch:
        site = staging.make_site(Path(scratch))
        with progress("Enrolling", len(staging.STAFF)) as advance:
            for done, number in enumerate(staging.STAFF, 1):
                staging.enroll(site, number)
                advance(done)
        note(f"Enrolled {', '.join(staging.STAFF.values())}. They and some strangers now walk by.")
        note(f"In a moment, this link signs you in to the console: {staging.link(site)}")
        events = []
        with suppress(KeyboardInterrupt):
            for event in staging.watch(site, seconds):
                events.append(event)
                show(event, as_json, None)
        note("\n".join(staging.compare(site, events)))
