"""How long work is handed out, so that the caller can use many cores and show progress."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

Spread = Callable[[Callable[[Any], Any], Sequence[Any], str], Iterable[Any]]
"""Maps a function over jobs in order, as `map` does; the text says what the work is."""


def in_turn(work: Callable[[Any], Any], jobs: Sequence[Any], text: str) -> Iterable[Any]:
    return map(work, jobs)
