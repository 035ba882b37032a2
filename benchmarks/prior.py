"""Fits the shipped weights of the facts: `python -m benchmarks.prior TODAY_CORPUS`.

It reads the first 60% of the spam, and no template. Raise the classifier's version afterwards.
"""

import argparse
import json
from collections import Counter
from pathlib import Path

import numpy as np

from benchmarks.today import Entry, Today
from imapksvm.classifier.fitting import PRIOR_FILE
from imapksvm.classifier.vectors import believed, describe, fact_table
from imapksvm.mail.facts import FACT_NAMES
from imapksvm.model.logistic import Prior, fit_logistic
from imapksvm.model.rows import Floats
from imapksvm.model.settings import DEFAULT

# A fact's direction is known. Holding it to that keeps a corpus's accidents out.
_FOR_HAM = {
    *("proven", "signed_by_own_domain", "name_in_domain", "name_in_address", "domain_in_text"),
    *("all_agree", "most_links_own", "discussion"),
}
_BASELINES = {"any_sender", "checked"}
_EITHER_WAY = {*_BASELINES, "mail_provider"}
# Each weight is held near this share of what its fact says alone, so that facts which happen to
# overlap in this corpus all keep some say.
_SHARE_OF_ALONE, _PULL, _BASELINE_PULL = 0.5, 2.0, 0.05


def fit_prior(entries: list[Entry]) -> Floats:
    mails = [describe(entry.raw) for entry in entries]
    facts = fact_table([mail.facts for mail in mails])
    is_spam = np.array([entry.kind == "spam" for entry in entries])
    # Each sender counts once, and the two classes count the same.
    senders = [
        (m.origin.discussion or m.origin.party, s) for m, s in zip(mails, is_spam, strict=True)
    ]
    sizes = Counter(senders)
    worth = np.array([1 / sizes[sender] for sender in senders])
    worth *= worth.sum() / 4 / np.where(is_spam, worth[is_spam].sum(), worth[~is_spam].sum())
    in_spam, in_ham = (
        (worth[s] @ facts[s] + 0.5) / (worth[s].sum() + 1) for s in (is_spam, ~is_spam)
    )
    alone = np.log(in_spam / (1 - in_spam) / in_ham * (1 - in_ham))
    bounds = [
        (-np.inf, np.inf)
        if name in _EITHER_WAY
        else (-np.inf, 0)
        if name in _FOR_HAM
        else (0, np.inf)
        for name in FACT_NAMES
    ]
    is_baseline = np.array([name in _BASELINES for name in FACT_NAMES])
    centre = np.clip(_SHARE_OF_ALONE * alone * ~is_baseline, *np.array(bounds).T)
    prior = Prior(centre, np.where(is_baseline, _BASELINE_PULL, _PULL), *np.array(bounds).T)
    # Once more without results, as on a server that writes none.
    design = np.vstack([facts, believed(facts.copy(), np.zeros(len(facts), np.bool_))])
    noise = (DEFAULT.least_noise,) * 2
    return fit_logistic(design * 1.0, np.tile(is_spam, 2), prior, noise, worth=np.tile(worth, 2))[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    today = Today(parser.parse_args().corpus)
    weights = fit_prior(today.learnable + today.early_spam).round(2) + 0.0
    text = json.dumps(dict(zip(FACT_NAMES, weights.tolist(), strict=True)), indent=2)
    PRIOR_FILE.write_text(text + "\n", encoding="utf-8")
    print(text)


if __name__ == "__main__":
    main()
