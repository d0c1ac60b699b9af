import numpy as np
import pytest
from numpy.testing import assert_allclose
from PySide6.QtGui import QColor

import nnviz
from nnviz.document import edits
from nnviz.document.layer_text import read_layers
from nnviz.gui.state.workspace import Mode
from nnviz.gui.widgets import theme
from tests.gui.few_digits import trimmed
from tests.gui.user import SEVEN


def in_space(open_window, project):
    user = open_window(project)
    user.press("Ctrl+4")
    user.settle()
    return user, user.window.panels["Space"]


def digits(hidden, **settings):
    data = trimmed(nnviz.load_data("mnist", size=400), 400)
    return nnviz.train(nnviz.Project.create(data, read_layers(hidden), **settings), 8)


def gray(image):
    return np.array(
        [[image.pixelColor(x, y).red() for x in range(image.width())] for y in range(28)]
    )


def test_each_dot_stands_at_its_activations_and_moves_with_training(open_window):
    user, panel = in_space(open_window, "circle")
    before = panel.plot.places
    user.train(400)
    assert np.abs(panel.plot.places - before).mean() > 0.05
    view, image = panel.space.views[2], panel.plot.viewport().grab().toImage()
    places = (user.project.network.signals(user.project.data.train.x).a[1] - view.low) / view.size
    colors = [image.pixelColor(panel.plot.to_widget(*at).toPoint()) for at in places.tolist()]
    right = [
        color == QColor(theme.class_color(y))
        for color, y in zip(colors, user.project.data.train.y, strict=True)
    ]
    assert np.mean(right) > 0.8


def test_the_slider_moves_the_points_from_one_layer_to_the_next(open_window):
    _, panel = in_space(open_window, "spiral")
    panel.slider.setValue(125)
    first, second = (view.places[:250] for view in panel.space.views[1:3])
    assert_allclose(panel.plot.places, 0.75 * first + 0.25 * second)
    assert panel.remark.text() == "from layer 1 to layer 2"
    panel.play.click()
    panel.motion.setCurrentTime(panel.motion.duration())
    assert (panel.remark.text(), panel.play.text()) == ("output", "Morph")


@pytest.mark.parametrize("hidden", ["32:relu", "conv:8:5:relu,maxpool:2,conv:16:5:relu,maxpool:2"])
def test_a_drawing_moves_among_the_digits_and_a_click_follows_one(open_window, hidden):
    user, panel = in_space(open_window, digits(hidden))
    panel.slider.setValue(panel.slider.maximum())
    user.stroke(SEVEN, user.window.panels["Draw a digit"].pad)
    angles = np.pi / 2 - np.arange(10) * np.pi / 5
    expected = user.project.predict(user.workspace.probe.x)[0] @ np.column_stack(
        [np.cos(angles), np.sin(angles)]
    )
    assert_allclose(panel.plot.followed[0] - 0.5, expected / 2 / 1.14, atol=1e-4)
    panel.slider.setValue(0)
    user.click(panel.plot.to_widget(*panel.plot.places[17]), panel.plot)
    assert (user.workspace.probe.origin, user.workspace.probe.index) == ("train", 17)


def test_an_autoencoder_shows_reconstructions_and_decodes_the_place_that_is_dragged_to(open_window):
    user, panel = in_space(open_window, digits("2:identity", reconstruct=True))
    x = user.workspace.probe.x
    pair = gray(user.window.panels["Output"].view.pairs[0])
    both = np.hstack([x.reshape(28, 28), user.project.predict(x).clip(0, 1).reshape(28, 28)])
    assert_allclose(pair, 255 * both, atol=1)
    user.stroke([panel.plot.to_widget(0.5, 0.5), panel.plot.to_widget(0.2, 0.9)], panel.plot)
    view, W = panel.space.views[1], user.project.network.weights[1]
    decoded = (view.low + view.size * (0.2, 0.9)) @ W[1:] + W[0]
    assert_allclose(gray(panel.plot.decoded[1]).ravel(), 255 * decoded.clip(0, 1), atol=1)


def test_step_through_has_an_autoencoders_picture_as_its_target(open_window):
    user = open_window(digits("2:identity", reconstruct=True))
    user.workspace.set_mode(Mode.STEPS)
    user.settle()
    x = user.workspace.probe.x
    error = np.square(user.project.predict(x) - x).sum()
    assert user.window.desk.stepper.walk.trace.loss == pytest.approx(error, rel=1e-4)


@pytest.mark.parametrize(
    ("name", "size"), [("mnist", 100), ("xor", None), ("wave", None), ("penguins", None)]
)
@pytest.mark.usefixtures("brief_analyses")
def test_every_tab_shows_an_autoencoder(open_window, name, size):
    data = nnviz.load_data(name, size=size)
    user = open_window(nnviz.Project.create(trimmed(data, size) if size else data))
    user.workspace.edit("Target", edits.set_reconstructing, True)
    user.workspace.note("")
    for mode in Mode:
        user.workspace.set_mode(mode)
        user.workspace.player.step()
        user.settle()
        user.window.grab()
    assert user.widths[0] == user.widths[-1]
    assert (user.project.checkpoint.step, user.notice) == (len(Mode), None)
