"""What the length of a period and of a stride say of who walks. They look alike from any side."""

import numpy as np

from thermogait.models.arrays import Floats

# Spreads of the logarithms of duration and stride: between one person's walks at their usual
# pace, and between strangers, which is also how far a person strays when they hurry or dawdle.
USUAL, ANY = (0.04, 0.06), (0.13, 0.14)
AT_USUAL_PACE = 0.6  # share of walks
WEIGHT = 0.3  # of a score for each unit of log odds; shape says far more


def pace_scores(probes: Floats, people: Floats) -> Floats:
    """Log odds of the same person against a stranger: (probes, 2) by (2, people)."""
    squares = np.square(probes[:, :, None] - people)
    sharper = (np.power(USUAL, -2) - np.power(ANY, -2)).astype(np.float32)
    odds = float(np.prod(ANY) / np.prod(USUAL)) * np.exp(-0.5 * sharper @ squares)
    return np.asarray(WEIGHT * np.log(1 - AT_USUAL_PACE + AT_USUAL_PACE * odds))
