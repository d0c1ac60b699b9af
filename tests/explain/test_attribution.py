from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import nnviz
from nnviz import Conv, InputError, Layer, MaxPool, Project
from nnviz.engine.trainer import Checkpoint
from nnviz.explain.analysis.attribution import (
    METHODS,
    attribute,
    by_column,
    methods_for,
    with_random_weights,
)
from nnviz.explain.analysis.fooling import Fooling
from nnviz.explain.analysis.likes import favorite_points, ideal_input
from nnviz.explain.parts import Channel, Neuron
from tests.engine.oracle import InTorch, random_network

SLOPES = ["occlusion", "gradient", "integrated"]


def pictures(shape, classes=3):
    X = np.random.default_rng(0).random((30, *shape))
    return nnviz.load_data((X, np.array(list("abc"))[np.arange(30) % classes]))


def random_project(seed):
    network = random_network(seed)
    project = Project.create(pictures(network.architecture.inputs), [])
    return replace(project, checkpoint=Checkpoint(network))


def linear(data, W):
    return nnviz.with_weights(Project.create(data, []), [W])


@pytest.fixture(scope="module")
def reader():
    return nnviz.load("digits-conv")


@pytest.fixture(scope="module")
def rents(tmp_path_factory):
    """rent = 10 · area + 300 in the north. Some ages are −999, for missing."""
    random = np.random.default_rng(0)
    lines = ["area,side,age,rent"]
    for i in range(120):
        area, side = random.uniform(20, 90), ("east", "north", "west")[i % 3]
        age = -999 if i % 10 == 0 else random.uniform(1, 50)
        lines.append(f"{area:.2f},{side},{age:g},{10 * area + 300 * (side == 'north'):.1f}")
    path = tmp_path_factory.mktemp("tables") / "rents.csv"
    path.write_text("\n".join(lines))
    return nnviz.load_data(path)


@pytest.fixture(scope="module")
def exact(rents):
    project = Project.create(rents, [])
    x, y = project.sample(1000)
    return linear(rents, np.linalg.lstsq(np.c_[np.ones(len(x)), x], y, rcond=1e-5)[0])


FLAT = np.array([80.0, 0, 1, 0, 20])


@pytest.mark.parametrize("seed", range(12))
def test_the_gradient_agrees_with_autograd(torch, seed):
    project = random_project(seed)
    x = project.data.test.x[:1].astype(float)
    twin = InTorch(torch, project.network)
    leaf = twin.shaped(x, 0).requires_grad_()
    twin.shaped = lambda rows, b: leaf
    twin.forward(x).log_softmax(1)[0, seed % 3].backward()
    expected = leaf.grad.permute(0, 2, 3, 1).reshape(1, -1).numpy()
    assert_allclose(nnviz.why(project, x, "gradient", seed % 3), expected, atol=1e-10)


def test_gradcam_agrees_with_autograd(torch):
    project = Project.create(pictures((6, 7, 3)), [Conv(4, 3, "relu", padding=1), MaxPool(2)])
    x = project.data.test.x[0]
    W = torch.tensor(project.network.weights[-1])
    maps = torch.tensor(project.network.signals(x).a[0].reshape(6, 7, 4), requires_grad=True)
    pooled = torch.nn.functional.max_pool2d(maps.permute(2, 0, 1), 2).permute(1, 2, 0)
    (pooled.flatten() @ W[1:] + W[0]).softmax(0)[1].logit().backward()
    expected = (maps @ maps.grad.mean((0, 1))).detach().numpy()
    heat = nnviz.why(project, x, "gradcam", 1).reshape(6, 7, 3)
    assert_allclose(heat, np.dstack([expected] * 3), atol=1e-6)


def test_gradcam_lies_where_the_filter_looked():
    project = Project.create(pictures((9, 9), 2), [Conv(1, 5, "relu")])
    project = nnviz.with_weights(project, [np.eye(26)[:, [13]], np.ones((26, 1))])
    assert nnviz.why(project, np.eye(81)[2 * 9 + 6], "gradcam").argmax() == 2 * 9 + 6


