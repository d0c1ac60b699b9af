import numpy as np
import pytest
from numpy.testing import assert_array_equal
from PIL import Image

import nnviz
from nnviz import Conv, MaxPool, Project
from nnviz.engine import budget
from nnviz.runtime import run


@pytest.fixture
def photos(tmp_path):
    random = np.random.default_rng(0)
    for label in ("oaks", "elms"):
        (folder := tmp_path / "trees" / label).mkdir(parents=True)
        for i in range(5):
            pixels = random.integers(0, 256, (20, 20, 3), np.uint8)
            Image.fromarray(pixels).save(folder / f"{i}.png")
    return tmp_path / "trees"


@pytest.fixture(scope="module")
def model():
    x = np.random.default_rng(0).integers(0, 256, (15, 12, 12), np.uint8)
    data = nnviz.load_data((x, ["a", "b", "c"] * 5))
    return nnviz.train(Project.create(data, [Conv(2, 3, "relu"), MaxPool(2)]), 1)


def choose(user, label):
    next(each for each in user.notices.message.choices if each.text() == label).click()
    user.settle()


def test_dropped_data_keeps_what_was_learned_and_one_click_undoes_that(user, model, photos):
    user.workspace.open("Open", model)
    user.drop_file(photos)
    assert "layers 1 to 2 are frozen" in user.notice
    assert user.project.data.input.image_shape == (12, 12)
    assert_array_equal(user.project.network.weights[0], model.network.weights[0])
    choose(user, "Undo")
    assert user.project is model


def test_one_click_starts_afresh_and_photos_are_offered_resnet(user, model, photos):
    user.workspace.open("Open", model)
    user.drop_file(photos)
    choose(user, "Use a new network")
    assert (user.project.settings.frozen, user.project.data.input.image_shape) == (0, (20, 20, 3))
    assert user.notices.message.choices[0].text() == "Start from ResNet-18"


def test_data_that_does_not_fit_says_why_the_network_is_new(user, photos, tmp_path):
    nnviz.save(nnviz.train(nnviz.load("xor"), 1).with_checkpoint(step=0), tmp_path / "xor.nnviz")
    user.drop_file(tmp_path / "xor.nnviz")
    user.drop_file(photos)
    assert "The network takes 2 inputs, and trees has color pictures" in user.notice


def test_the_way_through_the_frozen_layers_can_be_cancelled_and_taken_up(user, model, monkeypatch):
    monkeypatch.setattr(budget, "LONG", 0)
    monkeypatch.setattr(run, "hold_back", lambda project, points, job: job.rest(0.2))
    user.workspace.open("Open", nnviz.with_settings(model, frozen=2))
    user.workspace.player.play()
    assert "frozen layers" in user.notice
    user.notices.preparing.dismiss.click()
    user.settle()
    assert (user.notice, user.project.checkpoint.step) == (None, model.checkpoint.step)
    user.train(3)
    assert_array_equal(user.project.network.weights[0], model.network.weights[0])
