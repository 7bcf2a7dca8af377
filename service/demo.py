"""A throwaway site with simulated people, whose ground truth is known."""

import secrets
import signal
import socket
import subprocess
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from thermogait.drivers.simulated import Script
from thermogait.models.face.finder import faces_in
from thermogait.models.synthetic.daylight import portrait_of
from thermogait.service import enrolment
from thermogait.service.child import command
from thermogait.service.errors import UserError
from thermogait.service.judge import view_model
from thermogait.service.recording import Recording
from thermogait.service.site import SETTINGS, Site
from thermogait.service.store.accounts import Accounts
from thermogait.service.store.events import DECISIONS, Event, EventLog, kind_of, topic_of

STAFF = {1: "sim-ana", 2: "sim-ben", 3: "sim-chen", 4: "sim-dara"}
CAMERA = "gate"
PARADE = "sim://?people=1,11,2,3,12,4,13&headings=90,270,0&curvatures=0,0,0,0.2,-0.2,0&seed=1"
ENROLMENT = "sim://?people={number}&headings=90,270&walks=2&seed=10{number}"


def make_site(parent: Path) -> Site:
    site = Site.create(parent / "demo", "Demonstration on simulated people")
    with (
        socket.create_server(("127.0.0.1", 0)) as probe,
        (site.folder / SETTINGS).open("a") as file,
    ):
        file.write(f'http = "127.0.0.1:{probe.getsockname()[1]}"\n')
        file.write(f'[cameras.{CAMERA}]\nsource = "{PARADE}"\n')
        file.write(f'[cameras.{CAMERA}.visible]\nsource = "{PARADE}"\n')
    return site


def enroll(site: Site, number: int) -> None:
    model = view_model(site)
    recording = Recording(ENROLMENT.format(number=number), site.settings.cameras[CAMERA])
    with site.database() as database:
        material = enrolment.material_in(recording, model)._replace(
            faces=faces_in(portrait_of(number))[:1]
        )
        enrolment.enroll(database, model, STAFF[number], material, enrolment.Terms("simulated"))


def link(site: Site) -> str:
    """It works once."""
    with site.database() as database:
        Accounts(database).add_user("demo", "admin", secrets.token_hex())
        return f"{site.settings.url}/sign-in?key={Accounts(database).open_session('demo')}"


def watch(site: Site, seconds: float) -> Iterator[Event]:
    """Run the service until its camera has been up for so long, or Ctrl-C, and yield its events."""
    log_path, interrupts = site.folder / "service.log", []
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: interrupts.append(True))
    with (
        log_path.open("wb") as log,
        site.database() as database,
        subprocess.Popen(command(site, "run"), stderr=log) as service,
    ):
        sequence, deadline, running = 0, float("inf"), True
        try:
            while running:
                time.sleep(0.1)
                if stopped := bool(interrupts) or time.monotonic() > deadline:
                    service.terminate()
                running = service.poll() is None
                for event in EventLog(database).since(sequence):
                    sequence, deadline = (
                        int(event["sequence"]),
                        min(deadline, time.monotonic() + seconds),
                    )
                    yield event
        finally:
            service.terminate()
    if service.returncode and not stopped:
        raise UserError(f"The service stopped:\n{log_path.read_text()}")


def compare(site: Site, events: Sequence[Event]) -> Iterator[str]:
    """Lines that set each decision beside who really walked by."""
    starts = [event["data"]["at"] for event in events if topic_of(event) == f"camera_up/{CAMERA}/"]
    decisions = [event["data"] for event in events if kind_of(event) in DECISIONS]
    if not decisions:
        yield "Nobody had walked by yet."
        return
    yield f"\n{'who walked':12}{'path':10}{'seen by':15}decision"
    walks = Script.parse(PARADE).perform(site.settings.cameras[CAMERA].hints().optics)
    number, walk = next(walks)
    tally: Counter[str] = Counter()
    for decision in decisions:
        while walk.end < decision["first_seen"] - starts[0]:
            number, walk = next(walks)
        truth = STAFF.get(number)
        if decision["decision"] == "insufficient":
            outcome = "undecided"
        else:
            outcome = "right" if decision["person"] == truth else "wrong"
        tally[outcome] += 1
        path = "curved" if walk.route.curvature else "straight"
        seen = " and ".join(kind for kind, found in decision["evidence"].items() if found)
        said = decision["person"] or decision["decision"]
        yield f"{truth or 'a stranger':12}{path:10}{seen:15}{said:14}{outcome}"
    summary = ", ".join(f"{tally[each]} {each}" for each in ("right", "wrong", "undecided"))
    yield f"{summary}, on simulated people."
