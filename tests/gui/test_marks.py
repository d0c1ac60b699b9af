"""A teacher reads written answers, changes marks and fills a gradebook in the marks window."""

import zipfile

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QInputDialog

import nnviz
from nnviz.course.hand_in import Answers, hand_in
from nnviz.course.marking.marks import Marker
from nnviz.course.reading import read_assignment
from nnviz.gui.dialogs.marks import GradebookReport, Marks
from tests.course.classroom import circle, week, write
from tests.course.test_review import CLASS, ESSAY, SAMPLE, answers, marks, summary

pytestmark = pytest.mark.usefixtures("state")


@pytest.fixture
def folders(tmp_path):
    return write(tmp_path / "essay", {"assignment.toml": ESSAY}), write(tmp_path / "in", CLASS)


def mark(user, source, download):
    user.window.teaching.marking.mark(read_assignment(source), download)
    user.settle()
    (dialog,) = (each for each in user.window.findChildren(Marks) if each.isVisible())
    user.wait_until(dialog.isActiveWindow)
    return dialog


def keys(text):
    QTest.keyClicks(QApplication.focusWidget(), text)


def column(dialog, place):
    return [dialog.table.item(row, place).text() for row in range(dialog.table.rowCount())]


def test_answers_are_read_by_keyboard_one_question_at_a_time(user, folders):
    dialog = mark(user, *folders)
    assert dialog.read.text() == "Read 3 written answers"
    dialog.read.click()
    seen = []
    for points in ("1,5", "0", "2"):
        seen.append(dialog.answer.text.toPlainText())
        keys(points)
        user.press("Return")
    assert seen == ["It bends.", "No idea.", "To check."]
    assert (column(dialog, 1), column(dialog, 2)) == (["5.5", "0"], ["", ""])
    assert dialog.note.text() == "All written answers are read."
    user.wait_until(lambda: not user.window.desk.autosave.unwritten)
    assert summary(marks(*folders)) == {"ann": (5.5, 0, ""), "bob": (0, 0, "")}
    dialog.close()


@pytest.mark.parametrize("slip", ["15", "-1", "1x"])
def test_a_slip_gives_no_points_and_stays_on_the_answer(user, folders, slip):
    dialog = mark(user, *folders)
    dialog.read.click()
    keys(slip)
    user.press("Return")
    assert dialog.answer.points.reason.text() == "Type a number from 0 to 2."
    assert (dialog.name.text(), column(dialog, 1)) == ("ann", ["2", "0"])
    dialog.close()


def test_a_mark_goes_to_its_student_while_the_sorted_rows_move(user, folders):
    dialog = mark(user, *folders)
    dialog.table.sortByColumn(1, Qt.SortOrder.DescendingOrder)
    dialog.tasks.fields[0].setFocus()
    user.press("Down")
    keys("4.5")
    assert (column(dialog, 0), column(dialog, 1)) == (["bob", "ann"], ["4.5", "2"])
    user.press("Ctrl+A", "Backspace")
    assert (column(dialog, 0), column(dialog, 1)) == (["ann", "bob"], ["2", "0"])
    dialog.close()


def test_quitting_keeps_what_is_half_typed(user, folders):
    dialog = mark(user, *folders)
    QTest.keyClicks(dialog.comment.text, "For Ann")
    dialog.table.step(1)
    QTest.keyClicks(dialog.tasks.fields[0], "3")
    QTest.keyClicks(dialog.comment.text, "For Bo")
    assert user.window.close()
    assert summary(marks(*folders)) == {"ann": (2, 2, "For Ann"), "bob": (3, 0, "For Bo")}


def test_quitting_asks_if_the_review_cannot_be_saved(user, folders, disk):
    dialog = mark(user, *folders)
    disk.is_full = True
    QTest.keyClicks(dialog.tasks.fields[0], "3")
    user.answer("Go back")
    assert not user.window.close()
    assert "points and comments can't be saved" in user.asked[0]
    assert dialog.reason.isVisible()


