"""Paths that stop early give what an exhaustive search gives, and read few rows."""

from functools import partial

import numpy as np
import psycopg
import pytest

import picsearch
from picsearch import Picture
from tests.support.databases import database
from tests.support.queries import keys, paged, rows_read, tagged


def passes(picture, where):
    return all(
        picture.attributes[name] <= value["max"]
        if isinstance(value, dict)
        else picture.attributes.get(name) in np.ravel(value)
        for name, value in (where or {}).items()
    )


@pytest.fixture(scope="module")
def large(server_url, template):
    with database(server_url, template) as url:
        with picsearch.connect(url) as client:
            client.add(
                [
                    *tagged(8000, 200),
                    Picture("lone", ["w0", "w1", "w2", "w3", "w4", "w5", "w6"], attributes={"owner": 99}),
                ]
            )
            client.recompute()
            client.database.vacuum("pictures", "links", "terms")
        yield url


@pytest.mark.parametrize(
    "where",
    [{"owner": 99}, {"year": 1903}, {"year": [1903, 1904, 1905]}, {"owner": 3}, {"owner": [1, 2, 3, 4, 5]}],
    ids=["one", "few", "few, near the bound", "many by the index", "many by the sample"],
)
@pytest.mark.parametrize("query", ["w0", "w150", "w3 w5", "w9 OR w20 -w0"])
def test_a_filter_in_a_large_collection_only_leaves_out(large, query, where):
    with picsearch.connect(large) as ps:
        everything = ps.search(query, expand=False, limit=100_000)
        expected = [hit for hit in everything if passes(hit, where)]
        hits = paged(partial(ps.search, query, where=where), 150)
        assert hits[: len(expected)] == expected
        assert all(hit.reason == "expansion" and passes(hit, where) for hit in hits[len(expected) :])
        assert len(set(keys(hits))) == len(hits)
        assert ps.facets(query, where=where).matches == len(expected)


@pytest.mark.parametrize(
    ("call", "most"),
    [
        (lambda ps: ps.search("w0"), 150),
        (lambda ps: ps.search("w0 w1"), 1500),
        (lambda ps: ps.search("w0", where={"owner": [1, 2, 3]}), 700),
        (lambda ps: ps.search("w0", where={"owner": 99}, expand=False), 400),
        (lambda ps: ps.similar("p00001"), 200),
    ],
    ids=["one word", "two words", "a wide filter", "a selective filter", "a stored list"],
)
def test_few_rows_are_read(large, call, most):
    with psycopg.connect(large) as connection:
        ps = picsearch.connect(connection)
        assert call(ps)
        assert rows_read(connection, partial(call, ps)) <= most
