"""Languages, synonyms, and the upkeep of the vocabulary."""

import psycopg
import pytest

import picsearch
from picsearch import InputError, Picture
from tests.support.queries import keys


@pytest.fixture
def find(ps):
    return lambda query: keys(ps.search(query, expand=False))


@pytest.mark.parametrize(
    "forms",
    [
        "baby babies",
        "movie movies",
        "box boxes",
        "glass glasses",
        "bus buses",
        "tomato tomatoes",
        "knife knives",
        "wolf wolves",
        "fisherman fishermen",
        "add adds added adding",
        "ride rides riding",
        "swim swims swimming",
        "carry carries carried carrying",
    ],
)
def test_english_forms_find_each_other(ps, find, forms):
    ps.add(Picture(word, [word]) for word in forms.split())
    for word in forms.split():
        assert (find(word)[0], sorted(find(word))) == (word, sorted(forms.split()))


def test_a_language_holds_at_once_and_can_be_taken_back(ps, find):
    ps.add([Picture("horse", ["cheval", "arbre"]), Picture("tea", ["tasse", "thé"]), Picture("cup", ["tasse", "or"])])
    assert ps.configure() == {"language": "english"}
    assert ps.configure(language="French") == {"language": "french"}
    ps.add([Picture("later", title="Les journaux")])
    assert find("chevaux") == find("le cheval") == find("l'arbre") == ["horse"]
    assert (find("tasse thé"), find("tasse or"), find("journal")) == (["tea"], ["cup"], ["later"])
    ps.configure(language="english")
    assert (find("chevaux"), find("tasse thé")) == ([], ["tea"])
    ps.configure(language="none")
    assert find("arbres") == find("the arbre") == []
    with pytest.raises(InputError, match="french"):
        ps.configure(language="klingon")


def test_an_exact_word_outlives_a_change_of_stemmer_and_the_rest_mends(ps, find, sql):
    ps.configure(language="french")
    ps.add([Picture("a", title="Deux chevaux")])
    ps.recompute()
    sql("UPDATE picsearch.terms SET stems = '{other}'")
    assert (find("chevaux"), find("cheval")) == (["a"], [])
    ps.recompute()
    assert find("cheval") == ["a"]


def test_a_synonym_is_a_literal_match(ps, find):
    ps.add(
        [
            Picture("1", ["shrimp", "rice"]),
            Picture("2", ["prawns", "rice"]),
            Picture("3", ["rice"], "Lunch in New York"),
            Picture("4", ["NYC"]),
        ]
    )
    assert ps.add_synonyms([["Shrimp", "prawn"], ["nyc", "New York", "big apple"]]) == 4
    assert ps.add_synonyms([["prawn", "shrimp"]]) == 0
    assert (find("shrimp"), find("prawns"), find('"shrimp"')) == (["1", "2"], ["2", "1"], ["1"])
    assert (find("rice -shrimp"), find("nyc"), find("new york")) == (["3"], ["4", "3"], ["4", "3"])
    assert ps.remove_synonyms(["PRAWN", "nyc"]) == 3
    assert (find("shrimp"), find("nyc"), find("big apple")) == (["1"], ["4"], ["3"])


@pytest.mark.parametrize(
    "groups",
    [["shrimp", "prawn"], [["alone"]], [["a", "?"]], [["a", 7]], 7, [["a", f"b{n}"] for n in range(21)]],
    ids=lambda groups: str(groups)[:20],
)
def test_bad_synonyms_are_refused(ps, sql, groups):
    with pytest.raises(InputError):
        ps.add_synonyms(groups)
    assert sql("TABLE picsearch.synonyms") == []


def test_a_term_that_a_writer_has_taken_up_is_not_forgotten(ps, url, sql):
    ps.add([Picture("old", ["heron", "gone"], "Wading")])
    ps.remove(["old"])
    with psycopg.connect(url) as writer:
        writer.execute("SELECT")  # opens its transaction
        picsearch.connect(writer).add([Picture("new", ["heron"], "Wading")])
        ps.recompute()
    assert sql("SELECT name FROM picsearch.terms ORDER BY field, name") == [("heron",), ("heron",), ("wading",)]
    assert keys(ps.search("herons wade", expand=False)) == ["new"]
