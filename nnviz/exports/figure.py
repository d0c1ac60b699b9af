"""The network as a figure for print."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from nnviz.document.project import Project
from nnviz.explain.diagram.layout import bare_columns
from nnviz.explain.formulas.notation import Notation
from nnviz.explain.layers.marks import BODY_MARGIN, BODY_TOP, CONSTANT_ROOM, Box, Column
from nnviz.explain.parts import Neuron
from nnviz.explain.symbols.terms import formula, plain, words
from nnviz.exports import slide, stacks
from nnviz.exports.figure_edges import PITCH, SPACING, join, spread_out, weight_labels
from nnviz.exports.figure_ends import add_ends, notes
from nnviz.exports.shapes import Circle, Edge, Figure, Label, room_for
from nnviz.exports.tower import tower

MOST_ROWS = 10


def figure_of(
    project: Project, notation: Notation, weights: bool, labels: bool, symbols: bool = False
) -> Figure:
    """With `symbols`, an edge is labeled with its weight's name in place of its value."""
    if project.data.input.is_text:
        return tower(project.architecture, notation, labels)
    architecture, figure = project.architecture, Figure()
    room = CONSTANT_ROOM + min(max(architecture.widths), MOST_ROWS) * PITCH
    if is_dense := architecture.is_dense:
        left, top = 0.0, 0.0 if labels else BODY_TOP - 8
        bottom: float = BODY_TOP + room + BODY_MARGIN
        columns: Sequence[Column] = bare_columns(project, SPACING * architecture.depth, bottom)
        if labels and (weights or symbols):
            columns, bottom = spread_out(columns, symbols, bottom)
    else:
        placed = slide.lay_out(architecture, room)
        columns = placed.columns
        stacks.draw(figure, project, placed.stacks, columns[0], weights)
        _constant_of_maps(figure, placed.stacks, columns[0], labels)
        figure.labels += placed.captions(notation) if labels else []
        figure.arcs += placed.arcs()
        left, top, bottom = placed.reach(labels)
    for before, own in pairwise(columns):
        shown, lines = join(figure, project, before, own, weights)
        if labels and (weights or symbols) and own.wiring == "weights":
            figure.labels += weight_labels(project, notation, shown, lines, symbols)
    names_left, right = add_ends(figure, project, notation, columns, labels)
    for column in columns:
        for index, y in column.ys.items():
            figure.circles.append(Circle(column.x, y, column.box(index).width / 2, not index))
        if column.scrolls:
            figure.labels.append(Label((plain("⋮"),), column.x, column.bottom + 20, 18))
        if labels:
            figure.labels += _head(column, notation, columns[1].x) if is_dense else []
            figure.labels += _neuron_names(column, notation)
    left = min(left, names_left)
    for note in notes(project) if labels else ():
        figure.labels.append(Label((words(note),), left + 8, bottom := bottom + 18, 12, 0))
        right = max(right, left + 8 + room_for(note, 12))
    bottom += 8 * (project.preprocessing.degree > 1)
    figure.bounds = Box(left, top, right - left, bottom - top)
    return figure


def _constant_of_maps(
    figure: Figure, maps: Sequence[stacks.Stack], after: Column, labels: bool
) -> None:
    """The 1 that the first dense layer's biases multiply stands above the edges from the maps."""
    if maps:
        back, radius = maps[-1].sheets[0], 12
        x, y = back.left + back.width + radius + 16, BODY_TOP + radius
        figure.circles.append(Circle(x, y, radius, True))
        figure.edges += [
            Edge(x + radius, y, *after.inlet(j), opacity=0.55, arrow=True) for j in after.shown
        ]
        figure.labels += [Label((plain("1"),), x, y + 4.5)] * labels


def _head(column: Column, notation: Notation, spacing: float) -> Iterator[Label]:
    b, x = column.layer, column.x
    yield Label(formula(notation.width(b), f" = {column.width}"), x, 26)
    if b:
        yield Label(formula(notation.activation(b), " = ", notation.function(b)), x, 48)
        yield Label((notation.matrix(b),), x - spacing / 2, 26)
        yield Label((plain(notation.shape(b)),), x - spacing / 2, 48, 12)


def _neuron_names(column: Column, notation: Notation) -> Iterator[Label]:
    b, x = column.layer, column.x
    for index, y in column.ys.items():
        name = notation.value(Neuron(b, index)) if index else plain("1")
        yield Label((name,), x, y + 4.5, 15 if column.size > 32 else 12)