@pytest.mark.parametrize("classes", [2, 3])
def test_the_gradient_is_exact_where_p_rounds_to_0_or_1(classes):
    W = np.zeros((17, 1 if classes == 2 else 3))
    W[0, -1], W[1, -1] = 200, 2
    project, x = linear(pictures((4, 4), classes), W), np.zeros(16)
    assert project.predict(x)[0, -1] == 1
    assert_allclose(nnviz.why(project, x, "gradient")[0], 2 * (classes - 1) * np.exp(-200.0))
    assert_allclose(nnviz.why(project, x, "gradient", 0)[0], -2)
    assert nnviz.fool(project, x + 0.5, 0.25).tolist() == [0.25] + 15 * [0.5]


def test_the_gradient_goes_through_scaling_features_and_gaps(rents):
    project = Project.create(rents, [Layer(4, "tanh")], degree=3)
    up, down = (project.predict(FLAT + step * np.eye(5))[:, 0] for step in (1e-6, -1e-6))
    assert_allclose(nnviz.why(project, FLAT, "gradient"), (up - down) / 2e-6, 1e-5)
    gap, filled = ([*FLAT[:4], age] for age in (-999, rents.columns[-1].fill))
    for method in SLOPES:
        assert_array_equal(nnviz.why(project, gap, method), nnviz.why(project, filled, method))
    assert nnviz.fool(project, gap, 1)[-1] == -999


@pytest.mark.parametrize("seed", range(12))
def test_integrated_gradients_add_up_to_the_change_in_log_p(seed):
    project = random_project(seed)
    x = project.data.test.x[0]
    start, end = np.log(project.predict([0 * x, x])[:, seed % 3])
    assert_allclose(nnviz.why(project, x, "integrated", seed % 3).sum(), end - start, 0.01)


def test_integrated_gradients_add_up_where_black_already_gets_the_answer(reader):
    one = reader.data.test.rows(slice(5, 6))[0].astype(float)
    start, end = np.log(reader.predict([0 * one, one])[:, 1])
    assert start > -1e-4
    assert_allclose(nnviz.why(reader, one, "integrated").sum(), end - start, 0.01)


def test_integrated_gradients_find_a_steep_step():
    project = Project.create(pictures((4, 4), 2), [Layer(1, "tanh")])
    project = nnviz.with_weights(project, [np.r_[-3030, 1e4, np.zeros(15)][:, None], [[0], [2]]])
    assert_allclose(nnviz.why(project, np.ones(16), "integrated"), 2 * np.eye(16)[0], 0.01)


@pytest.mark.parametrize("method", ["occlusion", "integrated"])
def test_a_column_is_one_bar_with_its_effect_in_the_users_units(exact, method):
    area, _, north, *_ = exact.data.train.x.mean(axis=0)
    bars = dict(by_column(exact, FLAT, method, nnviz.why(exact, FLAT, method)))
    assert bars == pytest.approx(
        {"area": 10 * (80 - area), "side": 300 * (1 - north), "age": 0}, abs=0.1
    )


def test_the_gradients_bars_do_not_depend_on_a_columns_unit(exact):
    x = exact.data.train.x
    bars = dict(by_column(exact, FLAT, "gradient", nnviz.why(exact, FLAT, "gradient")))
    expected = {"area": 10 * x[:, 0].std(), "side": 300 * (1 - x[:, 2].mean()), "age": 0}
    assert bars == pytest.approx(expected, abs=0.1)


def test_a_single_typed_point_is_compared_with_zero():
    project = nnviz.load("empty")
    project = nnviz.with_weights(project, [np.ones(s) for s in project.architecture.shapes])
    change = np.diff(project.predict([[0], [2]])[:, 0])
    assert_allclose(nnviz.why(project, [2], "occlusion"), change)


def test_occlusion_shows_that_a_missing_stroke_matters(reader):
    four = reader.data.test.x[4]
    assert reader.predict(four).argmax() == 4
    row, column = divmod(nnviz.why(reader, four, "occlusion").argmax(), 28)
    assert four[28 * row + column] == 0
    assert row < 10  # Closed at the top, it would be a 9.
    assert 10 < column < 19


