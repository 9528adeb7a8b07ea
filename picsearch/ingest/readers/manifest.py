"""Pictures from a table: one row a picture, or one row a link between a picture and a tag."""

import json
import math
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import reduce
from itertools import compress, count
from operator import or_
from os import PathLike
from pathlib import Path
from typing import Any

from picsearch.errors import InputError
from picsearch.ingest.readers.columns import Table, from_records, match
from picsearch.ingest.readers.table import read_table
from picsearch.ingest.readers.tags import split_tags
from picsearch.picture import Picture
from picsearch.values import as_json

COLUMNS = {
    # "id" comes last because in a table of links it numbers the links.
    "key": ("key", "picturekey", "pictureid", "imageid", "photoid", "picture", "id"),
    "path": ("path", "filepath", "imagepath", "sourcefile", "file", "image", "filename", "imagefile"),
    "tags": ("tags", "keywords"),
    "tag": ("tag", "keyword", "tagname"),
    "title": ("title",),
    "description": ("description", "caption"),
    "attributes": ("attributes",),
    "embedding": ("embedding",),
}
URL = re.compile(r"[a-z][a-z0-9+.-]+://", re.IGNORECASE)


class Pictures(list[Picture]):
    """The pictures of a source."""

    def __init__(
        self, pictures: Iterable[Picture], given: Iterable[str], attributes: Iterable[str] | None = None
    ) -> None:
        super().__init__(pictures)
        self.given = set(given)
        """The fields of Picture that the source has. It leaves the others as they are stored."""
        self.attributes = None if attributes is None else sorted(attributes)
        """The attributes that it has a column for, filled or not. None if it may bring any."""


def read_manifest(path: str | PathLike[str], separator: str | None = None) -> Pictures:
    """The pictures of a CSV, TSV, JSON Lines or xlsx file. Paths count from the file's folder."""
    return _pictures(read_table(path, COLUMNS, [("key", "path")]), Path(path).parent.resolve(), separator)


def read_rows(header: Sequence[str], rows: Iterable[Sequence[Any]], separator: str | None = None) -> Pictures:
    """The pictures of a query's result. Paths count from the working directory."""
    if match(header, COLUMNS).keys().isdisjoint({"key", "path"}):
        raise InputError("the query has no column named key or path; select one AS key")
    if len(set(header)) < len(header):
        raise InputError("the query has two columns of the same name; rename one with AS")
    records = [dict(zip(header, row, strict=True)) for row in rows]
    table = from_records("the query, row", records, range(1, len(records) + 1), COLUMNS)
    table.other_names = header
    return _pictures(table, Path.cwd(), separator)


def _pictures(table: Table, folder: Path, separator: str | None) -> Pictures:
    """One picture for each key of a table."""
    keys = table.filled("key" if "key" in table.columns else "path")
    pictures = owners = list(map(Picture, dict.fromkeys(keys)))
    fields = _fields(table, str(folder), separator)
    if len(pictures) < len(keys):
        by_key = {picture.key: picture for picture in pictures}
        owners = list(map(by_key.__getitem__, keys))
        for name, values in fields.items():
            _check_agreement(table, name, keys, values)
    for name, values in fields.items():
        for picture, value in compress(zip(owners, values, strict=True), values):
            setattr(picture, name, value)
    if "tag" in table.columns:
        links = defaultdict(list)
        for key, tag in zip(keys, table.texts("tag"), strict=True):
            links[key].append(tag)
        for picture in pictures:
            picture.tags = (*picture.tags, *filter(None, links[picture.key]))
    given = [*fields, *(["tags"] if "tag" in table.columns else [])]
    return Pictures(pictures, given, None if "attributes" in table.columns else table.other_names)


def _fields(table: Table, folder: str, separator: str | None) -> dict[str, Sequence[Any]]:
    """Each row's value for those fields of Picture that the table gives."""
    fields: dict[str, Sequence[Any]] = {
        name: table.texts(name) for name in ("title", "description") if name in table.columns
    }
    attributes = [table.others] if table.others else []
    if "tags" in table.columns:
        fields["tags"] = split_tags(table, separator)
    if "path" in table.columns:
        paths = table.texts("path")
        fields["image"] = [_absolute(folder, path) if path and not URL.match(path) else None for path in paths]
        attributes.append([{table.headers["path"]: path} if URL.match(path) else {} for path in paths])
    if "attributes" in table.columns:
        attributes.append(table.convert(table.columns["attributes"], _attributes))
    if "embedding" in table.columns:
        fields["embedding"] = table.convert(table.columns["embedding"], _embedding)
    if attributes:
        fields["attributes"] = reduce(lambda some, more: list(map(or_, some, more)), attributes)
    return fields


def _check_agreement(table: Table, name: str, keys: Sequence[str], values: Sequence[Any]) -> None:
    """The rows of one key may repeat a value or leave it out, but not change it."""
    first: dict[str, Any] = {}
    for row in compress(count(), values):
        if first.setdefault(keys[row], values[row]) != values[row]:
            raise table.error(
                row,
                f"the key {keys[row]!r:.80} is repeated with a change of {name}; "
                "make its rows agree, or differ only in a column named tag",
            )


def _absolute(folder: str, path: str) -> str:
    """A path from a folder, which may be written with the backslashes of Windows."""
    joined = os.path.join(folder, path)  # noqa: PTH118 (several times faster than Path)
    if "\\" in path and not os.path.lexists(joined):
        return _absolute(folder, path.replace("\\", "/"))
    return os.path.normpath(joined)


def _parsed(cell: Any) -> Any:
    """A cell's value, which in text is written as JSON."""
    try:
        return json.loads(cell or "null") if isinstance(cell, str) else cell
    except (ValueError, RecursionError):
        raise ValueError(f"expected JSON, not {cell!r:.40}") from None


def _attributes(cell: Any) -> Mapping[str, Any]:
    """The object in an attributes cell."""
    value = as_json(_parsed(cell))
    if not isinstance(value, dict | None):
        raise ValueError(f"expected a JSON object of attributes, not {cell!r:.40}")
    return value or {}


def _embedding(cell: Any) -> list[float] | None:
    """The numbers in an embedding cell."""
    value = _parsed(cell)
    if value is None:
        return None
    with suppress(TypeError, OverflowError):
        if not isinstance(value, dict) and all(map(math.isfinite, value)):
            return list(map(float, value)) or None
    raise ValueError(f"expected a list of finite numbers as the embedding, not {cell!r:.40}")
