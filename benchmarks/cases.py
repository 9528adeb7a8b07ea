"""Each call of the sweep with its peer, and the random arguments that they are given."""

import random
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import peers
import psycopg
from peers import SCAN, SELF_JOIN, TOGETHER, full_text

from picsearch import Client, Picture

Draw = dict[str, Any]
Arguments = Callable[[Draw], dict[str, Any]]


@dataclass(frozen=True)
class Case:
    """A method of the client, its arguments for one draw, and its peer."""

    name: str
    method: str
    arguments: Arguments
    peer: str | None = None
    finish: Callable[[list[tuple]], object] = len  # what the peer does with its rows
    in_sql: str | None = None  # what follows FROM, where that is not the function with the same arguments
    before: Callable[[Client, Draw], object] | None = None  # not timed: it leaves a write something to do


def of(**names: str) -> Arguments:
    """Arguments that are taken from the draw by these names."""
    return lambda one: {argument: one[name] for argument, name in names.items()}


def case(title: str, arguments: Arguments, peer: str | None = None, **fixed: Any) -> Case:
    """The method that a title starts with, with some more arguments."""
    return Case(title, title.split(",")[0], lambda one: arguments(one) | fixed, peer)


def spare(one: Draw) -> Picture:
    """A picture for the writes to work on, with a tag of its own."""
    return Picture(**one["pictures"][0])


def put_back(ps: Client, one: Draw) -> None:
    """Make the spare picture as it was at first."""
    ps.remove([one["spare"]])
    ps.add([spare(one)])


def mark(ps: Client, one: Draw) -> None:
    """Leave a mark to take back."""
    put_back(ps, one)
    ps.mark_different(one["spare"], one["other"])


def take_synonyms(ps: Client, one: Draw) -> None:
    """Leave the spare words with no synonyms."""
    ps.remove_synonyms(one["spare_words"])


WORD, KEY = of(query="word"), of(key="key")
READS = [
    case("search, one word", WORD, full_text()),
    case("search, two words", of(query="words"), full_text("words")),
    case("search, wide filter", of(query="word", where="region"), full_text(passing="region")),
    case("search, narrow filter", of(query="word", where="owner"), full_text(passing="owner")),
    case("search, within a tenant", of(query="word", where="tenant"), full_text(passing="owner")),
    case("search, sixth page", of(query="word", cursor="cursor"), full_text() + " OFFSET 100"),
    case("search, two words, no expansion", of(query="words"), peers.TWO_TAGS, expand=False),
    case("search, wide filter, no expansion", of(query="word", where="region"), peers.IN_REGION, expand=False),
    case("search, misspelt", of(query="misspelt")),
    case("search, sorted", WORD, full_text(end="attributes -> 'owner' DESC"), sort="-owner"),
    case("search, collapsed", WORD, full_text(), collapse="owner"),
    case("search, re-ranked by look", of(query="word", like="key"), peers.ONE_TAG + peers.BY_CODE, by="look"),
    case("search, re-ranked by both", of(query="word", like="key"), peers.BY_BOTH),
    case("count", WORD, peers.COUNT),
    case("facets", WORD, TOGETHER),
    case("facets, by ranges", WORD, peers.BY_RANGE, attribute="owner", ranges=[100, 500]),
    case("browse, wide filter", of(where="region"), peers.BROWSE),
    case("browse, sorted", of(where="region"), peers.BROWSE_SORTED, sort="owner"),
    case("similar", KEY, SELF_JOIN),
    case("similar, by tags", KEY, SELF_JOIN, by="tags"),
    case("similar, by look", KEY, SCAN, by="look"),
    case("similar, new tags", of(tags="tags"), SELF_JOIN),
    case("similar, changed, by look", of(key="changed"), SCAN, by="look"),
    case("similar, changed", of(key="changed"), SELF_JOIN),
    case("similar, 200 hits", KEY, SELF_JOIN, limit=200, cutoff=None),
    case("similar, wide filter", of(key="key", where="region"), SELF_JOIN),
    case("similar, narrow filter", of(key="key", where="owner"), SELF_JOIN),
    case("similar, two examples", of(key="keys"), SELF_JOIN),
    Case(
        "similar, silhouette",
        "similar",
        lambda one: KEY(one) | {"by": "look", "cutoff": "silhouette"},
        peers.NEAREST_CODES,
        peers.scan_silhouettes,
    ),
    case("explain", of(key="key", other="other")),
    case("expand", of(keyword="word"), TOGETHER),
    case("classes", of(keyword="common")),
    case("similar_tags", of(tag="word"), TOGETHER),
    case("suggest", of(prefix="prefix"), peers.PREFIX),
    case("suggest_tags", KEY),
    case("did_you_mean", of(query="misspelt")),
    Case("tag_weights", "tag_weights", KEY, in_sql="picsearch.tfidf WHERE picture = %(key)s"),
    case("duplicates", of()),
    case("copies", KEY),
    case("marked_different", of()),
    case("get", KEY, peers.GET),
    case("status", of()),
    Case("runs", "runs", of(), in_sql="picsearch.runs"),
]
PAIR, SPARE_WORDS = of(key="spare", other="other"), of(words="spare_words")
WRITES = [
    Case(
        "add",
        "add",
        lambda one: {"pictures": [spare(one)]},
        peers.ADD,
        in_sql="picsearch.add(%(pictures)s)",
        before=lambda ps, one: ps.remove([one["spare"]]),
    ),
    Case(
        "update",
        "update",
        of(key="spare", add_tags="spare_words", title="words"),
        in_sql="picsearch.update(%(edits)s)",
        before=put_back,
    ),
    Case("rename_tag", "rename_tag", of(old="spare", new="common"), before=put_back),
    Case("mark_different", "mark_different", PAIR, before=put_back),
    Case("unmark_different", "unmark_different", PAIR, before=mark),
    Case("remove", "remove", lambda one: {"keys": [one["spare"]]}, before=put_back),
    Case("add_synonyms", "add_synonyms", lambda one: {"groups": [one["spare_words"]]}, before=take_synonyms),
    Case(
        "remove_synonyms", "remove_synonyms", SPARE_WORDS, before=lambda ps, one: ps.add_synonyms([one["spare_words"]])
    ),
]
CASES = READS + WRITES


