"""Finding a folder's pictures and their classes by name alone, so that a refusal is quick."""

import os
import unicodedata
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from nnviz.data.dataset import in_natural_order
from nnviz.data.splitting import part_named
from nnviz.errors import InputError, counted, listing, some

MAX_PICTURES = 100_000
SUFFIXES = frozenset(
    (".png", ".jpg", ".jpeg", ".jpe", ".jfif", ".bmp", ".gif", ".tif", ".tiff", ".webp")
) | {".pbm", ".pgm", ".pnm", ".ppm", ".heic", ".heif"}
FOREIGN_SUFFIXES = frozenset((".avif", ".jxl", ".svg", ".dng", ".cr2", ".nef"))
LAYOUT = "Put the pictures of each class into a subfolder of their own, such as cats and dogs."


class Found(NamedTuple):
    part: str
    label: str
    path: Path


@dataclass
class Survey:
    name: str
    breathe: Callable[[], None]
    files: list[Found] = field(default_factory=list)
    labels: dict[str, str] = field(default_factory=dict)
    """The first spelling met of each class, by its lowercase."""
    strays: list[str] = field(default_factory=list)
    """The suffix of each file that is not a picture in a known format."""
    loose: int = 0
    passed_over: list[str] = field(default_factory=list)
    copies: list[str] = field(default_factory=list)

    def take(self, labeled: Mapping[Path, str]) -> None:
        """In place of a search, for pictures whose labels are known."""
        for path, label in labeled.items():
            part = part_named(path.parent.name) or "train"
            self.files.append(Found(part, self.labels.setdefault(label.casefold(), label), path))
        self._check_count(len(self.files))

    def search(self, path: Path) -> None:
        folders = self._enter(path)
        parts = {folder: part_named(folder.name) for folder in folders}
        if not any(part == "train" and self._holds_classes(f) for f, part in parts.items()):
            self._add_classes("train", folders)
            return
        for folder in sorted(folders, key=lambda folder: parts[folder] != "train"):
            if part := parts[folder]:
                self._add_classes(part, self._enter(folder))
            else:
                self.passed_over.append(shown(folder.name))

    def classes(self, labels: set[str], cause: str = "") -> tuple[str, ...]:
        """Put the labels in order, or refuse them if there is nothing to tell apart."""
        cause = cause or self._foreign() or LAYOUT
        if not labels:
            raise InputError(f"{self.name} has no subfolders with pictures to train on. {cause}")
        if len(labels) == 1:
            raise InputError(
                f"{self.name} has only one class, {min(labels)}, and training needs at least two. "
                f"{cause}"
            )
        parts = {part_named(label) for label in labels}
        if "train" in parts and len(parts) > 1 and None not in parts:
            raise InputError(
                f"{self.name} has the folders {some(in_natural_order(labels))}, but no "
                f"classes inside them. {LAYOUT}"
            )
        return in_natural_order(labels)

    def notes(self, classes: Sequence[str]) -> list[str]:
        notes = [foreign] if (foreign := self._foreign()) else []
        if strays := sum(suffix not in FOREIGN_SUFFIXES for suffix in self.strays):
            notes.append(f"Skipped {counted(strays, 'stray file')}.")
        if self.loose:
            notes.append(f"Skipped {counted(self.loose, 'picture')} outside the class folders.")
        if self.copies:
            notes.append(
                f"Left out, because it is a copy of the folder around it: {some(self.copies)}."
            )
        if self.passed_over:
            notes.append(
                f"Left out, because it is not a training or test folder: {some(self.passed_over)}."
            )
        if unknown := in_natural_order(set(self.labels.values()) - set(classes)):
            notes.append(
                f"Left out, because there are no training pictures of it: {some(unknown)}."
            )
        return notes

    def _foreign(self) -> str:
        foreign = [suffix[1:].upper() for suffix in self.strays if suffix in FOREIGN_SUFFIXES]
        if not foreign:
            return ""
        return (
            f"Skipped {counted(len(foreign), 'picture')} in {listing(sorted(set(foreign)))} "
            "format, which can't be read. Convert to JPEG or PNG first."
        )

    def _holds_classes(self, folder: Path) -> bool:
        """A folder named train may also be a class, beside car and bus."""
        folders, pictures, _ = self._list(folder)
        return len(folders) > len(pictures) or (len(folders) > 1 and len(pictures) < 5)

    def _enter(self, folder: Path) -> list[Path]:
        """Return the subfolders, from inside any wrappers such as unpacking leaves."""
        folders, pictures, others = self._list(folder)
        self.loose += len(pictures)
        self.strays += [path.suffix.lower() for path in others]
        if len(folders) == 1 and not folders[0].is_symlink() and self._holds_classes(folders[0]):
            return self._enter(folders[0])
        copies = [each for each in folders if self._is_copy(each, folders)]
        self.copies += [shown(each.name) for each in copies]
        return [each for each in folders if each not in copies]

    def _is_copy(self, folder: Path, siblings: list[Path]) -> bool:
        """Unpacking twice leaves one, whose subfolders are named like the folders beside it."""
        others = {each.name.casefold() for each in siblings if each != folder}
        inner = {
            name.casefold() for name, is_folder, _ in islice(_entries(folder), 500) if is_folder
        }
        return len(inner & others) > 1 or bool(others and others <= inner)

    def _add_classes(self, part: str, folders: list[Path]) -> None:
        for folder in folders:
            name = shown(folder.name).strip()
            label = self.labels.setdefault(name.casefold(), name)
            waiting = [folder]
            while waiting:
                inner, pictures, others = self._list(waiting.pop())
                waiting += [path for path in inner if not path.is_symlink()]  # A link may loop.
                for path in others:
                    # Pictures saved from the web often lack a suffix.
                    if not path.suffix and not _is_hidden(path.name) and path.is_file():
                        pictures.append(path)
                    else:
                        self.strays.append(path.suffix.lower())
                self.files += [Found(part, label, path) for path in pictures]
                self._check_count(len(self.files))

    def _list(self, folder: Path) -> list[list[Path]]:
        """Its folders, its pictures and its other files."""
        folders, pictures, others = [], [], []
        for number, (name, is_folder, is_file) in enumerate(_entries(folder)):
            if number % 256 == 0:
                self.breathe()
            if is_folder:
                folders += [] if _is_hidden(name) else [name]
            elif is_file and not _is_hidden(name) and Path(name).suffix.lower() in SUFFIXES:
                pictures.append(name)
                self._check_count(len(pictures))
            else:
                others.append(name)
        return [[folder / name for name in sorted(names)] for names in (folders, pictures, others)]

    def _check_count(self, count: int) -> None:
        if count > MAX_PICTURES:
            raise InputError(
                f"{self.name} is past the limit of {MAX_PICTURES:,} pictures. "
                "Choose a folder with fewer."
            )


def shown(name: str) -> str:
    """A file's name as text that can be printed and saved, whatever system wrote it."""
    return unicodedata.normalize("NFC", os.fsencode(name).decode(errors="replace"))


def _entries(folder: Path) -> Iterator[tuple[str, bool, bool]]:
    try:
        with os.scandir(folder) as entries:
            for entry in entries:
                yield entry.name, entry.is_dir(), entry.is_file()
    except OSError as error:
        name = shown(folder.name)
        raise InputError(f"The folder {name} can't be read: {error.strerror}.") from None


def _is_hidden(name: str) -> bool:
    return name.startswith(".") or name in ("__MACOSX", "@eaDir", "__pycache__")
