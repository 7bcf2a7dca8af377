"""Simulated scenes, and the product as a user starts it."""

import json
import os
import signal
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx2
import numpy as np
import zmq
from prometheus_client.parser import text_string_to_metric_families
from ulid import ULID

from thermogait.drivers.protocol import Hints
from thermogait.drivers.sources import read_frames
from thermogait.models.scene.geometry import Geometry, Optics
from thermogait.models.synthetic.thermal import Climate, ThermalScene
from thermogait.models.tracker import Tracker
from thermogait.service.site import Site
from thermogait.service.store.accounts import Accounts
from thermogait.service.store.events import EventLog

PROGRAM = [sys.executable, "-P", "-m", "thermogait.service"]
LEVEL = Geometry(Optics(), 240, 320)
FPS = 30


def film(walks, geometry=LEVEL, fps=FPS, climate=None, seconds=None):
    """Times and thermal frames, with an empty second after the last walk."""
    times = np.arange(0, seconds or max(walk.end for walk in walks) + 1.2, 1 / fps)
    frames = ThermalScene(geometry, climate or Climate(), seed=0).film(walks, times)
    return zip(times.tolist(), frames, strict=True)


def follow(timed_frames, optics=LEVEL.optics):
    """The passages that the tracker finds, in the order in which they began."""
    tracker = None
    for at, frame in timed_frames:
        tracker = tracker or Tracker(optics, frame.shape, keep=True)
        tracker.step(frame, at)
    tracker.finish()
    return sorted(tracker.collect(), key=lambda passage: passage.track.first_seen)


def simulated(query):
    return np.stack([frame.pixels for frame in read_frames(f"sim://?{query}", Hints())])


def thermogait(*words, status=0, **options):
    done = subprocess.run(
        [*PROGRAM, *map(str, words)], capture_output=True, text=True, timeout=300, **options
    )
    assert "Traceback" not in done.stderr, done.stderr
    assert done.returncode == status, done.stderr
    return done


def records(*words, **options):
    return [
        json.loads(line) for line in thermogait(*words, "--json", **options).stdout.splitlines()
    ]


def store_event(site, kind="unknown", at=None, camera="gate", still=b"", **more):
    """As the matcher would; `at` is when it happened."""
    at = at or time.time()
    data = {"camera": camera, "at": at, "reason": None}
    if kind in ("match", "unknown", "insufficient"):
        gait = {"gait": {"score": 3.0, "periods": 2}, "face": None}
        data = dict.fromkeys(("first_seen", "last_seen", "settled_at"), at) | {
            "camera": camera, "track": str(ULID()), "decision": kind, "person": None,
            "person_id": None, "score": 3.0, "threshold": 9.0, "reason": None, "heading": 90.0,
            "zones": [], "evidence": gait,
        }  # fmt: skip
    with Site.at(site).database() as database, database.transaction():
        EventLog(database).append(str(ULID()), kind, f"/site/{camera}", data | more, None, still)


def holders(site, *secrets):
    """The site's files that hold any of these bytes."""
    files = [each for each in site.rglob("*") if each.is_file()]
    return [each.name for each in files if any(secret in each.read_bytes() for secret in secrets)]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def eventually(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.1)
    return result


def alive(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True)
    return state.stdout.strip()[:1] not in ("", "Z")


class Service:
    """A site's settings, and a subscriber to its events."""

    def __init__(self, site: Path, cameras: dict[str, str], more: str = ""):
        self.site, self.http, self.events = site, free_port(), f"tcp://127.0.0.1:{free_port()}"
        lines = ['purpose = "Test"', f'http = "127.0.0.1:{self.http}"', f'events = "{self.events}"']
        lines += [more] + [f"[cameras.{name}]\n{settings}" for name, settings in cameras.items()]
        (site / "site.toml").write_text("\n".join(lines))
        self.received = []

    @contextmanager
    def running(self, *commands):
        with zmq.Context() as context, context.socket(zmq.SUB) as self._subscriber:
            self._subscriber.subscribe("")
            self._subscriber.connect(self.events)
            self.processes = [
                subprocess.Popen([*PROGRAM, each, "--site", self.site], start_new_session=True)
                for each in commands or ["run"]
            ]
            try:
                eventually(lambda: self.status().get("ready"), 120)
                yield self
            finally:
                for process in self.processes:
                    with suppress(ProcessLookupError):
                        os.killpg(process.pid, signal.SIGTERM)
                    process.wait(20)

    def status(self):
        done = subprocess.run(
            [*PROGRAM, "status", "--json", "--site", self.site], capture_output=True
        )
        return json.loads(done.stdout or "{}")

    def pids(self):
        return {each["role"]: each["pid"] for each in self.status().get("processes", [])}

    def heard(self, *kinds):
        """The published events of these kinds, so far."""
        while self._subscriber.poll(0):
            topic, body = self._subscriber.recv_multipart()
            self.received.append((topic.decode(), json.loads(body)))
        return [event for topic, event in self.received if topic.split("/")[0] in kinds]

    def get(self, path):
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with direct.open(f"http://127.0.0.1:{self.http}{path}", timeout=5) as reply:
            return reply.read().decode()

    @property
    def url(self):
        return f"http://127.0.0.1:{self.http}"

    def client(self, role=None):
        """With a new token of that role, or with none."""
        headers = {}
        if role:
            with Site.at(self.site).database() as database:
                headers["Authorization"] = (
                    f"Bearer {Accounts(database).add_token(str(ULID()), role)}"
                )
        return httpx2.Client(base_url=self.url, headers=headers, timeout=120)

    def metric(self, name, **labels):
        return sum(
            sample.value
            for family in text_string_to_metric_families(self.get("/metrics"))
            for sample in family.samples
            if sample.name == f"thermogait_{name}" and labels.items() <= sample.labels.items()
        )
