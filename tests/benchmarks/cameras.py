"""What each driver costs, and how many RTSP cameras the whole service holds."""

import itertools
import tempfile
import time
from contextlib import closing
from pathlib import Path

from benchmarks.timing import best_of, cpu_seconds, show
from peers import CODECS, RtspServer, auto_gain, gige_camera
from support import Service, eventually, simulated
from thermogait.drivers.protocol import Hints
from thermogait.drivers.sources import read_frames
from thermogait.drivers.usb_models import MODELS
from thermogait.drivers.uvc import counts_in


def each_frame(source, count=120):
    """Microseconds of this process, less those of its threads that stand in for cameras."""
    clock = time.process_time if source.startswith("gige") else time.thread_time
    with closing(read_frames(source, Hints())) as frames:
        next(frames)
        start = clock()
        assert len(list(itertools.islice(frames, count))) == count
        return 1e6 * (clock() - start) / count


def load(site, cameras, seconds=15):
    """The share of frames that were processed, and the cores that the service used."""
    site.mkdir()
    with Service(site, {f"c{n}": each for n, each in enumerate(cameras)}).running() as service:
        eventually(lambda: service.metric("camera_up") == len(cameras))
        time.sleep(3)
        pids = [each["pid"] for each in service.status()["processes"]]

        def reading():
            return time.monotonic(), service.metric("frames_processed_total"), cpu_seconds(pids)

        before = reading()
        time.sleep(seconds)
        elapsed, frames, cpu = (
            after - first for first, after in zip(before, reading(), strict=True)
        )
    return frames / elapsed / 30 / len(cameras), cpu / elapsed


def run():
    layout = MODELS["0bda:5830"].layouts[0]
    raw = bytes(2 * layout.rows * layout.columns)
    spent = best_of(lambda: [counts_in(raw, layout) for _ in range(1000)])
    show("`uvc://`, a TC001 frame from its bytes, without the device", 1e3 * spent, "µs")
    with gige_camera():
        show("`gige://`, a 512×512 frame in Mono16", each_frame("gige://127.0.0.1"), "µs")
    frames = auto_gain(simulated("walks=2"))
    with tempfile.TemporaryDirectory() as scratch, RtspServer(Path(scratch)) as server:
        for codec in reversed(CODECS):
            server.show("open", frames, codec)
            show(f"`rtsp://`, a 320×240 frame in {codec}", each_frame(server.url("open")), "µs")
        for count in (32, 64, 96):
            share, cores = load(
                Path(scratch, str(count)), [f'source = "{server.url("open")}"'] * count
            )
            show(f"{count} H.264 cameras, {100 * share:.1f}% of frames processed", cores, "cores")
        server.hide()
