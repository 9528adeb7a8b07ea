"""Read a picture file once, at reduced size, as a viewer would show it."""

import io
import math
import os
import stat
import struct
import zlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path

from PIL import ExifTags, Image, ImageFile

from picsearch.errors import UnreadablePicture
from picsearch.picture import ImageSource
from picsearch.visual.camera import Shot, read_shot
from picsearch.visual.colour import backdrop, flatten, to_srgb, white_level
from picsearch.visual.jpeg import END, START, has_all_scans, with_fillers
from picsearch.visual.oversize import PAST_THE_LIMIT, at_any_size, one_large_picture

MAX_PIXELS = 300_000_000  # above any camera's and phone's panorama; 1.2 GB where a format has no reduced decoding
MAX_SIDE = 1_000_000  # every row costs time and memory of its own, however short it is
LARGE_PIXELS = 64_000_000  # larger pictures are decoded one at a time
STRIP_PIXELS = 1_000_000  # converted at once, so that a large picture is never held twice

# Raster formats that are decoded in this process: no EPS, which would run Ghostscript.
FORMATS = ("JPEG", "PNG", "GIF", "BMP", "PPM", "TIFF", "WEBP", "AVIF", "JPEG2000", "PSD", "QOI")
ANIMATED = ("GIF", "PNG", "WEBP", "AVIF", "TIFF")  # or paged; the further frames of others are layers and maps
HEIC_BRANDS = (b"heic", b"heix", b"heim", b"heis", b"hevc", b"hevx", b"hevm", b"hevs", b"mif1", b"msf1")
PREFIX = 32  # bytes; AVIF may share a first brand with HEIC, and name itself only among the further ones

TO_UPRIGHT = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
QUARTER_TURNS = (5, 6, 7, 8)


@dataclass(frozen=True, slots=True)
class Decoded:
    """A small upright sRGB copy of a picture, the upright size of the original, and what its header says."""

    pixels: Image.Image
    width: int
    height: int
    format: str | None = None
    shot: Shot | None = None
    more_frames: bool = False
    cut_out: bool = False
    """Whether it is a shape on a clear ground."""


def decode(source: ImageSource, side: int = 256) -> Decoded:
    """Decode the first frame, reduced to an area of one to four times `side` squared. It is never enlarged."""
    return at_any_size(_decode, source, side)


def _decode(source: ImageSource, side: int) -> Decoded:
    with _unreadable_on_error():
        try:
            return _decode_whole(source, side)
        except OSError:
            if not _first_bytes(source).startswith(START):
                raise
            jpeg = (source if isinstance(source, bytes) else Path(source).read_bytes()).removesuffix(END[:1])
            if not _lacks_only_its_end(jpeg):
                raise
        return _decode_whole(jpeg + END, side)


def _decode_whole(source: ImageSource, side: int) -> Decoded:
    with open_image(source) as image:
        width, height = image.size
        with _room_for(image):
            _load(image, side)
            orientation, page = _orientation(image), backdrop(image)
            turn = TO_UPRIGHT.get(orientation)
            pixels = _reduce(image if turn is None else image.transpose(turn), side, page or "white")
            profile, shot = image.info.get("icc_profile"), read_shot(image, width, height)
            more_frames = image.format in ANIMATED and getattr(image, "is_animated", False)
            image.close()  # frees the pixels before the next large picture may start
        if orientation in QUARTER_TURNS:
            width, height = height, width
        return Decoded(to_srgb(pixels, profile), width, height, image.format, shot, more_frames, bool(page))


def _lacks_only_its_end(jpeg: bytes) -> bool:
    """Whether the decoder has all that it needs: then no filler before the end marker changes a pixel."""
    if not has_all_scans(jpeg):
        return False
    checksums = set()
    for filled in with_fillers(jpeg):
        with open_image(filled) as image, _room_for(image):
            checksums.add(zlib.crc32(image.tobytes()))
    return len(checksums) == 1


def _room_for(image: Image.Image) -> AbstractContextManager:
    """Wait for a large picture's turn."""
    return one_large_picture if image.width * image.height > LARGE_PIXELS else nullcontext()


