"""What a few seconds of a camera show of it."""

from collections import deque
from dataclasses import dataclass

import numpy as np

from thermogait.drivers.address import is_live
from thermogait.models.arrays import Pixels
from thermogait.service.errors import UserError
from thermogait.service.tap import Tap

SLOWEST = 8.0  # frames a second, below which a step has too few
NOISE_PAIRS = 32
ZERO_CELSIUS = 273.15


@dataclass(frozen=True)
class Probe:
    columns: int
    rows: int
    bits: int
    fps: float
    noise: float  # counts, one standard deviation from frame to frame
    lowest: int
    highest: int
    kelvin: float | None
    frames: int
    repeated: int
    lost: int
    visible: bool

    @property
    def frozen(self) -> bool:
        return self.repeated == self.frames - 1 and not self.visible

    def text(self) -> str:
        levels, noise = f"levels {self.lowest} to {self.highest}", f"noise {self.noise:.1f} counts"
        if self.kelvin:
            low, high = (self.kelvin * each - ZERO_CELSIUS for each in (self.lowest, self.highest))
            levels = f"{low:.1f} to {high:.1f} °C"
            noise += f" ({1000 * self.kelvin * self.noise:.0f} mK)"
        size = f"{self.columns}x{self.rows}, {self.bits} bits"
        return f"{size}, {self.fps:.1f} frames/s{' used' * self.visible}, {levels}, {noise}"

    def warnings(self) -> list[str]:
        tests = {
            f"It needs {SLOWEST:.0f} frames/s or more to follow a step.": self.fps < SLOWEST
            and not self.visible,
            "Its picture is blank. Is the lens covered?": self.lowest == self.highest,
            "Its picture never changed. Is it frozen?": self.frozen,
            f"{self.lost} frames came broken or late. Check the link.": self.lost
            > self.frames / 50,
        }
        return [text for text, found in tests.items() if found]


def probe(tap: Tap, seconds: float) -> tuple[Probe, Pixels]:
    """And its last frame."""
    times, repeated, last = [], 0, None
    spreads: deque[float] = deque(maxlen=NOISE_PAIRS)
    for pixels, time in tap.frames(seconds):
        if last is not None and np.array_equal(pixels, last):
            repeated += 1
        elif last is not None:
            spreads.append(_noise(pixels, last))
        times.append(time)
        last = pixels
    if last is None or len(times) < 2:
        what = "It sends" if is_live(tap.camera.source) else "The recording has"
        raise UserError(f"{what} fewer than two frames in {seconds:g} s.")
    found = Probe(
        last.shape[1], last.shape[0], 8 * last.itemsize, round((len(times) - 1) / times[-1], 2),
        round(float(np.median(spreads or [0])), 2), int(last.min()), int(last.max()), tap.kelvin,
        len(times), repeated, tap.lost, tap.camera.hints().visible,
    )  # fmt: skip
    return found, last


def _noise(one: Pixels, other: Pixels) -> float:
    """From the pixels whose change is ordinary, so that a passer-by does not count."""
    step = max(one.shape[1] // 160, 1)
    change = one[::step, ::step].astype(np.float32) - other[::step, ::step]
    change = abs(change - np.median(change))
    ordinary = change[change <= 6 * np.median(change) + 1]
    return float(np.sqrt(np.mean(ordinary**2) / 2))
