import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from picsearch.errors import InputError
from picsearch.graph import nearest, simrank
from tests.graph.graphs import themed


@pytest.mark.parametrize(("method", "exact_links"), [("classic", 0), ("weighted", 0), ("weighted", 10**9)])
def test_workers_that_get_pickled_tasks_give_the_same_bits(method, exact_links, monkeypatch):
    monkeypatch.setattr(nearest, "EXACT_LINKS", exact_links)
    links = themed(2100)
    with ThreadPoolExecutor(3) as pool:
        shared = simrank(links, method, mapper=lambda task, blocks: pool.map(pickle.loads(pickle.dumps(task)), blocks))
    alone = simrank(links, method)
    np.testing.assert_equal((*shared.pictures, *shared.tags, shared.norms), (*alone.pictures, *alone.tags, alone.norms))
    assert (shared.kernel != alone.kernel).nnz == 0


@pytest.mark.parametrize(
    "option",
    [
        {"method": "fast"},
        {"iterations": 0},
        {"iterations": 2.5},
        {"iterations": 10**6},
        {"decay": 1},
        {"decay": np.nan},
        {"decay": "high"},
        {"top": 0},
    ],
)
def test_a_bad_option_is_named(option):
    with pytest.raises(InputError, match=next(iter(option))):
        simrank(themed(10), **option)
