"""From what a user calls a source to its frames. Drivers are imported only when they are used."""

from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from pathlib import Path

import numpy as np

from thermogait.drivers.address import scheme_of
from thermogait.drivers.protocol import READ_TIMEOUT, Driver, Frame, Hints, LiveDriver, SourceError
from thermogait.drivers.watch import Watch
from thermogait.models.arrays import Pixels
from thermogait.models.face.lookout import INTERVAL

PLUGINS = "thermogait.cameras"  # the entry points that drivers have, ours too, named by scheme


def open_source(source: str, hints: Hints) -> Driver:
    scheme = scheme_of(source)
    return _open_url(scheme, source, hints) if scheme else _open_path(Path(source), hints)


def _open_url(scheme: str, url: str, hints: Hints) -> Driver:
    from importlib.metadata import entry_points

    known = entry_points(group=PLUGINS)
    if scheme not in known.names:
        others = ", ".join(f"{name}://" for name in sorted(known.names))
        raise SourceError(f"there is no driver for {scheme}://. Use a file, a folder, {others}")
    try:
        make = known[scheme].load()
    except (ImportError, AttributeError, SyntaxError) as error:
        raise SourceError(f"the driver for {scheme}:// cannot be loaded ({error})") from error
    driver: Driver = make(url, hints)
    return driver


def _open_path(path: Path, hints: Hints) -> Driver:
    if path.is_dir():
        from thermogait.drivers.folder import FolderDriver

        return FolderDriver(path, hints)
    if str(path).startswith("/dev/video"):
        raise SourceError("a USB camera goes by its uvc:// address. `thermogait cameras` prints it")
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
    source: str,
    hints: Hints,
    opened: Callable[[Driver], object] = lambda _: None,
    watch: Watch | None = None,
) -> Generator[Frame, None, None]:
    """A source's frames, all of one size and depth, as fast as they come. Raises SourceError."""
    try:
        with closing(open_source(source, hints)) as driver:
            opened(driver)
            if isinstance(driver, LiveDriver):
                frames = (watch or Watch(hints.visible)).frames(driver)
            else:
                frames = iter(lambda: driver.read(READ_TIMEOUT), None)
            if hints.visible:
                frames = _for_faces(frames)
            first = None
            for frame in frames:
                form = frame.pixels.shape, frame.pixels.itemsize
                if form != (first := first or form):
                    raise SourceError(f"its frames change in size or depth at {frame.time:.2f} s")
                if hints.rotate or hints.flip:
                    frame = Frame(_upright(frame.pixels, hints), frame.time)
                yield frame
    except OSError as error:
        raise SourceError((error.strerror or type(error).__name__).lower()) from error


def _for_faces(frames: Iterator[Frame]) -> Iterator[Frame]:
    """Only the few a second in which faces are looked for, in 8 bits."""
    due = -np.inf
    for pixels, time in frames:
        if time >= due:
            due = time + 0.9 * INTERVAL
            yield Frame(pixels if pixels.itemsize == 1 else (pixels >> 8).astype(np.uint8), time)


def _upright(pixels: Pixels, hints: Hints) -> Pixels:
    turned = np.rot90(pixels, -hints.rotate // 90)
    return np.ascontiguousarray(turned[:, ::-1] if hints.flip else turned)


def as_mounted(pixels: Pixels, hints: Hints) -> Pixels:
    """An upright picture back as the camera gave it."""
    unflipped = pixels[:, ::-1] if hints.flip else pixels
    return np.ascontiguousarray(np.rot90(unflipped, hints.rotate // 90))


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
