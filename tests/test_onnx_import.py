"""Networks from other programs, checked against onnxruntime."""

import json
from functools import partial

import numpy as np
import onnx
import onnxruntime
import pytest
from numpy.testing import assert_allclose
from onnx import TensorProto, helper, numpy_helper

import nnviz
from nnviz import InputError
from nnviz.cli import main
from nnviz.document.layer_text import layer_text, read_layers
from tests.onnx_files import saved_chain
from tests.outside import outside
from tests.torch_models import EXPORTED, chain

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::FutureWarning")
RANDOM = np.random.default_rng(0)


def weights(*shape):
    return RANDOM.normal(0, 0.4, shape).astype(np.float32)


def positive(*shape):
    return 0.5 + np.abs(weights(*shape))


@pytest.fixture
def saved(tmp_path):
    return partial(saved_chain, tmp_path)


def agrees(path, channels_first=False, output=lambda found: found[0]):
    session, project = onnxruntime.InferenceSession(path), nnviz.load(path)
    rows, *sides = session.get_inputs()[0].shape
    x = RANDOM.random((rows if isinstance(rows, int) else 5, *sides), np.float32)
    expected = output(session.run(None, {session.get_inputs()[0].name: x}))
    x = np.moveaxis(x, 1, -1) if channels_first else x
    found = project.predict(x.reshape(len(x), -1))
    assert_allclose(found, np.reshape(expected, found.shape), rtol=1e-5, atol=1e-5)
    return project


def hidden(project):
    return ",".join(map(layer_text, project.architecture.layers))


TO_FIRST, TO_LAST = ("Transpose", {"perm": [0, 3, 1, 2]}), ("Transpose", {"perm": [0, 2, 3, 1]})
POOL = {"kernel_shape": [2, 2], "strides": [2, 2]}
NORM = "BatchNormalization", positive(4), weights(4), weights(4), positive(4), {"epsilon": 1e-3}
CHAINS = {
    "4:silu,2:identity": (
        [3],
        ("Gemm", weights(4, 3), weights(4), {"transB": 1, "alpha": 0.5, "beta": 2.0}),
        ("Sigmoid",),
        ("Mul", "t0"),
        ("MatMul", weights(4, 2)),
        ("Add", weights(2)),
        ("Softmax",),
    ),
    "conv:4:3:relu:padding=1,maxpool:2,batchnorm,5:identity": (
        [6, 8, 3],
        ("Sub", weights(3)),
        ("Sub", np.float32(0)),
        TO_FIRST,
        ("Conv", weights(4, 3, 3, 3), weights(4), {"auto_pad": "SAME_UPPER"}),
        ("MaxPool", POOL),
        ("Relu",),
        NORM,
        TO_LAST,
        ("Reshape", np.array([-1, 48])),
        ("MatMul", weights(48, 5)),
    ),
    "conv:4:4:tanh:stride=2:padding=1,avgpool:4,4:identity": (
        [8, 8, 1],
        ("Reshape", np.array([-1, 1, 8, 8])),
        ("Pad", np.array([0, 0, 0, 0, 0, 0, 1, 0])),
        ("Conv", weights(4, 1, 3, 3), {"pads": [0, 0, 0, 1], "strides": [2, 2]}),
        ("Add", weights(4, 1, 1)),
        ("Tanh",),
        ("GlobalAveragePool",),
        ("Flatten",),
    ),
    "4:leaky_relu,1:sigmoid": (
        [3],
        ("MatMul", weights(3, 4)),
        ("LeakyRelu",),
        ("Mul", positive(4)),
        ("Add", weights(4)),
        ("MatMul", weights(4, 1)),
        ("Sigmoid",),
    ),
}


@pytest.mark.parametrize("layers", CHAINS)
def test_a_chain_gives_the_runtimes_outputs_and_can_be_saved(saved, tmp_path, layers):
    project = agrees(saved(*CHAINS[layers]))
    assert hidden(project).endswith(layers)
    nnviz.save(project, tmp_path / "p.nnviz")
    x = project.data.train.x
    assert_allclose(nnviz.load(tmp_path / "p.nnviz").predict(x), project.predict(x))


def assert_the_chain_is_read(path):
    project = agrees(path, channels_first=True, output=lambda found: np.exp(found[0]))
    assert (project.data.input.shape, project.architecture.softmax) == ((10, 14, 3), True)


