"""The diagram as it is laid out for one size of the canvas, and the picture of its edges."""

from collections import deque
from time import perf_counter

from PySide6.QtCore import QPointF, QRectF, QSize
from PySide6.QtGui import QColor, QImage, QPainter, QTransform

from nnviz.explain.diagram import Diagram
from nnviz.explain.figures import weight_scale
from nnviz.gui import theme
from nnviz.gui.canvas import heads, inputs, neurons, signals
from nnviz.gui.canvas.edges import Gap
from nnviz.gui.canvas.faces import Face, faces
from nnviz.gui.stepper import Stepper
from nnviz.gui.workspace import Workspace

LEGIBLE_SCALE = 0.3


class Scene:
    """Edges are slow to draw, so they stay on a backdrop and are renewed gap by gap."""

    def __init__(
        self,
        workspace: Workspace,
        stepper: Stepper,
        diagram: Diagram,
        transform: QTransform,
        size: QSize,
        ratio: float,
    ) -> None:
        self._workspace, self.diagram, self.transform = workspace, diagram, transform
        self._stepper = stepper
        self._inverse = transform.inverted()[0]
        view = self._inverse.mapRect(QRectF(QPointF(0, 0), size.toSizeF()))
        first, last = (diagram.nearest_column(x).layer for x in (view.left(), view.right()))
        self._columns = range(max(first - 1, 0), min(last + 2, len(diagram.columns)))
        self.gaps = [Gap(diagram, b) for b in self._columns[1:]]
        self.faces: dict[int, list[Face]] = {}
        self._frames: QImage | None = None
        self._stale: deque[Gap] = deque()
        self._scale, self._overdrawn = 1.0, 0.0
        self._backdrop = QImage(size * ratio, QImage.Format.Format_RGB32)
        self._backdrop.setDevicePixelRatio(ratio)
        self._backdrop.fill(QColor(theme.colors.card))
        with QPainter(self._backdrop) as painter:
            self.prepare(painter)
            if transform.m11() > LEGIBLE_SCALE:
                heads.draw_heads(
                    painter, diagram, workspace.project, workspace.notation, self._columns
                )

    @property
    def is_current(self) -> bool:
        return not self._stale

    def to_diagram(self, point: QPointF) -> tuple[float, float]:
        mapped = self._inverse.map(point)
        return mapped.x(), mapped.y()

    def prepare(self, painter: QPainter) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setTransform(self.transform)

    def weights_changed(self) -> None:
        project = self._workspace.project
        self.faces = {} if self._stepper.walk else faces(self._workspace, self.diagram)
        self._scale = weight_scale(project.network)
        self._stale.extend([gap for gap in self.gaps if gap not in self._stale])

    def input_changed(self) -> None:
        first = self.gaps[0]
        if first.layer == 1 and self.diagram.columns[0].is_picture and first not in self._stale:
            self._stale.appendleft(first)

    def draw_backdrop(self, painter: QPainter, seconds: float) -> None:
        """Renew the gaps that have waited longest, and draw the result.

        Renewing gets this many seconds a frame on average: what it overdraws, later frames repay.
        """
        workspace, end = self._workspace, perf_counter() + seconds - self._overdrawn
        with QPainter(self._backdrop) as inner:
            while self._stale and perf_counter() < end:
                gap = self._stale.popleft()
                inner.resetTransform()
                area = self.transform.mapRect(gap.area).toRect()
                inner.setClipRect(area)
                inner.fillRect(area, QColor(theme.colors.card))
                self.prepare(inner)
                gap.draw(inner, workspace.project.network, workspace.reading, self._scale)
        self._overdrawn = max(perf_counter() - end, 0)
        painter.drawImage(0, 0, self._backdrop)

    def draw_flow(self, painter: QPainter) -> None:
        stepper = self._stepper
        if stepper.walk:
            progress = stepper.pulse.currentValue() or 0.0
            signals.draw_flow(
                painter, self.gaps, stepper.walk, stepper.stage, stepper.row, progress
            )

    def draw_neurons(self, painter: QPainter) -> None:
        workspace, diagram, stepper = self._workspace, self.diagram, self._stepper
        project, reading, walk = workspace.project, workspace.reading, stepper.walk
        for b in self._columns:
            column = diagram.columns[b]
            if walk:
                signals.draw_held(
                    painter, column, workspace.notation, walk, stepper.stage, stepper.row
                )
            else:
                neurons.draw_values(painter, column, self.faces.get(b, []), project, reading)
        if reading and (not walk or signals.has_result(diagram, walk, stepper.stage)):
            neurons.draw_results(painter, diagram, project, reading)
        if workspace.probe:
            inputs.draw_values(painter, diagram, project, workspace.probe)
        if self._frames is None:
            self._frames = self._draw_frames()
        painter.resetTransform()
        painter.drawImage(0, 0, self._frames)
        self.prepare(painter)

    def _draw_frames(self) -> QImage:
        workspace, diagram = self._workspace, self.diagram
        image = self._backdrop.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied)
        image.fill(0)
        with QPainter(image) as painter:
            self.prepare(painter)
            inputs.draw_names(painter, diagram, workspace.project, workspace.notation)
            for b in self._columns:
                neurons.draw_frames(painter, diagram.columns[b], b in self.faces, workspace.project)
        return image
