"""Pooling as it is written: the largest value of each window, or the mean."""

from abc import abstractmethod
from collections.abc import Iterator
from math import prod
from typing import ClassVar

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from nnviz.engine.arrays import Flags, Indices, Matrix, Vector
from nnviz.engine.layers.pooling import AvgPool, MaxPool, Pool
from nnviz.engine.network import Network
from nnviz.errors import counted
from nnviz.explain.layers.explainer import Explainer, Facts, Tile
from nnviz.explain.parts import Neuron
from nnviz.explain.patches import reads
from nnviz.explain.probe import Reading
from nnviz.explain.symbols.names import Names
from nnviz.explain.symbols.quantities import Quantities, Quantity, equation, most_shown
from nnviz.explain.symbols.terms import (
    Formula,
    Line,
    Table,
    Term,
    called,
    equal,
    factor,
    formula,
    full_sum,
    joined,
    line,
    number,
    plain,
    prose,
    symbol,
    words,
)

_ART = """<path d="M2-3l3 3l-3 3"/><g fill="currentColor" stroke-width="1.1">
<path d="M-26-10h20v20h-20z" fill-opacity="0.05"/><path d="M-16-10h10v10h-10z"/>
<path d="M-26 0h10v10h-10z" fill-opacity="0.3"/><path d="M14-5h10v10h-10z" fill-opacity="%s"/>
</g>"""
"""Four values as shades, and the one that they become."""
_NEVER = plain("−∞")


class Pooling(Explainer):
    layer: Pool
    operation = "pooling"
    function: ClassVar[str]
    onward: ClassVar[str]
    back: ClassVar[str]
    """What it does to a window, and with δ."""
    outside: ClassVar[float]
    padding: ClassVar[str]
    """What the padding holds, as a number and in words."""

    @property
    def facts(self) -> Facts:
        k, stride, padding, _ = self.layer.window
        summary, settings = f"{self.layer.label} over {k} × {k} pixels", [f"{k} × {k}"]
        more = [f"stride {stride}"] * (stride != k) + [f"padding {padding}"] * (padding > 0)
        padded = f" + 2·{padding}" if padding else ""
        rule = f"⌊%d/{k}⌋" if self.layer.is_tiled else f"⌊(%d{padded} − {k})/{stride}⌋ + 1"
        return Facts(
            f"{self.function} {k}×{k}",
            ", ".join([summary, *more]),
            rf"\mathrm{{{self.function}}}_{{{k}\times {k}}}",
            [*settings, *more],
            self._sizes(rule),
        )

    def rules(self, names: Names) -> Iterator[Line]:
        size, stride, padding, _ = self.layer.window
        cut = "Each map is cut into windows that don't overlap."
        if stride != size:
            cut = f"A window moves over each map, {counted(stride, 'pixel')} at a time."
        left_out = any((side + 2 * padding - size) % stride > padding for side in self.before[:2])
        edge = " Rows or columns that don't fill a window are left out." if left_out else ""
        yield prose(f"{cut} {self._onward}{edge} {self._back}")

    def worked_z(
        self, names: Names, network: Network, reading: Reading, j: int, brief: bool = False
    ) -> Formula:
        pixel = Neuron(self.b, j)
        sources = reads(self.architecture, pixel)
        values = np.where(sources, reading.a[self.b - 1][sources - 1], self.outside)
        parts = [Neuron(self.b - 1, int(i)) if i else None for i in sources]
        worked = self._combined(values, parts, most_shown(self.architecture, len(parts)))
        return equal(names.value(pixel), worked, number(reading.a[self.b][j - 1], pixel))

    def forward(self, q: Quantities) -> Iterator[Line]:
        b, before = self.b, q.activations(self.b - 1)[q.row]

        def one_map(c: int) -> Line:
            grid = self._padded(q.grid(before, b - 1, c, q.neuron(b), self._marked(before, c)))
            return equation(q.a(b, c), self.name, "(", Quantity(q.a(b - 1, c).name, grid), ")")

        marks = " The largest values are marked." if self._marked(before, 1) is not None else ""
        yield from q.for_each_map(b, one_map, self.worked(q))
        yield prose(f"{self._onward}{marks} A map has {self.facts.sizes}.")

    def backward(self, q: Quantities) -> Iterator[Line]:
        b, names, pixel, channels = self.b, q.names, q.neuron(self.b - 1), self.shape[-1]
        before, deltas = q.activations(b - 1)[q.row], q.deltas(b)[q.row]
        unpool = symbol(r"\mathrm{unpool}", self._back, self.name.part)

        def one_map(c: int) -> Line:
            sent = self._shares(before, c) * deltas[c - 1 :: channels, None]
            routed = q.grid(self._gathered(sent, c), b - 1, c, marked=self._marked(before, c))
            return q.back_to(b - 1, c, Quantity(called(unpool, q.delta(b, c).name), routed))

        c, symbols, numbers = q.channel(b - 1), [], []
        rows, places = np.nonzero(self._windows(c) == pixel.index)
        for row, part in zip(rows.tolist(), self._shares(before, c)[rows, places], strict=True):
            share, j = f"(1/{round(1 / part)})" if 0 < part < 1 else f"{part:g}", row * channels + c
            symbols.append(formula(share, "·", names.delta(b, j)))
            numbers.append(formula(share, "·", factor(deltas[j - 1], Neuron(b, j))))
        if len(symbols) > (most := most_shown(self.architecture, len(symbols))):
            symbols, written = [formula(symbols[0], " + ⋯")], numbers
            terms = self._shares(before, c)[rows, places] * deltas[rows * channels + c - 1]
            numbers = [full_sum(terms, written.__getitem__, most)]
        sums = (joined(" + ", each) or formula("0") for each in (symbols, numbers))
        worked = q.worked_back_to(b - 1, *sums)
        if not symbols:
            worked = line(worked, words(", as it lies in no window."))
        source = line(q.delta(b, c).stated, words(f"  {self._back}"))
        yield from q.for_each_map(b - 1, one_map, worked, source)

    @property
    def _onward(self) -> str:
        return f"{self.onward} {self.padding}" if self.layer.padding else self.onward

    @property
    def _back(self) -> str:
        size, stride, _, _ = self.layer.window
        overlap = " A pixel that lies in several windows adds up what it gets from each."
        return self.back + overlap if stride < size else self.back

    def _windows(self, c: int) -> Indices:
        """For each pixel of map c a row with the neurons that it reads. 0 is padding."""
        (size, stride, padding, _), channels = self.layer.window, self.before[2]
        neurons = np.arange(c, prod(self.before) + 1, channels).reshape(self.before[:2])
        windows = sliding_window_view(np.pad(neurons, padding), (size, size))[::stride, ::stride]
        return windows.reshape(-1, size**2)

    def _gathered(self, amounts: Matrix, c: int) -> Vector:
        """For each neuron before it, the sum of its entries among those for the `_windows`."""
        sums = np.bincount(self._windows(c).ravel(), amounts.ravel(), 1 + prod(self.before))
        return np.asarray(sums[1:], float)

    def _marked(self, before: Vector, c: int) -> Flags | None:
        """The pixels that stand out, where those aren't just the window that is worked out."""
        return None

    def _padded(self, grid: Table) -> Table:
        """It comes with zeros for the padding."""
        return grid

    @abstractmethod
    def _combined(self, values: Vector, parts: list[Neuron | None], most: int) -> Formula: ...

    @abstractmethod
    def _shares(self, before: Vector, c: int) -> Matrix:
        """How much of its δ each of the `_windows` gives to each of its pixels."""


