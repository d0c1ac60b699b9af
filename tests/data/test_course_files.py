"""Tables as courses hand them out, and as they go wrong on the way."""

import zipfile

import numpy as np
import openpyxl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from openpyxl.styles import PatternFill

import nnviz
from nnviz import InputError
from nnviz.data.numerals import read_learning_rate
from nnviz.data.tables import reading
from nnviz.data.tables.reading import read_table
from nnviz.document.prediction import answer_file

ROWS = [(20 + i * 7 % 13 / 2, i % 3, "low" if i % 2 else "high") for i in range(40)]


@pytest.fixture
def saved(tmp_path):
    def save(head, rows=ROWS, mark=",", name="t.txt", encoding="utf-8"):
        lines = [*head.splitlines(), *(mark.join(map(str, row)) for row in rows)]
        (tmp_path / name).write_bytes(("\n".join(lines) + "\n").encode(encoding))
        return tmp_path / name

    return save


@pytest.fixture
def workbook(tmp_path):
    def save(rows, change=lambda sheet: None, name="t.xlsx"):
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        change(book.active)
        book.save(tmp_path / name)
        return tmp_path / name

    return save


def answers(project, path):
    found = answer_file(project, path, lambda share: None)
    return [each["value"] for each in found.predictions], found.notes


@pytest.mark.parametrize(
    ("head", "mark"),
    [
        ("air temp\tsite\tgrade\ncontinuous\tdiscrete\tstring\n\tclass\tmeta", "\t"),
        ("air temp\tsite\tgrade\nc\t0 1 2\td\n\tc\ti", "\t"),
        ("C#air temp,cD#site,mS#grade", ","),
    ],
)
def test_an_orange_header_gives_kinds_and_roles(saved, head, mark):
    data = nnviz.load_data(saved(head, mark=mark))
    assert (data.input_names, data.target.name, data.classes) == (
        ("air temp",),
        "site",
        tuple("012"),
    )
    assert len(data.train) + len(data.test) == 40


def test_an_arff_file_gives_names_kinds_gaps_and_the_target(saved):
    head = (
        "% note\n@RELATION r\n@attribute 'air temp' REAL\n"
        "@attribute site {0,1,2}\n@attribute n integer\n@DATA"
    )
    rows = [("?", "'1'", 4), ("{0 2.5", " 2 1}"), *((a, b, b + 1) for a, b, _ in ROWS)]
    table = read_table(path := saved(head, rows))
    assert [(c.name, c.kind, c.missing) for c in table.columns] == [
        ("air temp", "number", 1),
        ("site", "category", 0),
        ("n", "number", 0),
    ]
    assert [list(c.cells())[1] for c in table.columns] == ["2.5", "0", "1"]
    assert (nnviz.load_data(path).target.name, nnviz.load_data(path).classes) == ("n", ())


def test_a_table_of_words_without_a_header_keeps_its_first_row(saved):
    rows = [("big", "more" if i % 4 == 0 else i % 4, label) for i, (_, _, label) in enumerate(ROWS)]
    assert read_table(saved("", rows)).rows == 40


@pytest.mark.parametrize(("last", "rows"), [(0, 40), (1, 41)])
def test_a_last_row_of_sums_is_left_out(saved, last, rows):
    sums = sum(row[0] for row in ROWS), sum(row[1] for row in ROWS) + last, ""
    assert read_table(saved("a,b,c", [*ROWS, sums])).rows == rows


@pytest.mark.parametrize("junk", [";;,,,,,", ",,,", ";,,"])
def test_junk_after_the_last_column_is_no_column(saved, junk):
    rows = [(label, a, f"{b}{junk * (i % 3 == 0)}") for i, (a, b, label) in enumerate(ROWS)]
    table = read_table(saved(f"c;a;b{junk}", rows, ";"))
    assert [column.name for column in table.columns] == ["c", "a", "b"]
    assert table.columns[2].numbers.tolist() == [b for _, b, _ in ROWS]


