"""`evaluate` and `study`."""

import importlib
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option

from thermogait.service.cli import options
from thermogait.service.cli.described import Described, takes_recordings
from thermogait.service.cli.output import emit, note
from thermogait.service.errors import UsageError

if TYPE_CHECKING:
    from thermogait.models.evaluation.figures import Figure

Plot = Annotated[
    Path | None, Option(metavar="FILE", help="Also draw the figures, as .png, .svg or .pdf.")
]
MethodName = Literal[
    "thermogait",
    "paper",
    "no-tilt",
    "no-view-model",
    "no-adaptation",
    "no-relighting",
    "tan-triggs",
    "pixels",
]
STUDIES = {
    "paper": "circle_study",
    "rates": "rate_study",
    "changes": "change_study",
    "fusion": "fusion_study",
}
FACE_METHODS = ("no-relighting", "tan-triggs", "pixels")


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
    faces: Annotated[
        bool, Option("--faces", help="Try the photos, of which each one's first enrols.")
    ] = False,
    plot: Plot = None,
    folder: options.SiteFolder = None,
    as_json: options.Json = False,
    *,
    described: Described,
) -> None:
    """Measure accuracy on your own labelled recordings or photos. Stores nothing."""
    options.check_writable(plot, options.PLOT_SUFFIXES)
    site = options.site_if_any(folder)
    from thermogait.service.cli.trials import Split, of_photos, of_walks
    from thermogait.service.settings import FALSE_MATCH_RATE

    split = Split(
        gallery, probes, enrolled, site.settings.false_match_rate if site else FALSE_MATCH_RATE
    )
    if (faces or described.cropped) and method not in ("thermogait", "paper", *FACE_METHODS):
        raise UsageError(f"--method {method} is for walks.")
    if faces or described.cropped or method in FACE_METHODS:
        figures = of_photos(root, site, split, method, described.cropped)
    else:
        figures = of_walks(root, site, split, method, described)
    _present(figures, as_json, plot)


def study(
    name: Annotated[
        Literal["paper", "rates", "changes", "fusion"],
        Argument(
            help="paper: the source paper's circle. rates: whether false_match_rate holds. "
            "changes: other cameras and clothes. fusion: gait and face together."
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
