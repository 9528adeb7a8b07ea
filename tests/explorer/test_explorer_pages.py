"""The pages show what the client's calls give."""

import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from picsearch import Picture
from picsearch.explorer import uploads
from tests.explorer.pages import AWKWARD, OWN, Page, Visitor, argument
from tests.support.queries import keys


def test_the_front_page_leads_through_every_picture(sample):
    listed = Visitor(sample).all_keys("/")
    assert listed == sorted(set(listed))
    assert len(listed) == sample.status().pictures


def test_a_search_has_its_hits_expansions_and_senses(sample):
    visitor = Visitor(sample)
    assert visitor.all_keys("/", q="orange") == keys(sample.search("orange", limit=1000))
    links = visitor.open("/", q="orange").all("href")
    assert f"/?q={sample.expand('orange')[0].tag}" in links
    senses = visitor.open("/", q="orange").all("href", title="Re-rank by a typical picture of this sense")
    assert len(set(senses)) == len(senses) > 1
    assert argument(senses[0], "like") == sample.classes("orange")[0].keys[0]


@pytest.mark.parametrize("by", ["both", "tags", "look"])
def test_re_ranking_keeps_the_filter(sample, by):
    like = sample.search("orange")[0].key
    expected = keys(sample.search("orange", like, by, limit=1000, cutoff=None, where={"owner": 2}))
    assert expected
    assert Visitor(sample).all_keys("/", q="orange", like=like, by=by, cutoff="none", **{"where.owner": 2}) == expected


def test_facets_narrow(ps):
    tags = [["pear", 'a 12" still life'], ["pear", "OR"], ["pear"], ["pear"]]
    ps.add([Picture(str(n), t, attributes={"public": n < 2, "url": f"u{n}"}) for n, t in enumerate(tags)])
    visitor = Visitor(ps)
    links = [link for link in visitor.open("/", q="pear").all("href") if "q=pear+" in link or "where." in link]
    assert sorted(visitor.open(link).keys for link in links) == [["0"], ["0", "1"], ["1"], ["2", "3"]]


def test_a_misspelling_gets_a_link(sample):
    assert "/?q=orange" in Visitor(sample).open("/", q="ornage").all("href")


@pytest.mark.parametrize("by", ["both", "tags", "look"])
def test_a_pictures_page_plots_its_cutoff_and_says_why(sample, by):
    key = sample.search("boat")[0].key
    hits = sample.similar(key, by, limit=48, cutoff=None)
    cutoff = hits[9].score
    page = Visitor(sample).open("/picture", key=key, by=by, cutoff=cutoff)
    assert page.keys == keys(hits)
    assert page.all("class", element="rect") == ["kept" if hit.score >= cutoff else "cut" for hit in hits]
    assert page.all("y1", element="line") == [page.all("y", **{"class": "kept"})[9]]
    why = sample.explain(key, hits[0].key)
    assert f"Look{why.by_look:.2f}" in page.text
    for item in [*sample.tag_weights(key), *sample.suggest_tags(key)]:
        assert item.tag in page.text


def test_the_plot_reaches_a_cutoff_that_falls_after_the_pictures_shown(sample):
    key = sample.search("boat")[0].key
    hits = sample.similar(key, limit=1000, cutoff=sample.similar(key, limit=70, cutoff=None)[-1].score)
    visitor = Visitor(sample)
    page = visitor.open("/picture", key=key, cutoff=hits.threshold)
    assert page.keys == keys(hits[:48])
    assert page.all("class", element="rect").index("cut") == len(hits)
    [whole_list] = [link for link in page.all("href") if "like=" in link]
    assert visitor.all_keys(whole_list) == keys(hits)


def test_an_upload_is_searched_by_until_newer_ones_replace_it(sample):
    visitor, file = Visitor(sample), sample.get(sample.search("boat")[0].key).image
    links = [
        visitor.http.post("/upload", query_string=query, data={"file": (file, "boat.jpg")}, headers=OWN).location
        for query in [{}] * uploads.KEPT + [{"q": "orange"}]
    ]
    assert visitor.all_keys(links[1]) == keys(sample.similar(image=file, limit=1000))
    assert visitor.all_keys(links[-1]) == keys(sample.search("orange", image=file, limit=1000))
    assert "no longer kept" in visitor.open(links[0]).text


def test_an_upload_that_is_no_picture_is_refused(ps):
    page = Page(Visitor(ps).http.post("/upload", data={"file": (io.BytesIO(b"<html>"), "a.jpg")}, headers=OWN))
    assert (page.status, "not a picture" in page.text) == (400, True)


def test_marking_a_pair_as_different(awkward):
    visitor = Visitor(awkward)
    page = visitor.open("/duplicates")
    assert page.keys == awkward.duplicates()[0].keys
    [action] = [action for action in page.all("action") if action.startswith("/different")]
    assert "Marked as different" in visitor.open(visitor.http.post(action, headers=OWN).location).text
    assert awkward.duplicates() == []


def test_duplicates_are_paged(sample, monkeypatch):
    monkeypatch.setattr("picsearch.explorer.upkeep.GROUPS", 2)
    assert Visitor(sample).all_keys("/duplicates") == [key for group in sample.duplicates() for key in group.keys]


def test_runs(sample):
    text = Visitor(sample).open("/runs").text
    assert all(word in text for word in ["Run 1", "live", "weighted", *sample.runs()[0].seconds])


def test_an_empty_collection_and_one_without_a_run_say_what_to_do(ps, sample_manifest):
    visitor, paths = Visitor(ps), ["/", "/?q=pear", "/duplicates", "/runs"]
    assert "picsearch index" in visitor.open("/").text
    assert [visitor.open(path).status for path in paths] == [200] * 4
    ps.add([Picture("a", ["pear"], image=min(sample_manifest.parent.glob("*.jpg"))), Picture("b")])
    for path in [*paths, "/picture?key=a", "/picture?key=b", "/?like=b"]:
        page = visitor.open(path)
        assert (page.status, "picsearch recompute" in page.text) == (200, True)


def test_any_text_stays_text_and_every_link_works(awkward):
    visitor = Visitor(awkward)
    assert visitor.open("/").keys == sorted([*AWKWARD, "plain"])
    pages = [visitor.open(path) for path in ("/", "/?q=odd", "/duplicates")]
    for text in AWKWARD:
        assert text in visitor.open("/", q=text).keys
        assert text in visitor.open("/picture", key=text).text
        pages += [visitor.open("/picture", key=text), visitor.open("/suggestions", q=text[:3])]
    links = {link for page in pages[:4] for link in page.all("href") if link[0] == "/" and "static" not in link}
    pages += [visitor.open(link) for link in links]
    assert {page.status for page in pages} == {200}
    assert not any("injected" in page.all("id") for page in pages)


def test_any_arguments_get_a_page(sample):
    visitor, key = Visitor(sample), sample.browse()[0].key
    names = st.sampled_from(["q", "key", "like", "by", "cutoff", "cursor", "page", "path", "size", "where.", "where.a"])
    values = st.text(max_size=8) | st.sampled_from([key, "\0", "orange", "1e999", "7", "look"])

    @settings(max_examples=60)
    @given(st.sampled_from(["/", "/picture", "/duplicates", "/suggestions"]), st.dictionaries(names, values))
    def check(path, arguments):
        assert visitor.http.get(path, query_string=arguments).status_code in (200, 400, 404)

    check()
