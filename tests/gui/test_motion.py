"""The frame clock, and what the window shows while training runs."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from PySide6.QtCore import QEvent, QObject, QPoint
from PySide6.QtWidgets import QApplication

import nnviz
from nnviz.gui.state.frame_clock import FrameClock
from nnviz.gui.state.workspace import Workspace
from nnviz.gui.widgets.plots import Surface
from nnviz.runtime.run import FULL


def pixels(picture):
    image = picture.toImage()
    return np.array(image.constBits()).reshape(image.height(), -1, 4)[..., :3]


def test_the_clock_ticks_once_for_each_new_frame_and_only_while_training_runs(qtbot):
    workspace, steps = Workspace(owner := QObject(), nnviz.load("xor"), None, pytest.fail), []
    clock = FrameClock(workspace)
    clock.watchers.append(lambda: steps.append(workspace.project.checkpoint.step))
    workspace.player.play()
    qtbot.waitUntil(lambda: len(steps) >= 5)
    workspace.player.pause()
    count = len(steps)
    qtbot.wait(60)
    workspace.close()
    owner.deleteLater()
    assert steps == sorted(set(steps))[:count]
    assert steps[-1] == workspace.project.checkpoint.step


def test_one_frame_moves_every_panel(open_window):
    user = open_window("spiral")
    window, names = user.window, ("Network", "Output", "Loss", "Weights", "Activations")
    user.press("Space")
    user.wait_until(lambda: user.project.epoch > 5)
    window.desk.clock._timer.stop()
    user.qtbot.wait(100)  # Longer than any view rests.
    before = {name: window.panels[name].grab().toImage() for name in names}
    window.desk.clock._tick()
    window.desk.clock._timer.stop()
    assert [name for name in names if window.panels[name].grab().toImage() == before[name]] == []


def test_the_plots_of_one_frame_reach_the_screen_together(open_window):
    class Updates(QObject):
        count = 0

        def eventFilter(self, watched, event):
            self.count += event.type() == QEvent.Type.UpdateRequest
            return False

    user = open_window("spiral")
    plots = [each for each in user.window.findChildren(Surface) if each.isVisible()]
    markers = [plot.marker(1) for plot in plots]
    user.settle()
    user.window.installEventFilter(updates := Updates())
    for marker in markers:
        marker.setRect(2, 2, 9, 9)
    QApplication.sendPostedEvents()
    user.window.removeEventFilter(updates)
    for plot, marker in zip(plots, markers, strict=True):
        plot.removeItem(marker)
    assert (len(plots), updates.count) == (4, 1)


@pytest.mark.parametrize(("name", "fast"), [("spiral", False), ("spiral", True), ("mnist", True)])
def test_frames_drawn_in_parts_end_as_a_whole_repaint_does(open_window, name, fast):
    user = open_window(name)
    window, ticks = user.window, []
    window.desk.clock.watchers.append(lambda: ticks.append(None))
    if fast:
        user.workspace.player.set_speed(FULL)
    user.press("Space")
    user.wait_until(lambda: len(ticks) > 12)
    if fast:
        user.press("Space")
        user.settle()
    else:
        window.desk.clock._timer.stop()
    user.qtbot.wait(30)
    on_screen = pixels(window.screen().grabWindow(window.winId()))
    assert_array_equal(on_screen, pixels(window.grab()))
    fresh = open_window(user.project)
    corner = user.canvas.mapTo(window, QPoint())
    whole = pixels(fresh.canvas.grab())
    part = on_screen[corner.y() :, corner.x() :][: len(whole), : whole.shape[1]]
    assert_array_equal(part, whole)


def test_the_loss_plot_shows_the_batches_faintly_under_the_measured_curves(user):
    user.train(30)
    plot = user.window.panels["Loss"].plot
    *measured, batches = plot.curves
    assert plot.chart.series[-1].y.tolist() == user.project.history.batches[:, 1].tolist()
    assert len(batches.points) >= 30
    for curve in measured:
        assert batches.zValue() < curve.zValue()
        assert batches.pen().color().lightness() > curve.pen().color().lightness()
