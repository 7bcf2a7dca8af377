"""How many cameras one machine holds, and how many cameras' evidence one hub."""

import tempfile
import time
from pathlib import Path

import numpy as np
import zmq

from benchmarks.api import fill
from benchmarks.timing import cpu_seconds, private_megabytes, show
from support import Service, eventually, simulated
from thermogait.drivers.protocol import Hints
from thermogait.drivers.sources import read_frames
from thermogait.models.scene.geometry import Optics
from thermogait.models.tracker import Tracker
from thermogait.service import wire
from thermogait.service.processes.evidence import pack

SECONDS = 12


def machine(site, count):
    cameras = {f"c{n}": f'source = "{n % 8}.npy"\nfps = 30\nloop = true' for n in range(count)}
    with Service(site, cameras).running() as service:
        eventually(lambda: service.metric("camera_up") == count)
        time.sleep(6)
        pids = [each["pid"] for each in service.status()["processes"]]

        def reading():
            dropped = [
                service.metric("frames_dropped_total", reason=r)
                for r in ("idle", "late", "queue_full")
            ]
            return np.array(
                [
                    time.monotonic(),
                    cpu_seconds(pids),
                    service.metric("frames_captured_total"),
                    *dropped,
                ]
            )

        before, delays = reading(), []
        heard = len(service.heard("match", "unknown", "insufficient"))
        while time.monotonic() < before[0] + SECONDS:
            events = service.heard("match", "unknown", "insufficient")
            delays += [time.time() - event["data"]["settled_at"] for event in events[heard:]]
            heard = len(events)
            time.sleep(0.01)
        elapsed, cpu, frames, idle, *lost = reading() - before
        facts = (
            f"{cpu / elapsed:.2f} cores, {100 * idle / frames:.1f}% of frames skipped as empty and "
            f"{100 * sum(lost) / frames:.1f}% as late, {1000 * np.quantile(delays, 0.99):.0f} ms, "
            f"{private_megabytes(pids):.0f} MB"
        )
    print(f"| {count} cameras | {facts} |", flush=True)


def hub(site):
    """Each walk sends all of its looks, as it does when the first ones decide nothing."""
    tracker, news = Tracker(Optics(), (240, 320)), []
    for frame in read_frames("sim://?people=1,2,500,501&walks=4", Hints()):
        news += tracker.step(*frame)
    reports = [pack("", evidence, 0) for evidence in news + tracker.finish()]
    with (
        Service(site, {}).running() as service,
        zmq.Context() as context,
        context.socket(zmq.DEALER) as edge,
    ):
        edge.connect(f"ipc://{site}/run/reports")
        start, walks = time.monotonic(), 0
        while time.monotonic() < start + SECONDS:
            for report, payload in reports:
                own = report.model_copy(
                    update={"key": f"{walks}{report.key}", "camera": f"c{walks % 2000}"}
                )
                envelope = wire.Envelope(serial=1, sent_at=0, shift=time.time(), instance="edge")
                edge.send_multipart((envelope.encode(), own.encode(), payload))
            for _ in reports:
                edge.recv()
            walks += 4
        rate = walks / (time.monotonic() - start)
        eventually(lambda: service.metric("decisions_total") == walks)
    show("Cameras with a walk a minute that keep one matcher busy, 100 people enrolled", 60 * rate)


def run():
    with tempfile.TemporaryDirectory() as scratch:
        fill(site := Path(scratch), 100, 10)
        hub(site)
        frames = simulated("people=1,2,500&walks=3")
        for number in range(8):
            np.save(site / f"{number}.npy", np.roll(frames, number * len(frames) // 8, axis=0))
        for count in (128, 160, 192, 256):
            machine(site, count)
