"""The embedded server: a private PostgreSQL that starts by itself and is left running.

Every command passes through here, so what a running server does not need is imported late.
"""

import os
import socket
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import quote, urlencode

from picsearch.errors import DatabaseError

if TYPE_CHECKING:
    from picsearch.server.cluster import Cluster

SUPERUSER = "picsearch"
PORT = 5432  # only names the socket: nothing listens on TCP
SOCKET = f".s.PGSQL.{PORT}"
MAX_SOCKET_PATH = 100  # bytes: the kernel takes 103 on macOS and 107 on Linux
ROOT_HOME = Path("/var/lib/picsearch")  # anyone can reach it, and only root can make it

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


def default_home() -> Path:
    """PICSEARCH_HOME, else the usual place for this user's data."""
    if home := os.environ.get("PICSEARCH_HOME"):
        return Path(home)
    if os.geteuid() == 0:
        return ROOT_HOME
    import platformdirs

    return platformdirs.user_data_path("picsearch")


class Server:
    """The server in one home folder. It listens on a Unix socket inside its own data folder, and nowhere else."""

    def __init__(self, home: Path | None = None) -> None:
        self.home = Path(home or default_home()).expanduser().absolute()
        self.data = self.home / "postgres" / "data"
        self._host = _address(self.data)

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

    def listening(self) -> bool:
        """Whether a process is behind the socket. A pid proves less: after a reboot it may be anyone's."""
        with socket.socket(socket.AF_UNIX) as probe:
            return probe.connect_ex(str(self._host / SOCKET)) == 0

    def ready(self) -> bool:
        """Whether the server takes connections now, and is neither recovering nor shutting down."""
        try:
            return self.listening() and (self.data / "postmaster.pid").read_bytes().split()[-1:] == [b"ready"]
        except FileNotFoundError:
            return False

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


def _address(data: Path) -> Path:
    """The folder in which clients find the socket: the data folder, or a short link if libpq cannot take its name."""
    name = str(data / SOCKET)
    if len(name) < MAX_SOCKET_PATH and name.isascii() and "," not in name:
        return data
    from hashlib import sha256

    # Not TMPDIR: it may be long itself, and every process must come to the same address.
    return Path(f"/tmp/picsearch-{os.geteuid()}-{sha256(os.fsencode(data)).hexdigest()[:16]}")


def _require_own(path: Path) -> None:
    if path.lstat().st_uid != os.geteuid():
        raise DatabaseError(f"{path} belongs to another user: run as that user, or choose another PICSEARCH_HOME.")
