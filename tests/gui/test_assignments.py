"""A teacher writes an assignment, a student hands it in, and the teacher marks it."""

import zipfile
from itertools import pairwise

import pytest
from PySide6.QtWidgets import QInputDialog

import nnviz
from nnviz.assets import asset
from nnviz.cli import main
from nnviz.course.hand_in import ANSWERS, Answers, read_answers
from nnviz.course.reading import read_assignment
from nnviz.gui.canvas.pieces import Piece
from nnviz.gui.dialogs.marks import Marks
from nnviz.gui.state.coursework import folder_of
from nnviz.gui.widgets.prose import rich
from tests.course.classroom import WEEK, marked, solved, week, write
from tests.gui.student import plain
from tests.gui.test_assignment_editor import add_task, fill, save

pytestmark = pytest.mark.usefixtures("state")


def open_handout(user, path):
    user.drop_file(path)
    user.wait_until(lambda: user.window.desk.tutor.attempt)
    user.settle()
    return user.window.lesson


def test_a_task_that_is_added_in_the_window_can_be_handed_in_and_marked(
    user, tmp_path, capsys, monkeypatch
):
    widths, folder = user.widths, tmp_path / "Week 3"
    editor = add_task(user, folder, monkeypatch)
    form = editor.form
    fill(form.name, "wider")
    form.text.setPlainText('Make it "wider",\nand <b>count</b>.')
    fill(form.points, "3")
    fill(form.conditions[0].number, "950")
    form.add_condition()
    user.choose(form.conditions[2].subject, "Neurons in the widest hidden layer")
    user.choose(form.conditions[2].verb, "is at least")
    fill(form.conditions[2].number, str(max(widths[1:-1]) + 1))
    user.choose(form.weights, "The same for all students")
    form.add_question()
    form.questions[0].ask.setPlainText("How many parameters does it start with?")
    user.choose(form.questions[0].picker.of, "The number of parameters")
    editor.save.click()
    user.wait_until(editor.reason.isVisible)
    assert editor.reason.text().startswith("wider: An accuracy lies between 0 and 1.")
    assert not list(folder.iterdir())
    form.conditions[0].remove.click()
    save(user, editor)

    assert main(["handout", str(folder), "--out", str(tmp_path / "week.nnlesson")]) == 0
    panel = open_handout(user, tmp_path / "week.nnlesson")
    assert plain(panel.text) == 'Make it "wider", and <b>count</b>.'
    assert plain(panel.task).startswith("✗ widest hidden layer")
    count = sum((m + 1) * n for m, n in pairwise(widths))
    user.type(str(count), panel.questions[0].field)
    user.drop(Piece("neuron"), user.column(widths.index(max(widths[1:-1]), 1)))
    user.wait_until(lambda: plain(panel.task).startswith("✓ widest hidden layer"))
    assert not panel.questions[0].verdict.isVisible()
    (tmp_path / "in").mkdir()
    user.save_as(tmp_path / "in/ann.zip", panel.hand_in.click)
    user.wait_until(lambda: "upload this file" in (user.notice or ""))
    with zipfile.ZipFile(tmp_path / "in/ann.zip") as archive:
        assert sorted(archive.namelist()) == ["answers.json", "wider.nnviz"]
    assert marked(capsys, folder, tmp_path / "in")["ann"]["score"] == 3


def test_each_task_keeps_its_work_and_a_restart_finds_it(user, tmp_path):
    second = '[[task]]\nname = "b"\npoints = 1\nstart = "circle.nnviz"\nrequire.depth = 3\n'
    source = week(tmp_path, WEEK + second)
    panel = open_handout(user, source)
    user.drop(Piece("neuron"), user.column(1))
    panel.next.click()
    user.settle()
    user.press("Ctrl+Z")
    assert user.widths == (2, 2, 1)
    panel.back.click()
    user.settle()
    assert user.widths == (2, 3, 1)
    panel.next.click()
    user.settle()
    for _ in range(2):
        user.drop(Piece("neuron"), user.column(1))
    assert user.window.close()
    assert user.asked == []
    assignment = read_assignment(source)
    kept = [
        nnviz.load(folder_of(assignment, "ann") / f"{task.name}.nnviz") for task in assignment.tasks
    ]
    assert [project.architecture.widths[1] for project in kept] == [3, 4]
    assert read_answers((folder_of(assignment, "ann") / ANSWERS).read_bytes()).task == 1


