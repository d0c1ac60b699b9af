"""Each head's matrix, and beside them one row's weights as arcs with one cell's calculation."""

from functools import lru_cache
from math import ceil
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPainterPath, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from nnviz.engine.arrays import Matrix
from nnviz.explain.analysis.attention import AttentionView, Cell, Head
from nnviz.gui.widgets import heat_maps, theme, typeset
from nnviz.gui.widgets.grids import ARROWS, cell_at, cell_box
from nnviz.gui.widgets.magnification import magnification

SWITCH, LETTERS, GAP, LINE = 17, 13, 10, 15
DETAIL = 250, 150
"""The least width of the arcs and the calculation, and their height below the matrices."""
LEAST_PITCH, WIDEST_PITCH = 11, 40
LEAST_CELL, LEAST_ROWS = 8, 16
"""A matrix has no more rows than have room for their characters, but it always may have so many."""
MOVES = {key: (0, *move) for key, move in ARROWS.items()}
MOVES |= {Qt.Key.Key_PageUp: (-1, 0, 0), Qt.Key.Key_PageDown: (1, 0, 0)}


class Layout(NamedTuple):
    matrices: list[QRectF]
    arcs: QRectF
    calculation: QRectF

    def switch(self, head: int) -> QRectF:
        box = self.matrices[head]
        return QRectF(box.x() - LETTERS, box.y() - SWITCH, box.width() + LETTERS, SWITCH - 2)


