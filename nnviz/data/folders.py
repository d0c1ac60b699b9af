"""From a folder of pictures, with one subfolder for each class, to a data set."""

import os
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from nnviz.data.dataset import Dataset, Split, hold_out
from nnviz.data.pictures import open_picture
from nnviz.data.shipped import PHOTO_NOTE
from nnviz.engine.arrays import Matrix
from nnviz.errors import InputError, counted, listing

MAX_PICTURES = 100_000
SIDE = 32
TEST_FRACTION = 0.2
FAINTEST_COLOR = 3
"""Compression may leave the channels of a gray picture a little less than this far apart."""
SUFFIXES = frozenset(
    ("", ".png", ".jpg", ".jpeg", ".jpe", ".jfif", ".bmp", ".gif", ".tif", ".tiff", ".webp")
) | {".pbm", ".pgm", ".pnm", ".ppm"}
PARTS = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("test", "testing"), "test"),
    **dict.fromkeys(("val", "valid", "validation", "dev"), "validation"),
}
LAYOUT = "Put the pictures of each class into a subfolder of their own, such as cats and dogs."

Progress = Callable[[float], None]
Pixels = NDArray[np.uint8]


@dataclass(frozen=True)
class _Picture:
    part: str
    label: str
    pixels: Pixels


def read_folder(path: Path, progress: Progress = lambda _: None) -> Dataset:
    """`progress` is told the share that is done, and may raise to cancel."""
    name = path.resolve().name or str(path)
    survey = _Survey(name, progress)
    survey.search(path)
    _check_classes(name, [label for _, label, _ in survey.files])
    pictures, failures = _read_all(survey, progress)
    notes = survey.notes()
    if failures:
        notes.append(f"Skipped {counted(len(failures), 'unreadable picture')}. {failures[0]}")
    if failures and not pictures:
        raise InputError(f"No picture in {name} can be read. {failures[0]}")

    classes = _ordered({picture.label for picture in pictures if picture.part == "train"})
    _check_classes(name, classes)
    if unknown := _ordered(set(survey.labels.values()) - set(classes)):
        notes.append(f"Left out, for lack of training pictures: {_some(unknown)}.")
    index = {label: number for number, label in enumerate(classes)}
    pictures = [picture for picture in pictures if picture.label in index]

    shape = _common_shape(pictures, progress)
    x = np.empty((len(pictures), int(np.prod(shape))), np.uint8)
    for row, picture in enumerate(pictures):
        x[row] = _fitted(picture.pixels, shape)
        progress(0.95 + 0.05 * (row + 1) / len(pictures))
    y = np.array([index[picture.label] for picture in pictures], np.int64)
    train, test, how = _split(x, y, np.array([picture.part for picture in pictures]))
    is_color = len(shape) == 3
    summary = (
        f"{len(y):,} pictures in {len(classes):,} classes, read as {shape[1]} × {shape[0]} pixels "
        f"in {'color' if is_color else 'gray'}. {how}"
    )
    return Dataset(
        name=name,
        train=train,
        test=test,
        classes=classes,
        target_name="class",
        picture=shape,
        notes=(summary, *notes, *([PHOTO_NOTE] if is_color else [])),
    )


def read_picture(source: Path | BinaryIO, name: str, shape: tuple[int, ...]) -> Matrix:
    """One row of values in [0, 1], prepared like the pictures of a folder that has this shape."""
    pixels = np.asarray(_resized(_opaque(source, name), shape))
    return np.divide(_fitted(pixels, shape), np.float32(255))[None]


@dataclass
class _Survey:
    """Finds the pictures and their classes by name alone, so that a refusal is quick."""

    name: str
    progress: Progress
    files: list[tuple[str, str, Path]] = field(default_factory=list)
    """The part, the class and the place of each picture."""
    labels: dict[str, str] = field(default_factory=dict)
    """The first spelling met of each class, by its lowercase."""
    strays: int = 0
    loose: int = 0
    passed_over: list[str] = field(default_factory=list)

    def search(self, path: Path) -> None:
        folders = self._enter(path)
        parts = {folder: _part(folder) for folder in folders}
        if not any(part == "train" and self._holds_classes(f) for f, part in parts.items()):
            self._add_classes("train", folders)
            return
        for folder in sorted(folders, key=lambda folder: parts[folder] != "train"):
            if part := parts[folder]:
                self._add_classes(part, self._enter(folder))
            else:
                self.passed_over.append(folder.name)

    def notes(self) -> list[str]:
        notes = []
        if self.strays:
            notes.append(f"Skipped {counted(self.strays, 'stray file')}.")
        if self.loose:
            notes.append(f"Skipped {counted(self.loose, 'picture')} outside the class folders.")
        if self.passed_over:
            notes.append(f"Left out, as neither training nor test: {_some(self.passed_over)}.")
        return notes

    def _holds_classes(self, folder: Path) -> bool:
        """A folder named train may also be a class, beside car and bus."""
        folders, pictures, _ = self._list(folder)
        return len(folders) > len(pictures) or (len(folders) > 1 and len(pictures) < 5)

    def _enter(self, folder: Path) -> list[Path]:
        """Return the subfolders, from inside any wrappers such as unpacking leaves."""
        folders, pictures, strays = self._list(folder)
        self.loose += len(pictures)
        self.strays += strays
        if len(folders) == 1 and not folders[0].is_symlink() and self._holds_classes(folders[0]):
            return self._enter(folders[0])
        return folders

    def _add_classes(self, part: str, folders: list[Path]) -> None:
        for folder in folders:
            label = self.labels.setdefault(folder.name.strip().casefold(), folder.name.strip())
            waiting = [folder]
            while waiting:
                inner, pictures, strays = self._list(waiting.pop())
                waiting += [path for path in inner if not path.is_symlink()]  # A link may loop.
                self.strays += strays
                self.files += [(part, label, path) for path in pictures]
                self._check_count(len(self.files))

    def _list(self, folder: Path) -> tuple[list[Path], list[Path], int]:
        """The subfolders, the pictures, and the number of other files."""
        folders, pictures, strays = [], [], 0
        for number, (name, is_folder, is_file) in enumerate(_entries(folder)):
            if number % 256 == 0:
                self.progress(0)
            is_hidden = name.startswith(".") or name in ("__MACOSX", "@eaDir", "__pycache__")
            if is_folder:
                folders += [] if is_hidden else [name]
            elif is_file and not is_hidden and Path(name).suffix.lower() in SUFFIXES:
                pictures.append(name)
                self._check_count(len(pictures))
            else:
                strays += 1
        return (
            [folder / name for name in sorted(folders)],
            [folder / name for name in sorted(pictures)],
            strays,
        )

    def _check_count(self, count: int) -> None:
        if count > MAX_PICTURES:
            raise InputError(
                f"{self.name} is past the limit of {MAX_PICTURES:,} pictures. "
                "Choose a folder with fewer."
            )


