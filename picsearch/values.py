"""Python values as PostgreSQL can store them."""

import math
import re
from collections.abc import Mapping, Set
from datetime import date, time
from decimal import Decimal
from enum import Enum
from numbers import Integral, Real
from typing import Any

MAX_DEPTH = 32
UNSTORABLE = re.compile("[\0\ud800-\udfff]")


def as_json(value: Any, depth: int = 0) -> Any:
    """A value that PostgreSQL can store as JSON. NaN, NaT and the infinities become None."""
    if depth > MAX_DEPTH:
        raise ValueError(f"a value is nested more than {MAX_DEPTH} deep; flatten it")
    match value:
        case str() if UNSTORABLE.search(value):
            raise ValueError("a text holds NUL or half a surrogate pair; remove that character")
        case None | str() | int():
            return value
        case list() | tuple() | range():
            return [as_json(item, depth + 1) for item in value]
        case Mapping():
            return {as_json(str(name)): as_json(item, depth + 1) for name, item in value.items()}
        case Set():
            return sorted(as_json(list(value), depth), key=str)
        case bytes() | bytearray() | memoryview():
            raise ValueError("a value is binary; leave its column out")
        case _ if hasattr(value, "dtype"):
            return as_json(_from_array(value), depth)
        case Real() | Decimal() if not math.isfinite(value):
            return None
        case Integral() | Decimal() if value == int(value):
            return int(value)
        case Real() | Decimal():
            return float(value)
        case date() | time():
            return value.isoformat() if value == value else None
        case Enum():
            return as_json(value.value, depth)
        case _ if type(value).__str__ is object.__str__:
            raise ValueError(f"a {type(value).__name__} cannot be stored; give text, a number or a date")
    return str(value)


def _from_array(value: Any) -> Any:
    """NumPy's scalar or array as Python's. Left alone, a time in nanoseconds would become a number."""
    is_too_fine = str(value.dtype).startswith("datetime64[ns")
    return (value.astype("datetime64[us]") if is_too_fine else value).tolist()
