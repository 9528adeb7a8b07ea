"""A script that installs conda-forge's PostgreSQL: `download.py MAJOR PREFIX`.

Progress goes to standard error, and the cause of a failure to standard output.
"""

import asyncio
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import rattler
from filelock import FileLock


async def install(major: str, prefix: Path, cache: Path) -> None:
    """Solve for the server and its libraries, and unpack them."""
    records = await rattler.solve(
        ["conda-forge"],
        [f"postgresql {major}.*"],
        gateway=rattler.Gateway(cache_dir=cache, show_progress=True),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(records, prefix, cache_dir=cache)


def main(major: str, prefix: Path) -> None:
    """Install once. The programs hold their own path and cannot be moved into place, so a file marks them whole."""
    prefix.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(prefix.with_suffix(".lock"), mode=0o600):
        if (prefix / "complete").exists():
            return
        print(f"Downloading PostgreSQL {major} from conda-forge, once, into {prefix}", file=sys.stderr)
        shutil.rmtree(prefix, ignore_errors=True)
        prefix.mkdir()
        with TemporaryDirectory(dir=prefix) as cache:
            asyncio.run(install(major, prefix, Path(cache)))
        (prefix / "complete").touch()


if __name__ == "__main__":
    try:
        main(sys.argv[1], Path(sys.argv[2]))
    except Exception as error:  # rattler's errors share no base class
        print(str(error).rpartition("Caused by:")[2])
        sys.exit(1)
