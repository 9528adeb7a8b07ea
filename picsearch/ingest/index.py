"""Indexing a folder or a manifest."""

import os
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from picsearch.database.database import Database
from picsearch.errors import InputError
from picsearch.ingest.embeddings import embed_lacking
from picsearch.ingest.folder import index_folder
from picsearch.ingest.loader import Loader, Source
from picsearch.ingest.readers.folder import PICTURE_ENDINGS
from picsearch.ingest.readers.inria import is_inria, read_inria
from picsearch.ingest.readers.manifest import Pictures, read_manifest
from picsearch.ingest.readers.options import Options
from picsearch.ingest.readers.paths import Unreachable, folder_root, locator
from picsearch.ingest.tables import listed_files, load_looks
from picsearch.progress import Progress
from picsearch.query.arguments import optional_text, text
from picsearch.results import Report
from picsearch.stamps import UNKNOWN
from picsearch.storage import URL, exists

MANIFEST = "manifest:"
MANIFESTS = f"SELECT DISTINCT source FROM picsearch.sources WHERE source ^@ '{MANIFEST}'"
INRIA = ("title", "description", "attributes")


def index(
    database: Database,
    source: str | PathLike[str],
    model: str | PathLike[str] | None,
    options: Options,
    prefix: str,
    remove_missing: bool,
    name: str | None,
    scheduler: Any,
    progress: Progress,
) -> Report:
    """See `Client.index`."""
    if not isinstance(source, str | PathLike) or not os.fspath(source):
        raise InputError(
            f"index() takes the path of a folder or a manifest, not {source!r:.60}. For pictures, use add()."
        )
    path = Path(source).expanduser()
    if path.name.lower().endswith(PICTURE_ENDINGS) and path.is_file():
        raise InputError(f"{path} is one picture. Give its folder, or a manifest that lists it.")
    root, prefix = _root(os.fspath(source), path, options.storage), text("prefix", prefix)
    if model is not None:
        progress("Loading the model", 0, None)
    loader = Loader(database, progress, None if model is None else _load_model(model))
    progress("Reading the source", 0, None)
    if root:
        count = index_folder(loader, root, prefix, options)
        if remove_missing:
            _refuse_all_gone(loader.missing, count, root)
    else:
        count = _index_manifest(loader, path, options, prefix, remove_missing, optional_text("name", name))
    if remove_missing:
        loader.remove(loader.missing)
    embed_lacking(loader, scheduler)
    return loader.finish(count)


def _root(source: str, path: Path, storage: str | None) -> str | None:
    """Where the source's files are, if it is a folder of pictures. With a storage, a folder is one within it."""
    if storage is None or path.is_file():
        if URL.match(source):
            raise InputError(f"To index the folder at {source}, give that as `storage`, and '.' as the source.")
        return folder_root(path) if path.is_dir() and not is_inria(path) else None
    try:
        return locator("", storage)(source).removesuffix("/.").removesuffix("/") + "/"
    except Unreachable as error:
        raise InputError(f"{error}, or a manifest on this machine") from error


def _load_model(model: str | PathLike[str]) -> str:
    """The name that the collection remembers a model by, once it is known to load."""
    from picsearch.visual.embedding import embedder

    name = str(Path(model).resolve()) if Path(model).is_dir() else os.fspath(model)
    embedder(name)
    return name


def _index_manifest(
    loader: Loader, path: Path, options: Options, prefix: str, remove_missing: bool, name: str | None
) -> int:
    """All tags go in at once, so that a refused manifest changes nothing. Gives the number of pictures."""
    with loader.database.transaction() as session:
        loader.recall(session)
    if path.is_dir():
        folder, pictures = path, Pictures([], INRIA)
        pictures += read_inria(path, pictures.failed, options.encoding)
    else:
        folder, pictures = path.parent, read_manifest(path, options)
    if prefix:
        pictures[:] = [replace(picture, key=prefix + picture.key) for picture in pictures]
        pictures.failed = {prefix + key: cause for key, cause in pictures.failed.items()}
    files = listed_files(pictures)
    if remove_missing:
        root = options.storage or folder_root(folder)
        unlisted = {key for key, image in loader.images.items() if (image.path or "").startswith(root)}
        unlisted -= {file.key for file in files}
        loader.find_missing(unlisted)
        loader.missing |= {file.key for file in files if file.stamp == UNKNOWN and exists(file.path) is False}
        _refuse_all_gone(loader.missing, len(files) + len(unlisted) - len(loader.missing), root)
        pictures[:] = [picture for picture in pictures if picture.key not in loader.missing]
        files = [file for file in files if file.key not in loader.missing]
    with loader.database.transaction() as session:
        # It inherits from the manifests that are gone.
        known = [source for (source,) in session.rows(MANIFESTS)]
        gone = [source for source in known if not os.path.lexists(source.removeprefix(MANIFEST))]
        own = MANIFEST + str(path.resolve())
        loader.write_text(session, pictures, Source(f"named:{name}", [own, *gone]) if name else Source(own, gone))
    loader.remember_model()
    load_looks(loader, pictures, files)
    return len(pictures)


def _refuse_all_gone(missing: set[str], present: int, root: str) -> None:
    if missing and not present:
        raise InputError(f"Every file of {root} is missing, so nothing was removed. Is its drive mounted?")
