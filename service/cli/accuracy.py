"""`evaluate` and `study`."""

import importlib
from collections.abc import Iterable, Sequence
from fnmatch import fnmatch
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option

from thermogait.service.cli import options
from thermogait.service.cli.described import Described, takes_recordings
from thermogait.service.cli.output import emit, note
from thermogait.service.errors import UsageError, UserError

if TYPE_CHECKING:
    from thermogait.models.evaluation.figures import Figure

Plot = Annotated[
    Path | None, Option(metavar="FILE", help="Also draw the figures, as .png, .svg or .pdf.")
]
MethodName = Literal["thermogait", "paper", "no-tilt", "no-view-model", "no-adaptation"]
STUDIES = {"paper": "circle_study", "rates": "rate_study", "changes": "change_study"}
GALLERY_CLIPS = 2


@takes_recordings
def evaluate(
    root: Annotated[Path, Argument(metavar="DIR", help="A subfolder of clips for each person.")],
    gallery: Annotated[
        list[str] | None,
        Option(
            metavar="PATTERN",
            help="Clips that enrol, by name. Default: each one's first two, but never their last.",
        ),
    ] = None,
    probes: Annotated[
        list[str] | None, Option(metavar="PATTERN", help="Clips that are tried. Default: the rest.")
    ] = None,
    enrolled: Annotated[
        int | None,
        Option(min=1, help="People enrolled while the rest are strangers. Default: 2 in 3."),
    ] = None,
    method: Annotated[
        MethodName, Option(help="Ours, the paper's, or ours less one part.")
    ] = "thermogait",
    plot: Plot = None,
    folder: options.SiteFolder = None,
    as_json: options.Json = False,
    *,
    described: Described,
) -> None:
    """Measure accuracy on your own labelled recordings. Stores nothing."""
    options.check_writable(plot, options.PLOT_SUFFIXES)
    site = options.site_if_any(folder)
    _, view = described.view(site)
    from thermogait.models.evaluation import report
    from thermogait.models.evaluation.methods import METHODS
    from thermogait.service.cli.workers import spread
    from thermogait.service.judge import view_model
    from thermogait.service.labelled import read_labelled
    from thermogait.service.settings import FALSE_MATCH_RATE

    chosen, model, enrolling, trying = METHODS[method], view_model(site), {}, {}
    people = read_labelled(root, view, described.silhouettes, spread, note)
    for option, patterns in (("--gallery", gallery), ("--probes", probes)):
        if patterns and not any(_matching(clips, patterns) for clips in people.values()):
            raise UsageError(f"{option} {' '.join(patterns)} matches no clip's name.")
    for name, clips in people.items():
        first = (
            _matching(clips, gallery)
            if gallery
            else list(clips)[: min(GALLERY_CLIPS, len(clips) - 1) or 1]
        )
        rest = [clip for clip in _matching(clips, probes or ["*"]) if clip not in first]
        trying[name] = [chosen.periods(clips[clip]) for clip in rest]
        if walks := [walk for clip in first if (walk := chosen.periods(clips[clip]))]:
            enrolling[name] = walks
        else:
            note(f"{name} has no usable clip to enrol from, so their walks count as misses.")
    if len(enrolling) < 2:
        raise UserError(
            f"Two people or more are needed, and '{root}' has {len(enrolling)} to enrol."
        )
    if not (tried := sum(map(len, trying.values()))):
        raise UserError("Every chosen clip enrols, and there are no others to try.")
    if enrolled and enrolled >= len(enrolling):
        raise UsageError(f"--enrolled must be under {len(enrolling)}, to leave some strangers.")
    rate = site.settings.false_match_rate if site else FALSE_MATCH_RATE
    note(f"Method {method}: {len(enrolling)} people, {tried} walks, false_match_rate {rate:g}.")
    note("Each walk is tried on several galleries, and a stranger's enrolment walks are tried too.")
    if chosen.paper:
        note("The paper sets no threshold, so it makes no decisions.")
    elif (total := sum(map(len, people.values()))) < 3 / rate:
        note(f"{total} walks cannot confirm a rate of {rate:g}; that takes {3 / rate:.0f} or more.")
    _present(report.evaluate(chosen, model, enrolling, trying, rate, enrolled), as_json, plot)


def _matching(names: Iterable[str], patterns: Sequence[str]) -> list[str]:
    return [name for name in names if any(fnmatch(name, pattern) for pattern in patterns)]


def study(
    name: Annotated[
        Literal["paper", "rates", "changes"],
        Argument(
            help="paper: the source paper's circle. rates: whether false_match_rate holds. "
            "changes: other cameras and clothes."
        ),
    ],
    people: Annotated[int | None, Option(min=10, max=2000, help="Fewer are quicker.")] = None,
    plot: Plot = None,
    folder: options.SiteFolder = None,
    as_json: options.Json = False,
) -> None:
    """Run an experiment on simulated people, with the site's model or the shipped one."""
    options.check_writable(plot, options.PLOT_SUFFIXES)
    if plot and name == "changes":
        raise UsageError("The changes study is a table, with nothing to plot.")
    from thermogait.service.cli.workers import spread
    from thermogait.service.judge import view_model

    model = view_model(options.site_if_any(folder))
    module = importlib.import_module(f"thermogait.models.evaluation.{STUDIES[name]}")
    note("All of these people are simulated.")
    _present(list(module.study(model, spread, people or module.PEOPLE)), as_json, plot)


def _present(figures: "Sequence[Figure]", as_json: bool, plot: Path | None) -> None:
    for chart in dict.fromkeys(figure.chart for figure in figures):
        if not as_json:
            print(f"\n{chart.title}\n  {chart.x_label:34}{'%':>7}  {'95% interval':>14}{'of':>7}")
        for each in (figure for figure in figures if figure.chart == chart):
            values = {name: round(getattr(each, name), 3) for name in ("percent", "low", "high")}
            record = {
                "figure": chart.title,
                "series": each.series,
                "x_label": chart.x_label,
                "x": each.x,
            }
            label = " ".join(filter(None, ("" if each.x is None else f"{each.x:<5g}", each.series)))
            interval = f"{each.low:.1f} to {each.high:.1f}"
            line = (
                f"  {label:34}{each.percent:7.{1 + chart.promise}f}  {interval:>14}{each.count:7}"
            )
            emit(record | values | {"count": each.count}, as_json, line)
    if plot:
        from thermogait.service.plots import plot_figures

        plot_figures(plot, figures)
