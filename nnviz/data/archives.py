"""The files in a folder or a zip, listed alike, and unpacking within limits."""

import io
import os
import re
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryFile
from typing import IO
from unicodedata import normalize

from nnviz.errors import InputError

MOST_FILES = 2_000_000
"""Far more than a class brings, even if some hand in their data sets or their whole Python."""
MOST_UNPACKED_FILES, MAX_UNPACKED_BYTES, MOST_LEVELS = 200_000, 2 * 2**30, 32
METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
"""The others unpack without a bound."""
CHUNK = 2**20
_LITTER = ("__macosx", "thumbs.db", "desktop.ini")


@dataclass(frozen=True)
class File:
    parts: tuple[str, ...]
    size: int = 0
    fetch: Callable[[], IO[bytes]] | None = None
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
        return b"".join(self.chunks())

    def chunks(self) -> Iterator[bytes]:
        assert self.fetch
        reason = "it is damaged, or has a password"
        with refusing(f"{self.name} can't be read", reason), self.fetch() as stream:
            yield from iter(partial(stream.read, CHUNK), b"")


@contextmanager
def refusing(what: str, reason: str = "it is damaged, or it is not a zip file") -> Iterator[None]:
    """Each way of packing has errors of its own. Only those of the system name their cause."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        raise InputError(f"{what}: {getattr(error, 'strerror', None) or reason}.") from error


def files_in(source: Path | bytes | IO[bytes], name: str, most: int = MOST_FILES) -> list[File]:
    with refusing(f"{name} can't be opened"):
        every = _walk(source) if isinstance(source, Path) and source.is_dir() else _unzip(source)
        found = [
            replace(file, parts=tuple(normalize("NFC", part) for part in file.parts))
            for file in islice(every, most)
            if file.parts and not any(p.startswith(".") or p.lower() in _LITTER for p in file.parts)
        ]
        if next(every, None):
            raise OSError(0, f"it holds more than {most:,} files")
    return sorted(found, key=lambda file: file.parts)


def unpack(
    path: Path, folder: Path, progress: Callable[[float], None] = lambda _: None, nesting: int = 0
) -> None:
    """Zips inside it become folders, up to `nesting` deep, and count towards the same limits."""
    files_left, bytes_left = MOST_UNPACKED_FILES, MAX_UNPACKED_BYTES
    what, shown = f"{path.name} can't be opened", 0.0

    def level(source: Path | IO[bytes], name: str, root: Path, depth: int) -> None:
        nonlocal files_left, bytes_left, shown
        files = files_in(source, name, MOST_UNPACKED_FILES)
        size, done = sum(file.size for file in files), 0
        files_left, bytes_left = files_left - len(files), bytes_left - size
        if bytes_left < 0:
            raise InputError(f"{what}: it unpacks to more than {MAX_UNPACKED_BYTES >> 30} GiB.")
        if files_left < 0:
            raise InputError(f"{what}: it holds more than {MOST_UNPACKED_FILES:,} files.")
        if depth > nesting or any(len(file.parts) > MOST_LEVELS for file in files):
            raise InputError(
                f"{what}: it has folders more than {MOST_LEVELS} deep, or zips more than {nesting}."
            )
        for file in (file for file in files if file.fetch):
            progress(shown)
            # On Windows, a colon would lead to another drive.
            target = root.joinpath(*(re.sub(r'[<>:"|?*]', "_", part) for part in file.parts))
            target.parent.mkdir(parents=True, exist_ok=True)
            is_zip = nesting and target.suffix.lower() == ".zip"
            with TemporaryFile() if is_zip else target.open("wb") as copy:
                for chunk in file.chunks():
                    done += copy.write(chunk)
                    progress(shown := shown if depth else done / size)
                if is_zip and not target.with_suffix("").exists():
                    level(copy, file.name, target.with_suffix(""), depth + 1)

    try:
        level(path, path.name, folder, 0)
    except OSError as error:
        raise InputError(f"{what}: {error.strerror}.") from None


def _walk(root: Path) -> Iterator[File]:
    for folder, folders, names in os.walk(root):
        for path in (Path(folder, name) for name in (*folders, *names)):
            file = File(path.relative_to(root).parts)
            with suppress(OSError):  # What can't be looked at is missing, for its student alone.
                if path.is_file():
                    file = File(file.parts, path.stat().st_size, partial(io.FileIO, path))
            yield file


def _unzip(source: Path | bytes | IO[bytes]) -> Iterator[File]:
    file = io.BytesIO(source) if isinstance(source, bytes) else source
    try:  # macOS writes its names in UTF-8 without saying so.
        archive = zipfile.ZipFile(file, metadata_encoding="utf-8")
    except UnicodeDecodeError:
        archive = zipfile.ZipFile(file)
    for member in archive.infolist():
        written = PureWindowsPath(member.filename)  # Some programs write backslashes.
        parts = written.parts[bool(written.anchor) :]
        is_folder = member.filename.endswith(("/", "\\"))
        yield File(parts, member.file_size, None if is_folder else partial(_open, archive, member))


def _open(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> IO[bytes]:
    if member.compress_type not in METHODS:
        raise OSError(0, "it is packed in an unusual way")
    return archive.open(member)
