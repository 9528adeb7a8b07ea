"""From the paths that a source writes to the paths that are stored. None leads outside the caller's storage."""

import os
import posixpath
import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from urllib.parse import quote, unquote, urlsplit

from picsearch.errors import InputError
from picsearch.storage import URL, WEB, filesystem

FURTHER_URLS = re.compile(r"[,|]\s*https?://.*")  # shops list all of a product's pictures in one cell
UP = re.compile(r"(^|[/\\])\.\.([/\\;?#]|$)")


class Unreachable(ValueError):
    """A path that may not be read."""


def folder_root(folder: Path) -> str:
    """A folder as the start of its files' stored paths."""
    return os.path.realpath(folder).removesuffix(os.sep) + os.sep


def storage_root(storage: str | os.PathLike[str]) -> str:
    """A storage as the start of its stored paths: a URL, or the real path of a folder, with a closing slash."""
    if not isinstance(storage, str | os.PathLike) or not (root := os.fspath(storage)):
        raise InputError(f"storage must be a URL such as s3://bucket/photos, not {storage!r:.60}.")
    if not URL.match(root := re.sub("^(file|local)://", "", root)):
        if not Path(root).expanduser().is_dir():
            raise InputError(f"The storage {root!r} is no folder, and no URL such as s3://bucket/photos.")
        return folder_root(Path(root).expanduser())
    address = urlsplit(root)
    if address.password or address.query:
        raise InputError("The storage's URL is kept with each picture, so put its secrets in fsspec's settings.")
    try:
        filesystem(root)
    except (ImportError, ValueError, TypeError, OSError) as error:
        raise InputError(f"The storage {root} cannot be opened: {' '.join(str(error).split())}") from error
    return root.removesuffix("/") + "/"


def locator(folder: str, storage: str | None) -> Callable[[str], str]:
    """Gives the stored path for a written one, or raises Unreachable. `storage` is a `storage_root`."""
    return partial(_from_folder, folder) if storage is None else partial(_in_storage, storage)


def _from_folder(folder: str, path: str) -> str:
    """A path from a folder, which may be written with the backslashes of Windows."""
    if host := URL.match(path):
        raise Unreachable(f"{path} is not fetched; to allow that, give a `storage` such as {host[0]}")
    joined = os.path.join(folder, path)  # noqa: PTH118 (several times faster than Path)
    if "\\" in path and not os.path.lexists(joined):
        return _from_folder(folder, path.replace("\\", "/"))
    return os.path.normpath(joined)


def _in_storage(root: str, path: str) -> str:
    if not (host := URL.match(root)):
        stored = path if URL.match(path) else os.path.realpath(_from_folder(root, path))
        is_inside = (stored + os.sep).startswith(root)
    else:
        is_web = host[1].lower() in WEB
        relative = posixpath.normpath(path.replace("\\", "/"))
        stored = FURTHER_URLS.sub("", path) if URL.match(path) else root + (quote(relative) if is_web else relative)
        as_served = unquote(unquote(stored)) if is_web else stored
        is_inside = stored.startswith(root) and not UP.search(as_served) and not re.search(r"^[/\\]|[\0-\x1f]", path)
    if not is_inside:
        raise Unreachable(f"{path} leads outside the storage {root}; give a path within it")
    return stored
