"""The ways to make a case's call: from Python, in SQL, as a command, and as a host would without picsearch."""

import json
import subprocess
import sys
from typing import Any

import numpy as np
import psycopg
from cases import Case, Draw

import picsearch

SQL_NAMES = {"key": "picture", "limit": "max_hits", "where": "filter", "like": '"like"'}
IN_JSON = {"pictures", "edits", "ranges", "groups"}
POSITIONAL = {"query", "key", "keys", "other", "keyword", "tag", "prefix", "old", "new", "words", "groups"}
COMMANDS = {"add_synonyms": "synonyms add", "remove_synonyms": "synonyms remove"}
NO_COMMAND = {"add", "did_you_mean", "tag_weights"}


def through_python(ps: picsearch.Client, case: Case, one: Draw) -> None:
    """The call as a host makes it."""
    getattr(ps, case.method)(**case.arguments(one))


def through_sql(connection: psycopg.Connection, case: Case, one: Draw) -> None:
    """The call as a host without the library makes it."""
    arguments = case.arguments(one)
    named = ", ".join(f"{SQL_NAMES.get(name, name)} => %({name})s{_cast(name, arguments[name])}" for name in arguments)
    source, values = (case.in_sql, one) if case.in_sql else (f"picsearch.{case.method}({named})", arguments)
    connection.execute(f"SELECT * FROM {source}", _parameters(values)).fetchall()


def through_command(url: str, case: Case, one: Draw) -> None:
    """The call as a script makes it."""
    words = COMMANDS.get(case.method, case.method.replace("_", "-")).split()
    for name, given in case.arguments(one).items():
        option = name.replace("tags", "tag").replace("_", "-")
        for value in np.ravel(given).tolist():
            if name in POSITIONAL:
                words.append(value)
            elif value is False:
                words.append(f"--no-{option}")
            elif value is not None or name == "cutoff":
                words.append(f"--{option}={json.dumps(value) if name == 'where' else value or 'none'}")
    command = [sys.executable, "-m", "picsearch", *words, "--json", "--database", url]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)


def through_peer(connection: psycopg.Connection, case: Case, one: Draw) -> None:
    """What a host would do without picsearch."""
    case.finish(connection.execute(case.peer, _parameters(one)).fetchall())


def _cast(name: str, value: Any) -> str:
    return "::text[]" if isinstance(value, list) and name not in IN_JSON else ""


def _parameters(values: dict[str, Any]) -> dict[str, Any]:
    return {k: json.dumps(v) if isinstance(v, dict) or k in IN_JSON else v for k, v in values.items()}
