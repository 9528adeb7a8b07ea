"""Files in object storage: fsspec's store in memory, and a web server on loopback."""

import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import fsspec
import pytest

from picsearch import InputError, NotFound, Picture, Report
from picsearch.storage import exists, fetch
from tests.support.queries import keys, png


@pytest.fixture
def memory():
    store = fsspec.filesystem("memory")
    store.pipe({"/bucket/photos/a.png": png(1), "/bucket/photos/trip/b.png": png(1), "/bucket/secret.png": png(2)})
    yield store
    store.rm("/bucket", recursive=True)


@pytest.fixture
def web(tmp_path):
    """A server's address, and the paths that it has been asked for. /photos/away.png redirects to /secret.png."""
    pytest.importorskip("aiohttp")
    asked = []

    class Handler(SimpleHTTPRequestHandler):
        def send_head(self):
            asked.append(self.path)
            if self.path != "/photos/away.png":
                return super().send_head()
            self.send_response(302)
            self.send_header("Location", "/secret.png")
            self.send_header("Content-Length", "0")
            return self.end_headers()

        def log_message(self, *_):
            pass

    (tmp_path / "www/photos").mkdir(parents=True)
    for name in "photos/a b#1.png", "photos/b.png", "secret.png":
        (tmp_path / "www" / name).write_bytes(png(1))
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=tmp_path / "www")) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield f"http://127.0.0.1:{server.server_port}", asked
        server.shutdown()


def manifest(tmp_path, *paths):
    rows = "".join(f"{key},{path},owl\n" for key, path in enumerate(paths))
    (tmp_path / "m.csv").write_text("key,path,tags\n" + rows)
    return tmp_path / "m.csv"


def test_a_manifests_paths_count_from_the_storage(ps, memory, decoded, tmp_path):
    source = manifest(tmp_path, "a.png", "memory://bucket/photos/trip/b.png", "gone.png")
    index = partial(ps.index, source, storage="memory://bucket/photos")
    assert "no such file" in index().failed["2"]
    assert ps.get("0").image == "memory://bucket/photos/a.png"
    assert keys(ps.similar("0", by="look", limit=1)) == ["1"]
    memory.pipe("/bucket/photos/a.png", png(3))
    decoded.clear()
    assert index(remove_missing=True) == Report(0, 1, 1, 1, {})
    assert decoded == [png(3)]


def test_a_query_in_the_storage(ps, memory):
    assert ps.sync("SELECT 'k' AS key, 'a.png' AS path", storage="memory://bucket/photos/") == Report(1, 0, 0, 0, {})
    assert fetch(ps.get("k").image) == png(1)


def test_a_folder_in_the_storage(ps, memory, decoded):
    memory.pipe("/bucket/photos/a.png.txt", b"owl")
    assert ps.index("photos", storage="memory://bucket") == Report(2, 0, 0, 0, {})
    assert ps.get("a.png").tags == ["owl"]
    memory.mv("/bucket/photos/trip/b.png", "/bucket/photos/c.png")
    decoded.clear()
    assert ps.index(".", storage="memory://bucket/photos") == Report(0, 0, 1, 0, {}, moved=1)
    assert not decoded
    with pytest.raises(InputError, match="outside"):
        ps.index("..", storage="memory://bucket/photos")


def test_a_url_is_reported_and_not_fetched_without_a_storage(ps, web, tmp_path):
    address, asked = web
    report = ps.index(manifest(tmp_path, f"{address}/secret.png", "memory://bucket/secret.png"))
    assert [("`storage`" in cause) for cause in report.failed.values()] == [True, True]
    assert (ps.get("0").image, ps.get("0").tags, asked) == (None, ["owl"], [])
    with pytest.raises(InputError, match="`storage`"):
        ps.index(f"{address}/photos")
    with pytest.raises(InputError, match="not fetched"):
        ps.add([Picture("k", image=f"{address}/secret.png")])
    assert not asked


def test_no_path_leads_outside_a_web_storage(ps, web, tmp_path):
    address, asked = web
    outside = [
        *("../secret.png", "x/../../secret.png", "..\\secret.png", "/secret.png", "%2e%2e/secret.png", "away.png"),
        *(f"{address}/{path}" for path in ("secret.png", "photos/../secret.png", "photos/%2E%2E/secret.png")),
        *(f"b.png::{address}/secret.png", f"{address}/photos2/b.png", str(tmp_path / "www/secret.png")),
    ]
    source = manifest(tmp_path, "a b#1.png", f"{address}/photos/b.png?v=7", *outside)
    assert ps.index(source, storage=f"{address}/photos").failed.keys() == set(map(str, range(2, 2 + len(outside))))
    assert all(path.startswith("/photos/") and ".." not in path for path in asked)
    assert keys(ps.similar("0", by="look", limit=1)) == ["1"]
    assert [exists(f"{address}/photos/{name}") for name in ("b.png", "c.png")] == [True, False]


def test_no_path_leads_outside_a_folder_that_is_the_storage(ps, tmp_path):
    (tmp_path / "media").mkdir()
    for name in "secret.png", "media/a.png":
        (tmp_path / name).write_bytes(png(1))
    (tmp_path / "media/link.png").symlink_to("../secret.png")
    source = manifest(tmp_path, "a.png", "../secret.png", "link.png", tmp_path / "secret.png")
    assert list(ps.index(source, storage=(tmp_path / "media").as_uri()).failed) == ["1", "2", "3"]
    assert list(ps.index(".", storage=tmp_path / "media").failed) == ["link.png"]
    with pytest.raises(NotFound):
        ps.get("link.png")


def test_a_store_that_does_not_answer_has_no_missing_files():
    pytest.importorskip("aiohttp")
    with ThreadingHTTPServer(("127.0.0.1", 0), SimpleHTTPRequestHandler, bind_and_activate=False) as silent:
        silent.server_bind()
        assert exists(f"http://127.0.0.1:{silent.server_port}/a.png") is None


@pytest.mark.parametrize("storage", ["", "no/folder", "runes://bucket", "memory://me:secret@bucket"])
def test_a_bad_storage_is_refused(ps, tmp_path, storage):
    with pytest.raises(InputError, match="storage"):
        ps.index(manifest(tmp_path, "a.png"), storage=storage)
