"""One camera in the capture process, and the one policy by which any camera is reconnected."""

import itertools
import threading
import time
import traceback
from contextlib import closing

from ulid import ULID

from thermogait.drivers.address import is_live, shown
from thermogait.drivers.protocol import READ_TIMEOUT, RefusedError, SilenceError, SourceError
from thermogait.drivers.watch import Watch
from thermogait.service import wire
from thermogait.service.processes.process import Process
from thermogait.service.processes.publisher import Publisher
from thermogait.service.settings.cameras import Link
from thermogait.service.stream import Stream

FIRST_RETRY, LONGEST_RETRY, REFUSED_RETRY = 0.25, 1.5, 30.0  # seconds
STEADY = 10.0  # seconds that a connection must last for the back-off to start over
OVERDUE = READ_TIMEOUT + 0.3  # seconds of silence after which we do not wait for the driver's word
HUNG = 45.0  # seconds in one call to a driver, after which its thread is given up
MOST_HUNG = 4  # such threads of one camera, since none can be killed


class Feed:
    def __init__(self, process: Process, publisher: Publisher, name: str, camera: Link) -> None:
        self._process, self._publisher, self._name, self.camera = process, publisher, name, camera
        self._live, self._watch = is_live(camera.source), Watch(camera.hints().visible)
        self._up: bool | None = None
        self._lock = threading.Lock()
        self._threads: list[threading.Thread] = []
        self._start()

    def tend(self) -> None:
        """From the main thread, for drivers that do not keep to their timeout."""
        if not self._live or (silence := time.monotonic() - self._heard_at) < OVERDUE:
            return
        if self._up or silence > HUNG:
            self._fail(SilenceError())
        if silence > HUNG and sum(thread.is_alive() for thread in self._threads) < MOST_HUNG:
            self._retired.set()
            self._start()

    def stop(self) -> None:
        self._retired.set()

    def remove(self, reason: str) -> None:
        self.stop()
        self._report(False, reason)
        self._process.camera_faults.pop(self._name, None)

    def _start(self) -> None:
        self._retired, self._heard_at = threading.Event(), time.monotonic()
        thread = threading.Thread(target=self._keep_open, args=(self._retired,), daemon=True)
        self._threads = [*filter(threading.Thread.is_alive, self._threads), thread]
        thread.start()

    def _keep_open(self, retired: threading.Event) -> None:
        delay = FIRST_RETRY
        while True:
            began = self._heard_at = time.monotonic()
            failure = self._connect(retired)
            if retired.is_set():
                return
            if failure is None:
                return self._report(False, "the recording ended")
            # A recording that breaks off has ended: to replay it would repeat its walkers.
            played = self._up and not (self._live or self.camera.loop)
            steady = self._up and time.monotonic() - began > STEADY
            delay = FIRST_RETRY if steady else min(2 * delay, LONGEST_RETRY)
            self._fail(failure)
            if played or retired.wait(
                REFUSED_RETRY if isinstance(failure, RefusedError) else delay
            ):
                return

    def _connect(self, retired: threading.Event) -> SourceError | None:
        try:
            self._publish(Stream(self.camera, self._watch), retired)
        except SourceError as error:
            return error.with_traceback(None)
        except Exception as error:  # one camera's driver must not take the others down
            if self._up is not False:  # the error's own text may quote a password
                where = "".join(traceback.format_tb(error.__traceback__))
                self._process.log.error("the driver of camera %s failed:\n%s", self._name, where)
            return SourceError(f"its driver failed with {type(error).__name__}")
        return None

    def _publish(self, stream: Stream, retired: threading.Event) -> None:
        name, counts, stream_id, incomplete = self._name, self._process.counts, str(ULID()), 0
        numbers = itertools.count()
        with closing(stream.frames()) as frames:
            for pixels, at in frames:
                if retired.is_set():
                    return
                self._heard_at, driver = time.monotonic(), stream.driver
                if not self._up:
                    self._report(True)
                counts["frames_captured", name] += 1
                if self._heard_at - stream.read_at > wire.STALE:  # a replay fell behind
                    counts["frames_dropped", name, "late"] += 1
                    continue
                header = wire.FrameHeader(
                    camera=name, stream=stream_id,
                    number=next(numbers), time=at, origin=stream.origin,
                    read_at=stream.read_at, unix_offset=time.time() - time.monotonic(),
                    shape=(pixels.shape[0], pixels.shape[1]),
                    dtype="uint16" if pixels.itemsize == 2 else "uint8",
                    kelvin=driver.kelvin if driver else None,
                )  # fmt: skip
                self._publisher.send(header, pixels.data)
                if driver and driver.incomplete > incomplete:
                    counts["frames_dropped", name, "incomplete"] += driver.incomplete - incomplete
                    incomplete = driver.incomplete

    def _fail(self, error: SourceError) -> None:
        self._report(False, f"cannot read {shown(self.camera.source)}: {error}")

    def _report(self, up: bool, reason: str | None = None) -> None:
        with self._lock:
            self._process.camera_faults[self._name] = reason
            if up == self._up:
                return
            self._up = up
            if not up:
                self._publisher.send(wire.StreamEnd(camera=self._name), b"")
            self._process.log.info("camera %s is %s", self._name, "up" if up else f"down: {reason}")
            report = wire.CameraReport(
                kind="camera_up" if up else "camera_down",
                key=str(ULID()), camera=self._name, at=time.time(), reason=reason,
            )  # fmt: skip
            if not self._process.instance:  # for an edge, the hub goes by its heartbeats
                self._publisher.reports.put(report)
