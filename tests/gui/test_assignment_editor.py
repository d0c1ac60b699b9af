"""A teacher adds, edits, reorders and deletes tasks in the window."""

import tomllib

import numpy as np
import pytest
from PySide6.QtWidgets import QComboBox, QFileDialog, QPushButton

import nnviz
from nnviz.course.reading import read_assignment
from nnviz.course.records import Quantity
from nnviz.gui.dialogs.assignment_editor import AssignmentEditor
from nnviz.gui.dialogs.question_box import NumberPicker
from nnviz.gui.state.preferences import preferences
from tests.course.classroom import circle, solved, week, write
from tests.course.test_asked_numbers import maps

pytestmark = pytest.mark.usefixtures("state")

TWO = """title = "Week 2"  # Due on Friday.

# Too easy last year.
[[task]]
name = "first"
points = 2
start = "circle.nnviz"
view = "space"  # They like it.
require = { uses = ["tanh"], did = "train", hidden = ["4:tanh", "5:tanh"] }

[[task]]
name = "second"
points = 1
start = { data = "penguins", hidden = "4:tanh,3:relu" }
require.accuracy.at_least = 0.9

[[task.question]]
ask = "Which?"
choices = ["a; b", "c"]
answer = "C"
"""


def opened(user):
    user.wait_until(lambda: user.window.findChild(AssignmentEditor))
    user.wait_until(lambda: user.workspace.jobs.idle)
    return user.window.findChild(AssignmentEditor)


def add_task(user, folder, monkeypatch):
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(folder))
    preferences().remove("assignment")
    user.window.teaching.writing.add_task()
    return opened(user)


def edit(user, folder):
    user.window.teaching.writing.edit(folder)
    return opened(user)


def fill(field, text):
    field.setText(text)
    field.textEdited.emit(text)


def save(user, editor):
    ends = []
    editor.accepted.connect(lambda: ends.append(""))
    editor.save.click()
    user.wait_until(lambda: ends or editor.reason.isVisible())
    assert ends, editor.reason.text()
    user.wait_until(lambda: not user.window.findChild(AssignmentEditor))


def sentence(row):
    value = row.option.currentText() if row.option.isVisibleTo(row) else row.number.text()
    return (
        f"{row.joint.text()} {row.subject.currentText()} {row.verb.currentText()} {value}".strip()
    )


def test_editing_and_moving_a_task_keeps_the_rest_as_it_was_typed(user, tmp_path):
    editor = edit(user, folder := week(tmp_path, TWO))
    assert list(map(sentence, editor.form.conditions)) == [
        "The hidden layers use Tanh",
        "and The student must train to the end",
        "and List of hidden layers is 4:tanh",
        "or List of hidden layers is 5:tanh",
    ]
    fill(editor.form.points, "2,5")
    editor.down.click()
    save(user, editor)
    head, first, second = TWO.replace("points = 2", "points = 2.5").split("\n\n", 2)
    assert (folder / "assignment.toml").read_text() == f"{head}\n\n{second}\n{first}\n"


@pytest.mark.parametrize("typed", ["95", "95%", "0.95", "0,95", "95 %"])
def test_an_accuracy_is_typed_with_or_without_its_sign(user, tmp_path, typed):
    editor = edit(user, folder := week(tmp_path))
    fill(editor.form.conditions[0].number, "0.5")
    fill(editor.form.conditions[0].number, typed)
    save(user, editor)
    assert read_assignment(folder).conditions(0)[0].wanted == 0.95


def test_a_question_names_its_number_until_the_teacher_rewords_it(user, tmp_path):
    editor = edit(user, folder := week(tmp_path))
    for _ in range(2):
        editor.form.add_question()
    editor.form.questions[1].ask.setPlainText("My own words")
    for box in editor.form.questions:
        user.choose(box.picker.of, "A weight")
        box.picker.places["source"].setValue(2)
    editor.form.by_hand.click()
    for condition in list(editor.form.conditions):  # A by-hand task has none.
        condition.remove.click()
    offered = [each.text() for each in editor.form.findChildren(QPushButton) if each.isVisible()]
    assert "Add a question" in offered
    assert "Add a condition" not in offered
    save(user, editor)
    (task,) = read_assignment(folder).tasks
    assert task.by_hand
    assert [each.ask for each in task.question] == [
        "What is the weight from input 2 to neuron 1 in layer 1?",
        "My own words",
    ]


def test_a_slip_loses_nothing(user, tmp_path):
    editor = edit(user, folder := week(tmp_path, TWO))
    editor.form.text.setPlainText("Typed with care.")
    editor.form.conditions[0].remove.click()
    editor.delete.click()
    editor.delete.click()
    editor.save.click()
    assert editor.reason.text().startswith("An assignment needs a task.")
    for _ in range(3):
        editor.undo.click()
    assert editor.form.text.toPlainText() == "Typed with care."
    assert len(editor.form.conditions) == 4
    user.answer("Go back")
    editor.reject()
    assert editor.isVisible()
    assert (folder / "assignment.toml").read_text() == TWO
    editor.delete.click()
    save(user, editor)
    assert [task.name for task in read_assignment(folder).tasks] == ["second"]
    assert (folder / "circle.nnviz").exists()


