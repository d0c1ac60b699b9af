import csv

import numpy as np
import pytest
from numpy.testing import assert_allclose
from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel

import nnviz
from nnviz.document import painting
from nnviz.explain.probe import Probe
from nnviz.gui.canvas.pieces import Piece
from nnviz.gui.dialogs.new_cases import NewCases
from nnviz.gui.dialogs.table_preview import TablePreview
from nnviz.gui.panels.network import NetworkPanel
from nnviz.gui.state.workspace import Mode
from tests.onnx_files import saved_chain

NAMES = ["=1+1", "<b>x</b>", "\\frac"]
TABLE = f"No;{';'.join(NAMES)};price\n" + "".join(
    f"{i + 1};{i % 7},5;{'ab'[i % 2]};{'' if i == 5 else i % 3};{10 * (i % 7) + i % 2} €\n"
    for i in range(40)
)


@pytest.fixture
def preview(user, tmp_path):
    (tmp_path / "shop.txt").write_text(TABLE, "utf-8")
    user.drop_file(tmp_path / "shop.txt")
    dialog = user.window.findChild(TablePreview)
    yield dialog
    for dialog in user.window.findChildren(TablePreview):
        dialog.reject()


def use(user, preview):
    preview.go.click()
    user.settle()
    user.window.activateWindow()
    user.wait_until(user.window.isActiveWindow)


def test_a_dropped_table_is_previewed_and_then_trains(user, preview):
    facts = [[preview.columns.item(i, j).text() for j in range(4)] for i in range(5)]
    assert facts[0][3] == "Not ticked at first, because it numbers the rows"
    assert [row[1:3] for row in facts[2:4]] == [["category", ""], ["number", "1"]]
    assert (preview.target.currentText(), preview.task.currentText()) == ("price", "A number")
    use(user, preview)
    assert user.project.data.input_names == ("=1+1", "<b>x</b> = a", "<b>x</b> = b", "\\frac")
    assert "1 in \\frac" in user.notice
    user.train(1500)
    assert user.workspace.player.scores.test.rmse < 5


def test_the_preview_shows_the_encoding_and_lets_tidying_be_undone(user, tmp_path):
    rows = "".join(f"{-200 if i < 4 else i};{'да' if i % 2 else 'нет'}\n" for i in range(40))
    (tmp_path / "air.csv").write_text(f"Температура;Дождь\n{rows}", "cp1251")
    user.drop_file(tmp_path / "air.csv")
    preview = user.window.findChild(TablePreview)
    assert preview.encoding.currentText() == "Encoding: cp1251 (Cyrillic)"
    assert "missing in 4 cells of Температура" in preview.notes.text()
    for missing, offer in (("", "Tidy up"), ("4", "Undo tidying")):
        preview.tidy.click()
        user.settle()
        assert (preview.columns.item(0, 2).text(), preview.tidy.text()) == (missing, offer)
    preview.reject()


def test_the_proposal_can_be_changed(user, preview):
    user.choose(preview.target, "<b>x</b>")
    user.settle()
    preview.columns.item(1, 0).setCheckState(Qt.CheckState.Unchecked)
    use(user, preview)
    assert (user.project.data.classes, user.project.data.input_names) == (
        ("a", "b"),
        ("\\frac", "price"),
    )