def test_a_pytorch_model_is_read(torch, tmp_path):
    axes = {"input_names": ["x"], "dynamic_axes": {"x": {0: "n"}}}
    torch.onnx.export(*chain(torch), tmp_path / "net.onnx", dynamo=False, **axes)
    assert_the_chain_is_read(tmp_path / "net.onnx")


def test_a_model_from_pytorchs_newer_exporter_is_read():
    assert_the_chain_is_read(EXPORTED / "chain.onnx")


@pytest.mark.torch
@pytest.mark.parametrize(("shape", "epsilon"), [((5,), 1e-5), ((5,), 1e-2), ((1, 4, 5), 1e-5)])
def test_pytorchs_layer_norm_and_elu_are_read(torch, tmp_path, shape, epsilon):
    nn, inputs = torch.nn, int(np.prod(shape))
    net = nn.Sequential(
        *(nn.Flatten(), nn.LayerNorm(inputs, epsilon), nn.Linear(inputs, 6)),
        *(nn.LayerNorm(6, epsilon), nn.ELU(), nn.LayerNorm(6, elementwise_affine=False)),
        nn.Linear(6, 3),
    )
    for parameter in net.parameters():
        parameter.data = torch.tensor(weights(*parameter.shape))
    torch.onnx.export(net.eval(), (torch.rand(4, *shape),), tmp_path / "net.onnx", dynamo=False)
    layers = hidden(agrees(tmp_path / "net.onnx"))
    assert layers == "layernorm,6:identity,layernorm:elu,layernorm,3:identity"


MAPS = "Conv", weights(2, 1, 3, 3), {"pads": [1] * 4}


def pooled(operator, kernel, strides=(1, 1), **more):
    return MAPS, (operator, {"kernel_shape": kernel, "strides": strides, **more}), ("Flatten",)


def same(sides, kernel, stride, rule="SAME_UPPER"):
    settings = {"auto_pad": rule, "strides": [stride] * 2}
    return [1, *sides], ("Conv", weights(2, 1, *kernel), settings), ("Flatten",)


EXPRESSIBLE = {
    "one window": ([1, 7, 7], *pooled("AveragePool", [7, 7])),
    "one window of a part": ([1, 7, 7], *pooled("MaxPool", [5, 5], [3, 4])),
    "one oblong window": ([1, 4, 7], *pooled("AveragePool", [4, 7])),
    "one window past the map": ([1, 3, 3], *pooled("AveragePool", [5, 5], [5, 5], pads=[1] * 4)),
    "oblong global": ([1, 4, 7], MAPS, ("GlobalAveragePool",), ("Flatten",)),
    "idle padding": ([1, 8, 6], *pooled("MaxPool", [2, 2], [2, 2], pads=[0, 0, 1, 1])),
    "idle rounding": ([1, 6, 6], *pooled("AveragePool", [3, 3], [3, 3], ceil_mode=1)),
    "uneven": same((8, 7), (3, 3), 2),
    "uneven lower": same((7, 8), (3, 3), 2, "SAME_LOWER"),
    "uneven by three": same((9, 7), (4, 4), 3),
    "oblong kernel": same((6, 6), (1, 3), 1),
}


@pytest.mark.parametrize("how", EXPRESSIBLE)
def test_pooling_and_padding_that_nnviz_can_express_are_read(saved, how):
    agrees(saved(*EXPRESSIBLE[how]))


@pytest.mark.parametrize(
    ("operator", "size", "stride", "more"),
    [
        ("MaxPool", 3, 1, {}),
        ("MaxPool", 2, 3, {}),
        ("MaxPool", 2, 2, {"pads": [1, 1, 0, 0]}),
        ("MaxPool", 3, 2, {"auto_pad": "SAME_UPPER"}),
        ("AveragePool", 3, 2, {"pads": [1] * 4, "count_include_pad": 1}),
    ],
)
def test_pooling_with_a_stride_and_padding_is_read(saved, operator, size, stride, more):
    agrees(saved([1, 7, 7], *pooled(operator, [size] * 2, [stride] * 2, **more)))


