"""A project's loss curves as a figure."""

from itertools import pairwise

import numpy as np

from nnviz.data.dataset import NAMES
from nnviz.document.project import Project
from nnviz.explain.analysis.charts import curve_name
from nnviz.explain.colors import LIGHT
from nnviz.explain.layers.marks import Box
from nnviz.explain.numbers import round_up, tick_text
from nnviz.explain.symbols.terms import words
from nnviz.exports.shapes import Edge, Figure, Label

WIDTH, HEIGHT, MOST_POINTS = 440, 200, 220
_COLORS = {"train": LIGHT.ink, "validation": LIGHT.negative, "test": LIGHT.positive}


def loss_curves(project: Project) -> Figure | None:
    """None until it has been trained."""
    curves = {origin: project.history.curve(origin) for origin in project.shown_splits}
    curves = {origin: curve for origin, curve in curves.items() if len(curve[0]) > 1}
    if not curves:
        return None
    right, top = (round_up(max(curve[k].max() for curve in curves.values())) for k in (0, 1))
    figure = Figure()
    figure.bounds = Box(-64, -26, WIDTH + 240, HEIGHT + 70)
    for share in (0, 0.5, 1):
        x, y = share * WIDTH, (1 - share) * HEIGHT
        figure.edges.append(Edge(0, y, WIDTH, y, opacity=0.4 if share else 1))
        figure.labels.append(Label((words(tick_text(share * top)),), -8, y + 4, 12, anchor=1))
        figure.labels.append(Label((words(tick_text(share * right)),), x, HEIGHT + 18, 12))
    figure.labels.append(Label((words("epoch"),), WIDTH / 2, HEIGHT + 38, 13))
    figure.labels.append(Label((words("loss"),), 0, -10, 13, anchor=0))
    for row, (origin, (epochs, losses)) in enumerate(curves.items()):
        points = np.c_[epochs / right * WIDTH, (1 - losses / top) * HEIGHT]
        kept = points[np.unique(np.linspace(0, len(points) - 1, MOST_POINTS).round().astype(int))]
        key = [WIDTH + 12, 14 + 20 * row], [WIDTH + 28, 14 + 20 * row]
        for (x1, y1), (x2, y2) in (*pairwise(kept.tolist()), key):
            figure.edges.append(Edge(x1, y1, x2, y2, _COLORS[origin], 1.6))
        name = words(curve_name(NAMES[origin], project, origin))
        figure.labels.append(Label((name,), WIDTH + 34, 18 + 20 * row, 13, 0))
    return figure
