"""From a folder of pictures, with one subfolder for each class, to a data set."""

from collections.abc import Mapping
from dataclasses import replace
from os.path import commonpath
from pathlib import Path
from typing import BinaryIO, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from nnviz.data.dataset import Dataset, Progress
from nnviz.data.inputs import Pictures
from nnviz.data.pictures.folder_survey import Survey, shown
from nnviz.data.pictures.ink import FAINTEST, SMALLEST_SIDE
from nnviz.data.pictures.reading import open_picture
from nnviz.data.split import Split
from nnviz.data.splitting import USUAL_SHARE, by_parts, hold_out, with_splits
from nnviz.data.targets import Classes
from nnviz.engine.arrays import Matrix
from nnviz.errors import InputError, counted, listing

SIDE = 32
_USUAL = Pictures(SIDE, SIDE, 3)
FAINTEST_COLOR = 3
"""Compression may leave the channels of a gray picture a little less than this far apart."""
WHITES = (1, 2**8 - 1, 2**12 - 1, 2**16 - 1)
"""What stands for white in pictures of more than eight bits. The file seldom says which."""

Pixels = NDArray[np.uint8]
Labels = Mapping[Path, str] | None
"""Those of pictures that aren't sorted into subfolders."""


class _Picture(NamedTuple):
    part: str
    label: str
    pixels: Pixels
    name: str


def read_folder(
    path: Path, progress: Progress = lambda _: None, needs_test: bool = True, labels: Labels = None
) -> Dataset:
    """`progress` is told the share that is done, and may raise to cancel."""
    survey = _surveyed(path, progress, labels)
    survey.classes({label for part, label, _ in survey.files if part == "train"})
    pictures, skipped = _read_all(survey, progress)
    classes = survey.classes({each.label for each in pictures if each.part == "train"}, skipped)
    index = {label: number for number, label in enumerate(classes)}
    pictures = [picture for picture in pictures if picture.label in index]

    shape = _common_shape(pictures, progress)
    points = _points(pictures, [index[picture.label] for picture in pictures], shape, progress)
    parts = np.array([picture.part for picture in pictures])
    train, validation, test, how = _split(points, parts, needs_test)
    input, is_color = Pictures(*shape), len(shape) == 3
    summary = (
        f"{len(points):,} pictures in {len(classes):,} classes, "
        f"read as {shape[1]} × {shape[0]} pixels in {'color' if is_color else 'gray'}. {how}"
    ).strip()
    said = (summary, *survey.notes(classes), skipped)
    notes = tuple(filter(None, said))
    data = Dataset(survey.name, input, Classes(classes, "class"), train, test, notes=notes)
    is_drawn = needs_test and bool((parts == "train").all())
    return with_splits(replace(data, is_drawn=is_drawn), train, validation, test)


def points_in_folder(
    path: Path, data: Dataset, progress: Progress, labels: Labels
) -> tuple[Split, list[str]]:
    """All its pictures, prepared and labeled like those of the data, and notes on them."""
    if not isinstance(data.input, Pictures):
        raise InputError(f"More data for {data.name} must be a table, and {path.name} is not one.")
    survey = _surveyed(path, progress, labels)
    pictures, skipped = _read_all(survey, progress, data.input)
    index = {label.casefold(): number for number, label in enumerate(data.classes)}
    known = [each for each in pictures if each.label.casefold() in index]
    if not known:
        raise InputError(
            f"{survey.name} has no subfolder with pictures of {listing(data.classes[:30])}."
        )
    y = [index[each.label.casefold()] for each in known]
    notes = [*survey.notes([each.label for each in known]), skipped]
    return _points(known, y, data.input.image_shape, progress), list(filter(None, notes))


def files_by_name(path: Path, progress: Progress, labels: Labels) -> dict[str, Path]:
    """A folder's pictures, by the names that its points get."""
    survey = _surveyed(path, progress, labels)
    return dict(zip(_names(survey), (file for *_, file in survey.files), strict=True))


def image_for(source: Path | BinaryIO, name: str, input: Pictures) -> Image.Image:
    """Decoded finely enough for that input."""
    return _opaque(source, name, max(4 * SIDE, 2 * max(input.shape)))


def pixels_for(image: Image.Image, input: Pictures) -> Pixels:
    """In the input's size and colors. A drawing becomes light on black, like a digit of MNIST."""
    if input.is_handwriting and (
        image.size != input.shape[:2] or np.median(np.asarray(image)) > 25
    ):
        from nnviz.data.pictures.pages import drawing_on  # SciPy is slow to load.

        return (255 * drawing_on(image.convert("RGB"))).round().astype(np.uint8)
    image = _resized(image, input.image_shape, input.crop)
    return np.asarray(image.convert("L" if input.channels == 1 else "RGB"))


def read_picture(
    source: Path | BinaryIO, name: str, shape: tuple[int, ...], crop: float = 0
) -> Matrix:
    """One row of values in [0, 1], prepared like the pictures of a folder that has this shape."""
    image = _opaque(source, name, max(4 * SIDE, 2 * max(shape)))
    pixels = np.asarray(_resized(image, shape, crop))
    return np.divide(_fitted(pixels, shape), np.float32(255))[None]