@pytest.mark.parametrize(
    "more", [{"pads": [0, 0, 1, 1]}, {"pads": [1, 0, 0, 0]}, {"ceil_mode": 1}], ids=str
)
def test_pooling_with_uneven_padding_is_refused(saved, more):
    with pytest.raises(InputError, match=r"MaxPool with .* uneven padding"):
        nnviz.load(saved([1, 7, 7], *pooled("MaxPool", [2, 2], [2, 2], **more)))


@pytest.mark.parametrize("pooling", [(), (("GlobalAveragePool",),)])
def test_an_old_softmax_takes_all_the_later_axes_as_one(saved, pooling):
    agrees(saved([1, 3, 3], MAPS, *pooling, ("Softmax",), opset=11))


def test_float16_inside_float32_is_read(saved):
    W, x = weights(5, 3).astype(np.float16), weights(4, 5)
    casts = [("Cast", {"to": to}) for to in (TensorProto.FLOAT16, TensorProto.FLOAT)]
    project = nnviz.load(saved([5], casts[0], ("MatMul", W), ("Relu",), casts[1]))
    assert_allclose(project.predict(x), np.maximum(x @ W.astype(float), 0), atol=1e-6)


@pytest.mark.parametrize(
    ("gives", "more"),
    [
        (["a", "z"], ""),
        (["z", "a"], ""),
        (["other", "p"], "other = MatMul (a, B)"),
        (["loss", "z"], "d = Sub (z, t) loss = ReduceMean (d)"),
        (["loss"], "d = Sub (p, t) loss = ReduceMean (d)"),
        (["right"], "i = ArgMax (t) j = ArgMax (p) right = Equal (i, j)"),
    ],
)
def test_the_chain_to_the_class_scores_is_opened(tmp_path, gives, more):
    A, B, x = weights(4, 5), weights(5, 3), weights(2, 4)
    body = "h = MatMul (x, A) a = Relu (h) b = Dropout (a, rate) z = MatMul (b, B) "
    body += f"p = Softmax (z) {more}"
    model = onnx.load(path := written(tmp_path, body, takes="float[n,3] t, float rate, float[n,4]"))
    model.graph.initializer.extend(map(numpy_helper.from_array, (A, B), "AB"))
    del model.graph.output[:]
    model.graph.output.extend(map(helper.make_empty_tensor_value_info, gives))
    onnx.save(model, path)
    z = np.maximum(x @ A, 0) @ B
    expected = z if "z" in gives else np.exp(z) / np.exp(z).sum(axis=1, keepdims=True)
    assert_allclose(nnviz.load(path).predict(x), expected, atol=1e-6)


def test_a_sound_model_that_cannot_be_followed_is_not_called_damaged(saved):
    path = saved([1, 4, 4], ("Flatten",), ("ReduceMean",))
    with pytest.raises(InputError, match="It uses ReduceMean"):
        nnviz.load(path)
    with pytest.raises(InputError, match="It has no layers"):
        nnviz.load(saved([4], ("Identity",)))


@pytest.mark.parametrize(
    "name", ["whole_map_pool", "idle_padding", "sm11", "nonsq_same", "features_too"]
)
def test_pictures_models_from_elsewhere_are_read(name):
    agrees(outside(f"faults/models/{name}.onnx"), channels_first=True)


def test_other_models_from_elsewhere_are_read():
    path, x = outside("faults/models/f16keepio.onnx"), weights(4, 5)
    (expected,) = onnxruntime.InferenceSession(path).run(None, {"x": x})
    assert_allclose(nnviz.load(path).predict(x), expected, atol=5e-3)
    network = nnviz.load(outside("faults/models/with_accuracy.onnx")).network
    assert (network.architecture.outline, network.architecture.softmax) == ("4-3", True)


def test_layer_normalization_of_maps_is_read_only_across_their_channels(saved):
    maps = ("Conv", weights(4, 1, 3, 3))
    norm = "LayerNormalization", weights(4), weights(4)
    assert ",layernorm," in hidden(
        agrees(saved([1, 6, 6], maps, TO_LAST, norm, ("Flatten",), ("MatMul", weights(64, 3))))
    )
    for steps in [norm], [("Flatten",), ("LayerNormalization", weights(64))]:
        with pytest.raises(InputError, match="LayerNormalization other than over a list, or"):
            nnviz.load(saved([1, 6, 6], maps, *steps))


