"""Listing all pictures, and a picture's tag weights."""

import math
from functools import partial

import pytest

from picsearch import InputError, NotFound, Picture
from tests.support.queries import keys, paged


@pytest.mark.parametrize("limit", [1, 3, 6, 20])
def test_pages_hold_every_picture_once_in_key_order(ps, limit):
    names = ["b", "é", "10", "B", "a/..", "9"]
    ps.add([Picture(key, attributes={"odd": place % 2}) for place, key in enumerate(names)])
    assert keys(paged(ps.browse, limit)) == sorted(names)
    assert keys(paged(partial(ps.browse, where={"odd": 1}), limit)) == sorted(names[1::2])


def test_browsing_nothing_and_bad_options(ps):
    assert (ps.browse(), ps.browse().cursor) == ([], None)
    for options in ({"limit": 0}, {"cursor": "next"}):
        with pytest.raises(InputError):
            ps.browse(**options)


def test_tag_weights_are_tfidf_heaviest_first(ps):
    ps.add([Picture("a", ["fruit", "Pear"], "A title", attributes={"owner": 1}), Picture("b", ["Fruit"]), Picture("c")])
    weights = [(weight.tag, weight.score) for weight in ps.tag_weights("a")]
    assert weights == [("Pear", pytest.approx(math.log(3) / 2)), ("fruit", pytest.approx(math.log(3 / 2) / 2))]
    assert ps.tag_weights("c") == []
    for key, where in [("d", None), ("a", {"owner": 2})]:
        with pytest.raises(NotFound):
            ps.tag_weights(key, where)
