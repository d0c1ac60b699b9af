"""The weights as colored cells: each matrix whole, or the first layer as pictures."""

from collections.abc import Sequence
from math import ceil

import numpy as np
from PySide6.QtCore import QPointF, QRectF

from nnviz.document.timeline import first_alike
from nnviz.explain.numbers import weight_scale
from nnviz.explain.parts import Neuron, Part, Weight, WeightMatrix, lit_weights
from nnviz.explain.patches import has_maps
from nnviz.explain.symbols.terms import words
from nnviz.gui.state.desk import Desk
from nnviz.gui.state.workspace import Workspace
from nnviz.gui.widgets import heat_maps, theme, typeset
from nnviz.gui.widgets.plot_items import Caption, Picture
from nnviz.gui.widgets.plots import Surface, tiled

LEAST_ROW, LARGEST_CELL, MOST_CELLS, LABELS, TILE = 7, 20, 24, 24, 46
MOST_IN_A_ROW, GAP = 8, 5


class Matrices:
    """Each W⁽ᵇ⁾ as a heat map. One with more rows or columns than pixels shows a regular sample."""

    def __init__(self, workspace: Workspace, surface: Surface) -> None:
        self._workspace = workspace
        self._notation = notation = workspace.notation
        self._layers = notation.architecture.weighted
        self._shapes = shapes = [
            notation.architecture.shapes[b - 1][:: -1 if notation.splits(b) else 1]
            for b in self._layers
        ]
        height, right = surface.height() - LABELS, surface.width() - 2
        gap = min(20, right / len(shapes) / 3)
        room = right - gap * len(shapes)
        # A large matrix is squeezed, so that it leaves room for the others.
        shares = [min(columns, MOST_CELLS) for _, columns in shapes]
        tallest = min(max(rows for rows, _ in shapes), MOST_CELLS)
        cell = min(max(LARGEST_CELL, height / 9), room / sum(shares), height / tallest)
        widths = [
            min(cell * columns, room * share / sum(shares))
            for (_, columns), share in zip(shapes, shares, strict=True)
        ]
        heights = [min(cell * rows, height) for rows, _ in shapes]
        if has_maps(notation.architecture, 0) or notation.architecture.normalizes:
            # Such matrices differ too much in size to share one size of cell.
            widths = [min(room / len(shapes), LARGEST_CELL * columns) for _, columns in shapes]
            heights = [
                min(rows * max(width / columns, LEAST_ROW), height)
                for (rows, columns), width in zip(shapes, widths, strict=True)
            ]
        size = 13 if notation.separate else theme.FORMULA_TYPE
        names = [typeset.width(notation.parameters(b), size) + 2 for b in self._layers]
        self._is_named = len(shapes) <= MOST_IN_A_ROW and sum(names) <= right
        if not self._is_named:
            self.pictures = [surface.place(Picture(area)) for area in _in_rows(shapes, surface)]
            return
        gap += min((room - sum(widths)) / len(shapes), 16)
        slots = _slots([width + gap for width in widths], names, right)
        self.pictures, left = [], 1 + (right - sum(slots)) / 2
        for b, width, tall, slot in zip(self._layers, widths, heights, slots, strict=True):
            width, x = min(width, slot - GAP), left + slot / 2
            self.pictures.append(surface.place(Picture(QRectF(x - width / 2, 1, width, tall))))
            surface.place(Caption(x, max(heights) + 19, size).saying(notation.parameters(b)))
            left += slot

    def draw(self) -> float:
        """Returns the size of weight that gets the full color."""
        network = self._workspace.project.network
        scale = weight_scale(network)
        for picture, b in zip(self.pictures, self._layers, strict=True):
            W = network.weights[b - 1]
            if start := network.architecture.layers[b - 1].starting_mean:
                W = np.vstack([W[:1], W[1:] - start])  # Or every scale would get the full color.
            rows, columns = picture.area.height(), picture.area.width()
            down, across = (columns, rows) if self._notation.splits(b) else (rows, columns)
            sample = W[:: ceil(W.shape[0] / down), :: ceil(W.shape[1] / across)]
            picture.show_pixels(heat_maps.signed_colors(self._notation.arranged(b, sample), scale))
        return scale

    def part_at(self, point: QPointF) -> Part | None:
        for b, picture, (rows, columns) in zip(
            self._layers, self.pictures, self._shapes, strict=True
        ):
            area = picture.area
            if area.left() <= point.x() < area.right() and point.y() >= area.top():
                if point.y() >= area.bottom():
                    if not self._is_named:
                        continue
                    return WeightMatrix(b)
                row = int(rows * (point.y() - area.top()) / area.height())
                column = int(columns * (point.x() - area.left()) / area.width())
                return self._notation.weight_at(b, row, column)
        return None

    def area_of(self, part: Part | None) -> QRectF | None:
        architecture = self._workspace.project.architecture
        lit = lit_weights(part, architecture)
        if lit is None or lit[0] not in self._layers:
            return None
        b, sources, targets = lit
        at = self._layers.index(b)
        area, (rows, columns) = self.pictures[at].area, self._shapes[at]
        down, across = area.height() / rows, area.width() / columns
        corners = [
            Weight(b, i, j) for i in (*sources[:2], sources[-1]) for j in (targets[0], targets[-1])
        ]
        cells = np.array([self._notation.cell_of(corner) for corner in corners])
        (top, left), (height, width) = cells.min(axis=0), np.ptp(cells, axis=0) + 1
        return QRectF(left * across, top * down, width * across, height * down).translated(
            area.topLeft()
        )


