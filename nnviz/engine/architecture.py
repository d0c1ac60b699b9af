"""What fixes a family of networks: the depth B, the widths d⁽ᵇ⁾ and the activations h⁽ᵇ⁾."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import prod

from nnviz.engine.activations import ACTIVATIONS, Activation
from nnviz.engine.arrays import Matrix, Vector
from nnviz.engine.layers import AnyLayer
from nnviz.engine.layers.kind import Kind, Shape
from nnviz.errors import InputError, whole_number

MAX_LAYERS = 32
MAX_PARAMETERS = 20_000_000


@dataclass(frozen=True)
class Architecture:
    """`inputs` is d⁽⁰⁾ and `layers[b - 1]` is layer b. Softmax may follow the last layer."""

    inputs: int
    layers: Sequence[AnyLayer]
    softmax: bool = False

    def __post_init__(self) -> None:
        object.__setattr__(self, "inputs", whole_number(self.inputs, "The number of inputs", 1))
        object.__setattr__(self, "layers", tuple(self.layers))
        for layer in self.layers:
            if not isinstance(layer, Kind):
                raise InputError(f"Each layer must be a Layer(width, activation), not {layer!r}.")
        whole_number(self.depth, "The number of layers", 1, MAX_LAYERS)
        if self.parameters > MAX_PARAMETERS:
            raise InputError(
                f"That network would have {self.parameters:,} parameters, "
                f"and the limit is {MAX_PARAMETERS:,}."
            )
        if self.softmax and self.outputs == 1:
            raise InputError("Softmax needs at least two outputs: of a single one it is always 1.")
        if self.softmax and self.layers[-1].activation != "identity":
            raise InputError("Softmax takes z itself, so the last activation must be identity.")

    @property
    def depth(self) -> int:
        """B."""
        return len(self.layers)

    @property
    def outputs(self) -> int:
        return self.widths[-1]

    @cached_property
    def output_shapes(self) -> tuple[Shape, ...]:
        """The shape of a⁽⁰⁾ … a⁽ᴮ⁾."""
        shapes: list[Shape] = [(self.inputs,)]
        for layer in self.layers:
            shapes.append(layer.output_shape(shapes[-1]))
        return tuple(shapes)

    @property
    def placed(self) -> list[tuple[Kind, Shape]]:
        """Each layer, with the shape of what it reads."""
        return list(zip(self.layers, self.output_shapes, strict=False))

    @cached_property
    def widths(self) -> tuple[int, ...]:
        """d⁽⁰⁾ … d⁽ᴮ⁾."""
        return tuple(map(prod, self.output_shapes))

    @cached_property
    def activations(self) -> tuple[Activation, ...]:
        """h⁽¹⁾ … h⁽ᴮ⁾."""
        return tuple(ACTIVATIONS[layer.activation] for layer in self.layers)

    @cached_property
    def shapes(self) -> tuple[tuple[int, int], ...]:
        """The shape of each W⁽ᵇ⁾, whose extra row multiplies the constant a₀ = 1."""
        return tuple(layer.weight_shape(before) for layer, before in self.placed)

    @cached_property
    def parameters(self) -> int:
        return sum(rows * columns for rows, columns in self.shapes)

    @cached_property
    def cost(self) -> int:
        """The multiplications in a forward pass of one point."""
        return sum(layer.cost(before) for layer, before in self.placed)

    def spread(self, b: int) -> float:
        """The standard deviation that the weights of layer b start with."""
        return self.layers[b - 1].spread(self.output_shapes[b - 1], is_last=b == self.depth)

    def penalized(self, weights: Sequence[Matrix]) -> list[Matrix]:
        """The rows of each W⁽ᵇ⁾ that a penalty applies to."""
        return [W[layer.penalized] for layer, W in zip(self.layers, weights, strict=True)]

    def matrices(self, theta: Vector) -> tuple[Matrix, ...]:
        """View a flat vector, with one entry for each parameter, as W⁽¹⁾ … W⁽ᴮ⁾."""
        views, start = [], 0
        for rows, columns in self.shapes:
            views.append(theta[start : start + rows * columns].reshape(rows, columns))
            start += rows * columns
        return tuple(views)
