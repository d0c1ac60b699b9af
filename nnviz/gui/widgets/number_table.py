"""A table of numbers that are changed where they stand, as in a spreadsheet."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, Protocol

from PySide6.QtCore import (
    QAbstractTableModel,
    QEvent,
    QModelIndex,
    QPersistentModelIndex,
    QRectF,
    QSize,
    Qt,
)
from PySide6.QtGui import QColor, QFocusEvent, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QHeaderView, QSizePolicy, QTableView

from nnviz.errors import InputError
from nnviz.gui.widgets import theme, typeset
from nnviz.gui.widgets.inline_editor import InlineEditor, Reason
from nnviz.gui.widgets.magnification import magnification, oversampling

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
NARROWEST, WIDEST = 70, 140
NUMBER_KEYS = set("0123456789.,-+−")


class Cells(Protocol):
    """What a table shows and does. Pasting raises `InputError` for the table to show."""

    def text(self, row: int, column: int) -> str: ...
    def color(self, row: int, column: int) -> QColor | None: ...
    def row_name(self, row: int) -> str: ...
    def column_name(self, column: int) -> str: ...
    def open_editor(self, row: int, column: int, over: QRectF) -> InlineEditor | None: ...
    def copy(self) -> None: ...
    def paste(self, row: int, column: int) -> None: ...


class _Model(QAbstractTableModel):
    def __init__(self, cells: Cells, parent: QTableView) -> None:
        super().__init__(parent)
        self._cells, self.shape = cells, (0, 0)

    def rowCount(self, parent: Index | None = None) -> int:
        return self.shape[0]

    def columnCount(self, parent: Index | None = None) -> int:
        return self.shape[1]

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        read = _READERS.get(role)
        return read(self._cells, index.row(), index.column()) if read else None

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole
    ) -> Any:
        if role != Role.DisplayRole:
            return None
        across = orientation == Qt.Orientation.Horizontal
        return self._cells.column_name(section) if across else self._cells.row_name(section)


_READERS: dict[int, Callable[[Cells, int, int], object]] = {
    Role.DisplayRole: lambda cells, row, column: cells.text(row, column),
    Role.BackgroundRole: lambda cells, row, column: cells.color(row, column),
    Role.TextAlignmentRole: lambda *_: Qt.AlignmentFlag.AlignCenter,
}


class _Header(QHeaderView):
    def sizeHint(self) -> QSize:
        """Qt would measure two hundred names each time."""
        if not self.count():
            return QSize(0, 0)
        first, last = map(self.sectionSizeFromContents, (0, self.count() - 1))
        return first.expandedTo(last)


class NumberTable(QTableView):
    def __init__(self, cells: Cells, name: str) -> None:
        super().__init__()
        self._cells = cells
        self.keeps_arrows = True
        """Whether Left and Right move in the table, even where they are shortcuts."""
        self.whole_width = 0.0
        self._model = _Model(cells, self)
        self.setHorizontalHeader(_Header(Qt.Orientation.Horizontal))
        self.setVerticalHeader(_Header(Qt.Orientation.Vertical))
        self.horizontalHeader().setTextElideMode(Qt.TextElideMode.ElideRight)
        self.setModel(self._model)
        self.setAccessibleName(name)
        self.setMouseTracking(True)
        self.setTabKeyNavigation(False)
        self.setCornerButtonEnabled(False)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.setSelectionMode(QTableView.SelectionMode.NoSelection)
        for header in (self.horizontalHeader(), self.verticalHeader()):
            header.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
            header.setSectionsClickable(False)
        self.reason = Reason(self)
        self.doubleClicked.connect(self._edit)

    def show_cells(self, shape: tuple[int, int]) -> None:
        """Call this whenever what the cells show has changed."""
        for header, size in ((self.horizontalHeader(), NARROWEST), (self.verticalHeader(), 22)):
            header.setMinimumSectionSize(round(size * magnification(self)))
            header.setDefaultSectionSize(header.minimumSectionSize())
            header.viewport().update()
        if shape != self._model.shape:
            self._model.beginResetModel()
            self._model.shape = shape
            self._model.endResetModel()
        self.viewport().update()

    def fit_columns(self, texts: Sequence[Sequence[str]]) -> None:
        """Widen each for its texts: up to a limit on the screen, and all the way in a figure."""
        widths = [max(typeset.line_width(text, theme.TYPE) for text in own) for own in texts]
        widths = [max(width + 14, NARROWEST) for width in widths]
        self.whole_width = sum(widths) + NARROWEST
        for column, width in enumerate(widths):
            width = width if oversampling(self) else min(width, WIDEST)
            self.setColumnWidth(column, round(width * magnification(self)))

    def event(self, event: QEvent) -> bool:
        # The window's shortcuts must leave alone pasting, and the keys that start a number.
        overriding = event.type() == QEvent.Type.ShortcutOverride
        if overriding and isinstance(event, QKeyEvent) and self._is_ours(event):
            event.accept()
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        self.reason.hide()
        index = self._current()
        if event.matches(QKeySequence.StandardKey.Copy):
            self._cells.copy()
        elif event.matches(QKeySequence.StandardKey.Paste):
            self.paste()
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_F2):
            self._edit(index)
        elif starts_a_number(event):
            if editor := self._edit(index):
                editor.insert(event.text())
        else:
            super().keyPressEvent(event)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self.reason.hide()
        super().focusOutEvent(event)

    def paste(self) -> None:
        self.reason.hide()
        index = self._current()
        try:
            self._cells.paste(index.row(), index.column())
        except InputError as error:
            self.setFocus()
            self.reason.explain(error, self.visualRect(index).translated(self.viewport().pos()))

    def _current(self) -> QModelIndex:
        return self.currentIndex() if self.currentIndex().isValid() else self._model.index(0, 0)

    def _is_ours(self, event: QKeyEvent) -> bool:
        if event.key() in (Qt.Key.Key_Left, Qt.Key.Key_Right) and not event.modifiers():
            return self.keeps_arrows
        return starts_a_number(event) or event.matches(QKeySequence.StandardKey.Paste)

    def _edit(self, index: QModelIndex) -> InlineEditor | None:
        over = QRectF(self.visualRect(index).translated(self.viewport().pos()))
        editor = self._cells.open_editor(index.row(), index.column(), over)
        if editor:
            editor.moved_on.connect(partial(self._move_on, index.row(), index.column()))
        return editor

    def _move_on(self, row: int, column: int, down: int, right: int) -> None:
        if down or right:
            cell = next_cell(self._model.shape, row, column, down, right)
            self.setCurrentIndex(self._model.index(*cell))


def next_cell(
    shape: tuple[int, int], row: int, column: int, down: int, right: int
) -> tuple[int, int]:
    """As in a spreadsheet, but past the end of a row or column lies the start of the next."""
    rows, columns = shape
    if down:
        return divmod(min(column * rows + row + 1, rows * columns - 1), rows)[::-1]
    return divmod(min(max(row * columns + column + right, 0), rows * columns - 1), columns)


def starts_a_number(event: QKeyEvent) -> bool:
    return (
        event.text() in NUMBER_KEYS and not event.modifiers() & Qt.KeyboardModifier.ControlModifier
    )