@pytest.mark.parametrize("method", METHODS)
def test_each_map_changes_with_random_weights(reader, method):
    x, untrained = reader.data.test.rows(slice(1)), with_random_weights(reader)
    maps = [nnviz.why(each, x, method, 7) for each in (reader, untrained)]
    assert maps[0].shape == (1, 784)
    assert np.corrcoef(np.vstack(maps))[0, 1] < 0.5


def test_fooling_flips_a_digit_within_epsilon_and_the_range(reader):
    x = reader.data.test.rows(slice(1))
    fooled = nnviz.fool(reader, x, 0.25)
    assert (reader.predict(x).argmax(), reader.predict(fooled).argmax() != 7) == (7, True)
    assert_allclose([np.abs(fooled - x).max(), fooled.min()], [0.25, 0])
    assert fooled.max() <= 1


def test_fooling_a_row_keeps_its_category_and_its_range(exact):
    areas = exact.data.train.x[:, 0]
    assert nnviz.fool(exact, FLAT, 5)[:4].tolist() == [75, 0, 1, 0]
    assert nnviz.fool(exact, FLAT, 500)[0] == areas.min()
    assert nnviz.fool(exact, [5, *FLAT[1:]], 1)[0] == 5
    assert_allclose(Fooling.of(exact, FLAT).by_share(0.1)[0, 0], 80 - 0.1 * np.ptp(areas))


@pytest.mark.parametrize("part", [Channel(1, 2), Neuron(2, 5), Neuron(3, 3)])
def test_the_favorite_points_excite_a_part_most(part):
    project = Project.create(pictures((6, 6)), [Conv(3, 3, "tanh"), MaxPool(2)])
    a = project.network.signals(project.data.train.x).a[part.layer - 1]
    own = a.reshape(-1, 16, 3)[..., 1].max(axis=1) if part.layer == 1 else a[:, part.index - 1]
    assert favorite_points(project, part, 4).rows.tolist() == np.argsort(-own)[:4].tolist()


def test_the_ideal_row_is_a_possible_one(exact):
    largest = exact.data.train.x[:, 0].max()
    assert ideal_input(exact, Neuron(1, 1))[0, :4].tolist() == [largest, 0, 1, 0]


def test_the_ideal_picture_of_a_class_is_read_as_that_class(reader):
    x = ideal_input(reader, Neuron(reader.architecture.depth, 4))
    assert reader.predict(x)[0, 3] > 0.99
    assert 0 <= x.min() < x.max() <= 1


def test_all_work_can_be_cancelled(reader):
    def cancel(share=0):
        raise TimeoutError

    x = np.zeros(784)
    for work, *given in (
        *((attribute, x, method, None) for method in METHODS),
        (Fooling.of, x, None),
        (favorite_points, Channel(1, 1), 3),
        (ideal_input, Channel(1, 1)),
    ):
        with pytest.raises(TimeoutError):
            work(reader, *given, cancel)


@pytest.mark.parametrize(
    ("call", "given", "message"),
    [
        (nnviz.why, (FLAT, "shap"), "no method named 'shap'. Choose occlusion"),
        (nnviz.why, (FLAT, "gradcam"), "needs the feature maps of a convolution"),
        (nnviz.why, (FLAT, "gradient", 1), "an output's index, must be a whole number from 0 to 0"),
        (nnviz.why, ([FLAT, FLAT], "gradient"), "one data point, but it has 2 rows"),
        (nnviz.why, (FLAT[:3], "gradient"), "5 columns"),
        (nnviz.why, (FLAT * 1e306, "gradient"), "overflows"),
        (nnviz.fool, (FLAT * np.nan, 1), "finite numbers"),
        (nnviz.fool, (FLAT, -1), "at least 0, not -1"),
        (nnviz.fool, (FLAT, "a bit"), "at least 0, not 'a bit'"),
    ],
)
def test_bad_input_gets_a_message(exact, call, given, message):
    with pytest.raises(InputError, match=message):
        call(exact, *given)


def test_gradcam_is_offered_where_there_are_maps(exact, reader):
    assert (list(methods_for(exact)), list(methods_for(reader))) == (SLOPES, [*SLOPES, "gradcam"])
