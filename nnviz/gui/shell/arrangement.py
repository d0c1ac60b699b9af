"""Where each view stands: in each mode, with one panel enlarged, and on a projector."""

from collections.abc import Mapping
from typing import cast

from PySide6.QtCore import QEvent, QSize, QTimer
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QMainWindow, QSizePolicy, QWidget

from nnviz.course.attempt import Attempt
from nnviz.gui.shell.fold import Fold
from nnviz.gui.shell.panels import PANELS, Panels
from nnviz.gui.state.desk import Desk
from nnviz.gui.state.shown import Shown
from nnviz.gui.state.workspace import Mode
from nnviz.gui.widgets import theme
from nnviz.gui.widgets.layouts import column, row
from nnviz.gui.widgets.magnification import magnify
from nnviz.gui.widgets.panel import Panel, Place, Side

Policy = QSizePolicy.Policy
Places = dict[type[Panel], Place]
GAP, LEFT = 10, 216
ENLARGED = 1.5
"""The least magnification of a panel that has the window to itself."""
SLIDE = QSize(1092, 614)
"""Presenting magnifies a window of this size. At 1366 × 768, the usual font then has 16 pixels."""
FILLED = 172
"""The least height of a row that one panel fills."""
BETWEEN = 300
"""The least width of a canvas that has panels on both sides."""


class Arrangement(QWidget):
    """The toolbar, and below it the lesson, the palette, and the panels in their places."""

    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk, self._shown = desk, Shown(lambda: theme.colors)
        self.panels = Panels(desk, self)

    def surround(
        self,
        toolbar: QWidget,
        lesson: QWidget,
        palette: QWidget,
        findings: QWidget,
        worksheet: QWidget,
    ) -> None:
        """Takes the other parts, which can't be made before the canvas."""
        desk, self._lesson, self._palette = self._desk, lesson, palette
        self._toolbar, self._worksheet, self._findings = toolbar, worksheet, findings
        self.setObjectName("whole")
        self._sides = {side: (row if side is Side.BELOW else column)(spacing=GAP) for side in Side}
        left, middle, below, right = self._sides.values()
        self._fold = Fold(desk.outlook, self)
        self._center = column((worksheet, 1), (middle, 1), findings, below, spacing=GAP)
        self._across = column((row(left, (self._center, 1), right, spacing=GAP), 1), spacing=GAP)
        cards = row(lesson, palette, (self._across, 1), spacing=GAP)
        cards.setContentsMargins(GAP, 0, GAP, GAP)
        self._whole = column(toolbar, (cards, 1), spacing=GAP, margins=(0, 0, 0, 0))
        self.setLayout(self._whole)
        # Sizes follow from the window's. If they also held it open, it could never shrink again.
        self.setSizePolicy(Policy.Ignored, Policy.Ignored)
        desk.changed.connect(self._arrange)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.StyleChange:
            QTimer.singleShot(0, self, self._arrange)

    def _arrange(self) -> None:
        desk, outlook = self._desk, self._desk.outlook
        tab, presents = desk.workspace.mode, outlook.is_presenting
        has_lesson, attempt = desk.tutor.is_open, desk.tutor.attempt
        on_paper = desk.tutor.is_on_paper
        wanted = [] if on_paper else [each for each in PANELS if each.is_wanted(desk)]
        state = tab, wanted, presents, has_lesson, attempt, outlook.enlarged, outlook.shows_close_up
        if not self._shown.differs("arrangement", state, self.size()):
            return
        factor = _magnification(self.window().size()) if presents else 1
        # An enlarged panel that is no longer wanted gives way to the one that takes its places.
        enlarged = [each.places[0] for each in PANELS if each.name == outlook.enlarged]
        alone = next((each for each in wanted if each.name == outlook.enlarged), None) or next(
            (each for each in wanted if each.places[0] in enlarged), None
        )
        has_palette = attempt.needs_tiles if attempt else not presents and (has_lesson or not alone)
        # Some tabs need its room for their panels, and beside a lesson the Space tab does too.
        has_palette &= tab not in (Mode.EXPERIMENTS, Mode.RESULTS, Mode.WHY)
        has_palette &= not (tab is Mode.SPACE and has_lesson)
        width, height = self.width() / factor, self.height() / factor
        right, below = _measures(tab, width, height, presents and not has_lesson)
        right *= 0.82 if has_lesson and tab in (Mode.SPACE, Mode.EXPERIMENTS) else 1
        left = max(0.29 * (width - 294 * has_lesson), 300) if tab is Mode.RESULTS else LEFT
        room = width - 294 * has_lesson - 180 * has_palette - right
        places = {
            panel: place
            for panel in wanted
            for place in panel.places
            if place.tab is tab and place.room < room and place.suits(desk.workspace.project.data)
            if not presents or _is_presented(panel, place, attempt)
        }
        places = _on_one_side(places, attempt) if room - left < BETWEEN else places
        waiting = _waiting(places, outlook.shows_close_up)
        below = max(below, FILLED) if any(place.fills for place in places.values()) else below
        places = {panel: place for panel, place in places.items() if panel not in waiting}
        self._whole.setEnabled(False)  # Or every step below would resize and redraw the panels.
        self._lesson.setVisible(has_lesson)
        self._palette.setVisible(has_palette and not on_paper)
        self._toolbar.setVisible(not on_paper)
        self._worksheet.setVisible(on_paper)
        # Below the narrow canvas of the Results tab, a finding would take many lines.
        home, index = (self._across, 1) if tab is Mode.RESULTS else (self._center, 2)
        home.insertWidget(index, self._findings)
        self._whole.setContentsMargins(0, GAP if on_paper else 0, 0, 0)
        self._fold.name([] if alone else [panel.name for panel in waiting])
        for part in (self, cast(QMainWindow, self.window()).menuBar()):
            magnify(part, factor if factor > 1 else None)
        places = {alone: Place(tab, Side.MIDDLE)} if alone else places
        placed = {self.panels[kind.name]: place for kind, place in places.items()}
        focused, was_hidden = self.window().focusWidget(), False
        for each in self.panels.values():
            own = max(factor, ENLARGED) if type(each) is alone else None
            if own != each.property("magnification"):
                each.hide()  # Or it would be drawn once more, at its old size.
                was_hidden = True
            magnify(each, own)
        depths = dict(zip(Side, (factor * each for each in (left, 0, below, right)), strict=True))
        self._place(placed, depths)
        if was_hidden and focused and focused.isVisible():
            focused.setFocus()

    def _place(self, places: Mapping[Panel, Place], depths: Mapping[Side, float]) -> None:
        """A panel is shown only once it has its size, so that it lays itself out once."""
        for side, layout in self._sides.items():
            while layout.takeAt(0):
                pass
            members = [panel for panel, place in places.items() if place.side is side]
            for panel in members:
                policy = QSizePolicy(Policy.Ignored, Policy.Preferred)
                policy.setRetainSizeWhenHidden(True)
                panel.setSizePolicy(policy.transposed() if side is Side.BELOW else policy)
                is_even = side is Side.RIGHT and self._desk.outlook.is_presenting
                layout.addWidget(panel, 1 if is_even else places[panel].stretch)
            if members:
                layout.addStrut(round(depths[side]))
        if not self._fold.isHidden():
            self._sides[Side.BELOW].addWidget(self._fold)
        for panel in set(self.panels.values()) - set(places):
            panel.hide()
        self._whole.setEnabled(True)
        self._whole.invalidate()
        self._whole.activate()
        for panel in places:
            panel.show()


