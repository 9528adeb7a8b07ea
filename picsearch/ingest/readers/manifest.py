"""Pictures from a table: one row a picture, or one row a link between a picture and a tag."""

import json
import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import reduce
from itertools import compress, count
from operator import or_
from os import PathLike
from pathlib import Path
from typing import Any

from picsearch.errors import InputError
from picsearch.ingest.readers.columns import Table, from_records
from picsearch.ingest.readers.exports import is_exiftool, supplement, tag_separator
from picsearch.ingest.readers.headers import match, other_names
from picsearch.ingest.readers.options import DEFAULTS, Options
from picsearch.ingest.readers.paths import Unreachable, locator
from picsearch.ingest.readers.shops import separate_products, without_markup
from picsearch.ingest.readers.table import read_table, shown
from picsearch.ingest.readers.tags import split_tags
from picsearch.picture import Picture
from picsearch.storage import URL
from picsearch.values import as_json

DUBLIN_CORE_KEYS = ("dcidentifier", "dctermsidentifier", "dublincoreidentifier")
COLUMNS = {
    # "id" comes last because in a table of links it numbers the links.
    "key": ("key", "picturekey", "pictureid", "imageid", "photoid", "picture", "id", *DUBLIN_CORE_KEYS),
    "path": ("path", "filepath", "imagepath", "sourcefile", "file", "image", "filename", "imagefile"),
    "tags": ("tags", "keywords"),
    "tag": ("tag", "keyword", "tagname"),
    "title": ("title",),
    "description": ("description", "caption"),
    "attributes": ("attributes",),
    "embedding": ("embedding",),
}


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
        self.failed: dict[str, str] = {}
        """The keys whose path leads nowhere that may be read, with the cause."""


def read_manifest(path: str | PathLike[str], options: Options = DEFAULTS) -> Pictures:
    """The pictures of a CSV, TSV, JSON, JSON Lines or xlsx file. Paths count from the storage or the file's folder."""
    return _pictures(read_table(path, COLUMNS, [("key", "path")], options), Path(path).parent.resolve(), options)


def read_rows(header: Sequence[str], rows: Iterable[Sequence[Any]], options: Options = DEFAULTS) -> Pictures:
    """The pictures of a query's result. Paths count from the storage or the working directory."""
    if match(header, COLUMNS, options.columns).keys().isdisjoint({"key", "path"}):
        raise InputError(f"the query has no column named key or path; it has {shown(header)}; select one AS key")
    if len(set(header)) < len(header):
        raise InputError("the query has two columns of the same name; rename one with AS")
    records = [dict(zip(header, row, strict=True)) for row in rows]
    table = from_records("the query, row", records, range(1, len(records) + 1), COLUMNS, options)
    table.other_names = list(other_names(header, COLUMNS, options.columns).values())
    return _pictures(table, Path.cwd(), options)


def _pictures(table: Table, folder: Path, options: Options) -> Pictures:
    """One picture for each key of a table."""
    # exiftool lists whatever identifier some file has.
    has_keys = "key" in table.columns and not (is_exiftool(table) and "" in table.texts("key"))
    keys = table.filled("key" if has_keys else "path")
    fields = _fields(table, options)
    is_repeated = len(set(keys)) < len(keys)
    if is_repeated and "title" in fields and "tag" not in table.columns:
        keys = separate_products(table, keys, fields)
    by_key = {key: Picture(key) for key in keys}
    owners = list(map(by_key.__getitem__, keys))
    for name, values in fields.items():
        if is_repeated:
            _check_agreement(table, name, keys, values)
        for picture, value in compress(zip(owners, values, strict=True), values):
            setattr(picture, name, value)
    if "tag" in table.columns:
        links = defaultdict(list)
        for key, tag in zip(keys, table.texts("tag"), strict=True):
            links[key].append(tag)
        for key, picture in by_key.items():
            picture.tags = (*picture.tags, *filter(None, links[key]))
    given = [*fields, *(["tags"] if "tag" in table.columns else [])]
    pictures = Pictures(by_key.values(), given, None if "attributes" in table.columns else table.other_names)
    if "path" in table.columns:
        _locate(pictures, table.headers["path"], folder, options.storage)
    return pictures


def _fields(table: Table, options: Options) -> dict[str, Sequence[Any]]:
    """Each row's value for those fields of Picture that the table gives."""
    fields: dict[str, Sequence[Any]] = {}
    attributes = [table.others] if table.others else []
    if "title" in table.columns:
        fields["title"] = table.texts("title")
    if "description" in table.columns:
        fields["description"] = without_markup(table.texts("description"), table.headers["description"])
    if "tags" in table.columns:
        fields["tags"] = split_tags(table, table.columns["tags"], tag_separator(table, options))
    if "path" in table.columns:
        fields["image"] = table.texts("path")
    if "attributes" in table.columns:
        attributes.append(table.convert(table.columns["attributes"], _attributes))
    if "embedding" in table.columns:
        fields["embedding"] = table.convert(table.columns["embedding"], _embedding)
    if attributes:
        fields["attributes"] = reduce(lambda some, more: list(map(or_, some, more)), attributes)
    supplement(table, fields, options)
    return fields


def _locate(pictures: Pictures, header: str, folder: Path, storage: str | None) -> None:
    """Turn the paths as they are written into stored ones. A URL stays an attribute too, read or not."""
    locate = locator(str(folder), storage)
    pictures.given.add("attributes")
    if pictures.attributes is not None:
        pictures.attributes.append(header)
    for picture in pictures:
        if isinstance(path := picture.image, str):
            if URL.match(path):
                picture.attributes = {header: path, **picture.attributes}
            try:
                picture.image = locate(path)
            except Unreachable as error:
                picture.image, pictures.failed[picture.key] = None, str(error)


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


def _parsed(cell: Any) -> Any:
    """A cell's value, which in text is written as JSON."""
    try:
        return json.loads(cell or "null") if isinstance(cell, str) else cell
    except (ValueError, RecursionError):
        raise ValueError(f"expected JSON, not {cell!r:.40}") from None


def _attributes(cell: Any) -> dict[str, Any]:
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
