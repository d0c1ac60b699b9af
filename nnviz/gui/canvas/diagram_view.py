"""Showing the diagram. What the user can do to it is in `canvas`."""

from math import inf

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QResizeEvent, QTransform

from nnviz.explain.captions import caption
from nnviz.explain.diagram import Diagram, lay_out, least_size
from nnviz.explain.parts import Neuron
from nnviz.explain.terms import words
from nnviz.gui import theme
from nnviz.gui.canvas import overlay
from nnviz.gui.canvas.overlay import Landing
from nnviz.gui.canvas.scene import Scene
from nnviz.gui.card import View
from nnviz.gui.workspace import RunState, Workspace
from nnviz.runtime.run import FULL

EDGE_SECONDS, EDGE_SECONDS_FLAT_OUT = 0.003, 0.0007
"""How long a frame of training spends on edges. Flat out, that time is taken from training."""


class DiagramView(View):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setMinimumSize(420, 220)
        self.scrolled: dict[int, int] = {}
        self.landing: Landing | None = None
        self.pointer: QPointF | None = None
        self._scene: Scene | None = None
        self._is_new = True

    @property
    def scene(self) -> Scene:
        if self._scene is None:
            self.refresh()
        assert self._scene
        return self._scene

    @property
    def diagram(self) -> Diagram:
        return self.scene.diagram

    def to_widget(self, x: float, y: float) -> QPointF:
        return self.scene.transform.map(QPointF(x, y))

    def scroll_layer(self, layer: int, by: int) -> None:
        column = self.diagram.columns[layer]
        self.scrolled[layer] = column.shown.start - 1 + by
        self.refresh()

    def refresh(self) -> None:
        workspace = self.workspace
        project, differs = workspace.project, self.shown.differs
        layout = workspace.notation, project.data, project.preprocessing, dict(self.scrolled)
        if differs("layout", *layout, self.size(), self.devicePixelRatioF()) or not self._scene:
            self._scene, self._is_new = self._lay_out(), True
        if differs("weights", project.network, self._scene):
            self._scene.weights_changed()
        if differs("input", workspace.probe):
            self._scene.input_changed()
        pointing = workspace.hovered, workspace.selected
        anything = differs("all", project.network, self._scene, workspace.probe, *pointing)
        if anything or not self._scene.is_current:
            self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.refresh_if_visible()

    def paintEvent(self, event: QPaintEvent) -> None:
        workspace, scene = self.workspace, self.scene
        seconds = inf
        if workspace.state is RunState.RUNNING and not self._is_new:
            seconds = EDGE_SECONDS_FLAT_OUT if workspace.speed is FULL else EDGE_SECONDS
        self._is_new = False
        with QPainter(self) as painter:
            scene.draw_backdrop(painter, seconds)
            scene.prepare(painter)
            pointed = {workspace.selected, workspace.hovered}
            for part in pointed:
                overlay.draw_lit_edges(painter, part, scene.gaps, workspace.project.architecture)
            scene.draw_neurons(painter)
            for part in pointed:
                is_disk = isinstance(part, Neuron) and part.layer not in scene.faces
                overlay.draw_ring(painter, part, scene.diagram, is_disk)
            if self.landing:
                overlay.draw_landing(painter, self.landing, scene.diagram)
            painter.resetTransform()
            self._draw_tag(painter)

    def _draw_tag(self, painter: QPainter) -> None:
        workspace, room = self.workspace, QRectF(self.rect())
        if self.pointer is None:
            return
        if self.landing:
            color = theme.REFUSAL if self.landing.refused else theme.POSITIVE
            overlay.draw_tag(painter, (words(self.landing.text),), self.pointer, room, color)
        elif workspace.hovered:
            text = caption(
                workspace.hovered, workspace.project, workspace.notation, workspace.reading
            )
            overlay.draw_tag(painter, text, self.pointer, room)

    def _lay_out(self) -> Scene:
        project = self.workspace.project
        width, height = least_size(project)
        scale = min(1, self.width() / width, self.height() / height)
        diagram = lay_out(project, self.width() / scale, self.height() / scale, self.scrolled)
        transform = QTransform.fromScale(scale, scale)
        return Scene(self.workspace, diagram, transform, self.size(), self.devicePixelRatioF())
