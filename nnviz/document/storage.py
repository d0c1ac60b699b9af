"""Project files: a zip of a JSON description and of arrays in the safetensors format."""

import io
import os
import zipfile
import zlib
from contextlib import suppress
from pathlib import Path
from typing import IO, BinaryIO

import msgspec
import safetensors.numpy
from safetensors import SafetensorError

from nnviz.data.archives import MAX_UNPACKED_BYTES, METHODS
from nnviz.document import drafts
from nnviz.document.project import Project
from nnviz.document.stored import whole
from nnviz.document.stored.arrays import Arrays
from nnviz.document.stored.records import Description
from nnviz.engine.trainer import Breathe, carry_on
from nnviz.errors import InputError, as_path, of_type

SUFFIX = ".nnviz"
_DESCRIPTION, _ARRAYS = "project.json", "arrays.safetensors"
_DAMAGED = "It is damaged, or it is not an nnviz project."
DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    KeyError,
    RuntimeError,
    ValueError,
    SafetensorError,
    msgspec.MsgspecError,
)


class _Version(msgspec.Struct):
    version: int


def save(project: Project, path: str | os.PathLike[str]) -> None:
    as_path(path, "save")
    write(path, of_type(project, Project, "save"))


def packed(project: Project) -> bytes:
    _pack(project, file := io.BytesIO())
    return file.getvalue()


def _pack(project: Project, file: BinaryIO) -> None:
    description, arrays = whole.pack(project)
    with zipfile.ZipFile(file, "w") as archive:
        text = msgspec.json.format(msgspec.json.encode(description))
        archive.writestr(zipfile.ZipInfo(_DESCRIPTION), text)
        entry = zipfile.ZipInfo(_ARRAYS)
        entry.file_size = sum(array.nbytes for array in arrays.values())  # It decides on ZIP64.
        with archive.open(entry, "w") as member:
            _write_safetensors(arrays, member)


def _write_safetensors(arrays: Arrays, file: IO[bytes]) -> None:
    """The library's `save` copies them all while it holds the GIL, and so stops the window."""
    names = sorted(arrays, key=lambda name: (-arrays[name].itemsize, name))
    header, end = {}, 0
    for name in names:
        array = arrays[name]
        kind = "BOOL" if array.dtype == bool else f"{array.dtype.kind.upper()}{8 * array.itemsize}"
        offsets = end, (end := end + array.nbytes)
        header[name] = {"dtype": kind, "shape": array.shape, "data_offsets": offsets}
    text = msgspec.json.encode(header)
    text += b" " * (-len(text) % 8)
    file.write(len(text).to_bytes(8, "little") + text)
    for name in names:
        array = arrays[name].ravel()
        file.write(array.astype(array.dtype.newbyteorder("<"), copy=False).view("u1").data)


def write(
    path: str | os.PathLike[str], contents: bytes | Project, last_chance: Breathe = carry_on
) -> None:
    """`last_chance` may raise, to leave the file as it was."""
    check_writable(path)
    try:
        with drafts.replacing(Path(path).resolve(), last_chance) as file:
            _pack(contents, file) if isinstance(contents, Project) else file.write(contents)
    except OSError as error:
        raise InputError(f"{path} can't be saved: {error.strerror}.") from error


def check_writable(path: str | os.PathLike[str]) -> None:
    """Refuse a place that can't take the file, before any work is spent on its contents."""
    try:
        obstacle = _obstacle(path)
    except OSError as error:
        obstacle = error.strerror
    if obstacle:
        raise InputError(f"{path} can't be saved: {obstacle}.")


def _obstacle(path: str | os.PathLike[str]) -> str | None:
    # Saving follows links, and it renames over the target, which would replace anything there.
    target = Path(os.path.realpath(path))
    if target.is_dir() or os.fspath(path).endswith(("/", os.sep)):
        return "that is a folder"
    if not target.parent.is_dir():
        return f"the folder {target.parent} doesn't exist"
    if not os.access(target.parent, os.W_OK):
        return f"the folder {target.parent} is read-only"
    if os.path.lexists(target) and not target.is_file():
        return "that is not an ordinary file"
    if target.exists() and not os.access(target, os.W_OK):
        return "that file is read-only"
    drafts.try_out(target.parent)
    return None


def is_imported(path: Path) -> bool:
    """Whether it is another program's file, which can be read but not saved to."""
    return path.suffix.lower() == ".onnx"


def read_imported(path: Path, pixels: str | None = None) -> Project:
    from nnviz.document.imported.reading import read_onnx  # Its library would slow every start.

    return read_onnx(path, pixels)


def read(source: str | os.PathLike[str]) -> Project:
    if is_imported(Path(source)):
        return read_imported(Path(source))
    return unpack(source, str(source), MAX_UNPACKED_BYTES)


def unpack(file: str | os.PathLike[str] | BinaryIO, name: str, limit: int) -> Project:
    try:
        with zipfile.ZipFile(file) as archive:
            return _unpack(archive, limit)
    except OSError as error:
        reason = f"{error.strerror}." if error.filename else _DAMAGED
    except InputError as error:
        reason = str(error)
    except DAMAGE:
        reason = _DAMAGED
    raise InputError(f"{name} can't be opened. {reason}")


def _unpack(archive: zipfile.ZipFile, limit: int) -> Project:
    if any(member.compress_type not in METHODS for member in archive.infolist()):
        raise InputError(_DAMAGED)
    if sum(member.file_size for member in archive.infolist()) > limit:
        size = f"{limit >> 20} MiB" if limit % 2**30 else f"{limit >> 30} GiB"
        raise InputError(f"It unpacks to more than the limit of {size}.")
    text = archive.read(_DESCRIPTION)
    if msgspec.json.decode(text, type=_Version).version > whole.VERSION:
        raise InputError("It was saved by a newer version of nnviz, so update nnviz first.")
    description = msgspec.json.decode(text, type=Description)
    return whole.unpack(description, safetensors.numpy.load(archive.read(_ARRAYS)))


def is_project(path: Path) -> bool:
    """By its name, or if it has been renamed, by what it holds."""
    if is_imported(path) or path.suffix.lower() == SUFFIX:
        return True
    with suppress(OSError, *DAMAGE), zipfile.ZipFile(path) as archive:
        return _DESCRIPTION in archive.namelist()
    return False
