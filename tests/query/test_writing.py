"""add, get and remove, and the TF-IDF view over what they wrote."""

import math
from collections import Counter
from dataclasses import replace
from datetime import date

import psycopg
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from picsearch import KEEP, InputError, NotFound, Picture, UnreadablePicture
from tests.support.queries import keys, png

text = st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0"), min_size=1, max_size=12)
key = st.sampled_from("abcde")
write = st.tuples(key, st.none() | st.lists(st.sampled_from(["x", "X", "é", "e", "y z", "q"]), max_size=4))


@settings(max_examples=25)
@given(st.lists(write, max_size=10))
def test_tfidf_follows_its_definition_through_any_writes(ps, sql, writes):
    ps.remove(["a", "b", "c", "d", "e"])
    tags = {}
    for key, given_tags in writes:
        if given_tags is None:
            assert ps.remove([key]) == (tags.pop(key, None) is not None)
        else:
            ps.add([Picture(key, given_tags, title="x q words")])
            tags[key] = {tag.lower().replace("é", "e") for tag in given_tags}
    counts = Counter(tag for own in tags.values() for tag in own)
    expected = {
        (key, tag): (1 / len(own), math.log(len(tags) / counts[tag])) for key, own in tags.items() for tag in own
    }
    rows = sql("SELECT picture, picsearch.fold(tag), tf, idf, tfidf FROM picsearch.tfidf")
    assert sorted(row[:2] for row in rows) == sorted(expected)
    for key, tag, tf, idf, tfidf in rows:
        assert (tf, idf, tfidf) == pytest.approx((*expected[key, tag], math.prod(expected[key, tag])))


@settings(max_examples=60)
@given(text, text.map(str.strip).filter(lambda tag: any(c.isalnum() for c in tag)), text)
def test_any_text_is_kept_and_found(ps, key, tag, title):
    picture = Picture(key, [tag], title, title, attributes={title: title})
    ps.add([picture])
    assert ps.get(key) == picture
    assert keys(ps.search(tag, where={title: title})) == [key]
    ps.search(title)
    ps.remove([key])


def test_add_replaces_by_key(ps, sql):
    ps.add([Picture("p", ["old"], "Old", image=png(1), attributes={"a": 1}, embedding=[1, 2])])
    ps.add(
        [
            Picture("p", ["first"]),
            Picture("p", [" New ", "New", ""], image=None, attributes={"day": date(2020, 1, 2)}, embedding=None),
        ]
    )
    assert ps.get("p") == Picture("p", ["New"], attributes={"day": "2020-01-02"})
    assert ps.search("old") == sql("SELECT * FROM picsearch.picture_hashes") == []


def test_a_picture_from_get_can_be_added_again_without_losing_its_look(ps, sql):
    ps.add([Picture("p", ["old"], image=png(1), embedding=[0.5, 2], hierarchies=[["things", "old"]])])
    before = sql("SELECT * FROM picsearch.picture_hashes")
    picture = replace(ps.get("p"), tags=["new"])
    ps.add([picture])
    assert (
        ps.get("p")
        == picture
        == Picture("p", ["new"], image=KEEP, embedding=[0.5, 2], hierarchies=(("things", "old"),))
    )
    ps.add([Picture("p", image=KEEP)])
    assert ps.get("p").embedding == [0.5, 2]
    assert sql("SELECT * FROM picsearch.picture_hashes") == before


def test_adding_the_same_again_changes_nothing(ps):
    pictures = [Picture("p", ["a"], image=png(1)), Picture("q", ["b"], embedding=[1, 2])]
    ps.add(pictures)
    ps.recompute()
    ps.add(pictures)
    assert ps.status().changes == {}


@pytest.mark.parametrize(
    ("picture", "error"),
    [
        (Picture(""), InputError),
        (Picture(7.5), InputError),
        (Picture("k" * 1001), InputError),
        (Picture("k", "one tag"), InputError),
        (Picture("k", ["t" * 251]), InputError),
        (Picture("k", [f"t{n}" for n in range(10_001)]), InputError),
        (Picture("k", ["nul\0"]), InputError),
        (Picture("k", title="t" * 10_001), InputError),
        (Picture("k", attributes=[1]), InputError),
        (Picture("k", hierarchies=[["a"] * 101]), InputError),
        (Picture("k", hierarchies=[["a" * 3000, "b"]]), InputError),
        (Picture("k", attributes={"a": object()}), InputError),
        (Picture("k", image=7), InputError),
        (Picture("k", image=b"no picture"), UnreadablePicture),
        (Picture("k", image="no such file.jpg"), UnreadablePicture),
        ({"key": "k"}, InputError),
    ],
)
def test_a_refused_add_writes_nothing(ps, picture, error):
    with pytest.raises(error):
        ps.add([Picture("sound", ["a"]), picture])
    with pytest.raises(NotFound):
        ps.get("sound")


def test_the_largest_picture_is_taken(ps):
    ps.add([Picture("é" * 500, [f"{n}" for n in range(9_999)] + ["語" * 250], description="x" * 100_000)])
    assert keys(ps.search("語" * 250)) == ["é" * 500]


def test_sql_writes_too(ps, sql):
    assert sql(
        """SELECT picsearch.add('[{"key": "p", "tags": ["a", "A", " "], "attributes": {"n": 1}}, {"key": "q"}]')"""
    ) == [(2,)]
    assert keys(ps.search("a", where={"n": 1})) == ["p"]
    assert sql("SELECT picsearch.remove('{p,unknown}')") == [(1,)]
    with pytest.raises(psycopg.errors.InvalidParameterValue, match="key must have"):
        sql("""SELECT picsearch.add('[{"tags": ["a"]}]')""")
