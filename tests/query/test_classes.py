"""Reference classes, semantic signatures and the SVM step."""

from dataclasses import replace

import numpy as np
import pytest

from picsearch import InputError, Picture
from picsearch.ingest.readers.manifest import read_manifest
from tests.support.queries import keys


def kinds(keys):
    return [key.partition("-")[0] for key in keys]


def test_orange_is_a_fruit_and_a_colour(sample):
    senses = sample.classes("Oranges")
    fruit = [set(kinds(sense.keys[:3])) == {"orange"} for sense in senses]
    assert any(fruit)
    assert not all(fruit)
    assert [sense.score for sense in senses] == sorted((sense.score for sense in senses), reverse=True)
    for sense in senses:
        assert all({"orange", sense.tag} <= set(sample.get(key).tags) for key in sense.keys)


def test_senses_come_from_tags_without_pixels(ps):
    tags = [["Apple", "fruit", "juicy"]] * 9 + [["Apple", "Laptop"]] * 6
    ps.add(Picture(f"{own[1]}-{n}", own) for n, own in enumerate(tags))
    with pytest.raises(InputError, match="recompute"):
        ps.classes("apple")
    ps.recompute()
    assert [(s.tag, s.score, set(kinds(s.keys))) for s in ps.classes("apple")] == [
        ("fruit", 0.6, {"fruit"}),
        ("Laptop", 0.4, {"Laptop"}),
    ]
    with pytest.raises(InputError, match="enough pictures"):
        ps.classes("laptop")
    with pytest.raises(InputError, match="pixels"):
        ps.search("apple", like="fruit-0", signature="semantic")


def test_a_singular_and_its_plural_are_one_sense(ps):
    tags = [["tomato"]] * 5 + [["tomatoes"]] * 4 + [["salads"]] * 4 + [["lettuce"]] * 7
    ps.add(Picture(str(n), ["salad", *own]) for n, own in enumerate(tags))
    ps.recompute()
    assert [(sense.tag, sense.score) for sense in ps.classes("salad")] == [("tomato", 0.45), ("lettuce", 0.35)]


def test_a_senses_query_finds_its_pictures_first(sample):
    for sense in sample.classes("orange"):
        assert {"orange", sense.tag} <= set(sample.get(sample.search(sense.query)[0].key).tags)


def test_the_birthday_sense_of_cake_gives_birthday_cakes(ps, data):
    ps.add(replace(picture, image=None) for picture in read_manifest(data / "food" / "pictures.csv"))
    ps.recompute()
    [sense] = [sense for sense in ps.classes("cake") if sense.tag == "birthday"]
    for key in [sense.keys[0], *keys(ps.search(sense.query, limit=6))]:
        assert {"birthday", "birthday cake"} & set(ps.get(key).tags)


def test_classes_obey_the_filter(sample):
    where = {"year": {"max": 2020}}
    examples = [key for sense in sample.classes("orange", where) for key in sense.keys]
    assert examples
    assert all(sample.get(key).attributes["year"] <= 2020 for key in examples)


@pytest.mark.parametrize(
    "ask", [lambda ps, word: ps.classes(word, {"owner": 99}), lambda ps, word: semantic(ps, word, where={"owner": 99})]
)
def test_a_filtered_keyword_is_refused_like_an_unknown_one(sample, ask):
    messages = set()
    for word in ("orange", "unheard"):
        with pytest.raises(InputError) as refusal:
            ask(sample, word)
        messages.add(str(refusal.value).replace(word, ""))
    assert len(messages) == 1


def semantic(ps, query, like="orange-024", **options):
    return ps.search(query, like, "look", "semantic", cutoff=None, **options)


def test_semantic_scores_are_the_cosines_of_class_scores(sample):
    with sample.database.transaction() as session:
        prototypes = session.rows("SELECT prototype::text FROM picsearch.reference_classes WHERE keyword = 'orange'")
        codes = dict(session.rows("SELECT picture, code::text FROM picsearch.picture_hashes"))

    def signs(bits):
        return np.array(list(bits), float) * 2 - 1

    def signature(key):
        scores = np.array([signs(prototype) @ signs(codes[key]) for (prototype,) in prototypes])
        return scores / np.linalg.norm(scores)

    hits = semantic(sample, "orange", limit=40)
    expected = [(1 + signature(hit.key) @ signature("orange-024")) / 2 for hit in hits]
    assert [hit.score for hit in hits] == pytest.approx(expected, abs=1e-6)
    assert kinds(keys(hits[:5])) == ["orange"] * 5


def test_an_image_and_a_new_picture_have_semantic_signatures(ps):
    random = np.random.default_rng(0)
    centres = dict(zip(["fruit", "laptop", "tree"], random.normal(size=(3, 64)), strict=True))

    def picture(kind, name):
        return Picture(f"{kind}-{name}", ["apple", kind], embedding=centres[kind] + 0.3 * random.normal(size=64))

    ps.add(picture(kind, n) for kind in centres for n in range(10))
    ps.recompute()
    ps.add([picture("laptop", "new")])
    found = keys(semantic(ps, "apples -tree", None, embedding=centres["laptop"], limit=11))
    assert kinds(found) == ["laptop"] * 11
    assert kinds(keys(semantic(ps, "apple", "laptop-new", limit=10))) == ["laptop"] * 10

    ps.add(picture("tree", n) for n in range(10, 40))  # twice as many, so the projection is fitted again
    ps.recompute()
    ps.rollback()
    assert kinds(keys(semantic(ps, "apple", "laptop-new", limit=10))) == ["laptop"] * 10


@pytest.mark.parametrize("by", ["both", "tags", "look"])
def test_the_svm_step_keeps_inliers_in_order_over_pages(sample, by):
    options = {"query": "orange", "like": "orange-024", "by": by, "cutoff": None}
    every, kept = sample.search(**options, limit=300), sample.search(**options, limit=300, refine="svm")
    assert len(every) / 4 < len(kept) < len(every)
    assert kept == [hit for hit in every if hit in kept]
    assert kept[:3] == every[:3]
    hits, cursor = [], None
    for _ in range(0, len(kept), 7):
        page = sample.search(**options, limit=7, refine="svm", cursor=cursor)
        hits, cursor = hits + page, page.cursor
    assert (hits, cursor) == (kept, None)


def test_the_svm_step_with_few_results_or_bad_options(ps):
    ps.add([Picture("a", ["x"]), Picture("b", ["x", "y"]), Picture("c", ["x", "z"])])
    options = {"like": "a", "cutoff": None, "refine": "svm"}
    assert [keys(ps.search(query, **options)) for query in ("none", "y", "x")] == [[], ["b"], ["b", "c"]]
    for bad in ({"limit": 0}, {"cursor": "bad"}):
        with pytest.raises(InputError):
            ps.search("none", **options, **bad)
