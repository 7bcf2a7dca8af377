"""The running service on live cameras, and the commands that set them up."""

import os
import pty
import re
import socket
import subprocess
import time
from pathlib import Path

import cv2
import numpy as np
import pytest

from peers import PASSWORD, auto_gain, gige_camera, noise
from support import PROGRAM, Service, eventually, records, thermogait
from thermogait.drivers.protocol import Hints
from thermogait.drivers.sources import read_frames

DECISIONS = ("match", "unknown", "insufficient")
DOCS = Path(__file__).parents[2] / "docs/cameras.md"
STEADY = 'source = "sim://?seed=3"\nfps = 10'


def changes(service, camera):
    events = service.heard("camera_up", "camera_down")
    return [
        (e["type"].rpartition("_")[2], e["data"]) for e in events if e["data"]["camera"] == camera
    ]


def survives(service, peer):
    for count, how in enumerate(("killed", "frozen"), 1):
        eventually(lambda: len(changes(service, "gate")) == 2 * count - 1)  # noqa: B023
        failed_at = time.time()
        peer.fail(how)
        eventually(lambda: len(changes(service, "gate")) == 2 * count)  # noqa: B023
        time.sleep(3)
        peer.recover()
        back_at = time.time()
        eventually(lambda: len(changes(service, "gate")) > 2 * count)  # noqa: B023
        (_, down), (_, up) = changes(service, "gate")[-2:]
        assert down["at"] - failed_at < 5
        assert up["at"] - back_at < 5
    assert [kind for kind, _ in changes(service, "gate")] == ["up", "down", "up", "down", "up"]
    assert [kind for kind, _ in changes(service, "yard")] == ["up"]
    assert service.metric("frames_dropped_total", camera="yard") == 0
    assert service.metric("process_restarts_total") == 0


def test_rtsp_comes_back_after_its_server_is_killed_or_frozen(site, rtsp):
    rtsp.show("open", noise())
    with Service(
        site, {"gate": f'source = "{rtsp.url("open")}"', "yard": STEADY}
    ).running() as service:
        survives(service, rtsp)


def test_gige_comes_back_after_its_camera_is_killed_or_frozen(site):
    cameras = {"gate": 'source = "gige://127.0.0.1"', "yard": STEADY}
    with gige_camera() as camera, Service(site, cameras).running() as service:
        survives(service, camera)


def test_a_camera_that_is_absent_changes_size_or_freezes_goes_down_once_each(site, rtsp):
    with Service(site, {"gate": f'source = "{rtsp.url("open")}"'}).running() as service:
        eventually(lambda: changes(service, "gate"))
        rtsp.show("open", noise())
        eventually(lambda: len(changes(service, "gate")) == 2)
        rtsp.show("open", noise((128, 160), 1) * 30)
        eventually(lambda: len(changes(service, "gate")) == 5)
        time.sleep(8)
        seen = changes(service, "gate")
    assert [kind for kind, _ in seen] == ["down", "up", "down", "up", "down"]
    assert "no stream at that path" in seen[0][1]["reason"]
    assert "repeats one frame" in seen[-1][1]["reason"]


def test_walkers_sent_as_h264_are_named_and_a_recording_of_them_says_the_same(site, clips, rtsp):
    walkers = np.load(clips["passers"])
    frames = auto_gain(np.concatenate([np.tile(walkers[:8], (16, 1, 1)), walkers]))
    rtsp.show("locked", [np.rot90(each).copy() for each in frames])
    (site / "secrets/gate").write_text(PASSWORD)
    camera = (
        f'source = "{rtsp.url("locked", "viewer@")}"\npassword_file = "secrets/gate"\nrotate = 90'
    )
    with Service(site, {"gate": camera}).running() as service:
        eventually(lambda: service.heard("camera_up"))
        out, seconds = site / "kept.mkv", 1.5 * len(frames) / 30
        (made,) = records("record", "gate", "--seconds", seconds, "--out", out, "--site", site)
        live = [event["data"]["person"] for event in service.heard(*DECISIONS)]
    assert made["lost"] == 0
    assert out.stat().st_mode & 0o077 == 0
    replayed = [each["person"] for each in records("identify", out, "--site", site)]
    assert " ben None ana" in "".join(f" {each}" for each in live * 2)
    assert set(live) == {"ben", None, "ana"}
    assert any(replayed[1:4] == live[first : first + 3] for first in range(4))


