import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PySide6.QtCore import QPointF, QTimer
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QApplication, QMenu, QPushButton

import nnviz
from nnviz.document import edits
from nnviz.document.kernels import use_ready_kernel
from nnviz.explain.close_up import cell_texts
from nnviz.explain.formulas.notation import SeparateNotation
from nnviz.explain.numbers import weight_scale
from nnviz.explain.parts import Channel, Neuron, Weight, WholeLayer
from nnviz.gui.panels.filter import slide
from nnviz.gui.panels.filter.layout import LEAST_CELL, cell_box
from nnviz.gui.state.workspace import Mode
from nnviz.gui.widgets import theme, weight_editing
from tests.gui.few_digits import with_few_digits
from tests.gui.user import SEVEN
from tests.tiny_pictures import COLORS, STEP, project_on

SOBEL = [[-1, 0, 1], [-2, 0, 2], [-1, 0, 1]]


def sobel_on_a_step(layers="conv:2:3:relu,maxpool:2"):
    return use_ready_kernel(project_on(STEP, layers), 1, 1, "vertical_edges")


def panel_of(user):
    return user.window.panels["Filter"]


def lines(user):
    return [(entry.label, entry.text) for entry in panel_of(user).figure.view.calculation()]


def place(figure, name, row, column):
    return cell_box(
        getattr(figure.boxes, name), getattr(figure.view, name).shape, row, column
    ).center()


def ready_kernels(user):
    panel_of(user).ready.click()
    menu = next(each for each in panel_of(user).findChildren(QMenu) if each.isVisible())
    menu.hide()
    return {action.text(): action for action in menu.actions()}


def is_sliding(user):
    return panel_of(user).slide.findChild(QTimer).isActive()


def test_only_a_network_that_slides_has_the_panel_and_it_takes_turns_in_its_row(open_window):
    user = open_window()
    panels, fold = user.window.panels, user.window.findChild(QPushButton, "fold")

    def visible():
        return [each.isVisible() for each in (panels["Filter"], panels["Weights"], fold)]

    assert visible() == [False, True, False]
    user.workspace.open("Open", sobel_on_a_step())
    assert visible() == [True, False, True]
    fold.click()
    assert visible() == [False, True, True]
    assert fold.accessibleName() == "Show Filter"
    fold.click()
    assert visible() == [True, False, True]


def test_it_starts_on_the_strongest_pixel_and_follows_the_pointer_on_either_map(open_window):
    user = open_window(edits.set_weights(sobel_on_a_step(), 1, (0, 0), -0.5))
    figure = panel_of(user).figure
    assert_array_equal(figure.view.patch, [[0, 0, 1]] * 3)
    assert_array_equal(figure.view.kernel, SOBEL)
    assert lines(user) == [("sum", "4"), ("+ bias", "−0.5"), ("= z", "3.5"), ("ReLU(z)", "3.5")]
    user.point(place(figure, "result", 2, 3), figure)
    assert user.workspace.hovered == Neuron(1, 1 + (2 * 4 + 3) * 2)
    assert lines(user) == [("sum", "0"), ("+ bias", "−0.5"), ("= z", "−0.5"), ("ReLU(z)", "0")]
    user.point(place(figure, "source", 2, 3), figure)
    assert user.workspace.hovered == Neuron(1, 1 + (1 * 4 + 2) * 2)
    assert_array_equal(figure.view.patch, [[0, 1, 1]] * 3)


def test_it_shows_what_is_pointed_at_or_else_what_is_selected(open_window):
    user = open_window(sobel_on_a_step())
    workspace, figure = user.workspace, panel_of(user).figure
    workspace.select(Neuron(1, 4))
    assert (figure.view.map, figure.view.spot) == (Channel(1, 2), (0, 1))
    workspace.hover(Channel(2, 1))
    assert figure.view.map == Channel(2, 1)
    workspace.hover(WholeLayer(3))
    assert (figure.view.map, figure.view.spot) == (Channel(1, 2), (0, 1))
    figure.setFocus()
    user.press("Down", "Right")
    assert workspace.selected == Neuron(1, 2 + (1 * 4 + 2) * 2)


