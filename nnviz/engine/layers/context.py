"""A fixed memory: each position gets the last few vectors side by side."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import prod
from typing import Self

from nnviz.engine.arrays import Matrix
from nnviz.engine.layers.kind import Gap, Kind, Pass, Positions, Shape, int_setting

MAX_SIZE = 64


@dataclass(frozen=True)
class Context(Kind):
    """The oldest vector comes first and the position's own last. Zeros stand before the start."""

    size: int = int_setting(
        "A context's size", 1, MAX_SIZE, "How many characters it sees, including the current one"
    )
    name = "context"
    label = "Context"
    count_field = "size"
    examples = ("context:3",)
    needs_sequence = looks_back = True

    @classmethod
    def suited_to(cls, gap: Gap) -> Iterator[Self]:
        yield cls(3)

    def output_shape(self, before: Shape) -> Shape:
        return Positions((before[0], self.size * before[1]))

    def cost(self, before: Shape) -> int:
        return self.size * prod(before)

    def make_pass(self, before: Shape, inputs: Matrix, sparse: bool) -> Pass:
        return ContextPass(self, before, inputs)


class ContextPass(Pass):
    def forward(self, W: Matrix) -> None:
        x = self.by_position(self.inputs[:, 1:])
        for age, part in self._parts(self.a):
            part[..., :age] = 0
            part[..., age:] = x[..., : self.length - age]

    def backward(self, W: Matrix, slope: Matrix | None, gradient: Matrix | None) -> None:
        if slope is not None:
            slope.fill(0)
            for age, part in self._parts(self.delta):
                self.by_position(slope)[..., : self.length - age] += part[..., age:]

    def _parts(self, values: Matrix) -> Iterator[tuple[int, Matrix]]:
        """Each of the vectors that stand side by side, with how many positions back it lies."""
        whole, width = self.by_position(values), self.before[1]
        for age, end in enumerate(range(len(whole), 0, -width)):
            yield min(age, self.length), whole[end - width : end]
