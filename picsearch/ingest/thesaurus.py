"""Importing a thesaurus."""

from os import PathLike

from picsearch.database.database import Database
from picsearch.ingest.readers.thesaurus import read_thesaurus


def import_thesaurus(database: Database, path: str | PathLike[str]) -> int:
    """See `Client.import_thesaurus`."""
    pairs = dict.fromkeys(read_thesaurus(path))
    words = [[broader for broader, _ in pairs], [narrower for _, narrower in pairs]]
    with database.transaction() as session:
        return session.value("SELECT picsearch.import_thesaurus(%s::text[], %s::text[])", words)
