import pytest

from picsearch.errors import InputError
from picsearch.ingest.readers.inria import is_inria, read_inria, read_inria_labels
from picsearch.picture import Picture

FIRST, SECOND, THIRD = (f"images/query_3_document_{number}_imagethumb.jpg" for number in range(3))
TEXT = "<before>Paris,\n France</before><after/><ptitle>Tour &amp; café</ptitle><alt>At night</alt>"


@pytest.mark.parametrize(
    "xml",
    [
        f"<documentmeta><concept>eiffel tower</concept><rank>4</rank>{TEXT}</documentmeta>",
        f'<documentmeta concept="eiffel tower" rank="4">{TEXT}</documentmeta>',
    ],
)
def test_pictures_have_text_and_attributes(tmp_path, xml):
    assert not is_inria(tmp_path)
    (tmp_path / "images").mkdir()
    (tmp_path / "metadata").mkdir()
    (tmp_path / FIRST).touch()
    (tmp_path / THIRD).touch()
    (tmp_path / "metadata/query_3_document_0_textmeta.xml").write_bytes(xml.encode("latin-1"))
    (tmp_path / "metadata/query_3_document_1_textmeta.xml").write_text("<documentmeta>")
    failed = {}
    assert is_inria(tmp_path)
    assert read_inria(tmp_path, failed, "latin-1") == [
        Picture(
            FIRST,
            (),
            "Tour & café",
            "At night\nParis, France",
            tmp_path / FIRST,
            {"concept": "eiffel tower", "rank": 4},
        ),
        Picture(SECOND),
        Picture(THIRD, image=tmp_path / THIRD),
    ]
    assert list(failed) == [SECOND]


def test_labels(tmp_path):
    (tmp_path / "labels.txt").write_text("3 0 1\n\n3\t1\t0\n")
    assert read_inria_labels(tmp_path) == [(FIRST, "3", 1), (SECOND, "3", 0)]
    (tmp_path / "labels.txt").write_text("3 0 1\n3 1\n")
    with pytest.raises(InputError, match="line 2"):
        read_inria_labels(tmp_path)
