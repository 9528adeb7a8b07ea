"""Words against pictures: what a model's scores mean in one collection, and which common things it shows."""

import re
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, hstack

from picsearch.blocks import Mapper
from picsearch.visual.planes import Planes

THINGS = re.split(r", |\n", Path(__file__).with_name("things.txt").read_text(encoding="utf-8").strip())
UNNAMED = 0.1  # the share of pictures whose best word is taken to be no match: the list of things cannot name them all
SAMPLE = 5000  # pictures to calibrate on
BLOCK = 8192  # pictures in one task
NEIGHBOURS = 30  # of a thing


class Calibration(NamedTuple):
    """Two cosines between a word and a picture, each less that of two pictures."""

    usual: float  # of a word that has nothing to do with the picture
    clear: float  # of one that names what it shows, at the least


def calibrate(things: Planes, pictures: Planes) -> Calibration:
    """It needs no labels: nearly every word is wrong for a picture, and nearly every picture has one that is right."""
    excesses = things.excesses(pictures[:: -(-len(pictures.scales) // SAMPLE)])
    return Calibration(float(np.median(excesses)), float(np.quantile(excesses.max(axis=0), UNNAMED)))


def shown(things: Planes, pictures: Planes, clear: float, run: Mapper = map) -> csr_array:
    """Things by pictures: whether the picture clearly shows the thing."""
    blocks = [pictures[start : start + BLOCK] for start in range(0, len(pictures.scales), BLOCK)]
    return csr_array(hstack(list(run(partial(_shown, things, clear), blocks))))


def neighbours(showing: csr_array) -> list[tuple[np.ndarray, np.ndarray]]:
    """For each thing, those that its pictures show too, best first, with the cosine of their sets of pictures."""
    both = (showing @ showing.T).toarray()
    cosines = both / np.sqrt(np.outer(both.diagonal(), both.diagonal())).clip(1)
    np.fill_diagonal(cosines, 0)
    best = np.argsort(-cosines, axis=1, kind="stable")[:, :NEIGHBOURS]
    return [(places[row[places] > 0], row[places][row[places] > 0]) for places, row in zip(best, cosines, strict=True)]


def _shown(things: Planes, clear: float, pictures: Planes) -> csr_array:
    return csr_array(things.excesses(pictures) >= clear, dtype=np.float32)
