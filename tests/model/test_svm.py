"""The warm-started solver against scikit-learn's batch solution."""

import numpy as np
import pytest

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


def settle(svms, examples, alphas, sweeps=500):
    members = [examples.rows.row(index) for index in range(len(alphas))]
    signs = np.where(examples.is_spam, 1.0, -1.0)[: len(alphas)]
    return svms.descend(0, members, signs, alphas, SETTINGS.cost, 1e-5, sweeps)


def test_learning_one_at_a_time_reaches_the_batch_solution(examples, batch):
    svms, alphas = ViewSvms(batch.svms.table * np.float32([0, 1]), np.zeros(2)), np.zeros(0)
    for _ in EVERYONE:
        alphas = settle(svms, examples, np.append(alphas, 0))
    margins = svms.margins(examples.rows)[:, 0]
    assert margins == pytest.approx(batch.svms.margins(examples.rows)[:, 0], abs=1e-3)
    assert alphas == pytest.approx(batch.exemplars.alphas[:, 0], abs=1e-3)
    assert np.array_equal(margins > 0, examples.is_spam)


def test_forgetting_every_example_leaves_no_weight(examples, batch):
    for index in EVERYONE:
        batch.forget(index, SETTINGS)
    assert np.abs(batch.svms.margins(examples.rows)).max() < 1e-3
    assert not batch.counts.seen.any()
    assert len(batch.sample_space.pruned.members) == 0


def test_neighbours_have_exact_cosines_in_both_spaces(examples, batch):
    found = batch.neighbours(examples.rows, np.array([7]), COUNT)
    vectors = np.zeros((COUNT, 2 * WIDTH))
    vectors[EVERYONE.repeat(20), examples.rows.columns] = 1
    scaled = vectors * np.sqrt(batch.svms.squared_scales)
    for similarities, space in ((found.in_sample_space, vectors), (found.in_feature_space, scaled)):
        unit = space / np.linalg.norm(space, axis=1, keepdims=True)
        by_member = np.bincount(found.members[0], similarities[0])
        assert by_member == pytest.approx(unit @ unit[7], abs=1e-5)


def test_the_trees_find_a_row_itself_with_a_short_list(examples, batch):
    found = batch.neighbours(examples.rows, EVERYONE, 1)
    assert np.array_equal(found.members[EVERYONE, found.in_sample_space.argmax(axis=1)], EVERYONE)
