"""Every public function answers alike whatever its arguments' collation, which a host's column brings with it."""

import psycopg
import pytest

import picsearch
from picsearch import Picture

FUNCTIONS = """
SELECT proname, pronargs - pronargdefaults, proargnames[:pronargs], proargtypes::regtype[]::text[] FROM pg_proc
WHERE pronamespace = 'picsearch'::regnamespace AND proname !~ '^_' AND proargtypes::regtype[] && '{text, text[]}'
ORDER BY 1, oid
"""
COLLATIONS = """
CREATE COLLATION pg_temp.blind (provider = icu, locale = 'und-u-ks-level1', deterministic = false);
CREATE COLLATION pg_temp.turkish (provider = icu, locale = 'tr-u-kn');
"""
# A value for each required parameter, by its name, and for some that have a default.
REQUIRED = {
    **dict.fromkeys(["query", "keyword", "tag", "text", "old", "words"], "topic1"),
    **dict.fromkeys(["picture", "like", "keys"], "p1"),
    **dict.fromkeys(["attribute", "attributes"], "owner"),
    **{"broader": "Iris", "narrower": "topic1"},
    **{"other": "p6", "prefix": "t", "new": "Iris", "language": "french"},
}
OPTIONAL = [
    {},
    {"query": 'tag1 OR topik1 -"tag12 tag13" iris'},
    {"query": "topik1"},
    {"like": "p1", "by": "tags", "cutoff": "related"},
    {"like": "p1", "picture": "p1", "unlike": "p2", "by": "look", "cutoff": "0.5"},
    {"picture": None, "tags": "topic1"},
    {"sort": "-owner"},
    {"collapse": "owner"},
    {"attribute": "owner", "from": "tags"},
]
ALWAYS = ("query", "picture", "keys", "language")


@pytest.fixture
def connection(url):
    with picsearch.connect(url) as client:
        client.add([Picture("P1", ["TOPIC1", "Iris"], "Tópic1 títle"), Picture("p01", ["topic01", "topic1"])])
        client.mark_different("p1", "p6")
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute(COLLATIONS)
        yield connection


def calls(connection):
    """Each function with each choice of arguments. `{0}` stands for a COLLATE clause."""
    for function, required, names, types in connection.execute(FUNCTIONS).fetchall():
        base = {name: REQUIRED[name] for n, name in enumerate(names) if n < required or name in ALWAYS}
        for options in OPTIONAL:
            given = base | {name: value for name, value in options.items() if name in names}
            for spelling in (str, str.upper):
                arguments = [
                    f'"{name}" => {literal(spelling(value) if name in REQUIRED else value, types[names.index(name)])}'
                    for name, value in given.items()
                    if value is not None
                ]
                if arguments:
                    yield f"SELECT * FROM picsearch.{function}({', '.join(arguments)})"


def literal(value, type):
    return f"ARRAY['{value}'] {{0}}" if type == "text[]" else f"'{value}'::text {{0}}"


def outcome(connection, call):
    """A call's rows and what it has written, or its refusal."""
    try:
        with connection.transaction(force_rollback=True):
            rows = connection.execute(call).fetchall()
            return rows, connection.execute("SELECT key, tags FROM picsearch.pictures ORDER BY key").fetchall()
    except psycopg.Error as error:
        return error.sqlstate, error.diag.message_primary


def test_every_public_function_takes_text_in_any_collation(connection):
    faults, answered, called = {}, set(), set()
    for call in dict.fromkeys(calls(connection)):
        function, expected = call.partition("(")[0], outcome(connection, call.format(""))
        called.add(function)
        if isinstance(expected[0], list):
            answered.add(function)
        for collation in ("blind", "turkish"):
            if (found := outcome(connection, call.format(f"COLLATE pg_temp.{collation}"))) != expected:
                faults.setdefault(function, f"{call.format(collation)}: {found!s:.150}")
    assert not faults, "\n".join(faults.values())
    assert answered == called
