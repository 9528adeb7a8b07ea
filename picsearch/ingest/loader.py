"""Loading many pictures: their tags and text, and then their looks batch by batch."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from operator import attrgetter
from os import PathLike
from typing import Any, NamedTuple, TypeVar

from picsearch.blocks import batches
from picsearch.database.database import Database
from picsearch.database.session import Session
from picsearch.ingest.readers.manifest import Pictures
from picsearch.picture import KEEP, Picture
from picsearch.progress import Progress
from picsearch.query.encoding import extractor
from picsearch.results import Report
from picsearch.stamps import stamp

TEXT_BATCH = 10_000  # pictures in one statement, which holds them all in memory
LOOK_BATCH = 256  # pictures in one transaction: the most work that an interruption loses
FIELDS = ("tags", "title", "description", "attributes", "hierarchies")
STORED = """
SELECT key, p.xmin::text, picture, path, stamp FROM picsearch.pictures p LEFT JOIN picsearch.images ON id = picture
"""
LOAD = "SELECT * FROM picsearch._load(%s, %s, %s, %s, %s::jsonb)"
WRITE_LOOKS = "SELECT picsearch._write_looks(ARRAY(SELECT jsonb_array_elements(%s::jsonb)))"
FAULTS = """
SELECT key, fault FROM jsonb_populate_recordset(NULL::picsearch.pictures, %s::jsonb) p, picsearch._fault(p) fault
WHERE fault IS NOT NULL
"""
VACUUM_FROM = 100  # written pictures; autovacuum can see to fewer

T = TypeVar("T")


class Source(NamedTuple):
    """Where pictures come from. It owns the fields, attributes and tags that it brings."""

    name: str
    predecessors: Sequence[str] = ()
    """Other sources, whose part in the pictures that it gives passes to it."""
    yields: bool = False
    """Whether what the host has set wins."""


class Loader:
    """Writes pictures and counts what it did. Make it before the source is read: what is written after that wins."""

    def __init__(self, database: Database, session: Session, progress: Progress) -> None:
        self.database, self.progress = database, progress
        self.added: set[str] = set()
        self.written: set[str] = set()
        self.failed: dict[str, str] = {}
        self.removed = 0
        self.model: str | None = session.value("SELECT picsearch._setting('model')")
        self.versions: dict[str, str] = {}
        self.files: dict[str, tuple[str | None, str | None]] = {}
        for key, version, has_image, path, stamped in session.stream(STORED, ["text", "text", "int4", "text", "text"]):
            self.versions[key] = version
            if has_image:
                self.files[key] = path, stamped

    def remember_model(self, session: Session) -> None:
        """Make this load's model the collection's."""
        if self.model != session.value("SELECT picsearch._setting('model')"):
            session.execute("SELECT picsearch._remember('model', %s)", [self.model])

    def write_text(self, session: Session, pictures: Pictures, source: Source) -> None:
        """Write tags, text and attributes. Like every writer, it takes its keys in their order."""
        fields = [name for name in FIELDS if name in pictures.given]
        ordered = sorted(pictures, key=attrgetter("key"))
        for number, batch in enumerate(batches(ordered, TEXT_BATCH)):
            if not source.yields:
                self.progress("Loading tags", number * TEXT_BATCH, len(pictures))
            given = json.dumps([(p.key, self.versions.get(p.key), _brought(p, fields)) for p in batch])
            written = session.rows(
                LOAD, [source.name, list(source.predecessors), source.yields, pictures.attributes, given]
            )
            self.written.update(key for key, _ in written)
            self.added.update(key for key, added in written if added)

    def write_leniently(self, session: Session, pictures: Pictures, source: Source) -> None:
        """The same, but a picture that is past a limit is reported and left out."""
        given = json.dumps([_brought(picture, FIELDS) | {"key": picture.key} for picture in pictures])
        refused = dict(session.rows(FAULTS, [given]))
        self.failed |= refused
        pictures[:] = [picture for picture in pictures if picture.key not in refused]
        self.write_text(session, pictures, source)

    def remove(self, keys: Iterable[str]) -> None:
        """Remove pictures. In a transaction that has written others, this second round of locks could deadlock."""
        with self.database.transaction() as session:
            versions = json.dumps({key: self.versions.get(key) for key in keys})
            self.removed += session.value("SELECT picsearch._unload(%s::jsonb)", [versions])

    def load_looks(self, pictures: Sequence[Picture]) -> None:
        """Sign and store the pictures whose file may have changed, and those with an embedding."""
        stamps = {p.key: stamp([str(p.image)], self.model) for p in pictures if isinstance(p.image, str | PathLike)}
        due = []
        for picture in pictures:
            is_due = picture.key in stamps and self.is_due(picture.key, picture.image, stamps[picture.key])
            if is_due or isinstance(picture.embedding, list):
                due.append(
                    replace(picture, image=picture.image if is_due else KEEP, embedding=picture.embedding or KEEP)
                )
        for batch in self.batches(due):
            looks = self.sign(batch, stamps)
            with self.database.transaction() as session:
                self.write_looks(session, looks)

    def batches(self, due: Sequence[T]) -> Iterator[Sequence[T]]:
        """The pictures to read, a transaction's worth at a time, with progress."""
        for number, batch in enumerate(batches(due, LOOK_BATCH)):
            self.progress("Reading pictures", number * LOOK_BATCH, len(due))
            yield batch

    def is_due(self, key: str, path: object, stamped: str) -> bool:
        """Whether a file must be read."""
        return self.files.get(key) != (str(path), stamped)

    def sign(self, pictures: Sequence[Picture], stamps: Mapping[str, str]) -> list[dict]:
        """The pictures' looks. One that cannot be read keeps what its file gave before, and is tried next time."""
        unreadable: dict[str, str] = {}
        extracting = self.database.run(extractor(self.model))
        looks = extracting.looks(pictures, unreadable)
        for look in looks:
            if "image" in look:
                look["image"]["stamp"] = None if look["key"] in self.failed else stamps[look["key"]]
        self.failed |= unreadable
        return looks + [
            {"key": p.key, "image": {"path": str(p.image)}, "vectors": []}
            for p in pictures
            if p.key in unreadable and self.files.get(p.key, [None])[0] != str(p.image)
        ]

    def write_looks(self, session: Session, looks: list[dict]) -> None:
        """Store what `sign` made."""
        self.written.update(key for (key,) in session.rows(WRITE_LOOKS, [json.dumps(looks)]))

    def finish(self, pictures: int) -> Report:
        """Ready the tables for index-only reads, and tell what became of so many pictures."""
        if len(self.written) + self.removed >= VACUUM_FROM:
            self.progress("Tidying", 0, None)
            self.database.vacuum("pictures", "terms", "links", "attribute_values", "images", "codes", "changes")
        changed = len(self.written - self.added)
        return Report(
            len(self.added), changed, pictures - len(self.written), self.removed, dict(sorted(self.failed.items()))
        )


def _brought(picture: Picture, fields: Sequence[str]) -> dict[str, Any]:
    """Some fields of a picture as they are stored, where no hierarchies are null."""
    brought = {name: getattr(picture, name) for name in fields}
    return brought | {"hierarchies": None} if "hierarchies" in brought and not picture.hierarchies else brought
