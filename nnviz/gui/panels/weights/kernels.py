"""The kernels of the convolutions, as pictures."""

from math import sqrt

import numpy as np
from PySide6.QtCore import QPointF, QRectF

from nnviz.document.timeline import first_alike
from nnviz.engine.architecture import Architecture
from nnviz.engine.arrays import Matrix
from nnviz.explain.numbers import number_text, round_up
from nnviz.explain.parts import Channel, Part, Weight, lit_weights
from nnviz.explain.patches import kernel_shape
from nnviz.explain.symbols.terms import Formula, formula, words
from nnviz.gui.state.desk import Desk
from nnviz.gui.widgets import heat_maps, theme, typeset
from nnviz.gui.widgets.plot_items import Caption
from nnviz.gui.widgets.plots import Surface
from nnviz.gui.widgets.tiles import Tiles, gap, sides

LABELS, BETWEEN, NARROWEST, LEAST_CELL, CELL_TO_POINT_AT = 36, 10, 56, 2, 4


def layers_with_kernels(architecture: Architecture) -> list[int]:
    return [b for b in range(1, architecture.depth) if kernel_shape(architecture, b)]


class Block:
    """One layer. A kernel that reads a gray or a color picture is one tile.

    Any other is a column of tiles, with a row for each channel that it reads.
    """

    def __init__(self, surface: Surface, room: QRectF, architecture: Architecture, b: int) -> None:
        shape = kernel_shape(architecture, b)
        assert shape
        self.b, self._shape, filters = b, shape, architecture.shapes[b - 1][1]
        size, _, channels = shape
        self.in_color = channels == 3 and b == layers_with_kernels(architecture)[0]
        if channels == 1 or self.in_color:
            self.tiles = Tiles.filling(surface, room, shape, filters, max(LEAST_CELL * size, 6))
            self._filters, self._channels = self.tiles.count, 1
        else:
            most = int(min(room.height(), room.width()))
            for side in sides(size, most, max(LEAST_CELL * size, 4)):
                self._filters = min(max(int(room.width() / (side + gap(side))), 1), filters)
                self._channels = min(max(int(room.height() / (side + gap(side))), 1), channels)
                if (self._filters, self._channels) == (filters, channels):
                    break
            count = self._filters * self._channels
            self.tiles = Tiles(surface, room, shape, count, self._filters, side)
        across, down = _some(self._filters, filters), _some(self._channels, channels)
        self.notes = [f"{across} filters", across] if filters > 1 else ["1 filter"]
        if self.in_color:
            self.notes.insert(0, f"{self.notes[0]}, RGB")
        elif channels > 1:
            self.notes = [f"{across} filters × {down} channels", f"{across} × {down}", across]

    def draw(self, W: Matrix) -> float:
        """From the kernels' rows of W. Returns the size of weight that gets the full color."""
        with np.errstate(all="ignore"):
            squares = np.vdot(W, W)
            squares = squares if np.isfinite(squares) else np.square(W, dtype=np.float64).sum()
            reach = round_up(2 * sqrt(float(squares) / W.size))
            kernels = W[:, : self._filters].reshape(*self._shape, -1)
            if self.in_color:
                light = np.fmax(np.fmin(127.5 + kernels * (127.5 / reach), 255), 0).round()
                pictures = np.insert(np.moveaxis(light, 3, 0).astype(np.uint8), 3, 255, axis=3)
            else:
                tiles = kernels[:, :, : self._channels].transpose(2, 3, 0, 1)
                pictures = heat_maps.signed_colors(tiles.reshape(-1, *self._shape[:2]), reach)
        self.tiles.show(
            pictures, theme.colors.muted if self.tiles.side > 11 else theme.colors.faint
        )
        return reach

    def part_at(self, point: QPointF) -> Part | None:
        """An entry, where it is one number and large enough to point at; else its filter."""
        if not (found := self.tiles.locate(point)):
            return None
        channel, j = divmod(found[0], self._filters)
        if self.in_color or self.tiles.side < CELL_TO_POINT_AT * self._shape[0]:
            return Channel(self.b, j + 1)
        source = int(np.ravel_multi_index((*found[1:], channel), self._shape))
        return Weight(self.b, source + 1, j + 1)

    def area_of(self, sources: range, targets: range) -> QRectF | None:
        if len(targets) > 1:
            return self.tiles.area
        if (j := targets[0] - 1) >= self._filters:
            return None
        if len(sources) == 1 and sources[0]:
            row, column, channel = map(int, np.unravel_index(sources[0] - 1, self._shape))
            return self.tiles.area_of(
                j + channel * self._filters * (not self.in_color), (row, column)
            )
        top, bottom = (self.tiles.area_of(j + i * self._filters) for i in (0, self._channels - 1))
        return top.united(bottom) if top and bottom else None


class Kernels:
    """The layers side by side, as many as there is room for, each over a range of its own."""

    def __init__(self, desk: Desk, surface: Surface, layers: list[int]) -> None:
        self._workspace, self._outlook = desk.workspace, desk.outlook
        architecture, width = desk.workspace.project.architecture, surface.width() - 2
        layers = layers[: max(width // NARROWEST, 1)]
        shares = [2 if b > layers[0] else 1.2 for b in layers]
        unit = (width - BETWEEN * (len(layers) - 1)) / sum(shares)
        self.blocks: list[Block] = []
        self._labels: list[tuple[Caption, Caption, float]] = []
        left, height = 1.0, surface.height() - LABELS
        for b, share in zip(layers, shares, strict=True):
            room = QRectF(left, 1, unit * share, height)
            self.blocks.append(Block(surface, room, architecture, b))
            name = surface.place(Caption(room.center().x(), height + 17))
            note = surface.place(Caption(room.center().x(), height + 33, color=theme.colors.muted))
            self._labels.append((name, note, room.width() + BETWEEN / 2))
            left = room.right() + BETWEEN

    def draw(self) -> None:
        project, notation = self._workspace.project, self._workspace.notation
        for block, (name, note, room) in zip(self.blocks, self._labels, strict=True):
            W, notes = project.network.weights[block.b - 1][1:], block.notes
            if self._outlook.shows_change:
                then = first_alike(project, block.b)
                W = W - then.network.weights[block.b - 1][1:]
                notes = [f"since epoch {then.epoch:,.3g}", f"since {then.epoch:,.3g}"]
            matrix, reach = notation.matrix(block.b), words(f" ±{number_text(block.draw(W))}")
            name.saying(_fitting([formula(matrix, reach), formula(matrix)], 14, room))
            note.saying(_fitting([formula(words(each)) for each in notes], 13, room))

    def part_at(self, point: QPointF) -> Part | None:
        return next(filter(None, (block.part_at(point) for block in self.blocks)), None)

    def area_of(self, part: Part | None) -> QRectF | None:
        lit = lit_weights(part, self._workspace.project.architecture)
        for block in self.blocks:
            if lit and lit[0] == block.b:
                return block.area_of(*lit[1:])
        return None


def _some(shown: int, count: int) -> str:
    return f"{shown} of {count}" if shown < count else str(count)


def _fitting(texts: list[Formula], size: int, room: float) -> Formula:
    return next((text for text in texts if typeset.width(text, size) <= room), ())
