import json
import shutil

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image, ImageDraw

import nnviz
from nnviz import Conv, InputError, MaxPool, Project
from nnviz.cli import main
from nnviz.document import edits

SIDE = 64


@pytest.fixture(scope="module")
def model():
    """It takes color pictures of 64 × 64, and has three classes."""
    x = np.random.default_rng(0).integers(0, 256, (15, SIDE, SIDE, 3), np.uint8)
    data = nnviz.load_data((x, ["a", "b", "c"] * 5))
    return nnviz.train(Project.create(data, [Conv(2, 3, "relu"), MaxPool(8)]), 1)


@pytest.fixture
def noise(tmp_path):
    """Nothing of such pictures would be left after shrinking and enlarging them."""
    random = np.random.default_rng(1)
    for label in ("x", "y"):
        (folder := tmp_path / "noise" / label).mkdir(parents=True)
        for i in range(5):
            pixels = random.integers(0, 256, (SIDE, SIDE, 3), np.uint8)
            Image.fromarray(pixels).save(folder / f"{i}.png")
    return tmp_path / "noise"


def assert_as_in_files(split, folder):
    for i in range(len(split)):
        assert_array_equal(split.stored[i], np.ravel(Image.open(folder / split.name(i))))


@pytest.mark.parametrize("zipped", [False, True])
def test_photos_are_read_at_the_models_size(model, noise, zipped):
    source = shutil.make_archive(noise, "zip", noise) if zipped else noise
    data = nnviz.load_data(source, validation_fraction=0.25)
    project = nnviz.transfer(model, data)
    for origin, split in project.data.splits.items():
        assert_as_in_files(split, noise)
        assert_array_equal(split.labels, data.splits[origin].labels)
    assert not any("32" in note for note in project.data.notes)


def test_further_photos_are_read_at_that_size_too(model, noise):
    project = nnviz.transfer(model, nnviz.load_data(noise))
    assert_as_in_files(nnviz.evaluate(project, noise, all_rows=True).split, noise)


def test_photos_whose_files_are_gone_are_enlarged_and_that_is_said(model, noise):
    data = nnviz.load_data(noise)
    (noise / "x" / "0.png").unlink()
    assert "enlarged from 32 × 32" in nnviz.transfer(model, data).data.notes[-1]


def test_other_classes_get_a_new_last_layer_and_the_rest_is_frozen(model, noise):
    project = nnviz.train(nnviz.transfer(model, nnviz.load_data(noise)), 2)
    assert (project.settings.frozen, project.architecture.outputs) == (2, 1)
    assert_array_equal(project.network.weights[0], model.network.weights[0])


def test_the_same_classes_keep_the_function(model):
    x = np.random.default_rng(2).integers(0, 256, (15, SIDE, SIDE), np.uint8)
    project = nnviz.transfer(model, nnviz.load_data((x, ["c", "a", "b"] * 5)))
    assert_array_equal(project.network.theta, model.network.theta)
    assert not np.ptp(project.data.train.stored.reshape(-1, 3), axis=1).any()


def test_setting_validation_points_aside_keeps_what_was_borrowed(model, noise):
    project = nnviz.transfer(model, nnviz.load_data(noise))
    for start in (nnviz.train(project, 1), nnviz.with_settings(project, frozen=0)):
        split = nnviz.with_settings(start, patience=2)
        assert split.data.validation
        assert_array_equal(split.network.weights[0], model.network.weights[0])
    tuned = nnviz.train(nnviz.with_settings(project, frozen=0), 1)
    assert not edits.set_validation(tuned, 0.25).network.weights[0][0].any()


def test_dark_drawings_on_paper_reach_a_digit_reader_as_digits(tmp_path):
    for i in range(10):
        image = Image.new("RGB", (200, 150), "ivory")
        pen, left = ImageDraw.Draw(image), 20 + 10 * i
        if i % 2:
            pen.line([left, 30, left - 4, 110], "navy", 4)
        else:
            pen.ellipse([left, 30, left + 50, 110], outline="navy", width=4)
        (folder := tmp_path / ("bar" if i % 2 else "ring")).mkdir(exist_ok=True)
        image.save(folder / f"{i}.png")
    reader = nnviz.load("digits")
    train = nnviz.transfer(reader, nnviz.load_data(tmp_path)).data.train
    assert_array_equal(reader.predict(train.x).argmax(axis=1), 1 - train.labels)


def table(seed, kinds=("oak", "elm", "ash")):
    random = np.random.default_rng(seed)
    height, kind = random.normal(20 + seed, 5, 60), random.choice(kinds, 60)
    return pd.DataFrame({"height": height, "kind": kind, "price": 3 * height + (kind == "oak")})


@pytest.fixture(scope="module")
def pricer():
    return nnviz.train(Project.create(nnviz.load_data(table(0))), 3)


def test_columns_go_by_their_names_and_keep_their_scaling(pricer):
    other = table(1, ("oak", "yew")).assign(age=np.arange(60) % 7 + 0.5)
    project = nnviz.transfer(pricer, nnviz.load_data(other[["kind", "age", "height", "price"]]))
    train = project.data.train
    assert project.data.input_names == ("height", "kind = ash", "kind = elm", "kind = oak")
    assert_allclose(train.y[:, 0], 3 * train.x[:, 0] + train.x[:, 3])
    assert_array_equal(project.predict(train.x), pricer.predict(train.x))
    assert "age" in project.data.notes[0]


def test_what_does_not_fit_is_named(pricer, model):
    with pytest.raises(InputError, match="needs kind"):
        nnviz.transfer(pricer, nnviz.load_data(table(1).drop(columns="kind")))
    with pytest.raises(InputError, match="takes color pictures"):
        nnviz.transfer(model, nnviz.load_data("xor"))


def test_rows_that_the_model_has_trained_on_do_not_test_it(pricer):
    test = nnviz.transfer(pricer, nnviz.load_data(table(0), seed=5)).data.test
    assert set(test.x[:, 0]) < set(pricer.data.test.x[:, 0])


def test_photos_get_a_convolutional_network_by_default(noise):
    assert isinstance(Project.create(nnviz.load_data(noise)).architecture.layers[0], Conv)


@pytest.mark.parametrize(("flags", "stays"), [([], True), (["--freeze", "0"], False)])
def test_the_command_line_starts_from_a_model(model, noise, tmp_path, capsys, flags, stays):
    start, out = str(tmp_path / "model.nnviz"), str(tmp_path / "out.nnviz")
    nnviz.save(model, start)
    words = ["train", "--from", start, "--data", str(noise), "--epochs", "3", "--json"]
    assert not main([*words, "--out", out, *flags])
    assert json.loads(capsys.readouterr().out)["epochs"] == 3
    assert np.array_equal(nnviz.load(out).network.weights[0], model.network.weights[0]) == stays


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--freeze 1", "needs --from"),
        ("--from xor --hidden 3:relu", "leave out --hidden"),
        ("--from xor --freeze 2", "at most 1"),
        ("--from xor --freeze -1", "frozen layers"),
    ],
)
def test_flags_that_cannot_go_together_are_named(capsys, flags, cause):
    assert main(["train", "--data", "circle", *flags.split()]) == 2
    assert cause in capsys.readouterr().err
