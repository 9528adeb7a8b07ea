"""Search by description, with a tiny model that knows colours."""

import asyncio
import io
import subprocess
import sys
from functools import partial

import numpy as np
import psycopg
import pytest

import picsearch
from picsearch import InputError, Picture
from picsearch.visual import embedding
from picsearch.visual.codes import unit
from tests.support.databases import database
from tests.support.models import colour_model, painted
from tests.support.queries import keys, paged

COUNTS = {"red": 70, "green": 12, "blue": 12, "yellow": 12}  # and none that is purple
REDS = {f"r{n}.png" for n in range(70)}


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return colour_model(tmp_path_factory.mktemp("model"))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("painted")
    for colour, count in COUNTS.items():
        for n in range(count):
            painted(colour, n).save(folder / f"{colour[0]}{n}.png")
    return folder


@pytest.fixture(scope="module")
def indexed(server_url, template, model, folder):
    with database(server_url, template) as url:
        with picsearch.connect(url) as ps:
            ps.index(folder, model)
            for hit in ps.browse(limit=200):
                ps.update(hit.key, attributes={"owner": hit.key[0] + str(int(hit.key[1:-4]) % 2)})
            ps.recompute()
        yield psycopg.conninfo.conninfo_to_dict(url)["dbname"]


@pytest.fixture
def url(server_url, indexed):
    with database(server_url, indexed) as url:
        yield url


def encoded(image):
    image.save(file := io.BytesIO(), "PNG")
    return file.getvalue()


@pytest.mark.parametrize("query", ["red", "rot", "Red picture"])
def test_the_list_holds_what_shows_the_query_and_ends_there(ps, query):
    hits = ps.search(query, limit=200)
    assert set(keys(hits)) == REDS
    assert {hit.reason for hit in hits} == {"model"}
    assert hits[-1].score >= hits.threshold
    assert paged(partial(ps.search, query), 9) == hits


def test_what_is_absent_finds_nothing_but_can_be_ranked(ps):
    assert ps.search("purple") == ps.search("dog") == ps.search("purple picture") == []
    assert len(ps.search("purple", cutoff=None, limit=200)) == sum(COUNTS.values())


def test_the_order_is_that_of_exact_cosine(ps, model, folder):
    hits = paged(partial(ps.search, "blau", cutoff=None), 40)
    loaded = embedding.embedder(model)
    pictures = [painted(next(c for c in COUNTS if c[0] == key[0]), int(key[1:-4])) for key in keys(hits)]
    cosines = unit(loaded.embed(pictures)) @ unit(loaded.embed_texts(["blau"]))[0]
    assert len(hits) == sum(COUNTS.values())
    assert np.diff(cosines).max() < 0.005
    cut = ps.search("blau", cutoff=hits[4].score)
    assert (keys(cut), cut.threshold) == (keys(hits[:5]), pytest.approx(hits[4].score))


def test_filters_exclusions_and_examples_hold(ps):
    assert set(keys(ps.search("rot", where={"owner": "r0"}, limit=99))) == {f"r{n}.png" for n in range(0, 70, 2)}
    assert ps.within({"owner": ["g0", "b1"]}).search("rot") == []
    ps.update("r3.png", tags=["secret"])
    assert set(keys(ps.search("rot -secret", limit=99))) == REDS - {"r3.png"}
    assert {key[0] for key in keys(ps.search("blau -red", cutoff=None, limit=99))} == set("gby")
    assert set(keys(ps.search("rot", like="r1.png", cutoff=None, limit=99))) == REDS - {"r1.png"}


def test_tags_and_pixels_make_one_ranking(ps):
    plain = keys(ps.search("green"))
    ps.update(plain[-1], tags=["green"])
    ps.update("b1.png", tags=["green"])
    ps.add([Picture("no pixels", ["green"]), Picture("titled", title="Green", image=encoded(painted("red", 99)))])
    hits = ps.search("green")
    assert [(hit.key, hit.reason) for hit in hits[:2]] == [("titled", "title"), (plain[-1], "tag")]
    assert keys(hits[2:]) == [*plain[:-1], "no pixels", "b1.png"]
    assert paged(partial(ps.search, "green"), 2) == hits


def test_names_codes_and_literal_syntax_are_not_padded(ps):
    ps.update("y1.png", tags=["Anna", "red_7"])
    for query in ("anna", "red_7", "tag:anna", '"anna"'):
        assert keys(ps.search(query)) == ["y1.png"]
    ps.update("r1.png", tags=["Rot"])  # the model sees it there, but in most other pictures too
    ps.update("b1.png", title="Blau picture")
    assert "model" not in {hit.reason for hit in ps.search("rot")}
    assert keys(ps.search("blau picture")) == ["b1.png"]


