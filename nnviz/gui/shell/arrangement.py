"""Where each view stands: in each mode, with one panel enlarged, and on a projector."""

from collections.abc import Mapping

from PySide6.QtCore import QEvent, QTimer
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QHBoxLayout, QSizePolicy, QVBoxLayout, QWidget

from nnviz.gui.state.tutor import Tutor
from nnviz.gui.state.workspace import Mode, Workspace
from nnviz.gui.widgets.card import Shown, View
from nnviz.gui.widgets.magnification import magnify

GAP = 10
ENLARGED = 1.5
"""The least magnification of a panel that has the window to itself."""
ROOMY = 760
"""The width that the panels below the canvas need in order to be three."""

Stretches = Mapping[str, int]


class Arrangement(QWidget):
    """The toolbar, and below it the lesson, the palette, the network, and two groups of panels."""

    def __init__(
        self, workspace: Workspace, tutor: Tutor, views: Mapping[str, View], findings: QWidget
    ) -> None:
        super().__init__()
        self._workspace, self._tutor, self._views, self._shown = workspace, tutor, views, Shown()
        self._bottom, self._right, self._alone = map(_group, (QHBoxLayout, *[QVBoxLayout] * 2))
        self._middle = _group(QVBoxLayout, (views["network"], 1), (findings, 0), (self._bottom, 0))
        cards = _group(
            QHBoxLayout,
            *((views[name], 0) for name in ("lesson", "pieces")),
            (self._middle, 1),
            (self._alone, 1),
            (self._right, 0),
        )
        cards.setContentsMargins(GAP, 0, GAP, GAP)
        for view in views.values():
            if view.parent() is None and view is not views["toolbar"]:
                view.setParent(self)
                view.hide()
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(GAP)
        layout.addWidget(views["toolbar"])
        layout.addWidget(cards, 1)
        # Sizes follow from the window's. If they also held it open, it could never shrink again.
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        workspace.changed.connect(self._arrange)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.StyleChange:
            QTimer.singleShot(0, self, self._arrange)

    def _arrange(self) -> None:
        workspace, has_lesson = self._workspace, self._tutor.is_open
        is_digits, presents = workspace.project.data.is_digits, workspace.is_presenting
        result = "drawing" if is_digits and not workspace.shows_confusion else "output"
        alone = result if workspace.enlarged in ("drawing", "output") else workspace.enlarged
        state = workspace.mode, result, is_digits, presents, has_lesson, alone
        if not self._shown.differs("arrangement", state, self.size()):
            return
        least = (1280, 690) if has_lesson else (1000, 600)
        factor = round(max(min(self.width() / least[0], self.height() / least[1]), 1), 2)
        factor = factor if presents else 1
        has_palette = has_lesson or not (presents or alone)
        left = 294 * has_lesson + 180 * has_palette
        bottom, right, side, below = self._plan(
            result, self.width() / factor, self.height() / factor, left
        )
        if alone:
            bottom = right = {}
        groups = {self._bottom: bottom, self._right: right}
        groups[self._alone] = {alone: 1} if alone and alone != "network" else {}
        if self._shown.differs("panels", [list(names) for names in groups.values()]):
            for group in groups:
                _empty(group)
        self._right.setFixedWidth(round(factor * side))
        self._bottom.setFixedHeight(round(factor * below))
        self._views["lesson"].setVisible(has_lesson)
        self._views["pieces"].setVisible(has_palette)
        self._middle.setVisible(not groups[self._alone])
        magnify(self, factor if factor > 1 else None)
        for name, view in self._views.items():
            magnify(view, max(factor, ENLARGED) if name == alone else None)
        for group, members in groups.items():
            self._fill(group, members)

    def _plan(
        self, result: str, width: float, height: float, left: float
    ) -> tuple[Stretches, Stretches, float, float]:
        """The panels below the canvas and to its right, the width of these, the height of those."""
        workspace = self._workspace
        spare = workspace.is_presenting and not self._tutor.is_open
        match workspace.mode:
            case Mode.TRAIN:
                side = max(min(width / 4, 0.41 * height), 300)
                right = {result: round(side) + 52, "loss": max(round(height - side) - 135, 170)}
                bottom = {"weights": 6, "activations": 5}
                if workspace.project.data.is_digits and width - left - side > ROOMY:
                    bottom["evidence"] = 6
                return {} if spare else bottom, right, side, 0.242 * height
            case Mode.FORMULAS:
                side = (0.4 if spare else 0.3) * width
                bottom = {"matrix": 3} | ({result: 2} if width - left - side > 600 else {})
                return {} if spare else bottom, {"sheet": 1}, side, 0.31 * height
            case Mode.STEPS:
                right = {} if spare else {"points": 2, "matrix": 3, "check": 0}
                return {"steps": 1}, right, max(width / 4, 340), 0.34 * height
            case Mode.LANDSCAPE:
                side = (0.34 if spare else 0.29) * width
                bottom = {"loss": 1} if width - left - side > 600 else {}
                return bottom | {"crossing": 1}, {"landscape": 1}, side, 0.35 * height

    def _fill(self, group: QWidget, members: Stretches) -> None:
        layout = group.layout()
        assert isinstance(layout, QBoxLayout)
        group.setVisible(bool(members))
        for name, stretch in members.items():
            if not layout.setStretchFactor(view := self._views[name], stretch):
                layout.addWidget(view, stretch)
                view.show()


def _group(kind: type[QHBoxLayout | QVBoxLayout], *members: tuple[QWidget, int]) -> QWidget:
    group = QWidget()
    layout = kind(group)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(GAP)
    for widget, stretch in members:
        layout.addWidget(widget, stretch)
    return group


def _empty(group: QWidget) -> None:
    layout = group.layout()
    while layout and (item := layout.takeAt(0)) and (widget := item.widget()):
        widget.hide()
