"""What holds for every list of similar pictures: true scores, one order on every page, and a tenant's own cutoff."""

from dataclasses import replace
from functools import partial

import numpy as np
import psycopg
import pytest

import picsearch
from picsearch import NotFound, Picture
from tests.support.queries import keys, paged, rows_read, tagged

CLICKED = "p00007"


def embedded(pictures):
    vectors = np.random.default_rng(0).normal(size=(len(pictures), 8))
    return [replace(picture, embedding=vector) for picture, vector in zip(pictures, vectors, strict=True)]


def explained(ps, other, by, reranking):
    why = ps.explain(CLICKED, other)
    if by != "both":
        return why.by_tags if by == "tags" else why.by_look
    parts = [why.by_tags, max(2 * why.by_look - 1, 0), why.by_neighbours if reranking else None]
    return np.mean([part for part in parts if part is not None])


def check(ps, call, by, limit, reranking=False):
    """The first hits are in order, with explain's scores, and the same page by page."""
    hits = call(by=by, cutoff=None, limit=limit)
    assert hits == sorted(hits, key=lambda hit: (-hit.score, hit.key))
    some = hits[:15] + hits[15::9]
    expected = [explained(ps, hit.key, by, reranking) for hit in some]
    assert [hit.score for hit in some] == pytest.approx(expected, abs=1e-5)
    pages, cursor = [], None
    while len(pages) < len(hits):
        page = call(by=by, cutoff=None, limit=47, cursor=cursor)
        pages, cursor = pages + page, page.cursor
        assert cursor or len(pages) == len(hits)
    assert pages[: len(hits)] == hits
    return hits


@pytest.mark.parametrize("method", ["weighted", "classic"])
def test_a_retagged_neighbour_keeps_the_place_of_its_true_score(ps, method):
    ps.add(tagged(300))
    ps.recompute(method)
    best = ps.similar(CLICKED)[0].key
    ps.update(best, add_tags=["w39"])
    hits = check(ps, partial(ps.similar, CLICKED), "tags", 300)
    score = ps.explain(CLICKED, best).by_tags
    assert keys(hits).index(best) == sum(hit.score > score + 1e-6 for hit in hits)


def test_a_few_writes_join_a_stored_list_at_once(ps):
    ps.add(tagged(300))
    ps.recompute()
    first, *_, last = keys(ps.similar(CLICKED, cutoff=None, limit=200))
    tags = ps.get(CLICKED).tags
    ps.add([Picture("copy", tags), Picture(last, tags), Picture(first, ["elsewhere", "w0"])])
    hits = check(ps, partial(ps.similar, CLICKED), "tags", 400)
    assert {"copy", last} <= {hit.key for hit in hits if hit.score > hits[0].score - 1e-5}
    assert set(keys(hits)) == {hit.key for hit in ps.similar(tags=tags, cutoff=None, limit=400)} - {CLICKED}


def test_lists_from_shortlists_hold_after_many_writes(ps):
    pictures = embedded(tagged(2600, vocabulary=150))
    ps.add(replace(picture, title="A park") for picture in pictures)
    ps.recompute()
    ps.add(Picture(picture.key, [*picture.tags, "w3"], "A park") for picture in pictures[:60])
    ps.remove(keys(ps.similar(CLICKED, limit=5)))
    for by in ("tags", "look", "both"):
        check(ps, partial(ps.similar, CLICKED), by, 300)
        check(ps, partial(ps.search, "park", CLICKED), by, 100, reranking=True)
    assert ps.explain(CLICKED, pictures[0].key).by_neighbours is None
    wide = {"$not": {"owner": [1, 2, 3, 4, 5, 6, 7]}}
    hits = check(ps, partial(ps.similar, CLICKED, where=wide), "tags", 100)
    exact = ps.similar(CLICKED, "tags", cutoff=None, limit=100, where={"owner": [0, 8, 9]})
    assert len(set(keys(hits)) & set(keys(exact))) >= 90


