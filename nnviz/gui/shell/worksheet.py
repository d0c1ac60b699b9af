"""What a task by hand shows in place of all the views: the network, its weights and the point."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QByteArray, Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtSvgWidgets import QSvgWidget
from PySide6.QtWidgets import QSizePolicy

from nnviz.course.attempt import Attempt
from nnviz.course.by_hand import worksheet
from nnviz.explain.formulas.notation import NOTATIONS
from nnviz.exports.formats import FORMATS, Style
from nnviz.gui.state.desk import Desk
from nnviz.gui.widgets.card import Card, button, named
from nnviz.gui.widgets.formula_view import FormulaView
from nnviz.gui.widgets.layouts import column, row, scrolling
from nnviz.gui.widgets.magnification import fix_size


class _Printed(FormulaView):
    """Its terms aren't those of the window's project, so pointing at them does nothing."""

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        pass

    def mousePressEvent(self, event: QMouseEvent) -> None:
        pass


class Worksheet(Card):
    def __init__(self, desk: Desk, ask_reveal: Callable[[], None]) -> None:
        super().__init__(desk, "Work it out by hand")
        self.reveal = button("Show the numbers…", ask_reveal, "Check your work", "small")
        self.header.add(self.reveal)
        self.formulas, self.numbers = _Printed(desk), _Printed(desk)
        self.diagram = named(QSvgWidget(), "The network")
        self.diagram.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        fix_size(self.diagram, height=200)
        network = column(self.diagram, (scrolling(self.formulas, "Formulas"), 1))
        given = scrolling(self.numbers, "The point, the weights and the rules")
        self.body.addLayout(row((given, 2), (network, 3), spacing=16), 1)
        self.hide()

    def refresh(self) -> None:
        attempt = self.desk.tutor.attempt
        if not (attempt and attempt.given and attempt.is_on_paper):
            return
        can_reveal = attempt.answers.is_handed_in
        self.reveal.setVisible(can_reveal)
        self.remark.setText("" if can_reveal else "You can check your work after you hand in.")
        if self.shown.differs("task", attempt):
            self.setFocus()  # Or it goes on from the canvas to a button, which Space would press.
            self.window().setWindowTitle(f"{attempt.assignment.title} – nnviz")
            formulas, numbers = worksheet(attempt.task, attempt.given)
            self.formulas.show_lines(formulas)
            self.numbers.show_lines(numbers)
            self.diagram.load(QByteArray())
            style = Style(NOTATIONS[attempt.task.notation], weights=False)
            draw = partial(FORMATS["svg"].make, attempt.given, style)
            self.workspace.jobs.start(lambda job: draw(), partial(self._show_diagram, attempt))

    def _show_diagram(self, attempt: Attempt, svg: bytes) -> None:
        if attempt is self.desk.tutor.attempt:
            self.diagram.load(QByteArray(svg))
            self.diagram.renderer().setAspectRatioMode(Qt.AspectRatioMode.KeepAspectRatio)
