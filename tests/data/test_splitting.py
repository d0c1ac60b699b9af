import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import nnviz
from nnviz import InputError
from nnviz.data.splitting import folds, with_fewer, with_validation
from nnviz.data.tables.writing import dataset_csv


def rows_of(split):
    return sorted(map(tuple, split.x.tolist()))


def write(path, header, rows):
    path.write_text("\n".join(",".join(map(str, row)) for row in [header, *rows] if row))
    return path


@pytest.fixture
def gappy(tmp_path):
    """`size` tells the rows apart, and every fifth has no weight."""
    rows = [(i + 0.5, i * i if i % 5 else "", "ab"[i % 3 > 0]) for i in range(60)]
    return write(tmp_path / "gappy.csv", ["size", "weight", "label"], rows)


def test_validation_points_come_from_the_training_points_class_by_class():
    plain, data = nnviz.load_data("penguins"), nnviz.load_data("penguins", validation_fraction=0.25)
    assert_array_equal(data.test.x, plain.test.x)
    assert sorted(rows_of(data.train) + rows_of(data.validation)) == rows_of(plain.train)
    assert_allclose(np.bincount(data.validation.y), np.bincount(plain.train.y) / 4, atol=1)


def test_changing_the_fraction_gives_what_setting_it_at_first_does():
    plain = nnviz.load_data("houses")
    changed = with_validation(with_validation(plain, 0.4), 0.1)
    assert_array_equal(changed.train.x, with_validation(plain, 0.1).train.x)
    assert_array_equal(with_validation(changed, 0).train.x, plain.train.x)


def test_each_point_validates_in_one_fold():
    data = nnviz.load_data("blobs", validation_fraction=0.3)
    parts = list(folds(data, 4))
    assert sorted(row for each in parts for row in rows_of(each.validation)) == rows_of(data.pool)
    assert np.ptp([np.bincount(each.validation.y) for each in parts], axis=0).max() <= 1


def test_gaps_and_scaling_are_learned_from_the_training_rows_of_each_fold(gappy, tmp_path):
    nnviz.save(nnviz.Project.create(nnviz.load_data(gappy)), tmp_path / "gappy.nnviz")
    runs, fills = nnviz.sweep(nnviz.load(tmp_path / "gappy.nnviz"), 1, folds=3, jobs=1).runs, set()
    for data, scaling in (
        (run.project.data, run.project.preprocessing.input_scaling) for run in runs
    ):
        numbers = data.train.x[:, 0].astype(int)
        fills.add(fill := np.median(numbers[numbers % 5 > 0] ** 2))
        for split in data.splits.values():
            assert set(split.x[split.x[:, 0].astype(int) % 5 == 0, 1]) <= {fill}
        assert data.input.encoding[1].fill == fill
        assert f"12 in weight with {fill:g}." in data.notes[0]
        assert_allclose(scaling.mean, data.train.x.mean(axis=0))
    assert len(fills) > 1


def test_mnist_can_be_cut_and_is_saved_small(tmp_path):
    data = nnviz.load_data("mnist", size=300, validation_fraction=0.2)
    assert [len(split) for split in data.splits.values()] == [240, 60, 10_000]
    assert 26 <= np.bincount(data.pool.y).min() <= np.bincount(data.pool.y).max() <= 35
    nnviz.save(nnviz.Project.create(data, []), path := tmp_path / "few.nnviz")
    assert path.stat().st_size < 100_000
    assert_array_equal(nnviz.load(path).data.validation.x, data.validation.x)


def test_generated_digits_are_never_validated_on():
    data = nnviz.load_data("mnist", size=50, generated=40, validation_fraction=0.5)
    assert len(data.validation) == 25
    assert set(rows_of(data.validation)) <= set(rows_of(nnviz.load_data("mnist", size=50).train))


