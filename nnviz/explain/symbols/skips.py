"""What travels along a skip connection: a⁽ˢ⁾ forward, and δ back."""

from dataclasses import dataclass

import numpy as np

from nnviz.engine.arrays import Matrix, Vector
from nnviz.engine.layers.add import Shortcut
from nnviz.engine.layers.kind import Maps
from nnviz.explain.parts import Neuron, Weight, WeightMatrix, WholeLayer
from nnviz.explain.symbols.names import FLAT, TRANSPOSED, Names
from nnviz.explain.symbols.terms import (
    Formula,
    Term,
    called,
    factor,
    formula,
    full_sum,
    product,
    symbol,
)
from nnviz.explain.symbols.writing import most_entries


@dataclass(frozen=True)
class Skip:
    """The one that ends in layer b. Its numbers have a row for each point."""

    names: Names
    b: int

    @property
    def shortcut(self) -> Shortcut:
        return self.names.architecture.shortcuts[self.b]

    @property
    def is_by_pixel(self) -> bool:
        return self.shortcut.projects and isinstance(self.shortcut.reads, Maps)

    @property
    def flattens(self) -> bool:
        return self.names.architecture.output_shapes[self.shortcut.source] != self.shortcut.reads

    def read(self, values: Matrix) -> Matrix:
        """A view of what it reads of a⁽ˢ⁾, with the channels last."""
        every = (slice(None, None, self.shortcut.stride),) * (len(self.shortcut.reads) - 1)
        return values.reshape(len(values), *self.shortcut.reads)[:, *every]

    def onward(self, W: Matrix, a: Matrix) -> Matrix:
        if not self.shortcut.projects:
            return a
        return np.reshape(self.read(a) @ W[1:] + W[0], (len(a), -1))

    def back(self, W: Matrix, deltas: Matrix) -> Matrix:
        """Its share of ∂L̂/∂a⁽ˢ⁾."""
        if not self.shortcut.projects:
            return deltas
        slopes = np.zeros((len(deltas), np.prod(self.shortcut.reads)))
        self.read(slopes)[:] = deltas.reshape(len(deltas), *self.shortcut.gives) @ W[1:].T
        return slopes

    def sources(self, j: int) -> list[Neuron]:
        """What neuron j of layer b gets from layer s, in the order of the rows of W."""
        s, reads, gives, stride = self.shortcut
        if not self.shortcut.projects:
            return [Neuron(s, j)]
        spot = [stride * i for i in np.unravel_index(j - 1, gives)[:-1]]
        first = 1 + int(np.ravel_multi_index((*spot, 0), reads))
        return [Neuron(s, first + i) for i in range(reads[-1])]

    def values(self, batch: bool = False) -> Formula:
        """a⁽ˢ⁾ without any leading 1."""
        s, a = self.shortcut.source, self.names.vector(self.shortcut.source, batch)
        if self.names.is_led(s):
            about = f"The values of {f'layer {s}' if s else 'the input'} without the leading 1."
            a = symbol(f"{a.source}_{{{':,' * batch}1:}}", about, WholeLayer(s))
        return called(FLAT, a) if self.flattens else (a,)

    @property
    def projection(self) -> Term:
        """As a function of maps."""
        stride = self.shortcut.stride
        where = f"every pixel, in steps of {stride} down and across" if stride > 1 else "each pixel"
        about = f"The projection in layer {self.b}. Its W mixes the channels of {where}."
        return symbol(rf"\mathrm{{proj}}^{{({self.b})}}", about, WeightMatrix(self.b))

    @property
    def weights_back(self) -> Term:
        if self.names.separate:
            return self.names.matrix(self.b)
        about = f"The weights into layer {self.b} without row 0: no δ flows to the constant."
        return symbol(f"W^{{({self.b})}}_{{1:}}", about, WeightMatrix(self.b, biases=False))

    def back_name(self, delta: Formula) -> Formula:
        """What `back` gives for maps."""
        about = (
            f"The projection of layer {self.b} in reverse. Each pixel that it read gets the δ of "
            "its result through the same weights, and any other pixel gets 0."
        )
        turned = symbol(self.projection.source, about, self.projection.part)
        return formula(turned, TRANSPOSED, "(", delta, ")")

    def worked_back(self, W: Matrix, deltas: Vector, j: int) -> tuple[Formula, Formula]:
        """What neuron j of layer s gets back, in symbols and in numbers."""
        b, (_, reads, gives, stride) = self.b, self.shortcut
        if not self.shortcut.projects:
            return formula(self.names.delta(b, j)), formula(factor(deltas[j - 1], Neuron(b, j)))
        *spot, i = map(int, np.unravel_index(j - 1, reads))
        if any(place % stride for place in spot):
            zero = formula(symbol("0", f"The stride of layer {b}'s projection leaves it out."))
            return zero, formula("0")
        first = int(np.ravel_multi_index((*(place // stride for place in spot), 0), gives))
        w, own = W[1 + i], deltas[first : first + gives[-1]]

        def term(k: int) -> Formula:
            return product(w[k], Weight(b, 1 + i, 1 + k), own[k], Neuron(b, 1 + first + k))

        about = f"The sum over the values of layer {b} that its projection makes of this one."
        letter = "w" if self.names.separate else "W"
        total = symbol(rf"\Sigma\,{letter}^{{({b})}}\,\delta^{{({b})}}", about, WholeLayer(b))
        return (total,), full_sum(w * own, term, most_entries())


def skips_from(names: Names, s: int) -> list[Skip]:
    return [Skip(names, b) for source, b in names.architecture.skips if source == s]
