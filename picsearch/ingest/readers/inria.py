"""The INRIA Web Queries layout: thumbnails, the text around each on its web page, and relevance labels."""

import re
from os import PathLike
from pathlib import Path
from typing import Any

from picsearch.errors import InputError
from picsearch.ingest.readers.files import parse_xml, read_bytes
from picsearch.picture import Picture

METADATA = "metadata/query_*_document_*_textmeta.xml"
IMAGES = "images/query_*_document_*_imagethumb.jpg"
ATTRIBUTES = ("concept", "rank", "language", "referer", "imageUrl")
DESCRIPTION = ("alt", "before", "after")
LABEL = re.compile(r"\s*([0-9]+)[\s,;]+([0-9]+)[\s,;]+(-?[0-9]{1,9})\s*")


def is_inria(folder: str | PathLike[str]) -> bool:
    """Whether a folder has this layout."""
    return any(Path(folder).glob(METADATA))


def read_inria(folder: str | PathLike[str], failed: dict[str, str], encoding: str | None = None) -> list[Picture]:
    """The folder's pictures, in key order. Broken metadata goes into `failed`, as key -> cause."""
    root = Path(folder).resolve()
    images = {f"images/{path.name}": path for path in root.glob(IMAGES)}
    texts = {"images/" + path.name.replace("textmeta.xml", "imagethumb.jpg"): path for path in root.glob(METADATA)}
    pictures = []
    for key in sorted(images | texts):
        try:
            fields = _fields(texts[key], encoding) if key in texts else {}
        except ValueError as error:
            fields, failed[key] = {}, f"cannot read {texts[key].name} ({error}); repair it or remove it"
        attributes: dict[str, Any] = {name: fields[name] for name in ATTRIBUTES if name in fields}
        if fields.get("rank", "").isdecimal():
            attributes["rank"] = int(fields["rank"])
        description = "\n".join(fields[name] for name in DESCRIPTION if name in fields)
        pictures.append(Picture(key, (), fields.get("ptitle"), description or None, images.get(key), attributes))
    return pictures


def read_inria_labels(folder: str | PathLike[str]) -> list[tuple[str, str, int]]:
    """Each judged picture's key, its query's number and its relevance, which is 0 for an irrelevant one."""
    path, labels = Path(folder, "labels.txt"), []
    for number, line in enumerate(read_bytes(path).decode("utf-8-sig", "replace").splitlines(), 1):
        if found := LABEL.fullmatch(line):
            query, document, relevance = found.groups()
            labels.append((f"images/query_{query}_document_{document}_imagethumb.jpg", query, max(0, int(relevance))))
        elif line.strip():
            raise InputError(f"{path}, line {number}: expected a query, a document and a relevance, as numbers")
    return labels


def _fields(path: Path, encoding: str | None) -> dict[str, str]:
    """The filled fields of a metadata file, be they the root's attributes or its children."""
    root = parse_xml(read_bytes(path), encoding)
    fields = root.attrib | {child.tag: "".join(child.itertext()) for child in root}
    return {name: " ".join(text.split()) for name, text in fields.items() if text.strip()}
