"""Completions, related tags, facets and spelling, against brute force."""

import itertools
import re
from collections import Counter
from dataclasses import replace
from random import Random

import psycopg
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import picsearch
from picsearch import Picture

WORDS = ["apple", "apricot", "art", "arch", "ant", "red", "reed", "road", "blue", "boat", "bay", "sea"]
TAGS = [*WORDS, "Apple", "APPLE", "red apple", "Red Apple", "still-art", "sea bay", "c++", "100%", "a_b"]
FILTERS = [None, {"owner": 1}, {"owner": [2, 3]}, {"owner": range(2)}, {"owner": 99}]


def collection(seed, count=120):
    random = Random(seed)
    for number in range(count):
        tags = random.choices(TAGS, [1 / (rank + 2) for rank in range(len(TAGS))], k=random.randint(0, 5))
        tags = list({tag.lower(): tag for tag in tags}.values())
        yield Picture(f"p{number}", tags, attributes={"owner": random.randint(0, 5)})


def passing(pictures, where):
    wanted = where and where["owner"]
    return [
        p for p in pictures if where is None or p.attributes["owner"] in ([wanted] if type(wanted) is int else wanted)
    ]


def tally(pictures):
    """Each tag in its most used spelling, with its count, most used first."""
    spellings = Counter(tag for picture in pictures for tag in picture.tags)
    counts = Counter(tag.lower() for tag in spellings.elements())
    return [
        (min((name for name in spellings if name.lower() == tag), key=lambda name: (-spellings[name], name)), count)
        for tag, count in sorted(counts.items(), key=lambda item: (-item[1], item[0]))
    ]


def pairs(items):
    return [(item.tag, item.count) for item in items]


def stages(ps):
    """The collection before any run, after one, and after later writes."""
    pictures = {picture.key: picture for picture in collection(0)}
    ps.add(pictures.values())
    yield list(pictures.values())
    ps.recompute()
    yield list(pictures.values())
    later = [*collection(1, 20), *(Picture(f"new{n}", ["ant", "azure"], attributes={"owner": 1}) for n in range(50))]
    ps.add(later)
    pictures |= {picture.key: picture for picture in later}
    ps.remove(key for key, picture in pictures.items() if "apricot" in picture.tags)
    yield [picture for picture in pictures.values() if "apricot" not in picture.tags]


def test_suggest_and_facets_equal_brute_force(ps):
    for pictures in stages(ps):
        for where, limit in zip(FILTERS * 2, [2] * len(FILTERS) + [30] * len(FILTERS), strict=True):
            seen = passing(pictures, where)
            for prefix in ["", "a", "AP", "red a", "b", "c+", "%", "_", "1", "zzz"]:
                starts = re.compile(rf"(^|[^a-z0-9]){re.escape(prefix.lower())}" if prefix not in ("%", "_") else "^$")
                expected = [(tag, count) for tag, count in tally(seen) if starts.search(tag.lower())]
                assert pairs(ps.suggest(prefix, limit, where))[: len(expected)] == expected[:limit], (prefix, where)
            for query in ["", "apple", "red -sea", "boat OR bay", "zzz"]:
                keys = {hit.key for hit in ps.search(query, expand=False, limit=1000, where=where)}
                matches = [picture for picture in seen if picture.key in keys or not query]
                found = ps.facets(query, limit, where)
                assert (pairs(found), found.matches, found.sampled) == (tally(matches)[:limit], len(matches), False)


def test_similar_tags_come_from_pictures_that_pass(ps):
    for pictures in stages(ps):
        for where, tag in itertools.product(FILTERS, ["Red", "azure", "apricot"]):
            seen = passing(pictures, where)
            found = ps.similar_tags(tag, 100, where)
            users = [picture for picture in seen if tag.lower() in picture.tags]
            allowed = {name for name, _ in tally(seen) if users and name.lower() != tag.lower()}
            assert len({item.tag.lower() for item in found}) == len(found)
            assert {item.tag for item in found} <= allowed
            assert {name.lower() for name, _ in tally(users)} - {tag.lower()} <= {item.tag.lower() for item in found}
            assert [item.score for item in found] == sorted((item.score for item in found), reverse=True)
            assert ps.similar_tags(tag, 3, where) == found[:3]


def test_similar_tags_start_with_the_stored_list(ps, sql):
    ps.add(collection(0))
    ps.recompute()
    stored = sql("SELECT similar_tag, score FROM picsearch.similar_tags WHERE tag = 'red' ORDER BY rank LIMIT 5")
    assert sql("SELECT * FROM picsearch.similar_tags('red', 5)") == stored != []


def test_a_tag_with_two_terms_counts_once(ps, url):
    with psycopg.connect(url) as first:  # neither writer sees the other's new term
        picsearch.connect(first).add([Picture("a", ["owl"])])
        ps.add([Picture("b", ["owl"])])
    assert pairs(ps.suggest("o")) == pairs(ps.facets()) == [("owl", 2)]


def test_facets_of_an_attribute(ps):
    values = [["a", "b", "a"], "a", 7, "7", None]
    ps.add([Picture(f"p{n}", ["x"], attributes={"kind": value}) for n, value in enumerate(values)] + [Picture("bare")])
    assert pairs(ps.facets("x", attribute="kind")) == [("7", 2), ("a", 2), ("b", 1)]
    none = ps.facets(attribute="other")
    assert (none, none.matches) == ([], 6)


