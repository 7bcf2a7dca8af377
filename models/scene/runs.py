"""Masks as runs, so that work after the first pass over a frame grows with outlines, not area."""

import numpy as np

from thermogait.models.arrays import Ints, Pixels, Runs
from thermogait.models.kernel import kernel


class RunFinder:
    """Turns masks of one size into runs."""

    def __init__(self, rows: int, columns: int) -> None:
        self._runs = np.empty((rows * (columns // 2 + 1), 3), np.int16)
        # Whole 64-bit words, with background at the end so that every run closes.
        self._line = np.zeros(8 * (columns // 8 + 1), np.uint8)
        self._words = self._line.view(np.uint64)
        self._every_row = np.ones(rows, np.int32)

    def find(self, mask: Pixels, busy: Ints | None = None) -> Runs:
        """The runs in raster order, valid until the next call. Rows with no `busy` are skipped."""
        rows = self._every_row if busy is None else busy
        return self._runs[: _find_runs(mask, rows, self._line, self._words, self._runs)]


@kernel
def _find_runs(mask: Pixels, busy: Ints, line: Pixels, words: Pixels, runs: Runs) -> int:
    all_set = np.uint64(0x0101010101010101)
    count = 0
    for row in range(mask.shape[0]):
        if not busy[row]:
            continue
        for column in range(mask.shape[1]):
            line[column] = mask[row, column] != 0
        start = -1
        for word in range(len(words)):
            if words[word] == (np.uint64(0) if start < 0 else all_set):
                continue
            for column in range(8 * word, 8 * word + 8):
                if line[column] and start < 0:
                    start = column
                elif not line[column] and start >= 0:
                    runs[count, 0], runs[count, 1], runs[count, 2] = row, start, column
                    count += 1
                    start = -1
    return count


def paint(runs: Runs, canvas: Pixels, value: int = 255) -> Pixels:
    """Draw the runs on the canvas, and return it."""
    for row, start, stop in runs.tolist():
        canvas[row, start:stop] = value
    return canvas
