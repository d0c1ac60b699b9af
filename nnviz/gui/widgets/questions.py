"""Questions that the user answers before anything else goes on."""

from collections.abc import Callable, Mapping

from PySide6.QtCore import QEventLoop, QObject, Qt, QTimer
from PySide6.QtWidgets import QApplication, QMessageBox, QWidget

from nnviz.errors import listing
from nnviz.gui.state.queues import Queue, Request

Role = QMessageBox.ButtonRole
UNNOTICED = 400
"""The milliseconds for which the window waits without a word."""


def ask(
    parent: QWidget,
    question: str,
    choices: Mapping[str, Role],
    is_settled: Callable[[], bool] | None = None,
) -> Role:
    """The first choice is the default. A question that settles itself goes away, with `NoRole`."""
    if popup := QApplication.activePopupWidget():
        popup.close()
    box = QMessageBox(parent)
    box.setWindowTitle("nnviz")
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(question)
    buttons = [box.addButton(text, role) for text, role in choices.items()]
    box.setDefaultButton(buttons[0])
    QTimer.singleShot(0, box, box.activateWindow)
    if is_settled:
        _when(box, is_settled, box.hide)
    box.exec()
    box.deleteLater()
    return box.buttonRole(box.clickedButton()) if box.clickedButton() else Role.NoRole


def waited(
    parent: QWidget, queue: Queue, requests: Callable[[], list[Request]], give_up: str = ""
) -> bool:
    """Wait until these requests have ended, or are given up. False if the user goes back."""
    if requests():
        queue.go_on()
        loop = QEventLoop()
        _when(loop, lambda: not requests(), loop.quit)
        QTimer.singleShot(UNNOTICED, loop, loop.quit)
        loop.exec(QEventLoop.ProcessEventsFlag.ExcludeUserInputEvents)
        loop.deleteLater()
    if not (left := requests()):
        return True
    what = listing(dict.fromkeys(each.what or "Keeping your work" for each in left), "and")
    choices = {"Go &back": Role.RejectRole} | ({give_up: Role.DestructiveRole} if give_up else {})
    question = f"Not finished yet: {what}. nnviz will continue when that is done."
    answer = ask(parent, question, choices, lambda: not requests())
    if answer == Role.DestructiveRole:
        queue.cancel(requests())
    return answer != Role.RejectRole


def _when(owner: QObject, condition: Callable[[], bool], act: Callable[[], object]) -> None:
    timer = QTimer(owner, interval=5)

    def look() -> None:
        if condition():
            timer.stop()
            act()

    timer.timeout.connect(look)
    timer.start()


def may_replace(parent: QWidget, warning: str) -> bool:
    choices = {"Cancel": Role.RejectRole, "&Replace": Role.AcceptRole}
    return ask(parent, warning, choices) == Role.AcceptRole
