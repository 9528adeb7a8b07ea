"""A picture's page."""

import shutil

import pytest

from picsearch import Explanation, Picture, TagPair
from picsearch.explorer.picture import AROUND, carriers
from tests.explorer.pages import Visitor
from tests.support.queries import keys


@pytest.mark.parametrize(("by", "chance"), [("both", 0), ("tags", 0), ("look", 0.5)])
def test_it_plots_its_cutoff_from_chance_and_says_why(sample, by, chance):
    key = sample.search("boat")[0].key
    hits = sample.similar(key, by, limit=48, cutoff=None)
    cutoff = hits[9].score
    page = Visitor(sample).open("/picture", key=key, by=by, cutoff=cutoff)
    assert page.keys[-48:] == keys(hits)
    assert page.all("class", element="rect") == ["kept" if hit.score >= cutoff else "cut" for hit in hits]
    assert page.all("y1", element="line") == [page.all("y", **{"class": "kept"})[9]]
    height = float(page.all("height", element="rect")[-1].rstrip("%"))
    assert height == pytest.approx(100 * (hits[-1].score - chance) / (hits[0].score - chance), abs=0.01)
    assert page.says(f"Scores run from about {chance},")
    assert f"Look{sample.explain(key, hits[0].key).by_look:.2f}" in page.text
    for item in [*sample.tag_weights(key), *sample.suggest_tags(key)]:
        assert item.tag in page.text


@pytest.mark.parametrize("depth", [47, 50, 160])
def test_the_hits_on_both_sides_of_the_cutoff_are_shown(sample, depth):
    key = sample.search("boat")[0].key
    hits = sample.similar(key, "look", limit=1000, cutoff=None)
    kept = sum(hit.score >= hits[depth].score for hit in hits)
    visitor = Visitor(sample)
    page = visitor.open("/picture", key=key, by="look", cutoff=hits[depth].score)
    assert page.keys[-2 * AROUND :] == keys(hits[kept - AROUND : kept + AROUND])
    assert page.all("class", element="li")[-AROUND - 2 :] == ["card", "divider"] + ["card below"] * AROUND
    assert visitor.all_keys(page.links["Filter or refine this list"]) == keys(hits[:kept])


def test_a_pair_of_similar_tags_is_listed_once():
    similar = [TagPair("pear", "apple", 0.25), TagPair("apple", "pear", 0.25)]
    why = Explanation(0.875, None, [TagPair("red", "red", 0.375)], similar)
    assert carriers(why) == [("apple ≈ pear", 0.5), ("red", 0.375)]


def test_its_facts_and_copies(ps, sample_manifest, tmp_path):
    for name in ("a.jpg", "b.jpg"):
        shutil.copy(min(sample_manifest.parent.glob("*.jpg")), tmp_path / name)
    ps.index(tmp_path)
    facts = {"taken": "2021-07-04T10:00:00", "lat": 38.7, "lon": -9.1, "people": ["Ana", "Bo"], "public": True}
    ps.update("a.jpg", attributes=facts | {"lens": {"mm": 50}})
    page = Visitor(ps).open("/picture", key="a.jpg")
    for words in ("256 × 192", " kB", "4 July 2021, 10:00", "38.7000° N, 9.1000° W", "Ana, Bo", "publicyes", "mm: 50"):
        assert page.says(words)
    assert page.says("b.jpg: an identical file")
    (tmp_path / "a.jpg").unlink()
    assert Visitor(ps).open("/picture", key="a.jpg").says("a.jpg (missing)")


def test_an_empty_list_names_its_cause(ps, sample_manifest):
    files = sorted(sample_manifest.parent.glob("*.jpg"))
    ps.add([Picture("untagged", image=files[0]), Picture("unseen", ["pear"]), Picture("fig", ["fig"], image=files[1])])
    visitor = Visitor(ps)
    for key, by, cause in [("untagged", "tags", "has no tags."), ("unseen", "look", "has no pixels")]:
        assert visitor.open("/picture", key=key, by=by).says(cause)
        assert visitor.open("/", like=key, by=by).says(cause)
        assert visitor.open("/", q="fig", like=key, by=by).says(cause)
    assert visitor.open("/picture", key="fig", by="tags").says("No other picture has anything in common")


def test_by_and_cutoff_stay_as_chosen(sample):
    visitor = Visitor(sample)
    for path in ("/picture?key=boat-160&by=look&cutoff=close", "/?q=orange&by=look&cutoff=close"):
        page = visitor.open(path)
        links = [*page.all("href", **{"class": "frame"}), *page.facets(), page.links["Pictures"]]
        assert all("by=look&cutoff=close" in link for link in links)
        assert page.all("name", form="search") == ["by", "cutoff"]
