"""What the explorer serves, and to whom."""

import io
import socket
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from PIL import ExifTags, Image

import picsearch
from picsearch.explorer import serve
from picsearch.explorer.uploads import MAX_REQUEST_BYTES
from tests.explorer.pages import AWKWARD, Visitor


def thumbnails(visitor):
    return [source for source in visitor.open("/").all("src") if source.startswith("/thumbnail")]


@pytest.mark.parametrize("path", ["/", "/static/base.css", "/thumbnail?key=a", "/nowhere"])
def test_other_host_names_are_refused(sample, path):
    http = Visitor(sample).http
    for host in ("example.test", "localhost.example.test:8765", "127.0.0.1.example.test"):
        assert http.get(path, headers={"Host": host}).status_code == 400
    with http.get(path, headers={"Host": "127.0.0.1:8765"}) as response:
        assert response.status_code in (200, 404)
        assert "default-src 'none'" in response.headers["Content-Security-Policy"]


def test_writes_come_only_from_its_own_pages(awkward):
    http, pair = Visitor(awkward).http, {"key": AWKWARD[0], "other": AWKWARD[1]}
    for headers in ({}, {"Origin": "null"}, {"Origin": "http://example.test"}, {"Origin": "http://localhost:81"}):
        for path in ("/duplicates/mark", "/marks/unmark", "/upload"):
            assert http.post(path, query_string=pair, headers=headers).status_code == 403
    assert http.get("/duplicates/mark", query_string=pair).status_code == 405
    assert len(awkward.duplicates()) == 1


def test_a_thumbnail_is_small_upright_and_without_metadata(ps, tmp_path):
    exif = Image.Exif()
    exif.update({ExifTags.Base.Orientation: 6, ExifTags.Base.Artist: "secret"})
    Image.new("RGB", (3000, 1000), "teal").save(tmp_path / "a.jpg", exif=exif, comment="secret")
    ps.index(tmp_path)
    visitor = Visitor(ps)
    response = visitor.http.get(thumbnails(visitor)[0])
    assert Image.open(io.BytesIO(response.data)).size == (240, 720)
    assert b"secret" not in response.data
    assert response.cache_control.private and response.cache_control.max_age


def test_only_indexed_pictures_have_thumbnails(awkward):
    visitor, file = Visitor(awkward), Path(awkward.get(AWKWARD[0]).image)
    for key in (str(file), file.name, "plain"):
        assert visitor.open("/thumbnail", key=key).status == 404
    before = thumbnails(visitor)
    file.write_text("no longer a picture")
    assert thumbnails(visitor)[0] != before[0]
    page = visitor.open(before[0])
    assert (page.status, "no longer a picture" in page.text) == (404, False)
    file.unlink()
    assert thumbnails(visitor) == before[1:]


def test_it_listens_on_loopback_and_refuses_a_large_upload_unread(sample_address):
    address = urlsplit(sample_address)
    assert address.hostname == "127.0.0.1"
    with closing(HTTPConnection(address.netloc, timeout=30)) as connection:
        connection.request("POST", "/upload", headers={"Content-Length": str(MAX_REQUEST_BYTES + 1)})
        assert connection.getresponse().status == 413


def test_a_busy_port_is_one_clear_error(ps):
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(picsearch.Error, match=r"in use.*--port"):
        serve(ps, taken.getsockname()[1], False)


def test_a_database_that_is_not_ready_says_so(blank_url):
    with picsearch.connect(blank_url) as client:
        with pytest.raises(picsearch.DatabaseError, match="db upgrade"):
            serve(client, 0, False)
        page = Visitor(client).open("/")
        assert (page.status, "db upgrade" in page.text) == (503, True)
