"""Which things pictures show, on planted vectors."""

import numpy as np
import pytest

from picsearch.visual import words
from picsearch.visual.codes import unit
from picsearch.visual.planes import Planes


def test_the_things_are_folded_and_listed_once():
    assert len(set(words.THINGS)) == len(words.THINGS) > 950
    assert all(thing.isascii() and thing == " ".join(thing.lower().split()) != "" for thing in words.THINGS)


def test_planted_things_are_found_and_those_shown_together_are_neighbours(monkeypatch):
    monkeypatch.setattr(words, "BLOCK", 7)
    things = np.eye(16)[:6]
    pictures = unit(np.array([things[0] + things[1]] * 12 + [things[0] + things[2]] * 4 + [things[3]] * 4))
    planes = [Planes.of(vectors, pictures.mean(axis=0)) for vectors in (things, pictures)]
    calibration = words.calibrate(*planes)
    assert calibration.clear - calibration.usual == pytest.approx(0.5**0.5, abs=0.01)
    showing = words.shown(*planes, calibration.clear - 0.01)
    assert showing.sum(axis=1).tolist() == [16, 12, 4, 4, 0, 0]
    [(places, cosines), *others] = words.neighbours(showing)
    assert (places.tolist(), cosines.tolist()) == ([1, 2], pytest.approx([0.75**0.5, 0.5]))
    assert [places.tolist() for places, _ in others] == [[0], [0], [], [], []]
