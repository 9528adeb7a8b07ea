"""Similar pictures by tags: stored lists, online lists, and where one gives way to the other."""

import itertools
from dataclasses import replace
from functools import partial

import networkx
import numpy as np
import pytest

from picsearch import InputError, NotFound, Picture
from tests.support.queries import keys, paged, tagged

PICTURES = tagged(700)
FIRST = PICTURES[0]


def scores(hits):
    return {hit.key: hit.score for hit in hits}


@pytest.fixture
def similar(ps):
    ps.add(PICTURES)
    ps.recompute(top=10)
    return partial(ps.similar, cutoff=None)


def test_classic_lists_equal_networkx(ps, sql):
    pictures = tagged(25, 12)
    ps.add(pictures)
    graph = networkx.Graph([(picture.key, tag) for picture in pictures for tag in picture.tags])
    expected = networkx.simrank_similarity(graph, importance_factor=0.6, tolerance=1e-9)
    online = ps.similar_classic(pictures[0].key, iterations=30, decay=0.6, limit=24)
    ps.recompute(method="classic", iterations=30, decay=0.6)

    stored = sql("SELECT picture, similar_picture, score FROM picsearch.similar_pictures")
    assert len(stored) == 25 * 24
    assert [score for _, _, score in stored] == pytest.approx([expected[p][q] for p, q, _ in stored], abs=1e-5)
    tags = sql("SELECT tag, similar_tag, score FROM picsearch.similar_tags")
    assert [score for _, _, score in tags] == pytest.approx([expected[s][t] for s, t, _ in tags], abs=1e-5)
    assert {h.key: h.score for h in online} == pytest.approx(
        {q: s for p, q, s in stored if p == pictures[0].key}, abs=1e-5
    )


def test_the_view_shows_what_the_call_gives(similar, sql):
    rows = sql(
        "SELECT rank, similar_picture, score FROM picsearch.similar_pictures WHERE picture = %s ORDER BY rank",
        FIRST.key,
    )
    assert rows == [(rank, hit.key, hit.score) for rank, hit in enumerate(similar(FIRST.key, limit=10), 1)]


def test_online_scores_are_the_stored_ones(ps, similar):
    for picture in PICTURES[:10]:
        stored = similar(picture.key, limit=10)
        online = [hit for hit in similar(tags=picture.tags, limit=11) if hit.key != picture.key][:10]
        assert [hit.score for hit in online] == pytest.approx([hit.score for hit in stored], abs=1e-5)


@pytest.mark.parametrize(("level", "scope"), [(0.4, "picture"), (0.1, "graph")])
def test_online_scores_follow_a_runs_pruning(ps, level, scope):
    pictures = [replace(picture, embedding=np.sin(np.arange(8) * n)) for n, picture in enumerate(tagged(150), 1)]
    ps.add(pictures)
    ps.recompute(prune=level, prune_scope=scope, top=150)
    for picture in pictures[:8]:
        stored = scores(ps.similar(picture.key, "tags", limit=150, cutoff=None))
        both = scores(ps.similar(picture.key, cutoff=None))
        for key, score in both.items():
            why = ps.explain(picture.key, key)
            assert why.by_tags == pytest.approx(stored.get(key, 0), abs=1e-5)
            assert score == pytest.approx((why.by_tags + 2 * max(why.by_look - 0.5, 0)) / 2, abs=1e-5)


def test_a_spelling_that_the_run_never_saw_is_the_same_tag(ps, similar):
    ps.add([Picture("known", ["w30"]), Picture("new", ["W30"])])
    found = scores(similar(tags=["w30"]))
    assert found["new"] == found["known"]
    assert [(pair.tag, pair.other_tag) for pair in ps.explain("known", "new").shared] == [("w30", "W30")]


def test_a_tag_that_the_filter_hides_is_unknown(ps):
    ps.add(Picture(f"theirs{n}", ["merger", "office"], attributes={"owner": "them"}) for n in range(9))
    ps.add([Picture("ours", ["office"], attributes={"owner": "us"}), *tagged(50)])
    ps.recompute()
    for others, cutoff in itertools.product([[], ["office"]], ["auto", None]):
        hidden, unknown = (
            ps.similar(tags=[tag, *others], where={"owner": "us"}, cutoff=cutoff) for tag in ("merger", "nowhere")
        )
        assert (hidden, hidden.threshold) == (unknown, unknown.threshold)
    assert keys(hidden) == ["ours"]


