"""Each kind of picture file decodes to what a viewer shows, or is refused with its cause."""

import io
import os
import struct
import sys
import zlib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import ExifTags, Image, ImageCms, ImageOps

from picsearch.errors import UnreadablePicture
from picsearch.ingest.readers.embedded import read_blocks
from picsearch.visual.decode import decode

FORMATS = Path(__file__).parents[3] / "shared/data/formats"
needs_formats = pytest.mark.skipif(not FORMATS.is_dir(), reason="the public test files are absent")


def saved(image, format="PNG", **options):
    image.save(file := io.BytesIO(), format, **options)
    return file.getvalue()


def photo(width=120, height=80):
    colours = np.random.RandomState(0).randint(0, 256, (4, 6, 3), np.uint8)
    return Image.fromarray(colours).resize((width, height), Image.Resampling.BICUBIC)


def pixels(source):
    return np.asarray(decode(source).pixels).astype(int)


def png_chunk(kind, body):
    return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))


def png_header(width, height):
    header = png_chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0))
    return b"\x89PNG\r\n\x1a\n" + header + png_chunk(b"IDAT", b"")


@pytest.mark.parametrize("format", ["JPEG", "PNG", "GIF", "BMP", "PPM", "TIFF", "WEBP", "AVIF", "JPEG2000", "QOI"])
def test_formats_are_told_by_content_not_by_name(format, tmp_path):
    path = tmp_path / "photo.XYZ"
    path.write_bytes(saved(photo(), format))
    assert np.abs(pixels(path) - photo()).mean() < 10


