"""Mirroring a SELECT on the host's own tables."""

import hashlib
from collections.abc import Sequence
from functools import partial
from typing import Any

from picsearch.database.database import Database
from picsearch.database.session import Session
from picsearch.errors import InputError
from picsearch.ingest.embeddings import embed_lacking
from picsearch.ingest.loader import Loader, Source
from picsearch.ingest.pixels import Images, load_images
from picsearch.ingest.readers.folder import File
from picsearch.ingest.readers.options import Options
from picsearch.ingest.readers.query import Query
from picsearch.ingest.tables import listed_files, load_looks
from picsearch.progress import Progress
from picsearch.query.arguments import optional_text, text
from picsearch.results import Report

# Syncs take turns, so an older reading never overwrites a newer.
LOCK = "SELECT pg_advisory_xact_lock('picsearch'::regnamespace::oid::integer, hashtext('sync'))"
SELECT = "select:"
HELD = f"SELECT source, key FROM picsearch.sources JOIN picsearch.pictures ON id = picture WHERE source ^@ '{SELECT}'"

Holdings = dict[str, set[str]]
"""Each SELECT's keys. A picture belongs to the SELECT that gave it last."""


def sync(
    database: Database, select: str, name: str | None, options: Options, force: bool, scheduler: Any, progress: Progress
) -> Report:
    """See `Client.sync`."""
    select = text("The SELECT", select).strip().rstrip(";")
    if not select:
        raise InputError("sync() takes a SELECT with the columns key and tags.")
    loader = Loader(database, progress)
    with database.transaction() as session:
        session.execute(LOCK)
        loader.recall(session)
        progress("Reading the query", 0, None)
        held = _holdings(session)
        own = _identify(optional_text("name", name) or " ".join(select.split()), held)
        query = Query(session, select)
        pictures = query.read(session, options)
        given = {picture.key for picture in pictures}
        gone = held.get(own, set()) - given
        if not force:
            _refuse_emptying(gone, given)
            if not name and own not in held:
                _refuse_narrowing(held, given)
        loader.write_text(session, pictures, Source(own, list(held)))
    loader.remove(gone)
    load_looks(loader, pictures, listed_files(pictures))
    load_images(
        loader, [File(key, "", digest) for key, digest in query.digests.items()], partial(_images, database, query)
    )
    embed_lacking(loader, scheduler)
    return loader.finish(len(pictures))


def _images(database: Database, query: Query, files: Sequence[File]) -> Images:
    with database.transaction() as session:
        return query.images(session, [file.key for file in files])


def _holdings(session: Session) -> Holdings:
    held: Holdings = {}
    for source, key in session.stream(HELD, ["text", "text"]):
        held.setdefault(source, set()).add(key)
    return held


def _identify(name: str, held: Holdings) -> str:
    """A SELECT's source. Its digest names it too, which is how one that had no name can be edited."""
    return SELECT + (name if SELECT + name in held else hashlib.sha256(name.encode()).hexdigest()[:16])


def _refuse_emptying(gone: set[str], given: set[str]) -> None:
    if gone and not given:
        raise InputError(
            f"The SELECT gives no rows, so all its {len(gone):,} pictures would be removed. "
            "Check that row-level security lets this role see them, or force the sync."
        )


def _refuse_narrowing(held: Holdings, given: set[str]) -> None:
    """A new SELECT that gives only a part of another's pictures may be an edit of it, meant to hide the rest."""
    for source, keys in held.items():
        if (left := len(keys - given)) and (left < len(keys) or not given):
            raise InputError(
                f"This SELECT leaves out {left:,} pictures of an earlier one, so it needs a name. To replace that one "
                f"and remove them, give the name {source.removeprefix(SELECT)!r}. To keep them, give any new name."
            )
