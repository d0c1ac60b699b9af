"""The numbers behind each plot, as rows for a spreadsheet."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from nnviz.data.dataset import NAMES
from nnviz.data.split import as_values
from nnviz.document.project import Project
from nnviz.engine.architecture import Architecture
from nnviz.engine.optimizers import OPTIMIZERS
from nnviz.explain.analysis.charts import Chart, curve_name, figure_name, figure_scale
from nnviz.explain.analysis.landscape import Landscape
from nnviz.explain.layers import entry_name
from nnviz.explain.numbers import input_names
from nnviz.explain.parts import Weight
from nnviz.explain.patches import has_maps
from nnviz.explain.probe import Reading
from nnviz.explain.symbols.terms import Face, Formula


class Listing(NamedTuple):
    header: Sequence[str]
    rows: Iterable[Sequence[Any]]
    """Made as they are read, from values that never change. So a worker can write them."""


def of_chart(chart: Chart) -> Listing:
    rows = (
        (_plain(series.name) or chart.y_name, x, y)
        for series in chart.series
        for x, y in zip(series.x, series.y, strict=True)
    )
    return Listing(["line", chart.x_name, chart.y_name], rows)


def of_epochs(project: Project) -> Listing:
    """What was measured as each epoch ended. A figure that wasn't is left empty."""
    history, ends = project.history, project.history.epoch_ends
    columns = {
        curve_name(f"{NAMES[origin]} {figure_name(project, quality)}", project, origin): (
            history.column(origin, quality)[ends] * figure_scale(project, quality)
        )
        for quality in (False, True)
        for origin in project.shown_splits
    }
    if project.architecture.sampling:
        name = curve_name("divergence in the training loss", project, "train")
        columns[name] = history.divergences[ends, 0]
    rows = (
        (int(epoch), *("" if np.isnan(figure) else float(f"{figure:.9g}") for figure in figures))
        for epoch, *figures in zip(history.points[ends, 0], *columns.values(), strict=True)
    )
    return Listing(["epoch", *columns], rows)


def of_weights(project: Project) -> Listing:
    """Where “from” and “to” don't say it all, a last column says what the weight is."""
    architecture = project.architecture
    named = has_maps(architecture, 0) or architecture.normalizes
    rows = (
        (b, i, j + 1, w, *([entry_name(architecture, Weight(b, i, j + 1))] if named else ()))
        for b, W in enumerate(project.network.weights, 1)
        for (i, j), w in np.ndenumerate(W)
    )
    return Listing(["layer", "from (0 is the bias)", "to", "weight", *["meaning"] * named], rows)


def of_activations(architecture: Architecture, reading: Reading) -> Listing:
    """A pixel of a feature map also has its place, counted from 1."""
    places = ["row", "column", "channel"] * has_maps(architecture, 0)

    def rows() -> Iterator[Sequence[Any]]:
        for b, shape in enumerate(architecture.output_shapes[1:], 1):
            for j, at in enumerate(np.ndindex(shape)):
                place = [i + 1 for i in at] if len(at) == 3 else [""] * len(places)
                yield b, j + 1, reading.z[b - 1][j], reading.a[b][j], *place

    return Listing(["layer", "neuron", "z", "a", *places], rows())


def of_points(project: Project) -> Listing:
    """With their inputs, targets and the network's outputs."""
    data, target = project.data, project.data.target
    targets = [target.name] if target.width == 1 else [f"y{j + 1}" for j in range(target.width)]
    outputs = [f"p({name})" for name in data.classes[-data.outputs :]]
    outputs = outputs or [f"predicted {y}" for y in targets]

    def rows() -> Iterator[Sequence[Any]]:
        for origin, split in project.shown_splits.items():
            for x, y, f in zip(split.x, as_values(split.y), project.predict(split.x), strict=True):
                yield origin, *x, *target.cells(y), *f

    return Listing(["set", *input_names(data), *targets, *outputs], rows())


def of_confusion(classes: Sequence[str], counts: np.ndarray) -> Listing:
    rows = [(name, *row) for name, row in zip(classes, counts.tolist(), strict=True)]
    return Listing(["true", *(f"predicted {name}" for name in classes)], rows)


def of_landscape(landscape: Landscape, axes: Sequence[str]) -> Listing:
    ticks = np.linspace(-1, 1, len(landscape.losses))
    middle = landscape.center + landscape.shift
    grid = (
        ("grid", *(middle + landscape.reach * (ticks[column], ticks[row])), loss)
        for (row, column), loss in np.ndenumerate(landscape.losses)
    )
    path = zip(landscape.path + landscape.shift, landscape.true_losses, strict=True)
    rows = [*grid, *(("path", *at, loss) for at, loss in path)]
    for number, track in enumerate(landscape.tracks):
        way = zip(track.path + landscape.shift, track.projected_losses, strict=True)
        rows += [(list(OPTIMIZERS)[number], *at, loss) for at, loss in way]
    return Listing(["part", *axes, landscape.quantity], rows)


def _plain(name: Formula) -> str:
    return "".join(
        re.sub(r"\\[a-z]+|[{}^]", "", term.source) if term.face is Face.LATEX else term.source
        for term in name
    )
