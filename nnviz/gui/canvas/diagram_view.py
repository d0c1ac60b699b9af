"""Showing the diagram, panned and zoomed. What the user can do to it is in `canvas`."""

from math import sqrt
from textwrap import wrap

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QPainter, QPaintEvent, QResizeEvent, QTransform

from nnviz.engine.architecture import Architecture
from nnviz.explain.blocks import Block, blocks_around
from nnviz.explain.diagram.folding import Focus, layers_showing
from nnviz.explain.diagram.geometry import Diagram, has_stage
from nnviz.explain.diagram.layout import MIN_HEIGHT, NAMED_BARS, STAGE, lay_out, open_size
from nnviz.explain.diagram.vectors import lay_out_text
from nnviz.explain.formulas.captions import about_closed, caption, explanation
from nnviz.explain.formulas.objective import objective
from nnviz.explain.layers.marks import BODY_TOP, TIGHTEST_PITCH, Card
from nnviz.explain.numbers import input_names
from nnviz.explain.parts import Channel, Neuron, Part, Weight, WholeLayer
from nnviz.explain.patches import has_maps
from nnviz.explain.probe import Passage, Probe
from nnviz.explain.steps.walkthrough import Stage
from nnviz.explain.symbols.names import derivative_by
from nnviz.explain.symbols.terms import Formula, formula, number, words
from nnviz.gui.canvas import cards, heads, overlay
from nnviz.gui.canvas.faces import layers_with_faces
from nnviz.gui.canvas.lock import Lock
from nnviz.gui.canvas.overlay import Landing
from nnviz.gui.canvas.results import PERCENT
from nnviz.gui.canvas.scene import Scene
from nnviz.gui.canvas.text_scene import TextScene
from nnviz.gui.state.desk import Desk
from nnviz.gui.widgets import theme, typeset
from nnviz.gui.widgets.card import View
from nnviz.gui.widgets.magnification import oversampling

MOST_EDGES = 4000
"""A deep network shows fewer neurons of each layer, and keeps to about this many edges."""
SMALLEST_ZOOM, LARGEST_SCALE = 0.5, 3
KEPT_IN_VIEW, NARROWEST_GAP, WIDEST_NAME = 120, 80, 1400
BOLDER = 1.45
"""A neuron's value is in smaller type than a formula, so it is magnified by so much more."""