@pytest.mark.parametrize("format", ["PNG", "TIFF"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_turned_picture_equals_its_upright_copy(format, orientation, tmp_path):
    stored = photo(803, 605)
    exif = stored.getexif()
    exif[ExifTags.Base.Orientation] = orientation
    path = tmp_path / "turned"
    path.write_bytes(saved(stored, format, exif=exif))
    assert decode(path) == decode(saved(ImageOps.exif_transpose(stored), format))


@pytest.mark.parametrize("format", ["JPEG", "WEBP", "AVIF"])
def test_a_lossy_picture_is_turned_upright(format):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    decoded = decode(saved(photo().rotate(90, expand=True), format, exif=exif))
    assert (decoded.width, decoded.height) == (120, 80)
    assert np.abs(np.asarray(decoded.pixels, int) - photo()).mean() < 10


def test_avif_under_the_general_heif_brand_is_read():
    file = saved(photo(), "AVIF")
    assert (pixels(file.replace(b"ftypavif", b"ftypmif1")) == pixels(file)).all()


def test_damaged_metadata_does_not_spoil_the_pixels():
    assert (pixels(saved(photo(), exif=b"Exif\0\0nonsense", icc_profile=b"nonsense")) == photo()).all()


@pytest.mark.parametrize(("mode", "hidden"), [("RGBA", (255, 0, 0, 0)), ("RGBA", (0, 0, 0, 0)), ("LA", (9, 0))])
def test_clear_pixels_are_white(mode, hidden):
    assert (pixels(saved(Image.new(mode, (600, 600), hidden))) == 255).all()


@pytest.mark.parametrize(("mode", "clear"), [("P", 0), ("L", 0), ("1", 0), ("I;16", 0), ("RGB", (0, 0, 0))])
def test_a_colour_that_is_declared_clear_is_white(mode, clear):
    assert (pixels(saved(Image.new(mode, (9, 9)), transparency=clear)) == 255).all()


@pytest.mark.parametrize(
    ("mode", "colour", "format", "shown"),
    [
        ("I;16", 100 * 257, "PNG", (100, 100, 100)),
        ("I;16B", 100 * 257, "TIFF", (100, 100, 100)),
        ("I", 100 * 257, "TIFF", (100, 100, 100)),
        ("F", 0.2, "TIFF", (51, 51, 51)),
        ("1", 1, "TIFF", (255, 255, 255)),
        ("CMYK", (0, 255, 255, 0), "JPEG", (255, 0, 0)),
        ("LAB", (255, 128, 128), "TIFF", (255, 255, 255)),
    ],
)
def test_modes_are_neither_clipped_nor_inverted(mode, colour, format, shown):
    assert np.abs(pixels(saved(Image.new(mode, (600, 600), colour), format)) - shown).max() <= 2


def test_an_icc_profile_is_applied():
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    red_is_blue = srgb.replace(b"rXYZ", b"????").replace(b"bXYZ", b"rXYZ").replace(b"????", b"bXYZ")
    assert np.abs(pixels(saved(Image.new("RGB", (9, 9), "red"), icc_profile=red_is_blue)) - (0, 0, 255)).max() <= 2


@pytest.mark.parametrize("format", ["GIF", "TIFF", "WEBP", "PNG", "MPO"])
def test_the_first_frame_is_used(format):
    first, second = Image.new("RGB", (16, 16), "red"), Image.new("RGB", (16, 16), "blue")
    assert np.abs(pixels(saved(first, format, save_all=True, append_images=[second])) - (255, 0, 0)).max() < 5


@pytest.mark.parametrize("format", ["JPEG", "BMP"])
@pytest.mark.parametrize(("size", "reduced"), [((2048, 1536), range(256, 513)), ((40, 30), [40]), ((1, 1), [1])])
def test_pictures_are_reduced_but_never_enlarged(format, size, reduced):
    decoded = decode(saved(photo(*size), format))
    assert (decoded.width, decoded.height) == size
    assert decoded.pixels.width in reduced


def test_strips_leave_no_seam():
    assert (pixels(saved(photo(2001, 1503), "BMP")) == photo(2001, 1503).reduce(6)).all()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("limit", [2_000_000, 5_000_000, 7_000_000])
@pytest.mark.parametrize("format", ["JPEG", "PNG", "TIFF", "GIF", "WEBP", "AVIF"])
def test_a_panorama_past_pillows_limit_is_read_and_the_limit_stays(format, limit, monkeypatch):
    file = saved(Image.new("L", (6000, 1000), 77), format)
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", limit)
    assert abs(pixels(file) - 77).max() <= 1
    assert limit == Image.MAX_IMAGE_PIXELS


def test_a_panorama_keeps_its_keywords_and_its_cause_of_failure(tmp_path, monkeypatch):
    Image.new("L", (6000, 1000)).save(path := tmp_path / "wide.jpg", xmp=b"<keywords/>")
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 2_000_000)
    assert read_blocks(path).xmp == b"<keywords/>"
    with pytest.raises(UnreadablePicture, match="truncated"):
        decode(path.read_bytes()[:5000])


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (b"", "empty"),
        (b"key,tags\n", "known format"),
        (b"%!PS-Adobe-3.0 EPSF-3.0\n%%BoundingBox: 0 0 9 9\n", "known format"),
        (b"\xff\xd8\xff\xe0", "cannot decode"),
        (b"\0\0\0\x18ftypheic", "cannot decode"),
        (png_header(20_000, 20_000), "300 megapixels"),
        (png_header(1, 2_000_000), "1,000,000 a side"),
        ("no/such/file.jpg", "No such file"),
        (".", "not a regular file"),
    ],
)
def test_a_refusal_names_its_cause(source, cause):
    with pytest.raises(UnreadablePicture, match=cause):
        decode(source)


def test_a_pipe_is_refused_without_waiting(tmp_path):
    os.mkfifo(tmp_path / "pipe.jpg")
    with pytest.raises(UnreadablePicture, match="not a regular file"):
        decode(tmp_path / "pipe.jpg")


