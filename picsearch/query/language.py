"""A collection's language and synonyms."""

import json
from collections.abc import Iterable

from picsearch.database.statements import Statement, Steps
from picsearch.errors import InputError
from picsearch.query.arguments import optional_text, texts, typed


def configure(*, language: str | None = None) -> Steps[dict[str, str]]:
    """Set the language whose inflections and stop words hold, such as "french". Gives the settings."""
    [row] = yield Statement("SELECT picsearch.configure(%s::text) AS settings", [optional_text("language", language)])
    return row["settings"]


def add_synonyms(groups: Iterable[Iterable[str]]) -> Steps[int]:
    """Let the words of each group find each other. Gives the number of new pairs."""
    if not isinstance(groups, Iterable):
        raise InputError(f"Synonyms come as a list of groups, such as [['shrimp', 'prawn']], not {groups!r}.")
    given = json.dumps([list(map(typed, texts("synonyms of a group", group))) for group in groups])
    [row] = yield Statement("SELECT picsearch.add_synonyms(%s::jsonb) AS pairs", [given])
    return row["pairs"]


def remove_synonyms(words: Iterable[str]) -> Steps[int]:
    """Take back all the synonyms of some words. Gives the number of pairs."""
    given = list(map(typed, texts("words", words)))
    [row] = yield Statement("SELECT picsearch.remove_synonyms(%s::text[]) AS pairs", [given])
    return row["pairs"]
