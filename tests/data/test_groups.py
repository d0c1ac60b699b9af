"""Copies, and the rows of one person, stay on one side of every split."""

import json

import numpy as np
import pytest
from PIL import Image

import nnviz
from nnviz.cli import main
from nnviz.data.splitting import folds
from tests.outside import outside

TITANIC = [0, 0, 35, 0, 0, 0, 17, 0, 118, 154, 387, 670, 4, 13, 89, 3]
TITANIC += [5, 11, 13, 0, 1, 13, 14, 0, 57, 14, 75, 192, 140, 80, 76, 20]
"""People by survival, age, sex and class, as counted by Dawson (1995)."""


@pytest.fixture
def write(tmp_path):
    def write(header, rows, name="table.csv"):
        lines = (",".join(map(str, row)) for row in rows)
        (tmp_path / name).write_text("\n".join([header, *lines]))
        return tmp_path / name

    return write


def coins(count, width=4, seed=0):
    random = np.random.default_rng(seed)
    x = random.normal(size=(count, width)).round(3)
    return [[*row, random.choice(["no", "yes"])] for row in x.tolist()]


def shuffled(rows):
    return [rows[i] for i in np.random.default_rng(1).permutation(len(rows))]


def people():
    cases = np.argwhere(np.ones((2, 2, 2, 4)))
    return shuffled(np.repeat(cases, TITANIC, axis=0)[:, ::-1].tolist())


def sides(data, key=lambda split: map(tuple, split.x.tolist())):
    return [set(key(split)) for split in data.splits.values()]


def are_apart(sets):
    return len(set.union(*sets)) == sum(map(len, sets))


@pytest.mark.parametrize("width", [2, 4])
def test_copies_stay_together_in_splits_and_folds(write, width):
    path = write(",".join("abcd"[:width]) + ",label", shuffled(coins(100, width) * 3))
    data = nnviz.load_data(path, validation_fraction=0.25)
    assert [len(split) for split in data.splits.values()] == [180, 60, 60]
    assert all(are_apart(sides(each)) for each in (data, *folds(data, 4)))
    assert "200 rows are copies" in data.notes[0]
    assert not are_apart(sides(nnviz.load_data(path, group="none")))


def test_copies_are_found_under_other_row_numbers_and_with_gaps(write):
    rows = [["" if i % 5 == 0 else a, *rest] for i, (a, *rest) in enumerate(coins(60))]
    numbered = [[i, *row] for i, row in enumerate(shuffled(rows * 2))]
    data = nnviz.load_data(write("row,a,b,c,d,label", numbered))
    assert are_apart(sides(data))
    known = data.train.x[~data.train.gaps[:, 0], 0]
    assert set(data.test.x[data.test.gaps[:, 0], 0]) == {np.median(known)}


@pytest.mark.parametrize("one_hot", [False, True])
def test_equal_rows_of_a_few_categories_are_different_people(write, one_hot):
    rows = people()
    if one_hot:
        rows = [[*np.eye(4)[c], s, 1 - s, a, 1 - a, y] for c, s, a, y in rows]
    path = write(",".join("abcdefghi"[: len(rows[0])]), rows)
    data, plain = nnviz.load_data(path), nnviz.load_data(path, group="none")
    assert (len(data.test), data.notes) == (440, ())
    assert np.array_equal(data.test.x, plain.test.x)


def visits(name=int, people=40):
    """The first input tells the person."""
    counts = np.random.default_rng(0).integers(1, 12, people)
    return [
        [name(100 + who), who + visit / 100, "ill" if who % 3 else "well"]
        for who, count in enumerate(counts)
        for visit in range(count)
    ]


def persons(split):
    return split.x[:, 0].astype(int).tolist()


@pytest.mark.parametrize(
    ("column", "name"),
    [
        ("patient_id", int),
        ("Subject", "S{}".format),
        ("PatientID", "p-{}".format),
        ("ID", int),
        ("MRN", int),
        ("Name", "Kim {}".format),
    ],
)
def test_a_repeating_id_is_the_group_and_no_input(write, tmp_path, column, name):
    rows = visits(name)
    data = nnviz.load_data(write(f"{column},a,label", rows), validation_fraction=0.2)
    assert data.input_names == ("a",)
    assert len(data.test) / len(rows) == pytest.approx(0.2, abs=0.02)
    nnviz.save(nnviz.Project.create(data), tmp_path / "saved.nnviz")
    for each in (data, *folds(nnviz.load(tmp_path / "saved.nnviz").data, 5)):
        assert are_apart(sides(each, persons))
        assert all(set(split.y) == {0, 1} for split in each.splits.values())


