"""A file's bytes, unpacked within a limit, and their text or XML."""

import gzip
import json
import re
import zlib
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import fromstring

from picsearch.errors import InputError

MAX_BYTES = 2**30  # about seven million tagged pictures
MAX_EXPANSION = 200  # tables of text shrink 3 to 30 times, decompression bombs a thousand times
HARMLESS_BYTES = 2**25  # any file may unpack to this much
XML_ENCODING = re.compile(rb"""\s*<\?xml[^>]*encoding=["'](?!utf-8)([\w-]+)""", re.IGNORECASE)


class NotText(ValueError):
    """Some bytes are not in the encoding that they were read in."""

    def __init__(self, line: int, encoding: str | None) -> None:
        advice = "give `index` its code page, such as cp1252, as `encoding`"
        super().__init__(f"is not text in {encoding or 'UTF-8'}; {advice}")
        self.line = line


def unpacked_limit(packed: int) -> int:
    """The most bytes that a file of this size may unpack to."""
    return min(MAX_BYTES, max(HARMLESS_BYTES, MAX_EXPANSION * packed))


def read_bytes(path: Path, limit: int = MAX_BYTES) -> bytes:
    """The content of a file, gzipped or not."""
    data = bytearray()
    try:
        with path.open("rb") as file:
            size = path.stat().st_size
            if packed := file.peek(2).startswith(b"\x1f\x8b"):
                limit = min(limit, unpacked_limit(size))
            stream = gzip.open(file) if packed else file  # noqa: SIM115 (closed with the file)
            while max(size, len(data)) <= limit and (block := stream.read(2**20)):
                data += block
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise InputError(f"{path}: the gzip data is cut off or damaged; copy the file again") from error
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}; check the path and its permissions") from error
    if max(size, len(data)) > limit:
        raise InputError(f"{path}: is over its limit of {limit >> 20} MiB; unpack it, or make it smaller")
    return bytes(data)


def check_encoding(encoding: str | None) -> None:
    """Refuse a name that is no text encoding's."""
    try:
        "".encode(encoding or "utf-8")
    except (LookupError, TypeError) as error:
        raise InputError(f"{encoding!r} is not an encoding. Give one such as cp1252, cp1251 or shift_jis.") from error


def decode(data: bytes, encoding: str | None = None) -> str:
    """The text of bytes in the given encoding, or else in Unicode. A code page is never guessed."""
    try:
        return data.decode(encoding or json.detect_encoding(data)).removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        raise NotText(data.count(b"\n", 0, error.start) + 1, encoding) from error


def decode_mixed(data: bytes, encoding: str | None) -> str:
    """A folder holds files of many years, so there `encoding` applies only to text that is not Unicode."""
    try:
        return decode(data)
    except NotText:
        return decode(data, encoding)


def parse_xml(data: bytes, encoding: str | None = None) -> Element:
    """The root of a document, which may have padding around it but declares no entities."""
    try:
        declared = XML_ENCODING.match(data)
        return fromstring(decode_mixed(data, declared[1].decode() if declared else encoding).strip("\0\t\n\r "))
    except (ParseError, DefusedXmlException, LookupError) as error:
        raise ValueError(f"broken XML: {error}") from error
