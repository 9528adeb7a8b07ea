"""Importing a thesaurus."""

from os import PathLike

from picsearch.database.database import Database
from picsearch.ingest.readers.thesaurus import read_thesaurus

BATCH = 100_000  # pairs a statement


def import_thesaurus(database: Database, path: str | PathLike[str]) -> int:
    """See `Client.import_thesaurus`."""
    pairs = list(dict.fromkeys(read_thesaurus(path)))
    with database.transaction() as session:
        session.execute("SELECT picsearch._lock_thesaurus()")
        for start in range(0, len(pairs), BATCH):
            broader, narrower = zip(*pairs[start : start + BATCH], strict=True)
            session.execute("SELECT picsearch._add_pairs(%s::text[], %s::text[])", [list(broader), list(narrower)])
        session.execute("SELECT picsearch._classify_all()")
    return len(pairs)
