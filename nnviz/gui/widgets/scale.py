"""The bar that says what the colors of a map stand for."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QRectF
from PySide6.QtGui import QFontMetrics, QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from nnviz.explain.colors import Ramp
from nnviz.explain.numbers import number_text
from nnviz.gui.state.shown import Shown
from nnviz.gui.widgets import heat_maps, theme, typeset
from nnviz.gui.widgets.card import named
from nnviz.gui.widgets.magnification import fix_size, magnification, oversampling

TYPE, THICKNESS, LINE, END, WIDEST = theme.TYPE, 9, 16, 40, 180
STEPS = np.linspace(-1, 1, 65)


class Scale(QWidget):
    """Upright, its labels stand along the bar. Lying down, it has one at each end."""

    def __init__(self, name: str, length: int | None = None) -> None:
        """A scale with a `length` lies down."""
        super().__init__()
        named(self, name, name)
        self.labels: Sequence[str] = ()
        self._length, self._bar, self._shown = length, QImage(), Shown()
        self.setContentsMargins(0, 1, 0, 0 if length else 23)
        fix_size(self, None if length else 44, LINE if length else None)

    def show_colors(self, pixels: NDArray[np.uint8], *labels: str) -> None:
        """Each row of RGBA pixels, like the labels, runs from the lowest value to the highest."""
        self._bar = heat_maps.image(pixels if self._length else pixels.swapaxes(0, 1)[::-1])
        self.labels = labels
        self._shown.differs("ramp")
        self.fit()
        self.update()

    def fit(self) -> None:
        """Make room for the labels. Only in a figure does a long one get all that it needs."""
        widths = list(map(self._width, self.labels))
        if widths and self._length:
            fix_size(self, self._length + widths[0] + max(widths[1], END), LINE)
        elif widths:
            fix_size(self, THICKNESS + max(*widths, END if len(self.labels[0]) > 1 else 0))

    def show_ramp(self, ramp: Ramp, *labels: str) -> None:
        if self._shown.differs("ramp", ramp, labels):
            self.show_colors(heat_maps.signed_colors(STEPS[None], 1, ramp), *labels)
            self._shown.differs("ramp", ramp, labels)

    def show_weights(self, reach: float) -> None:
        size = number_text(reach)
        self.show_ramp(theme.colors.weights, f"−{size}", "0", f"+{size}")

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self.labels:
            return
        with QPainter(self) as painter:
            painter.scale(factor := magnification(self), factor)
            if self._length:
                low, high = self.labels
                bar = QRectF(self._width(low), (LINE - THICKNESS) / 2, self._length, THICKNESS)
                typeset.write(painter, low, QRectF(0, 0, bar.left(), LINE), TYPE)
                typeset.write(painter, high, QRectF(bar.right(), 0, self._width(high), LINE), TYPE)
            else:
                margins = self.contentsMargins()
                height = self.height() / factor - margins.top() - margins.bottom()
                bar = QRectF(0, margins.top(), THICKNESS, height)
                tops = np.linspace(bar.bottom() - LINE + 3, bar.top() - 2, len(self.labels))
                for text, top in zip(self.labels, tops.tolist(), strict=True):
                    box = QRectF(THICKNESS + 3, top, 60, LINE)
                    typeset.write(painter, text, box, TYPE, anchor=0)
            painter.drawImage(bar, self._bar)

    def _width(self, text: str) -> int:
        width = QFontMetrics(theme.font(TYPE)).horizontalAdvance(text) + 9
        return width if oversampling(self) else min(width, WIDEST)
