"""The sidecars of Google Takeout, of raw twins and in plain text."""

import json

import pytest

from tests.support.metadata import PIXELS, bag, read, read_all, xmp

LONG = "A picture with a name that is long enough to be cut"


def takeout(title="", **fields):
    return json.dumps({"title": title, "photoTakenTime": {"timestamp": "1500000000"}} | fields)


def test_what_takeout_knows(tmp_path):
    PIXELS.save(tmp_path / "a.JPG")
    nowhere, lisbon = {"latitude": 0.0, "longitude": 0.0}, {"latitude": 38.71, "longitude": -9.14}
    record = {"description": "The regatta", "people": [{"name": "Person Two"}], "geoData": nowhere}
    (tmp_path / "a.JPG.json").write_text(takeout("a.JPG", **record))
    picture = read(tmp_path)
    assert (picture.title, picture.description, picture.tags) == (None, "The regatta", ("Person Two",))
    assert picture.attributes == {"taken": "2017-07-14T02:40:00+00:00", "year": 2017}
    (tmp_path / "a.JPG.json").write_text(takeout(geoData=nowhere, geoDataExif=lisbon, people=None))
    assert read(tmp_path).attributes.items() >= {"lat": 38.71, "lon": -9.14}.items()


def test_takeout_cuts_names_and_numbers_repeats(tmp_path):
    sidecars = {
        "IMG_1.jpg": "IMG_1.jpg.supplemental-metadata.json",
        "IMG_1(1).jpg": "IMG_1.jpg.supplemental-metadata(1).json",
        "IMG_1-edited.jpg": "IMG_1.jpg.supplemental-metadata.json",
        "IMG_1(2).jpg": None,
        "IMG_1.png": None,
        "old(1).jpg": "old.jpg(1).json",
        "own(1).jpg": "own(1).jpg.json",
        "bare.jpg": "bare.json",
        "Screenshot_2017-07-05-10-05-26.png": "Screenshot_2017-07-05-10-05-26.png.supplementa.json",
        f"{LONG[:41]}.jpg": f"{LONG[:41]}.jpg..json",
        f"{LONG[:43]}.jpg": f"{LONG[:43]}.jp.json",
        f"{LONG} 1.jpg": f"{LONG[:46]}(1).json",
        f"{LONG} 2.jpg": f"{LONG[:46]}.json",
        f"{LONG} 3.jpg": None,
    }
    for name, sidecar in sidecars.items():
        PIXELS.save(tmp_path / name)
        if sidecar:
            (tmp_path / sidecar).write_text(takeout(name, description=sidecar))
    assert {key: picture.description for key, picture in read_all(tmp_path).items()} == sidecars


def test_other_json_is_passed_over_and_broken_json_is_reported(tmp_path):
    PIXELS.save(tmp_path / "a.jpg")
    (tmp_path / "a.json").write_text('{"description": "some boxes", "shapes": []}')
    assert read(tmp_path).description is None
    (tmp_path / "a.json").write_text(takeout()[:-3])
    failed = {}
    read(tmp_path, failed)
    assert "sidecar a.json" in failed["a.jpg"]


def test_a_raw_twin_lends_its_sidecar(tmp_path):
    PIXELS.save(tmp_path / "DSC_1.JPG")
    for name, tag in {"DSC_1.NEF.xmp": "heron", "DSC_1.png.xmp": "another picture", "DSC_10.NEF.xmp": "next"}.items():
        (tmp_path / name).write_bytes(xmp(bag(tag)))
    assert read(tmp_path).tags == ("heron",)


@pytest.mark.parametrize("name", ["fox.jpg.txt", "fox.TXT"])
@pytest.mark.parametrize(
    ("text", "tags", "description"),
    [
        ("red fox\r\nsnow\n\nIden, Rosalind\n", ("red fox", "snow", "Iden, Rosalind"), None),
        ("\ufeffred fox, snow, 2019", ("red fox", "snow", "2019"), None),
        ("A red fox asleep in the snow, at dusk.\n", (), "A red fox asleep in the snow, at dusk."),
        ("0 0.5 0.5 0.2 0.3\n", (), None),
    ],
)
def test_a_text_file_holds_tags_or_a_caption(tmp_path, name, text, tags, description):
    PIXELS.save(tmp_path / "fox.jpg")
    (tmp_path / name).write_text(text)
    picture = read(tmp_path)
    assert (picture.tags, picture.description) == (tags, description)