def test_merged_cells_give_their_value_to_each_row_and_two_headers_are_one(workbook):
    def merge(sheet):
        for cells in ("B2:B3", "C2:D2", "B4:B23", "B24:B43"):
            sheet.merge_cells(cells)

    rows = [(None, "AB"[i // 20], a, b) for i, (a, b, _) in enumerate(ROWS)]
    table = read_table(
        workbook([[], [None, "group", "Weather"], [None, None, "temp", "wind"], *rows], merge)
    )
    assert [column.name for column in table.columns] == ["group", "temp", "wind"]
    assert "".join(table.columns[0].cells()) == "A" * 20 + "B" * 20


@pytest.mark.parametrize("trained_on", ["workbook", "text"])
def test_a_percentage_gets_one_answer_from_a_workbook_and_from_text(saved, workbook, trained_on):
    def as_percent(sheet):
        for cell in sheet["A"]:
            cell.number_format = "0%"

    def both(shares, name):
        rows = [(share / 100, 3 * share + 0.5) for share in shares]
        book = workbook([("off", "sales"), *rows], as_percent, f"{name}.xlsx")
        text = saved(
            "off,sales", [(f"{s}%", y) for s, (_, y) in zip(shares, rows, strict=True)], name=name
        )
        return {"workbook": book, "text": text}

    project = nnviz.Project.create(
        nnviz.load_data(both(range(1, 41), "old")[trained_on]), [], learning_rate=0.03
    )
    project = nnviz.train(project, 300)
    for path in both([1, 20], "new").values():
        assert_allclose(answers(project, path)[0], [3.5, 60.5], atol=0.1)


def test_a_stand_in_and_a_dotted_label_are_tidied(saved, tmp_path):
    rows = [
        (-999 if i % 10 == 0 else a, label + "." * (i > 30), b + 0.5)
        for i, (a, b, label) in enumerate(ROWS)
    ]
    path = saved("temp,grade,y", rows)
    notes = read_table(path).notes
    assert notes[0].endswith("is treated as missing in 4 cells of temp.")
    assert any("'low' and 'low.'" in note for note in notes)
    nnviz.save(nnviz.Project.create(nnviz.load_data(path)), tmp_path / "p.nnviz")
    project = nnviz.load(tmp_path / "p.nnviz")
    assert (project.data.inputs, project.data.train.x[:, 0].min()) == (3, 20)
    found, notes = answers(
        project, saved("temp,grade", [(-999, "low."), ("NA", "low"), (90, "low")])
    )
    assert found[0] == found[1]
    assert "temp is far outside the training range (20 to 26) in 1 row, such as 90" in notes[-1]


def test_thousands_and_millions_are_multiplied_out(saved):
    rows = [(f"€{a}{'KM'[i % 2]}", f"{b + 1},000+") for i, (a, b, _) in enumerate(ROWS)]
    value, installs = read_table(
        saved(
            "value;installs",
            [(a, "1,000,000+" if i == 5 else b) for i, (a, b) in enumerate(rows)],
            ";",
        )
    ).columns
    assert (value.numbers[:2].tolist(), installs.numbers[:2].tolist()) == (
        [20e3, 23.5e6],
        [1000, 2000],
    )


def test_a_formatted_cell_far_away_and_absurd_times_do_no_harm(workbook):
    def spoil(sheet):
        sheet["XFD1048576"].fill = PatternFill("solid", "FF0000")
        sheet["A7"].value, sheet["A7"].number_format = 1e15, "[h]:mm"
        sheet["B7"].value, sheet["B7"].number_format = 1e15, "yyyy-mm-dd"

    table = read_table(workbook([("a", "b", "c"), *ROWS], spoil))
    assert (table.rows, [column.missing for column in table.columns]) == (40, [1, 1, 0])


def test_a_damaged_workbook_gets_one_message(workbook):
    path = workbook([("a", "b", "c"), *ROWS])
    start = zipfile.ZipFile(path).getinfo("xl/worksheets/sheet1.xml").header_offset + 70
    path.write_bytes(path.read_bytes()[:start] + b"\xff" * 40 + path.read_bytes()[start + 40 :])
    with pytest.raises(InputError, match="damaged"):
        read_table(path)


@pytest.mark.parametrize(
    ("words", "encoding"),
    [
        ("Größe Gewicht Straße München Köln", "cp1252"),
        ("Рост Возраст Город Москва Казань", "cp1251"),
        ("Ύψος Βάρος Φύλο ναι όχι", "cp1253"),
        ("身長 体重 性別 男性 女性", "cp932"),
        ("温度 湿度 城市 北京 上海", "gb18030"),
        ("\ufeffтепло b c low high", "utf-16-be"),
        ("price_€ change_− kind low high", "utf-8"),
    ],
)
def test_the_encoding_is_found_and_told(saved, words, encoding):
    *names, even, odd = words.split()
    rows = [(a, b, odd if b % 2 else even) for a, b, _ in ROWS]
    table = read_table(saved(",".join(names), rows, encoding=encoding))
    assert [column.name for column in table.columns] == [n.lstrip("\ufeff") for n in names]
    assert set(table.columns[2].labels()) == {even, odd}
    assert [encoding in note for note in table.notes] == ([] if encoding == "utf-8" else [True])


@pytest.mark.parametrize(
    ("header", "encoding"),
    [
        *((each, "cp1252") for each in ("año,tamaño,precio", "Größe,Länge,Preis", "durée,âge,y")),
        *((each, "cp1252") for each in ("area m²,temp °C,price £", "dose µg,flow m³,y")),
        ("цена,площадь,этаж", "cp1251"),
        ("τιμή,εμβαδόν,όροφος", "cp1253"),
    ],
)
def test_a_header_above_numbers_is_enough_to_tell_the_encoding(saved, header, encoding):
    table = read_table(saved(header, [(i / 7, i, i % 3) for i in range(40)], encoding=encoding))
    assert ",".join(column.name for column in table.columns) == header


def test_a_stray_nul_is_dropped(saved):
    table = read_table(saved("a,b,c", [*ROWS, (1, 2, "lo\0w")]))
    assert table.columns[2].labels() == {"low": 21, "high": 20}


def test_pounds_from_excel_are_pounds(saved):
    path = saved(
        "price,rooms,type", [(f"£{i}", i % 3, "flat") for i in range(500)], encoding="cp1252"
    )
    price = read_table(path).columns[0]
    assert (price.currency, price.numbers.max()) == ("£", 499)


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_one_accent_far_down_a_file_is_read(saved, encoding):
    path = saved("a,b,c", [*ROWS * 500, (1, 2, "café")], encoding=encoding)
    assert "café" in read_table(path).columns[2].labels()


@pytest.mark.parametrize("encoding", ["cp1251", "utf-16-be"])
def test_the_encoding_can_be_named(saved, encoding):
    path = saved("тепло,b,c", encoding=encoding)
    assert read_table(path, encoding=encoding).columns[0].name == "тепло"
    with pytest.raises(InputError, match="no encoding named 'klingon'"):
        read_table(path, encoding="klingon")


def test_a_rate_with_a_comma_before_three_digits_is_ambiguous():
    assert read_learning_rate("0,001") == 0.001
    with pytest.raises(InputError, match=r"1,000 could mean 1\.000 or 1000"):
        read_learning_rate("1,000")


@pytest.mark.parametrize("odd", [None, "NA", "$15"])
def test_a_long_table_of_plain_numbers_reads_as_it_does_cell_by_cell(saved, monkeypatch, odd):
    rows = [
        [i + 1, *row]
        for i, row in enumerate(np.random.default_rng(0).normal(size=(2500, 2)).round(4).tolist())
    ]
    rows[2000][1], rows[5][1] = odd or 7, "NA"
    rows = [[*row, ("NA", "EU", " as")[row[0] % 3]] for row in rows]
    path = saved("A title\n\nid;a;b;c", rows + [["Total", 1, 2, ""]] * (odd == "$15"), ";")
    quick = read_table(path)
    monkeypatch.setattr(reading, "sample_of", lambda text: None)
    for fast, slow in zip(quick.columns, read_table(path).columns, strict=True):
        assert (fast.name, fast.identifier, list(fast.cells())) == (
            slow.name,
            slow.identifier,
            list(slow.cells()),
        )
        assert_array_equal(fast.numbers, slow.numbers)
    assert quick.columns[2].numbers.tolist() == [row[2] for row in rows]
