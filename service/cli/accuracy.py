"""`evaluate` and `study`."""

import importlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, TypeVar

from typer import Argument, Option

from thermogait.service.cli import options
from thermogait.service.cli.described import Described, takes_recordings
from thermogait.service.cli.output import emit, note
from thermogait.service.errors import UsageError, UserError

if TYPE_CHECKING:
    from thermogait.models.evaluation.figures import Figure
    from thermogait.service.site import Site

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
GALLERY_CLIPS = 2
Item = TypeVar("Item")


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
    from thermogait.service.settings import FALSE_MATCH_RATE

    split = _Split(
        gallery, probes, enrolled, site.settings.false_match_rate if site else FALSE_MATCH_RATE
    )
    if (faces or described.cropped) and method not in ("thermogait", "paper", *FACE_METHODS):
        raise UsageError(f"--method {method} is for walks.")
    if faces or described.cropped or method in FACE_METHODS:
        figures = _of_photos(root, site, split, method, described.cropped)
    else:
        figures = _of_walks(root, site, split, method, described)
    _present(figures, as_json, plot)


@dataclass(frozen=True)
class _Split:
    gallery: list[str] | None
    probes: list[str] | None
    enrolled: int | None
    rate: float

    def of(
        self, people: Mapping[str, Mapping[str, Item | None]], first: int, method: str
    ) -> tuple[dict[str, list[Item]], dict[str, list[Item | None]]]:
        """What enrols each person, and what is tried of them. None gave nothing usable."""
        for option, patterns in (("--gallery", self.gallery), ("--probes", self.probes)):
            if patterns and not any(_matching(own, patterns) for own in people.values()):
                raise UsageError(f"{option} {' '.join(patterns)} matches no file's name.")
        enrolling, trying = {}, {}
        for name, own in people.items():
            chosen = list(own)[: min(first, len(own) - 1) or 1]
            chosen = _matching(own, self.gallery) if self.gallery else chosen
            trying[name] = [own[n] for n in _matching(own, self.probes or ["*"]) if n not in chosen]
            if usable := [item for each in chosen if (item := own[each]) is not None]:
                enrolling[name] = usable
            else:
                note(f"{name} has nothing usable to enrol from, so their tries count as misses.")
        if len(enrolling) < 2:
            raise UserError(f"Two people or more are needed, and it has {len(enrolling)} to enrol.")
        if not (tried := sum(map(len, trying.values()))):
            raise UserError("Every chosen file enrols, and there are no others to try.")
        if self.enrolled and self.enrolled >= len(enrolling):
            raise UsageError(f"--enrolled must be under {len(enrolling)}, to leave some strangers.")
        note(f"Method {method}: {len(enrolling)} people, {tried} tries, rate {self.rate:g}.")
        if (total := sum(map(len, people.values()))) < 3 / self.rate and method != "paper":
            note(f"{total} tries cannot confirm that rate; it takes {3 / self.rate:.0f} or more.")
        return enrolling, trying


def _of_walks(
    root: Path, site: "Site | None", split: _Split, method: str, described: Described
) -> "list[Figure]":
    _, view = described.view(site)
    from thermogait.models.evaluation import report
    from thermogait.models.evaluation.methods import METHODS
    from thermogait.service.cli.workers import spread
    from thermogait.service.judge import view_model
    from thermogait.service.labelled import read_labelled

    chosen, model = METHODS[method], view_model(site)
    people = {
        name: {clip: chosen.periods(walk) or None for clip, walk in clips.items()}
        for name, clips in read_labelled(root, view, described.silhouettes, spread, note).items()
    }
    enrolling, trying = split.of(people, GALLERY_CLIPS, method)
    note("Each walk is tried on several galleries, and a stranger's enrolment walks are tried too.")
    if chosen.paper:
        note("The paper sets no threshold, so it makes no decisions.")
    walks = {name: [periods or [] for periods in own] for name, own in trying.items()}
    return report.evaluate(chosen, model, enrolling, walks, split.rate, split.enrolled)


def _of_photos(
    root: Path, site: "Site | None", split: _Split, method: Any, cropped: bool
) -> "list[Figure]":
    from thermogait.models.evaluation import face_trials
    from thermogait.service.face_kit import face_kit
    from thermogait.service.judge import view_model
    from thermogait.service.labelled import read_photos

    kit = face_kit(site)
    enrolling, trying = split.of(read_photos(root, kit.detector, cropped, note), 1, method)
    return face_trials.evaluate(
        kit, view_model(site), enrolling, trying, method, split.rate, split.enrolled
    )


def _matching(names: Iterable[str], patterns: Sequence[str]) -> list[str]:
    return [name for name in names if any(fnmatch(name, pattern) for pattern in patterns)]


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
