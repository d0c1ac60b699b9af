"""Placeholders are gaps by default, and real extremes stay."""

import json

import numpy as np
import pytest

import nnviz
from nnviz.cli import main
from nnviz.data.sources import points_like
from nnviz.data.tables.placeholders import placeholders_in
from nnviz.data.tables.reading import read_table

RANDOM = np.random.default_rng(0)


def between(low, high, decimals=0, size=300):
    return RANDOM.uniform(low, high, size).round(decimals)


def mostly_zero(amounts):
    return np.append(np.zeros(2000), amounts)


@pytest.fixture
def saved(tmp_path):
    def save(name="t.csv", **columns):
        rows = [columns, *zip(*columns.values(), strict=True)]
        (tmp_path / name).write_text("".join(",".join(map(str, row)) + "\n" for row in rows))
        return tmp_path / name

    return save


@pytest.mark.parametrize(
    ("real", "value", "count"),
    [
        (between(0.1, 12, 1), -200, 60),
        (between(600, 2000), -200, 12),
        (between(7, 1189), -200, 2700),
        (between(-2, 45, 1), -200, 12),
        (between(-20, 40), -100, 12),
        (between(30, 90, 1), -77, 5),
        (between(600, 2000), 9999, 12),
        (between(0, 50, 1), 8888, 12),
        (between(0, 50, 1), -3.4e38, 12),
        (between(20, 26, 1), -999, 1),
        (between(18, 90), -1, 6),
        (between(0, 90), -1, 30),
        (between(1, 5), 99, 12),
        (between(0, 1), -9, 12),
    ],
)
def test_a_placeholder_is_found_whatever_its_digits(real, value, count):
    assert placeholders_in(np.append(real, [value] * count)) == [value]


@pytest.mark.parametrize(
    ("others", "value", "count"),
    [
        pytest.param(between(1990, 2020), 0, 900, id="a common 0"),
        pytest.param(between(0, 50, 1), 5000, 1, id="one outlier"),
        pytest.param(between(0, 50, 1), -200, 1, id="one low outlier"),
        pytest.param(between(15_000, 499_000), 500_001, 20, id="top-coded"),
        pytest.param(mostly_zero(between(100, 28_000)), 99_999, 12, id="capped gains"),
        pytest.param(mostly_zero(between(1400, 2400)), 4356, 3, id="losses"),
        pytest.param(mostly_zero(between(1, 9, 2)) - 1.2167, -1.2167, 1, id="scaled amounts"),
        pytest.param(between(4, 90, 2), 512.3292, 3, id="fares"),
        pytest.param(between(1, 8), 24, 130, id="an index"),
        pytest.param(between(1, 3), 99, 30, id="codes"),
        pytest.param(between(0, 1), -1, 100, id="signs"),
        pytest.param(between(0, 3), 255, 30, id="pixels"),
        pytest.param(between(0, 30), -1, 8, id="frost"),
        pytest.param(between(1950, 1960), 2020, 30, id="years"),
        pytest.param(np.repeat(10.0 ** np.arange(-4, 5), 9), 1e5, 9, id="powers of ten"),
    ],
)
def test_a_real_extreme_stays(others, value, count):
    assert placeholders_in(np.append(others, [value] * count)) == []


def test_a_column_may_have_several_placeholders():
    numbers = np.append(between(0, 50), [-999, -99, 9999] * 4)
    assert placeholders_in(numbers) == [-999, -99, 9999]


def test_what_one_column_proves_counts_in_another(saved):
    path = saved(a=[*between(0, 9, 1, 50), *[-200] * 5], b=[-200, *between(600, 2000, 0, 54)])
    assert [column.missing for column in read_table(path).columns] == [5, 1]


def test_the_bright_pixels_at_the_rim_of_pictures_stay(saved):
    rim = [0] * 50 + list(range(1, 12)) + [255] * 4
    assert not read_table(saved(**{f"p{j}": np.roll(rim, j) for j in range(64)})).tidying


@pytest.mark.parametrize(("flags", "mean"), [([], 10), (["--tidy"], 10), (["--no-tidy"], -32)])
def test_tidying_is_the_default(saved, capsys, flags, mean):
    path = saved(co=[*range(1, 20), 10, *[-200] * 5], y=["a", "a.", "b", "b", "b"] * 5)
    main(["data", str(path), "--json", *flags])
    co, y = json.loads(capsys.readouterr().out)["columns"]
    assert co["mean"] == pytest.approx(mean)
    assert y["labels"] == (["a", "b"] if mean > 0 else ["a", "a.", "b"])


def test_further_rows_are_tidied_like_the_training_rows(saved):
    a, b, y = (between(1, 9, 1, 40) for _ in range(3))
    a[:4] = -200
    data = nnviz.load_data(saved(a=a, b=b, kind=["p.", "q."] * 20, y=y))
    new = saved("new.csv", a=[-200, 5, 5], b=[5, -200, 5], kind="pqp", y=[1, 2, -200])
    points, _ = points_like(data, new, lambda share: None)
    fills = [column.fill for column in data.columns]
    assert points.x.tolist() == [[fills[0], 5, 1, 0], [5, fills[1], 0, 1]]
    assert points.y.tolist() == [[1], [2]]


def test_a_network_that_was_trained_without_tidying_gets_the_placeholder(saved):
    path = saved(a=[*between(1, 9, 1, 30), *[-999] * 10], y=between(1, 9, 1, 40))
    points, _ = points_like(nnviz.load_data(path, tidy=False), path, lambda share: None)
    assert np.count_nonzero(points.x == -999) == 10
