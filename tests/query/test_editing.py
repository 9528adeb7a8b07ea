"""A write changes only what it names."""

from datetime import datetime
from uuid import UUID

import numpy as np
import psycopg
import pytest

from picsearch import KEEP, InputError, NotFound, Picture
from tests.support.queries import keys, png


@pytest.fixture
def pair(ps):
    ps.add(
        [
            Picture("a", ["Café", "sea"], "Dawn", "Early", attributes={"owner": 7, "year": 1950}),
            Picture("b", ["cafe", "bar"], attributes={"owner": 8}, hierarchies=[["places", "cafe"]]),
        ]
    )


def test_retagging_keeps_the_pixels_and_the_embedding_until_each_is_taken_away(ps):
    ps.add([Picture("p", ["old"], image=png(1), embedding=[1, 2])])
    ps.add([Picture("p", ["new"])])
    assert (ps.get("p").image, ps.get("p").embedding) == (KEEP, [1, 2])
    ps.add([Picture("p", image=png(2))])
    assert (ps.get("p").image, ps.get("p").embedding) == (KEEP, [1, 2])
    ps.add([Picture("p", embedding=None)])
    assert (ps.get("p").image, ps.get("p").embedding) == (KEEP, None)
    ps.add([Picture("p", image=None, embedding=[3, 4])])
    assert (ps.get("p").image, ps.get("p").embedding) == (None, [3, 4])


def test_update(ps, pair):
    assert ps.update("a", add_tags=["sky", "SEA"], remove_tags=["CAFE"], attributes={"year": None, "public": True})
    assert ps.get("a") == Picture("a", ["sea", "sky"], "Dawn", "Early", attributes={"owner": 7, "public": True})
    assert ps.update("a", tags=["x"], title=None)
    assert ps.get("a") == Picture("a", ["x"], None, "Early", attributes={"owner": 7, "public": True})
    assert not ps.update("a", tags=["x"])
    assert keys(ps.search("x")) == keys(ps.browse(where={"public": True})) == ["a"]
    assert ps.search("dawn") == ps.browse(where={"year": 1950}) == []
    with pytest.raises(NotFound):
        ps.update("unknown", title="x")


@pytest.mark.parametrize(
    "edits",
    [
        '[{"key": "a", "title": "New"}, {"key": "unknown"}]',
        '[{"key": "a", "title": "New"}, {"key": "a"}]',
        '[{"key": "a", "title": "New", "tag": "x"}]',
        '[{"key": "a", "title": "New", "add_tags": "x"}]',
        '[{"key": "a", "title": "New", "attributes": [1]}]',
        '{"key": "a", "title": "New"}',
    ],
)
def test_a_refused_update_in_sql_changes_nothing(ps, sql, pair, edits):
    with pytest.raises((psycopg.errors.InvalidParameterValue, psycopg.errors.NoDataFound)):
        sql("SELECT picsearch.update(%s)", edits)
    assert ps.get("a").title == "Dawn"


def test_an_edit_uses_no_id_and_an_attribute_rewrites_no_link(ps, sql, pair):
    links = sql("SELECT xmin::text, * FROM picsearch.links")
    for year in range(5):
        ps.update("a", attributes={"year": year})
        ps.add([Picture("a", ["Café", "sea"], "Dawn", "Early")])
    assert sql("SELECT xmin::text, * FROM picsearch.links") == links
    ps.add([Picture("b", ["other"]), Picture("c")])
    assert sql("SELECT max(id) FROM picsearch.pictures") == [(3,)]


def test_rename_tag_renames_or_merges_every_spelling(ps, pair):
    assert ps.rename_tag("CAFE", "bar", where={"owner": 8}) == 1
    assert (ps.get("b").tags, ps.get("b").hierarchies) == (["bar"], (("places", "bar"),))
    assert ps.rename_tag("cafe", "Coffee house") == 1
    assert ps.get("a").tags == ["Coffee house", "sea"]
    assert ps.rename_tag("unknown", "x") == 0
    with pytest.raises(InputError):
        ps.rename_tag("sea", " ")


def test_remove_by_filter(ps, pair):
    for nothing in ({}, {"where": {}}, {"where": {"$and": []}}, {"where": {"$or": [{}]}}):
        with pytest.raises(InputError):
            ps.remove(**nothing)
    assert ps.remove(["a"], where={"owner": 8}) == ps.remove([]) == 0
    assert ps.remove(where={"owner": 8}) == 1
    assert keys(ps.browse()) == ["a"]


def test_numbers_and_uuids_are_keys(ps):
    ps.add([Picture(7), Picture(np.int64(8)), Picture(UUID(int=1))])
    assert keys(ps.browse(where={"$key": [7, UUID(int=1)]})) == [str(UUID(int=1)), "7"]
    assert ps.update(8, title="Eight")
    assert ps.get(8).key == "8"
    assert ps.remove([7, UUID(int=1)]) == 2


def test_numpy_values_are_their_values(ps):
    given = [np.int64(7), np.bool_(True), np.float32(0.5), np.array([1, 2]), np.datetime64("2020-03-14T10:00", "ns")]
    ps.add([Picture("p", attributes=dict(zip("abcde", given, strict=True))), Picture("none")])
    assert ps.get("p").attributes == {
        "a": 7,
        "b": True,
        "c": 0.5,
        "d": [1, 2],
        "e": datetime(2020, 3, 14, 10).isoformat(),
    }
    assert keys(ps.browse(where=dict(zip("abcde", given, strict=True)))) == ["p"]


@pytest.mark.parametrize(
    "wanted", [np.nan, [np.nan], {"min": np.float32("inf")}, np.array([np.nan]), np.datetime64("NaT")]
)
def test_a_filter_refuses_what_is_no_value(ps, wanted):
    with pytest.raises(InputError):
        ps.browse(where={"$or": [{"a": wanted}]})
