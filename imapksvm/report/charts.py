"""Lays out a stacked bar chart. Lengths are percentages of the plot, so its text never scales."""

import itertools
import math
from collections.abc import Sequence
from typing import NamedTuple

from imapksvm.report.summary import Bar

_GAP = 0.18
_MAX_GRID_LINES = 4
_MAX_LABELS = 4


class Block(NamedTuple):
    verdict: str
    messages: int
    start: str
    x: float
    y: float
    width: float
    height: float


class Mark(NamedTuple):
    at: float
    text: str


class Chart(NamedTuple):
    blocks: list[Block]
    levels: list[Mark]
    labels: list[Mark]


def lay_out(bars: Sequence[Bar]) -> Chart:
    tallest = max(1, *(sum(bar.counts.values()) for bar in bars))
    step = _round_step(tallest)
    top, slot = step * math.ceil(tallest / step), 100 / len(bars)
    blocks = []
    for index, bar in enumerate(bars):
        x, y = (index + _GAP / 2) * slot, 100.0
        for verdict, count in bar.counts.items():
            height = 100 * count / top
            y -= height
            if count:
                blocks.append(Block(verdict, count, bar.start, x, y, slot * (1 - _GAP), height))
    labelled = range(0, len(bars), math.ceil(len(bars) / _MAX_LABELS))
    return Chart(
        blocks,
        [Mark(100 - 100 * level / top, f"{level:,}") for level in range(0, top + 1, step)],
        [Mark(index * slot, bars[index].start) for index in labelled],
    )


def _round_step(tallest: int) -> int:
    steps = (digit * 10**power for power in itertools.count() for digit in (1, 2, 5))
    return int(next(step for step in steps if step * _MAX_GRID_LINES >= tallest))
