"""Data from wherever the user names: a built-in set, a download, a file or a folder."""

import os
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any, Protocol

from nnviz.data.builtin import catalog
from nnviz.data.builtin.downloads import DOWNLOADS, download
from nnviz.data.contents import Contents, holds_drawings, opened, outer
from nnviz.data.dataset import DataOptions, Dataset, Progress
from nnviz.data.groups import NONE, kept_together, new_to
from nnviz.data.inputs import Text
from nnviz.data.split import Split
from nnviz.data.splitting import part_named, with_splits, with_test, with_validation
from nnviz.data.tables.spelling import label_key
from nnviz.data.tables.table import Table
from nnviz.errors import InputError, counted, described, listing

NAMES = (*catalog.DATA_SETS, *DOWNLOADS)
TEXT_OPTIONS = {
    "lines": ("test_fraction", "seed", "context"),
    "prose": ("test_fraction", "context"),
}


class Frame(Protocol):
    @property
    def columns(self) -> Any: ...


Source = str | os.PathLike[str] | Sequence[Any] | Frame
"""A name, a path, a pair (X, y) or a data frame."""


def is_named_set(source: Source) -> bool:
    return isinstance(source, str) and source.strip().lower() in NAMES


def load_data(
    source: Source,
    *,
    target: str | None = None,
    group: str | None = None,
    size: int | None = None,
    noise: float | None = None,
    test_fraction: float | None = None,
    seed: int | None = None,
    context: int | None = None,
    read_as: str | None = None,
    generated: int = 0,
    validation_fraction: float | None = None,
    test_data: Source | None = None,
    encoding: str | None = None,
    tidy: bool = True,
    neighbors: bool = True,
    progress: Progress = lambda share: None,
) -> Dataset:
    """`seed` picks the points and the split, not a network's weights.

    With `neighbors`, a file such as train_cats.h5 is tested on the test_cats.h5 beside it.
    """
    name, path = source.strip().lower() if isinstance(source, str) else None, _path(source)
    target, group = (None if each is None else str(each) for each in (target, group))
    group = NONE if group and label_key(group) == NONE else group
    if test_data is not None and test_fraction is not None:
        raise InputError("Give a test fraction or test data, but not both.")
    header: list[str] = []
    options = DataOptions(
        size=size, noise=noise, test_fraction=test_fraction, seed=seed, context=context
    )
    if read_as is not None and (path is None or name in NAMES):
        raise InputError("Only a text file can be read as a table, as lines or as prose.")
    if name in catalog.DATA_SETS:
        data = catalog.load_data(name, generated=generated, **vars(options))
    elif path and name not in DOWNLOADS and not (str(source) and outer(path)):
        raise InputError(
            f"There is no file, folder or data set named {str(source)!r}. "
            f"The data sets are {listing(NAMES, 'and')}."
        )
    elif name in DOWNLOADS:
        _check_options(source, options, generated)
        data = download(name, progress)
    else:
        needs_test = test_data is None
        opening = opened(path, progress, neighbors) if path else nullcontext((None, progress))
        with opening as (found, reading):
            is_folder = found and found.arrays is None and found.path.is_dir()
            allowed: Sequence[str] = () if is_folder else ("test_fraction", "seed")
            asked = read_as or ("table" if target or group not in (None, NONE) else None)
            kind = text_kind(found, asked if found and found.is_table else read_as, encoding)
            allowed = TEXT_OPTIONS.get(kind, allowed)
            _check_options(source if path else "this data", options, generated, allowed)
            if found and kind in TEXT_OPTIONS:
                from nnviz.data.text_reading import text_dataset

                options = catalog.checked(options)
                data = text_dataset(
                    found.path, kind == "lines", options, encoding, needs_test, group != NONE
                )
            elif isinstance(source, tuple | list):
                from nnviz.data.in_memory import paired_data

                data = paired_data(source, options, group=group, tidy=tidy)
            elif found and not found.is_table:
                data = data_in(found, options, needs_test, reading, tidy)
                data = read_from(data, path)
            else:
                options = catalog.checked(options)
                table = _read(found.path if found else source, encoding, tidy, reading)
                data = _table(table, target, group, options, needs_test)
                header, target = [column.name for column in table.columns], None
                if found and path and found.path != path:
                    is_wanted = needs_test and test_fraction is None
                    data = with_other_tables(
                        data, path, found, is_wanted, header, encoding, reading
                    )
        data = data if group == NONE else kept_together(data)
    if group not in (None, NONE) and not data.group:
        raise InputError(
            f"Only your own table can have a group column, and {data.name} is not one."
        )
    if target is not None and target.strip().lower() != data.target.name:
        raise InputError(f"The target of {data.name} is {data.target.name!r}, not {target!r}.")
    if test_data is not None:
        data = with_test_data(data, test_data, progress, header, encoding, group == NONE)
    return data if validation_fraction is None else with_validation(data, validation_fraction)


