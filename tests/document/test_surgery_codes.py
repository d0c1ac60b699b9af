"""An autoencoder becomes a variational one, changes, and becomes a plain one again."""

from contextlib import suppress
from functools import cache

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import nnviz
from nnviz import InputError, Layer, Sample
from nnviz.data.sources import load_data
from nnviz.document import surgery
from nnviz.document.layer_text import read_layers
from nnviz.engine.layers import KINDS


@cache
def plain(hidden="16:relu,3:identity,16:relu"):
    data = load_data("mnist", size=300)
    return nnviz.train(nnviz.Project.create(data, read_layers(hidden), reconstruct=True), 20)


@cache
def variational():
    return surgery.insert_layer(plain(), 2, "sample")


def pictures(project):
    return project.predict(project.data.test.rows(slice(50)))


def test_the_code_becomes_the_mean_and_the_pictures_stay():
    old, new = plain(), variational()
    assert new.architecture.layers[1::2] == (Sample(3), Layer(784, "sigmoid"))
    assert new.settings.loss == "cross_entropy"
    assert_array_equal(new.network.weights[1][:, :3], old.network.weights[1])
    assert np.abs(pictures(new) - pictures(old).clip(0, 1)).max() < 0.07
    assert new.loss_unit != old.loss_unit
    assert "divergence" in new.note


def test_removing_it_leaves_a_plain_autoencoder_with_nearly_the_same_pictures():
    trained = nnviz.train(variational(), 3)
    back = surgery.remove_layer(trained, 2)
    assert (back.architecture, back.settings.loss) == (plain().architecture, "squared")
    assert np.abs(pictures(back) - pictures(trained)).mean() < 0.02


def test_a_wider_code_changes_nothing_and_a_narrower_one_keeps_each_mean_with_its_spread():
    old = nnviz.train(variational(), 1)
    assert_allclose(pictures(surgery.set_width(old, 2, 5)), pictures(old), atol=1e-5)
    narrower = surgery.remove_neuron(old, 2, 2)
    assert_array_equal(narrower.network.weights[1], old.network.weights[1][:, [0, 2, 3, 5]])


def test_points_keep_the_squared_loss_and_their_output():
    old = nnviz.train(nnviz.Project.create(load_data("circle"), reconstruct=True), 2)
    new = surgery.insert_layer(old, 2, "sample")
    assert new.settings.loss == "squared"
    assert new.loss_unit != old.loss_unit
    assert_allclose(pictures(new), pictures(old), atol=1e-5)


def test_it_says_where_it_belongs():
    for project, b, reason in [
        (nnviz.load("circle"), 1, "needs an autoencoder"),
        (plain(), 4, "on the code layer"),
        (variational(), 1, "Layer 2 is already a Sample"),
    ]:
        with pytest.raises(InputError, match=reason):
            surgery.insert_layer(project, b, "sample")


@pytest.mark.parametrize("b", [1, 2, 3])
def test_the_layers_around_it_can_be_edited(b):
    edits = [(surgery.insert_layer, kind) for kind in KINDS] + [(surgery.move_layer, 1 + b % 3)]
    edits += [(surgery.remove_layer,), (surgery.add_neuron,), (surgery.insert_block,)]
    edited = []
    for edit, *arguments in edits:
        with suppress(InputError):
            edited.append(edit(variational(), b, *arguments))
    assert len(edited) >= 8
    for project in edited:
        assert np.isfinite(pictures(project)).all()