def test_the_preview_shows_the_group_and_takes_another(user, tmp_path):
    rows = (f"{i // 4},{i // 8},{i * 7 % 11},{i / 3}" for i in range(80))
    (tmp_path / "visits.csv").write_text("\n".join(["patient_id,ward,dose,y", *rows]))
    user.drop_file(tmp_path / "visits.csv")
    preview = user.window.findChild(TablePreview)
    assert preview.group.currentText() == "Rows with the same patient_id"
    user.choose(preview.group, "Rows with the same ward")
    use(user, preview)
    data = user.project.data
    train, test = ({round(3 * y) // 8 for y in s.y[:, 0]} for s in (data.train, data.test))
    assert (data.input_names, len(train), len(test)) == (("dose",), 8, 2)


def test_the_header_row_can_be_changed(user, preview):
    preview.header.setValue(2)
    user.settle()
    assert preview.summary.text() == "39 rows, 5 columns"


def test_a_refused_choice_leaves_the_preview_and_the_project(user, preview):
    before = user.project
    user.choose(preview.target, "<b>x</b>")
    user.settle()
    user.choose(preview.task, "A number")
    preview.go.click()
    user.settle()
    assert "holds words" in preview.reason.text()
    assert user.project is before


def test_names_are_never_taken_for_markup(user, preview):
    use(user, preview)
    for mode in Mode:
        user.workspace.set_mode(mode)
        user.window.repaint()
    user.press("Ctrl+P")
    form = user.window.findChild(NewCases)
    holding = [each for each in user.window.findChildren(QLabel) if "<b>" in each.text()]
    assert {each.textFormat() for each in holding} == {Qt.TextFormat.PlainText}
    form.reject()


def test_new_cases_are_predicted_from_a_form_and_a_table(user, preview, tmp_path):
    use(user, preview)
    user.train(300)
    user.press("Ctrl+P")
    form = user.window.findChild(NewCases)
    for name, text in (("=1+1", "3,5"), ("\\frac", "2")):
        user.qtbot.keyClicks(form.fields[name], text)
    expected = user.project.predict([[3.5, 1, 0, 2]]).item()
    assert float(form.answer.text().removeprefix("price: €")) == pytest.approx(expected, rel=0.01)
    (tmp_path / "new.csv").write_text("\\frac,<b>x</b>,=1+1\n2,A,3.5\n1,c,0\n")
    form.predict_table(tmp_path / "new.csv", tmp_path / "out.csv")
    user.settle()
    header, first, _ = csv.reader((tmp_path / "out.csv").read_text().splitlines())
    assert header == ["\\frac", "<b>x</b>", "'=1+1", "predicted price"]
    assert float(first[-1]) == pytest.approx(expected)
    assert "'c'" in user.notice


def test_a_folder_of_pictures_trains_and_a_dropped_picture_gets_its_probability(user, tmp_path):
    for color in ("red", "blue"):
        (tmp_path / "pets" / color).mkdir(parents=True)
        for i in range(10):
            Image.new("RGB", (20 + i, 30), color).save(tmp_path / "pets" / color / f"{i}.png")
    user.drop_file(tmp_path / "pets")
    user.train(40)
    (tmp_path / "pets").rename(tmp_path / "moved")
    user.drop_file(tmp_path / "moved" / "red" / "0.png")
    assert user.notice.startswith("0.png: red (")


def test_points_of_a_new_class_are_painted_while_training(user):
    user.train(50)
    output, before = user.window.panels["Output"], user.project
    user.choose(output.brush.choice, "Paint green")
    user.wait_until(lambda: user.widths[-1] == 3)
    x = before.data.test.x
    f = user.project.network(x)
    assert_allclose(f[:, 1] / f[:, :2].sum(axis=1), before.network(x)[:, 0], atol=1e-5)
    user.press("Space")
    user.stroke([output.view.to_widget(at, 1) for at in np.linspace(-1, 1, 12)], output.view)
    assert user.workspace.player.is_running
    painted = user.project.data.train.x[user.project.data.train.y == 2]
    assert len(painted) > 10
    assert_allclose(painted[:, 1], 1, atol=0.3)
    user.press("Ctrl+Z")
    assert 2 not in user.project.data.train.y


@pytest.mark.parametrize(("answer", "name"), [("Cancel", "painted"), ("Replace", "circle")])
def test_a_data_tile_asks_before_it_replaces_painted_points(user, answer, name):
    user.workspace.apply("Paint", painting.paint, np.array([[0.5, 0.5]]), 1)
    user.answer(answer)
    user.drop(Piece("data", "circle"), user.gap(2))
    assert user.asked == [
        "Changing the data restarts training. Replace the points that you painted?"
    ]
    assert user.project.data.name == name


def test_the_pixels_of_an_imported_model_are_shown_and_can_be_changed(user, tmp_path):
    choice, W = user.window.findChild(NetworkPanel).pixels, np.float32([[1], [2], [3], [4]])
    assert not choice.isVisible()
    user.drop_file(saved_chain(tmp_path, [2, 2], ("Flatten",), ("MatMul", W)))
    assert (choice.isVisible(), choice.currentText()) == (True, "Pixels: from 0 to 1")
    choice.activated.emit(choice.findText("Pixels: from −1 to 1"))
    user.settle()
    assert choice.currentText() == "Pixels: from −1 to 1"
    assert user.project.predict([0, 0, 0, 1]) == pytest.approx(4 - 1 - 2 - 3)


def test_other_pixels_change_neither_the_labels_of_digits_nor_the_drawing(user, tmp_path):
    W = np.zeros((784, 10), np.float32)
    user.drop_file(saved_chain(tmp_path, [1, 28, 28], ("Flatten",), ("MatMul", W)))
    assert sorted(user.project.data.test.y) == list(range(10))
    user.workspace.follow(drawing := Probe(np.ones((1, 784), np.float32), "drawing"))
    choice = user.window.findChild(NetworkPanel).pixels
    choice.activated.emit(choice.findText("Pixels: from −1 to 1"))
    user.settle()
    assert user.project.preprocessing.pixels.range == "-1..1"
    assert sorted(user.project.data.test.y) == list(range(10))
    assert user.workspace.probe is drawing


def test_a_dropped_onnx_model_keeps_its_weights_when_it_is_given_data(user, tmp_path):
    own = nnviz.train(nnviz.load("xor"), 5)
    nnviz.export(own, tmp_path / "net.onnx")
    user.drop_file(tmp_path / "net.onnx")
    assert (user.workspace.document.path, user.workspace.player.scores) == (None, None)
    user.press("Space")
    user.wait_until(lambda: "without data" in user.notice)
    user.drop(Piece("data", "xor"), user.column(0))
    user.settle()
    assert user.workspace.player.scores.test.loss == pytest.approx(nnviz.evaluate(own).test.loss)
