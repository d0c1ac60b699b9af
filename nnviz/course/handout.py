"""The students' copy of an assignment. It is written anew, so nothing gets in unasked."""

import io
import zipfile
from pathlib import Path

import msgspec
import tomli_w
from msgspec.structs import replace

from nnviz.course.assignment import Assignment
from nnviz.course.marking.keys import keys_of
from nnviz.course.records import FILE, Task
from nnviz.course.starts import file_named
from nnviz.data.contents import outer
from nnviz.document.project import Project
from nnviz.engine.trainer import Breathe, carry_on
from nnviz.errors import InputError


def handout(assignment: Assignment, breathe: Breathe = carry_on) -> bytes:
    """A lesson keeps its answers, with which it replies to a student's guesses."""
    contents, buffer = assignment.contents, io.BytesIO()
    keys = keys_of(assignment, breathe)  # Finds mistakes that show only once the files are read.
    if assignment.points:
        tasks = tuple(_stripped(_settled(assignment, i, key.start)) for i, key in enumerate(keys))
        contents = replace(contents, task=tasks, handout=True, version=assignment.version)
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        table = msgspec.to_builtins(contents)
        archive.writestr(FILE, tomli_w.dumps(table, multiline_strings=True))
        for file in _given_files(assignment):
            breathe()
            archive.writestr(file.relative_to(assignment.folder).as_posix(), file.read_bytes())
    return buffer.getvalue()


def _settled(assignment: Assignment, index: int, start: Project | None) -> Task:
    """An answer can be the reason for a shared start, and answers are left out."""
    task = assignment.tasks[index]
    is_shared = task.start and start and not assignment.is_personal(index, start)
    return replace(task, personal=False) if is_shared else task


def _stripped(task: Task) -> Task:
    return replace(
        task,
        data=None,
        unseen=task.unseen or task.data is not None,
        result="" if task.question else task.result,
        question=tuple(replace(question, answer=None) for question in task.question),
    )


def _given_files(assignment: Assignment) -> list[Path]:
    names = filter(None, (file_named(task.start) for task in assignment.tasks))
    paths = {outer(path) or path for path in map(assignment.path, names)}
    for folder in [path for path in paths if path.is_dir()]:
        paths.update(folder.rglob("*"))
    return sorted(path for path in paths if path.is_file())


def check_place(assignment: Assignment, path: Path, *others: Path) -> None:
    """Refuse to write over the assignment, one of its files, or another input."""
    own = [assignment.source, *others, *_given_files(assignment), *assignment.folder.glob("*.toml")]
    own += [assignment.folder / task.data for task in assignment.tasks if task.data]
    if path.exists() and any(
        e.exists() and path.samefile(e) for e in filter(None, map(outer, own))
    ):
        raise InputError(f"{path} is one of the files that are read. Choose another name.")
