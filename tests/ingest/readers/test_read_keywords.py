import csv
import json
import struct
import zlib
from pathlib import Path
from xml.sax.saxutils import escape

import pytest
from PIL import ExifTags, Image, ImageFile, PngImagePlugin

from picsearch.ingest.readers.folder import walk
from picsearch.ingest.readers.keywords import read_picture

FORMATS = Path(__file__).parents[4] / "shared/data/formats"
PIXELS = Image.new("RGB", (32, 32), "red")


def xmp(body):
    return (
        '<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
        '<rdf:Description xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:lr="http://ns.adobe.com/lightroom/1.0/" '
        f'xmlns:digiKam="http://www.digikam.org/ns/1.0/">{body}</rdf:Description></rdf:RDF></x:xmpmeta>'
    ).encode()


def bag(*items, name="dc:subject"):
    return f"<{name}><rdf:Bag>{''.join(f'<rdf:li>{escape(item)}</rdf:li>' for item in items)}</rdf:Bag></{name}>"


def iptc(*datasets):
    return b"".join(struct.pack(">BBBH", 0x1C, 2, number, len(value)) + value for number, value in datasets)


def iptc_segment(*datasets):
    body = b"Photoshop 3.0\0" + b"8BIM\4\4\0\0" + len(iptc(*datasets)).to_bytes(4) + iptc(*datasets)
    return b"\xff\xed" + (len(body) + 2).to_bytes(2) + body


def exif(**tags):
    block = Image.Exif()
    for name, text in tags.items():
        block[ExifTags.Base[name]] = (text + "\0").encode("utf-16-le" if name.startswith("XP") else "utf-8")
    return block.tobytes()


def read(folder, failed=None):
    problems = {} if failed is None else failed
    [picture] = [read_picture(file, problems) for file in walk(folder, problems)]
    assert failed is not None or not problems
    return picture


def save_with_everything(path):
    PIXELS.save(
        path,
        xmp=xmp(bag("xmp", "Café")),
        extra=iptc_segment((25, b"iptc"), (25, "café".encode("cp1252")), (5, "Výlet".encode()), (120, b"A trip")),
        exif=exif(XPKeywords="windows; 猫;xmp", XPTitle="Older title"),
    )


def test_all_sources_are_merged_without_repeats(tmp_path):
    save_with_everything(tmp_path / "a.jpg")
    (tmp_path / "a.jpg.xmp").write_bytes(xmp(bag("long")))
    (tmp_path / "a.xmp").write_bytes(xmp(bag("short", "long")).decode().encode("utf-16"))
    picture = read(tmp_path)
    assert picture.tags == ("long", "short", "xmp", "Café", "iptc", "windows", "猫")
    assert (picture.title, picture.description, picture.image) == ("Výlet", "A trip", tmp_path / "a.jpg")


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


@pytest.mark.skipif(not FORMATS.is_dir(), reason="needs the format test files")
def test_public_test_files_give_their_keywords():
    with (FORMATS / "expected.csv").open(encoding="utf-8") as table:
        rows = {row["path"]: row for row in csv.DictReader(table)}
    separators = {"iptc_keywords": "\0", "xmp_subject": "\0", "xmp_hierarchical": "|", "digikam_tagslist": "/"}
    failed, unseen = {}, set(rows)
    for file in walk(FORMATS, failed):
        own = [rows[path.relative_to(FORMATS.resolve()).as_posix()] for path in (*file.sidecars, file.path)]
        unseen -= {row["path"] for row in own}
        tags = set()
        for row in own:
            tags |= {tag.split(at)[-1] for name, at in separators.items() for tag in json.loads(row[name] or "[]")}
            tags |= {tag for text in json.loads(row["xp_keywords"] or "[]") for tag in text.split(";")}
        titles = [row[name] for row in own for name in ("xmp_title", "iptc_title") if row[name]]
        picture = read_picture(file, failed)
        assert sorted(picture.tags) == sorted(tags), file.key
        assert not titles or picture.title == titles[0], file.key
    assert not failed
    assert not unseen
