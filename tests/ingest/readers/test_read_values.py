"""Numbers and dates in the columns of a table."""

from datetime import date
from decimal import Decimal

import pytest
from babel.dates import format_date
from babel.numbers import format_decimal
from hypothesis import given
from hypothesis import strategies as st

from picsearch.errors import InputError
from picsearch.ingest.readers.manifest import read_manifest
from picsearch.ingest.readers.options import Options


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("values") / "m.csv"

    def read(text, **options):
        path.write_text(text)
        return read_manifest(path, Options(**options))

    return read


def column(read, cells, delimiter=";", **options):
    rows = "".join(f'k{row}{delimiter}"{cell}"\n' for row, cell in enumerate(cells))
    return [picture.attributes.get("n") for picture in read(f"key{delimiter}n\n{rows}", **options)]


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1", "-2.50", "0", "", "n/a"], [1, -2.5, 0, None, None]),
        (["12,5", "1.200,5", "1.200"], [12.5, 1200.5, 1200]),
        (["1,200", "1,234.75"], [1200, 1234.75]),
        (["12,34,567", "1,000"], [1234567, 1000]),
        (["1 200,5", "1\u202f000", "7"], [1200.5, 1000, 7]),
        (["1'200.50", "0.125"], [1200.5, 0.125]),
        (["$12", "-$1,200.50", "($3)", "4"], [12, -1200.5, -3, 4]),
        (["12,50 €", "3- €"], [12.5, -3]),
        (["15.00 USD", "\u22122.5 USD"], [15, -2.5]),
        (["1.25E+01", "1e-05", "１２"], [12.5, 0.00001, 12]),
        (["31.01.2024", "02.11.2021 10:05"], ["2024-01-31", "2021-11-02T10:05:00"]),
        (["1/31/24 3:04 PM", "2/1/68"], ["2024-01-31T15:04:00", "1968-02-01"]),
        (
            ["3 Jan 2024", "March 4th, 2021", "05-Jun-19", "2024/1/2"],
            ["2024-01-03", "2021-03-04", "2019-06-05", "2024-01-02"],
        ),
        (["2021:07:04 10:00:00+02:00", "0000:00:00 00:00:00"], ["2021-07-04T10:00:00+02:00", None]),
        (["2020-03-14 10:00:00", "2020-03-14T10:00Z"], ["2020-03-14T10:00:00", "2020-03-14T10:00Z"]),
        *((["1", code], None) for code in ["007", "1e5", "+49", "1" * 30, "555 123 456", "1,2,3"]),
        *(([code], None) for code in ["1.2.10", "12-05-33", "NA", "May", "10:30"]),
        (["$1", "€2"], None),
        (["13/01/2024", "01/13/2024"], None),
    ],
)
def test_a_column_is_read_as_people_write_it(read, cells, values):
    assert column(read, cells) == (values or cells)


@pytest.mark.parametrize(
    ("cell", "american", "german"),
    [("1.200", 1.2, 1200), ("1,200", 1200, 1.2), ("01/02/2024", "2024-01-02", "2024-02-01")],
)
def test_a_column_with_two_readings_is_refused_until_the_caller_chooses(read, cell, american, german):
    with pytest.raises(InputError, match=rf"line 3: in the column 'n', '{cell}' may be .* or .*`locale`"):
        column(read, ["", cell])
    assert column(read, [cell], locale="en-US") == [american]
    assert column(read, [cell], locale="de") == [german]
    assert column(read, [cell], columns={"N": "verbatim"}) == [cell]


def test_between_commas_a_point_is_decimal(read):
    assert column(read, ["38.712", "7"], delimiter=",") == [38.712, 7]
    assert column(read, ["38.712", "7"], delimiter=",", locale="de") == [38712, 7]


@given(
    st.sampled_from(["en_US", "en_GB", "en_IN", "de", "de_CH", "fr", "pt_BR", "sv"]),
    st.lists(st.integers(-(10**10), 10**10).map(lambda number: Decimal(number) / 1000), min_size=1, max_size=3),
    st.lists(st.dates(date(1900, 1, 1), date(2099, 1, 1)), min_size=1, max_size=3),
)
def test_a_column_is_read_right_or_refused(read, locale, numbers, days):
    order = "M/d/y" if locale == "en_US" else "dd.MM.y"
    for cells, values in [
        ([format_decimal(number, locale=locale) for number in numbers], list(map(float, numbers))),
        ([format_date(day, order) for day in days], list(map(date.isoformat, days))),
    ]:
        try:
            assert column(read, cells) == values
        except InputError:
            assert column(read, cells, locale=locale) == values


@pytest.mark.parametrize("cell", ["c. 1900", "12%", "31/31/2024"])
def test_numbers_that_stay_text_are_told(read, caplog, cell):
    read("key;code;day;year;word\na;007;2020-03-14;1999;one\nb;12;2020-03-15;n/a;2\n")
    assert not caplog.messages
    assert column(read, ["1999", cell, "2001"])[1] == cell
    assert f"line 3: {cell!r} makes the column 'n' text" in caplog.text


def test_a_date_that_has_lost_its_format_is_told(read, caplog):
    read("key,date taken\na,45322\n")
    assert "line 2: '45322' makes the column 'date_taken' numbers" in caplog.text


def test_json_has_dates_as_text_and_its_other_texts_stay(read, caplog):
    [picture] = read('{"key": "a", "day": "31/01/2024", "code": "12", "price": "12.50"}')
    assert picture.attributes == {"day": "2024-01-31", "code": "12", "price": "12.50"}
    assert ["'12.50' makes the column 'price' text" in message for message in caplog.messages] == [True]


@pytest.mark.parametrize("last", ["Total;;1.213,0;", "SUMME:;2;1.213,0;", ";Grand total;1.213,0;\nAverage;;606,5;"])
def test_a_total_is_no_picture(read, last):
    pictures = read(f"key;tags;price;taken\n1;owl;12,5;31.01.2024\n2;boat;1.200,5;02.11.2021\n{last}\n")
    assert [picture.attributes for picture in pictures] == [
        {"price": 12.5, "taken": "2024-01-31"},
        {"price": 1200.5, "taken": "2021-11-02"},
    ]
    assert len(read("key,tags\na,owl\ntotal,eclipse\n")) == len(read("key,tags\na,owl\n2,total\n")) == 2
