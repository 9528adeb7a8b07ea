"""What exiftool, Dublin Core catalogues and shops export."""

import json

import pytest

from picsearch.errors import InputError
from picsearch.ingest.readers.manifest import read_manifest
from picsearch.ingest.readers.options import Options

SHOP = (
    "Handle,Title,Body (HTML),Vendor,Tags,Variant Price,Image Src\n"
    'mug,Blue mug,<p>Glazed <strong>stoneware</strong></p><p>caf&eacute;</p>,Acme,"kitchen, blue",12.00,a.jpg\n'
    "mug,,,,,14.00,\nmug,,,,,,b.jpg\ncup,Cup,,Acme,,3.50,c.jpg\n"
)
SHOP_COLUMNS = {"Handle": "key", "Body (HTML)": "description", "Image Src": "path", "Variant Price": "price"}


@pytest.fixture
def read(tmp_path):
    def read(text, **options):
        (tmp_path / "export").write_text(text)
        return read_manifest(tmp_path / "export", Options(**options))

    return read


@pytest.mark.parametrize("groups", [("", "", ""), ("EXIF:", "IPTC:", "XMP:"), ("ExifIFD:", "IPTC:", "XMP-dc:")])
def test_exiftool_csv(read, groups, tmp_path):
    header = "SourceFile,{0}DateTimeOriginal,{1}Keywords,{2}Subject,{2}Description,{1}Caption-Abstract,{2}ImageID\n"
    first, second = read(
        header.format(*groups)
        + './a.jpg,2021:07:04 10:00:00,"castle, moat","castle, AC|DC",,Seen at dawn,7\n'
        + './b.jpg,,,"knight, horse",Two,Old,\n'
    )
    assert (first.key, first.image) == ("./a.jpg", str(tmp_path / "a.jpg"))
    assert (first.tags, first.description) == (("castle", "moat", "AC|DC"), "Seen at dawn")
    assert (first.attributes["taken"], first.attributes["year"]) == ("2021-07-04T10:00:00", 2021)
    assert (second.tags, second.description) == (("knight", "horse"), "Two")


def test_exiftool_json(read):
    first, second = read(
        json.dumps(
            [
                {
                    "SourceFile": "a.jpg",
                    "Keywords": ["castle", 2019],
                    "HierarchicalSubject": "Bird|Owl",
                    "City": "Porto",
                },
                {
                    "SourceFile": "b.jpg",
                    "IPTC:Keywords": "Iden, Rosalind",
                    "EXIF:DateTimeOriginal": "2021:07:04 10:00:00",
                    "Composite:GPSLatitude": "38 deg 42' 36.00\" N",
                    "EXIF:GPSLongitude": 9.14,
                    "EXIF:GPSLongitudeRef": "West",
                },
            ]
        )
    )
    assert (first.tags, first.hierarchies) == (("castle", "2019", "Owl", "Porto"), (("Bird", "Owl"),))
    assert second.tags == ("Iden, Rosalind",)
    assert second.attributes.items() >= {"taken": "2021-07-04T10:00:00", "lat": 38.71, "lon": -9.14}.items()


@pytest.mark.parametrize("form", ["Dublin Core:{}", "dc:{}", "dc.{}[en]", "dcterms:{}"])
def test_dublin_core(read, form):
    header = ",".join(map(form.format, ["Title", "Subject", "Description", "Date"]))
    [picture] = read(f"dc:identifier,{header}\nA7,Quay,boats||harbour,At dusk,2 May 1931\n")
    assert (picture.key, picture.title, picture.description) == ("A7", "Quay", "At dusk")
    assert (picture.tags, picture.attributes["taken"]) == (("boats", "harbour"), "1931-05-02")


def test_a_subject_is_tags_only_where_there_are_no_others(read):
    assert read("key,subject\na,boats;sea\n")[0].tags == ("boats", "sea")
    [picture] = read("key,tags,subject,description,caption\na,owl,maths,,Old\n")
    assert (picture.tags, picture.attributes) == (("owl",), {"subject": "maths", "caption": "Old"})


def test_a_shop(read, tmp_path, caplog):
    mug, further, cup = read(SHOP, columns=SHOP_COLUMNS | {"Vendor": None})
    assert (mug.key, mug.title, mug.tags, mug.image) == (
        "mug",
        "Blue mug",
        ("kitchen", "blue"),
        str(tmp_path / "a.jpg"),
    )
    assert mug.description.split() == ["Glazed", "stoneware", "café"]
    assert (further.key, further.title, further.image) == ("mug#2", None, str(tmp_path / "b.jpg"))
    assert [picture.attributes for picture in (mug, further, cup)] == [{"price": 12}, {"price": 12}, {"price": 3.5}]
    assert "line 3: goes on with the key above" in caplog.text


def test_several_columns_may_hold_tags(read):
    assert read(SHOP, columns=SHOP_COLUMNS | {"Vendor": "tags"})[0].tags == ("Acme", "kitchen", "blue")


def test_a_refusal_shows_the_columns(read):
    with pytest.raises(InputError, match=r"'Handle', 'Title', 'Body \(HTML\)'.*`columns`"):
        read(SHOP)
    with pytest.raises(InputError, match=r"it has 'Artikel', 'Bild'.*`columns`"):
        read("Artikel;Bild\n1;a.jpg\n")
    with pytest.raises(InputError, match="no column named 'Sku'; it has 'Handle'"):
        read(SHOP, columns={"Handle": "key", "Sku": "code"})
