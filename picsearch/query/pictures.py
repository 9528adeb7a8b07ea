"""Adding, getting and removing pictures."""

import json
import struct
from collections.abc import Iterable, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any

from picsearch.database.statements import Statement, Steps
from picsearch.errors import InputError
from picsearch.picture import KEEP, Picture
from picsearch.query.arguments import optional_text, storable, text, texts

if TYPE_CHECKING:
    from picsearch.visual.extractor import Extractor


def add(pictures: Iterable[Picture]) -> Steps[None]:
    """Add pictures, or replace those with the same keys: all of them or, after an error, none."""
    given = {picture.key: picture for picture in map(_checked, _several(pictures))}
    replacing = [picture for picture in given.values() if picture.image is not KEEP or picture.embedding is not None]
    looks: list[dict[str, Any]] = [{"key": picture.key, "image": None, "vectors": []} for picture in replacing]
    if any(picture.image is not None or picture.embedding is not None for picture in replacing):
        extracting = yield from extractor()
        looks = yield partial(extracting.looks, replacing)
    texts_json = json.dumps([storable(f"the picture {key!r}", _record(picture)) for key, picture in given.items()])
    yield Statement("SELECT picsearch._add(%s, %s)", [texts_json, json.dumps(looks)])


def remove(keys: Iterable[str]) -> Steps[int]:
    """Remove pictures. Gives the number that there were. No file is touched."""
    rows = yield Statement("SELECT picsearch.remove(%s) AS count", [texts("keys", keys)])
    return rows[0]["count"]


def get(key: str) -> Steps[Picture]:
    """A picture as it was given. Its image is its file's path, or KEEP if it came as bytes."""
    [row] = yield Statement(
        "SELECT p.key, tags, title, description, attributes, hierarchies, i.path, i.picture IS NOT NULL AS has_image, "
        "(SELECT encode(vector, 'hex') FROM picsearch.vectors WHERE picture = p.id AND space ^@ 'host:') AS embedding "
        "FROM picsearch._picture(%s) p LEFT JOIN picsearch.images i ON i.picture = p.id",
        [text("key", key)],
    )
    image = row["path"] or (KEEP if row["has_image"] else None)
    embedding = row["embedding"] and [number for (number,) in struct.iter_unpack("<f", bytes.fromhex(row["embedding"]))]
    hierarchies = tuple(map(tuple, row["hierarchies"] or ()))
    return Picture(key, row["tags"], row["title"], row["description"], image, row["attributes"], embedding, hierarchies)


def extractor(model: str | None = None) -> Steps["Extractor"]:
    """What makes signatures that compare with the collection's."""
    from picsearch.visual.extractor import Extractor

    [row] = yield Statement(
        "SELECT picsearch._setting('model') AS model, (SELECT json_agg(newest) FROM ("
        "SELECT DISTINCT ON (space) space, version, encode(weights, 'hex') AS weights "
        "FROM picsearch.projections ORDER BY space, version DESC) newest) AS projections"
    )
    return Extractor(model or row["model"], row["projections"] or [])


def _several(pictures: Any) -> Iterable[Any]:
    return pictures if isinstance(pictures, Iterable) else [pictures]


def _checked(picture: Any) -> Picture:
    if not isinstance(picture, Picture):
        raise InputError(f"add() takes a list of picsearch.Picture, not of {type(picture).__name__}.")
    text("A picture's key", picture.key)
    if not isinstance(picture.attributes, Mapping | None):
        raise InputError(f"The attributes of {picture.key!r} must map names to values.")
    return picture


def _record(picture: Picture) -> dict[str, Any]:
    """A picture's row, as SQL's type `incoming` has it."""
    return {
        "key": picture.key,
        "tags": list(dict.fromkeys(filter(None, map(str.strip, texts("tags", picture.tags))))),
        "title": optional_text("title", picture.title),
        "description": optional_text("description", picture.description),
        "attributes": picture.attributes,
        "hierarchies": [texts("keywords of a hierarchy", path) for path in picture.hierarchies] or None,
    }
