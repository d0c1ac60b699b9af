"""The pictures that an imported model is given, checked against onnxruntime."""

import json
from functools import cache
from itertools import product

import numpy as np
import onnxruntime
import pytest
from numpy.testing import assert_allclose

import nnviz
from nnviz import InputError
from nnviz.cli import main
from nnviz.data.builtin.shipped import mnist_part
from nnviz.document.imported.pixels import Trial, best_range, with_pixels
from tests.onnx_files import saved_chain
from tests.outside import outside

RANDOM, DIGITS = np.random.default_rng(0), mnist_part("t10k", 50)
RANGES = {
    "0..1": lambda x: x,
    "0..255": lambda x: 255 * x,
    "-1..1": lambda x: 2 * x - 1,
    "mnist": lambda x: (x - 0.1307) / 0.3081,
}


def weights(*shape, size=0.1):
    return RANDOM.normal(0, size, shape).astype(np.float32)


def runtime(path, x):
    session = onnxruntime.InferenceSession(path)
    takes = session.get_inputs()[0]
    found = session.run(None, {takes.name: np.float32(x).reshape(-1, *takes.shape[1:])})[-1]
    return [list(row.values()) for row in found] if isinstance(found, list) else found


def bordered(x):
    return np.pad(x.reshape(-1, 28, 28), [(0, 0), (2, 2), (2, 2)])


@cache
def trained():
    """The shipped reader's matrices, which are for pixels from 0 to 1."""
    return nnviz.load("digits").network.weights


def reader(pixels, order=slice(None)):
    """The steps of the same reader for another range."""
    first, *middle, last = trained()
    black, white = RANGES[pixels](0), RANGES[pixels](1)
    W = first[1:] / (white - black)
    steps = [("Flatten",), ("Gemm", W, first[0] - black * W.sum(axis=0))]
    for each in *middle, last[:, order]:
        steps += [("Relu",), ("Gemm", each[1:], each[0])]
    return *steps, ("Softmax",)


@pytest.mark.parametrize("pixels", RANGES)
@pytest.mark.parametrize("shape", [[784], [1, 28, 28]], ids=str)
def test_a_digit_readers_range_is_found_and_named(tmp_path, shape, pixels):
    project = nnviz.load(path := saved_chain(tmp_path, shape, *reader(pixels)))
    assert project.preprocessing.pixels.range == pixels
    assert "worked best on sample digits" in project.data.notes[-1]
    assert_allclose(project.predict(DIGITS.x), runtime(path, RANGES[pixels](DIGITS.x)), atol=1e-4)


def test_a_reader_that_is_unsure_of_itself_keeps_0_to_1(tmp_path):
    *steps, softmax = reader("0..1")
    path = saved_chain(tmp_path, [784], *steps, ("Mul", np.float32(0.8)), softmax)
    assert nnviz.load(path).preprocessing.pixels.range == "0..1"


@pytest.mark.parametrize(
    ("trained_on", "figures"),
    [
        ("mnist", [(0.968, 0.367), (0.95, 10.359), (0.609, 1.173), (0.946, 0.203)]),
        ("-1..1", [(0.865, 0.387), (0.926, 26.976), (0.945, 0.205), (0.939, 0.316)]),
        ("0..1", [(0.941, 0.199), (0.938, 38.631), (0.834, 0.619), (0.936, 0.482)]),
        ("0..1", [(0.783, 1.19), (0.783, 29.21), (0.329, 2.11), (0.722, 0.85)]),
    ],
)
def test_neither_accuracy_nor_loss_alone_picks_the_range(trained_on, figures):
    """The figures are those of three LeNets and a linear model, after brief training."""
    assert best_range({k: Trial(*f) for k, f in zip(RANGES, figures, strict=True)}) == trained_on


def test_a_model_of_other_pictures_gets_no_range_by_chance(tmp_path):
    path = saved_chain(tmp_path, [784], *reader("-1..1", np.roll(range(10), 1)))
    assert nnviz.load(path).preprocessing.pixels.range == "0..1"
    path = saved_chain(tmp_path, [1, 32, 32], ("Flatten",), ("MatMul", weights(1024, 10)))
    assert nnviz.load(path).data.input.shape == (32, 32, 1)


def norm(*values):
    return "BatchNormalization", *np.float32(values)[:, None]


PADDED = "Conv", weights(2, 1, 3, 3), weights(2), {"pads": [1] * 4}
FIRST_LAYERS = {
    "dense": (("Flatten",), ("MatMul", weights(36, 72))),
    "convolution": (("Conv", weights(8, 1, 4, 4)),),
    "padded": (PADDED,),
    "pooling": (("MaxPool", {"kernel_shape": [1, 1]}), PADDED),
    "batch norm": (norm(0.05, 0.3, 0.2, 0.1), PADDED),
    "dropout": (("Dropout",), PADDED),
    "layer norm": (
        *(("Flatten",), ("LayerNormalization", 1 + weights(36), {"epsilon": 1e-5})),
        ("MatMul", weights(36, 72)),
    ),
}
REST = ("Flatten",), ("MatMul", weights(72, 3))


