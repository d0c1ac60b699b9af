"""What workbooks, Weka and Orange say about their cells, and what spreadsheets make of ours."""

import csv
import io
import re
import zipfile

import openpyxl
import pytest
import xlwt

import nnviz
from nnviz import InputError
from nnviz.data.sources import points_like
from nnviz.data.tables.reading import read_table
from nnviz.data.tables.writing import csv_bytes

ARFF = "@relation r\n@attribute x real % in cm\n@attribute class {a,b} % two\n@data\n"


@pytest.fixture
def saved(tmp_path):
    def save(text):
        (tmp_path / "t.txt").write_text(text, "utf-8")
        return tmp_path / "t.txt"

    return save


def cells_of(table):
    return {column.name: list(column.cells()) for column in table.columns}


@pytest.mark.parametrize(
    "rows",
    [
        "1,a,{2}\n2,b, {0.5}\n3,a\n",
        "1,a % it's checked, twice\n2,b% too\n3,'a' %\n",
        "{0 1}, {2}\n{0 2, 1 b} % 1 a\n{0 3},{1} % both\n",
    ],
)
def test_weights_and_comments_of_arff_rows_are_no_cells(saved, rows):
    table = read_table(saved(ARFF + rows))
    assert cells_of(table) == {"x": ["1", "2", "3"], "class": ["a", "b", "a"]}
    assert any("weights" in note for note in table.notes) == ("{2}" in rows)


@pytest.mark.parametrize(
    "head",
    [
        "@relation r\n@attribute g {AA,Aa, 'aa',NA,'5%',AA.}\n@attribute y real\n@data\n",
        "g,y\nAA Aa aa NA 5% AA.,c\n,class\n",
    ],
)
def test_declared_labels_stay_apart(saved, head):
    labels = ["AA", "Aa", "aa", "NA", "5%", "AA."]
    data = nnviz.load_data(saved(head + "".join(f"{labels[i % 6]},{i}\n" for i in range(30))))
    names = data.columns[0].categories
    assert sorted(names) == sorted(labels)
    found = [names[j] for j in data.train.x.argmax(axis=1)]
    assert found == [labels[int(i) % 6] for i in data.train.y[:, 0]]


@pytest.mark.parametrize("head", ["x\tg\nc\td\n\tclass\n", "C#x\tcD#g\n"])
def test_a_tilde_is_a_gap_in_orange(saved, head):
    x, g = read_table(saved(head + "1\ta\n~\tb\n3\t~\n5\ta\n")).columns
    assert (x.mean, x.missing, g.missing, set(g.labels())) == (3, 1, 1, {"a", "b"})


@pytest.mark.parametrize("names", [["C#4", "D#4"], ["C#m", "D#m7"], ["C# jobs", "year"]])
def test_a_sharp_is_no_orange_prefix(saved, names):
    table = read_table(saved(",".join(names) + "\n1,2\n3,4\n5,7\n"))
    assert [(c.name, c.kind) for c in table.columns] == [(name, "number") for name in names]


def test_declared_kinds_outlast_a_row_of_sums(saved):
    rows = "".join(f"{i + 3},{i % 3},{i % 2 + 1}\n" for i in range(12))
    table = read_table(saved(f"x,g,w\nc,d,c\nclass,,meta\n{rows}102,,18\n"))
    _, g, w = table.columns
    assert (table.rows, g.kind, g.missing, bool(w.identifier)) == (12, "category", 0, True)


def as_xls(path):
    book = xlwt.Workbook()
    sheet = book.add_sheet("S")
    for j, (name, value) in enumerate([("size", 2.5), ("rate", 0.8), ("y", 1)], 1):
        sheet.write(1, j, name)
        sheet.write(2, j, value, xlwt.easyxf(num_format_str="0.0%" if j == 2 else "General"))
    book.save(path)


def as_ods(path):
    def row(*cells):
        return f"<table:table-row><table:table-cell/>{''.join(cells)}</table:table-row>"

    def cell(kind, value):
        typed = f'office:value-type="{kind}"' + (f' office:value="{value}"' * (kind != "string"))
        return f"<table:table-cell {typed}><text:p>{value}</text:p></table:table-cell>"

    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    rows = row(*(cell("string", name) for name in ("size", "rate", "y")))
    rows += row(cell("float", 2.5), cell("percentage", 0.8), cell("float", 1))
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f"<office:document-content {spaces}><office:body><office:spreadsheet>"
            f'<table:table table:name="S">{rows}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        )


@pytest.mark.parametrize("write", [as_xls, as_ods])
def test_percent_cells_are_in_the_unit_of_the_training_rows(saved, tmp_path, write):
    rows = "".join(f"{i % 5},{i * 3}%,{i}.5\n" for i in range(30))
    data = nnviz.load_data(saved("size,rate,y\n" + rows))
    write(tmp_path / "new")
    assert points_like(data, tmp_path / "new", lambda share: None)[0].x.tolist() == [[2.5, 80]]


def with_formulas(path, first_row, result, asks_to_calculate=True):
    book = openpyxl.Workbook()
    book.calculation.fullCalcOnLoad = asks_to_calculate
    book.active.append(["size", "price"])
    for i in range(150):
        book.active.append([i % 7, f"=A{i + 2}*0" if i >= first_row else 4])
    book.save(plain := io.BytesIO())
    with zipfile.ZipFile(plain) as old, zipfile.ZipFile(path, "w") as new:
        for name in old.namelist():
            new.writestr(name, re.sub(b"<v ?/>|<v></v>", b"<v>%s</v>" % result, old.read(name)))
    return path


@pytest.mark.parametrize("result", [b"", b"0"])
def test_formulas_that_were_never_calculated_are_no_zeros(tmp_path, result):
    with pytest.raises(InputError, match="price holds formulas that were never calculated"):
        read_table(with_formulas(tmp_path / "all.xlsx", 0, result))
    table = read_table(with_formulas(tmp_path / "last.xlsx", 140, result))
    assert (table.columns[1].mean, table.columns[1].missing) == (pytest.approx(4), 10)
    assert "never calculated" in table.notes[0]


def test_formulas_that_came_to_zero_are_zeros(tmp_path):
    price = read_table(with_formulas(tmp_path / "t.xlsx", 0, b"0", False)).columns[1]
    assert (price.mean, price.missing) == (0, 0)


FORMULAS = ["1;=1+1", "a\n=1+1", "a\r@x", "a\t+A1", 'a;"=1', "a; -A1", "a,=1", "a|=1", " =1", "＝1"]


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_NONE])
def test_no_saved_cell_is_a_formula_on_any_separator(separator, quoting):
    text = csv_bytes(FORMULAS, [["x", cell] for cell in FORMULAS]).decode("utf-8-sig")
    rows = csv.reader(io.StringIO(text, newline=""), delimiter=separator, quoting=quoting)
    starts = {cell.lstrip(' "')[:1] for row in rows for cell in row}
    assert not starts & set("=+-@＝")


def test_a_text_can_not_continue_a_negative_number():
    assert csv_bytes(["a", "b"], [[-1, "5+A1"], [-1, 5]]) == b'a,b\n-1,"5+A1"\n-1,5\n'


def test_saved_text_reads_back_as_it_was(tmp_path):
    texts = FORMULAS[:2] + FORMULAS[3:-2]
    (tmp_path / "t.csv").write_bytes(csv_bytes(["n", "text"], enumerate(texts * 3)))
    assert cells_of(read_table(tmp_path / "t.csv"))["text"] == texts * 3
