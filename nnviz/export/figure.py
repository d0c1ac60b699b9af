"""The network as a figure for print: the shapes that SVG and TikZ both draw."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from nnviz.document.project import Project
from nnviz.explain import colors
from nnviz.explain.diagram.geometry import lay_out
from nnviz.explain.formulas.notation import Notation
from nnviz.explain.layers.marks import BODY_MARGIN, BODY_TOP, CONSTANT_ROOM, Box, Column
from nnviz.explain.numbers import feature_names, number_text, weight_scale
from nnviz.explain.parts import Neuron
from nnviz.explain.symbols.names import SOFTMAX
from nnviz.explain.symbols.terms import Formula, formula, plain, words

SPACING, PITCH, MOST_ROWS = 200, 54, 10
MOST_NUMBERED = 30
"""With more edges in a gap, their numbers would hide them."""
LETTER, LONGEST_NAME = 8, 60
"""The room that a letter of a name gets, and how many letters at most."""


class Edge(NamedTuple):
    x1: float
    y1: float
    x2: float
    y2: float
    color: str = colors.LIGHT.muted
    width: float = 0.7
    opacity: float = 1


class Circle(NamedTuple):
    x: float
    y: float
    radius: float
    dashed: bool


class Label(NamedTuple):
    """`y` is its baseline, and `anchor` the share of it that lies left of `x`."""

    text: Formula
    x: float
    y: float
    size: float = 15
    anchor: float = 0.5
    backed: bool = False
    """Whether it hides the edges behind it."""


@dataclass(frozen=True)
class Figure:
    """In pixels, with y running down."""

    bounds: Box
    edges: list[Edge]
    circles: list[Circle]
    frames: list[Box]
    labels: list[Label]


def figure_of(project: Project, notation: Notation, weights: bool, labels: bool) -> Figure:
    architecture = project.architecture
    rows = min(max(architecture.widths), MOST_ROWS)
    height = BODY_TOP + CONSTANT_ROOM + rows * PITCH + BODY_MARGIN
    diagram = lay_out(project, SPACING * architecture.depth, height, {}, bare=True)
    first, last = diagram.columns[0], diagram.columns[-1]
    edges: list[Edge] = []
    texts: list[Label] = []
    frames = []
    for b, W in enumerate(project.network.weights, 1):
        shown, lines = diagram.edges(b)
        values = [float(W[weight.cell]) for weight in shown]
        if not weights:
            edges += [Edge(*line) for line in lines.tolist()]
            continue
        scale = weight_scale(project.network)
        drawn = (_weighted(line, w / scale) for line, w in zip(lines.tolist(), values, strict=True))
        edges += sorted(drawn, key=lambda edge: edge.width)
        if labels and len(values) <= MOST_NUMBERED:
            texts += _numbers(lines, values)
    right = last.x + last.size / 2
    if architecture.softmax:
        top = last.ys[last.shown[0]] - last.size / 2
        frames.append(box := Box(right + 24, top, 76, last.bottom - top))
        for y in last.ys.values():
            edges += [Edge(right, y, box.left, y), Edge(right + 100, y, right + 118, y)]
        texts.append(Label((SOFTMAX,), box.left + 38, top + box.height / 2 + 4))
        right += 118
    names = [[], []] if not labels else [_input_names(project), _output_names(project)]
    ends = (first, first.x - first.size / 2 - 10, 1), (last, right + 10, 0)
    reach = []
    for each, (column, x, anchor) in zip(names, ends, strict=True):
        listed = {i: _shortened(each[i - 1]) for i in column.shown if each}
        texts += [Label((words(t),), x, column.ys[i] + 4, 13, anchor) for i, t in listed.items()]
        room = max(map(_room, listed.values()), default=0)
        reach.append(x + (1 - 2 * anchor) * max(room + 8, 40 * labels))
    circles = []
    for column in diagram.columns:
        for index, y in column.ys.items():
            circles.append(Circle(column.x, y, column.box(index).width / 2, not index))
        if column.scrolls:
            texts.append(Label((plain("⋮"),), column.x, column.bottom + 20, 18))
        if labels:
            texts += _column_labels(column, notation)
    top = 0 if labels else BODY_TOP - 8
    bounds = Box(reach[0], top, reach[1] - reach[0], height - top)
    return Figure(bounds, edges, circles, frames, texts)


def _weighted(line: list[float], strength: float) -> Edge:
    size = min(abs(strength), 1)
    color = colors.LIGHT.positive if strength > 0 else colors.LIGHT.negative
    x1, y1, x2, y2 = line
    return Edge(x1, y1, x2, y2, color, max(3.2 * size, 0.6), 0.25 + 0.7 * size)


def _numbers(lines: np.ndarray, values: list[float]) -> Iterator[Label]:
    """Each stands where it is furthest from the other edges and from the numbers before it."""
    shares = np.linspace(0.14, 0.86, 37)
    xs, ys = (lines[:, [k]] + shares * (lines[:, [k + 2]] - lines[:, [k]]) for k in (0, 1))
    free = np.ones(xs.shape, bool)
    for i, value in enumerate(values):
        room = np.abs(np.delete(ys, i, axis=0) - ys[i]).min(axis=0, initial=20)
        at = int(np.argmax(room + 100 * free[i] - np.abs(shares - 0.7)))
        x, y = float(xs[i, at]), float(ys[i, at])
        free &= (np.abs(xs - x) > 36) | (np.abs(ys - y) > 12)
        yield Label((plain(number_text(value, 2)),), x, y + 3.5, 11, backed=True)


def _column_labels(column: Column, notation: Notation) -> Iterator[Label]:
    b, x = column.layer, column.x
    yield Label(formula(notation.width(b), f" = {column.width}"), x, 26)
    if b:
        yield Label(formula(notation.activation(b), " = ", notation.function(b)), x, 48)
        yield Label((notation.matrix(b),), x - SPACING / 2, 26)
        yield Label((plain(notation.shape(b)),), x - SPACING / 2, 48, 12)
    for index, y in column.ys.items():
        name = notation.value(Neuron(b, index)) if index else plain("1")
        yield Label((name,), x, y + 4.5, 15 if column.size > 32 else 12)


def _input_names(project: Project) -> list[str]:
    is_named = project.data.input_names or project.preprocessing.degree > 1
    return feature_names(project) if is_named else []


def _output_names(project: Project) -> list[str]:
    data = project.data
    if data.outputs > 1:
        return list(data.classes)
    return [data.classes[1] if data.classes else data.target_name]


def _shortened(name: str) -> str:
    name = " ".join("".join(c if c.isprintable() else " " for c in name).split())
    return name if len(name) <= LONGEST_NAME else f"{name[: LONGEST_NAME - 1]}…"


def _room(name: str) -> float:
    """Capitals are wider than other letters, and East Asian characters wider still."""
    return LETTER * sum(1.7 if ord(c) > 0x2E7F else 1.3 if c.isupper() else 1 for c in name)
