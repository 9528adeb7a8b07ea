"""What a manifest and a SELECT share: loading the files and embeddings that their rows name."""

from functools import partial
from pathlib import Path

from picsearch.ingest.loader import Loader
from picsearch.ingest.moves import find_moves, move
from picsearch.ingest.pixels import in_threads, load_embeddings, load_images, open_files
from picsearch.ingest.readers.columns import log
from picsearch.ingest.readers.folder import File
from picsearch.ingest.readers.manifest import Pictures
from picsearch.stamps import UNKNOWN, state
from picsearch.storage import URL

WORDLESS = (
    "None of these pictures has a tag, a title or a description, so no word finds them. "
    "Name the columns that hold those so, or say which they are with `columns`."
)


def listed_files(pictures: Pictures) -> list[File]:
    """The files that a table names, as they are now."""
    paths = {picture.key: str(picture.image) for picture in pictures if isinstance(picture.image, str | Path)}
    is_remote = any(map(URL.match, paths.values()))
    states = in_threads(state, list(paths.values())) if is_remote else map(state, paths.values())
    return list(map(File, paths, paths.values(), states))


def load_looks(loader: Loader, pictures: Pictures, files: list[File]) -> None:
    """Follow the text of a table's pictures with their pixels and embeddings."""
    loader.failed |= pictures.failed
    wordless = not any(picture.tags or picture.title or picture.description for picture in pictures)
    if loader.added and wordless and not loader.model:
        log.warning(WORDLESS)
    loader.find_missing(file.key for file in files if file.stamp == UNKNOWN and file.path == loader.path_of(file.key))
    move(loader, find_moves(loader, files))
    load_images(loader, files, partial(open_files, loader))
    load_embeddings(loader, pictures)