@pytest.mark.parametrize("first", FIRST_LAYERS)
def test_any_range_can_be_chosen_and_changed(tmp_path, first):
    path, x = saved_chain(tmp_path, [1, 6, 6], *FIRST_LAYERS[first], *REST), RANDOM.random((4, 36))
    changed = nnviz.load(path)
    for pixels in [*RANGES, "0..1"]:
        changed, expected = with_pixels(changed, pixels), runtime(path, RANGES[pixels](x))
        for project in changed, nnviz.load(path, pixels=pixels):
            assert_allclose(project.predict(x), expected, atol=2e-4 * np.abs(expected).max())


OWN_SCALINGS = {
    "255": [("Div", np.float32(255))],
    "256": [("Mul", np.float32(1 / 256))],
    "standardized": [("Div", np.float32(255)), ("Sub", np.float32(0.2)), ("Div", np.float32(0.3))],
    "centered": [("Sub", np.float32(128))],
    "batch norm": [norm(1.5, 0.3, 33, 6000)],
}


@pytest.mark.parametrize(
    ("scaling", "first"), [*product(OWN_SCALINGS, ["dense", "padded"]), ("256", "layer norm")]
)
def test_a_model_that_scales_bytes_is_given_bytes(tmp_path, scaling, first):
    path = saved_chain(tmp_path, [1, 6, 6], *OWN_SCALINGS[scaling], *FIRST_LAYERS[first], *REST)
    project, x = nnviz.load(path), RANDOM.integers(0, 256, (4, 36))
    assert_allclose(project.predict(x / 255), runtime(path, x), rtol=1e-3, atol=1e-4)
    assert "from 0 to 255" in project.data.notes[-1]


def lenet(padding):
    """A reader for pixels from −1 to 1 with a border. Its convolution picks the digit out."""
    side = 5 + 2 * padding
    kernel = weights(1, 1, side, side, size=0.01)
    kernel[0, 0, side // 2, side // 2] = 1
    return ("Conv", kernel, {"pads": [padding] * 4}), *reader("-1..1")


def dense_32():
    flatten, (_, W, bias), *rest = reader("-1..1")
    wide = weights(32, 32, len(bias), size=0.001)
    wide[2:-2, 2:-2] = W.reshape(28, 28, -1)
    return flatten, ("Gemm", wide.reshape(1024, -1), bias), *rest


@pytest.mark.parametrize("steps", [lambda: lenet(0), lambda: lenet(1), dense_32])
def test_a_reader_of_32_pixels_takes_digits_with_a_black_border(tmp_path, steps):
    project = nnviz.load(path := saved_chain(tmp_path, [1, 32, 32], *steps()))
    assert project.data.classifies_digits
    assert_allclose(project.predict(DIGITS.x), runtime(path, 2 * bordered(DIGITS.x) - 1), atol=1e-4)
    for start in project, nnviz.load(path, pixels="0..1"):
        expected = runtime(path, RANGES["mnist"](bordered(DIGITS.x)))
        assert_allclose(with_pixels(start, "mnist").predict(DIGITS.x), expected, atol=1e-4)


def test_the_range_holds_in_a_saved_project_in_training_and_in_an_export(tmp_path):
    project = nnviz.load(path := saved_chain(tmp_path, [1, 32, 32], *lenet(0)))
    expected = runtime(path, 2 * bordered(DIGITS.x) - 1)
    nnviz.export(project, tmp_path / "out.onnx")
    assert_allclose(runtime(tmp_path / "out.onnx", DIGITS.x), expected, atol=1e-4)
    nnviz.save(project, tmp_path / "p.nnviz")
    project = nnviz.load(tmp_path / "p.nnviz")
    assert project.preprocessing.pixels == ("-1..1", 2)
    project = nnviz.train(nnviz.with_data(project, nnviz.load_data("mnist", size=50)), 1)
    assert np.mean(project.predict(DIGITS.x).argmax(axis=1) == DIGITS.labels) > 0.9


def test_the_commands_name_the_range_and_take_another(tmp_path, capsys):
    path = str(saved_chain(tmp_path, [784], *reader("mnist")))
    assert main(["describe", path]) == 0
    assert "standardized as for MNIST" in capsys.readouterr().err
    assert main(["describe", path, "--pixels", "-1..1"]) == 0
    assert "from −1 to 1" in capsys.readouterr().err


def test_a_range_that_cannot_apply_is_refused(tmp_path):
    path = saved_chain(tmp_path, [4], ("MatMul", weights(4, 2)))
    for source, pixels, cause in [
        (path, "0..2", r"Choose 0\.\.1, 0\.\.255"),
        (path, "mnist", "takes numbers"),
        ("xor", "mnist", "only for an imported"),
    ]:
        with pytest.raises(InputError, match=cause):
            nnviz.load(source, pixels=pixels)


@pytest.mark.parametrize(
    "name", ["digits_pm1", "div255norm", "div256", "bn_first", "sk_std", "sk_minmax"]
)
def test_models_from_elsewhere_get_their_range(name):
    path, pixels = outside(f"faults/models/{name}.onnx"), "-1..1" if "pm1" in name else "0..255"
    expected = runtime(path, RANGES[pixels](DIGITS.x))
    assert_allclose(nnviz.load(path).predict(DIGITS.x), expected, atol=1e-4)


def test_a_reader_of_32_pixels_from_elsewhere_reads_a_photo(capsys):
    files = outside("faults/models/digits_32.onnx"), outside("faults/pages/three.png")
    assert main(["predict", *map(str, files), "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["predictions"][0]["label"] == "3"