def test_a_handout_opens_where_it_was_left(user, tmp_path, monkeypatch):
    monkeypatch.setattr(QInputDialog, "getText", lambda *_, text: (" S123 ", True))
    assignment = read_assignment(asset("assignment"))
    (folder := folder_of(assignment, "s123")).mkdir(parents=True)
    (folder / ANSWERS).write_bytes(Answers("s123", {"by-hand": {2: "0.25"}}).encoded())
    panel = open_handout(user, asset("assignment"))
    assert [box.field.text() for box in panel.questions] == ["", "0.25"]
    theta = user.window.desk.tutor.attempt.given.network.theta
    assert set(abs(10 * theta).round(9)) <= set(range(1, 10))
    assert (theta != assignment.own_start(0, assignment.start(0), "s124").network.theta).any()


def test_handing_in_first_says_what_is_missing(user):
    panel = open_handout(user, asset("assignment"))
    user.type("1", panel.questions[0].field)
    user.answer("Keep working")
    panel.hand_in.click()
    user.wait_until(lambda: user.asked)
    assert user.asked == [
        "Not done yet: question 2 of by-hand, spiral, one-neuron and question 1 of explain."
    ]


def test_a_tick_names_its_points_and_handing_in_names_unmet_conditions(user, tmp_path, monkeypatch):
    monkeypatch.setattr(QInputDialog, "getText", lambda *_, text: ("ann", True))
    start = '{ data = "penguins", hidden = "none", hide_test = true }'
    second = f'[[task]]\nname = "b"\npoints = 1\nstart = {start}\nrequire.loss.at_most = 99\n'
    panel = open_handout(user, week(tmp_path, WEEK + second))
    user.wait_until(lambda: "% on 250 test points)" in plain(panel.task))
    assert "measured on different data" in plain(panel.task)
    panel.next.click()
    user.wait_until(lambda: " on 55 validation points)" in plain(panel.task))
    assert "measured on the test set" in plain(panel.task)
    user.answer("Keep working")
    panel.hand_in.click()
    user.wait_until(lambda: user.asked)
    assert user.asked == ["Not done yet: the conditions of circle."]


def test_a_click_on_a_mark_opens_that_students_network(user, tmp_path):
    files = {"ann/circle.nnviz": solved(), "bob/circle.nnviz": solved(width=9), "cy/x.txt": "x"}
    user.window.teaching.marking.mark(
        read_assignment(week(tmp_path)), write(tmp_path / "in", files)
    )
    user.wait_until(lambda: user.window.findChild(Marks))
    dialog = user.window.findChild(Marks)
    table = dialog.table
    assert [table.item(row, 1).text() for row in range(3)] == ["4", "2", "0"]
    user.click(table.visualItemRect(table.item(1, 3)).center().toPointF(), table.viewport())
    user.wait_until(lambda: user.widths == (2, 9, 1))
    assert user.window.windowTitle() == "bob: circle – nnviz"
    assert "this network: 37" in dialog.tasks.feedback[0].text()
    user.save_as(tmp_path / "marks.csv", dialog.exports["Save as CSV…"].click)
    user.wait_until((tmp_path / "marks.csv").exists)
    assert "cy,,,0,4,0,circle.nnviz is missing." in (tmp_path / "marks.csv").read_text()
    dialog.close()


def test_formulas_are_typeset_and_other_markup_stays_text(qapp):
    assert rich("`\\frac{1}{n}`") == rich("`\frac{1}{n}`")
    assert "<img src='data:" in rich("`\\frac{1}{n}`")
    assert "<img" not in rich("<img src='x'> `a<img src=x>` `\\frac{`")
    assert "&lt;" in rich("`a < b`")
