"""Drawing the weights as edges: blue for positive, orange for negative, thicker for larger."""

from collections.abc import Callable
from functools import cache

import numpy as np
from PySide6.QtCore import QLineF, QRectF
from PySide6.QtGui import QPainter, QPen

from nnviz.engine.arrays import Matrix, Vector
from nnviz.engine.network import Network
from nnviz.explain.colors import Colors
from nnviz.explain.diagram.geometry import Diagram
from nnviz.explain.layers.marks import BODY_TOP
from nnviz.explain.probe import Reading
from nnviz.gui.widgets import theme

LEVELS = 2000
"""So many that an edge seems to change smoothly."""


class Gap:
    """The edges of one W⁽ᵇ⁾."""

    def __init__(self, diagram: Diagram, b: int) -> None:
        self.layer = b
        self.weights, ends = diagram.edges(b)
        self.lines = [QLineF(*line) for line in ends.tolist()]
        self._cells = tuple(np.array([weight.cell for weight in self.weights]).T)
        before, after = diagram.columns[b - 1 : b + 1]
        self._from_picture = before.is_picture
        self.area = QRectF(before.x, BODY_TOP, after.x - before.x, diagram.height - BODY_TOP)

    def amounts(self, matrix: Matrix) -> Vector:
        """What a matrix shaped like W⁽ᵇ⁾ holds for each edge.

        One edge from a picture stands for those of all its pixels, and gets their sum.
        """
        if self._from_picture:
            matrix = np.stack([matrix[0], matrix[1:].sum(axis=0)])
        return np.asarray(matrix[self._cells], np.float64)

    def draw(
        self, painter: QPainter, network: Network, reading: Reading | None, scale: float
    ) -> None:
        W = network.weights[self.layer - 1]
        if self._from_picture:
            with np.errstate(all="ignore"):
                sums = reading.z[0] - W[0] if reading else np.zeros_like(W[0])
                W = np.stack([W[0], sums * scale / max(np.abs(sums).max(), 1)])
        strengths = self.amounts(W) / scale
        signed = np.fmax(np.fmin(strengths, 1), -1)
        levels = (np.sign(signed) * np.ceil(np.abs(signed) * LEVELS)).astype(int)
        order, pens = np.argsort(np.abs(levels), kind="stable"), _pens(theme.colors)
        for i, level in zip(order.tolist(), levels[order].tolist(), strict=True):
            painter.setPen(pens(level))
            painter.drawLine(self.lines[i])


@cache
def _pens(colors: Colors) -> Callable[[int], QPen]:
    @cache
    def pen(level: int) -> QPen:
        if level == 0:
            return theme.pen(theme.faded(colors.muted, 0.3), 1, dashed=True)
        strength = abs(level) / LEVELS
        color = colors.positive if level > 0 else colors.negative
        # Up to a width of 1, Qt takes a far cheaper path.
        return theme.pen(theme.faded(color, 0.16 + 0.8 * strength), max(3.3 * strength, 1))

    return pen
