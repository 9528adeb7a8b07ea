"""Filters, against a plain Python oracle."""

import json
from datetime import UTC, date, datetime, timedelta, timezone

import pytest
from hypothesis import given, settings

from picsearch import InputError, Picture
from tests.support.filters import filters, passes, varied
from tests.support.queries import keys

PICTURES = varied(80)
BY_INDEX = """
SELECT ARRAY(SELECT key FROM picsearch.pictures WHERE id = ANY (picsearch._all_passing(picsearch._compile_filter(%s)))
             ORDER BY key)
"""


@pytest.mark.parametrize("few", [2000, 3])
def test_the_test_and_the_index_agree_with_the_oracle(ps, sql, few):
    sql(f"CREATE OR REPLACE FUNCTION picsearch._few_pictures() RETURNS integer LANGUAGE sql IMMUTABLE RETURN {few}")
    ps.add([Picture(picture.key, attributes={"any": 1, "time": "2021-07-04"}) for picture in PICTURES[:40]])
    ps.add(PICTURES)

    @settings(max_examples=250)
    @given(filters)
    def check(where):
        expected = sorted(picture.key for picture in PICTURES if passes(picture, where))
        assert keys(ps.browse(100, where)) == expected
        assert sql(BY_INDEX, json.dumps(where)) == [(expected,)]

    check()


def test_times_compare_as_instants_in_any_session(ps, sql):
    ps.add([Picture("late", attributes={"taken": datetime(2021, 7, 4, 23, tzinfo=UTC)})])
    tokyo = timezone(timedelta(hours=9))
    assert ps.browse(where={"taken": {"min": date(2021, 7, 1), "max": date(2021, 7, 4)}})
    assert ps.browse(where={"taken": {"min": datetime(2021, 7, 5, 8, tzinfo=tokyo)}})
    assert not ps.browse(where={"taken": {"max": datetime(2021, 7, 5, 7, tzinfo=tokyo)}})
    sql("SET TimeZone = 'Asia/Tokyo'; SET DateStyle = 'German, DMY'")
    assert sql("""SELECT key FROM picsearch.browse(filter => '{"taken": "2021-07-04T23:00"}')""") == [("late",)]


def test_the_longest_list_is_taken(ps):
    ps.add([Picture(str(number), attributes={"n": number}) for number in (0, 1, 3998, 3999)])
    assert keys(ps.browse(where={"n": list(range(0, 4000, 2))})) == ["0", "3998"]


@pytest.mark.parametrize(
    ("where", "cause"),
    [
        ({"$nor": []}, r"\$nor"),
        ({"year": {"$gt": 1}}, r"\$gt"),
        ({"year": {}}, "min"),
        ({"year": {"min": 1, "max": "z"}}, "both"),
        ({"year": {"min": None}}, "min"),
        ({"$or": {"a": 1}}, "list of filters"),
        ({"$not": [1]}, "maps attributes"),
        ({"$tag": None}, "text"),
        ({"$near": {"lat": 91, "lon": 0, "km": 1}}, "lat"),
        ({"$near": {"lat": 1, "lon": 0}}, "km"),
        ({"$near": 5}, "km"),
        ({"$or": [{"a": number} for number in range(101)]}, "100 conditions"),
        ({"a": list(range(2001))}, "2000 values"),
    ],
)
def test_a_wrong_filter_is_refused_by_name(ps, where, cause):
    with pytest.raises(InputError, match=cause):
        ps.browse(where=where)