def test_no_password_shows_anywhere(site, rtsp, capfd):
    sources = {
        "a": rtsp.url("locked", "viewer:hunter2@"),
        "b": rtsp.url("none?password=hunter2"),
        "c": "viewer:hunter2@127.0.0.1/stream",
    }
    with Service(site, {n: f'source = "{s}"' for n, s in sources.items()}).running() as service:
        eventually(lambda: len(service.heard("camera_down")) == 3)
        said = [service.get("/metrics"), service.status(), service.received]
        said.append(thermogait("check", "--site", site, status=1))
    said += [records("events", "--site", site), capfd.readouterr()]
    said.append(thermogait("identify", sources["a"], "--hfov", 50, "--site", site, status=2).stderr)
    rtsp.fail("frozen")
    words = [*PROGRAM, "cameras", "test", sources["a"]]
    with subprocess.Popen(words, stderr=subprocess.PIPE, cwd=site) as trying:
        listed = Path(f"/proc/{trying.pid}/cmdline")
        eventually(lambda: b"cameras test rtsp://..." in listed.read_bytes())
        said += [listed.read_bytes(), trying.stderr.read()]
    assert "refuses the user or password" in str(said)
    assert "hunter2" not in str(said)


def test_record_is_lossless_and_works_without_the_service(site, clips):
    Service(site, {"gate": f'source = "{clips["ana"]}"\nfps = 30\nflip = true\nrotate = 270'})
    thermogait("record", "gate", "--seconds", 0.99, "--out", "a.mkv", cwd=site)
    frames = list(read_frames(str(site / "a.mkv"), Hints()))
    assert np.array_equal([frame.pixels for frame in frames], np.load(clips["ana"])[:30])
    assert np.allclose([frame.time for frame in frames], np.arange(30) / 30, atol=0.0005)
    again = thermogait("record", "gate", "--seconds", 1, "--out", "a.mkv", cwd=site, status=2)
    assert "exists already" in again.stderr


def test_cameras_test_measures_what_is_there(tmp_path):
    frames = np.random.default_rng(0).normal(20000, 7, (40, 60, 80)).astype(np.uint16)
    for count, frame in enumerate(frames):
        frame[10:40, count : count + 10] += 900
    np.save(tmp_path / "a.npy", frames)
    (found,) = records("cameras", "test", "a.npy", "--fps", 25, "--seconds", 1, cwd=tmp_path)
    assert [found[key] for key in ("columns", "rows", "bits", "fps")] == [80, 60, 16, 25]
    assert found["noise"] == pytest.approx(7, rel=0.05)
    assert cv2.imread(found["picture"]).shape == (60, 80, 3)


def test_what_cameras_prints_can_be_pasted_and_passes_check(site):
    with gige_camera():
        Service(site, {"gone": 'source = "uvc://1e4e:0100/none"'})
        with (site / "site.toml").open("a") as settings:
            settings.write("\n" + thermogait("cameras").stdout)
        states = {f["subject"]: f["state"] for f in records("check", "--site", site, status=1)}
    assert (states["camera camera1"], states["camera gone"]) == ("ok", "failed")
    assert states.keys() >= {"settings", "clock", "disk", "database"}


