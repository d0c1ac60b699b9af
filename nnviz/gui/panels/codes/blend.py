"""The followed picture turns into another, along the straight line between their codes."""

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QImage, QPainter
from PySide6.QtWidgets import QSlider

from nnviz.engine.budget import is_slow
from nnviz.explain.analysis.codes import Pixels, blended, makes_pictures
from nnviz.explain.probe import Probe
from nnviz.gui.state.desk import Desk
from nnviz.gui.state.workspace import Mode
from nnviz.gui.widgets import heat_maps, theme, typeset
from nnviz.gui.widgets.card import button, named
from nnviz.gui.widgets.panel import Panel, Place, Side
from nnviz.gui.widgets.plots import Surface

STEPS, FILM, GAP = 36, 7, 3
"""Of the slider; the pictures in the row above it; and the pixels between those."""


class BlendFigure(Surface):
    """The blend, large, between the two pictures as they are. Below it, the whole way."""

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("One picture blended into another")
        self.ends: list[QImage] = []
        self.way: list[QImage] = []
        self.step = STEPS // 2

    def show_blend(self, ends: list[Pixels], way: list[Pixels]) -> None:
        self.ends, self.way = ([heat_maps.image(each) for each in part] for part in (ends, way))
        self.viewport().update()

    def show_step(self, step: int) -> None:
        self.step = step
        self.viewport().update()

    def drawForeground(self, painter: QPainter, rect: QRectF) -> None:
        width, height = self.width(), self.height()
        if not self.way:
            box = QRectF(0, 0, width, height)
            typeset.write(painter, "Draw or choose a picture to blend", box, 13, theme.colors.muted)
            return
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        small = min((width + GAP) / FILM - GAP, height / 4)
        room = height - small - 8
        large, middle = min(room, 0.54 * width), room / 2
        end = min(0.19 * width, large / 2)
        _draw(painter, self.way[self.step], width / 2, middle, large)
        sides = zip(self.ends, ("from", "to"), (end / 2, width - end / 2), strict=True)
        for image, name, x in sides:
            _draw(painter, image, x, middle, end)
            box = QRectF(x - end / 2, middle + end / 2 + 2, end, 16)
            typeset.write(painter, name, box, theme.TYPE, theme.colors.muted)
        places = np.linspace(small / 2, width - small / 2, FILM).tolist()
        for image, x in zip(self.way[:: STEPS // (FILM - 1)], places, strict=True):
            _draw(painter, image, x, height - small / 2, small)


def _draw(painter: QPainter, image: QImage, x: float, y: float, side: float) -> None:
    size = image.size().toSizeF().scaled(side, side, Qt.AspectRatioMode.KeepAspectRatio)
    box = QRectF(x - size.width() / 2, y - size.height() / 2, size.width(), size.height())
    painter.drawImage(box.toRect(), image)


class BlendPanel(Panel):
    name = "Blend"
    places = (Place(Mode.SPACE, Side.BELOW),)

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self.figure, self._way, self._other = BlendFigure(), self.derive(), 0
        self.another = button("Another", self._take_another, "Blend into another picture", "small")
        self.header.addWidget(self.another)
        tip = "Move along the straight line between the two codes"
        self.slider = named(
            QSlider(Qt.Orientation.Horizontal), "From one picture to the other", tip
        )
        self.slider.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.slider.setRange(0, STEPS)
        self.slider.setValue(self.figure.step)
        self.slider.valueChanged.connect(self._slide)
        self.body.add((self.figure, 1), self.slider)

    @staticmethod
    def is_wanted(desk: Desk) -> bool:
        return makes_pictures(desk.workspace.project)

    def refresh(self) -> None:
        project, probe = self.workspace.project, self.workspace.probe
        if not makes_pictures(project):
            return
        data, figure = project.data, self.figure
        self.slider.setEnabled(probe is not None)
        self.remark.setText(f"{figure.step / STEPS:.0%} of the way" if probe else "")
        if self._way.turn_to(data, probe is None):
            figure.show_blend([], [])
        running = self.workspace.player.is_running
        if probe and self._way.is_due(project.network, probe, self._other, patient=running):
            x = np.vstack([probe.x, Probe.of(data, "train", self._other % len(data.train)).x])
            self._way.get(
                lambda: blended(project, x, STEPS + 1),
                lambda way: figure.show_blend([data.input.image(each) for each in x], way),
                is_slow(project.architecture, STEPS),
            )

    def _slide(self, step: int) -> None:
        self.figure.show_step(step)
        self.desk.tutor.notice("blend")
        self.refresh()

    def _take_another(self) -> None:
        self._other += 1
        self.refresh()