def test_every_kind_of_question_is_made_in_the_dialog(user, tmp_path):
    editor = edit(user, folder := week(tmp_path, TWO))
    editor.list.setCurrentRow(1)
    form = editor.form
    user.wait_until(form.exposure.isVisible)
    assert "comes with nnviz" in form.exposure.text()
    form.questions[0].choices.setPlainText("a; b\nsee")
    for _ in range(2):
        form.add_question()
    _, number, words = form.questions
    number.ask.setPlainText(r"What is `\partial \ell / \partial w`?")
    user.choose(number.picker.of, "A weight's gradient")
    for name, value in {"layer": 2, "source": 99, "neuron": 99, "point": 7}.items():
        number.picker.places[name].setValue(value)
    user.choose(words.kind, "Written text, which I will mark")
    editor.save.click()
    user.wait_until(editor.reason.isVisible)
    assert editor.reason.text() == "second, question 3: Type the question, or remove it."
    words.ask.setPlainText("Why?")
    form.by_hand.click()
    editor.save.click()
    user.wait_until(lambda: "can't have conditions" in editor.reason.text())
    form.conditions[0].remove.click()
    save(user, editor)
    task = read_assignment(folder).tasks[1]
    assert (task.question[0].choices, task.question[0].answer) == (("a; b", "see"), "see")
    assert task.question[1].ask == r"What is `\partial \ell / \partial w`?"
    assert task.question[1].answer == Quantity("gradient", layer=2, neuron=3, source=4, point=7)
    assert task.question[2].written


@pytest.mark.parametrize("keeps", [False, True])
def test_a_trained_project_starts_untrained_unless_the_teacher_says_so(
    user, tmp_path, monkeypatch, keeps
):
    user.drop_file(path := write(tmp_path, {"mine.nnviz": solved()}) / "mine.nnviz")
    user.wait_until(lambda: user.project.epoch == 80)
    editor = add_task(user, folder := tmp_path / "new", monkeypatch)
    form = editor.form
    fill(form.conditions[0].number, "95%")
    if keeps:
        user.choose(form.weights, "The weights in the main window (may reveal the solution)")
        user.wait_until(form.solved.isVisible)
        editor.save.click()
        user.wait_until(editor.reason.isVisible)
        assert editor.reason.text().startswith("circle: The start already meets all the conditions")
        assert form.may_meet.isVisible()
        form.may_meet.click()
    save(user, editor)
    (task,) = tomllib.loads((folder / "assignment.toml").read_text())["task"]
    start, wanted = nnviz.load(folder / task["start"]), nnviz.load(path) if keeps else circle(4)
    assert np.array_equal(start.network.theta, wanted.network.theta)
    assert start.epoch == 0
    assert task.get("start_may_meet", False) == keeps

    user.window.teaching.writing.add_task()
    editor = opened(user)
    assert [editor.list.item(row).text() for row in range(2)] == ["circle", "circle 2"]
    editor.new.click()
    assert editor.list.count() == 1
    user.answer("Discard them")
    editor.reject()


def test_the_highlighted_row_of_a_dialogs_list_can_be_read(user):
    box = QComboBox(user.window)
    box.setProperty("role", "boxed")
    box.addItems(["Accuracy", "Loss"])
    box.show()
    box.showPopup()
    view = box.view()
    image = view.viewport().grab(view.visualRect(view.currentIndex())).toImage()
    box.hidePopup()
    places = ((x, y) for x in range(image.width()) for y in range(image.height()))
    lightness = [image.pixelColor(x, y).lightnessF() for x, y in places]
    assert max(lightness) - min(lightness) > 0.5
    box.deleteLater()


@pytest.mark.parametrize(
    ("reply", "kept_under"), [("Keep their work", "Week 2"), ("It is a new assignment", "Week 3")]
)
def test_a_new_title_keeps_students_work_only_for_a_correction(user, tmp_path, reply, kept_under):
    editor = edit(user, folder := week(tmp_path, TWO))
    fill(editor.title, "Week 3")
    user.answer(reply)
    save(user, editor)
    assignment = read_assignment(folder)
    assert (assignment.title, assignment.first_title) == ("Week 3", kept_under)


def test_the_dialog_offers_each_pixel_and_each_filter(qtbot):
    qtbot.addWidget(picker := NumberPicker({"of": "z"}, lambda: None))
    picker.fit(project := maps())
    height, width, _ = project.architecture.output_shapes[1]
    assert picker.places["neuron"].maximum() == height * width * 2
    picker.of.setCurrentIndex(picker.of.findText("A weight"))
    picker.places["source"].setValue(1)
    assert [picker.places[name].maximum() for name in ("source", "neuron")] == [9, 2]
