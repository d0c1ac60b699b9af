"""Pointing at a setting or a symbol explains it."""

from dataclasses import fields

import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtWidgets import QAbstractButton, QComboBox, QLabel, QLineEdit, QWidget

import nnviz
from nnviz.engine.layers import KINDS
from nnviz.explain.formulas.notation import Notation, SeparateNotation
from nnviz.explain.symbols.names import target_symbol
from nnviz.gui.canvas import overlay
from nnviz.gui.dialogs.layer_settings import LayerSettings
from nnviz.gui.dialogs.more_settings import MoreSettings
from nnviz.gui.shell.toolbar import TypedChoice


def unexplained(view):
    """A tip that only repeats the name explains nothing."""
    for each in view.findChildren(QWidget):
        is_name = isinstance(each, QLabel) and each.property("role") in (None, "caption")
        is_control = isinstance(each, QAbstractButton | QComboBox | QLineEdit)
        is_part = isinstance(each.parent(), QComboBox) or each.property("role") == "small"
        if (is_name or is_control) and not is_part and len(each.toolTip().split()) < 4:
            yield each.accessibleName() or each.text()
        if isinstance(each, QComboBox) and not isinstance(each, TypedChoice):
            for i in range(each.count()):
                if not each.itemData(i, Qt.ItemDataRole.ToolTipRole):
                    yield each.itemText(i)


@pytest.mark.parametrize("example", ["xor", "lenet", "names"])
def test_every_setting_and_each_of_its_choices_is_explained(open_window, example):
    window = open_window(example).window
    layers = range(1, window.workspace.project.architecture.depth + 1)
    popups = [MoreSettings(window.desk, window)]
    popups += [LayerSettings(window.desk, window, b) for b in layers]
    missing = [name for view in (window.toolbar, *popups) for name in unexplained(view)]
    for popup in popups:
        popup.deleteLater()
    assert missing == []


def test_every_setting_of_every_kind_of_layer_is_explained():
    abouts = [field.metadata["about"] for kind in KINDS.values() for field in fields(kind)]
    assert min(len(about.split()) for about in abouts) >= 4


def test_a_head_explains_its_symbols_with_the_networks_numbers(user, monkeypatch):
    tags = []
    monkeypatch.setattr(overlay, "draw_tag", lambda painter, lines, *_: tags.append(lines))

    def said_at(point):
        user.point(point)
        user.canvas.repaint()
        return ["".join(term.source for term in line) for line in tags[-1]]

    assert said_at(user.head(0))[0] == "d^{(0)} = 2: the network has 2 inputs"
    width, activation, _ = said_at(user.head(1))
    assert width == "d^{(1)} = 8: layer 1 has 8 neurons"
    assert activation.startswith("h^{(1)} is its activation function")
    assert said_at(user.neuron(0, 2) - QPointF(32, 0))[1].startswith("Input 2:")  # Its x₂.
    matrix = user.canvas.to_widget(*user.canvas.diagram.matrix_head(1).middle)
    assert "the bias and 2 values that the layer reads" in said_at(matrix)[1]


@pytest.mark.parametrize(("kind", "letter"), [(Notation, "B"), (SeparateNotation, "L")])
def test_the_depth_and_each_term_of_the_parameter_sum_are_explained(kind, letter):
    summary = kind(nnviz.load("xor").architecture).summaries()[0]
    assert {term.source.strip() for term in summary if not term.about} <= set("·+()")
    assert summary[1].about.startswith(f"{letter} is the number of layers: this network has 2")
    abouts = [term.about for term in summary]
    assert "Layer 1 has 24 parameters. Each neuron has 2 weights and 1 bias." in abouts


@pytest.mark.parametrize(
    ("example", "words"),
    [("xor", "1 for the second"), ("penguins", "one-hot"), ("diffusion", "the noise")],
)
def test_the_target_is_explained_as_what_it_is_in_this_project(example, words):
    assert words in target_symbol(nnviz.load(example)).about
