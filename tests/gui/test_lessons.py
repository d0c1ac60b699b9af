"""Every lesson is played, and a student who strays is led back."""

import os
from contextlib import nullcontext

import pytest
from numpy.testing import assert_allclose
from PySide6.QtCore import QPointF

from nnviz.assets import asset
from nnviz.course.lessons import NAMES, WEEKS, lesson, lessons
from nnviz.document import edits
from nnviz.gui.canvas.pieces import Piece
from nnviz.gui.state.preferences import preferences
from tests.gui.plays import play_of
from tests.gui.screen_text import missing_names
from tests.gui.student import Student, numbers, plain, unpainted

pytestmark = pytest.mark.long


IN_FULL = os.environ.get("NNVIZ_LESSONS_IN_FULL")
"""The kind of student who plays in `benchmarks/lessons.py`."""
SITTINGS = [(name,) for name in NAMES] if IN_FULL else list(WEEKS.values())
"""The lessons that are played one after the other in one window."""


@pytest.fixture
def user(user):
    with unpainted(user.window):
        yield user


@pytest.mark.parametrize("names", SITTINGS, ids="+".join)
def test_a_lesson_can_be_played_to_its_end_and_its_claims_hold(open_window, names):
    user = open_window(size=(1280, 720))
    with nullcontext() if IN_FULL else unpainted(user.window):
        for name in names:
            with pytest.MonkeyPatch.context() as monkeypatch:
                play_through(name, user, monkeypatch)


def play_through(name, user, monkeypatch):
    student, play = Student(user, is_contrary=IN_FULL != "obedient"), play_of(name)
    if IN_FULL:
        user.patience = 900
    else:
        student.hurry(getattr(play, "cuts", {}), monkeypatch)
    if name in ("kernels", "transfer"):
        student.be_impatient()
    student.begin(name)
    play(student, user)
    tasks = lesson(name).tasks
    assert student.tutor.attempt.index + 1 == len(tasks)
    assert any(task.question for task in tasks)
    assert student.tutor.finished == [name]


def test_starting_a_lesson_asks_before_unsaved_work_goes(user):
    user.drop(Piece("neuron"), user.column(1))
    mine = user.project
    user.answer("Cancel")
    Student(user).begin("linear-regression")
    assert user.asked == ["Save your changes first?"]
    assert user.project is mine


def test_a_step_that_has_lost_its_network_says_so_and_starts_over(user):
    student = Student(user)
    student.begin("linear-regression")
    user.drop(Piece("data", "spiral"), user.column(0))
    assert "Start over" in plain(student.panel.task)
    student.panel.again.click()
    user.settle()
    assert user.project.data.name == "houses"


def test_a_wrong_change_to_the_layers_is_pointed_out_until_it_is_undone(user):
    student = Student(user)
    student.begin("logistic-regression")
    student.drop("activation", 1, "tanh")()
    user.wait_until(lambda: "wrong change" in plain(student.panel.task))
    user.press("Ctrl+Z")
    user.wait_until(lambda: "wrong change" not in plain(student.panel.task))
    assert "logistic regression" in student.do(student.drop("activation", 1, "sigmoid"))


def test_a_step_says_when_training_paused_early_and_when_its_words_are_out_of_date(user):
    student = Student(user)
    student.begin("linear-regression")
    user.train(2)
    user.wait_until(lambda: "let it run to epoch 60" in plain(student.panel.task))
    student.train()
    user.wait_until(lambda: student.panel.result.isVisible() and "finished" in user.notice)
    assert not any(each.isVisible() for each in user.notices.message.choices)
    assert not student.panel.task.isVisible()
    student.drag_edge()
    user.wait_until(lambda: "before you changed it" in plain(student.panel.task))
    user.press("Ctrl+Z")
    user.wait_until(lambda: not student.panel.task.isVisible())
    user.press("Ctrl+R")
    user.wait_until(lambda: "about epoch 60" in plain(student.panel.task))


def test_a_comparison_is_off_track_once_its_settings_differ(user):
    student = Student(user)
    student.begin("dropout")
    student.rate("0.5")()
    user.wait_until(lambda: "Start over" in plain(student.panel.task))


def test_skipping_a_step_never_leaves_the_next_without_its_network(user):
    student = Student(user)
    student.begin(NAMES[0])
    for each in lessons()[: None if IN_FULL else 3]:
        for index in range(len(each.tasks)):
            attempt = student.tutor.attempt
            user.wait_until(lambda: student.tutor.look() and student.tutor.attempt.verdicts)
            assert (attempt.assignment, attempt.index) == (each, index)
            assert not student.tutor.obstacle
            assert not attempt.is_met
            student.panel.next.click()
            user.wait_for_loading()


def test_a_lesson_opens_with_the_whole_network_in_view(user):
    user.canvas.pan(QPointF(0, -300))
    user.window.desk.tutor.begin(lessons()[0])
    user.settle()
    assert user.canvas.rect().contains(user.head(1).toPoint())


def test_a_step_that_opens_trained_shows_the_path_of_that_training(user):
    user.window.desk.tutor.begin(lesson("not-convex"))
    user.settle()
    user.window.desk.tutor.go_to(3)
    user.wait_until(lambda: user.window.panels["Loss landscape"].landscape is not None)
    assert user.window.panels["Loss landscape"].landscape.epochs[[0, -1]].tolist() == [0, 200]


