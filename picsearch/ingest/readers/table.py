"""Tables from CSV, TSV, JSON, JSON Lines and xlsx files, gzipped or not."""

import csv
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

from picsearch.errors import InputError
from picsearch.ingest.readers.columns import Table, from_cells, from_records, read_dates
from picsearch.ingest.readers.files import NotText, decode, read_bytes
from picsearch.ingest.readers.headers import Names, match, plain, roles
from picsearch.ingest.readers.options import DEFAULTS, Options
from picsearch.values import UNSTORABLE

DELIMITERS = ",;\t|"
HEADER_ROWS = 50  # how far down the header may be, below a title and notes
SHOWN_COLUMNS = 30  # in a message
SAVE_AS = "save the file as UTF-8 CSV, JSON or xlsx"
AS_JSON = "write a list of objects, or one object a line"


def read_table(
    path: str | PathLike[str], names: Names, required: Sequence[Sequence[str]], options: Options = DEFAULTS
) -> Table:
    """Read the named columns of a file. It must have a column from each group in `required`."""
    path = Path(path)
    data = read_bytes(path)
    if data.startswith(b"PK\3\4"):
        table = _read_xlsx(path, data, names, options)
    else:
        lines = _lines(path, data, options.encoding)
        top = b"".join(lines[:HEADER_ROWS])
        if re.match(rb"\s*\[\s*[]{]", top):
            table = _read_json(path, b"".join(lines), names, options)
        elif {".json", ".jsonl", ".ndjson"} & {*path.suffixes} or top.lstrip().startswith(b"{"):
            table = _read_json_lines(path, lines, names, options)
        else:
            table = _read_csv(path, lines, names, options)
    has = f"it has {shown(table.header)}"
    if unknown := [name for name in options.columns if plain(name) not in map(plain, table.header)]:
        raise InputError(f"{path}: found no column named {unknown[0]!r}; {has}")
    for group in required:
        if table.columns.keys().isdisjoint(group):
            advice = "name one so in a header row"
            if "attributes" in names and table.header:
                advice = f"say what they hold with `columns`, as in {{{table.header[0]!r:.40}: 'key'}}"
            raise InputError(f"{path}: found no column named {' or '.join(group)}; {has}; {advice}")
    return table


def shown(header: Sequence[str]) -> str:
    """Some columns, for a message."""
    more = f" and {len(header) - SHOWN_COLUMNS} more" if len(header) > SHOWN_COLUMNS else ""
    return ", ".join(f"{name!r:.40}" for name in header[:SHOWN_COLUMNS]) + more or "none"


def _lines(path: Path, data: bytes, encoding: str | None) -> list[bytes]:
    """A text file's lines in UTF-8. As bytes, they end only at CR and LF."""
    try:
        text = decode(data, encoding)
    except NotText as error:
        raise InputError(f"{path}, line {error.line}: {error}, or {SAVE_AS}") from error
    if bad := UNSTORABLE.search(text):
        line = text.count("\n", 0, bad.start()) + 1
        raise InputError(f"{path}, line {line}: holds a NUL or half a character; {SAVE_AS}")
    return text.encode().splitlines(keepends=True)


class Header(NamedTuple):
    """A row that may be the header: its known and its filled cells, and the rows above it."""

    known: int = 0
    filled: int = 0
    above: int = 0

    def score(self) -> tuple[int, int]:
        """The likelier header has the higher score."""
        return self.known, self.filled


def _find_header(rows: Iterable[list[str]], names: Names, options: Options) -> Header:
    """The likeliest header among the top rows."""
    top = [
        Header(len({*match(row, names, {}).values(), *roles(row, options.columns)}), sum(map(bool, row)), at)
        for at, row in enumerate(islice(rows, HEADER_ROWS))
    ]
    best = max(top, key=Header.score, default=Header())
    # One known word below rows that are as full is data, such as the tag "image" in a file with no header.
    above = [row for row in top[: best.above] if row.filled >= max(best.filled, 2)]
    return above[0] if best.known == 1 and above else best


