"""An autoencoder's pictures, each beside what the network makes of it."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QImage, QPainter

from nnviz.document.project import Project
from nnviz.explain.probe import Probe, predict
from nnviz.gui.widgets import heat_maps, theme
from nnviz.gui.widgets.plots import Surface

PAIRS, GAP = 8, 10


class Reconstructions(Surface):
    """The first pair is that of the followed picture."""

    hint = "Each picture, and its reconstruction"

    def __init__(self, project: Project) -> None:
        super().__init__()
        origin, count = project.judged_on, len(project.data.splits[project.judged_on])
        self._others = [Probe.of(project.data, origin, i % count) for i in range(1, PAIRS)]
        self._project, self._probes = project, list[Probe]()
        self.pairs: list[QImage] = []

    def draw(self, project: Project, hurried: bool) -> None:
        self._project = project

    def mark(self, probe: Probe | None) -> None:
        image = self._project.data.input.image
        self._probes = [probe or Probe(0 * self._others[0].x, "drawing"), *self._others]
        x = np.vstack([each.x for each in self._probes])
        both = zip(x, predict(self._project, x).clip(0, 1), strict=True)
        self.pairs = [heat_maps.image(np.hstack([image(own), image(f)])) for own, f in both]
        self.viewport().update()

    def probe_at(self, position: QPointF) -> Probe | None:
        pairs = zip(self._probes, self.boxes(), strict=False)
        return next((probe for probe, box in pairs if box.contains(position)), None)

    def boxes(self) -> list[QRectF]:
        rows, columns = self._project.data.input.shape[:2]
        ratio = 2 * columns / rows

        def height(across: int) -> float:
            return min(
                (self.width() / across - GAP) / ratio, self.height() * across / PAIRS - GAP / 2
            )

        across = max((1, 2, 4), key=height)
        size = height(across) * ratio, height(across)
        left = (self.width() - across * (size[0] + GAP) + GAP) / 2
        places = (divmod(index, across) for index in range(PAIRS))
        return [
            QRectF(left + j * (size[0] + GAP), 2 + i * (size[1] + GAP / 2), *size)
            for i, j in places
        ]

    def drawForeground(self, painter: QPainter, rect: QRectF) -> None:
        boxes = self.boxes()
        for image, box in zip(self.pairs, boxes, strict=False):
            painter.drawImage(box, image)
        painter.setPen(theme.pen(theme.colors.path, 2))
        painter.drawRect(boxes[0])
