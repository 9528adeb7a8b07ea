"""When, where and with what a picture was taken."""

import pytest

from tests.support.metadata import PIXELS, exif, iptc_segment, read, xmp

LISBON = {"GPSLatitude": (38, 42, 36), "GPSLatitudeRef": "N", "GPSLongitude": (9, 8, 24), "GPSLongitudeRef": "W"}


@pytest.mark.parametrize("extension", ["jpg", "png", "webp", "avif", "tif"])
def test_what_a_camera_writes(tmp_path, extension):
    block = exif(Make="Acme", Model="X100", DateTimeOriginal="2021:07:04 10:00:00", Rating=4, **LISBON)
    (tmp_path / "Trip" / "day 1").mkdir(parents=True)
    PIXELS.save(tmp_path / f"Trip/day 1/IMG_7.{extension}", exif=block)
    picture = read(tmp_path)
    assert picture.attributes == {
        "taken": "2021-07-04T10:00:00",
        "year": 2021,
        "camera": "Acme X100",
        "rating": 4,
        "lat": 38.71,
        "lon": -9.14,
        "folder": "Trip/day 1",
    }
    assert (picture.name, picture.tags) == ("Trip day 1 IMG_7 2021", ())


@pytest.mark.parametrize(
    ("blocks", "attributes"),
    [
        ({"exif": exif(DateTimeOriginal="0000:00:00 00:00:00", DateTime="2020:01:01 00:00:00", Rating=0)}, {}),
        ({"exif": exif(**LISBON | {"GPSLatitude": (0, 0, 0), "GPSLongitude": (0, 0, 0)})}, {}),
        ({"exif": exif(**LISBON | {"GPSLatitude": (91, 0, 0)})}, {}),
        ({"exif": exif(Make="NIKON CORPORATION", Model="NIKON D90")}, {"camera": "NIKON D90"}),
        (
            {
                "exif": exif(DateTimeOriginal="2021:12:31 23:30:00", OffsetTimeOriginal="-05:00"),
                "extra": iptc_segment((55, b"20211231")),
            },
            {"taken": "2021-12-31T23:30:00-05:00", "year": 2021},
        ),
        (
            {"extra": iptc_segment((55, b"19990102"), (60, b"030405+0100"))},
            {"taken": "1999-01-02T03:04:05+01:00", "year": 1999},
        ),
        (
            {"xmp": xmp("", 'photoshop:DateCreated="1950"'), "exif": exif(DateTimeDigitized="2020:01:01 00:00:00")},
            {"year": 1950},
        ),
        (
            {"xmp": xmp("<xmp:Rating>5</xmp:Rating>", 'exif:GPSLatitude="33,51.6S" exif:GPSLongitude="151,12,36E"')},
            {"rating": 5, "lat": -33.86, "lon": 151.21},
        ),
    ],
)
def test_only_what_is_sound_becomes_an_attribute(tmp_path, blocks, attributes):
    PIXELS.save(tmp_path / "a.jpg", **blocks)
    assert read(tmp_path).attributes == attributes
