"""The XMP, IPTC and EXIF blocks inside a picture file, found without decoding its pixels."""

import io
import re
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, BinaryIO

from PIL import ExifTags, Image, IptcImagePlugin, JpegImagePlugin, PngImagePlugin

from picsearch.errors import UnreadablePicture
from picsearch.visual.decode import open_image
from picsearch.visual.oversize import at_any_size

PNG_METADATA = (b"iTXt", b"tEXt", b"zTXt", b"eXIf")
IPTC_RESOURCE = re.compile(rb"8BIM\x04\x04\0\0(.{4})", re.DOTALL)  # Photoshop's wrapper, which ends in the length
SCANNED_FORMATS = ("GIF", "JPEG2000", "PSD")  # Pillow does not look for their XMP
SCANNED_BYTES = 2**24  # far more than a header, and little enough to hold in every thread

Tags = dict[int, Any]

_if_sound = suppress(Exception)  # Pillow raises errors of many types on a damaged block


@dataclass
class Blocks:
    """An XMP packet, IPTC datasets, and EXIF's tags and GPS tags."""

    xmp: bytes | None = None
    iptc: dict[tuple[int, int], Any] = field(default_factory=dict)
    exif: Tags = field(default_factory=dict)
    gps: Tags = field(default_factory=dict)


def read_blocks(source: str | bytes) -> Blocks:
    """The blocks that can be read, even from a damaged file."""
    with suppress(UnreadablePicture):
        return at_any_size(_read_blocks, source)
    return Blocks()


def _read_blocks(source: str | bytes) -> Blocks:
    with suppress(UnreadablePicture, OSError), open_image(source) as image:
        if image.format == "PNG":
            return _from_png(source)
        if image.format not in SCANNED_FORMATS:
            xmp = image.info.get("xmp")
            packet = xmp.encode("latin-1", "replace") if isinstance(xmp, str) else xmp  # a TIFF may call it ASCII
            return Blocks(packet if isinstance(packet, bytes) else None, _iptc(image), *_exif(image))
    with suppress(OSError), _opened(source) as file:
        return _scan(file.read(SCANNED_BYTES))
    return Blocks()


def _opened(source: str | bytes) -> BinaryIO:
    return io.BytesIO(source) if isinstance(source, bytes) else Path(source).open("rb")


def _from_png(source: str | bytes) -> Blocks:
    """A PNG's blocks. They may follow the pixels, which Pillow would decode to get there."""
    with _opened(source) as file:
        file.seek(8)
        stream = PngImagePlugin.PngStream(file)
        with _if_sound:
            while (chunk := stream.read())[0] != b"IEND":
                kind, start, length = chunk
                if kind in PNG_METADATA:
                    stream.call(kind, start, length)
                file.seek(start + length + 4)
    info = stream.im_info
    return Blocks(
        info.get("xmp") or _raw_profile(info, "xmp"),
        _loose_iptc(_raw_profile(info, "iptc") or _raw_profile(info, "8bim")),
        *_loose_exif(info.get("exif") or _raw_profile(info, "exif") or _raw_profile(info, "APP1")),
    )


def _raw_profile(info: dict[Any, Any], name: str) -> bytes:
    """A block as ImageMagick and ExifTool store it in a PNG: a name, a length, then hexadecimal."""
    with suppress(KeyError, ValueError):
        return bytes.fromhex("".join(info[f"Raw profile type {name}"].split("\n")[3:]))
    return b""


def _scan(data: bytes) -> Blocks:
    """The blocks that can be told by their markers."""
    _, start, rest = data.partition(b"<x:xmpmeta")
    packet, end, _ = rest.partition(b"</x:xmpmeta>")
    exif = _loose_exif(data.partition(b"Exif\0\0")[2])
    return Blocks(start + packet + end if end else None, _loose_iptc(data), *exif)


def _iptc(image: Any) -> dict[tuple[int, int], Any]:
    """The IPTC datasets of a JPEG or a TIFF."""
    with _if_sound:
        return IptcImagePlugin.getiptcinfo(image) or {}
    return {}


def _loose_iptc(data: bytes) -> dict[tuple[int, int], Any]:
    """The IPTC datasets in some bytes, wrapped or not."""
    if resource := IPTC_RESOURCE.search(data):
        end = resource.end() + int.from_bytes(resource[1])
        data = data[resource.end() : end] if end <= len(data) else b""  # a cut block may end in half a keyword
    carrier = object.__new__(JpegImagePlugin.JpegImageFile)  # Pillow parses IPTC only as part of a picture
    carrier.info = {"photoshop": {0x0404: data}}
    return _iptc(carrier)


def _exif(image: Image.Image) -> tuple[Tags, Tags]:
    """Those of a picture's EXIF tags and GPS tags that are sound."""
    tags: Tags = {}
    gps: Tags = {}
    with _if_sound:
        exif = image.getexif()
        tags |= exif
        tags |= exif.get_ifd(ExifTags.IFD.Exif)
        gps |= exif.get_ifd(ExifTags.IFD.GPSInfo)
    return tags, gps


def _loose_exif(data: bytes) -> tuple[Tags, Tags]:
    """The EXIF tags in some bytes."""
    carrier = Image.Image()
    carrier.info["exif"] = data
    return _exif(carrier)