def _read_csv(path: Path, lines: list[bytes], names: Names, options: Options) -> Table:
    """Delimited text, with the delimiter that gives the likeliest header."""
    top = [line.decode()[: csv.field_size_limit()] for line in lines[:HEADER_ROWS]]
    rows = {d: [next(csv.reader([line], delimiter=d)) for line in top] for d in DELIMITERS}
    headers = {delimiter: _find_header(rows[delimiter], names, options) for delimiter in DELIMITERS}
    delimiter, header = max(headers.items(), key=lambda item: item[1].score())
    if not header.known:
        return Table("", (), rows[delimiter][header.above] if header.filled else ())
    # Where a comma parts the cells, it is not the decimal mark.
    return from_cells(
        f"{path}, line", _csv_rows(path, lines, header.above, delimiter), names, options, delimiter == ","
    )


def _csv_rows(path: Path, lines: list[bytes], above: int, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    """The rows from the header on, each with the line where it starts."""
    reader = csv.reader(map(bytes.decode, lines[above:]), delimiter=delimiter, skipinitialspace=True, strict=True)
    line = above + 1
    try:
        for row in reader:
            yield line, row
            line = above + reader.line_num + 1
    except csv.Error as error:
        cause = "a quote is misplaced or not closed"
        if "limit" in str(error):
            cause = f"a cell is longer than {csv.field_size_limit():,} characters, or a quote is not closed"
        raise InputError(f"{path}, line {line}: {cause}; quote whole cells, and double a quote inside one") from error


def _read_xlsx(path: Path, data: bytes, names: Names, options: Options) -> Table:
    """The sheet of a workbook that has the likeliest header."""
    from picsearch.ingest.readers.workbook import read_sheets

    sheets = read_sheets(path, data)
    headers = {title: _find_header(rows.values(), names, options) for title, rows in sheets.items()}
    most = max((header.known for header in headers.values()), default=0)
    if not most:
        rows = (list(rows.values())[headers[title].above] for title, rows in sheets.items() if rows)
        return Table("", (), max(rows, key=len, default=()))
    title, *rivals = (title for title, header in headers.items() if header.known == most)
    if rivals:
        raise InputError(f"{path}: the sheets {title!r} and {rivals[0]!r} both hold a table; save each on its own")
    below = list(sheets[title].items())[headers[title].above :]
    width = len(below[0][1])
    padded = ((line, row + [""] * (width - len(row))) for line, row in below)
    return from_cells(f"{path}, sheet {title!r}, row", padded, names, options, plain=True)


def _read_json(path: Path, data: bytes, names: Names, options: Options) -> Table:
    """A list of JSON objects."""
    return _from_json(f"{path}, item", dict(enumerate(_parsed(path, data), 1)), names, options)


def _read_json_lines(path: Path, lines: list[bytes], names: Names, options: Options) -> Table:
    """One JSON object a line."""
    records = {number: _parsed(path, line.rstrip(), number) for number, line in enumerate(lines, 1) if line.strip()}
    return _from_json(f"{path}, line", records, names, options)


def _parsed(path: Path, data: bytes, first_line: int = 1) -> Any:
    try:
        return json.loads(data.decode())
    except (ValueError, RecursionError) as error:
        line, cause = first_line + getattr(error, "lineno", 1) - 1, getattr(error, "msg", "a value is too long or deep")
        raise InputError(f"{path}, line {line}: bad JSON ({cause}); {AS_JSON}") from error


def _from_json(place: str, records: dict[int, Any], names: Names, options: Options) -> Table:
    for number, record in records.items():
        if not isinstance(record, dict):
            raise InputError(f"{place} {number}: is not a JSON object; {AS_JSON}")
    table = from_records(place, list(records.values()), list(records), names, options)
    if "attributes" in names:
        read_dates(table, options)
    return table