class DiagramView(View):
    laid_out = Signal()
    leads = True

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setMinimumSize(300, 160)
        self.landing: Landing | None = None
        self.pointer: QPointF | None = None
        self.labels_selection = False
        """Whether the selection gets the tag that otherwise follows the pointer."""
        self._scrolled: dict[int, int] = {}
        self._focus: Focus | None = None
        self._zoom, self._offset, self._fit = 1.0, QPointF(), 1.0
        self._scene: Scene | None = None
        self._has_lock = False
        """Once layers have been frozen, the lock stays within reach."""
        desk.workspace.leaving.connect(self._forget_view)
        desk.workspace.leaving.connect(self._forget_network)
        desk.stepper.pulse.valueChanged.connect(self._repaint_soon)

    @property
    def scene(self) -> Scene:
        if self._scene is None:
            self.refresh()
        assert self._scene
        return self._scene

    @property
    def diagram(self) -> Diagram:
        return self.scene.diagram

    @property
    def passage(self) -> Passage | None:
        """The followed text, if the network reads text."""
        data, probe = self.workspace.project.data, self.workspace.probe
        return (probe or Probe.typed(data, "")).passage(data) if data.input.is_text else None

    @property
    def lock(self) -> Lock | None:
        if self.landing and self.landing.frozen is not None:
            return Lock(self.diagram, self.landing.frozen)
        return (
            Lock(self.diagram, self.workspace.project.settings.frozen) if self._has_lock else None
        )

    @property
    def is_moved(self) -> bool:
        return self._zoom != 1 or not self._offset.isNull()

    @property
    def shows_dead(self) -> bool:
        """Whether a crossed-out neuron is in sight."""
        if self._scene is None or self.passage or self.desk.stepper.walk:
            return False
        columns = dict(enumerate(self._scene.diagram.columns))
        return any(b in columns and i in columns[b].ys for b, i in self.desk.diagnosis.dead)

    @property
    def _ratio(self) -> float:
        """A saved figure has more pixels than the screen."""
        return self.devicePixelRatioF() * (oversampling(self) or 1)

    def lock_at(self, point: QPointF | None) -> Lock | None:
        lock = self.lock
        is_on_it = lock and point is not None and lock.knob.contains(*self.scene.to_diagram(point))
        return lock if is_on_it else None

    def to_widget(self, x: float, y: float) -> QPointF:
        return self.scene.transform.map(QPointF(x, y))

    def place_of(self, part: Part) -> QPointF:
        return self.to_widget(*self.diagram.middle_of(part))

    def scroll_layer(self, layer: int, by: int) -> None:
        above = self.diagram.columns[layer].shown.start - 1
        self._scrolled[self.diagram.architecture.origin(layer)] = above + by
        self.refresh()

    def open_layers(self, *layers: int) -> None:
        """The first matters most. Nothing moves if they are all open already."""
        architecture, shut = self.diagram.architecture, self._focus.shut if self._focus else ()
        layers = tuple(b for b in layers if 0 <= b <= architecture.depth)
        if not all(map(self.diagram.is_open, layers)):
            around = {block.number for b in layers for block in blocks_around(architecture, b)}
            self._focus = Focus(layers, frozenset(shut) - around)
            self.refresh()

    def close_block(self, block: Block) -> None:
        self._focus = Focus((), (self._focus or Focus()).shut | {block.number})
        self.workspace.select(None)
        self.refresh()

    def pan(self, by: QPointF) -> None:
        x, y = self._offset.x() + by.x(), self._offset.y() + by.y()
        self._offset = QPointF(
            min(max(x, KEPT_IN_VIEW - self._zoom * self.width()), self.width() - KEPT_IN_VIEW),
            min(max(y, KEPT_IN_VIEW - self._zoom * self.height()), self.height() - KEPT_IN_VIEW),
        )
        self.refresh()

    def zoom_by(self, factor: float, around: QPointF | None = None) -> None:
        around = QRectF(self.rect()).center() if around is None else around
        largest = max(LARGEST_SCALE / self._fit, 1)
        zoom = min(max(self._zoom * factor, SMALLEST_ZOOM), largest)
        shift = (around - self._offset) * (1 - zoom / self._zoom)
        self._zoom = zoom
        self.pan(shift)

    def fit(self) -> None:
        self._forget_view()
        self.refresh()

    def show_drag(self, landing: Landing | None, pointer: QPointF | None) -> None:
        self.landing, self.pointer = landing, pointer
        self.update()

    def refresh(self) -> None:
        workspace, stepper, outlook = self.workspace, self.desk.stepper, self.desk.outlook
        project, differs = workspace.project, self.shown.differs
        if differs("subject", workspace.notation.architecture, workspace.mode):
            self.landing, self.labels_selection = None, False
        if differs("depth", project.architecture.depth) and self._scene:
            self._follow_edit(self.diagram.architecture, project.architecture)
        subject = workspace.notation, project.data, project.preprocessing, stepper.walk is None
        look = outlook.shows_change, outlook.is_presenting, outlook.heads_off, self.factor
        view = dict(self._scrolled), self._zoom, self._offset, self.size(), self._ratio
        is_figure = not workspace.marks_selection
        has_other_text = differs("passage", self.passage)
        if differs("layout", subject, look, view, self._focus, is_figure) or not self._scene:
            self._scene = self._lay_out()
            self.laid_out.emit()
        elif has_other_text:
            before, self._scene = self._scene, self._lay_out()
            self._scene.take_over(before)
        followed = workspace.probe, outlook.reading
        content = project.network, followed, self.desk.diagnosis.dead, workspace.player.state
        pointing = workspace.hovered, workspace.selected, self.labels_selection
        stepping = stepper.walk, stepper.index, outlook.decimals
        self._has_lock |= project.settings.frozen > 0
        if differs("all", self._scene, content, pointing, stepping, project.settings.frozen):
            self.update()
        room = project.architecture, self.size()
        if differs("opened", workspace.selected, room):
            self.open_layers(*layers_showing(workspace.selected, project.architecture))
        if differs("selected", workspace.selected) and workspace.selected:
            self._reveal(workspace.selected)
        if differs("stage", stage := stepper.walk and stepper.stage, room) and stage:
            self.open_layers(stage.layer, stage.layer + (1 if stage.kind == "delta" else -1))

    def refresh_briefly(self) -> None:
        if not (self.workspace.lit or self.landing or self.workspace.project.settings.frozen):
            self.update(self.scene.band)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.refresh_if_visible()

    def paintEvent(self, event: QPaintEvent) -> None:
        workspace, scene = self.workspace, self.scene
        with QPainter(self) as painter:
            if event.rect() == scene.band:
                scene.draw_band(painter)
                return
            scene.draw_edges(painter)
            if lock := self.lock:
                lock.draw_ice(painter)
            pointed = {workspace.selected, workspace.hovered} if workspace.marks_selection else ()
            for part in pointed:
                overlay.draw_lit_edges(painter, part, scene.gaps, workspace.project.architecture)
            scene.draw_neurons(painter)
            for part in pointed:
                is_disk = isinstance(part, Neuron) and scene.has_disks(part.layer)
                overlay.draw_ring(painter, part, scene.diagram, is_disk)
                if isinstance(part, WholeLayer):
                    heads.draw_stepper(
                        painter, scene.diagram.columns[part.layer], workspace.project
                    )
            overlay.draw_patches(painter, workspace.lit, scene.diagram)
            if card := self._pointed_card():
                cards.draw_pointed(painter, scene.diagram, *card)
            if lock:
                lock.draw(painter, self.lock_at(self.pointer) is not None)
            if self.landing and self.pointer is not None:
                pointer = scene.to_diagram(self.pointer)
                overlay.draw_landing(painter, self.landing, scene.diagram, pointer)
            painter.setTransform(QTransform.fromScale(factor := self.factor, factor))
            self._draw_tag(painter, factor)

    def _forget_view(self) -> None:
        self._zoom, self._offset = 1.0, QPointF()

    def _forget_network(self) -> None:
        self._has_lock = False
        self._scrolled, self._focus, self._scene = {}, None, None

    def _follow_edit(self, before: Architecture, after: Architecture) -> None:
        """A new layer opens. No block stays shut, since their numbers may have changed."""
        layers = self._focus.layers if self._focus else ()
        if after.depth > before.depth and not (self.workspace.selected and layers):
            pairs = enumerate(zip(before.layers, after.layers, strict=False), 1)
            layers = (next((b for b, (old, new) in pairs if old != new), before.depth),)
        self._focus = Focus(layers) if layers else None

    def _pointed_card(self) -> tuple[Card, range] | None:
        """The card under the pointer, and the layers of it that a click would open."""
        if self.pointer is None or self.landing or not self.workspace.hovered:
            return None
        x, y = self.scene.to_diagram(self.pointer)
        card = self.diagram.card_at(x, y)
        return card and (card, self.diagram.unit_at(card, y))

    def _repaint_soon(self) -> None:
        self.update()

    def _reveal(self, part: Part) -> None:
        """Scroll and pan until a part that was selected is in view."""
        for layer, index in self.diagram.rows_of(part):
            if index and (column := self.diagram.columns[layer]).scrolls:
                shown = column.shown
                if rows := min(index - shown[0], 0) + max(index - shown[-1], 0):
                    self.scroll_layer(layer, rows)
        if not QRectF(self.rect()).contains(place := self.place_of(part)):
            self.pan(QRectF(self.rect()).center() - place)

    def _draw_tag(self, painter: QPainter, factor: float) -> None:
        workspace, room = self.workspace, QRectF(QPointF(), self.size().toSizeF() / factor)
        pointer = None if self.pointer is None else self.pointer / factor
        if self.landing and pointer is not None:
            color = theme.colors.refusal if self.landing.refused else theme.colors.positive
            lines: list[Formula] = [(words(line),) for line in wrap(self.landing.text, 60)]
            overlay.draw_tag(painter, lines, pointer, room, color)
            return
        if lock := self.lock_at(self.pointer):
            overlay.draw_tag(painter, [(words(lock.caption),)], pointer, room)
            return
        if (card := self._pointed_card()) and pointer is not None:
            lines = about_closed(self.diagram.architecture, card[1])
            overlay.draw_tag(painter, lines, pointer, room)
            return
        if workspace.hovered and pointer is not None:
            part, place = workspace.hovered, pointer
        elif workspace.selected and self.labels_selection and workspace.marks_selection:
            part, place = workspace.selected, self.place_of(workspace.selected) / factor
        else:
            return
        if not self.diagram.is_pixel(part):
            more = explanation(part, workspace.project, workspace.notation)
            overlay.draw_tag(painter, [self._caption(part), *more], place, room)
            return
        # Beside a pixel its long sum would hide its patches, so it takes the place of the heads.
        top, bottom = (self.to_widget(0, y).y() / factor for y in (0, BODY_TOP - 2))
        painter.fillRect(QRectF(0, top, room.width(), bottom - top), theme.solid(theme.colors.card))
        room.setTop(max(top + 4, 2))
        overlay.draw_tag(painter, [self._caption(part)], None, room)

    def _caption(self, part: Part) -> Formula:
        workspace, stepper = self.workspace, self.desk.stepper
        notation, walk, stage = workspace.notation, stepper.walk, stepper.stage
        text = caption(part, workspace.project, notation, self.scene.reading)
        if remark := self.scene.remark(part):
            text = formula(text, words(f"   {remark}"))
        is_unit = isinstance(part, Neuron | Channel)
        if is_unit and self.diagram.rows_of(part)[0] in self.desk.diagnosis.dead:
            text = formula(text, words("   Dead: its gradient is 0 for every training point"))
        match part:
            case Weight(b) if walk and walk.has_reached(Stage("gradient", b), stage):
                name = derivative_by(notation.weight(part), objective(walk.project))
                return formula(text, ",   ", name, " = ", number(part.among(walk.gradients)))
            case Neuron(b, j) if walk and j and walk.has_reached(Stage("delta", b), stage):
                delta = number(walk.trace.delta[b - 1][stepper.row, j - 1])
                return formula(text, ",   ", notation.delta(b, j), " = ", delta)
        return text

    def _fitting_scale(self) -> float:
        """On a projector, layers close before type gets small. A small network grows further."""
        least = min(self.factor, self.height() / MIN_HEIGHT)
        if self.factor == 1 or self.passage:
            return least
        width, height = open_size(self.workspace.project, 0.5)
        return max(min(self.factor * BOLDER, self.width() / width, self.height() / height), least)

    def _lay_out(self) -> Scene:
        project, fit, passage = self.workspace.project, self._fitting_scale(), self.passage
        width, height = self.width() / fit, self.height() / fit
        diagram = (
            lay_out_text(project, width, height, passage, self._focus)
            if passage
            else self._lay_out_neurons(width, height)
        )
        self._fit = fit = min(fit, self.width() / diagram.width)
        scale, spare = fit * self._zoom, self._zoom * (self.height() - fit * diagram.height) / 2
        transform = QTransform(scale, 0, 0, scale, self._offset.x(), self._offset.y() + spare)
        kind = TextScene if passage else Scene
        return kind(self.desk, diagram, transform, self.size(), self._ratio)

    def _lay_out_neurons(self, width: float, height: float) -> Diagram:
        project = self.workspace.project
        depth = project.architecture.depth
        gaps = min(depth, self.width() / NARROWEST_GAP)
        height = min(height, BODY_TOP + (sqrt(MOST_EDGES / gaps) + 2) * TIGHTEST_PITCH)
        valued = set(range(depth + 1))
        if not self.desk.stepper.walk:
            valued -= {*layers_with_faces(project), *([depth] * project.data.classifies_digits)}
            valued = {b for b in valued if not has_maps(project.architecture, b)}
        left, right = room = self._name_room()
        wider = width + max(left - STAGE.least, 0) + max(right - NAMED_BARS.least, 0)
        width, height = wider, height * (wider / width)
        return lay_out(project, width, height, self._scrolled, self._focus, valued, room)

    def _name_room(self) -> tuple[float, float]:
        """In a figure nobody can point at a shortened name, so all else shrinks to make room."""
        project = self.workspace.project
        if self.workspace.marks_selection:
            return 0, 0
        inputs = input_names(project.data) if has_stage(project) else ()
        classes = project.data.classes if project.architecture.softmax else ()
        left, right = (
            max((typeset.line_width(name, theme.TYPE) for name in names), default=0)
            for names in (inputs, classes)
        )
        return min(left + 16, WIDEST_NAME), min(right + PERCENT + 8, WIDEST_NAME)
