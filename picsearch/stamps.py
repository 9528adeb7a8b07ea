"""Telling whether files have changed without reading them. A stamp is words, of which the first is its file's state."""

import os
import zlib
from collections.abc import Mapping
from typing import Any

from picsearch.errors import UnreadablePicture
from picsearch.storage import URL, remote

UNKNOWN = "missing"
# What S3, Azure, Google, web, SSH and FTP servers call the part of an object's description that changes with it.
VERSIONS = ("ETag", "etag", "LastModified", "Last-Modified", "mtime", "modify", "created")


def state(path: str) -> str:
    """The state of a stored path's file."""
    try:
        if not URL.match(path):
            return file_state(os.stat(path))  # noqa: PTH116 (a Path for each of a million files is slow)
        with remote(path) as store:
            return object_state(store.info(path))
    except (OSError, UnreadablePicture):
        return UNKNOWN


def file_state(status: os.stat_result) -> str:
    """A word that changes with a file. Keyword editors can put the modification time back, but not the change time."""
    return f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"


def object_state(info: Mapping[str, Any]) -> str:
    """The same for an object, from what fsspec tells of it."""
    version = next((info[name] for name in VERSIONS if info.get(name)), None)
    return f"{info['size'] or 0}:{zlib.crc32(str(version).encode()):x}"


def own_state(stamp: str) -> str:
    """The state of a stamp's own file."""
    return stamp.partition(" ")[0]


def size_and_time(state: str) -> tuple[str, ...]:
    """The parts of a state that a file keeps when it is renamed."""
    return tuple(state.split(":")[:2])
