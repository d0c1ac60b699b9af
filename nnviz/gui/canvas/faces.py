"""What each neuron shows of itself: a map over two inputs, a curve over one, or its weights."""

from functools import cache, cached_property
from math import isqrt

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QPointF
from PySide6.QtGui import QImage, QPolygonF

from nnviz.data.dataset import Dataset
from nnviz.engine.arrays import Matrix
from nnviz.explain.diagram.geometry import Column, Diagram
from nnviz.explain.numbers import strengths
from nnviz.explain.probe import affordable_points, grid, is_plottable, respond
from nnviz.gui.state.desk import Desk
from nnviz.gui.widgets import heat_maps

Face = QImage | QPolygonF
"""A curve's points lie in the unit square."""

MAP_SIDE = 28
CORNER = 0.24
"""The radius of a face's corners, as a share of its side."""


class Faces(dict[int, list[Face]]):
    """The faces of the shown neurons by layer, each made when it is first drawn."""

    def __init__(self, desk: Desk, diagram: Diagram) -> None:
        workspace, self._outlook = desk.workspace, desk.outlook
        self._workspace, self._diagram, data = workspace, diagram, workspace.project.data
        every = range(len(diagram.columns))
        self.layers = (1,) if data.picture else every if is_plottable(data) else ()
        """Those that have faces. The others are shown by their values."""

    def __missing__(self, layer: int) -> list[Face]:
        self[layer] = self._make(self._diagram.columns[layer]) if layer in self.layers else []
        return self[layer]

    def _make(self, column: Column) -> list[Face]:
        data, shown = (
            self._workspace.project.data,
            slice(column.shown.start - 1, column.shown.stop - 1),
        )
        if data.picture:
            W = self._outlook.picture_weights[:, shown]
            return _rounded(heat_maps.weight_pictures(W, data.picture))
        values = self._activations[column.layer][:, shown].T
        values = strengths(values, _is_class_output(column, self._diagram, data), axis=1)
        return _maps(values) if data.inputs == 2 else _curves(values)

    @cached_property
    def _activations(self) -> list[Matrix]:
        project = self._workspace.project
        points = affordable_points(project, 16, MAP_SIDE**2)
        side = min(round(points ** (1 / project.data.inputs)), MAP_SIDE)
        x, signals = respond(project, grid(project.data, side))
        return [x, *signals.a]


def _is_class_output(column: Column, diagram: Diagram, data: Dataset) -> bool:
    return column is diagram.columns[-1] and len(data.classes) == 2


def _maps(values: Matrix) -> list[Face]:
    side = isqrt(values.shape[1])
    return _rounded(heat_maps.signed_colors(values.reshape(-1, side, side)))


def _rounded(colors: NDArray[np.uint8]) -> list[Face]:
    """Clearing the corners in the pixels is far cheaper than clipping each face as it is drawn."""
    repeats = -(-MAP_SIDE // colors.shape[1])
    if repeats > 1:
        colors = colors.repeat(repeats, axis=1).repeat(repeats, axis=2)
    colors[..., 3] = _opacity(*colors.shape[1:3])
    return [heat_maps.image(face) for face in colors]


@cache
def _opacity(height: int, width: int) -> NDArray[np.uint8]:
    down, across = (
        np.maximum(np.abs((np.arange(n) + 0.5) / n - 0.5) - (0.5 - CORNER), 0)
        for n in (height, width)
    )
    inside = (CORNER - np.hypot(down[:, None], across)) * height + 0.5
    return np.asarray(255 * inside.clip(0, 1), np.uint8)


def _curves(values: Matrix) -> list[Face]:
    xs = np.linspace(0.1, 0.9, values.shape[1]).tolist()
    return [
        QPolygonF([QPointF(x, y) for x, y in zip(xs, ys, strict=True)])
        for ys in (0.5 - 0.36 * values).tolist()
    ]
