import csv
import gzip
import io
import json
import subprocess
import sys
import zipfile
from datetime import date, datetime
from decimal import Decimal
from uuid import UUID

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from picsearch.errors import InputError
from picsearch.ingest.readers.manifest import read_manifest, read_rows
from picsearch.ingest.readers.options import Options
from picsearch.ingest.readers.table import read_table
from picsearch.picture import Picture

CLEAN = 'key,title,tags,year\n007,Café,"iden, rosalind;owl",1999\n008,,dog,\n'
PICTURES = [Picture("007", ("iden, rosalind", "owl"), "Café", attributes={"year": 1999}), Picture("008", ("dog",))]


@pytest.fixture
def read(tmp_path):
    def read(content, name="m.csv", **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_manifest(tmp_path / name, Options(**options))

    return read


def rewritten(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(csv.reader(io.StringIO(rows)) if isinstance(rows, str) else rows)
    return text.getvalue()


def saved(book):
    data = io.BytesIO()
    book.save(data)
    return data.getvalue()


def workbook(*sheets):
    book = openpyxl.Workbook(write_only=True)
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    return saved(book)


XLSX = workbook(
    [["Read me first"]],
    [
        ["Our pictures"],
        [],
        ["Key", "Title", "Tags", "Year"],
        ["007", "Café", "iden, rosalind;owl", 1999],
        ["008", "", "dog"],
    ],
)
JSON_LINES = (
    '{"key": "007", "title": "Café", "tags": ["iden, rosalind", "owl"], "year": 1999}\n\n'
    '{"ID": "008", "title": null, "keywords": "dog", "year": NaN}\n'
)
SAME = {
    "clean": CLEAN,
    **{name: CLEAN.encode(name) for name in ["utf-8-sig", "utf-16", "utf-16-le", "utf-32"]},
    "semicolons": rewritten(CLEAN, delimiter=";"),
    "tabs": rewritten(CLEAN, delimiter="\t"),
    "all quoted": rewritten(CLEAN, quoting=csv.QUOTE_ALL),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "header": CLEAN.replace("key,title,tags,year", " Picture ID , TITLE,Key words, Year "),
    "title": 'The "best, of 2020\nFile,export.csv\n\n' + CLEAN,
    "empty rows": CLEAN.replace("\n", "\n\n, ,,\n"),
    "trailing delimiters": CLEAN.replace("\n", ",,\n"),
    "header repeated": CLEAN + CLEAN,
    "bars": CLEAN.replace(";", " | "),
    "pandas": ",key,title,tags,year\n0,007,Café,\"['iden, rosalind', 'owl']\",1999\n1,008,,['dog'],NaN\n",
    "links": 'picture,tag,title,year\n007,"iden, rosalind",Café,1999\n008,dog,,\n007,owl,,1999\n008,,,\n',
    "gzip": gzip.compress(CLEAN.encode()),
    "json lines": JSON_LINES,
    "gzipped json lines": gzip.compress(JSON_LINES.encode("utf-8-sig")),
    "json": json.dumps([json.loads(line) for line in JSON_LINES.split("\n\n")], indent=1),
    "xlsx": XLSX,
    "gzipped xlsx": gzip.compress(XLSX),
}


@pytest.mark.parametrize("form", SAME)
def test_every_form_gives_the_same_pictures(read, form):
    assert read(SAME[form]) == PICTURES


@pytest.mark.parametrize(
    ("encoding", "word"),
    [("cp1252", "café"), ("cp1251", "кошка"), ("cp1250", "Plzeň"), ("mac-roman", "café"), ("cp932", "東京のさくら")],
)
def test_a_code_page_must_be_named(read, encoding, word):
    content = f"key,title\na,tree\nb,{word}\n".encode(encoding)
    with pytest.raises(InputError, match=r"line 3: is not text in UTF-8.*`encoding`"):
        read(content)
    assert read(content, encoding=encoding)[1].title == word


@pytest.mark.parametrize("options", [{"encoding": "runes"}, {"encoding": "hex"}, {"locale": "xx"}, {"columns": ["a"]}])
def test_a_bad_option_is_refused(read, options):
    with pytest.raises(InputError, match=next(iter(options))):
        read(CLEAN, **options)


@pytest.mark.parametrize(
    ("cells", "separator", "tags"),
    [
        (["a, b", "c"], None, [("a", "b"), ("c",)]),
        (["a, b", "c;d;"], None, [("a, b",), ("c", "d")]),
        (["a, b", "c|d"], None, [("a, b",), ("c", "d")]),
        (["a;b/c", "d|e"], "/", [("a;b", "c"), ("d|e",)]),
        (["['a b' 'c']", '["\\u732b", 2020]', "[1920]"], None, [("a b", "c"), ("猫", "2020"), ("[1920]",)]),
        (["[untitled]", '["a;b"]', "[]"], None, [("[untitled]",), ("a;b",), ()]),
    ],
)
def test_tag_separator(read, cells, separator, tags):
    pictures = read(rewritten([("key", "tags"), *enumerate(cells)]), separator=separator)
    assert [picture.tags for picture in pictures] == tags


def test_paths_are_keys_and_count_from_the_manifest(read, tmp_path):
    pictures = read("file\nsub/a.jpg\nsub\\b.jpg\n/c.jpg\nhttps://example.org/d.jpg\n")
    assert pictures == [
        Picture("sub/a.jpg", image=str(tmp_path / "sub/a.jpg")),
        Picture("sub\\b.jpg", image=str(tmp_path / "sub/b.jpg")),
        Picture("/c.jpg", image="/c.jpg"),
        Picture("https://example.org/d.jpg", attributes={"file": "https://example.org/d.jpg"}),
    ]
    assert "give a `storage`" in pictures.failed["https://example.org/d.jpg"]


def test_json_lines_carry_attributes_and_embeddings(read):
    line = '{"id": 7, "tags": ["a;b", 2020], "attributes": {"x": [1, NaN]}, "ownerId": 0, "embedding": [1, 0.5]}'
    assert read(line) == [Picture("7", ("a;b", "2020"), attributes={"x": [1, None], "ownerId": 0}, embedding=[1, 0.5])]


def test_xlsx_cells_read_as_they_are_shown(read):
    book = openpyxl.Workbook()
    book.active.append(["key", "tags", "taken"])
    book.active.append([7, 1984.0, datetime(2020, 3, 14)])
    book.active["A2"].number_format = "000"
    assert read(saved(book)) == [Picture("007", ("1984",), attributes={"taken": "2020-03-14"})]


def zip_bomb():
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", bytes(2**25 + 1))
    return data.getvalue()


def sparse_workbook():
    book = openpyxl.Workbook()
    book.active["XFD9999"] = "x"
    return saved(book)


REFUSED = [
    ("key,tags\na,x\n\na,y\n", "line 4: the key 'a' is repeated with a change of tags"),
    ("key,tag,title\na,x,One\na,y,Two\n", "line 3: the key 'a' is repeated with a change of title"),
    ('key,tags\na,"x\ny"\n,z\n', "line 4: the key is missing"),
    ("Title\nkey,tags\na,x,y\n", "line 3: expected 2 cells as in the header, found 3"),
    ("key,title,tags\na,x\n", "line 2: expected 3 cells as in the header, found 2"),
    ('key,tags\na,"x\nb,y\n', "line 2: a quote is misplaced or not closed"),
    ("key,tags\na," + "x" * 200_000, "line 2: a cell is longer than 131,072"),
    ("key,tags,Tags\n", "line 1: two columns are named 'tags'"),
    ("key,tags\na,x\0y\n", "line 2: holds a NUL"),
    ("a,sea\nb,image\nc,sky\n", "no column named key or path"),
    ("", "no column named key or path"),
    (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "not text"),
    (gzip.compress(CLEAN.encode())[:-9], "cut off"),
    (gzip.compress(bytes(2**25 + 1)), "limit of 32 MiB"),
    (zip_bomb(), "more than 32 MiB"),
    (sparse_workbook(), "more than 20,000,000 cells"),
    (XLSX[:-50], "cannot be read as xlsx"),
    (workbook([["key"], ["a"]], [["key"], ["b"]]), "both hold a table"),
    (workbook([["key", "tags"], [], [None, "x"]]), "row 3: the key is missing"),
    ('{"key": "a"}\n{"key": "b"', "line 2: bad JSON"),
    ('[{"key": "a"},\n{"key": "b"', "line 2: bad JSON"),
    ('[{"key": "a"}, 1]', "item 2: is not a JSON object"),
    ('id,tags\n1,"river, mill"\n2,"river, boat"\n3,"Places|Norway, fjord"\n', "line 4: .*`separator`"),
    ('{"key": "a"}\n[1]', "line 2: is not a JSON object"),
    ('{"key": "a", "tags": ["\\u0000"]}', "line 1: a text holds NUL"),
    ('{"key": "a", "x": "\\ud800"}', "line 1: a text holds NUL or half a surrogate"),
    ('{"key": ["a"]}', "line 1: expected text"),
    ('{"key": "a", "attributes": [1]}', "line 1: expected a JSON object"),
    ('{"key": "a", "embedding": [NaN]}', "line 1: expected a list of finite numbers"),
    ('{"key": "a", "x": ' + "[" * 40 + "]" * 40 + "}", "line 1: a value is nested more than 32"),
    ('{"key": "a", "x": ' + "[" * 100_000, "line 1: bad JSON"),
]


@pytest.mark.parametrize(("content", "message"), REFUSED, ids=[message for _, message in REFUSED])
def test_refusals_name_the_file_the_line_and_the_cause(read, content, message):
    with pytest.raises(InputError, match=rf"m\.csv.*{message}") as error:
        read(content)
    assert "\n" not in str(error.value)


def test_a_missing_file_is_refused(tmp_path):
    with pytest.raises(InputError, match="No such file"):
        read_manifest(tmp_path / "none.csv")


TEXT = (
    st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0"), min_size=1).map(str.strip).filter(bool)
)


@settings(derandomize=True, deadline=None)
@given(st.dictionaries(TEXT, st.lists(TEXT, min_size=1, max_size=3), min_size=1, max_size=4), st.sampled_from(",;\t"))
def test_any_text_comes_back_as_written(tmp_path_factory, tags, delimiter):
    path = tmp_path_factory.getbasetemp() / "any-text"
    links = [("picture", "tag"), *((key, tag) for key in tags for tag in tags[key])]
    lines = "\n".join(json.dumps({"key": key, "tags": tags[key]}, ensure_ascii=False) for key in tags)
    for text in rewritten(links, delimiter=delimiter), lines:
        path.write_bytes(text.encode())
        assert read_manifest(path) == [Picture(key, tuple(tags[key])) for key in tags]


def test_rows_of_a_query():
    rows = [(7, ["a, b", None], date(2020, 3, 14), Decimal("2.5")), (UUID(int=1), None, None, Decimal("NaN"))]
    assert read_rows(["id", "tags", "taken", "price"], rows) == [
        Picture("7", ("a, b",), attributes={"taken": "2020-03-14", "price": 2.5}),
        Picture(str(UUID(int=1))),
    ]
    assert read_rows(["key"], []) == []
    with pytest.raises(InputError, match="row 2: the key is missing"):
        read_rows(["key"], [(1,), (None,)])
    with pytest.raises(InputError, match="no column named key"):
        read_rows(["name"], [])


def test_other_tables_are_read_the_same_way(tmp_path):
    (tmp_path / "labels.csv").write_text("Key;Class\n007;3\n")
    table = read_table(tmp_path / "labels.csv", {"key": ["key"], "label": ["label", "class"]}, [["key"], ["label"]])
    assert (table.filled("key"), table.filled("label"), table.texts("grade")) == (["007"], ["3"], [""])


def test_importing_the_reader_loads_no_heavy_library():
    code = "import sys, picsearch.ingest.readers.manifest; print({'numpy', 'PIL', 'openpyxl'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
