"""The user's own drawings, class by class: to add to, to look at and to remove."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QIcon, QPixmap, QShowEvent
from PySide6.QtWidgets import QLineEdit, QListWidget, QListWidgetItem, QPushButton, QWidget

from nnviz.data.dataset import in_natural_order
from nnviz.data.handwriting.drawings import Drawing, labels_of
from nnviz.data.inputs import Digits
from nnviz.document.own_drawings import awaits_training, can_learn, has_own_classes
from nnviz.errors import counted
from nnviz.explain.probe import Probe
from nnviz.gui.state.desk import Desk
from nnviz.gui.state.workspace import Mode
from nnviz.gui.widgets import heat_maps
from nnviz.gui.widgets.card import button, named
from nnviz.gui.widgets.layouts import column, holder, row, scrolling
from nnviz.gui.widgets.magnification import fix_size
from nnviz.gui.widgets.panel import Panel, Place, Side

LONGEST_NAME, WIDTH = 24, 112


class Pile(QListWidget):
    """The drawings of one class."""

    def __init__(self, name: str, drawings: Sequence[Drawing]) -> None:
        super().__init__()
        named(self, f"Drawings of {name}", "Click a drawing to look at it or to remove it")
        self.drawings = drawings[::-1]  # The newest is in sight.
        self.setProperty("role", "pile")
        self.setViewMode(QListWidget.ViewMode.IconMode)
        self.setMovement(QListWidget.Movement.Static)
        self.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.setIconSize(QSize(28, 28))
        self.setGridSize(QSize(32, 32))
        for drawing in self.drawings:
            picture = QPixmap.fromImage(heat_maps.image(Digits().image(drawing.x)))
            item = QListWidgetItem(QIcon(picture), "", self)
            item.setSizeHint(QSize(32, 32))


class OwnDrawingsPanel(Panel):
    name = "Your drawings"
    places = (Place(Mode.TRAIN, Side.BELOW, fills=True),)

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self.new = named(QLineEdit(), "New class", "A letter, a shape or anything else")
        self.new.setPlaceholderText("New class")
        self.new.setMaxLength(LONGEST_NAME)
        self.new.returnPressed.connect(self._name_class)
        fix_size(self.new, WIDTH)
        self.name_it = button("Add class", self._name_class, "Or press Enter", "small")
        self.remove = button("Remove", self._remove, "Remove the chosen drawing", "small")
        self.learn = button("Learn", desk.sketchbook.learn, "Learn these drawings", "primary")
        self.done = button("Close", partial(desk.outlook.show_drawings, False), "", "link")
        self.header.add(self.learn, self.remove, self.done)
        self.remark.setAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        self.area = scrolling(QWidget(), "Classes")
        self.area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAsNeeded)
        self.area.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.body.add((row(column(self.new, self.name_it, None, spacing=4), (self.area, 1)), 1))
        fix_size(self.remove, height=22)
        fix_size(self.learn, height=22)
        self.adders: dict[str, QPushButton] = {}
        self.piles: dict[str, Pile] = {}
        self._named: list[str] = []
        self._chosen: tuple[Drawing, Probe] | None = None
        desk.workspace.leaving.connect(self._named.clear)

    @staticmethod
    def is_wanted(desk: Desk) -> bool:
        return desk.outlook.shows_drawings

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        if not self.adders:
            self.new.setFocus()

    def refresh(self) -> None:
        project, sketchbook = self.workspace.project, self.desk.sketchbook
        drawings = project.taught.drawings
        names = in_natural_order({*self._named, *labels_of(drawings)})
        if self.shown.differs("piles", drawings, names):
            self._lay_out(names, drawings)
        chosen = self._chosen
        if chosen and not (chosen[1] is self.workspace.probe and chosen[0] in drawings):
            self._chosen = None
            for pile in self.piles.values():
                pile.setCurrentRow(-1)
        self.remove.setVisible(self._chosen is not None)
        is_due = project.taught.is_pending and can_learn(project)
        self.learn.setVisible(is_due and not sketchbook.is_learning)
        self.remark.setText(self._advice(names))

    def _advice(self, names: Sequence[str]) -> str:
        project = self.workspace.project
        taught, drawn = project.taught, labels_of(project.taught.drawings)
        if not names:
            return "Name two or more classes: letters, shapes or anything else."
        if empty := [name for name in names if name not in drawn]:
            return f"Draw a “{empty[0]}” on the pad, then click its + button."
        if not can_learn(project):
            return "Name a second class, so that the network has two to tell apart."
        count = counted(len(taught.drawings), "drawing")
        if taught.is_pending:
            return (
                "Learning…"
                if self.desk.sketchbook.is_learning
                else "Click Learn to teach it these drawings."
            )
        if awaits_training(project):
            return f"Press Play to train on {count}."
        if has_own_classes(project):
            return f"It has learned from {count}. Test it on a new one."
        return f"It has learned your handwriting from {count}."

    def _lay_out(self, names: Sequence[str], drawings: Sequence[Drawing]) -> None:
        self.adders, self.piles, shelf = {}, {}, row()
        for name in names:
            adder = self.adders[name] = button("", partial(self._add, name), role="small")
            short = adder.fontMetrics().elidedText(name, Qt.TextElideMode.ElideRight, WIDTH - 36)
            adder.setText(f"+ {short.replace('&', '&&')}")
            named(adder, f"Add the drawing to {name}", "Add the drawing on the pad to this class")
            pile = self.piles[name] = Pile(name, [each for each in drawings if each.label == name])
            pile.currentRowChanged.connect(partial(self._choose, name))
            fix_size(both := holder(column(adder, (pile, 1), spacing=4)), WIDTH)
            shelf.add(both)
        shelf.add(None)
        place = self.area.horizontalScrollBar().value()
        self.area.takeWidget().deleteLater()  # One of its buttons may be in mid-click.
        self.area.setWidget(view := holder(shelf))
        view.setAutoFillBackground(False)
        self.area.horizontalScrollBar().setValue(place)

    def _name_class(self) -> None:
        if name := " ".join(self.new.text().split()):
            self._named.append(name)
            self.new.clear()
            self.refresh()
            self.area.ensureWidgetVisible(self.adders[name])

    def _add(self, name: str) -> None:
        if self.desk.sketchbook.add(name):
            self.workspace.follow(None)
            self.setFocus()  # Or the key for undo would go to the pad's strokes.

    def _choose(self, name: str, index: int) -> None:
        if index >= 0:
            for other in self.piles.keys() - {name}:
                self.piles[other].setCurrentRow(-1)
            drawing = self.piles[name].drawings[index]
            self._chosen = drawing, Probe(drawing.x, "drawing")
            self.workspace.follow(self._chosen[1])

    def _remove(self) -> None:
        if self._chosen:
            self.desk.sketchbook.remove(self._chosen[0])
            self.workspace.follow(None)
