"""The students' copy of an assignment. It is written anew, so nothing gets in unasked."""

import io
import zipfile
from collections.abc import Callable
from pathlib import Path

import msgspec
import tomli_w
from msgspec.structs import replace

from nnviz.course.assignment import Assignment
from nnviz.course.marking.keys import Key, keys_of
from nnviz.course.questions import for_students
from nnviz.course.records import FILE, Task
from nnviz.course.secrecy import is_scored, named_set
from nnviz.course.starts import file_named
from nnviz.data.contents import outer
from nnviz.document import storage
from nnviz.engine.trainer import Breathe, carry_on
from nnviz.errors import InputError


def handout(
    assignment: Assignment,
    breathe: Breathe = carry_on,
    warn: Callable[[str], None] = lambda sentence: None,
) -> bytes:
    """`warn` is told of marking points that can't be hidden.

    A lesson keeps its answers, with which it replies to a student's guesses.
    """
    contents, buffer = assignment.contents, io.BytesIO()
    keys = keys_of(assignment, breathe)
    for index, key in enumerate(keys):
        with assignment.placing("task", index, "require"):
            if is_solved(key, breathe):
                raise InputError(
                    "The start already meets all the conditions, so students would get the "
                    "solution. Start untrained, ask for more, or add start_may_meet = true to the "
                    "task."
                )
        if key.exposure:
            warn(f"{key.task.name}: {key.exposure}")
    tasks = list(contents.task)
    if assignment.points:
        tasks = [_stripped(assignment, index, key) for index, key in enumerate(keys)]
        contents = replace(contents, handout=True, version=assignment.version)
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        if all(key.given is key.start for key in keys):
            for file in _given_files(assignment):
                breathe()
                archive.writestr(file.relative_to(assignment.folder).as_posix(), file.read_bytes())
        else:  # Any of the teacher's files may hold the hidden points, so none is passed on.
            for index, key in enumerate(keys):
                if key.given and file_named(key.task.start):
                    breathe()
                    name = key.task.name + storage.SUFFIX
                    archive.writestr(name, storage.packed(key.given))
                    tasks[index] = replace(tasks[index], start=name)
        contents = replace(contents, task=tuple(tasks))
        archive.writestr(FILE, tomli_w.dumps(msgspec.to_builtins(contents), multiline_strings=True))
    return buffer.getvalue()


def is_solved(key: Key, breathe: Breathe) -> bool:
    """Whether the start solves its task unasked, on the marking points or those students see."""
    task, start = key.task, key.given
    if task.start_may_meet or not (start and task.points and key.conditions):
        return False
    sets = dict.fromkeys([start.data, key.data_for(start)])
    situations = (key.situation(start, start, frozenset(), data, breathe) for data in sets)
    return any(all(each.judge(now).is_met for each in key.conditions) for now in situations)


def _stripped(assignment: Assignment, index: int, key: Key) -> Task:
    task = key.task
    # An answer can be the reason for a shared start, and answers are left out.
    is_shared = task.start and key.start and not assignment.is_personal(index, key.start)
    return replace(
        task,
        personal=False if is_shared else task.personal,
        data=named_set(task) if key.exposure else None,
        unseen=task.unseen or (not key.exposure and (is_scored(task) or task.data is not None)),
        result="" if task.question else task.result,
        question=tuple(map(for_students, task.question)),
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
        raise InputError(
            f"{path} is one of the input files, and would be overwritten. Choose another name."
        )
