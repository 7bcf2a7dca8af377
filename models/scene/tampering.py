"""Whether a frame that fits the background badly shows another view, or only new noise."""

import numpy as np

from thermogait.models.arrays import Floats, Pixels

# Misses beyond this share of the scene's own variety mean that it is another scene.
UNRELATED = 0.4
# A shift of the model that cuts the misses to this share means that the camera moved.
BETTER_SHIFTED = 0.75
STEPS = (2, 5, 12, 28)  # pixels; a shift that is only roughly right still helps
WAYS = [(down, right) for down in (-1, 0, 1) for right in (-1, 0, 1) if down or right]


def variety(picture: Floats | Pixels) -> float:
    """The typical difference between two places in it, whatever a few very hot ones do."""
    low, high = np.quantile(picture[::6, ::6], (0.15, 0.85))
    return float(high - low) / 2


def view_changed(frame: Pixels, expected: Floats, noise: float) -> bool:
    rows, columns = frame.shape
    steps = [step for step in STEPS if 4 * step < min(rows, columns)]
    edge, stride = steps[-1], max(min(rows, columns) // 32, 1)
    seen = frame[edge : rows - edge : stride, edge : columns - edge : stride]

    def miss(down: int, right: int) -> float:
        moved = expected[edge + down :: stride, edge + right :: stride][
            : len(seen), : seen.shape[1]
        ]
        misses = abs(seen - moved).ravel()
        low = len(misses) * 3 // 10  # a quantile that even a near body leaves alone
        return float(np.partition(misses, low)[low])

    here = miss(0, 0)
    if here > max(UNRELATED * variety(expected), 3 * noise):
        return True
    shifted = (miss(step * down, step * right) for step in steps for down, right in WAYS)
    return any(each < BETTER_SHIFTED * here for each in shifted)
