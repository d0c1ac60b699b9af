"""The formula sheet."""

from time import perf_counter

from PySide6.QtCore import QTimer
from PySide6.QtGui import QImage, QPainter

from nnviz.explain.formulas.sheet import Sheet
from nnviz.explain.symbols.terms import Term
from nnviz.gui.state.desk import Desk
from nnviz.gui.state.workspace import Mode
from nnviz.gui.widgets import typeset
from nnviz.gui.widgets.formula_view import Scrolled
from nnviz.gui.widgets.panel import Panel, Place, Side


class SheetPanel(Panel):
    name = "Formulas"
    places = (Place(Mode.FORMULAS, Side.RIGHT),)
    rest = 0.1  # Figures that change more often can't be read.

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self.remark.setText("Point at a symbol, or click a neuron")
        self.formulas = Scrolled(desk, "Formulas")
        self.body.addWidget(self.formulas.area, 1)
        self._ahead: list[Term] = []
        self._idle = QTimer(self, singleShot=True)
        self._idle.timeout.connect(self._typeset_ahead)
        desk.changed.connect(lambda: self._idle.start(200))
        self._idle.start(200)

    def refresh(self) -> None:
        workspace = self.workspace
        subject = workspace.project, workspace.notation, workspace.focus
        data, probe = workspace.project.data, workspace.probe
        position = probe.passage(data).chosen if probe and data.input.is_text else 0
        if self.shown.differs(
            "all",
            *subject,
            workspace.selected,
            position,
            workspace.reading,
            workspace.player.scores,
        ):
            sheet = Sheet(*subject, selected=workspace.selected, position=position)
            self.formulas.show_lines(sheet.lines(workspace.reading, workspace.player.scores))

    def _typeset_ahead(self) -> None:
        """A few terms at a time while nothing else happens, or opening the tab would take long."""
        workspace = self.workspace
        if workspace.player.is_running:
            return
        if self.shown.differs("ahead", workspace.notation, workspace.reading is None):
            sheet = Sheet(workspace.project, workspace.notation, workspace.focus)
            items = {item for line in sheet.lines(workspace.reading, None) for item in line}
            self._ahead = [item for item in items if isinstance(item, Term)]
        end, scrap = perf_counter() + 0.003, QImage(32, 32, QImage.Format.Format_RGB32)
        with QPainter(scrap) as painter:
            while self._ahead and perf_counter() < end:
                typeset.draw(painter, (self._ahead.pop(),), 0, 20, 16, anchor=0)
        if self._ahead:
            self._idle.start(1)