def test_quitting_while_the_class_is_marked_ends_cleanly(user, folders, monkeypatch):
    def endless(self, source, progress):
        while True:
            self._breathe()

    dialog = mark(user, *folders)
    monkeypatch.setattr(Marker, "computed", endless)
    user.window.teaching.marking.mark(read_assignment(folders[0]), folders[1])
    QTest.keyClicks(dialog.comment.text, "Kept")
    user.answer("Quit anyway")
    assert user.window.close()
    monkeypatch.undo()
    assert marks(*folders)["ann"].comment == "Kept"


def test_a_later_download_keeps_what_was_typed_a_moment_ago(user, folders, tmp_path):
    dialog = mark(user, *folders)
    dialog.read.click()
    keys("1")
    QTest.keyClicks(dialog.comment.text, "Say more.")
    user.press("Return")
    keys("0.5")
    again = {"ann_LATE_1_11_answers.json": answers("a1", "2", "It curves.", "")}
    dialog = mark(user, folders[0], write(tmp_path / "later", again))
    assert (dialog.name.text(), column(dialog, 2)) == ("ann (late)", ["late, remark, unread"])
    assert dialog.note.text().startswith("Not in this download: bob.")
    assert "look again at question 2 of why" in dialog.tasks.remarks.text()
    dialog.comment.reuse.click()
    dialog.read.click()
    assert dialog.answer.hint.text() == "You gave 1 for an earlier hand-in."
    assert user.window.close()
    assert marks(folders[0], tmp_path / "later")["ann"].comment == "Say more."
    assert [each.score for each in marks(*folders).values()] == [3, 0.5]


def test_a_damaged_review_is_reported_and_only_added_to(user, folders):
    damaged, path = SAMPLE.read_bytes()[:-40], folders[0] / "assignment.review.jsonl"
    path.write_bytes(damaged)
    dialog = mark(user, *folders)
    assert "1 damaged line" in dialog.reason.text()
    QTest.keyClicks(dialog.tasks.fields[0], "6")
    assert user.window.close()
    assert path.read_bytes().startswith(damaged)
    assert marks(*folders)["ann"].score == 6


def test_a_gradebook_and_the_feedback_have_the_teachers_marks(user, folders, tmp_path, monkeypatch):
    write(tmp_path, {"book.csv": "Name,ID,Quiz,Essay\nAnn,a1,7,\nDee,d4,8,\n"})
    monkeypatch.setattr(
        "nnviz.gui.files.marks_files.ask_open_path", lambda *_: tmp_path / "book.csv"
    )
    monkeypatch.setattr(QInputDialog, "getItem", lambda *given: (given[-1][0], True))
    dialog = mark(user, *folders)
    QTest.keyClicks(dialog.tasks.fields[0], "5")
    QTest.keyClicks(dialog.comment.text, "Well put.")
    user.save_as(tmp_path / "feedback.zip", dialog.exports["Save feedback…"].click)
    assert dialog.note.text() == "Saved feedback.zip."
    with zipfile.ZipFile(tmp_path / "feedback.zip") as archive:
        assert b"Well put." in archive.read("ann.txt")
    user.save_as(tmp_path / "filled.csv", dialog.exports["Fill a gradebook…"].click)
    user.wait_until(lambda: user.window.findChild(GradebookReport))
    assert (tmp_path / "filled.csv").read_text() == "Name,ID,Quiz,Essay\nAnn,a1,7,5\nDee,d4,8,\n"
    report = user.window.findChild(GradebookReport)
    assert all(name in report.text.toPlainText() for name in ("bob", "Dee"))
    report.close()
    dialog.close()


def test_a_network_opens_with_its_loss_curve(user, tmp_path):
    trained = nnviz.train(circle(4), 20)
    download = write(tmp_path / "in", {"ann.zip": hand_in(Answers("a1"), {"circle": trained})})
    dialog = mark(user, week(tmp_path), download)
    dialog.table.setFocus()
    user.press("Return")
    user.wait_until(lambda: user.widths == (2, 4, 1))
    assert list(user.project.history.points[[0, -1], 0]) == [0, 20]
    dialog.close()


def test_feedback_is_not_saved_among_the_hand_ins(user, folders):
    dialog = mark(user, *folders)
    user.save_as(folders[1] / "feedback.zip", dialog.exports["Save feedback…"].click)
    assert "inside the folder of submissions" in dialog.reason.text()
    assert not (folders[1] / "feedback.zip").exists()
    dialog.close()