def test_fewer_training_points_are_nested_and_keep_the_others():
    data = nnviz.load_data("blobs", validation_fraction=0.2)
    few, more = with_fewer(data, 9), with_fewer(data, 30)
    assert np.bincount(few.train.y).tolist() == [3, 3, 3]
    assert set(rows_of(few.train)) < set(rows_of(more.train))
    assert_array_equal(few.validation.x, data.validation.x)


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("split", ("train", "validation", "test")),
        ("Set", ("Training", "VAL", " Testing ")),
        ("usage", ("train set", "dev", "holdout")),
    ],
)
def test_a_column_that_names_the_split_is_followed_and_is_no_input(tmp_path, name, words):
    rows = [(i + 0.5, "ab"[i % 2], words[(i > 19) + (i > 25)]) for i in range(30)]
    data = nnviz.load_data(write(tmp_path / "t.csv", ["size", "kind", name], rows))
    assert (data.input_names, data.target.name) == (("size",), "kind")
    spans = [(split.x.min(), split.x.max()) for split in data.splits.values()]
    assert spans == [(0.5, 19.5), (20.5, 25.5), (26.5, 29.5)]
    assert len(nnviz.load_data(tmp_path / "t.csv", test_fraction=0.5).test) == 15


def test_a_mistyped_split_is_named(tmp_path):
    rows = [
        (i + 0.5, i % 2, "tset" if i == 3 else "test" if i > 20 else "train") for i in range(30)
    ]
    with pytest.raises(InputError, match="'tset'"):
        nnviz.load_data(write(tmp_path / "t.csv", ["size", "label", "split"], rows))


def test_a_column_of_vehicles_is_an_input(tmp_path):
    rows = [(("train", "bus", "car")[i % 3], i % 2) for i in range(30)]
    assert nnviz.load_data(write(tmp_path / "t.csv", ["by", "label"], rows)).inputs == 3


def test_saved_data_keeps_its_three_splits(gappy, tmp_path):
    data = nnviz.load_data(gappy, validation_fraction=0.25)
    (tmp_path / "again.csv").write_bytes(dataset_csv(data))
    again = nnviz.load_data(tmp_path / "again.csv")
    assert list(map(rows_of, again.splits.values())) == list(map(rows_of, data.splits.values()))


@pytest.mark.parametrize(
    ("header", "rows"),
    [
        (["size", "weight", "label"], [(100.5, 7, "a"), (101.5, "", "b")]),
        (["LABEL", "note", "Weight", "Size"], [("A", "x", 7, 100.5), ("b.", "y", "NA", 101.5)]),
        (None, [(100.5, 7, "a"), (101.5, "", "b")]),
    ],
)
def test_a_second_table_has_the_test_rows_and_all_of_the_first_trains(
    gappy, tmp_path, header, rows
):
    data = nnviz.load_data(gappy, test_data=write(tmp_path / "test.csv", header, rows))
    median = np.median([i * i for i in range(60) if i % 5])
    assert len(data.train) == 60
    assert (data.test.x.tolist(), data.test.y.tolist()) == ([[100.5, 7], [101.5, median]], [0, 1])


@pytest.mark.parametrize(
    ("header", "rows", "cause"),
    [
        (["size", "weight"], [(1.5, 2), (2.5, 3)], "no column named 'label'"),
        (["size", "label"], [(1.5, "a"), (2.5, "b")], "needs weight"),
        (["size", "weight", "label"], [(1.5, 2, "c"), (2.5, 3, "d")], "none of the classes: 'c'"),
    ],
)
def test_a_second_table_that_does_not_fit_says_why(gappy, tmp_path, header, rows, cause):
    with pytest.raises(InputError, match=cause):
        nnviz.load_data(gappy, test_data=write(tmp_path / "test.csv", header, rows))


@pytest.mark.parametrize("fraction", [-0.1, 1, float("nan"), "half"])
def test_a_fraction_out_of_range_is_refused(fraction):
    with pytest.raises(InputError, match="validation fraction must be from 0"):
        nnviz.load_data("xor", validation_fraction=fraction)
