import csv
import json
import re
import zlib
from pathlib import Path

import pytest
from PIL import ImageFile, PngImagePlugin

from picsearch.ingest.readers.folder import walk
from picsearch.ingest.readers.metadata import read_picture
from tests.support.metadata import PIXELS, bag, exif, iptc, iptc_segment, read, xmp

FORMATS = Path(__file__).parents[4] / "shared/data/formats"


def save_with_everything(path):
    PIXELS.save(
        path,
        xmp=xmp(bag("xmp", "Café")),
        extra=iptc_segment((25, b"iptc"), (25, "café".encode()), (5, "Výlet".encode()), (120, b"A trip")),
        exif=exif(XPKeywords="windows; 猫;xmp", XPTitle="Older title"),
    )


def test_all_sources_are_merged_without_repeats(tmp_path):
    save_with_everything(tmp_path / "a.jpg")
    (tmp_path / "a.jpg.xmp").write_bytes(xmp(bag("long")))
    (tmp_path / "a.xmp").write_bytes(xmp(bag("short", "long")).decode().encode("utf-16"))
    picture = read(tmp_path)
    assert picture.tags == ("long", "short", "xmp", "Café", "iptc", "windows", "猫")
    assert (picture.title, picture.description, picture.image) == ("Výlet", "A trip", str(tmp_path / "a.jpg"))


@pytest.mark.parametrize("extension", ["jpg", "png", "webp", "avif", "tif", "gif"])
def test_keywords_are_whole_and_no_pixel_is_decoded(tmp_path, monkeypatch, extension):
    tags = ("New York", "St. Ives", "Iden, Rosalind", "007", "AC/DC", "a;b", "猫", "<b>'%_\\\"&", "Cafe\u0301")
    packet, text = xmp(bag(*tags)), PngImagePlugin.PngInfo()
    text.add_itxt("XML:com.adobe.xmp", packet.decode())
    PIXELS.save(tmp_path / f"a.{extension}", xmp=packet + b"\0", pnginfo=text, tiffinfo={700: packet})
    if extension == "gif":
        gif = (tmp_path / "a.gif").read_bytes()
        (tmp_path / "a.gif").write_bytes(
            gif[:-1] + b"!\xff\x0bXMP DataXMP" + packet + bytes([1, *range(255, -1, -1), 0]) + b";"
        )
    monkeypatch.setattr(ImageFile.ImageFile, "load", lambda image: pytest.fail("decoded"))
    assert read(tmp_path).tags == tags


def test_png_keywords_may_follow_the_pixels(tmp_path):
    PIXELS.save(tmp_path / "a.png")
    png, chunks = (tmp_path / "a.png").read_bytes(), b""
    profile = b"Raw profile type iptc\0\niptc\n 8\n" + iptc((25, b"owl")).hex().encode()
    for kind, body in (b"tEXt", profile), (b"eXIf", exif(XPKeywords="bird")[6:]):
        chunks += len(body).to_bytes(4) + kind + body + zlib.crc32(kind + body).to_bytes(4)
    (tmp_path / "a.png").write_bytes(png[:-12] + chunks + png[-12:])
    assert read(tmp_path).tags == ("owl", "bird")


def test_a_tiff_may_hold_iptc_and_windows_keywords(tmp_path):
    PIXELS.save(tmp_path / "a.tif", tiffinfo={33723: iptc((25, b"owl")), 40094: "bird\0".encode("utf-16-le")})
    assert read(tmp_path).tags == ("owl", "bird")


def test_the_leaf_of_a_hierarchy_is_the_tag(tmp_path):
    lightroom = bag("Animals|Birds|Owl", "Music|AC/DC", "alone", name="lr:hierarchicalSubject")
    PIXELS.save(
        tmp_path / "a.jpg", xmp=xmp(lightroom + bag("Animals/Birds/Owl", "Places/Oslo", name="digiKam:TagsList"))
    )
    picture = read(tmp_path)
    assert picture.tags == ("Owl", "AC/DC", "alone", "Oslo")
    assert picture.hierarchies == (("Animals", "Birds", "Owl"), ("Music", "AC/DC"), ("Places", "Oslo"))


