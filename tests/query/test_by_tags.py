"""What a run reads of the collection, and what it stores for scores by tags."""

import tracemalloc
from dataclasses import replace

import numpy as np
import pytest

from picsearch import InputError, NotFound, Picture
from picsearch.database import snapshot
from tests.support.queries import tagged

HIGH = 2**31 - 5000


def stored_scores(sql):
    return {(p, q): s for p, q, s in sql("SELECT picture, similar_picture, score FROM picsearch.similar_pictures")}


@pytest.mark.parametrize("options", [{}, {"method": "classic"}, {"prune": 0.3}])
def test_ids_near_the_highest_change_no_score_and_take_no_memory(ps, sql, options):
    pictures = [replace(p, embedding=np.sin(np.arange(8) * n)) for n, p in enumerate(tagged(120), 1)]
    ps.add(pictures)
    ps.recompute(**options)
    expected, expansions = stored_scores(sql), ps.expand("w1")
    ps.remove([picture.key for picture in pictures[3:]])
    for table in ("pictures", "terms"):
        sql(f"ALTER TABLE picsearch.{table} ALTER id RESTART {HIGH}")
    ps.add(replace(p, tags=[tag.upper() for tag in p.tags]) for p in pictures[3:])

    tracemalloc.start()
    ps.recompute(**options)
    classic = ps.similar_classic(pictures[-1].key)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 200e6
    assert stored_scores(sql) == expected
    assert len(classic) == 20
    assert {tag.tag.lower() for tag in ps.expand("w1")} == {tag.tag for tag in expansions}


def test_a_term_that_goes_while_the_graph_is_read_leaves_no_link(ps, monkeypatch):
    ps.add([Picture("a", ["gone", "stays"]), Picture("b", ["gone"])])
    for hidden, tags, links in [("gone", ["stays"], [[1], [0]]), (".", [], [[], []])]:
        with monkeypatch.context() as patch, ps.database.transaction() as session:
            patch.setattr(snapshot, "SPELLINGS", snapshot.SPELLINGS.replace("WHERE", f"WHERE name !~ '{hidden}' AND"))
            graph = snapshot.read_graph(session)
        assert (graph.tags, graph.links.toarray().tolist()) == (tags, links)


@pytest.mark.parametrize("options", [{}, {"prune": 0.4}, {"prune": 0.1, "prune_scope": "graph"}])
def test_scores_beyond_the_stored_lists_are_the_runs(ps, sql, options):
    pictures = tagged(150)
    ps.add(pictures)
    ps.recompute(top=150, **options)
    expected = stored_scores(sql)
    ps.recompute(top=1, **options)
    for picture in pictures[:8]:
        online = {(picture.key, hit.key): hit.score for hit in ps.similar(picture.key, limit=40, cutoff=None)}
        assert online == pytest.approx({pair: expected[pair] for pair in online}, abs=1e-5)
        assert len(online) == min(40, sum(p == picture.key for p, _ in expected))


def test_tfidf_vectors_are_the_views_rows_at_unit_length(ps, sql):
    ps.add([*tagged(40), Picture("shouted", ["W1", "W2"]), Picture("bare")])
    ps.recompute()
    expected = sql(
        "SELECT picture, lower(tag), tfidf / sqrt(sum(tfidf ^ 2) OVER (PARTITION BY picture)) FROM picsearch.tfidf"
    )
    found = sql(
        "SELECT key, folded, weight "
        "FROM picsearch._tfidf_vectors(picsearch._live(), ARRAY(SELECT id FROM picsearch.pictures)) "
        "JOIN picsearch.pictures p ON p.id = picture JOIN picsearch.terms t ON t.id = term"
    )
    assert {row[:2]: row[2] for row in found} == pytest.approx({row[:2]: row[2] for row in expected})


def test_similar_classic_checks_its_key_and_limit(ps):
    ps.add([Picture("7", ["a"]), Picture("8", ["a"])])
    assert [(hit.key, hit.score) for hit in ps.similar_classic(7, iterations=1)] == [("8", pytest.approx(0.8))]
    with pytest.raises(NotFound):
        ps.similar_classic("9")
    with pytest.raises(InputError, match="limit"):
        ps.similar_classic("7", limit=0)


@pytest.mark.parametrize("method", ["weighted", "classic"])
def test_a_picture_added_after_the_run_scores_as_its_stored_twin(ps, method):
    pictures = tagged(200)
    ps.add(pictures)
    ps.recompute(method=method)
    for picture in pictures[:5]:
        best = ps.similar(picture.key, cutoff=None)[0]
        ps.add([Picture("twin", ps.get(best.key).tags)])
        assert ps.explain(picture.key, "twin").by_tags == pytest.approx(best.score, abs=1e-5)
        ps.remove(["twin"])
