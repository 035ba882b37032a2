"""A batch fit from stored mail, which is read a block at a time."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from imapksvm.batches import batched
from imapksvm.classifier.records import Label, Records, checked
from imapksvm.classifier.vectors import EDGES, Vectors, believed, fact_table, vectorise
from imapksvm.mail.facts import FACT_NAMES
from imapksvm.memory import reuse_freed_memory
from imapksvm.model.cooperative import CooperativeModel
from imapksvm.model.fitting import Fitting
from imapksvm.model.rows import BATCH, Floats, Indices, Rows
from imapksvm.model.settings import Settings
from imapksvm.model.training import Block
from imapksvm.parallel import map_batches

PRIOR_FILE = Path(__file__).with_name("prior.json")
_BATCH_BYTES = 1 << 20


def fit(
    labels: Sequence[Label], load: Callable[[int], bytes], settings: Settings
) -> tuple[CooperativeModel, Records]:
    """The records lack the labels whose mail cannot be read."""
    reuse_freed_memory()
    records, turns = Records.none(), {label.key: turn for turn, label in enumerate(labels)}
    blocks = list(_in_blocks(labels, settings.block))
    batches = (batch for block in blocks for batch in _loaded(block, load))
    # One set of workers, which start while this process is still small. They read the next block
    # while this one is solved.
    vectors = map_batches(vectorise, batches, ahead=settings.block // 2 // BATCH + 1)

    def read(block: list[Label]) -> tuple[Block, Indices]:
        parts, left = [], len(block)
        while left:
            parts.append(next(vectors))
            left -= len(parts[-1].is_readable)
        if block is blocks[-1]:
            next(vectors, None)  # The workers end.
        return _as_block(block, parts, turns, records)

    fitting = Fitting(*read(blocks[0]), fact_prior(), records.index.breadth, settings)
    for block in blocks[1:]:
        fitting.add(*read(block))
    return fitting.model(), replace(records, entries=records.entries.merged())


def fact_prior() -> Floats:
    weights = json.loads(PRIOR_FILE.read_text(encoding="utf-8"))
    return np.array([weights[name] for name in FACT_NAMES])


def _in_blocks(labels: Sequence[Label], size: int) -> Iterator[list[Label]]:
    """Keys are digests, so their order is random. The first block favours the smaller class."""
    fewer, more = sorted(
        (sorted(x for x in labels if x.is_spam == side) for side in (0, 1)), key=len
    )
    share = min(len(fewer), size // 2)
    yield sorted(fewer[:share] + more[: size - share])
    yield from batched(sorted(fewer[share:] + more[size - share :]), size // 2)


def _loaded(labels: list[Label], load: Callable[[int], bytes]) -> Iterator[list[bytes]]:
    batch, size = [], 0
    for label in labels:
        batch.append(load(label.key))
        size += len(batch[-1])
        if len(batch) == BATCH or size > _BATCH_BYTES or label is labels[-1]:
            yield batch
            batch, size = [], 0


def _as_block(
    labels: list[Label], parts: list[Vectors], turns: dict[int, int], records: Records
) -> tuple[Block, Indices]:
    """Adds to the `records`. Also says which rows teach the content."""
    is_readable = (flag for part in parts for flag in part.is_readable)
    labels = [label for label, flag in zip(labels, is_readable, strict=True) if flag]
    origins = [origin for part in parts for origin in part.origins]
    records.add(labels, [turns[label.key] for label in labels], origins)
    facts = np.concatenate([fact_table([]), *(part.facts for part in parts)])
    rows = Rows.join([part.rows for part in parts], EDGES)
    keys, is_spam, is_correction = np.array(labels, np.int64).reshape(-1, 3).T
    facts = believed(facts, checked(records.index, origins))
    is_aside = np.array(list(map(records.is_unsubscription, labels, origins)), np.bool_)
    return Block(rows, facts, keys, is_spam > 0, is_correction > 0), np.flatnonzero(~is_aside)
