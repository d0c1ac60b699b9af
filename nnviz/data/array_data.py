"""From the arrays of a file to a data set, to further points, or to cases to predict."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from nnviz.data.arrays import layout
from nnviz.data.arrays.files import Array, Stored, read_all, shape_text
from nnviz.data.arrays.roles import Pairs, inputs_in, pairs_in, role_of
from nnviz.data.contents import Contents
from nnviz.data.dataset import NAMES, DataOptions, Dataset, Progress
from nnviz.data.in_memory import paired_data, paired_points
from nnviz.data.inputs import Pictures
from nnviz.data.numerals import is_numeral
from nnviz.data.split import Split, as_values
from nnviz.data.splitting import with_splits, with_test
from nnviz.data.tables.further_rows import are_placeholders
from nnviz.data.tables.plan import Task
from nnviz.data.tables.spelling import label_key
from nnviz.data.tables.table import MAX_CATEGORIES, MAX_CELLS, too_many_cells
from nnviz.data.targets import Classes
from nnviz.engine.arrays import Matrix, as_rows
from nnviz.errors import InputError, counted, some


def array_data(
    found: Contents, options: DataOptions, needs_test: bool, progress: Progress, tidy: bool = True
) -> Dataset:
    """The file's own test points are left out if others, or a test fraction, are given."""
    arrays, path = found.arrays or (), found.path
    pairs = pairs_in(arrays, found.picks, path)
    if "train" not in pairs:
        pairs = {"train": next(iter(pairs.values()))}
    if not needs_test or options.test_fraction is not None:
        pairs.pop("test", None)
    read, names = _read(pairs, arrays, progress)
    X, y, task = read[0]
    source = pairs["train"][0]
    task = task or _task(y, pairs["train"][1].name, bool(names))
    can_be_flat = task == "classes" or X.ndim > 2
    pictures = layout.pictures_of(X, _is_matlab(source)) if can_be_flat else None
    progress(0.9)
    X = X.reshape(len(X), -1) if pictures is None else pictures
    data = replace(
        paired_data((X, y), options, task, tidy=tidy), name=path.stem or path.resolve().name
    )
    for part, each in list(zip(pairs, read, strict=True))[1:]:
        progress(0.95)
        points, notes = _points(*each[:2], pairs[part], data, ())
        if part == "test":
            data = with_test(data, points, *notes)
        else:
            data = with_splits(data, data.train, points, data.test)
            data = replace(data, notes=(*data.notes, *notes), options=DataOptions())
    if named := _named(data.classes, names):
        data = replace(data, target=Classes(tuple(named), data.target.name))
    said = [_uses(pairs)]
    if needs_test and "test" not in pairs:
        said.append(f"{len(data.test):,} of these points are used as the test set.")
    if isinstance(data.input, Pictures):
        said.append(f"They are read as {data.input}.")
    used = [each for pair in pairs.values() for each in pair]
    if unused := [e.name for e in arrays if e not in used and role_of(e.name) != "names"]:
        said.insert(1, f"Not used: {some(unused)}.")
    return replace(data, notes=(*filter(None, said), *data.notes))


def array_points(found: Contents, data: Dataset, progress: Progress) -> tuple[Split, list[str]]:
    """If the file names test points, only those."""
    arrays = found.arrays or ()
    pairs = pairs_in(arrays, found.picks, found.path)
    pair = pairs.get("test") or next(iter(pairs.values()))
    [(X, y, _)], names = _read({"test": pair}, arrays, progress, bool(data.classes))
    points, notes = _points(X, y, pair, data, names)
    return points, [
        f"Using {pair[0].name} as the inputs and {pair[1].name} as the targets.",
        *notes,
    ]


def array_cases(found: Contents, data: Dataset, progress: Progress) -> tuple[Matrix, list[str]]:
    source = inputs_in(found.arrays or (), found.picks, found.path)
    X = layout.points_first(_numbers(read_all([source], progress)[0], source), data.inputs)
    X, _, notes = _fitted(X, source, data)
    return as_values(data.input.stored(X)), [f"The inputs are {source}.", *notes]


def _read(
    pairs: Pairs, arrays: Sequence[Stored], progress: Progress, may_be_classes: bool = True
) -> tuple[list[tuple[Array, Array, Task | None]], list[str]]:
    """Each X and y with the task that y shows, and the names of the classes."""
    lists = [e for e in arrays if role_of(e.name) == "names" and not e.obstacle and e.size < 2**16]
    wanted = [each for pair in pairs.values() for each in pair]
    if any(np.prod(y.shape, dtype=float) > MAX_CELLS for y in wanted[1::2]):
        raise too_many_cells(wanted[1].file.name)
    found = [
        _text(each) for each in read_all(wanted + lists[:1], lambda done: progress(0.8 * done))
    ]
    read: list[tuple[Array, Array, Task | None]] = []
    for (x_source, y_source), X, y in zip(pairs.values(), found[::2], found[1::2], strict=False):
        X, y = layout.aligned(_numbers(X, x_source), y, f"{x_source.name} and {y_source.name}")
        is_hot = may_be_classes and layout.is_one_hot(y)
        may_be_classes = is_hot  # The first pair decides for all.
        y = y.astype(np.uint8) if y.dtype == bool else y
        read.append((X, y.argmax(axis=1), "classes") if is_hot else (X, y, None))
    names = found[-1].ravel().tolist() if lists and found[-1].dtype.kind == "U" else []
    return read, [name.strip() for name in names]


