"""RTSP against mediamtx, and GigE Vision against Aravis's fake camera."""

import gc
import itertools
import traceback
from contextlib import closing, suppress
from pathlib import Path

import numpy as np
import pytest

from peers import PASSWORD, gige_camera, noise
from thermogait.drivers import aravis, gige
from thermogait.drivers.protocol import Hints, RefusedError, SourceError
from thermogait.drivers.sources import open_source, read_frames

GIGE = "gige://127.0.0.1"


def take(source, count, **hints):
    with closing(read_frames(source, Hints(**hints))) as frames:
        return list(itertools.islice(frames, count))


@pytest.mark.parametrize(
    ("codec", "transport"), [("h264", "tcp"), ("h264", "udp"), ("h265", "tcp"), ("mjpeg", "tcp")]
)
def test_a_stream_gives_its_pictures_at_its_own_times(rtsp, codec, transport):
    frames = noise()
    for frame in frames:
        frame[60:120, 40:100] += 90
    rtsp.show("open", frames, codec)
    taken = take(rtsp.url("open"), 20, transport=transport)
    assert np.allclose(np.diff([frame.time for frame in taken[1:]]), 1 / 30, atol=0.002)
    assert abs(taken[-1].pixels[70:110, 50:90].mean() - 210) < 4
    assert abs(taken[-1].pixels[150:].mean() - 120) < 4


def test_a_password_of_any_characters_works_from_a_file_or_the_address(rtsp, tmp_path):
    rtsp.show("locked", noise())
    (tmp_path / "secret").write_bytes(f"\ufeff{PASSWORD}\r\n".encode())
    assert take(rtsp.url("locked", "viewer@"), 2, password_file=tmp_path / "secret")
    assert take(rtsp.url("locked", f"viewer:{PASSWORD.replace('%', '%25')}@"), 2)
    with pytest.raises(SourceError, match="no user"):
        take(rtsp.url("locked"), 2, password_file=tmp_path / "secret")
    wrong = rtsp.url("locked", "viewer:hunter2@")
    with pytest.raises(RefusedError) as refusal:
        take(wrong, 2)
    assert "hunter2" not in "".join(traceback.format_exception(refusal.value))


def test_a_quiet_scene_with_key_frames_far_apart_is_not_taken_for_frozen(rtsp):
    rtsp.show("open", [each for each in noise(count=2) for _ in range(150)], g="150", qp="30")
    assert take(rtsp.url("open"), 170)[-1].time > 5


def test_gige_gives_16_bits_and_is_discovered():
    with gige_camera("-s", "GV07"):
        frames = take(GIGE, 10)
        assert (frames[-1].pixels.dtype, frames[-1].pixels.shape) == (np.uint16, (512, 512))
        assert frames[-1].pixels.max() > 255
        assert np.median(np.diff([frame.time for frame in frames])) == pytest.approx(0.04, abs=0.01)
        assert gige.discover() == [("Aravis-Fake-GV07", "127.0.0.1")]
        assert take("gige://Aravis-Fake-GV07", 1)


def test_gige_frames_that_lose_packets_are_dropped_and_counted():
    with gige_camera("-r", "2"), closing(open_source(GIGE, Hints())) as driver:
        frames = [driver.read(4).pixels.astype(int) for _ in range(15)]
        assert driver.incomplete > 0
    for frame in frames:  # its pattern is a diagonal ramp, which a missing packet would break
        assert np.array_equal(frame[1:, :-1], frame[:-1, 1:])


def test_without_aravis_the_message_says_what_to_install(monkeypatch):
    monkeypatch.setattr(aravis, "LIBRARY", "libaravis-absent.so")
    aravis._library.cache_clear()
    with pytest.raises(SourceError, match="apt install libaravis"):
        take(GIGE, 1)


def footprint():
    gc.collect()
    threads, files = (len(list(Path("/proc/self", each).iterdir())) for each in ("task", "fd"))
    return np.array([threads, files, int(Path("/proc/self/statm").read_text().split()[1]) / 256])


def growth(source):
    """Threads, descriptors and megabytes, over 200 connections and as many that fail."""
    for count in range(220):
        if count == 20:
            before = footprint()
        assert take(source, 1)
        with suppress(SourceError):
            take("rtsp://127.0.0.1:9/none", 1)
    return footprint() - before


def test_200_rtsp_reconnects_leak_nothing(rtsp):
    rtsp.show("open", noise(), g="1")
    assert all(growth(rtsp.url("open")) <= (0, 0, 5))


def test_200_gige_reconnects_leak_nothing():
    with gige_camera():
        assert all(growth(GIGE) <= (0, 0, 10))
