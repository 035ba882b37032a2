"""A second look at mail whose headers speak for spam, but whose text may start with padding."""

import numpy as np

from imapksvm.filter.vectors import HEADERS, WORDS, rows_of
from imapksvm.mail import features
from imapksvm.mail.extract import Extract
from imapksvm.model.cooperative import Assessment, CooperativeModel
from imapksvm.model.rows import Flags, Floats, Indices

# In log-odds. A higher score needs no second look, and a guess at padding never earns one.
_CLEAR_SPAM = 5.5
# Unless the headers add this much and the rest scores so high, the look ends at even odds.
_TELLING_HEADERS = 1.5
_TELLING_REST = 3.0
_MIN_MARGIN_GAIN = 0.15
_MIN_PADDING_BYTES = 200
_MIN_REST_BYTES = 200
_FOOTER_BYTES = 400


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
    gains = again.opinions[:, WORDS] - found.opinions[indices, WORDS]
    is_padded = (gains > _MIN_MARGIN_GAIN) & (again.log_odds > 0)
    is_convincing = _is_convincing(list(rests.values()), again, model)
    again.log_odds[:] = np.minimum(again.log_odds, _CLEAR_SPAM * is_convincing)
    is_worse = is_padded & (again.log_odds > found.log_odds[indices])
    for whole, part in zip(found.arrays(), again.arrays(), strict=True):
        whole[indices[is_worse]] = part[is_worse]
    for index in indices[is_worse].tolist():
        judged[index] = rests[index]
    return found, judged


def _suspects(found: Assessment, model: CooperativeModel) -> Indices:
    # What the user has vouched for stays vouched for.
    is_open = (found.log_odds < _CLEAR_SPAM) & (found.neighbours.copied_correction >= 0)
    return np.flatnonzero(is_open & (_by_headers(found, model) > 0))


def _is_convincing(rests: list[Extract], found: Assessment, model: CooperativeModel) -> Flags:
    """A newsletter's footer scores as spam too, so a short rest must be close to known spam."""
    is_close = ~found.in_zone | (found.neighbours.likeness >= model.calibration.familiar)
    is_long = np.array([len(rest.text.encode()) > _FOOTER_BYTES for rest in rests])
    is_telling = (_by_headers(found, model) > _TELLING_HEADERS) & (found.log_odds > _TELLING_REST)
    return np.asarray(is_telling & (is_close | (is_long & ~found.is_unfamiliar)))


def _by_headers(found: Assessment, model: CooperativeModel) -> Floats:
    log_odds: Floats = found.opinions[:, HEADERS] * model.calibration.without_votes.weights[HEADERS]
    return log_odds


def _unpadded(mail: Extract, model: CooperativeModel) -> Extract | None:
    """`mail` from the word where the rest weighs most for spam, unless the whole weighs more."""
    text = mail.text.encode()
    if len(text) < _MIN_PADDING_BYTES + _MIN_REST_BYTES:
        return None
    columns, offsets = features.located(mail, WORDS)
    from_end = np.argsort(-offsets, kind="stable")
    _, last_uses = np.unique(columns[from_end], return_index=True)
    from_end = from_end[np.sort(last_uses)]
    weights = model.committee.svms.contributions(columns[from_end]).cumsum()
    cuts = offsets[from_end] - len(features.heading(mail).encode())
    is_allowed = (cuts >= _MIN_PADDING_BYTES) & (cuts <= len(text) - _MIN_REST_BYTES)
    best = np.where(is_allowed, weights, -np.inf).argmax()
    if not is_allowed[best] or weights[best] <= weights[cuts >= 0][-1]:
        return None
    return mail._replace(text=text[cuts[best] :].decode(errors="ignore"))