def _entries(folder: Path) -> Iterable[tuple[str, bool, bool]]:
    try:
        with os.scandir(folder) as entries:
            for entry in entries:
                yield entry.name, entry.is_dir(), entry.is_file()
    except OSError as error:
        raise InputError(f"The folder {folder.name} can't be read: {error.strerror}.") from None


def _part(folder: Path) -> str | None:
    """Reads Train, training_set and seg_train alike."""
    words = re.findall("[a-z]+", folder.name.lower())
    return next((PARTS[word] for word in words if word in PARTS), None)


def _check_classes(name: str, labels: Iterable[str]) -> None:
    classes = set(labels)
    if not classes:
        raise InputError(
            f"{name} has no subfolders with pictures to train on (PNG, JPEG, BMP, GIF, TIFF, WebP "
            f"or PPM). {LAYOUT}"
        )
    if len(classes) == 1:
        raise InputError(
            f"{name} has only one class, {classes.pop()}, and training needs at least two. {LAYOUT}"
        )


def _ordered(labels: set[str]) -> tuple[str, ...]:
    """2 comes before 10, and not-cat before cat, so that a single output means "cat"."""

    def key(label: str) -> tuple[bool, str]:
        denies = len(labels) == 2 and re.match(r"(no|not|non)([\W_]|$)", label.lower())
        return not denies, re.sub(r"\d+", lambda number: number[0].zfill(20), label.casefold())

    return tuple(sorted(sorted(labels), key=key))


def _some(names: tuple[str, ...] | list[str]) -> str:
    return listing([*names[:4], f"{len(names) - 4:,} more"] if len(names) > 5 else names, "and")


def _read_all(survey: _Survey, progress: Progress) -> tuple[list[_Picture], list[str]]:
    """Return the pictures, of which the small ones keep their size, and why the others failed."""
    pictures, failures = [], []
    for done, (part, label, path) in enumerate(survey.files):
        progress(0.9 * done / len(survey.files))
        try:
            image = _opaque(path, f"{path.parent.name}/{path.name}")
        except InputError as error:
            failures.append(str(error))
            continue
        image = _resized(image, (SIDE, SIDE)) if max(image.size) > SIDE else image
        pictures.append(_Picture(part, label, np.asarray(image)))
    return pictures, failures


def _opaque(source: Path | BinaryIO, name: str) -> Image.Image:
    """The picture in eight-bit RGB, on white where it is transparent."""
    image = open_picture(source, name, 4 * SIDE)
    if image.mode.startswith(("I", "F")):  # More than eight bits, of which any number may be used.
        deep = np.nan_to_num(np.asarray(image.convert("F")), posinf=0).clip(0)
        image = Image.fromarray((deep / (deep.max() or 1) * 255).round().astype(np.uint8))
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return image.convert("RGB")


def _resized(image: Image.Image, shape: tuple[int, ...]) -> Image.Image:
    return image.resize((shape[1], shape[0]), Image.Resampling.BICUBIC, reducing_gap=4)


def _fitted(pixels: Pixels, shape: tuple[int, ...]) -> Pixels:
    if pixels.shape == shape:
        return pixels.ravel()
    image = _resized(Image.fromarray(pixels), shape)
    return np.asarray(image if len(shape) == 3 else image.convert("L")).ravel()


def _common_shape(pictures: list[_Picture], progress: Progress) -> tuple[int, ...]:
    sizes = {picture.pixels.shape[:2] for picture in pictures}
    size = sizes.pop() if len(sizes) == 1 else (SIDE, SIDE)
    for done, picture in enumerate(pictures):
        progress(0.9 + 0.05 * done / len(pictures))
        pixels = picture.pixels.astype(np.int16)
        if np.abs(pixels - pixels[..., :1]).max() >= FAINTEST_COLOR:
            return (*size, 3)
    return size


def _split(x: Pixels, y: NDArray[np.int64], parts: NDArray[np.str_]) -> tuple[Split, Split, str]:
    random = np.random.default_rng(0)
    tested = next((part for part in ("test", "validation") if part in parts), None)
    if tested is None:
        train, test = hold_out(np.asarray(x), y, TEST_FRACTION, random)
        return train, test, "A fifth of each class is held out for testing."
    train, test = (
        Split(x[rows], y[rows])
        for rows in (
            random.permutation(np.flatnonzero(m)) for m in (parts != tested, parts == tested)
        )
    )
    how = f"The {tested} folder is used for testing"
    joined = tested == "test" and "validation" in parts
    return train, test, f"{how}{', and the validation folder for training' if joined else ''}."