def _text(array: Array) -> Array:
    return np.char.decode(array, "utf-8", "replace") if array.dtype.kind == "S" else array


def _numbers(X: Array, source: Stored) -> Array:
    if X.dtype.kind not in "biuf" or not X.size:
        raise InputError(f"{source.name} in {source.file.name} holds no real numbers.")
    return X.astype(np.uint8) if X.dtype == bool else X


def _is_matlab(source: Stored) -> bool:
    return source.file.suffix.lower() == ".mat"


def _task(y: Array, name: str, has_names: bool) -> Task | None:
    """Classes are numbered from 0 or, in MATLAB, from 1. None leaves it to the rule for tables."""
    if y.ndim > 1:
        return None
    if y.dtype.kind == "U":
        return "classes"
    values = np.unique(y)
    if len(values) > MAX_CATEGORIES or (values != np.round(values)).any():
        return None
    is_run = values[0] in (0, 1) and values[-1] - values[0] == len(values) - 1
    is_few = len(values) <= len(y) / 2 and (is_run or "label" in name.lower())
    return "classes" if has_names or is_few else None


def _named(labels: Sequence[str], names: Sequence[str]) -> list[str]:
    """Empty unless each label is a place among the names."""
    places = {str(i + (str(len(names)) in labels)): name for i, name in enumerate(names)}
    is_sound = len(set(names)) == len(names) and all(label in places for label in labels)
    return [places[label] for label in labels] if is_sound else []


def _fitted(X: Array, source: Stored, data: Dataset) -> tuple[Array, Array | None, list[str]]:
    """One row of the data's inputs for each point, which of them were gaps, and a note on those."""
    input, what = data.input, f"{source.name} in {source.file.name}"
    misfit = f"The network takes {input}, but {what} is {shape_text(source.shape)}."
    if X[0].size != input.size:
        raise InputError(misfit)
    if isinstance(input, Pictures):
        pictures = layout.pictures_of(X, _is_matlab(source), tuple(input.shape))
        if pictures is None:
            raise InputError(f"{what} must hold pixels from 0 to 1, −1 to 1, or 0 to 255.")
        if pictures.shape[1:] != tuple(input.shape):
            raise InputError(misfit)
        return pictures.reshape(len(X), -1), None, []
    X = X.reshape(len(X), -1)
    if len(input.encoding) != input.size or not (gaps := np.isnan(X)).any():
        return as_rows(X, input.size, what), None, []
    note = f"Filled in {counted(int(gaps.sum()), 'missing number')} of {source.name}."
    return np.where(gaps, [column.fill for column in input.encoding], X), gaps, [note]


def _points(
    X: Array, y: Array, pair: tuple[Stored, Stored], data: Dataset, names: Sequence[str]
) -> tuple[Split, list[str]]:
    X, gaps, notes = _fitted(X, pair[0], data)
    known = np.ones(len(y), bool)
    if y.ndim == 1 and y.dtype.kind != "U":
        values, places = np.unique(y, return_inverse=True)
        named = _named([f"{value:g}" for value in values], names)
        known = ~np.isnan(y)
        if named and set(named) <= set(data.classes):
            y = np.array(named)[places]
        elif not data.classes:
            known &= ~are_placeholders(y.astype(float), data)
        elif all(map(is_numeral, data.classes)):
            known = np.isin(y, list(map(float, data.classes)))
    elif y.ndim == 1 and data.classes:
        labels, places = np.unique(y, return_inverse=True)
        keys = set(map(label_key, data.classes))
        known = np.array([label_key(label) in keys for label in labels.tolist()])[places]
    if not known.all():
        unknown = f"{pair[1].name} is missing{' or none of the classes' if data.classes else ''}"
        if not known.any():
            raise InputError(f"For every point of {pair[0].file.name}, {unknown}.")
        notes.append(f"Left out {counted(int((~known).sum()), 'point')} whose {unknown}.")
    points = paired_points((X[known], y[known]), data)
    return replace(points, gaps=None if gaps is None else gaps[known]), notes


def _uses(pairs: Pairs) -> str:
    first, uses = pairs["train"][0].file, []
    for part, (x, y) in pairs.items():
        whose = "" if x.file == first or x.name == x.file.name else f" of {x.file.name}"
        uses.append(f"{x} and {y.name}{whose} for {'testing' if part == 'test' else NAMES[part]}")
    return f"Using {'; '.join(uses)}."