def test_a_sidecar_title_in_the_default_language_wins(tmp_path):
    save_with_everything(tmp_path / "a.jpg")
    titles = '<rdf:li xml:lang="de">Eule</rdf:li><rdf:li xml:lang="x-default">Owl</rdf:li>'
    (tmp_path / "a.xmp").write_bytes(xmp(f"<dc:title><rdf:Alt>{titles}</rdf:Alt></dc:title>"))
    assert read(tmp_path).title == "Owl"


@pytest.mark.parametrize(
    ("written", "description"),
    [("OLYMPUS DIGITAL CAMERA   ", None), ("SONY DSC", None), ("   ", None), ("My café in 東京", "My café in 東京")],
)
def test_camera_filler_is_no_description(tmp_path, written, description):
    PIXELS.save(tmp_path / "a.jpg", exif=exif(ImageDescription=written))
    assert read(tmp_path).description == description


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_picture_cut_off_anywhere_keeps_what_can_be_read(tmp_path):
    save_with_everything(tmp_path / "a.jpg")
    (tmp_path / "a.xmp").write_bytes(xmp(bag("sidecar")))
    whole, tags = (tmp_path / "a.jpg").read_bytes(), read(tmp_path).tags
    for size in range(0, len(whole), 7):
        (tmp_path / "a.jpg").write_bytes(whole[:size])
        found = read(tmp_path).tags
        assert "sidecar" in found
        assert set(found) <= {*tags, "café"}
        assert size < whole.index(b"\xff\xdb") or found == tags


@pytest.mark.parametrize("broken", [xmp(bag("x"))[:-30], b"", b'<!DOCTYPE x [<!ENTITY e "e">]><x>&e;</x>'])
def test_a_broken_sidecar_is_reported_and_the_rest_is_read(tmp_path, broken):
    PIXELS.save(tmp_path / "a.jpg", xmp=xmp(bag("owl")))
    (tmp_path / "a.xmp").write_bytes(broken)
    failed = {}
    assert read(tmp_path, failed).tags == ("owl",)
    assert "sidecar a.xmp" in failed["a.jpg"]


def test_broken_embedded_xmp_is_reported(tmp_path):
    PIXELS.save(tmp_path / "a.jpg", xmp=b"<x:xmpmeta", exif=exif(XPKeywords="owl"))
    failed = {}
    assert read(tmp_path, failed).tags == ("owl",)
    assert "XMP" in failed["a.jpg"]


@pytest.mark.parametrize(
    ("written", "tags"),
    [
        (["harbour,boat,sunset"], ("harbour", "boat", "sunset")),
        (["harbour; boat;Iden, Rosalind"], ("harbour", "boat", "Iden, Rosalind")),
        (["a,b", "c", "2019,sea,7"], ("a", "b", "c", "2019", "sea", "7")),
        (["Iden, Rosalind"], ("Iden, Rosalind",)),
        (["10,000 islands"], ("10,000 islands",)),
    ],
)
def test_keywords_that_a_program_joined_are_split(tmp_path, written, tags):
    for block in {"xmp": xmp(bag(*written))}, {"extra": iptc_segment(*((25, text.encode()) for text in written))}:
        PIXELS.save(tmp_path / "a.jpg", **block)
        assert read(tmp_path).tags == tags


def test_joined_hierarchies_are_split(tmp_path):
    PIXELS.save(tmp_path / "a.jpg", xmp=xmp(bag("Place|Norway|Bergen,Animal|Gull", name="lr:hierarchicalSubject")))
    picture = read(tmp_path)
    assert (picture.tags, picture.hierarchies) == (
        ("Bergen", "Gull"),
        (("Place", "Norway", "Bergen"), ("Animal", "Gull")),
    )


