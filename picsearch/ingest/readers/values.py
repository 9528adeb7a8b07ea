"""Cells as text, numbers and JSON."""

import re
from collections.abc import Sequence
from itertools import filterfalse, islice
from typing import Any

from picsearch.values import UNSTORABLE, as_json

# No leading zero, sign or exponent, and few enough digits to fit a bigint or a double.
PLAIN_NUMBER = re.compile(r"0|-?[1-9][0-9]{0,17}|-?(?=.{,19}$)(0|[1-9][0-9]*)\.[0-9]+")
# How spreadsheets and data frames write a missing number.
NO_NUMBER = re.compile(r"|-|#?n/?a|nan|-?inf|null|none|#(div/0|value|ref|num)!", re.IGNORECASE)
# As people type an amount or a date: 1,5 or $1 234.50 or 1.2E+5 or 31/01/2024.
TYPED_NUMBER = re.compile(r"[-+$€£]?\d[\d.,/\s]*([eE][-+]\d+)?")


def as_numbers(cells: Sequence[str]) -> Sequence[Any]:
    """A column's cells as numbers if all are plain numbers or gaps, so that `007` stays text. A gap becomes empty."""
    others = filterfalse(PLAIN_NUMBER.fullmatch, cells)
    if not all(map(NO_NUMBER.fullmatch, others)) or not any(map(PLAIN_NUMBER.fullmatch, cells)):
        return cells
    return ["" if NO_NUMBER.fullmatch(cell) else float(cell) if "." in cell else int(cell) for cell in cells]


def spoiler(cells: Sequence[str]) -> str | None:
    """The first cell that keeps a column as text, if it starts mostly with numbers. Codes such as `007` pass."""
    top = list(islice(filterfalse(NO_NUMBER.fullmatch, cells), 100))
    if 2 * len(list(filter(TYPED_NUMBER.fullmatch, top))) <= len(top):
        return None
    others = filterfalse(NO_NUMBER.fullmatch, filterfalse(PLAIN_NUMBER.fullmatch, cells))
    return next(filterfalse(str.isdecimal, others), None)


def as_text(value: Any) -> str:
    """A single value as text, empty if it is missing."""
    if type(value) is str and not UNSTORABLE.search(value):
        return value.strip()
    value = as_json(value)
    if isinstance(value, list | dict):
        raise ValueError(f"expected text, not {value!r:.40}")
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    return "" if value is None else str(value).strip()
