"""Spreads batches of work over the processor's cores."""

import os
import signal
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import Any, TypeVar

_Batch = TypeVar("_Batch")
_Result = TypeVar("_Result")

_MAX_WORKERS = 8
# Starting workers costs about as much as this many batches.
_WORTHWHILE_BATCHES = 4

_work: Callable[[Any], Any]


def map_batches(work: Callable[[_Batch], _Result], batches: Iterable[_Batch]) -> Iterator[_Result]:
    """Results come in order, and only a few batches are in memory at a time.

    On Linux the workers are forked and share what `work` holds. Elsewhere each gets a pickled copy.
    """
    batches = iter(batches)
    first = list(islice(batches, _WORTHWHILE_BATCHES))
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    if len(first) < _WORTHWHILE_BATCHES or cores == 1:
        yield from map(work, chain(first, batches))
        return

    import multiprocessing
    from concurrent.futures import Future, ProcessPoolExecutor

    workers = min(cores, _MAX_WORKERS)
    context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    with ProcessPoolExecutor(workers, context, _adopt, (work,)) as pool:
        running: deque[Future[_Result]] = deque()
        for batch in chain(first, batches):
            running.append(pool.submit(_run, batch))
            if len(running) > 2 * workers:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()


def _adopt(work: Callable[[Any], Any]) -> None:
    global _work
    _work = work
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent handles Ctrl-C.


def _run(batch: Any) -> Any:
    return _work(batch)
