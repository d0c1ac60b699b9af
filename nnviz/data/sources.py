"""Data from wherever the user names: a built-in set, a download, a table or a folder."""

import os
from pathlib import Path

from nnviz.data.builtin import catalog
from nnviz.data.builtin.downloads import DOWNLOADS, download
from nnviz.data.dataset import DataOptions, Dataset, Progress
from nnviz.errors import InputError, listing

NAMES = (*catalog.DATA_SETS, *DOWNLOADS)


def load_data(
    source: str | os.PathLike[str],
    *,
    target: str | None = None,
    size: int | None = None,
    noise: float | None = None,
    test_fraction: float | None = None,
    seed: int | None = None,
    generated: int = 0,
    progress: Progress = lambda share: None,
) -> Dataset:
    """`seed` picks the points and the split, not a network's weights."""
    name, path = source.strip().lower() if isinstance(source, str) else None, Path(source)
    options = DataOptions(size=size, noise=noise, test_fraction=test_fraction, seed=seed)
    if name in catalog.DATA_SETS:
        data = catalog.load_data(name, generated=generated, **vars(options))
    elif name not in DOWNLOADS and not (str(source) and os.path.lexists(path)):
        raise InputError(
            f"There is no file, folder or data set named {str(source)!r}. "
            f"The data sets are {listing(NAMES, 'and')}."
        )
    else:
        is_table = name not in DOWNLOADS and not path.is_dir()
        allowed = ("test_fraction", "seed") if is_table else ()
        for option, value in (vars(options) | {"generated_digits": generated or None}).items():
            if value is not None and option not in allowed:
                raise InputError(f"The {option.replace('_', ' ')} of {source} can't be set.")
        if is_table:
            return _table(path, target, catalog.checked(options), progress)
        data = download(name, progress) if name in DOWNLOADS else _folder(path, progress)
    if target is not None and target.strip().lower() != data.target_name:
        raise InputError(f"The target of {data.name} is {data.target_name!r}, not {target!r}.")
    return data


# The readers bring libraries that would slow every start, so they are imported when needed.


def _table(path: Path, target: str | None, options: DataOptions, progress: Progress) -> Dataset:
    from nnviz.data.tables.plan import make_dataset, propose
    from nnviz.data.tables.reading import read_table

    table = read_table(path, progress=progress)
    fraction, seed = options.test_fraction or 0.2, options.seed or 0
    return make_dataset(table, propose(table, target), test_fraction=fraction, seed=seed)


def _folder(path: Path, progress: Progress) -> Dataset:
    from nnviz.data.pictures.folders import read_folder

    return read_folder(path, progress)
