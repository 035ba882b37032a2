"""The pruned sets and their search, as labels grow: `python -m benchmarks.scaling CORPORA`."""

import argparse
import time
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.corpora import row, table
from benchmarks.speed_commands import variations
from benchmarks.stage import read_mail
from imapksvm.batches import batched
from imapksvm.classifier.classifier import Classifier, Example
from imapksvm.classifier.vectors import vectorise
from imapksvm.mail.identity import identity
from imapksvm.model.ensemble import FIRST_VIEWS, Ensemble
from imapksvm.model.rows import BATCH, Rows
from imapksvm.model.settings import DEFAULT

_QUERIES = 300


def _full_scan(ensemble: Ensemble, queries: Rows):
    """The quickest that we know: the same postings and bits, with no shortlist."""
    near = ensemble.neighbourhood
    sets = near.common.sets(queries, partial(ensemble.svms.importance, DEFAULT))
    everyone = np.tile(np.arange(len(near.exemplars)), (len(queries), 1))
    return near.compare(sets, near.postings.overlaps(sets, len(near.exemplars)), everyone)


def _nearest(search, queries: Rows):
    """Each query's best cosine, and the least time that a query takes with any size of batch."""
    seconds = []
    for size in (4, 16, BATCH):
        batches = list(map(queries.take, batched(range(len(queries)), size)))
        start = time.process_time()
        best = np.concatenate([search(batch).in_feature_space.max(axis=1) for batch in batches])
        seconds.append(time.process_time() - start)
    return best, f"{1000 * min(seconds) / len(queries):.2f} ms"


def _searches(ensemble: Ensemble, queries: Rows) -> list[str]:
    best, scanning = _nearest(partial(_full_scan, ensemble), queries)
    searches = [
        _nearest(partial(ensemble.neighbours, settings=replace(DEFAULT, **only)), queries)
        for only in ({}, {"voters": 0}, {"from_trees": 0})
    ]
    shares = (np.isclose(found, best, rtol=1e-3).mean() for found, _ in searches)
    return [searches[0][1], scanning, *(f"{share:.0%}" for share in shares)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, help="holds the folder spamassassin")
    mail = read_mail(parser.parse_args().corpora / "spamassassin")
    train, test = [m for i, m in enumerate(mail) if i % 6], [m.raw for m in mail[::6]][::3]
    queries = vectorise(test[:_QUERIES]).rows.take(range(_QUERIES), views=FIRST_VIEWS)
    table(
        *("Pruning and Kd-trees", "Labels", "Batch fit", "Kept", "A query", "A full scan"),
        *("Nearest found", "By the trees alone", "By the index alone"),
    )
    for size in (5000, 50_000):
        examples = [Example(identity(r), r, spam, False) for r, spam in variations(train, size)]
        start = time.perf_counter()
        ensemble = Classifier.fit(examples).model.ensemble
        seconds, kept = time.perf_counter() - start, len(ensemble.neighbourhood.exemplars)
        row(f"{size:,}", f"{seconds:.1f} s", f"{kept:,}", *_searches(ensemble, queries))


if __name__ == "__main__":
    main()