@pytest.mark.parametrize(
    ("column", "values"),
    [
        ("site_id", [1, 2, 3]),
        ("subject", [*"ABCDEFG"]),
        ("acid", range(20)),
        ("paid", range(20)),
        ("name", ["oak", "elm", "ash"]),
    ],
)
def test_a_category_is_no_group(write, column, values):
    rows = [[values[i % len(values)], *row] for i, row in enumerate(coins(80, 1))]
    data = nnviz.load_data(write(f"{column},a,label", rows))
    assert data.input.encoding[0].name == column
    assert data.train.groups is None


def test_any_column_can_be_the_group(write):
    path = write("ward,a,label", visits(people=3))
    data = nnviz.load_data(path, group="Ward")
    assert [len(each) for each in sides(data, persons)] == [2, 1]
    with pytest.raises(nnviz.InputError, match=r"2 groups.*3 parts"):
        list(folds(data, 3))
    for source, group, cause in [(path, "label", "target"), ("xor", "ward", "own table")]:
        with pytest.raises(nnviz.InputError, match=cause):
            nnviz.load_data(source, group=group)


def test_a_given_split_loses_its_copies_of_training_rows(write):
    rows = coins(50)
    named = [[*row, "train"] for row in rows[:40]] + [[*row, "test"] for row in rows[35:]]
    first, second = (write("a,b,c,d,label", r, n) for r, n in [(rows[:40], "a"), (rows[35:], "b")])
    table = write("a,b,c,d,label,split", named)
    for data in nnviz.load_data(table), nnviz.load_data(first, test_data=second):
        assert sides(data)[1] == {tuple(row[:4]) for row in rows[40:]}
        assert "5 test rows" in " ".join(data.notes)
    with pytest.raises(nnviz.InputError, match="Every row of a is also in a"):
        nnviz.load_data(first, test_data=first)


def test_a_given_split_without_a_new_person_is_replaced(write):
    rows = [[*row, "test" if row[1] % 1 else "train"] for row in visits()]
    data = nnviz.load_data(write("patient,a,label,split", rows))
    assert are_apart(sides(data, persons))
    assert len(data.train) + len(data.test) == len(rows)


def test_copies_of_a_photo_stay_together_when_resized_or_saved_again(tmp_path):
    random = np.random.default_rng(0)
    for i in range(20):
        (folder := tmp_path / "ab"[i % 2]).mkdir(exist_ok=True)
        photo = Image.fromarray(random.integers(0, 256, (6, 6, 3), np.uint8)).resize((96, 96))
        for name in f"{i}.png", f"{i} copy.png", f"{i}.jpg":
            photo.save(folder / name)
        photo.resize((64, 64)).save(folder / f"{i} small.png")
    data = nnviz.load_data(tmp_path)
    assert (len(data.test), data.notes[0][:22]) == (16, "60 pictures are copies")
    assert np.abs(data.test.x[:, None] - data.train.x).mean(axis=2).min() > 0.1


def test_copies_in_arrays_stay_together():
    X = np.tile(np.random.default_rng(0).integers(0, 256, (30, 8, 8), np.uint8), (2, 1, 1))
    assert are_apart(sides(nnviz.load_data((X, np.arange(60) % 2))))


@pytest.mark.parametrize("name", ["coin_repeated", "patients"])
def test_coin_flips_are_not_learned(name):
    path = outside(f"faults/leaks/{name}.csv")
    runs = (nnviz.Project.create(nnviz.load_data(path, seed=seed)) for seed in range(4))
    assert np.mean([nnviz.evaluate(nnviz.train(run, 60)).test.accuracy for run in runs]) < 0.7


