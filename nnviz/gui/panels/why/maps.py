"""The figures of the Why panel."""

from dataclasses import replace

import numpy as np
from PySide6.QtGui import QImage

from nnviz.document.project import Project
from nnviz.engine.arrays import Matrix
from nnviz.engine.trainer import Breathe
from nnviz.explain.analysis.attribution import (
    METHODS,
    attribute,
    by_column,
    by_pixel,
    with_random_weights,
)
from nnviz.explain.analysis.neighbors import nearest
from nnviz.explain.numbers import number_text
from nnviz.explain.probe import Probe
from nnviz.gui.panels.why import captions
from nnviz.gui.panels.why.figure import Column, Tile
from nnviz.gui.panels.why.figure_panel import Drawn, Pulse
from nnviz.gui.widgets import heat_maps, theme


def attributions(
    project: Project, probe: Probe, method: str, target: int | None, twice: bool, pulse: Pulse
) -> Drawn:
    """`twice` adds the same for an untrained copy, about the same class."""
    data, x, (label, about, _) = project.data, probe.x, METHODS[method]
    own = captions.own_target(project, x)
    target = own if target is None else target
    name = captions.target_name(data, target)
    asked = {label: project}
    if twice:
        asked["Random weights"] = with_random_weights(project)
    found: dict[str, Matrix] = {}
    for title, each in asked.items():
        found[title] = attribute(
            each, x, method, target, lambda share: pulse((len(found) + share) / len(asked))
        )
    low, high = ("against", "for") if data.classes else ("lowers", "raises")
    ends = f"{low} {name}", f"{high} {name}"
    answer = captions.answer_text(project, x, own if data.classes else target)
    if data.input.image_shape:
        maps = [Tile(_over(project, x, values), title) for title, values in found.items()]
        return Drawn([Tile(captions.picture(data, x), answer), *maps], (), about, ends)
    bars = np.array(
        [[bar for _, bar in by_column(project, x, method, each)] for each in found.values()]
    )
    order = np.argsort(-np.abs(bars[0]), kind="stable")
    words = ("Answer:", captions.column_names(data)), (answer, captions.cells(data, x))
    columns = [Column(title, [texts[i] for i in order]) for title, texts in words]
    for title, each in zip(found, bars[:, order], strict=True):
        lengths = each / (np.abs(each).max() or 1)
        columns.append(Column(title, [number_text(v, 2) for v in each], lengths.tolist()))
    return Drawn((), columns, about, ends)


def _over(project: Project, x: Matrix, values: Matrix) -> QImage:
    """The map, over a pale copy of the picture. A few extreme pixels don't set its scale."""
    colors, pixels = theme.colors, by_pixel(project, values)[..., None]
    reach = max(np.quantile(np.abs(pixels), 0.99), np.abs(pixels).max() / 3) or 1
    against, page, towards, ink = np.array(list(map(heat_maps.rgba, (*colors.weights, colors.ink))))
    gray = x.reshape(project.data.input.shape).mean(axis=2, keepdims=True)
    if np.median(gray) < 0.1:  # Light strokes on black become ink on paper.
        pale = page + 0.3 * gray * (ink - page)
    else:
        pale = 0.55 * page + 0.45 * 255 * np.where([1, 1, 1, 0], gray, 1)
    cover = 0.9 * np.minimum(np.abs(pixels) / reach, 1)
    mixed = pale + cover * (np.where(pixels > 0, towards, against) - pale)
    return heat_maps.image(mixed.round().astype(np.uint8))


def neighbors(project: Project, probe: Probe, breathe: Breathe) -> Drawn:
    data = project.data
    tiles = []
    for i in nearest(data.train, probe.x, 10, breathe).tolist():
        near = Probe.of(data, "train", i)
        name = data.classes[data.train.y[i]] if data.classes else ""
        tiles.append(Tile(captions.picture(data, near.x), name, near))
    about = "The training pictures with the most similar pixels. The network is not used here."
    return Drawn(tiles, (), about)


def distortions(project: Project, probe: Probe, breathe: Breathe) -> Drawn:
    data = project.data
    distort = data.input.augmentations[project.settings.augment]
    rows = distort(probe.x.repeat(10, axis=0), np.random.default_rng(0))
    tiles = [Tile(captions.picture(data, x), "", replace(probe, x=x[None])) for x in rows]
    return Drawn(tiles, (), "Shows how Augment changes such a picture during training.")
