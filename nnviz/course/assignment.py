"""An assignment or a lesson that has been read and checked."""

from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from unicodedata import normalize

from nnviz.course import starts
from nnviz.course.conditions import Condition, read_conditions
from nnviz.course.places import placing
from nnviz.course.records import Contents, Task
from nnviz.data.contents import outer
from nnviz.document.project import Project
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

    def start(self, index: int, breathe: Breathe = carry_on) -> Project | None:
        if (origin := self.origin(index)) is None:
            return None
        start = self.tasks[origin].start
        assert start
        with self.placing("task", origin, "start"):
            name = starts.file_named(start)
            return starts.make(start, self.path(name) if name else None, breathe)

    def own_start(self, index: int, start: Project | None, student: str) -> Project | None:
        """What one student gets of that start."""
        task = self.tasks[self.origin(index) or 0]
        return starts.personal(start, task.name, student) if start and task.personal else start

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
                raise InputError(f"The assignment's folder has no {name}.")
            path = alike[0]
        return path

    def placing(self, *keys: str | int) -> AbstractContextManager[None]:
        return placing(self.file, self.text, *keys)


def _plain(name: str) -> str:
    return normalize("NFC", name).casefold()
