"""A user's text file as data."""

import unicodedata
from dataclasses import replace
from pathlib import Path

from nnviz.data.dataset import DataOptions, Dataset
from nnviz.data.inputs import ASKS, Text
from nnviz.data.split import Split
from nnviz.data.text_data import (
    CONTEXT,
    LONGEST,
    MOST_POSITIONS,
    TEST_FRACTION,
    dataset_of,
    from_lines,
    from_prose,
    only_known,
    windows,
)
from nnviz.data.text_files import decoded, encoding_text, read_bytes
from nnviz.errors import InputError, counted

MOST_BYTES = 20 * 2**20


def text_dataset(
    path: Path,
    is_lines: bool,
    options: DataOptions,
    encoding: str | None = None,
    needs_test: bool = True,
    keeps_together: bool = True,
) -> Dataset:
    """Its first note says how it was read."""
    text, notes = _text_in(path, encoding)
    fraction = (options.test_fraction or TEST_FRACTION) if needs_test else None
    if is_lines:
        if options.context is not None:
            raise InputError(
                f"{path.name} is read as a list of lines, and only prose has a context. "
                "To read it as prose, add --as prose."
            )
        lines = _lines(text, LONGEST - 1, path.name, notes)
        data = dataset_of(path.stem, from_lines(lines, fraction, options.seed or 0, keeps_together))
        said = f"a list of {counted(len(lines), 'line')}, with {data.target.count}."
        if all(line.count(ASKS) == 1 for line in lines):
            said += f" Only what follows each {ASKS} is scored."
    else:
        context = options.context or CONTEXT
        data = dataset_of(path.stem, from_prose(text, fraction, context))
        said = (
            f"prose: {counted(len(text), 'character')} in windows of {context}, with "
            f"{data.target.count}."
        )
        said += f" The last {fraction:.0%} is the test set." if fraction else ""
    return replace(data, notes=(f"{path.name} is read as {said}", *notes, *data.notes))


def text_points(path: Path, input: Text, encoding: str | None = None) -> tuple[Split, list[str]]:
    """Further points for a network that takes this input, and notes on them."""
    text, notes = _text_in(path, encoding)
    if input.is_prose:
        points = windows(only_known([text], input, notes)[0], input)
    else:
        lines = _lines(text, input.length - 1, path.name, notes)
        if input.has_answers and (odd := [line for line in lines if line.count(ASKS) != 1]):
            raise InputError(
                f"Every line of {path.name} needs exactly one {ASKS}. This line doesn't fit: "
                f"{odd[0]!r}."
            )
        points = Split(*input.points([line for line in only_known(lines, input, notes) if line]))
    if not len(points):
        raise InputError(f"{path.name} has too few characters that the network knows.")
    return points, notes


def _text_in(path: Path, encoding: str | None) -> tuple[str, list[str]]:
    text, taken = decoded(read_bytes(path, MOST_BYTES), encoding)
    if text is None:
        raise InputError(f"{path.name} is not a text file. Save it as plain text first.")
    if not text.strip():
        raise InputError(f"{path.name} is empty.")
    is_told = encoding is None and taken != "utf-8"
    notes = [f"The file is read with the encoding {encoding_text(taken)}."] if is_told else []
    return unicodedata.normalize("NFC", text), notes


def _lines(text: str, longest: int, name: str, notes: list[str]) -> list[str]:
    """Without the empty ones, and without spaces around them."""
    lines = [line for each in text.split("\n") if (line := each.strip())]
    short = [line for line in lines if len(line) <= longest]
    if 2 * len(short) < len(lines):
        raise InputError(f"Most lines of {name} are past the limit of {longest} characters.")
    if long := len(lines) - len(short):
        notes.append(f"Left out {counted(long, 'line')} of more than {longest} characters.")
    if len(short) > (most := MOST_POSITIONS // (max(map(len, short)) + 1)):
        raise InputError(
            f"{name} has {len(short):,} lines. With lines as long as its longest, the limit is "
            f"{most:,}."
        )
    return short
