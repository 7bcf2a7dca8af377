"""Whether a frame that fits the background badly shows another view, or only new noise."""

import numpy as np

from thermogait.models.arrays import Floats, Pixels

# Misses beyond this share of the scene's own variety mean that it is another scene.
UNRELATED = 0.4
# A shift of the model that cuts the misses to this share means that the camera moved.
BETTER_SHIFTED = 0.75
SHIFTS = [(down, right) for down in (-3, 0, 3) for right in (-3, 0, 3) if down or right]


def variety(picture: Floats | Pixels) -> float:
    """The typical difference between two places in it, whatever a few very hot ones do."""
    low, high = np.quantile(picture[::6, ::6], (0.15, 0.85))
    return float(high - low) / 2


def view_changed(frame: Pixels, expected: Floats) -> bool:
    rows, columns = frame.shape
    seen = frame[3 : rows - 3 : 5, 3 : columns - 3 : 5]

    def miss(down: int, right: int) -> float:
        moved = expected[3 + down : rows - 3 + down : 5, 3 + right : columns - 3 + right : 5]
        return float(np.quantile(abs(seen - moved), 0.3))  # which even a near body leaves alone

    here = miss(0, 0)
    if here > UNRELATED * variety(expected):
        return True
    return any(miss(*shift) < BETTER_SHIFTED * here for shift in SHIFTS)