def test_a_long_list_equals_exhaustive_scores_and_pages_without_gaps(ps, similar):
    hits = similar(FIRST.key, limit=1000)
    exact = {p.key: ps.explain(FIRST.key, p.key).by_tags for p in PICTURES[1:]}
    assert {hit.key: hit.score for hit in hits} == pytest.approx({k: s for k, s in exact.items() if s > 2e-7}, abs=1e-5)
    assert hits == sorted(hits, key=lambda hit: (-hit.score, hit.key))
    assert paged(partial(similar, FIRST.key), 37) == hits


@pytest.mark.parametrize("where", [{"owner": 3}, {"year": {"max": 1904}}])
def test_a_filter_fills_the_page(similar, where):
    def passes(hit):
        return hit.attributes["owner"] == 3 if "owner" in where else hit.attributes["year"] <= 1904

    expected = list(filter(passes, similar(FIRST.key, limit=1000)))[:15]
    assert len(expected) == 15
    assert keys(similar(FIRST.key, where=where, limit=15)) == keys(expected)


def test_writes_show_at_once(ps, similar):
    removed, retagged, *rest = keys(similar(FIRST.key, limit=10))
    ps.remove([removed])
    ps.add(
        [
            Picture(retagged, ["brand new", "w39"]),
            Picture("new", ["Brand New"]),
            Picture(rest[0], ps.get(rest[0]).tags, "Retitled"),
        ]
    )
    assert keys(similar(FIRST.key, limit=10))[:8] == rest
    assert keys(similar("new")) == [retagged]
    assert keys(similar(tags=["brand new"]))[:1] == ["new"]
    assert similar(tags=["brand new", "w39"])[1:5] == similar(retagged)[:4]


def test_before_any_recompute(ps):
    assert ps.similar(tags=["a"]) == ps.search("a") == ps.duplicates() == []
    ps.add([Picture("p", ["a", "b"]), Picture("q", ["a"]), Picture("r", ["c"]), Picture("bare")])
    assert [(hit.key, hit.score) for hit in ps.similar("p", cutoff=None)] == [("q", pytest.approx(1 / (3 * 2) ** 0.5))]
    assert ps.similar("bare") == ps.similar("p", by="look") == []


def test_an_empty_collection_can_be_recomputed(ps):
    assert ps.recompute().counts["pictures"] == 0
    assert ps.search("a") == []


def test_a_number_cuts_the_list(similar):
    hits = similar(FIRST.key, limit=1000)
    cut = similar(FIRST.key, limit=1000, cutoff=hits[40].score)
    assert (cut, cut.threshold) == ([hit for hit in hits if hit.score >= hits[40].score], hits[40].score)


def test_explain_names_the_tags_that_carry_the_score(ps):
    ps.add([Picture(f"{n}", ["Sea", "beach"]) for n in range(20)] + tagged(200))
    ps.add([Picture("a", ["Sea", "sun"], attributes={"owner": 1}), Picture("b", ["beach", "SUN"])])
    ps.recompute(method="classic")
    why = ps.explain("a", "b")
    assert [(pair.tag, pair.other_tag) for pair in why.shared] == [("sun", "SUN")]
    assert (why.similar[0].tag, why.similar[0].other_tag) == ("Sea", "beach")
    assert why.by_tags == pytest.approx(
        {hit.key: hit.score for hit in ps.similar("a", cutoff=None, limit=50)}["b"], abs=1e-5
    )
    with pytest.raises(NotFound):
        ps.explain("a", "b", where={"owner": 1})


def test_bad_calls_get_clear_errors(ps):
    ps.add(tagged(60))
    with pytest.raises(NotFound, match="nope"):
        ps.similar("nope")
    for options in ({}, {"key": "p00001", "tags": ["a"]}, {"tags": "one"}, {"key": "p00001", "signature": "semantic"}):
        with pytest.raises(InputError):
            ps.similar(**options)
    for options in ({"method": "x"}, {"decay": 1}, {"top": 0}, {"iterations": 1.5}, {"prune": 2}, {"workers": 0}):
        with pytest.raises(InputError, match=next(iter(options))):
            ps.recompute(**options)
    with pytest.raises(InputError, match="would work"):
        ps.recompute(prune=0.9, prune_scope="graph")
    assert ps.status().run is None


def test_a_runs_seconds_are_in_the_order_of_its_stages(ps):
    ps.add(tagged(20))
    for run in (ps.recompute(), ps.runs()[0], ps.status().run):
        assert list(run.seconds) == ["reading", "similarity", "statistics", "expansions", "publishing"]
