"""Wall time of whole processes, and the rows of the speed table."""

import statistics
import subprocess
import time
from collections.abc import Callable

from benchmarks.stage import verdict

REPEATS = 5


def seconds(command: list[object], *, stdin: bytes = b"", codes=(0,), **options) -> float:
    start = time.perf_counter()
    done = subprocess.run(list(map(str, command)), input=stdin, capture_output=True, **options)
    elapsed = time.perf_counter() - start
    if done.returncode not in codes:
        raise SystemExit(f"{command[:6]} failed: {done.stderr.decode(errors='replace')[-2000:]}")
    return elapsed


def medians(*runs: Callable[[], float], repeats: int = REPEATS) -> list[float]:
    """The runs take turns, so that a busy moment hits them alike."""
    rounds = [[run() for run in runs] for _ in range(repeats)]
    return [statistics.median(times) for times in zip(*rounds, strict=True)]


def row(work: str, measured: str, target: str = "", is_met: bool | None = None) -> None:
    outcome = "" if is_met is None else verdict(is_met)
    print(f"| {work} | {measured} | {target} | {outcome} |", flush=True)


def faster(work: str, ours: float, peer: float, factor: float) -> None:
    measured = f"{ours:.2f} s against {peer:.2f} s: {peer / ours:.2f}x"
    row(work, measured, f"{factor:g}x faster" if factor > 1 else "no slower", peer / ours >= factor)


def within(work: str, ours: float, limit: float, factor: float) -> None:
    measured = f"{ours:.2f} s against {limit:.2f} s: {ours / limit:.1f}x the time"
    row(work, measured, f"within {factor:g}x", ours / limit <= factor)
