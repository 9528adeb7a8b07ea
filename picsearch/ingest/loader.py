"""Loading many pictures' tags and text, and counting what becomes of them."""

import json
from collections.abc import Iterable, Sequence
from operator import attrgetter
from typing import Any, NamedTuple

from picsearch.blocks import batches
from picsearch.database.database import Database
from picsearch.database.session import Session
from picsearch.ingest.readers.folder import File
from picsearch.ingest.readers.manifest import Pictures
from picsearch.picture import Picture
from picsearch.progress import Progress
from picsearch.results import Report
from picsearch.stamps import own_state
from picsearch.storage import exists

TEXT_BATCH = 10_000  # pictures in one statement, which holds them all in memory
FIELDS = ("tags", "title", "description", "name", "attributes", "hierarchies")
STORED = """
SELECT key, p.xmin::text, picture, path, stamp, digest, width, height,
       picture IS NOT NULL AND picsearch._is_signed(picture, digest, CASE WHEN path IS NULL THEN %(model)s END)
FROM picsearch.pictures p LEFT JOIN picsearch.images ON id = picture
"""
STORED_TYPES = ("text", "text", "int4", "text", "text", "bytea", "int4", "int4", "bool")
LOAD = "SELECT * FROM picsearch._load(%s, %s, %s, %s, %s::jsonb)"
FAULTS = """
SELECT key, fault FROM jsonb_populate_recordset(NULL::picsearch.pictures, %s::jsonb) p, picsearch._fault(p) fault
WHERE fault IS NOT NULL
"""
VACUUM_FROM = 100  # written pictures; autovacuum can see to fewer


class Image(NamedTuple):
    """What is stored about a picture's file."""

    path: str | None
    stamp: str | None
    digest: bytes | None
    width: int | None
    height: int | None
    is_signed: bool


class Source(NamedTuple):
    """Where pictures come from. It owns the fields, attributes and tags that it brings."""

    name: str
    predecessors: Sequence[str] = ()
    """Other sources, whose part in the pictures that it gives passes to it."""
    yields: bool = False
    """Whether what the host has set wins."""


class Loader:
    """Writes pictures and counts what it did. Recall them before their source is read: what is written later wins."""

    def __init__(self, database: Database, progress: Progress, model: str | None = None) -> None:
        self.database, self.progress = database, progress
        self.added: set[str] = set()
        self.written: set[str] = set()
        self.moved: set[str] = set()
        self.missing: set[str] = set()
        self.failed: dict[str, str] = {}
        self.removed = self.embedded = 0
        self.versions: dict[str, str] = {}
        self.images: dict[str, Image] = {}
        with database.transaction() as session:
            self._stored_model: str | None = session.value("SELECT picsearch._setting('model')")
        self.model = model or self._stored_model

    def recall(self, session: Session, keys: Iterable[str] | None = None) -> None:
        """Read what is stored under these keys, or under all."""
        query, wanted = STORED, None if keys is None else list(keys)
        if wanted is not None:
            query += "WHERE key = ANY (%(keys)s::text[])"
            for key in wanted:
                self.versions.pop(key, None)
                self.images.pop(key, None)
        for key, version, has_image, *image in session.stream(
            query, STORED_TYPES, {"model": self.model, "keys": wanted}
        ):
            self.versions[key] = version
            if has_image:
                self.images[key] = Image(*image)

    def path_of(self, key: str) -> str | None:
        """A stored picture's path."""
        return self.images[key].path if key in self.images else None

    def has_state(self, file: File) -> bool:
        """Whether a file is stored under its key as it is now."""
        image = self.images.get(file.key)
        return image is not None and (image.path or "", own_state(image.stamp or "")) == (
            file.path,
            own_state(file.stamp),
        )

    def has_signed(self, file: File) -> bool:
        """Whether a file need not be decoded."""
        return self.has_state(file) and self.images[file.key].is_signed

    def remember_model(self) -> None:
        """Make this load's model the collection's."""
        if self.model != self._stored_model:
            with self.database.transaction() as session:
                session.execute("SELECT picsearch._remember('model', %s)", [self.model])
            self._stored_model = self.model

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

    def refuse(self, pictures: Sequence[Picture]) -> set[str]:
        """Report the pictures that are past a limit, and give their keys."""
        given = json.dumps([_brought(picture, FIELDS) | {"key": picture.key} for picture in pictures])
        with self.database.transaction() as session:
            refused = dict(session.rows(FAULTS, [given]))
        self.failed |= refused
        return set(refused)

    def find_missing(self, keys: Iterable[str]) -> None:
        """Note those of some stored pictures whose files no longer exist."""
        self.missing |= {key for key in keys if (path := self.path_of(key)) and exists(path) is False}

    def remove(self, keys: Iterable[str]) -> None:
        """Remove pictures. In a transaction that has written others, this second round of locks could deadlock."""
        if versions := {key: self.versions.get(key) for key in keys}:
            with self.database.transaction() as session:
                self.removed += session.value("SELECT picsearch._unload(%s::jsonb)", [json.dumps(versions)])
            self.missing -= versions.keys()

    def finish(self, pictures: int) -> Report:
        """Ready the tables for index-only reads, and tell what became of so many pictures."""
        if len(self.written) + self.removed + self.embedded >= VACUUM_FROM:
            self.progress("Tidying", 0, None)
            self.database.vacuum("pictures", "terms", "links", "attribute_values", "images", "codes", "changes")
        return Report(
            added=len(self.added),
            changed=len(self.written - self.added - self.moved),
            unchanged=pictures - len(self.written | self.moved),
            removed=self.removed,
            failed=dict(sorted(self.failed.items())),
            moved=len(self.moved),
            missing=len(self.missing),
            embedded=self.embedded,
        )


def _brought(picture: Picture, fields: Sequence[str]) -> dict[str, Any]:
    """Some fields of a picture as they are stored, where no hierarchies are null."""
    brought = {name: getattr(picture, name) for name in fields}
    return brought | {"hierarchies": None} if "hierarchies" in brought and not picture.hierarchies else brought
