"""Listing a file's arrays by their headers, and reading those that are wanted."""

import gzip
import os
import re
import struct
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from math import prod
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from nnviz.data.archives import CHUNK, files_in
from nnviz.data.arrays.matlab_tags import item_sizes
from nnviz.data.dataset import Origin, Progress
from nnviz.errors import InputError

MAX_BYTES, MAX_LENGTH, MOST_ARRAYS = 2**30, 5_000_000, 1000
SUFFIXES = (".npz", ".npy", ".mat", ".h5", ".hdf5")
IDX_ENDING = re.compile(r"([-._]?idx\d([-._]ubyte)?|\.idx|[-._]ubyte)(\.gz)?$", re.I)
_IDX_TYPES = {8: "u1", 9: "i1", 11: ">i2", 12: ">i4", 13: ">f4", 14: ">f8"}

Array = NDArray[Any]
Reading = Iterator[Array | float]
"""The shares that are done, and last the array."""
Opener = Callable[[], Any]


@dataclass(frozen=True)
class Stored:
    file: Path
    name: str
    shape: tuple[int, ...]
    item_size: int
    read: Callable[[], Reading]
    obstacle: str = ""
    """Why it can't be read."""
    part: Origin | None = None
    """The split that its file is named for."""

    @property
    def size(self) -> int:
        return prod(self.shape) * max(self.item_size, 1)

    def __str__(self) -> str:
        return f"{self.name} ({self.obstacle or shape_text(self.shape)})"


def shape_text(shape: Sequence[int]) -> str:
    return " × ".join(f"{length:,}" for length in shape) or "one value"


def holds_arrays(path: Path) -> bool:
    return path.suffix.lower() in SUFFIXES or holds_one(path)


def holds_one(path: Path) -> bool:
    """Then the array goes by the file's name."""
    return path.suffix.lower() == ".npy" or bool(IDX_ENDING.search(path.name))


def arrays_in(path: Path) -> list[Stored]:
    lister = {".npz": _npz, ".npy": _npy, ".mat": _mat}.get(path.suffix.lower())
    with _refusing(path):
        found = list((lister or (_idx if holds_one(path) else _hdf5))(path))
        _check_count(len(found))
        if any(length < 0 for each in found for length in each.shape):
            raise ValueError
    return found


def read_all(arrays: Sequence[Stored], progress: Progress) -> list[Array]:
    total, done, found = sum(each.size for each in arrays), 0, []
    for each in arrays:
        if each.obstacle:
            raise InputError(f"{each.file.name} can't be read: {each.name} is {each.obstacle}.")
        if total > MAX_BYTES or max(each.shape, default=0) > MAX_LENGTH:
            raise InputError(
                f"{each.file.name} is past the limit of {MAX_BYTES >> 30} GiB of arrays, or of "
                f"{MAX_LENGTH:,} points: it holds {max(arrays, key=lambda each: each.size)}."
            )
    for each in arrays:
        for step in _steps(each):
            if isinstance(step, np.ndarray):
                found.append(step)
            else:
                progress((done + step * each.size) / max(total, 1))
        done += each.size
    return found


def _steps(array: Stored) -> Reading:
    """As a generator, it leaves alone what `progress` raises."""
    with _refusing(array.file):
        yield 0.0
        yield from array.read()


@contextmanager
def _refusing(path: Path) -> Iterator[None]:
    kind = "IDX" if IDX_ENDING.search(path.name) else path.suffix.lower()
    try:
        yield
    except InputError as error:
        raise InputError(f"{path.name} can't be read: {error}") from None
    except Exception as error:  # Each library has errors of its own.
        is_plain = isinstance(error, FileNotFoundError | PermissionError) and error.errno
        reason = (
            os.strerror(is_plain)
            if is_plain
            else f"it is damaged, or it is not a valid {kind} file"
        )
        raise InputError(f"{path.name} can't be read: {reason}.") from error


def _check_count(count: int) -> None:
    if count > MOST_ARRAYS:
        raise InputError(f"it is past the limit of {MOST_ARRAYS:,} arrays.")


def _streamed(
    path: Path, name: str, opener: Opener, header: Callable[[IO[bytes]], tuple[Any, ...]]
) -> Stored:
    """An array whose bytes follow its header."""
    with opener() as stream:
        shape, is_by_columns, dtype = header(stream)
        start = stream.tell()

    def read() -> Reading:
        size, contents = prod(shape) * dtype.itemsize, bytearray()
        with opener() as stream:
            stream.read(start)
            while chunk := stream.read(min(CHUNK, size - len(contents))):
                contents += chunk
                yield len(contents) / size
            stream.read(1)  # At the end, a checksum is compared.
        yield np.frombuffer(contents, dtype).reshape(shape, order="F" if is_by_columns else "C")

    return Stored(path, name, shape, dtype.itemsize, read, _obstacle(dtype))


def _obstacle(dtype: np.dtype[Any]) -> str:
    if dtype.hasobject:
        return "made of Python objects, which are not safe to load"
    return "" if dtype.kind in "biufSU" else "neither plain numbers nor text"


def _npy_header(stream: IO[bytes]) -> tuple[Any, ...]:
    npy = np.lib.format
    if npy.read_magic(stream) != (1, 0):  # Only records with thousands of fields need a later one.
        raise ValueError
    return npy.read_array_header_1_0(stream)


def _npy(path: Path) -> Iterator[Stored]:
    yield _streamed(path, path.name, partial(path.open, "rb"), _npy_header)


def _npz(path: Path) -> Iterator[Stored]:
    """The file is closed between readings, since Windows can't delete an open one."""

    @contextmanager
    def members() -> Iterator[list[tuple[str, Opener]]]:
        with path.open("rb") as source:
            try:
                files = files_in(source, path.name)
            except InputError as error:
                raise error.__cause__ or error from None
            _check_count(len(files))
            arrays = [file for file in files if file.name.endswith(".npy")]
            yield [("/".join(file.parts)[:-4], file.fetch) for file in arrays if file.fetch]

    def read(index: int) -> Reading:
        with members() as found:
            yield from _streamed(path, *found[index], _npy_header).read()

    with members() as found:
        listed = [_streamed(path, *member, _npy_header) for member in found]
    for index, each in enumerate(listed):
        yield replace(each, read=partial(read, index))


def _idx(path: Path) -> Iterator[Stored]:
    def header(stream: IO[bytes]) -> tuple[Any, ...]:
        zero, kind, axes = struct.unpack(">HBB", stream.read(4))
        if zero:
            raise ValueError
        return struct.unpack(f">{axes}I", stream.read(4 * axes)), False, np.dtype(_IDX_TYPES[kind])

    with path.open("rb") as file:  # Some browsers unpack a download, and leave its name.
        is_packed = file.read(2) == b"\x1f\x8b"
    yield _streamed(path, path.name, partial(gzip.open if is_packed else open, path, "rb"), header)


def _mat(path: Path) -> Iterator[Stored]:
    from scipy.io import matlab

    def read(name: str) -> Reading:
        yield np.asarray(matlab.loadmat(path, variable_names=[name])[name])

    with path.open("rb") as file:
        if file.read(19) == b"# Created by Octave":
            raise InputError("it is in Octave's text format. Save it with save -v7.")
    if (version := matlab.matfile_version(str(path))[0]) == 2:
        yield from _hdf5(path, is_matlab=True)
        return
    sizes = list(islice(item_sizes(path), MOST_ARRAYS + 1)) if version else []
    _check_count(len(sizes))
    listed = matlab.whosmat(path, chars_as_strings=False)
    for (name, shape, _), size in zip(listed, sizes or [8] * len(listed), strict=True):
        obstacle = "no plain array of real numbers" if size is None else ""
        yield Stored(path, name, shape, size or 1, partial(read, name), obstacle)


def _hdf5(path: Path, is_matlab: bool = False) -> Iterator[Stored]:
    import h5py

    def read(name: str, is_text: bool) -> Reading:
        with h5py.File(path, "r", locking=False) as file:
            source = file[name]
            array = np.empty(source.shape, source.dtype)
            # A chunk is unpacked whole, so it should be read once.
            rows = (source.chunks or (1,))[0]
            step = rows * max(8 * CHUNK // max(array[:rows].nbytes, 1), 1)
            for start in range(0, len(array), step):
                array[start : start + step] = source[start : start + step]
                yield start / len(array)
        yield array.astype(bytes) if is_text else array.T if is_matlab else array

    def visit(name: str, item: Any) -> None:
        """It is not called for links."""
        if not (isinstance(item, h5py.Dataset) and item.shape) or name.startswith("#"):
            return
        is_text = bool(h5py.check_string_dtype(item.dtype))
        obstacle = "" if is_text else _obstacle(item.dtype)
        if item.is_virtual or item.external:
            obstacle = "kept in other files, which are not opened"
        if prod(item.chunks or ()) * item.dtype.itemsize > MAX_BYTES:
            obstacle = f"stored in pieces past the limit of {MAX_BYTES >> 30} GiB"
        shape = item.shape[:: -1 if is_matlab else 1]
        reader = partial(read, name, is_text)
        found.append(Stored(path, name, shape, item.dtype.itemsize, reader, obstacle))
        _check_count(len(found))

    found: list[Stored] = []
    with h5py.File(path, "r", locking=False) as file:
        file.visititems(visit)
    yield from found
