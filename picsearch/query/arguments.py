"""Python values as SQL arguments. Only types are checked here: SQL checks the values, for every caller."""

import json
import math
from collections.abc import Iterable, Mapping
from numbers import Integral, Real
from typing import Any

from picsearch.errors import InputError
from picsearch.values import UNSTORABLE, as_json

Where = Mapping[str, Any] | None
Cutoff = str | float | None

MAX_INTEGER = 2**31 - 1


def text(name: str, value: Any) -> str:
    """A value that must be text."""
    if not isinstance(value, str):
        raise InputError(f"{name} must be text, not {type(value).__name__}.")
    return value


def optional_text(name: str, value: Any) -> str | None:
    """A value that must be text or None."""
    return None if value is None else text(name, value)


def texts(name: str, values: Any) -> list[str]:
    """Several texts. One text alone would be taken letter by letter, so it is refused."""
    if isinstance(values, str | bytes) or not isinstance(values, Iterable):
        raise InputError(f"{name} must be a list of texts, not {type(values).__name__}.")
    return [text(f"Each of the {name}", value) for value in values]


def typed(query: Any) -> str:
    """What a user typed. Any text is valid, even with characters that PostgreSQL cannot hold."""
    return UNSTORABLE.sub(" ", text("The query", query))


def whole(name: str, value: Any) -> int:
    """A value that must be a whole number."""
    if not isinstance(value, Integral):
        raise InputError(f"{name} must be a whole number, not {value!r}.")
    return int(value)


def limit(value: Any) -> int:
    """A limit, as far as SQL's integer can hold it."""
    return max(-MAX_INTEGER, min(whole("limit", value), MAX_INTEGER))


def cutoff(value: Cutoff) -> str | None:
    """A cutoff's name or number."""
    return repr(float(value)) if isinstance(value, Real) else optional_text("cutoff", value)


def where(conditions: Where) -> str | None:
    """A filter as JSON. A range holds its whole numbers; a set is a list."""
    if conditions is None:
        return None
    if not isinstance(conditions, Mapping):
        raise InputError(f"where must map attributes to values, such as {{'owner': 7}}, not {conditions!r}.")
    return json.dumps(storable("where", {name: _condition(value) for name, value in conditions.items()}))


def storable(name: str, value: Any) -> Any:
    """A value as plain JSON data."""
    try:
        return as_json(value)
    except ValueError as error:
        raise InputError(f"In {name}, {error}.") from error


def _condition(value: Any) -> Any:
    if isinstance(value, float) and not math.isfinite(value):
        raise InputError(f"where cannot match {value}. Give a finite number, or None for a missing attribute.")
    if isinstance(value, range) and value.step == 1:
        return {"min": value.start, "max": value.stop - 1}
    return list(value) if isinstance(value, set | frozenset | range) else value
