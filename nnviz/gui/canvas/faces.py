"""What each neuron shows of itself: a map over two inputs, a curve over one, or its weights."""

from collections.abc import Collection
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QImage, QPolygonF

from nnviz.data.noising import at_time
from nnviz.document.project import Project
from nnviz.engine.arrays import Matrix
from nnviz.explain.analysis import flow
from nnviz.explain.diagram.geometry import Diagram
from nnviz.explain.numbers import strengths
from nnviz.explain.parts import is_dense
from nnviz.explain.probe import affordable_points, grid, respond
from nnviz.gui.state.desk import Desk
from nnviz.gui.widgets import heat_maps, theme

MAP_SIDE = 28
CORNER = 0.24
"""The radius of a face's corners, as a share of its side."""


class Map(NamedTuple):
    """A part of an image that holds many, since making an image costs more than drawing it."""

    image: QImage
    part: QRectF


Face = Map | QPolygonF
"""A curve's points lie in the unit square."""


def layers_with_faces(project: Project) -> Collection[int]:
    """The others are shown by their values."""
    if project.data.input.image_shape:
        return (1,) if is_dense(project.architecture, 1) else ()
    denoises = project.data.target.denoises  # Its input t is the same all over a map.
    is_affordable = (project.data.axes or denoises) and affordable_points(project, 0, 16) == 16
    return range(1 if denoises else 0, project.architecture.depth + 1) if is_affordable else ()


def time_of_faces(desk: Desk) -> float | None:
    """In diffusion, the maps are those at the followed point's t."""
    probe = desk.workspace.probe
    return float(probe.x[0, 2]) if probe and desk.workspace.project.data.target.denoises else None


def faces_of(desk: Desk, diagram: Diagram) -> dict[int, list[Face]]:
    """Those of the shown neurons, by layer."""
    project = desk.workspace.project
    data, columns = project.data, diagram.columns
    if not layers_with_faces(project):
        return {}
    if data.input.image_shape:
        if not columns[1].shown:
            return {}
        W = desk.outlook.picture_weights[:, columns[1].indices]
        return {1: _rounded(heat_maps.weight_pictures(W, data.input.image_shape)[0])}
    side = round(affordable_points(project, 16, MAP_SIDE**2) ** (1 / min(data.inputs, 2)))
    side = min(side, MAP_SIDE)
    if data.target.denoises:
        x, signals = respond(project, at_time(flow.grid(data, side), time_of_faces(desk) or 0))
    else:
        x, signals = respond(project, grid(data, side))
    values = np.vstack([a[:, c.indices].T for a, c in zip([x, *signals.a], columns, strict=True)])
    gives_class = len(data.classes) == 2
    if gives_class:
        values[-1] = 2 * values[-1] - 1
    values = strengths(values, axis=1)
    if data.inputs == 1:
        faces = iter(_curves(values))
    else:
        maps = values.reshape(-1, side, side)
        colors = heat_maps.signed_colors(maps, 1, theme.colors.values)
        if gives_class:
            colors[-1] = heat_maps.signed_colors(maps[-1])  # The colors of the two classes.
        faces = iter(_rounded(colors))
    by_layer = {column.layer: [next(faces) for _ in column.shown] for column in columns}
    return {b: by_layer[b] for b in layers_with_faces(project)}


def _rounded(colors: NDArray[np.uint8]) -> list[Face]:
    """Clearing the corners in the pixels is far cheaper than clipping each face as it is drawn."""
    repeats = -(-MAP_SIDE // colors.shape[1])
    if repeats > 1:
        colors = colors.repeat(repeats, axis=1).repeat(repeats, axis=2)
    count, height, width, _ = colors.shape
    colors[..., 3] = _opacity(height, width)
    image = heat_maps.image(colors.reshape(-1, width, 4))
    return [Map(image, QRectF(0, i * height, width, height)) for i in range(count)]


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