def test_padding_and_stride_place_the_patch(open_window):
    user = open_window(sobel_on_a_step("conv:1:3:identity:stride=2:padding=2"))
    figure = panel_of(user).figure
    user.click(place(figure, "result", 0, 2), figure)
    assert_array_equal(figure.view.patch, [[0, 0, 0], [0, 0, 0], [0, 1, 1]])
    assert figure.view.padding.tolist() == [[True] * 3, [True] * 3, [False] * 3]
    assert lines(user) == [("sum", "1"), ("+ bias", "0"), ("= z", "1")]


def test_small_entries_keep_a_digit():
    assert cell_texts(np.array([[0.005, -0.0124], [0, 0.09]]), 3) == [".005", "−.012", "0", ".09"]


def test_each_channel_adds_up_to_z_with_the_others(open_window):
    user = open_window(edits.set_weights(project_on(COLORS, "conv:2:3:tanh"), 1, 0, 0.1236))
    user.workspace.select(Neuron(1, 2 + (1 * 6 + 2) * 2))
    kernel = user.project.network.weights[0][1:, 1].reshape(3, 3, 3)
    products = kernel * COLORS[1:4, 2:5] / 255
    for channel, name in enumerate(("red", "green", "blue")):
        user.choose(panel_of(user).channels, f"on {name}")
        own, others, bias, z, a = (float(text.replace("−", "-")) for _, text in lines(user))
        assert own == pytest.approx(products[..., channel].sum(), abs=6e-4)
        assert z == pytest.approx(products.sum() + 0.1236, abs=6e-4)
        assert a == pytest.approx(np.tanh(products.sum() + 0.1236), abs=6e-4)
        assert own + others + bias == pytest.approx(z, abs=1e-12)
    figure = panel_of(user).figure
    user.double_click(place(figure, "kernel", 1, 2), figure)
    user.type("7")
    assert user.project.network.weights[0][1 + (1 * 3 + 2) * 3 + 2, 1] == 7


@pytest.mark.parametrize(
    ("kind", "expected"),
    [("maxpool", [("maximum", "4")]), ("avgpool", [("sum", "8"), ("÷ 4 = mean", "2")])],
)
def test_pooling_shows_its_window(open_window, kind, expected):
    user = open_window(sobel_on_a_step(f"conv:2:3:relu,{kind}:2"))
    user.choose(panel_of(user).layers, "Layer 2")
    assert_array_equal(panel_of(user).figure.view.patch, [[0, 4], [0, 4]])
    assert lines(user) == expected
    assert not panel_of(user).ready.isVisible()


def test_entries_and_the_bias_are_typed_in_place_and_undone(open_window):
    user = open_window(sobel_on_a_step())
    figure = panel_of(user).figure
    user.click(place(figure, "result", 1, 1), figure)
    user.double_click(place(figure, "kernel", 0, 2), figure)
    user.type("1/2")
    user.press("-", "3", "Return")
    assert_array_equal(figure.view.kernel[:, 2], [0.5, -3, 1])
    user.double_click(figure.box_of(Weight(1, 0, 1)).center(), figure)
    user.type("much")
    assert "A weight" in QApplication.focusWidget().reason.text()
    user.type("2")
    assert figure.view.spot == (1, 1)
    assert lines(user)[:3] == [("sum", "−1.5"), ("+ bias", "2"), ("= z", "0.5")]
    user.press("Ctrl+Z", "Ctrl+Z", "Ctrl+Z")
    assert_array_equal(figure.view.kernel, SOBEL)