def read_figure(source: Path | BinaryIO, name: str, side: int, box: int) -> Matrix | None:
    """One row for a set of light figures on black, which span `box` of its `side` × `side` pixels.

    The figure may lie anywhere on a plain background of any brightness. None if there is none.
    """
    image = _opaque(source, name, SMALLEST_SIDE).convert("L")
    image.thumbnail((2 * SMALLEST_SIDE, 2 * SMALLEST_SIDE))
    gray = np.asarray(image, np.float32) / 255
    marks = np.abs(gray - np.median(np.concatenate([gray[0], gray[-1], gray[:, 0], gray[:, -1]])))
    if marks.max() < 2 * FAINTEST:
        return None
    marks = (marks - FAINTEST).clip(0)
    figure = Image.fromarray(marks).crop(Image.fromarray(marks > marks.max() / 4).getbbox())
    width, height = (max(round(box * length / max(figure.size)), 1) for length in figure.size)
    canvas = Image.new("F", (side, side))
    corner = (side - width) // 2, (side - height) // 2
    canvas.paste(figure.resize((width, height), Image.Resampling.BILINEAR), corner)
    row = np.asarray(canvas).reshape(1, -1)
    # Shrinking leaves a thin pen faint.
    return np.asarray((row / np.quantile(row[row > 0], 0.9)).clip(0, 1), np.float32)


def _surveyed(path: Path, progress: Progress, labels: Labels) -> Survey:
    survey = Survey(shown(path.resolve().name or str(path)), lambda: progress(0))
    survey.take(labels) if labels else survey.search(path)
    return survey


def _points(
    pictures: list[_Picture], labels: list[int], shape: tuple[int, ...], progress: Progress
) -> Split:
    x = np.empty((len(pictures), int(np.prod(shape))), np.uint8)
    for row, picture in enumerate(pictures):
        x[row] = _fitted(picture.pixels, shape)
        progress(0.95 + 0.05 * (row + 1) / len(pictures))
    names = np.array([picture.name.encode(errors="replace") for picture in pictures])
    return Split(x, np.array(labels, np.int64), names=names)


def _names(survey: Survey) -> list[str]:
    # A name starts below the folder that they all share, so it tells nothing of the user's disk.
    shared = commonpath([path.absolute().parent for *_, path in survey.files] or [Path()])
    return [shown(path.absolute().relative_to(shared).as_posix()) for *_, path in survey.files]


def _read_all(
    survey: Survey, progress: Progress, input: Pictures | None = None
) -> tuple[list[_Picture], str]:
    """Return the pictures and a note on any failures. Without an input, small ones stay small."""
    pictures, failures, names = [], [], _names(survey)
    for done, (part, label, path) in enumerate(survey.files):
        progress(0.9 * done / len(survey.files))
        try:
            image = image_for(path, shown(f"{path.parent.name}/{path.name}"), input or _USUAL)
        except InputError as error:
            if path.suffix:
                failures.append(str(error))
            else:
                survey.strays.append("")
            continue
        if input or max(image.size) > SIDE:
            pixels = pixels_for(image, input or _USUAL)
        else:
            pixels = np.asarray(image)
        pictures.append(_Picture(part, label, pixels, names[done]))
    if not failures:
        return pictures, ""
    if not pictures:
        raise InputError(f"No picture in {survey.name} can be read. {failures[0]}")
    return pictures, f"Skipped {counted(len(failures), 'unreadable picture')}. {failures[0]}"


def _opaque(source: Path | BinaryIO, name: str, side: int = 4 * SIDE) -> Image.Image:
    """The picture in eight-bit RGB, on white where it is transparent."""
    image = open_picture(source, name, side)
    if image.mode.startswith(("I", "F")):
        deep = np.nan_to_num(np.asarray(image.convert("F")), posinf=0).clip(0)
        brightest = float(deep.max())
        white = next((white for white in WHITES if brightest <= white), brightest)
        image = Image.fromarray((deep / white * 255).round().astype(np.uint8))
    if image.has_transparency_data:
        image = image.convert("RGBA")
        pixels = np.asarray(image)
        shows = pixels[..., 3] > 127
        if not shows.all() and (pixels[shows, :3] > 200).all():  # White on white would be blank.
            image = Image.merge("RGBA", [*Image.new("RGB", image.size).split(), image.split()[3]])
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image)
    return image.convert("RGB")


def _resized(image: Image.Image, shape: tuple[int, ...], crop: float = 0) -> Image.Image:
    """`crop` is that of `Pictures`."""
    size, whole = (shape[1], shape[0]), np.array(image.size)
    margins = (whole - crop * (whole / size).min() * np.array(size)).clip(0) / 2
    box = (*margins, *(whole - margins)) if crop else None
    return image.resize(size, Image.Resampling.BICUBIC, box, reducing_gap=4)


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


def _split(
    points: Split, parts: NDArray[np.str_], needs_test: bool
) -> tuple[Split, Split | None, Split, str]:
    if needs_test and (parts == "train").all():
        rows = hold_out(np.arange(len(points)), points.y, USUAL_SHARE, np.random.default_rng(0))
        train, test = (points.picked(each.stored) for each in rows)
        return train, None, test, "20% of each class is used as the test set."
    train, validation, test = map(points.picked, by_parts(parts, needs_test))
    uses = [("Validating", validation, "validation")] if validation else []
    if needs_test:
        uses.append(("Testing", test, "test" if "test" in parts else "validation"))
    said = [
        f"{use} on the {counted(len(split), 'picture')} in the {folder} folder."
        for use, split, folder in uses
    ]
    return train, validation, test, " ".join(said)
