"""The Space tab for text: each character stands at the place of its vector."""

from typing import cast

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from nnviz.data.inputs import Text
from nnviz.explain.analysis.embeddings import GROUPS, EmbeddingPlane, group_of
from nnviz.explain.analysis.listings import Listing
from nnviz.gui.state.desk import Desk
from nnviz.gui.state.workspace import Mode
from nnviz.gui.widgets import theme, typeset
from nnviz.gui.widgets.card import named, paragraph
from nnviz.gui.widgets.panel import Panel, Place, Side
from nnviz.gui.widgets.plots import Surface

REACH, LEGEND = 14, 24


class Letters(Surface):
    def __init__(self) -> None:
        super().__init__()
        self.text: Text | None = None
        self.plane: EmbeddingPlane | None = None
        self.pointer: QPointF | None = None

    @property
    def square(self) -> QRectF:
        side = min(self.width(), self.height() - LEGEND) - 2
        return QRectF((self.width() - side) / 2, 1, side, side)

    @property
    def spots(self) -> list[QPointF]:
        box, places = self.square, self.plane.places.tolist() if self.plane else []
        return [box.bottomLeft() + QPointF(x, -y) * box.width() for x, y in places]

    @property
    def token(self) -> int | None:
        """The one under the pointer."""
        if self.pointer is None or not self.plane:
            return None
        distances = [(spot - self.pointer).manhattanLength() for spot in self.spots]
        return int(np.argmin(distances)) if min(distances) < REACH else None

    def drawForeground(self, painter: QPainter, rect: QRectF) -> None:
        if not (self.text and self.plane):
            return
        box, spots, colors = self.square, self.spots, theme.colors
        inks = theme.class_color(0), theme.class_color(1), theme.class_color(2), colors.muted
        groups = [group_of(each) for each in self.text.alphabet]
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        theme.draw_box(painter, box, 8, colors.page)
        if (token := self.token) is not None:
            painter.setPen(theme.pen(colors.faint, 1.4))
            for other in self.plane.nearest(token):
                painter.drawLine(spots[token], spots[other])
        size = 19 if len(spots) <= 40 else 14
        for spot, symbol, group in zip(spots, self.text.symbols, groups, strict=True):
            place = QRectF(spot.x() - 20, spot.y() - 15, 40, 30)
            typeset.write(painter, symbol, place, size, inks[group], bold=not group)
        present = sorted(set(groups))
        for i, group in enumerate(present):
            width = min(box.width() / len(present), 110)
            left = box.center().x() + (i - len(present) / 2) * width
            name = GROUPS[group] if 0 in present else GROUPS[group].removeprefix("other ")
            typeset.write(
                painter, name, QRectF(left, box.bottom() + 4, width, 18), theme.TYPE, inks[group]
            )


class EmbeddingsPanel(Panel):
    name = "Embeddings"
    places = (Place(Mode.SPACE, Side.RIGHT),)

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self.letters, self.about = named(Letters(), "The characters' vectors", ""), paragraph(3)
        self.letters.pointed.connect(self._point)
        self.body.add((self.letters, 1), self.about)

    @staticmethod
    def is_wanted(desk: Desk) -> bool:
        return desk.workspace.project.data.input.is_text

    def refresh(self) -> None:
        project, letters = self.workspace.project, self.letters
        if self.is_wanted(self.desk) and self.shown.differs("weights", project.network):
            letters.text = cast(Text, project.data.input)
            letters.plane = EmbeddingPlane.of(project.network.weights[0], letters.plane)
            self._point(letters.pointer)

    def listing(self) -> Listing | None:
        text, plane = self.letters.text, self.letters.plane
        if not (text and plane):
            return None
        rows = zip(text.symbols, *plane.points.T.tolist(), strict=True)
        return Listing(["character", "across", "up"], rows)

    def _point(self, pointer: QPointF | None) -> None:
        letters = self.letters
        letters.pointer = pointer
        letters.viewport().update()
        if not (letters.text and letters.plane):
            return
        width, symbols = letters.plane.W.shape[1], letters.text.symbols
        how = f"shrunk to 2 by PCA, which keeps {letters.plane.kept:.0%} of the variance"
        text = f"Each character's vector of {width} numbers, {how}."
        text = text if width > 2 else "Each character stands exactly at its vector."
        hint = "Training moves similar characters close together."
        if (token := letters.token) is not None:
            nearest = "  ".join(symbols[each] for each in letters.plane.nearest(token))
            hint = f"The nearest vectors to  {symbols[token]}  are  {nearest}"
        self.about.setText(f"{text}\n{hint}")
