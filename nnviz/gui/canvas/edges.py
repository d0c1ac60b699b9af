"""Drawing the weights as edges: blue for positive, orange for negative, thicker for larger."""

from functools import cache

import numpy as np
from PySide6.QtCore import QLineF, QRectF
from PySide6.QtGui import QPainter, QPen

from nnviz.engine.arrays import Vector
from nnviz.engine.network import Network
from nnviz.explain.diagram import BODY_TOP, Diagram
from nnviz.explain.probe import Reading
from nnviz.gui import theme

LEVELS = 12


class Gap:
    """The edges of one W⁽ᵇ⁾. They are drawn a pen at a time, which is ten times as fast."""

    def __init__(self, diagram: Diagram, b: int) -> None:
        self.layer = b
        self.weights, ends = diagram.edges(b)
        self.lines = [QLineF(*line) for line in ends.tolist()]
        self._cells = tuple(np.array([weight.cell for weight in self.weights]).T)
        before, after = diagram.columns[b - 1 : b + 1]
        self._from_picture = before.is_picture
        self.area = QRectF(before.x, BODY_TOP, after.x - before.x, diagram.height - BODY_TOP)

    def draw(
        self, painter: QPainter, network: Network, reading: Reading | None, scale: float
    ) -> None:
        W = network.weights[self.layer - 1]
        strengths = W[self._cells].astype(np.float64) / scale
        if self._from_picture:
            # One edge stands for those of all the pixels, and shows what they add up to.
            rows, columns = self._cells
            sums = reading.z[0] - W[0] if reading else np.zeros_like(W[0])
            with np.errstate(all="ignore"):
                strengths[rows > 0] = sums[columns[rows > 0]] / max(np.abs(sums).max(), 1)
        self.draw_strengths(painter, strengths)

    def draw_strengths(self, painter: QPainter, strengths: Vector) -> None:
        """Each strength, from −1 to 1, belongs to the line at its place."""
        signed = np.nan_to_num(strengths).clip(-1, 1)
        levels = (np.sign(signed) * np.ceil(np.abs(signed) * LEVELS)).astype(int).tolist()
        groups: dict[int, list[QLineF]] = {}
        for level, line in zip(levels, self.lines, strict=True):
            groups.setdefault(level, []).append(line)
        for level in sorted(groups, key=abs):
            painter.setPen(_pen(level))
            painter.drawLines(groups[level])


@cache
def _pen(level: int) -> QPen:
    if level == 0:
        return theme.pen(theme.LINE, 1, dashed=True)
    strength = abs(level) / LEVELS
    color = theme.POSITIVE if level > 0 else theme.NEGATIVE
    # Up to a width of 1, Qt takes a far cheaper path.
    return theme.pen(theme.faded(color, 0.1 + 0.85 * strength), max(3.3 * strength, 1))
