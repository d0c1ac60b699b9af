from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PySide6.QtCore import QSize

import nnviz
from nnviz.data.builtin.screening import screening
from nnviz.gui.files.plot_files import Pose, svg_of
from nnviz.gui.state.workspace import Mode
from nnviz.gui.widgets.confusion import count_text

NAMES = ("Score", "Classes", "Confusion matrix", "Threshold", "Residuals", "Output")


def at_results(open_window, project, steps=30):
    user = open_window(project)
    user.train(steps)
    user.press("Ctrl+2")
    user.settle()
    return user


def counted(project, threshold):
    test = project.data.test
    says = project.predict(test.x)[:, 0] > threshold
    return [[np.sum((test.y == i) & (says == j)) for j in (0, 1)] for i in (0, 1)]


@pytest.mark.parametrize(
    ("example", "shown"),
    [
        ("circle", "Score, Classes, Confusion matrix, Threshold, Output"),
        ("penguins", "Score, Classes, Confusion matrix"),
        ("wave", "Score, Residuals, Output"),
        ("homework", "Score, Residuals, Output"),
    ],
)
def test_each_kind_of_data_gets_panels_that_can_be_saved(open_window, example, shown):
    user = at_results(open_window, example, 1)
    panels = [user.window.panels[name] for name in NAMES if user.window.panels[name].isVisible()]
    assert ", ".join(panel.name for panel in panels) == shown
    for panel in panels:
        header, rows = panel.listing()
        assert {len(row) for row in rows} == {len(header)}
        assert panel.name.encode() in svg_of(panel, Pose(QSize(520, 380)))


def test_the_whole_tab_follows_the_threshold_and_no_other_tab_does(open_window):
    user = at_results(open_window, "circle")
    panels, project = user.window.panels, user.project
    regions = panels["Output"].view.picture.pixels.copy()
    panels["Threshold"].slider.setValue(80)
    (tn, fp), (fn, tp) = moved = counted(project, 0.8)
    assert moved != counted(project, 0.5)
    assert_array_equal(panels["Confusion matrix"].matrix.counts, moved)
    assert panels["Score"].figure.text() == f"{(tn + tp) / (tn + fp + fn + tp):.1%}"
    assert_allclose(panels["Classes"].table.figures[0][:2], [tn / (tn + fn), tn / (tn + fp)])
    assert_allclose(panels["Threshold"].roc.handle.points, [[fp / (fp + tn), tp / (tp + fn)]])
    assert not np.array_equal(panels["Output"].view.picture.pixels, regions)
    user.press("Ctrl+1")
    assert_array_equal(panels["Output"].view.picture.pixels, regions)
    accuracy = np.trace(counted(project, 0.5)) / len(project.data.test)
    assert panels["Output"].remark.text() == f"test accuracy {accuracy:.1%}"


def test_dragging_to_the_ends_of_the_roc_curve_gives_one_answer_to_all(open_window):
    user = at_results(open_window, "circle")
    roc, matrix = user.window.panels["Threshold"].roc, user.window.panels["Confusion matrix"].matrix
    for end in (0, 1):
        user.stroke([roc.to_widget(0.2, 0.8), roc.to_widget(end, end)], roc)
        assert matrix.counts[:, end].sum() == len(user.project.data.test)
    user.window.panels["Threshold"].back.click()
    assert_array_equal(matrix.counts, counted(user.project, 0.5))


def test_a_cell_on_the_train_tab_opens_its_points_among_the_results(open_window):
    user = open_window("penguins")
    user.settle()
    small = user.window.panels["Output"].view
    cell = np.unravel_index(small.counts.argmax(), small.counts.shape)
    user.click(small.cell(*cell).center(), small)
    assert (user.workspace.mode, user.window.desk.results.cell) == (Mode.RESULTS, cell)
    assert (user.workspace.probe.y[0], user.workspace.reading.output.argmax()) == cell
    large = user.window.panels["Confusion matrix"].matrix
    user.click(large.cell(*cell).center(), large)
    assert user.window.desk.results.cell is None


def test_a_count_that_is_too_long_for_its_cell_is_in_thousands(qapp):
    written = [count_text(11340, room, 12) for room in (100, 34, 24, 5)]
    assert written == ["11340", "11.3k", "11k", ""]


def test_the_baseline_is_the_commonest_training_class_on_the_chosen_points(open_window):
    user = at_results(open_window, "penguins", 1)
    panel, data = user.window.panels["Score"], user.project.data
    user.choose(panel.points, "Training points")
    counts = np.bincount(data.train.y)
    name, _, figure = panel.bars.rows[1]
    assert name == f"Always “{data.classes[counts.argmax()]}”"
    assert figure == f"{counts.max() / counts.sum():.1%}"
    assert panel.about.text() == f"accuracy on {counts.sum()} training points"


def test_hidden_test_points_give_way_even_after_they_were_chosen(open_window):
    user = at_results(open_window, "circle", 1)
    user.window.desk.results.judge("test")
    user.workspace.edit("Hide", lambda p: replace(p, settings=replace(p.settings, hide_test=True)))
    user.settle()
    assert "training" in user.window.panels["Score"].about.text()
    assert user.window.panels["Confusion matrix"].matrix.counts.sum() == len(
        user.project.data.train
    )


def test_the_matrix_follows_training(open_window):
    user = at_results(open_window, nnviz.load("circle"), 1)
    matrix = user.window.panels["Confusion matrix"].matrix
    before = np.trace(matrix.counts)
    user.press("Space")
    user.wait_until(lambda: np.trace(matrix.counts) > before)
    assert user.workspace.player.is_running
    user.press("Space")


def test_a_network_without_data_says_what_it_needs(open_window, tmp_path):
    nnviz.export(nnviz.load("penguins"), path := tmp_path / "net.onnx")
    user = open_window(nnviz.load(path))
    user.press("Ctrl+2")
    assert [name for name in NAMES if user.window.panels[name].isVisible()] == ["Score"]
    assert "without data" in user.window.panels["Score"].verdict.text()


def test_residuals_are_true_less_predicted_and_a_click_follows_one(open_window):
    user = at_results(open_window, "houses")
    panel, test = user.window.panels["Residuals"], user.project.data.test
    predicted = user.project.predict(test.x)[:, 0]
    residuals = test.y[:, 0] - predicted
    assert_allclose(panel.dots.points, np.column_stack([predicted, residuals]), atol=1)
    worst = np.abs(residuals).argmax()
    user.click(panel.plot.to_widget(predicted[worst], residuals[worst]), panel.plot)
    assert (user.workspace.probe.origin, user.workspace.probe.index) == ("test", worst)


def test_a_balanced_network_is_compared_with_the_baseline_by_its_mean_recall(open_window):
    project = nnviz.Project.create(screening(), balance=True, learning_rate=0.03)
    user = at_results(open_window, project, 300)
    points = user.project.data.test
    is_right = (user.project.predict(points.x)[:, 0] > 0.5) == points.y
    recall = np.mean([is_right[points.y == each].mean() for each in (0, 1)])
    assert is_right.mean() < 0.95
    said = user.window.panels["Score"].verdict.text()
    assert said == f"It beats this baseline.\nIts mean recall is {recall:.0%} against 50%."