def test_enrolling_live_leaves_out_who_is_known_and_takes_effect(site):
    cameras = {"gate": 'source = "sim://?people=3,1&headings=90&seed=6"'}
    with Service(site, cameras).running() as service:
        words = ("enroll", "cy", "--live", "gate", "--basis", "form 3", "--site", site)
        assert "--yes" in thermogait(*words, status=2, stdin=subprocess.DEVNULL).stderr
        said = thermogait(*words, "--seconds", 16, "--yes").stderr
        assert "left out, since it is recognised as ana" in said
        assert "█" in said
        count = len(service.heard("match"))
        names = lambda: {e["data"]["person"] for e in service.heard("match")[count:]}  # noqa: E731
        eventually(lambda: names() == {"ana", "cy"})


def test_enrolling_live_saves_nothing_unless_the_user_agrees(site, clips):
    Service(site, {"gate": f'source = "{clips["cy"]}"\nfps = 30'})
    ours, theirs = pty.openpty()
    words = [*PROGRAM, "enroll", "cy", "--live", "gate", "--basis", "form 3", "--site", site]
    with subprocess.Popen(words, stdin=theirs, stderr=subprocess.PIPE, text=True) as asking:
        assert any(line.startswith("1: at") for line in asking.stderr)
        os.write(ours, b"7\nnone\n")
        assert "nothing was saved" in asking.stderr.read()
    assert [each["name"] for each in records("people", "list", "--site", site)] == ["ana", "ben"]


@pytest.fixture
def plugin(tmp_path, monkeypatch):
    """Installs a module as a package whose entry point is `acme`."""

    def install(code):
        (info := tmp_path / "acme_camera-1.dist-info").mkdir()
        (info / "METADATA").write_text("Name: acme-camera\nVersion: 1\n")
        entry = "[thermogait.cameras]\nacme = acme_camera:AcmeDriver\n"
        (info / "entry_points.txt").write_text(entry)
        (tmp_path / "acme_camera.py").write_text(code)
        monkeypatch.setenv("PYTHONPATH", str(tmp_path))

    return install


def test_the_driver_in_the_docs_works(plugin, tmp_path):
    plugin(re.search(r"```python\n(.*?)```", DOCS.read_text(), re.DOTALL)[1])
    frames = np.random.default_rng(0).normal(29315, 5, (60, 120, 160)).astype("<u2")
    with socket.create_server(("127.0.0.1", 0)) as server:
        url = f"acme://127.0.0.1:{server.getsockname()[1]}"
        words = [*PROGRAM, "cameras", "test", url, "--seconds", "1"]
        with (
            subprocess.Popen(words, stdout=subprocess.PIPE, text=True, cwd=tmp_path) as trying,
            server.accept()[0] as connection,
        ):
            for count, frame in enumerate(frames[:27]):
                connection.sendall((40 * count).to_bytes(8, "little") + frame.tobytes())
            said = trying.stdout.read()
    assert "160x120, 16 bits, 25.0 frames/s, 19.8 to 20.2 °C" in said


BADLY_MADE = """
import time, numpy
from thermogait.drivers.protocol import Frame, LiveDriver

class AcmeDriver(LiveDriver):
    def __init__(self, url, hints):
        self.count, self.url = 0, url
    def read(self, timeout):
        self.count += 1
        if "crash" in self.url:
            raise KeyError(self.url)
        time.sleep(0.05 if self.count < 10 else 1000)
        return Frame(numpy.random.default_rng().integers(0, 9, (64, 64), "u1"), self.count / 20)
    def close(self):
        pass
"""


def test_a_driver_that_hangs_or_crashes_takes_only_its_own_camera_down(site, plugin, capfd):
    plugin(BADLY_MADE)
    cameras = {
        "hung": 'source = "acme://"',
        "bad": 'source = "acme://u:hunter2@crash"',
        "yard": STEADY,
    }
    with Service(site, cameras).running() as service:
        eventually(lambda: len(service.heard("camera_down")) == 2)
        assert "no frame came" in changes(service, "hung")[-1][1]["reason"]
        assert "KeyError" in changes(service, "bad")[-1][1]["reason"]
        eventually(
            lambda: [each["up"] for each in service.status()["cameras"]] == [False, False, True]
        )
    assert "hunter2" not in capfd.readouterr().err