def open_image(source: ImageSource) -> ImageFile.ImageFile:
    """Open a picture's header, to be closed by the caller, who runs under `at_any_size`."""
    with _unreadable_on_error():
        image = _opener(_first_bytes(source))(io.BytesIO(source) if isinstance(source, bytes) else os.fspath(source))
    if image.width * image.height > MAX_PIXELS or max(image.size) > MAX_SIDE:
        image.close()
        raise UnreadablePicture(
            f"{image.width} by {image.height} pixels is over the limit of {MAX_PIXELS // 10**6} megapixels "
            f"and {MAX_SIDE:,} a side; use a smaller copy"
        )
    return image


@contextmanager
def _unreadable_on_error() -> Iterator[None]:
    """Report any failure as UnreadablePicture: decoders raise errors of many types on a damaged file."""
    try:
        yield
    except (UnreadablePicture, *PAST_THE_LIMIT):
        raise
    except Exception as error:
        if isinstance(error, OSError) and error.strerror:
            raise UnreadablePicture(f"cannot read the file ({error.strerror}); check its path and rights") from error
        cause = " ".join(str(error).split()) or type(error).__name__
        raise UnreadablePicture(f"cannot decode the picture ({cause}); replace it with a sound copy") from error


def _first_bytes(source: ImageSource) -> bytes:
    """Enough of a file to tell its format."""
    if isinstance(source, bytes):
        return source[:PREFIX]
    path = Path(source)
    if not stat.S_ISREG(path.stat().st_mode):  # reading a pipe would wait for ever
        raise UnreadablePicture("not a regular file; give the path of a picture")
    with path.open("rb") as file:
        return file.read(PREFIX)


def _opener(prefix: bytes) -> Callable[..., ImageFile.ImageFile]:
    """The Pillow class for the format that starts with these bytes."""
    if not prefix:
        raise UnreadablePicture("the file is empty; replace it with a sound copy")
    if prefix[4:8] == b"ftyp" and prefix[8:12] in HEIC_BRANDS and b"avif" not in prefix:
        try:
            from pillow_heif import HeifImageFile  # used directly: registering it would change the host's Pillow
        except ImportError as error:
            raise UnreadablePicture("a HEIC file needs the package pillow-heif; install it") from error
        return HeifImageFile
    Image.preinit()
    for name in FORMATS:
        if name not in Image.OPEN:
            Image.init()
        opener, accepts = Image.OPEN[name]
        if accepts and accepts(prefix) is True:
            return opener
    raise UnreadablePicture(f"not a picture in a known format; convert it to one of {', '.join(FORMATS)} or HEIC")


def _load(image: ImageFile.ImageFile, side: int) -> None:
    """Read the pixels, at a fraction of their size where the format can do that."""
    factor = _reduction(image, side)
    image.draft(None, (max(1, image.width // factor), max(1, image.height // factor)))
    if image.format == "AVIF" and 2 * image.width * image.height > (Image.MAX_IMAGE_PIXELS or math.inf):
        raise Image.DecompressionBombError  # its decoder stops at half the limit, with an error like any other
    image.load()


def _orientation(image: Image.Image) -> int:
    """The EXIF orientation that is still to be applied. Damaged metadata does not spoil the pixels."""
    with suppress(SyntaxError, ValueError, TypeError, OSError, struct.error):
        return int(image.getexif().get(ExifTags.Base.Orientation, 1))
    return 1


def _reduction(image: Image.Image, side: int) -> int:
    """The greatest whole factor that leaves an area of `side` squared."""
    return max(1, math.isqrt(image.width * image.height) // side)


def _reduce(image: Image.Image, side: int, page: str) -> Image.Image:
    """An opaque 8-bit copy of about `side` pixels a side, made strip by strip."""
    factor, white = _reduction(image, side), white_level(image)
    rows = factor * max(1, STRIP_PIXELS // (image.width * factor))
    strips = [
        flatten(image.crop((0, top, image.width, min(top + rows, image.height))), white, page).reduce(factor)
        for top in range(0, image.height, rows)
    ]
    reduced = Image.new(strips[0].mode, (strips[0].width, math.ceil(image.height / factor)))
    for place, strip in enumerate(strips):
        reduced.paste(strip, (0, place * rows // factor))
    return reduced
