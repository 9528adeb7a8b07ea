import os

import pytest

from picsearch.errors import InputError
from picsearch.ingest.readers.folder import walk


def make(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()


def walked(folder):
    failed = {}
    return sorted(file.key for file in walk(str(folder), failed)), failed


def test_all_but_pictures_is_passed_over(tmp_path):
    pictures = ["B.JPG", "a b.Png", "a.HEIC", "a/z.webp", "a0.tif", "x.jpg/é.avif"]
    make(tmp_path, *pictures, ".hidden.jpg", ".git/a.jpg", "a/@eaDir/z.jpg", "#recycle/a.jpg", "a.mov", "a.txt")
    os.mkfifo(tmp_path / "pipe.jpg")
    assert walked(tmp_path) == (pictures, {})


def test_sidecars_in_any_letter_case(tmp_path):
    make(tmp_path, "a.1.JPG", "a.1.jpg.xmp", "A.1.XMP", "a.xmp")
    [file] = walk(str(tmp_path), {})
    assert (file.path, *file.sidecars) == tuple(f"{tmp_path}/{name}" for name in ("a.1.JPG", "a.1.jpg.xmp", "A.1.XMP"))


def test_links_are_followed_once(tmp_path):
    make(tmp_path, "photos/real/a.jpg", "drive/b.jpg", "beside.jpg")
    links = {"alias": "real", "real/loop": "..", "up": "..", "self.jpg": "self.jpg", "out": "../drive"}
    for name, target in links.items():
        (tmp_path / "photos" / name).symlink_to(target)
    (tmp_path / "drive/again").symlink_to(".")
    assert walked(tmp_path / "photos") == (["out/b.jpg", "real/a.jpg"], {})


def test_what_cannot_be_walked_is_reported(tmp_path, monkeypatch):
    make(tmp_path, os.fsdecode(b"caf\xe9.jpg"), "locked/a.jpg", "z.jpg")
    (tmp_path / "drive").symlink_to("unmounted")
    scandir = os.scandir

    def refuse_locked(path):  # a file mode would not stop root
        if path.endswith("locked/"):
            raise PermissionError(13, "Permission denied")
        return scandir(path)

    monkeypatch.setattr(os, "scandir", refuse_locked)
    keys, failed = walked(tmp_path)
    assert keys == ["z.jpg"]
    assert failed.keys() == {"caf\\xe9.jpg", "locked/", "drive"}
    assert "not UTF-8" in failed["caf\\xe9.jpg"]
    assert "Permission denied" in failed["locked/"]


def test_a_missing_folder_is_refused(tmp_path):
    with pytest.raises(InputError, match="No such file"):
        walked(tmp_path / "none")
