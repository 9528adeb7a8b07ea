"""Indexing a folder. Its files are compared with what is stored, and only the differences are worked on."""

import os
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import compress

from picsearch.errors import InputError
from picsearch.ingest.loader import FIELDS, Loader, Source
from picsearch.ingest.moves import Moves, find_moves, former_roots, move, place
from picsearch.ingest.pixels import Look, file_batches, in_threads, open_files, sign, write_looks
from picsearch.ingest.readers.folder import File, walk
from picsearch.ingest.readers.manifest import Pictures
from picsearch.ingest.readers.options import Options
from picsearch.stamps import own_state, size_and_time
from picsearch.storage import exists

FILE = Source("file", yields=True)
READER = "2"  # goes up when more is read from a file, so that the next `index` reads each again
READ = " ;"  # in a stamp, before the reader and its encoding; it is missing until all that a file says has been read
UNIT, RECORD = "\x1f", "\x1e"

# One text for all pictures, which is several times quicker than a row each. A stamp is left out where its file must
# be read, whatever its state.
LISTED = f"""
SELECT string_agg(key || '{UNIT}' || CASE
    WHEN key = %(prefix)s || replace(substr(path, length(%(root)s) + 1), '{os.sep}', '/')
        AND split_part(stamp, '{READ}', 2) ^@ %(reader)s AND digest IS NOT NULL
    THEN split_part(stamp, '{READ}', 1) ELSE '' END, '{RECORD}')
FROM picsearch.images JOIN picsearch.pictures ON id = picture WHERE path ^@ %(root)s
"""
RENAMABLE = """
SELECT key FROM picsearch.images JOIN picsearch.pictures ON id = picture
WHERE bytes = ANY (%s::bigint[]) AND picsearch._follows_file(id, key, path)
"""


def index_folder(loader: Loader, root: str, prefix: str, options: Options) -> int:
    """Load the files below a real path or a URL that ends in a slash. Gives their number."""
    reader = f"{READER}:{options.encoding + '.' if options.encoding else ''}"
    listed = partial(_listed, loader, prefix, reader)
    with ThreadPoolExecutor(1) as pool:  # the server answers while the folder is walked
        walking = pool.submit(walk, root, loader.failed, prefix, options.storage)
        stored, files = listed(root), walking.result()
    lines = [f"{file.key}{UNIT}{file.stamp}" for file in files]
    due = sorted(compress(files, [line not in stored for line in lines]))
    relative = {file.key: file.key.removeprefix(prefix) for file in due}
    absent = _keys(stored.difference(lines)) - relative.keys()
    if due or absent:
        moves = _find_moves(loader, due, absent)
        for former in former_roots(loader, moves, relative):
            moves |= _left_behind(loader, _keys(listed(former)) - moves.keys(), former, root, prefix)
        absent |= {file.key for file in moves.values()} - relative.keys()
        _check_keys(loader, due, moves)
        move(loader, moves)
        loader.moved -= absent
        out_of_reach = tuple(loader.failed)  # such as below a link to a drive that is not mounted
        loader.find_missing(key for key in absent if not key.startswith(out_of_reach))
    loader.remember_model()
    for batch in file_batches(loader, due):
        _load_batch(loader, batch, options.encoding, reader)
    return len(files)


def _listed(loader: Loader, prefix: str, reader: str, root: str) -> set[str]:
    """A line of key and stamp for each picture that is stored below a root."""
    with loader.database.transaction() as session:
        text = session.value(LISTED, {"root": root, "prefix": prefix, "reader": reader})
    return set(text.split(RECORD) if text else ())


def _keys(lines: set[str]) -> set[str]:
    return {line.rpartition(UNIT)[0] for line in lines}


def _find_moves(loader: Loader, due: Sequence[File], absent: set[str]) -> Moves:
    """A file may have come from any folder that was indexed."""
    with loader.database.transaction() as session:
        loader.recall(session, [*absent, *(file.key for file in due)])
        sizes = {int(size_and_time(own_state(file.stamp))[0]) for file in due if not loader.has_state(file)}
        renamable = [key for (key,) in session.rows(RENAMABLE, [list(sizes)])]
        loader.recall(session, renamable)
    return find_moves(loader, due, renamable) if renamable else {}


def _left_behind(loader: Loader, keys: set[str], former: str, root: str, prefix: str) -> Moves:
    """The other pictures of a moved root. Their files have been edited or deleted, and they move all the same."""
    with loader.database.transaction() as session:
        loader.recall(session, keys)
    paths = {key: key.removeprefix(prefix) for key in keys}
    return {
        key: File(key, root + path, loader.images[key].stamp or "")
        for key, path in paths.items()
        if loader.path_of(key) == former + path and exists(former + path) is False
    }


def _check_keys(loader: Loader, due: Sequence[File], moves: Moves) -> None:
    """Refuse a folder that would overwrite pictures from elsewhere."""
    for file in due:
        if file.key in loader.versions and file.key not in moves and (owner := loader.path_of(file.key)) != file.path:
            raise InputError(
                f"The key {file.key!r} already belongs to {owner or 'a picture with no file'}. "
                "Give this folder a prefix, or remove that picture first."
            )


def _load_batch(loader: Loader, files: Sequence[File], encoding: str | None, reader: str) -> None:
    """Text and pixels go in together. Pixels are decoded only if the picture's own file has changed."""
    from picsearch.ingest.readers.camera import size_attributes
    from picsearch.ingest.readers.metadata import read_picture

    images = open_files(loader, files)
    pictures = in_threads(lambda file: read_picture(file, images.get(file.key, b""), loader.failed, encoding), files)
    refused = loader.refuse(pictures) - loader.versions.keys()
    files = [f if f.key in loader.failed else f._replace(stamp=f.stamp + READ + reader) for f in files]
    looks = sign(loader, [f for f in files if f.key not in refused and not loader.has_signed(f)], images)
    pictures = [picture for picture in pictures if picture.key not in refused]
    for picture in pictures:
        image = looks[picture.key]["image"] if picture.key in looks else loader.images[picture.key]._asdict()
        if image.get("width"):
            picture.attributes = {**picture.attributes, **size_attributes(image["width"], image["height"])}
    # What cannot be read now must not wipe what was read before.
    spoilt = {file.key for file in files if file.key in loader.failed and file.key in loader.versions}
    _write(loader, Pictures((p for p in pictures if p.key not in spoilt), FIELDS), files, looks)
    _write(loader, Pictures((p for p in pictures if p.key in spoilt), ("name", "attributes"), ()), files, looks)


def _write(loader: Loader, pictures: Pictures, files: Sequence[File], looks: Mapping[str, Look]) -> None:
    """The text takes the locks, in the order of the keys. A file that has no new look gets only its new stamp."""
    if keys := {picture.key for picture in pictures}:
        with loader.database.transaction() as session:
            loader.write_text(session, pictures, FILE)
            write_looks(loader, session, [looks[key] for key in keys & looks.keys()])
            place(loader, session, {file.key: file for file in files if file.key in keys and loader.has_signed(file)})
