"""Painting and erasing data points on the decision regions."""

import numpy as np
from PySide6.QtCore import QPointF

from nnviz.data.dataset import Dataset
from nnviz.document import painting
from nnviz.explain.probe import extent
from nnviz.gui.panels.output.points import Regions
from nnviz.gui.state.workspace import Workspace
from nnviz.gui.widgets.card import Choice

FOLLOW, ERASE = -1, -2
SPACING, SPRAY = 7, 0.06
"""In pixels between two dabs, and the scatter of a dab's points."""


class Brush:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._tool = workspace, FOLLOW
        self._last, self._gesture = QPointF(), object()
        self._random = np.random.default_rng(0)
        self.choice = Choice("What a click does", self._choose)
        self.choice.setToolTip("Follow a point through the network, or paint and erase points")

    @property
    def is_active(self) -> bool:
        return self._tool != FOLLOW

    def offer(self, data: Dataset) -> None:
        colors = painting.COLORS[: len(data.classes) + 1]
        if self._tool >= len(data.classes):
            self._tool = FOLLOW
        elif self._tool == FOLLOW and data.name == "painted" and len(data.train) == 2:
            self._tool = 0
        paints = [(index, f"Paint {color}") for index, color in enumerate(colors)]
        self.choice.offer([(FOLLOW, "Follow"), *paints, (ERASE, "Erase")], self._tool)

    def press(self, view: Regions, point: QPointF) -> None:
        self._gesture, self._last = object(), point + QPointF(SPACING, SPACING)
        self.touch(view, point)

    def touch(self, view: Regions, point: QPointF) -> None:
        if not self.is_active or (point - self._last).manhattanLength() < SPACING:
            return
        self._last, place, workspace = point, view.to_data(point), self._workspace
        if self._tool == ERASE:
            workspace.edit("Erase points", painting.erase, place, gesture=self._gesture)
            return
        reach = extent(workspace.project.data)[1] / 1.1
        points = self._random.normal(place, SPRAY, (2, 2))
        points = points[np.abs(points).max(axis=1) < reach]
        if len(points):
            workspace.edit(
                "Paint points", painting.paint, points, self._tool, gesture=self._gesture
            )

    def _choose(self, tool: int) -> None:
        self._tool = tool
        if tool == len(self._workspace.project.data.classes):
            self._workspace.edit("Add a class", painting.add_class)
        self.offer(self._workspace.project.data)
