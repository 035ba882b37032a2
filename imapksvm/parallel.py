"""Spreads work over the processor's cores. Results always come in order."""

import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, islice
from typing import TYPE_CHECKING, Any, TypeVar

from imapksvm.errors import TemporaryError
from imapksvm.memory import reuse_freed_memory

if TYPE_CHECKING:
    from concurrent.futures import Executor, Future

_Task = TypeVar("_Task")
_Result = TypeVar("_Result")

# Starting workers costs about as much as this many batches.
_WORTHWHILE_BATCHES = 4

_most_workers = 8
_work: Callable[[Any], Any]


def map_batches(
    work: Callable[[_Task], _Result], batches: Iterable[_Task], ahead: int = 0
) -> Iterator[_Result]:
    """Only a few batches are in memory at a time, or `ahead` for a caller that pauses.

    Where workers cannot fork, `work` is pickled.
    """
    batches = iter(batches)
    first = list(islice(batches, _WORTHWHILE_BATCHES))
    if len(first) < _WORTHWHILE_BATCHES or _cores() == 1:
        yield from map(work, chain(first, batches))
        return
    with _pool(work, _cores()) as pool:
        running: deque[Future[_Result]] = deque()
        for batch in chain(first, batches):
            running.append(pool.submit(_run, batch))
            if len(running) > max(ahead, 2 * _cores()):
                yield running.popleft().result()
        while running:
            yield running.popleft().result()


def stay_on_one_core() -> None:
    """For work in the background, where memory counts for more than time."""
    global _most_workers
    _most_workers = 1


def _cores() -> int:
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count()
    return min(cores or 1, _most_workers)


def _can_fork() -> bool:
    """A fork copies the locks that other threads hold, and macOS's libraries do not survive one."""
    return sys.platform == "linux" and threading.active_count() == 1


@contextmanager
def _pool(work: Callable[[Any], Any], workers: int) -> Iterator["Executor"]:
    import multiprocessing
    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor

    context = multiprocessing.get_context("fork" if _can_fork() else "spawn")
    pool = ProcessPoolExecutor(workers, context, _adopt, (work,))
    try:
        yield pool
        pool.shutdown()
    except BrokenExecutor:
        raise TemporaryError("A worker process was killed.", "Memory may be short.") from None
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def _adopt(work: Callable[[Any], Any]) -> None:
    global _work
    _work = work
    reuse_freed_memory()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent handles Ctrl-C.
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    """An orphan would wait for work for ever, and keep the locks that it inherited."""
    import multiprocessing

    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _run(task: Any) -> Any:
    return _work(task)
