"""The cards that the window is made of, and the small controls on them."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from time import perf_counter, thread_time
from typing import Any, TypeVar

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QAction, QFontMetrics, QHideEvent, QPainter, QPaintEvent, QShowEvent
from PySide6.QtWidgets import (
    QComboBox,
    QFrame,
    QLabel,
    QMenu,
    QProgressBar,
    QPushButton,
    QSizePolicy,
    QStyledItemDelegate,
    QWidget,
)

from nnviz.explain.symbols.terms import Formula
from nnviz.gui.state.desk import Desk
from nnviz.gui.state.shown import Shown
from nnviz.gui.widgets import theme, typeset
from nnviz.gui.widgets.keys import Key, native, sequences
from nnviz.gui.widgets.layouts import column, row
from nnviz.gui.widgets.magnification import fix_size, magnification

W = TypeVar("W", bound=QWidget)


class View(QFrame):
    """Shows the desk. `refresh` is called often, so it must be quick when nothing is new."""

    rest = 0.0
    """The least seconds between two of its frames while training runs."""
    leads = False
    """Whether it shows a whole frame ahead of the other views."""

    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self.desk, self.workspace = desk, desk.workspace
        self.shown = Shown(lambda: theme.colors)
        self._due = self._cost = 0.0
        self.factor = 1.0
        """Its magnification."""
        desk.changed.connect(self.refresh_if_visible)

    def refresh(self) -> None:
        raise NotImplementedError

    def refresh_if_visible(self) -> None:
        if self.isVisible():
            self.refresh()

    def refresh_briefly(self) -> None:
        """For the frames between whole ones, while training runs flat out."""

    def _show_frame(self) -> None:
        """A costly view also rests for longer, and so leaves the others their frames."""
        if not (self.desk.clock.is_whole if self.leads else self.desk.clock.was_whole):
            self.refresh_briefly()
        elif (now := perf_counter()) >= self._due:
            start = thread_time()
            self.refresh()
            self._cost += (thread_time() - start - self._cost) / 8
            self._due = now + max(self.rest, 3 * self._cost)

    def showEvent(self, event: QShowEvent) -> None:
        self.factor = magnification(self)
        if self._show_frame not in self.desk.clock.watchers:
            self.desk.clock.watchers.append(self._show_frame)
        self.refresh()

    def hideEvent(self, event: QHideEvent) -> None:
        if self._show_frame in self.desk.clock.watchers:
            self.desk.clock.watchers.remove(self._show_frame)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.StyleChange:
            self.factor = magnification(self)
            self.refresh_if_visible()


class FormulaLabel(QWidget):
    """A short formula in a card's header."""

    def __init__(self) -> None:
        super().__init__()
        self.formula: Formula = ()
        fix_size(self, 0, 24)

    def say(self, formula: Formula) -> None:
        if formula != self.formula:
            self.formula = formula
            fix_size(self, round(typeset.width(formula, 15)) + 8 if formula else 0, 24)
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.scale(factor := magnification(self), factor)
            typeset.draw(painter, self.formula, self.width() / factor / 2, 17, 15)


class Card(View):
    """A view with a title, and a remark or controls to its right."""

    def __init__(self, desk: Desk, title: str) -> None:
        super().__init__(desk)
        self.setProperty("role", "card")
        self.setAccessibleName(title)
        self.title = label(title, "title")
        self.remark = label("", "remark", shrinks=True)
        self.remark.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.readout = FormulaLabel()
        self.header = row(self.title, self.readout, (self.remark, 1))
        self.body = column(self.header, spacing=5, margins=(13, 7, 13, 10))
        self.setLayout(self.body)


class Choice(QComboBox):
    """A flat drop-down list of values, which reports only the user's own choices."""

    def __init__(self, name: str, chosen: Callable[[Any], object], role: str = "quiet") -> None:
        super().__init__()
        named(self, name, name)
        self.setProperty("role", role)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.setItemDelegate(QStyledItemDelegate(self))
        self.setMaxVisibleItems(20)
        self._options: list[tuple[Any, str]] = []
        self._shown = Shown()
        self.activated.connect(lambda index: chosen(self._options[index][0]))

    def offer(self, options: Iterable[tuple[Any, str]], current: Any) -> None:
        options = list(options)
        if options != self._options:
            self._options = options
            self.clear()
            self.addItems([text for _, text in options])
            self.view().setMinimumWidth(self.view().sizeHintForColumn(0) + 8)
        self.setCurrentIndex([value for value, _ in options].index(current))
        role = self.property("role")
        if role in ("quiet", "title") and self._shown.differs("width", role, self.currentText()):
            font, room = theme.font(theme.TYPE, role == "title"), 26 if role == "quiet" else 20
            fix_size(self, QFontMetrics(font).horizontalAdvance(self.currentText()) + room)


