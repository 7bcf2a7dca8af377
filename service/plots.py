"""Charts, written to a file."""

import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from thermogait.models.evaluation.figures import Figure as Measured
from thermogait.models.gait.periods import Period, disjoint

DPI = 110
LONGEST_LEGEND = 10


def plot_tracks(path: Path, tracks: Sequence[Sequence[Period]], hfov: float) -> None:
    """A plan of the paths, beside heading and tilt over time."""
    figure = Figure((11, 5.5), layout="constrained")
    axes = figure.subplot_mosaic([["plan", "heading"], ["plan", "tilt"]])
    plan, furthest = axes["plan"], 5.0
    for number, periods in enumerate(tracks, 1):
        if not periods:
            continue
        middle, x, z, heading, tilt = np.transpose(
            [(p.start + p.duration / 2, p.x, p.z, p.heading, p.tilt) for p in disjoint(periods)]
        )
        colour, angle = f"C{(number - 1) % 10}", np.radians(heading)
        plan.plot(x, z, ".-", color=colour, linewidth=1, label=f"track {number}")
        plan.quiver(x, z, np.sin(angle), -np.cos(angle), color=colour, scale=30, width=0.004)
        axes["heading"].plot(middle, heading, ".", color=colour)
        axes["tilt"].plot(middle, tilt, ".-", color=colour)
        furthest = max(furthest, z.max() + 1)
    edge = furthest * math.tan(math.radians(hfov / 2))
    plan.fill([0, -edge, edge], [0, furthest, furthest], color="0.93", zorder=0)
    plan.plot(0, 0, "k^")
    plan.set(title="From above", xlabel="metres right", ylabel="metres ahead", aspect="equal")
    if 0 < sum(map(bool, tracks)) <= LONGEST_LEGEND:
        plan.legend(loc="lower right")
    axes["heading"].set(ylabel="heading, degrees", ylim=(-10, 370), yticks=range(0, 361, 90))
    axes["tilt"].set(xlabel="seconds", ylabel="tilt to the left, degrees", ylim=(-12, 12))
    axes["tilt"].sharex(axes["heading"])
    for name in ("heading", "tilt"):
        axes[name].grid(alpha=0.3)
    figure.savefig(path, dpi=DPI)


def plot_figures(path: Path, figures: Sequence[Measured]) -> None:
    """A panel for each chart, and in it a line with its interval for each series."""
    charts = [chart for chart in dict.fromkeys(each.chart for each in figures) if chart.x_label]
    rows = math.ceil(len(charts) / 2)
    drawing = Figure((11, 3.6 * rows), layout="constrained")
    for place, chart in enumerate(charts, 1):
        axes = drawing.add_subplot(rows, 2, place)
        own = [each for each in figures if each.chart == chart]
        ticks = sorted({each.x or 0 for each in own})
        for series in dict.fromkeys(each.series for each in own):
            points = [(f.x, f.percent, f.low, f.high) for f in own if f.series == series]
            x, percent, low, high = np.array(points, float).T
            (line,) = axes.plot(x, percent, ".-", label=series or "measured")
            axes.errorbar(
                x,
                percent,
                (percent - low, high - percent),
                fmt="none",
                color=line.get_color(),
                alpha=0.4,
                capsize=3,
            )
        if chart.promise:
            axes.plot(ticks, ticks, "k--", linewidth=1, label="asked for")
            axes.set_yscale("symlog", linthresh=0.1)
            axes.set_yticks([0, *ticks], [f"{tick:g}" for tick in (0, *ticks)])
        else:
            axes.set_ylim(0, 103)
        if chart.log_x:
            axes.set_xscale("log")
        axes.set_xticks(ticks, [f"{tick:g}" for tick in ticks])
        axes.set(
            title=chart.title, xlabel=chart.x_label, ylabel=f"{chart.y_label}, with 95% interval"
        )
        axes.grid(alpha=0.3)
        if len(axes.lines) > 1:
            axes.legend()
    drawing.savefig(path, dpi=DPI)
