"""The review that a marks window shows. Each decision is saved without a question."""

from functools import partial

from PySide6.QtCore import QObject, Signal

from nnviz.course.marking.results import StudentMarks
from nnviz.course.marking.review import Review
from nnviz.course.marking.review_file import ReviewFile
from nnviz.gui.state.autosave import Autosave


class Reviewing(QObject):
    changed = Signal(int)
    """The student's index."""
    gathering = Signal()
    """The last moment to pass on what has been typed."""

    def __init__(self, review: Review, file: ReviewFile, autosave: Autosave) -> None:
        super().__init__()
        self.review, self._file, self._autosave = review, file, autosave
        autosave.gathering.connect(self.gathering)

    @property
    def students(self) -> list[StudentMarks]:
        return self.review.students

    def gathered(self) -> tuple[StudentMarks, ...]:
        """With all that has been typed by now, and unchanged by what is typed later."""
        self.gathering.emit()
        return tuple(self.students)

    def give(self, student: int, task: int, question: int, points: float | None) -> None:
        self.review.give(student, task, question, points)
        self._keep(student)

    def comment(self, student: int, text: str) -> None:
        self.review.comment(student, text)
        self._keep(student)

    def _keep(self, student: int) -> None:
        self._autosave.keep(self._file.spare, partial(self._file.add, self.review.decisions))
        self.changed.emit(student)
