"""Commands and routes, on a small site and on one of 1,000 people and a million events."""

import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks.timing import show
from support import PROGRAM, Service, simulated, store_event, thermogait
from thermogait.models.evaluation.subjects import Subject
from thermogait.models.gait.view_model import ViewModel
from thermogait.models.scene.geometry import Geometry, Optics
from thermogait.models.synthetic.population import Shot
from thermogait.service.enrolment import Material, Terms, enroll
from thermogait.service.site import Site

ROUTES = (
    "events", "events?before=50", "events?camera=c1", "events?type=camera_tampered",
    "events?camera=c1&type=lingering", "events?person_id={person}",
    "events?person_id={person}&camera=none", "events?review=rejected&camera=none",
    "events?held=true&type=match", "events?start={old}&end={middle}&camera=c3", "events/9/still",
    "reviews", "people", "audit", "health", "session", "../metrics",
)  # fmt: skip
COMMANDS = (
    "status", "people list", "events --since {recent}", "audit --json", "identify {clip} --fps 30",
    "enroll new {clip} --fps 30 --basis test", "people export 1 --out {scratch}/1.zip",
    "people erase 2 --yes", "backup {scratch}/copy.db",
)  # fmt: skip


def fill(folder, people, events):
    """A month of events on eight cameras: two in three are matches, and one in twenty reviewed."""
    site, model = Site.create(folder, "Benchmark"), ViewModel.load()
    shot = Shot(Geometry(Optics(), 240, 320), 6)
    store_event(folder)
    with site.database() as database:
        for number in range(people):
            walks = [Subject(number).straight(shot, heading) for heading in (90, 270)]
            material = Material([walk for walk in walks if walk.periods])
            enroll(database, model, str(number), material, Terms("test"))
        database.run(
            """
            WITH RECURSIVE numbers(n) AS (SELECT 2 UNION ALL SELECT n + 1 FROM numbers WHERE n < ?1)
            INSERT INTO events (id, key, type, source, time, person_id, data, camera, review, held)
            SELECT n, n, iif(n % 3, 'match', 'unknown'), source, ?2 - 2e6 * (?1 - n) / ?1,
                (SELECT id FROM people WHERE n % 3 AND rowid = 1 + n / 3 % ?3),
                data, 'c' || (n % 8),
                iif(n % 20, NULL, iif(n % 200, 'confirmed', 'rejected')), n % 1000 = 0
            FROM numbers, events
            """,
            events, time.time(), people,
        )  # fmt: skip
        database.run("UPDATE events SET time = time - 26 * 86400 WHERE sequence = 1")
        database.run("INSERT INTO stills VALUES (9, ?, zeroblob(3000))", time.time())
        return database.value("SELECT id FROM people WHERE name = '3'")


def seconds(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def measure(scratch, people, events):
    site, clip, now = scratch / "site", scratch / "clip.npy", time.time()
    np.save(clip, simulated("people=5000&walks=2"))
    values = {"person": fill(site, people, events), "old": now - 2e6, "middle": now - 1e6}
    values |= {"recent": events - 50, "clip": clip, "scratch": scratch}
    found = {}
    with Service(site, {}).running() as service:
        client = service.client("admin")
        for route in ROUTES:
            url = f"/api/{route.format(**values)}"
            found[route] = [
                1e3 * seconds(lambda url=url: client.get(url).raise_for_status()) for _ in range(6)
            ]
        for command in COMMANDS:
            words = *command.format(**values).split(), "--site", site
            found[command] = seconds(lambda words=words: thermogait(*words))
    copies = [clip] * round(3600 * 30 / len(np.load(clip, "r")))
    found["hour"] = seconds(lambda: thermogait("identify", *copies, "--fps", 30, "--site", site))
    return found


def run():
    helping = [
        seconds(lambda: subprocess.run([*PROGRAM, "--help"], capture_output=True)) for _ in range(5)
    ]
    show("`--help`", min(helping), "s")
    with tempfile.TemporaryDirectory() as one, tempfile.TemporaryDirectory() as other:
        small, large = measure(Path(one), 10, 1000), measure(Path(other), 1000, 1_000_000)
    for command in COMMANDS:
        name = " ".join(command.split()[: 1 + command.startswith("people")])
        print(
            f"| `{name}`, small and large site | {small[command]:.2f} and {large[command]:.2f} s |"
        )
    print(f"| `identify` of an hour of clips | {small['hour']:.1f} and {large['hour']:.1f} s |")
    for name, pick in (
        ("first", lambda times: times[0]),
        ("later", lambda times: np.median(times[1:])),
    ):
        for size, found in (("small", small), ("large", large)):
            worst = max(ROUTES, key=lambda route, found=found, pick=pick: pick(found[route]))
            show(
                f"The slowest of {len(ROUTES)} routes, {size} site, {name} call: `{worst}`",
                pick(found[worst]),
                "ms",
            )
