"""The front page shows what the client's calls give."""

import io

import pytest

from picsearch import Picture
from picsearch.explorer import uploads
from tests.explorer.pages import OWN, Visitor, argument
from tests.support.models import COLOURS, colour_model, painted
from tests.support.queries import keys


def test_the_front_page_leads_through_every_picture(sample):
    listed = Visitor(sample).all_keys("/")
    assert listed == sorted(set(listed))
    assert len(listed) == sample.status().pictures


def test_a_search_has_its_hits_expansions_and_senses(sample):
    visitor = Visitor(sample)
    assert visitor.all_keys("/", q="orange") == keys(sample.search("orange", limit=1000))
    page = visitor.open("/", q="orange")
    assert f"/?q={sample.expand('orange')[0].tag}" in page.all("href")
    senses = [argument(link, "q") for link in page.all("href", title="Search for this sense")]
    assert len(senses) > 1
    assert senses == [sense.query for sense in sample.classes("orange")][: len(senses)]


def test_a_divider_stands_between_the_matches_and_related_pictures(sample, monkeypatch):
    monkeypatch.setattr("picsearch.explorer.gallery.PAGE", 1000)
    items = Visitor(sample).open("/", q="citrus").all("class", element="li")
    assert (items.count("divider"), items.index("divider")) == (1, sample.count("citrus"))


def test_a_parent_keywords_pictures_are_matches(ps):
    ps.add([Picture("a", ["owl"], hierarchies=[("birds", "owl")])])
    assert Visitor(ps).open("/", q="birds").all("class", element="li") == ["card"]


@pytest.mark.parametrize("by", ["both", "tags", "look"])
def test_re_ranking_keeps_the_filter(sample, by):
    like = sample.search("orange")[0].key
    expected = keys(sample.search("orange", like, by, limit=1000, cutoff=None, where={"owner": 2}))
    assert expected
    assert Visitor(sample).all_keys("/", q="orange", like=like, by=by, cutoff="none", **{"where.owner": 2}) == expected


@pytest.mark.parametrize("literal", [0, 2])
def test_a_click_re_ranks_the_pictures_that_a_widened_search_showed(ps, literal):
    ps.add([Picture(str(n), ["sweet"], "choco" if n < literal else "chocolate") for n in range(8)])
    ps.add([Picture("other", ["sweet"])])
    visitor = Visitor(ps)
    page = visitor.open("/", q="choco", cutoff="none")
    assert len(page.keys) == 8
    assert sorted(visitor.open(page.all("href", **{"class": "frame"})[0]).keys) == sorted(page.keys[1:])


def test_a_click_on_the_only_match_re_ranks_the_related_pictures(ps, tmp_path):
    ps.add([Picture("a", ["dog", "pet"]), Picture("b", ["poodle", "pet"]), Picture("c", ["cat", "pet"])])
    (tmp_path / "words.csv").write_text("broader,narrower\ndog,poodle\n")
    ps.import_thesaurus(tmp_path / "words.csv")
    visitor = Visitor(ps)
    page = visitor.open("/", q="dog", cutoff="none")
    assert page.keys == ["a", "b"]
    assert visitor.open(page.all("href", **{"class": "frame"})[0]).keys == ["b"]


def test_a_searchs_only_picture_ranks_all(ps):
    ps.add([Picture("a", ["choco", "sweet"]), Picture("b", ["sweet"]), Picture("c", ["sour"])])
    visitor = Visitor(ps)
    [link] = visitor.open("/", q="choco", cutoff="none").all("href", **{"class": "frame"})
    assert visitor.open(link).keys == ["b"]


def test_more_and_less_like_several_pictures(sample):
    visitor = Visitor(sample)
    page = visitor.open("/", q="orange")
    chosen = []
    for vote in ("More like this", "More like this", "Less like this"):
        chosen.append(page.keys[1])
        page = visitor.open(page.all("href", title=vote)[1])
    assert page.keys == keys(sample.search("orange", chosen[:2], unlike=chosen[2:], limit=48))
    page = visitor.open(page.all("href", **{"class": "clear"})[0])
    assert page.keys == keys(sample.search("orange", chosen[1], unlike=chosen[2:], limit=48))
    assert page.all("href", **{"class": "clear"})[0] == "/?q=orange"


@pytest.mark.parametrize("arguments", [{"q": "orange"}, {"q": "orange", "like": "boat-160"}, {"like": "boat-160"}])
def test_a_facet_gives_as_many_pictures_as_it_says_and_a_chip_that_removes_it(sample, arguments):
    visitor = Visitor(sample)
    page = visitor.open("/", **arguments)
    counts = sample.facets(arguments.get("q", ""), 5, like=arguments.get("like"))
    facet = next(facet for facet in reversed(counts) if facet.count < counts.matches)
    [link] = [link for link in page.facets() if "$tag" in link and argument(link, "where.$tag") == facet.tag]
    assert len(visitor.all_keys(link)) == facet.count
    narrowed = visitor.open(link)
    assert narrowed.facets()
    assert link not in narrowed.facets()
    [chip] = narrowed.all("href", title="Remove this filter")
    assert visitor.open(chip).keys == page.keys


