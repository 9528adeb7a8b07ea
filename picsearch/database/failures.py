"""The driver's errors, told as picsearch's."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

import psycopg
from psycopg_pool import PoolTimeout

from picsearch.database.targets import is_a
from picsearch.errors import Busy, DatabaseError, Error, InputError, NotFound

ADVICE = {
    "25006": "Write through the primary server.",
    "25P02": "Roll your transaction back first.",
    "40001": "Run your transaction again.",
    "40P01": "Run your transaction again.",
    "42501": "Use a role that has been granted this.",
    "53100": "Free some disk space and try again.",
}


@contextmanager
def translated() -> Iterator[None]:
    """Raise the driver's errors as picsearch's."""
    try:
        yield
    except UnicodeEncodeError as error:
        raise InputError(f"A text cannot be sent to the database ({error.reason}). Remove that character.") from error
    except Exception as error:
        if cause := _psycopgs(error):
            raise _translate(cause) from error
        raise


@contextmanager
def as_psycopg() -> Iterator[None]:
    """Raise another driver's errors as psycopg's."""
    try:
        yield
    except Exception as error:
        if (cause := _psycopgs(error)) and cause is not error:
            raise cause from error
        raise


def is_passing(error: Error, closed: bool) -> bool:
    """Whether a second try may succeed: the server has restarted, or has given way to another transaction."""
    state = getattr(error.__cause__, "sqlstate", None) or ""
    return closed or state.startswith("40") or getattr(error.__cause__, "connection_invalidated", False)


def unreachable(cause: str) -> DatabaseError:
    """The error for a connection that failed."""
    return DatabaseError(f"Cannot reach the database ({cause}). Check the URL, and that the server is running.")


def _psycopgs(error: BaseException | None) -> psycopg.Error | None:
    """The error that psycopg would raise in place of another driver's, or of one that a framework has wrapped."""
    if error is None or isinstance(error, psycopg.Error):
        return error
    if is_a(error, "sqlalchemy.exc", "DBAPIError"):
        wrapped = error.orig  # type: ignore[attr-defined]
        return _psycopgs(wrapped) or _psycopgs(wrapped.__cause__)  # asyncpg's is wrapped twice
    if is_a(error, "django.db.utils", "Error"):
        return _psycopgs(error.__cause__)
    if is_a(error, "psycopg2", "Error"):
        return _of_state(error.pgcode, error.diag.message_primary or str(error))  # type: ignore[attr-defined]
    if is_a(error, "asyncpg", "PostgresError", "InterfaceError"):
        return _of_state(getattr(error, "sqlstate", None), str(error))
    return None


def _of_state(state: str | None, message: str) -> psycopg.Error:
    try:
        return psycopg.errors.lookup(state or "")(message)
    except KeyError:
        return psycopg.OperationalError(message)


def _translate(error: psycopg.Error) -> Error:
    state = error.sqlstate or ""
    message = " ".join((error.diag.message_primary or str(error).partition("\n")[0]).split())
    if state == "P0002":
        return NotFound(message)
    if isinstance(error, psycopg.DataError) or state.startswith("54"):
        return InputError(message)
    if state == "3F000" or (state == "42883" and "._require(" in message):
        return DatabaseError(_not_installed(message))
    if isinstance(error, PoolTimeout):
        return DatabaseError(f"Every connection is in use ({message}). Make fewer calls at once, or use a larger pool.")
    if state == "55006":
        return Busy(message)
    if state == "55000":
        return DatabaseError(message)
    if not state or state.startswith(("08", "28", "3D", "57P")):
        return unreachable(message)
    return DatabaseError(f"The database refused: {message}. {ADVICE.get(state, '')}".rstrip())


def _not_installed(message: str) -> str:
    named = re.search(r"picsearch_(\w+)", message)
    what, option = (f"The collection {named[1]}", f" --collection {named[1]}") if named else ("picsearch", "")
    return f"{what} is not installed in this database. Run `picsearch db upgrade{option}`, or call upgrade()."
