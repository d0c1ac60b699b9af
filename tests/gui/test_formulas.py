import re

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QToolTip

import nnviz
from nnviz.document.training import Training
from nnviz.explain.parts import Weight
from nnviz.explain.probe import Probe
from nnviz.gui.canvas.pieces import Piece
from nnviz.gui.state.derived import Derived
from nnviz.gui.widgets import theme
from tests.gui.few_digits import with_few_digits
from tests.gui.user import SEVEN, text_of


@pytest.fixture
def homework(open_window):
    """2-2-1 with ReLU, typed in. By hand: z = (3, −1), f = 7, L̂ = 4, δ⁽²⁾ = 4, δ⁽¹⁾ = (8, 0)."""
    user = open_window("homework")
    user.click(user.stepper(0, -1))
    user.stroke([user.head(2), user.column(2)])
    user.drop(Piece("activation", "relu"), user.column(1))
    for b, text in ((1, "0 1\n1 0\n1 -1"), (2, "1\n2\n3")):
        user.choose(user.window.panels["Matrix"].choice, f"Layer {b}")
        QApplication.clipboard().setText(text)
        user.window.panels["Matrix"].table.paste()
    table = user.window.panels["Points"].table
    table.setFocus()
    for key in ("1", Qt.Key.Key_Tab, "2", Qt.Key.Key_Return, "5", Qt.Key.Key_Return):
        QTest.keyClick(QApplication.focusWidget(), key)
    user.canvas.setFocus()
    user.press("Esc")
    return user


def term(view, source):
    return next(each for each in view.page.terms if each.term.source == source).box.center()


def glowing(table):
    model = table.model()
    cells = np.ndindex(model.rowCount(), model.columnCount())
    role = Qt.ItemDataRole.BackgroundRole
    return [cell for cell in cells if model.index(*cell).data(role) == QColor(theme.colors.glow)]


def test_stepping_through_homework_shows_the_numbers_worked_out_by_hand(homework):
    endings = {
        "Forward: weighted sums of layer 1": "1·0 + 1·1 + 2·1 = 3",
        "Forward: weighted sums of layer 2": "1·1 + 3·2 + 0·3 = 7",
        "The loss": "(7 − 5)² = 4",
        "Backward: δ of layer 1": "(2·4)·1 = 8",
        "Backward: gradient of layer 2": "3·4 = 12",
        "Backward: gradient of layer 1": "1·8 = 8",
        "The update": "1 − 0.1·8 = 0.2",
    }
    steps, seen = homework.window.panels["Step through"], {}
    for _ in homework.window.desk.stepper.stages:
        seen[steps.title.text()] = text_of(steps.formulas)
        homework.window.grab()
        steps.next.click()
    steps.apply.click()
    assert [title for title, ending in endings.items() if ending not in seen[title]] == []
    assert_allclose(homework.project.network.weights[0], [[-0.8, 1], [0.2, 0], [-0.6, -1]])
    assert steps.title.text() == "The input"


def test_the_legend_explains_the_color_of_delta_on_the_way_back(homework):
    legend = homework.window.panels["Network"].values
    assert legend.labels[0].endswith("neuron −")
    homework.press(*["Right"] * 6)
    assert homework.window.desk.stepper.stage.kind == "delta"
    assert legend.labels == ("δ −", "+")


def test_any_gradient_stands_beside_its_finite_difference(homework):
    homework.click(homework.edge(1, 2, 1))
    homework.settle()
    check = homework.window.panels["Gradient check"]
    assert (check.exact.text(), check.estimate.text()) == ("16", "16")


def test_stages_go_back_and_play_by_themselves(homework):
    stepper = homework.window.desk.stepper
    homework.press("PgDown", "PgDown", "PgUp")
    assert stepper.index == 1
    homework.press("Shift+Space")
    homework.wait_until(lambda: stepper.index == 3)
    homework.press("Shift+Space")
    assert not stepper.is_playing


def test_the_arrow_keys_step_and_only_apply_makes_the_update(homework):
    stepper, before = homework.window.desk.stepper, homework.project
    homework.click(homework.edge(1, 2, 1))
    homework.press("Right", "Right", "Left", "Ctrl+Return")
    assert stepper.index == 1
    homework.press(*["Right"] * 20, "Left", "Shift+Space")
    assert (stepper.stage.kind, stepper.is_playing) == ("update", False)
    assert homework.project is before
    homework.press("Ctrl+Return")
    assert homework.project.checkpoint.step == 1


@pytest.mark.parametrize("chosen", [None, 5])
def test_no_update_comes_from_a_test_point(open_window, chosen):
    user = open_window(nnviz.Project.create(nnviz.load_data("blobs"), optimizer="sgd"))
    before, train = user.project, user.project.data.train
    user.press("Ctrl+6")
    if chosen:
        user.workspace.follow(Probe.of(before.data, "test", chosen))
    user.press(*["Right"] * 20, "Ctrl+Return")
    slope = before.network.trace(train.x[:1], train.y[:1], "cross_entropy").gradients[0]
    expected = before.network.weights[0] - 0.1 * slope
    assert_allclose(user.project.network.weights[0], expected, atol=1e-6)


def test_a_distorted_test_digit_is_still_a_test_digit(open_window):
    data = with_few_digits(nnviz.load("mnist")).data
    user = open_window(nnviz.Project.create(data, [], augment=True))
    why = user.window.panels["Why"]
    user.choose(why.choice, "Distortions")
    user.settle()
    user.click(why.figure.boxes()[3].center(), why.figure)
    user.press("Ctrl+6")
    assert_array_equal(user.window.desk.stepper.walk.x, user.project.data.train.first(1).x)


