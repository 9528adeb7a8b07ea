"""A picture's tags and hierarchies, from the keywords, people and places of its sources."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence

from picsearch.ingest.readers.xmp import Fields

Hierarchy = tuple[str, ...]

PATH_SEPARATORS = {"bar paths": "|", "slash paths": "/"}
# Some programs join all keywords into one. A person puts a space after a comma, unless it is in a number.
JOINT = re.compile(r"(?<=\D),(?=\S)|,(?=[^\d\s])")
BOOKKEEPING = ("darktable", "_Digikam_Internal_Tags_")  # the roots under which editors keep notes of their own
NOBODY = ("unknown", "unconfirmed", "ignored")  # what a face is called until it has a name


def read_keywords(sources: Sequence[Fields]) -> tuple[tuple[str, ...], tuple[Hierarchy, ...]]:
    """The tags of all sources without repeats, and their hierarchies."""

    def texts(name: str) -> Iterator[str]:
        return (text for source in sources for text in source.get(name, ()))

    def keywords(name: str) -> Iterator[str]:
        return (keyword for source in sources for keyword in _unjoined(source.get(name, ())))

    paths = [levels(path, separator) for name, separator in PATH_SEPARATORS.items() for path in keywords(name)]
    own = [path for path in paths if path and path[0] not in BOOKKEEPING]
    notes = {level for path in paths for level in path} - {level for path in own for level in path}
    flat = (tag for tag in keywords("tags") if tag not in notes and not tag.startswith("darktable|"))
    people = (name for name in texts("people") if name.lower() not in NOBODY)
    tags = distinct([*flat, *(path[-1] for path in own), *people, *texts("places")])
    return tags, tuple(dict.fromkeys(path for path in own if len(path) > 1))


def levels(path: str, separator: str) -> Hierarchy:
    """A keyword path's levels, broadest first."""
    return tuple(filter(None, map(str.strip, path.split(separator))))


def distinct(tags: Iterable[str]) -> tuple[str, ...]:
    """The first spelling of each tag, whatever its letter case and composition."""
    spellings: dict[str, str] = {}
    for tag in tags:
        spellings.setdefault(unicodedata.normalize("NFC", tag).lower(), tag)
    return tuple(spellings.values())


def _unjoined(keywords: Sequence[str]) -> Iterator[str]:
    """One source's keywords, split where a program joined them. Semicolons join only a source's lone keyword."""
    listed = keywords[0].split(";") if len(keywords) == 1 else keywords
    return filter(None, (part.strip() for keyword in listed for part in JOINT.split(keyword)))
