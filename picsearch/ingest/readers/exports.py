"""The further columns in which exiftool, Dublin Core and `columns` give a picture's words, time and place.

They add to what the main columns say, and stay attributes as well.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from operator import or_
from typing import Any

from picsearch.ingest.readers.camera import camera_attributes
from picsearch.ingest.readers.columns import Table
from picsearch.ingest.readers.headers import DUBLIN_CORE, plain, ungrouped
from picsearch.ingest.readers.keywords import PATH_SEPARATORS, read_keywords
from picsearch.ingest.readers.options import Options
from picsearch.ingest.readers.tags import split_tags
from picsearch.ingest.readers.values import as_text
from picsearch.ingest.readers.xmp import Fields

WORDS = {"tags": ("tags", "keywords", "subject"), "title": ("title",), "description": ("description", "caption")}
EXIFTOOL = {
    "tags": (*WORDS["tags"], "xpkeywords"),
    "bar paths": ("hierarchicalsubject",),
    "slash paths": ("tagslist",),
    "people": ("personinimage", "regionname", "regionpersondisplayname"),
    "places": ("sublocation", "location", "city", "state", "provincestate", "country", "countryprimarylocationname"),
    "title": (*WORDS["title"], "objectname", "xptitle"),
    "description": (*WORDS["description"], "captionabstract", "imagedescription", "xpcomment"),
    "taken": ("datetimeoriginal", "datecreated"),
    "digitized": ("createdate",),
    "make": ("make",),
    "model": ("model",),
    "rating": ("rating",),
    "latitude": ("gpslatitude",),
    "longitude": ("gpslongitude",),
    "latitude side": ("gpslatituderef",),
    "longitude side": ("gpslongituderef",),
}
DUBLIN = {
    "tags": ("subject", "subjectlcsh", "subjectother"),
    "title": ("title",),
    "description": ("description", "abstract", "descriptionabstract"),
    "taken": ("date", "created", "datecreated"),
}
LISTS = ("tags", "bar paths", "slash paths", "people")


def supplement(table: Table, fields: dict[str, Sequence[Any]], options: Options) -> None:
    """Add what the further columns say to each row's fields of Picture."""
    columns = _further_columns(table, options)
    if not columns and not is_exiftool(table):
        return
    sources = [
        [{kind: list(filter(None, texts))} for texts in _texts(table, name, kind, options)]
        for name, kind in columns.items()
    ]
    if "tags" in fields:
        sources.insert(0, [{"tags": list(tags)} for tags in fields["tags"]])
    rows = [[column[at] for column in sources] for at in range(len(table.lines))]
    kinds = {*columns.values(), *(fields.keys() & {"tags"})}
    keywords = list(map(read_keywords, rows))
    if kinds & {*LISTS, "places"}:
        fields["tags"] = [tags for tags, _ in keywords]
    if kinds & PATH_SEPARATORS.keys():
        fields["hierarchies"] = [paths for _, paths in keywords]
    joined = list(map(_joined, rows))
    for name in kinds & {"title", "description"}:
        own = fields.get(name) or [""] * len(rows)
        fields[name] = [text or next(iter(row[name]), "") for text, row in zip(own, joined, strict=True)]
    told = [camera_attributes([row]) for row in joined]
    fields["attributes"] = list(map(or_, told, fields.get("attributes", told)))
    if table.other_names is not None:
        table.other_names = list({*table.other_names, *(name for more in told for name in more)})


def _further_columns(table: Table, options: Options) -> dict[str, str]:
    """The other columns that say more, each with its kind."""
    said = {plain(header): role for header, role in options.columns.items()}
    names = table.other_names or dict.fromkeys(name for row in table.others for name in row)
    found = {}
    for name in names:
        if is_exiftool(table):
            known = EXIFTOOL
        elif re.match(rf"({DUBLIN_CORE})[:.]", name, re.IGNORECASE):
            known = DUBLIN
        else:  # a column that `columns` has pushed aside, or the subject of a table with no other keywords
            known = {kind: (kind,) for kind in WORDS}
            if table.columns.keys().isdisjoint({"tags", "tag"}):
                known["tags"] = WORDS["tags"]
        kind = said.get(plain(name), next((kind for kind, words in known.items() if ungrouped(name) in words), None))
        if kind in known:
            found[name] = kind
    return found


def is_exiftool(table: Table) -> bool:
    """Whether exiftool wrote a table."""
    return bool(table.header) and plain(table.header[0]) == "sourcefile"


def _texts(table: Table, name: str, kind: str, options: Options) -> Sequence[Sequence[str]]:
    """Each row's texts in one column."""
    cells = [row.get(name) for row in table.others] if kind == "taken" else table.other(name)  # dates as they are read
    if kind not in LISTS:
        return table.convert(
            cells, lambda cell: [as_text(item) for item in (cell if isinstance(cell, list) else [cell])]
        )
    return split_tags(table, cells, tag_separator(table, options))


def tag_separator(table: Table, options: Options) -> str | None:
    """exiftool joins a list with a comma and a space, so there a bar or a semicolon is part of a keyword."""
    return options.separator or ((", " if table.is_text else "\0") if is_exiftool(table) else None)


def _joined(sources: Sequence[Fields]) -> Fields:
    """A row's columns as one source. EXIF keeps the side of the globe apart from the angle."""
    row: Fields = defaultdict(list)
    for source in sources:
        for kind, texts in source.items():
            row[kind] += texts
    for axis in "latitude", "longitude":
        side = "".join(row[f"{axis} side"])[:1]
        row[axis] = [angle if angle[-1].isalpha() else angle + side for angle in row[axis]]
    return row
