"""The accuracy, the RMSE or a text's loss, beside that of ignoring the inputs."""

from math import isfinite

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QSizePolicy

from nnviz.data.dataset import NAMES, Dataset
from nnviz.data.inputs import Text
from nnviz.document.baselines import baseline_answer, beats_baseline, mean_recalls
from nnviz.document.evaluation import Score
from nnviz.explain.analysis.listings import Listing
from nnviz.explain.numbers import number_text, target_text
from nnviz.gui.state.desk import Desk
from nnviz.gui.state.workspace import Mode
from nnviz.gui.widgets import theme, typeset
from nnviz.gui.widgets.card import Choice, label, named, paragraph
from nnviz.gui.widgets.layouts import row
from nnviz.gui.widgets.magnification import fix_size
from nnviz.gui.widgets.panel import Panel, Place, Side
from nnviz.gui.widgets.plots import Surface

NO_DATA = "This network came without data. Open a table or a folder of pictures to score it."
LINE = 20
LOSS = "loss per character"


class Bars(Surface):
    """The network's figure, and below it the baseline's."""

    def __init__(self) -> None:
        super().__init__()
        self.rows: list[tuple[str, float, str]] = []
        """A name, a share of the whole length, and the figure."""
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        fix_size(self, height=2 * LINE)

    def drawForeground(self, painter: QPainter, rect: QRectF) -> None:
        if not self.rows:
            return
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        colors, width = theme.colors, self.width()
        left = min(max(typeset.line_width(name, theme.TYPE) for name, _, _ in self.rows), width / 2)
        right = max(48, *(typeset.line_width(figure, theme.TYPE) for _, _, figure in self.rows))
        for index, (name, share, figure) in enumerate(self.rows):
            top, ink = index * LINE, colors.muted if index else colors.ink
            typeset.write(painter, name, QRectF(0, top, left, LINE), theme.TYPE, ink, 0)
            typeset.write(
                painter, figure, QRectF(width - right, top, right, LINE), theme.TYPE, ink, 1
            )
            bar = QRectF(left + 8, top + 6, width - left - right - 12, LINE - 12)
            theme.draw_box(painter, bar, 4, colors.page)
            bar.setWidth(share * bar.width())
            theme.draw_box(painter, bar, 4, colors.faint if index else colors.positive)


class ScorePanel(Panel):
    name = "Score"
    places = (Place(Mode.RESULTS, Side.LEFT, 0),)
    rest = 0.1

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self.points = Choice("The points that are judged", desk.results.judge)
        self.figure, self.about = label("", "answer"), paragraph(2)
        self.about.setAlignment(Qt.AlignmentFlag.AlignVCenter)
        tip = "The baseline ignores the inputs. A network that has learned something beats it."
        self.bars, self.verdict = named(Bars(), "The network and the baseline", tip), paragraph(2)
        self.header.addWidget(self.points)
        self.body.add(row(self.figure, (self.about, 1)), self.bars, self.verdict, None)
        self.body.setSpacing(2)
        self.body.setContentsMargins(13, 7, 13, 8)

    def refresh(self) -> None:
        results, data = self.desk.results, self.workspace.project.data
        score, origins = results.score, results.origins
        if self.shown.differs("points", origins, results.origin, data):
            options = [(each, f"{NAMES[each].capitalize()} {data.noun}s") for each in origins]
            self.points.offer(options, results.origin)
            self.points.setVisible(len(origins) > 1 and not data.is_stand_in)
        is_balanced = self.workspace.project.settings.balance
        if not self.shown.differs("score", results.subject, is_balanced):
            return
        self.bars.rows = _bars(score) if score else []
        self.bars.viewport().update()
        self.figure.setText(_text(_figures(score)[0], data) if score else "–")
        about = filter(None, [_measure(data), results.threshold_text, "on", results.points_text])
        self.about.setText("" if data.is_stand_in else " ".join(about))
        self.verdict.setText(
            _verdict(score, is_balanced) if score else NO_DATA if data.is_stand_in else "Measuring…"
        )

    def listing(self) -> Listing | None:
        results = self.desk.results
        if not (score := results.score):
            return None
        figures = zip(("network", _baseline(score.data)), _figures(score), strict=True)
        rows = [(name, results.origin, score.points, figure) for name, figure in figures]
        return Listing(["answers", "set", "points", _measure(score.data)], rows)


def _measure(data: Dataset) -> str:
    """Many characters can follow in a text, so its accuracy says little, unless it has answers."""
    if isinstance(data.input, Text):
        return "whole answers right" if data.input.has_answers else LOSS
    return "accuracy" if data.classes else "RMSE"


def _is_share(data: Dataset) -> bool:
    return data.has_accuracy and _measure(data) != LOSS


def _figures(score: Score) -> tuple[float, float]:
    """The network's and the baseline's."""
    if _measure(score.data) == LOSS and score.baseline_loss is not None:
        return score.loss, score.baseline_loss
    return score.quality, score.baseline


def _text(figure: float, data: Dataset) -> str:
    if _measure(data) == LOSS:
        return number_text(figure, 3)
    return f"{figure:.1%}" if _is_share(data) else target_text(figure, data)


def _baseline(data: Dataset) -> str:
    if _measure(data) == LOSS:
        return "Counting letters"
    return f"Always {baseline_answer(data)}" if _is_share(data) else "Always the mean"


def _bars(score: Score) -> list[tuple[str, float, str]]:
    data, figures = score.data, _figures(score)
    whole = 1 if _is_share(data) else max(filter(isfinite, figures), default=0) or 1
    return [
        (name, figure / whole if isfinite(figure) else 1, _text(figure, data))
        for name, figure in zip(("This network", _baseline(data)), figures, strict=True)
    ]


def _verdict(score: Score, is_balanced: bool) -> str:
    if score.baseline_rmse == 0:
        return "These points all have the same target, so the baseline makes no error."
    if _measure(score.data) == LOSS:
        own, other = _figures(score)
        detail = f"It gets {score.accuracy:.1%} of the next characters right."
    elif score.accuracy is None:
        own, other = _figures(score)
        detail = "RMSE is a typical error: smaller is better."
    elif is_balanced:
        recall, chance = mean_recalls(score)
        own, other = 1 - recall + 1e-9, 1 - chance
        detail = f"Its mean recall is {recall:.0%} against {chance:.0%}."
    else:
        own, other = (round((1 - each) * score.points) for each in _figures(score))
        detail = f"Mistakes: network {own:,}, baseline {other:,}."
    how = "beats" if beats_baseline(score, is_balanced) else "hardly beats"
    return f"It {how if own < other else 'does not beat'} this baseline.\n{detail}"
