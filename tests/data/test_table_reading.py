"""One small table, saved in every way that people save it, has to read the same."""

import datetime
import random

import numpy as np
import openpyxl
import pytest
from numpy.testing import assert_array_equal

from nnviz import InputError
from nnviz.data.tables import layout, reading
from nnviz.data.tables.reading import read_table, typed_table
from nnviz.data.tables.table import count_labels

HEADER = ["área", "rooms", "kind", "price"]
ROWS = [
    [61.5, 2, "flat", 1250.5],
    [80.25, 3, "house", 2100],
    [None, 1, "flat", 980.75],
    [120, 5, "house", 13400.1],
    [45.125, 2, "café", -700],
    [99.5, 4, None, 1999.99],
    [70, 3, "flat", 1500],
    [52.5, 2, "café", 1100],
]


def cells(number=str, gap="", label=str):
    def spell(x):
        return gap if x is None else label(x) if isinstance(x, str) else number(x)

    return [HEADER, *([spell(x) for x in row] for row in ROWS)]


def joined(rows, delimiter=","):
    def quoted(cell):
        return f'"{cell}"' if delimiter in cell else cell

    return "".join(delimiter.join(map(quoted, row)) + "\n" for row in rows)


def aligned(rows, how="<"):
    return "".join("".join(f"{cell:{how}12}" for cell in row) + "\n" for row in rows)


def european(x):
    return f"{x:,}".translate(str.maketrans(",.", ".,"))


def comma(x):
    return str(x).replace(".", ",")


CLEAN = joined(cells())
HEAD, BODY = CLEAN.split("\n", 1)
TEXTS = {
    "clean": CLEAN,
    "semicolons": joined(cells(), ";"),
    "tabs": joined(cells(), "\t"),
    "bars": joined(cells(), "|"),
    "comma and space": joined(cells(), ", "),
    "single spaces": joined(cells(gap="NA"), " "),
    "aligned left": aligned(cells(gap="?")),
    "aligned right": aligned(cells(gap="NA"), ">"),
    "aligned, with empty cells": aligned(cells()),
    "aligned, below a title": "Prices of this year\n\n" + aligned(cells()),
    "aligned, with decimal commas": aligned(cells(comma, "NA")),
    "decimal commas": joined(cells(comma), ";"),
    "quoted decimal commas": joined(cells(comma)),
    "thousands": joined(cells("{:,}".format)),
    "thousands and decimal commas": joined(cells(european), ";"),
    "thousands by spaces": joined(cells(lambda x: european(x).replace(".", "\u202f")), ";"),
    "thousands by apostrophes": joined(cells(lambda x: f"{x:,}".replace(",", "'")), ";"),
    "dollars": joined(cells(lambda x: f"${x:,}".replace("$-", "-$"))),
    "accounting": joined(cells(lambda x: f"(${-x})" if x < 0 else f"$ {x}")),
    "euros": joined(cells(lambda x: f"{european(x)} €"), ";"),
    "percent": joined(cells("{}%".format)),
    "exponents": joined(cells("{:.8E}".format)),
    "true minus": CLEAN.replace("-", "−"),
    "all quoted": joined([[f'"{cell}"' for cell in row] for row in cells()]),
    "stray spaces": joined(cells(" {} ".format, " ", "  {} ".format)),
    "letter case": CLEAN.replace("flat", "FLAT", 1),
    "NA": joined(cells(gap="NA")),
    "n/a": joined(cells(gap="n/a")),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no last line break": CLEAN[:-1],
    "title": "Prices\n" + CLEAN,
    "padded title": "Prices,,,\n,,,\n" + CLEAN,
    "title with commas": "Prices, as of May, by area\nRows:,8\n\n" + CLEAN,
    "comments": "# made by hand\n# for a course\n" + CLEAN,
    "Excel's hint": "sep=;\n" + joined(cells(), ";"),
    "units": f"{HEAD}\nm²,count,,EUR\n{BODY}",
    "few units": f"{HEAD}\n,-,,$\n{BODY}",
    "code fence": f"```csv\n{CLEAN}```\n",
    "wide digits": CLEAN.replace("61.5", "６１．５"),
    "blank rows": "\n\n" + CLEAN.replace("\n", "\n\n"),
    "separator rows": CLEAN.replace("\n", "\n,,,\n"),
    "blank columns": joined([["", *row[:2], "", *row[2:], "", ""] for row in cells()]),
    "Markdown": "".join(f"| {' | '.join(row)} |\n" for row in [HEADER, ["---"] * 4, *cells()[1:]]),
    "total": CLEAN + "Total,22,,21631.34\n",
    "source": CLEAN + "\nSource: the town's register\n",
    "source with a comma": CLEAN + "Source: the town's register, 2023\n",
    "title as wide as the table": "Prices of homes, by area, rooms, and kind\n" + CLEAN,
    "descriptions": f"{HEAD}\nHow large?,How many rooms?,Which kind?,What price?\n{BODY}",
    "joined files": CLEAN.replace("\n120", f"\n{HEAD}\n120"),
}


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8", **choices):
        path = tmp_path / "table.txt"
        path.write_bytes(text.encode(encoding) if isinstance(text, str) else text)
        if encoding == "utf-16-le":  # It has no byte-order mark.
            choices["encoding"] = encoding
        return read_table(path, **choices)

    return read


