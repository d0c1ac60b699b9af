"""Work that the user hasn't saved: training, experiments and answers."""

import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import nnviz
from nnviz.course.hand_in import ANSWERS, read_answers
from nnviz.course.reading import read_assignment
from nnviz.document import open_document
from nnviz.document.experiments.design import Design
from nnviz.gui.canvas.pieces import Piece
from nnviz.gui.dialogs.more_settings import MoreSettings
from nnviz.gui.files.own_data import OwnData
from nnviz.gui.main_window import MainWindow
from nnviz.gui.state import autosave
from nnviz.gui.state.coursework import folder_of
from tests.course.classroom import WEEK, week

SAVE_FIRST = "Save your changes first?"
REPLACE = "Changing the data restarts training. Replace the trained weights?"
QUESTION = WEEK + '[[task.question]]\nask = "How many?"\nanswer = 3\n'


@pytest.fixture
def fresh(state, open_window, monkeypatch):
    """Opens windows that have a state folder of this test's own. Nothing here needs a picture."""

    def show(window, show=MainWindow.show):
        window.setUpdatesEnabled(False)
        show(window)

    monkeypatch.setattr(MainWindow, "show", show)
    return lambda *arguments: open_window(*arguments, is_own=True)


def unsaved(user):
    """The menu is read from the disk each time, so a closed window lists what the next one will."""
    user.window.commands.recent.aboutToShow.emit()
    return [each for each in user.window.commands.recent.actions() if "not saved" in each.text()]


def crash(user):
    """Leave the files as a killed process would."""
    desk = user.window.desk
    desk.autosave._timer.blockSignals(True)
    desk.autosave._lock.unlock()
    if desk.tutor.work:
        desk.tutor.work.release()


# Training


@pytest.mark.parametrize("leave", ["Ctrl+N", "Ctrl+Q", "lesson"])
def test_training_that_was_left_without_a_question_is_under_open_recent(fresh, leave):
    user = fresh("spiral")
    user.train(20)
    trained = user.project
    if leave == "lesson":
        user.window.lesson.contents.entries["linear-regression"].click()
    else:
        user.press(leave)
    user.settle()
    assert user.window.close()
    assert user.asked == []
    later = fresh()
    (entry,) = unsaved(later)
    assert entry.text().startswith(f"Spiral, epoch {trained.checkpoint.step:,} (not saved, ")
    entry.trigger()
    later.settle()
    assert_array_equal(later.project.network.theta, trained.network.theta)
    assert (later.window.windowTitle(), later.workspace.document.path) == ("Spiral – nnviz", None)


def test_long_training_is_asked_about_and_stays_discarded(fresh, monkeypatch):
    monkeypatch.setattr(open_document, "LONG_TRAINING", 0.05)
    user = fresh()
    user.press("Space")
    user.qtbot.wait(60)
    user.wait_until(lambda: user.project.epoch)
    assert user.window.close()
    assert (user.asked, unsaved(user)) == ([SAVE_FIRST], [])


def test_only_the_last_few_unsaved_projects_are_kept_and_no_untouched_one(fresh, monkeypatch):
    monkeypatch.setattr(autosave, "MOST_PUT_ASIDE", 2)
    user = fresh()
    for name, steps in ("wave", "."), ("blobs", "."), ("circle", "."), ("spiral", ""), ("xor", ""):
        user.window.files.open_example(name)
        user.settle()
        user.window.desk.autosave.save()
        user.press(*steps)
        user.settle()
    assert [each.text().partition(",")[0] for each in unsaved(user)] == ["Circle", "Blobs"]


def test_training_that_cannot_be_kept_is_asked_about(fresh, disk):
    user = fresh()
    user.train(2)
    disk.is_full = True
    user.answer("Go back")
    assert not user.window.close()
    assert "No space left on device" in user.asked[0]
    disk.is_full = False
    assert user.window.close()
    assert len(unsaved(user)) == 1


