"""Has the tracker's kernels compiled or loaded before the first real frame needs them."""

import numpy as np

from thermogait.models.scene.geometry import Optics
from thermogait.models.tracker import Tracker


def warm_up() -> None:
    """Track a block on two swinging legs, in 8 bits and in 16."""
    for dtype in (np.uint8, np.uint16):
        tracker = Tracker(Optics(), (64, 128))
        for count in range(30):
            frame, left = np.zeros((64, 128), dtype), 10 + 3 * count
            if count:
                stride = 2 * abs(count % 5 - 2)
                frame[10:30, left : left + 8] = frame[30:50, left - stride : left + 8 + stride] = 99
            tracker.step(frame, count / 10)
        tracker.finish()
