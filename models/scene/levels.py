"""Auto gain, a shutter and the weather move a whole picture's levels at once."""

import numpy as np

from thermogait.models.arrays import Floats, Pixels
from thermogait.models.kernel import kernel


@kernel
def fit_levels(frame: Pixels, mean: Floats) -> tuple[float, float, float]:
    """Gain and offset that take the model to this frame, and the typical miss that remains.

    They are fitted on a grid, by a method that is blind to people.
    """
    rows, columns = frame.shape
    side = 16
    seen, known = np.empty(side * side, np.float32), np.empty(side * side, np.float32)
    for i in range(side):
        for j in range(side):
            row, column = (2 * i + 1) * rows // (2 * side), (2 * j + 1) * columns // (2 * side)
            seen[i * side + j], known[i * side + j] = frame[row, column], mean[row, column]
    level = np.float32(known.sum() / len(known))
    for n in range(len(known)):
        seen[n] -= known[n]
        known[n] -= level
    slope, shift, scale = np.float32(0), np.float32(0), np.float32(1e6)
    # Least squares, reweighted. The scale closes in fast, to shake off even a large body, and then
    # opens to take in all of the noise.
    for width in (1.5, 1.5, 1.5, 1.5, 3.0, 3.0, 3.0):
        total = x = y = xx = xy = spread = np.float32(0)
        for n in range(len(known)):
            miss = abs(seen[n] - slope * known[n] - shift)
            weight = np.float32(1) / (np.float32(1) + (miss / scale) * (miss / scale))
            weight *= weight
            total += weight
            x += weight * known[n]
            y += weight * seen[n]
            xx += weight * known[n] * known[n]
            xy += weight * known[n] * seen[n]
            spread += weight * miss
        scale = np.float32(width * spread / total + 0.5)
        # The last term keeps the gain near 1 in a scene too flat to show it.
        slope = (xy - x * y / total) / (xx - x * x / total + total * scale * scale)
        slope = np.float32(min(max(float(slope), -0.9), 9.0))
        shift = (y - slope * x) / total
    return 1.0 + float(slope), float(shift) - float(slope) * float(level), float(scale - 0.5) / 2.5
