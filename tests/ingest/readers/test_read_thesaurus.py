import pytest

from picsearch.errors import InputError
from picsearch.ingest.readers.thesaurus import read_thesaurus

# A sense's words, its lexicographer file, and the place of its parent in this list.
SENSES = [
    ("entity", 3, None),
    ("matter", 3, 0),
    ("object", 3, 1),
    ("whole", 3, 2),
    ("animal", 3, 3),
    ("feline", 5, 4),
    ("big_cat", 5, 5),
    ("person", 3, 3),
    ("tiger", 18, 7),
    ("tiger", 5, 6),
]
LINE = 100


@pytest.mark.parametrize("header", ["broader,narrower", "Hypernym,Hyponym", "parent,child"])
def test_table(tmp_path, header):
    (tmp_path / "t.csv").write_text(f"{header}\n,animal\nanimal,bird\nbird,barn owl\n")
    assert list(read_thesaurus(tmp_path / "t.csv")) == [("animal", "bird"), ("bird", "barn owl")]


def test_a_table_needs_both_columns(tmp_path):
    (tmp_path / "t.csv").write_text("broader,word\nbird,owl\n")
    with pytest.raises(InputError, match="no column named narrower"):
        read_thesaurus(tmp_path / "t.csv")


def test_wordnet_gives_the_sense_that_pictures_show(tmp_path):
    for kind in ("noun", "verb", "adj", "adv"):
        for name in (f"data.{kind}", f"index.{kind}", f"{kind}.exc"):
            (tmp_path / name).touch()
    data, offsets = [], {}
    for place, (word, file, parent) in enumerate(SENSES):
        pointers = "000" if parent is None else f"001 @ {parent * LINE:08} n 0000"
        data.append(f"{place * LINE:08} {file:02} n 01 {word} 0 {pointers} | gloss".ljust(LINE - 1) + "\n")
        offsets.setdefault(word, []).append(f"{place * LINE:08}")
    index = (f"{word} n {len(at)} 0 {len(at)} 0 {' '.join(at)}\n" for word, at in offsets.items())
    (tmp_path / "data.noun").write_text("".join(data))
    (tmp_path / "index.noun").write_text("".join(index))
    (tmp_path / "cntlist.rev").write_text("animal%1:03:00:: 1 67\ntiger%1:18:00:: 1 1\n")
    assert list(read_thesaurus(tmp_path)) == [
        ("animal", "big cat"),
        ("animal", "feline"),
        ("animal", "tiger"),
        ("big cat", "tiger"),
        ("feline", "big cat"),
    ]


def test_another_folder_is_refused(tmp_path):
    with pytest.raises(InputError, match="cannot be read as WordNet"):
        read_thesaurus(tmp_path)