class KeptChoice(Choice):
    """Holds the `value` that was chosen last, also while that is not on offer."""

    def __init__(self, name: str, value: Any, changed: Callable[[], object]) -> None:
        super().__init__(name, partial(setattr, self, "value"))
        self.value = value
        self.activated.connect(lambda: changed())

    def among(self, options: Mapping[Any, str]) -> Any:
        """Offer these, and return the one that is shown: the value, or else the first."""
        current = self.value if self.value in options else next(iter(options))
        self.offer(options.items(), current)
        return current


class Progress(QProgressBar):
    def __init__(self, width: int) -> None:
        super().__init__(textVisible=False)
        self.setFixedSize(width, 6)

    def advance(self, share: float) -> None:
        self.setMaximum(100)
        self.setValue(round(100 * share))


class _Shrinking(QLabel):
    """Ends in an ellipsis where it lacks the room."""

    def text(self) -> str:
        return self.accessibleName()

    def setText(self, text: str) -> None:
        """A plain label would have the whole window laid out again."""
        if text != self.text():
            self.setAccessibleName(text)
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        room, text, flags = self.contentsRect(), self.text(), self.alignment().value
        if self.wordWrap():
            flags |= Qt.TextFlag.TextWordWrap.value
        else:
            text = self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, room.width())
        with QPainter(self) as painter:
            painter.drawText(room, flags, text)


def named(widget: W, name: str, tip: str = "") -> W:
    """The name is what a screen reader calls it."""
    widget.setAccessibleName(name)
    widget.setToolTip(tip)
    return widget


def label(text: str, role: str, shrinks: bool = False, wraps: bool = False) -> QLabel:
    """`shrinks` is for text that changes, and must not push the layout about as it does."""
    result = _Shrinking() if shrinks else QLabel()
    result.setText(text)
    result.setTextFormat(Qt.TextFormat.PlainText)
    result.setProperty("role", role)
    result.setWordWrap(wraps)
    if shrinks:
        result.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
    return result


def show_text(place: QLabel, text: str) -> None:
    """Without a text, the label takes no room."""
    place.setText(text)
    place.setVisible(bool(text))


def paragraph(lines: int) -> QLabel:
    """Room for some lines of changing text."""
    result = label("", "remark", shrinks=True, wraps=True)
    result.setAlignment(Qt.AlignmentFlag.AlignTop)
    give_lines(result, lines)
    return result


def give_lines(text: QLabel, lines: int) -> None:
    fix_size(text, height=16 * lines + 2)


def button(text: str, clicked: Callable[[], object], tip: str = "", role: str = "") -> QPushButton:
    result = QPushButton(text)
    result.setProperty("role", role)
    result.setToolTip(native(tip))
    result.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    result.setAutoDefault(True)  # Enter presses it, since Space belongs to training.
    result.clicked.connect(lambda: clicked())
    return result


def add_action(parent: QWidget, text: str, run: Callable[[], object], *keys: Key) -> QAction:
    action = QAction(text, parent)
    action.triggered.connect(lambda: run())
    action.setShortcuts(sequences(*keys))
    parent.addAction(action)
    return action


class MenuKeys(QObject):
    """In an open menu a letter picks an entry. Qt would give it to the canvas's shortcuts."""

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ShortcutOverride:
            event.accept()
        return False


def passing_menu(parent: QWidget) -> QMenu:
    menu = QMenu(parent)
    menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    menu.installEventFilter(MenuKeys(menu))
    return menu


def add_choice(menu: QMenu, text: str, run: Callable[[], object], is_chosen: bool) -> QAction:
    action = add_action(menu, text, run)
    action.setCheckable(True)
    action.setChecked(is_chosen)
    return action
