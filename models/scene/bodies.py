"""From foreground runs to bodies: connected pieces, put together with the help of the tracks.

A thermal silhouette breaks wherever clothing is as warm as the scene, so a body is often several
pieces, and two people who touch are one.
"""

import numpy as np

from thermogait.models.arrays import Floats, Ints, Runs
from thermogait.models.kernel import kernel

# Columns of a table of pieces or bodies. Right and bottom lie just past the last pixel.
LEFT, TOP, RIGHT, BOTTOM, AREA = range(5)
# Further columns of a body: the column of its upper half's centre, and its share of the runs.
CENTRE, FIRST_RUN, END_RUN = range(5, 8)

LEAST_PIECE = 4  # pixels; anything smaller is noise
MOST_PIECES = 200  # the largest are kept, which bounds the work on a frame of noise
# Gaps bridged within one body, as shares of its height. Wider joins more, and joins neighbours.
SIDE_GAP, END_GAP = 0.12, 0.2
# A piece smaller than this share of a body may hang beside it, but cannot make it taller.
SPECK = 0.02
REACH = 0.42  # heights from a body's centre to the furthest hand or foot


@kernel
def find_bodies(runs: Runs, expected: Floats, settled: int) -> tuple[Floats, Runs, Ints]:
    """Returns the bodies, the runs ordered by body, and each track's body or -1.

    `expected` holds each track's predicted box. The first `settled` are surely people, and their
    pieces are never joined to each other's.
    """
    labels, pieces = label_pieces(runs)
    anchors = _anchor(pieces, expected)
    body_of, count = _group(pieces, expected, anchors, settled)
    for track in range(len(anchors)):
        if anchors[track] >= 0:
            anchors[track] = body_of[anchors[track]]
    for run in range(len(runs)):
        if labels[run] >= 0:
            labels[run] = body_of[labels[run]]
    bodies, ordered = _gather(runs, labels, count)
    return bodies, ordered, anchors


@kernel
def label_pieces(runs: Runs) -> tuple[Ints, Floats]:
    """Each run's 8-connected piece (-1 if that is dropped), and the pieces, largest first."""
    parent = np.empty(len(runs), np.int64)
    above = 0
    for run in range(len(runs)):
        parent[run] = run
        row, start, stop = runs[run, 0], runs[run, 1], runs[run, 2]
        while runs[above, 0] < row - 1 or (runs[above, 0] == row - 1 and runs[above, 2] < start):
            above += 1
        other = above
        while runs[other, 0] == row - 1 and runs[other, 1] <= stop:
            ours, theirs = _root(parent, run), _root(parent, other)
            parent[max(ours, theirs)] = min(ours, theirs)
            other += 1
    area = np.zeros(len(runs), np.int64)
    for run in range(len(runs)):
        parent[run] = parent[parent[run]]
        area[parent[run]] += runs[run, 2] - runs[run, 1]

    largest, count = np.empty(MOST_PIECES + 1, np.int64), 0
    for root in range(len(runs)):
        if area[root] >= LEAST_PIECE:
            place = count
            while place and area[largest[place - 1]] < area[root]:
                largest[place] = largest[place - 1]
                place -= 1
            largest[place] = root
            count = min(count + 1, MOST_PIECES)
    rank = np.zeros(len(runs), np.int64)
    for piece in range(count):
        rank[largest[piece]] = piece + 1
    for run in range(len(runs)):
        parent[run] = rank[parent[run]] - 1
    return parent, _measure(runs, parent, count)


@kernel
def _root(parent: Ints, run: int) -> int:
    while parent[run] != run:
        parent[run] = parent[parent[run]]
        run = parent[run]
    return run


@kernel
def _measure(runs: Runs, labels: Ints, count: int) -> Floats:
    table = np.zeros((count, END_RUN + 1))
    for run in range(len(runs)):
        n = labels[run]
        if n < 0:
            continue
        row, start, stop = runs[run, 0], runs[run, 1], runs[run, 2]
        if not table[n, AREA]:
            table[n, LEFT], table[n, TOP] = start, row
        table[n, LEFT], table[n, RIGHT] = min(table[n, LEFT], start), max(table[n, RIGHT], stop)
        table[n, BOTTOM] = row + 1
        table[n, AREA] += stop - start
        table[n, END_RUN] += 1
    return table


@kernel
def _overlap(ours: Floats, theirs: Floats) -> tuple[float, float]:
    """Pixels that two boxes share across and down; a gap is negative."""
    return (
        min(ours[RIGHT], theirs[RIGHT]) - max(ours[LEFT], theirs[LEFT]),
        min(ours[BOTTOM], theirs[BOTTOM]) - max(ours[TOP], theirs[TOP]),
    )


