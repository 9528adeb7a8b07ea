"""The tags in a table's tags column."""

import ast
import json
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from picsearch.ingest.readers.columns import Table
from picsearch.ingest.readers.values import as_text

ITEM = re.compile(r""" "(?:[^"\\]|\\.)*+" | '(?:[^'\\]|\\.)*+' | [0-9]++ """, re.VERBOSE)
WRITTEN_LIST = re.compile(rf"\[ (?![0-9]++\]) \s*+ (?: (?:{ITEM.pattern}) [\s,]*+ )*+ \]", re.VERBOSE)


def split_tags(table: Table, cells: Sequence[Any], separator: str | None) -> list[tuple[str, ...]]:
    """Each row's tags. Text is split at `;` and `|`, or at commas where no row has either; a list's items are whole."""
    if not table.is_text or any(map(WRITTEN_LIST.match, cells)):
        cells = table.convert(cells, _text_or_list)
    if separator is None:
        separator = _separator(table, [cell if isinstance(cell, str) else "" for cell in cells])
        cells = [cell.replace("|", ";") if isinstance(cell, str) else cell for cell in cells]
    lists = (cell.split(separator) if isinstance(cell, str) else cell for cell in cells)
    return [tuple(filter(None, map(str.strip, tags))) for tags in lists]


def _separator(table: Table, texts: list[str]) -> str:
    """A comma, unless a row has `;` or `|`. If commas are in more rows than those, either may be meant."""
    marked = [row for row, text in enumerate(texts) if ";" in text or "|" in text]
    if marked and len(marked) < sum("," in text for text in texts):
        mark = ";" if ";" in texts[marked[0]] else "|"
        cause = f"these tags hold {mark!r}, but more rows have commas; say which one parts the tags with `separator`"
        raise table.error(marked[0], cause)
    return ";" if marked else ","


def _text_or_list(cell: Any) -> str | list[str]:
    """A cell as text or a list. A list may be written out, as JSON, pandas or numpy write it."""
    if isinstance(cell, str) and WRITTEN_LIST.fullmatch(cell):
        cell = list(map(_unquoted, ITEM.findall(cell)))
    return list(map(as_text, cell)) if isinstance(cell, list | tuple) else as_text(cell)


def _unquoted(item: str) -> str:
    """An item of a written list, as text."""
    with suppress(ValueError, SyntaxError):
        return json.loads(item) if item.startswith('"') else ast.literal_eval(item)
    return item.strip("\"'")
