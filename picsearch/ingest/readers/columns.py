"""Rows under a header, or records, as the columns that a caller wants."""

import logging
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, TypeVar

from picsearch.errors import InputError
from picsearch.ingest.readers.values import as_numbers, as_text, spoiler
from picsearch.values import as_json

log = logging.getLogger("picsearch")

T = TypeVar("T")
Names = Mapping[str, Sequence[str]]
"""Each wanted column, with the headers that mean it, best first, in lower case and without spaces."""


@dataclass
class Table:
    """The wanted columns that a table has, and each row's other cells, less the empty ones."""

    place: str
    """Where a row is, up to its number, such as "pictures.csv, line"."""
    lines: Sequence[int]
    columns: dict[str, Sequence[Any]]
    headers: dict[str, str]
    """What the source calls each wanted column."""
    others: Sequence[Mapping[str, Any]]
    """Empty where the table has no other column."""
    is_text: bool = False
    other_names: Sequence[str] | None = None
    """The names of the other columns, where a header tells them."""

    def error(self, row: int, cause: object) -> InputError:
        """An error that says where a row is."""
        return InputError(f"{self.place} {self.lines[row]}: {cause}")

    def convert(self, cells: Iterable[Any], function: Callable[[Any], T]) -> list[T]:
        """Apply a function to one cell of each row, naming the row that it refuses."""
        results: list[T] = []
        try:
            for cell in cells:
                results.append(function(cell))
        except ValueError as error:
            raise self.error(len(results), error) from error
        return results

    def texts(self, name: str) -> Sequence[str]:
        """A column as text, empty where a cell or the whole column is missing."""
        if name not in self.columns:
            return [""] * len(self.lines)
        return self.columns[name] if self.is_text else self.convert(self.columns[name], as_text)

    def filled(self, name: str) -> Sequence[str]:
        """A column as text that no row may leave empty."""
        cells = self.texts(name)
        if "" in cells:
            raise self.error(cells.index(""), f"the {name} is missing; fill it in or remove the row")
        return cells


def match(header: Sequence[str], names: Names) -> dict[str, int]:
    """Where each wanted column is in a header, whatever its letter case and spacing."""
    plain = [re.sub(r"[\W_]", "", cell).lower() for cell in header]
    found = {name: [plain.index(word) for word in words if word in plain] for name, words in names.items()}
    return {name: places[0] for name, places in found.items() if places}


def from_cells(place: str, rows: Iterator[tuple[int, list[str]]], names: Names) -> Table:
    """The table in numbered rows of text, of which the first is the header."""
    line, first = next(rows)
    header = ["_".join(cell.lower().split()) for cell in first]
    while not header[-1]:
        header.pop()
    if twice := [name for name, count in Counter(header).items() if name and count > 1]:
        raise InputError(f"{place} {line}: two columns are named {twice[0]!r}; rename one")
    lines, cells = _columns(place, rows, first, len(header))
    wanted = match(header, names)
    unwanted = {name: as_numbers(cells[at]) for at, name in enumerate(header) if name and at not in wanted.values()}
    for name, column in unwanted.items():
        if "attributes" in names and column is cells[header.index(name)] and (cell := spoiler(column)):
            notice = "%s %d: %.40r makes the column %r text, so ranges on it go wrong; write 1234.5 or 2020-03-14"
            log.warning(notice, place, lines[column.index(cell)], cell, name)
    others = [
        {name: cell for name, cell in zip(unwanted, row, strict=True) if cell != ""}
        for row in zip(*unwanted.values(), strict=True)
    ]
    headers = {name: header[at] for name, at in wanted.items()}
    return Table(place, lines, {name: cells[at] for name, at in wanted.items()}, headers, others, True, list(unwanted))


def _columns(
    place: str, rows: Iterable[tuple[int, list[str]]], header: list[str], width: int
) -> tuple[list[int], list[list[str]]]:
    """The numbers of the rows that hold data, and their cells by column."""
    lines, cells = [], []  # one flat list, because a list for each row keeps the garbage collector busy
    for line, row in rows:
        if row == header or not any(row):
            continue
        if len(row) != width:
            if len(row) < width or any(map(str.strip, row[width:])):
                raise InputError(
                    f"{place} {line}: expected {width} cells as in the header, found {len(row)}; "
                    "give each column a name and a cell, and quote a cell that holds the delimiter"
                )
            del row[width:]
        lines.append(line)
        cells += row
    return lines, [list(map(str.strip, cells[at::width])) for at in range(width)]


def from_records(place: str, records: Sequence[dict[str, Any]], lines: Sequence[int], names: Names) -> Table:
    """The table in records of Python values. Takes the wanted fields out of the records."""
    columns: dict[str, Any] = defaultdict(lambda: [None] * len(records))
    headers: dict[str, str] = {}

    @cache
    def wanted(fields: tuple[str, ...]) -> dict[str, str]:
        found = {name: fields[at] for name, at in match(fields, names).items()}
        headers.update(found)
        return found

    for row, record in enumerate(records):
        for name, field in wanted(tuple(record)).items():
            columns[name][row] = record.pop(field)
    table = Table(place, lines, dict(columns), headers, ())
    table.others = table.convert(records, _filled_fields)
    return table


def _filled_fields(record: dict[str, Any]) -> dict[str, Any]:
    """A record as JSON, without its empty fields."""
    return record and {name: value for name, value in as_json(record).items() if value not in (None, "")}
