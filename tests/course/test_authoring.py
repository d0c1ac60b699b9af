"""Editing an assignment's file keeps what the teacher typed."""

import tomllib

import numpy as np
import pytest

import nnviz
from nnviz.assets import asset
from nnviz.course.authoring import Draft
from nnviz.course.clauses import clauses_of, require_of
from nnviz.course.conditions import read_conditions
from nnviz.course.draft_files import new_place, open_draft, save_draft
from nnviz.course.first_weights import start_of
from nnviz.course.reading import read_assignment
from nnviz.document import edits
from nnviz.errors import InputError
from tests.course.classroom import WEEK, circle, week

LESSONS = sorted(asset("lessons").glob("*.toml"))
SPELLINGS = [
    WEEK.replace("\n", "\r\n"),
    "\ufeff" + WEEK,
    WEEK.replace("[[task]]", "[[Task]]").replace("points", "Points"),
    WEEK.replace("[[task]]", "[task]"),
    WEEK.split("require")[0] + "[task.require]\naccuracy.at-least = 0.95\nparameters.at_most = 30",
    'title = "Week 2"\ntask = [\n  # Mine.\n{ name = "circle", points = 4, start = "circle.nnviz",'
    " require = { accuracy = { at_least = 0.95 }, parameters = { at_most = 30 } } },\n]\n",
]


def test_every_lesson_comes_through_a_draft_and_its_clauses_unchanged():
    assert LESSONS
    for path in LESSONS:
        draft = Draft.of(text := path.read_text(encoding="utf-8"))
        assert tomllib.loads(draft.text) == tomllib.loads(text)
        for require in (task.values.get("require", {}) for task in draft.tasks):
            again = require_of(clauses_of(require))
            assert list(read_conditions(again)) == list(read_conditions(require))


@pytest.mark.parametrize("text", SPELLINGS)
def test_a_file_is_edited_however_it_was_typed(tmp_path, text):
    saved = open_draft(folder := week(tmp_path, text))
    require = {"accuracy": {"at_least": 0.9}, "depth": 2}
    task = saved.draft.tasks[0].changed(points=5, require=require, text="a \\b '''c\"\nd")
    save_draft(saved.draft.with_task(0, task).adding(task), saved)
    tasks = read_assignment(folder).tasks
    assert [each.name for each in tasks] == ["circle", "circle 2"]
    for each in tasks:
        assert (each.points, each.require, each.text) == (5, require, "a \\b '''c\"\nd")
    assert ("# Mine." in text) == ("# Mine." in (folder / "assignment.toml").read_text())


def test_a_task_that_went_on_from_a_deleted_one_keeps_its_start():
    draft = Draft.of(WEEK + '[[task]]\nname = "on"\npoints = 1\nrequire.depth = 3\n')
    left, note = draft.arranged([1])
    assert left.tasks[0].values["start"] == "circle.nnviz"
    assert "“on” from the start of “circle”" in note


def test_a_change_by_another_program_is_not_written_over(tmp_path):
    saved = open_draft(week(tmp_path))
    saved.file.write_text(theirs := WEEK + "# Typed meanwhile.\n")
    mine = save_draft(saved.draft.titled("Week 3"), saved)
    assert saved.file.read_text() == theirs
    assert read_assignment(mine.file).title == "Week 3"


def test_a_new_assignment_never_takes_the_place_of_another(tmp_path):
    with pytest.raises(InputError, match="holds an assignment already"):
        new_place(week(tmp_path), "Week 3")
    assert new_place(tmp_path, "Week 3").file == tmp_path / "Week 3/assignment.toml"


def test_typed_weights_are_part_of_a_start_and_training_is_not():
    typed = edits.set_weights(circle(3), 1, (1, 0), 0.5)
    for project in (typed, nnviz.train(typed, 3)):
        assert np.array_equal(start_of(project, False).network.theta, typed.network.theta)
