"""Similar pictures by look, re-ranking and duplicates, against oracles."""

import math
from functools import partial

import numpy as np
import psycopg
import pytest
from scipy.spatial import distance

from picsearch import KEEP, InputError, Picture
from tests.support.queries import keys, paged, png

CLICKED = "orange-001"
METRICS = {
    "cosine": lambda a, b: 1 - distance.cosine(a, b),
    "pearson": lambda a, b: 1 - distance.correlation(a, b) / 2,
    "intersection": lambda a, b: np.minimum(a, b).sum(),
    "euclidean": lambda a, b: 1 - distance.euclidean(a, b) / 2**0.5,
    "manhattan": lambda a, b: 1 - distance.cityblock(a, b) / 2,
}


def signatures(url, column):
    with psycopg.connect(url) as connection:
        return dict(connection.execute(f"SELECT picture, {column} FROM picsearch.picture_hashes"))


def ranking(scores):
    return sorted(scores, key=lambda key: (-round(scores[key], 9), key))


def test_the_papers_reranking(sample, sample_url):
    hashes = signatures(sample_url, "hash16::integer")
    matches = set(keys(sample.search("orange", expand=False, limit=1000))) - {CLICKED}
    clicked = hashes[CLICKED]
    cosines = {
        k: (hashes[k] & clicked).bit_count() / math.sqrt(hashes[k].bit_count() * clicked.bit_count()) for k in matches
    }
    hits = sample.search("orange", like=CLICKED, signature="hash16", by="look", cutoff=0.5, limit=1000)
    assert keys(hits) == [key for key in ranking(cosines) if cosines[key] >= 0.5]
    assert [hit.score for hit in hits] == pytest.approx([cosines[key] for key in keys(hits)], abs=1e-6)


def test_codes_rank_by_hamming_distance_on_every_page(sample, sample_url):
    codes = {key: int(code, 2) for key, code in signatures(sample_url, "code::text").items()}
    scores = {key: 1 - (code ^ codes[CLICKED]).bit_count() / 512 for key, code in codes.items() if key != CLICKED}
    hits = paged(partial(sample.similar, CLICKED, by="look", cutoff=None), 33)
    assert [(hit.key, hit.score) for hit in hits] == [(key, scores[key]) for key in ranking(scores)]


@pytest.mark.parametrize("metric", METRICS)
def test_descriptor_metrics(sample, sample_url, metric):
    descriptors = signatures(sample_url, "descriptor")
    scores = {key: METRICS[metric](descriptors[CLICKED], other) for key, other in descriptors.items() if key != CLICKED}
    hits = sample.similar(CLICKED, by="look", signature="descriptor", metric=metric, cutoff=None)
    assert [hit.score for hit in hits] == pytest.approx(sorted(scores.values(), reverse=True)[:20], abs=1e-5)
    assert [hit.score for hit in hits] == pytest.approx([scores[key] for key in keys(hits)], abs=1e-5)


@pytest.mark.parametrize("signature", ["code", "hash16", "descriptor"])
def test_an_image_that_is_not_stored_finds_what_its_stored_twin_finds(sample, signature):
    options = {"by": "look", "signature": signature, "cutoff": None}
    for call in (sample.similar, partial(sample.search, "orange")):
        by_image = [hit for hit in call(image=sample.get(CLICKED).image, limit=11, **options) if hit.key != CLICKED]
        assert by_image[:10] == call(CLICKED, limit=10, **options)


def test_both_pages_without_repeats(sample):
    for call in (partial(sample.similar, CLICKED), partial(sample.search, "orange", CLICKED)):
        hits = call(cutoff=None, limit=1000)
        assert len(set(keys(hits))) == len(hits) > 20
        assert paged(partial(call, cutoff=None), 17) == hits


def test_both_works_where_a_picture_has_only_one(ps):
    ps.add(
        [
            Picture("both", ["a"], image=png(1)),
            Picture("tags", ["a"]),
            Picture("look", image=png(1)),
            Picture("far", ["z"], image=png(2)),
        ]
    )
    ps.recompute()
    assert set(keys(ps.similar("both", cutoff=None))[:2]) == {"tags", "look"}
    assert keys(ps.similar("tags", cutoff=None)) == ["both"]
    assert keys(ps.similar("look", cutoff=None))[0] == "both"
    assert keys(ps.search("a", like="look", cutoff=None)) == ["both", "tags"]
    with pytest.raises(InputError, match="nothing to compare"):
        ps.search("a", like="tags", by="look")


