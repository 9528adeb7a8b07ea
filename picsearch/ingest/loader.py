"""Loading many pictures: their tags and text by COPY, and their looks batch by batch."""

import json
import zlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from operator import attrgetter
from typing import TypeVar

from picsearch.blocks import batches
from picsearch.database.database import Database
from picsearch.database.session import Session
from picsearch.ingest.readers.manifest import Pictures
from picsearch.picture import KEEP, Picture
from picsearch.progress import Progress
from picsearch.query.pictures import extractor
from picsearch.results import Report
from picsearch.stamps import stamp

TEXT_BATCH = 30_000  # pictures in one statement, which holds them all in memory
LOOK_BATCH = 256  # pictures in one transaction: the most work that an interruption loses
COLUMNS = {
    "key": "text",
    "tags": "text[]",
    "title": "text",
    "description": "text",
    "attributes": "jsonb",
    "hierarchies": "jsonb",
}
WRITE = """
SELECT * FROM picsearch._write(ARRAY(
    SELECT ({})::picsearch.incoming FROM pg_temp.picsearch_incoming i
    LEFT JOIN LATERAL (SELECT * FROM picsearch.pictures WHERE key = i.key OFFSET 0) p ON true), %s)
"""
VACUUM_FROM = 100  # written pictures; autovacuum can see to fewer

T = TypeVar("T")


class Loader:
    """Writes pictures and counts what it did. What a source does not bring, such as an image, stays as it is stored."""

    def __init__(self, database: Database, progress: Progress) -> None:
        self.database, self.progress = database, progress
        self.added: set[str] = set()
        self.written: set[str] = set()
        self.failed: dict[str, str] = {}
        self.removed = 0
        with database.transaction() as session:
            self.model: str | None = session.value("SELECT picsearch._setting('model')")
            self.files: dict[str, tuple[str | None, str | None]] = {
                key: (path, stamped)
                for key, path, stamped in session.stream(
                    "SELECT key, path, stamp FROM picsearch.images JOIN picsearch.pictures ON id = picture",
                    ["text"] * 3,
                )
            }

    def remember_model(self, session: Session) -> None:
        """Make this load's model the collection's."""
        if self.model != session.value("SELECT picsearch._setting('model')"):
            session.execute("SELECT picsearch._remember('model', %s)", [self.model])

    def write_text(self, session: Session, pictures: Pictures, lenient: bool = False) -> None:
        """Write tags and text. A picture past a limit raises or, if `lenient`, is reported and left out."""
        session.execute("CREATE TEMPORARY TABLE picsearch_incoming OF picsearch.incoming")
        fields = ", ".join(("i." if name in {"key", *pictures.given} else "p.") + name for name in COLUMNS)
        for number, batch in enumerate(batches(sorted(pictures, key=attrgetter("key")), TEXT_BATCH)):
            if not lenient:
                self.progress("Loading tags", number * TEXT_BATCH, len(pictures))
            rows = (
                (p.key, list(p.tags), p.title, p.description, p.attributes or None, p.hierarchies or None)
                for p in batch
            )
            session.copy("pg_temp.picsearch_incoming", COLUMNS, rows)
            if lenient:
                self.failed |= session.rows(
                    "DELETE FROM pg_temp.picsearch_incoming i WHERE picsearch._fault(i) IS NOT NULL "
                    "RETURNING key, picsearch._fault(i)"
                )
            # A folder's looks follow in this transaction, so their rows are locked now, in order.
            written = session.rows(WRITE.format(fields), [[p.key for p in batch] if lenient else []])
            self.written.update(key for key, _ in written)
            self.added.update(key for key, added in written if added)
            session.execute("TRUNCATE pg_temp.picsearch_incoming")
        session.execute("DROP TABLE pg_temp.picsearch_incoming")

    def load_looks(self, pictures: Sequence[Picture]) -> None:
        """Sign and store the pictures whose file or embedding may have changed."""
        stamps = {p.key: self._stamp(p) for p in pictures if p.image is not None}
        due = [
            p
            for p in pictures
            if (p.embedding is not None if p.image is None else self.is_due(p.key, p.image, stamps[p.key]))
        ]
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
        looks = extracting.looks([p if p.image else replace(p, image=KEEP) for p in pictures], unreadable)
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
        self.written.update(key for (key,) in session.rows("SELECT picsearch._write_looks(%s)", [json.dumps(looks)]))

    def finish(self, pictures: int) -> Report:
        """Ready the tables for index-only reads, and tell what became of so many pictures."""
        if len(self.written) + self.removed >= VACUUM_FROM:
            self.progress("Tidying", 0, None)
            self.database.vacuum("pictures", "terms", "links", "images", "codes", "changes")
        changed = len(self.written - self.added)
        return Report(
            len(self.added), changed, pictures - len(self.written), self.removed, dict(sorted(self.failed.items()))
        )

    def _stamp(self, picture: Picture) -> str:
        embedding = None if picture.embedding is None else zlib.crc32(repr(picture.embedding).encode())
        return stamp([str(picture.image)], self.model, embedding)
