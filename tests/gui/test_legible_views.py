"""What the panels and the canvas say can be read, and is plain."""

import numpy as np
import pytest
from PySide6.QtCore import QRectF

import nnviz
from nnviz.document.experiments.design import Design
from nnviz.explain.numbers import output_text
from nnviz.gui.state.workspace import Mode

SMALL = 1280, 720


@pytest.mark.parametrize(("output", "text"), [(0.34, "66% orange"), (0.8, "80% blue")])
def test_one_output_names_the_class_that_wins(output, text):
    assert output_text(nnviz.load("xor"), np.array([output])) == text


def test_the_digit_of_a_small_output_neuron_stands_beside_it(open_window):
    user = open_window("digits", SMALL)
    user.workspace.set_mode(Mode.EXPERIMENTS)
    user.settle()
    box = QRectF(*user.canvas.diagram.columns[-1].box(8))
    beside = user.canvas.scene.transform.mapRect(box.translated(box.width() + 3, 0)).toRect()
    image = user.canvas.grab(beside).toImage()
    shades = [image.pixelColor(x, y).value() for x, y in np.ndindex(image.size().toTuple())]
    assert min(shades) < 100 < 250 < np.median(shades)


def test_a_trained_language_model_is_not_said_to_need_training(open_window):
    user = open_window("names-trained")
    user.settle()
    assert "already trained" in user.window.panels["Loss"].hint.formula[0].source


def test_what_a_neuron_likes_starts_with_the_first_neuron(user):
    user.workspace.set_mode(Mode.WHY)
    user.settle()
    panel = user.window.panels["What a neuron likes"]
    assert panel.title.text() == "What neuron 1 of layer 1 likes"
    assert panel.figure.columns


def test_the_runs_table_keeps_its_last_column_in_a_narrow_panel(open_window):
    user = open_window(size=SMALL)
    user.workspace.set_mode(Mode.EXPERIMENTS)
    user.run_experiment(Design({"optimizer": ["sgd", "momentum"]}, 1, None, 1))
    panel = user.window.panels["Runs"]
    panel.resize(440, panel.height())
    assert panel.table.header().length() <= panel.table.viewport().width()
