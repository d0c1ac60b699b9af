"""Adds a task to an assignment's folder. What the file already holds stays as it was written."""

from contextlib import suppress
from pathlib import Path

import msgspec
import tomli_w
from msgspec.structs import replace

from nnviz.course.marking.keys import keys_of
from nnviz.course.places import Mistake
from nnviz.course.reading import check_name, from_text, is_assignment, read_assignment
from nnviz.course.records import FILE, Task
from nnviz.data.archives import MAX_UNPACKED_BYTES
from nnviz.data.text_files import read_bytes
from nnviz.document import storage
from nnviz.document.project import Project
from nnviz.engine.trainer import Breathe
from nnviz.errors import InputError


def add_task(
    folder: Path,
    task: Task,
    start: Project,
    unseen: Path | None,
    breathe: Breathe,
    last_chance: Breathe,
) -> None:
    """Nothing is left behind if the task is refused."""
    if folder.is_file():
        raise InputError(f"{folder} is a file. Choose the assignment's folder.")
    old = read_assignment(folder) if is_assignment(folder) else None
    check_name(task.name, [each.name for each in old.tasks] if old else [])
    task = replace(task, start=task.name + storage.SUFFIX)
    files = {folder / f"{task.name}{storage.SUFFIX}": storage.packed(start)}
    if unseen:
        task = replace(task, data=f"{task.name}-unseen{''.join(unseen.suffixes[-1:])}")
        files[folder / str(task.data)] = read_bytes(unseen, MAX_UNPACKED_BYTES)
    if taken := [path for path in files if path.exists()]:
        raise InputError(f"{taken[0]} is there already. Give the task another name.")
    head = old.text if old else tomli_w.dumps({"title": folder.name})
    text = f"{head.rstrip()}\n\n{task_text(task)}"
    try:
        with suppress(OSError):  # Writing then names the reason.
            folder.mkdir(parents=True, exist_ok=True)
        for path, contents in files.items():
            storage.write(path, contents)
        keys_of(from_text(text, folder, folder, FILE), breathe)
        storage.write(Path(old.file) if old else folder / FILE, text.encode(), last_chance)
    except BaseException as error:
        for path in files:
            path.unlink(missing_ok=True)
        mistake = error.__cause__
        if isinstance(mistake, Mistake) and mistake.keys[1:2] == (len(old.tasks) if old else 0,):
            raise InputError(str(mistake)) from error  # Its line was never written.
        raise


def task_text(task: Task) -> str:
    """As a teacher would type it, to be edited further."""
    table = msgspec.to_builtins(task)
    questions = table.pop("question", ())
    blocks = [("task", table), *(("task.question", question) for question in questions)]
    return "\n".join(
        f"[[{name}]]\n" + "".join(f"{key} = {_inline(value)}\n" for key, value in block.items())
        for name, block in blocks
    )


def _inline(value: object) -> str:
    if isinstance(value, dict):
        return f"{{ {', '.join(f'{key} = {_inline(each)}' for key, each in value.items())} }}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_inline, value))}]"
    whole = int(value) if isinstance(value, float) and value % 1 == 0 and value < 1e15 else value
    return tomli_w.dumps({"_": whole}, multiline_strings=True).removeprefix("_ = ").rstrip("\n")