def test_elu_is_read_unless_it_has_another_alpha(saved):
    layers = ("MatMul", weights(3, 4)), ("Add", weights(4))
    assert hidden(agrees(saved([3], *layers, ("Elu",)))) == "4:elu"
    with pytest.raises(InputError, match=r"It uses Elu with alpha = 0\.5, which nnviz has no"):
        nnviz.load(saved([3], *layers, ("Elu", {"alpha": 0.5})))


def test_a_model_from_elsewhere_with_elu_is_read():
    assert ":elu" in hidden(agrees(outside("faults/models/elu.onnx")))


@pytest.mark.filterwarnings("ignore:Stochastic Optimizer")
@pytest.mark.parametrize("labels", [(), ("no", "yes"), ("a", "b", "c")])
def test_a_scikit_learn_pipeline_is_read_with_its_labels(tmp_path, labels):
    skl2onnx = pytest.importorskip("skl2onnx")
    from sklearn import neural_network, pipeline, preprocessing

    X = RANDOM.normal(3, 2, (60, 4)).astype(np.float32)
    kind = neural_network.MLPClassifier if labels else neural_network.MLPRegressor
    model = pipeline.make_pipeline(
        preprocessing.StandardScaler(), kind(hidden_layer_sizes=(5,), max_iter=5)
    )
    model.fit(X, np.resize(labels, 60) if labels else X[:, 0])
    (tmp_path / "m.onnx").write_bytes(skl2onnx.to_onnx(model, X[:1]).SerializeToString())
    project = nnviz.load(tmp_path / "m.onnx")
    expected = model.predict_proba(X) if labels else model.predict(X)[:, None]
    assert_allclose(project.predict(X), expected[:, -project.data.outputs :], atol=1e-5)
    assert project.data.classes == labels


@pytest.mark.parametrize("labels", [(), ("no", "yes"), ("1", "2", "5")])
def test_a_linear_or_logistic_regression_is_one_layer(tmp_path, labels):
    skl2onnx = pytest.importorskip("skl2onnx")
    from sklearn import linear_model, pipeline, preprocessing

    X = np.random.default_rng(0).normal(3, 2, (60, 4)).astype(np.float32)
    kind = linear_model.LogisticRegression if labels else linear_model.LinearRegression
    model = pipeline.make_pipeline(preprocessing.StandardScaler(), kind())
    model.fit(X, np.resize(labels, 60) if labels else X[:, 0])
    (tmp_path / "m.onnx").write_bytes(skl2onnx.to_onnx(model, X[:1]).SerializeToString())
    project = nnviz.load(tmp_path / "m.onnx")
    expected = model.predict_proba(X) if labels else model.predict(X)[:, None]
    assert_allclose(project.predict(X), expected[:, -project.data.outputs :], atol=1e-5)
    assert (project.data.classes, len(project.architecture.layers)) == (labels, 1)


@pytest.mark.parametrize(
    ("data", "layers", "degree"),
    [
        ("houses", "4:silu,3:sine", 3),
        ("penguins", "dropout:0.2,4:identity,batchnorm:leaky_relu", 1),
        ("cat-sketches", "conv:3:3:silu:stride=2:padding=1,batchnorm,avgpool:2,dropout:0.5", 1),
    ],
)
def test_an_export_comes_back_as_it_was_and_trains_on(tmp_path, data, layers, degree):
    data = nnviz.load_data(data)
    project = nnviz.train(nnviz.Project.create(data, read_layers(layers), degree=degree), 1)
    nnviz.export(project, tmp_path / "own.onnx")
    back = agrees(tmp_path / "own.onnx")
    assert (back.architecture, back.data.classes) == (project.architecture, data.classes)
    with pytest.raises(InputError, match="imported without data"):
        nnviz.train(back, 1)
    back = nnviz.with_data(back, data)
    assert nnviz.evaluate(back).test.loss == pytest.approx(nnviz.evaluate(project).test.loss, 1e-4)
    assert nnviz.train(back, 1).epoch == 1


