"""Drawing the weights as edges: blue for positive, orange for negative, thicker for larger."""

from collections.abc import Callable, Mapping
from functools import cache
from itertools import compress

import numpy as np
from PySide6.QtCore import QLineF, QRectF
from PySide6.QtGui import QPainter, QPen

from nnviz.engine.arrays import Flags, Matrix, Vector
from nnviz.engine.network import Network
from nnviz.explain.colors import Colors
from nnviz.explain.diagram.geometry import Diagram
from nnviz.explain.layers.marks import BODY_TOP
from nnviz.explain.probe import Reading
from nnviz.gui.widgets import theme

LEVELS = 2000
"""So many that an edge seems to change smoothly."""
SHADES = 12


class Gap:
    """The edges that lead to one layer."""

    def __init__(self, diagram: Diagram, b: int, is_bold: bool = False) -> None:
        """Bold edges are for a projector, which loses faint ones."""
        self.layer, self._is_bold = b, is_bold
        self.weights, self.ends = diagram.edges(b)
        self.lines = [QLineF(*line) for line in self.ends.tolist()]
        self._cells = tuple(np.array([w.cell for w in self.weights], int).reshape(-1, 2).T)
        self.before, self.after = before, after = diagram.columns[b - 1 : b + 1]
        self._bundles = 1 if before.is_picture else before.width if before.has_maps else 0
        self.follows_input = bool(self._bundles) and after.wiring == "weights"
        self.area = QRectF(before.x, BODY_TOP, after.x - before.x, diagram.height - BODY_TOP)

    def lines_of(self, rows: range, columns: range) -> list[QLineF]:
        """The edges that stand for a block of W⁽ᵇ⁾, whose columns count from 1."""
        pairs = zip(self.weights, self.lines, strict=True)
        if self.after.wiring == "own":
            return [line for w, line in pairs if w.target in columns]
        sources = {self.before.place_of(row) for row in rows[: self.before.width + 1]}
        return [line for w, line in pairs if w.source in sources and w.target in columns]

    def amounts(self, matrix: Matrix) -> Vector:
        """What a matrix shaped like W⁽ᵇ⁾ holds for each edge.

        One edge from a picture or a map stands for those of all its pixels, and gets their sum.
        That of a kernel gets the size of the entries that weigh its map.
        """
        if self.after.wiring == "own":
            return np.asarray(np.abs(matrix).sum(axis=0)[self._cells[1]], np.float64)
        if self._bundles:
            pixels = matrix[1:].reshape(-1, self._bundles, matrix.shape[1])
            is_kernel = self.after.wiring == "kernels"
            bundled = np.linalg.norm(pixels, axis=0) if is_kernel else pixels.sum(axis=0)
            matrix = np.vstack([matrix[0], bundled])
        return np.asarray(matrix[self._cells], np.float64)

    def draw(
        self,
        painter: QPainter,
        network: Network,
        reading: Reading | None,
        scale: float,
        kept: Mapping[int, Flags],
    ) -> None:
        """A neuron that isn't `kept` has no edges."""
        W, present = network.weights[self.layer - 1], self._present(kept)
        if self.after.wiring == "own":
            painter.setPen(theme.pen(theme.colors.faint))
            painter.drawLines(list(compress(self.lines, present)))
            return
        with np.errstate(all="ignore"):
            if self.after.wiring == "kernels":
                self._draw_in_gray(painter, self.amounts(W))
                return
            if self._bundles:
                sums = self._passed_on(W, reading)
                W = np.vstack([W[0], sums * scale / max(np.abs(sums).max(), 1)])
            strengths = np.asarray(W[self._cells], np.float64) / scale
        signed = np.fmax(np.fmin(strengths, 1), -1)
        levels = (np.sign(signed) * np.ceil(np.abs(signed) * LEVELS)).astype(int)
        order, pens = np.argsort(np.abs(levels), kind="stable"), _pens(theme.colors, self._is_bold)
        order = order[present[order]]
        for i, level in zip(order.tolist(), levels[order].tolist(), strict=True):
            painter.setPen(pens(level))
            painter.drawLine(self.lines[i])

    def _present(self, kept: Mapping[int, Flags]) -> Flags:
        sources, targets = self._cells
        present = np.ones(len(self.lines), bool)
        for column, ends in (self.before, sources), (self.after, targets + 1):
            if column.layer in kept and not column.has_maps:
                present &= np.r_[True, kept[column.layer]][ends]
        return present

    def _passed_on(self, W: Matrix, reading: Reading | None) -> Matrix:
        """What each picture or map adds to each z."""
        b, bundles = self.layer, self._bundles
        if reading is None:
            return np.zeros((bundles, W.shape[1]))
        if bundles == 1:
            z = reading.z[b - 1]  # Of a Sample layer, it has μ alone.
            return np.atleast_2d(np.pad(z - W[0, : len(z)], (0, W.shape[1] - len(z))))
        a = reading.a[b - 1].reshape(-1, bundles)
        return np.asarray(np.einsum("pc,pcj->cj", a, W[1:].reshape(*a.shape, -1)))

    def _draw_in_gray(self, painter: QPainter, sizes: Vector) -> None:
        """A kernel has both signs, so only its size shows. The more edges, the fainter they are."""
        shades = np.rint(SHADES * np.nan_to_num(sizes / sizes.max()) ** 2).astype(int)
        darkest = min(5 / len(self.lines) ** 0.5, 0.9)
        for shade in np.unique(shades).tolist():
            opacity = darkest * (0.12 + 0.88 * shade / SHADES)
            painter.setPen(theme.pen(theme.faded(theme.colors.muted, opacity)))
            painter.drawLines([self.lines[i] for i in np.flatnonzero(shades == shade).tolist()])


@cache
def _pens(colors: Colors, is_bold: bool) -> Callable[[int], QPen]:
    @cache
    def pen(level: int) -> QPen:
        if level == 0:
            return theme.pen(theme.faded(colors.muted, 0.7 if is_bold else 0.3), 1, dashed=True)
        strength = abs(level) / LEVELS
        color = colors.positive if level > 0 else colors.negative
        if is_bold:
            return theme.pen(theme.faded(color, 0.45 + 0.55 * strength), 1.4 + 3.2 * strength)
        # Up to a width of 1, Qt takes a far cheaper path.
        return theme.pen(theme.faded(color, 0.16 + 0.8 * strength), max(3.3 * strength, 1))

    return pen
