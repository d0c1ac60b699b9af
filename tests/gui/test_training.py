import threading

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import nnviz
from nnviz.cli import main
from nnviz.document.training import Training
from nnviz.gui.dialogs.more_settings import MoreSettings
from nnviz.gui.state.player import RunState


@pytest.mark.own_window
def test_one_key_press_makes_the_first_example_learn(open_window):
    user = open_window("spiral")
    user.press("Space")
    user.wait_until(
        lambda: user.workspace.player.scores and user.workspace.player.scores.test.accuracy > 0.95
    )
    assert user.workspace.player.is_running


def test_pausing_keeps_what_was_on_screen(user):
    user.press("Space")
    user.wait_until(lambda: user.project.checkpoint.step > 3)
    shown = user.project
    user.press("Space")
    user.settle()
    assert user.project is shown


def test_each_press_of_step_makes_one_update(user):
    for _ in range(3):
        user.window.toolbar.step.click()
    user.settle()
    assert user.project.checkpoint.step == 3
    assert user.window.toolbar.epoch.text() == "0.384"  # 3 × 32 of 250 points.


def test_reset_brings_back_the_first_weights(user):
    first = user.project.network.theta
    user.train(20)
    user.window.toolbar.reset.click()
    assert_array_equal(user.project.network.theta, first)
    assert (user.project.epoch, len(user.project.history.points)) == (0, 0)


def test_brackets_change_the_speed_from_slow_motion_to_flat_out(user):
    user.press(*"[" * 5)
    assert user.window.toolbar.speed.currentText() == "Slow motion"
    user.press(*"]" * 6)
    assert user.window.toolbar.speed.currentText() == "Full"


@pytest.mark.parametrize("name", ["xor", "mnist"])
def test_the_window_and_the_command_line_reach_the_same_weights(open_window, tmp_path, name):
    user = open_window(nnviz.load(name))
    user.train(10)
    user.train(10)
    rest = Training(user.project)
    rest.finish_epoch()
    epochs, file = round(rest.snapshot().epoch), tmp_path / "cli.nnviz"
    assert main(["train", "--data", name, "--epochs", str(epochs), "--out", str(file)]) == 0
    assert_array_equal(rest.snapshot().network.theta, nnviz.load(file).network.theta)


def test_the_learning_rate_and_the_optimizer_change_while_it_runs(user):
    user.press("Space")
    user.wait_until(lambda: user.project.checkpoint.step > 3)
    user.choose(user.window.toolbar.optimizer, "Gradient descent")
    user.type("1e-30", user.window.toolbar.rate.lineEdit())
    changed = user.project
    user.wait_until(lambda: user.project.checkpoint.step > changed.checkpoint.step + 3)
    assert user.project.settings.optimizer == "sgd"
    assert_array_equal(user.project.network.theta, changed.network.theta)
    user.press("Space")
    assert user.workspace.player.state is RunState.PAUSED


@pytest.mark.parametrize("text", ["0", "-1", "fast", "nan", "inf"])
def test_a_learning_rate_that_is_not_positive_is_refused(user, text):
    user.type(text, user.window.toolbar.rate.lineEdit())
    assert "learning rate must be a positive number" in user.notice
    assert user.window.toolbar.rate.currentText() == "0.01"


def test_divergence_pauses_with_finite_weights_and_a_message(open_window):
    data = nnviz.load_data("houses")
    user = open_window(nnviz.Project.create(data, [], optimizer="sgd", learning_rate=10))
    user.press("Space")
    user.settle()
    user.window.grab()
    assert "diverged" in user.notice
    assert np.isfinite(user.project.network.theta).all()


def test_the_size_noise_and_split_can_be_set(user):
    user.window.toolbar.more.click()
    popup = user.window.findChild(MoreSettings)
    for name, text in {"size": "200", "noise": "0,25", "test_fraction": "0.1"}.items():
        user.type(text, popup.options[name])
    user.type("-4", popup.options["size"])
    data = user.project.data
    assert (len(data.train), len(data.test), data.options.noise) == (180, 20, 0.25)
    assert "number of points" in popup.reason.text()
    popup.close()


def test_closing_during_training_ends_the_worker(open_window):
    user = open_window("mnist")
    user.press("]", "]", "Space")
    user.wait_until(lambda: user.project.checkpoint.step > 3)
    user.window.close()
    assert not [thread for thread in threading.enumerate() if thread.name == "nnviz job"]
