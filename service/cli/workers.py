"""Spreading long work over all cores."""

import multiprocessing
import signal
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from thermogait.service.cli.output import progress

Job = TypeVar("Job")
Result = TypeVar("Result")


def spread(work: Callable[[Job], Result], jobs: Sequence[Job], text: str) -> Iterator[Result]:
    """Like `map`, with a progress bar. Ctrl-C reaches only this process, which ends the rest."""
    pool = multiprocessing.Pool(initializer=signal.signal, initargs=(signal.SIGINT, signal.SIG_IGN))
    with pool, progress(text, len(jobs)) as advance:
        for done, result in enumerate(pool.imap(work, jobs), 1):
            advance(done)
            yield result
