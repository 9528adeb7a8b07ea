"""What people type into a search box, and what they should get."""

from functools import partial

import pytest

import picsearch
from picsearch import Picture
from tests.support.databases import database
from tests.support.queries import keys, paged

PICTURES = [
    *(Picture(f"sandwich{n}", ["sandwich", "lunch"]) for n in range(3)),
    *(Picture(f"venice{n}", ["venice", "sunset", "lagoon"]) for n in range(2)),
    Picture("slip", title="Sandwhich on a plate"),
    Picture("chocolate", ["chocolate", "cake"]),
    Picture("plain cake", ["cake", "for"]),
    Picture("nut cake", ["cake", "nuts"]),
    Picture("pie", ["pie"], "A beautiful day"),
    Picture("reading", title="Woman Reading"),
    Picture("code", title="Part 54-OR3231"),
    Picture("graffe", title="Study of the graffe"),
    Picture("eat", ["eat"]),
    Picture("harbour", ["harbour"]),
    Picture("booth", title="Photo booth"),
    Picture("horse", ["horse", "field"]),
    Picture("cart", ["horse", "cart"]),
    Picture("film", ["they shoot horses"]),
    Picture("pets", ["dog", "snow", "parrot"]),
    Picture("isle", ["Isle of Dogs"], "The Isle of Dogs"),
    Picture("poodle", ["dog, poodle"]),
    Picture("in", ["in"]),
    Picture("wreck", title="The Shipwreck"),
    Picture("wreck tag", ["shipwreck"]),
    Picture("wreck both", ["shipwreck"], "After a shipwreck"),
    Picture("apple", ["red apple"]),
    Picture("apple title", title="One red apple"),
    Picture("waste", title="Waste Not Want Not"),
    Picture("others", ["anime", "university", "organic", "run", "mouse", "even", "new", "car", "paste"]),
    *(Picture(text, [text]) for text in ["t-shirt", "U.S.A.", "O'Brien", "icecream", "#GoldenHour", "Pizza🍕night"]),
    Picture("closed", title="OBrien in the USA, in a tshirt"),
    Picture("open", title="Ice cream at the golden hour"),
    Picture("hyphens", title="A red T-shirt"),
    *(Picture(text, title=f"{text} 1") for text in ["أحمد", "مَرَّاكُش", "جمـــل", "München", "Koeln", "שָׁלוֹם", "за́мок"]),
]


@pytest.fixture(scope="module")
def box(server_url, template):
    with database(server_url, template) as url, picsearch.connect(url) as client:
        client.add(PICTURES)
        yield client


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("choc*", "chocolate"),
        ("choc", ""),
        ("dog in snow", "pets"),
        ("a cake for the nuts", "nut cake"),
        ("in", "in, closed"),
        ("horse NOT cart", "horse, film"),
        ("cake without chocolate", "nut cake, plain cake"),
        ("cake without the chocolate or nuts", "plain cake"),
        ("cake -(chocolate OR nuts)", "plain cake"),
        ("nuts or pie", "nut cake, pie"),
        ("(horse cart) OR (dog parrot)", "pets, cart"),
        ("(horse cart", "cart"),
        ("horse AND cart)", "cart"),
        ("title:shipwreck", "wreck both, wreck"),
        ("shipwreck -title:shipwreck", "wreck tag"),
        ("tag:(shipwreck OR reading)", "wreck both, wreck tag"),
        ('tag:"red apple"', "apple"),
        ("waste not want not", "waste"),
        ("The Shipwreck", "wreck, wreck both, wreck tag"),
        ("horses", "cart, horse, film"),
        ("dogs", "pets, poodle, isle"),
        ("mice", "others"),
        ("running", "others"),
        *((word, "") for word in ["animal", "universe", "organ", '"running"', "evening", "news", "caring", "past"]),
        ("tshirt", "t-shirt, hyphens, closed"),
        ("t-shirts", "t-shirt, hyphens, closed"),
        ("usa", "U.S.A., closed"),
        ("U.S.A.", "U.S.A., closed"),
        ("obrien", "O'Brien, closed"),
        ("O’Brien", "O'Brien, closed"),
        ("ice cream", "icecream, open"),
        ("icecream", "icecream, open"),
        ("golden hour", "#GoldenHour, open"),
        ("#GoldenHour", "#GoldenHour, open"),
        ("pizza", "Pizza🍕night"),
        ("🍕", "Pizza🍕night"),
        ("احمد", "أحمد"),
        ("مراكش", "مَرَّاكُش"),
        ("جمل", "جمـــل"),
        ("שלום", "שָׁלוֹם"),
        ("замок", "за́мок"),
        ("Muenchen", "München"),
        ("munchen", "München"),
        ("Köln", "Koeln"),
    ],
)
def test_a_literal_search(box, query, expected):
    assert ", ".join(keys(box.search(query, expand=False))) == expected


