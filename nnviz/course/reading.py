"""Reads an assignment from its folder, its zip or its `assignment.toml`, and checks it."""

import re
import zipfile
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec
from msgspec.structs import replace

from nnviz.course import questions, starts, syntax
from nnviz.course.assignment import Assignment
from nnviz.course.places import Mistake, at, explained, placing, plain_keys, unknown
from nnviz.course.records import FILE, Contents, Quantity, Recipe, Task
from nnviz.course.situation import design_of
from nnviz.course.tables import TABLES
from nnviz.data.archives import unpack
from nnviz.data.contents import outer
from nnviz.data.sources import NAMES
from nnviz.data.text_files import decoded, read_bytes
from nnviz.document.examples import EXAMPLES
from nnviz.document.layer_text import read_layers
from nnviz.document.storage import DAMAGE
from nnviz.errors import InputError, look_up

SUFFIX = ".nnlesson"
MAX_TEXT_BYTES = 2**20
_UNFIT = re.compile(r'[\x00-\x1f<>:"/\\|?*]|^[. ]|[. ]$|^(con|prn|aux|nul|com\d|lpt\d)$', re.I)
"""In the name of a file, on some system."""


def is_assignment(path: Path) -> bool:
    with suppress(OSError, *DAMAGE):
        if path.is_dir():
            return any(_is_the_file(each.name) for each in path.iterdir())
        with zipfile.ZipFile(path) as archive:
            return any(_is_the_file(Path(name).name) for name in archive.namelist())
    return path.suffix.lower() in (SUFFIX, ".toml") or _is_the_file(path.name)


def _is_the_file(name: str) -> bool:
    return name.lower() in (FILE, f"{FILE}.txt")  # Notepad adds that.


def read_assignment(path: Path) -> Assignment:
    if path.suffix.lower() == ".toml" or _is_the_file(path.name):
        return _read(path, path, str(path))
    if path.is_dir():
        file = _file_in(path, path, "*")
        return _read(path, file, str(file))
    keeper = TemporaryDirectory(prefix="nnviz-")
    unpack(path, Path(keeper.name))
    return _read(path, _file_in(Path(keeper.name), path, "**/*"), f"{FILE} in {path}", keeper)


def _file_in(folder: Path, source: Path, pattern: str) -> Path:
    found = [each for each in folder.glob(pattern) if _is_the_file(each.name)]
    if not found:
        raise InputError(f"{source} holds no {FILE}.")
    return min(found, key=lambda each: (len(each.parts), each.name))


def _read(source: Path, path: Path, file: str, keeper: object = None) -> Assignment:
    text = decoded(read_bytes(path, MAX_TEXT_BYTES)).text
    if text is None:
        raise InputError(f"{file} is not a text file. Save it as plain text, in UTF-8.")
    return from_text(text, source, path.parent, file, keeper)


def from_text(
    text: str, source: Path, folder: Path, file: str, keeper: object = None
) -> Assignment:
    text = re.sub("\r\n?", "\n", text)
    table = plain_keys(syntax.parsed(text, file))
    with placing(file, text):
        contents = contents_of(table)
    assignment = Assignment(contents, source, folder, file, text, keeper)
    for index in range(len(contents.task)):
        with assignment.placing("task", index):
            _check(assignment, index)
    return assignment


def contents_of(table: dict[str, object]) -> Contents:
    try:
        contents = msgspec.convert(table, Contents, strict=False)
    except msgspec.ValidationError as error:
        raise explained(error) from error
    tasks = []
    for index, task in enumerate(contents.task):
        if task.points and not task.name:
            raise Mistake("A task with points needs a name, for its file.", "task", index)
        checked = []
        for number, question in enumerate(task.question):
            with at("task", index, "question", number):
                checked.append(questions.checked(question))
        if isinstance(task.start, str) and task.start.lower() == "blank":
            task = replace(task, start="homework")  # Its name in the files of release 0.2.
        tasks.append(replace(task, name=task.name or f"step {index + 1}", question=tuple(checked)))
    return replace(contents, task=tuple(tasks))


def _check(assignment: Assignment, index: int) -> None:
    task = assignment.tasks[index]
    check_name(task.name, [each.name for each in assignment.tasks[:index]])
    check_name(task.key, [each.key for each in assignment.tasks[:index]], "id")
    if len({task.question_key(n + 1) for n in range(len(task.question))}) < len(task.question):
        raise Mistake(
            "Two of its questions have the same id. Give the new one another.", "question"
        )
    with at("require"):
        is_scored = any(each.term.about == "scores" for each in assignment.conditions(index))
    with at("start"):
        if name := starts.file_named(task.start):
            assignment.path(name)
        if isinstance(task.start, Recipe):
            read_layers(task.start.hidden)
            if task.start.example is not None:
                with at("from"):
                    look_up(EXAMPLES, task.start.example.strip().lower(), "example")
    with at("data"):
        _check_unseen(assignment, task)
    with at("experiment"):
        design_of(task)
    with at("rival"):
        read_layers(task.rival)
    if task.table and task.table not in TABLES:
        raise Mistake(unknown(task.table, TABLES, "table"), "table")
    if task.personal and not task.start:
        raise Mistake("A personal task needs a start of its own.", "personal")
    if task.by_hand and not (task.points and task.question):
        raise Mistake("A by-hand task needs points and a question.", "by_hand")
    if task.by_hand and (task.require or task.table):
        reason = "A by-hand task hides its network, so it can't have conditions or a table."
        raise Mistake(reason, "by_hand")
    if index and not task.start and bool(task.by_hand) != bool(assignment.tasks[index - 1].by_hand):
        raise Mistake(
            "This task continues with the previous task's network, but only one of the two is by "
            "hand. The other would show the hidden numbers. Give this task its own start."
        )
    if assignment.origin(index) is None:
        if task.by_hand:
            raise Mistake("A by-hand task needs a start.", "by_hand")
        if any(isinstance(question.answer, Quantity) for question in task.question):
            raise Mistake("An answer that is computed from the network needs a start.", "question")
        if task.points and is_scored and not (task.data or task.unseen):
            raise Mistake(
                "A condition on a score needs a start or data to measure it on.", "require"
            )
    if task.points and not (task.require or task.question):
        raise Mistake("A task with points needs a condition or a question.", "points")
    for number, question in enumerate(task.question):
        is_open = question.answer is None and not question.written
        if task.points and is_open and not assignment.contents.handout:
            raise Mistake("A question with points needs an answer.", "question", number)


def fit_name(text: str) -> str:
    """As much of it as can be the name of a file."""
    return _UNFIT.sub("", text[:60].strip(". ")).strip(". ") or "task"


def check_name(name: str, taken: list[str], key: str = "name") -> None:
    if _UNFIT.search(name) or not 0 < len(name) <= 80:
        raise Mistake(f"“{name}” can't be the name of a file. Use letters and digits.", key)
    if name.casefold() in map(str.casefold, taken):
        raise Mistake(f"Another task is called “{name}” too.", key)


def _check_unseen(assignment: Assignment, task: Task) -> None:
    if task.data is None or task.data.lower() in NAMES:
        return
    unseen = assignment.path(task.data)
    for name in filter(None, (starts.file_named(each.start) for each in assignment.tasks)):
        try:
            given = assignment.path(name)
        except InputError:
            continue  # That is reported at its own place.
        if unseen.is_relative_to(outer(given) or given) or given.is_relative_to(unseen):
            raise InputError(f"{task.data} is part of a start, so students would see it.")
