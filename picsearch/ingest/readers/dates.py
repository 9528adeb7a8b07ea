"""Dates as programs and people write them, in ISO form."""

import re
from collections.abc import Collection
from contextlib import suppress
from datetime import date, datetime

ISO = re.compile(r"\d{4}-\d\d-\d\d(T\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[-+]\d\d:\d\d)?)?")
YEAR_FIRST = re.compile(r"([12]\d{3})[-:/]?(\d\d)[-:/]?(\d\d)(?:[T ](\d.*))?")
TIME = r"(?:,?[T ]\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[AP]M)? ?(?:Z|UTC|GMT|[-+]\d\d:?\d\d)?)?"
MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
DAY = r"\d\d?(?:st|nd|rd|th|\.)?"
# The day and the month in either order. A short year counts only where the text is unlike a code or a version.
EITHER_ORDER = re.compile(
    rf"(?=\d\d?/\d\d?/|\d\d\.\d\d\.|\d\d?[.-] ?\d\d?[.-] ?\d{{4}})(\d\d?)[./-] ?\d\d?[./-] ?(?:[12]\d)?\d\d{TIME}",
    re.IGNORECASE,
)
ONE_ORDER = re.compile(
    rf"(?:[12]\d{{3}}[./-]\d\d?[./-]\d\d?"
    rf"|(?:[a-z]{{3,9}}, )?(?:{DAY}[ -]{MONTH}|{MONTH} {DAY}),?[ -](?:[12]\d)?\d\d){TIME}",
    re.IGNORECASE,
)
YEARS_AHEAD = 10  # a short year that would lie further ahead is of the last century: pictures are of the past


def machine_date(text: str) -> str | None:
    """A date or a time as EXIF, IPTC or XMP write it. None if it is unsound, as "0000:00:00 00:00:00" is."""
    if found := YEAR_FIRST.fullmatch(text):
        day = "-".join(found.groups()[:3])
        with suppress(ValueError):
            return (datetime.fromisoformat(f"{day}T{found[4]}") if found[4] else date.fromisoformat(day)).isoformat()
    return None


def date_readings(cells: Collection[str]) -> dict[str, dict[str, str]]:
    """Each way to read all these cells as dates: by "day" first and by "month" first."""
    readings = {}
    for first in ("day", "month") if any(map(EITHER_ORDER.fullmatch, cells)) else ("day",):
        with suppress(ValueError, OverflowError):
            readings[first] = {cell: _date(cell, first) for cell in cells}
    return readings


def _date(cell: str, first: str) -> str:
    if ISO.fullmatch(cell):
        return cell
    if not cell.isdecimal() and (known := machine_date(cell)):
        return known
    if not ((either := EITHER_ORDER.fullmatch(cell)) or ONE_ORDER.fullmatch(cell)):
        raise ValueError(cell)
    from dateutil.parser import parse

    time = parse(cell, dayfirst=bool(either) and first == "day")
    if either and getattr(time, first) != int(either[1]):  # dateutil takes the other order where this one fails
        raise ValueError(cell)
    if str(time.year) not in cell and time.year > date.today().year + YEARS_AHEAD:
        time = time.replace(year=time.year - 100)
    return (time if ":" in cell else time.date()).isoformat()
