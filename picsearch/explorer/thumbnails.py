"""Thumbnails. A request names a key, never a file, and gets pixels that were encoded anew."""

import io
import zlib
from dataclasses import dataclass

from flask import Blueprint, Response, abort, g, request

from picsearch.errors import NotFound, UnreadablePicture
from picsearch.explorer.links import link
from picsearch.picture import ImageSource, Picture
from picsearch.stamps import UNKNOWN, state
from picsearch.storage import fetch
from picsearch.visual.decode import decode

SIDES = {"small": 360, "large": 900}  # of a square of the least area: sharp in a tile, and on a picture's page
TINTS = 6  # as in the style sheet

blueprint = Blueprint("thumbnails", __name__)


@dataclass(frozen=True, slots=True)
class Tile:
    """A picture as a page shows it: its thumbnail if it has a file, else its words."""

    picture: Picture

    @property
    def name(self) -> str:
        """What to call it."""
        return self.picture.title or self.picture.key

    @property
    def tint(self) -> int:
        """The colour behind its words, the same on every page."""
        return zlib.crc32(self.picture.key.encode()) % TINTS

    def source(self, size: str = "small") -> str | None:
        """Its thumbnail's address, which changes when the file does, so that a browser may keep it."""
        if not isinstance(path := self.picture.image, str):
            return None
        if (now := state(path)) == UNKNOWN:
            return None
        version = zlib.crc32(ascii((path, now)).encode())
        return link("/thumbnail", key=self.picture.key, size=size, version=version)


@blueprint.app_template_global()
def tile(key: str) -> Tile:
    """A listed picture's tile. One that was removed a moment ago does not spoil the page."""
    try:
        return Tile(g.client.get(key))
    except NotFound:
        return Tile(Picture(key))


@blueprint.get("/thumbnail")
def thumbnail() -> Response:
    """The file of an indexed picture, reduced."""
    path = g.client.get(request.args["key"]).image
    side = SIDES.get(request.args.get("size", "small"))
    if not isinstance(path, str) or side is None:
        abort(404, "This picture has no such thumbnail.")
    try:
        content = as_jpeg(fetch(path), side)
    except UnreadablePicture as error:
        abort(404, f"This picture has no thumbnail: {error}.")
    return Response(content, mimetype="image/jpeg", headers={"Cache-Control": "private, max-age=604800, immutable"})


def as_jpeg(source: ImageSource, side: int) -> bytes:
    """A small upright copy, without the original's metadata."""
    pixels = decode(source, side).pixels
    pixels.thumbnail((2 * side, 2 * side))
    pixels.info.clear()
    file = io.BytesIO()
    pixels.save(file, "JPEG", quality=88)
    return file.getvalue()
