"""The plane on which the data dissolves, and new points flow."""

from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from nnviz.engine.arrays import Matrix
from nnviz.explain.analysis.flow import Span
from nnviz.gui.widgets import theme
from nnviz.gui.widgets.plot_items import ANTIALIASING, CACHED, REACH, Dots, Points, is_vector
from nnviz.gui.widgets.plots import Plot

NOWHERE: Matrix = np.empty((0, 2))
TRAIL = (0.55, 0.3, 0.14)
"""The opacity of each piece of a trail, from the point backward."""


class Strokes(Points):
    """Thin lines by the thousand, whose ends are its points, two by two."""

    def __init__(self, box: Any, color: QColor) -> None:
        super().__init__(box, QPen(color, 0))

    def paint(self, painter: QPainter, *args: Any) -> None:
        pen = self.pen()
        pen.setWidthF(0.8 if is_vector(painter) else 0)
        painter.setRenderHint(ANTIALIASING)
        painter.strokePath(pg.arrayToQPath(*self.places().T, connect="pairs"), pen)


class FlowPlot(Plot):
    def __init__(self) -> None:
        super().__init__()
        colors, no_rim = theme.colors, QPen(Qt.PenStyle.NoPen)
        self.frame.setContentsMargins(0, 3, 1, 0)
        self.resized.connect(self.keep_square)
        self.data = Dots(self.box, 3.4, no_rim, colors.negative)
        self.data.setCacheMode(CACHED)
        self.data.setZValue(0)
        self.trails = [Strokes(self.box, theme.faded(colors.positive, each)) for each in TRAIL]
        self.made = Dots(self.box, 3.2, no_rim, colors.positive)
        self.arrows = Strokes(self.box, QColor(colors.ink))
        self.arrows.setZValue(2)
        self.ring = Dots(self.box, 12, theme.pen(colors.ink, 2), None)
        self.ring.setZValue(3)

    def show_plane(self, spans: tuple[Span, Span], names: tuple[str, ...]) -> None:
        self.show_range(*spans)
        is_brief = np.abs(spans).max() < 10
        for axis, name in zip((self.bottom, self.left), names, strict=False):
            axis.name_briefly(name) if is_brief else axis.name(name)
        self.keep_square()

    def show_made(self, *clouds: Matrix) -> None:
        """The new points, and then where they were before, for their trails."""
        self.made.show_points(*(clouds[0] if clouds else NOWHERE).T)
        for i, trail in enumerate(self.trails):
            ends = np.stack(clouds[i : i + 2], axis=1) if i + 1 < len(clouds) else NOWHERE
            trail.show_points(*ends.reshape(-1, 2).T)

    def index_at(self, position: QPointF) -> int | None:
        """Of the data point that is under the pointer."""
        pixel = np.abs(self.box.viewPixelSize())
        distances = np.hypot(*((self.data.points - self.to_data(position)) / pixel).T)
        return int(distances.argmin()) if distances.min(initial=np.inf) <= REACH else None
