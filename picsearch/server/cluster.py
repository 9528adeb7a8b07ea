"""Making, starting and stopping the embedded server's cluster, with initdb and pg_ctl.

One lock on the cluster's folder orders all of it. Every program that is run here inherits the lock, and so does the
server, so it is free exactly when no process is left that could write there, however the last one ended.
"""

import fcntl
import os
import pwd
import shutil
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from picsearch.errors import DatabaseError
from picsearch.server import programs
from picsearch.server.home import OWN_SETTINGS, PORT, SOCKET, SUPERUSER, Home

PATIENCE = 300  # seconds: enough to replay max_wal_size after a crash
ACCOUNTS = ("postgres", "daemon", "nobody")  # PostgreSQL refuses root; the least shared account comes first
HANDLES = Path("/proc/self/fd")

SETTINGS = {
    "listen_addresses": "",
    "port": PORT,
    "unix_socket_directories": ".",  # the data folder, which only its owner can enter
    "unix_socket_permissions": "0700",
    "shared_buffers": "512MB",  # taken only as it fills
    "work_mem": "64MB",
    "maintenance_work_mem": "256MB",
    "max_wal_size": "4GB",  # a bulk load or a run fits between two checkpoints
    "random_page_cost": 1.1,  # an SSD, or memory
    "jit": "off",  # compiling takes longer than any search
    "dynamic_shared_memory_type": "mmap",  # /dev/shm is tiny in containers, and systemd empties it at logout
    "log_checkpoints": "off",
}


class Cluster:
    """A server's files and processes."""

    def __init__(self, server: Home) -> None:
        self.server = server
        self.data = server.data
        self.folder = server.data.parent
        self.log = self.folder / "server.log"

    @property
    def bin(self) -> Path:
        """The programs of the major version that made the data folder, or those for a new one."""
        if self.data.exists():
            return programs.find(int((self.data / "PG_VERSION").read_text()))
        return programs.find(programs.requested())

    def start(self) -> None:
        """Start the server, unless another process does so first."""
        _make_folder(self.folder)
        _ = self.bin  # a download may take long, so it comes before the lock that others wait for
        with self._lock() as lock:
            if lock is None:
                return
            if not self.data.exists():
                self._create(lock)
            for stale in ("postmaster.pid", f"{SOCKET}.lock"):
                (self.data / stale).unlink(missing_ok=True)
            options = " ".join(f"-c {name}={value}" for name, value in SETTINGS.items())
            self._run(lock, self.data, "pg_ctl", "start", "--silent", f"--timeout={PATIENCE}", "-o", options)

    def stop(self) -> None:
        """Shut the server down cleanly, closing its connections."""
        if self.server.listening():
            with _opened(self.folder) as handle:
                self._run(handle, self.data, "pg_ctl", "stop", "--silent", f"--timeout={PATIENCE}", "--mode=fast")

    def mend_search_path(self) -> None:
        """In a data folder that had the default, a user's tables may have landed in our schema: they stay in reach."""
        _set_search_path(self.data, "public, picsearch")
        with _opened(self.folder) as handle:
            self._run(handle, self.data, "pg_ctl", "reload", "--silent")

    @contextmanager
    def _lock(self) -> Iterator[int | None]:
        """Wait for the folder's lock and give its descriptor, or None if another process has started the server."""
        deadline = time.monotonic() + PATIENCE
        with _opened(self.folder) as handle:
            while not self.server.ready():
                # A server that was started by hand listens, but holds no lock.
                if not self.server.listening() and _try_lock(handle):
                    yield handle
                    return
                if time.monotonic() > deadline:
                    raise DatabaseError(f"The embedded server does not answer: end its processes, and see {self.log}.")
                time.sleep(0.02)
        yield None

    def _create(self, lock: int) -> None:
        """Run initdb beside the data folder and rename the result, so that a data folder is always whole."""
        draft = self.data.with_suffix(".new")
        if draft.exists():
            shutil.rmtree(draft)
        draft.mkdir(mode=0o700)
        if os.geteuid() == 0:
            account = _unprivileged()
            os.chown(draft, account.pw_uid, account.pw_gid)
        self._run(lock, draft, "initdb", "--username", SUPERUSER, "--auth=trust", "--encoding=UTF8", "--locale=C")
        _set_search_path(draft, "public")
        draft.rename(self.data)
        os.fsync(lock)  # or a power cut could turn the data back into a draft

    def _run(self, handle: int, data: Path, program: str, *arguments: str) -> None:
        """Run one of PostgreSQL's programs on a data folder, as that folder's owner."""
        owner: dict[str, Any] = {}
        if os.geteuid() == 0:
            owner = {"user": data.stat().st_uid, "group": data.stat().st_gid, "extra_groups": []}
            if HANDLES.exists():  # by way of the open folder, the owner needs no right to the folders above it
                data = HANDLES / str(handle) / data.name
        # PGDATA, unlike -D, does not pass through pg_ctl's shell. On macOS the server needs a valid LC_ALL.
        environment = {name: value for name, value in os.environ.items() if not name.startswith("PG")}
        environment |= {"PGDATA": str(data), "LC_ALL": "C"}
        self.log.touch(mode=0o600)
        with self.log.open("a+", errors="replace") as log:
            start = log.tell()
            done = subprocess.run(
                [self.bin / program, *arguments],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                cwd="/",
                env=environment,
                pass_fds=[handle],
                **owner,
            )
            if done.returncode:
                log.seek(start)
                cause = programs.cause(log.read())
                raise DatabaseError(f"The embedded server's {program} failed ({cause}): see {self.log}.")


def _set_search_path(data: Path, schemas: str) -> None:
    """The default starts with the schema that is named like the role, and so would put ours before a user's own."""
    with (data / OWN_SETTINGS).open("a") as settings:
        settings.write(f"search_path = '{schemas}'\n")


def _make_folder(folder: Path) -> None:
    """Make a folder and its missing parents. Under root, the server's account may pass through them."""
    if not folder.exists():
        _make_folder(folder.parent)
        with suppress(FileExistsError):
            folder.mkdir(mode=0o700)
            if os.geteuid() == 0:
                folder.chmod(0o711)


def _unprivileged() -> pwd.struct_passwd:
    """The account that runs the server for root."""
    for name in ACCOUNTS:
        with suppress(KeyError):
            return pwd.getpwnam(name)
    raise DatabaseError("PostgreSQL does not run as root: add a user named postgres, or run as another user.")


@contextmanager
def _opened(folder: Path) -> Iterator[int]:
    handle = os.open(folder, os.O_RDONLY)
    try:
        yield handle
    finally:
        os.close(handle)


def _try_lock(handle: int) -> bool:
    try:
        fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
