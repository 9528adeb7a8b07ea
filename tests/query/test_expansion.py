"""Expansion and expanded search: by tags, by look, by a thesaurus and by hierarchies."""

from dataclasses import replace
from functools import partial
from random import Random

import numpy as np
import psycopg
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit

import picsearch
from picsearch import InputError, Picture
from picsearch.database.schema import FILES
from tests.support.queries import keys, paged, png, rows_read, tagged


def add(ps, **tags):
    ps.add([Picture(key, text.split(";")) for key, text in tags.items()])


def sources(ps, keyword, **options):
    return {item.tag: item.source for item in ps.expand(keyword, **options)}


@pytest.fixture
def teach(ps, tmp_path):
    def teach(*pairs):
        path = tmp_path / "thesaurus.csv"
        path.write_text("\n".join(["broader,narrower", *pairs]))
        return ps.import_thesaurus(path)

    return teach


@pytest.fixture
def shore(ps):
    add(ps, a="Beach;Sand", b="beach;Sand;sea", c="Sand;dune", d="sea;boat", e="city", f="Sand;North Sea", g="sand;car")
    ps.recompute()
    return ps


def test_a_small_collection_expands_without_pixels(shore):
    assert sources(shore, "beach") == {"Sand": "tags", "sea": "tags"}
    hits = shore.search("beach", cutoff=None)
    assert set(keys(hits[:2])) == {"a", "b"}
    assert {hit.key: (hit.reason, hit.via) for hit in hits[2:]} == {
        "c": ("expansion", ["Sand"]),
        "f": ("expansion", ["Sand"]),
        "g": ("expansion", ["sand"]),
        "d": ("expansion", ["sea"]),
    }
    assert all(0 < hit.score < 0.1 for hit in hits[2:])
    assert len(shore.search("beach", expand=False)) == 2
    assert 2 < len(cut := shore.search("beach")) < len(hits)
    assert cut == hits[: len(cut)]


def test_a_name_that_one_picture_has_gives_one_hit(ps):
    ps.add(Picture(str(n), [f"place{n % 10}", f"year{n % 5}", *["Ottilie"] * (n == 0)]) for n in range(100))
    ps.recompute()
    assert keys(ps.search("ottilie")) == ["0"]
    assert len(ps.search("ottilie", cutoff=None)) == 20


@pytest.mark.parametrize("new", [1, 240])  # beside the stored hits, and too many for that
def test_related_pictures_end_where_they_stop_being_about_the_query(ps, new):
    menu = {"cake;icing;food": 30, "icing;food": 10, "cake;food;table": 5, "soup;food;table": 60, "car": 100}
    ps.add(Picture(f"{tags}-{n}", tags.split(";")) for tags, count in menu.items() for n in range(count))
    ps.recompute()
    ps.add(Picture(f"new-{n}", ["icing", "food"]) for n in range(new))

    def found(**options):
        return {key.partition("-")[0] for key in keys(ps.search("cake", limit=500, **options))}

    assert found() == {"cake;icing;food", "cake;food;table", "icing;food", "new"}
    assert len(ps.search("cake", limit=500)) == 45 + new
    assert found(cutoff=None) - found() == {"soup;food;table"}


def test_an_inflected_word_expands_through_its_tag(shore):
    assert shore.expand("BÉACHES") == shore.expand("beach")
    assert set(keys(shore.search("beaches"))) == set(keys(shore.search("beach")))


def test_a_tag_of_several_words_expands_as_one(shore):
    assert {"a", "c"} <= set(keys(shore.search("north sea", cutoff=None)))


def test_each_clause_is_met_and_an_excluded_word_stays_excluded(shore):
    def related(query):
        return {hit.key for hit in shore.search(query, cutoff=None) if hit.reason == "expansion"}

    assert related("beach city") == related("beach nothing") == set()
    assert related("beach boat") == {"b", "d"}
    assert related("beach -sea -dune") == {"g"}


def test_a_removed_picture_and_its_tags_are_gone_at_once(shore):
    shore.remove(["b", "d"])
    assert sources(shore, "beach") == {"Sand": "tags"}
    assert "d" not in keys(shore.search("beach", cutoff=None))


