"""Where the columns of maps stand, what lies under a point, and where the arrow keys lead."""

from itertools import pairwise

import pytest

import nnviz
from nnviz.document.layer_text import read_layers
from nnviz.explain.diagram.layout import lay_out, open_size
from nnviz.explain.diagram.navigation import below, beside, in_or_out
from nnviz.explain.layers import explainer_of
from nnviz.explain.parts import Channel, Neuron, Weight, WeightMatrix, WholeLayer

LENET = "conv:8:5:relu,maxpool:2,conv:16:5:relu,maxpool:2"
EVERY_KIND = "conv:40:3:identity,batchnorm:relu,avgpool:2,dropout:0.5,30:relu,dropout:0.5,batchnorm"


def on_digits(layers):
    return nnviz.Project.create(nnviz.load_data("mnist"), read_layers(layers))


@pytest.fixture(scope="module")
def lenet():
    return lay_out(on_digits(LENET), 863, 502, {})


def ends(diagram, b):
    return {(edge.source, edge.target) for edge in diagram.edges(b)[0]}


@pytest.mark.parametrize("layers", [LENET, EVERY_KIND, "dropout:0.2", "maxpool:2,conv:1:14:relu"])
@pytest.mark.parametrize("spare", [0, 600])
def test_heads_and_columns_keep_apart_and_inside(layers, spare):
    project = on_digits(layers)
    width, height = open_size(project, 0)
    diagram = lay_out(project, width + spare, height + spare, {})
    for before, after in pairwise(diagram.columns):
        assert before.head.left + before.head.width < after.head.left
        assert before.outlet(before.shown[0])[0] < after.inlet(after.shown[0])[0]
    assert diagram.columns[0].box(1).left >= 0
    assert diagram.columns[-1].head.right < diagram.softmax.left
    assert not diagram.cards
    assert all(column.bottom <= diagram.height for column in diagram.columns)


def test_a_convolution_reads_all_maps_and_pooling_only_its_own(lenet):
    assert ends(lenet, 1) == {(1, j) for j in range(1, 9)}
    assert ends(lenet, 2) == {(j, j) for j in range(1, 9)}
    assert ends(lenet, 3) == {(i, j) for i in range(1, 9) for j in range(1, 17)}
    assert ends(lenet, 5) == {(i, j) for i in range(17) for j in range(1, 11)}


def test_columns_that_are_wired_one_to_one_scroll_together():
    diagram = lay_out(on_digits(EVERY_KIND), 1400, 502, {1: 7, 5: 3})
    assert [column.shown.start for column in diagram.columns[1:8]] == [8, 8, 8, 8, 4, 4, 4]
    assert [diagram.architecture.origin(b) for b in (4, 7)] == [1, 5]
    for b in (2, 3, 4, 6, 7):
        lines = diagram.edges(b)[1]
        assert len(lines) == len(diagram.columns[b].shown)
        assert (lines[:, 1] == lines[:, 3]).all()


def test_a_point_on_a_map_is_its_pixel_and_one_on_a_kernel_its_channel(lenet):
    box, kernel = lenet.columns[3].box(6), lenet.columns[3].kernel_box(6)
    x, y = box.left + 2.5 * box.width / 8, box.top + 7.5 * box.height / 8
    pixel = Neuron(3, (7 * 8 + 2) * 16 + 6)
    assert lenet.part_at(x, y) == pixel
    assert lenet.middle_of(pixel) == pytest.approx((x, y))
    assert lenet.part_at(kernel.left + 2, kernel.top + 2) == Channel(3, 6)
    assert lenet.part_at(*lenet.middle_of(WeightMatrix(3))) == WeightMatrix(3)


def test_no_edge_between_maps_passes_for_a_single_weight(lenet):
    for b, expected in (1, Channel), (2, Channel), (3, Channel), (5, Neuron):
        x1, y1, x2, y2 = lenet.edges(b)[1][-1]
        assert isinstance(lenet.part_at((x1 + x2) / 2, (y1 + y2) / 2), expected)


def test_the_arrow_keys_lead_from_map_to_map_and_skip_missing_matrices(lenet):
    architecture, part, way = lenet.architecture, WholeLayer(1), []
    for _ in range(3):
        way.append(part := beside(part, 1, architecture, False))
    assert way == [WholeLayer(2), WeightMatrix(3), WholeLayer(3)]
    assert below(part, 1, architecture) == Channel(3, 1)
    assert below(Channel(3, 1), -1, architecture) == WholeLayer(3)
    assert below(Channel(3, 16), 1, architecture) == Channel(3, 16)
    assert beside(Channel(3, 12), -1, architecture, False) == Channel(2, 8)
    assert beside(Channel(3, 12), 1, architecture, False) == Channel(4, 12)
    assert beside(Channel(4, 12), 1, architecture, False) == Neuron(5, 1)
    assert beside(Weight(5, 19, 1), -1, architecture, False) == Channel(4, 3)


def test_a_pixel_moves_within_its_map(lenet):
    architecture, middle = lenet.architecture, Neuron(4, (2 * 4 + 2) * 16 + 3)
    assert in_or_out(Channel(4, 3), architecture) == middle
    assert in_or_out(middle, architecture) == Channel(4, 3)
    assert below(middle, -1, architecture) == Neuron(4, (1 * 4 + 2) * 16 + 3)
    last = beside(middle, 1, architecture, False)
    assert last == Neuron(4, (2 * 4 + 3) * 16 + 3)
    assert beside(last, 1, architecture, False) == last


def test_a_head_names_the_kind_and_its_main_settings():
    layers = (
        "conv:4:3:identity:stride=2,batchnorm:relu,maxpool:2,conv:4:2:tanh,avgpool:3,dropout:0.5"
    )
    diagram = lay_out(on_digits(layers), 1400, 502, {})
    assert [explainer_of(diagram.architecture, b).facts.heading for b in range(1, 7)] == [
        "conv 3×3/2", "norm, ReLU", "max 2×2", "conv 2×2, Tanh", "mean 3×3", "dropout 0.5",
    ]  # fmt: skip