def test_an_entry_is_dragged_and_a_kernel_copied_and_pasted(open_window):
    user = open_window(sobel_on_a_step())
    figure = panel_of(user).figure
    figure.setFocus()
    QApplication.clipboard().clear()
    user.press("Ctrl+V")
    assert user.notice == "This kernel is 3 × 3, but what was pasted holds no numbers."
    user.press("Ctrl+C")
    user.choose(panel_of(user).maps, "filter 2")
    user.press("Ctrl+V")
    assert_array_equal(user.project.network.weights[0][1:, 1], np.ravel(SOBEL))
    QApplication.clipboard().setText("1 2\n3 4")
    user.press("Ctrl+V")
    assert user.notice == "This kernel is 3 × 3, but what was pasted is 2 × 2."
    start, scale = place(figure, "kernel", 1, 1), weight_scale(user.project.network)
    user.stroke([start, start - QPointF(0, 50)], figure)
    assert user.project.network.weights[0][5, 1] == pytest.approx(scale / 2)


def test_a_ready_kernel_shows_at_once_on_the_drawing(open_window):
    user = open_window(with_few_digits(nnviz.load("lenet")), size=(1280, 720))
    figure, pad = panel_of(user).figure, user.window.panels["Draw a digit"].pad
    user.stroke([(0.6 * x, 0.6 * y) for x, y in SEVEN], pad)
    user.wait_until(lambda: user.workspace.probe.origin == "drawing")
    ready_kernels(user)["Identity"].trigger()
    assert user.workspace.probe.origin == "drawing"
    assert pad.isVisible()
    assert_allclose(figure.view.result, user.workspace.probe.x.reshape(28, 28)[2:-2, 2:-2])
    assert figure.boxes.patch.width() >= 5 * LEAST_CELL[0]
    painted = figure.grab().toImage().pixelColor(place(figure, "result", 0, 0).toPoint())
    assert painted == QColor(theme.colors.page)
    user.window.panels["Draw a digit"].clear.click()
    assert not figure.view.source.any()


def test_the_menu_says_why_a_kernel_does_not_fit(open_window):
    actions = ready_kernels(open_window(project_on(STEP, "conv:2:1:relu")))
    assert [text for text, action in actions.items() if action.isEnabled()] == ["Identity"]
    assert "Blur (needs 2 × 2 or more, to mix several pixels)" in actions


def test_a_large_kernel_has_its_numbers_once_enlarged(open_window):
    user = open_window(project_on(COLORS, "conv:1:9:relu:padding=2"), size=(1280, 720))
    figure = panel_of(user).figure
    assert figure.boxes.kernel.width() < 9 * LEAST_CELL[0]
    user.window.desk.outlook.enlarge("Filter")
    assert figure.boxes.kernel.width() >= 9 * LEAST_CELL[0]


def test_it_follows_training(open_window):
    user = open_window(sobel_on_a_step())
    user.press("Space")
    user.wait_until(lambda: not np.array_equal(panel_of(user).figure.view.kernel, SOBEL))
    user.press("Space")


def test_the_kernel_slides_row_by_row_and_stops_at_the_end(open_window, monkeypatch):
    user, now = open_window(sobel_on_a_step("conv:2:2:relu:stride=3")), [0]
    monkeypatch.setattr(slide, "perf_counter", lambda: now[0] * slide.MOST_A_PIXEL)
    panel, workspace = panel_of(user), user.workspace
    panel.play.click()
    for i, corner in enumerate([(0, 0), (0, 3), (3, 0), (3, 3)]):
        now[0] = i + 0.5
        user.wait_until(lambda i=i: workspace.hovered == Neuron(1, 1 + 2 * i))
        assert panel.figure.view.corner == corner
        last = (
            panel.figure.grab().toImage().pixelColor(place(panel.figure, "result", 1, 1).toPoint())
        )
        assert (last == QColor(theme.colors.line)) == (i < 3)
    now[0] = 4.5
    user.wait_until(lambda: not is_sliding(user))
    assert (workspace.hovered, panel.play.text()) == (None, "Slide")


