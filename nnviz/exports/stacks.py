"""A layer's maps as a stack of sheets, with the first training picture on its way through them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from math import ceil, sqrt

import numpy as np

from nnviz.document.project import Project
from nnviz.engine.architecture import Architecture
from nnviz.engine.arrays import Matrix
from nnviz.engine.layers.kind import Maps, Shape
from nnviz.explain.colors import LIGHT
from nnviz.explain.layers.marks import Box, Column
from nnviz.explain.patches import Pixel, neuron_at, patches
from nnviz.exports.shapes import Edge, Figure, Tile

FEW_STACKS, LARGEST_OF_FEW, LARGEST_OF_MANY, SMALLEST = 5, 186, 120, 16
SHRINKING = 0.7
"""A side grows with this power of its pixels, so that small maps stay visible."""
ALL_SHEETS, MOST_SHEETS, SHEET_STEP = 8, 24, (3, 13)
INPUT_PIXELS, MAP_PIXELS = 4096, 6400
"""For the input, and for all maps together. Past them rows and columns are skipped, as TeX's
memory holds some 18,000 tiles."""
SHADES = 16
PLACES = (0.25, 0.3), (0.75, 0.62)
"""Where the pixel lies that a window gives. They take turns, so that rays don't join up."""


@dataclass(frozen=True)
class Stack:
    layer: int
    shape: Shape
    sheets: Sequence[Box]
    """From the back to the front."""

    @property
    def breadth(self) -> float:
        return self.sheets[-1].left + self.sheets[-1].width - self.sheets[0].left


def stack_at(architecture: Architecture, b: int, x: float, y: float) -> Stack:
    shapes = [shape for shape in architecture.output_shapes if isinstance(shape, Maps)]
    rows, columns, channels = shapes[b]
    share = max(rows, columns) / max(max(shape[:2]) for shape in shapes)
    largest = LARGEST_OF_FEW if len(shapes) <= FEW_STACKS else LARGEST_OF_MANY
    pixel = max(largest * share**SHRINKING, SMALLEST) / max(rows, columns)
    count = min(channels, round(sqrt(ALL_SHEETS * channels)), MOST_SHEETS)
    offsets = np.outer(np.arange(count) - (count - 1) / 2, SHEET_STEP).tolist()
    sheets = [Box.around(x + dx, y + dy, columns * pixel, rows * pixel) for dx, dy in offsets]
    return Stack(b, shapes[b], sheets)


def draw(
    figure: Figure, project: Project, stacks: Sequence[Stack], after: Column, values: bool
) -> None:
    """`after` are the neurons that read the last stack. Without `values`, the maps stay blank."""
    if not stacks:
        return
    architecture = project.architecture
    for stack, face in zip(stacks, _faces(project, stacks), strict=True):
        figure.tiles += [Tile(sheet, LIGHT.page, LIGHT.muted) for sheet in stack.sheets]
        if values or not stack.layer:
            most = MAP_PIXELS / (len(stacks) - 1) if stack.layer else INPUT_PIXELS
            step = ceil(sqrt(face[..., 0].size / most))
            figure.tiles += _pixels(face[::step, ::step], stack.sheets[-1])
            figure.tiles.append(Tile(stack.sheets[-1], outline=LIGHT.ink))
    for before, own in pairwise(stacks):
        (down, across), (rows, columns, _) = PLACES[own.layer % 2], own.shape
        pixel = Pixel(int(down * rows), int(across * columns), 0)
        *_, read, given = patches(architecture, neuron_at(architecture, own.layer, pixel))
        window = before.sheets[-1].patch(read.inside(architecture), before.shape)
        target = own.sheets[-1].patch(given, own.shape)
        if window.width and window.height:  # Otherwise it lies in the padding.
            figure.tiles += [Tile(box, outline=LIGHT.path, width=1.6) for box in (window, target)]
            for side in (0, 1):
                start = window.left + window.width, window.top + side * window.height
                end = target.left, target.top + side * target.height
                figure.rays.append(Edge(*start, *end, LIGHT.path, 1.1))
    back, front = stacks[-1].sheets[0], stacks[-1].sheets[-1]
    top, bottom = (back.left + back.width, back.top), np.add(front[:2], front[2:])
    for x, y in np.linspace(top, bottom, 4).tolist():
        figure.edges += [Edge(x, y, *after.inlet(j), opacity=0.55) for j in after.shown]


def _faces(project: Project, stacks: Sequence[Stack]) -> Iterator[Matrix]:
    """What each front sheet shows, by row, column and color, from 0 to 255."""
    x, _ = project.sample(1)
    picture = x.reshape(stacks[0].shape)
    yield 255 * np.broadcast_to(picture, (*picture.shape[:2], 3))
    channel, ramp = 0, np.array([list(bytes.fromhex(color[1:])) for color in LIGHT.values])
    for stack, a in zip(stacks[1:], project.network.signals(x).a, strict=False):
        maps = np.nan_to_num(a, nan=0, posinf=0, neginf=0).astype(float).reshape(stack.shape)
        if project.architecture.layers[stack.layer - 1].window.all_channels:
            channel = int(maps.clip(0).std(axis=(0, 1)).argmax())  # The first might be blank.
        face = maps[..., channel]
        shades = np.round(SHADES * face / (np.abs(face).max() or 1)) / SHADES
        yield np.dstack([np.interp(shades, (-1, 0, 1), color) for color in ramp.T])


def _pixels(face: Matrix, box: Box) -> Iterator[Tile]:
    """A tile for each run of one color. It reaches under the later ones, so that no seam shows."""
    face = face.round().astype(np.uint8)
    height, width = box.height / face.shape[0], box.width / face.shape[1]
    for i, row in enumerate(face):
        start = 0
        for color, run in groupby(f"#{pixel.tobytes().hex()}" for pixel in row):
            stop = start + len(list(run))
            size = (min(stop + 0.5, len(row)) - start) * width, min(1.5, len(face) - i) * height
            yield Tile(Box(box.left + start * width, box.top + i * height, *size), color)
            start = stop