@pytest.mark.parametrize("count", [0, 1, 12])
@pytest.mark.parametrize("tags", [[], ["only"]])
def test_a_collection_with_nothing_to_expand(ps, count, tags):
    ps.add(Picture(str(n), tags, image=png(n)) for n in range(count))
    ps.recompute()
    assert ps.expand("only") == []
    assert len(ps.search("only")) == count * len(tags)


@pytest.mark.parametrize("keyword", ["", " ", "%", "'\"\\", "a\0b", "-", "unknown"])
def test_any_text_is_a_keyword(shore, keyword):
    assert shore.expand(keyword) == []


@pytest.mark.parametrize("options", [{"limit": 0}, {"source": "guess"}, {"keyword": 7}, {"keyword": "a" * 2001}])
def test_bad_arguments_are_refused(ps, options):
    with pytest.raises(InputError):
        ps.expand(**{"keyword": "beach"} | options)


def test_untagged_pictures_are_found_by_their_look(ps):
    random = np.random.default_rng(0)
    centres = random.normal(size=(8, 64))
    ps.add(
        Picture(
            f"{kind}-{n}",
            [f"kind{kind}"] * (n > 0),
            embedding=centre + 0.2 * random.normal(size=64),
            attributes={"n": n},
        )
        for kind, centre in enumerate(centres)
        for n in range(10)
    )
    ps.recompute()
    assert [(hit.key, hit.via) for hit in ps.search("kind3") if hit.reason == "look"] == [("3-0", None)]
    assert keys(ps.search("kind3", where={"n": 0})) == []
    assert keys(ps.search("kind3", where={"n": [0, 1]})) == ["3-1", "3-0"]


def test_the_rank_score_method_names_what_a_keyword_looks_like(sample):
    items = sample.expand("lemon", source="look")
    assert {item.source for item in items} == {"look"}
    assert {"yellow", "citrus"} <= {item.tag for item in items}
    assert [item.score for item in items] == sorted((item.score for item in items), reverse=True)


def test_a_thesaurus_works_at_once_and_for_later_tags(ps, teach):
    add(ps, a="Poodles", b="dog", c="animation", d="cat")
    assert teach("Animal,dog", "dog,poodle", "animal,owl") == 3
    add(ps, e="owl")
    assert {hit.key: hit.via for hit in ps.search("animals") if hit.reason == "expansion"} == {
        "a": ["Poodles"],
        "b": ["dog"],
        "e": ["owl"],
    }
    assert sources(ps, "dog") == {"Poodles": "hyponym", "Animal": "hypernym"}
    assert sources(ps, "animation") == {}
    assert keys(ps.search("animals -dog -animation -owl")) == ["a"]


def test_an_import_is_repeatable_and_all_or_nothing(ps, teach, sql):
    add(ps, a="dog", b="cat")
    teach("animal,dog", "dog,animal")
    before = sql("SELECT * FROM picsearch.thesaurus ORDER BY 1"), sql("SELECT * FROM picsearch.kinds ORDER BY 1, 2")
    teach("animal,dog", "dog,animal")
    with pytest.raises(InputError, match="250 characters"):
        teach("animal,cat", "animal," + "x" * 251)
    after = sql("SELECT * FROM picsearch.thesaurus ORDER BY 1"), sql("SELECT * FROM picsearch.kinds ORDER BY 1, 2")
    assert after == before
    assert keys(ps.search("animal")) == ["a"]


def test_a_thesaurus_can_be_taken_back(ps, teach):
    add(ps, a="dog")
    teach("animal,dog", "animal,cat")
    assert (ps.clear_thesaurus(), ps.clear_thesaurus()) == (2, 0)
    add(ps, b="cat")
    assert ps.search("animal") == ps.expand("dog") == []


SAME = "horse horses,berry berries,box boxes,glass glasses,tomato tomatoes,bus buses,pie pies,cookie cookies,day days"
OTHER = "cane can,plane plan,animal animation,box boxing,prince princess,bakery baker,bass base,rose roe"


