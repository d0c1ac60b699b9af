"""The marks of one student, task by task and part by part."""

from dataclasses import dataclass

from nnviz.course.marking.submissions import Submission


@dataclass(frozen=True)
class PartMark:
    """A task's conditions together, or one of its questions."""

    share: float
    """Of this part's points, from 0 to 1."""
    feedback: str


@dataclass(frozen=True)
class TaskMark:
    name: str
    score: float
    max_score: float
    feedback: str
    has_network: bool = False


@dataclass(frozen=True, eq=False)
class StudentMarks:
    submission: Submission
    student_id: str
    """As the student typed it."""
    tasks: tuple[TaskMark, ...]
    remarks: tuple[str, ...] = ()
    """What the teacher should look into, in sentences. The student isn't shown them."""
    same_as: tuple[Submission, ...] = ()
    same_id_as: tuple[Submission, ...] = ()
    comment: str = ""
    """The teacher's, for the student."""
    unread: int = 0
    """How many written answers count 0 because the teacher has not yet given them points."""

    @property
    def score(self) -> float:
        return round(sum(task.score for task in self.tasks), 2)

    @property
    def max_score(self) -> float:
        return sum(task.max_score for task in self.tasks)
