"""Codes for where short random walks lead: two pictures' codes agree as far as their walks end in the same places."""

from functools import partial

import numpy as np
from scipy.sparse import csr_array, diags_array, eye_array

from picsearch.blocks import Mapper

BITS = 256  # 512 rank no better
STEPS = 16  # fewer stay among a picture's own neighbours, and many more run on into other themes
BITS_A_TASK = 16  # as floats, a picture's row is then one cache line


def diffusion_codes(neighbours: np.ndarray, mapper: Mapper = map) -> np.ndarray:
    """uint8[n, BITS / 8], from each row's nearest rows, padded with -1. A bit is the sign of noise that has spread."""
    count = len(neighbours)
    rows, places = np.nonzero(neighbours >= 0)
    edges = csr_array((1 / (1 + places), (rows, neighbours[rows, places])), shape=(count, count))
    edges = edges + edges.T + eye_array(count)
    step = csr_array(diags_array(1 / edges.sum(axis=1)) @ edges, dtype=np.float32)
    return np.hstack(list(mapper(partial(_spread, step), range(BITS // BITS_A_TASK))))


def _spread(step: csr_array, seed: int) -> np.ndarray:
    noise = np.random.default_rng(seed).standard_normal((step.shape[0], BITS_A_TASK), np.float32)
    for _ in range(STEPS):
        noise = step @ noise
    return np.packbits(noise > noise.mean(axis=0), axis=1)
