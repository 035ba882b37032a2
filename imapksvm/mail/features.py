"""Extracts as sets of column numbers, one set for each view of a message."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from imapksvm.mail import hashing
from imapksvm.mail.extract import Extract, ends

# Raise this when any message would get other columns, so that saved models are rebuilt.
VERSION = 6

_OPENING_CHARS = 300
_DIGITS_AS_ZERO = bytes.maketrans(b"123456789", b"000000000")
# With this on both sides of each text, a feature that spans two texts is one that all have anyway.
_FENCE = b"\x00\x00\x00\x00"


class View(NamedTuple):
    name: str
    text: Callable[[Extract], str]
    hasher: Callable[[bytes, int], hashing.Slots]
    bits: int
    keeps_digits: bool = False


def _heading(mail: Extract) -> str:
    """What the views of the text put in front of it."""
    return f"{mail.subject} | "


VIEWS = (
    View(
        "words",
        lambda mail: f"{_heading(mail)}{mail.text} {mail.links}",
        partial(hashing.words, reach=1),
        bits=19,
        keeps_digits=True,
    ),
    View("headers", lambda mail: mail.headers, partial(hashing.words, reach=2), bits=18),
    View(
        "characters",
        lambda mail: f"{_heading(mail)}{ends(mail.text, 800, 400)} {mail.links[:400]}",
        hashing.four_grams,
        bits=18,
    ),
    View(
        "opening",
        lambda mail: f"{_heading(mail)}{mail.text[:_OPENING_CHARS]}",
        hashing.four_grams,
        bits=17,
    ),
)
# View i owns the columns from EDGES[i] up to EDGES[i + 1].
EDGES = (0, *accumulate(1 << view.bits for view in VIEWS))


def columns(
    extracts: Sequence[Extract], views: range
) -> tuple[NDArray[np.int32], NDArray[np.intp]]:
    """The distinct columns of a batch of messages, by message and then by view.

    The second array has the offset at which each view of each message starts, and then the end.
    """
    by_view = [_of_each(extracts, index) for index in views]
    pieces = [piece for of_message in zip(*by_view, strict=True) for piece in of_message]
    return np.concatenate(pieces), np.cumsum([0, *map(len, pieces)])


def located(mail: Extract, view_index: int) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """One view's columns, with repeats, and where in that view's UTF-8 text each one starts."""
    view = VIEWS[view_index]
    slots, offsets = _hashed(view, [view.text(mail).encode()])
    return slots.ravel() + EDGES[view_index], offsets.repeat(slots.shape[1]) - len(_FENCE)


def _of_each(extracts: Sequence[Extract], view_index: int) -> list[NDArray[np.int32]]:
    view = VIEWS[view_index]
    texts = list(map(str.encode, map(view.text, extracts)))
    slots, offsets = _hashed(view, texts)
    starts = np.cumsum([0, *(len(text) + 2 * len(_FENCE) for text in texts)])
    bounds = offsets.searchsorted(starts) * slots.shape[1]
    kept = _last_of_each(slots.ravel(), bounds, 1 << view.bits)
    found = slots.take(kept, mode="clip").astype(np.int32)
    found += EDGES[view_index]
    return [found[start:end] for start, end in pairwise(kept.searchsorted(bounds).tolist())]


def _last_of_each(slots: NDArray[np.intp], bounds: NDArray[np.intp], size: int) -> NDArray[np.intp]:
    """The places that no repeat follows within their stretch.

    Each place writes its number to its slot, and the last one stays. A sort would do, but it takes
    far longer on some processors.
    """
    # They wrap around, which keeps the table small. Within a stretch they still differ.
    numbers = np.arange(len(slots)).astype(np.min_scalar_type(np.diff(bounds).max()))
    table, stayed = np.empty(size, numbers.dtype), np.empty_like(numbers)
    for start, end in pairwise(bounds.tolist()):
        stretch = slots[start:end]
        table[stretch] = numbers[start:end]
        stayed[start:end] = table[stretch]
    return np.flatnonzero(stayed == numbers)


def _hashed(view: View, texts: list[bytes]) -> hashing.Slots:
    text = _FENCE + (2 * _FENCE).join(texts) + _FENCE
    if not view.keeps_digits:
        text = text.translate(_DIGITS_AS_ZERO)
    slots, offsets = view.hasher(text + _FENCE + hashing.PADDING, view.bits)
    within = offsets.searchsorted(len(text))
    return slots[:within], offsets[:within]
