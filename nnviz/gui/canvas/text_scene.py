"""The scene of a network on text."""

from functools import cached_property
from itertools import pairwise
from math import ceil

from PySide6.QtCore import QLineF, QPointF, QRect, QRectF
from PySide6.QtGui import QColor, QImage, QPainter

from nnviz.engine.arrays import Vector
from nnviz.errors import counted
from nnviz.explain.blocks import blocks_of
from nnviz.explain.diagram import meetings
from nnviz.explain.diagram.vectors import TOP, TextDiagram, shows_attention
from nnviz.explain.layers.marks import HEAD_HEIGHT, HEAD_TOP, Column
from nnviz.explain.parts import Neuron, Part, Softmax, WholeLayer
from nnviz.explain.probe import Passage, Reading
from nnviz.gui.canvas import heads, links, signals, vectors
from nnviz.gui.canvas.cards import CORNER
from nnviz.gui.canvas.edges import Gap
from nnviz.gui.canvas.scene import LEGIBLE_SCALE, Scene
from nnviz.gui.widgets import theme, typeset


class TextScene(Scene):
    """It is for one `passage`: another character, or another chosen one, makes a new scene."""

    diagram: TextDiagram
    _heads: QImage | None = None

    @property
    def passage(self) -> Passage:
        return self.diagram.passage

    @property
    def reading(self) -> Reading | None:
        """Without the heads that are off. A step of training has them all."""
        return self._stepper.reading if self._stepper.walk else self._desk.outlook.reading

    @cached_property
    def gaps(self) -> list[Gap]:
        return []

    @cached_property
    def band(self) -> QRect:
        return QRect()

    def take_over(self, before: Scene) -> None:
        if isinstance(before, TextScene):
            self._heads = before._heads
            if before._places == self._places:  # As at each key, once a text fills the rows.
                self._edges, self._sheet, self._shown = before._edges, before._sheet, before._shown

    def has_disks(self, layer: int) -> bool:
        return False

    def remark(self, part: Part) -> str:
        match part:
            case Neuron(b, index) if index:
                position, cell = divmod(index - 1, width := self.diagram.columns[b].width)
                if position >= len(self.passage.characters):
                    return ""
                character = f"“{self.passage.characters[position]}”"
                if b:
                    return f"Number {cell + 1} of {width} for {character}"
                return f"Click to see what may follow {character}"
            case WholeLayer(b) if b:
                return meetings.legend(self.diagram.architecture, b)
            case Softmax() if self.passage.wanted >= 0:
                return "The filled one is the character that really comes next"
        return ""

    def draw_edges(self, painter: QPainter) -> None:
        if self._shown.differs("ground"):
            self._draw_ground()
        painter.drawImage(0, 0, self._edges)
        self._prepare(painter)
        reading, architecture = self.reading, self.diagram.architecture
        for before, column in pairwise(self._row):
            b, left = column.layer, before.x + before.breadth / 2 + 1
            if card := column.card:
                if not shows_attention(architecture, card.layers):
                    continue
                b = max(b for b in card.layers if meetings.meets(architecture, b))
                left = card.box.left
            if meetings.is_chain(architecture, b):
                vectors.draw_chain(painter, column, self._chosen)
            elif meetings.meets(architecture, b) and reading and self._held(b):
                shares = meetings.shares(architecture, reading, b)
                right = column.box(self._chosen).left - 1
                vectors.draw_shares(painter, column, left, right, shares, self._chosen)

    def draw_neurons(self, painter: QPainter) -> None:
        stepper, colors, diagram = self._stepper, theme.colors, self.diagram
        for column in self._row[1:]:
            kind, values = self._held(column.layer) or ("", None)
            ramp = colors.deltas if kind == "delta" else colors.values
            vectors.draw_vectors(painter, column, values, ramp)
        reading, walk = self.reading, stepper.walk
        has_result = not walk or signals.has_result(diagram, walk, stepper.stage)
        if reading and diagram.softmax and has_result:
            passage = self.passage
            shares = reading.output.reshape(-1, len(passage.alphabet))[passage.chosen]
            vectors.draw_likeliest(
                painter, diagram, shares, passage.alphabet, self._chosen, passage.wanted
            )
        if self._shown.differs("sheet"):
            self._draw_sheet()
        self._lay_sheet(painter)
        self._draw_keys(painter)
        if walk:
            self._draw_signal(painter)

    @cached_property
    def _row(self) -> list[Column]:
        """The open columns, and the last of each card."""
        return [c for c in self.diagram.columns if not c.card or c.layer == c.card.layers[-1]]

    @property
    def _chosen(self) -> int:
        return self.passage.chosen + 1

    @property
    def _places(self) -> tuple[int, int, int]:
        """How many rows there are, how many of them have a character, and which is chosen."""
        first = self._row[0]
        return len(first.ys), len(first.shown), self._chosen - first.shown.start

    def _held(self, b: int) -> tuple[str, Vector] | None:
        stepper = self._stepper
        if stepper.walk:
            return stepper.walk.held(b, stepper.stage, stepper.row)
        return ("a", reading.a[b]) if (reading := self.reading) else None

    def _ways(self, before: Column, column: Column) -> list[QLineF]:
        left, right = before.x + before.breadth / 2, column.x - column.breadth / 2
        return [QLineF(left, column.ys[t], right, column.ys[t]) for t in column.shown]

    def _draw_signal(self, painter: QPainter) -> None:
        """A dot for each character, and over the layer in turn the name of what it shows."""
        stage, notation, colors = self._stepper.stage, self._workspace.notation, theme.colors
        progress, backward = self._stepper.pulse.currentValue() or 0.0, stage.kind == "delta"
        b, columns = stage.layer + backward, self.diagram.columns
        painter.setPen(theme.pen(colors.card, 1))
        painter.setBrush(QColor(colors.backward if backward else colors.ink))
        along = 1 - progress if backward else progress
        if stage.kind in ("z", "delta") and b < len(columns) and self.diagram.is_open(b):
            for way in self._ways(*columns[b - 1 : b + 1]):
                painter.drawEllipse(way.pointAt(along), 3.5, 3.5)
            for arc in self.diagram.arcs:
                if b == (arc.block.first if backward else arc.block.last):
                    painter.drawEllipse(links.way_of(arc).pointAtPercent(along), 4.5, 4.5)
        b = stage.layer
        if 0 < b < len(columns) and self.diagram.is_open(b) and (held := self._held(b)):
            name = {"z": notation.z(b), "a": notation.vector(b), "delta": notation.delta(b)}[
                held[0]
            ]
            tag = QRectF(columns[b].x - 25, HEAD_TOP + HEAD_HEIGHT - 5, 50, 23)
            theme.draw_box(painter, tag, 5, colors.glow)
            typeset.draw(painter, (name,), columns[b].x, tag.top() + 18, 15)

    def _draw_ground(self) -> None:
        diagram, colors, first = self.diagram, theme.colors, self._row[0]
        self._edges.fill(theme.solid(colors.card))
        with QPainter(self._edges) as painter:
            self._prepare(painter)
            tint = theme.faded(colors.excited, 0.05)
            for block in blocks_of(diagram.architecture):
                opened = [diagram.columns[b].head for b in block.layers if diagram.is_open(b)]
                if block.is_transformer and opened:
                    corner = QPointF(opened[-1].right + 2, diagram.height - 2)
                    area = QRectF(QPointF(opened[0].left - 2, 2), corner)
                    theme.draw_box(painter, area, CORNER, tint)
            for card in diagram.cards:
                is_block = shows_attention(diagram.architecture, card.layers)
                fill = tint if is_block else theme.faded(colors.page, 0.55)
                theme.draw_box(painter, QRectF(*card.box), CORNER, fill)
            band = QRectF(*first.box(self._chosen))
            band.setRight(self._row[-1].box(self._chosen).right)
            rim = min(first.size / 5, 4)
            glow = theme.faded(colors.glow, 0.75)
            theme.draw_box(painter, band.adjusted(-5, -rim, 4, rim), 8, glow)
            for before, column in pairwise(self._row):
                b = column.layer
                is_straight = column.card or not meetings.meets(diagram.architecture, b)
                if is_straight or meetings.is_chain(diagram.architecture, b):
                    ways = self._ways(before, column)
                    painter.setPen(theme.pen(colors.faint, 1.1))
                    painter.drawLines(ways)
                    painter.setPen(theme.pen(colors.ink, 1.6))
                    painter.drawLine(ways[self._chosen - column.shown.start])

    def _draw_keys(self, painter: QPainter) -> None:
        first = self._row[0]
        for t in first.shown:
            character = self.passage.characters[t - 1]
            vectors.draw_key(painter, QRectF(*first.box(t)), character, t == self._chosen)
        before, after = first.shown[0] > 1, first.shown[-1] < len(self.passage.characters)
        for y in [TOP - 18] * before + [first.bottom] * after:
            typeset.write(painter, "…", QRectF(first.x - 20, y - 2, 40, 14), theme.TYPE + 2)

    def _draw_sheet(self) -> None:
        diagram = self.diagram
        self._sheet.fill(0)
        with QPainter(self._sheet) as painter:
            self._prepare(painter)
            for arc in diagram.arcs:
                links.draw_arc(painter, arc)
            for card in diagram.cards:
                vectors.draw_card(painter, diagram, card)
            for column in self._row:
                vectors.draw_frames(painter, column, self._chosen)
            if (off := self._desk.outlook.heads_off) and (head := diagram.softmax):
                text = "all heads on" if self._stepper.walk else f"{counted(len(off), 'head')} off"
                note = QRectF(head.left, head.bottom + 1, head.width, 16)
                typeset.write(painter, text, note, theme.TYPE, theme.colors.refusal)
            if self.transform.m11() > LEGIBLE_SCALE:
                self._heads = self._heads or self._picture_of_heads()
                painter.resetTransform()
                painter.drawImage(0, 0, self._heads)

    def _picture_of_heads(self) -> QImage:
        sheet, workspace = self._sheet, self._workspace
        bottom = self.transform.map(QPointF(0, TOP)).y() * sheet.devicePixelRatio()
        picture = sheet.copy(0, 0, sheet.width(), min(max(ceil(bottom), 1), sheet.height()))
        picture.fill(0)
        with QPainter(picture) as painter:
            self._prepare(painter)
            heads.draw_heads(painter, self.diagram, workspace.project, workspace.notation)
            if workspace.marks_selection:
                heads.draw_steppers(painter, self.diagram, workspace.project)
        return picture
