"""The Weights and Activations panels, for kernels and feature maps."""

import numpy as np
import pytest
from PySide6.QtCore import QPointF

import nnviz
from nnviz.document.layer_text import read_layers
from nnviz.explain.parts import Channel, Neuron, Weight
from nnviz.gui.state.workspace import Mode
from tests.bars import bars, changed
from tests.gui.few_digits import with_few_digits

LAYERS = "conv:4:3:identity,batchnorm:relu,maxpool:2,conv:3:2:relu,dropout:0.2"


def opened(open_window, project, name):
    user = open_window(project)
    panel = user.window.panels[name]
    if not panel.isVisible():
        user.window.desk.outlook.switch_close_up()
    user.wait_until(panel.isVisible)
    user.settle()
    panel.refresh()
    return user, panel


def spots(picture, is_it):
    """The middle of the pixels that stand out, on the panel's surface."""
    rows, columns = np.nonzero(is_it(*np.moveaxis(picture.pixels.astype(int), 2, 0)[:3]))
    return picture.area.topLeft() + QPointF(columns.mean() + 0.5, rows.mean() + 0.5)


def test_a_kernel_entry_is_pointed_at_where_it_is_drawn(open_window):
    project = changed(changed(bars(LAYERS), 4, np.s_[:], 0), 4, (7, 1), -1)
    user, panel = opened(open_window, project, "Weights")
    at = spots(panel.view.blocks[1].tiles.picture, lambda red, _, blue: red > blue + 100)
    user.point(at, panel.surface)
    assert user.workspace.hovered == Weight(4, 7, 2)
    panel.refresh()
    assert panel.marker.rect().contains(at)
    assert panel.marker.rect().width() < 20


def test_a_color_kernel_shows_its_color_and_names_its_filter(open_window):
    project = changed(changed(bars(LAYERS, colors=True), 1, np.s_[:], 0), 1, np.s_[2::3, 2], 1)
    user, panel = opened(open_window, project, "Weights")
    user.click(
        spots(panel.view.blocks[0].tiles.picture, lambda red, green, _: green > red + 100),
        panel.surface,
    )
    assert user.workspace.selected == Channel(1, 3)


def test_a_pixel_of_a_map_is_pointed_at_where_it_is_drawn(open_window):
    project = changed(changed(bars("conv:4:1:relu"), 1, np.s_[:], 0), 1, np.s_[:, 2], [-1, 2])
    picture = project.data.test.rows(slice(1))[0]
    user, panel = opened(open_window, project, "Activations")
    tiles = panel.layers[0].tiles
    for index in np.flatnonzero(picture > 0.5).tolist():
        at = tiles.area_of(2, divmod(index, 8)).center()
        inside = (at - tiles.picture.area.topLeft()).toPoint()
        assert tiles.picture.pixels[inside.y(), inside.x(), 1] < 120
        user.point(at, panel.surface)
        assert user.workspace.hovered == Neuron(1, 4 * index + 3)
    assert user.workspace.reading.a[1][4 * index + 2] == pytest.approx(1)


@pytest.mark.parametrize("layers", [LAYERS, "batchnorm,avgpool:2,6:relu", "dropout:0.1"])
def test_every_view_shows_a_network_that_has_trained(open_window, layers):
    user, weights = opened(open_window, bars(layers), "Weights")
    user.train(5)
    for index in range(weights.choice.count()):
        user.choose(weights.choice, weights.choice.itemText(index))
        weights.refresh()
        assert list(weights.listing().rows)
    user.choose(weights.choice, "As pictures")
    user.workspace.set_mode(Mode.LANDSCAPE)
    panel = user.window.panels["Loss landscape"]
    user.wait_until(lambda: panel.landscape is not None)
    assert ("dropout" in panel.honesty.text().lower()) == ("dropout" in layers)
    assert ("these points' mean and variance" in panel.honesty.text()) == ("batchnorm" in layers)


def test_pixels_that_are_normalized_first_stay_a_picture_and_can_be_scrolled(open_window):
    data = with_few_digits(nnviz.load("mnist")).data
    project = nnviz.Project.create(data, read_layers("layernorm,100:relu,batchnorm"))
    user, panel = opened(open_window, project, "Activations")
    assert panel.layers[0].picture.pixels.shape[:2] == (28, 28)
    bars = [column.has_scroll_bar for column in user.canvas.diagram.columns[:4]]
    assert bars == [False, True, True, False]
