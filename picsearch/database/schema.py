"""Installing and upgrading, in one transaction: Alembic's migrations, the files of sql/, then any backfills."""

import io
import runpy
import time
import zlib
from collections.abc import Iterable
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple

import psycopg

from picsearch.database.collections import collection_in
from picsearch.database.database import Database
from picsearch.database.failures import translated
from picsearch.database.grants import keeping_grants
from picsearch.database.replacing import replace
from picsearch.database.session import Session
from picsearch.database.statements import REVISION
from picsearch.database.targets import Address
from picsearch.errors import Busy, DatabaseError

PACKAGE = Path(__file__).parents[1]
FILES = PACKAGE / "_shipped" if (PACKAGE / "_shipped").is_dir() else PACKAGE.parent  # a wheel's, or the checkout's
FOLDERS = ("core", "write", "search", "similar", "api")  # of sql/: each calls only itself and those before it
LOCK = 7_091_630_001  # advisory; any number that a host is unlikely to use
SETTINGS = {
    "lock_timeout": "300ms",  # calls queue behind a waiting upgrade, so it soon steps back
    "check_function_bodies": "off",  # so that a function may come before those that it calls
}
PAUSE = 0.7  # seconds between its tries
PATIENCE = 60  # seconds
HELD_UP = (psycopg.errors.LockNotAvailable, psycopg.errors.DeadlockDetected)
SCHEMAS = """
SELECT schemaname, pg_has_role(tableowner, 'USAGE') FROM pg_tables
WHERE schemaname ~ '^picsearch(_[a-z][a-z0-9_]*)?$' AND tablename = 'run_log' ORDER BY 1
"""
OWNER = "SELECT tableowner FROM pg_tables WHERE (schemaname, tablename) = ('picsearch', 'settings')"


class _Scripts(NamedTuple):
    types: str
    others: str


def upgrade(database: Database) -> None:
    """Bring the schema up to date. One that is up to date is only read."""
    scripts = _scripts()
    deadline = time.monotonic() + PATIENCE
    while time.monotonic() < deadline:
        with database.transaction(installed=False) as session, suppress(*HELD_UP), session.savepoint():
            return _upgrade(session, scripts)
        time.sleep(PAUSE)
    raise Busy("A recompute or a long transaction is using picsearch. Upgrade when it has ended.")


def upgrade_all(address: Address) -> None:
    """Upgrade every collection that the role owns, one after the other."""
    with translated(), psycopg.connect(**address.options()) as connection:
        schemas = installed_schemas(connection, owned=True)
    for schema in schemas:
        with closing(Database(address, collection_in(schema))) as database:
            upgrade(database)


def installed_schemas(connection: psycopg.Connection, owned: bool = False) -> list[str]:
    """The schemas of a database's collections."""
    return [schema for schema, is_own in connection.execute(SCHEMAS) if is_own or not owned]


def _scripts() -> _Scripts:
    paths = [path for folder in FOLDERS for path in sorted((FILES / "sql" / folder).rglob("*.sql"))]
    types = [path for path in paths if path.stem == "types"]
    return _Scripts(_read(types), _read(path for path in paths if path not in types))


def _read(paths: Iterable[Path]) -> str:
    return "\n;".join(path.read_text(encoding="utf-8") for path in paths)


def _upgrade(session: Session, scripts: _Scripts) -> None:
    digest = " ".join(str(zlib.crc32(script.encode())) for script in scripts)
    if _installed(session) == (REVISION, digest):
        return
    session.execute("SELECT pg_advisory_xact_lock(%s)", [LOCK])
    revision, applied = _installed(session)  # another process may have got there first
    if (revision, applied) == (REVISION, digest):
        return
    with session.settings(SETTINGS | ({"role": session.value(OWNER)} if revision else {})):
        if revision is None:
            _prepare(session)
        elif revision > REVISION:
            session.execute("SELECT picsearch._require(%s)", [REVISION])  # which says that this library is older
        else:
            session.execute("LOCK picsearch.alembic_version")  # every call reads it first, so none sees half an upgrade
        with keeping_grants(session):
            if revision != REVISION:
                session.execute(_migrations(revision))
            # New types replace the private functions that take them, which callers in plain SQL may be in.
            same_types = applied is not None and applied.split()[0] == digest.split()[0]
            replace(session, None if same_types else scripts.types, scripts.others)
            _backfill(session, revision)
        session.execute("SELECT picsearch._remember('sql', %s)", [digest])


def _installed(session: Session) -> tuple[str | None, str | None]:
    """The schema's revision, and the digest of the SQL that was applied to it."""
    if session.value(OWNER) is None:
        return None, None
    return session.rows("SELECT version_num, picsearch._setting('sql') FROM picsearch.alembic_version")[0]


def _prepare(session: Session) -> None:
    """Refuse a server on which tags would fold differently, and make the schema unless an administrator has."""
    [(version, encoding, has_icu, has_schema)] = session.rows(
        "SELECT current_setting('server_version_num')::integer / 10000, current_setting('server_encoding'), "
        "to_regcollation('\"und-x-icu\"') IS NOT NULL, to_regnamespace('picsearch') IS NOT NULL"
    )
    if version < 15:
        raise DatabaseError(f"picsearch needs PostgreSQL 15 or later, not {version}. Upgrade the server.")
    if encoding != "UTF8":
        raise DatabaseError("picsearch needs a UTF8 database, to fold tags. Create one with ENCODING 'UTF8'.")
    if not has_icu:
        raise DatabaseError("picsearch needs the collation und-x-icu, to fold tags. Use a server built with ICU.")
    if not has_schema:
        session.execute("CREATE SCHEMA picsearch")
        session.execute("COMMENT ON SCHEMA picsearch IS 'Picture search: start with search() and similar()'")


def _migrations(revision: str | None) -> str:
    """The SQL that leads from a revision to the newest."""
    from alembic import command
    from alembic.config import Config

    script = io.StringIO()
    config = Config(output_buffer=script)
    config.set_main_option("script_location", str(FILES / "alembic").replace("%", "%%"))
    command.upgrade(config, f"{revision}:{REVISION}" if revision else REVISION, sql=True)
    return script.getvalue()


def _backfill(session: Session, revision: str | None) -> None:
    """Do what the migrations after a revision have left until the new functions are there."""
    for path in sorted((FILES / "alembic" / "versions").glob("*/backfill/*")):
        if path.parents[1].name <= (revision or ""):
            continue
        if path.suffix == ".sql":
            session.execute(_read([path]))
        elif path.suffix == ".py":
            runpy.run_path(str(path))["backfill"](session)
