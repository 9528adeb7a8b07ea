"""The files beside a picture that describe it: XMP, Google Takeout's JSON, and plain text."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from picsearch.ingest.readers.xmp import Fields

SIDECAR_ENDINGS = (".xmp", ".json", ".txt")
RAW = frozenset("3fr arw cr2 cr3 crw dng erf iiq mos mrw nef nrw orf pef raf raw rw2 rwl sr2 srf srw x3f".split())  # noqa: SIM905

# Takeout adds an ending to a picture's name, cuts the whole, and then numbers repeats: "a.jpg.supplemental-me(1).json".
TAKEOUT_CUT = 46
TAKEOUT_ENDING = "supplemental-metadata"
NUMBER = re.compile(r"\(\d+\)$")
EDITED = "edited|effects|bearbeitet|modifié|modificato|editado|ha editado|bewerkt|edytowane|redigerad|編集済み"
TAKEOUT_STEM = re.compile(rf"(.+?)(\(\d+\))?(?:-(?:{EDITED}))?(\(\d+\))?", re.DOTALL)

MOST_TAG_WORDS = 5  # a longer piece of a text file is part of a sentence
FIGURES = re.compile(r"[\d.-]++(\s++[\d.-]++)++")  # the boxes that object detectors keep beside a picture


class Sidecars:
    """The sidecars of one folder, by the picture names that they go with."""

    def __init__(self, names: Iterable[str]) -> None:
        self._named: dict[str, list[str]] = defaultdict(list)
        self._takeout: dict[str, dict[str, str]] = defaultdict(dict)
        for name in sorted(names, reverse=True):  # XMP before text, and a raw twin's after the picture's own
            base, _, kind = name.lower().rpartition(".")
            repeat = number[0] if kind == "json" and base[-1:] == ")" and (number := NUMBER.search(base)) else ""
            head, _, ending = base.removesuffix(repeat).rpartition(".")
            if kind == "json":
                cut = head if head and TAKEOUT_ENDING.startswith(ending) else base.removesuffix(repeat)
                self._takeout[cut[:TAKEOUT_CUT]][repeat] = name
            else:
                self._named[head if head and kind == "xmp" and ending in RAW else base].append(name)

    def of(self, picture: str) -> list[str]:
        """The names of a picture's sidecars, the most trusted first."""
        name = picture.lower()
        found = self._named.get(name, []) + self._named.get(name.rpartition(".")[0], [])
        return found + self._takeout_of(name) if self._takeout else found

    def _takeout_of(self, name: str) -> list[str]:
        """Where cutting makes several names alike, all of their files: only the title inside tells them apart."""
        if own := self._takeout.get(name, {}).get(""):
            return [own]
        stem, _, extension = name.rpartition(".")
        stem, number = _original(stem)
        for base, repeat in (name, ""), (f"{stem}.{extension}", number), (stem, number):
            repeats = self._takeout.get(base[:TAKEOUT_CUT], {})
            if len(stem) > TAKEOUT_CUT and repeats:
                return [repeats[other] for other in sorted(repeats, key=number.__ne__)]
            if repeat in repeats:
                return [repeats[repeat]]
        return []


def _original(stem: str) -> tuple[str, str]:
    """A stem without what Takeout adds to it, and its number as a repeat, such as "(1)"."""
    parts = TAKEOUT_STEM.fullmatch(stem)
    return (parts[1], parts[2] or parts[3] or "") if parts else (stem, "")


def read_takeout(data: bytes, picture: str) -> Fields:
    """What Google Photos knew of a picture. Nothing for other JSON. Raises ValueError on a broken file."""
    record = json.loads(data)
    if not isinstance(record, dict) or record.keys().isdisjoint({"photoTakenTime", "creationTime", "geoData"}):
        return {}
    stem, _ = _original(picture.lower().rpartition(".")[0])
    if len(stem) > TAKEOUT_CUT and not _letters(record.get("title", stem)).startswith(_letters(stem)):
        return {}
    fields: Fields = {}
    if_there = suppress(LookupError, TypeError, ValueError, OverflowError, OSError)
    with if_there:
        fields["description"] = [str(record["description"] or "")]
    with if_there:
        fields["people"] = [str(person["name"]) for person in record["people"]]
    with if_there:
        fields["taken"] = [datetime.fromtimestamp(int(record["photoTakenTime"]["timestamp"]), UTC).isoformat()]
    with if_there:
        places = [record[name] for name in ("geoData", "geoDataExif") if name in record]
        fields |= {axis: [str(place[axis]) for place in places] for axis in ("latitude", "longitude")}
    return fields


def _letters(name: Any) -> str:
    """A name without the punctuation that Takeout replaces in a file's."""
    return re.sub(r"[\W_]", "", str(name).lower())


def read_text(text: str) -> Fields:
    """A tag on each line, or tags between commas on one line, or else a caption."""
    lines = [line for line in map(str.strip, text.splitlines()) if line and not FIGURES.fullmatch(line)]
    pieces = re.split("[,;]", lines[0]) if len(lines) == 1 else lines
    if any(len(piece.split()) > MOST_TAG_WORDS for piece in pieces):
        return {"description": ["\n".join(lines)]}
    return {"tags": pieces}
