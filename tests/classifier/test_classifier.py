"""The whole classifier, from raw mail to verdicts."""

import dataclasses
import json
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from imapksvm.classifier import classifier as module
from imapksvm.classifier.classifier import Classifier, DamagedModelError, Example
from imapksvm.classifier.verdict import Ground
from imapksvm.demo.synthetic import ham, sly_spam, spam
from imapksvm.model.logistic import probability
from imapksvm.model.settings import DEFAULT

FRESH = [make(number) for make in (ham, spam) for number in range(1000, 1050)]
TRUTH = ["ham"] * 50 + ["spam"] * 50
MISLABELLED = [spam(number) for number in range(7, 100, 16)]


def history(hams=60, spams=60):
    good = [Example(2 * n, ham(n), False, False) for n in range(hams)]
    return good + [Example(2 * n + 1, spam(n), True, False) for n in range(spams)]


def verdicts(classifier, raws=FRESH, cost=None):
    return [judgement.verdict for judgement in classifier.judge(raws, cost)]


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "snapshot"
    Classifier.fit(history()).save(path)
    return path


@pytest.fixture
def classifier(saved):
    return Classifier.load(saved)


def test_fresh_mail_gets_the_right_verdicts(classifier):
    assert verdicts(classifier) == TRUTH
    assert (classifier.ham_count, classifier.spam_count, classifier.needs) == (60, 60, None)


def test_neither_order_nor_keys_nor_saving_change_a_score(classifier):
    shuffled = [example._replace(key=999 - example.key) for example in history()]
    random.Random(0).shuffle(shuffled)
    assert Classifier.fit(shuffled).judge(FRESH) == classifier.judge(FRESH)


def test_a_result_does_not_depend_on_its_batch(classifier):
    raws = [sly_spam(1), b"", *FRESH]
    assert classifier.judge(raws) == [classifier.judge([raw])[0] for raw in raws]


@given(st.binary(max_size=200))
@settings(max_examples=40)
def test_any_bytes_get_a_verdict_and_an_explanation(saved, raw):
    classifier = Classifier.load(saved)
    assert 0 <= classifier.judge([raw])[0].score == classifier.explain(raw).score <= 1


@pytest.mark.parametrize(
    ("hams", "spams", "needs"),
    [(0, 0, "20 more ham"), (5, 40, "15 more ham")],
)
def test_a_short_history_moves_nothing_and_says_what_it_needs(hams, spams, needs, tmp_path):
    Classifier.fit(history(hams, spams)).save(tmp_path / "model")
    classifier = Classifier.load(tmp_path / "model")
    assert classifier.needs == needs
    assert "spam" not in verdicts(classifier)
    assert needs in classifier.explain(spam(1)).note or verdicts(classifier, [spam(1)]) == ["ham"]


def test_a_refit_is_wanted_after_enough_lessons():
    classifier, wanted = Classifier.fit(history(2 * DEFAULT.refit_after)), []
    for number in range(DEFAULT.refit_after):
        classifier.learn(Example(500 + number, ham(500 + number), False, False))
        wanted.append(classifier.wants_refit)
    assert wanted == [False] * (DEFAULT.refit_after - 1) + [True]


def test_the_first_spam_asks_for_a_fit_and_until_then_turns_no_good_mail():
    classifier = Classifier.fit(history(60, 0))
    classifier.learn(Example(999, sly_spam(1), True, True))
    assert classifier.wants_refit
    assert set(verdicts(classifier, FRESH[:50])) == {"ham"}


def test_releasing_memory_loses_no_lesson(classifier):
    classifier.learn(Example(999, sly_spam(1), True, True))
    classifier.forget(0, ham(0))
    before = classifier.judge([sly_spam(2), *FRESH])
    classifier.release_memory()
    assert classifier.judge([sly_spam(2), *FRESH]) == before


def test_forgetting_without_the_mail_asks_for_a_fit(classifier):
    classifier.forget(0, ham(0))
    assert not classifier.wants_refit
    classifier.forget(2)
    assert classifier.wants_refit


@pytest.mark.parametrize("block", [DEFAULT.block, 120])
@pytest.mark.parametrize("is_correction", [False, True])
def test_a_wrong_label_is_set_aside_unless_it_is_a_correction(block, is_correction):
    labels = [
        e._replace(is_spam=False, is_correction=is_correction) if e.raw in MISLABELLED else e
        for e in history(100, 100)
    ]
    classifier = Classifier.fit(labels, dataclasses.replace(DEFAULT, block=block))
    learned = set(classifier.model.ensemble.learned.keys.tolist())
    assert [e.key in learned for e in labels if e.raw in MISLABELLED] == [is_correction] * 6
    assert classifier.ham_count == 106
    assert is_correction or verdicts(classifier) == TRUTH


def test_a_history_of_many_blocks_is_learned_whole_in_bounded_sets():
    small = dataclasses.replace(DEFAULT, block=80, max_kept_per_class=25)
    late = [Example(9000 + n, sly_spam(n), True, False) for n in range(8)]
    ensemble = (classifier := Classifier.fit(history(150, 150) + late, small)).model.ensemble
    assert len(ensemble.neighbourhood.exemplars) == 50
    assert ensemble.counts.totals.tolist() == [150, 158] and len(ensemble.learned.keys) == 308
    assert verdicts(classifier, [*FRESH, sly_spam(50)]) == [*TRUTH, "spam"]


