"""What a query finds, and in which order."""

import unicodedata
from functools import partial

import pytest

from picsearch import InputError, Picture
from tests.support.queries import keys, paged


@pytest.fixture
def find(ps):
    return lambda query, **options: keys(ps.search(query, expand=False, **options))


def test_tags_come_first_then_inflections_then_text(ps, find):
    padding = [f"other {n}" for n in range(50)]
    ps.add(
        [
            Picture("8 inflected description", description="Apples"),
            Picture("7 description", description="An apple"),
            Picture("6 inflected title", title="Some apples"),
            Picture("5 title", title="An apple"),
            Picture("3 inflected tag", ["apples"]),
            Picture("4 inside a tag", ["red apple"]),
            Picture("2 folded tag", ["Apple"]),
            Picture("1 tag among many", ["apple", *padding]),
            Picture("0 only tag", ["apple"]),
            Picture("no match", ["pineapple"]),
        ]
    )
    assert [key[0] for key in find("apple")] == list("012345678")
    assert [hit.reason for hit in ps.search("apple", expand=False)] == ["tag"] * 5 + ["title"] * 2 + ["description"] * 2


def test_any_spelling_finds_all_and_the_exact_one_first(ps, find):
    spellings = ["Café", "cafe", "CAFÉ"]
    ps.add([Picture(tag, [tag]) for tag in spellings])
    for tag in spellings:
        for query in (tag, unicodedata.normalize("NFD", tag)):
            assert find(query)[0] == tag
            assert sorted(find(query)) == sorted(spellings)


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ("東京の夜景", "夜"),
        ("東京の夜景", "東京"),
        ("서울의 밤거리", "서울"),
        ("Закат над МОСКВОЙ", "москвой"),
        ("Ёлка", "елка"),
        ("ΟΔΌΣ Αθηνάς", "οδος"),
        ("غروب الشمس", "الشمس"),
        ("सूर्यास्त का दृश्य", "सूर्यास्त"),
        ("ตลาดน้ำอัมพวา", "ตลาด"),
        ("Straße in Łódź", "strasse lodz"),
        ("Turner’s «Sunset»", "turner's sunset"),
        ("Two women running", "woman runs"),
    ],
)
def test_words_of_any_script_are_found_in_titles_and_tags(ps, find, text, query):
    ps.add([Picture("tag", [text]), Picture("title", title=f"{text} 1"), Picture("other", ["京東"], "景色 서점 दृश्य")])
    assert find(query) == ["tag", "title"]


@pytest.mark.parametrize(
    "tag",
    [
        "the who",
        "-minus",
        "this OR that",
        '"quoted',
        "100%",
        "a_b",
        "back\\slash",
        "c++",
        "'; DROP TABLE x; --",
        "<b>",
        "%s",
        "🍎",
        "007",
        "...",
    ],
)
def test_a_tag_typed_as_it_is_finds_its_picture_first(ps, find, tag):
    ps.add(
        [Picture("a", ["who", "minus", "this", "quoted", "100", "a b", "c", "b", "7"]), Picture(tag, [tag, "x", "y"])]
    )
    assert find(tag)[0] == tag
    assert ps.get(tag).tags == [tag, "x", "y"]


def test_the_query_language(ps, find):
    ps.add(
        [
            Picture("a", ["red", "apple"]),
            Picture("b", ["green", "apple"], "On a white plate"),
            Picture("c", ["red", "pear"], "A plate, white"),
            Picture("d", ["red apple tree"]),
        ]
    )
    expected = {
        "red apple": "ad",
        '"red apple"': "d",
        "“white plate”": "b",
        "apple -red": "b",
        'plate -"white plate"': "c",
        "red -apples": "c",
        "green OR pear": "bc",
        "red apple OR pear": "acd",
        "green OR unknown": "b",
        "the apple on a plate": "b",
        "red & pear": "c",
        "OR pear OR": "c",
        "red unknown": "",
        "-red": "",
        "": "",
        '"': "",
        "\0\ud800": "",
    }
    assert {query: "".join(sorted(find(query))) for query in expected} == expected


def test_rarer_and_more_alternatives_rank_higher(ps, find):
    ps.add(
        [Picture(f"common{n}", ["cat", "x"]) for n in range(5)]
        + [Picture("rare", ["ibis", "x"]), Picture("z", ["cat", "ibis"])]
    )
    assert find("cat OR ibis")[:3] == ["z", "rare", "common0"]


def test_ties_go_by_key_across_pages(ps):
    names = ["b", "B", "é", "a b", "10", "9", "a"]
    ps.add([Picture(name, ["same"]) for name in names])
    assert keys(paged(partial(ps.search, "same"), 2)) == sorted(names)


def test_filters(ps, find):
    odd = '") || true || ("\\'
    ps.add(
        [
            Picture("a", ["x"], attributes={"n": 1, "kind": "photo", "in": ["p", "q"], "day": "2020-05-01", odd: odd}),
            Picture("b", ["x"], attributes={"n": "2", "kind": "scan", "public": True}),
            Picture("c", ["x"], attributes={"n": 3.5, "public": False}),
        ]
    )
    cases = [
        ({}, "abc"),
        ({"n": 1}, "a"),
        ({"n": "1"}, "a"),
        ({"n": [2, 3.5]}, "bc"),
        ({"n": []}, ""),
        ({"n": {"min": 2}}, "c"),
        ({"n": range(2)}, "a"),
        ({"day": {"min": "2020", "max": "2021"}}, "a"),
        ({"in": "q", "kind": {"photo"}}, "a"),
        ({"public": False}, "c"),
        ({"kind": None}, "c"),
        ({odd: odd}, "a"),
        ({"kind": odd}, ""),
    ]
    assert [(where, "".join(find("x", where=where))) for where, _ in cases] == cases


@pytest.mark.parametrize(
    "options",
    [
        {"query": "x" * 2001},
        {"query": "a " * 101},
        {"query": 7},
        {"limit": 0},
        {"limit": 10**12},
        {"limit": "5"},
        {"by": "smell"},
        {"signature": "sha"},
        {"metric": "miles"},
        {"cutoff": "soon"},
        {"cursor": "nonsense"},
        {"refine": "svm"},
        {"where": "owner = 7"},
        {"where": {"n": {"above": 3}}},
        {"where": {"n": [[1]]}},
        {"where": {"n": list(range(2001))}},
        {"where": {"n": float("nan")}},
    ],
    ids=lambda options: str(options)[:30],
)
def test_a_bad_option_gets_one_line(ps, options):
    with pytest.raises(InputError, match=r"^[^\n]+$"):
        ps.search(**{"query": "x"} | options)


def test_python_and_sql_give_the_same_hits(sample, sample_url):
    import psycopg

    calls = {
        "search('orange')": sample.search("orange"),
        "search('orange', \"like\" => 'orange-001', cutoff => 0.3)": sample.search(
            "orange", like="orange-001", cutoff=0.3
        ),
        "similar('orange-001', max_hits => 7, cutoff => NULL)": sample.similar("orange-001", limit=7, cutoff=None),
        "similar('orange-001', 'look', cutoff => 'related')": sample.similar("orange-001", "look", cutoff="related"),
        "similar(tags => ARRAY['fruit'], filter => '{\"year\": {\"min\": 0}}')": sample.similar(tags=["fruit"]),
    }
    with psycopg.connect(sample_url) as connection:
        for call, hits in calls.items():
            assert hits
            assert connection.execute(f"SELECT key, score FROM picsearch.{call}").fetchall() == [
                (h.key, h.score) for h in hits
            ]
