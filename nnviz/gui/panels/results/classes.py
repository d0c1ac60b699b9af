"""The precision, the recall and the F1 score of each class."""

from itertools import accumulate
from math import ceil

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from nnviz.document.evaluation import Score
from nnviz.explain.analysis.listings import Listing
from nnviz.gui.state.desk import Desk
from nnviz.gui.state.workspace import Mode
from nnviz.gui.widgets import theme, typeset
from nnviz.gui.widgets.card import named
from nnviz.gui.widgets.layouts import scrolling
from nnviz.gui.widgets.magnification import magnification
from nnviz.gui.widgets.panel import Panel, Place, Side

COLUMNS = {
    "Precision": "how often it is right",
    "Recall": "how many it finds",
    "F1": "a blend of both",
}
TIP = (
    "Precision: of the points that the network gives this class, the share that belong to it.\n"
    "Recall: of the points that belong to this class, the share that the network finds.\n"
    "F1 is high only if both are. A dash means that there are no such points."
)
HEAD, LINE, ROOMY, NARROWEST = 51, 16, 28, 72
Figures = tuple[float | None, ...]


class ClassTable(QWidget):
    """A name that is too long for its column takes more lines."""

    def __init__(self) -> None:
        super().__init__()
        self.classes: tuple[str, ...] = ()
        self.figures: list[Figures] = []
        self._names, self._lines = 0.0, list[int]()

    def name_classes(self, classes: tuple[str, ...]) -> None:
        self.classes, factor = classes, magnification(self)
        widths, room = (
            [typeset.line_width(name, theme.TYPE) for name in classes],
            self.width() / factor,
        )
        self._names = max(min(max(widths, default=0), room - 3 * NARROWEST - 12), 40)
        self._lines = [1 if w <= self._names else ceil(w / self._names + 0.4) for w in widths]
        self.setMinimumHeight(round(factor * (HEAD + LINE * sum(self._lines))))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.name_classes(self.classes)

    def paintEvent(self, event: QPaintEvent) -> None:
        factor, colors = magnification(self), theme.colors
        left, count = self._names + 12, max(len(self.classes), 1)
        step = (self.width() / factor - left) / len(COLUMNS)
        spare = min((self.height() / factor - HEAD - LINE * sum(self._lines)) / count, ROOMY - LINE)
        heights = [LINE * lines + spare for lines in self._lines]
        tops = accumulate(heights, initial=HEAD)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.scale(factor, factor)
            for i, (title, meaning) in enumerate(COLUMNS.items()):
                box = QRectF(left + i * step, 0, step - 6, LINE)
                typeset.write(painter, title, box, theme.TYPE, colors.ink, 0, bold=True)
                room = (NARROWEST - 4, 2 * LINE) if step < 150 else (step, LINE)
                box = QRectF(box.left(), LINE, *room)
                typeset.write_lines(painter, meaning, box, theme.TYPE, colors.muted, 0)
            rows = zip(self.classes, self.figures, tops, heights, strict=False)
            for name, figures, top, height in rows:
                if event.rect().top() - factor * height <= factor * top <= event.rect().bottom():
                    box = QRectF(0, top, self._names, height)
                    typeset.write_lines(painter, name, box, theme.TYPE, colors.ink, 0)
                    for i, figure in enumerate(figures):
                        _draw_share(painter, figure, QRectF(left + i * step, top, step - 6, height))


class ClassesPanel(Panel):
    name = "Classes"
    places = (
        Place(Mode.RESULTS, Side.LEFT, 0, suits=lambda data: len(data.classes) == 2),
        Place(Mode.RESULTS, Side.BELOW, suits=lambda data: len(data.classes) > 2),
    )
    rest = 0.1

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self.table = named(ClassTable(), "The figures of each class", TIP)
        self._area = scrolling(self.table, self.name)
        self.body.add((self._area, 1))
        self.body.setSpacing(2)
        self.body.setContentsMargins(13, 7, 9, 6)

    @staticmethod
    def is_wanted(desk: Desk) -> bool:
        data = desk.workspace.project.data
        return bool(data.classes) and not data.is_stand_in

    def refresh(self) -> None:
        results, classes = self.desk.results, self.workspace.project.data.classes
        if self.shown.differs("classes", classes, self.factor, self.table.width()):
            self.table.name_classes(classes)
            whole = self.table.minimumHeight() + round(8 * self.factor)
            self._area.setMinimumHeight(whole if len(classes) == 2 else 0)
        if self.shown.differs("score", results.subject):
            score = results.score
            self.table.figures = _figures(score) if score else []
            self.table.update()
        self.remark.setText(results.threshold_text or results.points_text)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.refresh_if_visible()

    def listing(self) -> Listing:
        score = self.desk.results.score
        pairs = zip(score.classes, _figures(score), strict=True) if score else ()
        rows = [(each.name, each.points, *figures) for each, figures in pairs]
        return Listing(["class", "points", "precision", "recall", "F1"], rows)


def _figures(score: Score) -> list[Figures]:
    """None where there is nothing to count."""
    return [
        (
            each.precision if given else None,
            each.recall if each.points else None,
            each.f1 if given or each.points else None,
        )
        for each, given in zip(score.classes, score.confusion.sum(axis=0), strict=True)
    ]


def _draw_share(painter: QPainter, share: float | None, box: QRectF) -> None:
    bar = box.adjusted(0, margin := max(box.height() - 20, 2) / 2, 0, -margin)
    theme.draw_box(painter, bar, 3, theme.colors.page)
    bar.setWidth(bar.width() * (share or 0))
    theme.draw_box(painter, bar, 3, theme.faded(theme.colors.positive, 0.3))
    text = "–" if share is None else f"{share:.1%}"
    typeset.write(painter, text, box.adjusted(5, 0, 0, 0), theme.TYPE, theme.colors.ink, 0)
