"""What holds for every page."""

from hypothesis import given, settings
from hypothesis import strategies as st

from picsearch import Picture
from tests.explorer.pages import AWKWARD, Visitor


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
    lists = [
        "q",
        "key",
        "other",
        "like",
        "unlike",
        "by",
        "cutoff",
        "until",
        "cursor",
        "sort",
        "collapse",
        "page",
        "path",
    ]
    names = st.sampled_from([*lists, "facet", "where.", "where.a", "where.$tag", "where.$or", "from.year", "to."])
    paths = st.sampled_from(["/", "/picture", "/duplicates", "/marks", "/facet", "/suggestions"])
    values = st.text(max_size=8) | st.sampled_from([key, "\0", "orange", "1e999", "7", "look"])

    @settings(max_examples=100)
    @given(paths, st.dictionaries(names, values))
    def check(path, arguments):
        assert visitor.http.get(path, query_string=arguments).status_code in (200, 400, 404)

    check()
