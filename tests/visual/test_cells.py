"""The cell index against a scan."""

import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from picsearch.visual import cells
from picsearch.visual.cells import assign, fit_cells
from picsearch.visual.efforts import calibrate
from picsearch.visual.encoder import Encoder
from picsearch.visual.index import Effort, Index, nearest


def distances(queries, codes):
    return np.array([np.bitwise_count(codes.view("u8") ^ query).sum(axis=1, dtype=int) for query in queries.view("u8")])


@pytest.fixture(scope="module")
def index():
    random = np.random.default_rng(0)
    codes = np.packbits(random.standard_normal((12_200, 12)) @ random.standard_normal((12, 512)) > 0, axis=1)
    queries, codes = np.split(codes, [200])
    centroids = fit_cells(codes)
    cell = assign(codes, centroids)
    return queries, codes, centroids, cell, calibrate(Index(codes, cell, centroids), Encoder.seeded("features", 1))


@settings(derandomize=True, deadline=None, max_examples=80)
@given(
    count=st.integers(1, 70), probes=st.integers(1, 8), top=st.integers(1, 40), ones=st.sampled_from([0, 0.003, 0.5])
)
def test_nearest_equals_a_scan_of_the_probed_cells(count, probes, top, ones):
    centroids, codes = np.split(np.packbits(np.random.default_rng(count).random((6 + count, 512)) < ones, axis=1), [6])
    cell = assign(codes, centroids)
    ids, scores = nearest(Index(codes, cell, centroids), [Effort(False, top, min(probes, 6), top)], top)
    found = np.where(ids < 0, -1, 512 * (1 - scores))
    probed = distances(codes, centroids).argsort(axis=1, kind="stable")[:, :probes]
    for i, apart in enumerate(distances(codes, codes)):
        best = sorted((apart[j], j) for j in range(count) if j != i and cell[j] in probed[i])
        assert list(zip(found[i], ids[i], strict=True)) == (best + [(-1, -1)] * top)[:top]


@pytest.mark.parametrize("few_pairs", [0, 10**9])
def test_assign_takes_the_first_nearest_centroid(index, few_pairs, monkeypatch):
    monkeypatch.setattr(cells, "FEW_PAIRS", few_pairs)
    queries, _, centroids, _, _ = index
    assert (assign(queries, centroids) == distances(queries, centroids).argmin(axis=1)).all()


def test_new_queries_reach_the_recall_and_read_little(index):
    queries, codes, centroids, cell, efforts = index
    probes = efforts[0].probes
    probed = distances(queries, centroids).argsort(axis=1, kind="stable")[:, :probes]
    wanted = cell[distances(queries, codes).argsort(axis=1, kind="stable")[:, :20]]
    assert np.mean([np.isin(*pair) for pair in zip(wanted, probed, strict=True)]) >= 0.95
    assert np.bincount(cell, minlength=len(centroids))[probed].sum(axis=1).mean() < len(codes) / 10


def test_blocks_may_run_elsewhere(index):
    def elsewhere(work, blocks):
        with ThreadPoolExecutor(2) as pool:
            return list(pool.map(pickle.loads(pickle.dumps(work)), blocks))

    _, codes, centroids, cell, efforts = index
    ids, scores = nearest(Index(codes, cell, centroids), efforts, top=5, run=elsewhere)
    assert (ids == nearest(Index(codes, cell, centroids), efforts, top=5)[0]).all()
    assert (512 * (1 - scores) == np.bitwise_count(codes[:, None] ^ codes[ids]).sum(axis=2)).all()


@pytest.mark.parametrize("count", [0, 1, 500, 11_000])
def test_few_or_equal_codes_make_one_cell(count):
    codes = np.full((count, 64), 7, np.uint8)
    centroids = fit_cells(codes)
    cell = assign(codes, centroids)
    assert len(centroids) == 1
    assert nearest(Index(codes[:9], cell[:9], centroids), [], 3)[0].shape == (min(count, 9), 3)


def test_adding_a_picture_loads_no_heavy_library():
    script = """
import sys, numpy
from picsearch.visual import cells, codes, decode, embedding, extractor, signatures
cells.assign(numpy.zeros((1, 64), "u1"), numpy.ones((9, 64), "u1"))
print(*{"numba", "scipy", "sklearn", "torch"} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == []
