"""What a path holds: a table, pictures or arrays, perhaps in a zip and among other files.

A path may go on inside a file, as in course.zip/train.csv or digits.npz/X,y.
"""

import os
import re
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

from nnviz.data.archives import unpack
from nnviz.data.arrays.files import IDX_ENDING, Stored, arrays_in, holds_arrays, holds_one
from nnviz.data.arrays.roles import Unclear, clear_pairs, family_of, part_of
from nnviz.data.dataset import Origin, Progress
from nnviz.errors import InputError, some

NESTING, MOST_SEARCHED, FEW_PICTURES = 2, 20_000, 100
TABLES = (".csv", ".tsv", ".data", ".test", ".tab", ".arff", ".xlsx", ".xls", ".ods")
TEXTS = (".txt", ".dat", ".jsonl")
"""These are data only where nothing else is."""
_ABOUT = re.compile(r"read_?me|licen[cs]e|copying|citation|description|submission|^~\$", re.I)


@dataclass(frozen=True)
class Contents:
    path: Path
    """A file, or a folder of pictures. For arrays, what the user would type, and so not to read."""
    others: dict[Origin, Path] = field(default_factory=dict)
    """The test and validation tables that go with it."""
    arrays: Sequence[Stored] | None = None
    picks: Sequence[str] = ()
    """The names of the arrays that the user chose."""

    @property
    def is_table(self) -> bool:
        return self.arrays is None and not (self.path.is_dir() or holds_drawings(self.path))


def holds_drawings(path: Path) -> bool:
    return path.suffix.lower() in (".jsonl", ".ndjson") and not path.is_dir()


def outer(path: Path) -> Path | None:
    """The file or folder in which the path leads to something, or None if it leads nowhere."""
    found = next((each for each in (path, *path.parents) if os.path.lexists(each)), None)
    if found is None or found == path:
        return found
    if found.is_dir():
        return found if found == path.parent and "," in path.name and _loose(found) else None
    return found if holds_arrays(found) or is_zip(found) else None


def is_zip(path: Path) -> bool:
    """A workbook is packed as one, but doesn't count."""
    if not path.is_file() or holds_arrays(path) or path.suffix.lower() in (".xlsx", ".ods"):
        return False
    with suppress(Exception), zipfile.ZipFile(path) as archive:
        return not {"[Content_Types].xml", "content.xml"} & set(archive.namelist())
    return path.suffix.lower() == ".zip"


def is_plain_file(path: Path) -> bool:
    return outer(path) in (path, None) and not (path.is_dir() or holds_arrays(path) or is_zip(path))


@contextmanager
def unzipped(path: Path, progress: Progress) -> Iterator[tuple[Path, Path]]:
    """The path as it is on the disk for now, and the folder that stands for the zip, if any."""
    if not ((file := outer(path)) and is_zip(file)):
        yield path, path
        return
    with TemporaryDirectory(prefix="nnviz-") as temporary:
        root = Path(temporary, file.stem.strip(". ") or "data")
        root.mkdir()
        unpack(file, root, progress, NESTING)
        inner = path.relative_to(file)
        if ".." in inner.parts or not outer(root / inner):
            raise InputError(f"{file.name} holds no {inner}.")
        try:
            yield root / inner, root
        except InputError as error:
            error.args = (str(error).replace(str(root), str(file)),)
            raise


@contextmanager
def opened(
    path: Path, progress: Progress, neighbors: bool = True
) -> Iterator[tuple[Contents, Progress]]:
    """Also yields what to tell of the remaining work.

    With `neighbors`, a file of training arrays brings the test file that lies beside it.
    """
    file = outer(path) or path
    if not is_zip(file):
        yield _contents(path, file if file.is_dir() else file.parent, None, neighbors), progress
        return
    with unzipped(path, lambda share: progress(share / 3)) as (real, root):
        yield _contents(real, root, file, neighbors), lambda share: progress((1 + 2 * share) / 3)


def _contents(path: Path, root: Path, zipped: Path | None, neighbors: bool) -> Contents:
    def typed(each: Path) -> Path:
        return zipped / each.relative_to(root) if zipped else each

    found = outer(path) or path
    inner = path.relative_to(found).as_posix()
    picks = [name.strip() for name in inner.split(",")] if found != path else []
    if found.is_dir():
        if picks:
            return Contents(typed(found), {}, _listed(_loose(found), root), picks)
        files = _data_files(found, typed(found) if zipped else None)
        if isinstance(files, Path):
            return Contents(files)
        file, neighbors = _chosen(files, found, typed(found)), True
    elif holds_arrays(found):
        file, files = found, _beside(found)
    else:
        file, files = found, _beside(found) if zipped else []
    name = _relative(file, root)
    part = part_of(name) or ("train" if found.is_dir() or zipped else None)
    family: dict[Path, Origin | None] = {
        each: part_of(relative)
        for each in files
        if each != file and family_of(relative := _relative(each, root)) == family_of(name)
    }
    others = {own: each for each, own in family.items() if own and own != part}
    others = others if part == "train" and neighbors else {}
    if not holds_arrays(file):
        return Contents(file, others)
    if not holds_one(file):
        return Contents(typed(file), {}, _listed([file, *others.values()], root), picks)
    own = [each for each, other in family.items() if other == part_of(name) or other in others]
    if not (own and clear_pairs(_listed([file, *own], root))):
        own = _loose(file.parent)  # For the user to choose from.
    whole = typed(found if found.is_dir() else file.parent)
    return Contents(whole, {}, _listed([file, *own], root), picks)


def _listed(files: Sequence[Path], root: Path) -> list[Stored]:
    """Of an IDX file that is there both packed and unpacked, the first."""
    distinct: dict[tuple[str, Origin | None], Path] = {}
    for file in files:
        name = IDX_ENDING.sub("", file.name).replace(".", "-")
        distinct.setdefault((name, part_of(_relative(file, root))), file)
    return [replace(a, part=part) for (_, part), file in distinct.items() for a in arrays_in(file)]


def _relative(file: Path, folder: Path) -> str:
    return file.relative_to(folder).as_posix()


def _beside(file: Path) -> list[Path]:
    with suppress(OSError):
        return sorted(each for each in file.parent.iterdir() if each.is_file())
    return []


def _loose(folder: Path) -> list[Path]:
    return list(filter(holds_one, _beside(folder / "any")))


def _data_files(folder: Path, zipped: Path | None) -> list[Path] | Path:
    """The files that may be meant, or else the folder to look for pictures in."""
    from nnviz.data.picture_labels import labels_beside  # Their libraries would slow every start.
    from nnviz.data.pictures.folder_survey import SUFFIXES

    files, pictures = list[Path](), list[Path]()
    for path in islice(_files(folder), MOST_SEARCHED):
        (pictures if path.suffix.lower() in SUFFIXES else files).append(path)
        if len(pictures) >= FEW_PICTURES:
            break
    files = [each for each in files if not _ABOUT.search(each.name)]
    tables = [each for each in files if each.suffix.lower() in TABLES]
    texts = [each for each in files if each.suffix.lower() in TEXTS and not pictures]
    found = [*filter(holds_arrays, files), *tables] or texts
    if zipped and not (found or pictures):
        raise InputError(f"{zipped.name} holds no table, pictures or arrays that nnviz can read.")
    while zipped and not any(each.parent == folder for each in (*tables, *pictures)):
        inner = [each for each in folder.iterdir() if each.is_dir()]
        if len(inner) != 1 or any(each.parent == inner[0] for each in pictures):
            break
        folder = inner[0]
    has_classes = len({each.parent for each in pictures}) > 1 or len(pictures) >= FEW_PICTURES
    return folder if has_classes or not found or (pictures and labels_beside(folder)) else found


def _files(folder: Path) -> Iterator[Path]:
    for inner, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith((".", "__MACOSX")))
        paths = (Path(inner, name) for name in sorted(names) if not name.startswith("."))
        yield from filter(Path.is_file, paths)


def _chosen(files: list[Path], folder: Path, typed: Path) -> Path:
    names = {each: _relative(each, folder) for each in files}
    # Files of one array each make a data set together, and the first speaks for it.
    sets = {family_of(names[e]) if holds_one(e) else e: e for e in _by_part(files, names)[::-1]}
    options = list(sets.values())[::-1]
    if all(each.suffix.lower() == ".npy" and each.parent == folder for each in files):
        return options[0]
    if len(options) > 1 and all(map(holds_arrays, options)):
        options = list(filter(_holds_data, options)) or options
    if len(options) == 1:
        return options[0]
    found = [names[each] for each in options]
    raise Unclear(
        f"It isn't clear which file of {typed.name} to use. It holds {some(found, 12)}. "
        f'Name one after it, like this: "{typed / found[0]}".',
        typed,
        {"File": [(name, name) for name in found]},
    )


def _by_part(files: list[Path], names: dict[Path, str]) -> list[Path]:
    """Those for training if any are named so, or else those that aren't named for testing."""
    parts = {each: part_of(names[each]) for each in files}
    wanted = "train" if "train" in parts.values() else None
    return [each for each in files if parts[each] == wanted] or files


def _holds_data(file: Path) -> bool:
    """Not weights, say. A damaged file counts, so that it isn't passed over in silence."""
    with suppress(InputError):
        return holds_one(file) or bool(clear_pairs(arrays_in(file)))
    return True
