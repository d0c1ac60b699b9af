"""The loss on the training and the test points, over the epochs."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF

from nnviz.document.evaluation import SAMPLE
from nnviz.document.history import History
from nnviz.engine.arrays import Matrix
from nnviz.explain.figures import loss_text
from nnviz.explain.terms import words
from nnviz.gui import theme
from nnviz.gui.card import Card
from nnviz.gui.plots import Caption, Plot, curve
from nnviz.gui.workspace import Workspace


class LossPanel(Card):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "Loss")
        self.plot = Plot()
        self.plot.left.setGrid(130)
        self.plot.bottom.name("epoch")
        self.train, self.test = self.plot.add(curve(theme.INK)), self.plot.add(curve(theme.TEST))
        self.marks = self.plot.add(
            pg.PlotCurveItem(pen=pg.mkPen(theme.MUTED, dash=(3, 4)), connect="pairs")
        )
        self.hint = self.plot.place(Caption(0, 0, 16, theme.MUTED))
        self.hint.saying((words("Press Space to train"),))
        self._legend = [
            self.plot.place(Caption(0, 0, 15, color, anchor=1).saying((words(f"— {name}"),)))
            for name, color in (("train", theme.INK), ("test", theme.TEST))
        ]
        self.remark.setToolTip(f"≈ marks a loss that was measured on {SAMPLE:,} of the points")
        self.body.addWidget(self.plot, 1)
        self.plot.pointed.connect(self._name_mark)
        self.plot.resized.connect(self.refresh_if_visible)

    def refresh(self) -> None:
        scores, history = self.workspace.scores, self.workspace.project.history
        typed = self.workspace.project.data.is_typed
        for item in (self.test, *self._legend):
            item.setVisible(not typed)
        if scores:
            about = "≈ " if scores.sampled else ""
            train, test = loss_text(scores.train.loss), loss_text(scores.test.loss)
            self.remark.setText(train if typed else f"train {about}{train} · test {about}{test}")
        if self.shown.differs("size", self.plot.size()):
            self.hint.setPos(self.plot.width() / 2 + 14, self.plot.height() / 2 - 8)
            for line, caption in enumerate(self._legend):
                caption.setPos(self.plot.width() - 14, 24 + 16 * line)
        if self.shown.differs("curves", history, self.plot.size()):
            self._draw(history)

    def _draw(self, history: History) -> None:
        points = history.points
        self.hint.setVisible(len(points) < 2)
        for item, column in ((self.train, 1), (self.test, 2)):
            item.setData(*decimated(points[:, 0], points[:, column], self.plot.width() // 3))
        epochs = float(points[:, 0].max(initial=0)) or 1
        top = float(points[:, 1:].max(initial=0)) or 1
        marked = np.array([mark.epoch for mark in history.marks], float)
        self.marks.setData(marked.repeat(2), np.tile([0, 1.05 * top], len(marked)), connect="pairs")
        self.plot.show_range((0, 1.01 * marked.max(initial=epochs)), (-0.012 * top, 1.05 * top))

    def _name_mark(self, at: QPointF | None) -> None:
        marks = self.workspace.project.history.marks
        near = [
            m.label for m in marks if at and abs(self.plot.to_widget(m.epoch, 0).x() - at.x()) < 6
        ]
        self.readout.say((words(near[-1]),) if near else ())
        self.remark.setVisible(not near)


def decimated(x: Matrix, y: Matrix, bins: int) -> tuple[Matrix, Matrix]:
    """Keep both ends, and the lowest and the highest point of each bin, so that spikes stay."""
    size = -(-len(x) // max(bins, 1))
    if size <= 2:
        return x, y
    blocks = np.pad(y, (0, -len(y) % size), mode="edge").reshape(-1, size)
    starts = np.arange(len(blocks)) * size
    kept = np.unique(
        [*starts + blocks.argmin(axis=1), *starts + blocks.argmax(axis=1), 0, len(y) - 1]
    )
    return x[kept], y[kept]