def test_a_picture_added_after_a_run_gets_a_comparable_code(ps, sql):
    ps.add([Picture(f"p{n}", image=png(n)) for n in range(8)])
    ps.recompute()
    ps.add([Picture("twin", image=png(3)), Picture("p0", image=png(5))])
    for key, twin in (("twin", "p3"), ("p0", "p5")):
        assert [(hit.key, hit.score) for hit in ps.similar(key, limit=1)] == [(twin, 1)]
    ps.recompute()
    assert sql("SELECT DISTINCT projection FROM picsearch.picture_hashes") == [("features@1",)]
    ps.add([Picture(f"p{n}", image=png(n)) for n in range(8, 16)])
    ps.recompute()
    assert sql("SELECT DISTINCT projection FROM picsearch.picture_hashes") == [("features@3",)]


def test_embeddings_come_first_and_sizes_never_mix(ps):
    rng = np.random.default_rng(0)
    near = rng.normal(size=16)
    ps.add([Picture(f"long{n}", image=png(n), embedding=rng.normal(size=16)) for n in range(10)])
    ps.add([Picture("a", image=png(1), embedding=near), Picture("b", image=png(2), embedding=near + 0.01)])
    ps.add([Picture(f"short{n}", embedding=rng.normal(size=4)) for n in range(3)])
    for _ in range(2):
        assert keys(ps.similar("a", cutoff=None))[0] == "b"
        assert sorted(keys(ps.similar("short0", cutoff=None))) == ["short1", "short2"]
        assert sorted(keys(ps.similar(embedding=near, limit=2))) == ["a", "b"]
        assert sorted(keys(ps.similar(image=png(1), limit=2))) == ["a", "long1"]
        ps.recompute()
    with pytest.raises(InputError, match="finite"):
        ps.add([Picture("bad", embedding=[1, math.nan])])


@pytest.mark.parametrize("with_look", [90, 2100])
def test_a_reranking_of_many_matches_reaches_each_once(ps, with_look):
    vectors = np.random.default_rng(0).normal(size=(with_look, 8))
    ps.add(
        Picture(f"p{n}", ["dog"] * (n < 90), "A park", embedding=vectors[n] if n < with_look else None)
        for n in range(2100)
    )
    ps.add([Picture("clicked", ["dog"], embedding=vectors[0])])
    hits = paged(partial(ps.search, "park", "clicked", cutoff=None), 500)
    assert len(set(keys(hits))) == len(hits) == 2100


def test_explain_gives_all_the_parts_of_a_score_by_both(ps):
    rng = np.random.default_rng(0)
    ps.add(Picture(f"p{n}", ["a", f"b{n % 3}"], image=png(n), embedding=rng.normal(size=8)) for n in range(20))
    ps.recompute()
    by_look = {hit.key: hit.score for hit in ps.similar("p0", "look", cutoff=None)}
    for hit in ps.similar("p0", cutoff=None):
        why = ps.explain("p0", hit.key)
        look = (2 * why.by_look + why.by_features) / 3
        assert why.by_look == by_look[hit.key]
        assert hit.score == pytest.approx((why.by_tags + 2 * max(look - 0.5, 0)) / 2, abs=1e-5)


def test_duplicates_and_marks(ps):
    ps.add(
        [
            Picture(key, image=png(seed), attributes={"owner": key < "c"})
            for key, seed in zip("abcxy", (1, 1, 1, 2, 3), strict=True)
        ]
    )
    ps.recompute()
    assert [group.keys for group in ps.duplicates()] == [["a", "b", "c"]]
    assert [group.keys for group in ps.duplicates(where={"owner": True})] == [["a", "b"]]
    assert ps.duplicates(where={"owner": False}) == []
    ps.mark_different("c", "a")
    for _ in range(2):
        [group] = ps.duplicates()
        assert not {"a", "c"} <= set(group.keys)
        ps.recompute()
    ps.add([Picture("b", image=png(9)), Picture("a", ["retagged"], image=KEEP)])
    assert ps.duplicates() == []
