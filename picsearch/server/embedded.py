"""The embedded server: a private PostgreSQL that starts by itself and is left running.

Every command passes through here, so what a running server does not need is imported late.
"""

import os
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import quote, urlencode

from picsearch.errors import DatabaseError
from picsearch.server.home import OWN_SETTINGS, PORT, SUPERUSER, Home

if TYPE_CHECKING:
    from picsearch.server.cluster import Cluster

# Variables meant for another server would redirect or refuse the connection, so the URL cancels those that are set.
CANCELLED = {
    "PGHOSTADDR": ("hostaddr", ""),
    "PGSERVICE": ("hostaddr", ""),
    "PGOPTIONS": ("options", ""),
    "PGCLIENTENCODING": ("client_encoding", "UTF8"),
    "PGREQUIREPEER": ("requirepeer", ""),
    "PGREQUIREAUTH": ("require_auth", ""),
    "PGGSSENCMODE": ("gssencmode", "disable"),
    "PGCHANNELBINDING": ("channel_binding", "disable"),
    "PGTARGETSESSIONATTRS": ("target_session_attrs", "any"),
}


class Server(Home):
    """The server in one home folder."""

    @property
    def url(self) -> str:
        """The superuser's URL, for psql and psycopg."""
        cancelled = dict(option for variable, option in CANCELLED.items() if variable in os.environ)
        query = urlencode({"host": self._host, "port": PORT, **cancelled}, safe="/", quote_via=quote)
        return f"postgresql://{SUPERUSER}@/postgres?{query}"

    @property
    def bin(self) -> Path:
        """The folder of the server's programs, which are installed if need be."""
        return self._cluster().bin

    def start(self) -> str:
        """Make and start the server as needed, leave it running, and give its URL."""
        try:
            self._claim()
            if not self.ready():
                self._cluster().start()
            if b"search_path" not in (self.data / OWN_SETTINGS).read_bytes():
                self._cluster().mend_search_path()
        except OSError as error:
            raise DatabaseError(
                f"Cannot start the embedded server ({error}): choose another PICSEARCH_HOME."
            ) from error
        return self.url

    def stop(self) -> None:
        """Stop the server, if it runs."""
        try:
            if self.data.exists():
                self._claim()
                self._cluster().stop()
            if self._host != self.data:
                self._host.unlink(missing_ok=True)
        except OSError as error:
            raise DatabaseError(f"Cannot stop the embedded server ({error}): check PICSEARCH_HOME.") from error

    def _claim(self) -> None:
        """Make the link to the socket where one is needed, and refuse what another user has put in place."""
        if self._host != self.data:
            with suppress(FileExistsError):
                self._host.symlink_to(self.data)
            _require_own(self._host)
        with suppress(FileNotFoundError):
            _require_own(self.data.parent)

    def _cluster(self) -> "Cluster":
        from picsearch.server.cluster import Cluster

        return Cluster(self)


def _require_own(path: Path) -> None:
    if path.lstat().st_uid != os.geteuid():
        raise DatabaseError(f"{path} belongs to another user: run as that user, or choose another PICSEARCH_HOME.")
