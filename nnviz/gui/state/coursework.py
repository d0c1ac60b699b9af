"""A student's work on one assignment, kept in a folder between runs of the program."""

import hashlib
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QLockFile

from nnviz.course.assignment import Assignment
from nnviz.course.hand_in import ANSWERS, Answers, read_answers
from nnviz.course.records import Task
from nnviz.course.starts import plain_id
from nnviz.document import storage
from nnviz.document.project import Project
from nnviz.errors import InputError
from nnviz.gui.state.autosave import Autosave, lock_of, state_folder


def folder_of(assignment: Assignment, student: str = "") -> Path:
    """It is named after the task that came first when the work began, which may since have gone."""
    keys = [*(task.key for task in assignment.tasks), *assignment.contents.deleted]
    folders = [_folder(assignment.first_title, key, plain_id(student)) for key in keys]
    return next((each for each in folders if (each / ANSWERS).exists()), folders[0])


def _folder(*names: str) -> Path:
    return state_folder("assignments") / hashlib.sha256("\n".join(names).encode()).hexdigest()[:16]


def asks_for_id(assignment: Assignment) -> bool:
    """Work that was begun without an ID goes on without one, also on a corrected handout."""
    is_begun = (folder_of(assignment) / ANSWERS).exists()
    return assignment.needs_id(1 if is_begun else assignment.version)


class Coursework:
    """One window has it at a time. Two would write over each other, and hand in half each."""

    def __init__(self, autosave: Autosave, assignment: Assignment, student: str) -> None:
        self._autosave, self._folder = autosave, folder_of(assignment, student)
        self._lock = lock_of(self._folder)
        if not self._lock.tryLock(0) and self._lock.error() == QLockFile.LockError.LockFailedError:
            raise InputError(
                f"“{assignment.title}” is open in another nnviz window. Keep working there, or "
                "close it there first."
            )
        self.answers = Answers(student, version=assignment.version)
        with suppress(OSError, InputError):
            self.answers = read_answers((self._folder / ANSWERS).read_bytes())
        self._latest: dict[str, Project] = {}

    @property
    def is_written(self) -> bool:
        return all(path.parent != self._folder for path in self._autosave.unwritten)

    def has(self, task: Task) -> bool:
        return task.key in self._latest or self._path(task).exists()

    def project(self, task: Task) -> Project | None:
        if task.key in self._latest or not self.has(task):
            return self._latest.get(task.key)
        return storage.read(self._path(task))

    def keep(self, task: Task, project: Project) -> None:
        if self._latest.get(task.key) is not project:
            self._latest[task.key] = project
            self._autosave.keep(self._path(task), project)

    def keep_answers(self) -> None:
        self._autosave.keep(self._folder / ANSWERS, self.answers.encoded())

    def release(self) -> None:
        self._lock.unlock()

    def _path(self, task: Task) -> Path:
        return self._folder / f"{task.key}{storage.SUFFIX}"
