"""Random queries against a plain oracle, an exhaustive search, and a bound on the rows read."""

from functools import partial
from random import Random

import psycopg
import pytest

import picsearch
from picsearch import Picture
from tests.support.databases import database
from tests.support.queries import keys, rows_read

COMMON = ["cat", "cats", "dog", "sky"]
WORDS = [*COMMON, "red", "reed", "sea", "seal"]
FILTERS = [None, None, {"owner": 3}, {"owner": [1, 2, 3, 4]}, {"number": [5, 50, 500]}, {"$not": {"owner": 0}}]
PIECES = [*WORDS, *"()\"-*:\\'%&|!<>,= ", "OR", "or", "NOT", "without", "the", "title:", "tag:", "dgo", "東", "🍕", "ü"]


def text(random, most):
    return " ".join(random.choices([*WORDS, "the", "x"], [5] * 4 + [1] * 6, k=random.randint(0, most)))


@pytest.fixture(scope="module")
def collection(server_url, template):
    random = Random(0)
    pictures = [
        Picture(
            f"k{number}",
            [text(random, 2) for _ in range(random.randint(0, 4))],
            text(random, 3) if number % 3 == 0 else None,
            text(random, 4) if number % 5 == 0 else None,
            attributes={"owner": number % 7, "number": number},
        )
        for number in range(1200)
    ]
    with database(server_url, template) as url, psycopg.connect(url) as connection:
        client = picsearch.connect(connection)
        client.add(pictures)
        yield client, connection, pictures


def operand(random, depth, field=""):
    """A random part of a query, and its test of a picture."""
    named = "" if field else random.choice(["", "", "", "", "tag:", "title:"])
    field = field or named
    if depth and random.random() < 0.25:
        typed, test = group(random, depth - 1, field)
        return f"{named}({typed})", test
    word, other = random.choice([*WORDS, *COMMON, "unknown"]), random.choice([*WORDS, "the"])
    typed, wanted = random.choices(
        [
            (word, [" cat ", " cats "] if word.startswith("cat") else [f" {word} "]),
            (f'"{word}"', [f" {word} "]),
            (f'"{word} {other}"', [f" {word} {other} "]),
            (f"{word[:2]}*", [f" {word[:2]}"]),
        ],
        [5, 1, 1, 1],
    )[0]

    def test(picture):
        texts = {"tag:": picture.tags, "title:": [picture.title]}.get(field)
        texts = [*picture.tags, picture.title, picture.description] if texts is None else texts
        return any(part in f" {text} " for part in wanted for text in texts)

    return named + typed, test


def group(random, depth, field=""):
    """Clauses that must all hold, each of alternatives, and then exclusions."""
    clauses = [
        [operand(random, depth, field) for _ in range(random.choice([1, 1, 1, 2]))]
        for _ in range(random.choice([1, 1, 2, 2, 3]))
    ]
    excluded = [operand(random, depth, field) for _ in range(random.choice([0, 0, 1]))]
    typed = [random.choice([" OR ", " or "]).join(part for part, _ in clause) for clause in clauses]
    typed += [random.choice(["-", "NOT ", "without "]) + part for part, _ in excluded]
    return (
        " ".join(typed),
        lambda picture: (
            all(any(test(picture) for _, test in clause) for clause in clauses)
            and not any(test(picture) for _, test in excluded)
        ),
    )


@pytest.mark.parametrize("seed", range(4))
def test_a_query_finds_what_it_says_and_stopping_early_changes_nothing(collection, seed):
    ps, _, pictures = collection
    random = Random(seed)
    for _ in range(40):
        (query, test), where = group(random, 2), random.choice(FILTERS)
        search = partial(ps.search, query, expand=False, where=where)
        passing = set(keys(ps.browse(where=where, limit=10_000)))
        everything = search(limit=10_000)
        assert set(keys(everything)) == {picture.key for picture in pictures if test(picture)} & passing, query
        assert everything == sorted(everything, key=lambda hit: (-hit.score, hit.key)), query
        first = search(limit=random.choice([1, 5, 20]))
        pages = first + (search(limit=30, cursor=first.cursor) if first.cursor else [])
        assert pages == everything[: len(first) + 30], query


@pytest.mark.parametrize("query", [f"{one} {other}" for one in COMMON for other in ["", "dog", "OR sky", "-red"]])
def test_common_words_stop_early_and_exactly(collection, query):
    ps, *_ = collection
    everything = ps.search(query, expand=False, limit=10_000)
    for limit in (1, 3, 10, 60):
        assert ps.search(query, expand=False, limit=limit) == everything[:limit]


@pytest.mark.parametrize("seed", range(2))
def test_any_text_is_answered_from_a_bounded_number_of_rows(collection, seed):
    ps, connection, pictures = collection
    random = Random(seed)
    for _ in range(60):
        query = "".join(piece + random.choice(["", " "]) for piece in random.choices(PIECES, k=random.randint(1, 30)))
        where = random.choice(FILTERS)
        for call in (ps.search, ps.suggest, ps.did_you_mean):
            assert rows_read(connection, partial(call, query, where=where)) < 20 * len(pictures), (call, query)
        found = keys(ps.search(query, where=where, limit=2000))
        assert len(set(found)) == len(found), query


@pytest.mark.parametrize(
    "query",
    [
        " OR ".join(f'"the {chr(97 + n % 26)}{chr(97 + n // 26)}"' for n in range(100)),
        " OR ".join(WORDS * 12),
        "(" * 100,
    ],
    ids=["phrases", "common words", "brackets"],
)
def test_a_long_query_reads_each_picture_a_few_times_at_most(collection, query):
    ps, connection, pictures = collection
    assert rows_read(connection, partial(ps.search, query)) < 8 * len(pictures)
