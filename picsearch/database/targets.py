"""What `connect` can be given, and what the sync and the async side both need to know of it."""

import os
import re
import sys
from contextlib import suppress
from typing import Any, NamedTuple

import psycopg
from psycopg.conninfo import conninfo_to_dict, make_conninfo

from picsearch.errors import InputError

DEFAULTS = {"connect_timeout": 10, "fallback_application_name": "picsearch", "client_encoding": "UTF8"}


class Address(NamedTuple):
    """A server that picsearch makes its own connections to. With no URL, it is the embedded one."""

    url: str | None

    def options(self) -> dict[str, Any]:
        """The arguments of psycopg's `connect`. The embedded server is started first."""
        return {**DEFAULTS, **_parsed(self._reachable()), "autocommit": True, "prepare_threshold": None}

    def without_password(self) -> str:
        """The address for libpq's programs, which is safe to show."""
        given = _parsed(url := self._reachable())
        return make_conninfo(**given) if given.pop("password", None) is not None else _less_driver(url)

    def _reachable(self) -> str:
        if self.url is not None:
            return self.url
        from picsearch.server.embedded import Server

        return Server().start()


EMBEDDED = Address(None)


def _less_driver(url: str) -> str:
    """A URL without SQLAlchemy's name of a driver."""
    return re.sub(r"^(\w+)\+\w+://", r"\1://", url)


def _parsed(url: str) -> dict[str, Any]:
    """A URL's options. The driver's own messages would quote a malformed one, password and all."""
    with suppress(psycopg.Error):
        given = conninfo_to_dict(_less_driver(url))
        # An @ or / in a password moves a part of it into the host or the port.
        if not re.search(r"^[^/].*@", str(given.get("host"))) and re.fullmatch(r"[0-9,]*", str(given.get("port", ""))):
            return given
    raise InputError(
        "The database URL cannot be read. Write it as postgresql://user:password@host/name, "
        "with the password percent-encoded."
    )


def resolve(target: Any) -> Any:
    """An address for a URL or for nothing; anything else as it is."""
    if target is None:
        return Address(os.environ.get("PICSEARCH_DATABASE_URL") or None)
    if is_a(target, "sqlalchemy.engine", "URL"):
        return Address(target.render_as_string(hide_password=False))
    return Address(target) if isinstance(target, str) else target


def is_a(target: Any, module: str, *names: str) -> bool:
    """`isinstance`, with no import: a host that made such an object has imported its module."""
    return module in sys.modules and isinstance(target, tuple(getattr(sys.modules[module], name) for name in names))


def refusal(target: Any, function: str) -> InputError:
    """The error for a target of the wrong kind."""
    return InputError(
        f"{function}() takes a URL, a driver's connection, a psycopg pool, or a SQLAlchemy engine, connection or "
        f"session, not {type(target).__name__}. Async ones go to connect_async(), and the others to connect()."
    )
