"""Training points as each layer sees them, in a plane."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import ceil
from typing import Literal, NamedTuple, Self

import numpy as np

from nnviz.document.project import Project
from nnviz.engine.arrays import Indices, Matrix, Vector
from nnviz.engine.budget import NOTICEABLE, QUICK, is_slow, points_within, seconds_for
from nnviz.engine.trainer import Breathe, carry_on
from nnviz.explain.analysis import codes
from nnviz.explain.analysis.charts import changing_layers
from nnviz.explain.analysis.components import Components, components_of, turn_towards
from nnviz.explain.probe import Probe, Reading, respond

FEWEST_POINTS, MOST_POINTS = 300, 1000
GRID_LINES, GRID_STEPS, SHADES = 11, 48, 7
SHEET, PRIOR = 13, 2.0
"""The pictures along a side of the sheet, and how far from 0 a sampled code is always shown."""
LARGEST = 1e8
"""Larger values are cut off, or their squares would overflow."""


class Stage(NamedTuple):
    name: str
    layer: int | None
    """b for a⁽ᵇ⁾; None for the inputs before their features are taken, and for softmax."""


@dataclass(frozen=True, eq=False)
class View:
    """One stage's values, put into the unit square."""

    stage: Stage
    kind: Literal["line", "exact", "principal", "corners"]
    """On a line, the height of each point is only carried over from the stage before."""
    mean: Vector
    basis: Matrix
    kept: float
    """The share of the variance that lies in the plane."""
    low: Vector
    size: Vector
    """The square shows the plane from `low` to `low + size`."""
    places: Matrix
    components: Components | None = None
    sigma: Matrix | None = None
    """Where the values are drawn, how far they scatter around those that are shown."""

    def clouds(self, rows: Indices) -> Matrix:
        """For each of these points, a 2 × 2 matrix that turns a unit circle into its cloud."""
        assert self.sigma is not None
        scatter = self.sigma[rows, :, None] * (self.basis / self.size)
        variances, axes = np.linalg.eigh(scatter.mT @ scatter)
        return np.asarray(axes * np.sqrt(variances.clip(0))[:, None])

    def place(self, values: Matrix, before: Matrix) -> Matrix:
        places = ((values - self.mean) @ self.basis - self.low) / self.size
        return np.column_stack([places[:, 0], before[:, 1]]) if self.kind == "line" else places

    def values_at(self, place: Sequence[float]) -> Vector:
        return np.asarray(self.mean + self.basis @ (self.low + self.size * place))