@pytest.fixture
def looking_back(fresh, tmp_path):
    """A window whose run of three steps is saved, and then rewound to its start."""
    nnviz.save(nnviz.load("spiral"), path := tmp_path / "run.nnviz")
    user = fresh()
    user.window.files.open(path)
    user.settle()
    user.press(".", ".", ".")
    user.settle()
    user.press("Ctrl+S")
    user.settle()
    user.workspace.rewind(0)
    assert (user.project.epoch, nnviz.load(path).epoch) == (0, 3)
    return user


def test_looking_back_at_a_saved_run_is_no_change_to_save(looking_back):
    assert looking_back.window.close()
    assert (looking_back.asked, unsaved(looking_back)) == ([], [])


def test_the_end_of_a_run_is_kept_when_an_earlier_moment_is_saved(looking_back, state):
    looking_back.press("Ctrl+S")
    looking_back.settle()
    looking_back.window.desk.autosave.save()
    looking_back.settle()
    assert [nnviz.load(each).epoch for each in state.glob("autosave/*.nnviz")] == [3]
    assert looking_back.window.close()
    (entry,) = unsaved(looking_back)
    assert entry.text().startswith("Spiral, epoch 3 (")


def test_other_data_asks_about_a_run_that_is_rewound_to_its_start(looking_back):
    circle = nnviz.load("circle")
    looking_back.answer("Cancel")
    looking_back.workspace.edit("Circle", lambda project: circle)
    looking_back.settle()
    assert (looking_back.asked, looking_back.workspace.player.latest.epoch) == ([REPLACE], 3)


# Crashes


def test_work_is_recovered_after_a_crash_but_not_from_a_living_window(fresh):
    first, second = fresh("wave"), fresh()
    first.workspace.player.step()
    first.settle()
    first.window.desk.autosave.save()
    first.settle()
    second.window.files.offer_recovery()
    assert second.asked == []
    crash(first)
    second.answer("Recover")
    second.window.files.offer_recovery()
    second.settle()
    assert_array_equal(second.project.network.theta, first.project.network.theta)
    assert second.workspace.has_unsaved_work


@pytest.fixture
def left_behind(state):
    """The autosave of a window that crashed."""
    (file := state / "autosave/crashed.nnviz").parent.mkdir(parents=True)
    nnviz.save(nnviz.load("wave"), file)
    return file


@pytest.mark.parametrize("mishap", ["quit", "cancel", "damage"])
def test_an_autosave_stays_until_it_has_loaded(fresh, left_behind, mishap):
    if mishap == "damage":
        left_behind.write_bytes(left_behind.read_bytes()[:-40])
    contents, user = left_behind.read_bytes(), fresh()
    user.answer("Recover")
    user.window.files.offer_recovery()
    if mishap == "cancel":
        user.notices.loading.dismiss.click()
    if mishap != "quit":
        user.settle()
        user.window.desk.autosave.save()
    user.leave()
    assert [file.read_bytes() for file in left_behind.parent.iterdir()] == [contents]


def test_recovered_work_outlasts_undo_and_quitting(fresh, left_behind):
    user = fresh()
    user.answer("Recover")
    user.window.files.offer_recovery()
    user.settle()
    user.press("Ctrl+Z")
    user.leave()
    assert [each.text().partition(",")[0] for each in unsaved(user)] == ["Wave"]


def test_a_discarded_autosave_goes_with_any_lock_that_a_crash_left(fresh, left_behind):
    script = (
        "import os, sys, PySide6.QtCore as Qt; (k := Qt.QLockFile(sys.argv[1])).lock(); os._exit(0)"
    )
    subprocess.run(
        [sys.executable, "-c", script, left_behind.with_name("b.nnviz.lock")], check=True
    )
    user = fresh()
    user.answer("Discard")
    user.window.files.offer_recovery()
    user.leave()
    assert list(left_behind.parent.iterdir()) == []


