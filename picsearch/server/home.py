"""Where the embedded server lives, and whether it answers there."""

import os
import socket
from pathlib import Path

SUPERUSER = "picsearch"
PORT = 5432  # only names the socket: nothing listens on TCP
SOCKET = f".s.PGSQL.{PORT}"
OWN_SETTINGS = "postgresql.auto.conf"
MAX_SOCKET_PATH = 100  # bytes: the kernel takes 103 on macOS and 107 on Linux
ROOT_HOME = Path("/var/lib/picsearch")  # anyone can reach it, and only root can make it


def default_home() -> Path:
    """PICSEARCH_HOME, else the usual place for this user's data."""
    if home := os.environ.get("PICSEARCH_HOME"):
        return Path(home)
    if os.geteuid() == 0:
        return ROOT_HOME
    import platformdirs

    return platformdirs.user_data_path("picsearch")


class Home:
    """A server's folder. It listens on a Unix socket inside its own data folder, and nowhere else."""

    def __init__(self, home: Path | None = None) -> None:
        self.home = Path(home or default_home()).expanduser().absolute()
        self.data = self.home / "postgres" / "data"
        self._host = _address(self.data)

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


def _address(data: Path) -> Path:
    """The folder in which clients find the socket: the data folder, or a short link if libpq cannot take its name."""
    name = str(data / SOCKET)
    if len(name) < MAX_SOCKET_PATH and name.isascii() and "," not in name:
        return data
    from hashlib import sha256

    # Not TMPDIR: it may be long itself, and every process must come to the same address.
    return Path(f"/tmp/picsearch-{os.geteuid()}-{sha256(os.fsencode(data)).hexdigest()[:16]}")
