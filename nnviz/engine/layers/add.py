"""The end of a skip connection: an earlier a is added to the one just before."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import prod
from typing import NamedTuple, Self

import numpy as np

from nnviz.engine.arrays import Matrix, shape_text
from nnviz.engine.layers.kind import (
    MAX_LAYERS,
    Flat,
    Gap,
    Kind,
    Maps,
    Pass,
    Shape,
    Tokens,
    activation_setting,
    as_pictures,
    int_setting,
)
from nnviz.errors import InputError


@dataclass(frozen=True)
class Add(Kind):
    """a⁽ᵇ⁾ = h(a⁽ᵇ⁻¹⁾ + a⁽ˢ⁾), where s = b − 1 − `span`.

    Its W depends on the shape of a⁽ˢ⁾ too, so the architecture's `Shortcut` tells that.
    """

    span: int = int_setting(
        "A skip's span", 1, MAX_LAYERS, "How many layers the skip connection jumps over"
    )
    activation: str = activation_setting("identity")
    name = "add"
    label = "Skip connection"
    examples = "add:2", "add:2:relu"
    takes_list = True

    @classmethod
    def suited_to(cls, gap: Gap) -> Iterator[Self]:
        yield from (cls(2), cls(1))

    @property
    def is_linear(self) -> bool:
        return False

    @property
    def penalized(self) -> slice:
        return slice(1, None)

    def make_pass(self, before: Shape, inputs: Matrix, sparse: bool) -> Pass:
        return AddPass(self, before, inputs)


class Shortcut(NamedTuple):
    """How a⁽ˢ⁾ reaches an `Add`: as it is, or through a projection of each pixel's channels."""

    source: int
    """s."""
    reads: Shape
    """The shape of a⁽ˢ⁾. Maps that are added to a plain list are read as one."""
    gives: Shape
    stride: int

    @classmethod
    def between(cls, source: int, reads: Shape, gives: Shape) -> Self:
        """The stride is the smallest at which a 1 × 1 kernel finds as many pixels as it `gives`."""
        if isinstance(reads, Tokens):
            raise InputError(
                "Tokens can't be added to vectors. Start the skip connection after the embedding."
            )
        if isinstance(gives, Flat):
            return cls(source, Flat((prod(reads),)), gives, 1)
        sides = list(zip(reads[:-1], gives[:-1], strict=False))
        stride = max((-(-old // new) for old, new in sides), default=1)
        if type(reads) is not type(gives) or any(-(-old // stride) != new for old, new in sides):
            advice = " Give the convolutions between them a padding that keeps the picture's size."
            raise InputError(
                f"It would add {shape_text(reads)} values to {shape_text(gives)}, and no stride "
                f"turns the one size into the other.{advice if isinstance(reads, Maps) else ''}"
            )
        return cls(source, reads, gives, stride)

    @property
    def projects(self) -> bool:
        return self.reads != self.gives

    @property
    def weight_shape(self) -> tuple[int, int]:
        return (1 + self.reads[-1], self.gives[-1]) if self.projects else (0, 0)

    @property
    def cost(self) -> int:
        return prod(self.gives[:-1]) * prod(self.weight_shape)

    def pixels(self, values: Matrix) -> Matrix:
        """A view of those pixels of a⁽ˢ⁾ that it reads, with axes for the channel and the point."""
        every = (slice(None, None, self.stride),) * (len(self.reads.row) - 1)
        return as_pictures(values, self.reads.row)[every]


class AddPass(Pass):
    shortcut: Shortcut
    skipped: Matrix
    """a⁽ˢ⁾. The propagation sets both."""

    def forward(self, W: Matrix) -> None:
        if self.shortcut.projects:
            projected = _mixed(self.shortcut.pixels(self.skipped), W[1:])
            np.add(projected, W[0, :, None], as_pictures(self.z, self.shape.row))
        np.add(self.inputs[:, 1:], self.z if self.shortcut.projects else self.skipped, self.z)
        self.activate()

    def backward(self, W: Matrix, slope: Matrix | None, gradient: Matrix | None) -> None:
        if slope is not None:
            slope[:] = self.delta
        if gradient is not None and self.shortcut.projects:
            delta, pixels = (
                as_pictures(self.delta, self.shape.row),
                self.shortcut.pixels(self.skipped),
            )
            others = (*range(delta.ndim - 2), delta.ndim - 1)
            gradient[0] = delta.sum(axis=others)
            gradient[1:] = np.tensordot(pixels, delta, (others, others))

    def back_along_skip(self, W: Matrix, slope: Matrix) -> None:
        """Add its share to `slope` = ∂L̂/∂a⁽ˢ⁾, which layer s + 1 has filled in."""
        if self.shortcut.projects:
            pixels = self.shortcut.pixels(slope)
            pixels += _mixed(as_pictures(self.delta, self.shape.row), W[1:].T)
        else:
            slope += self.delta


def _mixed(pixels: Matrix, W: Matrix) -> Matrix:
    """The channels of each pixel times W, in one product."""
    return np.tensordot(pixels, W, (-2, 0)).mT
