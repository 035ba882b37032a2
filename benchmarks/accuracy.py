"""The tables of docs/accuracy.md: `python -m benchmarks.accuracy CORPORA`."""

import argparse
from functools import cache
from pathlib import Path
from unittest.mock import patch

from benchmarks import ablation, accuracy_old, accuracy_today
from benchmarks.corpora import DEVELOPMENT
from imapksvm.classifier import classifier, vectors
from imapksvm.parallel import stay_on_one_core

_PARTS = {
    "today": accuracy_today.histories,
    "streams": accuracy_today.streams,
    "old": accuracy_old.replays,
    "labels": accuracy_old.wrong_labels,
    "stability": accuracy_old.changed_verdicts,
    "evasion": accuracy_old.evasion,
    "parts": ablation.compare,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, help=f"holds today-dev, {', '.join(DEVELOPMENT)}")
    parser.add_argument("--only", nargs="+", choices=_PARTS, default=_PARTS)
    args = parser.parse_args()
    describe = cache(vectors.describe)  # Each message is in many fits, and is read once.
    stay_on_one_core()  # Workers would not share that cache.
    with (
        patch.object(vectors, "describe", describe),
        patch.object(classifier, "describe", describe),
    ):
        for part in args.only:
            _PARTS[part](args.corpora)


if __name__ == "__main__":
    main()