def test_a_noun_is_one_with_its_plural_alone(sql):
    for pairs, same in (SAME, True), (OTHER, False):
        for pair in pairs.split(","):
            assert sql("SELECT picsearch._noun(%s) = picsearch._noun(%s)", *pair.split()) == [(same,)], pair


def test_nouns_as_the_release_stored_them_are_kept(ps, sql):
    stored = {"poodles": "poodl/poodl", "agency": "agenc/agenc", "glass": "glass/gla", "sea horse": "sea hors/sea hor"}
    ps.add(Picture(word, [word]) for word in [*stored, "poodle", "gla"])
    sql("INSERT INTO picsearch.thesaurus SELECT unnest(%s::text[]), 'thing/thing', 'Things'", list(stored.values()))
    sql((FILES / "alembic/versions/0002/backfill/thesaurus.sql").read_text())
    assert set(keys(ps.search("thing"))) == {*stored, "poodle"}


def test_hypernyms_lie_beyond_the_cutoff(ps, teach):
    add(ps, a="poodle", b="dog", c="cat")
    teach("dog,poodle")
    assert keys(ps.search("poodle")) == ["a"]
    assert keys(ps.search("poodle", cutoff=None)) == ["a", "b"]


def test_every_picture_under_a_word_of_the_thesaurus_can_be_reached(ps, teach):
    birds = [Picture(f"{n:04}", [f"bird{n % 7}", *["red"] * (n >= 1200)]) for n in range(1500)]
    ps.add([*birds, Picture("car", ["car", "red"])])
    teach(*(f"wild life,bird{n}" for n in range(7)), "fowl,wild life")
    assert keys(paged(partial(ps.search, "wild life"), 400)) == keys(birds)
    assert keys(paged(partial(ps.search, "red fowl"), 70)) == keys(birds[1200:])


def test_a_parent_keyword_finds_and_excludes_only_its_own_pictures(ps):
    ps.add(
        [
            Picture("party", ["2024"], hierarchies=[["Birthdays", "2024"]]),
            Picture("island", ["2024", "boat"], hierarchies=[["Travel", "Skye", "2024"]]),
        ]
    )
    ps.recompute()
    assert keys(ps.search("birthdays", cutoff=None)) == ["party"]
    assert ps.search("boat -travel") == []
    assert sources(ps, "birthday") == {"2024": "hyponym"}


def test_rows_grow_no_faster_than_hierarchies(ps, sql):
    paths = [[f"w{path}x{level}" for level in range(30)] for path in range(300)]
    ps.add([Picture("deep", ["leaf"], hierarchies=[*paths, ["\U0001d11e" * 250, "\ufdfa" * 250, "leaf"]])])
    tables = sql("SELECT tablename FROM pg_tables WHERE schemaname = 'picsearch'")
    assert sum(sql(f"SELECT count(*) FROM picsearch.{table}")[0][0] for (table,) in tables) < 3 * 30 * len(paths)
    assert keys(ps.search("w7x7")) == ["deep"]


def test_every_descendant_of_a_parent_keyword_is_found_before_any_run(ps):
    birds = [
        Picture(f"{n:04}", [f"bird{n % 7}"], hierarchies=[["Wild Life", "Birds", f"bird{n % 7}"]]) for n in range(1500)
    ]
    ps.add([*birds, Picture("car", ["car"]), Picture("literal", ["wild life", "bird1"])])
    assert keys(paged(partial(ps.search, "wild life"), 400)) == ["literal", *keys(birds)]
    assert sources(ps, "bird3") == {"Birds": "hypernym", "wild life": "hypernym"}


def test_a_hierarchy_obeys_the_filter(ps):
    ps.add(
        [
            Picture("theirs", ["falcon"], hierarchies=[["secret", "falcon"]], attributes={"owner": 1}),
            Picture("ours", ["falcon"], attributes={"owner": 2}),
        ]
    )
    assert sources(ps, "falcon", where={"owner": 1}) == {"secret": "hypernym"}
    assert ps.expand("falcon", where={"owner": 2}) == ps.expand("secret", where={"owner": 2}) == []
    assert ps.search("secret", where={"owner": 2}) == []