def with_test_data(
    data: Dataset,
    source: Source,
    progress: Progress,
    header: Sequence[str] = (),
    encoding: str | None = None,
    allows_copies: bool = False,
) -> Dataset:
    """Test on a second table or folder. One without a header may have the first one's `header`."""
    test, notes = points_like(data, source, progress, header, encoding)
    name = path.name if (path := _path(source)) else "the test data"
    test, left_out = (test, []) if allows_copies else new_to(data, test, name)
    noun = "picture" if data.input.image_shape else "point"
    said = f"Testing on the {counted(len(test), noun)} in {name}."
    folders = (data.folders[0], path.absolute()) if data.folders and path else ()
    return replace(with_test(data, test, said, *notes, *left_out), folders=folders)


def read_from(data: Dataset, path: Path | None) -> Dataset:
    """It remembers where its pictures lie, so that a network can have them in its own size."""
    has_files = data.input.image_shape and data.train.names is not None
    return replace(data, folders=(path.absolute(),)) if path and has_files else data


def with_other_tables(
    data: Dataset,
    path: Path,
    found: Contents,
    needs_test: bool = True,
    header: Sequence[str] = (),
    encoding: str | None = None,
    progress: Progress = lambda share: None,
) -> Dataset:
    """For a table out of the zip or folder at `path`, with its test and validation tables."""
    from nnviz.data.tables.further_rows import points_in_table

    name = (outer(path) or path).stem if part_named(data.name) else data.name
    data = replace(data, name=name, notes=(f"The table is {found.path.name}.", *data.notes))
    for part, file in sorted(found.others.items()):
        if part == "test" and not needs_test:
            continue
        table, target = _table_like(data, file, progress, header, encoding), data.target.name
        filled = [label_key(each.name) for each in table.columns if each.missing < table.rows]
        if label_key(target) not in filled or len(table.columns) == len(data.input.header):
            said = (
                f"{file.name} has no {target} values. nnviz can predict its rows, but can't score "
                "the predictions."
            )
            data = replace(data, notes=(*data.notes, said))
            continue
        points, notes = points_in_table(table, data, progress)
        use = "Testing" if part == "test" else "Validating"
        notes.insert(0, f"{use} on the {counted(len(points), 'point')} in {file.name}.")
        if part == "test":
            data = with_test(data, points, *notes)
        else:
            data = with_splits(data, data.pool, points, data.test)
            data = replace(data, notes=(*data.notes, *notes), options=DataOptions())
    return data


def _check_options(
    whose: object, options: DataOptions, generated: int, allowed: Sequence[str] = ()
) -> None:
    for option, value in (vars(options) | {"generated_digits": generated or None}).items():
        if value is not None and option not in allowed:
            raise InputError(f"The {option.replace('_', ' ')} of {whose} can't be set.")


def _path(source: object) -> Path | None:
    if isinstance(source, str | os.PathLike):
        return Path(source)
    if isinstance(source, tuple | list) or all(hasattr(source, k) for k in ("columns", "to_numpy")):
        return None
    raise InputError(
        f"Data is a name, a path, a pair (X, y) or a data frame, not {described(source)}."
    )


# The readers bring libraries that would slow every start, so they are imported when needed.


def text_kind(
    found: Contents | None, read_as: str | None = None, encoding: str | None = None
) -> str:
    """One of `READINGS` for a file that may hold text, and otherwise empty."""
    from nnviz.data.text_guess import reading_of

    if found and found.is_table:
        return reading_of(found.path, read_as, encoding)
    if found and read_as is not None:
        raise InputError(f"{found.path.name} is not a text file, so it can't be read as {read_as}.")
    return ""


