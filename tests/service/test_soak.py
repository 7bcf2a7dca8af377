"""A day of camera time, with processes killed at random."""

import os
import random
import signal
import time
from pathlib import Path

import numpy as np

from support import Service, eventually, records, simulated

CAMERAS, FPS, HOURS = 320, 10, 24


def footprint(pid):
    """Private megabytes, and descriptors."""
    resident, shared = map(int, Path(f"/proc/{pid}/statm").read_text().split()[1:3])
    return (resident - shared) / 256, len(list(Path(f"/proc/{pid}/fd").iterdir()))


def at_work(service):
    return eventually(lambda: (status := service.status())["ready"] and status["processes"])


def test_every_published_event_is_stored_once_and_nothing_grows(site):
    frames = simulated("people=1,12&walks=2&headings=90")[:: 30 // FPS, ::2, ::2]
    frames = np.concatenate((frames, np.tile(frames[:12], (30, 1, 1))))  # then an empty stretch
    for number in range(16):
        np.save(site / f"{number}.npy", np.roll(frames, 22 * number, axis=0))
    cameras = {
        f"c{n}": f'source = "{n % 16}.npy"\nfps = {FPS}\nloop = true' for n in range(CAMERAS)
    }
    rng, day, samples = random.Random(1), HOURS * 3600 * FPS, []
    with Service(site, cameras).running() as service:
        everyone = at_work(service)
        # The supervisor, one capture and one tracker are spared, to have the whole run to leak in.
        spared = list(
            {
                each["role"]: each["pid"]
                for each in everyone
                if each["role"] not in ("matcher", "console")
            }.values()
        )
        done, counted = 0, 0
        while done < day:
            victims = [each["pid"] for each in at_work(service) if each["pid"] not in spared]
            os.kill(rng.choice(victims), signal.SIGKILL)
            until = time.monotonic() + rng.uniform(12, 18)
            while time.monotonic() < until:
                service.heard()
                time.sleep(0.05)
            at_work(service)
            now = service.metric("frames_captured_total")  # it starts lower in a new console
            done, counted = done + max(now - counted, 0), now
            files = sum(
                each.stat().st_size for each in (site / "site.db-wal", *(site / "run").iterdir())
            )
            samples.append([*np.sum(list(map(footprint, spared)), axis=0), files / 2**20])
        service.heard()
    stored = records("events", "--site", site)
    by_id = {event["id"]: event for event in stored}
    assert all(by_id[event["id"]] == event for _, event in service.received)
    assert len({event["id"] for _, event in service.received}) == len(service.received) > 2000
    assert [int(event["sequence"]) for event in stored] == list(range(1, len(stored) + 1))
    decided = [event["data"] for event in stored if "decision" in event["data"]]
    assert len({each["track"] for each in decided}) == len(decided)
    early, late = np.median(samples[3:7], axis=0), np.median(samples[-4:], axis=0)
    print(f"Kills: {len(samples)}, {len(stored)} events; MB, descriptors, disk: {early} to {late}")
    assert all(late - early <= (0.1 * early[0], 4, 2))
    assert (site / "site.db").stat().st_size < 5000 * len(stored)