def assert_is_the_table(table, names=HEADER):
    assert [column.name for column in table.columns] == names
    assert [column.kind for column in table.columns] == ["number", "number", "category", "number"]
    assert [column.missing for column in table.columns] == [1, 0, 1, 0]
    for j in (0, 1, 3):
        assert_array_equal(table.columns[j].numbers, np.array([row[j] for row in ROWS], float))
    assert count_labels(table.columns[2].blocks) == {"flat": 3, "house": 2, "café": 2}


@pytest.mark.parametrize("way", TEXTS)
def test_a_table_reads_the_same_however_it_is_written(read, way):
    assert_is_the_table(read(TEXTS[way]))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
@pytest.mark.parametrize("way", ["clean", "tabs", "euros", "no last line break"])
def test_a_table_reads_the_same_in_every_encoding(read, way, encoding):
    assert_is_the_table(read(TEXTS[way], encoding))


@pytest.mark.parametrize(
    ("row", "encoding", "mean"),
    [("−1,−2\n", "utf-8", -1), ("£1,£2\n", "cp1252", 1), ("1 €,2 €\n", "utf-16-le", 1)],
)
def test_a_file_full_of_signs_is_still_text(read, row, encoding, mean):
    assert read("a,b\n" + row * 64, encoding).columns[0].mean == mean


@pytest.mark.parametrize("title", ["", "Prices\n\n"])
def test_without_a_header_no_row_is_lost(read, title):
    table = read(title + BODY)
    assert_is_the_table(table, [f"column {j}" for j in (1, 2, 3, 4)])
    assert table.header_row == 0


def test_a_first_row_with_gaps_is_data(read):
    assert read("1,,,\n2,3,4,5\n3,4,5,6\n4,5,6,7\n").rows == 4


def test_a_table_of_words_has_a_header_only_if_its_first_row_is_unlike_the_rest(read):
    rows = "sunny,hot,no\nrain,mild,yes\nsunny,mild,yes\nrain,hot,no\n"
    assert read(rows).rows == 4
    assert read("sky,air,play\n" + rows).columns[0].name == "sky"


def test_years_can_be_names(read):
    table = read("town,2019,2020,2021\na,1.5,2,3\nb,4,5,6\nc,7,8,9\n")
    assert (table.rows, table.columns[1].name) == (3, "2019")


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("Date,2020,2021,ok", "2024-01-0{i},{i}.5,7,yes"),
        ("town,2020,2010,2000", "t{i},{i},7,9"),
        ("town,1/22/20,1/23/20", "t{i},{i},7"),
        ("id,400,410,425", "{i},0.{i},0.7,0.2"),
        ("index,0,1,2", "{i},5,7,2"),
        (",0,1,2", "{i},5,7,2"),
        ("1,2,3", "0.{i},0.7,0.2"),
    ],
)
def test_numbers_and_dates_can_be_names(read, header, row):
    table = read("\n".join([header, *(row.format(i=i) for i in range(1, 7))]) + "\n")
    assert table.rows == 6
    assert [column.name for column in table.columns][1:] == header.split(",")[1:]


@pytest.mark.parametrize("text", ["1,2,3\n7,1,4\n2,2,9\n", "1990,2001\n1985,2011\n1970,1999\n"])
def test_a_first_row_that_happens_to_rise_is_data(read, text):
    assert read(text).rows == 3


