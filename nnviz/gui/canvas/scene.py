"""The diagram as it is laid out for one size of the canvas."""

from functools import cached_property
from time import perf_counter

from PySide6.QtCore import QPointF, QRect, QRectF, QSize
from PySide6.QtGui import QImage, QPainter, QTransform

from nnviz.engine.arrays import Flags
from nnviz.engine.initializers import Streams
from nnviz.engine.network import Network
from nnviz.explain.diagram.geometry import Diagram
from nnviz.explain.layers.marks import BODY_TOP, Card, Column
from nnviz.explain.numbers import weight_scale
from nnviz.explain.parts import Channel, Neuron, Part
from nnviz.explain.probe import Reading
from nnviz.explain.steps.stages import quantities_of
from nnviz.explain.steps.walkthrough import Walkthrough
from nnviz.explain.symbols.writing import written
from nnviz.gui.canvas import cards, heads, inputs, links, maps, neurons, results, signals
from nnviz.gui.canvas.edges import Gap
from nnviz.gui.canvas.faces import Face, faces_of, layers_with_faces, time_of_faces
from nnviz.gui.state.desk import Desk
from nnviz.gui.state.player import RunState
from nnviz.gui.state.shown import Shown
from nnviz.gui.widgets import theme

LEGIBLE_SCALE = 0.3
MOST_BOLD = 100
"""More bold edges between two columns would run into one blot."""
HELD_SECONDS = 0.15
"""How long dropout's mask stays. A new one in every frame would blur to gray."""