def test_two_scores_become_one_probability_once_there_are_two_classes(saved):
    W = weights(2, 2)
    project = nnviz.with_data(nnviz.load(saved([2], ("MatMul", W))), nnviz.load_data("xor"))
    powers = np.exp(np.array([0.3, -0.8]) @ W)
    assert project.predict([0.3, -0.8]) == pytest.approx(powers[1] / powers.sum(), abs=1e-6)
    assert project.settings.loss == "cross_entropy"
    with pytest.raises(InputError, match="takes 2 inputs, and penguins has 4"):
        nnviz.with_data(project, nnviz.load_data("penguins"))


def test_the_commands_take_a_model_that_reads_digits(tmp_path, capsys):
    nnviz.export(nnviz.load("digits"), path := str(tmp_path / "digits.onnx"))
    (drawing := tmp_path / "one.jsonl").write_text('{"strokes": [[[50, 0], [48, 100]]]}')
    assert main(["predict", path, str(drawing), "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["predictions"][0]["label"] == "1"
    assert main(["evaluate", path]) == 2


@pytest.mark.parametrize(
    ("step", "cause"),
    [
        (("Gelu",), "It uses Gelu,"),
        (("LeakyRelu", {"alpha": 0.3}), "LeakyRelu with alpha = 0.3"),
        (("Mul", "x"), "Mul to join two branches"),
        (("Conv", weights(1, 1, 2, 2), {"dilations": [2, 2]}), "Conv with groups or dilations"),
        (("MaxPool", {"kernel_shape": [3, 2]}), "MaxPool with windows that are not square"),
        (("AveragePool", {"kernel_shape": [3, 3], "pads": [1] * 4}), "leaves out the padding"),
        (("Softmax", {"axis": 1}), "Softmax on a part"),
    ],
)
def test_anything_else_is_refused_by_name(saved, step, cause):
    with pytest.raises(InputError, match=cause):
        nnviz.load(saved([1, 6, 6], ("Conv", weights(1, 1, 1, 1)), step))


@pytest.mark.parametrize(
    ("shape", "step", "found", "needed"),
    [
        ([4], ("MatMul", weights(6, 3)), "6 × 3", "4 × 3"),
        ([4], ("MatMul", weights(1, 3)), "1 × 3", "4 × 3"),
        ([4], ("Gemm", weights(4, 3), weights(5)), "5", "1 × 3"),
        ([4], ("Add", weights(4, 1)), "4 × 1", "1 × 4"),
        ([3], NORM, "4", "1 × 3"),
        ([1, 6, 6], ("Conv", weights(2, 3, 3, 3)), "2 × 3 × 3 × 3", "2 × 1 × 3 × 3"),
        ([1, 6, 6], ("Conv", weights(2, 1, 3, 3), weights(1)), "1", "2"),
    ],
)
def test_weights_that_do_not_fit_are_refused_with_both_shapes(saved, shape, step, found, needed):
    with pytest.raises(InputError, match=f"{step[0]} has {found} weights, where {needed} would"):
        nnviz.load(saved(shape, step))


def written(folder, body, functions="", takes="float[n,4]"):
    head = '<ir_version: 8, opset_import: ["" : 17, "own" : 1]>'
    model = onnx.parser.parse_model(f"{head} g ({takes} x) => (float[] y) {{ {body} }} {functions}")
    onnx.save(model, folder / "model.onnx")
    return folder / "model.onnx"


def filled(name, *sides):
    return f"{name}_ = Constant <value_ints = {list(sides)}> () {name} = ConstantOfShape ({name}_) "


DOUBLING = " ".join(f"c{i + 1} = Concat <axis = 0> (c{i}, c{i})" for i in range(50))
HUGE = {
    "filled": filled("W", 10**6, 10**6),
    "broadcast": filled("a", 10**6, 1) + filled("b", 1, 10**6) + "W = Add (a, b)",
    "doubled": filled("c0", 1, 3) + DOUBLING + " W = Identity (c50)",
    "gathered": filled("a", 1, 10**6)
    + filled("b", 10**6)
    + "i = Cast <to = 7> (b) W = Gather (a, i)",
    "many": filled("c0", 1000, 1000)
    + " ".join(f"c{i + 1} = Neg (c{i})" for i in range(1900))
    + " W = Neg (c1900)",
}


@pytest.mark.parametrize("how", HUGE)
def test_constants_that_grow_huge_are_refused_before_they_are_made(tmp_path, how):
    with pytest.raises(InputError, match="far more values"):
        nnviz.load(written(tmp_path, HUGE[how] + " y = MatMul (x, W)"))


def test_a_huge_fixed_batch_is_never_laid_out(tmp_path):
    body = filled("W", 4, 3) + "z = MatMul (x, W) "
    path = written(tmp_path, body + "y = Tanh (z)", takes="float[1000000000000,4]")
    assert hidden(nnviz.load(path)) == "3:tanh"
    with pytest.raises(InputError, match="far more values"):
        nnviz.load(written(tmp_path, body + "y = Flatten (z)", takes="float[1000000000000,4]"))


def test_a_long_chain_of_shifts_is_one_layer(saved):
    shifts = [("Add", np.float32(2**-10))] * 1999
    assert hidden(agrees(saved([4], *shifts, ("MatMul", weights(4, 3))))) == "3:identity"


@pytest.mark.parametrize(
    ("shape", "step", "cause"),
    [
        ([3, 500, 500], ("Add", np.float32(1)), "far more values"),
        ([10**7], ("Add", np.float32(1)), "limit of 200,000 values"),
        ([4], ("Pad", np.array([0, 0, 0, 10**12])), "other than to put zeros"),
        ([4], ("Tanh",), "from 1 to 200, not 201"),
    ],
)
def test_a_long_chain_is_refused_as_soon_as_it_is_too_much(saved, shape, step, cause):
    with pytest.raises(InputError, match=cause):
        nnviz.load(saved(shape, *[step] * 2000))


def nested(depth, innermost):
    """Each function calls the one before it twice."""
    head = '<domain: "own", opset_import: ["" : 17, "own" : 1]>'
    bodies = [innermost, *(f"m = own.f{i} (a) b = own.f{i} (m)" for i in range(depth))]
    functions = (f"{head} f{i} (a) => (b) {{ {body} }}" for i, body in enumerate(bodies))
    return f"y = own.f{depth} (x)", " ".join(functions)


def test_functions_are_read_as_their_operators(tmp_path):
    project = nnviz.load(written(tmp_path, *nested(1, "b = Tanh (a)")))
    assert_allclose(project.predict([1, 2, 3, 4]).ravel(), np.tanh(np.tanh([1, 2, 3, 4])), 1e-5)


@pytest.mark.parametrize(
    ("depth", "innermost", "cause"),
    [
        (40, "b = Relu (a)", "limit of 2,000 operators"),
        (0, "b = own.f0 (a)", "limit of 2,000 operators"),
        (8, f"c = Constant <value_floats = {[0.5] * 10**5}> () b = Add (a, c)", "far more values"),
        (0, "b = If (a) <then_branch = g () => (float[] c) { c = own.f0 (a) }>", "It uses If,"),
    ],
    ids=["doubling", "endless", "bulky", "branching"],
)
def test_functions_that_expand_to_too_much_are_refused(tmp_path, depth, innermost, cause):
    with pytest.raises(InputError, match=cause):
        nnviz.load(written(tmp_path, *nested(depth, innermost)))


def test_weights_may_lie_beside_the_model_but_not_outside_its_folder(saved, tmp_path):
    beside = {"save_as_external_data": True, "location": "w.bin", "size_threshold": 0}
    agrees(path := saved([3], ("MatMul", weights(3, 2)), **beside))
    (inner := tmp_path / "inner").mkdir()
    (inner / "moved.onnx").write_bytes(path.read_bytes())
    with pytest.raises(InputError, match="not in the same folder"):
        nnviz.load(inner / "moved.onnx")
    model = onnx.load(path, load_external_data=False)
    model.graph.initializer[0].external_data[0].value = "../w.bin"
    (inner / "moved.onnx").write_bytes(model.SerializeToString())
    with pytest.raises(InputError, match="outside its folder"):
        nnviz.load(inner / "moved.onnx")


@pytest.mark.parametrize("layers", CHAINS)
def test_a_damaged_model_is_read_or_refused_with_one_message(saved, layers):
    path, random, refusals = saved(*CHAINS[layers]), np.random.default_rng(1), 0
    whole = path.read_bytes()
    for _ in range(60):
        damaged = bytearray(whole)
        damaged[random.integers(min(len(whole), 500))] = random.integers(256)
        path.write_bytes(damaged)
        try:
            nnviz.load(path)
        except InputError:
            refusals += 1
    assert refusals > 10
