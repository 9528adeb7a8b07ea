"""Recognising a stored picture in a file that has been moved, renamed, copied or touched, without decoding it."""

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import NamedTuple

from picsearch.database.session import Session
from picsearch.errors import UnreadablePicture
from picsearch.ingest.loader import Loader
from picsearch.ingest.pixels import in_threads
from picsearch.ingest.readers.folder import File
from picsearch.stamps import own_state, size_and_time
from picsearch.storage import digest, exists, fetch

MOVE = "SELECT picsearch._move(%s::text[], %s::text[], %s::text[], %s::text[], %s::text[])"

Moves = dict[str, File]
"""Stored keys, each with the file that its picture has become."""


class Trace(NamedTuple):
    """What a file, as it is stored or as it is now, can be recognised by."""

    key: str
    path: str
    state: str
    digest: bytes | None = None

    @property
    def name(self) -> str:
        """The end of its path."""
        return os.path.basename(self.path)  # noqa: PTH119 (a Path for each file is slow)

    @property
    def size(self) -> str:
        """Its bytes."""
        return size_and_time(self.state)[0]


Likeness = Callable[[Trace], Hashable]
# The files in a moved folder keep their state, so they need not be read. Of equal files, the nearest name wins.
BY_STATE: list[Likeness] = [lambda t: (t.state, t.key), lambda t: (t.state, t.name)]
BY_DIGEST: list[Likeness] = [lambda t: (t.digest, t.key), lambda t: (t.digest, t.name), lambda t: t.digest]
# Format 1 stored no digest.
BY_SIZE: list[Likeness] = [
    lambda t: (t.size, t.key),
    lambda t: (size_and_time(t.state), t.name),
    lambda t: size_and_time(t.state),
]


def find_moves(loader: Loader, files: Sequence[File], renamable: Sequence[str] = ()) -> Moves:
    """The stored pictures that these files are: the `renamable` ones that have left theirs, or else their own."""
    new = {f.key: Trace(f.key, f.path, own_state(f.stamp)) for f in files if not loader.has_state(f)}
    paths = {trace.path for trace in new.values()}
    stored = {key: loader.images[key] for key in renamable or new if key in loader.images}
    old = {key: Trace(key, s.path, own_state(s.stamp), s.digest) for key, s in stored.items() if s.path and s.stamp}
    if renamable:
        old = {key: trace for key, trace in old.items() if trace.path in paths or exists(trace.path) is False}

    pairs = _pair(old, new, BY_STATE, renamable)
    sizes = {trace.size for trace in old.values() if trace.digest}
    alike = [trace for trace in new.values() if trace.size in sizes]
    new |= {trace.key: trace for trace in in_threads(_with_digest, alike)}
    pairs |= _pair({key: trace for key, trace in old.items() if trace.digest}, new, BY_DIGEST, renamable)
    undigested = {key: trace for key, trace in old.items() if not trace.digest and trace.path not in paths}
    pairs |= _pair(undigested, new, BY_SIZE, renamable)

    by_key = {file.key: file for file in files}
    moves = {key: by_key[to]._replace(stamp=own_state(by_key[to].stamp)) for key, to in pairs.items()}
    moves = _without_backups(loader, moves, paths)
    return moves | _set_aside(loader, moves)


def _pair(
    old: dict[str, Trace], new: dict[str, Trace], ways: list[Likeness], renamable: Sequence[str]
) -> dict[str, str]:
    """Old keys with new ones, which are taken out of the two. Copies pair in their order; a guess must be sole."""
    pairs = {}
    for likeness in ways if renamable else ways[:1]:
        groups: dict[Hashable, tuple[list[str], list[str]]] = defaultdict(lambda: ([], []))
        for side, traces in enumerate((old, new)):
            for key in sorted(traces):
                groups[likeness(traces[key])][side].append(key)
        for before, after in groups.values():
            if ways is not BY_SIZE or len(before) == len(after) == 1:
                for key, to in zip(before, after, strict=False):
                    pairs[old.pop(key).key] = new.pop(to).key
    return pairs


def _with_digest(trace: Trace) -> Trace:
    try:
        return trace._replace(digest=digest(fetch(trace.path)))
    except (OSError, UnreadablePicture):  # it is reported when it is signed
        return trace


def _without_backups(loader: Loader, moves: Moves, paths: set[str]) -> Moves:
    """A picture stays with its edited file, and does not follow the old bytes to a new backup."""
    taken = {file.key for file in moves.values()}
    return {
        key: file
        for key, file in moves.items()
        if key in taken or file.key in loader.versions or loader.path_of(key) not in paths
    }


def _set_aside(loader: Loader, moves: Moves) -> Moves:
    """The pictures whose keys others take, as when a file is deleted and the rest renumbered. They become missing."""
    aside = {}
    for file in moves.values():
        old = loader.path_of(file.key)
        if old and file.key not in moves and (old == file.path or exists(old) is False):
            note = f" (replaced {loader.versions[file.key]})"
            aside[file.key] = File(file.key + note, file.path + note, loader.images[file.key].stamp or "")
    return aside


def former_roots(loader: Loader, moves: Moves, relative: Mapping[str, str]) -> list[str]:
    """The folders that have become this one: most files that they share a key with have moved from there.

    `relative` has the path within this folder of each file to read.
    """
    shared: Counter[str] = Counter()
    moved: Counter[str] = Counter()
    for key, path in relative.items():
        if (old := loader.path_of(key)) and old.endswith("/" + path):
            shared[old.removesuffix(path)] += 1
            moved[old.removesuffix(path)] += key in moves and moves[key].path != old
    return [root for root in shared if 2 * moved[root] >= shared[root]]


def move(loader: Loader, moves: Moves) -> None:
    """Store the moves, all or none."""
    if moves:
        loader.moved |= {file.key for key, file in moves.items() if file.path != loader.path_of(key)}
        with loader.database.transaction() as session:
            place(loader, session, moves)
            loader.recall(session, [*moves, *(file.key for file in moves.values())])


def place(loader: Loader, session: Session, moves: Moves) -> None:
    """Give stored pictures the keys, paths and stamps of these files."""
    if moves:
        keys, paths, stamps, _ = map(list, zip(*moves.values(), strict=True))
        session.execute(MOVE, [list(moves), list(map(loader.path_of, moves)), keys, paths, stamps])