# Experiments


def start_an_endless_experiment(user):
    """Its first row is soon complete."""
    lab = user.window.desk.lab
    lab.set_design(Design({"epochs": ["1", "100000"]}, 1, None, 1))
    lab.run()
    user.wait_until(lambda: lab.experiment and lab.experiment.cut_short())


def rows_in(path):
    return [len(each.groups) for each in nnviz.load(path).experiments]


@pytest.mark.long
def test_the_complete_rows_of_a_running_experiment_are_in_every_copy(fresh, state, tmp_path):
    user = fresh()
    start_an_endless_experiment(user)
    user.window.desk.autosave.save()
    user.window.files.save_to(tmp_path / "a.nnviz")
    user.wait_until(lambda: not user.workspace.writes.requests)
    assert [rows_in(file) for file in (tmp_path / "a.nnviz", *state.rglob("*.nnviz"))] == [[1]] * 2
    user.answer("Cancel")
    assert not user.window.close()
    assert user.window.desk.lab.is_running
    assert user.window.close()
    assert user.asked == ["An experiment is still running. Stop it? Finished results are kept."] * 2


@pytest.mark.long
def test_a_new_project_first_offers_to_save_the_complete_rows(fresh, tmp_path):
    user = fresh()
    user.window.files.save_to(tmp_path / "a.nnviz")
    start_an_endless_experiment(user)
    for answer in ("Stop it", "Save"):
        user.answer(answer)
    user.press("Ctrl+N")
    user.settle()
    assert (user.widths, user.project.experiments) == ((1, 1), ())
    assert rows_in(tmp_path / "a.nnviz") == [1]


# Assignments


def begin(user, source):
    user.drop_file(source)
    user.settle()
    return user.window.desk.tutor


def kept_answer(source):
    file = folder_of(read_assignment(source), "ann") / ANSWERS
    return read_answers(file.read_bytes()).to("circle", 1)


def test_a_second_window_on_one_handout_cannot_erase_the_answers(fresh, tmp_path):
    source, first, second = week(tmp_path, QUESTION), fresh(), fresh()
    tutor = begin(first, source)
    assert begin(second, source).attempt is None
    assert second.notice.startswith("“Week 2” is open in another nnviz window.")
    tutor.answer(1, "7")
    first.leave()
    assert begin(second, source).attempt.replies == ["7"]
    second.leave()
    assert kept_answer(source) == "7"


def test_a_handout_that_was_closed_in_one_window_opens_in_another(fresh, tmp_path):
    source, first, second = week(tmp_path, QUESTION), fresh(), fresh()
    (tutor := begin(first, source)).answer(1, "7")
    tutor.close()
    first.wait_until(lambda: not first.window.desk.autosave.unwritten)
    begin(second, source).answer(1, "8")
    second.leave()
    assert begin(first, source).attempt.replies == ["8"]


def test_a_task_reopens_with_the_training_that_was_running_at_a_crash(fresh, tmp_path, monkeypatch):
    monkeypatch.setattr(autosave, "SECONDS", 0.05)
    source, first = week(tmp_path), fresh()
    begin(first, source)
    first.press("Space")
    file = folder_of(read_assignment(source), "ann") / "circle.nnviz"
    first.wait_until(lambda: file.exists() and nnviz.load(file).epoch > 1)
    crash(first)
    first.workspace.player.pause()
    begin(second := fresh(), source)
    assert second.project.epoch > 1


def test_answers_that_cannot_be_written_are_asked_about_and_written_later(fresh, disk, tmp_path):
    source, user = week(tmp_path, QUESTION), fresh()
    disk.is_full = True
    begin(user, source).answer(1, "7")
    user.answer("Go back")
    assert not user.window.close()
    assert "No space left on device" in user.asked[0]
    assert "Hand in" in user.asked[0]
    disk.is_full = False
    assert user.window.close()
    assert kept_answer(source) == "7"


