"""What a teacher should know of a task while writing it, before any of it is saved."""

import tomllib
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from nnviz.course.assignment import Assignment
from nnviz.course.authoring import Draft, DraftTask
from nnviz.course.first_weights import start_of
from nnviz.course.handout import is_solved
from nnviz.course.marking.keys import keys_of
from nnviz.course.places import plain_keys
from nnviz.course.reading import contents_of
from nnviz.course.records import FILE
from nnviz.document.project import Project
from nnviz.engine.trainer import Breathe, carry_on
from nnviz.errors import InputError

SOLVED = "The start already meets all the conditions. Make them harder, or allow that."
_UNSAVED = "start.nnviz"
"""Stands for the file of a start that has none yet."""


@dataclass(frozen=True)
class Preview:
    start: Project | None = None
    exposure: str = ""
    solved: str = ""
    is_personal: bool = True
    source: object = None
    """What the start was made of, so that it is made once."""


@dataclass(frozen=True, eq=False)
class _Started(Assignment):
    given: Project | None = None

    def start(self, index: int, breathe: Breathe = carry_on) -> Project | None:
        return self.given


def preview(draft: Draft, index: int, folder: Path, last: Preview, breathe: Breathe) -> Preview:
    """A mistake leaves out what depends on it. Saving names it."""
    origin, task, found = draft.origin(index), draft.tasks[index], Preview()
    with suppress(InputError):
        if origin is not None:
            owner = draft.tasks[origin]
            source = folder, owner.project, owner.keeps_weights, owner.values.get("start")
            start = last.start if source == last.source else _start(owner, folder, breathe)
            found, task = Preview(start, source=source), task.changed(start=_UNSAVED)
        if file := task.marking_file:
            task, folder = task.changed(data=file.name), file.parent
        contents = _alone(task.changed(start_may_meet=None), folder).contents
        (key,) = keys_of(_Started(contents, folder, folder, FILE, "", given=found.start), breathe)
        found = replace(
            found, exposure=key.exposure, solved=SOLVED if is_solved(key, breathe) else ""
        )
    with suppress(InputError):
        if found.start:
            found = replace(
                found, is_personal=_whole(draft, folder).is_personal(index, found.start)
            )
    return found


def _whole(draft: Draft, folder: Path) -> Assignment:
    tasks = tuple(each.changed(start=_UNSAVED) if each.project else each for each in draft.tasks)
    table = plain_keys(tomllib.loads(replace(draft, tasks=tasks).text))
    return Assignment(contents_of({"title": ""} | table), folder, folder, FILE, "")


def _start(task: DraftTask, folder: Path, breathe: Breathe) -> Project | None:
    if task.project:
        return start_of(task.project, task.keeps_weights)
    return _alone(task.changed(points=None), folder).start(0, breathe)


def _alone(task: DraftTask, folder: Path) -> Assignment:
    """Without its questions, which may be half typed."""
    contents = contents_of({"title": "", "task": [task.values]})
    return Assignment(contents, folder, folder, FILE, "")
