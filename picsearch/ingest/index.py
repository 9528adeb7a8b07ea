"""Indexing a folder or a manifest."""

import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path

from picsearch.database.database import Database
from picsearch.errors import InputError
from picsearch.ingest.loader import Loader, Source
from picsearch.ingest.readers.folder import PICTURE, File, walk
from picsearch.ingest.readers.inria import is_inria, read_inria
from picsearch.ingest.readers.manifest import Pictures, read_manifest
from picsearch.progress import Progress
from picsearch.query.arguments import optional_text
from picsearch.results import Report
from picsearch.stamps import stamp

KEYWORDS = ("tags", "title", "description", "hierarchies")  # what a picture's own file gives
FILE = Source("file", yields=True)
MANIFEST = "manifest:"
MANIFESTS = f"SELECT DISTINCT source FROM picsearch.sources WHERE source ^@ '{MANIFEST}'"
INRIA = ("title", "description", "attributes")


def index(
    database: Database,
    source: str | PathLike[str],
    model: str | PathLike[str] | None,
    separator: str | None,
    prefix: str,
    remove_missing: bool,
    name: str | None,
    progress: Progress,
) -> Report:
    """See `Client.index`."""
    if not isinstance(source, str | PathLike) or not os.fspath(source):
        raise InputError(
            f"index() takes the path of a folder or a manifest, not {source!r:.60}. For pictures, use add()."
        )
    path = Path(source).expanduser()
    if PICTURE.fullmatch(path.name.lower()) and path.is_file():
        raise InputError(f"{path} is one picture. Give its folder, or a manifest that lists it.")
    with database.transaction() as session:
        loader = Loader(database, session, progress)
    if model is not None:
        progress("Loading the model", 0, None)
        loader.model = _load_model(model)
    progress("Reading the source", 0, None)
    if path.is_dir() and not is_inria(path):
        unlisted: dict[str, str] = {}
        files = [replace(file, key=prefix + file.key) for file in walk(path, unlisted)]
        loader.failed |= {prefix + key: cause for key, cause in unlisted.items()}
        _check_keys(loader, files)
        gone = _gone(loader, path, {file.key: str(file.path) for file in files}) if remove_missing else set()
        _load_folder(loader, files)
        count = len(files)
    else:
        pictures = Pictures(read_inria(path, loader.failed), INRIA) if path.is_dir() else read_manifest(path, separator)
        if prefix:
            pictures[:] = [replace(picture, key=prefix + picture.key) for picture in pictures]
        listed = {picture.key: str(picture.image) for picture in pictures if isinstance(picture.image, str | Path)}
        gone = _gone(loader, path if path.is_dir() else path.parent, listed) if remove_missing else set()
        pictures[:] = [picture for picture in pictures if picture.key not in gone]
        _load_manifest(loader, pictures, path, optional_text("name", name))
        count = len(pictures)
    loader.remove(gone)
    return loader.finish(count)


def _load_model(model: str | PathLike[str]) -> str:
    """The name that the collection remembers a model by, once it is known to load."""
    from picsearch.visual.embedding import embedder

    name = str(Path(model).resolve()) if Path(model).is_dir() else os.fspath(model)
    embedder(name)
    return name


def _load_manifest(loader: Loader, pictures: Pictures, path: Path, name: str | None) -> None:
    """All tags go in at once, so that a refused manifest changes nothing. It inherits from those that are gone."""
    with loader.database.transaction() as session:
        known = [source for (source,) in session.rows(MANIFESTS)]
        gone = [source for source in known if not os.path.lexists(source.removeprefix(MANIFEST))]
        own = MANIFEST + str(path.resolve())
        loader.write_text(session, pictures, Source(f"named:{name}", [own, *gone]) if name else Source(own, gone))
        loader.remember_model(session)
    loader.load_looks(pictures)


def _load_folder(loader: Loader, files: list[File]) -> None:
    """Keywords and pixels go in together, batch by batch, for the files that have changed."""
    from picsearch.ingest.readers.keywords import read_picture

    stamps = {file.key: stamp([file.path, *file.sidecars], loader.model) for file in files}
    due = [file for file in files if loader.is_due(file.key, file.path, stamps[file.key])]
    with loader.database.transaction() as session:
        loader.remember_model(session)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for batch in loader.batches(due):
            pictures = list(pool.map(partial(read_picture, failed=loader.failed), batch))
            looks = loader.sign(pictures, stamps)
            # What cannot be read now must not wipe the keywords that were read before.
            sound = [
                picture for picture in pictures if picture.key not in loader.failed or picture.key not in loader.files
            ]
            with loader.database.transaction() as session:
                loader.write_leniently(session, Pictures(sound, KEYWORDS), FILE)
                loader.write_looks(session, looks)


def _check_keys(loader: Loader, files: list[File]) -> None:
    """Refuse a folder that would overwrite pictures from elsewhere."""
    unknown = [file.key for file in files if loader.files.get(file.key, [None])[0] != str(file.path)]
    with loader.database.transaction() as session:
        taken = session.value("SELECT min(key) FROM picsearch.pictures WHERE key = ANY (%s)", [unknown])
    if taken is not None:
        owner = loader.files.get(taken, [None])[0] or "a picture with no file"
        raise InputError(
            f"The key {taken!r} already belongs to {owner}. Give this folder a prefix, or remove that picture first."
        )


def _gone(loader: Loader, folder: Path, listed: dict[str, str]) -> set[str]:
    """The keys of the listed files, and of the stored ones below a folder, that no longer exist."""
    root = os.path.join(folder.resolve(), "")  # noqa: PTH118 (for the closing separator)
    paths = {key: path for key, (path, _) in loader.files.items() if path and path.startswith(root)} | listed
    out_of_reach = tuple(loader.failed)  # such as below a link to a drive that is not mounted
    gone = {key for key, path in paths.items() if _is_gone(Path(path)) and not key.startswith(out_of_reach)}
    if gone and len(gone) == len(paths):
        raise InputError(f"Every file of {folder} is missing, so nothing was removed. Is its drive mounted?")
    return gone


def _is_gone(path: Path) -> bool:
    """A file that cannot be reached may still be there."""
    try:
        path.lstat()
    except OSError as error:
        return isinstance(error, FileNotFoundError | NotADirectoryError)
    return False