class MaxPooling(Pooling):
    kind = MaxPool
    tile = Tile("Max pool", "Shrinks each map to the largest value of every square", "X", _ART % 1)
    function = "max"
    onward = "Each window keeps its largest value."
    outside, padding = -np.inf, "The padding counts as −∞, so it is never the largest."
    back = (
        "Going back, the largest pixel gets the window's δ (in a tie, the first). The others get 0."
    )

    def _combined(self, values: Vector, parts: list[Neuron | None], most: int) -> Formula:
        shown = sorted(np.argsort(-values, kind="stable")[:most].tolist())
        entries = [number(values[i], parts[i]) if parts[i] else _NEVER for i in shown]
        return formula("max(", joined(", ", entries + [plain("…")] * (len(values) > most)), ")")

    def _shares(self, before: Vector, c: int) -> Matrix:
        windows = self._windows(c)
        winners = np.where(windows, before[windows - 1], self.outside).argmax(axis=1)
        return np.asarray(winners[:, None] == np.arange(windows.shape[1]), float)

    def _marked(self, before: Vector, c: int) -> Flags:
        return self._gathered(self._shares(before, c), c) > 0

    def _padded(self, grid: Table) -> Table:
        def cell(term: Term) -> Term:
            return _NEVER if term.part is None and term.source == "0" else term

        return Table(tuple(tuple(map(cell, row)) for row in grid.cells))


class AveragePooling(Pooling):
    kind = AvgPool
    tile = Tile("Avg pool", "Shrinks each map to the mean of every square", "V", _ART % 0.35)
    function = "mean"
    onward = "Each window is replaced by its mean."
    outside, padding = 0, "The padding counts as zeros."
    back = "Going back, the pixels of a window get equal shares of its δ."

    def _combined(self, values: Vector, parts: list[Neuron | None], most: int) -> Formula:
        total = full_sum(values, lambda i: factor(values[i], parts[i]), most)
        return formula("(", total, f") / {len(values)}")

    def _shares(self, before: Vector, c: int) -> Matrix:
        return np.full(self._windows(c).shape, 1 / self.layer.size**2)
