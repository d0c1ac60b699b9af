import pytest
from numpy.testing import assert_allclose, assert_array_equal

import nnviz
from nnviz import Architecture, Layer, Network, Project, load_data
from nnviz.document import edits, painting, surgery
from nnviz.document.timeline import rewound

FIRST, SECOND = Layer(5, "tanh"), Layer(4, "relu")


def blobs(*hidden, **more):
    return Project.create(load_data("blobs"), hidden, seed=3, initialization="small", **more)


@pytest.mark.parametrize(
    ("edit", "arguments", "hidden", "more"),
    [
        (surgery.set_width, [1, 200], [Layer(200, "tanh"), SECOND], {}),
        (surgery.add_neuron, [2], [FIRST, Layer(5, "relu")], {}),
        (surgery.remove_neuron, [1, 2], [Layer(4, "tanh"), SECOND], {}),
        (surgery.insert_layer, [2], [FIRST, FIRST, SECOND], {}),
        (surgery.remove_layer, [1], [SECOND], {}),
        (surgery.move_layer, [1, 2], [SECOND, FIRST], {}),
        (surgery.set_activation, [1, "sigmoid"], [Layer(5, "sigmoid"), SECOND], {}),
        (surgery.set_degree, [2], [FIRST, SECOND], {"degree": 2}),
    ],
)
def test_an_edit_before_training_gives_what_a_new_project_has(edit, arguments, hidden, more):
    edited, new = edit(blobs(FIRST, SECOND), *arguments), blobs(*hidden, **more)
    assert (edited.architecture, edited.settings) == (new.architecture, new.settings)
    assert edited.network.theta.tobytes() == new.network.theta.tobytes()


def test_a_new_output_before_training_has_the_seeds_weights():
    plain = surgery.set_softmax(blobs(FIRST), False)
    assert_array_equal(plain.network.theta, blobs(FIRST).network.theta)
    three = Architecture(2, [Layer(8, "relu")] * 2 + [Layer(3, "identity")], softmax=True)
    painted = painting.add_class(painting.fresh_canvas())
    assert_array_equal(painted.network.theta, Network.initialize(three).theta.astype("float32"))


def test_starting_weights_are_known_after_saving_and_after_rewinding(tmp_path):
    nnviz.save(blobs(FIRST), tmp_path / "new.nnviz")
    for project in nnviz.load(tmp_path / "new.nnviz"), rewound(nnviz.train(blobs(FIRST), 2), 0):
        wider = surgery.add_neuron(project, 1)
        assert_array_equal(wider.network.theta, blobs(Layer(6, "tanh")).network.theta)
        assert not len(wider.history.points)


@pytest.mark.parametrize(
    "make",
    [
        lambda: edits.set_weights(blobs(FIRST), 2, (5, 2), 0.5),
        lambda: edits.change_settings(blobs(FIRST), seed=4),
        lambda: edits.restart(nnviz.train(blobs(FIRST), 1)),
        lambda: edits.weights_only(nnviz.train(blobs(FIRST), 1)),
        lambda: nnviz.load("homework"),
        lambda: nnviz.load("digits"),
    ],
    ids=["typed", "another seed's", "restarted", "weights only", "homework", "digits"],
)
def test_other_weights_at_step_0_are_kept(make):
    project = make()
    wider, x = surgery.add_neuron(project, 1), project.data.train.rows(slice(20))
    assert project.checkpoint.step == 0
    assert_array_equal(wider.network.weights[0][:, :-1], project.network.weights[0])
    assert_allclose(wider.network(x), project.network(x), atol=1e-6)


def test_a_chain_of_edits_draws_each_network_once(monkeypatch):
    project, draw, widths = blobs(FIRST), Network.initialize, []

    def watched(architecture, *origin):
        widths.append(architecture.widths[1])
        return draw(architecture, *origin)

    monkeypatch.setattr(Network, "initialize", watched)
    surgery.add_neuron(surgery.add_neuron(project, 1), 1)
    assert widths == [6, 7]
