"""The arrays behind expansion and reference classes, against plain loops and planted data."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import nnls
from scipy.sparse import csr_array, hstack
from sklearn.preprocessing import normalize
from sklearn.svm import OneClassSVM

from picsearch.graph import chances, expansion
from picsearch.graph.votes import Voters, lookalikes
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
def test_weights_are_those_of_a_non_negative_ridge_regression(pictures):
    links = matrix(pictures)
    dense = links.toarray().astype(float)
    counts = np.maximum(dense.sum(axis=0), 1)
    trust = 1 - expansion.ALONE / counts
    penalties = (counts + expansion.RIDGE_SHARE * len(pictures)) / trust**2 - dense.sum(axis=0)
    found = expansion.by_tags(links)
    for keyword, has in enumerate(dense.T):
        inputs = np.vstack([dense * (np.arange(TAGS) != keyword), np.diag(np.sqrt(penalties))])
        wanted, weights = np.append(has, np.zeros(TAGS)), found.weights.toarray()[keyword]
        loss = np.linalg.norm(inputs @ weights / trust[keyword] - wanted)
        assert loss == pytest.approx(nnls(inputs, wanted)[1], rel=0.02)
        assert found.typical[keyword] == pytest.approx(has @ dense @ weights / counts[keyword], abs=1e-5)


def planted(size_matters, seed=0):
    """Tag 2n + 1 goes with tag 2n in half of the pictures, or more often the fewer other tags there are."""
    random = np.random.default_rng(seed)
    themes, others = 2 * random.integers(10, size=4000), random.integers(1, 9, 4000)
    both = random.random(4000) < (0.9 / others if size_matters else 0.5)
    pairs = matrix([{theme, theme + 1} if it else {theme} for theme, it in zip(themes, both, strict=True)], 20)
    used_once = csr_array((np.ones(others.sum()), np.arange(others.sum()), np.append(0, others.cumsum())))
    return hstack([pairs, used_once], "csr", np.float32)


def test_hiding_links_finds_the_chance_of_a_keyword_and_whether_size_matters():
    no_look = Voters(*np.zeros((2, 4000, 0), np.int32), 256)
    links = planted(size_matters=False)
    model = chances.fit(links, no_look)
    typical = chances.cutoffs(model, links, expansion.by_tags(links).typical) / chances.TYPICAL_SHARE
    assert typical[1:20:2].mean() == pytest.approx(0.5, abs=0.12)
    assert chances.fit(planted(size_matters=True), no_look)[2] < model[2] - 0.2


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
    found = expansion.by_look(matrix(pictures), neighbours).toarray()
    assert relative(found) == pytest.approx(relative(expected), abs=1e-5)


def test_a_tag_on_nearly_every_picture_is_no_expansion():
    links = matrix([{0, 1, 2}] * 30 + [{0, 3}] * 30, 4)
    for found in expansion.by_tags(links).alone, expansion.by_look(links, others(60, 0)):
        assert found[1, 2] > 0
        assert not found.toarray()[:, 0].any()


def test_only_near_neighbours_lend_their_tags():
    links = matrix([{0}, {1}, set(), set()], 2)
    neighbours = np.array([[2, 1], [0, 2], [0, 1], [0, 1]])
    distances = np.array([[20, 240], [240, 240], [20, 240], [240, 240]])
    found = lookalikes(links, Voters(neighbours, distances, 256)).toarray()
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
    found = reference_classes(links, codes, expansion.by_tags(links).alone)
    prototypes = {c.tag: np.unpackbits(c.prototype).tolist() for c in found if c.keyword == 0}
    assert prototypes == {1: fruit.tolist(), 3: laptop.tolist()}
    assert 4 not in {c.keyword for c in found}