WORDS = ["ant", "bee", "cow", "doe", "elk", "fox", "gnu", "hen"]
UNDER = {"insect": {"ant", "bee"}, "deer": {"doe", "elk"}, "cow": {"gnu"}}


def test_expanded_search_against_its_definition(ps, teach, sql):
    random = Random(0)
    tags = {f"{n:02}": set(random.sample(WORDS[: 6 + 2 * (n % 2)], random.randint(1, 3))) for n in range(60)}
    ps.add(Picture(key, sorted(own), attributes={"odd": int(key) % 2}) for key, own in tags.items())
    teach(*(f"{broader},{narrower}" for broader in UNDER for narrower in UNDER[broader]))
    ps.recompute()
    words = st.sampled_from([*WORDS, "insect", "deer"])
    [((a, b, c, _),)] = sql("SELECT statistics -> 'expansion' FROM picsearch.run_log")
    stored = sql(
        "SELECT tag, cutoff, name, weight FROM picsearch.expansions, unnest(ids, weights) _ (id, weight) "
        "JOIN picsearch.terms USING (id)"
    )

    def chance(word, own, where, cutoff):
        rows = [row for row in stored if row[0] == word and row[2] in own and not (where and word in WORDS[6:])]
        hypernyms = [0.02 for above in own if word in UNDER.get(above, ()) and cutoff is None]
        evidence = max([sum(weight for *_, weight in rows), *hypernyms])
        value = evidence and expit(a + b * np.log(evidence + 0.01) + c * np.log(len(own)))
        return value if cutoff is None or not rows or value >= rows[0][1] else 0

    @settings(max_examples=60)
    @given(
        st.sets(words, min_size=1, max_size=3),
        st.sets(words, max_size=1),
        st.sampled_from([None, {"odd": 0}, {"odd": {"max": 0}}]),
        st.integers(3, 20),
        st.sampled_from(["auto", None]),
    )
    def check(wanted, excluded, where, limit, cutoff):
        query = " ".join([*sorted(wanted), *(f"-{word}" for word in excluded)])
        passing = {key: own for key, own in tags.items() if not (where and int(key) % 2) and not own & excluded}
        literal = {key for key, own in passing.items() if wanted <= own}
        below = {key for key, own in passing.items() if all(own & {w, *UNDER.get(w, ())} for w in wanted)}
        leads = {word: {word, *sources(ps, word, where=where)} for word in wanted}

        hits = ps.search(query, limit=100, where=where, cutoff=cutoff)
        assert paged(partial(ps.search, query, where=where, cutoff=cutoff), limit) == hits
        hits = [hit for hit in hits if hit.reason != "partial"]
        assert hits == sorted(hits, key=lambda hit: (-hit.score, hit.key))
        assert len(set(keys(hits))) == len(hits)
        assert set(keys(hits[: len(literal)])) == literal
        assert set(keys(hits[: len(below)])) == below
        if len(wanted) == 1:
            chances = {key: chance(min(wanted), own, where, cutoff) for key, own in passing.items() if key not in below}
            found = {hit.key: 32 * hit.score for hit in hits[len(below) :]}
            assert found == pytest.approx({key: value for key, value in chances.items() if value}, abs=1e-5)
        for hit in hits[len(literal) :]:
            assert hit.via
            assert set(hit.via) <= passing[hit.key]
            assert all(passing[hit.key] & lead for lead in leads.values())

    check()
    assert ps.search("hen", where={"odd": 0}) == ps.expand("hen", where={"odd": 0}) == []


def test_a_rare_word_or_a_parent_reads_few_rows_of_a_large_collection(ps, url):
    ps.add(replace(picture, hierarchies=[["all", picture.tags[0]]]) for picture in tagged(6000, vocabulary=8))
    ps.add(Picture(f"rare{n}", ["rare", "w0", "w1", "scarce"][n // 6 :]) for n in range(12))
    ps.recompute()
    with psycopg.connect(url) as connection, picsearch.connect(connection) as reader:
        for word, hits in ("rare", 12), ("all", 20):
            assert len(reader.search(word)) == hits
            assert rows_read(connection, partial(reader.search, word)) < 3000
