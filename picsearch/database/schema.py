"""Installing and upgrading, in one transaction: Alembic's migrations, the files of sql/, then any backfills."""

import io
import time
import zlib
from contextlib import suppress
from pathlib import Path

import psycopg
from psycopg.types.numeric import Oid

from picsearch.database.database import Database
from picsearch.database.session import Session
from picsearch.database.statements import REVISION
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

FUNCTIONS = "SELECT oid, xmin::text FROM pg_proc WHERE pronamespace = 'picsearch'::regnamespace"
# Of the functions that the scripts left alone: private ones, and earlier signatures of public ones.
OBSOLETE = """
SELECT oid::regprocedure::text FROM pg_proc old
WHERE oid = ANY (%(untouched)s) AND (starts_with(proname, '_') OR EXISTS (
    SELECT FROM pg_proc WHERE (pronamespace, proname) = (old.pronamespace, old.proname) AND oid <> ALL (%(untouched)s)))
"""


def upgrade(database: Database) -> None:
    """Bring the schema up to date. One that is up to date is only read."""
    scripts = _scripts()
    deadline = time.monotonic() + PATIENCE
    while time.monotonic() < deadline:
        with database.transaction(installed=False) as session, suppress(*HELD_UP), session.savepoint():
            return _upgrade(session, scripts)
        time.sleep(PAUSE)
    raise Busy("A recompute or a long transaction is using picsearch. Upgrade when it has ended.")


def _scripts() -> list[str]:
    """The script that makes the row types anew, and then the others."""
    paths = [path for folder in FOLDERS for path in sorted((FILES / "sql" / folder).rglob("*.sql"))]
    types = [FILES / "sql" / "reset.sql", *(path for path in paths if path.stem == "types")]
    others = [path.read_text(encoding="utf-8") for path in paths if path not in types]
    return ["".join(path.read_text(encoding="utf-8") for path in types), *others]


def _upgrade(session: Session, scripts: list[str]) -> None:
    digest = _digest(scripts)
    if _installed(session) == (REVISION, digest):
        return
    session.execute("SELECT pg_advisory_xact_lock(%s)", [LOCK])
    revision, applied = _installed(session)  # another process may have got there first
    if (revision, applied) == (REVISION, digest):
        return
    hosts = {name: session.value("SELECT current_setting(%s)", [name]) for name in SETTINGS}
    _configure(session, SETTINGS)
    if revision is None:
        _prepare(session)
    elif revision > REVISION:
        session.execute("SELECT picsearch._require(%s)", [REVISION])  # which says that this library is older
    else:
        session.execute("LOCK picsearch.alembic_version")  # every call reads it first, so none sees half an upgrade
    if revision != REVISION:
        session.execute(_migrations(revision))
    _apply(session, scripts, same_types=applied is not None and applied.split()[0] == digest.split()[0])
    for backfill in _backfills(revision):
        session.execute(backfill)
    session.execute("SELECT picsearch._remember('sql', %s)", [digest])
    _configure(session, hosts)


def _configure(session: Session, settings: dict[str, str]) -> None:
    for setting in settings.items():
        session.execute("SELECT set_config(%s, %s, true)", setting)


def _digest(scripts: list[str]) -> str:
    """A checksum of the first script, which makes the types, and one of the others."""
    return f"{zlib.crc32(scripts[0].encode())} {zlib.crc32(''.join(scripts[1:]).encode())}"


def _apply(session: Session, scripts: list[str], same_types: bool) -> None:
    """Skip the first script if possible: it drops the private functions, which callers in plain SQL may be in."""
    if same_types:
        with suppress(psycopg.ProgrammingError), session.savepoint():  # such as a function with a new result type
            return _replace(session, scripts[1:])
    return _replace(session, scripts)


def _replace(session: Session, scripts: list[str]) -> None:
    """Run scripts, and drop the functions that they no longer make."""
    before = set(session.rows(FUNCTIONS))
    for script in scripts:
        session.execute(script)
    untouched = [Oid(oid) for oid, _ in before.intersection(session.rows(FUNCTIONS))]
    for (function,) in session.rows(OBSOLETE, {"untouched": untouched}):
        session.execute(f"DROP FUNCTION {function}")


def _installed(session: Session) -> tuple[str | None, str | None]:
    """The schema's revision, and the digest of the SQL that was applied to it."""
    if not session.value("SELECT true FROM pg_tables WHERE (schemaname, tablename) = ('picsearch', 'settings')"):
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


def _backfills(revision: str | None) -> list[str]:
    """What the migrations after a revision have left to do until the new functions are there."""
    paths = sorted((FILES / "alembic" / "versions").glob("*/backfill/*.sql"))
    return [path.read_text(encoding="utf-8") for path in paths if path.parents[1].name > (revision or "")]
