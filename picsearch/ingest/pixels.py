"""Signing the files that have changed, batch by batch."""

import json
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from picsearch.blocks import batches
from picsearch.database.session import Session
from picsearch.errors import UnreadablePicture
from picsearch.ingest.loader import Loader
from picsearch.ingest.readers.folder import File
from picsearch.picture import Picture
from picsearch.query.encoding import extractor
from picsearch.storage import URL, fetch

LOOK_BATCH = 256  # pictures in one transaction: the most work that an interruption loses
FETCHED_BATCH = 32  # the same where their bytes are held in memory
READERS = max(16, os.cpu_count() or 1)  # threads, which mostly wait for a disk or a store
WRITE_LOOKS = "SELECT picsearch._write_looks(ARRAY(SELECT jsonb_array_elements(%s::jsonb)))"

Images = Mapping[str, str | bytes]
"""What `decode` takes, by key."""
Look = dict[str, Any]
T = TypeVar("T")
U = TypeVar("U")


def in_threads(function: Callable[[T], U], items: Sequence[T]) -> list[U]:
    """A function of each item, where it reads a file."""
    with ThreadPoolExecutor(READERS) as pool:
        return list(pool.map(function, items))


def file_batches(loader: Loader, files: Sequence[File]) -> Iterator[Sequence[File]]:
    """The files to read, a transaction's worth at a time, with progress."""
    size = FETCHED_BATCH if any(not file.path or URL.match(file.path) for file in files) else LOOK_BATCH
    for number, batch in enumerate(batches(files, size)):
        loader.progress("Reading pictures", number * size, len(files))
        yield batch


def open_files(loader: Loader, files: Sequence[File]) -> Images:
    """The images of some files. An object that cannot be fetched is reported."""

    def opened(file: File) -> str | bytes | None:
        try:
            return fetch(file.path)
        except UnreadablePicture as error:
            loader.failed[file.key] = str(error)
            return None

    return {file.key: image for file, image in zip(files, in_threads(opened, files), strict=True) if image is not None}


def sign(loader: Loader, files: Sequence[File], images: Images) -> dict[str, Look]:
    """The files' looks by key. One that cannot be read keeps what it gave before, and is tried next time."""
    pictures = [Picture(file.key, image=images[file.key]) for file in files if file.key in images]
    embeds = any(not file.path for file in files)  # those with a path are embedded afterwards, all together
    made = loader.database.run(extractor(embeds)).looks(pictures, loader.failed) if pictures else []
    looks = {look["key"]: look for look in made}
    for file in files:
        if file.key in looks:
            looks[file.key]["image"] |= {"path": file.path or None, "stamp": file.stamp}
        elif file.path and file.path != loader.path_of(file.key):
            looks[file.key] = {"key": file.key, "image": {"path": file.path}, "vectors": []}
    return looks


def write_looks(loader: Loader, session: Session, looks: Sequence[Look]) -> None:
    """Store what `sign` made."""
    loader.written.update(key for (key,) in session.rows(WRITE_LOOKS, [json.dumps(looks)]))


def load_images(loader: Loader, files: Sequence[File], opener: Callable[[Sequence[File]], Images]) -> None:
    """Sign and store those of some files that have changed."""
    for batch in file_batches(loader, [file for file in files if not loader.has_signed(file)]):
        looks = sign(loader, batch, opener(batch))
        with loader.database.transaction() as session:
            write_looks(loader, session, list(looks.values()))


def load_embeddings(loader: Loader, pictures: Sequence[Picture]) -> None:
    """Store the embeddings that a source gives."""
    given = [Picture(p.key, embedding=p.embedding) for p in pictures if isinstance(p.embedding, list)]
    for number, batch in enumerate(batches(given, LOOK_BATCH)):
        loader.progress("Loading embeddings", number * LOOK_BATCH, len(given))
        looks = loader.database.run(extractor()).looks(batch)
        with loader.database.transaction() as session:
            write_looks(loader, session, looks)
