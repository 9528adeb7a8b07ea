"""Cells as text, and columns of text as numbers or dates."""

import re
from collections.abc import Sequence
from functools import cache
from itertools import filterfalse, islice
from typing import Any

from picsearch.errors import InputError
from picsearch.ingest.readers.dates import ISO, date_readings
from picsearch.ingest.readers.numbers import PLAIN_NUMBER, number_readings
from picsearch.values import UNSTORABLE, as_json

# How spreadsheets, data frames and cameras write a missing number or date.
GAP = re.compile(r"|-|#?n/?a|nan?|nat|-?inf|null|none|#(div/0|value|ref|num)!|0000[-:]00[-:]00.*", re.IGNORECASE)
FIGURE = re.compile(r"[-+$€£]?\d[\d.,/-]*( \d{3})*([eE][-+]\d+|%)?")  # what looks like an amount or a date
SAMPLE = 100  # cells that tell what a column is meant to hold


class TwoReadings(ValueError):
    """A column can be read in two ways, which differ in this cell."""

    def __init__(self, cell: str, one: Any, other: Any) -> None:
        super().__init__(f"{cell!r} may be {one} or {other}")
        self.cell = cell


@cache
def conventions(locale: str | None) -> frozenset[str]:
    """A locale's decimal mark, and whether it writes the "day" or the "month" first."""
    if locale is None:
        return frozenset()
    from babel import Locale, UnknownLocaleError
    from babel.numbers import get_decimal_symbol

    try:
        known = Locale.parse(str(locale).replace("-", "_"))
    except (ValueError, UnknownLocaleError) as error:
        raise InputError(f"{locale!r} is not a locale. Give one such as en_US, en_GB or de.") from error
    pattern = known.date_formats["short"].pattern
    return frozenset({get_decimal_symbol(known), "month" if pattern.startswith("M") else "day"})


def as_values(cells: Sequence[str], known: frozenset[str], plain: bool) -> Sequence[Any]:
    """A column as numbers or dates if all its filled cells are such, with each gap empty. Else the very same cells.

    The `known` conventions settle between two readings. With `plain`, 1.234 has a decimal point.
    """
    first = next(filterfalse(GAP.fullmatch, cells), "")
    if not any(map(str.isdigit, first)):
        return cells
    filled = list(filterfalse(GAP.fullmatch, dict.fromkeys(cells)))
    values: dict[str, Any]
    if all(map(PLAIN_NUMBER.fullmatch, filled)) and (plain or _has_no_thousands(filled)):
        values = {cell: float(cell) if "." in cell else int(cell) for cell in filled}
    elif readings := number_readings(filled) or date_readings(filled):
        values, *rivals = [readings[way] for way in known & readings.keys()] or readings.values()
        if rivals and (cell := next((cell for cell in filled if values[cell] != rivals[0][cell]), None)):
            raise TwoReadings(cell, values[cell], rivals[0][cell])
    else:
        return cells
    return [values.get(cell, "") for cell in cells]


def _has_no_thousands(numbers: Sequence[str]) -> bool:
    """Whether the points in plain numbers are surely decimal, which spares reading them both ways."""
    pointed = [number for number in numbers if "." in number]
    return not pointed or any(number[-4:-3] != "." for number in pointed)


def spoiler(cells: Sequence[str]) -> str | None:
    """The first cell that keeps a column as text, if it starts mostly with figures. Codes such as `007` pass."""
    top = list(islice(filterfalse(GAP.fullmatch, cells), SAMPLE))
    if 2 * len(list(filter(FIGURE.fullmatch, top))) <= len(top):
        return None
    odd = [cell for cell in dict.fromkeys(cells) if not (GAP.fullmatch(cell) or cell.isdecimal() or ISO.match(cell))]
    odd = list(filterfalse(PLAIN_NUMBER.fullmatch, odd))
    return next(filterfalse(FIGURE.fullmatch, odd), next(iter(odd), None))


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
