"""Layers so wide that an array of the square of their width, a terabyte, could not be allocated."""

from dataclasses import replace

import numpy as np
import pytest

import nnviz
from nnviz.document.layer_text import read_layers
from nnviz.explain.parts import WholeLayer
from nnviz.gui.state.workspace import Mode


def many_filters():
    data = nnviz.load_data("mnist", size=100)
    data = replace(data, train=data.train.first(4), test=data.test.first(2))
    return nnviz.Project.create(data, read_layers("conv:700:1:relu,avgpool:28"), batch_size=4)


def many_inputs():
    pictures = np.random.default_rng(0).integers(0, 256, (6, 420, 420, 3), np.uint8)
    return nnviz.Project.create(nnviz.load_data((pictures, [0, 1] * 3)), [])


@pytest.mark.parametrize("make", [many_filters, many_inputs])
@pytest.mark.usefixtures("brief_analyses")
def test_every_tab_opens_with_each_layer_selected(open_window, make):
    user = open_window(project := nnviz.train(make(), 1))
    assert max(project.architecture.widths) > 500_000
    for mode in Mode:
        user.workspace.set_mode(mode)
        for b in range(project.architecture.depth + 1):
            user.workspace.select(WholeLayer(b))
            user.window.grab()
        user.settle()
    assert user.window.panels["Loss landscape"].landscape
    views = user.window.panels["Space"].space.views
    assert max(len(view.mean) for view in views) == max(project.architecture.widths)
    assert user.notice is None
