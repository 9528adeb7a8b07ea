"""Weighted SimRank: learn which tags are similar and which are telling, then compare pictures through them."""

from functools import partial

import numpy as np
from numba import njit
from scipy.sparse import csr_array, diags_array, eye_array, hstack, vstack

from picsearch.blocks import Mapper
from picsearch.graph.lists import Lists, Similarity, blocks, offer, rankings, unpack
from picsearch.graph.nearest import nearest
from picsearch.graph.pairs import pair_sums
from picsearch.graph.sparse import Rows, multiply_row, rows_of, scratch, top_product

KEPT = 30  # companions that a tag keeps, and the most similar tags in its row of the kernel
FOLLOWED = 10  # companions that a walk follows from each tag: more cost time and rank no better
DISCOUNT = 0.7  # of one picture, taken off each count of two tags together: a single meeting is mostly luck
RARITY_POWER = 0.75  # cosine's is 2, which lets one rare word outweigh the subject
COHERENCE_FLOOR = 0.01  # so that a tag whose pictures share nothing else still counts
HALF_TRUST = 2  # a tag on this many pictures gets half of its weight as a direct match


def weighted_simrank(links: csr_array, iterations: int, decay: float, top: int, run: Mapper) -> Similarity:
    """All lists by weighted SimRank."""
    companions, coherence = _first_iteration(links, max(top, KEPT), run)
    similar = _similar_tags(companions, max(iterations - 1, 1), decay, run)
    near = similar.head(KEPT if iterations > 1 else 0).matrix()
    kernel, fresh = _kernel(links, near.minimum(near.T), coherence)
    norms = np.sqrt(pair_sums(links, kernel, np.arange(links.shape[0])[:, None], run)[:, 0] + 1)
    return Similarity(nearest(links, kernel, norms, top, run), similar.head(top), kernel, norms, fresh)


def _first_iteration(links: csr_array, top: int, run: Mapper) -> tuple[Lists, np.ndarray]:
    """G, how much more than by chance two tags share pictures; and each tag's coherence, how alike its pictures are."""
    sizes, counts = np.maximum(links.sum(axis=1, dtype=float), 1), np.maximum(links.sum(axis=0, dtype=float), 1)
    mass, roots = (1 / sizes) @ links, sizes**-0.5 @ links
    lengths = np.sqrt(np.where(mass > 0, mass, 1))
    chance = roots / lengths / np.sqrt(max(len(sizes), 1))
    shares = csr_array(links.T @ diags_array(1 / sizes))
    task = partial(_companions, rows_of(shares), rows_of(links), np.stack([1 / lengths, chance], axis=1), top)
    keys, squares = map(np.concatenate, zip(*run(task, blocks(len(counts))), strict=True))
    # Both sums run over pairs of a tag's pictures, so each drops the pairs of a picture with itself.
    overlap, pairs = squares - ((sizes - 1) / sizes**2) @ links, roots**2 - mass
    cosine = np.divide(np.maximum(overlap, 0), pairs, out=np.zeros_like(pairs), where=counts > 1)
    return unpack(keys), cosine * (1 - 1 / counts) + COHERENCE_FLOOR


def _similar_tags(companions: Lists, level: int, decay: float, run: Mapper) -> Lists:
    """T(level) = c G + c² W (I + T(level - 2)) W', where W steps from a tag to the tags that it is seen with."""
    count, top = companions.ids.shape
    direct, identity = companions.head(KEPT).matrix(), eye_array(count, dtype=np.float32)
    step = csr_array(diags_array(1 / (1 + direct.sum(axis=1))) @ companions.head(FOLLOWED).matrix())
    similar = Lists(companions.ids, decay * companions.scores).head(top if level % 2 else 0)
    for _ in range(level // 2):
        reached = top_product(step, identity + similar.head(FOLLOWED).matrix(), FOLLOWED, run, diagonal=True).matrix()
        similar = top_product(hstack([decay * identity, decay**2 * reached]), vstack([direct, step.T]), top, run)
    return similar


def _kernel(links: csr_array, near: csr_array, coherence: np.ndarray) -> tuple[csr_array, float]:
    """Fold the tags' weights into their similarities, and give the diagonal of an unseen tag too."""
    pictures, counts = links.shape[0], links.sum(axis=0, dtype=float)
    if not links.nnz:
        return csr_array(eye_array(len(counts)), dtype=np.float32), 1.0
    # An unseen tag matters once two pictures share it, so it joins as a last tag with that count.
    counts, coherence = np.append(np.maximum(counts, 1), 2), np.append(coherence, coherence.mean())
    weights = np.log((pictures + 2) / counts) ** RARITY_POWER * np.sqrt(coherence)
    trust = counts / (counts + HALF_TRUST)
    weights /= np.mean((weights * trust)[links.indices])  # the 1 in each norm is then one average tag
    roots = diags_array(np.sqrt(weights[:-1]))
    kernel = csr_array(roots @ (diags_array(trust[:-1]) + near) @ roots, dtype=np.float32)
    return kernel.sorted_indices(), float(weights[-1] * trust[-1])


@njit(nogil=True, cache=True)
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
