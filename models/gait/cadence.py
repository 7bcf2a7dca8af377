"""The length of a gait period, from the autocorrelation of the silhouette volume."""

import numpy as np

from thermogait.models.arrays import Floats
from thermogait.models.kernel import kernel

SHORTEST, LONGEST = 0.7, 1.7  # seconds for two steps, from a hurry to a stroll
LAG_STEP = 0.005  # seconds


def find_period(times: Floats, volume: Floats, sideways: float) -> tuple[float, float]:
    """The period in seconds, and the correlation (at most 1) with which the volume repeats.

    Seen from the side (`sideways` 1) one step looks like the next, so the half period counts
    too. That tells two steps from three, and finds the period of a walk barely longer than one.
    """
    moving = volume.reshape(len(volume), -1)
    moving = moving - moving.mean(axis=0)
    period, correlation = _best_lag(times, moving @ moving.T, sideways)
    return float(period), float(correlation)


@kernel
def _best_lag(times: Floats, products: Floats, sideways: float) -> tuple[float, float]:
    # Each pair of frames votes for the lags near its own, so frames need not be evenly spaced.
    blur = max(1.5 * (times[-1] - times[0]) / (len(times) - 1), 0.06) / LAG_STEP
    blur = min(blur, 0.15 / LAG_STEP)
    lags = int(LONGEST / LAG_STEP + blur) + 2
    votes, pairs, norms = np.zeros(lags), np.zeros(lags), np.empty(len(times))
    for i in range(len(times)):
        norms[i] = 1 / np.sqrt(products[i, i] + 1e-6)
    for i in range(len(times)):
        for j in range(i + 1, len(times)):
            lag = int((times[j] - times[i]) / LAG_STEP + 0.5)
            if lag >= lags:
                break
            votes[lag] += products[i, j] * norms[i] * norms[j]
            pairs[lag] += 1
    near_votes, near_pairs = np.zeros(lags), np.zeros(lags)
    for lag in range(lags):
        if pairs[lag]:
            for near in range(max(lag - int(blur), 0), min(lag + int(blur) + 1, lags)):
                window = 1 - ((near - lag) / blur) ** 2
                near_votes[near] += window**3 * votes[lag]
                near_pairs[near] += window**3 * pairs[lag]

    best, period = -1.0, SHORTEST
    for lag in range(int(SHORTEST / LAG_STEP), int(LONGEST / LAG_STEP) + 1, 2):
        # A lag that few pairs of frames span is believed less.
        whole, half = near_pairs[lag] / (near_pairs[lag] + 3), near_pairs[lag // 2]
        half = sideways * half / (half + 3)
        score = whole * near_votes[lag] / (near_pairs[lag] + 1e-9)
        score += half * near_votes[lag // 2] / (near_pairs[lag // 2] + 1e-9)
        score /= whole + half + 0.1
        if score > best:
            best, period = score, lag * LAG_STEP
    return period, best
