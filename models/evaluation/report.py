"""Accuracy on labelled walks: with everyone enrolled, then with some people left out."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain

import numpy as np

from thermogait.models.evaluation.figures import Chart, Figure, share
from thermogait.models.evaluation.methods import Method, Walks
from thermogait.models.evaluation.trials import Trial, try_walks
from thermogait.models.gait.view_model import ViewModel

RATES = (0.001, 0.003, 0.01, 0.03, 0.1)
RANKS = (1, 2, 3, 5, 10)
FOLDS = 3
MOST_GALLERIES = 30
SECTOR = 45  # degrees of heading
MOST_PERIODS = 6  # longer walks count as this long

DECISIONS = Chart("Decisions, with some people left out as strangers")
BY_RANK = Chart("Walker among the best candidates", "rank")
BY_HEADING = Chart("Rank-1 by heading", "degrees")
BY_PERIODS = Chart("Rank-1 by length of walk", "periods")
TRADE_OFF = Chart(
    "Enrolled missed, at a threshold set in hindsight", "strangers named, per cent", log_x=True
)
PROMISE = Chart("Strangers named", "false_match_rate, per cent", log_x=True, promise=True)


def evaluate(
    method: Method, model: ViewModel, gallery: Mapping[str, Walks], probes: Mapping[str, Walks],
    rate: float, size: int | None = None,
) -> list[Figure]:  # fmt: skip
    """`size` is how many are enrolled while the rest are strangers; by default, two thirds."""
    walks = [(name, walk) for name, own in probes.items() for walk in own]
    closed = try_walks(method, model, gallery, walks, ())
    opened = []
    for names in galleries(list(gallery), size):
        # A stranger's enrolment walks are as good a test as any of theirs.
        spare = [(name, walk) for name, own in gallery.items() if name not in names for walk in own]
        chosen = {name: gallery[name] for name in names}
        opened += try_walks(method, model, chosen, walks + spare, sorted({rate, *RATES}))
    groups = decisions(DECISIONS, opened, rate), _ranking(closed, len(gallery)), trade_off(opened)
    return list(chain(*groups, promise(PROMISE, "", opened)))


def galleries(names: list[str], size: int | None) -> list[list[str]]:
    if size is None:
        folds = range(min(FOLDS, len(names)))
        return [[name for n, name in enumerate(names) if n % FOLDS != fold] for fold in folds]
    starts = range(0, len(names) - size + 1, size)
    return [names[start : start + size] for start in starts[:MOST_GALLERIES]]


def decisions(chart: Chart, trials: Sequence[Trial], rate: float) -> Iterator[Figure]:
    said = [(trial, trial.verdicts[rate]) for trial in trials if trial.verdicts]
    known = [(trial.person, verdict) for trial, verdict in said if trial.enrolled]
    strange = [(trial.person, verdict) for trial, verdict in said if not trial.enrolled]
    for series, outcomes in {
        "strangers named": [(who, v.decision == "match") for who, v in strange],
        "strangers called unknown": [(who, v.decision == "unknown") for who, v in strange],
        "strangers insufficient": [(who, v.decision == "insufficient") for who, v in strange],
        "enrolled named": [(who, v.person == who) for who, v in known],
        "enrolled given a wrong name": [(who, v.person not in (who, None)) for who, v in known],
        "enrolled called unknown": [(who, v.decision == "unknown") for who, v in known],
        "enrolled insufficient": [(who, v.decision == "insufficient") for who, v in known],
    }.items():
        yield from share(chart, series, None, outcomes)


def promise(chart: Chart, series: str, trials: Sequence[Trial]) -> Iterator[Figure]:
    strangers = [trial for trial in trials if not trial.enrolled and trial.verdicts]
    for rate in RATES:
        named = [(t.person, t.verdicts[rate].decision == "match") for t in strangers]
        yield from share(chart, series, round(100 * rate, 4), named)


def _ranking(trials: Sequence[Trial], people: int) -> Iterator[Figure]:
    for rank in (rank for rank in RANKS if rank < people):
        yield from share(BY_RANK, "", rank, [(t.person, t.rank <= rank) for t in trials])
    sectors = [
        (t, SECTOR * round(t.heading / SECTOR) % 360) for t in trials if t.heading is not None
    ]
    for heading in range(0, 360, SECTOR):
        right = [(t.person, t.rank == 1) for t, sector in sectors if sector == heading]
        yield from share(BY_HEADING, "", heading, right)
    for count in range(MOST_PERIODS + 1):
        right = [(t.person, t.rank == 1) for t in trials if min(t.periods, MOST_PERIODS) == count]
        yield from share(BY_PERIODS, "", count, right)


def trade_off(trials: Sequence[Trial]) -> Iterator[Figure]:
    strangers = [trial.best for trial in trials if not trial.enrolled]
    for rate in RATES:
        if rate * len(strangers) >= 1:  # fewer walks cannot show such a rate
            threshold = float(np.quantile(strangers, 1 - rate, method="higher"))
            missed = [(t.person, t.rank > 1 or t.best <= threshold) for t in trials if t.enrolled]
            yield from share(TRADE_OFF, "", round(100 * rate, 4), missed)
