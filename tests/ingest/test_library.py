"""A camera roll, from its files to its search results, and the manual's pages on indexing."""

import pytest

from picsearch import Report
from tests.support.metadata import bag, exif, iptc_segment, xmp
from tests.support.operations import on_page
from tests.support.queries import keys, pixels

TRIP = "2019/Trip to Lisbon/IMG_4021.jpg"


@pytest.fixture
def photos(tmp_path):
    (tmp_path / "photos" / TRIP).parent.mkdir(parents=True)
    camera = exif(DateTimeOriginal="2021:07:04 10:00:00", Orientation=6)
    for seed, (name, blocks) in enumerate(
        {
            TRIP: {},
            "beagle_on_sofa.jpg": {"xmp": xmp(bag("Birthdays|2024", name="lr:hierarchicalSubject"))},
            "island.jpg": {"xmp": xmp(bag("Travel|Skye|2024", "boat", name="lr:hierarchicalSubject"))},
            "z.jpg": {"xmp": xmp(bag("beach", "Lisbon")), "exif": camera},
        }.items()
    ):
        pixels(seed).resize((64, 48)).save(tmp_path / "photos" / name, **blocks)
    return tmp_path / "photos"


def test_names_years_and_parents_find_their_pictures(ps, photos):
    ps.index(photos)
    assert [(hit.key, hit.reason) for hit in ps.search("lisbon")] == [("z.jpg", "tag"), (TRIP, "name")]
    found = {
        "2019": [TRIP],
        "IMG_4021": [TRIP],
        "beagle": ["beagle_on_sofa.jpg"],
        "beach 2021": ["z.jpg"],
        "birthdays": ["beagle_on_sofa.jpg"],
        "boat -travel": [],
    }
    assert {query: keys(ps.search(query)) for query in found} == found
    assert ps.get(TRIP).tags == []


def test_a_file_gives_attributes_and_the_hosts_win(ps, photos):
    ps.index(photos)
    size = {"width": 48, "height": 64, "orientation": "portrait"}
    assert ps.get("z.jpg").attributes == {"taken": "2021-07-04T10:00:00", "year": 2021} | size
    ps.update("z.jpg", attributes={"year": 1999})
    (photos / "z.xmp").write_bytes(xmp("", 'xmp:Rating="5" exif:DateTimeOriginal="2020-01-02"'))
    ps.index(photos)
    assert ps.get("z.jpg").attributes == {"taken": "2020-01-02", "year": 1999, "rating": 5} | size


def test_a_code_page_is_named_once(ps, photos, decoded):
    pixels(9).save(photos / "old.jpg", extra=iptc_segment((25, "Москва".encode("cp1251"))))
    assert "`encoding`" in ps.index(photos).failed["old.jpg"]
    assert ps.get("old.jpg").tags == []
    decoded.clear()
    ps.index(photos, encoding="cp1252")
    assert ps.index(photos, encoding="cp1251") == Report(0, 1, 4, 0, {})
    assert ps.index(photos) == Report(0, 0, 5, 0, {})
    assert (ps.get("old.jpg").tags, decoded) == (["Москва"], [])


def test_an_unchanged_folder_opens_no_file(ps, photos, monkeypatch):
    (photos / "z.txt").write_text("owl")
    ps.index(photos, prefix="é/")
    monkeypatch.setattr("picsearch.ingest.folder._load_batch", lambda *_: pytest.fail("read"))
    assert ps.index(photos, prefix="é/") == Report(0, 0, 4, 0, {})


def test_a_source_without_words_says_so(ps, tmp_path, caplog):
    (tmp_path / "m.csv").write_text("id,Name\n1,Blue mug\n")
    ps.index(tmp_path / "m.csv")
    assert "no word finds them" in caplog.text
    ps.index(tmp_path / "m.csv", columns={"Name": "title"})
    assert keys(ps.search("mug")) == ["1"]


def test_the_manuals_calls_run(ps, sql, photos, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "phone").mkdir()
    (tmp_path / "pictures.csv").write_text(on_page("guide/manifests.md", "csv")[0])
    (tmp_path / "products.csv").write_text("Handle,Title,Body (HTML),Image Src,Variant Price\nm,Mug,,,12.00\n")
    sql("CREATE TABLE uploads AS SELECT 1 AS id, 'Pier' AS title, NULL::bytea AS content")
    for page in "inputs", "moving", "manifests", "exports", "storage":
        for code in on_page(f"guide/{page}.md", "python"):
            exec(code, {"ps": ps})
    assert [keys(ps.search(word)) for word in ("owl", "mug", "pier")] == [["007"], ["m"], ["1"]]
