"""Hashes of the character runs and words in UTF-8 text, with no Python loop over either.

Text must end in `PADDING`, which keeps reads in bounds. Both functions return a row of hashes of
`bits` bits for each place in the text at which features start, and the offsets of those places.
"""

import numpy as np
from numpy.typing import NDArray

Slots = tuple[NDArray[np.intp], NDArray[np.intp]]

PADDING = b" " * 8
_GOLDEN_32 = np.uint32(0x9E3779B1)
_GOLDEN_64 = np.uint64(0x9E3779B97F4A7C15)
_FIRST_BYTES = np.array([(1 << 8 * length) - 1 for length in range(9)], np.uint64)
_SPACE = ord(" ")
# Characters of three bytes or more, which include all of Chinese, are a word each.
_WIDE_LEAD = 0xE0


def four_grams(text: bytes, bits: int) -> Slots:
    count = len(text) - len(PADDING)
    grams: NDArray[np.uint32] = np.ndarray((count,), "<u4", text, strides=(1,))
    hashes = grams * _GOLDEN_32
    hashes ^= hashes >> np.uint32(15)
    hashes *= _GOLDEN_32
    hashes >>= np.uint32(32 - bits)
    return hashes.astype(np.intp)[:, None], np.arange(count)


def words(text: bytes, bits: int, reach: int) -> Slots:
    """Each word, and its pairs with the next `reach`. Punctuation marks are words.

    The last `reach` words count only in pairs.
    """
    starts, lengths = _word_spans(text)
    eight_bytes: NDArray[np.uint64] = np.ndarray((len(text) - 7,), "<u8", text, strides=(1,))
    heads = eight_bytes.take(starts, mode="clip") & _FIRST_BYTES.take(lengths, mode="clip")
    single, count = _mixed(heads * _GOLDEN_64 + lengths.astype(np.uint64)), len(starts) - reach
    slots, first = np.empty((count, reach + 1), np.intp), single[:count]
    shift = np.uint64(64 - bits)
    slots[:, 0] = first >> shift
    for gap in range(1, reach + 1):
        slots[:, gap] = (first * np.uint64(2 * gap + 1) + single[gap:][:count]) >> shift
    return slots, starts[:count]


def _word_spans(text: bytes) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    codes = np.frombuffer(text, np.uint8)
    # Below the start of its range, a byte's difference wraps around.
    is_no_letter, is_no_digit = (codes | 0x20) - ord("a") >= 26, codes - ord("0") >= 10
    is_mark, is_wide = is_no_letter & is_no_digit & (codes < 0x80), codes >= _WIDE_LEAD
    is_edge, is_in_word = is_mark | is_wide, codes != _SPACE
    is_edge[0] = True
    is_edge[1:] |= is_mark[:-1]
    is_edge[3:] |= is_wide[:-3]
    starts = np.flatnonzero(is_edge & is_in_word)
    return starts, np.flatnonzero(is_edge[1:] & is_in_word[:-1]) + 1 - starts


def _mixed(values: NDArray[np.uint64]) -> NDArray[np.uint64]:
    values ^= values >> np.uint64(29)
    values *= _GOLDEN_64
    return values
