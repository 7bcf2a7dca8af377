import itertools
import os
import tracemalloc
from datetime import timedelta

import av
import cptv
import cv2
import numpy as np
import pytest

from thermogait.drivers.protocol import Hints, MissingRateError, SourceError
from thermogait.drivers.sources import loop_frames, read_frames

STACK = np.random.default_rng(0).integers(0, 65535, (60, 40, 50), np.uint16)
LEPTON = np.random.default_rng(0).integers(2900, 3100, (12, 120, 160), np.uint16)


def read(path, fps=10):
    return list(read_frames(str(path), Hints(fps)))


def write_npy(folder, stack=STACK):
    np.save(folder / "clip.npy", stack)
    return folder / "clip.npy"


def write_pictures(folder, suffix):
    for number, frame in enumerate(STACK):
        cv2.imwrite(str(folder / f"frame {number}{suffix}"), frame)
    for litter in ("Thumbs.db", "._frame 0.png", "notes.txt"):
        (folder / litter).write_text("not a frame")
    return folder


def write_video(folder, name="clip.mkv"):
    with av.open(folder / name, "w") as file:
        stream = file.add_stream("ffv1", 10, width=50, height=40, pix_fmt="gray16le")
        for frame in STACK:
            file.mux(stream.encode(av.VideoFrame.from_ndarray(frame, "gray16le")))
        file.mux(stream.encode())
    return folder / name


def write_pages(folder):
    cv2.imwritemulti(str(folder / "clip.tif"), list(STACK))
    return folder / "clip.tif"


def write_cptv(folder):
    with (folder / "clip.cptv").open("wb") as file:
        writer = cptv.CPTVWriter(file)
        writer.write_header()
        for count, frame in enumerate(LEPTON):
            on = timedelta(seconds=50 + count / 10)
            writer.write_frame(cptv.Frame(frame, on, timedelta(0), 0, 0))
        writer.close()
    return folder / "clip.cptv"


WRITERS = {
    "multi-page tiff": write_pages,
    "npy": write_npy,
    "big-endian npy": lambda folder: write_npy(folder, STACK.astype(">u2")),
    "png": lambda folder: write_pictures(folder, ".png"),
    "tiff": lambda folder: write_pictures(folder, ".tiff"),
    "matroska": write_video,
    "avi": lambda folder: write_video(folder, "clip.avi"),
}


@pytest.mark.parametrize("form", WRITERS)
def test_every_form_gives_the_same_frames_and_times(tmp_path, form):
    frames = read(WRITERS[form](tmp_path))
    assert np.array_equal([frame.pixels for frame in frames], STACK)
    assert {frame.pixels.dtype for frame in frames} == {np.dtype(np.uint16)}
    assert np.allclose([frame.time for frame in frames], np.arange(60) / 10)


@pytest.mark.parametrize("form", ["npy", "matroska", "avi", "multi-page tiff", "cptv"])
def test_a_truncated_file_says_so(tmp_path, form):
    path = WRITERS.get(form, write_cptv)(tmp_path)
    os.truncate(path, path.stat().st_size // 2)
    with pytest.raises(SourceError, match=r"cut short|damaged"):
        read(path)


@pytest.mark.parametrize(
    ("stack", "cause"),
    [
        (STACK[0], "shape"),
        (STACK[..., None], "shape"),
        (STACK[:, :, :3], "each side"),
        (STACK.astype(np.float32), "float32"),
        (np.asfortranarray(STACK), "Fortran"),
        (np.array([{}]), "not a NumPy array"),
    ],
)
def test_a_wrong_array_is_refused_with_the_cause(tmp_path, stack, cause):
    with pytest.raises(SourceError, match=cause):
        read(write_npy(tmp_path, stack))


@pytest.mark.parametrize("name", ["clip.npy", "clip.mp4", "clip.cptv", "clip.tif"])
@pytest.mark.parametrize(
    ("content", "cause"), [(None, "no such"), (b"", "empty"), (b"junk", "not a")]
)
def test_a_file_that_is_no_recording_is_refused(tmp_path, name, content, cause):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(SourceError, match=cause):
        read(tmp_path / name)


def test_a_bad_picture_among_the_frames_is_named(tmp_path):
    (write_pictures(tmp_path, ".png") / "frame 7.png").write_bytes(b"")
    with pytest.raises(SourceError, match=r"frame 7\.png"):
        read(tmp_path)
    cv2.imwrite(str(tmp_path / "frame 7.png"), STACK[0, :35])
    with pytest.raises(SourceError, match="change in size"):
        read(tmp_path)


def test_a_frame_rate_is_never_guessed(tmp_path):
    with pytest.raises(MissingRateError):
        read(write_npy(tmp_path), fps=None)


def test_a_loop_is_one_unbroken_stream(tmp_path):
    frames = itertools.islice(loop_frames(str(write_npy(tmp_path)), Hints(10)), 150)
    assert np.allclose([frame.time for frame in frames], np.arange(150) / 10)


def test_a_long_recording_is_read_in_constant_memory(tmp_path):
    path = write_npy(tmp_path, np.zeros((500, 120, 160), np.uint16))
    tracemalloc.start()
    count = sum(1 for _ in read_frames(str(path), Hints(10)))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == 500
    assert peak < path.stat().st_size / 20


def test_the_simulated_camera_repeats_itself_for_a_seed():
    first, again, other = (read(f"sim://?walks=1&seed={seed}", fps=2) for seed in (1, 1, 2))
    assert np.array_equal(first[5].pixels, again[5].pixels)
    assert not np.array_equal(first[5].pixels, other[5].pixels)


@pytest.mark.parametrize(("url", "cause"), [("sim://?peple=1", "peple"), ("ftp://x", "no driver")])
def test_a_wrong_address_is_refused(url, cause):
    with pytest.raises(SourceError, match=cause):
        read(url)


def test_cptv_is_read_by_its_own_clock(tmp_path):
    frames = read(write_cptv(tmp_path), fps=None)
    assert np.array_equal([frame.pixels for frame in frames], LEPTON)
    assert np.allclose([frame.time for frame in frames], np.arange(12) / 10, atol=0.002)


def test_rotating_is_clockwise_and_flipping_comes_after(tmp_path):
    path = str(write_npy(tmp_path))
    turned, both = (
        next(read_frames(path, Hints(10, rotate=90, flip=flip))) for flip in (False, True)
    )
    assert np.array_equal(turned.pixels[0, ::-1], STACK[0, :, 0])
    assert np.array_equal(both.pixels, STACK[0].T)


@pytest.mark.parametrize("palette", ["JET", "TURBO", "RAINBOW", "INFERNO", "HOT"])
def test_compressed_false_colour_gives_levels_in_their_order(tmp_path, palette):
    ramp = np.tile(np.arange(256, dtype=np.uint8), (64, 1))
    coloured = cv2.applyColorMap(ramp, getattr(cv2, f"COLORMAP_{palette}"))
    with av.open(tmp_path / "clip.mp4", "w") as file:
        stream = file.add_stream("libx264", 10, width=256, height=64)
        for _ in range(3):
            file.mux(stream.encode(av.VideoFrame.from_ndarray(coloured, "bgr24")))
        file.mux(stream.encode())
    assert np.all(np.diff(read(tmp_path / "clip.mp4")[-1].pixels[30, 4::16].astype(int)) > 0)
