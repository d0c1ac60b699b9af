"""All layers side by side, in small."""

from PySide6.QtCore import QRectF, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from nnviz.explain.analysis.space import Space
from nnviz.gui.panels.space.cloud import dots_for, draw_cloud
from nnviz.gui.widgets import theme, typeset
from nnviz.gui.widgets.magnification import fix_size, magnification

SIDE, NAME, GAP, MOST_DOTS = 72, 17, 6, 400


class Strip(QWidget):
    chosen = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Every layer's view")
        self._space: Space | None = None
        self._position = 0.0
        fix_size(self, height=SIDE + NAME + 2)

    def show_space(self, space: Space) -> None:
        self._space = space
        self.update()

    def mark(self, position: float) -> None:
        if position != self._position:
            self._position = position
            self.update()

    def box(self, index: float) -> QRectF:
        count = len(self._space.views) if self._space else 1
        width = self.width() / magnification(self)
        side = min(SIDE, (width - 2 + GAP) / count - GAP)
        left = 1 + index * (width - 2 - side) / max(count - 1, 1)
        return QRectF(left, 1 + SIDE - side, side, side)

    def paintEvent(self, event: QPaintEvent) -> None:
        if (space := self._space) is None:
            return
        data, count = space.project.data, min(space.count, MOST_DOTS)
        dots, labels = dots_for(len(data.target.own.classes)), space.labels[:count]
        with QPainter(self) as painter:
            painter.scale(factor := magnification(self), factor)
            for index, view in enumerate(space.views):
                box = self.box(index)
                painter.fillRect(box, theme.solid(theme.colors.page))
                draw_cloud(painter, box, view.places[:count], labels, dots, 2.4)
                name = view.stage.name if box.width() > 44 else str(view.stage.layer or "")
                typeset.write(
                    painter, name, QRectF(box.left() - 3, SIDE + 2, box.width() + 6, NAME)
                )
            painter.setPen(theme.pen(theme.colors.ink, 2))
            painter.drawRect(self.box(self._position))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self._space:
            x, stages = event.position().x() / magnification(self), range(len(self._space.views))
            self.chosen.emit(min(stages, key=lambda i: abs(self.box(i).center().x() - x)))