def test_many_matches_are_sampled_evenly(ps):
    ps.add(Picture(f"p{n:04}", ["all", f"third{n % 3}", f"half{n // 3750}"]) for n in range(7500))
    for query in ("all", ""):
        found = ps.facets(query)
        assert (found.matches, found.sampled) == (7500, True)
        expected = {"all": 7500, "half0": 3750, "half1": 3750, "third0": 2500, "third1": 2500, "third2": 2500}
        assert dict(pairs(found)) == pytest.approx(expected, rel=0.08)


def test_facets_of_many_tags_add_up_their_spellings(ps):
    random = Random(0)
    cases = [str.lower, str.upper, str.title]
    pictures = [
        Picture(f"p{n}", [random.choice(cases[: 1 + 2 * (tag % 9 == 0)])(f"tag{tag}") for tag in tags])
        for n, tags in enumerate(random.sample(range(500), 12) for _ in range(600))
    ]
    ps.add(pictures)
    for limit in (1, 20, 600):
        assert pairs(ps.facets(limit=limit)) == tally(pictures)[:limit]


def test_suggest_under_a_broad_filter(ps):
    pictures = [replace(picture, attributes={"owner": n % 9 // 8}) for n, picture in enumerate(collection(2, 3600))]
    ps.add(pictures)
    ps.recompute(top=1)
    expected = [(tag, count) for tag, count in tally(passing(pictures, {"owner": 0})) if re.search("(^|[ _])b", tag)]
    for limit in (1, 10):
        assert pairs(ps.suggest("b", limit, {"owner": 0}))[: len(expected)] == expected[:limit]


def test_suggest_tags_offers_what_the_neighbours_have(ps):
    ps.add(Picture(f"p{n}", ["sea", "boat", f"Sail{n % 2}"], attributes={"owner": n % 2}) for n in range(9))
    ps.add([Picture("q", ["SEA", "boat"], attributes={"owner": 1}), Picture("far", ["desert"]), Picture("bare")])
    assert [item.tag for item in ps.suggest_tags("q")] == ["Sail0", "Sail1"]
    assert ps.suggest_tags("q", where={"owner": 1}) == [picsearch.TagScore("Sail1", 1.0)]
    assert ps.suggest_tags("bare") == []
    with pytest.raises(picsearch.NotFound):
        ps.suggest_tags("q", where={"owner": 0})


def test_suggest_tags_leaves_out_what_only_strangers_have(ps):
    ps.add(Picture(f"p{n}", ["sea", "boat", "sail"]) for n in range(3))
    ps.add([Picture("q", ["sea", "boat"]), Picture("stranger", ["sea", "gull", "pier", "sun"])])
    assert [item.tag for item in ps.suggest_tags("q")] == ["sail"]


def test_suggest_tags_for_an_untagged_photo(ps, sample_manifest):
    photos = sorted(sample_manifest.parent.glob("*.jpg"))[::6]
    ps.add(Picture(photo.stem, [photo.stem.partition("-")[0]], image=photo) for photo in photos)
    ps.add([Picture("untagged", image=photos[0])])
    assert ps.suggest_tags("untagged")[0].tag == photos[0].stem.partition("-")[0]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        (
            '"golden  brdige" OR elefant -appel -"red appel" of 1999',
            '"golden  bridge" OR elephant -appel -"red appel" of 1999',
        ),
        ("Golden-Brigde!", "Golden-bridge!"),
        ("buildng", "building"),
        ("lighthuose", "lighthouse"),
        ("кошко", "кошка"),
        ("bridges", None),
        ("qwertyuiop", None),
        ("'; \\ \0 %", None),
        ("", None),
    ],
)
def test_did_you_mean_keeps_the_syntax(ps, query, expected):
    ps.add([Picture("a", ["Golden Bridge", "elephant", "apple", "building", "кошка", "1998"], title="A lighthouse")])
    assert ps.did_you_mean(query) == expected


def test_did_you_mean_knows_only_pictures_that_pass(ps):
    ps.add([Picture("a", ["horse"], attributes={"owner": 1}), Picture("b", ["house"], attributes={"owner": 2})])
    for where in ({"owner": 1}, {"owner": range(2)}):
        assert ps.search("housse", where=where).did_you_mean is None
        assert ps.search("horrse", where=where).did_you_mean == ps.did_you_mean("hoqse", where) == "horse"
        assert ps.did_you_mean("mouse", where) is None
    ps.remove(["a"])
    assert ps.did_you_mean("hoqse") == "house"


def test_did_you_mean_offers_no_inflection_that_the_filter_hides(ps):
    ps.add([Picture("a", ["horse"], attributes={"owner": 1}), Picture("b", ["horses"], attributes={"owner": 2})])
    assert ps.did_you_mean("horsse", {"owner": 1}) == "horse"
    assert ps.did_you_mean("horsess", {"owner": 1}) is None


def test_any_text_is_valid(ps):
    ps.add(collection(0, 10))

    @settings(max_examples=40)
    @given(st.text() | st.text("a '\"\\:*&|!-’“"))
    def check(text):
        assert all(item.count > 0 for item in [*ps.suggest(text), *ps.facets(text)])
        assert all(item.score > 0 for item in ps.similar_tags(text))
        assert ps.did_you_mean(text) != text

    check()


@pytest.mark.parametrize("call", ["suggest", "similar_tags", "suggest_tags", "facets"])
def test_a_bad_limit_is_refused(ps, call):
    ps.add([Picture("a", ["a"])])
    with pytest.raises(picsearch.InputError, match="limit"):
        getattr(ps, call)("a", limit=0)