def _magnification(window: QSize) -> float:
    return round(max(min(window.width() / SLIDE.width(), window.height() / SLIDE.height()), 1), 2)


def _on_one_side(places: Places, attempt: Attempt | None) -> Places:
    """The panels on the right give way to those on the left. One that a step names moves below."""
    if all(place.side is not Side.LEFT for place in places.values()):
        return places
    moved = {
        panel: place._replace(side=Side.BELOW)
        for panel, place in places.items()
        if place.side is Side.RIGHT and attempt and attempt.names(panel.name)
    }
    gone = (Side.RIGHT, Side.BELOW) if moved else (Side.RIGHT,)
    return {panel: place for panel, place in places.items() if place.side not in gone} | moved


def _is_presented(panel: type[Panel], place: Place, attempt: Attempt | None) -> bool:
    """The network gets the room of whatever a lesson's step can do without."""
    if attempt and attempt.names(panel.name):
        return True
    shows_training = (place.tab, place.side) == (Mode.TRAIN, Side.RIGHT)
    return place.presented and not (shows_training and attempt and attempt.only_builds)


def _waiting(places: Places, shows_close_up: bool) -> list[type[Panel]]:
    """Those below the canvas whose turn it is not."""
    below = {panel: place.fills for panel, place in places.items() if place.side is Side.BELOW}
    if len(set(below.values())) < 2:
        return []
    return [panel for panel, fills in below.items() if fills != shows_close_up]


def _measures(tab: Mode, width: float, height: float, is_spare: bool) -> tuple[float, float]:
    """The width of the panels to the right of the canvas, and the height of those below it."""
    return {
        Mode.TRAIN: (max(min(width / 4, 0.41 * height), 300), 0.242 * height),
        # To the right stand the decision regions, and below them the mistakes.
        Mode.RESULTS: (max(0.235 * width, 260), 0.38 * height),
        Mode.WHY: (max(min(width / 4, 0.44 * height), 300), 0.39 * height),
        Mode.FORMULAS: ((0.4 if is_spare else 0.3) * width, 0.31 * height),
        Mode.STEPS: (max(width / 4, 340), (0.37 if is_spare else 0.38) * height),
        Mode.LANDSCAPE: ((0.34 if is_spare else 0.29) * width, max(0.35 * height, 250)),
        Mode.SPACE: (min(0.38 * width, 0.66 * height), 0.39 * height),
        Mode.EXPERIMENTS: (0.28 * width, 0.43 * height),
    }[tab]
