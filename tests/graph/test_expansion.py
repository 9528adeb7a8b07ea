"""The arrays behind expansion and reference classes, against plain loops and planted data."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array
from sklearn.preprocessing import normalize
from sklearn.svm import OneClassSVM

from picsearch.graph import expansion
from picsearch.visual.classes import reference_classes
from picsearch.visual.inliers import TOLERANCE, inliers

TAGS = 9
collections = st.lists(st.sets(st.integers(0, TAGS - 1)), min_size=1, max_size=25)


def matrix(pictures, tags=TAGS):
    return csr_array(np.array([[tag in picture for tag in range(tags)] for picture in pictures], np.float32))


def relative(scores):
    return scores / np.maximum(scores.max(axis=1, keepdims=True), 1e-30)


def others(count, seed):
    random = np.random.default_rng(seed)
    neighbours = np.full((count, 8), -1)
    for row in range(count):
        chosen = random.permutation(np.delete(np.arange(count), row))[:8]
        neighbours[row, : len(chosen)] = chosen
    return neighbours


@given(collections)
def test_tags_score_by_how_well_they_predict(pictures):
    expected = np.zeros((TAGS, TAGS))
    for keyword, tag in np.ndindex(TAGS, TAGS):
        if tag != keyword and (count := sum(tag in picture for picture in pictures)):
            shared = sum({keyword, tag} <= picture for picture in pictures)
            expected[keyword, tag] = shared / (count + expansion.DOUBT) * (1 - 0.95 / count)
    assert expansion.by_tags(matrix(pictures)).toarray() == pytest.approx(relative(expected), abs=1e-5)


@given(collections, st.integers(0, 9))
def test_rank_scores_follow_the_paper(pictures, seed):
    neighbours, counts = others(len(pictures), seed), Counter(tag for picture in pictures for tag in picture)
    expected = np.zeros((TAGS, TAGS))
    for picture, near in zip(pictures, neighbours[:, : expansion.NEIGHBOURS], strict=True):
        words = Counter(tag for row in near[near >= 0] for tag in pictures[row])
        for keyword in picture:
            ranked = sorted(words.keys() - {keyword}, key=lambda tag: (-words[tag], counts[tag], tag))
            for place, word in enumerate(ranked[: expansion.WORDS]):
                expected[keyword, word] += expansion.WORDS - place
    assert expansion.by_look(matrix(pictures), neighbours).toarray() == pytest.approx(relative(expected), abs=1e-5)


def test_a_tag_on_nearly_every_picture_is_no_expansion():
    links = matrix([{0, 1, 2}] * 30 + [{0, 3}] * 30, 4)
    for found in expansion.by_tags(links), expansion.by_look(links, others(60, 0)):
        assert found[1, 2] > 0
        assert not found.toarray()[:, 0].any()


def test_only_near_neighbours_lend_their_tags():
    links = matrix([{0}, {1}, set(), set()], 2)
    neighbours = np.array([[2, 1], [0, 2], [0, 1], [0, 1]])
    distances = np.array([[20, 240], [240, 240], [20, 240], [240, 240]])
    found = expansion.lookalikes(links, neighbours, distances / 512).toarray()
    assert np.argwhere(found).tolist() == [[0, 2]]


def around(centre, count, random):
    return centre ^ (random.random((count, len(centre))) < 0.1)


def test_the_svm_drops_strays():
    random = np.random.default_rng(0)
    bits = np.vstack([around(random.random(512) < 0.5, 40, random), random.random((3, 512)) < 0.5])
    signs = bits * 2.0 - 1
    kept = inliers(signs @ signs.T / 512, 0.2, np.ones(43))
    assert kept[:40].sum() >= 34
    assert not kept[40:].any()


@pytest.mark.parametrize("seed", range(20))
def test_the_svm_keeps_what_libsvm_keeps(seed):
    random = np.random.default_rng(seed)
    count, nu = random.integers(3, 120), random.uniform(0.1, 0.5)
    points = normalize(random.normal(1, 1, (count, 12))[random.integers(count, size=count)])  # some are equal
    weights = 1 / np.sqrt(1 + np.arange(count) * (seed % 2))
    decisions = OneClassSVM(gamma=0.5, nu=nu, tol=1e-9).fit(points, sample_weight=weights).decision_function(points)
    kept = inliers(points @ points.T, nu, weights)
    assert kept[decisions > -1e-6].all()
    assert not kept[decisions < -5 * TOLERANCE].any()
    assert weights[~kept].sum() <= nu * weights.sum()


def test_classes_recover_planted_senses_and_merge_equal_ones():
    random = np.random.default_rng(0)
    fruit, laptop = random.random((2, 512)) < 0.5
    codes = np.packbits(np.vstack([around(fruit, 30, random), around(laptop, 20, random)]), axis=1)
    links = matrix([{0, 1, 2}] * 30 + [{0, 3}] * 18 + [{0, 3, 4}] * 2, 5)
    found = reference_classes(links, codes, expansion.by_tags(links))
    prototypes = {c.tag: np.unpackbits(c.prototype).tolist() for c in found if c.keyword == 0}
    assert prototypes == {1: fruit.tolist(), 3: laptop.tolist()}
    assert 4 not in {c.keyword for c in found}
