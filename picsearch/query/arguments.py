"""Python values as SQL arguments. Only types are checked here: SQL checks the values, for every caller."""

import json
from collections.abc import Collection, Iterable, Mapping
from numbers import Integral, Real
from typing import Any
from uuid import UUID

from picsearch.errors import InputError
from picsearch.values import MAX_DEPTH, UNSTORABLE, as_json

Where = Mapping[str, Any] | None
Cutoff = str | float | None

MAX_INTEGER = 2**31 - 1


class Filter(str):
    """A filter's JSON. Its type lets a tenant's client find it among a statement's parameters."""


def text(name: str, value: Any) -> str:
    """A value that must be text."""
    if not isinstance(value, str):
        raise InputError(f"{name} must be text, not {type(value).__name__}.")
    return value


def optional_text(name: str, value: Any) -> str | None:
    """A value that must be text or None."""
    return None if value is None else text(name, value)


def key(value: Any) -> str:
    """A picture's key. A whole number or a UUID stands for its text."""
    if isinstance(value, bool) or not isinstance(value, str | Integral | UUID):
        raise InputError(f"A key must be text, a whole number or a UUID, not {type(value).__name__}.")
    return value if isinstance(value, str) else str(value)


def keys(values: Any) -> list[str]:
    """Several keys."""
    return list(map(key, _several("keys", values)))


def texts(name: str, values: Any) -> list[str]:
    """Several texts."""
    return [text(f"Each of the {name}", value) for value in _several(name, values)]


def _several(name: str, values: Any) -> Iterable[Any]:
    """One text alone would be taken letter by letter, so it is refused."""
    if isinstance(values, str | bytes) or not isinstance(values, Iterable):
        raise InputError(f"{name} must be a list, not {type(values).__name__}.")
    return values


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


def where(conditions: Where) -> Filter:
    """A filter as JSON. A range holds its whole numbers; a set or an array is a list."""
    if not isinstance(conditions, Mapping | None):
        raise InputError(f"where must map attributes to values, such as {{'owner': 7}}, not {conditions!r:.60}.")
    return Filter(json.dumps(_condition(conditions, 0)) if conditions else "{}")


def storable(name: str, value: Any) -> Any:
    """A value as plain JSON data."""
    try:
        return as_json(value)
    except ValueError as error:
        raise InputError(f"In {name}, {error}.") from error


def _condition(value: Any, depth: int) -> Any:
    if depth > MAX_DEPTH:
        raise InputError(f"A filter may be nested {MAX_DEPTH} deep. Flatten it.")
    if isinstance(value, Mapping):
        return {storable("where", str(name)): _condition(item, depth + 1) for name, item in value.items()}
    if isinstance(value, range) and value.step == 1:
        return {"min": value.start, "max": value.stop - 1}
    if isinstance(value, Collection) and not isinstance(value, str | bytes) and getattr(value, "ndim", None) != 0:
        return [_condition(item, depth + 1) for item in value]
    if (plain := storable("where", value)) is None and value is not None:
        raise InputError(f"where cannot match {value}. Give a finite number, or None for a missing attribute.")
    return plain
