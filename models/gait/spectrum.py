"""The Fourier transform along time of one gait period (Makihara et al., eq. 1 and 2)."""

import math

import numpy as np

from thermogait.models.arrays import Floats
from thermogait.models.kernel import kernel

GRID = (48, 32)  # rows and columns of the silhouette volume
SHAPE = (32, 4, 22)  # rows, channels and columns of a period's spectrum
BLUR = 0.7  # cells of the grid; more forgives poor alignment, and loses detail
SWING = 1.5  # weight of the moving channels against the mean


@kernel
def harmonics(volume: Floats, phases: Floats, count: int) -> Floats:
    """The first `count` Fourier coefficients of each cell: (count, 2, cells), real and imaginary.

    `volume` is (frames, cells), and `phases` rise within one period of length 1. Each frame
    weighs by the stretch of the period that is nearest to it; with even phases that is the DFT
    divided by the number of frames.
    """
    frames, cells = volume.shape
    spectrum = np.zeros((count, 2, cells), np.float32)
    for frame in range(frames):
        before = phases[frame - 1] if frame else phases[frames - 1] - 1
        after = phases[frame + 1] if frame + 1 < frames else phases[0] + 1
        weight = (after - before) / 2
        for k in range(count):
            angle = 2 * np.pi * k * phases[frame]
            cos, sin = np.float32(weight * np.cos(angle)), np.float32(weight * np.sin(angle))
            for cell in range(cells):
                spectrum[k, 0, cell] += cos * volume[frame, cell]
            for cell in range(cells):
                spectrum[k, 1, cell] -= sin * volume[frame, cell]
    return spectrum


def describe(volume: Floats, phases: Floats, view: float) -> Floats:
    """One period as `SHAPE`: its mean, its swing once a period, and twice as a complex number.

    A walk to the left is mirrored into one to the right. `view` is in degrees.
    """
    frames, rows, columns = volume.shape
    spectrum = harmonics(volume.reshape(frames, -1), phases, 3).reshape(6, rows, columns)
    # A bag moves the centre of the upper body, but over a period the legs' centre stays put.
    legs = spectrum[0, rows // 2 :].sum(axis=0)
    centre = float(legs @ _middles(columns, columns)) / (float(legs.sum()) + 1e-6)
    across = (_middles(SHAPE[2], columns) - columns / 2) * (-1 if view > 180 else 1) + centre
    spectrum = _DOWN @ spectrum @ _resampler(across, columns).T
    return _in_phase(spectrum, abs(math.sin(math.radians(view))))


def _middles(count: int, span: int) -> Floats:
    return np.arange(0.5, count, dtype=np.float32) * np.float32(span / count)


def _resampler(places: Floats, size: int) -> Floats:
    """The matrix that reads a line of cells at these places, with the same blur at each."""
    weights = np.exp(np.square(places[:, None] - _middles(size, size)) / (-2 * BLUR**2))
    return weights / np.float32(BLUR * math.sqrt(2 * math.pi))


_DOWN = _resampler(_middles(SHAPE[0], GRID[0]), GRID[0])


@kernel
def _in_phase(spectrum: Floats, sideways: float) -> Floats:
    """Turn the second harmonic so that time starts when the feet are furthest apart.

    The paper keeps amplitudes alone; with a common start, the timing of one limb against another
    is kept too. From the front the feet show no such moment, so there the harmonic fades out.
    """
    _, rows, columns = spectrum.shape
    real = imaginary = 0.0
    for row in range(2 * rows // 3, rows):
        for column in range(columns):
            outward = min((2 * column / (columns - 1) - 1) ** 2, 0.3)
            real += outward * spectrum[4, row, column]
            imaginary += outward * spectrum[5, row, column]
    gain = SWING * min(max(2 * sideways - 0.5, 0.0), 1.0) / (math.hypot(real, imaginary) + 1e-9)
    features = np.empty((rows, 4, columns), np.float32)
    for row in range(rows):
        for column in range(columns):
            a, b = spectrum[2, row, column], spectrum[3, row, column]
            c, d = spectrum[4, row, column], spectrum[5, row, column]
            features[row, 0, column] = spectrum[0, row, column]
            features[row, 1, column] = SWING * math.sqrt(a * a + b * b)
            features[row, 2, column] = gain * (c * real + d * imaginary)
            features[row, 3, column] = gain * (d * real - c * imaginary)
    return features
