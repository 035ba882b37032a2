"""Where the features of `mail` become the rows of `model`."""

from collections.abc import Sequence

import numpy as np

from imapksvm.mail import features
from imapksvm.mail.extract import Extract, extract
from imapksvm.model.rows import Rows

EDGES = np.array(features.EDGES)
_VIEW_NAMES = [view.name for view in features.VIEWS]
WORDS, HEADERS = _VIEW_NAMES.index("words"), _VIEW_NAMES.index("headers")
# Small enough for a batch's arrays to stay in the processor's cache.
BATCH = 96


def rows_of(mails: Sequence[Extract]) -> Rows:
    """At most `features.MAX_BATCH` at a time."""
    return Rows(*features.columns(mails), EDGES)


def vectorise(raws: Sequence[bytes]) -> Rows:
    return rows_of([extract(raw) for raw in raws])