@pytest.mark.parametrize(
    "interrupt",
    [
        lambda user: panel_of(user).play.click(),
        lambda user: user.workspace.set_mode(Mode.FORMULAS),
        lambda user: user.workspace.select(Channel(1, 2)),
        lambda user: user.workspace.apply("Edit", lambda _: project_on(STEP, "conv:1:6:relu")),
        lambda user: user.workspace.apply("Edit", lambda _: project_on(STEP, "3:relu")),
    ],
)
def test_sliding_stops(open_window, interrupt):
    user = open_window(sobel_on_a_step())
    panel_of(user).play.click()
    assert is_sliding(user)
    interrupt(user)
    user.wait_for_loading()
    assert not is_sliding(user)
    assert user.workspace.hovered is None


MIXED = "conv:2:2:identity,batchnorm:relu,maxpool:2"


def matrix_of(user, b):
    user.workspace.set_mode(Mode.FORMULAS)
    matrix = user.window.panels["Matrix"]
    user.choose(matrix.choice, f"Layer {b}")
    model = matrix.table.model()
    rows = [matrix.row_name(i) for i in range(model.rowCount())]
    return matrix, rows, [matrix.column_name(j) for j in range(model.columnCount())]


def test_the_matrix_names_a_kernels_entries_and_a_normalizations_rows(open_window):
    user = open_window(project_on(COLORS, MIXED))
    _, rows, columns = matrix_of(user, 1)
    assert rows[:5] == ["0: bias", "(1, 1, 1)", "(1, 1, 2)", "(1, 1, 3)", "(1, 2, 1)"]
    assert (rows[-1], columns) == ("(2, 2, 3)", ["filter 1", "filter 2"])
    assert matrix_of(user, 2)[1:] == (["shift", "scale"], ["map 1", "map 2"])
    user.workspace.set_notation(SeparateNotation)
    matrix, rows, columns = matrix_of(user, 2)
    assert (rows, columns) == (["map 1", "map 2"], ["scale", "shift"])
    assert [matrix.text(0, 0), matrix.text(0, 1)] == ["1", "0"]
    assert matrix_of(user, 1)[2][-2:] == ["(2, 2, 3)", "b"]


def test_scales_and_shifts_are_pasted_as_the_notation_has_them(open_window):
    user = open_window(project_on(COLORS, MIXED))
    QApplication.clipboard().setText("1 2\n3 4")
    matrix_of(user, 2)[0].table.paste()
    assert_array_equal(user.project.network.weights[1], [[1, 2], [3, 4]])
    user.workspace.set_notation(SeparateNotation)
    matrix = matrix_of(user, 2)[0]
    matrix.table.paste()
    assert_array_equal(user.project.network.weights[1], [[2, 4], [1, 3]])
    QApplication.clipboard().setText("1 2 3")
    matrix.table.paste()
    assert "with the shifts as a last column" in matrix.table.reason.text()
    matrix.table.reason.hide()


def test_a_layer_without_weights_says_so(open_window):
    user = open_window(project_on(COLORS, MIXED))
    matrix, rows, _ = matrix_of(user, 3)
    reason = "Layer 3 is max pooling, which has no weights."
    assert (rows, matrix.absence.text(), matrix.absence.isVisible()) == ([], reason, True)
    QApplication.clipboard().setText("mine")
    weight_editing.copy_matrix(user.workspace, 3)
    assert (user.notice, QApplication.clipboard().text()) == (reason, "mine")


def test_layers_without_weights_do_not_coarsen_a_nudge(open_window):
    project = project_on(STEP, "conv:1:3:relu,dropout:0.1,maxpool:2,avgpool:2")
    for b in (1, 5):
        project = edits.set_weights(project, b, np.s_[:], 0.1)
    user = open_window(project)
    weight_editing.nudge_weight(user.workspace, Weight(1, 5, 1), 1)
    assert user.project.network.weights[0][5, 0] == pytest.approx(0.1 + 0.2 / 20)
