"""How the network reads a digit: the pixels that count, similar digits, and its worst mistakes."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QImage, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from nnviz.data.dataset import NAMES
from nnviz.document.project import Project
from nnviz.engine.arrays import Matrix
from nnviz.explain.analysis.evidence import nearest, pixel_evidence, worst_mistakes
from nnviz.explain.numbers import number_text, round_up
from nnviz.explain.parts import Neuron
from nnviz.explain.probe import Probe, Reading
from nnviz.gui.state.desk import Desk
from nnviz.gui.state.workspace import Mode
from nnviz.gui.widgets import heat_maps, theme, typeset
from nnviz.gui.widgets.card import label
from nnviz.gui.widgets.layouts import row
from nnviz.gui.widgets.magnification import magnification
from nnviz.gui.widgets.panel import Panel, Place, Side
from nnviz.gui.widgets.scale import Scale
from nnviz.runtime.job import Job

PIXELS, NEAREST, MISTAKES, DISTORTIONS = "Pixels", "Nearest digits", "Worst mistakes", "Distortions"
HINTS = {
    PIXELS: "",
    NEAREST: "Training digits, by their pixels",
    MISTAKES: "{} digits: true → read",
    DISTORTIONS: "What Augment (More…) trains on",
}
CAPTION, GAP = 15, 5


class Tile(NamedTuple):
    image: QImage
    caption: str = ""
    probe: Probe | None = None


class Gallery(QWidget):
    """Square pictures, as large as their number allows."""

    chosen = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.tiles: Sequence[Tile] = ()

    def show_tiles(self, tiles: Sequence[Tile]) -> None:
        self.tiles = tiles
        self.update()

    @property
    def _caption(self) -> float:
        return CAPTION * magnification(self)

    def boxes(self) -> list[QRectF]:
        def side(columns: int) -> float:
            rows = -(-len(self.tiles) // columns)
            return min(self.width() / columns - GAP, self.height() / rows - self._caption)

        columns = max(range(1, len(self.tiles) + 1), key=side, default=1)
        size = side(columns) if self.tiles else 0
        left = (self.width() - columns * (size + GAP) + GAP) / 2
        places = (divmod(index, columns) for index in range(len(self.tiles)))
        return [
            QRectF(left + j * (size + GAP), i * (size + self._caption), size, size)
            for i, j in places
        ]

    def paintEvent(self, event: QPaintEvent) -> None:
        size = round(11 * magnification(self))
        with QPainter(self) as painter:
            for tile, box in zip(self.tiles, self.boxes(), strict=True):
                painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, box.width() < 56)
                painter.drawImage(box, tile.image)
                under = box.adjusted(-GAP, box.height(), GAP, self._caption)
                typeset.write(painter, tile.caption, under, size, theme.colors.ink)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        is_left = event.button() == Qt.MouseButton.LeftButton
        for tile, box in zip(self.tiles, self.boxes(), strict=True):
            if tile.probe and is_left and box.contains(event.position()):
                self.chosen.emit(tile.probe)


class EvidencePanel(Panel):
    name = "Why"
    places = (Place(Mode.TRAIN, Side.BELOW, 6, room=760, presented=False),)
    rest = 0.024

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        workspace = desk.workspace
        self._before = workspace.project
        self._tiles = self.derive()
        self.choice = self.add_choice("What is shown", PIXELS)
        self.gallery, self.hint = Gallery(), label("", "remark", shrinks=True)
        self.gallery.setToolTip(
            "Click a digit to follow it, or a class on the canvas for its pixels"
        )
        self.gallery.chosen.connect(workspace.follow)
        self.scale = Scale("What each pixel adds to the lead of that digit's z", 60)
        self.body.add((self.gallery, 1), row(self.hint, self.scale))
        self.body.setSpacing(2)

    @staticmethod
    def is_wanted(desk: Desk) -> bool:
        return desk.workspace.project.data.classifies_digits

    def refresh(self) -> None:
        workspace = self.workspace
        project, probe, reading = workspace.project, workspace.probe, workspace.reading
        if not project.data.classifies_digits:
            return
        was, self._before = self._before, project
        if project.settings.augment and not was.settings.augment and project.data is was.data:
            self.choice.value = DISTORTIONS  # Switching augmentation on shows what it does.
        if self._tiles.turn_to(kind := self.choice.value):
            self.choice.among({each: each for each in HINTS})
            self.gallery.show_tiles(())
        hint = HINTS[kind].format(NAMES[project.judged_on].capitalize())
        self.hint.setText(hint if probe or kind == MISTAKES else "Draw a digit first")
        self.scale.setVisible(kind == PIXELS and probe is not None)
        running = workspace.player.is_running
        if kind == MISTAKES:
            if self._tiles.is_due(project.network, project.judged_on, patient=running):
                self._compute(partial(_mistakes, project), rest=2 * running)
        elif probe is None or reading is None:
            if self._tiles.is_due():
                self._tiles.stop()
                self.gallery.show_tiles(())
        elif kind == PIXELS:
            classes = self._classes(reading)
            if self._tiles.is_due(reading, classes, patient=running):
                weigh = partial(pixel_evidence, project, probe.x, classes)
                show = partial(self._show_maps, project, classes)
                if project.architecture.reads_pictures:  # It would take most of a frame.
                    self._tiles.start(lambda _: weigh(), show)
                else:
                    self._tiles.stop()
                    show(weigh())
        elif self._tiles.is_due(probe):
            tiles = _nearest if kind == NEAREST else _distortions
            self._compute(partial(tiles, project, probe), rest=0.1)

    def _compute(self, tiles: Callable[[Job], list[Tile]], rest: float) -> None:
        def work(job: Job) -> list[Tile]:
            job.rest(rest)
            return tiles(job)

        self._tiles.start(work, self.gallery.show_tiles)

    def _classes(self, reading: Reading) -> tuple[int, int]:
        """The answer, and the class that is pointed at or else the runner-up."""
        best, other, *_ = np.argsort(-reading.output).tolist()
        lit, depth = self.workspace.lit, self.workspace.project.architecture.depth
        if isinstance(lit, Neuron) and lit.layer == depth and lit.index - 1 != best:
            other = lit.index - 1
        return best, other

    def _show_maps(self, project: Project, classes: tuple[int, int], maps: Matrix) -> None:
        data = project.data
        reach = round_up(0.5 * float(np.abs(maps).max()))
        size = number_text(reach)
        self.scale.show_ramp(theme.colors.weights, f"against, −{size}", f"+{size}, for")
        colors = heat_maps.signed_colors(maps.reshape(2, *data.input.image_shape), reach)
        captions = (f"as {data.classes[i]}" for i in classes)
        self.gallery.show_tiles(list(map(Tile, map(heat_maps.image, colors), captions)))


def _tile(project: Project, probe: Probe, caption: str) -> Tile:
    return Tile(heat_maps.image(project.data.input.image(probe.x)), caption, probe)


def _nearest(project: Project, probe: Probe, job: Job) -> list[Tile]:
    data = project.data
    rows = nearest(data.train, probe.x, 10, job.breathe).tolist()
    return [_tile(project, Probe.of(data, "train", i), data.classes[data.train.y[i]]) for i in rows]


def _mistakes(project: Project, job: Job) -> list[Tile]:
    data, names = project.data, project.data.classes
    origin, y = project.judged_on, data.splits[project.judged_on].y
    return [
        _tile(project, Probe.of(data, origin, int(i)), f"{names[y[i]]} → {names[answer]}")
        for i, answer in zip(*worst_mistakes(project, 12, job.breathe), strict=True)
    ]


def _distortions(project: Project, probe: Probe, job: Job) -> list[Tile]:
    distort = project.data.input.augmentations[True]
    rows = distort(probe.x.repeat(10, axis=0), np.random.default_rng(0))
    return [_tile(project, replace(probe, x=x[None]), "") for x in rows]
