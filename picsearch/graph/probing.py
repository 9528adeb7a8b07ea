"""Nearest pictures in a graph too large to compare all pairs.

Pictures of one theme are queried together, LANES at a time. Each nominates a few candidates from the postings of its
own tags, which finds matches on rare tags. The group then nominates many from its summed query, which covers a large
theme at a shared cost, and the groups beside it join them. Every candidate is scored exactly against every member.
"""

from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from picsearch.blocks import Mapper
from picsearch.compiled import compiled
from picsearch.graph.lists import Lists, blocks, collect, offer, rankings, unpack
from picsearch.graph.simd import LANES, keep_best, table
from picsearch.graph.sparse import Rows, multiply_row, rows_of, scratch

# The usual effort, which finds about 0.95 of lists of 50.
OWN_POSTINGS, OWN_CANDIDATES = 2_000, 100
GROUP_CANDIDATES = 6_000
BESIDE = 1_000  # pictures on each side of a group
GROUP_POSTINGS_A_PICTURE = 0.25  # the largest themes grow with the collection
FEWEST_GROUP_POSTINGS, MOST_GROUP_POSTINGS = 100_000, 250_000  # with no upper limit, the time would be quadratic
THEME_TAGS = 3  # the heaviest tags of a picture, by which it is sorted
THEME_POWER = 0.25  # of a tag's count, in choosing a theme: a broader tag gathers fuller groups
SHARING_ROUNDS = 5  # each comes closer to spending a budget, and none overspends
LEVEL_SHIFT = 19  # a score's top bits, kept for a histogram with 16 levels to each doubling


class Index(NamedTuple):
    """What probing reads. Its pictures are in the order of their themes, so a group's candidates share the cache."""

    unit: Rows
    kernel: Rows
    postings: Rows  # each tag's pictures, the strongest matches first
    numbers: np.ndarray  # each picture's own row


def probe(unit: csr_array, kernel: csr_array, norms: np.ndarray, top: int, effort: float, mapper: Mapper) -> Lists:
    """Nearly the largest entries in each row of `unit @ kernel @ unit.T`, with exact scores."""
    index = _index(unit, rows_of(kernel), norms, mapper)
    found = collect(partial(_rank, index, top, effort), len(norms), mapper)
    for column in found:
        column[index.numbers] = column.copy()
    return found


def _index(unit: csr_array, kernel: Rows, norms: np.ndarray, mapper: Mapper) -> Index:
    breadth = np.bincount(unit.indices, minlength=unit.shape[1]) ** THEME_POWER / len(norms)  # scores stay below 1
    themes = mapper(partial(_themes, rows_of(unit), kernel, breadth), blocks(len(norms)))
    by_theme = np.lexsort(unpack(np.concatenate(list(themes))).ids.T[::-1])
    unit, by_norm = unit[by_theme], np.argsort(norms[by_theme], kind="stable").astype(np.uint32)
    postings = rows_of(unit[by_norm].T)
    return Index(rows_of(unit), kernel, postings._replace(columns=by_norm[postings.columns]), by_theme)


@compiled
def _themes(unit: Rows, kernel: Rows, breadth: np.ndarray, block: tuple[int, int]) -> np.ndarray:
    """For each picture of a block, the ranking of the tags in its query."""
    start, stop = block
    keys = rankings(stop - start, THEME_TAGS)
    spread, touched = scratch(unit.width)
    for picture in range(start, stop):
        for tag in multiply_row(unit, kernel, picture, spread, touched):
            offer(keys, picture - start, tag, spread[tag] * breadth[tag])
            spread[tag] = 0
    return keys


@compiled
def _rank(index: Index, top: int, effort: float, block: tuple[int, int]) -> np.ndarray:
    """Rank the candidates of a block, group by group."""
    pictures, count = np.arange(block[0], block[1]), len(index.numbers)
    keys, beside = rankings(len(pictures), top), int(effort * BESIDE)
    group_postings = min(max(GROUP_POSTINGS_A_PICTURE * count, FEWEST_GROUP_POSTINGS), MOST_GROUP_POSTINGS)
    spread, touched = scratch(index.unit.width)
    sums, seen = scratch(count)
    slots, taken = np.zeros(index.unit.width, np.uint32), np.zeros(count, np.bool_)
    for first in range(0, len(pictures), LANES):
        group = pictures[first : first + LANES]
        tags, weights = _summed_query(index, group, spread, touched)
        slots[tags] = np.arange(1, len(tags) + 1)  # a table of the group's tags alone stays in the cache
        queries = table(len(tags) + 1)
        nominees = [_nominate(index, tags, weights, effort * group_postings, effort * GROUP_CANDIDATES, sums, seen)]
        nominees.append(np.arange(max(group[0] - beside, 0), min(group[-1] + beside, count)).astype(np.uint32))
        for lane in range(len(group)):
            own, weights = _summed_query(index, group[lane : lane + 1], spread, touched)
            queries[slots[own], lane] = weights
            nominees.append(_nominate(index, own, weights, effort * OWN_POSTINGS, effort * OWN_CANDIDATES, sums, seen))
        others = _distinct(nominees, taken)
        rows, nobody = _narrow(index.unit, others, slots), np.full(len(group), -1)
        keep_best(rows, queries, index.numbers[others], nobody, keys[first : first + LANES])
        slots[tags] = 0
    return keys


