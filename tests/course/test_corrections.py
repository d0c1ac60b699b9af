"""Work stays with its task and its question when the teacher corrects an assignment."""

import hashlib
from dataclasses import replace

import pytest

from nnviz.course.authoring import new_task
from nnviz.course.blocks import QUESTION, Block
from nnviz.course.draft_files import open_draft, save_draft
from nnviz.course.hand_in import ANSWERS, Answers
from nnviz.course.handout import handout
from nnviz.course.previews import Preview, preview
from nnviz.course.reading import read_assignment
from nnviz.engine.trainer import carry_on
from nnviz.gui.state.autosave import state_folder
from nnviz.gui.state.coursework import folder_of
from tests.course.classroom import circle, solved, week, write
from tests.course.test_review import marks, reviewing

A = """
[[task]]
name = "a"
points = 4
start = "circle.nnviz"
require.accuracy.at_least = 0.9
"""
B = """
[[task]]
name = "b"
points = 3
question = [
    { ask = "Which?", choices = ["1", "2"], answer = "2" },
    { ask = "Weight?", answer = { of = "weight", source = 1 } },
    { ask = "Why?", written = true },
]
"""
TITLE = 'title = "Week 2"\n'


def edit(source, change):
    saved = open_draft(source)
    save_draft(change(saved.draft), saved)
    return read_assignment(source)


def swap(draft):
    """The tasks change places and names, and the questions are reversed and reworded."""
    b, a = draft.arranged([1, 0])[0].tasks
    b = replace(b, questions=tuple(q.changed(ask="Say:") for q in reversed(b.questions)))
    return replace(draft.titled("Week 3"), tasks=(b.changed(name="a"), a.changed(name="b")))


def test_earlier_hand_ins_and_their_review_keep_their_marks(tmp_path):
    assignment = read_assignment(source := week(tmp_path, TITLE + A + B))
    weight = assignment.own_start(1, assignment.start(1), "ann").network.weights[0][1, 0]
    answers = Answers("ann", {"b": {1: "2", 2: f"{weight:.8f}", 3: "It bends."}})
    files = {"ann/answers.json": answers.encoded(), "ann/a.nnviz": solved()}
    review, file = reviewing(source, download := write(tmp_path / "in", files))
    review.give(0, 1, 3, 0.5)
    file.add(review.decisions)

    def scores():
        return {task.name: task.score for task in marks(source, download)["ann"].tasks}

    assert scores() == {"a": 4, "b": 2.5}
    edit(source, swap)
    assert scores() == {"a": 2.5, "b": 4}
    edit(source, lambda draft: draft.arranged([0])[0])
    assert scores() == {"a": 2.5}
    assert reviewing(source, download)[1].spare == file.spare


def test_what_takes_the_place_of_a_deleted_task_or_question_gets_none_of_its_work(tmp_path):
    def delete(draft):
        (b,) = draft.arranged([1])[0].tasks
        return replace(draft, tasks=(replace(b, questions=b.questions[1:]),))

    def add(draft):
        (b,), new = draft.tasks, Block.of(QUESTION, ask="New?", written=True)
        draft = draft.with_task(0, replace(b, questions=(new, *b.questions)))
        return draft.adding(new_task(circle(2), False).changed(name="a", require={"depth": 3}))

    edit(source := week(tmp_path, TITLE + A + B), delete)
    b, a = edit(source, add).tasks
    assert Answers("", {"b": {1: "x", 2: "y", 3: "z"}}).replies(b) == ["", "y", "z"]
    assert (a.name, a.key) == ("a", "a 2")


@pytest.mark.parametrize("change", [swap, lambda draft: draft.arranged([1])[0], None])
def test_a_corrected_handout_finds_the_folder_of_version_0_2(tmp_path, monkeypatch, change):
    monkeypatch.setattr("nnviz.gui.state.autosave.user_state_path", lambda _: tmp_path)
    name = hashlib.sha256(b"Week 2\na\nann").hexdigest()[:16]
    folder = write(state_folder("assignments") / name, {ANSWERS: "{}"})
    if change:
        assignment = edit(week(tmp_path, TITLE + A + B), change)
    else:
        assignment = read_assignment(week(tmp_path, TITLE + A.replace('"a"', '"new"') + A))
    write(tmp_path, {"new.nnlesson": handout(assignment)})
    assert folder_of(read_assignment(tmp_path / "new.nnlesson"), "ann") == folder


@pytest.mark.parametrize(
    ("more", "is_personal"),
    [("", True), ("fixed = true", False), ('question = [{ ask = "?", answer = 3 }]', False)],
)
def test_the_editor_and_the_handout_agree_on_whose_start_is_personal(tmp_path, more, is_personal):
    assignment = read_assignment(source := week(tmp_path, TITLE + A + more))
    shown = preview(open_draft(source).draft, 0, source, Preview(), carry_on)
    assert shown.is_personal == assignment.is_personal(0, assignment.start(0)) == is_personal
