"""Top-k lists: their types, how one is kept while scores stream by, and how blocks of them are joined."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from picsearch.blocks import Mapper
from picsearch.compiled import compiled

BLOCK = 1024  # rows a task: enough to hide a scheduler's overhead, few enough to keep all workers busy
MOST_BLOCKS = 256  # each task clears arrays as long as the graph, so more rows make longer tasks
LAST_ID = 2**31 - 1


class Lists(NamedTuple):
    """For each row, the most similar others: best first, ties by index, padded with the id -1 and the score 0."""

    ids: np.ndarray
    scores: np.ndarray

    def head(self, top: int) -> "Lists":
        """The first places of each list."""
        return Lists(self.ids[:, :top], self.scores[:, :top])

    def matrix(self) -> csr_array:
        """The lists as a square sparse matrix."""
        filled = self.ids >= 0
        starts = np.append(0, np.cumsum(filled.sum(axis=1)))
        return csr_array((self.scores[filled], self.ids[filled], starts), shape=(len(self.ids),) * 2)


class Similarity(NamedTuple):
    """The lists of a run, and the model that scores any two tag sets on the same scale.

    With K(p, q) the sum of kernel[s, t] over the tags s of p and t of q, the score is
    min(1, K(p, q) / (norm(p) * norm(q))). The norm is sqrt(K(p, p) + 1) if weighted, and the tag count if classic.
    """

    pictures: Lists
    tags: Lists
    kernel: csr_array
    norms: np.ndarray
    fresh: float  # the kernel's diagonal for a tag that the run never saw
    smoothing: float = 0.0  # as weighted SimRank fitted it


def blocks(count: int) -> list[tuple[int, int]]:
    """Cut the rows into tasks, each a start and a stop. No rows make one empty task, so results keep their shape."""
    size = max(BLOCK, count // MOST_BLOCKS + 1)
    return [(start, min(start + size, count)) for start in range(0, max(count, 1), size)]


def collect(task: Callable[[tuple[int, int]], np.ndarray], count: int, mapper: Mapper) -> Lists:
    """Map a task that ranks a block of rows over all the rows."""
    return join(mapper(task, blocks(count)), count)


def join(rankings: Iterable[np.ndarray], count: int) -> Lists:
    """The lists of the blocks' rankings. Each is let go as soon as it is copied."""
    for (start, stop), keys in zip(blocks(count), rankings, strict=True):
        if start == 0:
            lists = Lists(*(np.empty((count, keys.shape[1] - 1), kind) for kind in (np.int32, np.float32)))
        _unpack(keys, lists.ids[start:stop], lists.scores[start:stop].view(np.int32))
    return lists


@compiled
def rankings(rows: int, top: int) -> np.ndarray:
    """Empty lists in their working form: worst first, then a sentinel, each place one integer that sorts as it ranks.

    The high half is the score's bits, and the low half is the id inverted. An empty place is 0.
    """
    keys = np.zeros((rows, top + 1), np.int64)
    keys[:, top] = np.iinfo(np.int64).max
    return keys


@compiled
def offer(keys: np.ndarray, row: int, other: int, score: float) -> None:
    """Put `other` in its place in the row's ranking, if it has earned one. Scores are capped at 1."""
    capped = np.float32(min(score, 1))
    key = np.int64(capped.view(np.int32)) << 32 | (LAST_ID - np.int64(other))
    if capped > 0 and key > keys[row, 0]:
        for place in range(keys.shape[1] - 1):  # an insertion with no branch, which vectorises
            keys[row, place] = max(keys[row, place], min(keys[row, place + 1], key))


@compiled
def floor(keys: np.ndarray, row: int) -> np.float32:
    """The score in the last place of the row's ranking."""
    return np.int32(keys[row, 0] >> 32).view(np.float32)


@compiled
def set_floors(keys: np.ndarray, others: np.ndarray) -> None:
    """Fill each ranking with nobody, at the score in the last place of its row of other rankings."""
    for row in range(len(keys)):
        keys[row, :-1] = others[row, 0] & ~LAST_ID


@compiled
def unfilled(keys: np.ndarray) -> bool:
    """Whether such a floor still holds a place."""
    return ((keys[:, 0] > 0) & (keys[:, 0] & LAST_ID == 0)).any()


def unpack(keys: np.ndarray) -> Lists:
    """Turn rankings into lists."""
    ids, bits = np.empty((2, len(keys), keys.shape[1] - 1), np.int32)
    _unpack(keys, ids, bits)
    return Lists(ids, bits.view(np.float32))


@compiled
def _unpack(keys: np.ndarray, ids: np.ndarray, bits: np.ndarray) -> None:
    for row in range(len(keys)):
        for place in range(ids.shape[1]):
            key = keys[row, ids.shape[1] - 1 - place]
            ids[row, place], bits[row, place] = LAST_ID - (key & LAST_ID) if key else -1, key >> 32
