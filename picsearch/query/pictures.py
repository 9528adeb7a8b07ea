"""Adding, changing, getting and removing pictures."""

import json
import struct
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from picsearch.database.statements import Statement, Steps
from picsearch.errors import InputError
from picsearch.picture import KEEP, Keep, Key, Picture
from picsearch.query import arguments
from picsearch.query.arguments import Where, optional_text, storable, text, texts
from picsearch.query.encoding import extractor


def add(pictures: Iterable[Picture]) -> Steps[None]:
    """Add pictures, or replace those with the same keys: all of them or, after an error, none."""
    given = {picture.key: picture for picture in map(_checked, _several(pictures))}
    records = {key: storable(f"the picture {key!r}", _record(picture)) for key, picture in given.items()}
    replacing = [picture for picture in given.values() if picture.image is not KEEP or picture.embedding is not KEEP]
    for look in (yield from _looks(replacing)):
        records[look.pop("key")]["look"] = look
    yield from _write("add(%s::jsonb, %s::jsonb)", json.dumps(list(records.values())), arguments.where(None))


def update(
    key: Key,
    *,
    tags: Iterable[str] | None = None,
    add_tags: Iterable[str] | None = None,
    remove_tags: Iterable[str] | None = None,
    title: str | Keep | None = KEEP,
    description: str | Keep | None = KEEP,
    attributes: Mapping[str, Any] | None = None,
) -> Steps[bool]:
    """Change only what is given. Attributes merge, and None deletes one. Gives whether the picture changed."""
    lists = {"tags": tags, "add_tags": add_tags, "remove_tags": remove_tags}
    words = {"title": title, "description": description}
    edit: dict[str, Any] = {"key": arguments.key(key), "attributes": attributes}
    edit |= {name: _tags(name, given) for name, given in lists.items() if given is not None}
    edit |= {name: optional_text(name, given) for name, given in words.items() if given is not KEEP}
    edits = json.dumps([storable(f"the picture {key!r}", edit)])
    return bool((yield from _write("update(%s::jsonb, %s::jsonb)", edits, arguments.where(None))))


def rename_tag(old: str, new: str, where: Where = None) -> Steps[int]:
    """Rename a tag in all its spellings, or merge it into another. Gives the number of pictures that changed."""
    return _write("rename_tag(%s, %s, %s::jsonb)", text("old", old), text("new", new), arguments.where(where))


def remove(keys: Iterable[Key] | None = None, where: Where = None) -> Steps[int]:
    """Remove the pictures that have these keys, or pass a filter, or both. Gives their number. No file is touched."""
    if keys is None and not where:
        raise InputError("Give the keys of the pictures to remove, or a filter with a condition.")
    listed = None if keys is None else arguments.keys(keys)
    return _write("remove(%s::text[], %s::jsonb)", listed, arguments.where(where))


def get(key: Key) -> Steps[Picture]:
    """A picture as it was given. Its image is its file's path, or KEEP if it came as bytes."""
    [row] = yield Statement(
        "SELECT *, encode(embedding, 'hex') AS hex FROM picsearch.get(%s, %s::jsonb)",
        [arguments.key(key), arguments.where(None)],
    )
    return Picture(
        *(row["key"], row["tags"], row["title"], row["description"]),
        image=row["path"] or (KEEP if row["has_pixels"] else None),
        attributes=row["attributes"],
        embedding=row["hex"] and [number for (number,) in struct.iter_unpack("<f", bytes.fromhex(row["hex"]))],
        hierarchies=tuple(map(tuple, row["hierarchies"] or ())),
    )


def _write(call: str, *parameters: Any) -> Steps[int]:
    [row] = yield Statement(f"SELECT picsearch.{call} AS count", parameters)
    return row["count"]


def _looks(pictures: list[Picture]) -> Steps[list[dict[str, Any]]]:
    """What replaces the pictures' signatures. Taking them away needs no numeric library."""
    given = [{"image": picture.image, "embedding": picture.embedding} for picture in pictures]
    if all(value is None or value is KEEP for look in given for value in look.values()):
        return [
            {"key": picture.key, "vectors": [], **{name: None for name in look if look[name] is None}}
            for picture, look in zip(pictures, given, strict=True)
        ]
    extracting = yield from extractor()
    return (yield partial(extracting.looks, pictures))


def _several(pictures: Any) -> Iterable[Any]:
    return pictures if isinstance(pictures, Iterable) else [pictures]


def _checked(picture: Any) -> Picture:
    if not isinstance(picture, Picture):
        raise InputError(f"add() takes a list of picsearch.Picture, not of {type(picture).__name__}.")
    return replace(picture, key=arguments.key(picture.key))


def _tags(name: str, tags: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(filter(None, map(str.strip, texts(name, tags)))))


def _record(picture: Picture) -> dict[str, Any]:
    """A picture as SQL's `add` takes it."""
    return {
        "key": picture.key,
        "tags": _tags("tags", picture.tags),
        "title": optional_text("title", picture.title),
        "description": optional_text("description", picture.description),
        "attributes": picture.attributes,
        "hierarchies": [texts("keywords of a hierarchy", path) for path in picture.hierarchies] or None,
    }
