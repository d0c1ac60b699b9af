"""What dragging on the canvas does, by what was grabbed."""

from PySide6.QtCore import QPointF

from nnviz.document import surgery
from nnviz.document.surgery.rearranging import with_moved_layer
from nnviz.document.surgery.skips import with_skip
from nnviz.errors import InputError
from nnviz.explain.layers.marks import BODY_TOP, HEAD_WIDTH
from nnviz.explain.parts import Channel, InputStage, Neuron, Part, Softmax, Weight, WholeLayer
from nnviz.gui.canvas.diagram_view import DiagramView
from nnviz.gui.canvas.lock import Lock, freezing
from nnviz.gui.canvas.overlay import Landing
from nnviz.gui.canvas.pieces import Piece, freeze, removal, skip_label
from nnviz.gui.widgets.weight_editing import WeightDrag

FAR = 60
"""How far something must be pulled from its place before letting go removes it."""


class Pan:
    """While all is in view there is nowhere to go, and the user has only missed an edge."""

    def __init__(self, view: DiagramView, start: QPointF) -> None:
        self._view, self._last = view, start

    def move(self, point: QPointF) -> None:
        if self._view.is_moved:
            self._view.pan(point - self._last)
        self._last = point


class DragOff:
    def __init__(self, view: DiagramView, part: Part, start: QPointF) -> None:
        self._view, self._part, self._start = view, part, start
        self._is_off = False

    def move(self, point: QPointF) -> None:
        offset = point - self._start
        self._show_removal(point, max(abs(offset.x()), abs(offset.y())) > FAR)

    def finish(self) -> None:
        self._view.show_drag(None, None)
        if self._is_off:
            self._view.workspace.edit(*removal(self._part, self._view.workspace.project))

    def _show_removal(
        self, point: QPointF, is_off: bool, hint: str = "Drag it away to remove it"
    ) -> None:
        self._is_off = is_off
        label = removal(self._part, self._view.workspace.project)[0]
        self._view.show_drag(Landing(None, 0, label if is_off else hint, is_off, self._part), point)


class Pull(DragOff):
    """Onto another layer, a neuron or a map makes a skip. Up or down, it is removed."""

    def __init__(
        self, view: DiagramView, part: Neuron | Channel | WholeLayer, start: QPointF
    ) -> None:
        super().__init__(view, part, start)
        self._layer = self._to = part.layer

    def move(self, point: QPointF) -> None:
        view, (x, _) = self._view, self._view.scene.to_diagram(point)
        self._to = view.diagram.nearest_column(x).layer
        sideways, down = (abs(each) for each in (point - self._start).toTuple())
        can_go = not (isinstance(self._part, WholeLayer) or view.diagram.is_pixel(self._part))
        if self._to == self._layer and down > sideways and can_go:
            self._show_removal(
                point, down > FAR, "Drag sideways to add a skip connection, or down to remove it"
            )
            return
        self._is_off, text, refused = False, "Drop on another layer to add a skip connection", False
        if self._to != self._layer:
            text = skip_label(*self._ends)
            try:
                with_skip(view.workspace.project, *self._ends)
            except InputError as error:
                text, refused = str(error), True
        view.show_drag(Landing(None, self._to, text, refused, skip_from=self._layer), point)

    def finish(self) -> None:
        super().finish()
        workspace, ends = self._view.workspace, self._ends
        if self._to != self._layer and workspace.edit(skip_label(*ends), surgery.add_skip, *ends):
            workspace.select(WholeLayer(ends[1] + 1))

    @property
    def _ends(self) -> list[int]:
        return sorted((self._layer, self._to))


class MoveLayer(DragOff):
    """Sideways, a layer's head takes it to another place. Up or down, it removes the layer."""

    def __init__(self, view: DiagramView, part: WholeLayer, start: QPointF) -> None:
        super().__init__(view, part, start)
        self._layer = self._to = part.layer

    def move(self, point: QPointF) -> None:
        diagram, (x, y) = self._view.diagram, self._view.scene.to_diagram(point)
        is_beside = not -HEAD_WIDTH < x < diagram.width + HEAD_WIDTH
        is_off = is_beside or not -FAR / 3 <= y <= BODY_TOP + FAR
        column, gap = diagram.nearest_column(x), diagram.gap_at(x)
        on_head = abs(x - column.x) < column.head.width / 3
        nearest = column.layer if on_head or gap is None else gap - (gap > self._layer)
        nearest = min(max(nearest, 1), len(diagram.columns) - 2)
        self._to = self._layer if is_off else nearest
        self._show_removal(point, is_off, "Drag sideways to move this layer, or down to remove it")
        if self._to != self._layer:
            gap, text = self._to + (self._to > self._layer), f"Move to position {self._to}"
            landing = Landing(Piece("layer"), gap, text, False, self._part)
            try:
                with_moved_layer(self._view.workspace.project, self._layer, self._to)
            except InputError as error:
                landing = landing._replace(text=str(error), refused=True)
            self._view.show_drag(landing, point)

    def finish(self) -> None:
        super().finish()
        if self._to != self._layer:
            self._view.workspace.edit("Move a layer", surgery.move_layer, self._layer, self._to)


class MoveLock:
    def __init__(self, view: DiagramView, lock: Lock) -> None:
        self._view, self._frozen = view, lock.frozen

    def move(self, point: QPointF) -> None:
        x, _ = self._view.scene.to_diagram(point)
        self._frozen = frozen = Lock(self._view.diagram, self._frozen).moved_to(x).frozen
        self._view.show_drag(Landing(None, 0, freezing(frozen), False, frozen=frozen), point)

    def finish(self) -> None:
        self._view.show_drag(None, None)
        freeze(self._view.workspace, self._frozen)


Gesture = Pan | DragOff | MoveLock | WeightDrag


def gesture_for(view: DiagramView, part: Part | None, start: QPointF) -> Gesture:
    if lock := view.lock_at(start):
        return MoveLock(view, lock)
    if card := view.diagram.card_at(*view.scene.to_diagram(start)):
        return Pull(view, WholeLayer(card.layers[-1]), start)
    match part:
        case Weight():
            view.workspace.select(part)
            return WeightDrag(view.workspace, part, start)
        case Neuron(_, index) | Channel(_, index) if index:
            return Pull(view, part, start)
        case WholeLayer(layer) if 0 < layer < view.workspace.project.architecture.depth:
            return MoveLayer(view, part, start)
        case WholeLayer(0):
            return Pull(view, part, start)
        case Softmax() | InputStage():
            return DragOff(view, part, start)
    return Pan(view, start)
