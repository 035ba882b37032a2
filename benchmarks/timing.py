"""What whole processes cost, and the rows of the speed table."""

import resource
import statistics
import subprocess
import time
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

import psutil

REPEATS = 5


class Cost(NamedTuple):
    wall: float
    processor: float  # Of the process and its children.

    def __add__(self, other: "Cost") -> "Cost":
        return Cost(self.wall + other.wall, self.processor + other.processor)


def cost(command: list[object], *, stdin: bytes = b"", codes=(0,), **options) -> Cost:
    start, before = time.perf_counter(), _children_seconds()
    done = subprocess.run(list(map(str, command)), input=stdin, capture_output=True, **options)
    if done.returncode not in codes:
        raise SystemExit(f"{command[:6]} failed: {done.stderr.decode(errors='replace')[-2000:]}")
    return Cost(time.perf_counter() - start, _children_seconds() - before)


def _children_seconds() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def median(costs) -> Cost:
    return Cost(*map(statistics.median, zip(*costs, strict=True)))


def medians(*runs: Callable[[], Cost], repeats: int = REPEATS) -> list[Cost]:
    """The runs take turns, so that a busy moment hits them alike."""
    rounds = [[run() for run in runs] for _ in range(repeats)]
    return list(map(median, zip(*rounds, strict=True)))


def peak_megabytes(process: subprocess.Popen, is_done: Callable[[], bool] | None = None) -> float:
    """The resident memory of the whole tree. Pages that processes share count once for each."""
    root, peak = psutil.Process(process.pid), 0
    while process.poll() is None and not (is_done and is_done()):
        with suppress(psutil.Error):
            peak = max(peak, sum(p.memory_info().rss for p in (root, *root.children(True))))
        time.sleep(0.01)
    if process.returncode:
        raise SystemExit(f"{process.args[:6]} failed")
    return peak / 1e6


def row(work: str, measured: str, processor: str = "") -> None:
    print(f"| {work} | {measured} | {processor} |", flush=True)


def faster(work: str, ours: Cost, peer: Cost) -> None:
    measured = f"{ours.wall:.2f} s against {peer.wall:.2f} s: {peer.wall / ours.wall:.2f}x as fast"
    row(work, measured, f"{ours.processor / peer.processor:.2f}x")


def slower(work: str, ours: Cost, peer: Cost) -> None:
    measured = f"{ours.wall:.3g} s against {peer.wall:.3g} s: {ours.wall / peer.wall:.1f}x the time"
    row(work, measured, f"{ours.processor / peer.processor:.1f}x")
