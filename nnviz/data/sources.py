"""Data from wherever the user names: a built-in set, a download, a table or a folder."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Protocol

from nnviz.data.builtin import catalog
from nnviz.data.builtin.downloads import DOWNLOADS, download
from nnviz.data.dataset import DataOptions, Dataset, Progress, Split
from nnviz.data.splitting import with_test, with_validation
from nnviz.data.tables.table import Table
from nnviz.errors import InputError, counted, described, listing

NAMES = (*catalog.DATA_SETS, *DOWNLOADS)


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
    size: int | None = None,
    noise: float | None = None,
    test_fraction: float | None = None,
    seed: int | None = None,
    generated: int = 0,
    validation_fraction: float | None = None,
    test_data: Source | None = None,
    encoding: str | None = None,
    tidy: bool = True,
    progress: Progress = lambda share: None,
) -> Dataset:
    """`seed` picks the points and the split, not a network's weights."""
    name, path = source.strip().lower() if isinstance(source, str) else None, _path(source)
    target = None if target is None else str(target)
    if test_data is not None and test_fraction is not None:
        raise InputError("Give a test fraction or test data, but not both.")
    header: list[str] = []
    options = DataOptions(size=size, noise=noise, test_fraction=test_fraction, seed=seed)
    if name in catalog.DATA_SETS:
        data = catalog.load_data(name, generated=generated, **vars(options))
    elif path and name not in DOWNLOADS and not (str(source) and os.path.lexists(path)):
        raise InputError(
            f"There is no file, folder or data set named {str(source)!r}. "
            f"The data sets are {listing(NAMES, 'and')}."
        )
    else:
        is_table = name not in DOWNLOADS and not (path and path.is_dir())
        allowed = ("test_fraction", "seed") if is_table else ()
        for option, value in (vars(options) | {"generated_digits": generated or None}).items():
            if value is not None and option not in allowed:
                whose = source if path else "this data"
                raise InputError(f"The {option.replace('_', ' ')} of {whose} can't be set.")
        if isinstance(source, tuple | list):
            from nnviz.data.in_memory import paired_data

            data = paired_data(source, options)
        elif is_table or not path:
            options, table = catalog.checked(options), _read(source, encoding, tidy, progress)
            data = _table(table, target, options, test_data is None)
            header = [column.name for column in table.columns]
            target = None
        elif name in DOWNLOADS:
            data = download(name, progress)
        else:
            data = _folder(path, progress, not test_data)
    if target is not None and target.strip().lower() != data.target.name:
        raise InputError(f"The target of {data.name} is {data.target.name!r}, not {target!r}.")
    if test_data is not None:
        data = with_test_data(data, test_data, progress, header, encoding)
    return data if validation_fraction is None else with_validation(data, validation_fraction)


def with_test_data(
    data: Dataset,
    source: Source,
    progress: Progress,
    header: Sequence[str] = (),
    encoding: str | None = None,
) -> Dataset:
    """Test on a second table or folder. One without a header may have the first one's `header`."""
    test, notes = points_like(data, source, progress, header, encoding)
    name = path.name if (path := _path(source)) else "the test data"
    said = f"Only {name} is used for testing: {counted(len(test), 'point')}."
    return with_test(data, test, said, *notes)


def _path(source: object) -> Path | None:
    if isinstance(source, str | os.PathLike):
        return Path(source)
    if isinstance(source, tuple | list) or all(hasattr(source, k) for k in ("columns", "to_numpy")):
        return None
    raise InputError(
        f"Data is a name, a path, a pair (X, y) or a data frame, not {described(source)}."
    )


# The readers bring libraries that would slow every start, so they are imported when needed.


def _read(source: Source, encoding: str | None, tidy: bool, progress: Progress) -> Table:
    from nnviz.data.in_memory import frame_table
    from nnviz.data.tables.reading import read_table
    from nnviz.data.tables.suspects import tidied_up

    if path := _path(source):
        return read_table(path, encoding=encoding, tidy=tidy, progress=progress)
    return tidied_up(frame_table(source)) if tidy else frame_table(source)


def _table(table: Table, target: str | None, options: DataOptions, needs_test: bool) -> Dataset:
    from nnviz.data.tables.plan import make_dataset, propose

    plan, fraction, seed = propose(table, target), options.test_fraction, options.seed or 0
    return make_dataset(table, plan, test_fraction=fraction, seed=seed, needs_test=needs_test)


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
    from nnviz.data.in_memory import frame_table, paired_points, paired_table
    from nnviz.data.picture_labels import labels_beside
    from nnviz.data.pictures.folders import points_in_folder
    from nnviz.data.tables.further_rows import points_in_table
    from nnviz.data.tables.reading import read_table

    data = data.reconstructing(False)
    if isinstance(source, tuple | list):
        if table := paired_table(source, data.target.name):
            return points_in_table(table, data, progress)
        return paired_points(source, data), []
    if (path := _path(source)) is None:
        return points_in_table(frame_table(source), data, progress)
    if not os.path.lexists(path):
        raise InputError(f"There is no file or folder named {str(path)!r}.")
    if path.is_dir():
        return points_in_folder(path, data, progress, labels_beside(path))
    table = read_table(path, encoding=encoding, expected=data.columns, progress=progress)
    names = list(header) or [*data.input.header, data.target.name]
    is_unnamed = not table.header_row and not data.target.name.startswith("column ")
    if is_unnamed and data.columns and len(names) == len(table.columns):
        columns = (replace(c, name=name) for c, name in zip(table.columns, names, strict=True))
        table = replace(table, columns=tuple(columns), header_row=1)
    return points_in_table(table, data, progress)
