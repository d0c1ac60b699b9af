"""The files in a folder or a zip, listed alike. Nothing is unpacked to the disk."""

import io
import os
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from pathlib import Path, PureWindowsPath
from unicodedata import normalize

from nnviz.document.storage import METHODS
from nnviz.errors import InputError

MOST_FILES = 2_000_000
"""Far more than a class brings, even if some hand in their data sets or their whole Python."""
_LITTER = ("__macosx", "thumbs.db", "desktop.ini")


@dataclass(frozen=True)
class File:
    parts: tuple[str, ...]
    size: int = 0
    fetch: Callable[[], bytes] | None = None
    """None for a folder."""

    @property
    def name(self) -> str:
        return self.parts[-1]

    def below(self, levels: int = 1) -> "File":
        return replace(self, parts=self.parts[levels:])

    def read(self, limit: int) -> bytes:
        if self.size > limit:
            sizes = f"{self.size / 2**20:,.0f} MiB, and the limit is {limit >> 20:,} MiB"
            raise InputError(f"{self.name} is too large: it has {sizes}.")
        if not (self.size and self.fetch):
            raise InputError(f"{self.name} is empty.")
        with refusing(f"{self.name} can't be read", "it is damaged, or has a password"):
            return self.fetch()


@contextmanager
def refusing(what: str, reason: str = "it is damaged, or it is no zip") -> Iterator[None]:
    """Each way of packing has errors of its own. Only those of the system name their cause."""
    try:
        yield
    except Exception as error:
        raise InputError(f"{what}: {getattr(error, 'strerror', None) or reason}.") from error


def files_in(source: Path | bytes, name: str) -> list[File]:
    with refusing(f"{name} can't be opened"):
        every = _walk(source) if isinstance(source, Path) and source.is_dir() else _unzip(source)
        found = [
            replace(file, parts=tuple(normalize("NFC", part) for part in file.parts))
            for file in islice(every, MOST_FILES)
            if file.parts and not any(p.startswith(".") or p.lower() in _LITTER for p in file.parts)
        ]
        if next(every, None):
            raise OSError(0, f"it holds more than {MOST_FILES:,} files")
    return sorted(found, key=lambda file: file.parts)


def _walk(root: Path) -> Iterator[File]:
    for folder, folders, names in os.walk(root):
        for path in (Path(folder, name) for name in (*folders, *names)):
            file = File(path.relative_to(root).parts)
            with suppress(OSError):  # What can't be looked at is missing, for its student alone.
                if path.is_file():
                    file = File(file.parts, path.stat().st_size, path.read_bytes)
            yield file


def _unzip(source: Path | bytes) -> Iterator[File]:
    archive = zipfile.ZipFile(source if isinstance(source, Path) else io.BytesIO(source))
    for member in archive.infolist():
        written = PureWindowsPath(member.filename)  # Some programs write backslashes.
        parts = written.parts[bool(written.anchor) :]
        is_folder = member.filename.endswith(("/", "\\"))
        yield File(parts, member.file_size, None if is_folder else partial(_read, archive, member))


def _read(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    if member.compress_type not in METHODS:  # The others unpack without a bound.
        raise OSError(0, "it is packed in an unusual way")
    with archive.open(member) as file:
        return file.read(member.file_size)