@pytest.mark.parametrize("format", ["JPEG", "PNG", "GIF", "TIFF", "WEBP", "AVIF"])
def test_a_cut_off_file_is_refused(format):
    file = saved(photo(300, 200), format)
    with pytest.raises(UnreadablePicture, match="cannot decode"):
        decode(file[: len(file) * 2 // 3])


JPEG_KINDS = [{}, {"progressive": True}, {"restart_marker_blocks": 2}, {"optimize": True, "subsampling": 0}]


@pytest.mark.parametrize("options", JPEG_KINDS)
def test_a_jpeg_may_lack_its_end_marker_or_go_on_after_it(options, tmp_path):
    file = saved(photo(900, 700), "JPEG", **options)
    (tmp_path / "open.jpg").write_bytes(file[:-2])
    for source in (tmp_path / "open.jpg", file[:-1], file + b"a video \xff\xda"):
        assert decode(source) == decode(file)


@pytest.mark.parametrize("options", JPEG_KINDS)
def test_a_jpeg_that_lacks_more_is_refused(options):
    file = saved(photo(), "JPEG", **options)
    for end in range(100, len(file) - 10, 23):
        with pytest.raises(UnreadablePicture, match="cannot decode"):
            decode(file[:end])


@pytest.mark.parametrize("mode", ["RGBA", "LA", "P"])
def test_a_white_shape_on_a_clear_ground_keeps_its_shape(mode):
    logo = Image.new("RGBA", (90, 60))
    logo.paste("white", (10, 10, 40, 50))
    logo.paste("black", (50, 10, 80, 50))
    assert pixels(saved(logo.convert(mode)))[30, [5, 20, 60], 0].tolist() == [128, 255, 0]
    logo.paste("black", (8, 8, 42, 52))
    logo.paste("white", (10, 10, 40, 50))
    assert pixels(saved(logo.convert(mode)))[30, [5, 9, 20], 0].tolist() == [255, 0, 255]


def heic(image, **options):
    from pillow_heif import from_pillow

    from_pillow(image).save(file := io.BytesIO(), **options)
    return file.getvalue()


def test_a_heic_file_is_turned_upright_once():
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    decoded = decode(heic(photo().rotate(90, expand=True), exif=exif.tobytes()))
    assert (decoded.width, decoded.height, decoded.format) == (120, 80, "HEIF")
    assert np.abs(np.asarray(decoded.pixels, int) - photo()).mean() < 10


def test_without_its_package_a_heic_file_is_reported_and_the_rest_works(ps, tmp_path, monkeypatch):
    (tmp_path / "a.heic").write_bytes(heic(photo()))
    photo().save(tmp_path / "b.jpg")
    monkeypatch.setitem(sys.modules, "pillow_heif", None)
    assert ps.index(tmp_path).failed == {"a.heic": "a HEIC file needs the package pillow-heif; install it"}
    assert [hit.key for hit in ps.similar(image=tmp_path / "b.jpg", by="look", cutoff=None)] == ["b.jpg"]


@pytest.mark.filterwarnings("ignore::UserWarning")
@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.sampled_from(["JPEG", "PNG", "GIF", "TIFF", "WEBP"]), st.integers(0, 200), st.integers(0, 255))
def test_a_damaged_file_decodes_or_is_refused(format, place, byte):
    file = bytearray(saved(photo(40, 30), format))
    file[place] = byte
    try:
        assert decode(bytes(file)).pixels.mode == "RGB"
    except UnreadablePicture as error:
        assert "\n" not in str(error)


@needs_formats
def test_public_files_decode_the_same_on_threads():
    others = {".csv", ".xmp"}
    paths = [p for p in FORMATS.rglob("*.*") if p.suffix.lower() not in others and p.name != "cielab-dagams.tiff"]
    with ThreadPoolExecutor(4) as pool:
        assert [each.pixels.tobytes() for each in pool.map(decode, paths)] == [
            decode(path).pixels.tobytes() for path in paths
        ]
    assert len(paths) > 200


@needs_formats
def test_heic_is_read_without_changing_the_hosts_pillow():
    decoded = decode(FORMATS / "formats/IMG_5195.HEIC")
    assert decoded.height > decoded.width
    assert "HEIF" not in Image.OPEN
