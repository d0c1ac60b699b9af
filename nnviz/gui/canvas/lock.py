"""The lock behind the last frozen layer, and the ice on all before it."""

from typing import NamedTuple

from PySide6.QtCore import QMarginsF, QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPainterPath

from nnviz.explain.diagram.folding import units_of
from nnviz.explain.diagram.geometry import Diagram
from nnviz.explain.layers.marks import BODY_TOP, HEAD_TOP
from nnviz.gui.widgets import theme

RADIUS, CORNER = 14, 10


def frozen_layers(count: int) -> str:
    return "layer 1" if count == 1 else f"layers 1 to {count}"


def freezing(count: int) -> str:
    """The name of that edit."""
    return f"Freeze {frozen_layers(count)}" if count else "Unfreeze all layers"


class Lock(NamedTuple):
    diagram: Diagram
    frozen: int

    @property
    def x(self) -> float:
        """Within a card, it stands as far along as the layers with weights are frozen."""
        column, following = self.diagram.columns[self.frozen : self.frozen + 2]
        card = column.card
        if card and card == following.card:
            are = [b <= self.frozen for b in self.diagram.architecture.weighted if b in card.layers]
            if not any(are):
                return Lock(self.diagram, card.layers.start - 1).x
            return card.box.left + sum(are) / len(are) * card.box.width
        start = card.box.right if card else column.x + column.breadth / 2
        end = following.card.box.left if following.card else following.x - following.breadth / 2
        return min(start + RADIUS + 5, (start + end) / 2)

    @property
    def knob(self) -> QRectF:
        """Beside a card it stands high, clear of the card's picture and of the messages below."""
        cards = [c.card for c in self.diagram.columns[self.frozen : self.frozen + 2] if c.card]
        y = BODY_TOP + 1 if cards else (BODY_TOP + self.diagram.height) / 2
        return QRectF(self.x - RADIUS, y - RADIUS, 2 * RADIUS, 2 * RADIUS)

    @property
    def caption(self) -> str:
        if not self.frozen:
            return (
                "No layer is frozen. Drag the lock to freeze layers, so that training doesn't "
                "change them"
            )
        return (
            f"Frozen: {frozen_layers(self.frozen)}. Training doesn't change frozen layers. Drag "
            "the lock to freeze more or fewer"
        )

    def moved_to(self, x: float) -> "Lock":
        """It stops behind each open layer, and behind each block or layer of a card."""
        diagram = self.diagram
        stops = [column.layer for column in diagram.open_columns]
        for card in diagram.cards:
            stops += [unit[-1] for unit in units_of(diagram.architecture, card.layers)]
        locks = (
            Lock(diagram, b) for b in sorted(stops, reverse=True) if b < diagram.architecture.depth
        )
        return min(locks, key=lambda lock: abs(lock.x - x))

    def draw_ice(self, painter: QPainter) -> None:
        """It goes over the edges and under the neurons, whose values still follow the input."""
        if not self.frozen:
            return
        sheet = QRectF(QPointF(2, BODY_TOP - 12), QPointF(self.x, self.diagram.height - 2))
        painter.save()
        painter.setClipRect(sheet)
        ice = theme.faded(theme.colors.ice, 0.65)
        theme.draw_box(painter, sheet.adjusted(0, 0, CORNER, 0), CORNER, ice)
        painter.restore()
        painter.setPen(theme.pen(theme.colors.frost, 1.6))
        ends = [BODY_TOP + 10, sheet.bottom()]
        for box in (card.box for card in self.diagram.cards):
            if box.left < self.x < box.right:  # A line through it would cross out its words.
                ends[1:1] = box.top, box.top + box.height
        for top, bottom in zip(ends[::2], ends[1::2], strict=True):
            painter.drawLine(QPointF(self.x, top), QPointF(self.x, bottom))

    def draw(self, painter: QPainter, is_pointed: bool) -> None:
        color, knob = theme.colors.frost, self.knob
        self._tint_heads(painter)
        fill, ink = (color, theme.colors.card) if self.frozen else (theme.colors.card, color)
        knob += QMarginsF(2, 2, 2, 2) if is_pointed else QMarginsF()
        theme.draw_box(painter, knob, knob.width() / 2, fill, theme.pen(ink, 1.6))
        x, y = knob.center().x(), knob.center().y()
        left = x - 3.5 if self.frozen else x + 1.5
        shackle = QPainterPath(QPointF(left, y))
        shackle.arcTo(QRectF(left, y - 8, 7, 7), 180, -180)
        shackle.lineTo(left + 7, y if self.frozen else y - 3)
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.setPen(theme.pen(ink, 1.7))
        painter.drawPath(shackle)
        theme.draw_box(painter, QRectF(x - 6.5, y - 2, 13, 9.5), 2, ink)

    def _tint_heads(self, painter: QPainter) -> None:
        tint = theme.faded(theme.colors.frost, 0.1)
        for column in self.diagram.open_columns:
            if 0 < column.layer <= self.frozen:
                theme.draw_box(painter, QRectF(*column.head), 8, tint)
        painter.save()
        painter.setClipRect(QRectF(0, HEAD_TOP - 2, self.x, self.diagram.height))
        for card in self.diagram.cards:
            theme.draw_box(painter, QRectF(*card.box), CORNER, tint)
        painter.restore()
