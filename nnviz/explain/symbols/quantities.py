"""Vectors and matrices, each by its name and by its numbers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple, Self

import numpy as np

from nnviz.engine.architecture import Architecture
from nnviz.engine.arrays import Flags, Matrix, Vector
from nnviz.engine.layers.kind import Maps
from nnviz.explain.focus import weight_between
from nnviz.explain.parts import Channel, Neuron, Part, Weight, channel_of, has_z
from nnviz.explain.patches import has_maps, patches, pixel_of, reads
from nnviz.explain.positions import neuron_of, spot_of, vector_width
from nnviz.explain.symbols.names import (
    ENTRYWISE,
    FLAT,
    RISK,
    TRANSPOSED,
    Names,
    derivative_by,
    target_symbol,
)
from nnviz.explain.symbols.skips import Skip, skips_from
from nnviz.explain.symbols.terms import (
    Formula,
    Line,
    Table,
    Term,
    around,
    called,
    cut_table,
    equal,
    factor,
    formula,
    line,
    number,
    table,
    words,
)
from nnviz.explain.symbols.traced import TracedUpdate
from nnviz.explain.symbols.writing import MOST_SHOWN, most_entries

FEW_MAPS = 3
"""Up to so many small maps are all written out."""


def most_shown(architecture: Architecture, count: int) -> int:
    """How many of `count` entries are written. Where kernels are, a list of 3 × 3 stays whole."""
    return max(most_entries(), 9 * (count <= 9 and has_maps(architecture, 0)))


@dataclass(frozen=True)
class Quantity:
    name: Formula
    numbers: Term | Table

    @property
    def stated(self) -> Line:
        return line(self.name, " = ", self.numbers)

    @property
    def T(self) -> "Quantity":
        turned = self.numbers if isinstance(self.numbers, Term) else self.numbers.transposed()
        return Quantity(formula(self.name, TRANSPOSED), turned)


Piece = Quantity | Formula | Term | str


class Returning(NamedTuple):
    """A further term of δ: its factors, and for the neuron worked out its symbols and numbers."""

    pieces: tuple[Piece, ...]
    symbols: Formula
    numbers: Formula


def equation(left: Quantity, *right: Piece) -> Line:
    names = line(*(each.name if isinstance(each, Quantity) else each for each in right))
    numbers = line(*(each.numbers if isinstance(each, Quantity) else each for each in right))
    return line(left.name, " = ", names, " = ", numbers, " = ", left.numbers)


def without_noise(W: Matrix) -> Matrix:
    """The bias of a key moves all scores of a row alike, so its slope is 0 but for rounding."""
    return np.where(np.abs(W) < 1e-14 * np.nan_to_num(np.abs(W), posinf=0).max(), 0, W)


def weight_table(names: Names, W: Matrix, keep: Weight, rows: slice, most: int) -> Table:
    """Those rows of the engine's matrix, turned as the notation has them. `keep` must show."""
    sources, b = range(len(W))[rows], keep.layer
    cell = sources.index(keep.source) if keep.source in sources else 0, keep.target - 1
    W = without_noise(W) if names.architecture.reads_sequences else W
    shown = table(W[rows], lambda i, j: Weight(b, sources[i], j + 1), cell, most)
    return shown.transposed() if names.splits(b) else shown


def written_out(names: Names, W: Matrix, keep: Weight, sign: str, most: int = MOST_SHOWN) -> Line:
    """W with its numbers, and b too where that is separate."""
    weights = weight_table(names, W, keep, slice(int(names.splits(keep.layer)), None), most)
    matrix = line(names.matrix(keep.layer), sign, weights)
    if not names.splits(keep.layer):
        return matrix
    biases = weight_table(names, W, keep, slice(1), most)
    return line(matrix, "     ", names.bias(keep.layer), sign, biases)


