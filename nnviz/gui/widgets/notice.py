"""The bar beside the menus: a message, what wasn't written, or the work that is under way."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtWidgets import QFrame, QMainWindow, QPushButton, QWidget

from nnviz.gui.state.queues import Queue
from nnviz.gui.state.workspace import Workspace
from nnviz.gui.widgets import theme
from nnviz.gui.widgets.card import Progress, button, label
from nnviz.gui.widgets.keys import native
from nnviz.gui.widgets.layouts import row
from nnviz.gui.widgets.magnification import magnification, magnify

SECONDS_AT_LEAST, SECONDS_A_LETTER = 3, 0.07
MOST_CHOICES = 2
HEIGHT, MARGIN = 26, 10


class Bar(QFrame):
    def __init__(
        self, parent: QWidget, dismissed: Callable[[], object], queue: Queue | None
    ) -> None:
        super().__init__(parent)
        self.text, self.message = "", label("", "message", wraps=True)
        self.message.setFont(theme.font(12))  # Two lines then fit above the toolbar.
        self.progress = Progress(90)
        self.dismiss = button("Cancel" if queue else "OK", dismissed, role="onDark")
        self._deeds: list[Callable[[], object]] = []
        self.choices = [self._choice(i) for i in range(MOST_CHOICES)]
        parts = self.message, self.progress, *self.choices, self.dismiss
        self.setLayout(row(*parts, spacing=12, margins=(12, 0, 6, 0)))
        self.progress.setVisible(queue is not None)
        self.offer(())
        self.hide()
        if queue:
            queue.progressed.connect(self.progress.advance)

    def offer(self, choices: Sequence[tuple[str, Callable[[], object]]]) -> None:
        self._deeds = [deed for _, deed in choices]
        for i, each in enumerate(self.choices):
            each.setText(choices[i][0] if i < len(choices) else "")
            each.setVisible(i < len(choices))

    def _choice(self, i: int) -> QPushButton:
        return button("", lambda: self._deeds[i](), role="onDark")

    def fit(self, width: int) -> None:
        others = [each for each in (self.progress, *self.choices) if not each.isHidden()]
        taken = sum(each.sizeHint().width() + 12 for each in (*others, self.dismiss))
        metrics, text = self.message.fontMetrics(), self.message.text()
        room = max(width - taken - 24, 100)
        box = metrics.boundingRect(0, 0, room, 0, Qt.TextFlag.TextWordWrap, text)
        self.message.setFixedSize(box.width() + 6, box.height())
        self.adjustSize()


class Notices(QObject):
    """They stand in the free end of the menu bar, where they hide nothing.

    Only one of more than two lines moves the rest of the window down.
    Only the newest is in sight. When it goes, the one before it comes back.
    """

    def __init__(self, workspace: Workspace, window: QMainWindow) -> None:
        super().__init__(window)
        self._window = window
        self.message = Bar(window, self._clear, None)
        self.warning = Bar(window, self._acknowledge, None)
        self.loading, self.writing = map(self._bar_of, (workspace.loads, workspace.writes))
        self.preparing = self._bar_of(workspace.player.preparing, clears=False)
        self.bars: list[Bar] = []
        """Those that have something to say, the newest last."""
        self._warnings: list[str] = []
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._clear)
        self._make_room(0)
        for each in (window, window.menuBar()):
            each.installEventFilter(self)
        workspace.edited.connect(self._clear)
        workspace.leaving.connect(self._clear)
        workspace.player.moving.connect(self._withdraw)
        workspace.noted.connect(self._say)
        workspace.offered.connect(self._offer)
        workspace.refused.connect(lambda text: self._say(text, "refusal"))
        workspace.warned.connect(self._warn)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize and self.bars:
            QTimer.singleShot(0, self, self._place)
        return False

    def _bar_of(self, queue: Queue, clears: bool = True) -> Bar:
        def follow() -> None:
            what = [request.what for request in queue.shown]
            more = f" ({len(what) - 1} more waiting)" if what[1:] else ""
            self._show(bar, f"{what[0]}…{more}" if what else "", "note")

        bar = Bar(self._window, queue.dismiss, queue)
        queue.changed.connect(follow)
        if clears:
            queue.asked.connect(self._clear)
        return bar

    def _say(self, text: str, role: str = "note") -> None:
        self.message.offer(())
        self._show(self.message, text, role)

    def _offer(self, text: str, choices: Sequence[tuple[str, Callable[[], object]]]) -> None:
        self.message.offer(choices)
        self._show(self.message, text, "note")

    def _clear(self) -> None:
        self._say("")

    def _withdraw(self) -> None:
        """Once training has begun, an offer would throw it away."""
        if self.message.choices[0].text():
            self._clear()

    def _warn(self, text: str) -> None:
        self._warnings = list(dict.fromkeys([*self._warnings, text]))
        self._show_warning()

    def _acknowledge(self) -> None:
        del self._warnings[:1]
        self._show_warning()

    def _show_warning(self) -> None:
        first, *others = self._warnings or [""]
        self._show(self.warning, f"{first} ({len(others)} more)" if others else first, "refusal")

    def _show(self, bar: Bar, text: str, role: str) -> None:
        if not (text or bar.text) or (text == bar.text and bar is not self.message):
            return
        bar.text = text
        bar.message.setText(native(text))
        bar.progress.setMaximum(0)
        bar.setProperty("role", role)
        bar.style().polish(bar)
        for each in self.bars:
            each.hide()
        self.bars = [each for each in self.bars if each is not bar] + ([bar] if text else [])
        self._timer.stop()
        if self.bars[-1:] == [self.message] and not self.message.choices[0].text():
            seconds = SECONDS_AT_LEAST + SECONDS_A_LETTER * len(self.message.text)
            self._timer.start(int(1000 * seconds))
        self._place()

    def _make_room(self, extra: int) -> None:
        """macOS has the menus outside the window, so their row is kept free."""
        free = HEIGHT if self._window.menuBar().isNativeMenuBar() else 0
        self._window.setContentsMargins(0, free + extra, 0, 0)

    def _place(self) -> None:
        if not self.bars:
            self._make_room(0)
            return
        bar, window, menus = self.bars[-1], self._window, self._window.menuBar()
        factor = magnification(window.centralWidget())
        magnify(bar, factor if factor > 1 else None)
        left = menus.actionGeometry(menus.actions()[-1]).right() + MARGIN
        bar.ensurePolished()
        bar.fit(room := window.width() - MARGIN - left)
        self._make_room(max(bar.message.height() - 2 * bar.message.fontMetrics().lineSpacing(), 0))
        middle = max(window.width() - bar.width(), 0) // 2
        bar.move(
            min(max(middle, left), left + room - bar.width()), max(HEIGHT - bar.height(), 0) // 2
        )
        bar.show()
        bar.raise_()
