import csv
import io

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from nnviz import InputError, load_data
from nnviz.data.inputs import InputColumn
from nnviz.data.tables.encoding import encode
from nnviz.data.tables.plan import propose
from nnviz.data.tables.reading import read_table
from nnviz.data.tables.writing import csv_bytes, dataset_csv
from tests.outside import outside

PETS = "id,name,weight,fur,planet,pet\n" + "".join(
    f"{i + 1},n{i},{'' if i == 3 else i * i},{['Long', 'short', ' LONG'][i % 3]},3,"
    f"{'' if i == 40 else 'dog' if i < 30 else 'cat'}\n"
    for i in range(41)
)


@pytest.fixture
def file(tmp_path):
    def write(text):
        (tmp_path / "pets.csv").write_text(text, "utf-8")
        return tmp_path / "pets.csv"

    return write


def test_identifiers_start_switched_off(file):
    plan = propose(read_table(file(PETS)))
    assert (plan.target, plan.inputs, plan.task) == ("pet", ("weight", "fur", "planet"), "classes")


def test_a_count_is_an_input_where_there_is_no_other(file):
    table = read_table(file("x,y\n" + "".join(f"{i},{i / 3}\n" for i in range(20))))
    assert propose(table).inputs == ("x",)


def test_categories_are_one_hot_and_gaps_are_filled_from_the_training_rows(file):
    data = load_data(file(PETS))
    assert data.input_names == ("weight", "fur = Long", "fur = short", "planet")
    x = np.vstack([data.train.x, data.test.x])
    assert x[:, 1:3].sum(axis=0).tolist() == [27, 13]
    fill = np.median(data.train.x[:, 0])  # One more value at the median doesn't move it.
    assert sorted(x[:, 0]) == sorted(fill if i == 3 else i * i for i in range(40))
    assert data.notes[0] == "Left out 1 row with no pet."
    assert "1 in weight" in data.notes[1]


def test_sorted_rows_are_shuffled_and_each_class_is_split_alike(file):
    data = load_data(file(PETS))
    assert data.classes == ("cat", "dog")
    assert np.bincount(data.test.y).tolist() == [2, 6]
    assert np.count_nonzero(np.diff(data.train.y)) > 3


@pytest.mark.parametrize(
    ("text", "target", "cause"),
    [
        (PETS.replace("cat", "Dog"), None, "only one class, 'dog'"),
        ("x,label\n1.5,1\n2.5,1\n3.5,1\n", None, "only one class, '1'"),
        (
            PETS,
            "age",
            "no column named 'age'. Its columns are id, name, weight, fur, planet and pet",
        ),
        ("x\n1.5\n2.5\n", None, "No column is left"),
        ("day,y\n1.3.2024,2.5\n2.3.2024,1.5\n", None, "day is not used, because it holds dates"),
        ("x,y\n1.5,1e200\n2.5,0.5\n", None, "y has numbers past the limit"),
    ],
    ids=range(6),
)
def test_a_table_that_cant_be_learned_is_refused(file, text, target, cause):
    with pytest.raises(InputError, match=cause):
        load_data(file(text), target=target)


def test_new_cases_are_matched_by_name_and_unseen_categories_reported(file):
    columns = load_data(file(PETS)).columns
    table = read_table(file("PLANET;extra;Fur ;weight\n3;a;SHORT;1,5\n4;b;curly;2\n"))
    x, notes, _ = encode(columns, table)
    assert x.tolist() == [[1.5, 0, 1, 3], [2, 0, 0, 4]]
    assert "'curly'" in notes[0]
    with pytest.raises(InputError, match="needs weight and planet"):
        encode(columns, read_table(file("fur,age\nlong,1\n")))
    with pytest.raises(InputError, match="weight must hold finite numbers, not 'heavy'"):
        encode(columns, read_table(file("weight,fur,planet\nheavy,long,3\n")))