@dataclass(frozen=True, eq=False)
class Space:
    project: Project
    x: Matrix
    """The points that are shown, and then any along a grid over the plane of the inputs."""
    a0: Matrix
    count: int
    views: tuple[View, ...]

    @classmethod
    def of(
        cls,
        project: Project,
        before: Self | None = None,
        hurried: bool = False,
        breathe: Breathe = carry_on,
    ) -> Self:
        """What was shown `before` keeps the picture steady."""
        count = points_shown(project)
        if before and (subject(before.project), before.count) != (subject(project), count):
            before = None
        x = before.x if before else _with_grid(project.data.train.rows(slice(count)))
        olds = {view.stage: view for view in before.views} if before else {}
        a0, signals = respond(project, x)
        views: list[View] = []
        a, b = [a0, *signals.a], codes.sampled_layer(project)
        sigmas: dict[int | None, Matrix] = {}
        if b:
            sigmas[b] = codes.mu_and_sigma(project.network, b, a[b - 1])[1]
        for stage, values in _values(project, x, a, signals.output).items():
            breathe()
            old = olds.get(stage)
            old = old if old and len(old.mean) == values.shape[1] else None
            if old and not views:  # Training doesn't move the inputs.
                views.append(old)
            else:
                earlier = views[-1].places if views else np.full((len(x), 2), 0.5)
                sigma = sigmas.get(stage.layer)
                views.append(_view(stage, values, sigma, count, earlier, old, hurried))
        return cls(project, x, a0, count, tuple(views))

    def can_move_to(self, project: Project) -> bool:
        """Whether only the weights differ, and `moved` takes a small part of a frame."""
        own, other = ((subject(each), each.architecture) for each in (self.project, project))
        return own == other and seconds_for(project.architecture, self.count) <= NOTICEABLE / 2

    def moved(self, project: Project, position: float) -> Self:
        """With new weights, and quickly: only the views that this position needs are renewed."""
        views = list(self.views)
        for i in self._needed(position):
            old = views[i]
            values, sigma = _values_in(project, old.stage.layer, self.a0)
            views[i] = _view(old.stage, values, sigma, self.count, views[i - 1].places, old, True)
        return replace(self, project=project, views=tuple(views))

    def with_others(self, other: Self, position: float) -> Self:
        """With another's views, but for those that this position needs."""
        needed = self._needed(position)
        views = (self.views[i] if i in needed else view for i, view in enumerate(other.views))
        return replace(self, views=tuple(views))

    def _needed(self, position: float) -> range:
        first = int(position) - (self.views[int(position)].kind == "line")
        return range(max(first, 1), ceil(position) + 1)

    @cached_property
    def labels(self) -> Indices:
        """Each point's class, or its target's place on a scale of `SHADES`."""
        y = self.project.data.train.labels[: self.count]
        if y.ndim == 1:
            return y
        return np.asarray((y[:, 0] - y[:, 0].min()) / (np.ptp(y[:, 0]) or 1) * (SHADES - 0.01), int)

    def locate(self, probe: Probe, reading: Reading | None = None) -> list[Matrix]:
        """Its place in each view. The reading is that of these weights, if it is at hand."""
        reading, places = reading or Reading.of(self.project, probe), [np.full((1, 2), 0.5)]
        stages = _values(self.project, probe.x, [a[None] for a in reading.a], reading.output[None])
        for view, values in zip(self.views, stages.values(), strict=True):
            places.append(view.place(_bounded(values), places[-1]))
        return places[1:]

    def cut(self, index: int) -> Matrix | None:
        """For two classes, two points on the line where the output changes sides.

        It is straight only at the output and in the layer that this reads.
        """
        view, network = self.views[index], self.project.network
        is_sigmoid = network.architecture.layers[-1].activation == "sigmoid"
        if len(self.project.data.classes) != 2 or not is_sigmoid:
            return None
        if index == len(self.views) - 1:
            w, bias = np.ones(1), -0.5
        elif index == len(self.views) - 2:
            w, bias = network.weights[-1][1:, 0].astype(float), float(network.weights[-1][0, 0])
        else:
            return None
        normal = w @ view.basis * view.size
        if not (length := np.linalg.norm(normal)) > 0:
            return None
        across, along = normal / length, np.array([-normal[1], normal[0]]) / length
        foot = 0.5 - across * (w @ view.values_at((0.5, 0.5)) + bias) / length
        return np.array([foot - along, foot + along])

    def can_decode(self, index: int) -> bool:
        view = self.views[index]
        is_code = view.kind == "exact" or (view.kind == "principal" and view.sigma is not None)
        return is_code and codes.can_decode(self.project, view.stage.layer or 0)

    def decoded(self, index: int, places: Iterable[Sequence[float]]) -> list[codes.Pixels]:
        """The pictures that the later layers would make of the values at these places."""
        view = self.views[index]
        values = np.array([view.values_at(place) for place in places])
        return codes.decoded(self.project, view.stage.layer or 0, values)

    def sheet(self, index: int) -> codes.Pixels:
        """One picture of the whole plane: each cell is what its middle decodes to."""
        middles = (np.arange(SHEET) + 0.5) / SHEET
        cells = self.decoded(index, ((x, y) for y in middles[::-1] for x in middles))
        return np.vstack([np.hstack(cells[i : i + SHEET]) for i in range(0, len(cells), SHEET)])


def between(places: Sequence[Matrix], position: float) -> Matrix:
    """Points on their straight way from one stage to the next."""
    index, share = int(position), position % 1
    return places[index] + share * (places[index + 1] - places[index]) if share else places[index]


def subject(project: Project) -> object:
    return project.data, project.preprocessing


def points_shown(project: Project) -> int:
    most = min(MOST_POINTS, len(project.data.train))
    return points_within(project.architecture, QUICK, most, least=FEWEST_POINTS)


def is_quick(project: Project, before: "Space | None") -> bool:
    """Whether it takes only a part of a frame. Each layer needs its own principal components, and
    those of pictures are quick to find only from earlier ones."""
    architecture = project.architecture
    is_first = not before or subject(before.project) != subject(project)
    if is_first and project.data.input.image_shape:
        return False
    return architecture.depth <= 10 and not is_slow(architecture, points_shown(project))


def stages_of(project: Project) -> list[Stage]:
    architecture = project.architecture
    stages = [Stage("input", None), Stage("features", 0)]
    stages = stages if project.preprocessing.degree > 1 else [Stage("input", 0)]
    for b in changing_layers(architecture):
        stages.append(Stage("output" if b == architecture.depth else f"layer {b}", b))
    return stages + [Stage("softmax", None)] * architecture.softmax