def _read(source: Source, encoding: str | None, tidy: bool, progress: Progress) -> Table:
    from nnviz.data.in_memory import frame_table
    from nnviz.data.tables.reading import read_table
    from nnviz.data.tables.suspects import tidied_up

    if path := _path(source):
        return read_table(path, encoding=encoding, tidy=tidy, progress=progress)
    return tidied_up(frame_table(source)) if tidy else frame_table(source)


def _table(
    table: Table, target: str | None, group: str | None, options: DataOptions, needs_test: bool
) -> Dataset:
    from nnviz.data.tables.plan import make_dataset, propose

    plan, fraction, seed = propose(table, target, group), options.test_fraction, options.seed or 0
    return make_dataset(table, plan, test_fraction=fraction, seed=seed, needs_test=needs_test)


def data_in(
    found: Contents, options: DataOptions, needs_test: bool, progress: Progress, tidy: bool = True
) -> Dataset:
    """Arrays, pictures or drawings, which unlike a table need no plan."""
    from nnviz.data.array_data import array_data
    from nnviz.data.drawing_data import drawing_data

    if holds_drawings(found.path):
        return drawing_data(found.path, options, needs_test, progress)
    if found.arrays is None:
        return _folder(found.path, progress, needs_test)
    return array_data(found, options, needs_test, progress, tidy)


def _folder(path: Path, progress: Progress, needs_test: bool) -> Dataset:
    from nnviz.data.picture_labels import labels_beside
    from nnviz.data.pictures.folders import read_folder

    try:
        return read_folder(path, progress, needs_test)
    except InputError:
        if not (labels := labels_beside(path)):
            raise
    return read_folder(path, progress, needs_test, labels)


def points_like(
    data: Dataset,
    source: Source,
    progress: Progress,
    header: Sequence[str] = (),
    encoding: str | None = None,
) -> tuple[Split, list[str]]:
    """Further points, read as those of `data` were, and notes on them."""
    from nnviz.data.array_data import array_points
    from nnviz.data.drawing_data import drawing_points
    from nnviz.data.in_memory import frame_table, paired_points, paired_table
    from nnviz.data.picture_labels import labels_beside
    from nnviz.data.pictures.folders import points_in_folder
    from nnviz.data.tables.further_rows import points_in_table

    data = data.reconstructing(False)
    if isinstance(data.input, Text):
        return _text_like(data.input, source, progress, encoding)
    if isinstance(source, tuple | list):
        if table := paired_table(source, data.target.name):
            return points_in_table(table, data, progress)
        points = paired_points(source, data)
        gaps = len(source[1]) - len(points)
        return points, [f"Left out {counted(gaps, 'row')} whose y is missing."] if gaps else []
    if (path := _path(source)) is None:
        return points_in_table(frame_table(source), data, progress)
    if not outer(path):
        raise InputError(f"There is no file or folder named {str(path)!r}.")
    with opened(path, progress, neighbors=False) as (found, progress):
        if found.arrays is not None:
            return array_points(found, data, progress)
        if found.path.is_dir():
            return points_in_folder(found.path, data, progress, labels_beside(found.path))
        file = found.others.get("test", found.path)
        if holds_drawings(file):
            return drawing_points(file, data, progress)
        table = _table_like(data, file, progress, header, encoding)
        points, notes = points_in_table(table, data, progress)
        return points, notes if file == path else [f"The table is {file.name}.", *notes]


def _text_like(
    input: Text, source: Source, progress: Progress, encoding: str | None
) -> tuple[Split, list[str]]:
    from nnviz.data.text_reading import text_points

    if (path := _path(source)) and not outer(path):
        raise InputError(f"There is no file or folder named {str(path)!r}.")
    with (
        opened(path, progress, neighbors=False) if path else nullcontext((None, progress)) as (
            found,
            _,
        )
    ):
        if not (found and found.is_table):
            raise InputError("The network reads text, so give it a text file.")
        return text_points(found.others.get("test", found.path), input, encoding)


def _table_like(
    data: Dataset, path: Path, progress: Progress, header: Sequence[str], encoding: str | None
) -> Table:
    from nnviz.data.tables.reading import read_table

    table = read_table(path, encoding=encoding, expected=data.columns, progress=progress)
    names = list(header) or [*data.input.header, data.target.name]
    is_unnamed = not table.header_row and not data.target.name.startswith("column ")
    if is_unnamed and data.columns and len(names) == len(table.columns):
        columns = (replace(c, name=name) for c, name in zip(table.columns, names, strict=True))
        table = replace(table, columns=tuple(columns), header_row=1)
    return table