def test_a_header_of_several_rows_names_the_index_last(read):
    table = read(",size,size,cost\n,min,max,sum\ntown,,,\na,1,2,3\nb,4,5,6\nc,7,8,9\n")
    assert (table.rows, table.columns[0].name, table.columns[1].mean) == (3, "town", 4)


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["$1.50", " $-   ", "$3.00", "$ -"], [1.5, 0, 3, 0]),
        (["1,50 €", "-   €", "3,00 €"], [1.5, 0, 3]),
        (["170 cm", "182cm", "165.5 cm", "171"], [170, 182, 165.5, 171]),
        (["21.5°C", "-3°C", "0°C"], [21.5, -3, 0]),
        (["1.5", "<0.5", "2.25", "< 0.5", "3"], [1.5, 0.5, 2.25, 0.5, 3]),
        (["4.2 p", "3.9", ":", "4.0", "3.5 e", "3.1"], [4.2, 3.9, np.nan, 4, 3.5, 3.1]),
        (["1st", "2nd", "3rd", "1st"], None),
        (["2WD", "4WD", "4WD", "2WD"], None),
        (["1", "2", ">2", "1", ">2"], None),
        (["500", "5k", "12k", "800"], [500, 5000, 12_000, 800]),
    ],
)
def test_a_number_may_have_a_unit_a_bound_or_a_flag(read, cells, numbers):
    column = read(joined([["a", "b"], *([cell, "1"] for cell in cells)], "\t")).columns[0]
    assert_array_equal(column.numbers, numbers)


def test_mixed_units_are_named(read):
    rows = [[f"{60 + i} {'kg' if i % 2 else 'lb'}", "1"] for i in range(20)]
    assert "different units: kg and lb" in read(joined([["a", "b"], *rows])).columns[0].identifier


def test_dates_without_separators_start_switched_off(read):
    assert "dates" in read("day,sold\n20230131,4\n20230201,7\n").columns[0].identifier


def test_north_america_is_no_gap(read):
    assert read("n,region\n1,EU\n2,NA\n3,APAC\n4,NA\n").columns[1].missing == 0
    assert read("n,answer\n1,YES\n2,NA\n3,NO\n4,NA\n").columns[1].missing == 2


def test_row_names_may_have_no_name(read):
    table = read('"x" "y"\n"1" 0.5 7\n"2" 0.25 8\n"3" 1.5 9\n')
    assert [(c.name, c.mean) for c in table.columns] == [("index", 2), ("x", 0.75), ("y", 8)]
    assert table.columns[0].identifier


def test_aligned_names_may_have_spaces(read):
    table = read(aligned([["home town", "mean age"], ["New York", "30"], ["Oslo", "40"]]))
    assert [(c.name, c.mean) for c in table.columns] == [("home town", None), ("mean age", 35)]


def test_the_header_row_can_be_chosen(read):
    assert read("1,2\n3,4\n5,6\n", header_row=1).columns[0].name == "1"
    assert read(CLEAN, header_row=0).rows == 9


def test_equal_names_are_told_apart(read):
    assert [column.name for column in read("a,A,a\n1,2,3\n").columns] == ["a", "A (2)", "a (3)"]


def test_a_single_column(read):
    assert read("x\n1.5\n2.5\n").columns[0].mean == 2


def test_quotes_hold_delimiters_and_line_breaks(read):
    table = read('size,label\n1,"a, b"\n2,"c\nd"\n3,"5"" nail"\n4,6" nail\n')
    assert list(table.columns[1].cells()) == ["a, b", "c\nd", '5" nail', '6" nail']


@pytest.mark.parametrize(
    "form", ["%Y-%m-%d", "%d.%m.%Y", "%m/%d/%y", "%d %b %Y", "%B %d, %Y", "%Y-%m-%d %H:%M"]
)
def test_dates_start_switched_off_in_any_spelling(read, form):
    days = [datetime.date(2024, 3, 1 + i % 2).strftime(form) for i in range(8)]
    day, _ = read(joined([["day", "sold"], *([each, "3"] for each in days)])).columns
    assert (day.kind, day.identifier) == ("text", "it holds dates or times")


@pytest.mark.parametrize(
    ("text", "mean"),
    [
        ('a,b\n"1,200",1\n"1,400",2\n', 1300),
        ("a;b\n1,200;0,5\n1,400;2\n", 1.3),
        ("a;b\n1,200;0.5\n1,400;2\n", 1300),
        ("a;b\n1.200;0,5\n1.400;2\n", 1300),
        ("a;b\n0,200;1\n1,400;2\n", 0.8),
        ("a\tb\n$1,200\t1\n$1,400\t2\n", 1300),
        ("a\tb\n1.200\t1\n1.400\t2\n", 1.3),
        ("a;b\n1,5;1\n2.5;2\n", 2),
    ],
)
def test_three_digits_after_a_mark_are_read_by_the_rest_of_the_file(read, text, mean):
    assert read(text).columns[0].mean == pytest.approx(mean)


