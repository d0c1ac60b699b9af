"""A list of mistakes that costs only what is in sight."""

from html import escape
from math import ceil
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QObject, QRectF, Qt, Signal
from PySide6.QtGui import QFontMetricsF, QKeyEvent, QPainter, QResizeEvent
from PySide6.QtWidgets import (
    QHeaderView,
    QSizePolicy,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
)

from nnviz.explain.analysis.mistakes import Mistakes
from nnviz.gui.widgets import heat_maps, theme, typeset
from nnviz.gui.widgets.magnification import magnification, oversampling
from nnviz.gui.widgets.number_table import Index, Role

WIDTH, HEIGHT, LINE = 250, 56, 16


class _Model(QAbstractTableModel):
    """The mistakes run along each row in turn."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.mistakes: Mistakes | None = None
        self.followed: int | None = None
        self.shape = 0, 1

    def rowCount(self, parent: Index | None = None) -> int:
        return self.shape[0]

    def columnCount(self, parent: Index | None = None) -> int:
        return self.shape[1]

    def rank(self, index: Index) -> int | None:
        rank = index.row() * self.shape[1] + index.column()
        return rank if 0 <= rank < len(self.mistakes or ()) else None

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        is_text = role in (Role.AccessibleTextRole, Role.ToolTipRole)
        if not is_text or not self.mistakes or (rank := self.rank(index)) is None:
            return None
        text = "\n".join(filter(None, self.mistakes.entry(rank)))
        if role == Role.AccessibleTextRole:
            return text
        return f"<qt>{escape(text).replace(chr(10), '<br>')}</qt>"


class _Painter(QStyledItemDelegate):
    def __init__(self, model: _Model, view: QTableView) -> None:
        super().__init__(view)
        self._model, self._view = model, view

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        mistakes, rank = self._model.mistakes, self._model.rank(index)
        if not mistakes or rank is None:
            return
        factor, colors, entry = magnification(self._view), theme.colors, mistakes.entry(rank)
        place = self._view.visualRect(index)
        box = QRectF(0, 0, place.width() / factor, HEIGHT)
        painter.save()
        painter.translate(place.topLeft())
        painter.scale(factor, factor)
        if mistakes.index(rank) == self._model.followed:
            painter.fillRect(box, theme.solid(colors.line))
        box.adjust(4, 4, -6, -4)
        if (input := mistakes.score.data.input).image_shape:
            picture = heat_maps.image(input.image(mistakes.probe(rank).x))
            size = picture.size().toSizeF().scaled(48, 48, Qt.AspectRatioMode.KeepAspectRatio)
            painter.drawImage(QRectF(box.topLeft(), size), picture)
            box.adjust(56, 0, 0, 0)
        first, second, third = (
            QRectF(box.left(), box.top() + LINE * i, box.width(), LINE) for i in range(3)
        )
        metrics = QFontMetricsF(theme.font(theme.TYPE))
        if input.image_shape:  # A file's name needs the whole line, and its end tells the most.
            name = metrics.elidedText(entry.name, Qt.TextElideMode.ElideLeft, first.width() - 1)
            typeset.write(painter, name, first, anchor=0)
            typeset.write(painter, entry.amount, third if entry.answers else second, anchor=0)
        else:
            typeset.write(painter, entry.amount, first, anchor=1)
            first.adjust(0, 0, -metrics.horizontalAdvance(entry.amount) - 6, 0)
            typeset.write(painter, entry.name, first, anchor=0)
            typeset.write(
                painter, entry.inputs, third if entry.answers else second, theme.TYPE, anchor=0
            )
        typeset.write(painter, entry.answers, second, color=colors.ink, anchor=0)
        painter.restore()


class MistakesList(QTableView):
    chosen = Signal(object)
    """The `Probe` of a point that was clicked, or reached with the arrow keys."""

    def __init__(self) -> None:
        super().__init__()
        self._model = _Model(self)
        self.setModel(self._model)
        self.setItemDelegate(_Painter(self._model, self))
        self.setAccessibleName("List of mistakes")
        self.setShowGrid(False)
        self.setTabKeyNavigation(False)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSelectionMode(QTableView.SelectionMode.NoSelection)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.horizontalHeader().hide()
        self.verticalHeader().hide()
        self.pressed.connect(self._choose)

    @property
    def mistakes(self) -> Mistakes | None:
        return self._model.mistakes

    def show_mistakes(self, mistakes: Mistakes | None) -> None:
        """It stays scrolled as far as it was."""
        model, factor = self._model, magnification(self)
        width = whole_width(mistakes) if mistakes and oversampling(self) else WIDTH
        across = max(int(self.width() / factor / width), 1)
        model.mistakes, shape = mistakes, (ceil(len(mistakes or ()) / across), across)
        self.verticalHeader().setDefaultSectionSize(round(HEIGHT * factor))
        if shape != model.shape:
            model.beginResetModel()
            model.shape = shape
            model.endResetModel()
        self.viewport().update()

    def mark(self, index: int | None) -> None:
        if index != self._model.followed:
            self._model.followed = index
            self.viewport().update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.show_mistakes(self.mistakes)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        before = self.currentIndex()
        super().keyPressEvent(event)
        if self.currentIndex() != before or event.key() == Qt.Key.Key_Return:
            self._choose(self.currentIndex())

    def _choose(self, index: Index) -> None:
        if self.mistakes and (rank := self._model.rank(index)) is not None:
            self.chosen.emit(self.mistakes.probe(rank))


def whole_width(mistakes: Mistakes) -> float:
    """The room in which none of the first entries is shortened."""
    entries = map(mistakes.entry, range(min(len(mistakes), 100)))
    return max(WIDTH, *(typeset.line_width(t, theme.TYPE) + 90 for each in entries for t in each))
