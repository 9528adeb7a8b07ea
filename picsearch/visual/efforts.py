"""How much of the index a search must read to find the true nearest, measured with trial queries."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from picsearch.blocks import batches
from picsearch.visual.cells import as_words, distances, sampled
from picsearch.visual.codes import unit
from picsearch.visual.encoder import Encoder
from picsearch.visual.index import Effort, Index
from picsearch.visual.planes import MOST_BIAS, Planes

DEPTHS = [20 * 2**power for power in range(8)]  # a deeper search scans all codes
TRIALS = 400  # queries of each kind: the recall that they measure is then good to about 0.005
AT_ONCE = 50  # trials whose cosines with all pictures are in memory
ROWS = 16_384  # pictures that are turned into floats at once
# The share of the true nearest that the probed cells must hold, and that the shortlist must. The aim is 0.95
# for pictures, with a margin for those that the cells were not fitted to, and 0.9 for words, which are easier to find
# than their stand-ins.
NEAR_RECALL, FAR_RECALL = (0.975, 0.99), (0.945, 0.945)
# Among many cells, the recall is held for the first third of the places asked for: a list's head has 50, and a page 20.
PLACES = 3
CODE_RECALL = 0.96, 1  # features are scored by their codes, so their shortlist loses nothing
SMALL_RECALL = 0.998  # of the shortlist where there is one cell: a small collection can afford it


class _Trial(NamedTuple):
    """One query: the rough distance of each code and of each cell, and its true nearest in order."""

    codes: np.ndarray
    cells: np.ndarray
    nearest: np.ndarray


def calibrate(index: Index, encoder: Encoder) -> list[Effort]:
    """The effort for each depth, for pictures and, among embeddings, for far queries such as words."""
    depths = [depth for depth in DEPTHS if depth < len(index.codes)]
    if not depths:
        return []
    rows = sampled(np.arange(len(index.codes)), TRIALS, seed=1)
    # A picture's first place goes to itself.
    pictures = _trials(index, index.codes[rows], None, index.planes and index.planes[rows], slice(1, depths[-1] + 1))
    efforts = list(_efforts(index, pictures, depths, False))
    if encoder.decoder is not None:
        vectors = _far_vectors(encoder)
        words = _trials(index, *encoder.far_codes(vectors), encoder.planes(vectors), slice(depths[-1]))
        efforts += _efforts(index, words, depths, True)
    return efforts


def _far_vectors(encoder: Encoder) -> np.ndarray:
    """Stand-ins for words: directions in which the pictures vary, but at which none of them lies."""
    assert encoder.decoder is not None
    return unit(np.random.default_rng(0).standard_normal((TRIALS, len(encoder.decoder))) @ encoder.decoder)


def _trials(
    index: Index, codes: np.ndarray, low_bits: np.ndarray | None, planes: Planes | None, places: slice
) -> Iterator[_Trial]:
    """The queries as SQL would run them, beside the truth: by planes, or by the codes themselves."""
    among = index.columns()
    for batch in batches(range(len(codes)), AT_ONCE):
        true = _excesses(planes[batch], index.planes) if planes and index.planes else None
        for place, number in enumerate(batch):
            rough = [distances(as_words(codes[number]), columns) for columns in among]
            if low_bits is None:
                rough = [high + columns[-1] for high, columns in zip(rough, among, strict=True)]
            else:
                low = as_words(low_bits[number])
                rough = [2 * high + distances(low, columns) for high, columns in zip(rough, among, strict=True)]
            apart = rough[0] if true is None else -true[place]
            first = np.argpartition(apart, places.stop - 1)[: places.stop]
            yield _Trial(rough[0], rough[1], first[apart[first].argsort(kind="stable")][places])


def _excesses(queries: Planes, pictures: Planes) -> np.ndarray:
    starts = range(0, len(pictures.numbers), ROWS)
    return np.hstack([queries.excesses(pictures[start : start + ROWS]).astype(np.float32) for start in starts])


def _efforts(index: Index, trials: Iterator[_Trial], depths: list[int], far: bool) -> Iterator[Effort]:
    """For each depth, the probes and the shortlist that take in enough of the true nearest."""
    needs = [
        (
            trial.cells.argsort(kind="stable").argsort()[index.cells[trial.nearest]] + 1,
            np.bincount(trial.codes + MOST_BIAS).cumsum()[trial.codes[trial.nearest] + MOST_BIAS],
        )
        for trial in trials
    ]
    probes, places = np.stack(needs, axis=1)
    small = len(index.centroids) == 1
    recalls = FAR_RECALL if far else NEAR_RECALL if index.planes else CODE_RECALL
    in_cells, in_shortlist = (1, SMALL_RECALL) if small else recalls
    for depth in depths:
        enough = int(np.quantile(probes[:, :depth], in_cells, method="higher"))
        reached = places[:, :depth][probes[:, :depth] <= enough]
        shortlist = depth if index.planes is None else int(np.quantile(reached, in_shortlist, method="higher"))
        yield Effort(far, depth if small else PLACES * depth, enough, shortlist)