def _slots(wishes: Sequence[float], least: Sequence[float], room: float) -> list[float]:
    """Each gets its least width, and the same share of what it wishes for beyond that."""
    beyond = np.maximum(np.subtract(wishes, least), 0)
    share = min((room - sum(least)) / max(beyond.sum(), 1), 1)
    return list(least + share * beyond)


def _in_rows(shapes: Sequence[tuple[int, ...]], surface: Surface) -> list[QRectF]:
    """Many matrices stand in rows, like words on a page, each as large as its square allows."""
    count, width, height = len(shapes), surface.width() - 2, surface.height() - 2
    side, across = max((min(width / n, height / ceil(count / n)), n) for n in range(1, count + 1))
    areas = []
    for i, (rows, columns) in enumerate(shapes):
        cell = max(side - GAP, 1) / max(rows, columns)
        left, top = 1 + width / across * (i % across), 1 + side * (i // across)
        areas.append(QRectF(left, top, max(cell * columns, 3), max(cell * rows, 3)))
    return areas


class Pictures:
    """The weights into the first dense neurons, laid out like the pixels they weigh."""

    def __init__(self, desk: Desk, surface: Surface, shape: tuple[int, ...]) -> None:
        self._workspace, self._outlook = desk.workspace, desk.outlook
        architecture = desk.workspace.project.architecture
        b = self._b = architecture.mixing[0]
        self._shape = architecture.output_shapes[b - 1] if has_maps(architecture, b - 1) else shape
        neurons, height = architecture.widths[b], surface.height() - 16
        rows = max(round(height / TILE), 1)
        if neurons <= 2 * (surface.width() // (height / 2)):
            rows = min(rows, 2)
        self._columns = max(round(surface.width() * rows / height), 1)
        self._pitch = min(height / rows, surface.width() / self._columns)
        self._count = min(rows * self._columns, neurons)
        size = self._columns * self._pitch, ceil(self._count / self._columns) * self._pitch
        self.picture = surface.place(Picture(QRectF(1, 1, *size)))
        self._note = surface.place(Caption(1, height + 13, color=theme.colors.muted, anchor=0))

    def draw(self) -> float:
        project, b, what = self._workspace.project, self._b, ""
        W = project.network.weights[b - 1][1:, : self._count]
        if self._outlook.shows_change:
            then = first_alike(project, b)
            W = W - then.network.weights[b - 1][1:, : self._count]
            what = f", since epoch {then.epoch:,.3g}"
        pictures, scale = heat_maps.weight_pictures(W, self._shape)
        self.picture.show_pixels(tiled(pictures, self._columns, 2))
        text = f"Neurons 1–{self._count} of {project.architecture.widths[b]}{what}"
        self._note.saying((words(text),))
        return scale

    def part_at(self, point: QPointF) -> Part | None:
        row, column = int(point.y() // self._pitch), int(point.x() // self._pitch)
        index = row * self._columns + column
        is_shown = column < self._columns and 0 <= index < self._count
        return Neuron(self._b, index + 1) if is_shown else None

    def area_of(self, part: Part | None) -> QRectF | None:
        if not isinstance(part, Neuron) or part.layer != self._b:
            return None
        if not 0 < part.index <= self._count:
            return None
        row, column = divmod(part.index - 1, self._columns)
        return QRectF(1 + column * self._pitch, 1 + row * self._pitch, *[self._pitch - 3] * 2)
