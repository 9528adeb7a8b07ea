"""What the columns of a table are, by their headers."""

import re
from collections.abc import Mapping, Sequence

from picsearch.ingest.readers.options import VERBATIM

Names = Mapping[str, Sequence[str]]
"""Each wanted column, with the headers that mean it, best first, in plain form."""
Given = Mapping[str, str | None]
"""The caller's `columns`."""

# The group that exiftool or a Dublin Core export puts before a name, and the language that may follow it.
DUBLIN_CORE = r"dc|dcterms|dublin[ _]core"
GROUPED = re.compile(
    rf"(?:(?:xmp[\w-]*|iptc|exif|ifd0|exififd|gps|composite|mwg|{DUBLIN_CORE})[:.][ _]?)+([^\[@]+)(?:[\[@].*)?",
    re.IGNORECASE | re.DOTALL,
)


def plain(header: str) -> str:
    """A header without its letter case, spacing and punctuation."""
    return re.sub(r"[\W_]", "", header).lower()


def ungrouped(header: str) -> str:
    """A header in plain form, without a group such as `XMP:`."""
    return plain(found[1] if (found := GROUPED.fullmatch(header.strip())) else header)


def roles(header: Sequence[str], given: Given) -> dict[int, str | None]:
    """What the caller has said about the columns, by their places."""
    said = {plain(name): role for name, role in given.items()}
    return {at: said[plain(cell)] for at, cell in enumerate(header) if plain(cell) in said} if said else {}


def match(header: Sequence[str], names: Names, given: Given) -> dict[str, int]:
    """Where each wanted column is in a header. The caller's word comes first, then a header without a group."""
    said = roles(header, given)
    found = {role: at for at, role in reversed(said.items()) if role and role in names}
    for form in plain, ungrouped:
        places = {form(cell): at for at, cell in reversed(list(enumerate(header))) if at not in said}
        for name, words in names.items():
            if name not in found and (word := next((word for word in words if word in places), None)):
                found[name] = places[word]
    return found


def other_names(header: Sequence[str], names: Names, given: Given) -> dict[int, str]:
    """The name of each column that is neither wanted nor left out, by its place."""
    wanted, said = match(header, names, given).values(), roles(header, given)
    renamed = {at: role for at, role in said.items() if role != VERBATIM and role not in names}
    others = {at: renamed.get(at, cell) for at, cell in enumerate(header) if at not in wanted}
    return {at: name for at, name in others.items() if name}
