from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from picsearch.graph import nearest, probing, simrank, weighted
from tests.graph.graphs import assert_best_of, assert_well_formed, links_of, online_scores, small_graphs, themed


def oracle(links, iterations, c, h):
    """The tag similarities and the kernel of docs/internals/simrank.md, for a graph so small that no list is cut."""
    a = links.toarray().astype(float)
    counts, eye = a.sum(axis=0), np.eye(a.shape[1])
    x = a / np.sqrt(np.maximum(a.sum(axis=1, keepdims=True), 1))
    z = x / np.maximum(np.linalg.norm(x, axis=0), 1e-9)
    chance = np.outer(z.sum(axis=0), z.sum(axis=0)) / len(a)
    g = np.maximum(z.T @ z - chance, 0) * (1 - 0.7 / np.maximum(a.T @ a, 1)) * (1 - eye)
    w = g / (1 + g.sum(axis=1, keepdims=True))
    t = [0 * g, c * g]
    while len(t) < iterations:
        t.append(np.minimum(c * g + c**2 * (w @ (eye + t[-2]) @ w.T) * (1 - eye), 1))
    coherence = np.full(len(counts), 0.01)
    for tag in np.flatnonzero(counts > 1):
        pairs = np.outer(x[:, tag], x[:, tag]) * (1 - np.eye(len(a)))
        cosines = x @ x.T - np.outer(x[:, tag], x[:, tag])
        coherence[tag] += np.average(cosines, weights=pairs) * (1 - 1 / counts[tag])
    rarity, trust = np.log((len(a) + 2) / np.maximum(counts, 1)), counts / (counts + 2)
    detail = rarity**0.75 * np.sqrt(coherence)
    theme = detail * (rarity**2.5 * (x**4).sum(axis=0)) ** 1.5
    weights = sum(share * w / np.average(w * trust, weights=counts) for share, w in [(1 - h, detail), (h, theme)])
    ends = np.sqrt(weights) * trust
    return t[-1], np.diag(weights * trust) + np.outer(ends, ends) * t[iterations - 1] ** (1 - h / 2) * 1.25**h


@settings(deadline=None, derandomize=True)
@given(small_graphs.filter(lambda links: links.nnz), st.integers(1, 7), st.floats(0.1, 0.95), st.sampled_from([0, 0.9]))
def test_the_model_is_the_documented_one(links, iterations, decay, smoothing):
    with patch.object(weighted, "SMOOTHINGS", (smoothing,)):
        result = simrank(links, iterations=iterations, decay=decay)
    tags, kernel = oracle(links, iterations, decay, smoothing)
    assert_best_of(result.tags, tags)
    np.testing.assert_allclose(result.kernel.toarray(), kernel, atol=2e-4)
    np.testing.assert_allclose(result.norms**2, (links @ kernel @ links.T).diagonal() + 1, rtol=1e-3)


def in_theme(ids):
    return np.mean(ids % 10 == np.arange(len(ids))[:, None] % 10)


@pytest.mark.parametrize(("pictures", "words", "wanted"), [(200, 30, 0.9), (3000, 40, 0)])
def test_the_run_smooths_only_where_that_finds_the_themes_better(pictures, words, wanted, monkeypatch):
    links = themed(pictures, words=words)
    fitted = simrank(links, top=20)
    monkeypatch.setattr(weighted, "SMOOTHINGS", (0.9 - wanted,))
    assert fitted.smoothing == wanted
    assert in_theme(fitted.pictures.ids) > in_theme(simrank(links, top=20).pictures.ids)


def test_lists_stay_exact_when_the_sample_holds_all_the_best():
    links = links_of([{p % 16, 16 + p // 16} for p in range(16 * 30)])
    result = simrank(links)
    assert_best_of(result.pictures, online_scores(links, result))


@pytest.fixture(params=["all pairs", "probing"])
def search(request, monkeypatch):
    if request.param == "probing":
        monkeypatch.setattr(nearest, "EXACT_LINKS", -1)


@settings(deadline=None, derandomize=True)
@given(small_graphs, st.integers(1, 15))
def test_lists_hold_the_best_online_scores(links, top):
    result = simrank(links, top=top)
    assert_best_of(result.pictures, online_scores(links, result))
    assert result.fresh > 0


def test_several_blocks_hold_the_best_online_scores(search):
    links = themed(1100)
    result = simrank(links)
    assert_best_of(result.pictures, online_scores(links, result))
    assert_well_formed(result.tags)
    assert np.diff(result.kernel.indptr).max() <= 31


def test_probing_finds_nearly_all_of_the_exact_lists(monkeypatch):
    monkeypatch.setattr(nearest, "SMOOTHED_EFFORT", 1)
    links = themed(4 * probing.GROUP_CANDIDATES, themes=7)
    exact = simrank(links).pictures
    monkeypatch.setattr(nearest, "EXACT_LINKS", 0)
    probed = simrank(links).pictures
    assert_well_formed(probed)
    assert np.mean(probed.scores >= exact.scores[:, -1:] - 1e-6) >= 0.95


def test_pictures_with_no_tag_in_common_meet_through_similar_tags():
    sea, ocean, street, car = range(4)
    links = links_of([{sea}, {ocean}] + [{sea, ocean}] * 5 + [{street, car}] * 10)
    assert set(simrank(links).pictures.ids[0]) == {1, 2, 3, 4, 5, 6, -1}
    assert 1 not in simrank(links, iterations=1).pictures.ids[0]


def test_a_planted_theme_is_found_better_than_by_cosine():
    links = themed(600, words=40)
    weights = links.toarray() * np.log(600 / np.maximum(links.sum(axis=0), 1))
    weights /= np.linalg.norm(weights, axis=1, keepdims=True)
    by_cosine = np.argsort(-(weights @ weights.T - 2 * np.eye(600)))[:, :20]
    assert in_theme(simrank(links, top=20).pictures.ids) > 1.04 * in_theme(by_cosine)


def test_the_length_of_the_lists_changes_no_score():
    links = themed(300)
    assert (simrank(links, top=3).kernel != simrank(links, top=200).kernel).nnz == 0


def test_hard_shapes_keep_their_lists(search):
    equal = [{0, 1, 2}] * 3000
    halves = [{3, 4 + picture % 500} for picture in range(3000)]
    ids, _ = simrank(links_of([*equal, *halves, set(range(3000)), set()]), top=5).pictures
    assert ids[2].tolist() == [0, 1, 3, 4, 5]
    assert ids[2999].tolist() == [0, 1, 2, 3, 4]
    assert ids[3000].tolist() == [3500, 4000, 4500, 5000, 5500]
    assert (ids[-2] >= 0).all() and (ids[-1] == -1).all()
