"""Sorted lists, counts and facets, against a plain Python oracle."""

from collections import Counter
from datetime import date
from functools import partial

import psycopg
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import picsearch
from picsearch import InputError, Picture
from tests.support.filters import filters, instant, is_number, listed, passes, varied
from tests.support.queries import keys, paged, rows_read, tagged

PICTURES = varied(80)
queries = st.sampled_from(["", "sea", "red OR town"])
WORDS = {"sea": {"sea"}, "red OR town": {"red", "Red", "old town"}}


@pytest.fixture(params=[2000, 3], ids=["listed", "scanned"])
def filled(request, ps, sql):
    few = "CREATE OR REPLACE FUNCTION picsearch._few_pictures() RETURNS integer LANGUAGE sql IMMUTABLE RETURN {}"
    sql(few.format(request.param))
    ps.add(PICTURES)


def matching(query, where):
    return [p for p in PICTURES if passes(p, where) and (not query or WORDS[query] & set(p.tags))]


def in_order(pictures, sort):
    def value(picture):
        match [*listed(picture.attributes.get(sort.lstrip("-"))), None][0]:
            case None | list():
                return None
            case first if instant(first):
                return 0, instant(first)
            case first if is_number(first):
                return 1, float(first)
            case first:
                return 2, str(first).lower() if isinstance(first, bool) else first[:200]

    by_key = sorted(pictures, key=lambda picture: picture.key)
    return sorted(filter(value, by_key), key=value, reverse=sort[0] == "-") + [p for p in by_key if not value(p)]


def test_pages_follow_the_order(ps, filled):
    @settings(max_examples=50)
    @given(
        queries,
        st.just({}) | filters,
        st.sampled_from(["any", "number", "time", "none"]),
        st.booleans(),
        st.integers(5, 30),
    )
    def check(query, where, name, descending, limit):
        sort = "-" * descending + name
        call = partial(ps.search, query, expand=False) if query else ps.browse
        expected = keys(in_order(matching(query, where), sort))
        assert keys(paged(partial(call, where=where, sort=sort), limit)) == expected
        assert ps.count(query, where) == len(expected)

    check()


def test_a_facets_count_is_the_number_of_results_after_clicking_it(ps, filled):
    @settings(max_examples=6)
    @given(queries, st.just({}) | filters)
    def check(query, where):
        ranges = {"number": [0, 7], "time": [date(2021, 7, 4), "2021-07-04T12:00+02:00", date(2021, 7, 5)]}
        found = ps.facets(query, 100, where, ["$tag", "any", "number", "time"], ranges=ranges)
        assert [facet.tag for facet in found["number"]] == ["..0", "0..7", "7.."]
        for facets in found.values():
            assert facets.matches == len(matching(query, where))
            for facet in facets:
                assert ps.count(query, {"$and": [where, facet.where]}) == facet.count
        tags = Counter(tag for p in matching(query, where) for tag in {tag.lower() for tag in p.tags})
        assert {facet.tag.lower(): facet.count for facet in found["$tag"]} == tags

    check()


def test_a_sorted_search_keeps_its_scores_and_still_mends_a_typo(ps):
    ps.add([Picture("a", ["sunset"], attributes={"n": 2}), Picture("b", ["sunset", "sea"], attributes={"n": 1})])
    for query in ("sunset", "sunest", "suns"):
        plain, ordered = ps.search(query), ps.search(query, sort="n")
        assert keys(ordered) == ["b", "a"]
        assert (ordered, ordered.did_you_mean) == (
            sorted(plain, key=lambda hit: hit.attributes["n"]),
            plain.did_you_mean,
        )


def test_a_first_page_reads_few_rows(ps, url):
    ps.add(tagged(6000))
    with psycopg.connect(url) as connection:
        client = picsearch.connect(connection)
        for sort in ("year", "-year", "-owner"):
            assert rows_read(connection, partial(client.browse, sort=sort)) < 200
        assert rows_read(connection, partial(client.browse, where={"year": 1950}, sort="owner")) < 400


def test_large_facets_are_sampled_unless_exact(ps):
    pictures = tagged(6000)
    ps.add(pictures)
    owners = Counter(str(picture.attributes["owner"]) for picture in pictures)
    assert ps.facets(attribute="owner").sampled
    exact = ps.facets(attribute=["owner", "year"], ranges={"year": [1950]}, exact=True)
    assert not exact["owner"].sampled
    assert {facet.tag: facet.count for facet in exact["owner"]} == owners
    assert exact["year"][0].count == sum(picture.attributes["year"] < 1950 for picture in pictures)


def test_facets_of_a_re_ranking_count_its_list(ps):
    ps.add(tagged(300))
    ps.recompute()
    for query, hits in [("w1", ps.search("w1", like="p00001", limit=999)), ("", ps.similar("p00001", limit=999))]:
        facets = ps.facets(query, attribute="owner", like="p00001")
        assert {facet.tag: facet.count for facet in facets} == Counter(str(hit.attributes["owner"]) for hit in hits)
        assert 0 < facets.matches == len(hits) < 299


@pytest.mark.parametrize(
    "call",
    [
        lambda ps: ps.browse(sort="-"),
        lambda ps: ps.browse(sort="a", cursor="12-ab"),
        lambda ps: ps.search("x", like="p", sort="a"),
        lambda ps: ps.facets(attribute="a", ranges=[2, 1]),
        lambda ps: ps.facets(attribute="a", ranges=[]),
        lambda ps: ps.facets(attribute="a", ranges=[1, "b"]),
        lambda ps: ps.facets(ranges=[1]),
        lambda ps: ps.facets(attribute="$key"),
    ],
)
def test_refusals(ps, call):
    ps.add([Picture("p", ["x"])])
    with pytest.raises(InputError):
        call(ps)