@pytest.mark.parametrize("name", ["", "remarks"])
def test_remarks_beside_the_table_are_not_the_target(file, name):
    rows = [f"{i}.5,{i % 2},{ {2: 'check', 5: 'odd'}.get(i, '') }\n" for i in range(12)]
    plan = propose(read_table(file(f"x,sold,{name}\n" + "".join(rows))))
    assert (plan.target, plan.inputs) == ("sold", ("x", name) if name else ("x",))


def test_the_note_on_rows_without_a_target_says_what_counted_as_none(file):
    data = load_data(file(PETS.replace("3,\n", "3,NA\n")))
    assert data.notes[0] == "Left out 1 row with no pet (cells with 'NA' count as missing)."


@pytest.mark.parametrize(
    ("columns", "text", "x"),
    [
        ([InputColumn("7"), InputColumn("3")], "3,7\n1,2\n", [[2, 1]]),
        (
            [InputColumn("sky", ("rain", "sun")), InputColumn("air", ("hot", "mild"))],
            "sun,hot\nrain,mild\n",
            [[0, 1, 1, 0], [1, 0, 0, 1]],
        ),
    ],
)
def test_the_networks_columns_show_whether_new_cases_have_a_header(file, columns, text, x):
    assert encode(columns, read_table(file(text), expected=columns))[0].tolist() == x


def test_saved_text_reads_back_as_it_was(file):
    table = read_table(file(csv_bytes(["a", "b"], [["=2+2", 1], ["@x", 2]]).decode()))
    assert list(table.columns[0].cells()) == ["=2+2", "@x"]


def test_saved_text_is_no_formula():
    contents = csv_bytes(["=1+1", "b"], [["@x", -1.5], ["-2", "+a"]])
    rows = list(csv.reader(io.StringIO(contents.decode())))
    assert rows == [["'=1+1", "b"], ["'@x", "-1.5"], ["-2", "'+a"]]


@pytest.mark.parametrize("name", ["spiral", "houses", "penguins", None])
def test_a_saved_data_set_reads_back(file, name):
    data = load_data(name or file(PETS.replace("weight", "=größe")))
    path = file("")
    path.write_bytes(dataset_csv(data))
    table = read_table(path)
    assert table.columns[0].name == data.columns[0].name
    assert_array_equal(encode(data.columns, table)[0], np.vstack([data.train.x, data.test.x]))


@pytest.mark.parametrize(
    ("name", "shape", "missing", "target", "off"),
    [
        ("iris.data", (150, 5), {}, "column 5", []),
        ("auto-mpg.data", (398, 9), {"column 4": 6}, "column 1", ["column 9"]),
        ("winequality-red.csv", (1599, 12), {}, "quality", []),
        ("winequality-red-decimal-comma.csv", (1599, 13), {}, "quality", ["Id"]),
        (
            "titanic.csv",
            (891, 12),
            {"Age": 177, "Cabin": 687, "Embarked": 2},
            "Survived",
            ["PassengerId", "Name", "Ticket", "Cabin"],
        ),
        ("real-estate.xlsx", (414, 8), {}, "Y house price of unit area", ["No"]),
        ("mnist_train_100.csv", (100, 785), {}, "column 1", []),
    ],
)
def test_published_tables_read_as_their_sources_describe_them(name, shape, missing, target, off):
    path = outside(f"tables/{name}")
    table, data = read_table(path), load_data(path)
    assert (table.rows, len(table.columns)) == shape
    assert {column.name: column.missing for column in table.columns if column.missing} == missing
    assert [column.name for column in table.columns if column.identifier] == off
    assert (data.target.name, len(data.train) + len(data.test)) == (target, shape[0])


def test_published_wines_read_the_same_with_decimal_commas():
    commas = read_table(outside("tables/winequality-red-decimal-comma.csv"))
    points = np.loadtxt(outside("tables/winequality-red.csv"), delimiter=";", skiprows=1)
    assert_allclose(np.transpose([column.numbers for column in commas.columns[1:]]), points)
