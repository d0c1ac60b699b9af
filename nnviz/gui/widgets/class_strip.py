"""The line under the pad: an invitation to teach, or the classes that a drawing may be of."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QPushButton, QWidget

from nnviz.gui.widgets.card import button, label, named
from nnviz.gui.widgets.layouts import holder, row
from nnviz.gui.widgets.magnification import fix_size

MOST = 10


class ClassStrip(QWidget):
    chosen = Signal(str)
    opened = Signal()

    def __init__(self) -> None:
        super().__init__()
        tip = "Add your own classes, and see the drawings that the network has learned"
        self.invitation = button("Teach your own drawings…", self.opened.emit, tip, "chip")
        self.chips: list[QPushButton] = [
            button("", partial(self._choose, i), role="chip") for i in range(MOST)
        ]
        self.more = named(button("…", self.opened.emit, role="chip"), "Your drawings", tip)
        self._choices = holder(
            row(label("Wrong? It is", "remark"), *self.chips, self.more, spacing=0)
        )
        self._classes: Sequence[str] = ()
        self.setLayout(row(self.invitation, self._choices, margins=(0, 0, 0, 0)))
        fix_size(self, height=20)

    def offer(self, classes: Sequence[str]) -> None:
        """Only classes of one character each have room here."""
        fits = len(classes) <= MOST and all(len(name) == 1 for name in classes)
        self._classes = classes if fits else ()
        for i, chip in enumerate(self.chips):
            chip.setVisible(i < len(self._classes))
        for chip, name in zip(self.chips, self._classes, strict=False):
            chip.setText(name.replace("&", "&&"))
            chip.setToolTip(f"Teach the network that this drawing is a {name}")
        (self.invitation if self._classes else self._choices).hide()
        (self._choices if self._classes else self.invitation).show()

    def _choose(self, index: int) -> None:
        self.chosen.emit(self._classes[index])
