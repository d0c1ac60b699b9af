"""Formulas as a widget. Pointing at a term says what it is, and lights it up in every view."""

from bisect import bisect
from collections.abc import Sequence
from functools import partial
from html import escape
from math import ceil, inf

from PySide6.QtCore import QEvent, QPointF, QRectF
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QToolTip

from nnviz.explain.formulas.captions import value_of
from nnviz.explain.parts import lights_up
from nnviz.explain.steps.shortening import ever_shorter
from nnviz.explain.symbols.terms import Face, Formula, Line
from nnviz.gui.state.desk import Desk
from nnviz.gui.widgets import flow, theme, typeset
from nnviz.gui.widgets.card import View
from nnviz.gui.widgets.flow import Placed
from nnviz.gui.widgets.layouts import scrolling
from nnviz.gui.widgets.magnification import fix_size

SMALLEST = 10


class FormulaView(View):
    """Lines that wrap to the widget's width, and give it their height."""

    rest = inf

    def __init__(self, desk: Desk, size: int = 16) -> None:
        super().__init__(desk)
        self.setMouseTracking(True)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.lines: Sequence[Line] = ()
        self.page = flow.Page()
        self._size = size

    @property
    def _type_size(self) -> int:
        return round(self._size * self.factor)

    @property
    def _room(self) -> object:
        """What its layout depends on."""
        return self._line_width

    @property
    def _line_width(self) -> int:
        return self.width()

    def show_lines(self, lines: Sequence[Line]) -> None:
        self.lines = lines
        self.refresh()

    def refresh(self) -> None:
        if self.shown.differs("lines", self.lines, self._room, self._type_size):
            self.page = self._lay_out()
            self.update()
        if self.shown.differs("page", self.lines, self.width(), self.workspace.lit):
            self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.refresh()

    def paintEvent(self, event: QPaintEvent) -> None:
        lit, architecture = self.workspace.lit, self.workspace.project.architecture
        exposed = QRectF(event.rect()).adjusted(-4, -4, 4, 4)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            visible = [placed for placed in self.page.terms if placed.box.intersects(exposed)]
            for term, box, _, _ in visible:
                if lit and lights_up(term.part, lit, architecture):
                    painter.fillRect(box.adjusted(-1.5, 0, 1.5, 0), QColor(theme.colors.glow))
                elif term.marked:
                    tint = theme.faded(theme.colors.positive, 0.2)
                    painter.fillRect(box.adjusted(-3, 0, 3, 0), tint)
            for term, box, baseline, size in (*visible, *self.page.commas):
                is_aside = term.face is Face.WORDS and not term.part
                color = theme.colors.muted if is_aside else theme.colors.ink
                typeset.draw_term(painter, term, box.left(), baseline, size, color)
            painter.setPen(theme.pen(theme.colors.ink, 1))
            for box in self.page.brackets:
                for x, inward in ((round(box.left()) + 0.5, 4), (round(box.right()) - 0.5, -4)):
                    top, bottom = round(box.top()) + 0.5, round(box.bottom()) - 0.5
                    corners = (x + inward, top), (x, top), (x, bottom), (x + inward, bottom)
                    painter.drawPolyline([QPointF(*corner) for corner in corners])

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        workspace, placed = self.workspace, self._at(event.position())
        workspace.hover(placed.term.part if placed else None)
        if placed and placed.term.about:
            reading = self.desk.stepper.reading
            value = value_of(placed.term, workspace.project, workspace.notation, reading)
            text = f"<qt>{escape(f'{placed.term.about} {value}')}</qt>"
            QToolTip.showText(event.globalPosition().toPoint(), text, self, placed.box.toRect())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if (placed := self._at(event.position())) and placed.term.part:
            self.workspace.select(placed.term.part)

    def leaveEvent(self, event: QEvent) -> None:
        self.workspace.hover(None)

    def _at(self, point: QPointF) -> Placed | None:
        return next((placed for placed in self.page.terms if placed.box.contains(point)), None)

    def _lay_out(self) -> flow.Page:
        page = flow.lay_out(self.lines, self._line_width, self._type_size)
        self.setMinimumHeight(ceil(page.height))
        return page


class Scrolled(FormulaView):
    """Lines that leave room for a scroll bar, so that they aren't laid out again when it comes."""

    def __init__(self, desk: Desk, name: str) -> None:
        super().__init__(desk)
        self.area = scrolling(self, name)

    @property
    def _line_width(self) -> int:
        return self.area.width() - self.area.verticalScrollBar().sizeHint().width()


class Fitted(FormulaView):
    """Lines in a scroll area, in a size of type that depends on the area and not on the lines."""

    def __init__(self, desk: Desk, largest: int, name: str) -> None:
        super().__init__(desk, largest)
        self.area = scrolling(self, name)
        self.rows = 10
        """How many times its type size the area should be high."""

    @property
    def _type_size(self) -> int:
        room = self.area.maximumViewportSize()
        fitting = min(room.height() // self.rows, room.width() // (4 * self.rows))
        return max(min(fitting, super()._type_size), round(theme.FORMULA_TYPE * self.factor))

    @property
    def _room(self) -> object:
        return self.area.maximumViewportSize(), self.desk.outlook.is_presenting

    def _lay_out(self) -> flow.Page:
        """A hall can't scroll, so it is shown fewer numbers where that helps."""
        room, size = self.area.maximumViewportSize(), self._type_size
        for lines in ever_shorter(self.lines) if self.desk.outlook.is_presenting else [self.lines]:
            if (
                page := flow.fitted(lines, room.width(), room.height(), size)
            ).height <= room.height():
                break
        else:
            bar = self.area.verticalScrollBar().sizeHint().width()
            page = flow.fitted(lines, room.width() - bar, 0, size)
        self.setMinimumHeight(ceil(page.height))
        return page


class OneLine(FormulaView):
    """A formula that shrinks to fit. If that isn't enough, the shorter one takes its place."""

    def __init__(self, desk: Desk, size: int) -> None:
        super().__init__(desk, size)
        fix_size(self, height=round(1.55 * size))
        self._choices: Sequence[Formula] = ()
        self._least = SMALLEST

    def say(self, *choices: Formula, least: int) -> None:
        """A choice gives way to the next once its type would be smaller than `least`."""
        self._choices, self._least = choices, least
        self.show_lines(choices)

    def _lay_out(self) -> flow.Page:
        size = self._type_size
        for choice in self._choices:
            # Indices shrink less than the rest, so each size has to be measured.
            sizes, width = range(SMALLEST + 1, size + 1), partial(typeset.width, choice)
            fitting = SMALLEST + bisect(sizes, self.width() - 8.0, key=width)
            is_readable = fitting >= min(round(self._least * self.factor), size)
            if is_readable or choice is self._choices[-1]:
                page = flow.lay_out([choice], inf, fitting)
                drop = 0.72 * self.height() - page.terms[0].baseline
                page.terms = [
                    Placed(term, box.translated(0, drop), baseline + drop, own_size)
                    for term, box, baseline, own_size in page.terms
                ]
                return page
        return flow.Page()
