"""Telling whether files have changed without reading them."""

import os
from collections.abc import Iterable
from pathlib import Path


def stamp(files: Iterable[str | Path], *more: object) -> str:
    """Text that changes with any of the files, or with anything else that their signatures depend on."""
    return " ".join([*map(_state, files), *(str(part) for part in more if part is not None)])


def _state(file: str | Path) -> str:
    try:
        status = os.stat(file)  # noqa: PTH116 (a Path for each of a million files is slow)
    except OSError:
        return "missing"
    # Keyword editors can put the modification time back, but not the change time.
    return f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"
