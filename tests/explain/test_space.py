from itertools import pairwise

import numpy as np
import pytest
from numpy.testing import assert_allclose

import nnviz
from nnviz.document import edits
from nnviz.document.layer_text import read_layers
from nnviz.document.training import Training
from nnviz.explain.analysis.space import Space, between
from nnviz.explain.probe import Probe


def on(name, hidden, epochs=0, size=None, **settings):
    data = nnviz.load_data(name, size=size)
    return nnviz.train(nnviz.Project.create(data, read_layers(hidden), **settings), epochs)


def values_of(view):
    return view.low + view.size * view.places


def test_a_layer_of_two_neurons_is_exact_for_the_points_and_the_grid():
    space = Space.of(project := on("circle", "2:tanh", 5))
    W = project.network.weights[0]
    assert_allclose(space.x[: space.count], project.data.train.x)
    assert len(np.unique(space.x[space.count :], axis=0)) > 500
    assert_allclose(values_of(space.views[1]), np.tanh(space.x @ W[1:] + W[0]), atol=1e-5)


@pytest.mark.parametrize("width", [5, 60])
def test_a_wider_layer_keeps_the_variance_of_its_two_largest_components(width):
    space = Space.of(project := on("mnist", f"{width}:relu", 2, 600))
    W, view = project.network.weights[0], space.views[1]
    a = np.maximum(space.x @ W[1:] + W[0], 0)
    variances = np.linalg.svd(a - a.mean(axis=0), compute_uv=False) ** 2 / len(a)
    assert view.kept == pytest.approx(variances[:2].sum() / variances.sum(), rel=1e-3)
    assert values_of(view).var(axis=0).sum() == pytest.approx(variances[:2].sum(), rel=1e-3)


def test_the_picture_holds_steady_from_one_update_to_the_next():
    training = Training(project := on("mnist", "32:relu", 1, 600, batch_size=60))
    frames = [Space.of(project)]
    for _ in range(60):
        training.step()
        frames.append(Space.of(training.snapshot(), frames[-1], hurried=True))
    moves = [np.abs(a.views[1].places - b.views[1].places).mean() for a, b in pairwise(frames)]
    assert 0 < max(moves) < 0.02
    assert frames[-1].views[1].kept > 0.97 * Space.of(frames[-1].project).views[1].kept


@pytest.mark.parametrize("index", [-2, -1])
def test_the_line_parts_the_points_as_the_network_does(index):
    space = Space.of(project := on("circle", "4:tanh,2:tanh", 20))
    index += len(space.views)
    start, end = space.cut(index)
    offsets = space.views[index].places[: space.count] - start
    sides = offsets @ ((end - start)[::-1] * (1, -1)) > 0
    assert len(set(sides ^ (project.predict(project.data.train.x)[:, 0] > 0.5))) == 1
    assert 0.3 < sides.mean() < 0.7


def test_the_digits_gather_in_ten_clusters(mnist_after_an_epoch):
    space = Space.of(mnist_after_an_epoch)
    places = space.views[-1].places
    middles = np.array([np.median(places[space.labels == digit], axis=0) for digit in range(10)])
    nearest = np.linalg.norm(places[:, None] - middles, axis=2).argmin(axis=1)
    assert np.mean(nearest == space.labels) > 0.88


@pytest.mark.parametrize(
    "project",
    [
        on("xor", "1:tanh,3:relu", 2, degree=2),
        on("wave", "4:tanh,dropout:0.5"),
        on("penguins", "none"),
    ],
)
def test_a_followed_point_lies_where_its_dot_does(project):
    space = Space.of(project)
    for view, place in zip(
        space.views, space.locate(Probe.of(project.data, "train", 7)), strict=True
    ):
        assert_allclose(place[0], view.places[7], atol=1e-4)


def test_decoding_a_digits_code_gives_its_reconstruction():
    space = Space.of(project := on("mnist", "8:relu,2:identity,8:relu", 2, 100, reconstruct=True))
    assert [space.can_decode(i) for i in range(5)] == [False, False, True, False, False]
    assert_allclose(
        space.decoded(2, [space.views[2].places[3]])[0].ravel(),
        255 * project.predict(space.x[3])[0].clip(0, 1),
        atol=0.53,
    )


@pytest.mark.parametrize("weight", [0, 1e30])
def test_dead_or_exploded_layers_still_have_places(weight):
    project = on("spiral", "20:relu,4:relu,2:relu")
    for b in (1, 2, 3):
        project = edits.set_weights(project, b, ..., weight)
    with np.errstate(all="raise", under="ignore"):
        space = Space.of(project, Space.of(project), hurried=True)
    assert all(np.isfinite(view.places).all() for view in space.views)


@pytest.mark.parametrize("position", [0, 1, 1.5, 3, 4])
def test_renewing_only_what_is_shown_gives_the_same_picture(position):
    before = Space.of(project := on("xor", "12:tanh,2:relu", 2, degree=2))
    project = nnviz.train(project, 1)
    quick, whole = before.moved(project, position), Space.of(project, before, hurried=True)
    pictures = (between([view.places for view in each.views], position) for each in (quick, whole))
    assert_allclose(*pictures, atol=1e-4)
