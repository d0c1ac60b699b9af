"""Opens an assignment's folder to edit it, and saves it again. No file of it is ever removed."""

from collections.abc import Container
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from nnviz.course.authoring import Draft, numbered
from nnviz.course.first_weights import start_of
from nnviz.course.handout import is_solved
from nnviz.course.lasting import with_ids
from nnviz.course.marking.keys import keys_of
from nnviz.course.places import Mistake
from nnviz.course.previews import SOLVED
from nnviz.course.reading import (
    MAX_TEXT_BYTES,
    check_name,
    fit_name,
    from_text,
    is_assignment,
    read_assignment,
)
from nnviz.course.records import FILE
from nnviz.data.archives import MAX_UNPACKED_BYTES
from nnviz.data.text_files import read_bytes
from nnviz.document import storage
from nnviz.engine.trainer import Breathe, carry_on
from nnviz.errors import InputError

HANDOUT = "{} is a handout, which has no answers. Open the folder that it was made from."


@dataclass(frozen=True)
class Saved:
    file: Path
    contents: bytes = b""
    """As they were read or written, to notice a change by another program."""
    draft: Draft = field(default_factory=Draft)


def open_draft(path: Path) -> Saved:
    assignment = read_assignment(path)
    if assignment.contents.handout:
        raise InputError(HANDOUT.format(path.name))
    if assignment.keeper:
        raise InputError(f"{path.name} is a zip, so it can't be edited. Open its folder instead.")
    file = Path(assignment.file).absolute()
    return Saved(file, read_bytes(file, MAX_TEXT_BYTES), Draft.of(assignment.text))


def new_place(folder: Path, title: str) -> Saved:
    """In a folder that holds other things, the assignment gets a folder of its own."""
    with suppress(OSError):  # Saving then names the reason.
        if not is_assignment(folder) and any(folder.glob("[!.]*")):
            folder /= fit_name(title or "Assignment")
    if is_assignment(folder):
        raise InputError(
            f"{folder} holds an assignment already. Open it, or choose another folder."
        )
    return Saved(folder / FILE)


def save_draft(
    draft: Draft, old: Saved, breathe: Breathe = carry_on, last_chance: Breathe = carry_on
) -> Saved:
    """Nothing is left behind if it is refused. A `Mistake` names the task that it is in.

    If another program has changed the file, that stays, and the draft gets a file beside it.
    """
    folder = old.file.parent
    _check(draft)
    draft, files = _with_files(draft.titled(draft.title or folder.name), folder)
    draft = with_ids(draft, old.draft)
    contents = draft.text.replace("\n", "\r\n" if b"\r\n" in old.contents else "\n").encode()
    try:
        with suppress(OSError):  # Writing then names the reason.
            folder.mkdir(parents=True, exist_ok=True)
        for path, each in files.items():
            storage.write(path, each)
        for index, key in enumerate(keys_of(from_text(draft.text, folder, folder, FILE), breathe)):
            if is_solved(key, breathe):
                raise Mistake(SOLVED, "task", index)
        file = old.file
        if file.exists() and read_bytes(file, MAX_TEXT_BYTES) != old.contents:
            file = _free(folder, "assignment", ".toml")
        storage.write(file, contents, last_chance)
    except BaseException as error:
        for path in files:
            with suppress(OSError):
                path.unlink()
        if isinstance(mistake := error.__cause__, Mistake):  # Its line was never written.
            raise Mistake(str(mistake), *mistake.keys) from error
        raise
    return Saved(file, contents, Draft.of(draft.text))


def _check(draft: Draft) -> None:
    for index, task in enumerate(draft.tasks):
        try:
            check_name(draft.name_of(index), [])
        except Mistake as mistake:
            raise Mistake(str(mistake), "task", index) from mistake
        for number, question in enumerate(task.questions):
            if not question.values.get("ask"):
                raise Mistake("Type the question, or remove it.", "task", index, "question", number)


def _with_files(draft: Draft, folder: Path) -> tuple[Draft, dict[Path, bytes]]:
    files: dict[Path, bytes] = {}
    for index, task in enumerate(draft.tasks):
        if task.project:
            path = _free(folder, draft.name_of(index), storage.SUFFIX, files)
            files[path] = storage.packed(start_of(task.project, task.keeps_weights))
            task = task.changed(start=path.name)
        if source := task.marking_file:
            path = _free(folder, f"{draft.name_of(index)}-unseen", source.suffix, files)
            files[path] = read_bytes(source, MAX_UNPACKED_BYTES)
            task = task.changed(data=path.name)
        draft = draft.with_task(index, replace(task, project=None, marking_file=None))
    return draft, files


def _free(folder: Path, stem: str, suffix: str, planned: Container[Path] = ()) -> Path:
    taken = {each.name.casefold() for each in folder.glob("*")}
    paths = (folder / f"{name}{suffix}" for name in numbered(stem))
    return next(p for p in paths if p.name.casefold() not in taken and p not in planned)
