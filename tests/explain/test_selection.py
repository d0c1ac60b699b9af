import pytest

from nnviz import Architecture, Layer
from nnviz.explain.diagram.navigation import below, beside
from nnviz.explain.parts import (
    InputStage,
    Neuron,
    Softmax,
    Weight,
    WeightMatrix,
    WholeLayer,
    lights_up,
)

NET = Architecture(3, [Layer(2, "tanh"), Layer(2, "identity")], softmax=True)
FIRST = {Weight(1, i, j) for i in range(4) for j in (1, 2)}
WEIGHTS = FIRST | {Weight(2, i, j) for i in range(3) for j in (1, 2)}


@pytest.mark.parametrize(
    ("lit", "weights"),
    [
        (Neuron(1, 2), {Weight(1, i, 2) for i in range(4)}),
        (Neuron(0, 3), {Weight(1, 3, 1), Weight(1, 3, 2)}),
        (Neuron(1, 0), {Weight(2, 0, 1), Weight(2, 0, 2)}),
        (Weight(2, 1, 2), {Weight(2, 1, 2)}),
        (WeightMatrix(1), FIRST),
        (WeightMatrix(1, biases=False), FIRST - {Weight(1, 0, 1), Weight(1, 0, 2)}),
        (Softmax(), set()),
        (None, set()),
    ],
)
def test_a_part_lights_its_own_weights_and_no_others(lit, weights):
    assert {weight for weight in WEIGHTS if lights_up(weight, lit, NET)} == weights


def test_a_weight_lights_the_matrix_or_the_bias_vector_that_holds_it():
    parts = [WeightMatrix(1), WeightMatrix(1, False), WeightMatrix(2), Neuron(0, 0), Neuron(1, 1)]
    for lit, expected in {
        Weight(1, 2, 1): [1, 1, 0, 0, 0],
        Weight(1, 0, 1): [1, 0, 0, 1, 0],
    }.items():
        assert [lights_up(part, lit, NET) for part in parts] == expected
    assert not lights_up(None, None, NET)


def test_the_arrow_keys_reach_every_part_and_nothing_else():
    reached, waiting = set(), [None]
    while waiting:
        part = waiting.pop()
        moves = {beside(part, step, NET, True) for step in (1, -1)}
        moves |= {below(part, step, NET) for step in (1, -1)}
        waiting += moves - reached
        reached |= moves
    indices = [range(4), range(3), (1, 2)]
    neurons = {Neuron(b, j) for b in range(3) for j in indices[b]}
    heads = {InputStage(), Softmax(), WeightMatrix(1), WeightMatrix(2), *map(WholeLayer, range(3))}
    assert reached == WEIGHTS | neurons | heads


def test_an_edge_leads_to_the_neurons_at_its_ends():
    assert beside(Weight(1, 3, 2), 1, NET, False) == Neuron(1, 2)
    assert beside(Weight(1, 3, 2), -1, NET, False) == Neuron(0, 3)


def test_the_selection_stops_at_the_borders():
    assert beside(WholeLayer(0), -1, NET, False) == WholeLayer(0)
    assert beside(Softmax(), 1, NET, False) == Softmax()
    assert below(Neuron(1, 2), 1, NET) == Neuron(1, 2)
