"""A student answers the example's questions: by hand, and in words."""

import zipfile

import pytest
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QInputDialog

from nnviz.assets import asset
from nnviz.cli import main
from nnviz.course.hand_in import ANSWERS, read_answers
from nnviz.course.reading import read_assignment
from nnviz.gui.state.coursework import folder_of
from tests.gui.test_assignments import open_handout

pytestmark = pytest.mark.usefixtures("state")


@pytest.fixture
def handout(tmp_path, monkeypatch):
    monkeypatch.setattr(QInputDialog, "getText", lambda *_, text: ("ann", True))
    assert main(["handout", str(asset("assignment")), "--out", str(tmp_path / "h.nnlesson")]) == 0
    return tmp_path / "h.nnlesson"


def click(user, button):
    button.click()
    user.settle()


def test_a_task_by_hand_keeps_its_network_out_of_the_window_until_it_is_final(user, handout):
    panel, window = open_handout(user, handout), user.window
    assert [box.hint.text() for box in panel.questions] == [
        "Give at least 2 decimal places.",
        "Give at least 3 significant digits.",
    ]
    user.type("0.5", panel.questions[0].field)
    click(user, panel.next)
    assert window.canvas.hasFocus()
    click(user, panel.back)
    for keys in ("Ctrl+Z", "Ctrl+6", ".", "Space"):
        user.press(keys)
        assert (user.widths, user.project.epoch) == ((1, 1), 0)
        assert not any(each.isVisible() for each in (*window.panels.values(), window.toolbar))
    assert window.worksheet.isVisible()
    assert window.worksheet.diagram.renderer().isValid()
    assert not window.worksheet.reveal.isVisible()

    window.teaching.hand_in(handout.with_name("ann.zip"))
    user.settle()
    assert user.widths == (1, 1)
    user.answer("Show the numbers")
    click(user, window.worksheet.reveal)
    assert user.widths == (3, 2, 2, 1)
    assert window.canvas.isVisible()
    assert not window.worksheet.isVisible()
    assert not panel.questions[0].field.isEnabled()
    window.desk.tutor.answer(1, "7")
    assert window.close()
    kept = read_answers((folder_of(read_assignment(handout), "ann") / ANSWERS).read_bytes())
    assert (kept.to("by-hand", 1), kept.is_revealed) == ("0.5", True)


def test_another_project_takes_the_worksheets_place(user, handout):
    panel = open_handout(user, handout)
    user.window.files.open_example("xor")
    user.settle()
    assert user.window.canvas.isVisible()
    click(user, panel.again)
    assert user.window.worksheet.isVisible()


def test_a_written_answer_is_kept_and_handed_in_up_to_its_limit(user, handout):
    panel, tutor = open_handout(user, handout), user.window.desk.tutor
    tutor.go_to(3)
    user.settle()
    (box,) = panel.questions
    box.writing.setFocus()
    QTest.keyClicks(box.writing, "A line. ")
    box.writing.insertPlainText("\n<b>Ü</b>")
    box.writing.insertPlainText("x" * 1990)
    assert "2,007 characters" in box.verdict.text()
    assert box.hint.text() == "17 of 2,000 characters"
    assert user.project.epoch == 0
    click(user, panel.back)
    click(user, panel.next)
    assert panel.questions[0].writing.toPlainText() == "A line. \n<b>Ü</b>"
    user.window.teaching.hand_in(path := handout.with_name("ann.zip"))
    user.wait_until(path.exists)
    with zipfile.ZipFile(path) as archive:
        assert read_answers(archive.read(ANSWERS)).to("explain", 1) == "A line. \n<b>Ü</b>"
