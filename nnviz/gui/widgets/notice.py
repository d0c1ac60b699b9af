"""The bars below the canvas: a message, what wasn't written, and the work that is under way."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QEvent, QObject, QPoint, Qt, QTimer
from PySide6.QtWidgets import QFrame, QPushButton, QWidget

from nnviz.gui.state.queues import Queue
from nnviz.gui.state.workspace import Workspace
from nnviz.gui.widgets.card import Progress, button, label
from nnviz.gui.widgets.keys import native
from nnviz.gui.widgets.layouts import row

SECONDS_AT_LEAST, SECONDS_A_LETTER = 3, 0.07
MOST_WARNINGS, MOST_CHOICES = 3, 2
MOVES = QEvent.Type.Resize, QEvent.Type.Move, QEvent.Type.Show, QEvent.Type.Hide


class Bar(QFrame):
    def __init__(
        self, parent: QWidget, dismissed: Callable[[], object], queue: Queue | None
    ) -> None:
        super().__init__(parent)
        self.text, self.message = "", label("", "message", wraps=True)
        self.progress = Progress(90)
        self.dismiss = button("Cancel" if queue else "OK", dismissed, role="onDark")
        self._deeds: list[Callable[[], object]] = []
        self.choices = [self._choice(i) for i in range(MOST_CHOICES)]
        parts = self.message, self.progress, *self.choices, self.dismiss
        self.setLayout(row(*parts, spacing=12, margins=(14, 7, 8, 7)))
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
        taken = sum(each.sizeHint().width() + 12 for each in self.choices if each.text())
        room = max(width - taken - 100 - 100 * self.progress.isVisible(), 100)
        metrics, text = self.message.fontMetrics(), self.message.text()
        box = metrics.boundingRect(0, 0, room, 0, Qt.TextFlag.TextWordWrap, text)
        self.message.setFixedSize(box.width() + 6, box.height() + 2)
        self.adjustSize()


class Notices(QObject):
    """The first lies over the card's foot, below `rule`, where it hides no neuron and no curve.

    Each has a bar of its own, so that none hides another.
    """

    def __init__(self, workspace: Workspace, card: QWidget, rule: QWidget) -> None:
        super().__init__(card)
        self._card, self._rule = card, rule
        self.message = Bar(card, self._clear, None)
        self.warning = Bar(card, self._acknowledge, None)
        self.loading, self.writing = map(self._bar_of, (workspace.loads, workspace.writes))
        self.preparing = self._bar_of(workspace.player.preparing, clears=False)
        self.bars = self.loading, self.writing, self.preparing, self.message, self.warning
        self._warnings: list[str] = []
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._clear)
        card.installEventFilter(self)
        workspace.edited.connect(self._clear)
        workspace.leaving.connect(self._clear)
        workspace.player.moving.connect(self._withdraw)
        workspace.noted.connect(self._say)
        workspace.offered.connect(self._offer)
        workspace.refused.connect(lambda text: self._say(text, "refusal"))
        workspace.warned.connect(self._warn)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in MOVES and any(bar.text for bar in self.bars):
            QTimer.singleShot(0, self, self._place)
        return False

    def _bar_of(self, queue: Queue, clears: bool = True) -> Bar:
        def follow() -> None:
            what = [request.what for request in queue.shown]
            more = f" ({len(what) - 1} more waiting)" if what[1:] else ""
            self._show(bar, f"{what[0]}…{more}" if what else "", "note")

        bar = Bar(self._card, queue.dismiss, queue)
        queue.changed.connect(follow)
        if clears:
            queue.asked.connect(self._clear)
        return bar

    def _say(self, text: str, role: str = "note") -> None:
        self.message.offer(())
        self._show(self.message, text, role)
        if text:
            self._timer.start(int(1000 * (SECONDS_AT_LEAST + SECONDS_A_LETTER * len(text))))

    def _offer(self, text: str, choices: Sequence[tuple[str, Callable[[], object]]]) -> None:
        self._timer.stop()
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
        self._show(self.warning, "\n".join(self._warnings[:MOST_WARNINGS]), "refusal")

    def _acknowledge(self) -> None:
        del self._warnings[:MOST_WARNINGS]
        self._show(self.warning, "\n".join(self._warnings[:MOST_WARNINGS]), "refusal")

    def _show(self, bar: Bar, text: str, role: str) -> None:
        if text == bar.text:
            return
        bar.text = text
        # It stays in sight while another panel is enlarged.
        bar.setParent(self._card.window().findChild(QWidget, "whole"))
        bar.message.setText(native(text))
        bar.progress.setMaximum(0)
        bar.setProperty("role", role)
        bar.style().polish(bar)
        bar.setVisible(bool(text))
        bar.raise_()
        self._place()

    def _place(self) -> None:
        card, bottom = self._card, None
        for bar in (bar for bar in self.bars if bar.text):
            whole = bar.parentWidget()
            assert whole
            foot = whole.rect().adjusted(0, whole.height() - 50, 0, 0)
            if card.isVisible():
                foot = card.rect().adjusted(0, self._rule.geometry().bottom() + 3, 0, 0)
                foot.translate(card.mapTo(whole, QPoint()))
            bar.fit(foot.width())
            if bottom is None:
                bottom = min(foot.top() + bar.height(), whole.height())
            bar.move(foot.center().x() - bar.width() // 2, bottom - bar.height())
            bottom -= bar.height() + 4
