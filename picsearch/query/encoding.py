"""A text, a picture or an embedding as SQL searches by it."""

import json
from collections.abc import Iterable
from functools import partial
from importlib.util import find_spec
from typing import TYPE_CHECKING

from picsearch.database.statements import Steps
from picsearch.errors import InputError
from picsearch.picture import ImageSource
from picsearch.query import arguments
from picsearch.query.tenants import Shared

if TYPE_CHECKING:
    from picsearch.visual.encoder import Encoder
    from picsearch.visual.extractor import Extractor

CACHED = 16  # projections, of about 2 MB each: two or three for each collection that the process serves
ENCODERS = "SELECT model, space, version, digest, encode(weights, 'hex') AS weights FROM picsearch.encoders(%s::text[])"

_cache: dict[str, "Encoder"] = {}  # by digest. It is replaced and never changed, so threads can share it


def encode(
    text: str | None = None, *, image: ImageSource | None = None, embedding: Iterable[float] | None = None
) -> Steps[str]:
    """A text as SQL's `search` takes it in `encoded`, or an image or embedding as it and `similar` do in `look`."""
    if (text is None) == (image is None and embedding is None):
        raise InputError("Give either a text, or an image or an embedding.")
    extracting = yield from extractor()
    if text is None:
        return json.dumps((yield partial(extracting.subject, image, embedding)))
    return json.dumps((yield partial(extracting.description, arguments.typed(text))))


def can_run_models() -> bool:
    """Whether the extra `neural` is installed."""
    return all(map(find_spec, ("torch", "transformers")))


def look_of(image: ImageSource | None, embedding: Iterable[float] | None) -> Steps[str | None]:
    """The `look` of a picture that is not stored, if one is given."""
    return None if image is None and embedding is None else (yield from encode(image=image, embedding=embedding))


def extractor(embeds: bool = True) -> Steps["Extractor"]:
    """What makes signatures that compare with the collection's. A projection is fetched once in a process."""
    from picsearch.visual.encoder import Encoder
    from picsearch.visual.extractor import Extractor, Fitted

    global _cache
    known = _cache
    rows = yield Shared(ENCODERS, [list(known)])
    fetched = {row["digest"]: Encoder.from_bytes(bytes.fromhex(row["weights"])) for row in rows if row["weights"]}
    known = known | fetched
    if fetched:
        _cache = dict(list(known.items())[-CACHED:])
    fitted = {row["space"]: Fitted(row["version"], row["digest"], known[row["digest"]]) for row in rows if row["space"]}
    return Extractor(rows[0]["model"] if embeds else None, fitted)
