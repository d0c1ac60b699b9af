"""What fixes a family of networks: the depth B, the widths d⁽ᵇ⁾ and the activations h⁽ᵇ⁾."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from nnviz.engine.activations import ACTIVATIONS, Activation
from nnviz.engine.arrays import Matrix, Vector
from nnviz.engine.initializers import glorot
from nnviz.errors import InputError, look_up, whole_number

MAX_LAYERS = 32
MAX_WIDTH = 4096
MAX_PARAMETERS = 20_000_000


@dataclass(frozen=True)
class Layer:
    """`width` neurons that share one activation function."""

    width: int
    activation: str

    def __post_init__(self) -> None:
        object.__setattr__(self, "width", whole_number(self.width, "A layer's width", 1, MAX_WIDTH))
        look_up(ACTIVATIONS, self.activation, "activation")


@dataclass(frozen=True)
class Architecture:
    """`inputs` is d⁽⁰⁾ and `layers[b - 1]` is layer b. Softmax may follow the last layer."""

    inputs: int
    layers: Sequence[Layer]
    softmax: bool = False

    def __post_init__(self) -> None:
        object.__setattr__(self, "inputs", whole_number(self.inputs, "The number of inputs", 1))
        object.__setattr__(self, "layers", tuple(self.layers))
        for layer in self.layers:
            if not isinstance(layer, Layer):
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
        return self.layers[-1].width

    @cached_property
    def widths(self) -> tuple[int, ...]:
        """d⁽⁰⁾ … d⁽ᴮ⁾."""
        return (self.inputs, *(layer.width for layer in self.layers))

    @cached_property
    def activations(self) -> tuple[Activation, ...]:
        """h⁽¹⁾ … h⁽ᴮ⁾."""
        return tuple(ACTIVATIONS[layer.activation] for layer in self.layers)

    @cached_property
    def shapes(self) -> tuple[tuple[int, int], ...]:
        """The shape of each W⁽ᵇ⁾, whose extra row multiplies the constant a₀ = 1."""
        return tuple((before + 1, after) for before, after in pairwise(self.widths))

    @cached_property
    def parameters(self) -> int:
        return sum(rows * columns for rows, columns in self.shapes)

    @cached_property
    def cost(self) -> int:
        """The multiplications in a forward pass of one point."""
        return sum(rows * columns for rows, columns in self.shapes)

    def spread(self, b: int) -> float:
        """The standard deviation that the weights of layer b start with."""
        # No layer follows the last one, so it has no signal to keep alive and starts undecided.
        initializer = glorot if b == self.depth else self.activations[b - 1].initializer
        return initializer(self.widths[b - 1], self.widths[b])

    def matrices(self, theta: Vector) -> tuple[Matrix, ...]:
        """View a flat vector, with one entry for each parameter, as W⁽¹⁾ … W⁽ᴮ⁾."""
        views, start = [], 0
        for rows, columns in self.shapes:
            views.append(theta[start : start + rows * columns].reshape(rows, columns))
            start += rows * columns
        return tuple(views)
