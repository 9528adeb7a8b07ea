"""All that a file's name, its header and its sidecars say about its picture."""

import posixpath
import re
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from picsearch.errors import InputError
from picsearch.ingest.readers.camera import camera_attributes
from picsearch.ingest.readers.columns import log
from picsearch.ingest.readers.embedded import read_blocks
from picsearch.ingest.readers.files import NotText, decode_mixed, read_bytes
from picsearch.ingest.readers.folder import File
from picsearch.ingest.readers.keywords import read_keywords
from picsearch.ingest.readers.legacy import read_exif, read_iptc, read_windows
from picsearch.ingest.readers.sidecars import read_takeout, read_text
from picsearch.ingest.readers.xmp import Fields, read_xmp
from picsearch.picture import Picture
from picsearch.storage import fetch

MAX_SIDECAR_BYTES = 2**25  # an editor's masks and history take a few megabytes
WORDS = ("sidecar", "tags", "title", "headline", "description")  # without which a picture counts as failed
# What cameras write into every picture's description.
FILLER = re.compile(
    r"(OLYMPUS |(KONICA )?MINOLTA |SANYO |SAMSUNG |KODAK |PENTAX )?DIGITAL CAMERA|KODAK Digital Still Camera|SONY DSC"
    r"|SAMSUNG( CSC| CAMERA PICTURES)?|<[^<>/]*/ Samsung [^<>]*>|Exif_JPEG_\w+|default|DCIM[\\/].*"
)


class FilePicture(Picture):
    """A picture whose key is its file's path."""

    @property
    def name(self) -> str:
        """The words that it is found by besides its keywords: its folders, its file's name and its year."""
        words = [*self.key.rpartition(".")[0].split("/"), str(self.attributes.get("year", ""))]
        return " ".join(filter(None, dict.fromkeys(words)))


def read_picture(file: File, image: str | bytes, failed: dict[str, str], encoding: str | None = None) -> FilePicture:
    """The picture of a file, whose `image` is its path or its bytes.

    A broken sidecar or block, and text in an unknown encoding, go into `failed`, as key -> cause. The rest is read.
    """
    sources: list[Fields] = []

    def text(block: str, field: str, data: bytes) -> str:
        try:
            return decode_mixed(data, encoding)
        except NotText as error:
            if field in WORDS and not any(source.get(field) for source in sources):  # else XMP has its Unicode twin
                failed[file.key] = f"{block} {error}"
            else:
                log.warning("%s: a part of %s is left out: it %s", file.key, block, error)
            return ""

    for fields in _sources(file, image, encoding, text, partial(failed.__setitem__, file.key)):
        sources.append(_filled(fields))

    def first(name: str) -> str | None:
        return next((text for source in sources for text in source.get(name, ()) if not FILLER.fullmatch(text)), None)

    tags, hierarchies = read_keywords(sources)
    title, headline, description = first("title"), first("headline"), first("description")
    attributes = camera_attributes(sources)
    if folder := posixpath.dirname(file.key):
        attributes["folder"] = folder
    description = description or (headline if title not in (None, headline) else None)
    return FilePicture(file.key, tags, title or headline, description, image, attributes, hierarchies=hierarchies)


def _sources(
    file: File, image: str | bytes, encoding: str | None, text: Callable[..., str], fail: Callable[[str], None]
) -> Iterator[Fields]:
    """The fields of each sidecar and block, the most trusted first."""
    has_takeout = False
    for path in file.sidecars:
        name = Path(path).name
        try:
            data = source if isinstance(source := fetch(path), bytes) else read_bytes(Path(path), MAX_SIDECAR_BYTES)
            if name.lower().endswith(".xmp"):
                yield read_xmp(data, encoding)
            elif name.lower().endswith(".txt"):
                yield read_text(text(f"the sidecar {name}", "sidecar", data))
            elif not has_takeout and (fields := read_takeout(data, Path(file.path).name)):
                has_takeout = True
                yield fields
        except InputError as error:
            fail(str(error))
        except (ValueError, RecursionError) as error:
            fail(f"cannot read the sidecar {name} ({error}); write it again or remove it")
    blocks = read_blocks(image)
    try:
        yield read_xmp(blocks.xmp, encoding) if blocks.xmp else {}
    except ValueError as error:
        fail(f"cannot read the picture's XMP ({error}); write its keywords again")
    yield read_iptc(blocks.iptc, partial(text, "its IPTC"))
    yield read_windows(blocks.exif)
    yield read_exif(blocks.exif, blocks.gps, partial(text, "its EXIF"))


def _filled(fields: Fields) -> Fields:
    """Fields without their padding and their empty texts."""
    return {name: [t for text in texts if (t := text.replace("\0", "").strip())] for name, texts in fields.items()}
