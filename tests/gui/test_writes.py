"""What the user has asked to have is written, or they are told that it wasn't."""

import pytest
from PIL import Image
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QMessageBox

import nnviz
from nnviz.course.reading import read_assignment
from nnviz.gui.canvas.pieces import Piece
from nnviz.gui.dialogs.marks import Marks
from nnviz.gui.dialogs.new_cases import NewCases
from tests.course.classroom import solved, week, write


def when_waiting(act):
    """Do something once the window says that it waits."""

    def look():
        box = QApplication.activeModalWidget()
        is_waiting = isinstance(box, QMessageBox) and box.text().startswith("Not finished yet")
        act() if is_waiting else QTimer.singleShot(10, look)

    look()


def export(user, path, contents=b"new"):
    user.window.files.export(path, lambda job: contents)


@pytest.fixture
def two_on_one_data(tmp_path):
    data = nnviz.load_data("xor")
    for name, width in ("a", 3), ("b", 5):
        project = nnviz.Project.create(data, [nnviz.Layer(width, "tanh")])
        nnviz.save(project, tmp_path / f"{name}.nnviz")
    return tmp_path / "a.nnviz", tmp_path / "b.nnviz"


def width_in(path):
    return nnviz.load(path).architecture.widths[1]


def test_a_project_that_is_opened_during_a_save_keeps_its_own_file(user, disk, two_on_one_data):
    a, b = two_on_one_data
    user.drop_file(a)
    user.drop(Piece("neuron"), user.column(1))
    disk.stall()
    user.press("Ctrl+S")
    when_waiting(disk.go_on)
    user.drop_file(b)
    user.press("+", "Ctrl+S")
    user.settle()
    assert (user.asked, user.workspace.document.path) == ([], b)
    assert (width_in(a), width_in(b)) == (4, user.widths[1])


def test_a_save_that_ends_after_undo_left_its_project_belongs_to_that(user, disk, two_on_one_data):
    a, b = two_on_one_data
    user.drop_file(a)
    user.drop_file(b)
    disk.stall()
    user.press("Ctrl+S", "Ctrl+Z")
    disk.go_on()
    user.settle()
    assert (user.widths[1], user.workspace.document.path) == (3, a)


def test_a_file_that_is_opened_during_its_own_save_shows_what_was_saved(
    user, disk, two_on_one_data
):
    a, _ = two_on_one_data
    user.drop_file(a)
    user.drop(Piece("neuron"), user.column(1))
    disk.stall()
    user.press("Ctrl+S")
    when_waiting(disk.go_on)
    user.drop_file(a)
    assert (user.widths[1], user.asked) == (4, [])


def test_saves_reach_the_disk_in_their_order_and_follow_the_latest_name(
    user, disk, two_on_one_data
):
    a, b = two_on_one_data
    user.drop_file(a)
    disk.stall()
    user.window.files.save_to(b)
    user.drop(Piece("neuron"), user.column(1))
    user.press("Ctrl+S")
    assert user.notice == "Saving b.nnviz… (1 more waiting)"
    disk.go_on()
    user.settle()
    assert (width_in(a), width_in(b), user.workspace.has_unsaved_work) == (3, 4, False)


def test_undo_does_not_go_back_to_the_file_before_save_as(user, two_on_one_data):
    a, b = two_on_one_data
    user.drop_file(a)
    user.drop(Piece("neuron"), user.column(1))
    user.window.files.save_to(b)
    user.settle()
    user.press("Ctrl+Z")
    assert user.workspace.document.path == b


def test_a_save_has_the_edits_that_were_asked_for_before_it(open_window, tmp_path):
    user = open_window(nnviz.Project.create(nnviz.load_data("xor"), [nnviz.Layer(1100, "relu")]))
    for _ in range(2):
        user.window.pieces.tiles[Piece("neuron")].click()
    assert user.workspace.waiting_edits
    user.window.files.save_to(tmp_path / "a.nnviz")
    user.settle()
    assert width_in(tmp_path / "a.nnviz") == 1102


@pytest.mark.own_window
@pytest.mark.parametrize("leave", ["Ctrl+N", "Ctrl+Q"])
def test_a_save_that_fails_while_leaving_leaves_the_work_open(user, disk, two_on_one_data, leave):
    user.drop_file(two_on_one_data[0])
    user.drop(Piece("neuron"), user.column(1))
    disk.is_full = True
    user.answer("Save")
    user.press(leave)
    user.settle()
    assert (user.window.isVisible(), user.widths[1]) == (True, 4)
    assert "a.nnviz can't be saved: No space left on device." in user.notice
    assert width_in(two_on_one_data[0]) == 3