def test_neighbourhoods_tell_apart_what_neither_tags_nor_look_do(ps):
    """Rings of pictures, in which only close ones look alike or share a tag."""
    rng = np.random.default_rng(0)
    for ring in range(20):
        looks = rng.normal(size=(30, 64))
        ps.add(
            Picture(
                f"{ring}/{n}",
                ["owl", *(f"t{ring}x{(n + step) % 30}" for step in range(3))],
                embedding=looks[n] + looks[n - 1] + looks[n - 2],
            )
            for n in range(30)
        )
    ps.recompute()
    assert ps.explain("0/0", "0/5").by_neighbours > 0.4 > ps.explain("0/0", "1/5").by_neighbours
    alone, with_neighbours = (
        sum(key.startswith("0/") for key in keys(hits))
        for hits in (ps.similar("0/0", cutoff=None, limit=14), ps.search("owl", "0/0", cutoff=None, limit=14))
    )
    assert with_neighbours >= 13 > alone


@pytest.mark.parametrize("count", [400, 2100])
def test_equal_pictures_all_come_in_the_order_of_their_keys(ps, count):
    ps.add(replace(picture, tags=["owl", "bird"]) for picture in tagged(count))
    for _ in range(2):
        hits = paged(partial(ps.similar, "p00000", cutoff=None), 900)
        assert keys(hits) == [f"p{number:05}" for number in range(1, count)]
        ps.recompute()


def test_a_tenants_cutoff_is_set_among_its_own_pictures(ps):
    """The near copies that others have set a threshold that none of the tenant's own would reach."""
    own = [Picture(f"own{n}", ["owl", "night", "moon", f"a{n}", f"b{n}"], attributes={"owner": 1}) for n in range(12)]
    ps.add([*own, *(replace(picture, attributes={}) for picture in tagged(300))])
    ps.add(Picture(f"other{n}", own[n % 12].tags) for n in range(600))
    ps.recompute()
    assert ps.similar("own0").threshold > ps.explain("own0", "own1").by_tags
    for hits in (ps.similar("own0", where={"owner": 1}), ps.within({"owner": 1}).similar("own0")):
        assert sorted(keys(hits)) == sorted(keys(own[1:]))


def test_another_tenants_key_is_not_found(ps):
    ps.add(Picture(key, ["owl"], attributes={"owner": key[0]}) for key in ("a1", "a2", "b1"))
    tenant = ps.within({"owner": "a"})
    calls = [
        tenant.similar,
        lambda key: tenant.similar(["a1", key]),
        lambda key: tenant.similar("a1", unlike=key),
        partial(tenant.search, "owl"),
        lambda key: tenant.search("owl", "a1", unlike=[key]),
        partial(tenant.explain, "a1"),
        lambda key: tenant.explain(key, "a1"),
    ]
    for call in calls:
        with pytest.raises(NotFound) as hidden:
            call("b1")
        with pytest.raises(NotFound) as absent:
            call("b2")
        assert str(hidden.value).replace("b1", "b2") == str(absent.value)
    assert keys(tenant.search("owl", "a1", refine="svm")) == ["a2"]
    assert keys(ps.similar("b1", where={"owner": "a"})) == ["a1", "a2"]


@pytest.mark.parametrize("run", [False, True])
def test_a_list_right_after_many_adds_reads_few_rows(ps, url, run):
    pictures = tagged(6000, vocabulary=3000)
    ps.add(pictures[:100])
    if run:
        ps.recompute()
    with psycopg.connect(url) as connection:
        client = picsearch.connect(connection)
        client.similar(pictures[0].key)  # plans are made while the tables are small, and kept
        client.add(pictures[100:])
        client.add([Picture("copy", pictures[0].tags)])
        assert keys(client.similar(pictures[0].key))[0] == "copy"
        assert rows_read(connection, partial(client.similar, pictures[0].key)) < 30_000