@dataclass(frozen=True, eq=False)
class Quantities(TracedUpdate):
    """One point's vectors are columns; a batch has a row for each point.

    Of a layer of maps it gives one map of one point, as a grid. Of a text it gives one point, with
    a row for each position.
    """

    names: Names
    focus: Weight
    row: int
    """The point that is worked out."""
    trail: Sequence[int]
    """By b, the neuron that is worked out."""
    flattened: bool = False
    returning: "Returning | None" = None
    """What a layer sends back to itself from the next position."""

    @property
    def architecture(self) -> Architecture:
        return self.project.architecture

    @property
    def flat(self) -> Self:
        """The same, with maps as the plain lists that a dense layer reads."""
        return replace(self, flattened=True)

    @property
    def batch(self) -> bool:
        """Whether values are matrices, with a row for each point or for each position."""
        return len(self.x) > 1 or self.architecture.reads_sequences

    @property
    def position(self) -> int:
        """The one that is worked out, from 0."""
        return spot_of(self.architecture, self.neuron(1))[0]

    @property
    def length(self) -> int:
        """How many positions are shown."""
        return max(int(self.lengths[self.row]), self.position + 1)

    def for_one_point(self, worked: Line) -> Line:
        return line(words(f"For point {self.row + 1}:  "), worked) if len(self.x) > 1 else worked

    def stacked(self, values: Matrix, b: int) -> Matrix:
        """Layer b's values, with a row for each position of each point."""
        return values.reshape(-1, vector_width(self.architecture, b))

    def by_position(
        self,
        name: Term | Formula,
        rows: Matrix,
        part: Callable[[int, int], Part | None] = lambda t, c: None,
        column: int = 1,
    ) -> Quantity:
        """`rows` has one for each position of the followed text. That `column` must show."""
        shown = table(rows[: self.length], part, (self.position, column - 1))
        return Quantity(formula(name), shown)

    def weight(self, b: int) -> Weight:
        """The weight of layer b that is worked out: the selected one, or one that meets it."""
        if b == self.focus.layer:
            return self.focus
        if self.architecture.reads_sequences:
            return weight_between(
                self.architecture, self.neuron(b - 1), self.neuron(b), self.x[self.row]
            )
        place = (reads(self.architecture, self.neuron(b)) == self.trail[b - 1]).argmax()
        return Weight(b, 1 + int(place), self.channel(b))

    def neuron(self, b: int) -> Neuron:
        return Neuron(b, self.trail[b])

    def channel(self, b: int) -> int:
        return channel_of(self.neuron(b), self.architecture)

    def channels(self, b: int) -> list[int]:
        """The maps that are written out, with the one that is worked out first."""
        shape, own = self.architecture.output_shapes[b], self.channel(b)
        is_small = isinstance(shape, Maps) and max(shape[:2]) <= most_entries()
        are_few = is_small and shape[2] <= FEW_MAPS
        return [own, *(j for j in range(1, shape[-1] + 1) if are_few and j != own)]

    def for_each_map(self, b: int, write: Callable[[int], Line], *worked: Line) -> list[Line]:
        """The line of the map that is worked out, the work, and then the lines of other maps."""
        first, *others = map(write, self.channels(b))
        first = self.for_one_point(first) if has_maps(self.architecture, b) else first
        return [first, *worked, *others]

    def W(self, b: int) -> Matrix:
        return self.project.network.weights[b - 1]

    def deltas(self, b: int) -> Matrix:
        return self.trace.delta[b - 1]

    def activations(self, b: int) -> Matrix:
        return self.trace.a[b - 1] if b else self.x

    def derivatives(self, b: int, rows: int | slice = slice(None)) -> Matrix:
        """h′(z) in layer b."""
        h, z, a = self.architecture.activations[b - 1], self.trace.z[b - 1], self.trace.a[b - 1]
        return np.asarray(h.derivative(z[rows], a[rows]), np.float64)

    def values(
        self, name: Term | Formula, values: Matrix, b: int, first: int = 1, index: int | None = None
    ) -> Quantity:
        """`index` is the neuron that an excerpt keeps; by default the one that is worked out."""
        if self.architecture.reads_sequences:
            return self._sequence(name, values, b, is_led=not first)
        is_constant = b + 1 == self.focus.layer == 1 and not self.focus.source
        most = most_shown(self.architecture, values.shape[1])
        keep = self.row, (index or (first if is_constant else self.trail[b])) - first
        shown = table(values, lambda _, j: Neuron(b, j + first), keep, most)
        return Quantity(formula(name), shown if self.batch else shown.transposed())

    def _sequence(self, name: Term | Formula, values: Matrix, b: int, is_led: bool) -> Quantity:
        rows = self.stacked(values[self.row, is_led:], b)

        def neuron(t: int, c: int) -> Neuron:
            return neuron_of(self.architecture, b, t, c - is_led) if c >= is_led else Neuron(b, 0)

        column = 1 + is_led + spot_of(self.architecture, self.neuron(b))[1]
        return self.by_position(name, np.insert(rows, 0, 1, 1) if is_led else rows, neuron, column)

    def grid(
        self,
        values: Vector,
        b: int,
        channel: int,
        reader: Neuron | None = None,
        marked: Flags | None = None,
        owner: int | None = None,
    ) -> Table:
        """One map of a point, around the pixel that is worked out, or around `reader`'s patch.

        That pixel or patch is marked, unless `marked` flags other pixels of the layer. The values
        may be those of an `owner` of the same shape.
        """
        height, width, depth = shape = self.architecture.output_shapes[b]
        row, column, own = pixel_of(self.architecture, self.neuron(b))
        rows, columns, padding = range(row, row + 1), range(column, column + 1), 0
        if reader:
            _, rows, columns, _ = patches(self.architecture, reader)[-2]
            padding = self.architecture.layers[b].window.padding

        def pixel(i: int, j: int) -> Neuron | None:
            i, j = i - padding, j - padding
            inside = 0 <= i < height and 0 <= j < width
            index = (i * width + j) * depth + channel
            return Neuron(b if owner is None else owner, index) if inside else None

        def is_marked(i: int, j: int) -> bool:
            if marked is not None:
                return bool((found := pixel(i, j)) and marked[found.index - 1])
            is_worked = reader is not None or channel == own + 1
            return is_worked and i - padding in rows and j - padding in columns

        padded = np.pad(values.reshape(shape)[..., channel - 1], padding)
        down, across = (
            around(side, range(span.start + padding, span.stop + padding))
            for side, span in zip(padded.shape, (rows, columns), strict=True)
        )
        return cut_table(padded, pixel, down, across, is_marked)

    def layer(
        self, name: Callable[..., Term], values: Matrix, b: int, channel: int | None = None
    ) -> Quantity:
        """`values` has a row for each point, and `name` is told whether to name a `batch`."""
        if not has_maps(self.architecture, b):
            return self.values(name(batch=self.batch), values, b)
        if self.flattened:
            return self.values(called(FLAT, name(batch=self.batch)), values, b)
        j = channel or self.channel(b)
        own = self.names.one_map(name(batch=False), Channel(b, j))
        return Quantity((own,), self.grid(values[self.row], b, j))

    def a(self, b: int, channel: int | None = None) -> Quantity:
        return self.layer(partial(self.names.vector, b), self.activations(b), b, channel)

    def led(self, b: int) -> Quantity:
        """a⁽ᵇ⁾ as a dense layer reads it: behind the constant, unless biases are separate."""
        name, a = self.names.listed(b, self.batch), self.activations(b)
        if self.names.separate:
            return self.values(name, a, b)
        return self.values(name, np.insert(a, 0, 1, axis=1), b, first=0)

    def z(self, b: int, channel: int | None = None) -> Quantity:
        return self.layer(partial(self.names.z, b), self.trace.z[b - 1], b, channel)

    def delta(self, b: int, channel: int | None = None) -> Quantity:
        return self.layer(partial(self.names.delta, b), self.deltas(b), b, channel)

    def slope(self, b: int, channel: int | None = None) -> Quantity:
        name = formula(self.names.activation(b, derivative=True), "(", self.z(b, channel).name, ")")
        if self.flattened or not has_maps(self.architecture, b):
            return self.values(name, self.derivatives(b), b)
        slopes = self.derivatives(b, self.row)
        return Quantity(name, self.grid(slopes, b, channel or self.channel(b)))

    def back_to(self, b: int, channel: int | None, *arriving: Piece) -> Line:
        """The equation of δ⁽ᵇ⁾: what arrives from the next layer and along any skips, times h′ if
        there is an h."""
        arriving += (" + ", *self.returning.pieces) if self.returning else ()
        for skip in skips_from(self.names, b):
            arriving += (" + ", *self._along(skip, channel))
        if not has_z(self.architecture, b):
            return equation(self.delta(b, channel), *arriving)
        held = ("(", *arriving, ")") if len(arriving) > 1 else arriving
        return equation(self.delta(b, channel), *held, ENTRYWISE, self.slope(b, channel))

    def worked_back_to(self, b: int, symbols: Formula, numbers: Formula) -> Line:
        """The same for the neuron that is worked out."""
        j, names = self.trail[b], self.names
        further = [self.returning[1:]] if self.returning else []
        for skip in skips_from(names, b):
            further.append(skip.worked_back(self.W(skip.b), self.deltas(skip.b)[self.row], j))
        for more in further:
            symbols, numbers = formula(symbols, " + ", more[0]), formula(numbers, " + ", more[1])
        if has_z(self.architecture, b):
            slope = called(names.activation(b, derivative=True), names.z(b, j))
            symbols = formula("(", symbols, ") ", slope)
            numbers = formula("(", numbers, ")·", factor(self.derivatives(b, self.row)[j - 1]))
        result = number(self.deltas(b)[self.row, j - 1], self.neuron(b))
        return self.for_one_point(equal(names.delta(b, j), symbols, numbers, result))

    def _along(self, skip: Skip, channel: int | None) -> tuple[Quantity, ...]:
        """The factors of what a skip brings back, laid out like the δ of the layer that gets it."""
        s, b, deltas = skip.shortcut.source, skip.b, self.deltas(skip.b)
        if has_maps(self.architecture, s) and not self.flattened:
            c, name = channel or self.channel(s), formula(self.names.delta(b))
            if skip.shortcut.projects or skip.flattens:
                name = skip.back_name(name) if skip.shortcut.projects else name
                name = formula(name, self.names.one_map(Term("{}"), Channel(s, c)))
            else:
                name = formula(self.names.one_map(name[0], Channel(b, c)))
            values = skip.back(self.W(b), deltas[self.row][None])[0]
            return (Quantity(name, self.grid(values, s, c)),)
        if not skip.shortcut.projects:
            name = formula(self.names.delta(b, batch=self.batch))
            return (self.values(name, deltas, b, index=self.trail[s]),)
        keep = Weight(b, spot_of(self.architecture, self.neuron(s))[1] + 1, self.channel(b))
        shown = weight_table(self.names, self.W(b), keep, slice(1, None), most_entries())
        W = Quantity((skip.weights_back,), shown)
        upright, turned = self.names.in_order(W, W.T)
        return (self.delta(b), turned) if self.batch else (upright, self.delta(b))

    def output(self) -> Quantity:
        name = self.names.output(batch=self.batch)
        return self.values(name, self.trace.output, self.architecture.depth)

    def target(self) -> Quantity:
        name = target_symbol(self.project, "Y" if self.batch else r"\mathbf{y}")
        hot = 1 + int(self.y[self.row].argmax()) if self.project.data.classes else None
        return self.values(name, self.y, self.architecture.depth, index=hot)

    def matrix(
        self, name: Term | Formula, W: Matrix, b: int, rows: slice | None = None
    ) -> Quantity:
        """By default all the rows that this notation has in W."""
        rows = rows or slice(int(self.names.splits(b)), None)
        most = most_shown(self.architecture, len(W[rows]))
        return Quantity(formula(name), weight_table(self.names, W, self.weight(b), rows, most))

    def gradient(self, b: int, of: Term = RISK) -> list[Quantity]:
        """By W⁽ᵇ⁾, and by the biases if they are separate. It is `of` L̂ or of the objective."""
        values = (self.trace.gradients if of == RISK else self.gradients)[b - 1]
        found = [self.matrix(derivative_by(self.names.matrix(b), of), values, b)]
        if self.names.splits(b):
            found.append(self.matrix(derivative_by(self.names.bias(b), of), values, b, slice(1)))
        return found
