"""The diagram as it is laid out for one size of the canvas, and the picture of its edges."""

from collections import deque
from itertools import pairwise
from time import perf_counter

from PySide6.QtCore import QPointF, QRect, QRectF, QSize
from PySide6.QtGui import QColor, QImage, QPainter, QRegion, QTransform

from nnviz.explain.diagram.geometry import BODY_TOP, Diagram
from nnviz.explain.numbers import weight_scale
from nnviz.gui.canvas import heads, inputs, neurons, signals
from nnviz.gui.canvas.edges import Gap
from nnviz.gui.canvas.faces import Faces
from nnviz.gui.state.desk import Desk
from nnviz.gui.widgets import theme

LEGIBLE_SCALE = 0.3
OVERHANG = 13
"""How far a neuron's halo or number can reach past its side."""


class Scene:
    """It is renewed in upright strips, so that a frame can take as many as it has the time for.

    Strip b holds layer b and the edges into it, and the strip after the last holds softmax's bars.
    Edges are slow to draw, so they stay on a backdrop until their strip is renewed.
    """

    def __init__(
        self,
        desk: Desk,
        diagram: Diagram,
        transform: QTransform,
        size: QSize,
        ratio: float,
    ) -> None:
        workspace, stepper, self._desk = desk.workspace, desk.stepper, desk
        self._workspace, self.diagram, self.transform = workspace, diagram, transform
        self._stepper = stepper
        self._inverse = transform.inverted()[0]
        view = self._inverse.mapRect(QRectF(QPointF(0, 0), size.toSizeF()))
        first, last = (diagram.nearest_column(x).layer for x in (view.left(), view.right()))
        self._columns = range(max(first - 1, 0), min(last + 2, len(diagram.columns)))
        self.gaps = [Gap(diagram, b) for b in self._columns[1:]]
        self._strips = self._cut_into_strips(size)
        self.faces = Faces(desk, diagram)
        self._frames: QImage | None = None
        self._stale: deque[int] = deque()
        self._due = set(self._strips)
        self._drawn_at = dict.fromkeys(self._strips, 0.0)
        self._put_off: set[int] = set()
        self._backdrop = QImage(size * ratio, QImage.Format.Format_RGB32)
        self._backdrop.setDevicePixelRatio(ratio)
        self._backdrop.fill(QColor(theme.colors.card))
        with QPainter(self._backdrop) as painter:
            self.prepare(painter)
            if transform.m11() > LEGIBLE_SCALE:
                heads.draw_heads(
                    painter, diagram, workspace.project, workspace.notation, self._columns
                )

    def to_diagram(self, point: QPointF) -> tuple[float, float]:
        mapped = self._inverse.map(point)
        return mapped.x(), mapped.y()

    def prepare(self, painter: QPainter) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setTransform(self.transform)

    def weights_changed(self) -> None:
        self.faces = Faces(self._desk, self.diagram)
        self._stale.extend([b for b in self._strips if b and b not in self._stale])

    def input_changed(self) -> None:
        if self.diagram.columns[0].is_picture:
            self._due.add(1)

    def renew(self, most: int, patience: float) -> QRegion:
        """Take the strips that have waited longest, and return what must be painted for them.

        Edges that were drawn less than `patience` seconds ago are left for a later turn.
        """
        region = QRegion()
        for _ in range(min(most, len(self._stale))):
            b = self._stale.popleft()
            is_due = perf_counter() - self._drawn_at[b] >= patience
            (self._due if is_due else self._put_off).add(b)
            region += self._strips[b]
        return region

    def renew_all(self) -> bool:
        """Returns whether any strip was behind."""
        behind, self._put_off = {*self._stale, *self._put_off}, set()
        self._due |= behind
        self._stale.clear()
        return bool(behind)

    def strips_in(self, region: QRegion) -> list[int]:
        return [b for b, strip in self._strips.items() if region.intersects(strip)]

    def draw_backdrop(self, painter: QPainter) -> None:
        network, reading = self._workspace.project.network, self._workspace.reading
        for gap in (gap for gap in self.gaps if gap.layer in self._due):
            with QPainter(self._backdrop) as inner:
                area = self.transform.mapRect(gap.area).toRect()
                inner.setClipRect(area)
                inner.fillRect(area, QColor(theme.colors.card))
                self.prepare(inner)
                gap.draw(inner, network, reading, weight_scale(network))
            self._drawn_at[gap.layer] = perf_counter()
        self._due.clear()
        painter.drawImage(0, 0, self._backdrop)

    def draw_flow(self, painter: QPainter) -> None:
        stepper = self._stepper
        if stepper.walk:
            progress = stepper.pulse.currentValue() or 0.0
            signals.draw_flow(
                painter, self.gaps, stepper.walk, stepper.stage, stepper.row, progress
            )

    def has_faces(self, layer: int) -> bool:
        return not self._stepper.walk and layer in self.faces.layers

    def draw_neurons(self, painter: QPainter, strips: list[int]) -> None:
        workspace, diagram, stepper = self._workspace, self.diagram, self._stepper
        project, reading, walk = workspace.project, workspace.reading, stepper.walk
        for b in self._columns:
            column = diagram.columns[b]
            if walk:
                signals.draw_held(
                    painter, column, workspace.notation, walk, stepper.stage, stepper.row
                )
            elif b in strips:
                neurons.draw_values(painter, column, self.faces[b], project, reading)
        has_result = not walk or signals.has_result(diagram, walk, stepper.stage)
        if reading and has_result and max(self._strips) in strips:
            neurons.draw_results(painter, diagram, project, reading)
        if workspace.probe and 0 in strips:
            inputs.draw_values(painter, diagram, project, workspace.probe)
        if self._frames is None:
            self._frames = self._draw_frames()
        painter.resetTransform()
        painter.drawImage(0, 0, self._frames)
        self.prepare(painter)

    def _cut_into_strips(self, size: QSize) -> dict[int, QRect]:
        columns = self.diagram.columns[self._columns.start : self._columns.stop]
        if self.diagram.softmax_x is None:
            columns = columns[:-1]
        rights = (each.x + each.size / 2 + (OVERHANG if each.layer else 3) for each in columns)
        cuts = [self.transform.map(QPointF(x, BODY_TOP - 8)).toPoint() for x in rights]
        top, lefts = max(cuts[0].y(), 0), [0, *(cut.x() for cut in cuts), size.width()]
        return {
            b: QRect(left, top, max(right - left, 0), size.height() - top)
            for b, (left, right) in enumerate(pairwise(lefts), self._columns.start)
        }

    def _draw_frames(self) -> QImage:
        workspace, diagram = self._workspace, self.diagram
        image = self._backdrop.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied)
        image.fill(0)
        with QPainter(image) as painter:
            self.prepare(painter)
            inputs.draw_names(painter, diagram, workspace.project, workspace.notation)
            for b in self._columns:
                column = diagram.columns[b]
                neurons.draw_frames(painter, column, self.has_faces(b), workspace.project)
        return image
