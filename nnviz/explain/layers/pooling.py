"""Pooling as it is written: the largest value of each window, or the mean."""

from abc import abstractmethod
from collections.abc import Iterator
from typing import ClassVar

import numpy as np

from nnviz.engine.arrays import Flags, Indices, Matrix, Vector
from nnviz.engine.layers.pooling import AvgPool, MaxPool, Pool
from nnviz.engine.network import Network
from nnviz.explain.layers.explainer import Explainer, Tile, sliding_sizes
from nnviz.explain.parts import Neuron
from nnviz.explain.patches import readers, reads
from nnviz.explain.probe import Reading
from nnviz.explain.symbols.names import Names
from nnviz.explain.symbols.quantities import Quantities, Quantity, equation, most_shown
from nnviz.explain.symbols.terms import (
    Formula,
    Line,
    Term,
    called,
    factor,
    formula,
    full_sum,
    joined,
    line,
    number,
    plain,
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
    def heading(self) -> str:
        return f"{self.function} {self.layer.size}×{self.layer.size}"

    @property
    def summary(self) -> str:
        return f"{self.layer.label} over {self.layer.size} × {self.layer.size} pixels"

    @property
    def sizes(self) -> str:
        return sliding_sizes(
            [f"⌊{side}/{self.layer.size}⌋" for side in self.before[:2]], self.shape
        )

    @property
    def settings(self) -> list[str]:
        return [f"{self.layer.size} × {self.layer.size}"]

    def name(self, names: Names) -> Term:
        return self.named(
            rf"\mathrm{{{self.function}}}_{{{self.layer.size}\times {self.layer.size}}}"
        )

    def rules(self, names: Names) -> Iterator[Line]:
        left_out = any(side % self.layer.size for side in self.before[:2])
        edge = " Rows or columns that fill no window are left out." * left_out
        yield line(
            words(
                f"Each map is cut into windows that don't overlap. {self.onward}{edge} {self.back}"
            )
        )

    def worked_z(
        self, names: Names, network: Network, reading: Reading, j: int, brief: bool = False
    ) -> Formula:
        pixel = Neuron(self.b, j)
        sources = reads(self.architecture, pixel)
        parts = [Neuron(self.b - 1, int(i)) for i in sources]
        worked = self._combined(
            reading.a[self.b - 1][sources - 1], parts, most_shown(self.architecture, len(parts))
        )
        return joined(" = ", [names.value(pixel), worked, number(reading.a[self.b][j - 1], pixel)])

    def forward(self, q: Quantities) -> Iterator[Line]:
        b, before = self.b, q.activations(self.b - 1)[q.row]

        def one_map(c: int) -> Line:
            grid = q.grid(before, b - 1, c, q.neuron(b), self._marked(before))
            return equation(
                q.a(b, c), self.name(q.names), "(", Quantity(q.a(b - 1, c).name, grid), ")"
            )

        marks = " The winners are marked." * (self._marked(before) is not None)
        yield from q.for_each_map(b, one_map, self.worked(q))
        yield line(words(f"{self.onward}{marks} A map has {self.sizes}."))

    def backward(self, q: Quantities) -> Iterator[Line]:
        b, names, pixel = self.b, q.names, q.neuron(self.b - 1)
        before, deltas = q.activations(b - 1)[q.row], q.trace.delta[b - 1][q.row]
        windows, shares = self._windows(), np.zeros(len(before))
        shares[windows] = self._shares(before[windows])
        arriving = np.zeros(len(before))
        arriving[windows] = shares[windows] * deltas[:, None]
        unpool = symbol(r"\mathrm{unpool}", self.back, self.name(names).part)

        def one_map(c: int) -> Line:
            routed = q.grid(arriving, b - 1, c, marked=self._marked(before))
            return q.back_to(b - 1, c, Quantity(called(unpool, q.delta(b, c).name), routed))

        target = q.delta(b, q.channel(b - 1))
        if not len(found := readers(self.architecture, pixel)):
            worked = line(
                names.delta(b - 1, pixel.index), " = 0", words(", as it lies in no window.")
            )
        else:
            j, share = int(found[0]), self._share_text(shares[pixel.index - 1])
            numbers = formula(share, "·", factor(deltas[j - 1], Neuron(b, j)))
            worked = q.worked_back_to(b - 1, formula(share, "·", names.delta(b, j)), numbers)
        source = line(target.name, " = ", target.numbers, words(f"  {self.back}"))
        yield from q.for_each_map(b - 1, one_map, worked, source)

    def _windows(self) -> Indices:
        """For each of its pixels a row with the places of those that it reads, from 0."""
        size, (rows, columns, channels) = self.layer.size, self.shape
        places = np.arange(np.prod(self.before)).reshape(self.before)[
            : rows * size, : columns * size
        ]
        windows = places.reshape(rows, size, columns, size, channels).transpose(0, 2, 4, 1, 3)
        return windows.reshape(-1, size * size)

    def _marked(self, before: Vector) -> Flags | None:
        """The pixels that stand out, where those aren't just the window that is worked out."""
        return None

    @abstractmethod
    def _combined(self, values: Vector, parts: list[Neuron], most: int) -> Formula: ...

    @abstractmethod
    def _shares(self, windows: Matrix) -> Matrix:
        """How much of its window's δ each pixel gets."""

    def _share_text(self, share: float) -> str:
        return f"(1/{round(1 / share)})" if 0 < share < 1 else f"{share:g}"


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

    def _shares(self, windows: Matrix) -> Matrix:
        shares = np.zeros_like(windows)
        shares[np.arange(len(windows)), windows.argmax(axis=1)] = 1
        return shares

    def _marked(self, before: Vector) -> Flags:
        windows, wins = self._windows(), np.zeros(len(before), bool)
        wins[windows] = self._shares(before[windows])
        return wins


class AveragePooling(Pooling):
    kind = AvgPool
    tile = Tile("Avg pool", "Shrinks each map to the mean of every square", "V", _ART % 0.35)
    function = "mean"
    onward = "The mean of a window stands for it."
    back = "Going back, the pixels of a window get equal shares of its δ."

    def _combined(self, values: Vector, parts: list[Neuron], most: int) -> Formula:
        total = full_sum(values, lambda i: factor(values[i], parts[i]), most)
        return formula("(", total, f") / {len(values)}")

    def _shares(self, windows: Matrix) -> Matrix:
        return np.full(windows.shape, 1 / windows.shape[1])
