"""Pooling as it is written: the largest value of each window, or the mean."""

from abc import abstractmethod
from collections.abc import Iterator
from typing import ClassVar

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from nnviz.engine.arrays import Flags, Indices, Vector
from nnviz.engine.layers.pooling import AvgPool, MaxPool, Pool
from nnviz.engine.network import Network
from nnviz.explain.layers.explainer import Explainer, Facts, Tile
from nnviz.explain.parts import Neuron
from nnviz.explain.patches import readers, reads
from nnviz.explain.probe import Reading
from nnviz.explain.symbols.names import Names
from nnviz.explain.symbols.quantities import Quantities, Quantity, equation, most_shown
from nnviz.explain.symbols.terms import (
    Formula,
    Line,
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


class Pooling(Explainer):
    layer: Pool
    operation = "pooling"
    function: ClassVar[str]
    onward: ClassVar[str]
    back: ClassVar[str]
    """What it does to a window, and with δ."""

    @property
    def facts(self) -> Facts:
        k = self.layer.size
        return Facts(
            f"{self.function} {k}×{k}",
            f"{self.layer.label} over {k} × {k} pixels",
            rf"\mathrm{{{self.function}}}_{{{k}\times {k}}}",
            [f"{k} × {k}"],
            self._sizes(f"⌊%d/{k}⌋"),
        )

    def rules(self, names: Names) -> Iterator[Line]:
        left_out = any(side % self.layer.size for side in self.before[:2])
        edge = " Rows or columns that fill no window are left out." * left_out
        cut = "Each map is cut into windows that don't overlap."
        yield prose(f"{cut} {self.onward}{edge} {self.back}")

    def worked_z(
        self, names: Names, network: Network, reading: Reading, j: int, brief: bool = False
    ) -> Formula:
        pixel = Neuron(self.b, j)
        sources = reads(self.architecture, pixel)
        parts = [Neuron(self.b - 1, int(i)) for i in sources]
        most = most_shown(self.architecture, len(parts))
        worked = self._combined(reading.a[self.b - 1][sources - 1], parts, most)
        return equal(names.value(pixel), worked, number(reading.a[self.b][j - 1], pixel))

    def forward(self, q: Quantities) -> Iterator[Line]:
        b, before = self.b, q.activations(self.b - 1)[q.row]

        def one_map(c: int) -> Line:
            grid = q.grid(before, b - 1, c, q.neuron(b), self._marked(before))
            return equation(q.a(b, c), self.name, "(", Quantity(q.a(b - 1, c).name, grid), ")")

        marks = " The winners are marked." * (self._marked(before) is not None)
        yield from q.for_each_map(b, one_map, self.worked(q))
        yield prose(f"{self.onward}{marks} A map has {self.facts.sizes}.")

    def backward(self, q: Quantities) -> Iterator[Line]:
        b, names, pixel = self.b, q.names, q.neuron(self.b - 1)
        before, deltas = q.activations(b - 1)[q.row], q.deltas(b)[q.row]
        windows, shares, arriving = self._windows(), self._shares(before), np.zeros(len(before))
        arriving[windows] = shares[windows] * deltas[:, None]
        unpool = symbol(r"\mathrm{unpool}", self.back, self.name.part)

        def one_map(c: int) -> Line:
            routed = q.grid(arriving, b - 1, c, marked=self._marked(before))
            return q.back_to(b - 1, c, Quantity(called(unpool, q.delta(b, c).name), routed))

        target = q.delta(b, q.channel(b - 1))
        if not len(found := readers(self.architecture, pixel)):
            reason = words(", as it lies in no window.")
            worked = line(names.delta(b - 1, pixel.index), " = 0", reason)
        else:
            j, part = int(found[0]), shares[pixel.index - 1]
            share = f"(1/{round(1 / part)})" if 0 < part < 1 else f"{part:g}"
            numbers = formula(share, "·", factor(deltas[j - 1], Neuron(b, j)))
            worked = q.worked_back_to(b - 1, formula(share, "·", names.delta(b, j)), numbers)
        source = line(target.stated, words(f"  {self.back}"))
        yield from q.for_each_map(b - 1, one_map, worked, source)

    def _windows(self) -> Indices:
        """For each of its pixels a row with the places of those that it reads, from 0."""
        size = self.layer.size
        places = np.arange(np.prod(self.before)).reshape(self.before)
        windows = sliding_window_view(places, (size, size), (0, 1))[::size, ::size]
        return windows.reshape(-1, size**2)

    def _marked(self, before: Vector) -> Flags | None:
        """The pixels that stand out, where those aren't just the window that is worked out."""
        return None

    @abstractmethod
    def _combined(self, values: Vector, parts: list[Neuron], most: int) -> Formula: ...

    @abstractmethod
    def _shares(self, before: Vector) -> Vector:
        """How much of its window's δ each pixel gets."""


class MaxPooling(Pooling):
    kind = MaxPool
    tile = Tile("Max pool", "Shrinks each map to the largest value of every square", "X", _ART % 1)
    function = "max"
    onward = "The largest value of a window wins."
    back = (
        "Going back, the winner gets the window's δ and the others get 0. In a tie the first wins."
    )

    def _combined(self, values: Vector, parts: list[Neuron], most: int) -> Formula:
        shown = sorted(np.argsort(-values, kind="stable")[:most].tolist())
        entries = [number(values[i], parts[i]) for i in shown]
        return formula("max(", joined(", ", entries + [plain("…")] * (len(values) > most)), ")")

    def _shares(self, before: Vector) -> Vector:
        windows, shares = self._windows(), np.zeros(len(before))
        shares[windows[np.arange(len(windows)), before[windows].argmax(axis=1)]] = 1
        return shares

    def _marked(self, before: Vector) -> Flags:
        return self._shares(before) > 0


class AveragePooling(Pooling):
    kind = AvgPool
    tile = Tile("Avg pool", "Shrinks each map to the mean of every square", "V", _ART % 0.35)
    function = "mean"
    onward = "The mean of a window stands for it."
    back = "Going back, the pixels of a window get equal shares of its δ."

    def _combined(self, values: Vector, parts: list[Neuron], most: int) -> Formula:
        total = full_sum(values, lambda i: factor(values[i], parts[i]), most)
        return formula("(", total, f") / {len(values)}")

    def _shares(self, before: Vector) -> Vector:
        return np.full(len(before), 1 / self.layer.size**2)
