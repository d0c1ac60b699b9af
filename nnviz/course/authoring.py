"""An assignment while it is being written. Each edit gives a new draft, and touches no file."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path
from typing import Any, Self

from nnviz.course.blocks import HEAD, QUESTION, TASK, Block, cut, joined
from nnviz.course.reading import fit_name
from nnviz.document.layer_text import layers_text
from nnviz.document.project import Project
from nnviz.errors import InputError, listing

_NO_HEAD = Block(HEAD, "")


@dataclass(frozen=True)
class DraftTask:
    block: Block
    questions: tuple[Block, ...] = ()
    project: Project | None = None
    """What its start is made of, until that has a file."""
    keeps_weights: bool = False
    marking_file: Path | None = None
    """Points to mark on, until they are copied into the folder."""
    is_new: bool = False

    @property
    def values(self) -> dict[str, Any]:
        return self.block.values

    @property
    def name(self) -> str:
        return str(self.values.get("name", ""))

    @property
    def has_start(self) -> bool:
        return bool(self.project or self.values.get("start"))

    @property
    def start_words(self) -> str:
        start = self.values.get("start")
        if self.project:
            layers = layers_text(self.project.architecture.layers[:-1])
            name = self.project.title or self.project.data.name
            return f"{name}, with the hidden layers {layers.replace(',', ', ')}"
        if isinstance(start, dict):
            return f"{start['data']}, with the hidden layers {start.get('hidden', 'none')}"
        return start or "None: it continues from the previous task"

    def says(self, key: str) -> bool:
        return str(self.values.get(key)).lower() in ("true", "1")

    def changed(self, **changes: Any) -> Self:
        return replace(self, block=self.block.changed(**changes))

    def starting_from(self, project: Project) -> Self:
        task = self.changed(start=None, personal=None, drawn_as=None)
        return replace(task, project=project, keeps_weights=False)

    def with_start_of(self, other: "DraftTask") -> Self:
        task = self.changed(**{key: other.values.get(key) for key in ("start", "personal")})
        task = task.changed(drawn_as=other.values.get("drawn_as") or other.block.id or None)
        return replace(task, project=other.project, keeps_weights=other.keeps_weights)


@dataclass(frozen=True)
class Draft:
    head: Block = _NO_HEAD
    tasks: tuple[DraftTask, ...] = ()

    @classmethod
    def of(cls, text: str) -> Self:
        head, *blocks = cut(text)
        tasks: list[DraftTask] = []
        for block in blocks:
            if block.path == QUESTION:
                earlier = tasks[-1].questions
                own = replace(block, id=str(block.values.get("id") or len(earlier) + 1))
                tasks[-1] = replace(tasks[-1], questions=(*earlier, own))
            else:
                id = block.values.get("id") or block.values.get("name") or f"step {len(tasks) + 1}"
                tasks.append(DraftTask(replace(block, id=str(id))))
        return cls(head, tuple(tasks))

    @property
    def text(self) -> str:
        return joined([self.head, *(b for t in self.tasks for b in (t.block, *t.questions))])

    @property
    def title(self) -> str:
        return str(self.head.values.get("title", ""))

    def titled(self, title: str) -> Self:
        return replace(self, head=self.head.changed(title=title))

    def name_of(self, index: int) -> str:
        return self.tasks[index].name or f"step {index + 1}"

    def origin(self, index: int) -> int | None:
        """The task whose start this one goes on with."""
        return max((i for i in range(index + 1) if self.tasks[i].has_start), default=None)

    def with_task(self, index: int, task: DraftTask) -> Self:
        return replace(self, tasks=(*self.tasks[:index], task, *self.tasks[index + 1 :]))

    def adding(self, task: DraftTask) -> Self:
        taken = {each.name.casefold() for each in self.tasks}
        name = next(each for each in numbered(task.name) if each.casefold() not in taken)
        block = replace(task.block.changed(name=name), id="")
        return replace(self, tasks=(*self.tasks, replace(task, block=block)))

    def arranged(self, order: Sequence[int]) -> tuple[Self, str]:
        """With these tasks in this order, each with the start it had; and what to tell of that."""
        tasks, parted, last = [], [], None
        for index in order:
            task, origin = self.tasks[index], self.origin(index)
            if not task.has_start and origin != last:
                if origin is None:
                    raise InputError(
                        f"“{self.name_of(index)}” has no start, so it would continue from a "
                        "different task. Give it a start first."
                    )
                task = task.with_start_of(self.tasks[origin])
                parted.append(f"“{self.name_of(index)}” from the start of “{self.name_of(origin)}”")
            tasks.append(task)
            last = origin
        note = "A task that continued from an earlier one now has its own start: {}."
        return replace(self, tasks=tuple(tasks)), note.format(
            listing(parted, "and")
        ) if parted else ""


def new_task(project: Project, separate: bool) -> DraftTask:
    name = fit_name(project.title or Path(project.data.name).stem)
    block = Block.of(TASK, name=name, points=1, notation="separate" if separate else None)
    return DraftTask(block, is_new=True).starting_from(project)


def numbered(name: str) -> Iterator[str]:
    yield name
    yield from (f"{name} {number}" for number in count(2))