@kernel
def _anchor(pieces: Floats, expected: Floats) -> Ints:
    """For each track, the piece with most pixels in or just beside its box, or -1."""
    anchors = np.empty(len(expected), np.int64)
    for track in range(len(expected)):
        height = expected[track, BOTTOM] - expected[track, TOP]
        anchors[track], most = -1, 0.004 * height * height
        for n in range(len(pieces)):
            piece = pieces[n]
            across, down = _overlap(piece, expected[track])
            width = piece[RIGHT] - piece[LEFT]
            across = min(across + SIDE_GAP * height, width)
            shared = piece[AREA] * across / width * down / (piece[BOTTOM] - piece[TOP])
            if across > 0 and shared > most:
                anchors[track], most = n, shared
    return anchors


@kernel
def _gap(piece: Floats, body: Floats, box: Floats) -> float:
    """How far a piece is from a body, where 1 or more is too far to be part of it.

    `box` is where the body's track expects it, and all zeros for a newcomer.
    """
    across, down = _overlap(piece, body)
    own, theirs = piece[BOTTOM] - piece[TOP], body[BOTTOM] - body[TOP]
    width, stature = piece[RIGHT] - piece[LEFT], box[BOTTOM] - box[TOP]
    joint = own + theirs - down
    height = max(joint, stature)
    apart = abs(piece[LEFT] + piece[RIGHT] - 2 * body[CENTRE]) / 2 / height
    slight = min(piece[AREA], body[AREA]) < 0.06 * height * height
    if min(own, theirs) > 0.55 * joint and apart > 0.27 and not slight:
        return 1.0  # someone else, alongside
    within = _overlap(piece, box)
    if min(within[0] / width, within[1] / own) > 0.7:
        return 0.5
    if apart > REACH:
        return 1.0
    if joint > 1.04 * max(theirs, stature):
        if piece[AREA] < SPECK * body[AREA] or apart > REACH / 2:
            return 1.0
        if stature and joint > 1.35 * max(stature, theirs) and own > 0.6 * stature:
            return 1.0  # someone else, further back
    return float(max(-across / SIDE_GAP, -down / END_GAP) / height)


@kernel
def _group(pieces: Floats, expected: Floats, anchors: Ints, settled: int) -> tuple[Ints, int]:
    """Each piece's body, and the number of bodies."""
    body_of = np.empty(len(pieces), np.int64)
    for n in range(len(pieces)):
        body_of[n] = -1
    bodies, boxes, count = np.zeros(pieces.shape), np.zeros((len(pieces), 4)), 0
    for track in range(settled):
        if anchors[track] >= 0 and body_of[anchors[track]] < 0:
            body_of[anchors[track]] = count
            for side in range(4):
                boxes[count, side] = expected[track, side]
            _extend(bodies[count], pieces[anchors[track]])
            count += 1
    while True:
        grew, stray = False, -1
        for n in range(len(pieces)):
            if body_of[n] >= 0:
                continue
            nearest = 1.0
            for body in range(count):
                gap = _gap(pieces[n], bodies[body], boxes[body])
                if gap < nearest:
                    body_of[n], nearest = body, gap
            if body_of[n] >= 0:
                _extend(bodies[body_of[n]], pieces[n])
                grew = True
            elif stray < 0:
                stray = n
        if stray < 0:
            return body_of, count
        if not grew:
            body_of[stray] = count
            _extend(bodies[count], pieces[stray])
            count += 1


@kernel
def _extend(body: Floats, piece: Floats) -> None:
    for side in (LEFT, TOP):
        body[side] = min(body[side], piece[side]) if body[AREA] else piece[side]
    for side in (RIGHT, BOTTOM):
        body[side] = max(body[side], piece[side])
    body[AREA] += piece[AREA]
    body[CENTRE] += ((piece[LEFT] + piece[RIGHT]) / 2 - body[CENTRE]) * piece[AREA] / body[AREA]


@kernel
def _gather(runs: Runs, labels: Ints, count: int) -> tuple[Floats, Runs]:
    bodies = _measure(runs, labels, count)
    total = 0
    for n in range(count):
        length = int(bodies[n, END_RUN])
        bodies[n, FIRST_RUN] = bodies[n, END_RUN] = total
        total += length
    ordered, upper = np.empty((total, 3), np.int16), np.zeros(count)
    for run in range(len(runs)):
        n = labels[run]
        if n < 0:
            continue
        row, start, stop = runs[run, 0], runs[run, 1], runs[run, 2]
        place = int(bodies[n, END_RUN])
        ordered[place, 0], ordered[place, 1], ordered[place, 2] = row, start, stop
        bodies[n, END_RUN] += 1
        if 2 * row <= bodies[n, TOP] + bodies[n, BOTTOM]:  # legs swing; the upper half is steady
            bodies[n, CENTRE] += (stop - start) * (start + stop) / 2
            upper[n] += stop - start
    for n in range(count):
        bodies[n, CENTRE] /= upper[n]
    return bodies, ordered


@kernel
def as_one_body(runs: Runs) -> Floats:
    """The table row of a body made of all these runs."""
    bodies, _ = _gather(runs, np.zeros(len(runs), np.int64), min(len(runs), 1))
    return bodies[0]  # type: ignore[no-any-return]
