"""Rows under a header, or records, as the columns that a caller wants."""

import logging
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any, TypeVar

from picsearch.errors import InputError
from picsearch.ingest.readers.headers import Names, match, other_names, roles
from picsearch.ingest.readers.options import VERBATIM, Options
from picsearch.ingest.readers.values import TwoReadings, as_text, as_values, conventions, spoiler
from picsearch.values import as_json

log = logging.getLogger("picsearch")

TOTAL = re.compile(
    r"((grand|sub) ?)?(totals?|totale|totaal|sum|summe|gesamt|suma|average|count|итого|合计|合計):?", re.I
)
TOTAL_ROWS = 3  # at the end of a table
DATE_HEADER = re.compile(r"(^|_)(date|datum|taken|created)($|_)")
SERIAL = re.compile(r"([1-5]\d{4}(\.\d+)?)?")  # how a spreadsheet shows a date that has lost its format

T = TypeVar("T")


@dataclass
class Table:
    """The wanted columns that a table has, and each row's other cells, less the empty ones."""

    place: str
    """Where a row is, up to its number, such as "pictures.csv, line"."""
    lines: Sequence[int]
    header: Sequence[str]
    """All columns, as the source calls them."""
    columns: dict[str, Sequence[Any]] = field(default_factory=dict)
    headers: dict[str, str] = field(default_factory=dict)
    """What the source calls each wanted column."""
    others: Sequence[dict[str, Any]] = ()
    """Empty where the table has no other column."""
    other_texts: Mapping[str, Sequence[str]] | None = None
    """The other columns as they are written, where the table is one of text."""
    other_names: Sequence[str] | None = None
    """The names of the other columns, where a header tells them."""

    @property
    def is_text(self) -> bool:
        """Whether every cell is text."""
        return self.other_texts is not None

    def other(self, name: str) -> Sequence[Any]:
        """One of the other columns, as it is written."""
        return [row.get(name) for row in self.others] if self.other_texts is None else self.other_texts[name]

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


def from_cells(place: str, rows: Iterator[tuple[int, list[str]]], names: Names, options: Options, plain: bool) -> Table:
    """The table in numbered rows of text, of which the first is the header. With `plain`, 1.234 is about one."""
    line, first = next(rows)
    header = ["_".join(cell.lower().split()) for cell in first]
    while not header[-1]:
        header.pop()
    wanted, unwanted = match(header, names, options.columns), other_names(header, names, options.columns)
    named = [*(header[at] for at in wanted.values()), *unwanted.values()]
    if twice := [name for name, count in Counter(named).items() if count > 1]:
        raise InputError(f"{place} {line}: two columns are named {twice[0]!r}; rename one")
    lines, cells = _columns(place, rows, first, len(header))
    _drop_totals(place, lines, cells, [cells[at] for at in wanted.values()])
    table = Table(place, lines, [cell.strip() for cell in first if cell.strip()], other_names=list(unwanted.values()))
    table.columns = {name: cells[at] for name, at in wanted.items()}
    table.headers = {name: header[at] for name, at in wanted.items()}
    table.other_texts = {name: cells[at] for at, name in unwanted.items()}
    if "attributes" in names:
        said = roles(header, options.columns)
        values = [
            cells[at] if said.get(at) in (VERBATIM, *names) else _values(table, name, cells[at], options, plain)
            for at, name in unwanted.items()
        ]
        table.others = [
            {name: cell for name, cell in zip(table.other_texts, row, strict=True) if cell != ""}
            for row in zip(*values, strict=True)
        ]
    return table


def _values(table: Table, name: str, cells: Sequence[str], options: Options, plain: bool) -> Sequence[Any]:
    """A column of attributes as numbers, dates or text."""
    try:
        values = as_values(cells, conventions(options.locale), plain and options.locale is None)
    except TwoReadings as error:
        advice = f"give a `locale` such as en_US or de, or call it {VERBATIM} in `columns`"
        raise table.error(cells.index(error.cell), f"in the column {name!r}, {error}; {advice}") from None
    if values is cells and (cell := spoiler(cells)):
        _misread(table, name, cells, cell, "text")
    elif DATE_HEADER.search(name) and all(map(SERIAL.fullmatch, cells)) and any(cells):
        _misread(table, name, cells, next(filter(None, cells)), "numbers")
    return values


def _misread(table: Table, name: str, cells: Sequence[str], cell: str, kind: str) -> None:
    notice = "%s %d: %.40r makes the column %r %s, so ranges on it go wrong; write 1234.5 or 2020-03-14"
    log.warning(notice, table.place, table.lines[cells.index(cell)], cell, name, kind)


def read_dates(table: Table, options: Options) -> None:
    """JSON has no dates, so read its texts as such. Numbers that it gives as text may be codes, and stay so."""
    texts: dict[str, dict[int, str]] = defaultdict(dict)
    for at, row in enumerate(table.others):
        for name, value in row.items():
            if isinstance(value, str):
                texts[name][at] = value
    verbatim = roles(list(texts), options.columns)
    for place, (name, column) in enumerate(texts.items()):
        cells = list(column.values())
        if verbatim.get(place) == VERBATIM or all(map(str.isdecimal, cells)):
            continue
        part = Table(table.place, [table.lines[at] for at in column], ())
        values = _values(part, name, cells, options, plain=True)
        if not all(isinstance(value, str) for value in values):
            _misread(part, name, cells, cells[0], "text")
        elif values is not cells:
            for at, date in zip(column, values, strict=True):
                table.others[at][name] = date or column[at]


def _drop_totals(place: str, lines: list[int], cells: list[list[str]], wanted: list[list[str]]) -> None:
    """Leave out the last rows that sum up the others: a word such as "Total", and no other word in a wanted column."""
    for _ in range(min(TOTAL_ROWS, len(lines) - 1)):
        label, *rest = [column[-1] for column in cells if column[-1]] or [""]
        words = [column[-1] for column in wanted if any(map(str.isalpha, column[-1]))]
        if not TOTAL.fullmatch(label) or words not in ([], [label]) or any(map(str.isalpha, "".join(rest))):
            return
        log.warning("%s %d: is left out, as a total", place, lines.pop())
        for column in cells:
            column.pop()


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


def from_records(
    place: str, records: Sequence[dict[str, Any]], lines: Sequence[int], names: Names, options: Options
) -> Table:
    """The table in records of Python values."""
    columns: dict[str, Any] = defaultdict(lambda: [None] * len(records))
    header: dict[str, None] = {}
    headers: dict[str, str] = {}

    @cache
    def layout(fields: tuple[str, ...]) -> tuple[dict[str, str], dict[str, str]]:
        wanted = {name: fields[at] for name, at in match(fields, names, options.columns).items()}
        header.update(dict.fromkeys(fields))
        headers.update(wanted)
        return wanted, {name: fields[at] for at, name in other_names(fields, names, options.columns).items()}

    others = []
    for row, record in enumerate(records):
        wanted, unwanted = layout(tuple(record))
        for name, own in wanted.items():
            columns[name][row] = record[own]
        others.append({name: record[own] for name, own in unwanted.items()})
    table = Table(place, lines, list(header), dict(columns), headers)
    table.others = table.convert(others, _filled_fields)
    return table


def _filled_fields(record: dict[str, Any]) -> dict[str, Any]:
    """A record as JSON, without its empty fields."""
    return record and {name: value for name, value in as_json(record).items() if value not in (None, "")}
