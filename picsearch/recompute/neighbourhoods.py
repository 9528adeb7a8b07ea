"""The stage that gives each picture a code for its neighbourhood by both tags and look, for re-ranking."""

import numpy as np
from scipy.sparse import csr_array

from picsearch.database.binary import bit_string
from picsearch.database.snapshot import Graph
from picsearch.graph import Similarity
from picsearch.graph.diffusion import diffusion_codes
from picsearch.graph.lists import blocks
from picsearch.graph.pairs import pair_scores
from picsearch.recompute.by_look import Looks
from picsearch.recompute.job import Job
from picsearch.visual.codes import BITS

FEWEST = 500  # pictures with tags and a look: among fewer, every walk soon leaves its theme
CANDIDATES = 20  # from each of a picture's two lists, which hold nearly all of its nearest by both
NEIGHBOURS = 5  # that a walk may step to: more often belong to another theme


def find_neighbourhoods(job: Job, graph: Graph, links: csr_array, similarity: Similarity, looks: Looks) -> None:
    """Store the code of each picture that has both tags and a look."""
    spaces = np.where(np.diff(links.indptr) > 0, looks.spaces, -1)
    rows = np.flatnonzero(spaces >= 0)
    if len(rows) < FEWEST:
        return
    with job.stage("neighbourhoods"):
        others = np.hstack([similarity.pictures.ids[:, :CANDIDATES], looks.neighbours[:, :CANDIDATES]])
        by_tags = pair_scores(links, similarity, others, job.map)
        nearest = [_nearest(slice(*block), others, by_tags, spaces, looks.codes) for block in blocks(len(others))]
        codes = diffusion_codes(np.vstack(nearest), job.map)
    job.store_columns(
        "neighbourhoods", picture=("int4", graph.ids[rows].tolist()), code=("bytea", map(bit_string, codes[rows]))
    )


def _nearest(rows: slice, others: np.ndarray, by_tags: np.ndarray, spaces: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """The best of some rows' candidates, by the sum of their scores by tags and their codes' cosine."""
    by_id = np.argsort(others[rows])
    ids, scores = (np.take_along_axis(values[rows], by_id, axis=1) for values in (others, by_tags))
    words = codes.view(np.uint64)
    scores = scores + (1 - 2 / BITS * np.bitwise_count(words[rows, None] ^ words[ids]).sum(axis=2)).clip(0)
    own = spaces[rows, None]
    scores[(np.diff(ids, prepend=-1) == 0) | (spaces[ids] != own) | (own < 0)] = 0  # padding and repeats too
    best = np.argsort(-scores, kind="stable")[:, :NEIGHBOURS]
    return np.take_along_axis(np.where(scores > 0, ids, -1), best, axis=1)
