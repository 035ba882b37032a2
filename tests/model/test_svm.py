"""The solver against scikit-learn's, and the neighbours against exact cosines."""

import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from sklearn.svm import LinearSVC

from imapksvm.model.common import CommonColumns
from imapksvm.model.rows import Rows
from imapksvm.model.settings import Settings
from imapksvm.model.training import Block, Trainer

COUNT, WIDTH = 60, 100
SETTINGS = Settings(cost=1, sample_margin=np.inf, sweeps=100)
EVERYONE = np.arange(COUNT)


@pytest.fixture(scope="module")
def block():
    random = np.random.default_rng(0)
    is_spam = EVERYONE % 2 == 1
    sets = [
        random.choice(70, 10, replace=False) + 30 * side + WIDTH * view
        for side in is_spam
        for view in range(2)
    ]
    columns = np.concatenate(sets).astype(np.int32)
    rows = Rows(columns, np.arange(2 * COUNT + 1) * 10, np.arange(3) * WIDTH)
    return Block(rows, np.zeros((COUNT, 0), bool), EVERYONE, is_spam, is_spam)


def fitted(block, *parts, settings=SETTINGS):
    trainer = Trainer(block.rows.edges, settings)
    for part in parts:
        trainer.absorb(block, part)
    return trainer.finish()


def dense(block, squares):
    vectors = np.zeros((COUNT, 2 * WIDTH))
    vectors[EVERYONE.repeat(20), block.rows.columns] = 1
    return vectors * np.sqrt(squares)


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


@pytest.mark.parametrize("blocks", [1, 3])
def test_the_solution_is_that_of_liblinear(block, blocks):
    svms = fitted(block, *np.split(EVERYONE, blocks)).svms
    vectors = unit(dense(block, svms.table.imag)[:, :WIDTH])
    solver = LinearSVC(C=SETTINGS.cost, tol=1e-8, intercept_scaling=SETTINGS.bias_feature)
    expected = solver.fit(vectors, block.is_spam).decision_function(vectors)
    assert svms.margins(block.rows)[:, 0] == pytest.approx(expected, abs=1e-3 * blocks)


def test_forgetting_every_example_leaves_no_weight(block):
    ensemble = fitted(block, EVERYONE)
    for index in EVERYONE:
        ensemble.forget(index, block.rows.take([index]), SETTINGS)
    assert np.abs(ensemble.svms.table.real).max() < 1e-6
    assert not ensemble.counts.seen.any()
    assert len(ensemble.neighbourhood.sample_space.pruned.members) == 0


def test_a_lesson_comes_close_to_a_batch_fit(block):
    ensemble, batch = fitted(block, EVERYONE[:-1]), fitted(block, EVERYONE)
    last = block.rows.take([COUNT - 1])
    ensemble.learn(COUNT - 1, last, is_spam=True, is_correction=True, settings=SETTINGS)
    scales = (each.svms.table.imag[last.columns] for each in (ensemble, batch))
    assert next(scales) == pytest.approx(next(scales), rel=1e-4)
    assert ensemble.svms.margins(last) == pytest.approx(batch.svms.margins(last), abs=0.15)


@pytest.mark.parametrize(
    ("max_sharing", "error"),
    [(COUNT, 1e-5), (9, 0.015), (0, 0.015)],
    ids=["rare", "both", "common"],
)
def test_neighbours_have_their_cosines_in_both_spaces(block, max_sharing, error):
    """A common column has the mean weight of its machine word."""
    settings = replace(SETTINGS, max_sharing=max_sharing, from_trees=COUNT)
    ensemble = fitted(block, EVERYONE, settings=settings)
    found = ensemble.neighbours(block.rows.take([7]), settings)
    importance = ensemble.counts.importance(slice(None), SETTINGS.smoothing)
    for similarities, vectors, allowed in (
        (found.in_words, dense(block, 1)[:, :WIDTH], 1e-5),
        (found.in_sample_space, dense(block, 1), 1e-5),
        (found.in_feature_space, dense(block, importance), error),
    ):
        by_member = np.bincount(found.members[0], similarities[0])
        assert by_member == pytest.approx(unit(vectors) @ unit(vectors)[7], abs=allowed)
        assert by_member[7] == pytest.approx(1)


def test_many_common_columns_keep_their_weights_within_a_percent():
    random, width = np.random.default_rng(0), 4000
    weights = random.uniform(1, 20, width).astype(np.float32)
    sets = [random.choice(width, 400, replace=False) for _ in range(COUNT)]
    rows = Rows(np.concatenate(sets), np.arange(COUNT + 1) * 400, np.array([0, width]))
    sizes = CommonColumns.of([rows], rows.edges, weights.take, 0).sets(rows, weights.take).sizes
    assert sizes.real[:, 0] == pytest.approx([weights[each].sum() for each in sets], rel=0.01)


def test_a_search_among_many_copies_of_a_huge_row_is_right_and_takes_little_memory():
    copies, width = 200, 20_000
    columns, edges = np.tile(np.arange(width), copies), np.array([0, width // 2, width])
    rows = Rows(columns, np.arange(2 * copies + 1) * (width // 2), edges)
    keys = np.arange(copies)
    ensemble = fitted(Block(rows, None, keys, keys < 0, keys >= 0), keys)
    tracemalloc.start()
    found = ensemble.neighbours(rows.take(range(8)), SETTINGS)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert found.in_sample_space.max(axis=1) == pytest.approx(1) and peak < 20e6


ONLY_TREES = replace(SETTINGS, voters=0, max_sharing=0)
ONLY_POSTINGS = replace(SETTINGS, from_trees=0)


@pytest.mark.parametrize("settings", [ONLY_TREES, ONLY_POSTINGS], ids=["trees", "postings"])
def test_each_shortlist_finds_a_row_itself_whether_fitted_or_learned_since(block, settings):
    ensemble = fitted(block, EVERYONE[:50], settings=settings)
    for index in EVERYONE[50:]:
        ensemble.learn(index, block.rows.take([index]), block.is_spam[index], True, settings)
    found = ensemble.neighbours(block.rows, settings)
    assert np.array_equal(found.members[EVERYONE, found.in_sample_space.argmax(axis=1)], EVERYONE)
    assert found.in_sample_space.max(axis=1) == pytest.approx(1)


def test_until_a_fit_the_postings_offer_a_lesson_only_to_its_near_copies(block):
    ensemble, last = fitted(block, EVERYONE[:-1]), COUNT - 1
    ensemble.learn(last, block.rows.take([last]), True, True, ONLY_POSTINGS)
    after_lesson, after_fit = (
        (each.neighbours(block.rows, ONLY_POSTINGS).members == last).any(axis=1)
        for each in (ensemble, fitted(block, EVERYONE))
    )
    words = unit(dense(block, 1)[:, :WIDTH])
    is_copy = words @ words[last] > SETTINGS.near_copy - 1e-6
    assert after_lesson[last] and not after_lesson[~is_copy].any()
    assert after_fit[~is_copy].any()
