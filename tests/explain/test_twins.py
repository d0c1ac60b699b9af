"""A new kind of layer is explained as soon as its twin stands in the table."""

from typing import ClassVar

import numpy as np
import pytest

import nnviz
from nnviz import Layer
from nnviz.engine.trainer import carry_on
from nnviz.explain.analysis.barriers import across_a_swap
from nnviz.explain.diagram.geometry import lay_out
from nnviz.explain.formulas.description import description_text
from nnviz.explain.formulas.notation import NOTATIONS
from nnviz.explain.formulas.sheet import Sheet
from nnviz.explain.layers import TWINS
from nnviz.explain.layers.marks import column_of_neurons
from nnviz.explain.layers.twin import Twin
from nnviz.explain.parts import Weight, exists
from nnviz.explain.steps.stages import stage_lines
from nnviz.explain.steps.walkthrough import Stage, Walkthrough, stages
from nnviz.explain.symbols.terms import formula
from tests.engine.repeat import Repeat


class RepeatTwin(Twin):
    forward_stages: ClassVar = {"z": "copies"}
    backward_stages: ClassVar = {"delta": "δ"}
    caption = gradient = flow = None

    def column(self, architecture, x, room, scrolled):
        return column_of_neurons(architecture, self.b, x, room, scrolled)

    def edges(self, before, own):
        return [], np.empty((0, 4))

    def description(self, names):
        return [f"{self.layer.times} copies"]

    def parameter_count(self, names):
        return ()

    def applied_to(self, names, before):
        return formula("repeat(", before, ")")

    def batch_form(self, names, n):
        return formula("repeat rows"), ""

    def worked_z(self, names, W, j, before, z):
        return formula("one copy")

    def forward(self, q):
        return formula("all copies")

    def backward(self, q):
        yield formula("the copies' sum")


@pytest.fixture
def project(monkeypatch):
    monkeypatch.setitem(TWINS, Repeat, RepeatTwin)
    return nnviz.Project.create(nnviz.load_data("wave"), [Layer(3, "tanh"), Repeat(2)], l2=0.1)


def text(lines):
    return "\n".join("".join(getattr(item, "source", "") for item in line) for line in lines)


@pytest.mark.parametrize("name", NOTATIONS)
def test_the_formulas_and_the_stages_are_the_twins(project, name):
    notation, focus = NOTATIONS[name](project.architecture), Weight(1, 1, 1)
    sheet = text(Sheet(project, notation, focus).definition())
    assert sheet.count("repeat(") == 2
    assert "W^{(2)}" not in sheet
    assert "2 copies" in description_text(notation)
    walk = Walkthrough.of(project, project.data.train.first(2), 0)
    shown = {
        s: text(stage_lines(s, walk, notation, focus, 0)) for s in stages(project.architecture)
    }
    titles = [stage.title for stage in shown if stage.layer == 2]
    assert titles == ["Forward: copies of layer 2", "Backward: δ of layer 2"]
    assert shown[Stage("z", 2)] == "all copies\nFor point 1:  one copy"
    assert shown[Stage("delta", 1)] == "the copies' sum"
    assert "W^{(2)}" not in shown[Stage("update")]


def test_a_layer_without_weights_has_no_edges_and_nothing_to_swap(project):
    diagram = lay_out(project, 900, 600, {})
    assert [len(diagram.edges(b)[0]) for b in (1, 2, 3)] == [2 * 3, 0, 7]
    assert not exists(Weight(2, 1, 1), project.architecture)
    with pytest.raises(nnviz.InputError, match="No hidden layer has two neurons to swap"):
        across_a_swap(project, carry_on)
