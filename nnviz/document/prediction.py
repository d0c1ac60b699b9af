"""Answers for new cases: rows of a table, pictures, drawings and lines of text."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import compress
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import numpy as np

from nnviz.data.arrays.files import holds_arrays, holds_one
from nnviz.data.builtin import sketches
from nnviz.data.contents import is_plain_file, opened
from nnviz.data.dataset import Dataset, Progress, in_natural_order
from nnviz.data.handwriting.grouping import written_lines
from nnviz.data.handwriting.strokes import SIDE, picture_of
from nnviz.data.inputs import ASKS, Pictures, Text
from nnviz.data.pictures.folder_survey import SUFFIXES as PICTURE_SUFFIXES
from nnviz.data.split import as_values
from nnviz.data.tables.encoding import encode
from nnviz.data.tables.pixels import pictures_in
from nnviz.data.tables.table import Table
from nnviz.data.tables.writing import csv_bytes
from nnviz.data.targets import Prediction
from nnviz.document import generating
from nnviz.document.likeness import is_unlike_a_digit
from nnviz.document.project import Project
from nnviz.engine.arrays import Matrix
from nnviz.errors import InputError, counted, some

STROKE_SUFFIXES = (".jsonl", ".ndjson", ".json")
TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".data", ".tab", ".arff", ".xlsx", ".xls", ".ods")
MOST_TEXT = 2**20
Written = list[list[Matrix]]
"""Lines of digits."""
BLANK: Prediction = {"label": None, "probabilities": None}


class Answers(NamedTuple):
    names: list[str]
    predictions: list[Prediction]
    notes: Sequence[str] = ()
    table: Table | None = None


def answer_file(
    project: Project, path: Path, progress: Progress, encoding: str | None = None
) -> Answers:
    # The readers bring libraries that would slow every start, so they are imported when needed.
    if not is_plain_file(path):
        return _answer_contents(project, path, progress, encoding)
    suffix, input = path.suffix.lower(), project.data.input
    if isinstance(input, Text):
        return _answer_lines(project, input, path, progress, encoding)
    if suffix in STROKE_SUFFIXES:
        from nnviz.data.handwriting.stroke_files import read_drawings

        if not input.is_handwriting:
            raise _reads_no_digits(project.data)
        drawings, found, unlike = list(read_drawings(path)), list[Prediction](), list[int]()
        names, notes = [f"{path}:{i + 1}" for i in range(len(drawings))], list[str]()
        partial = list[str]()
        for start in range(0, len(drawings), 64):
            progress(start / len(drawings))
            written = []
            for i, strokes in enumerate(drawings[start : start + 64], start):
                lines, left_out = (_grouped if project.data.reads_digits else _whole)(strokes)
                written.append(lines)
                partial += [names[i]] if left_out else []
            found += _read(project, written)
            unlike += [start + i for i in _unlike_digits(project, written)]
        if partial:
            notes.append(f"Left out strokes too small or flat for a digit: {some(partial, 10)}.")
        return Answers(names, found, _doubts([names[i] for i in unlike]) + notes)
    if suffix in PICTURE_SUFFIXES or (isinstance(input, Pictures) and suffix not in TABLE_SUFFIXES):
        if not input.is_handwriting:
            return Answers([str(path)], _answered(project, [picture_for(project, path, str(path))]))
        from nnviz.data.pictures.pages import read_page

        page = read_page(path, str(path))
        written = [[[digit.x for digit in line] for line in page.lines]]
        notes = _doubts([str(path)] if _unlike_digits(project, written) else [])
        notes += left_out_note(str(path), len(page.left_out))
        return Answers([str(path)], _read(project, written), notes)
    from nnviz.data.tables.reading import read_table

    table = read_table(path, encoding=encoding, expected=project.data.columns, progress=progress)
    names = [f"{path}:{i + 1}" for i in range(table.rows)]
    if isinstance(input, Pictures):
        pixels, others = pictures_in(table, input)
        shown = replace(table, columns=tuple(others)) if others else None
        return Answers(names, predictions(project, as_values(pixels)), table.notes, shown)
    x, notes, _ = encode(project.data.columns, table, loosely=not input.encoding)
    return Answers(names, predictions(project, x), [*table.notes, *notes], table)


def _answer_lines(
    project: Project, input: Text, path: Path, progress: Progress, encoding: str | None
) -> Answers:
    """Each line is a beginning, which gets its next character; or a question, and its answer."""
    from nnviz.data.text_files import decoded, read_bytes

    if (text := decoded(read_bytes(path, MOST_TEXT), encoding).text) is None:
        raise InputError(f"{path} holds no text. Give a file with one beginning on each line.")
    lines = {
        f"{path}:{number}": line.strip() if input.is_lines else line
        for number, line in enumerate(text.split("\n"), 1)
        if line.strip()
    }
    if not lines:
        raise InputError(f"{path} is empty.")
    if input.has_answers:
        lines = {name: line.partition(ASKS)[0] for name, line in lines.items()}
    for name, line in lines.items():
        try:
            input.encode(line)
        except InputError as error:
            raise InputError(f"{name}: {error}") from None
    if input.has_answers:
        answers = generating.answers(project, list(lines.values()), progress)
        return Answers(list(lines), [BLANK | {"label": each} for each in answers])
    f = generating.after_each(project, list(lines.values()), progress)
    return Answers(list(lines), project.data.target.predictions(f))


def _answer_contents(
    project: Project, path: Path, progress: Progress, encoding: str | None
) -> Answers:
    """Of arrays or a zip. Where some points are named for testing, those are meant."""
    from nnviz.data.array_data import array_cases

    with opened(path, progress, neighbors=False) as (found, progress):
        if found.arrays is not None:
            picks = found.picks or ([path.name] if holds_one(path) else [])
            x, notes = array_cases(replace(found, picks=picks), project.data, progress)
            names = [f"{path}:{i + 1}" for i in range(len(x))]
            return Answers(names, predictions(project, x), notes)
        inner = found.others.get("test", found.path)
        if not found.path.is_dir():
            answers = answer_file(project, inner, progress, encoding)
            names = [f"{path}:{i + 1}" for i in range(len(answers.names))]
            return answers._replace(names=names, notes=[f"Read {inner.name}.", *answers.notes])
        files, each = files_in(project, inner), list[Answers]()
        for file in files:
            progress(len(each) / len(files))
            each.append(answer_file(project, file, lambda share: None, encoding))

    def shown(text: str) -> str:
        return text.replace(str(found.path), str(path))

    return Answers(
        [shown(name) for answers in each for name in answers.names],
        [prediction for answers in each for prediction in answers.predictions],
        [shown(note) for answers in each for note in answers.notes],
    )


def files_in(project: Project, path: Path) -> list[Path]:
    """The file itself, or all in a folder that this project can read."""
    if not path.is_dir():
        return [path]
    is_pictures = isinstance(project.data.input, Pictures)
    suffixes, what = (PICTURE_SUFFIXES, "pictures") if is_pictures else (TABLE_SUFFIXES, "tables")
    found = (
        each
        for each in path.rglob("*")
        if each.suffix.lower() in suffixes
        and each.is_file()
        and not any(part.startswith((".", "__MACOSX")) for part in each.relative_to(path).parts)
    )
    if not (names := in_natural_order(map(str, found))):
        if any(map(holds_arrays, path.rglob("*"))):
            return [path]
        raise InputError(f"{path} holds no {what}.")
    return list(map(Path, names))


def digits_in_drawing(strokes: Sequence[Any]) -> Written:
    return _grouped(strokes)[0]


def _whole(strokes: Sequence[Any]) -> tuple[Written, int]:
    picture = picture_of(strokes)
    return [] if picture is None else [[picture]], 0


def _grouped(strokes: Sequence[Any]) -> tuple[Written, int]:
    """The digits, and how many strokes belong to none."""
    numbers = written_lines(strokes)
    lines = ([picture_of([strokes[i] for i in own]) for own in line] for line in numbers)
    used = sum(len(own) for line in numbers for own in line)
    written = [[each for each in line if each is not None] for line in lines]
    return written, sum(len(stroke) > 0 for stroke in strokes) - used


def picture_for(project: Project, source: Path | BinaryIO, name: str) -> Matrix | None:
    """A picture, prepared as this project's were. None if a figure is looked for in a blank one."""
    from nnviz.data.pictures.folders import read_figure, read_picture

    if not (shape := project.data.input.image_shape):
        raise _reads_no_digits(project.data)
    # These sets are light on black, which a user's picture seldom is.
    box = {"cat-sketches": sketches.BOX, "fashion-mnist": 28}.get(project.data.name)
    if box and shape == (28, 28):
        return read_figure(source, name, 28, box)
    return read_picture(source, name, shape, project.data.input.crop)


