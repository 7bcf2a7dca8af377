"""From what a user calls a source to its frames. Drivers are imported only when they are used."""

from collections.abc import Callable, Generator
from contextlib import closing
from pathlib import Path

import numpy as np

from thermogait.drivers.protocol import Driver, Frame, Hints, SourceError

READ_TIMEOUT = 4.0  # seconds; a shutter click may hold frames back for up to 3


def open_source(source: str, hints: Hints) -> Driver:
    scheme, is_url, _ = source.partition("://")
    if is_url and scheme == "sim":
        from thermogait.drivers.simulated import SimulatedDriver

        return SimulatedDriver(source, hints)
    if is_url:
        raise SourceError(f"there is no driver for {scheme}://. Use a file, a folder or sim://")
    path = Path(source)
    if path.is_dir():
        from thermogait.drivers.folder import FolderDriver

        return FolderDriver(path, hints)
    if not path.stat().st_size:
        raise SourceError("it is empty")
    if path.suffix.lower() == ".npy":
        from thermogait.drivers.npy import NpyDriver

        return NpyDriver(path, hints)
    if path.suffix.lower() == ".cptv":
        from thermogait.drivers.cptv import CptvDriver

        return CptvDriver(path, hints)
    if path.suffix.lower() in (".tif", ".tiff"):
        from thermogait.drivers.tiff import TiffDriver

        return TiffDriver(path, hints)
    from thermogait.drivers.video import VideoDriver

    return VideoDriver(path, hints)


def read_frames(
    source: str, hints: Hints, opened: Callable[[Driver], object] = lambda _: None
) -> Generator[Frame, None, None]:
    """A source's frames, all of one size and depth, as fast as they come. Raises SourceError."""
    try:
        with closing(open_source(source, hints)) as driver:
            opened(driver)
            frame = driver.read(READ_TIMEOUT)
            if frame is None:
                return
            shape, depth = frame.pixels.shape, frame.pixels.itemsize
            while frame is not None:
                if frame.pixels.shape != shape or frame.pixels.itemsize != depth:
                    raise SourceError(f"its frames change in size or depth at {frame.time:.2f} s")
                yield _upright(frame, hints) if hints.rotate or hints.flip else frame
                frame = driver.read(READ_TIMEOUT)
    except OSError as error:
        raise SourceError((error.strerror or str(error)).lower()) from error


def _upright(frame: Frame, hints: Hints) -> Frame:
    turned = np.rot90(frame.pixels, -hints.rotate // 90)
    return Frame(np.ascontiguousarray(turned[:, ::-1] if hints.flip else turned), frame.time)


def loop_frames(source: str, hints: Hints) -> Generator[Frame, None, None]:
    """A recording over and over, as one unbroken stream."""
    offset = 0.0
    while True:
        count, last = 0, 0.0
        for pixels, last in read_frames(source, hints):
            count += 1
            yield Frame(pixels, offset + last)
        if count < 2:
            raise SourceError("it is too short to loop")
        offset += last * count / (count - 1)
