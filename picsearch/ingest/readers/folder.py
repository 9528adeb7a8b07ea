"""The picture files in a folder, with their sidecars."""

import errno
import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from picsearch.errors import InputError, UnreadablePicture
from picsearch.ingest.readers.sidecars import SIDECAR_ENDINGS, Sidecars
from picsearch.stamps import file_state, object_state
from picsearch.storage import URL, remote
from picsearch.values import UNSTORABLE

PICTURE_ENDINGS = (
    *(".jpg", ".jpeg", ".png", ".heic", ".webp", ".apng", ".avif", ".bmp", ".gif", ".heif", ".hif", ".jfif"),
    *(".jp2", ".jpe", ".mpo", ".pbm", ".pgm", ".ppm", ".psd", ".qoi", ".tif", ".tiff"),
)
# Thumbnails, recycle bins and snapshots that storage boxes and operating systems keep among a user's files.
SYSTEM_FOLDER = re.compile(
    r"@eadir|@__thumb|@recently-snapshot|#snapshot|[@#]recycle|\$recycle\.bin|__macosx|lost\+found"
    r"|system volume information|.*\.lrdata",
    re.IGNORECASE,
)


class File(NamedTuple):
    """A picture file. Its key is its path within the folder."""

    key: str
    path: str
    stamp: str
    """The state of the file, then that of each sidecar."""
    sidecars: tuple[str, ...] = ()


class Listing(NamedTuple):
    """What one folder holds, by name: the states of its files, its subfolders, and why others cannot be read."""

    pictures: dict[str, str]
    sidecars: dict[str, str]
    folders: list[str]
    failed: dict[str, str]


def walk(root: str, failed: dict[str, str], prefix: str = "", within: str | None = None) -> list[File]:
    """The pictures below a real path or a URL. What cannot be walked goes into `failed`, as key -> cause.

    The key of a subfolder ends in a slash. Links are followed only if they stay `within` a storage that is named.
    """
    list_folder, slash = (_list_objects, "/") if URL.match(root) else (_file_lister(Path(root), within), os.sep)
    files: list[File] = []
    pending = [(root.removesuffix(slash) + slash, prefix)]
    while pending:
        folder, key = pending.pop()
        try:
            listing = list_folder(folder)
        except (OSError, UnreadablePicture) as error:
            cause = f"{error.strerror}; check the path and its permissions" if isinstance(error, OSError) else error
            if key == prefix:
                raise InputError(f"{root}: {cause}") from error
            failed[key] = f"cannot list the folder: {cause}"
            continue
        failed |= {key + name: cause for name, cause in listing.failed.items()}
        files += _files(folder, key, listing)
        subfolders = sorted((name for name in listing.folders if not SYSTEM_FOLDER.fullmatch(name)), reverse=True)
        pending += [(f"{folder}{name}{slash}", f"{key}{name}/") for name in subfolders]
    return files


def _files(folder: str, key: str, listing: Listing) -> list[File]:
    """The pictures of one folder."""
    if not listing.sidecars:
        return [File(key + name, folder + name, state) for name, state in listing.pictures.items()]
    sidecars, files = Sidecars(listing.sidecars), []
    for name, state in listing.pictures.items():
        own = sidecars.of(name)
        stamp = " ".join([state, *map(listing.sidecars.__getitem__, own)])
        files.append(File(key + name, folder + name, stamp, tuple(map(folder.__add__, own))))
    return files


def _file_lister(root: Path, within: str | None) -> Callable[[str], Listing]:
    """Lists the folders below a root. A link is followed once, and never back in, which would give a second key."""
    seen = {str(folder) for folder in (root, *root.parents)}

    def is_new(entry: os.DirEntry) -> bool:
        real = os.path.realpath(entry.path)
        new = real not in seen and (Path(real) == Path(entry.path) or not Path(real).is_relative_to(root))
        if new:
            seen.add(real)
        return new

    def list_files(folder: str) -> Listing:
        listing = pictures, sidecars, folders, failed = Listing({}, {}, [], {})
        with os.scandir(folder) as entries:
            for entry in entries:
                name = entry.name
                if name[0] == ".":
                    continue
                try:
                    if not name.isascii() and UNSTORABLE.search(name):
                        failed[os.fsencode(name).decode(errors="backslashreplace")] = "the name is not UTF-8; rename it"
                    elif within and not os.path.realpath(entry.path).startswith(within):
                        failed[name] = f"is a link that leads outside the storage {within}"
                    elif entry.is_file():
                        if (lower := name.lower()).endswith(PICTURE_ENDINGS):
                            pictures[name] = file_state(entry.stat())
                        elif lower.endswith(SIDECAR_ENDINGS):
                            sidecars[name] = file_state(entry.stat())
                    elif not entry.is_dir():
                        entry.stat()  # raises for a link to nothing
                    elif is_new(entry):
                        folders.append(name)
                except OSError as error:
                    if error.errno != errno.ELOOP:
                        failed[name] = f"cannot be read ({error.strerror}); check its permissions, or where it links"
        return listing

    return list_files


def _list_objects(folder: str) -> Listing:
    """A folder in object storage."""
    listing = Listing({}, {}, [], {})
    with remote(folder) as store:
        for entry in store.ls(folder, detail=True):
            parent, _, name = entry["name"].rstrip("/").rpartition("/")
            if name.startswith(".") or not folder.endswith(parent + "/"):  # some stores list the folder itself
                continue
            if entry["type"] == "directory":
                listing.folders.append(name)
            elif name.lower().endswith(PICTURE_ENDINGS):
                listing.pictures[name] = object_state(entry)
            elif name.lower().endswith(SIDECAR_ENDINGS):
                listing.sidecars[name] = object_state(entry)
    return listing