def predictions(project: Project, x: Matrix) -> list[Prediction]:
    f = project.predict(x)
    if not np.isfinite(f).all():
        raise InputError(
            "The network's output overflows: its weights or these inputs are too large."
        )
    return project.data.target.predictions(f)


def as_csv(
    project: Project, files: Sequence[Answers], progress: Progress = lambda share: None
) -> bytes:
    """A single table keeps its own columns, with the answers beside them."""
    target, table = project.data.target, files[0].table if len(files) == 1 else None
    header = [column.name for column in table.columns] if table else ["input"]
    answers = [each for file in files for each in file.predictions]
    names = (name for file in files for name in file.names)
    cases = zip(*([column.values() for column in table.columns] if table else [names]), strict=True)

    def rows() -> Iterator[list[Any]]:
        for i, (case, each) in enumerate(zip(cases, answers, strict=True)):
            progress(i / len(answers))
            yield [*case, *target.prediction_cells(each)]

    return csv_bytes(header + target.prediction_header, rows())


def _answered(project: Project, pictures: Sequence[Matrix | None]) -> list[Prediction]:
    x = np.reshape([each for each in pictures if each is not None], (-1, project.data.inputs))
    found = iter(predictions(project, x))
    return [BLANK if each is None else next(found) for each in pictures]


