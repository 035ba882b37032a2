"""A second look at mail whose headers speak for spam, but whose text may start with padding."""

import numpy as np

from imapksvm.filter.vectors import HEADERS, WORDS, rows_of
from imapksvm.mail import features
from imapksvm.mail.extract import Extract
from imapksvm.model.cooperative import Assessment, CooperativeModel
from imapksvm.model.rows import Indices

# In log-odds: what the headers must add to earn a second look, and the score that needs none.
_SUSPECT_HEADERS = 1.5
_CLEAR_SPAM = 6.0
# Choosing the worst part of any text inflates its score.
_PENALTY = 1.0
_MIN_PADDING_BYTES = 200
_MIN_REST_BYTES = 200
_MIN_MARGIN_GAIN = 0.35


def assess(mails: list[Extract], model: CooperativeModel) -> tuple[Assessment, list[Extract]]:
    """The assessment of each message, and the part of it that was assessed."""
    found, judged = model.assess(rows_of(mails)), list(mails)
    rests = {
        index: rest
        for index in _suspects(found, model).tolist()
        if (rest := _unpadded(mails[index], model))
    }
    if not rests:
        return found, judged
    indices = np.array(list(rests))
    again = model.assess(rows_of(list(rests.values())))
    again = again._replace(log_odds=again.log_odds - _PENALTY)
    # A newsletter's footer is like spam too, but it is not like any one known spam.
    is_known = ~again.in_zone | (again.neighbours.likeness >= model.calibration.familiar)
    is_worse = is_known & (again.log_odds > found.log_odds[indices])
    for whole, part in zip(found.arrays(), again.arrays(), strict=True):
        whole[indices[is_worse]] = part[is_worse]
    for index in indices[is_worse].tolist():
        judged[index] = rests[index]
    return found, judged


def _suspects(found: Assessment, model: CooperativeModel) -> Indices:
    by_headers = found.opinions[:, HEADERS] * model.calibration.without_votes.weights[HEADERS]
    # What the user has vouched for stays vouched for.
    is_open = (found.log_odds < _CLEAR_SPAM) & (found.neighbours.copied_correction >= 0)
    return np.flatnonzero(is_open & (by_headers > _SUSPECT_HEADERS))


def _unpadded(mail: Extract, model: CooperativeModel) -> Extract | None:
    """`mail` from the word where the rest is most like spam, if it is much more so."""
    text = mail.text.encode()
    if len(text) < _MIN_PADDING_BYTES + _MIN_REST_BYTES:
        return None
    columns, offsets = features.located(mail, WORDS)
    from_end = np.argsort(-offsets, kind="stable")
    _, last_uses = np.unique(columns[from_end], return_index=True)
    from_end = from_end[np.sort(last_uses)]
    margins = model.committee.svms.running_margins(WORDS, columns[from_end])
    cuts = offsets[from_end] - len(features.heading(mail).encode())
    is_allowed = (cuts >= _MIN_PADDING_BYTES) & (cuts <= len(text) - _MIN_REST_BYTES)
    best = np.where(is_allowed, margins, -np.inf).argmax()
    if not is_allowed[best] or margins[best] < margins[-1] + _MIN_MARGIN_GAIN:
        return None
    return mail._replace(text=text[cuts[best] :].decode(errors="ignore"))
