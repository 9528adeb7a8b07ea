"""Propose pairs of pictures that may be copies: nearest sketches, from an inverted file that is blind to turns.

There are about sqrt(n) cells, so the work grows as n ** 1.5. A picture is filed once, in the turn that is nearest
to some cell's centre. Each crop of a picture looks in the few cells and turns that are nearest to that crop.
"""

import math
from collections.abc import Callable, Iterator

import numpy as np

from picsearch.visual.sketch import LENGTH, NEAR, TURNS, UNIT, turned

PROBES = 3  # cells that a crop looks in
NEIGHBOURS = 4  # candidates that a picture proposes; larger groups come together over several rounds
CELL_LIMIT = 4  # times the mean size; in a cell of look-alikes, the rest only look for the first ones
CHUNK = 128  # sketches scored at once, so that their scores stay in the cache
TASK = 128 * CHUNK
UNDO = np.array([0, 1, 2, 3, 4, 6, 5, 7])  # the inverse of each of TURNS


def candidate_pairs(views: np.ndarray, listed: np.ndarray, asking: np.ndarray, run: Callable) -> np.ndarray:
    """Pair the `asking` pictures with their nearest `listed` ones, given two masks over sketches [n, crop, LENGTH].

    The pairs [m, 2] are sorted, each with its lower row first. Whoever asks must be listed.
    """
    if not asking.any():
        return np.empty((0, 2), np.int32)
    wanted = np.zeros(views.shape[:2], bool)
    wanted[listed, 0] = wanted[asking] = True
    rows, crops = np.nonzero(wanted)
    vectors, centres = views[wanted], _centres(views[listed, 0])
    tasks = ((vectors[start : start + TASK], centres) for start in range(0, len(vectors), TASK))
    places = np.concatenate(list(run(_probe, tasks)))
    cells = _cells(rows, vectors, places, asking[rows], crops == 0, CELL_LIMIT * len(centres))
    return _best_pairs(np.concatenate([np.empty((3, 0), np.int32), *run(_search_cell, cells)], axis=1))


def _best_pairs(found: np.ndarray) -> np.ndarray:
    """Keep each query's NEIGHBOURS best, out of rows of query, neighbour and score."""
    query, other, score = found
    order = np.lexsort((other, -score, query))
    _, firsts = np.unique(query[order].astype(np.int64) << 32 | other[order], return_index=True)
    order = order[np.sort(firsts)]  # several crops may have found the same neighbour
    query, other = query[order], other[order]
    best = np.arange(len(query)) - np.searchsorted(query, query) < NEIGHBOURS
    return np.unique(np.sort(np.stack([query[best], other[best]], axis=1), axis=1), axis=0)


def _centres(whole: np.ndarray) -> np.ndarray:
    """Return cell centres: an even spread of sketches, each moved to the mean of those in a sample nearest to it."""
    cells = math.isqrt(len(whole))
    centres = whole[np.linspace(0, len(whole) - 1, cells, dtype=int)].astype(np.float32)
    sample = whole[:: max(1, cells // 32)]
    cell, turn = np.divmod(_probe((sample, centres))[:, 0], len(TURNS))
    np.add.at(centres, cell, _turn_each(sample, turn))
    return np.rint(centres * UNIT / np.linalg.norm(centres, axis=1, keepdims=True).clip(1))


def _probe(block: tuple[np.ndarray, np.ndarray]) -> np.ndarray:
    """Return the nearest places for each sketch, the nearest first. A place is cell * len(TURNS) + turn."""
    vectors, centres = block
    places = turned(centres)[:, UNDO].reshape(-1, LENGTH)
    chunks = (vectors[start : start + CHUNK].astype(np.float32) for start in range(0, len(vectors), CHUNK))
    return np.concatenate([_highest(chunk @ places.T, PROBES)[0] for chunk in chunks], dtype=np.int32)


def _cells(
    rows: np.ndarray, vectors: np.ndarray, places: np.ndarray, asks: np.ndarray, is_whole: np.ndarray, limit: int
) -> Iterator[tuple]:
    """Yield a task for each cell: the rows, sketches and turns of its visitors, then those of its residents."""
    cell, turn = np.divmod(places.ravel(), len(TURNS))
    for visits in np.split(np.argsort(cell, kind="stable"), np.cumsum(np.bincount(cell))):
        sketch, choice = np.divmod(visits, PROBES)
        visitors = np.flatnonzero(asks[sketch])
        residents = np.flatnonzero(is_whole[sketch] & (choice == 0))[:limit]
        if visitors.size and residents.size:
            yield tuple((rows[sketch[who]], vectors[sketch[who]], turn[visits[who]]) for who in (visitors, residents))


def _search_cell(task: tuple) -> np.ndarray:
    """Return rows of query, neighbour and score. Sums of bytes are exact in float32, whatever their order."""
    (rows, crops, turns), (names, wholes, their_turns) = task
    crops, filed = _turn_each(crops, turns).astype(np.float32), _turn_each(wholes, their_turns).astype(np.float32)
    chunks = [_highest(crops[start : start + CHUNK] @ filed.T, NEIGHBOURS + 1) for start in range(0, len(rows), CHUNK)]
    columns, scores = map(np.concatenate, zip(*chunks, strict=True))
    query, place = np.nonzero((scores >= NEAR * UNIT**2) & (names[columns] != rows[:, None]))
    return np.stack([rows[query], names[columns[query, place]], scores[query, place]]).astype(np.int32)


def _turn_each(vectors: np.ndarray, turns: np.ndarray) -> np.ndarray:
    """Turn each sketch by its own number in TURNS."""
    result = np.empty_like(vectors)
    for turn in range(len(TURNS)):
        result[turns == turn] = turned(vectors[turns == turn], turn)
    return result


def _highest(scores: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Take the highest few out of each row, and return their columns and values. Faster than a partition."""
    columns, values = np.empty((len(scores), count), np.int32), np.empty((len(scores), count), np.float32)
    rows = np.arange(len(scores))
    for place in range(count):
        columns[:, place] = best = scores.argmax(axis=1)
        values[:, place] = scores[rows, best]
        scores[rows, best] = -np.inf
    return columns, values
