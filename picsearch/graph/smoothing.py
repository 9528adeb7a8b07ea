"""How much smoothing a collection wants, found without labels: hide links, and see which kernel finds them again."""

from math import ceil

import numpy as np
from scipy.sparse import csr_array

from picsearch.blocks import Mapper
from picsearch.graph.all_pairs import compare_all
from picsearch.graph.kernel import Kernel
from picsearch.graph.nearest import EXACT_LINKS
from picsearch.graph.sparse import scaled

SMOOTHINGS = (0.0, 0.9)  # hidden links never prefer one in between, and at 1 a rare tag would count for nothing
HIDDEN = 1024  # links: enough to tell a gain of 3% from none
PLACES = 10  # of each list, which are searched for the hidden tag
STANDARD_ERRORS = 1  # by which smoothing must win, since the hidden links' own traces in the kernel favour it
SEED = 0


def best_kernel(links: csr_array, kernels: list[Kernel], mapper: Mapper) -> int:
    """The place of the kernel whose neighbours most often have a picture's hidden tag, or 0 if none clearly wins."""
    sample = links[:: ceil(links.nnz / EXACT_LINKS) or 1]
    tags = np.flatnonzero(np.bincount(sample.indices))
    sample = csr_array(sample[:, tags])
    pictures, hidden = _hide(sample)
    if len(pictures) < 2:
        return 0
    found = np.array(
        [_found(sample, k._replace(matrix=k.matrix[tags][:, tags]), pictures, hidden, mapper) for k in kernels]
    )
    gains = found - found[0]
    return int(np.argmax(gains.mean(axis=1) - STANDARD_ERRORS * gains.std(axis=1, ddof=1) / np.sqrt(len(pictures))))


def _hide(links: csr_array) -> tuple[np.ndarray, np.ndarray]:
    """The pictures and tags of some links. Each picture has the same chance, and gives it to its common tags first."""
    sizes, counts = np.diff(links.indptr), np.bincount(links.indices)
    pictures = np.repeat(np.arange(len(sizes)), sizes)
    others = (counts[links.indices] - 1) * (sizes[pictures] > 1)
    able = np.flatnonzero(others)
    chances = others[able] / np.bincount(pictures, others)[pictures[able]]
    waits = np.random.default_rng(SEED).exponential(1 / chances)  # the shortest are a sample by chance
    chosen = able[np.sort(np.argpartition(waits, HIDDEN)[:HIDDEN])] if len(able) > HIDDEN else able
    return pictures[chosen], links.indices[chosen]


def _found(links: csr_array, kernel: Kernel, pictures: np.ndarray, hidden: np.ndarray, mapper: Mapper) -> np.ndarray:
    """For each of the pictures without its hidden tag, how many of its nearest others have that tag."""
    shape = len(pictures), links.shape[1]
    rest = links[pictures] - csr_array((np.ones(len(hidden), np.float32), hidden, np.arange(len(hidden) + 1)), shape)
    queries, unit = (scaled(side, 1 / kernel.norms(side, mapper)) for side in (rest, links))
    nearest = compare_all(queries, unit, kernel.matrix, PLACES + 1, mapper).ids
    others = (nearest >= 0) & (nearest != pictures[:, None])
    has_tag = links[nearest.ravel(), np.repeat(hidden, PLACES + 1)].reshape(nearest.shape)
    return (has_tag * others * (others.cumsum(axis=1) <= PLACES)).sum(axis=1)
