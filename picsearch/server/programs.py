"""Finding PostgreSQL's programs: the machine's own, else conda-forge's build."""

import os
import re
import subprocess
import sys
from pathlib import Path

import platformdirs

from picsearch.errors import DatabaseError

OLDEST = 15
NEWEST = 18  # the newest that is tested, and so the one to download
ROOT_CACHE = Path("/var/cache/picsearch")  # the server's account cannot reach root's own cache

# Where Debian, Red Hat, Alpine, Homebrew, MacPorts and Postgres.app keep servers that are not on PATH.
PLACES = (
    "usr/lib/postgresql/*/bin",
    "usr/pgsql-*/bin",
    "usr/libexec/postgresql*",
    "opt/homebrew/opt/postgresql*/bin",
    "usr/local/opt/postgresql*/bin",
    "opt/local/lib/postgresql*/bin",
    "Applications/Postgres.app/Contents/Versions/*/bin",
)


def requested() -> int | None:
    """The major version that PICSEARCH_POSTGRES asks for."""
    major = os.environ.get("PICSEARCH_POSTGRES")
    if not major:
        return None
    if not major.isdecimal() or int(major) < OLDEST:
        raise DatabaseError(f"PICSEARCH_POSTGRES is {major!r}: set it to a major version, {OLDEST} or later.")
    return int(major)


def find(major: int | None) -> Path:
    """The folder of programs for this major version, or for the machine's newest; downloaded if it has none."""
    own = {found: home for home in reversed(_candidates()) if (found := _version(home / "postgres")) >= OLDEST}
    major = major or max(own, default=NEWEST)
    return own.get(major) or _downloaded(major)


def client(name: str, major: int) -> Path:
    """A program such as pg_dump, of this major version; downloaded if the machine has none."""
    return next((path for path in _installed(name) if _version(path) == major), None) or _downloaded(major) / name


def cause(output: str) -> str:
    """The line of a program's output that says why it failed."""
    found = re.search(r"(?:FATAL|PANIC|ERROR|error): +(.+)", output) or re.search(r"(.+)", output)
    return found[1] if found else "it was killed"


def _installed(name: str) -> list[Path]:
    """The machine's programs of a name."""
    folders = [*(folder for place in PLACES for folder in Path("/").glob(place)), *map(Path, os.get_exec_path())]
    return [folder / name for folder in folders if folder.is_absolute() and os.access(folder / name, os.X_OK)]


def _candidates() -> list[Path]:
    """The folders that hold a server, and not only its clients."""
    homes = dict.fromkeys(server.resolve().parent for server in _installed("postgres"))
    return [home for home in homes if (home / "initdb").exists() and (home / "pg_ctl").exists() and _reachable(home)]


def _reachable(folder: Path) -> bool:
    """Whether the server's account can run what is here, which under root rules out the likes of /root/miniconda."""
    return os.geteuid() != 0 or all(step.stat().st_mode & 0o001 for step in (folder, *folder.parents))


def _version(program: Path) -> int:
    """A program's major version, or 0 if it does not run."""
    output = subprocess.run([program, "--version"], capture_output=True).stdout
    found = re.search(rb"\(PostgreSQL\) (\d+)", output)
    return int(found[1]) if found else 0


def _cache() -> Path:
    """The folder of downloads, which all of a user's homes share."""
    return ROOT_CACHE if os.geteuid() == 0 else platformdirs.user_cache_path("picsearch")


def _downloaded(major: int) -> Path:
    """conda-forge's programs, installed on first use."""
    prefix = _cache() / f"postgresql-{major}"
    if not (prefix / "complete").exists():
        # A process of its own has its own event loop, and a umask that lets the server's account read the files.
        script = Path(__file__).with_name("download.py")
        done = subprocess.run([sys.executable, "-P", script, str(major), prefix], stdout=subprocess.PIPE, umask=0o022)
        if done.returncode:
            cause = " ".join(done.stdout.decode(errors="replace").split()) or "it was interrupted"
            raise DatabaseError(
                f"Cannot download PostgreSQL {major} ({cause}): go online once, install that version's server, "
                "or set PICSEARCH_DATABASE_URL."
            )
    return prefix / "bin"
