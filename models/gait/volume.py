"""The gait silhouette volume: silhouettes stood upright, scaled and centred on one small grid."""

from collections.abc import Sequence

import numpy as np

from thermogait.models.arrays import Floats, Ints, Runs
from thermogait.models.kernel import kernel
from thermogait.models.scene.silhouette import Silhouette

# A turned run is drawn as level pieces, each rising by at most this share of a cell.
PIECE_RISE = 0.3


def apparent_lean(tilt: Floats, view: Floats) -> Floats:
    """The angle by which a body's tilt turns its image to the right (Makihara et al., eq. 14)."""
    return np.asarray(np.arctan(np.tan(tilt) * np.cos(view)))


def silhouette_volume(
    silhouettes: Sequence[Silhouette], outline: Floats, lean: Floats, grid: tuple[int, int]
) -> Floats:
    """The share of each cell that the body covers, as (frames, rows, columns).

    Each silhouette is turned back by its `lean`, about its upper body, and scaled so that the
    body's axis from top to bottom of its `outline` fills the rows. That scaling also undoes the
    foreshortening of eq. 16.
    """
    ends = np.cumsum([len(seen.runs) for seen in silhouettes])
    runs = np.concatenate([seen.runs for seen in silhouettes])
    volume = np.empty((len(silhouettes), *grid), np.float32)
    _draw(runs, ends, outline, lean, volume)
    return volume


@kernel
def _draw(runs: Runs, ends: Ints, outline: Floats, lean: Floats, volume: Floats) -> None:
    _, rows, columns = volume.shape
    # Coverage is kept as its change from column to column, so a run of any length costs the same.
    steps = np.zeros((columns + 2, rows), np.float32)
    first = 0
    for frame in range(len(ends)):
        centre, top, bottom = outline[frame, 0], outline[frame, 1], outline[frame, 2]
        cos, sin = np.cos(lean[frame]), np.sin(lean[frame])
        scale = rows * cos / max(bottom - top, 1.0)
        pivot = 0.75 * top + 0.25 * bottom
        cos, sin, thickness = scale * cos, scale * sin, scale / cos
        for run in range(first, ends[frame]):
            down = runs[run, 0] + 0.5 - pivot
            across, length = runs[run, 1] - centre, float(runs[run, 2] - runs[run, 1])
            pieces = 1 + int(length * abs(sin) / PIECE_RISE)
            length /= pieces
            x = columns / 2 + across * cos + down * sin
            y = rows / 4 + down * cos - (across + length / 2) * sin - thickness / 2
            for _ in range(pieces):
                left = min(max(x, 0.0), columns)
                x += length * cos
                right = min(max(x, 0.0), columns)
                i, j = np.uint32(left), np.uint32(right)
                upper, lower = max(y, 0.0), min(y + thickness, rows)
                while upper < lower:
                    row = np.uint32(upper)
                    share = min(lower, row + 1.0) - upper
                    steps[i, row] += share * (1 - (left - i))
                    steps[i + np.uint32(1), row] += share * (left - i)
                    steps[j, row] -= share * (1 - (right - j))
                    steps[j + np.uint32(1), row] -= share * (right - j)
                    upper = row + 1.0
                y -= length * sin
        first = ends[frame]
        for column in range(columns):
            for line in range(rows):
                steps[column + 1, line] += steps[column, line]
        for line in range(rows):
            for column in range(columns):
                volume[frame, line, column] = steps[column, line]
        steps[:] = 0
