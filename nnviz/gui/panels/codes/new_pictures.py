"""Pictures that nobody drew: random codes, decoded."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QImage, QPainter

from nnviz.engine.budget import is_slow
from nnviz.explain.analysis.codes import Pixels, makes_pictures, new_pictures
from nnviz.gui.state.desk import Desk
from nnviz.gui.state.workspace import Mode
from nnviz.gui.widgets import heat_maps
from nnviz.gui.widgets.card import button
from nnviz.gui.widgets.panel import Panel, Place, Side
from nnviz.gui.widgets.plots import Surface

MOST, GAP = 60, 4


class PictureGrid(Surface):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Pictures decoded from random codes")
        self.images: list[QImage] = []

    def show_pictures(self, pictures: list[Pixels]) -> None:
        self.images = [heat_maps.image(each) for each in pictures]
        self.viewport().update()

    def boxes(self) -> list[QRectF]:
        """Whole rows, as many as there are pictures for."""
        ratio, rows = self.images[0].width() / self.images[0].height(), 1
        width, height = self.width() + GAP, self.height() + GAP
        while (rows + 1) * int(width * (rows + 1) / height / ratio) <= MOST and rows < MOST:
            rows += 1
        columns = min(max(round(width * rows / height / ratio), 1), MOST // rows)
        down = min(height / rows, width / columns / ratio)
        across = down * ratio
        left, top = (width - columns * across) / 2, (height - rows * down) / 2
        return [
            QRectF(left + j * across, top + i * down, across - GAP, down - GAP)
            for i in range(rows)
            for j in range(columns)
        ]

    def drawForeground(self, painter: QPainter, rect: QRectF) -> None:
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        for image, box in zip(self.images, self.boxes() if self.images else (), strict=False):
            painter.drawImage(box.toRect(), image)


class NewPicturesPanel(Panel):
    name = "New digits"
    places = (Place(Mode.TRAIN, Side.BELOW, fills=True),)

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self.grid, self._made, self._seed = PictureGrid(), self.derive(), 0
        self.others = button("New codes", self._draw_others, "Pick other random codes", "small")
        self.header.addWidget(self.others)
        self.remark.setText("Decoded from random codes, which stay the same during training")
        self.body.addWidget(self.grid, 1)

    @staticmethod
    def is_wanted(desk: Desk) -> bool:
        return makes_pictures(desk.workspace.project)

    def refresh(self) -> None:
        project, seed = self.workspace.project, self._seed
        if not makes_pictures(project):
            return
        self.title.setText(self.name if project.data.noun == "digit" else "New pictures")
        if self._made.turn_to(project.data):
            self.grid.show_pictures([])
        if self._made.is_due(project.network, seed, patient=self.workspace.player.is_running):
            slow = is_slow(project.architecture, MOST)
            self._made.get(lambda: new_pictures(project, MOST, seed), self.grid.show_pictures, slow)

    def _draw_others(self) -> None:
        self._seed += 1
        self.desk.tutor.notice("new_codes")
        self.refresh()