@pytest.mark.parametrize(
    ("query", "expected", "reason", "told"),
    [
        ("choc", "chocolate", "prefix", {}),
        ("woman readi", "reading", "prefix", {}),
        ("54-OR323", "code", "prefix", {}),
        ("venice sunest", "venice0, venice1", "spelling", {"did_you_mean": "venice sunset", "unknown": ["sunest"]}),
        ("sandwhich", "slip, sandwich0, sandwich1, sandwich2", "spelling", {"did_you_mean": "sandwich"}),
        ("Woman Leading", "reading", "spelling", {"did_you_mean": "Woman reading", "unknown": ["Leading"]}),
        ("one read apple", "apple title", "spelling", {"did_you_mean": "one red apple"}),
        (
            "beautiful venice sunest",
            "venice0, venice1",
            "partial",
            {"did_you_mean": "beautiful venice sunset", "dropped": ["beautiful"], "unknown": ["sunest"]},
        ),
        ("beautiful venice sunset", "venice0, venice1", "partial", {"dropped": ["beautiful"]}),
        ("photo of horse -film", "cart, horse, film", "partial", {"dropped": ["photo"]}),
        ("pictures of nuts", "nut cake", "partial", {"dropped": ["pictures"], "unknown": ["pictures"]}),
        ("venice woman reading", "reading", "partial", {"dropped": ["venice"]}),
        ("giraffe", "", None, {"unknown": ["giraffe"]}),
        ("parrot venice lagoon", "venice0, venice1", "partial", {"dropped": ["parrot"]}),
        ("harbor", "harbour", "spelling", {"did_you_mean": "harbour", "unknown": ["harbor"]}),
        ("carrot", "", None, {"unknown": ["carrot"]}),
        ('"woman readi', "reading", "prefix", {}),
        ("cat", "", None, {"unknown": ["cat"]}),
        ("animal", "", None, {"unknown": ["animal"]}),
        ("choc ", "", None, {"unknown": ["choc"]}),
        ('"blue apple" cake', "", None, {"unknown": ["blue apple"]}),
        ("lagoon", "venice0, venice1", "tag", {}),
    ],
)
def test_a_narrow_search_widens(box, query, expected, reason, told):
    hits = box.search(query)
    assert (", ".join(keys(hits)), hits[-1].reason if hits else None) == (expected, reason)
    assert {name: value for name in ("did_you_mean", "dropped", "unknown") if (value := getattr(hits, name))} == told
    assert paged(partial(box.search, query), 1) == hits
    assert {hit.reason for hit in box.search(query, expand=False)} <= {"tag", "title"}


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("woman rea", [("woman reading", 1)]),
        ("shipw", [("shipwreck", 2)]),
        ("readi", [("reading", 1)]),
        ("horse c", [("horse cart", 1)]),
        ("pie c", []),
    ],
)
def test_suggest_completes_the_last_word_to_what_finds_something(box, typed, expected):
    assert [(each.tag, each.count) for each in box.suggest(typed)] == expected


def test_a_well_tagged_picture_is_not_buried(ps):
    ps.add([Picture(f"a{n}", ["horse"]) for n in range(30)] + [Picture("z", ["horse", *(f"t{n}" for n in range(11))])])
    assert ps.search("horse")[0].key == "z"


def test_a_score_depends_on_no_other_picture(ps):
    ps.add([Picture("a", ["red", "boat", "sea"], "A boat")])
    before = [ps.search(query)[0].score for query in ("boat", "red boats")]
    ps.add(Picture(f"b{n}", ["red", "boats", "a"]) for n in range(20))
    assert [ps.search(query, where={"$key": "a"})[0].score for query in ("boat", "red boats")] == before


def test_no_other_tenants_word_shows(ps):
    ps.add([Picture("mine", ["secretary"], attributes={"owner": 1})])
    tenant = ps.within({"owner": 1})

    def answers():
        pages = [tenant.search(query) for query in ("secre", "secret", "secrte plan", "secretary plan", "plam")]
        words = [tenant.suggest(typed) for typed in ("sec", "secretary p", "pl")]
        return [(keys(page), vars(page)) for page in pages], words, tenant.did_you_mean("secrte")

    alone = answers()
    ps.add(Picture(f"other{n}", ["secret", "plan"], "Secretary plan", attributes={"owner": 2}) for n in range(9))
    assert answers() == alone


def test_names_and_parents_match_below_the_rest(ps, sql):
    ps.add(
        [
            Picture("1", description="Seen in Lisbon"),
            Picture("2", ["Alfama"], hierarchies=[("Lisbon", "Alfama")]),
            Picture("3", ["beach"]),
        ]
    )
    sql("UPDATE picsearch.pictures SET name = '2019 Lisbon IMG_4021' WHERE key = '3'")
    assert [(hit.key, hit.reason) for hit in ps.search("lisbon")] == [
        ("1", "description"),
        ("2", "expansion"),
        ("3", "name"),
    ]
    assert keys(ps.search("IMG_4021")) == keys(ps.search("beach 2019")) == ["3"]
    assert ps.search("alfama -lisbon") == []


def test_the_largest_picture_is_found_by_all_its_parts(ps):
    description = " ".join(f"w{n}" for n in range(15_000)) + " a b" * 1000 + " the-end"
    ps.add(
        [Picture("text", ["x" * 250], "é" * 5000, description), Picture("tags", [f"{n:0250}" for n in range(10_000)])]
    )
    for query in ("w14999", '"the end"', "x" * 250, "é" * 300):
        assert keys(ps.search(query, expand=False)) == ["text"]
    assert keys(ps.search("0" * 250, expand=False)) == ["tags"]


@pytest.mark.parametrize(
    ("query", "score"),
    [("woman reading", 0.95), ("parrot", 0.85), ("parrots", 0.8045), ("reading", 0.66), ("parot", 0.425)],
)
def test_scores_are_as_documented(box, query, score):
    assert box.search(query)[0].score == pytest.approx(score)