def test_a_gif_is_finished_although_another_project_is_opened(user, disk, tmp_path):
    user.train(20)
    disk.stall()
    user.save_as(tmp_path / "run.gif", user.window.commands.recorder.ask_run, wait=False)
    user.press("Ctrl+N")
    user.wait_until(lambda: user.widths == (1, 1))
    assert user.notice == "Saving run.gif…"
    disk.go_on()
    user.settle()
    assert user.notice == "Saved run.gif."
    with Image.open(tmp_path / "run.gif") as gif:
        assert gif.n_frames > 1


@pytest.mark.own_window
def test_quitting_waits_for_every_write(user, disk, tmp_path):
    disk.stall()
    for name in "ab":
        export(user, tmp_path / name)
    when_waiting(disk.go_on)
    assert user.window.close()
    assert [(tmp_path / name).read_bytes() for name in "ab"] == [b"new"] * 2


@pytest.mark.own_window
@pytest.mark.parametrize(("answer", "contents"), [("Go back", b"new"), ("Quit anyway", b"old")])
def test_a_slow_write_is_asked_about_before_quitting(user, disk, tmp_path, answer, contents):
    (file := tmp_path / "a.gif").write_bytes(b"old")
    disk.stall()
    export(user, file)
    user.answer(answer)
    user.workspace.closing.connect(disk.go_on)
    assert user.window.close() == (answer == "Quit anyway")
    assert user.asked == ["Not finished yet: Saving a.gif. nnviz will continue when that is done."]
    disk.go_on()
    user.settle()
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [contents]


@pytest.mark.own_window
def test_the_window_stays_to_show_a_write_that_failed_while_it_was_closing(user, disk, tmp_path):
    disk.is_full = True
    export(user, tmp_path / "a.gif")
    assert not user.window.close()
    assert "a.gif can't be saved" in user.notice
    assert user.window.close()


@pytest.mark.own_window
@pytest.mark.parametrize("leave", ["Ctrl+N", "Ctrl+Q"])
def test_marking_ends_in_its_marks_whatever_is_pressed(user, tmp_path, leave):
    submissions = write(tmp_path / "in", {"ann/circle.nnviz": solved()})
    user.window.teaching.marking.mark(read_assignment(week(tmp_path)), submissions)
    user.press(leave)
    user.settle()
    assert user.window.isVisible()
    marks = user.window.findChild(Marks)
    assert marks.table.item(0, 1).text() == "4"
    marks.close()


@pytest.mark.parametrize("kind", ["project", "onnx", "predictions"])
def test_cancel_leaves_the_old_file_and_says_so(open_window, disk, tmp_path, kind):
    user = open_window("houses")
    (tmp_path / "out").mkdir()
    (file := tmp_path / "out" / "old.onnx").write_bytes(b"old")
    disk.stall()
    if kind == "project":
        user.window.files.save_to(file)
    elif kind == "onnx":
        (action,) = (a for a in user.window.commands.export.actions() if "ONNX" in a.text())
        user.save_as(file, action.trigger, wait=False)
    else:
        (tmp_path / "new.csv").write_text("sqft,beds,baths\n900,2,1\n")
        NewCases(user.window, user.workspace).predict_table(tmp_path / "new.csv", file)
    user.wait_until(lambda: disk.is_waited_for)
    user.notices.writing.dismiss.click()
    disk.go_on()
    user.settle()
    assert user.notice == "Saving old.onnx was cancelled."
    assert [each.read_bytes() for each in file.parent.iterdir()] == [b"old"]
    assert user.workspace.document.path is None


def test_a_cancel_that_comes_too_late_does_not_claim_that_nothing_was_written(user, tmp_path):
    export(user, tmp_path / "a")
    while not (tmp_path / "a").exists():  # The window has no turn, and so hasn't heard of it.
        pass
    user.notices.writing.dismiss.click()
    user.settle()
    assert user.notice == "Saved a."


def test_cancelling_one_write_leaves_the_next(user, disk, tmp_path):
    disk.stall()
    for name in "ab":
        export(user, tmp_path / name)
    user.notices.writing.dismiss.click()
    disk.go_on()
    user.settle()
    assert [each.name for each in tmp_path.iterdir()] == ["b"]


def test_a_failure_stays_in_sight_whatever_follows_it(user, tmp_path):
    export(user, tmp_path / "missing" / "a.gif")
    export(user, tmp_path / "b.gif")
    user.settle()
    user.press("Ctrl+N")
    user.settle()
    assert "a.gif can't be saved" in user.notice
    user.notices.warning.dismiss.click()
    assert user.notice is None


def test_what_the_user_waits_for_does_not_cancel_what_they_asked_for_before(user):
    done = []
    for what in ("Racing", "Copying"):
        user.workspace.wait_for(what, lambda job, what=what: (job.rest(0.01), what)[1], done.append)
    for name in ("wave", "circle"):
        user.window.files.open_example(name)
    user.settle()
    assert (done, user.project.data.name) == (["Racing", "Copying"], "circle")
    user.press("Ctrl+Z")
    assert user.project.data.name == "xor"
