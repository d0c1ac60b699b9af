"""An assignment or a lesson that has been read and checked."""

from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from pathlib import Path, PureWindowsPath
from unicodedata import normalize

from msgspec import structs

from nnviz.course import starts
from nnviz.course.conditions import Condition, read_conditions
from nnviz.course.hand_in import VERSION
from nnviz.course.places import placing
from nnviz.course.records import Contents, Recipe, Task
from nnviz.data.contents import outer
from nnviz.document.project import Project
from nnviz.document.starting_weights import is_as_drawn
from nnviz.engine.trainer import Breathe, carry_on
from nnviz.errors import InputError


@dataclass(frozen=True, eq=False)
class Assignment:
    contents: Contents
    source: Path
    """The folder, zip or file that was opened."""
    folder: Path
    file: str
    """What messages call it."""
    text: str
    keeper: object = None
    """Owns the folder, where that was unpacked from a zip."""

    @property
    def title(self) -> str:
        return self.contents.title

    @property
    def first_title(self) -> str:
        """What work on it is kept under."""
        first, corrected = self.contents.retitled or (self.title, self.title)
        return first if corrected == self.title else self.title

    @property
    def tasks(self) -> tuple[Task, ...]:
        return self.contents.task

    @property
    def points(self) -> float:
        return sum(task.points for task in self.tasks)

    def conditions(self, index: int) -> list[Condition]:
        return list(read_conditions(self.tasks[index].require))

    def is_fixed(self, index: int) -> bool:
        own = self.tasks[index].fixed
        return self.contents.fixed if own is None else own

    def origin(self, index: int) -> int | None:
        """The task whose start this one goes on with."""
        return max((i for i in range(index + 1) if self.tasks[i].start), default=None)

    def starts_as_trained_in(self, index: int, earlier: int) -> bool:
        """Whether its start is what a student gets who does no more than train in that task."""
        start, task = self.tasks[index].start, self.tasks[earlier]
        if not (isinstance(start, Recipe) and start.trained and self.is_fixed(earlier)):
            return False
        is_plain = task.require == {"did": "train"} and not (self.points or task.personal)
        return is_plain and task.start == structs.replace(start, trained=False)

    def sharing(self, index: int) -> list[int]:
        """The tasks that have this one's start, wherever they have been moved."""
        return [i for i in range(len(self.tasks)) if self._drawn_as(i) == self._drawn_as(index)]

    def _drawn_as(self, index: int) -> str | None:
        if (origin := self.origin(index)) is None:
            return None
        return self.tasks[origin].drawn_as or self.tasks[origin].key

    def start(self, index: int, breathe: Breathe = carry_on) -> Project | None:
        if (origin := self.origin(index)) is None:
            return None
        start = self.tasks[origin].start
        assert start
        with self.placing("task", origin, "start"):
            name = starts.file_named(start)
            return starts.make(start, self.path(name) if name else None, breathe)

    @property
    def version(self) -> int:
        """That of the work which is begun on it."""
        return self.contents.version if self.contents.handout else VERSION

    def needs_id(self, version: int) -> bool:
        """Whether work of this version depends on the student's ID."""
        has_start = any(t.points and self.origin(i) is not None for i, t in enumerate(self.tasks))
        return any(task.personal for task in self.tasks) or (has_start and version > 1)

    def is_personal(self, index: int, start: Project) -> bool:
        """Unless the task says so itself: whether any other weights would serve as well."""
        origin = self.origin(index) or 0
        task = self.tasks[origin]
        if task.personal is not None:
            return task.personal
        sharing = self.sharing(index)
        answers = (question.answer for i in sharing for question in self.tasks[i].question)
        if any(isinstance(each, int | float) for each in answers):
            return False  # The teacher may have worked that number out from these weights.
        if any(map(self.is_fixed, sharing)) or not any(self.tasks[i].points for i in sharing):
            return False
        if isinstance(task.start, str) and task.start.lower() == "homework":
            return True
        is_random = start.settings.initialization != "zeros"
        return is_random and is_as_drawn(start.checkpoint, start.settings)

    def own_start(
        self, index: int, start: Project | None, student: str, version: int = VERSION
    ) -> Project | None:
        """What one student gets of that start. In version 1, only a task that asked had its own."""
        if start is None:
            return None
        task = self.tasks[self.origin(index) or 0]
        code = starts.student_code(student) if version > 1 else ""
        if task.personal or (code and self.is_personal(index, start)):
            start = starts.personal(start, task.drawn_as or task.key, student)
        return replace(start, given_to=code)

    def path(self, name: str) -> Path:
        """A file that it names. Slashes and letter case may be as another system has them."""
        written, path = PureWindowsPath(name), self.folder
        if written.anchor or ".." in written.parts or not written.parts:
            raise InputError(f"{name} must be inside the assignment's folder.")
        for done, part in enumerate(written.parts):
            if path.is_file() and outer(inner := path.joinpath(*written.parts[done:])):
                return inner
            found = sorted(path.iterdir(), key=lambda p: p.name != part) if path.is_dir() else []
            alike = [each for each in found if _plain(each.name) == _plain(part)]
            if not alike:
                raise InputError(f"The assignment's folder has no “{name}”.")
            path = alike[0]
        return path

    def placing(self, *keys: str | int) -> AbstractContextManager[None]:
        return placing(self.file, self.text, *keys)


def _plain(name: str) -> str:
    return normalize("NFC", name).casefold()
