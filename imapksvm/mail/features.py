"""Extracts as sets of column numbers, one set for each view of a message."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import accumulate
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
    hasher: Callable[[bytes], Iterator[hashing.Hashes]]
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
_COLUMN_BITS = EDGES[-1].bit_length()
_MAX_BATCH = 1 << (32 - _COLUMN_BITS - 1)


def columns(
    extracts: Sequence[Extract], views: range
) -> tuple[NDArray[np.int32], NDArray[np.intp]]:
    """The distinct columns of a batch of messages, by message and then by view.

    The second array has the offset at which each view of each message starts, and then the end.
    """
    if len(extracts) > _MAX_BATCH:
        raise ValueError(f"{len(extracts)} messages do not fit in one batch.")
    # With the message's number above each column, one sort orders the whole batch.
    numbers = np.arange(len(extracts), dtype=np.uint32) << np.uint32(_COLUMN_BITS)
    found = []
    for index in views:
        texts = list(map(str.encode, map(VIEWS[index].text, extracts)))
        text_edges = np.cumsum([0, *(len(text) + 2 * len(_FENCE) for text in texts)])
        for view_columns, offsets in _hashed(index, texts):
            view_columns |= numbers.repeat(np.diff(offsets.searchsorted(text_edges)))
            found.append(view_columns)
    keys = np.concatenate(found)
    keys.sort()
    keys = keys.compress(np.concatenate([[True], keys[1:] != keys[:-1]]))
    starts = keys.searchsorted((numbers[:, None] + np.array(EDGES, np.uint32)[views]).ravel())
    keys &= np.uint32((1 << _COLUMN_BITS) - 1)
    return keys.view(np.int32), np.append(starts, len(keys))


def located(mail: Extract, view_index: int) -> hashing.Hashes:
    """One view's columns, with repeats, and where in that view's UTF-8 text each one starts."""
    text = VIEWS[view_index].text(mail).encode()
    found, offsets = zip(*_hashed(view_index, [text]), strict=True)
    return np.concatenate(found), np.concatenate(offsets) - len(_FENCE)


def _hashed(view_index: int, texts: list[bytes]) -> Iterator[hashing.Hashes]:
    view, text = VIEWS[view_index], _FENCE + (2 * _FENCE).join(texts) + _FENCE
    if not view.keeps_digits:
        text = text.translate(_DIGITS_AS_ZERO)
    for hashes, offsets in view.hasher(text + _FENCE + hashing.PADDING):
        within = offsets.searchsorted(len(text))
        hashes = hashes[:within] >> np.uint32(32 - view.bits)
        hashes += np.uint32(EDGES[view_index])
        yield hashes, offsets[:within]
