"""SimRank's recursion on the side of the tags: which are similar, and how alike each one's pictures are."""

from functools import partial

import numpy as np
from scipy.sparse import csr_array, eye_array, hstack, vstack

from picsearch.blocks import Mapper
from picsearch.compiled import compiled
from picsearch.graph.lists import Lists, blocks, join, offer, rankings
from picsearch.graph.sparse import Rows, multiply_row, rows_of, scaled, scratch, top_product

KEPT = 30  # companions that a tag keeps, and the most similar tags in its row of the kernel
FOLLOWED = 10  # companions that a walk follows from each tag: more cost time and rank no better
DISCOUNT = 0.7  # of one picture, taken off each count of two tags together: a single meeting is mostly luck


def first_iteration(links: csr_array, top: int, mapper: Mapper) -> tuple[Lists, np.ndarray]:
    """G, how much more than by chance two tags share pictures; and each tag's coherence, how alike its pictures are."""
    sizes, counts = np.maximum(links.sum(axis=1, dtype=float), 1), np.maximum(links.sum(axis=0, dtype=float), 1)
    mass, roots = (1 / sizes) @ links, sizes**-0.5 @ links
    lengths = np.sqrt(np.where(mass > 0, mass, 1))
    chance = roots / lengths / np.sqrt(max(len(sizes), 1))
    scales = np.stack([1 / lengths, chance], axis=1)
    task = partial(_companions, rows_of(scaled(links, 1 / sizes).T), rows_of(links), scales, top)
    keys, squares = zip(*mapper(task, blocks(len(counts))), strict=True)
    # Both sums run over pairs of a tag's pictures, so each drops the pairs of a picture with itself.
    overlap, pairs = np.concatenate(squares) - ((sizes - 1) / sizes**2) @ links, roots**2 - mass
    cosine = np.divide(np.maximum(overlap, 0), pairs, out=np.zeros_like(pairs), where=counts > 1)
    return join(keys, len(counts)), cosine * (1 - 1 / counts)


def similar_tags(companions: Lists, level: int, decay: float, mapper: Mapper) -> Lists:
    """T(level) = c G + c² W (I + T(level - 2)) W', where W steps from a tag to the tags that it is seen with."""
    count, top = companions.ids.shape
    if level == 1:
        return Lists(companions.ids, decay * companions.scores)
    direct, identity = companions.head(KEPT).matrix(), eye_array(count, dtype=np.float32, format="csr")
    followed = companions.head(FOLLOWED).matrix()
    step = scaled(followed, 1 / (1 + direct.sum(axis=1)))
    ends = vstack([direct, csr_array(step.T)], format="csr")
    previous = level % 2 * decay * followed
    for remaining in reversed(range(level // 2)):
        reached = top_product(step, identity + previous, FOLLOWED, mapper, diagonal=True).matrix()
        starts = hstack([decay * identity, decay**2 * reached], format="csr")
        similar = top_product(starts, ends, FOLLOWED if remaining else top, mapper)
        previous = similar.head(FOLLOWED).matrix()
    return similar


@compiled
def _companions(
    shares: Rows, links: Rows, scales: np.ndarray, top: int, block: tuple[int, int]
) -> tuple[np.ndarray, np.ndarray]:
    """One block of G's lists, with the sum of squares of each whole row of `shares @ links`, off the diagonal."""
    start, stop = block
    keys = rankings(stop - start, top)
    squares = np.zeros(stop - start)
    sums, touched = scratch(links.width)
    meetings = np.zeros(links.width, np.int32)
    for tag in range(start, stop):
        for picture in shares.columns[shares.starts[tag] : shares.starts[tag + 1]]:
            for i in range(links.starts[picture], links.starts[picture + 1]):
                meetings[links.columns[i]] += 1
        for other in multiply_row(shares, links, tag, sums, touched):
            if other != tag:
                squares[tag - start] += np.float64(sums[other]) ** 2
                excess = sums[other] * scales[tag, 0] * scales[other, 0] - scales[tag, 1] * scales[other, 1]
                offer(keys, tag - start, other, excess * (1 - DISCOUNT / meetings[other]))
            sums[other] = meetings[other] = 0
    return keys, squares