@pytest.mark.parametrize("name", ["titanic.csv", "auto-mpg.data", "real-estate.xlsx"])
def test_real_tables_without_copies_are_split_as_usual(name):
    assert nnviz.load_data(outside(f"tables/{name}")).train.groups is None


@pytest.mark.parametrize("rows", [coins(100), shuffled(coins(50) * 2), people()])
def test_scoring_the_whole_table_gives_the_test_figure(write, rows):
    path = write(",".join("abcde"[: len(rows[0])]), rows)
    project = nnviz.train(nnviz.Project.create(nnviz.load_data(path, validation_fraction=0.2)), 1)
    score, test = nnviz.evaluate(project, path), nnviz.evaluate(project).test
    assert (score.points, score.left_out) == (test.points, len(rows) - test.points)
    assert (score.loss, score.accuracy) == pytest.approx((test.loss, test.accuracy))
    assert nnviz.evaluate(project, path, all_rows=True).points == len(rows)


def test_training_rows_among_new_ones_are_left_out(write, tmp_path, capsys):
    project = nnviz.Project.create(nnviz.load_data(write("a,b,c,d,label", coins(100))))
    nnviz.save(project, model := tmp_path / "model.nnviz")
    train = project.data.train
    old = [[*x, project.data.classes[y]] for x, y in zip(train.x[:7], train.y, strict=False)]
    mixed = write("a,b,c,d,label", old + coins(30, seed=1), "mixed.csv")
    assert main(["evaluate", str(model), "--data", str(mixed), "--json"]) == 0
    result = json.loads(capsys.readouterr().out)
    assert (result["points"], result["left_out"]) == (30, 7)
    assert "7 rows" in result["notes"][0]
    with pytest.raises(nnviz.InputError, match="--all-rows"):
        nnviz.evaluate(project, write("a,b,c,d,label", old, "old.csv"))


def test_new_people_with_a_training_row_s_categories_are_scored(write):
    project = nnviz.Project.create(nnviz.load_data(write("a,b,c,d", people()[:1500])))
    assert nnviz.evaluate(project, write("a,b,c,d", people()[1500:], "new.csv")).points == 701


def test_a_built_in_set_gives_the_project_s_own_test_points():
    project = nnviz.Project.create(nnviz.load_data("penguins", seed=3))
    score = nnviz.evaluate(project, "Penguins")
    assert (score.points, score.loss) == (68, nnviz.evaluate(project).test.loss)
    assert nnviz.evaluate(project, "penguins", all_rows=True).points == 342
    assert nnviz.evaluate(project, nnviz.load_data("penguins", seed=4)).points < 30


def follow_up(write):
    """Later visits of two known people, and the first ones of three new people."""
    rows = [[100 + who, who + 0.5, "ill"] for who in (3, 4, 50, 51, 52)]
    return write("Patient_ID,a,label", rows, "test.csv")


def test_a_second_table_tests_only_on_new_people(write, tmp_path):
    first = write("patient_id,a,label", visits(), "train.csv")
    data = nnviz.load_data(first, test_data=follow_up(write))
    assert sorted(persons(data.test)) == [50, 51, 52]
    assert "Left out 2 test rows whose patient_id train has too." in data.notes
    assert sorted(persons(nnviz.load_data(tmp_path).test)) == [50, 51, 52]
    assert len(nnviz.load_data(first, test_data=follow_up(write), group="none").test) == 5


def test_a_saved_project_is_scored_only_on_new_people(write, tmp_path):
    data = nnviz.load_data(write("patient_id,a,label", visits()))
    nnviz.save(nnviz.Project.create(data), tmp_path / "saved.nnviz")
    project = nnviz.load(tmp_path / "saved.nnviz")
    later = [[100 + who, who + 0.5, "ill"] for who in range(45)]
    score = nnviz.evaluate(project, write("patient_id,a,label", later, "later.csv"))
    trained = set(persons(data.train))
    assert (score.points, score.left_out) == (45 - len(trained), len(trained))
    known = write("patient_id,a,label", [later[who] for who in trained], "known.csv")
    with pytest.raises(nnviz.InputError, match="trained on every patient_id"):
        nnviz.evaluate(project, known)
    assert nnviz.evaluate(project, known, all_rows=True).points == len(trained)
