"""Thumbnails. A request names a key, never a file, and gets pixels that were encoded anew."""

import io
import zlib
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from flask import Blueprint, Response, abort, g, request

from picsearch.errors import NotFound, UnreadablePicture
from picsearch.explorer.links import link
from picsearch.picture import ImageSource, Picture
from picsearch.stamps import UNKNOWN, size_and_time, state
from picsearch.storage import fetch
from picsearch.visual.decode import decode

SIDES = {"small": 360, "large": 900, "full": 2000}  # of a square of the least area: for a tile, a page and a screen
TINTS = 6  # as in the style sheet

blueprint = Blueprint("thumbnails", __name__)


@dataclass(frozen=True)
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

    @property
    def path(self) -> str | None:
        """Its file, if it came as one."""
        return self.picture.image if isinstance(self.picture.image, str) else None

    @cached_property
    def _state(self) -> str:
        return state(self.path) if self.path else UNKNOWN

    @property
    def bytes(self) -> int | None:
        """Its file's size, if that is there."""
        return None if self._state == UNKNOWN else int(size_and_time(self._state)[0])

    @cached_property
    def size(self) -> tuple[int, int] | None:
        """Its upright width and height, if its file can be read."""
        with suppress(UnreadablePicture):
            if self.path:
                decoded = decode(fetch(self.path))
                return decoded.width, decoded.height
        return None

    def source(self, size: str = "small") -> str | None:
        """Its thumbnail's address, which changes when the file does, so that a browser may keep it."""
        if self._state == UNKNOWN:
            return None
        version = zlib.crc32(ascii((self.path, self._state)).encode())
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
    path = Tile(g.client.get(request.args["key"])).path
    side = SIDES.get(request.args.get("size", "small"))
    if path is None or side is None:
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
