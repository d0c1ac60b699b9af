"""Works the window with the events that a person's mouse and keyboard would send."""

from time import monotonic

from PySide6.QtCore import QEvent, QMimeData, QPoint, QPointF, QRectF, Qt, QTimer, QUrl
from PySide6.QtGui import (
    QDragEnterEvent,
    QDragMoveEvent,
    QDropEvent,
    QKeySequence,
    QMouseEvent,
    QWheelEvent,
)
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QLineEdit, QMessageBox, QSpinBox

from nnviz.gui.canvas.heads import stepper_of
from nnviz.gui.canvas.pieces import PieceData
from nnviz.gui.state.player import RunState

LEFT, NO_BUTTON = Qt.MouseButton.LeftButton, Qt.MouseButton.NoButton
PLAIN = Qt.KeyboardModifier.NoModifier
SEVEN = [(90, 70), (160, 70), (230, 70), (190, 160), (140, 270)]


class User:
    def __init__(self, window, qtbot, patience=180):
        self.window, self.qtbot = window, qtbot
        self.patience = patience
        """The seconds after which a wait counts as a hang, even on a slow and busy machine."""
        self.workspace, self.canvas = window.workspace, window.canvas
        self.asked, self._answers = [], []
        """The questions so far. Unless `answer` says otherwise, this user lets changes go."""
        self._listening = QTimer(interval=5, timeout=self._reply)
        self._listening.start()

    @property
    def project(self):
        return self.workspace.project

    @property
    def widths(self):
        return self.project.architecture.widths

    @property
    def notice(self):
        """The one in sight, after any that wait behind it."""
        bars = self.notices.bars
        assert [bar.isVisible() for bar in bars] == [bar is bars[-1] for bar in bars]
        return " ".join(bar.message.text() for bar in bars) or None

    @property
    def notices(self):
        return self.window.notices

    # Places on the canvas

    def column(self, b):
        return self.canvas.to_widget(self.canvas.diagram.columns[b].x, 200)

    def gap(self, b):
        return (self.column(b - 1) + self.column(b)) / 2

    def neuron(self, b, index):
        column = self.canvas.diagram.columns[b]
        return self.canvas.to_widget(column.x, column.ys[index])

    def edge(self, b, source, target):
        """A place near the edge's end, where no other edge crosses it."""
        before, after = self.canvas.diagram.columns[b - 1 : b + 1]
        start, end = QPointF(*before.outlet(source)), QPointF(*after.inlet(target))
        point = 0.17 * start + 0.83 * end
        return self.canvas.to_widget(point.x(), point.y())

    def head(self, b, across=0.5, down=0.3):
        box = QRectF(*self.canvas.diagram.columns[b].head)
        return self.canvas.to_widget(
            box.left() + across * box.width(), box.top() + down * box.height()
        )

    def stepper(self, b, by):
        """The − or the + under a head."""
        x, y = stepper_of(self.canvas.diagram.columns[b]).middle
        return self.canvas.to_widget(x + 12 * by, y)

    # Gestures

    def hold(self, piece, point):
        self._carried = PieceData(piece)
        for kind in (QDragEnterEvent, QDragMoveEvent):
            event = kind(point.toPoint(), Qt.DropAction.CopyAction, self._carried, LEFT, PLAIN)
            QApplication.sendEvent(self.canvas, event)
        self.canvas.repaint()

    def drop(self, piece, point):
        self.hold(piece, point)
        event = QDropEvent(point, Qt.DropAction.CopyAction, self._carried, LEFT, PLAIN)
        QApplication.sendEvent(self.canvas, event)
        self.wait_for_loading()

    def point(self, point, widget=None):
        self._mouse(QMouseEvent.Type.MouseMove, widget, point, NO_BUTTON, NO_BUTTON)

    def click(self, point, widget=None):
        self.stroke([point], widget)

    def double_click(self, point, widget=None):
        self.click(point, widget)
        self._mouse(QMouseEvent.Type.MouseButtonDblClick, widget, point, LEFT, LEFT)
        self._mouse(QMouseEvent.Type.MouseButtonRelease, widget, point, LEFT, NO_BUTTON)

    def stroke(self, points, widget=None, release=True):
        points = [QPointF(*point) if isinstance(point, tuple) else point for point in points]
        self._mouse(QMouseEvent.Type.MouseButtonPress, widget, points[0], LEFT, LEFT)
        for point in points[1:]:
            self._mouse(QMouseEvent.Type.MouseMove, widget, point, NO_BUTTON, LEFT)
        if release:
            self._mouse(QMouseEvent.Type.MouseButtonRelease, widget, points[-1], LEFT, NO_BUTTON)

    def wheel(self, point, notches, modifier=PLAIN):
        turn, phase = QPoint(0, -120 * notches), Qt.ScrollPhase.NoScrollPhase
        event = QWheelEvent(point, point, QPoint(), turn, NO_BUTTON, modifier, phase, False)
        QApplication.sendEvent(self.canvas, event)

    def press(self, *keys):
        for key in keys:
            QTest.keySequence(QApplication.focusWidget() or self.window, QKeySequence(key))

    def type(self, text, field=None):
        """Replace what the field holds, and press Enter."""
        field = field or QApplication.focusWidget()
        field.setFocus()
        field.selectAll()
        QTest.keyClicks(field, text)
        QTest.keyClick(field, Qt.Key.Key_Return)

    def choose(self, choice, text):
        index = choice.findText(text)
        assert index >= 0
        choice.setCurrentIndex(index)
        choice.activated.emit(index)

    def drop_file(self, path):
        data = QMimeData()
        data.setUrls([QUrl.fromLocalFile(path)])
        for kind, place in ((QDragEnterEvent, QPoint(9, 9)), (QDropEvent, QPointF(9, 9))):
            event = kind(place, Qt.DropAction.CopyAction, data, LEFT, PLAIN)
            QApplication.sendEvent(self.window, event)
        self.wait_until(lambda: self.workspace.jobs.idle)

    def answer(self, text):
        """Press this button of the next message box that has it."""
        self._answers.append(text)

    def leave(self):
        self.window.close()
        self.stop_listening()

    def stop_listening(self):
        self._listening.stop()

    def _reply(self):
        box = QApplication.activeModalWidget()
        if isinstance(box, QMessageBox) and box in self.window.findChildren(QMessageBox):
            buttons = {each.text().replace("&", ""): each for each in box.buttons()}
            if self._answers[:1] and self._answers[0] in buttons:
                wanted = [self._answers.pop(0)]
            elif box.text().startswith("Not finished yet"):
                return  # It goes away by itself.
            else:
                wanted = ["Don't save", "Replace", "Stop it", "Quit anyway"]
            self.asked.append(box.text())
            next(buttons[text] for text in wanted if text in buttons).click()

    def save_as(self, path, ask, size=None, wait=True):
        """Call `ask`, and give this size and this path to the dialogs that it opens."""

        def accept():
            dialog = QApplication.activeModalWidget()
            if fields := dialog and dialog.findChildren(QSpinBox):
                for field, value in zip(fields, size or (), strict=False):
                    field.setValue(value)
                dialog.accept()
            if not isinstance(dialog, QFileDialog):
                return QTimer.singleShot(10, accept)
            dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
            dialog.setOption(QFileDialog.Option.DontConfirmOverwrite)
            return dialog.accept()

        QTimer.singleShot(0, accept)
        ask()
        self.window.activateWindow()  # As a window manager does when a dialog closes.
        self.wait_until(self.window.isActiveWindow)
        self.wait_until(lambda: not wait or self.workspace.jobs.idle)

    def train(self, steps):
        """Train flat out for at least this many more steps, then pause."""
        goal = self.project.checkpoint.step + steps
        self.press("]", "]", "Space")
        self.wait_until(lambda: self.project.checkpoint.step >= goal)
        self.press("Space")
        self.settle()

    def run_experiment(self, design):
        self.window.desk.lab.set_design(design)
        self.window.desk.lab.run()
        self.settle()

    def settle(self):
        workspace = self.workspace
        self.wait_until(lambda: workspace.player.state is RunState.PAUSED and workspace.jobs.idle)

    def wait_for_loading(self):
        """Unlike `settle`, this doesn't wait until all of the data is scored."""
        self.wait_until(lambda: not self.workspace.loads.requests)

    def wait_until(self, condition):
        start = monotonic()
        while not condition():
            waited = monotonic() - start
            assert waited < self.patience, "The window never got there."
            self.qtbot.wait(2 if waited < 0.1 else 10)

    def _mouse(self, kind, widget, point, button, held):
        widget = widget or self.canvas
        widget = widget.viewport() if hasattr(widget, "viewport") else widget
        event = QMouseEvent(kind, point, widget.mapToGlobal(point), button, held, PLAIN)
        QApplication.sendEvent(widget, event)
        QApplication.sendPostedEvents(widget, QEvent.Type.MetaCall)


def text_of(formula_view):
    return "".join(placed.term.source for placed in formula_view.page.terms)
