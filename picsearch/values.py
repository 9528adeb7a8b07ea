"""Python values as PostgreSQL can store them."""

import math
import re
from collections.abc import Mapping
from datetime import date, time
from decimal import Decimal
from typing import Any

MAX_DEPTH = 32
UNSTORABLE = re.compile("[\0\ud800-\udfff]")


def as_json(value: Any, depth: int = 0) -> Any:
    """A value that PostgreSQL can store as JSON. NaN and the infinities become None."""
    if depth > MAX_DEPTH:
        raise ValueError(f"a value is nested more than {MAX_DEPTH} deep; flatten it")
    match value:
        case str() if UNSTORABLE.search(value):
            raise ValueError("a text holds NUL or half a surrogate pair; remove that character")
        case None | str() | int():
            return value
        case float() | Decimal() if not math.isfinite(value):
            return None
        case Decimal() if value == int(value):
            return int(value)
        case float() | Decimal():
            return float(value)
        case date() | time():
            return value.isoformat()
        case Mapping():
            return {as_json(str(name)): as_json(item, depth + 1) for name, item in value.items()}
        case list() | tuple():
            return [as_json(item, depth + 1) for item in value]
        case bytes() | memoryview():
            raise ValueError("a value is binary; leave its column out")
    return str(value)
