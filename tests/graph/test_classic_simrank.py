import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from picsearch.errors import InputError
from picsearch.graph import ClassicSimRank, Lists, simrank
from tests.graph.graphs import assert_best_of, links_of, online_scores, small_graphs, themed


def oracle(links, iterations, decay):
    p, q = (side / np.maximum(side.sum(axis=1, keepdims=True), 1) for side in (links.toarray(), links.toarray().T))
    pictures, tags = np.eye(len(p)), np.eye(len(q))
    for _ in range(iterations):
        pictures, tags = decay * p @ tags @ p.T, decay * q @ pictures @ q.T
        np.fill_diagonal(pictures, 1)
        np.fill_diagonal(tags, 1)
    return pictures, tags


@settings(deadline=None, derandomize=True)
@given(small_graphs, st.integers(1, 7), st.floats(0.1, 0.95), st.integers(1, 15))
def test_lists_and_online_scores_equal_the_dense_recursion(links, iterations, decay, top):
    result = simrank(links, "classic", iterations, decay, top)
    pictures, tags = oracle(links, iterations, decay)
    assert_best_of(result.pictures, pictures)
    assert_best_of(result.tags, tags)
    assert_best_of(result.pictures, online_scores(links, result))


def test_several_blocks_equal_the_dense_recursion():
    links = themed(1100)
    result = simrank(links, "classic")
    pictures, tags = oracle(links, 5, 0.8)
    assert_best_of(result.pictures, pictures)
    assert_best_of(result.tags, tags)


def test_converged_lists_equal_networkx():
    links = themed(40, themes=3, words=6)
    graph = nx.bipartite.from_biadjacency_matrix(links)
    theirs = nx.simrank_similarity(graph, importance_factor=0.6, tolerance=1e-9)
    expected = np.array([[theirs[a][b] for b in range(len(graph))] for a in range(len(graph))])
    result = simrank(links, "classic", iterations=30, decay=0.6)
    assert_best_of(result.pictures, expected[:40, :40])
    assert_best_of(result.tags, expected[40:, 40:])


@pytest.mark.parametrize("iterations", [1, 2, 7])
def test_one_picture_gets_its_exact_list(iterations):
    links = themed(120)
    model = ClassicSimRank(links, iterations)
    ids, scores = zip(*(model.similar(picture, top=8) for picture in range(120)), strict=True)
    assert_best_of(Lists(np.vstack(ids), np.vstack(scores)), oracle(links, iterations, 0.8)[0])


@pytest.mark.parametrize("picture", [-1, 20])
def test_a_picture_outside_the_graph_is_refused(picture):
    with pytest.raises(InputError, match="no picture"):
        ClassicSimRank(themed(20)).similar(picture)


@pytest.mark.parametrize("top", [0, -1, 2.5, 10**9])
def test_a_bad_length_is_refused(top):
    with pytest.raises(InputError, match="top"):
        ClassicSimRank(themed(20)).similar(0, top)


def test_online_scores_are_on_the_stored_scale_though_the_kernel_is_cut():
    rng = np.random.default_rng(0)
    links = links_of([set(rng.zipf(1.2, 25) % 2000) for _ in range(300)])
    result = simrank(links, "classic")
    ratios = np.take_along_axis(online_scores(links, result), result.pictures.ids, axis=1) / result.pictures.scores
    assert result.fresh > 1.05 * 0.8
    assert np.percentile(ratios, [10, 50, 90]) == pytest.approx(1, abs=0.15)
