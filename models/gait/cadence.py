"""The length of a gait period, from the autocorrelation of the silhouette volume."""

import numpy as np

from thermogait.models.arrays import Floats
from thermogait.models.kernel import kernel

SHORTEST, LONGEST = 0.7, 1.7  # seconds for two steps, from a hurry to a stroll
LAG_STEP = 0.005  # seconds
# Where the rhythm is faint, as from the front, periods near the usual one win.
USUAL, ODDNESS = 1.08, 0.5


def find_period(times: Floats, volume: Floats) -> tuple[float, float]:
    """The period in seconds, and the correlation (at most 1) with which the volume repeats.

    Half a period later a walker looks the same from the side, and mirrored from the
    front. Counting that too tells two steps from three, and finds the period of a walk
    barely longer than one.
    """
    legs = volume[:, volume.shape[1] // 2 :]  # clothes blot and flicker; the rhythm is lower down
    moving = legs.reshape(len(legs), -1)
    # Take out the mean and what changes more slowly than any gait, as the walker turns or nears.
    span = times[-1] - times[0]
    slow = np.vander(2 * (times - times[0]) / span - 1, min(2 + int(span / 1.2), len(times) // 2))
    slow = np.linalg.qr(slow)[0].astype(np.float32)
    moving = moving - slow @ (slow.T @ moving)
    mirrored = moving.reshape(legs.shape)[:, :, ::-1].reshape(moving.shape)
    period, correlation = _best_lag(times, moving @ moving.T, moving @ mirrored.T)
    return float(period), float(correlation)


@kernel
def _best_lag(times: Floats, same: Floats, mirrored: Floats) -> tuple[float, float]:
    norms = np.empty(len(times))
    for i in range(len(times)):
        norms[i] = 1 / np.sqrt(same[i, i] + 1e-6)
    wholes, pairs = _by_lag(times, same, norms)
    flipped, _ = _by_lag(times, mirrored, norms)
    best, period = -1.0, SHORTEST
    for lag in range(round(SHORTEST / LAG_STEP), round(LONGEST / LAG_STEP) + 1, 2):
        # A lag that few pairs of frames span is believed less.
        whole, half = pairs[lag] + 3, pairs[lag // 2] + 3
        score = wholes[lag] / whole + max(wholes[lag // 2], flipped[lag // 2]) / half
        score /= pairs[lag] / whole + pairs[lag // 2] / half + 0.1
        score -= ODDNESS * np.log(lag * LAG_STEP / USUAL) ** 2
        if score > best:
            best, period = score, lag * LAG_STEP
    return period, best


@kernel
def _by_lag(times: Floats, products: Floats, norms: Floats) -> tuple[Floats, Floats]:
    """The sum of correlations at each lag, and the weight of the pairs of frames in that sum.

    A pair counts at all lags near its own, so frames need not be evenly spaced.
    """
    interval = (times[-1] - times[0]) / (len(times) - 1)
    blur = min(max(1.5 * interval, 0.06), 0.18) / LAG_STEP
    lags = int(LONGEST / LAG_STEP + blur) + 2
    votes, pairs = np.zeros(lags), np.zeros(lags)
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
                window = 1 - (near - lag) * (near - lag) / (blur * blur)
                near_votes[near] += window * window * window * votes[lag]
                near_pairs[near] += window * window * window * pairs[lag]
    return near_votes, near_pairs
