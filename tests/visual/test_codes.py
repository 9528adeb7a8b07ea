"""Codes keep neighbours, and depend only on the vector and the projection."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from picsearch.errors import InputError
from picsearch.visual.codes import Projection
from picsearch.visual.encoder import Encoder


def fit(vectors):
    return Encoder.fit("features", vectors).projection


def normal(*shape, seed=1):
    return np.random.default_rng(seed).standard_normal(shape)


def distances(codes):
    return np.bitwise_count(codes[:, None] ^ codes).sum(axis=2)


@settings(derandomize=True, deadline=None, max_examples=15)
@given(count=st.integers(1, 60), size=st.sampled_from([1, 2, 7, 130, 600]))
def test_a_code_is_the_same_alone_refitted_scaled_and_stored(count, size):
    vectors = normal(count, size)
    projection = fit(vectors)
    codes = projection.encode(vectors)
    assert (codes.shape, codes.dtype) == ((count, 64), np.uint8)
    assert (np.vstack([projection.encode([vector]) for vector in vectors]) == codes).all()
    assert (projection.encode(np.asfortranarray(vectors) * 4) == codes).all()
    assert (Encoder.from_bytes(Encoder(projection).to_bytes()).projection.encode(vectors) == codes).all()
    assert (fit(vectors).normals == projection.normals).all()


@pytest.mark.parametrize("size", [8, 384, 1024])
def test_seeded_distances_follow_the_angle(size):
    vectors = normal(30, size) + normal(30, 1, seed=2) * normal(size, seed=3)
    unit = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    angles = np.arccos((unit @ unit.T).clip(-1, 1)) / np.pi
    assert np.abs(distances(Projection.seeded(size).encode(vectors)) / 512 - angles).max() < 0.1


@pytest.mark.parametrize(("learned_from", "offset"), [(1, 0), (3, 0), (20, 0), (200, 0), (200, 100)])
def test_planted_pairs_are_found(learned_from, offset):
    vectors = normal(100, 300).repeat(2, axis=0) + 0.5 * normal(200, 300, seed=2) + offset
    apart = distances(fit(vectors[:learned_from]).encode(vectors))
    assert (apart.argsort(axis=1)[:, 1] == np.arange(200) ^ 1).all()
    assert np.median(apart) > 220


@pytest.mark.parametrize("value", [0.0, 1.0])
def test_equal_vectors_can_be_learned_from(value):
    projection = fit(np.full((40, 9), value))
    assert not distances(projection.encode(np.full((2, 9), value))).any()
    assert distances(projection.encode(normal(2, 9))).any()


def test_no_vectors_give_no_codes():
    assert Projection.seeded(3).encode(np.empty((0, 3))).shape == (0, 64)


@pytest.mark.parametrize(
    ("vectors", "cause"),
    [
        ([[1, 2]], "3 numbers, not 2"),
        ([[1, 2, np.nan]], "NaN"),
        ([1, 2, 3], "one vector a row"),
        ([[]], "between 1 and"),
        (np.ones((1, 9000)), "8,192"),
    ],
)
def test_bad_vectors_are_refused(vectors, cause):
    with pytest.raises(InputError, match=cause):
        Projection.seeded(3).encode(vectors)
