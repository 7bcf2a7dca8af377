"""Where foreground and body differ: noise, ghosts, reflections in the floor, and faint coats."""

import numpy as np

from thermogait.models.arrays import Floats, Ints, Pixels, Runs
from thermogait.models.kernel import kernel

LEFT, TOP, RIGHT, BOTTOM, AREA = range(5)  # as in bodies.py; a kernel reads only its own file's

# How much sharper a piece's outline must be in the model than in the frame for it to be a ghost.
GHOST_EDGE = 2.0
# A reflection has less than this share of the contrast of the body above it.
FAINT = 0.36
COLLAR, HEM = 0.15, 0.6  # shares of a body, from the top, between which a coat lies
COAT = (1.3, 5.0)  # mean contrast of a faint one, in noises; more is a halo between limbs
SLENDER = 0.3  # most area, over squared height, of a whole standing body


@kernel
def absorb_ghosts(runs: Runs, labels: Ints, count: int, frame: Pixels, mean: Floats) -> Pixels:
    """Copy each piece whose outline lies in the model, not the frame, into the model.

    Returns a flag for each piece. The model must be at the frame's levels.
    """
    rows, columns = frame.shape
    in_frame, in_model = np.zeros(count), np.zeros(count)
    for run in range(len(runs)):
        row, start, stop, piece = runs[run, 0], runs[run, 1], runs[run, 2], labels[run]
        if piece >= 0:
            depth = min(1, (stop - start - 1) // 2)
            for inside, outside in ((start + depth, start - 2), (stop - 1 - depth, stop + 1)):
                if 0 <= outside < columns:
                    around = float(frame[row, outside])
                    in_frame[piece] += abs(frame[row, inside] - around)
                    in_model[piece] += abs(mean[row, inside] - around)
    ghosts = np.zeros(count, np.uint8)
    for piece in range(count):
        ghosts[piece] = in_model[piece] > GHOST_EDGE * in_frame[piece]
    for run in range(len(runs)):
        if labels[run] >= 0 and ghosts[labels[run]]:
            for row in range(max(runs[run, 0] - 2, 0), min(runs[run, 0] + 3, rows)):
                for column in range(max(runs[run, 1] - 2, 0), min(runs[run, 2] + 2, columns)):
                    mean[row, column] = frame[row, column]
    return ghosts


@kernel
def unlabel_faint(runs: Runs, labels: Ints, count: int, contrast: Ints, least: float) -> None:
    """Drop each piece that stands out clearly in too few places: it is noise around a person."""
    clear = np.zeros(count, np.int64)
    for run in range(len(runs)):
        if labels[run] >= 0:
            clear[labels[run]] += (
                contrast[runs[run, 0], (runs[run, 1] + runs[run, 2]) // 2] >= least
            )
    for run in range(len(runs)):
        if labels[run] >= 0 and clear[labels[run]] < 2:
            labels[run] = -1


@kernel
def bridge_coats(runs: Runs, labels: Ints, pieces: Floats, contrast: Ints, noise: float) -> None:
    """Close each gap in a trunk that differs as a whole, though no one pixel does.

    That is a coat nearly as warm as the hedge behind it. No piece's box grows.
    """
    for run in range(len(runs) - 1):
        row, piece = runs[run, 0], labels[run]
        if piece < 0 or labels[run + 1] != piece or runs[run + 1, 0] != row:
            continue
        height = pieces[piece, BOTTOM] - pieces[piece, TOP]
        start, end = runs[run, 2] + 2, runs[run + 1, 1] - 2  # clear of both halos
        alone = pieces[piece, RIGHT] - pieces[piece, LEFT] < 0.75 * height
        if (
            alone
            and 0 < end - start < 0.3 * height
            and COLLAR < (row - pieces[piece, TOP]) / height < HEM
        ):
            total = 0.0
            for column in range(start, end):
                total += contrast[row, column] + 0.5  # which was rounded down
            if COAT[0] * noise < total / (end - start) < COAT[1] * noise:
                runs[run, 2] = runs[run + 1, 1]


@kernel
def unlabel_reflections(runs: Runs, labels: Ints, pieces: Floats, contrast: Ints) -> None:
    """Drop what is faint and lies under a standing body's feet, and shorten its piece."""
    # Running totals down each piece, of pixels and of their contrast.
    areas, sums = np.zeros((2, min(len(pieces), 24), len(contrast) + 1))
    for run in range(len(runs)):
        row, start, stop, piece = runs[run, 0], runs[run, 1], runs[run, 2], labels[run]
        if 0 <= piece < len(areas):
            areas[piece, row + 1] += stop - start
            sums[piece, row + 1] += (stop - start) * float(contrast[row, (start + stop) // 2])
    feet = np.empty(len(pieces))
    for piece in range(len(pieces)):
        feet[piece] = pieces[piece, BOTTOM]
    for piece in range(len(areas)):
        for row in range(int(pieces[piece, TOP]), int(pieces[piece, BOTTOM])):
            areas[piece, row + 1] += areas[piece, row]
            sums[piece, row + 1] += sums[piece, row]
        feet[piece] = _feet(areas[piece], sums[piece], int(pieces[piece, TOP]), int(feet[piece]))

    for piece in range(len(areas)):
        end, height = int(feet[piece]), feet[piece] - pieces[piece, TOP]
        if height < 20 or areas[piece, end] > SLENDER * height * height:
            continue
        for other in range(len(areas)):
            last, below = int(pieces[other, BOTTOM]), pieces[other, TOP] - end
            middle = (pieces[other, LEFT] + pieces[other, RIGHT]) / 2
            beneath = (
                pieces[piece, LEFT] - 0.1 * height < middle < pieces[piece, RIGHT] + 0.1 * height
            )
            faint = (
                sums[other, last] / areas[other, last]
                < FAINT * sums[piece, end] / areas[piece, end]
            )
            if beneath and faint and -0.15 * height < below < height and last > end + height / 3:
                feet[other] = 0

    for piece in range(len(pieces)):
        pieces[piece, BOTTOM] = feet[piece]
    for run in range(len(runs)):
        if labels[run] >= 0 and runs[run, 0] >= feet[labels[run]]:
            labels[run] = -1


@kernel
def _feet(areas: Floats, sums: Floats, top: int, bottom: int) -> int:
    """The row where a piece's faint tail begins, or its bottom if it has none.

    What is above must be a whole body, and the tail long, or cold trousers or shoes would pass
    for a reflection.
    """
    best, feet = 2.0, bottom
    for row in range(top + max(20, (bottom - top) * 2 // 5), bottom - 4):
        knee = row - (row - top) // 3
        legs = (sums[row] - sums[knee]) / (areas[row] - areas[knee])
        tail = (sums[bottom] - sums[row]) / (areas[bottom] - areas[row])
        if tail < FAINT * legs and areas[row] < SLENDER * (row - top) ** 2:
            above = (sums[row] - sums[row - 3]) / (areas[row] - areas[row - 3])
            step = above * (areas[row + 3] - areas[row]) / (sums[row + 3] - sums[row] + 1)
            if step > best:
                best, feet = step, row
    return feet if 5 * (bottom - feet) > bottom - top else bottom
