"""The watcher's child: `python -m imapksvm.classifier.refit STATE MODEL` saves a snapshot."""

import logging
import os
import sys
from pathlib import Path

from imapksvm.classifier.background import INTERRUPTED, REPORTED
from imapksvm.classifier.models import Models
from imapksvm.errors import ImapksvmError
from imapksvm.parallel import stay_on_one_core
from imapksvm.store.database import Database


def main(state: str, model: str) -> None:
    logging.disable()  # The watcher has already said why it wants a new snapshot.
    stay_on_one_core()
    if sys.platform != "win32":
        os.nice(10)
    try:
        with Database(Path(state)) as db:
            Models(db, model).save()
    except ImapksvmError as error:
        print(f"imapksvm: {error}", file=sys.stderr)
        raise SystemExit(REPORTED) from None
    except KeyboardInterrupt:
        raise SystemExit(INTERRUPTED) from None


if __name__ == "__main__":
    main(*sys.argv[1:])
