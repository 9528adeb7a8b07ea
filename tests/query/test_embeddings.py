"""Embeddings in SQL against exact cosine."""

import json

import numpy as np
import psycopg
import pytest

import picsearch
from picsearch import InputError, Picture
from picsearch.query import encoding
from picsearch.visual.codes import unit
from tests.support.databases import database
from tests.support.queries import keys, png

SIZE, MANY = 160, 10_500


def clustered(count, seed):
    """Like a model's: a common mean, clusters, and ever fainter directions."""
    centres = np.random.default_rng(0).normal(size=(300, SIZE))
    random = np.random.default_rng(seed)
    spread = centres[random.integers(300, size=count)] + 0.7 * random.normal(size=(count, SIZE))
    return unit(0.3 + spread / np.sqrt(1 + np.arange(SIZE)))


@pytest.fixture(scope="module")
def many(server_url, template):
    vectors = clustered(MANY, 1)
    with database(server_url, template) as url, picsearch.connect(url) as ps, psycopg.connect(url) as connection:
        ps.add(Picture(n, attributes={"number": n, "rare": n % 50, "common": n % 4}) for n in range(MANY))
        with ps.database.transaction() as session:
            ids = session.rows("SELECT id, key::integer FROM picsearch.pictures")
            rows = [(picture, f"host:{SIZE}", vectors[n].astype("<f4").tobytes()) for picture, n in ids]
            session.copy("picsearch.vectors", {"picture": "int4", "space": "text", "vector": "bytea"}, rows)
        ps.recompute()
        assert connection.execute("SELECT count(*) FROM picsearch.cells").fetchone()[0] > 100
        yield ps, vectors


@pytest.mark.parametrize(("where", "step"), [(None, 1), ({"rare": 0}, 50), ({"common": 0}, 4)])
@pytest.mark.parametrize("kind", ["picture", "word"])
def test_the_index_finds_the_nearest_by_exact_cosine(many, kind, where, step):
    ps, vectors = many
    words = np.random.default_rng(3).normal(size=(25, SIZE)) / (1 + np.arange(SIZE)) ** 0.25
    found = [
        np.isin(step * (-vectors[::step] @ query).argsort()[:20], list(map(int, keys(hits))))
        for query in (clustered(25, 2) if kind == "picture" else words)
        for hits in [ps.similar(embedding=query, cutoff=None, where=where)]
    ]
    assert np.mean(found) >= (0.95 if kind == "picture" else 0.9)


def test_stored_lists_hold_the_nearest_and_go_on(many):
    ps, vectors = many
    found = [
        np.isin((-vectors @ vectors[n]).argsort()[1:21], list(map(int, keys(ps.similar(str(n), cutoff=None)))))
        for n in range(25)
    ]
    assert np.mean(found) >= 0.95
    assert len(ps.similar("99", limit=300, cutoff=None)) == 300
    for where in ({"number": {"max": 14}}, {"$not": {"number": {"min": 15}}}):  # most of these lie in other cells
        assert len(ps.similar("99", cutoff=None, where=where)) == 15


@pytest.mark.parametrize(("size", "offset"), [(2, 0), (13, 0), (600, 0.3), (64, 8)])
def test_a_score_is_the_angle_of_the_exact_cosine(ps, sql, size, offset):
    vectors = unit(np.random.default_rng(size).normal(size=(30, size)) + offset)
    ps.add(Picture(n, embedding=3 * vector) for n, vector in enumerate(vectors))
    for chance in (0, vectors.mean(axis=0) @ vectors.mean(axis=0)):
        hits = ps.similar(embedding=vectors[0], cutoff=None, limit=30)
        cosines = np.cos(np.pi * (1 - np.array([hit.score for hit in hits])))
        cosines = chance + cosines * (1 - np.sign(cosines) * chance)
        assert cosines == pytest.approx(vectors[list(map(int, keys(hits)))] @ vectors[0], abs=0.002)
        assert (hits[0].key, hits[0].score) == ("0", 1)
        ps.recompute()


def test_pictures_that_tie_are_listed_by_key(ps):
    ps.add(Picture(f"{999 - n}", embedding=[1, 2, 3]) for n in range(200))
    ps.recompute()
    assert keys(ps.similar(embedding=[3, 2, 1], limit=3, cutoff=None)) == ["800", "801", "802"]


def test_sql_takes_what_encode_gives_until_its_projection_is_gone(ps, sql):
    ps.add(Picture(n, image=png(n)) for n in range(16))
    ps.recompute()
    look = ps.encode(image=png(3))
    assert sql("SELECT key, score FROM picsearch.similar(look => %s, max_hits => 1)", look) == [("3", 1)]
    foreign = json.loads(look)
    foreign["codes"][0]["digest"] = "another"
    with pytest.raises(psycopg.DataError, match="Encode it again"):
        sql("SELECT * FROM picsearch.similar(look => %s)", json.dumps(foreign))
    for arguments in ({}, {"text": "a dog", "image": png(3)}, {"text": "a dog"}):
        with pytest.raises(InputError):
            ps.encode(**arguments)


def test_a_projection_is_fetched_once(ps, sql):
    ps.add(Picture(n, embedding=[n, 1, 7]) for n in range(16))
    ps.recompute()
    ps.similar(embedding=[1, 2, 3])
    assert sql("SELECT version, weights FROM picsearch.encoders(%s)", list(encoding._cache)) == [(1, None)]
    assert keys(ps.similar(embedding=[5, 1, 7], limit=1)) == ["5"]
