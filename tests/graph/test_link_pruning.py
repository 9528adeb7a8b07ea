import math
import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import csr_array

from picsearch.errors import InputError
from picsearch.graph import check_pruning, prune
from tests.graph.graphs import links_of, small_graphs, themed


def weighted(links):
    sizes = np.diff(links.indptr)
    tfidf = np.log(links.shape[0] / np.bincount(links.indices)[links.indices]) / np.repeat(sizes, sizes)
    return csr_array((tfidf, links.indices, links.indptr), links.shape)


def test_links_without_their_weights_are_refused():
    with pytest.raises(InputError, match="TF-IDF"):
        prune(themed(10), 0.5)


@settings(deadline=None, derandomize=True)
@given(small_graphs, st.sampled_from([0, 0.13, 0.47, 0.81, 1]), st.sampled_from(["picture", "graph"]))
def test_pruning_follows_the_papers_rule(links, level, scope):
    a = links.toarray().astype(float)
    tfidf = {(p, t): math.log(len(a) / a[:, t].sum()) / a[p].sum() for p, t in np.argwhere(a)}
    expected = np.zeros_like(a)
    for (p, t), value in tfidf.items():
        rivals = [rival for (q, _), rival in tfidf.items() if scope == "graph" or q == p]
        expected[p, t] = value >= min(rivals) + level * (max(rivals) - min(rivals)) - 1e-12
    np.testing.assert_array_equal(prune(weighted(links), level, scope).toarray(), expected)


def test_a_pruning_that_strands_most_pictures_names_a_level_that_works():
    links = weighted(themed(500))
    with pytest.raises(InputError, match="would work") as refusal:
        check_pruning(links, 0.8, "graph")
    level = float(re.search(r"level ([\d.]+) would work", str(refusal.value))[1])
    assert 0 < level < 0.8
    check_pruning(links, level, "graph")


def test_pictures_that_were_alone_already_are_not_held_against_the_pruning():
    assert check_pruning(weighted(links_of([{0}, {1}, {2}, {3}, {3}])), 0.9, "picture") is None


@pytest.mark.parametrize(
    ("level", "scope"), [(-0.1, "graph"), (1.5, "graph"), (math.nan, "graph"), ("high", "graph"), (0.5, "tag")]
)
def test_a_bad_setting_is_refused(level, scope):
    with pytest.raises(InputError, match="prune"):
        prune(themed(10), level, scope)