def test_a_correction_takes_effect_at_once_and_flips_nothing_else(classifier):
    assert verdicts(classifier, [sly_spam(2)]) == ["ham"]
    classifier.learn(Example(999, sly_spam(1), True, True))
    assert verdicts(classifier, [sly_spam(2)]) != ["ham"]
    assert verdicts(classifier) == TRUTH


def test_relabelling_and_forgetting_undo_a_correction_across_a_save(classifier, saved, tmp_path):
    untouched = saved.read_bytes()
    classifier.learn(Example(999, sly_spam(1), True, True))
    classifier.save(tmp_path / "next")
    relabelled, forgotten = (Classifier.load(tmp_path / "next") for _ in range(2))
    assert forgotten.judge([sly_spam(2)]) == classifier.judge([sly_spam(2)])
    relabelled.learn(Example(999, sly_spam(1), False, True))
    forgotten.forget(999, sly_spam(1))
    assert verdicts(relabelled, [sly_spam(2)]) == verdicts(forgotten, [sly_spam(2)]) == ["ham"]
    assert (relabelled.ham_count, relabelled.spam_count, forgotten.spam_count) == (61, 60, 60)
    assert 999 not in [neighbour.key for neighbour in forgotten.explain(sly_spam(2)).neighbours]
    assert saved.read_bytes() == untouched


@pytest.mark.parametrize("seed", range(3))
def test_any_edits_end_with_the_verdicts_of_a_refit(classifier, seed):
    chance, labels = random.Random(seed), {example.key: example for example in history()}
    for example in chance.sample(history(80, 80), 30):
        if chance.random() < 0.3:
            classifier.learn(example._replace(is_spam=not example.is_spam, is_correction=True))
        if chance.random() < 0.3:
            classifier.forget(example.key, example.raw)
            labels.pop(example.key, None)
        else:
            classifier.learn(example)
            labels[example.key] = example
    refitted = Classifier.fit(labels.values())
    assert verdicts(classifier) == verdicts(refitted)
    assert classifier.spam_count == refitted.spam_count


def test_a_higher_cost_of_lost_ham_moves_less(classifier):
    assert set(verdicts(classifier, FRESH[50:], cost=1e6)) == {"unsure"}


def test_an_advertisement_at_the_end_of_good_mail_is_not_padded_spam(classifier):
    footers = [spam(n).partition(b"\r\n\r\n")[2][-300:] for n in range(1000, 1020)]
    letters = [ham(1000 + n) + footer for n, footer in enumerate(footers)]
    assert "spam" not in verdicts(classifier, letters)


def test_the_explanation_has_the_decision_and_readable_evidence(classifier):
    explanation = classifier.explain(spam(3))
    assert (explanation.score, explanation.verdict) == classifier.judge([spam(3)])[0][:2]
    assert (explanation.neighbours[0].is_spam, explanation.verdict) == (True, "spam")
    assert probability(sum(explanation.parts.values())) == pytest.approx(explanation.score)
    assert explanation.evidence[0].weight > 0 > classifier.explain(ham(3)).evidence[0].weight
    shown = [each.text for each in explanation.evidence if each.where not in ("header", "sender")]
    assert shown and all(text.encode() in spam(3).lower() for text in shown)
    assert json.loads(json.dumps(dataclasses.asdict(explanation)))["margins"]["words"] > 0


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: bytes(4),
        lambda data: data[: len(data) // 2],
        lambda data: data[:-100] + bytes([data[-100] ^ 1]) + data[-99:],
    ],
)
def test_a_damaged_snapshot_is_refused(saved, tmp_path, damage):
    (tmp_path / "model").write_bytes(damage(saved.read_bytes()))
    with pytest.raises(DamagedModelError, match="damaged"):
        Classifier.load(tmp_path / "model")


def test_a_snapshot_of_other_features_is_refused(saved, monkeypatch):
    monkeypatch.setattr(module, "_VERSION", "next")
    with pytest.raises(DamagedModelError, match="another version"):
        Classifier.load(saved)


def test_mail_unlike_anything_known_is_not_spam(classifier):
    text = " ".join(f"tulip{n} crocus{n}" for n in range(400))
    raw = f"From: Bank <news12345@qxzrtvk.top>\n\n{text}".encode()
    assert classifier.explain(raw).ground is Ground.UNFAMILIAR


@pytest.mark.parametrize(
    ("raw", "is_spam", "ground"),
    [(spam(5000), False, Ground.LIKE_RESCUED), (ham(5000), True, Ground.LIKE_JUNKED)],
    ids=["rescued", "junked"],
)
def test_a_correction_holds_for_a_near_copy_against_a_history_of_the_same(raw, is_spam, ground):
    copies = [raw.replace(b"\tid ", b"\tid %d" % n) for n in range(30)]
    against = [Example(1000 + n, copy, not is_spam, False) for n, copy in enumerate(copies[1:])]
    classifier = Classifier.fit([*history(), *against, Example(999, raw, is_spam, True)])
    assert classifier.explain(copies[0]).ground is ground