@pytest.mark.parametrize("way", ["start over", "open another"])
def test_work_that_a_task_gives_up_is_under_open_recent(fresh, tmp_path, way):
    tutor = begin(user := fresh(), week(tmp_path))
    user.drop(Piece("neuron"), user.column(1))
    tutor.start_over() if way == "start over" else user.window.files.open_example("circle")
    user.settle()
    user.leave()
    (entry,) = unsaved(later := fresh())
    entry.trigger()
    later.settle()
    assert later.widths == (2, 3, 1)


# Changes of the data


@pytest.fixture(scope="module")
def houses():
    return nnviz.train(nnviz.load("houses"), 2)


def in_more_settings(change):
    def act(user):
        user.window.toolbar.more.click()
        change(user, user.window.findChildren(MoreSettings)[-1])

    return act


def own_data(user):
    return OwnData(user.window, user.workspace, user.window.files)


CHANGES = {
    "tile": lambda user: user.drop(Piece("data", "xor"), user.column(0)),
    "paint": lambda user: own_data(user).paint(),
    "own data": lambda user: own_data(user)._use(nnviz.load_data("xor")),
    "data seed": in_more_settings(lambda user, more: user.type("5", more.options["seed"])),
    "validation": in_more_settings(lambda user, more: user.type("0.3", more.validation)),
    "patience": in_more_settings(lambda user, more: user.type("3", more.settings["patience"])),
    "scaling": in_more_settings(lambda user, more: more.scaling.click()),
    "target": in_more_settings(lambda user, more: more.reconstruct.click()),
}


@pytest.mark.parametrize("change", CHANGES)
def test_no_change_of_data_discards_trained_weights_unasked(open_window, houses, change):
    user = open_window(houses)
    for answer, is_kept in ("Cancel", True), ("Replace", False):
        user.answer(answer)
        CHANGES[change](user)
        user.settle()
        user.window.activateWindow()
        user.wait_until(user.window.isActiveWindow)
        assert (user.project.network is houses.network) == is_kept
    assert user.asked == [REPLACE] * 2


def test_weights_that_came_trained_count_as_trained_but_new_ones_do_not(open_window, houses):
    user = open_window(nnviz.with_weights(houses, houses.network))
    user.drop(Piece("data", "xor"), user.column(0))
    assert user.asked == [REPLACE]
    user.workspace.open("Open", nnviz.load("xor"))
    user.drop(Piece("neuron"), user.column(1))
    user.drop(Piece("data", "circle"), user.column(0))
    assert (user.asked, user.project.data.name) == ([REPLACE], "circle")


def test_a_second_table_scores_the_trained_network(open_window, houses, tmp_path):
    x, y = np.array([[900, 2, 1], [2000, 4, 2]]), np.array([1e5, 3e5])
    (tmp_path / "new.csv").write_text("sqft,beds,baths,price\n900,2,1,100000\n2000,4,2,300000\n")
    rmse = np.sqrt(np.mean((houses.predict(x).ravel() - y) ** 2))
    user = open_window(houses)
    user.answer("OK")
    own_data(user).test_on(tmp_path / "new.csv")
    user.settle()
    assert user.asked[0].startswith(f"On the 2 points of new.csv: RMSE ${rmse:,.0f}, loss ")
    assert user.project is houses
    for answer in ("Use as the test set…", "Replace"):
        user.answer(answer)
    own_data(user).test_on(tmp_path / "new.csv")
    user.settle()
    assert (user.asked[2], len(user.project.data.test)) == (REPLACE, 2)


def test_a_reopened_project_has_the_controls_of_its_loss_curve(user, houses, tmp_path):
    nnviz.save(houses, tmp_path / "a.nnviz")
    user.drop_file(tmp_path / "a.nnviz")
    loss = user.window.panels["Loss"]
    assert (loss.log.isVisible(), loss.compare.isVisible()) == (True, True)