def with_spare(one: Draw, key: str) -> Draw:
    """A draw whose writes go to this picture."""
    words = [f"{key}a", f"{key}b"]
    return one | {
        "spare": key,
        "spare_words": words,
        "pictures": [{"key": key, "tags": [*one["tags"], key], "attributes": one["owner"]}],
        "edits": [{"key": key, "add_tags": words, "title": one["words"]}],
    }


def draw(connection: psycopg.Connection, ps: Client, count: int, seed: int) -> list[Draw]:
    """Random pictures, each with words drawn as often as they are used."""
    chance, common = random.Random(seed), [found.tag for found in ps.facets()]
    pictures = connection.execute(
        "SELECT picture, tags, attributes FROM picsearch.catalog WHERE cardinality(tags) > 1 AND attributes ? 'region' "
        "ORDER BY hashtextextended(picture, %s) LIMIT %s",
        [seed, 10 * count],
    ).fetchall()
    draws = []
    for key, tags, attributes in chance.choices(pictures, [len(tags) for _, tags, _ in pictures], k=count):
        (word, other_word), other = chance.sample(tags, 2), chance.choice(pictures)[0]
        draws.append(
            {"key": key, "other": other, "keys": [key, other], "tags": tags}
            | {"word": word, "other_word": other_word, "words": f"{word} {other_word}", "misspelt": f"x{word}"}
            | {"prefix": word[: chance.randint(2, 4)], "common": chance.choice(common)}
            | {name: {name: value} for name, value in attributes.items()}
            | {"tenant": {"$within": {"owner": attributes["owner"]}}, "cursor": ps.search(word, limit=100).cursor}
        )
    return [with_spare(one, f"spare{number}") for number, one in enumerate(draws)]


def mark_changed(connection: psycopg.Connection, draws: list[Draw]) -> None:
    """Give each draw a picture that counts as written since the run, so that its lists are worked out online."""
    changed = connection.execute(
        "WITH chosen AS (SELECT id, key FROM picsearch.pictures WHERE key <> ALL (%s) AND attributes ? 'region' "
        "ORDER BY hashint4(id) LIMIT %s), "
        "noted AS (INSERT INTO picsearch.changes (picture, kind) SELECT id, unnest('{tags,look}'::text[]) FROM chosen) "
        "SELECT key FROM chosen",
        [[key for draw in draws for key in draw["keys"]], len(draws)],
    )
    for one, (key,) in zip(draws, changed, strict=True):
        one["changed"] = key