def test_only_a_text_that_is_not_stored_needs_the_model_and_only_once(ps, sql, monkeypatch):
    calls, embed = [], embedding.Embedder.embed_texts
    monkeypatch.setattr(
        embedding.Embedder, "embed_texts", lambda self, texts: calls.append(texts) or embed(self, texts)
    )
    assert ps.search("yellow picture", expand=False) == []
    assert sql("SELECT key FROM picsearch.search('Yellows')") == [(key,) for key in keys(ps.search("yellow"))]
    assert calls == []
    for _ in range(2):
        hits = ps.search("yellow  picture")
    assert calls == [["yellow picture"]]
    assert sql("SELECT key FROM picsearch.search('yellow picture')") == []
    found = sql("SELECT key FROM picsearch.search('yellow picture', encoded => %s)", ps.encode("yellow picture"))
    assert found == [(key,) for key in keys(hits)] != []
    with pytest.raises(psycopg.DataError, match="encode"):
        sql("SELECT * FROM picsearch.search('yellow picture', encoded => '{}')")

    ps.update("b1.png", tags=["Rot"])
    calls.clear()
    ps.recompute()
    assert calls == [["Rot"]]
    assert len(sql("SELECT key FROM picsearch.search('rot', max_hits => 99, cutoff => 0.3)")) >= len(REDS)
    ps.remove(["b1.png"])
    ps.recompute()
    ps.recompute(force=True)
    assert sql("SELECT count(*) FROM picsearch.vocabulary WHERE word = 'rot'") == [(0,)]


def test_a_process_without_the_model_finds_stored_words_and_recomputes(url):
    script = f"""
import sys, picsearch
sys.modules["torch"] = None
ps = picsearch.connect({url!r})
print(len(ps.search("green")), len(ps.search("green picture")), "numpy" in sys.modules)
ps.update("g1.png", tags=["new"])
ps.recompute()
print(len(ps.search("green")))
"""
    done = subprocess.run([sys.executable, "-c", script], text=True, capture_output=True, check=True)
    assert done.stdout.split() == ["12", "0", "False", "12"]
    assert "could not store new words" in done.stderr


def test_the_async_client_describes_too(url):
    async def search():
        async with picsearch.connect_async(url) as ps:
            return await ps.search("blau")

    assert len(asyncio.run(search())) == COUNTS["blue"]


def test_things_are_suggested_in_an_untagged_collection(ps):
    assert [item.tag for item in ps.suggest("gree")] == ["green"]
    assert ps.suggest("purp") == ps.suggest("gree", where={"owner": "r0"}) == []
    assert 0 < ps.suggest("gree", where={"owner": "g0"})[0].count <= 6
    best = ps.search("green")[0]
    assert [(item.tag, item.score) for item in ps.suggest_tags(best.key)] == [("green", best.score)]
    ps.update(best.key, tags=["Green"])
    assert ps.suggest_tags(best.key) == []
    assert [item.tag for item in ps.suggest("gree")] == ["Green"]
    assert [item.tag for item in ps.suggest("", 1)] == ["red"]
    assert "red" in [item.tag for item in ps.suggest_tags(ps.search("red")[0].key)]


def test_things_that_are_shown_together_are_similar(ps, sql):
    sql("UPDATE picsearch.vocabulary SET neighbours = '{green, blue}', scores = '{0.5, 0.25}' WHERE word = 'red'")
    assert [(item.tag, item.score) for item in ps.similar_tags("Red")] == [("green", 0.5), ("blue", 0.25)]
    assert [item.tag for item in ps.similar_tags("red", where={"owner": ["r0", "b0"]})] == ["blue"]
    assert ps.similar_tags("red", where={"owner": "b0"}) == []


def test_labelled_queries_are_evaluated(ps, tmp_path):
    rows = [f"{query},{query[0]}{n}.png" for query, count in (("rot", 70), ("green", 12)) for n in range(count)]
    (tmp_path / "queries.csv").write_text("\n".join(["query,key", *rows]))
    result = ps.evaluate(tmp_path / "queries.csv")
    assert (result.queries, result["query"].map.mean, result["query/auto"].f1.mean) == (2, 1, 1)
    assert result["query:literal"].recall.mean == 0
    assert "<svg" in result.as_html()
    assert ps.evaluate({"r1.png": "purple"}, ["query/auto"])["query/auto"].returned == 0
    with pytest.raises(InputError, match="apart"):
        ps.evaluate({"r1.png": "red"}, ["query", "look"])
