"""The running service, with real processes and sockets."""

import os
import shutil
import signal
import socket

import numpy as np
import pytest

from support import Service, alive, eventually, film, records, thermogait
from thermogait.models.synthetic.faults import knocked
from thermogait.models.synthetic.parade import person
from thermogait.models.synthetic.walk import Route, Walk

DECISIONS = ("match", "unknown", "insufficient")


def replay(clip, loop=False, fps=30):
    return f'source = "{clip}"\nfps = {fps}\nloop = {str(loop).lower()}'


@pytest.fixture(scope="module")
def standing(tmp_path_factory):
    """Someone who steps into view and stays, at 10 frames/s."""
    path = tmp_path_factory.mktemp("standing") / "clip.npy"
    walk = Walk(person(12), Route(0, 7, 90, 1.5), 0.5, pause=40)
    np.save(path, [frame for _, frame in film([walk], fps=10)])
    return replay(path, fps=10)


def test_live_decisions_are_those_of_identify_and_are_stored_published_and_counted(site, clips):
    offline = records("identify", clips["passers"], "--fps", 30, "--site", site)
    cameras = {"gate": replay(clips["passers"]), "late": replay("late.npy")}
    with Service(site, cameras).running() as service:
        eventually(lambda: service.heard("camera_down"))
        shutil.copy(clips["ana"], site / "copying")
        (site / "copying").rename(site / "late.npy")
        eventually(lambda: "/site/gate" in [e["source"] for e in service.heard("camera_down")])
        frames = len(np.load(clips["passers"], "r"))
        eventually(lambda: service.metric("frames_processed_total", camera="gate") == frames)
        eventually(lambda: service.metric("decisions_total") == 4)
        assert service.metric("decision_latency_seconds_count") == 4
        eventually(lambda: service.metric("camera_up", camera="gate") == 0)
        assert "ana" not in service.get("/metrics")
        assert service.get("/healthz") == '{"ready":true}'
        live = [e["data"] for e in service.heard(*DECISIONS) if e["data"]["camera"] == "gate"]

    for key in ("decision", "person", "score", "threshold", "heading", "evidence"):
        assert [each[key] for each in live] == [each[key] for each in offline]
    assert not any("candidates" in each for each in live)
    stored = records("events", "--site", site)
    assert [int(event["sequence"]) for event in stored] == list(range(1, len(stored) + 1))
    assert all(event in stored for _, event in service.received)
    late = [e["type"].removeprefix("thermogait.") for e in stored if e["source"] == "/site/late"]
    assert late == ["camera_down", "camera_up", "match", "camera_down"]


def test_enrolling_takes_effect_and_killed_processes_lose_nothing(site, clips):
    with Service(site, {"gate": replay(clips["cy"], loop=True)}).running() as service:
        assert eventually(lambda: service.heard(*DECISIONS))[0]["data"]["person"] is None
        walk = "sim://?people=3&walks=1&seed=9"
        thermogait("enroll", "cy", walk, "--basis", "form 3", "--site", site)
        assert eventually(lambda: service.heard("match"))[0]["data"]["person"] == "cy"

        matcher, count = service.pids()["matcher"], len(service.heard(*DECISIONS))
        os.kill(matcher, signal.SIGSTOP)
        eventually(lambda: len(service.heard(*DECISIONS)) >= count + 2)
        assert service.pids()["matcher"] != matcher
        assert service.metric("process_restarts_total", role="matcher") == 1

        pids = service.pids().values()
        service.processes[0].kill()
        service.processes[0].wait()
        eventually(lambda: not any(map(alive, pids)), 10)
    starts = [e["data"]["first_seen"] for e in records("events", "--site", site)[1:]]
    assert np.allclose(np.diff(starts), len(np.load(clips["cy"], "r")) / 30, atol=0.3)


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_stopping_decides_open_tracks_and_leaves_no_process(site, standing, number):
    with Service(site, {"door": standing}).running() as service:
        if number == signal.SIGTERM:
            assert "already running" in thermogait("run", "--site", site, status=1).stderr
            assert "already running" in thermogait("matcher", "--site", site, status=1).stderr
            eventually(lambda: service.heard("lingering"))
        eventually(lambda: service.metric("frames_processed_total") > 25)
        pids = service.pids().values()
        os.killpg(service.processes[0].pid, number)
        assert service.processes[0].wait(10) == 0
        eventually(lambda: service.heard("insufficient"), 5)
    assert not any(map(alive, pids))
    assert "not running" in thermogait("status", "--site", site, status=1).stderr


def test_the_processes_also_run_alone_in_a_deep_folder(site, clips):
    deep = site.rename(site.with_name("deep" * 40))
    service = Service(deep, {"gate": replay(clips["ben"])})
    with service.running("capture", "tracker", "matcher", "console"):
        assert eventually(lambda: service.heard("match"))[0]["data"]["person"] == "ben"
    assert [process.returncode for process in service.processes] == [0] * 4


def test_tampering_and_zones_reach_a_subscriber(site):
    walk = Walk(person(1), Route(0, 7, 90, 3), 4.5)
    np.save(site / "clip.npy", [frame for _, frame in knocked(film([walk], fps=15), 0.7, 8)])
    camera = replay("clip.npy", fps=15) + "\nzones.all = [[0, 0], [1, 0], [1, 1], [0, 1]]"
    with Service(site, {"gate": camera}).running() as service:
        assert eventually(lambda: service.heard(*DECISIONS))[0]["data"]["zones"] == ["all"]
        assert len(service.heard("camera_tampered")) == 1
        assert service.metric("camera_tampered_total") == 1


@pytest.mark.parametrize("setting", ["http", "events"])
def test_a_port_in_use_is_named_and_nothing_is_stored(site, clips, setting):
    service = Service(site, {"gate": replay(clips["ana"])})
    port = service.http if setting == "http" else int(service.events.rpartition(":")[2])
    with socket.create_server(("127.0.0.1", port)):
        said = thermogait("run", "--site", site, status=1).stderr
    assert f"{port}: Address already in use" in said
    assert f"{setting} setting" in said
    assert records("events", "--site", site) == []
