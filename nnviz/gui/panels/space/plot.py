"""The points in one layer's plane, or on their way from one layer to the next."""

from functools import lru_cache
from typing import Any

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSizeF
from PySide6.QtGui import QFontMetrics, QImage, QPainter

from nnviz.engine.arrays import Matrix
from nnviz.explain.analysis.codes import Pixels
from nnviz.explain.analysis.space import Space, View, between
from nnviz.explain.colors import Colors
from nnviz.explain.numbers import tick_text
from nnviz.explain.probe import Probe
from nnviz.gui.panels.space.cloud import dots_for, draw_cloud, draw_ellipses
from nnviz.gui.widgets import heat_maps, theme, typeset
from nnviz.gui.widgets.magnification import oversampling
from nnviz.gui.widgets.plot_items import Curve
from nnviz.gui.widgets.plots import Plot

REACH, THUMBNAIL, DECODED = 12, 44, 112
CLOUDS, LONGEST_TAG = 300, 180


class SpacePlot(Plot):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("The points in this layer")
        self.frame.setContentsMargins(0, 4, 6, 0)
        self.show_range((0, 1), (0, 1))
        self.grid = Curve(self.box, theme.colors.faint, 1)
        self.cut = Curve(self.box, theme.colors.ink, 1.8)
        self.space: Space | None = None
        self.places: Matrix = np.empty((0, 2))
        """Of the points that are shown, in the unit square."""
        self.followed: tuple[Matrix, Probe] | None = None
        self.decoded: tuple[tuple[float, float], QImage] | None = None
        self.sheet: QImage | None = None
        """The plane as decoded pictures, which take the place of the dots."""
        self.tags: list[QRectF] = []
        """Where the classes' names were last drawn."""
        self._code: View | None = None
        self._pointer: QPointF | None = None
        self.resized.connect(self.keep_square)
        self.pointed.connect(self._point)

    def show_space(
        self, space: Space, position: float, followed: tuple[list[Matrix], Probe] | None
    ) -> None:
        places = between([view.places for view in space.views], position)
        self.space, self.places = space, places[: space.count]
        self.grid.show_points(*places[space.count :].T)
        cut = None if position % 1 else space.cut(int(position))
        self.cut.show_points(*(([], []) if cut is None else cut.T))
        self.followed = followed and (between(followed[0], position)[0], followed[1])
        view = None if position % 1 else space.views[int(position)]
        self._code = view if view and view.sigma is not None else None
        for i, axis in enumerate((self.bottom, self.left)):
            has_numbers = view and (view.kind == "exact" or (view.kind == "line" and not i))
            axis.set_ticks([_ticks(axis, view, i) if view and has_numbers else []])
        self.scene().update()  # Updating the viewport would paint it a second time.

    def point_at(self, position: QPointF | None) -> int | None:
        if position is None or not len(self.places) or self.sheet:
            return None
        distances = np.hypot(*(self.places - self.to_data(position)).T) * self.box.width()
        return int(distances.argmin()) if distances.min() < REACH else None

    def show_sheet(self, pixels: Pixels | None) -> None:
        self.sheet = None if pixels is None else heat_maps.image(pixels)
        self.viewport().update()

    def drawForeground(self, painter: QPainter, rect: QRectF) -> None:
        if self.space is None:
            return
        data, area = self.space.project.data, self.box.sceneBoundingRect()
        painter.setPen(theme.pen(theme.colors.line))
        painter.drawRect(area)
        if self.sheet:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(area, self.sheet)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        else:
            self._draw_points(painter, area, self.space)
        if self.followed:
            place, probe = self.followed
            image = heat_maps.image(data.input.image(probe.x))
            self._mark(painter, place.clip(0, 1), image, THUMBNAIL, theme.colors.path)
        if self.decoded:
            spot, image = self.decoded
            self._mark(painter, np.array(spot), image, DECODED, theme.colors.positive)
        elif (index := self.point_at(self._pointer)) is not None:
            image = heat_maps.image(data.input.image(self.space.x[index]))
            self._mark(painter, self.places[index], image, 1.5 * THUMBNAIL, theme.colors.ink)

    def _draw_points(self, painter: QPainter, area: QRectF, space: Space) -> None:
        labels, classes = space.labels, space.project.data.target.own.classes
        dots, size = dots_for(len(classes)), 6 if area.width() < 400 or len(labels) > 400 else 7.5
        if self._code:
            pointed = self.point_at(self._pointer)
            rows = np.arange(min(CLOUDS, len(labels)))
            rows = rows if pointed is None else np.array([pointed])
            colors, size = [dots[label][0] for label in labels[rows]], 4
            draw_ellipses(painter, area, self.places[rows], self._code.clouds(rows), colors)
        draw_cloud(painter, area, self.places, labels, dots, size)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        named = classes if 2 < len(classes) <= 12 and not self.grid.isVisible() else ()
        longest = area.width() if oversampling(self) else LONGEST_TAG
        ratio, self.tags = painter.deviceTransform().m11(), []
        for label, name in enumerate(named):
            if (own := labels == label).any():
                tag = _tag(name, theme.class_color(label), theme.colors, ratio, int(longest))
                median = np.sort(self.places[own], axis=0)[own.sum() // 2]
                self.tags.append(self._free_place(tag.deviceIndependentSize(), median, area))
                painter.drawImage(self.tags[-1].topLeft(), tag)

    def _free_place(self, size: QSizeF, point: Matrix, area: QRectF) -> QRectF:
        """Above the point, or as near to that as the other names allow."""
        at = self.to_widget(*point.tolist())
        left = max(min(at.x() - size.width() / 2, area.right() - size.width()), area.left())
        rows = sorted(range(-len(self.tags) - 1, len(self.tags) + 2), key=abs)
        boxes = [QRectF(QPointF(left, at.y() - 27 + row * size.height()), size) for row in rows]
        inside = (box for box in boxes if area.top() <= box.center().y() <= area.bottom())
        return next((box for box in inside if not any(map(box.intersects, self.tags))), boxes[0])

    def _mark(
        self, painter: QPainter, place: Matrix, image: QImage, side: float, color: str
    ) -> None:
        """A ring, and beside it the picture, on the side that has room."""
        at = self.to_widget(*place.tolist())
        painter.setPen(theme.pen(color, 2))
        painter.setBrush(theme.faded(theme.colors.card, 0))
        painter.drawEllipse(at, 7, 7)
        if not image.isNull():
            left, top = (8 if place[0] < 0.7 else -side - 8), (-side - 8 if place[1] < 0.7 else 8)
            box = QRectF(at.x() + left, at.y() + top, side, side)
            painter.drawImage(box, image)
            painter.drawRect(box)

    def _point(self, position: QPointF | None) -> None:
        before, self._pointer = self.point_at(self._pointer), position
        if self.point_at(position) != before or self.decoded:
            self.decoded = None
            self.viewport().update()


def _ticks(axis: Any, view: View, i: int) -> list[tuple[float, str]]:
    low, size = float(view.low[i]), float(view.size[i])
    spacing = axis.tickSpacing(low, low + size, 300)[0][0]
    values = np.arange(np.ceil(low / spacing), (low + size) / spacing) * spacing
    return [((value - low) / size, tick_text(value + 0.0)) for value in values.tolist()]


@lru_cache(64)
def _tag(text: str, color: str, colors: Colors, ratio: float, longest: int) -> QImage:
    width = QFontMetrics(theme.font(13, bold=True)).horizontalAdvance(text)
    box = QRectF(1, 1, min(max(width + 12, 20), longest), 20)
    image = QImage(
        (box.size() + QSizeF(2, 2)).toSize() * ratio, QImage.Format.Format_ARGB32_Premultiplied
    )
    image.setDevicePixelRatio(ratio)
    image.fill(0)
    with QPainter(image) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(theme.pen(color, 1.6))
        painter.setBrush(theme.faded(colors.card, 0.85))
        painter.drawRoundedRect(box, 10, 10)
        typeset.write(painter, text, box, 13, colors.ink, bold=True)
    return image
