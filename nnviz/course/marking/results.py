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
class WrittenAnswer:
    number: int
    """Of its question, from 1."""
    ask: str
    text: str
    max_points: float
    points: float | None = None
    """As the teacher gave them."""
    earlier: float | None = None
    """What the teacher gave for an answer that has changed since. It doesn't count."""

    @property
    def is_unread(self) -> bool:
        return self.points is None and (bool(self.text) or self.earlier is not None)


@dataclass(frozen=True)
class TaskMark:
    name: str
    score: float
    max_score: float
    feedback: str
    has_network: bool = False
    computed: float = 0
    """The points that nnviz gives by itself, not rounded."""
    work: str = ""
    """A digest of the network and the answers."""
    written: tuple[WrittenAnswer, ...] = ()
    changed_from: float | None = None
    """What the score would be, if the teacher has changed it."""
    earlier: float | None = None
    """The teacher's mark for work that has changed since. It doesn't count."""

    @property
    def unread(self) -> list[WrittenAnswer]:
        """A changed mark stands for the whole task, so its answers need no points."""
        return [each for each in self.written if each.is_unread and self.changed_from is None]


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
    earlier_comment: str = ""
    """A comment on a hand-in that has changed since. The student isn't shown it."""
    unread: int = 0
    """How many written answers count 0 because the teacher has not yet given them points."""

    @property
    def score(self) -> float:
        return round(sum(task.score for task in self.tasks), 2)

    @property
    def max_score(self) -> float:
        return sum(task.max_score for task in self.tasks)