@compiled
def _summed_query(
    index: Index, pictures: np.ndarray, spread: np.ndarray, touched: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The tags and weights of the sum of the pictures' rows of `unit @ kernel`."""
    count = 0
    for picture in pictures:
        count += len(multiply_row(index.unit, index.kernel, picture, spread, touched[count:]))
    tags = touched[:count].copy()
    weights = spread[tags]
    spread[tags] = 0
    return tags, weights


@compiled
def _nominate(
    index: Index,
    tags: np.ndarray,
    weights: np.ndarray,
    budget: float,
    wanted: float,
    sums: np.ndarray,
    seen: np.ndarray,
) -> np.ndarray:
    """The pictures that match a query best, as far as `budget` postings tell."""
    starts, places, values, _ = index.postings
    depths = _depths(weights.astype(np.float64) ** 2, starts[tags + 1] - starts[tags], budget)
    count = 0
    for k, tag in enumerate(tags):
        for i in range(starts[tag], starts[tag] + depths[k]):
            seen[count] = place = places[i]
            count += sums[place] == 0
            sums[place] += weights[k] * values[i]
    return _take_largest(sums, seen[:count], int(wanted)).copy()


@compiled
def _depths(claims: np.ndarray, lengths: np.ndarray, budget: float) -> np.ndarray:
    """Share a budget among postings in proportion to their claims, passing on what the short ones leave."""
    share = 0.0
    for _ in range(SHARING_ROUNDS):
        spent = unmet = 0.0
        for k in range(len(claims)):
            whole = share * claims[k] >= lengths[k]
            spent += whole * lengths[k]
            unmet += (not whole) * claims[k]
        if unmet:
            share = (budget - spent) / unmet
    return np.minimum(lengths, share * claims).astype(np.uint32)


@compiled
def _take_largest(sums: np.ndarray, seen: np.ndarray, wanted: int) -> np.ndarray:
    """The `wanted` of the seen places with the largest sums, to within a level. Clears the sums."""
    bits, levels = sums.view(np.uint32), np.empty(len(seen), np.uint16)
    histogram = np.zeros(1 << (31 - LEVEL_SHIFT), np.int32)
    for k in range(len(seen)):
        levels[k], bits[seen[k]] = bits[seen[k]] >> LEVEL_SHIFT, 0
        histogram[levels[k]] += 1
    edge = len(histogram) - 1
    while edge and histogram[edge] < wanted:
        wanted -= histogram[edge]
        edge -= 1
    kept = 0
    for k in range(len(seen)):
        seen[kept] = seen[k]
        wanted -= levels[k] == edge
        kept += levels[k] + (wanted >= 0) > edge
    return seen[:kept]


@compiled
def _distinct(nominees: list[np.ndarray], taken: np.ndarray) -> np.ndarray:
    """Each nominee once."""
    others, count = np.empty(sum([len(some) for some in nominees]), np.int64), 0
    for some in nominees:
        for other in some:
            others[count] = other
            count += not taken[other]
            taken[other] = True
    taken[others[:count]] = False
    return others[:count]


@compiled
def _narrow(unit: Rows, pictures: np.ndarray, slots: np.ndarray) -> Rows:
    """The pictures' rows, with each tag replaced by its slot, and dropped if it has none."""
    firsts, lasts = unit.starts[pictures], unit.starts[pictures + 1]
    size = int((lasts - firsts).sum())
    starts, columns, values = (
        np.zeros(len(pictures) + 1, np.uint32),
        np.empty(size, np.uint32),
        np.empty(size, np.float32),
    )
    count = 0
    for k in range(len(pictures)):
        for i in range(firsts[k], lasts[k]):
            slot = slots[unit.columns[i]]
            columns[count], values[count] = slot, unit.values[i]
            count += slot > 0
        starts[k + 1] = count
    return Rows(starts, columns, values, unit.width)
