"""Data that would give wrong figures if it were taken as it stands."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import nnviz
from nnviz.data.tables.writing import dataset_csv


def prices(tmp_path, spellings, header="cost,size,label"):
    rows = (
        f"{spellings[i % len(spellings)].format(100 + 7 * i)},{i % 13 + 0.5},{'ab'[i % 2]}"
        for i in range(40)
    )
    (tmp_path / "prices.csv").write_text("\n".join([header, *rows]), encoding="utf-8")
    return tmp_path / "prices.csv"


@pytest.mark.parametrize("spellings", [("${}", "¥{}"), ("{} EUR", "{} SEK"), ("{}%", "{}‰")])
def test_numbers_in_different_units_are_not_compared(tmp_path, spellings):
    data = nnviz.load_data(prices(tmp_path, spellings))
    assert data.input_names == ("size",)
    assert any("cost" in note and "different units" in note for note in data.notes)
    with pytest.raises(nnviz.InputError, match=r"price can't be predicted.*different units"):
        nnviz.load_data(prices(tmp_path, spellings, "price,size,kind"))


@pytest.mark.parametrize(
    "spellings", [("${}", "{} USD", "US${}", "{}"), ("€{}", "{} EUR"), ("{} kr.", "{} DKK")]
)
def test_one_currency_may_be_written_in_several_ways(tmp_path, spellings):
    data = nnviz.load_data(prices(tmp_path, spellings))
    assert sorted([*data.train.x[:, 0], *data.test.x[:, 0]]) == list(range(100, 380, 7))


def test_placeholders_in_arrays_are_gaps(tmp_path):
    random = np.random.default_rng(0)
    X, y = random.uniform(20, 26, (2, 60, 2)), random.uniform(1, 2, (2, 60))
    X[:, :6, 0], y[:, -4:] = -999, -999
    np.savez(tmp_path / "set.npz", x_train=X[0], y_train=y[0], x_test=X[1], y_test=y[1])
    paired = nnviz.load_data((X[0], y[0]), test_data=(X[1], y[1]))
    for data in (paired, nnviz.load_data(tmp_path / "set.npz")):
        for split in data.splits.values():
            assert (len(split), split.x.min() >= 20, split.y.min() >= 1) == (56, True, True)
    project, median = nnviz.Project.create(paired), np.median(X[0, 6:-4, 0])
    assert_allclose(project.predict([[-999, 22]]), project.predict([[median, 22]]))
    for source in ((X[0], y[0]), tmp_path / "set.npz"):
        assert nnviz.load_data(source, tidy=False).train.x.min() == -999


def test_a_price_is_learned_from_pictures(tmp_path):
    random = np.random.default_rng(0)
    brightness = random.uniform(0.1, 0.9, 200)
    X = brightness[:, None, None] + random.uniform(-0.1, 0.1, (200, 6, 6))
    y = 200_000 + 100_000 * brightness
    project = nnviz.train(nnviz.Project.create(nnviz.load_data((X, y))), 40)
    assert nnviz.evaluate(project).test.rmse < y.std() / 3
    nnviz.save(project, tmp_path / "saved.nnviz")
    nnviz.export(project, tmp_path / "model.onnx")
    for name in ("saved.nnviz", "model.onnx"):
        assert_allclose(nnviz.load(tmp_path / name).predict(X.reshape(200, -1))[:, 0], y, rtol=0.1)


@pytest.mark.parametrize("name", ["spiral", "houses", "penguins"])
def test_saved_data_keeps_its_test_rows(tmp_path, name):
    data = nnviz.load_data(name, seed=3)
    (tmp_path / "saved.csv").write_bytes(dataset_csv(data))
    again = nnviz.load_data(tmp_path / "saved.csv")
    for origin, split in data.splits.items():
        assert sorted(again.splits[origin].x.tolist()) == sorted(split.x.tolist())