@lru_cache(4)
def layout_for(heads: int, width: float, height: float) -> Layout:
    """The arcs stand beside the matrices or below them, whichever leaves those larger."""

    def fit(across: float, down: float) -> tuple[float, int]:
        return max(
            (min(across / n - LETTERS - GAP, down / ceil(heads / n) - SWITCH - LETTERS), n)
            for n in range(1, heads + 1)
        )

    beside, above = fit(width - DETAIL[0], height), fit(width + GAP, height - DETAIL[1])
    side, columns = max(beside, above)
    side = max(side, 4)
    across, down = side + LETTERS + GAP, side + SWITCH + LETTERS
    left = 0 if beside >= above else (width + GAP - columns * across) / 2
    matrices = [
        QRectF(left + LETTERS + h % columns * across, SWITCH + h // columns * down, side, side)
        for h in range(heads)
    ]
    detail = QRectF(0, 0, width, height)
    if beside >= above:
        detail.setLeft(columns * across + 4)
    else:
        detail.setTop(ceil(heads / columns) * down + GAP)
    lines = QRectF(detail.x(), height - 3 * LINE, detail.width(), 3 * LINE)
    return Layout(matrices, detail.adjusted(0, 0, 0, -3 * LINE - 3), lines)


class HeadsFigure(QWidget):
    switched = Signal(object)
    chosen = Signal(int)
    """A position of the text."""
    resized = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("The heads' weights")
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.heads: AttentionView | None = None
        self._off: frozenset[Head] = frozenset()
        self._head = self._position = 0
        self._pointed: Cell | None = None

    def show_heads(self, heads: AttentionView | None, position: int, off: frozenset[Head]) -> None:
        self.heads, self._position, self._off = heads, position, off
        if heads:
            self._head = min(self._head, len(heads.weights) - 1)
            cell = self._pointed
            if cell and not (cell.head == self._head and {*cell[1:]} <= {*self.stretch}):
                self._pointed = None
        self.update()

    @property
    def cell(self) -> Cell:
        """The one that is worked out: by default, where the chosen position looks most."""
        assert self.heads
        return self._pointed or self.heads.strongest(self._head, self._position)

    @property
    def boxes(self) -> Layout:
        assert self.heads
        factor = magnification(self)
        return layout_for(len(self.heads.weights), self.width() / factor, self.height() / factor)

    @property
    def stretch(self) -> range:
        """The positions that the matrices show: of a long text, the part with the chosen one."""
        assert self.heads
        n, side = len(self.heads.characters), self.boxes.matrices[0].width()
        count = min(n, max(LEAST_ROWS, int(side // LEAST_CELL)))
        first = max(n - count * ceil((n - self._position) / count), 0)
        return range(first, first + count)

    def letters(self) -> dict[int, QRectF]:
        """Those below the arcs, by position. Of a long text, the stretch up to the query."""
        assert self.heads
        room, n = self.boxes.arcs, len(self.heads.characters)
        count = max(min(n, int(room.width() // LEAST_PITCH)), 1)
        query = self._pointed.query if self._pointed else self._position
        first, pitch = max(query + 1 - count, 0), min(room.width() / count, WIDEST_PITCH)
        top = room.bottom() - 18
        return {first + i: QRectF(room.x() + i * pitch, top, pitch, 18) for i in range(count)}

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._pointed = None
        self.resized.emit()

    # Pointing

    def _cell_at(self, point: QPointF) -> Cell | None:
        shown = self.stretch
        for head, box in enumerate(self.boxes.matrices):
            if found := cell_at(point, box, (len(shown), len(shown))):
                return Cell(head, shown[int(found[0])], shown[int(found[1])])
        return None

    def _switch_at(self, point: QPointF) -> Head | None:
        assert self.heads
        boxes = self.boxes
        found = (h for h in range(len(boxes.matrices)) if boxes.switch(h).contains(point))
        return next((Head(self.heads.layer, h) for h in found), None)

    def _letter_at(self, point: QPointF) -> int | None:
        return next((i for i, box in self.letters().items() if box.contains(point)), None)

    def _point(self, cell: Cell | None) -> None:
        self._pointed = cell
        if cell and self.heads:
            self._head = cell.head
            self.setAccessibleDescription(". ".join(x[-1] for x in self.heads.calculation(cell)))
        self.update()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.heads:
            point = event.position() / magnification(self)
            self._point(self._cell_at(point))
            switch, is_letter = self._switch_at(point), self._letter_at(point) is not None
            tip = "Switch this head off or on. Training and saving always use all heads."
            self.setToolTip(tip if switch else "Follow this position" if is_letter else "")
            shapes = Qt.CursorShape
            self.setCursor(shapes.PointingHandCursor if self.toolTip() else shapes.ArrowCursor)

    def leaveEvent(self, event: QEvent) -> None:
        self._point(None)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if not self.heads or event.button() != Qt.MouseButton.LeftButton:
            event.ignore()
            return
        point = event.position() / magnification(self)
        if head := self._switch_at(point):
            self.switched.emit(head)
        elif cell := self._cell_at(point):
            self._point(cell)
            self.chosen.emit(cell.query)
        elif (position := self._letter_at(point)) is not None:
            self.chosen.emit(position)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.heads and (move := MOVES.get(event.key())):
            shown = self.stretch
            first, last = (0, shown[0], shown[0]), (len(self.heads.q) - 1, shown[-1], shown[-1])
            self._point(Cell(*np.clip(np.add(self.cell, move), first, last).tolist()))
        elif self.heads and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.switched.emit(Head(self.heads.layer, self._head))
        else:
            super().keyPressEvent(event)

    # Painting

    def paintEvent(self, event: QPaintEvent) -> None:
        if not (heads := self.heads):
            return
        boxes, cell, shown = self.boxes, self.cell, self.stretch
        with QPainter(self) as painter:
            painter.scale(factor := magnification(self), factor)
            weights = heads.weights[:, shown.start : shown.stop, shown.start : shown.stop]
            for head, pixels in enumerate(self._pictures(weights)):
                painter.drawImage(boxes.matrices[head], heat_maps.image(pixels))
                self._paint_marks(painter, shown, head, boxes.matrices[head], cell)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for head in range(len(boxes.matrices)):
                self._paint_switch(painter, head, boxes.switch(head), head == cell.head)
            self._paint_arcs(painter, heads, boxes.arcs, cell)
            room = boxes.calculation
            for i, wordings in enumerate(heads.calculation(cell)):
                line = QRectF(room.x(), room.y() + i * LINE, room.width(), LINE)
                text = typeset.first_fitting(wordings, room.width(), theme.TYPE) or wordings[-1]
                typeset.write(painter, text, line, theme.TYPE, theme.colors.ink, 0)

    def _is_off(self, head: int) -> bool:
        assert self.heads
        return Head(self.heads.layer, head) in self._off

    def _color(self, head: int) -> str:
        return theme.colors.faint if self._is_off(head) else theme.colors.positive

    def _paint_switch(self, painter: QPainter, head: int, box: QRectF, is_shown: bool) -> None:
        colors, is_off = theme.colors, self._is_off(head)
        track = QRectF(box.x() + LETTERS, box.center().y() - 5, 18, 10)
        theme.draw_box(painter, track, 5, colors.refusal if is_off else colors.ink)
        knob = QRectF(track.x() + (1 if is_off else 9), track.y() + 1, 8, 8)
        theme.draw_box(painter, knob, 4, colors.card)
        room, name = box.adjusted(LETTERS + 22, 0, GAP, 0), f"{head + 1}{' off' if is_off else ''}"
        text = typeset.first_fitting((f"Head {name}", name), room.width() - 3, theme.TYPE)
        color = colors.refusal if is_off else colors.ink if is_shown else colors.muted
        typeset.write(painter, text, room, theme.TYPE, color, 0, bold=is_shown)

    def _pictures(self, weights: Matrix) -> NDArray[np.uint8]:
        # That is 1 unless the text is so long that its first character isn't shown.
        colors, scale = theme.colors, float(weights.max()) or 1
        page = colors.page, colors.page
        pixels = heat_maps.signed_colors(weights, scale, (*page, colors.positive))
        for head in filter(self._is_off, range(len(weights))):
            pixels[head] = heat_maps.signed_colors(weights[head], scale, (*page, colors.faint))
        pixels[:, ~np.tri(weights.shape[1], dtype=bool)] = heat_maps.rgba(colors.card)
        return pixels

    def _paint_marks(
        self, painter: QPainter, shown: range, head: int, box: QRectF, cell: Cell
    ) -> None:
        """A matrix's frames and characters."""
        assert self.heads
        colors, n = theme.colors, len(shown)
        characters = self.heads.characters[shown.start : shown.stop]
        query, key = cell.query - shown.start, cell.key - shown.start
        pitch = box.width() / n
        painter.setPen(theme.pen(colors.line))
        painter.drawRect(box)
        painter.setPen(theme.pen(colors.muted))
        painter.drawRect(QRectF(box.x(), box.y() + query * pitch, box.width(), pitch))
        if head == cell.head and key >= 0:
            painter.setPen(theme.pen(colors.path, 2))
            painter.drawRect(cell_box(box, (n, n), query, key))
        size = int(min(pitch + 2, theme.TYPE))
        left, top, below = box.x(), box.y(), box.bottom() + LETTERS / 2
        along = [(each, (i + 0.5) * pitch) for i, each in enumerate(characters)]
        letters = [(each, left - LETTERS / 2, top + way) for each, way in along]
        letters += [(each, left + way, below) for each, way in along]
        if head == cell.head:
            own = [letters.pop(first + i) for first, i in ((n, key), (0, query)) if 0 <= i < n]
            typeset.write_letters(painter, own, size, colors.path)
        typeset.write_letters(painter, letters, size, colors.muted)

    def _paint_arcs(
        self, painter: QPainter, heads: AttentionView, room: QRectF, cell: Cell
    ) -> None:
        colors, letters, weights = theme.colors, self.letters(), heads.weights[cell[:2]]
        asking, asked = heads.characters[cell.query], heads.characters[cell.key]
        title = f"Head {cell.head + 1}: “{asking}” gives “{asked}” {weights[cell.key]:.0%}"
        if first := min(letters):
            title += f" · earlier text {weights[:first].sum():.0%}"
        caption = QRectF(room.x(), room.y(), room.width(), LINE)
        typeset.write(painter, title, caption, theme.TYPE, anchor=0)
        start = QPointF(letters[cell.query].center().x(), letters[cell.query].top())
        tallest, longest = room.height() - LINE - 22, max(cell.query - first, 1)
        for key, box in letters.items():
            weight = float(weights[key])
            color = colors.path if key == cell.key else self._color(cell.head)
            if weight >= 0.005:
                reach = (cell.query - key) / longest
                rise = 4 / 3 * min(tallest * (0.35 + 0.65 * reach), 16 + longest * reach * 20)
                loop = 0 if reach else 12
                arc = QPainterPath(start)
                x, y = box.center().x(), start.y()
                arc.cubicTo(start.x() + loop, y - rise, x - loop, y - rise, x, y)
                width = 0.7 + 5 * weight  # Up to 1, Qt takes a far cheaper path.
                pen = theme.pen(
                    theme.faded(color, min(0.3 + weight, 1)), width if width > 1.3 else 1
                )
                painter.strokePath(arc, pen)
                tint = theme.faded(self._color(cell.head), 0.5 * weight)
                theme.draw_box(painter, box.adjusted(1, 0, -1, 0), 3, tint)
            if key == cell.query:
                theme.draw_box(painter, box.adjusted(1, 0, -1, 0), 3, None, theme.pen(colors.ink))
            ink = colors.ink if key <= cell.query else colors.faint
            typeset.write(painter, heads.characters[key], box.adjusted(-5, 0, 5, 0), 13, ink)