def _read(project: Project, written: Sequence[Written]) -> list[Prediction]:
    """Several digits have their lines as their label, and no one set of probabilities."""
    answers = iter(_answered(project, [x for lines in written for line in lines for x in line]))
    found = []
    for lines in written:
        read = [[next(answers) for _ in line] for line in lines]
        digits = [each for line in read for each in line]
        if not project.data.classes:
            found.append(digits[0] if digits else BLANK)
            continue
        texts = ["".join(each["label"] for each in line) for line in read]
        whole = BLANK | {"label": " ".join(texts) or None}
        found.append((digits[0] if len(digits) == 1 else whole) | {"lines": texts})
    return found


def _unlike_digits(project: Project, written: Sequence[Written]) -> list[int]:
    """Those that hold anything which is."""
    if not all(map(str.isdigit, project.data.classes or "?")):
        return []
    owners = [i for i, lines in enumerate(written) for line in lines for _ in line]
    x = np.reshape([x for lines in written for line in lines for x in line], (-1, SIDE * SIDE))
    return list(dict.fromkeys(compress(owners, is_unlike_a_digit(x))))


def left_out_note(name: str, marks: int) -> list[str]:
    if not marks:
        return []
    return [f"{name}: left out {counted(marks, 'mark')} too small, flat or faint for a digit."]


def _doubts(names: Sequence[str]) -> list[str]:
    if not names:
        return []
    return [f"These don't look like digits, so the answers may be wrong: {some(names, 10)}."]


def _reads_no_digits(data: Dataset) -> InputError:
    return InputError(
        f"A digit has 784 pixels, but this network takes {counted(data.inputs, 'input')} of "
        f"{data.name} data. The digits example reads digits."
    )
