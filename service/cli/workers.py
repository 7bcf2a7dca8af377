"""Spreading long work over all cores."""

import ctypes
import multiprocessing
import os
import signal
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from typing import Any, TypeVar

from thermogait.service.cli.output import progress
from thermogait.service.errors import UserError

Job = TypeVar("Job")
Result = TypeVar("Result")

# Seconds that the remaining work must look like taking before workers pay. By then they inherit
# loaded kernels and galleries.
WORTHWHILE = 3.0
PR_SET_PDEATHSIG = 1
_work: Callable[[Any], Any]


def spread(work: Callable[[Job], Result], jobs: Sequence[Job], text: str) -> Iterator[Result]:
    """Like `map`, with a progress bar."""
    with progress(text, len(jobs)) as advance:
        for done, result in enumerate(in_parallel(work, work, jobs), 1):
            advance(done)
            yield result


def in_parallel(
    here: Callable[[Job], Result], there: Callable[[Job], Result], jobs: Sequence[Job]
) -> Iterator[Result]:
    """In order: by `here` at first, which may report progress, and then by `there` in workers."""
    done, spent, cores = 0, 0.0, len(os.sched_getaffinity(0))
    for job in jobs:
        left, began = len(jobs) - done, time.monotonic()
        if spent > WORTHWHILE / 6 and spent / done * left > WORTHWHILE and min(cores, left) > 1:
            break
        yield here(job)
        done, spent = done + 1, spent + time.monotonic() - began
    if rest := jobs[done:]:
        chunk = max(min(done // 4, len(rest) // (4 * cores)), 1)  # an eighth of a second's worth
        forking = multiprocessing.get_context("fork")
        pool = ProcessPoolExecutor(min(cores, len(rest)), forking, _become_worker, (there,))
        try:
            yield from pool.map(_do, rest, chunksize=chunk)
        except BrokenProcessPool as error:
            raise UserError("A worker was killed. The machine may be short of memory.") from error
        finally:
            for worker in multiprocessing.active_children():
                worker.kill()
            pool.shutdown(cancel_futures=True)


def _become_worker(work: Callable[[Any], Any]) -> None:
    global _work
    _work = work
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the parent, which ends us
    ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)


def _do(job: Any) -> Any:
    return _work(job)
