"""What these panels draw: pictures side by side, or for a table one line for each input."""

from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QFontMetricsF, QImage, QMouseEvent, QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import QWidget

from nnviz.explain.probe import Probe
from nnviz.gui.widgets import theme, typeset
from nnviz.gui.widgets.magnification import magnification

TYPE, CAPTION, GAP = theme.TYPE, 19, 7
LINE, TALLEST_LINE = 16, 26
NUMBER = 46
"""The room beside a bar for its number."""


class Tile(NamedTuple):
    image: QImage
    caption: str = ""
    probe: Probe | None = None
    """What a click on it follows."""
    is_stressed: bool = False


class Column(NamedTuple):
    caption: str
    texts: Sequence[str]
    bars: Sequence[float] | None = None
    """From −1 to 1."""
    probe: Probe | None = None
    is_stressed: bool = False


class Figure(QWidget):
    """Holds either tiles or columns, or else a message."""

    chosen = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.tiles: Sequence[Tile] = ()
        self.columns: Sequence[Column] = ()
        self.message = ""
        self._scrolled = 0.0
        self.setMouseTracking(True)

    def say(self, message: str) -> None:
        self.show_parts((), (), message)

    def show_parts(
        self, tiles: Sequence[Tile], columns: Sequence[Column], message: str = ""
    ) -> None:
        """The first column names the lines. The wheel brings those that don't fit."""
        self.tiles, self.columns, self.message = tiles, columns, message
        self._scrolled = self._scrolled if columns else 0
        captions = [each.caption for each in tiles] + [each.caption for each in columns]
        self.setAccessibleDescription(message or ", ".join(filter(None, captions)))
        self.update()

    @property
    def _room(self) -> QRectF:
        factor = magnification(self)
        return QRectF(0, 0, self.width() / factor, self.height() / factor)

    def boxes(self) -> list[QRectF]:
        """Of each tile or column, before magnification."""
        return self._tile_boxes() if self.tiles else self._column_boxes()

    def _tile_boxes(self) -> list[QRectF]:
        room, count, image = self._room, len(self.tiles), self.tiles[0].image
        shape = image.height() / image.width()
        below = CAPTION if any(tile.caption for tile in self.tiles) else GAP

        def width_with(across: int) -> float:
            high = room.height() / -(-count // across) - below
            return min((room.width() + GAP) / across - GAP, high / shape)

        across = max(range(count, 0, -1), key=width_with)
        width = max(width_with(across), 1)
        gap = min((room.width() + GAP) / across - width, 3 * GAP)
        right, down = width + gap, width * shape + below
        left = (room.width() - across * right + gap) / 2
        top = (room.height() - -(-count // across) * down) / 2
        places = (divmod(index, across) for index in range(count))
        return [QRectF(left + j * right, top + i * down, width, width * shape) for i, j in places]

    def _column_boxes(self) -> list[QRectF]:
        """Words get the room that they need, within limits, and bars share the rest."""
        room, metrics, lines = self._room, QFontMetricsF(theme.font(TYPE, True)), self._lines()
        needs = [
            2 * GAP
            + max(
                min(metrics.horizontalAdvance(each.caption), room.width() / 4),
                *map(metrics.horizontalAdvance, each.texts[lines.start : lines.stop]),
            )
            for each in self.columns
        ]
        widths = [
            min(need, 0.4 * room.width()) if each.bars is None else 2 * NUMBER
            for need, each in zip(needs, self.columns, strict=True)
        ]
        bars = sum(each.bars is not None for each in self.columns)
        widths[0] = max(min(widths[0], room.width() - sum(widths[1:])), min(widths[0], 2 * NUMBER))
        spare = room.width() - sum(widths)
        boxes, left = [], 0.0
        for width, each in zip(widths, self.columns, strict=True):
            if spare < 0 or not bars:
                width *= room.width() / sum(widths)
            elif each.bars is not None:
                width += spare / bars
            boxes.append(QRectF(left, 0, width, room.height()))
            left += width
        return boxes

    def _lines(self) -> range:
        """Those that are drawn. If some are left off, one line's room goes to saying so."""
        count = len(self.columns[0].texts) if self.columns else 0
        fit = int(self._room.height() // LINE) - 1
        shown = count if count <= fit else min(max(fit - 1, 1), count)
        first = min(round(self._scrolled), count - shown)
        return range(first, first + shown)

    def wheelEvent(self, event: QWheelEvent) -> None:
        last = len(self.columns[0].texts) - len(self._lines()) if self.columns else 0
        self._scrolled = min(max(self._scrolled - event.angleDelta().y() / 40, 0), last)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.scale(factor := magnification(self), factor)
            if self.tiles:
                self._draw_tiles(painter)
            elif self.columns:
                self._draw_columns(painter)
            else:
                painter.setFont(theme.font(TYPE))
                painter.setPen(theme.solid(theme.colors.muted))
                flags = Qt.AlignmentFlag.AlignCenter.value | Qt.TextFlag.TextWordWrap.value
                painter.drawText(self._room, flags, self.message)

    def _draw_tiles(self, painter: QPainter) -> None:
        boxes = self.boxes()
        wide = max(boxes[0].width() + GAP, boxes[1].left() - boxes[0].left() if boxes[1:] else 0)
        for tile, box in zip(self.tiles, boxes, strict=True):
            is_small = box.width() < 2 * tile.image.width()
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, is_small)
            painter.drawImage(box, tile.image)
            under = QRectF(box.center().x() - wide / 2, box.bottom(), wide, CAPTION)
            color = theme.colors.path if tile.is_stressed else theme.colors.ink
            typeset.write(painter, tile.caption, under, TYPE, color, bold=tile.is_stressed)

    def _draw_columns(self, painter: QPainter) -> None:
        colors, room, lines = theme.colors, self._room, self._lines()
        count = len(self.columns[0].texts)
        high = min(room.height() / (len(lines) + 1 + (len(lines) < count)), TALLEST_LINE)
        painter.fillRect(QRectF(0, high - 1, room.width(), 1), theme.solid(colors.line))
        for j, (column, box) in enumerate(zip(self.columns, self.boxes(), strict=True)):
            cell = QRectF(box.left(), 0, box.width() - GAP, high)
            anchor = 0.5 if column.bars is not None else 1 if j else 0
            color = colors.path if column.is_stressed else colors.muted
            typeset.write(painter, column.caption, cell, TYPE, color, anchor, column.is_stressed)
            for i in lines:
                text = column.texts[i]
                cell.translate(0, high)
                if column.bars is None:
                    typeset.write(painter, text, cell, TYPE, colors.ink, anchor)
                else:
                    _draw_bar(painter, cell, column.bars[i], text)
        if len(lines) < count:
            last = QRectF(0, (len(lines) + 1) * high, room.width(), high)
            which = f"{lines.start + 1:,}–{lines.stop:,} of {count:,}. Scroll for the others."
            typeset.write(painter, which, last, TYPE, anchor=0)

    def _probe_at(self, event: QMouseEvent) -> Probe | None:
        at = event.position() / magnification(self)
        probes = [each.probe for each in self.tiles] + [each.probe for each in self.columns]
        pairs = zip(probes, self.boxes(), strict=True)
        return next((probe for probe, box in pairs if box.contains(at)), None)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        shapes = Qt.CursorShape
        self.setCursor(shapes.PointingHandCursor if self._probe_at(event) else shapes.ArrowCursor)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and (probe := self._probe_at(event)):
            self.chosen.emit(probe)


def _draw_bar(painter: QPainter, cell: QRectF, length: float, text: str) -> None:
    """It grows from the middle, and a number that fits stands on the side that it leaves free."""
    colors, middle, half = theme.colors, cell.center().x(), cell.width() / 2 - GAP
    thickness = min(cell.height() - 5, 14)
    bar = QRectF(middle, cell.center().y() - thickness / 2, length * half, thickness)
    painter.fillRect(bar.normalized(), theme.solid(colors.weights[2 if length > 0 else 0]))
    painter.fillRect(QRectF(middle - 0.5, cell.top(), 1, cell.height()), theme.solid(colors.faint))
    left = middle - half - GAP if length > 0 else middle + GAP / 2
    beside = QRectF(left, cell.top(), half + GAP / 2, cell.height())
    if QFontMetricsF(theme.font(TYPE - 1)).horizontalAdvance(text) < int(beside.width()):
        typeset.write(painter, text, beside, TYPE - 1, anchor=1 if length > 0 else 0)
