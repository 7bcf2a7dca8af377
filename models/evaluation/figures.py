"""Measured shares with their uncertainty, in a form that a table and a chart can both show."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

RESAMPLES = 1000
Z = 1.96  # for 95 per cent


@dataclass(frozen=True)
class Chart:
    title: str
    x_label: str = ""  # none for figures that are only listed
    y_label: str = "per cent"
    log_x: bool = False
    promise: bool = False  # whether y is meant to stay at or under x


@dataclass(frozen=True)
class Figure:
    chart: Chart
    series: str
    x: float | None
    percent: float
    low: float
    high: float
    count: int


def share(
    chart: Chart, series: str, x: float | None, outcomes: Sequence[tuple[str, bool]]
) -> list[Figure]:
    """The figure for outcomes by person, or none if there are no outcomes.

    One person's walks are not independent, so the interval comes from resampling people. That
    shows no doubt at all where nothing went wrong, so it is widened to Wilson's interval.
    """
    if not outcomes:
        return []
    people, hits = zip(*outcomes, strict=True)
    _, index, counts = np.unique(people, return_inverse=True, return_counts=True)
    sums, total = np.bincount(index, hits), len(hits)
    drawn = np.random.default_rng(0).integers(len(counts), size=(RESAMPLES, len(counts)))
    low, high = np.quantile(sums[drawn].sum(axis=1) / counts[drawn].sum(axis=1), (0.025, 0.975))

    mean = sum(hits) / total
    middle = (mean + Z**2 / (2 * total)) / (1 + Z**2 / total)
    reach = Z * math.sqrt(mean * (1 - mean) / total + (Z / (2 * total)) ** 2) / (1 + Z**2 / total)
    low, high = max(min(low, middle - reach, mean), 0), min(max(high, middle + reach, mean), 1)
    return [Figure(chart, series, x, 100 * float(mean), 100 * float(low), 100 * float(high), total)]
