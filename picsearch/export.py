"""The catalog, results, similar lists, hashes and duplicates, streamed to CSV or JSON Lines."""

import csv
import json
import re
import shutil
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import astuple, fields
from os import PathLike, fspath
from pathlib import Path
from secrets import token_hex
from typing import Any, TextIO

from picsearch.database.database import Database
from picsearch.errors import DatabaseError, Error, InputError
from picsearch.query import arguments
from picsearch.query.arguments import Where
from picsearch.results import Hit

# A condition on the key before it.
PASSES = "IN (SELECT unnest(picsearch._passing_keys(picsearch._compile_filter(%(filter)s::jsonb))))"
# Each export's query, and its columns' types.
EXPORTS = {
    "catalog": (
        f"SELECT * FROM picsearch.catalog WHERE picture {PASSES} ORDER BY picture",
        {"picture": "text", "title": "text", "description": "text", "tags": "text[]", "attributes": "jsonb"},
    ),
    "similar": (
        f"SELECT * FROM picsearch.similar_pictures WHERE %(filter)s = '{{}}' OR picture {PASSES} "
        f"AND similar_picture {PASSES} ORDER BY picture, rank",
        {"picture": "text", "rank": "int4", "similar_picture": "text", "score": "float8"},
    ),
    "hashes": (
        "SELECT picture, hash16::text, code::text, projection, descriptor FROM picsearch.picture_hashes "
        f"WHERE picture {PASSES} ORDER BY picture",
        {"picture": "text", "hash16": "text", "code": "text", "projection": "text", "descriptor": "float4[]"},
    ),
    "duplicates": (
        "SELECT g.ordinality, copy.rank, copy.key FROM picsearch.duplicates(%(filter)s::jsonb) WITH ORDINALITY g, "
        "unnest(g.keys) WITH ORDINALITY copy (key, rank) ORDER BY 1, 2",
        {"group": "int8", "rank": "int8", "picture": "text"},
    ),
}
SUFFIXES = {".csv": "csv", ".jsonl": "jsonl", ".ndjson": "jsonl"}
FORMULA = re.compile(r"[\t\r\n]|\s*[=+\-@＝＋－＠]")  # how a cell starts if a spreadsheet would evaluate it


def export(
    database: Database, what: str | Sequence[Hit], file: str | PathLike[str], format: str | None, where: Where
) -> int:
    """See `Client.export`."""
    are_hits = isinstance(what, list) and all(isinstance(hit, Hit) for hit in what) and where is None
    if not are_hits and what not in list(EXPORTS):
        raise InputError(f"Cannot export {what!r:.60}. Choose one of {', '.join(EXPORTS)}, or give results.")
    if not isinstance(file, str | PathLike) or not fspath(file):
        raise InputError(f"export() takes a file's path, or '-' for standard output, not {file!r:.60}.")
    format = format or ("csv" if file == "-" else SUFFIXES.get(Path(file).suffix.lower()))
    if format not in ("csv", "jsonl"):
        raise InputError("The format must be csv or jsonl. Name it, or end the file's name with .csv or .jsonl.")
    write = _write_csv if format == "csv" else _write_jsonl
    if not isinstance(what, str):
        with _output(file) as output:
            return write(output, [field.name for field in fields(Hit)], map(astuple, what))
    query, columns = EXPORTS[what]
    parameters = {"filter": arguments.where(where)}
    with _output(file) as output, database.transaction() as session:
        if what == "similar" and session.value("SELECT picsearch._live()") is None:
            raise DatabaseError("Similar lists are made by a recompute. Run `picsearch recompute` first.")
        with closing(session.stream(query, list(columns.values()), parameters)) as rows:  # type: ignore[type-var]
            return write(output, list(columns), rows)


def _write_csv(output: TextIO, columns: list[str], rows: Iterable[tuple]) -> int:
    output.write(",".join(columns) + "\r\n")
    # All text is quoted, or a spreadsheet that splits at semicolons could find a formula inside it.
    writer = csv.writer(output, quoting=csv.QUOTE_NONNUMERIC)
    count = 0
    for row in rows:
        writer.writerow(map(_cell, row))
        count += 1
    return count


def _cell(value: Any) -> Any:
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False)
    return f"'{value}" if isinstance(value, str) and FORMULA.match(value) else value


def _write_jsonl(output: TextIO, columns: list[str], rows: Iterable[tuple]) -> int:
    count = 0
    for row in rows:
        output.write(json.dumps(dict(zip(columns, row, strict=True))) + "\n")
        count += 1
    return count


@contextmanager
def _output(file: str | PathLike[str]) -> Iterator[TextIO]:
    """Standard output, a device or pipe, or a file that appears only once it is whole."""
    if file == "-":
        yield sys.stdout
        return
    path = Path(file).expanduser()
    try:
        is_special = path.exists() and not path.is_file()
        with path.open("w", encoding="utf-8", newline="") if is_special else _replacing(path.resolve()) as output:
            yield output
    except OSError as error:
        raise Error(f"Cannot write {path} ({error.strerror}). Choose another file.") from error


@contextmanager
def _replacing(path: Path) -> Iterator[TextIO]:
    draft = path.with_name(f".picsearch-{token_hex(8)}")
    try:
        with draft.open("x", encoding="utf-8", newline="") as output:
            if path.exists():
                shutil.copymode(path, draft)
            yield output
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