class Scene:
    """All that the weights don't change is drawn once, on a clear sheet that goes over the rest."""

    def __init__(
        self, desk: Desk, diagram: Diagram, transform: QTransform, size: QSize, ratio: float
    ) -> None:
        self._desk, self.diagram, self.transform = desk, diagram, transform
        self._workspace, self._stepper, self._shown = desk.workspace, desk.stepper, Shown()
        self._inverse = transform.inverted()[0]
        view = self._inverse.mapRect(QRectF(QPointF(0, 0), size.toSizeF()))
        first, last = (diagram.nearest_column(x).layer for x in (view.left(), view.right()))
        self._columns = [c for c in diagram.open_columns if first - 2 < c.layer < last + 2]
        self._edges = QImage(size * ratio, QImage.Format.Format_RGB32)
        self._sheet = QImage(size * ratio, QImage.Format.Format_ARGB32_Premultiplied)
        for image in (self._edges, self._sheet):
            image.setDevicePixelRatio(ratio)
        self._reading: Reading | None = None
        self._faces: dict[int, list[Face]] = {}
        self._masked_step, self._mask_due = 0, 0.0
        self._kept: dict[int, Flags] = {}
        self.tags: list[signals.Tag] = []

    @cached_property
    def gaps(self) -> list[Gap]:
        columns, presents = self.diagram.columns, self._desk.outlook.is_presenting
        layers = [c.layer for c in self._columns[1:] if self.diagram.is_open(c.layer - 1)]
        edges = {b: len(columns[b - 1].ys) * len(columns[b].shown) for b in layers}
        return [Gap(self.diagram, b, presents and n <= MOST_BOLD) for b, n in edges.items()]

    @property
    def reading(self) -> Reading | None:
        """The values that it shows."""
        return self._stepper.reading

    def take_over(self, before: "Scene") -> None:
        """Keep what still holds of a scene that differs in its followed text alone."""

    def to_diagram(self, point: QPointF) -> tuple[float, float]:
        mapped = self._inverse.map(point)
        return mapped.x(), mapped.y()

    def has_faces(self, layer: int) -> bool:
        return not self._stepper.walk and layer in layers_with_faces(self._workspace.project)

    def has_disks(self, layer: int) -> bool:
        return not (self.has_faces(layer) or self.diagram.columns[layer].has_maps)

    def remark(self, part: Part) -> str:
        """What its tag says of the way that a part is drawn."""
        if isinstance(part, Channel) and part.layer:
            before, column = self.diagram.columns[part.layer - 1 : part.layer + 1]
            if column.kernel_size and maps.hides_channels(before):
                return f"Showing the strongest of {before.width} channels"
        return ""

    @cached_property
    def band(self) -> QRect:
        """Where the first faces or kernels are in the widget, with their halos or their maps."""
        if (column := self._liveliest) is None:
            return QRect()
        top, side = column.box(column.shown[0]).top - 3, column.breadth / 2 + 8
        box = QRectF(column.x - side, top, 2 * side, column.bottom + 3 - top)
        return self.transform.mapRect(box).toAlignedRect()

    @cached_property
    def _liveliest(self) -> Column | None:
        first = self.diagram.columns[1]
        if self._workspace.project.data.target.denoises:  # Its waves hardly move.
            return None
        if self.has_faces(1) and first.wiring == "weights" and not first.card:
            return first
        return next((column for column in self._columns if column.kernel_size), None)

    def draw_band(self, painter: QPainter) -> None:
        """What is in it is new, and all else is as it was last drawn."""
        workspace, column = self._workspace, self._liveliest
        assert column
        painter.drawImage(0, 0, self._edges)
        self._prepare(painter)
        if column.has_maps:
            self._draw_column(painter, column, workspace.reading)
        else:
            faces = faces_of(self._desk, self.diagram).get(1, [])
            neurons.draw_values(painter, column, faces, workspace.project, self._reading)
        self._lay_sheet(painter)

    def draw_edges(self, painter: QPainter) -> None:
        """They are kept as a picture. Leaves the painter set to the diagram's coordinates."""
        workspace, stepper = self._workspace, self._stepper
        network = workspace.project.network
        reading = workspace.reading if self.diagram.columns[0].is_picture else None
        self._kept = self._masks()
        is_new = self._shown.differs("edges", network, [k.tobytes() for k in self._kept.values()])
        if self._shown.differs("bundles", reading) or is_new:
            self._renew_edges(network, reading, is_new)
        painter.drawImage(0, 0, self._edges)
        self._prepare(painter)
        if walk := stepper.walk:
            progress = stepper.pulse.currentValue() or 0.0
            signals.draw_flow(painter, self.gaps, walk, stepper.stage, stepper.row, progress)
            signals.draw_passing(painter, self.diagram, stepper.stage, progress)

    def draw_neurons(self, painter: QPainter) -> None:
        workspace, diagram, stepper = self._workspace, self.diagram, self._stepper
        project, reading, walk = workspace.project, stepper.reading, stepper.walk
        self._reading = reading
        if not walk and self._shown.differs("faces", project.network, time_of_faces(self._desk)):
            self._faces = faces_of(self._desk, diagram)
        if walk:
            self._draw_edge_numbers(painter, walk)
        for column in self._columns:
            self._draw_column(painter, column, reading)
        for card in diagram.cards:
            self._draw_card(painter, card, reading)
        if reading and (not walk or signals.has_result(diagram, walk, stepper.stage)):
            results.draw_results(painter, diagram, project, bool(walk), reading)
        if workspace.probe:
            inputs.draw_values(painter, diagram, project, workspace.probe)
        if self._shown.differs("sheet", self._desk.diagnosis.dead):
            self._draw_sheet()
        self._lay_sheet(painter)
        for b, kept in self._kept.items():
            column = diagram.columns[b]
            for index in () if column.has_maps or column.card else column.shown:
                if not kept[index - 1]:
                    neurons.draw_dropped(painter, QRectF(*column.box(index)), self.has_disks(b))

    def _masks(self) -> dict[int, Flags]:
        """What dropout keeps, by layer. While training runs: for a recent batch's first point."""
        project, stepper = self._workspace.project, self._stepper
        if walk := stepper.walk:
            return {
                b: kept[stepper.row]
                for b, kept in enumerate(walk.trace.kept, 1)
                if kept is not None and walk.held(b, stepper.stage, stepper.row)
            }
        if self._workspace.player.state is not RunState.RUNNING:
            self._mask_due = 0
            return {}
        if (now := perf_counter()) >= self._mask_due:
            self._masked_step, self._mask_due = project.checkpoint.step, now + HELD_SECONDS
        streams = Streams(project.settings.seed, self._masked_step, project.settings.frozen)
        return {
            b: layer.kept(random, 1, project.architecture.widths[b])[0]
            for b, layer in enumerate(project.architecture.layers, 1)
            if layer.drops and (random := streams[b])
        }

    def _draw_edge_numbers(self, painter: QPainter, walk: Walkthrough) -> None:
        workspace, stage = self._workspace, self._stepper.stage
        subject = workspace.notation, workspace.focus, self._stepper.row, workspace.selected
        decimals = self._desk.outlook.decimals
        # An edge under the pointer has its own tag, and the numbers would flicker along its way.
        pointed = workspace.hovered if isinstance(workspace.hovered, Neuron) else workspace.selected
        if self._shown.differs("numbers", walk, stage, decimals, pointed, *subject):
            q, self.tags = quantities_of(walk, *subject), []
            with written(decimals):
                for gap in self.gaps:
                    choices = signals.choices_in(gap, stage, q, pointed)
                    self.tags += signals.tags_of(gap, walk, stage, choices)
        signals.draw_tags(painter, self.gaps, self.tags)

    def _renew_edges(self, network: Network, reading: Reading | None, all_of_them: bool) -> None:
        """Only those from a picture or from maps to neurons depend on the followed input."""
        scale, card = weight_scale(network), theme.solid(theme.colors.card)
        if all_of_them:
            self._edges.fill(card)
        with QPainter(self._edges) as painter:
            self._prepare(painter)
            for gap in self.gaps:
                if gap.follows_input and not all_of_them:
                    painter.fillRect(gap.area.adjusted(0, -BODY_TOP, 0, 0), card)
                if gap.follows_input or all_of_them:
                    gap.draw(painter, network, reading, scale, self._kept)

    def _draw_column(self, painter: QPainter, column: Column, reading: Reading | None) -> None:
        b, project, kept = column.layer, self._workspace.project, self._kept.get(column.layer)
        if column.kernel_size:
            W = project.network.weights[b - 1]
            maps.draw_kernels(painter, self.diagram.columns[b - 1], column, W)
        if walk := self._stepper.walk:
            signals.draw_held(painter, column, walk, self._desk, kept)
        elif column.has_maps:
            maps.draw_maps(painter, column, reading.a[b] if reading else None, kept)
        else:
            neurons.draw_values(painter, column, self._faces.get(b, []), project, reading)

    def _draw_card(self, painter: QPainter, card: Card, reading: Reading | None) -> None:
        column, stepper = self.diagram.columns[b := card.layers[-1]], self._stepper
        kind, values, faces = "a", reading.a[b] if reading else None, self._faces.get(b, [])
        if walk := stepper.walk:
            (kind, values), faces = walk.held(b, stepper.stage, stepper.row) or ("", None), []
        ramp = theme.colors.deltas if kind == "delta" else theme.colors.values
        cards.draw_picture(painter, card, column, values, faces, ramp)

    def _prepare(self, painter: QPainter) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setTransform(self.transform)

    def _lay_sheet(self, painter: QPainter) -> None:
        """With smoothing on, Qt would take twice as long, and wait for threads of its own."""
        painter.save()
        painter.resetTransform()
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, False)
        painter.drawImage(0, 0, self._sheet)
        painter.restore()

    def _draw_sheet(self) -> None:
        diagram, project, notation = self.diagram, self._workspace.project, self._workspace.notation
        self._sheet.fill(0)
        with QPainter(self._sheet) as painter:
            self._prepare(painter)
            links.draw_links(painter, diagram)
            for card in diagram.cards:
                cards.draw_card(painter, diagram, card)
            if is_legible := self.transform.m11() > LEGIBLE_SCALE:
                heads.draw_heads(painter, diagram, project, notation)
                inputs.draw_names(painter, diagram, project, notation)
            if is_legible and self._workspace.marks_selection:
                heads.draw_steppers(painter, diagram, project)
            for b, index in () if self._stepper.walk else self._desk.diagnosis.dead:
                if index in (column := diagram.columns[b]).ys:
                    neurons.draw_dead(painter, column, index, self.has_disks(b))
            for column in self._columns:
                has_faces = self.has_faces(b := column.layer)
                neurons.draw_frames(painter, column, has_faces)
                if column.has_maps:
                    maps.draw_frames(painter, diagram.columns[b - 1], column)
                if is_legible:
                    neurons.draw_labels(painter, column, has_faces, project)
