"""The warm-started solver against scikit-learn's batch solution."""

import numpy as np
import pytest

from imapksvm.model.postings import Postings
from imapksvm.model.rows import Rows
from imapksvm.model.settings import Settings
from imapksvm.model.svm import ViewSvms
from imapksvm.model.training import Labelled, fit_committee

COUNT, WIDTH = 60, 100
SETTINGS = Settings(cost=1, sample_margin=np.inf)
EVERYONE = np.arange(COUNT)


@pytest.fixture(scope="module")
def examples():
    random = np.random.default_rng(0)
    is_spam = EVERYONE % 2 == 1
    sets = [
        np.sort(random.choice(70, 10, replace=False)) + 30 * side + WIDTH * view
        for side in is_spam
        for view in range(2)
    ]
    rows = Rows(np.concatenate(sets), np.arange(2 * COUNT + 1) * 10, np.arange(3) * WIDTH)
    return Labelled(rows, EVERYONE, is_spam, is_spam)


@pytest.fixture
def batch(examples):
    return fit_committee(examples, EVERYONE, SETTINGS, tolerance=1e-6)


def settle(svms, examples, shares, sweeps=500):
    members = [examples.rows.row(index) for index in range(len(shares))]
    signs = np.where(examples.is_spam, 1.0, -1.0)[: len(shares)]
    return svms.descend(0, members, signs, shares, SETTINGS.cost, 1e-5, sweeps)


def test_learning_one_at_a_time_reaches_the_batch_solution(examples, batch):
    svms, shares = ViewSvms(batch.svms.table * np.float32([0, 1]), batch.svms.biases), np.zeros(0)
    for _ in EVERYONE:
        shares = settle(svms, examples, np.append(shares, 0))
    margins = svms.margins(examples.rows)[:, 0]
    assert margins == pytest.approx(batch.svms.margins(examples.rows)[:, 0], abs=1e-3)
    assert shares == pytest.approx(batch.exemplars.shares[:, 0], abs=1e-4)
    assert np.array_equal(margins > 0, examples.is_spam)


def test_forgetting_every_example_leaves_no_weight(examples, batch):
    for index in EVERYONE:
        batch.forget(index, SETTINGS)
    assert np.abs(batch.svms.margins(examples.rows) - batch.svms.biases).max() < 1e-3
    assert not batch.counts.seen.any()
    assert len(batch.sample_space.pruned.members) == 0


def test_neighbours_have_exact_cosines_in_both_spaces(examples, batch):
    found = batch.neighbours(examples.rows, np.array([7]), COUNT)
    vectors = np.zeros((COUNT, 2 * WIDTH))
    vectors[EVERYONE.repeat(20), examples.rows.columns] = 1
    scaled = vectors * np.sqrt(batch.counts.importance())
    for similarities, space in ((found.in_sample_space, vectors), (found.in_feature_space, scaled)):
        unit = space / np.linalg.norm(space, axis=1, keepdims=True)
        by_member = np.bincount(found.members[0], similarities[0])
        assert by_member == pytest.approx(unit @ unit[7], abs=1e-5)


def test_a_row_finds_itself_with_a_short_list(examples, batch):
    found = batch.neighbours(examples.rows, EVERYONE, 1)
    assert np.array_equal(found.members[EVERYONE, found.in_sample_space.argmax(axis=1)], EVERYONE)


def test_a_lesson_gives_its_columns_the_scales_of_a_batch_fit(examples, batch):
    committee = fit_committee(examples, EVERYONE[:-1], SETTINGS, tolerance=1e-6)
    last = examples.rows.take([COUNT - 1])
    committee.learn(COUNT - 1, last, is_spam=True, is_correction=True, settings=SETTINGS)
    scales = (each.svms.squared_scales[last.columns] for each in (committee, batch))
    assert next(scales) == pytest.approx(next(scales), rel=1e-4)
    assert committee.svms.margins(last) == pytest.approx(batch.svms.margins(last), abs=0.1)


def test_postings_that_grow_equal_those_made_at_once(examples):
    rows = examples.rows.take(np.arange(300) % COUNT)
    grown, whole = Postings.of(rows.take([])), Postings.of(rows)
    for index in range(len(rows)):
        grown = grown.with_member(index, rows.row(index, views=2))
    assert np.array_equal(grown.starts, whole.starts)
    assert np.array_equal(grown.members, whole.members)