def test_training_before_the_rate_is_set_does_not_pass_the_step(user):
    student = Student(user)
    student.begin("gradient-descent")
    student.tutor.go_to(2)
    user.settle()
    student.predict()
    student.train()
    user.wait_until(lambda: user.project.epoch == 50)
    user.settle()
    assert "Training began before" in plain(student.panel.task)
    student.rate("0.1")()
    user.settle()
    assert student.tutor.attempt.result is None
    student.panel.again.click()
    user.settle()
    said = student.do(student.rate("0.1"), student.train)
    assert numbers(said) == [50, pytest.approx(0.389, abs=0.01)]


def test_the_result_waits_for_a_prediction_and_a_wrong_one_is_corrected(user):
    student = Student(user)
    student.begin("softmax")
    student.tutor.go_to(1)
    user.settle()
    student.drag_edge()
    user.settle()
    assert "answer the question" in plain(student.panel.task)
    assert not student.panel.result.isVisible()
    assert student.panel.table.isVisible()
    (box,) = student.panel.questions
    box.options["One"].radio.click()
    assert plain(box.verdict) == "✗ The answer given is “One”; the right answer is “All three”."
    assert student.panel.result.isVisible()


def test_every_lesson_file_has_a_week():
    assert sorted(path.stem for path in asset("lessons").iterdir()) == sorted(NAMES)


@pytest.mark.own_window  # A used window keeps the week that was last unfolded.
def test_the_list_opens_at_the_first_unfinished_week_and_fits_a_small_screen(open_window):
    user = open_window(size=(1280, 720))
    contents = Student(user).panel.contents
    preferences().setValue("finished lessons", ["linear-regression", "logistic-regression"])
    user.press("F1")
    shown = [name for name, entry in contents.entries.items() if entry.isVisible()]
    assert shown == ["features", "anatomy", "matrices"]
    preferences().setValue("finished lessons", list(NAMES))
    contents.show_progress(NAMES[0])
    for week in contents.weeks.values():
        week.click()
        user.qtbot.wait(1)
        assert contents.size() == contents.parentWidget().size()


def test_the_deed_and_its_table_appear_together_after_the_guess(user):
    student = Student(user)
    student.begin("optimizers")
    student.tutor.go_to(2)
    user.settle()
    assert "table" not in plain(student.panel.task)
    assert not student.panel.table.isVisible()
    student.predict()
    assert "table" in plain(student.panel.task)
    assert student.panel.table.isVisible()


def test_a_result_does_not_quote_a_step_that_was_skipped(user):
    student = Student(user)
    student.begin("optimizers")
    student.tutor.go_to(3)
    user.settle()
    assert "reached" not in student.do(student.train)


def test_a_step_about_the_untrained_network_notices_training(user):
    student = Student(user)
    student.begin("backpropagation")
    user.train(1)
    assert "has been trained" in plain(student.panel.task)


def test_a_step_about_one_update_notices_many(user):
    student = Student(user)
    student.begin("backpropagation")
    student.tutor.go_to(5)
    user.settle()
    user.train(5)
    user.wait_until(lambda: "has been trained" in plain(student.panel.task))
    assert student.tutor.attempt.result is None


def test_stepping_too_far_leaves_the_next_step_to_be_done(user):
    student = Student(user)
    student.begin("backpropagation")
    student.do(student.step_on)
    user.window.desk.stepper.go_to(99)
    assert "0.702" in student.then(student.step_on)


def test_a_trained_start_is_the_students_own_training(user):
    student = Student(user)
    student.begin("shortcut")
    student.do(student.train)
    user.wait_until(lambda: user.window.desk.diagnosis.findings)
    assert not user.window.findings.isVisible(), "Its cure for overfitting would derail the lesson."
    trained = user.project.network
    student.panel.next.click()
    user.settle()
    assert user.project.network is trained
    assert_allclose(trained.theta, lesson("shortcut").start(1).network.theta, atol=1e-5)


def test_the_player_misses_a_name_that_is_not_on_the_screen(user):
    Student(user).begin("backpropagation")
    names = ["Gradient check", "Threshold", "We follow it"]
    assert missing_names(user.window, names) == ["Threshold", "We follow it"]


def test_a_lesson_with_a_skipped_step_is_not_ticked(user):
    student = Student(user)
    student.begin("softmax")
    student.then(student.drag_edge)
    student.then(student.drag_edge)
    assert student.tutor.finished == []
    student.tutor.go_to(0)
    user.settle()
    student.do(student.train)
    assert student.tutor.finished == ["softmax"]


def test_erasing_the_marks_after_training_trains_afresh(user):
    student = Student(user)
    student.begin("shortcut")
    student.tutor.go_to(3)
    user.settle()
    student.train()
    user.wait_until(lambda: user.project.epoch == 10)
    user.settle()
    user.answer("Replace")
    student.panel.run.click()
    user.settle()
    assert user.project.epoch == 0
    assert numbers(student.do(student.train))[0] > 92


def test_fine_tuning_does_not_pass_once_reset_has_wiped_the_trained_start(user, monkeypatch):
    student = Student(user)
    student.hurry({"points": 30}, monkeypatch)
    student.begin("transfer")
    student.tutor.go_to(3)
    user.settle()
    student.unfreeze()
    user.workspace.edit("Reset", edits.reset)
    user.train(3)
    user.settle()
    assert "The weights are not those" in plain(student.panel.task)
