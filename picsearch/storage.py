"""Stored paths. Each is a file of this machine, or a URL in the object storage that `index` or `sync` was given."""

import hashlib
import os
import re
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from picsearch.errors import InputError, UnreadablePicture

URL = re.compile(r"([a-z][a-z0-9+.-]+)://[^/]*", re.IGNORECASE)
WEB = ("http", "https")
MAX_BYTES = 2**29  # of a fetched file, which is held in memory; a 200-megapixel JPEG takes a fifth of this
REQUESTS = 16  # to a store at once

T = TypeVar("T")


def fetch(path: str) -> str | bytes:
    """What `decode` takes: a file's path, or an object's bytes. Give only stored paths, never a user's text."""
    if not URL.match(path):
        return path
    with remote(path) as store:
        if (store.info(path)["size"] or 0) > MAX_BYTES:
            raise ValueError(f"it is over the limit of {MAX_BYTES >> 20} MiB")
        return store.cat_file(path)


def exists(path: str) -> bool | None:
    """Whether a stored path has its file. None if that cannot be told, as when the store is out of reach."""
    try:
        if URL.match(path):
            with remote(path) as store:
                store.info(path)
        else:
            os.stat(path)  # noqa: PTH116 (a Path for each of a million files is slow)
    except (OSError, UnreadablePicture) as error:
        cause = error.__cause__ or error
        # fsspec calls a web server that does not answer "not found", and a link's drive may not be mounted.
        if isinstance(cause, FileNotFoundError | NotADirectoryError) and not isinstance(cause.__cause__, OSError):
            return None if Path(path).is_symlink() else False
        return None
    return True


def for_each(ask: Callable[[str], T], paths: Iterable[str | None]) -> dict[str | None, T]:
    """Ask something of many stored paths, and of several objects at once. A picture that came as bytes has none."""
    distinct = set(filter(None, paths))
    urls = set(filter(URL.match, distinct))
    with ThreadPoolExecutor(REQUESTS) as pool:
        return dict([*zip(urls, pool.map(ask, urls), strict=True), *((path, ask(path)) for path in distinct - urls)])


def digest(source: str | os.PathLike[str] | bytes) -> bytes:
    """The SHA-256 of what `fetch` gave. Raises OSError."""
    if isinstance(source, bytes):
        return hashlib.sha256(source).digest()
    with Path(source).open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()


@contextmanager
def remote(url: str) -> Iterator[Any]:
    """The file system of a URL, whose errors become UnreadablePicture: each library has types of its own."""
    try:
        yield filesystem(url)
    except Exception as error:
        cause = "no such file" if isinstance(error, FileNotFoundError) else " ".join(str(error).split())
        raise UnreadablePicture(f"cannot read {url} ({cause}); check its path and the store's settings") from error


def filesystem(url: str) -> Any:
    """fsspec's file system for a URL's scheme and host. The rest is kept from it: there, `::` would chain another."""
    from fsspec import url_to_fs

    if not (host := URL.match(url)):
        raise InputError(f"{url!r} is no URL, such as s3://bucket/photos.")
    options = {"allow_redirects": False} if host[1].lower() in WEB else {"use_listings_cache": False}
    return url_to_fs(host[0], **options)[0]