def telling_stage(project: Project) -> int:
    """The one to look at first: an autoencoder's code, or else the last hidden layer."""
    stages, widths = stages_of(project), project.architecture.widths
    if b := codes.sampled_layer(project):
        return [stage.layer for stage in stages].index(b)
    if project.data.target.reconstructs:
        return min(range(1, len(stages)), key=lambda i: widths[stages[i].layer or 0])
    hidden = len(stages) - 2 - project.architecture.softmax
    return hidden if hidden > 0 else len(stages) - 1


def _values(project: Project, x: Matrix, a: list[Matrix], output: Matrix) -> dict[Stage, Matrix]:
    others = {"input": project.preprocessing.scaled(x), "softmax": output}
    return {s: others[s.name] if s.layer is None else a[s.layer] for s in stages_of(project)}


def _values_in(project: Project, b: int | None, a0: Matrix) -> tuple[Matrix, Matrix | None]:
    """With σ, if they are drawn."""
    network = project.network
    if b and b == codes.sampled_layer(project):
        return codes.mu_and_sigma(network, b, codes.values_in(network, b - 1, a0))
    return network(a0) if b is None else codes.values_in(network, b, a0), None


def _bounded(values: Matrix) -> Matrix:
    if values.min() > -LARGEST and values.max() < LARGEST:
        return values
    return np.nan_to_num(values).clip(-LARGEST, LARGEST)


def _with_grid(x: Matrix) -> Matrix:
    """One path winds along the grid's rows and back along its columns."""
    if x.shape[1] != 2:
        return x
    levels, path = np.linspace(0, 1, GRID_LINES), []
    for i, level in enumerate(levels):
        path += [(t, level) for t in np.linspace(0, 1, GRID_STEPS)[:: (-1) ** i]]
        path += [(1 - i % 2, t) for t in np.linspace(level, levels[min(i + 1, GRID_LINES - 1)], 6)]
    rows = np.array(path)
    return np.vstack([x, x.min(axis=0) + np.ptp(x, axis=0) * np.vstack([rows, 1 - rows[:, ::-1]])])


def _view(
    stage: Stage,
    values: Matrix,
    sigma: Matrix | None,
    count: int,
    earlier: Matrix,
    old: View | None,
    hurried: bool,
) -> View:
    values = _bounded(values)
    width, components, kept = values.shape[1], None, 1.0
    kind: Literal["line", "exact", "principal", "corners"] = "line" if width == 1 else "exact"
    mean, basis = np.zeros(width, values.dtype), np.eye(width, 2, dtype=values.dtype)
    if width > 2:
        mean = values[:count].mean(axis=0)
        centered = values[:count] - mean
        if stage.name == "softmax":  # Its components are all alike, so they would mix the classes.
            angles = np.pi / 2 - 2 * np.pi * np.arange(width) / width
            kind, mean = "corners", np.zeros_like(mean)
            basis = np.sqrt(2 / width) * np.column_stack([np.cos(angles), np.sin(angles)])
        else:
            scaled = centered / (np.abs(centered).max() or 1)
            components = components_of(scaled, old.components if old else None, hurried)
            kind, basis = "principal", components.basis
            if old is None:  # Lying as the stage before does, it takes the shortest way there.
                basis = basis @ turn_towards(centered @ basis, earlier[:count]).astype(basis.dtype)
                components = components._replace(basis=basis)
        total = float(np.einsum("ij,ij->", centered, centered))
        kept = min(float(np.square(centered @ basis).sum()) / total, 1) if total else 1
    plane = (values @ basis - mean @ basis).astype(np.float64)
    framed, is_code = basis if kind == "corners" else plane, sigma is not None and width > 1
    if is_code:  # New pictures come from around 0, also before any point has gone there.
        framed = np.vstack([plane, -mean @ basis - PRIOR, -mean @ basis + PRIOR])
    low, size = _frame(framed, width > 2 or is_code, old if hurried else None)
    places = (plane - low) / size
    places[:, 1] = earlier[:, 1] if kind == "line" else places[:, 1]
    return View(
        stage, kind, mean, basis, kept, low, size, places, components, sigma if is_code else None
    )


def _frame(plane: Matrix, is_square: bool, old: View | None) -> tuple[Vector, Vector]:
    """It glides after the points, and holds still while they stay within its margin."""
    middle, size = (plane.min(axis=0) + plane.max(axis=0)) / 2, 1.14 * np.ptp(plane, axis=0)
    size = np.full(2, size.max()) if is_square else size
    size = np.where(size > 1e-6 * np.abs(middle), size, 1 + np.abs(middle))
    low = middle - size / 2
    if old is None:
        return low, size
    if (np.abs([low - old.low, low + size - old.low - old.size]) < 0.04 * size).all():
        return old.low, old.size
    return old.low + (low - old.low) / 3, old.size + (size - old.size) / 3