def test_an_editors_own_notes_are_no_tags(tmp_path):
    paths = bag("darktable|format|orf", "darktable|changed", "film|format", name="lr:hierarchicalSubject")
    labels = bag("_Digikam_Internal_Tags_/Color Label Red", name="digiKam:TagsList")
    PIXELS.save(tmp_path / "a.jpg", xmp=xmp(bag("darktable", "orf", "darktable|exported", "dune") + paths + labels))
    picture = read(tmp_path)
    assert (picture.tags, picture.hierarchies) == (("dune", "format"), (("film", "format"),))


def test_people_and_places_are_tags(tmp_path):
    faces = '<rdf:li><rdf:Description mwg:Name="Person One"/></rdf:li><rdf:li><mwg:Name>Unknown</mwg:Name></rdf:li>'
    windows = '<rdf:li rdf:parseType="Resource"><MPReg:PersonDisplayName>Person Two</MPReg:PersonDisplayName></rdf:li>'
    body = (
        f"<mwg:Regions><mwg:RegionList><rdf:Bag>{faces}</rdf:Bag></mwg:RegionList></mwg:Regions>"
        f"<MP:RegionInfo><MPRI:Regions><rdf:Bag>{windows}</rdf:Bag></MPRI:Regions></MP:RegionInfo>"
        '<ext:LocationShown><rdf:Bag><rdf:li ext:City="Gaia"/></rdf:Bag></ext:LocationShown>'
    ) + bag("Person Three", name="ext:PersonInImage")
    places = iptc_segment((90, b"Porto"), (101, b"Portugal"))
    PIXELS.save(tmp_path / "a.jpg", xmp=xmp(body, 'photoshop:State="Norte"'), extra=places)
    assert set(read(tmp_path).tags) == {
        "Person One",
        "Person Two",
        "Person Three",
        "Gaia",
        "Norte",
        "Porto",
        "Portugal",
    }


def test_a_code_page_is_never_guessed(tmp_path):
    PIXELS.save(tmp_path / "a.jpg", extra=iptc_segment((25, "Москва".encode("cp1251")), (25, "Köln".encode())))
    failed = {}
    assert read(tmp_path, failed).tags == ("Köln",)
    assert "its IPTC is not text in UTF-8" in failed["a.jpg"]
    assert "`encoding`" in failed["a.jpg"]
    assert read(tmp_path, encoding="cp1251").tags == ("Москва", "Köln")


def test_a_place_or_a_second_copy_in_a_code_page_is_only_told(tmp_path, caplog):
    old = iptc_segment((25, "café".encode("cp1252")), (90, "Köln".encode("cp1252")))
    PIXELS.save(tmp_path / "a.jpg", xmp=xmp(bag("café")), extra=old)
    assert read(tmp_path).tags == ("café",)
    assert "a.jpg: a part of its IPTC is left out" in caplog.text
    assert read(tmp_path, encoding="cp1252").tags == ("café", "Köln")


@pytest.mark.skipif(not FORMATS.is_dir(), reason="needs the format test files")
def test_public_test_files_give_their_keywords():
    with (FORMATS / "expected.csv").open(encoding="utf-8") as table:
        rows = {row["path"]: row for row in csv.DictReader(table)}
    separators = {"iptc_keywords": "\0", "xmp_subject": "\0", "xmp_hierarchical": "|", "digikam_tagslist": "/"}
    failed, unseen = {}, set(rows)
    for file in walk(str(FORMATS.resolve()), failed):
        own = [rows[Path(path).relative_to(FORMATS.resolve()).as_posix()] for path in (*file.sidecars, file.path)]
        unseen -= {row["path"] for row in own}
        tags = set()
        for row in own:
            tags |= {tag.split(at)[-1] for name, at in separators.items() for tag in json.loads(row[name] or "[]")}
            tags |= {tag for text in json.loads(row["xp_keywords"] or "[]") for tag in re.split(r";|,(?=\w)", text)}
        titles = [row[name] for row in own for name in ("xmp_title", "iptc_title") if row[name]]
        picture = read_picture(file, file.path, failed)
        assert tags <= set(picture.tags), file.key
        assert not titles or picture.title == titles[0], file.key
    assert not failed
    assert not unseen
