"""The Fourier transform along time of one gait period (Makihara et al., eq. 1 and 2)."""

import numpy as np

from thermogait.models.arrays import Floats
from thermogait.models.kernel import kernel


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
