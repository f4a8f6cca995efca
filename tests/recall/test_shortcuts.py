"""Each quick way must give what the plain way does."""

import numpy as np
import pytest

from memfs.index.arrays import IN_CACHE, agreement, sign_bits
from memfs.recall.vectors import MANY, STRIDE, best, distinct


@pytest.mark.parametrize("seed", range(20))
def test_the_best_are_the_highest_and_of_equals_the_newest(seed):
    chooser = np.random.default_rng(seed)
    scores = chooser.integers(0, chooser.choice([2, 50, 10_000]), 2 * MANY)
    scores[::STRIDE] *= chooser.choice([0, 1, 3])  # the sample may mislead
    among, count = chooser.random(len(scores)) < chooser.choice([0.001, 0.1, 1]), chooser.choice([1, 40, 400])
    expected = sorted(np.flatnonzero(among), key=lambda part: (scores[part], part))[-count:]
    assert sorted(best(scores, among, count)) == sorted(expected)


@pytest.mark.parametrize("dimensions", [64, 300, 384])
def test_agreement_counts_the_signs_that_are_alike(dimensions):
    vectors = np.random.default_rng(dimensions).normal(size=(IN_CACHE + 10, dimensions))
    alike = ((vectors > 0) == (vectors[0] > 0)).sum(axis=1)
    assert (agreement(sign_bits(vectors).T, vectors[0]) == alike + -dimensions % 64).all()


def test_distinct_parts_are_sorted_and_may_be_none():
    assert distinct(np.array([5, 2, 5], np.int32), np.array([2, 0])).tolist() == [0, 2, 5]
    assert distinct(np.zeros(0, np.intp)).tolist() == []
