"""Several examples and counter-examples, against the lists of each one alone."""

from functools import partial

import numpy as np
import psycopg
import pytest

from picsearch import InputError, Picture
from tests.support.queries import keys, paged, png

LIKE, UNLIKE = ["orange-001", "orange-002", "boat-136"], ["boat-160", "orange-003"]


def scores(hits):
    return {hit.key: hit.score for hit in hits}


@pytest.mark.parametrize("by", ["tags", "look", "both"])
@pytest.mark.parametrize("query", [None, "orange"])
def test_a_score_follows_from_each_examples_own(sample, by, query):
    call = partial(partial(sample.search, query) if query else sample.similar, by=by, cutoff=None, limit=1000)
    alone = {key: scores(call(key)) for key in LIKE + UNLIKE}
    expected = {}
    for key in set().union(*alone.values()) - set(alone):
        like, unlike = (np.array([alone[example].get(key, 0) for example in side]) for side in (LIKE, UNLIKE))
        score = 0.75 * like.mean() + 0.25 * like.max() - 0.25 * max(unlike.max() - 0.5 * (by == "look"), 0)
        if query or score > 1e-7:
            expected[key] = max(score, 0)
    hits = call(LIKE, unlike=UNLIKE)
    assert scores(hits) == pytest.approx(expected, abs=1e-6)
    assert paged(partial(call, LIKE[::-1] + LIKE, unlike=UNLIKE), 40) == hits
    assert call(LIKE[:1]) == call(LIKE[0], unlike=[])


def test_a_counter_example_tells_two_senses_apart(ps):
    senses = {"cat": ["jaguar", "cat"], "car": ["jaguar", "car"], "sea": ["sea"]}
    ps.add(Picture(f"{sense}{n}", tags) for sense, tags in senses.items() for n in range(4))
    assert keys(ps.similar(tags=["jaguar"]))[0] == "car0"
    assert keys(ps.similar(tags=["jaguar"], unlike="car0"))[:4] == ["cat0", "cat1", "cat2", "cat3"]
    assert {key[:3] for key in keys(ps.similar(["cat0", "sea0"]))} >= {"cat", "sea"}


def test_examples_need_not_have_the_same_parts(ps):
    ps.add(
        [Picture("tags", ["a"]), Picture("look", image=png(1)), Picture("bare"), Picture("far", ["z"], image=png(2))]
    )
    ps.add([Picture("both", ["a"], image=png(1)), Picture("tagged", ["a"])])
    hits = ps.similar(["bare", "tags", "look"], cutoff=None)
    assert (hits[0].key, hits[0].reason) == ("both", "both")
    assert "tagged" in keys(hits)
    assert ps.similar(["tags", "bare"], unlike="look") == ps.similar("tags")
    assert ps.similar("bare", unlike="tags") == []


def test_sql_takes_one_key_or_several(sample, sample_url):
    calls = {
        "similar('orange-001')": sample.similar("orange-001"),
        "similar(picture => 'orange-001'::varchar, cutoff => 0.1)": sample.similar("orange-001", cutoff=0.1),
        "similar(NULL, tags => '{fruit}', unlike => '{boat-160}')": sample.similar(tags=["fruit"], unlike="boat-160"),
        "similar(%(like)s::text[], 'both', unlike => %(unlike)s)": sample.similar(LIKE, unlike=UNLIKE),
        "search('orange', 'boat-160')": sample.search("orange", "boat-160"),
        "search('orange', %(like)s::text[], unlike => %(unlike)s)": sample.search("orange", LIKE, unlike=UNLIKE),
        "search('orange', '{}'::text[])": sample.search("orange"),
        "similar(ARRAY['boat-160' COLLATE \"und-x-icu\"], 'tags' COLLATE \"und-x-icu\")": sample.similar(
            "boat-160", "tags"
        ),
    }
    with psycopg.connect(sample_url) as connection:
        for call, hits in calls.items():
            rows = connection.execute(f"SELECT key, score FROM picsearch.{call}", {"like": LIKE, "unlike": UNLIKE})
            assert rows.fetchall() == list(scores(hits).items()) != [], call
        with pytest.raises(psycopg.errors.InvalidParameterValue, match="no null"):
            connection.execute("SELECT picsearch.similar(ARRAY['boat-160', NULL])")


@pytest.mark.parametrize(
    ("like", "unlike", "cause"),
    [
        ([], ["boat-160"], "Give examples"),
        (LIKE, LIKE[0], "as an example and as a counter-example"),
        ([f"p{n}" for n in range(21)], None, "at most 20"),
        ([LIKE], None, "must be"),
        (LIKE, [None], "must be"),
    ],
)
def test_bad_examples_are_refused(sample, like, unlike, cause):
    for call in (sample.similar, partial(sample.search, "orange")):
        with pytest.raises(InputError, match=cause):
            call(like, unlike=unlike)