def test_the_signal_moves_along_the_edges(homework):
    homework.press("PgDown")
    first = homework.canvas.grab().toImage()
    homework.wait_until(lambda: homework.canvas.grab().toImage() != first)
    assert homework.window.desk.stepper.pulse.currentValue() > 0


@pytest.mark.parametrize("name", ["blobs", "mnist"])
def test_stepping_through_a_batch_is_the_step_that_training_makes(open_window, name):
    user = open_window(name)
    training = Training(user.project)
    training.step()
    user.press("Ctrl+6")
    user.choose(user.window.panels["Points"].scope, "Next batch")
    user.wait_until(lambda: not user.window.desk.stepper.findChild(Derived).is_busy)
    for _ in user.window.desk.stepper.stages:
        user.window.panels["Step through"].next.click()
    user.window.panels["Step through"].apply.click()
    assert_array_equal(user.project.network.theta, training.snapshot().network.theta)
    assert user.project.epoch == training.snapshot().epoch


def test_a_drawing_can_be_stepped_through_with_the_label_that_one_picks(open_window):
    user = open_window("mnist")
    user.stroke(SEVEN, user.window.panels["Draw a digit"].pad)
    user.press("Ctrl+6")
    user.choose(user.window.panels["Points"].label, "Drawing of a 7")
    walk = user.window.desk.stepper.walk
    assert walk.trace.loss == pytest.approx(-np.log(user.project.predict(walk.x)[0, 7]), rel=1e-5)


def test_one_selection_runs_through_the_canvas_the_table_and_the_formulas(open_window):
    user = open_window("homework")
    user.press("Ctrl+5")
    user.qtbot.wait(20)
    sheet, table = user.window.panels["Formulas"].formulas, user.window.panels["Matrix"].table
    user.point(term(sheet, "W^{(1)}_{2,1}"), sheet)
    assert user.workspace.hovered == Weight(1, 2, 1)
    assert glowing(table) == [(2, 0)]
    assert "from input 2 to neuron 1" in QToolTip.text()
    QToolTip.hideText()
    user.point(user.neuron(2, 2))
    assert (user.window.panels["Matrix"].layer, glowing(table)) == (2, [(0, 1), (1, 1), (2, 1)])
    user.point(user.edge(1, 3, 2))
    nested = user.window.panels["Network"].formula
    image = nested.grab().toImage()
    corner = next(each for each in nested.page.terms if each.term.source == "W^{(1)}").box
    assert image.pixelColor(int(corner.right()), int(corner.bottom()) - 1) == QColor(
        theme.colors.glow
    )
    user.wait_until(lambda: not QToolTip.isVisible())


def test_the_notation_switch_changes_the_labels_everywhere(open_window):
    user = open_window("mnist")
    user.press("Ctrl+5")
    window, canvas = user.window, user.canvas.grab().toImage()
    assert "785×200 + 201×10 = 159,010" in text_of(window.panels["Network"].summary)
    user.choose(window.panels["Network"].notation, "Notation: separate bias")
    assert text_of(window.panels["Network"].summary).startswith("L = 2")
    assert r"\mathbf{b}^{(1)}" in text_of(window.panels["Network"].formula)
    assert not re.search(r"\b[ad]\^|\{a\}", text_of(window.panels["Formulas"].formulas))
    assert window.panels["Matrix"].table.model().rowCount() == 200
    assert user.canvas.grab().toImage() != canvas


@pytest.mark.parametrize("keys", [[], ["Ctrl+T"]])
def test_no_formula_runs_past_its_panel(open_window, keys):
    user = open_window("spiral", size=(1280, 720))
    user.press("Ctrl+5", *keys)
    user.qtbot.wait(20)
    sheet = user.window.panels["Formulas"].formulas
    assert max(placed.box.right() for placed in sheet.page.terms) <= sheet.width()


def test_the_bars_example_opens_on_its_stages_and_works_out_the_pixel_that_is_clicked(open_window):
    user = open_window("bars")
    view = user.window.panels["Step through"].formulas
    user.press("Right")
    user.wait_until(lambda: any(placed.term.source == "−1.5" for placed in view.page.terms))
    QTest.mouseClick(view, Qt.MouseButton.LeftButton, pos=term(view, "−1.5").toPoint())
    expected = "−0.2 + 0·0.9 + 1·(−0.5) + 0·0.7 + 1·(−0.8) = −1.5"
    user.wait_until(lambda: "".join(each.source for each in view.lines[1]).endswith(expected))


def test_normalizing_a_dense_layer_steps_through_the_batch_and_says_why(open_window):
    layers = [nnviz.Layer(3, "tanh"), nnviz.BatchNorm(), nnviz.Dropout(0.5)]
    user = open_window(nnviz.Project.create(nnviz.load_data("wave"), layers, batch_size=4))
    user.press("Ctrl+6")
    view, check = user.window.panels["Step through"].formulas, user.window.panels["Gradient check"]
    user.settle()
    user.wait_until(lambda: "They differ" in str(check.working.lines))
    assert "can't train on a batch of one" in view.lines[-2][0].source
    assert len(user.window.desk.stepper.walk.x) == 4
    assert not user.window.panels["Points"].scope.isEnabled()
    assert check.exact.text()[:6] == check.estimate.text()[:6] != "0"


def test_the_matrix_keeps_its_shape_with_its_layer_while_another_is_pointed_at(user):
    user.press("Ctrl+5")
    panel = user.window.panels["Matrix"]
    user.workspace.hover(Weight(1, 1, 1))
    user.choose(panel.choice, "Layer 2")
    assert panel.table.model().shape == user.project.architecture.shapes[panel.layer - 1]