def test_facets_take_any_value(ps):
    tags = [["pear", 'a 12" still life'], ["pear", "OR"], ["pear"], ["pear"]]
    ps.add([Picture(str(n), t, attributes={"public": n < 2, "url": f"u{n}"}) for n, t in enumerate(tags)])
    visitor = Visitor(ps)
    links = visitor.open("/", q="pear").facets()
    assert sorted(visitor.open(link).keys for link in links) == [["0"], ["0", "1"], ["1"], ["2", "3"]]


def test_every_value_of_a_facet_can_be_reached(ps, monkeypatch):
    monkeypatch.setattr("picsearch.explorer.gallery.VALUES", 4)
    ps.add([Picture(str(n), attributes={"album": f"album {n // 2}"}) for n in range(20)])
    visitor = Visitor(ps)
    pages = [visitor.open(visitor.open("/").links["Show all"])]
    while "Next" in pages[-1].links:
        pages.append(visitor.open(pages[-1].links["Next"]))
    found = [visitor.open(link).keys for page in pages for link in page.facets()]
    assert found == [[str(n), str(n + 1)] for n in range(0, 20, 2)]


def test_sorting_and_a_range_of_dates(ps, monkeypatch):
    monkeypatch.setattr("picsearch.explorer.gallery.PAGE", 2)
    ps.add([Picture(key, ["pear"]) for key in "ab"])
    ps.add([Picture(f"day{n}", ["pear"], attributes={"taken": f"2021-07-0{n}T10:00:00"}) for n in range(1, 6)])
    visitor = Visitor(ps)
    page = visitor.open("/")
    assert page.all("name", type="date") == ["from.taken", "to.taken"]
    assert page.all("value", element="option") == ["", "-taken", "taken"]
    days = {"from.taken": "2021-07-02", "to.taken": "2021-07-04", "sort": "-taken"}
    assert visitor.all_keys("/", **days) == visitor.all_keys("/", q="pear", **days) == ["day4", "day3", "day2"]
    assert visitor.open("/", **days).says("taken from 2 July 2021")


def test_copies_collapse(sample):
    spare = sum(len(group.keys) - 1 for group in sample.duplicates())
    assert len(Visitor(sample).all_keys("/", collapse="duplicates")) == sample.count() - spare < sample.count()


def test_search_by_description(ps, tmp_path):
    (folder := tmp_path / "photos").mkdir()
    for number, colour in enumerate(list(COLOURS) * 12):
        painted(colour, number).save(folder / f"{number}.png")
    ps.index(folder, colour_model(tmp_path / "model"))
    ps.recompute()
    page = Visitor(ps).open("/", q="rot picture")
    assert sorted(page.keys) == sorted(f"{number}.png" for number in range(0, 60, 5))
    assert page.says("Pictures that show it")
    page = Visitor(ps).open("/", q="rot picture", like="0.png", cutoff="none")
    assert (page.says("11 pictures"), page.says("No picture has")) == (True, False)
    assert Visitor(ps).open("/", q="rot picture", sort="width").links["Search what they show"] == "/?q=rot+picture"


def test_a_misspelling_gets_a_link(sample):
    assert "/?q=orange" in Visitor(sample).open("/", q="ornage").all("href")


def test_an_empty_list_names_its_cause(sample):
    visitor = Visitor(sample)
    assert visitor.open("/", q="lobster").says("No picture has lobster")
    assert visitor.open("/", q="orange lobster").says("No picture has lobster. Searched without lobster.")
    assert visitor.open("/", q="boat", **{"where.owner": 99}).links["Remove the filters"] == "/?q=boat"
    assert visitor.open("/", like="boat-160", cutoff=1).says("similar enough to reach the cutoff")


def test_an_upload_is_searched_by_until_newer_ones_replace_it(sample):
    visitor, file = Visitor(sample), sample.get(sample.search("boat")[0].key).image
    links = [
        visitor.http.post("/upload", query_string=query, data={"file": (file, "boat.jpg")}, headers=OWN).location
        for query in [{}] * (uploads.KEPT - 1) + [{"q": "qzxwv", "by": "tags"}, {"q": "orange", "sort": "year"}]
    ]
    assert visitor.all_keys(links[1]) == visitor.all_keys(links[-2]) == keys(sample.similar(image=file, limit=1000))
    assert visitor.all_keys(links[-1]) == keys(sample.search("orange", image=file, limit=1000))
    assert visitor.open(links[-1]).says("Among the pictures that orange finds")
    assert "no longer kept" in visitor.open(links[0]).text


def test_an_upload_that_is_no_picture_is_refused(ps):
    page = Visitor(ps).post("/upload", data={"file": (io.BytesIO(b"<html>"), "a.jpg")})
    assert (page.status, "not a picture" in page.text) == (400, True)
