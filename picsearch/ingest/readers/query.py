"""The pictures of a SELECT on the host's own tables."""

from collections.abc import Iterable

import psycopg
from psycopg.sql import quote

from picsearch.database.drivers import ADAPTERS
from picsearch.database.session import Session
from picsearch.errors import InputError
from picsearch.ingest.readers.headers import match
from picsearch.ingest.readers.manifest import COLUMNS, Pictures, read_rows
from picsearch.ingest.readers.options import Options
from picsearch.ingest.readers.values import as_text

BYTEA = ADAPTERS.types["bytea"].oid


class Query:
    """A SELECT. As a subquery, it cannot be a statement that writes. Its images are read only on demand."""

    def __init__(self, session: Session, select: str) -> None:
        self._select = f"(\n{select}\n) host"
        columns = _execute(session, f"SELECT * FROM {self._select} LIMIT 0").description or []
        self._types = {f"c{at}": column.type_code for at, column in enumerate(columns)}
        self._names = {f"c{at}": column.name for at, column in enumerate(columns)}
        self._select += f" ({', '.join(self._names)})"
        binary = [column for column, kind in self._types.items() if kind == BYTEA]
        if len(binary) > 1:
            raise InputError("the query has more than one bytea column; select only the picture's bytes")
        self._image = next(iter(binary), None)
        self._key = ""
        self._keys: dict[str, str] = {}
        self.digests: dict[str, str] = {}
        """The SHA-256 of each picture that has bytes."""

    def read(self, session: Session, options: Options) -> Pictures:
        """The pictures, without their bytes."""
        columns = [column for column in self._names if column != self._image]
        header = [self._names[column] for column in columns]
        # The driver would give the text of an enum's array, of a composite and of other types of the host's own.
        values = [column if ADAPTERS.types.get(self._types[column]) else f"to_jsonb({column})" for column in columns]
        if self._image is None:
            return read_rows(header, _execute(session, f"SELECT {', '.join(values)} FROM {self._select}"), options)
        found = match(header, COLUMNS, options.columns)
        if "key" not in found or "path" in found:
            raise InputError("a query with a bytea column needs a column named key, and none that is read as a path")
        at = found["key"]
        self._key = columns[at]
        values += [f"{self._key}::text", f"encode(sha256({self._image}), 'hex')"]
        rows = _execute(session, f"SELECT {', '.join(values)} FROM {self._select}").fetchall()
        pictures = read_rows(header, (row[:-2] for row in rows), options)
        for *row, key, digest in rows:
            if digest and self.digests.setdefault(as_text(row[at]), digest) != digest:
                raise InputError(f"the query repeats the key {key!r:.80} with other bytes; make its rows agree")
            self._keys[as_text(row[at])] = key
        return pictures

    def images(self, session: Session, keys: Iterable[str]) -> dict[str, bytes]:
        """The bytes of some pictures. The server gives the keys their column's type, so that its index is used."""
        wanted = {self._keys[key]: key for key in keys}
        rows = _execute(
            session,
            f"SELECT {self._key}::text, {self._image} FROM {self._select} "
            f"WHERE {self._key} IN ({', '.join(map(quote, wanted))}) AND {self._image} IS NOT NULL",
        )
        return {wanted[key]: image for key, image in rows if key in wanted}


def _execute(session: Session, statement: str) -> psycopg.Cursor:
    try:
        return session.execute_hosts(statement)
    except (psycopg.ProgrammingError, psycopg.NotSupportedError) as error:
        raise InputError(f"The SELECT was refused: {error.diag.message_primary}. Try it in psql.") from error