def test_a_typing_error_is_reported_and_leaves_a_column_of_numbers(read):
    table = read(CLEAN.replace("2100", "21OO"))
    assert (table.columns[3].kind, table.columns[3].missing) == ("number", 1)
    assert "'21OO'" in table.notes[0]


def test_three_or_more_is_a_category(read):
    rows = [[kids, "1"] for kids in ["0", "1", "2"] * 10 + ["3+"] * 2]
    assert read(joined([["kids", "y"], *rows])).columns[0].kind == "category"


@pytest.mark.parametrize(
    ("contents", "cause"),
    [
        ("", "is empty"),
        (" \n,,\n", "is empty"),
        (HEAD + "\n", "no rows of data"),
        (random.Random(0).randbytes(4000), "not a table"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(50), "not a table"),
        (b"PK\x03\x04" + bytes(200), "cut off, damaged"),
        ('[{"a": 1, "b": 2}]', "not a table"),
        (CLEAN[:-14], "cut off: its last line, 9,"),
        (CLEAN + '1,2,"flat', "Line 10 opens a quotation mark"),
        (CLEAN.replace("2100", "2,100"), "Line 3 has 5 cells"),
        ("a;b\n1,200;1\n1,400;2\n", "In a, '1,200' could be 1200 or 1.2"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "bytes",
)
def test_a_refusal_names_its_cause(read, contents, cause):
    with pytest.raises(InputError, match=cause):
        read(contents)


def test_a_table_past_a_limit_is_refused_before_it_is_read(read, monkeypatch):
    monkeypatch.setattr(layout, "MAX_CELLS", 1000)
    with pytest.raises(InputError, match=r"limit of .* cells"):
        read(HEAD + "\n" + BODY * 100, progress=pytest.fail)
    monkeypatch.setattr(reading, "MAX_BYTES", 10)
    with pytest.raises(InputError, match="past the limit"):
        read(CLEAN)


def test_a_long_table_is_read_whole_and_tells_its_progress(read):
    shares = []
    table = read("a,b\n" + "".join(f"{i}.5,1\n" for i in range(30_000)), progress=shares.append)
    assert_array_equal(table.columns[0].numbers, np.arange(30_000) + 0.5)
    assert len(set(shares)) > 4
    assert shares == sorted(shares)


@pytest.fixture
def workbook(tmp_path):
    book = openpyxl.Workbook()
    book.active.title = "About"
    book.active.append(["made by", "year"])
    book.active.append(["the town", 2024])
    sheet = book.create_sheet("Homes")
    sheet["B2"] = "Prices"
    for row in [[], HEADER, *ROWS]:
        sheet.append([None, *row])
    book.save(tmp_path / "book.xlsx")
    return tmp_path / "book.xlsx"


def test_a_workbook_opens_at_its_data(workbook):
    table = read_table(workbook)
    assert_is_the_table(table)
    assert (table.sheets, table.sheet, table.header_row) == (("About", "Homes"), "Homes", 4)
    assert read_table(workbook, sheet="About").columns[1].mean == 2024


def test_a_cell_in_the_far_corner_of_a_sheet_is_refused(workbook):
    book = openpyxl.load_workbook(workbook)
    book["Homes"]["XFD1048576"] = 1
    book.save(workbook)
    with pytest.raises(InputError, match="XFD1048576"):
        read_table(workbook)


@pytest.mark.parametrize(("typed", "value"), [("1,5", 1.5), (" $1,200 ", 1200), ("2.125", 2.125)])
def test_a_form_takes_numbers_as_a_file_does(typed, value):
    assert typed_table({"a": typed}).columns[0].mean == value


@pytest.mark.parametrize(("first", "missing"), [("０．５", 0), ("inf", 1), ("about 2", 1)])
def test_an_odd_number_in_the_first_row_does_not_make_it_a_header(read, first, missing):
    table = read(f"size,color\n{first},red\n" + "".join(f"{i}.5,red\n" for i in range(20)))
    assert [column.name for column in table.columns] == ["size", "color"]
    assert (table.rows, table.columns[0].missing) == (21, missing)
