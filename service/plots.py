"""Charts, written to a file."""

import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from thermogait.models.gait.periods import Period
from thermogait.service.errors import UsageError

LONGEST_LEGEND = 10


def save(figure: Figure, path: Path) -> None:
    try:
        figure.savefig(path, dpi=110)
    except ValueError as error:
        raise UsageError(f"Cannot draw to {path}. Name a .png, .svg or .pdf file.") from error


def plot_tracks(path: Path, tracks: Sequence[Sequence[Period]], hfov: float) -> None:
    """A plan of the paths, beside heading and tilt over time."""
    figure = Figure((11, 5.5), layout="constrained")
    axes = figure.subplot_mosaic([["plan", "heading"], ["plan", "tilt"]])
    plan, furthest = axes["plan"], 5.0
    for number, periods in enumerate(tracks, 1):
        if not periods:
            continue
        middle, x, z, heading, tilt = np.transpose(
            [(p.start + p.duration / 2, p.x, p.z, p.heading, p.tilt) for p in periods]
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
    save(figure, path)
