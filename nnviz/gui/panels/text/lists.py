"""The two lists of the Write panel: the likeliest next characters, and the samples."""

from collections.abc import Sequence

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QTextOption
from PySide6.QtWidgets import QWidget

from nnviz.explain.analysis.writing import Chance, Mark, Sample
from nnviz.explain.numbers import percent_text
from nnviz.gui.widgets import theme, typeset
from nnviz.gui.widgets.magnification import magnification

HEADING, LINE, LETTER, NUMBER = 18, 19, 27, 38


class _List(QWidget):
    """A heading, and as many lines as fit."""

    picked = Signal(str)
    """The text of the line that was clicked."""

    def __init__(self, name: str, tip: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setToolTip(tip)
        self.heading = ""

    def lines(self, count: int) -> list[QRectF]:
        factor = magnification(self)
        count = min(count, int((self.height() / factor - HEADING) // LINE))
        return [QRectF(0, HEADING + i * LINE, self.width() / factor, LINE) for i in range(count)]

    def _texts(self) -> list[str]:
        raise NotImplementedError

    def _paint(self, painter: QPainter) -> None:
        raise NotImplementedError

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.scale(factor := magnification(self), factor)
            box = QRectF(0, 0, self.width() / factor, HEADING - 2)
            typeset.write(painter, self.heading, box, theme.TYPE, anchor=0)
            self._paint(painter)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        texts, point = self._texts(), event.position() / magnification(self)
        for text, box in zip(texts, self.lines(len(texts)), strict=False):
            if box.contains(point) and event.button() == Qt.MouseButton.LeftButton:
                self.picked.emit(text)


class ChanceList(_List):
    def __init__(self) -> None:
        super().__init__("The likeliest next characters", "Click a character to add it")
        self.chances: Sequence[Chance] = ()

    def show_chances(self, heading: str, chances: Sequence[Chance]) -> None:
        self.heading, self.chances = heading, chances
        likeliest = (f"{each.symbol} {percent_text(each.probability)}" for each in chances[:5])
        self.setAccessibleDescription(", ".join(likeliest))
        self.update()

    def _texts(self) -> list[str]:
        return [each.character for each in self.chances]

    def _paint(self, painter: QPainter) -> None:
        colors = theme.colors
        for each, line in zip(self.chances, self.lines(len(self.chances)), strict=False):
            is_word, is_first = len(each.symbol) > 1, each is self.chances[0]
            letter = QRectF(-2, line.y(), LETTER + 4, LINE)
            size = theme.TYPE if is_word else 14
            typeset.write(painter, each.symbol, letter, size, colors.ink, bold=is_first)
            track = line.adjusted(LETTER + 3, 5, -NUMBER, -5)
            painter.fillRect(track, theme.faded(colors.excited, 0.12))
            bar = QRectF(track.x(), track.y(), each.probability * track.width(), track.height())
            painter.fillRect(bar, theme.solid(colors.excited))
            if each.with_all_heads != each.probability:
                x = track.x() + each.with_all_heads * track.width()
                painter.fillRect(QRectF(x - 1, line.y() + 2, 2, LINE - 4), colors.refusal)
            typeset.write(painter, percent_text(each.probability), line, theme.TYPE, anchor=1)


class SampleList(_List):
    def __init__(self) -> None:
        tip = "The random seed stays the same. “copy” marks a line that is in the training data."
        super().__init__("Samples", tip)
        self.samples: Sequence[Sample] = ()
        self._is_prose = False

    def show_samples(self, heading: str, samples: Sequence[Sample], is_prose: bool) -> None:
        self.heading, self.samples, self._is_prose = heading, samples, is_prose
        self.setAccessibleDescription(", ".join(each.text for each in samples))
        self.update()

    def _texts(self) -> list[str]:
        return [] if self._is_prose else [each.text for each in self.samples]

    def _paint(self, painter: QPainter) -> None:
        colors, lines = theme.colors, self.lines(1000)
        if self._is_prose and lines and self.samples:
            option = QTextOption()
            option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
            painter.setFont(theme.font(theme.TYPE))
            painter.setPen(theme.solid(colors.ink))
            box = lines[0].united(lines[-1])
            pitch = painter.fontMetrics().lineSpacing()
            box.setHeight(box.height() // pitch * pitch)
            painter.setClipRect(box)
            painter.drawText(box, self.samples[0].text.replace("\n", "↵"), option)
            return
        tints = {Mark.COPY: colors.muted, Mark.RIGHT: colors.backward, Mark.WRONG: colors.refusal}
        for sample, line in zip(self.samples, lines, strict=False):
            if sample.mark:
                typeset.write(painter, sample.mark.value, line, theme.TYPE, tints[sample.mark], 1)
                line.setWidth(line.width() - typeset.line_width(sample.mark.value, theme.TYPE) - 2)
            color = colors.muted if sample.mark is Mark.COPY or not sample.text else colors.ink
            typeset.write(painter, sample.text or "(nothing)", line, 13, color, 0)
