"""What fixes a family of networks: the depth B, the widths d⁽ᵇ⁾ and the activations h⁽ᵇ⁾."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import prod
from typing import Any, cast

from numpy.random import Generator

from nnviz.engine.activations import ACTIVATIONS, Activation
from nnviz.engine.arrays import Matrix, Vector
from nnviz.engine.initializers import Initialization, glorot
from nnviz.engine.layers import KINDS, AnyLayer
from nnviz.engine.layers.add import Shortcut
from nnviz.engine.layers.dense import Layer
from nnviz.engine.layers.kind import MAX_LAYERS, Flat, Kind, Maps, Positions, Shape, Tokens
from nnviz.errors import InputError, counted, described, listing, whole_number

MAX_PARAMETERS = 20_000_000
MAX_COST = 2_500_000_000
MAX_FOOTPRINT = 10_000_000


@dataclass(frozen=True)
class Architecture:
    """`layers[b - 1]` is layer b. Softmax may follow the last layer."""

    inputs: int | tuple[int, ...]
    """d⁽⁰⁾, or a `Shape`. A plain tuple is a picture's rows, columns and any channels."""
    layers: Sequence[AnyLayer]
    softmax: bool = False

    def __post_init__(self) -> None:
        object.__setattr__(self, "inputs", _checked_inputs(self.inputs))
        object.__setattr__(self, "layers", checked_layers(self.layers, "layers"))
        whole_number(self.depth, "The number of layers", 1, MAX_LAYERS)
        point = "sequence" if self.reads_sequences else "picture"
        for amount, limit, what in (
            (self.parameters, MAX_PARAMETERS, "have {:,} parameters"),
            (self.cost, MAX_COST, "take {:,} multiplications for each " + point),
            (self.footprint, MAX_FOOTPRINT, "hold {:,} values for each " + point),
        ):
            if amount > limit:
                raise InputError(
                    f"That network would {what.format(amount)}, and the limit is {limit:,}."
                )
        if self.softmax and prod(self.output_shapes[-1].row) == 1:
            raise InputError(
                "Softmax needs at least two outputs. With only one, its value is always 1."
            )
        if self.softmax and self.layers[-1].activation != "identity":
            raise InputError("Softmax takes z itself, so the last activation must be identity.")

    def __reduce__(self) -> tuple[Any, ...]:
        return Architecture, (self.inputs, self.layers, self.softmax)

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
        shapes = [
            Flat((self.inputs,)) if isinstance(self.inputs, int) else cast(Shape, self.inputs)
        ]
        for b, layer in enumerate(self.layers, 1):
            try:
                layer.check_reads(shapes[-1])
                shapes.append(layer.output_shape(shapes[-1]))
            except InputError as error:
                raise InputError(f"Layer {b} can't read what comes before it. {error}") from None
        return tuple(shapes)

    @cached_property
    def skips(self) -> tuple[tuple[int, int], ...]:
        """(s, b) for each layer b that also reads a⁽ˢ⁾, in the order of b."""
        skips: list[tuple[int, int]] = []
        for b, layer in enumerate(self.layers, 1):
            if not layer.span:
                continue
            if (s := b - 1 - layer.span) < 0:
                raise InputError(
                    f"The skip connection into layer {b} would jump over "
                    f"{counted(layer.span, 'layer')}, but the network has only "
                    f"{counted(b - 1, 'layer')} before it."
                )
            for start, end in skips:
                if start < s < end:
                    raise InputError(
                        f"The skip from layer {s} to layer {b} would cross the one from "
                        f"{f'layer {start}' if start else 'the input'} to layer {end}. "
                        "A skip may lie inside another one, or after it, but they can't cross."
                    )
            skips.append((s, b))
        return tuple(skips)

    @cached_property
    def shortcuts(self) -> dict[int, Shortcut]:
        """By b, how each skip brings a⁽ˢ⁾ to that layer's shape."""
        shapes, shortcuts = self.output_shapes, {}
        for s, b in self.skips:
            try:
                shortcuts[b] = Shortcut.between(s, shapes[s], shapes[b])
            except InputError as error:
                raise InputError(
                    f"The skip connection into layer {b} doesn't fit. {error}"
                ) from None
        return shortcuts

    def is_skipped(self, b: int) -> bool:
        """Whether a skip jumps over layer b, so that a⁽ᵇ⁾ alone doesn't decide f(x)."""
        return any(s < b < end for s, end in self.skips)

    def last_cut(self, b: int) -> int:
        """The last of the layers 0 … b that no skip jumps over."""
        return next(c for c in range(b, -1, -1) if not self.is_skipped(c))

    @property
    def outline(self) -> str:
        """Such as 784-200-10, or 28×28×1-24×24×8-10."""
        return "-".join("×".join(map(str, shape)) for shape in self.output_shapes)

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
        return tuple(
            self.shortcuts[b].weight_shape if layer.span else layer.weight_shape(before)
            for b, (layer, before) in enumerate(self.placed, 1)
        )

    @cached_property
    def parameters(self) -> int:
        return sum(rows * columns for rows, columns in self.shapes)

    @cached_property
    def cost(self) -> int:
        """The multiplications and comparisons in a forward pass of one point."""
        projections = sum(shortcut.cost for shortcut in self.shortcuts.values())
        return projections + sum(layer.cost(before) for layer, before in self.placed)

    @cached_property
    def footprint(self) -> int:
        """How many values the layers hold for one point."""
        return sum(layer.footprint(before) for layer, before in self.placed)

    @cached_property
    def needs_whole_batch(self) -> bool:
        return any(layer.needs_whole_batch for layer in self.layers)

    @property
    def reads_pictures(self) -> bool:
        return isinstance(self.inputs, Maps)

    @cached_property
    def reads_sequences(self) -> bool:
        """Then f(x) has a vector for each position, and softmax is taken of each of those."""
        return isinstance(self.inputs, Tokens | Positions)

    @cached_property
    def is_dense(self) -> bool:
        return all(isinstance(layer, Layer) for layer in self.layers)

    @cached_property
    def weighted(self) -> list[int]:
        """The b of each layer that has weights."""
        return [b for b, (rows, _) in enumerate(self.shapes, 1) if rows]

    @cached_property
    def mixing(self) -> list[int]:
        """The b of each layer with neurons or filters of its own. A project's last is one."""
        return [b for b, layer in enumerate(self.layers, 1) if layer.mixes]

    def origin(self, b: int) -> int:
        """The layer that made the channels of layer b: that one, an earlier one, or 0."""
        return max((each for each in self.mixing if each <= b), default=0)

    def reader(self, b: int) -> int:
        """The first layer after b that mixes its channels."""
        return min(each for each in self.mixing if each > b)

    @property
    def normalizes(self) -> bool:
        return any(layer.normalizes for layer in self.layers)

    @property
    def drops(self) -> bool:
        return any(layer.drops for layer in self.layers)

    @cached_property
    def sampling(self) -> list[int]:
        """The b of each layer that draws a code."""
        return [b for b, layer in enumerate(self.layers, 1) if layer.samples]

    @cached_property
    def has_statistics(self) -> bool:
        return any(each.size for each in self.starting_statistics)

    @cached_property
    def starting_statistics(self) -> tuple[Matrix, ...]:
        return tuple(layer.starting_statistics(before) for layer, before in self.placed)

    def up_to(self, b: int) -> "Architecture":
        """Layers 1 … b, without softmax."""
        return Architecture(self.inputs, self.layers[:b])

    def after(self, b: int) -> "Architecture":
        """The layers that turn a⁽ᵇ⁾ into f(x). No skip may jump over layer b."""
        return Architecture(self.output_shapes[b], self.layers[b:], self.softmax)

    def spread(self, b: int) -> float:
        """The standard deviation that the weights of layer b start with."""
        if b in self.shortcuts:
            rows, columns = self.shapes[b - 1]
            return glorot(rows - 1, columns) if rows else 0
        own = self.layers[b - 1].spread(self.output_shapes[b - 1], is_last=b == self.depth)
        return self._damping.get(b, 1) * own

    @cached_property
    def _damping(self) -> dict[int, float]:
        """Each skip would double the variance, so the last weights that it jumps start small."""
        own = [b for b in self.weighted if b not in self.shortcuts]
        ends = (max((b for b in own if s < b < end), default=0) for s, end in self.skips)
        return {b: len(self.skips) ** -0.5 for b in ends if b}

    def starting_weights(self, b: int, random: Generator, how: Initialization) -> Matrix:
        """The biases start at 0."""
        mean = self._damping.get(b, 1) * self.layers[b - 1].starting_mean
        W = random.normal(
            mean, how.own_spread(b) or how.factor * self.spread(b), self.shapes[b - 1]
        )
        if self.layers[b - 1].has_biases:
            W[:1] = 0
        return W

    def penalized(self, weights: Sequence[Matrix], frozen: int = 0) -> list[Matrix]:
        """The rows of each W⁽ᵇ⁾ that a penalty applies to. A frozen layer has none."""
        both = enumerate(zip(self.layers, weights, strict=True))
        return [W[:0] if i < frozen else W[layer.penalized] for i, (layer, W) in both]

    def matrices(self, theta: Vector) -> tuple[Matrix, ...]:
        """View a flat vector, with one entry for each parameter, as W⁽¹⁾ … W⁽ᴮ⁾."""
        views, start = [], 0
        for rows, columns in self.shapes:
            views.append(theta[start : start + rows * columns].reshape(rows, columns))
            start += rows * columns
        return tuple(views)


def checked_layers(given: object, what: str) -> tuple[AnyLayer, ...]:
    if isinstance(given, str) or not isinstance(given, Iterable):
        raise InputError(f"{what} must be a list of layers, not {described(given)}.")
    for layer in (layers := tuple(given)):
        if not isinstance(layer, Kind):
            others = listing(kind.__name__ for kind in list(KINDS.values())[1:])
            raise InputError(
                f"Each layer must be a Layer(width, activation), or a {others}, not {layer!r}."
            )
    return layers


def _checked_inputs(inputs: object) -> int | Shape:
    if isinstance(inputs, Tokens):
        return inputs
    if not isinstance(inputs, tuple | list):
        return whole_number(inputs, "The number of inputs", 1)
    if len(inputs) not in (1, 2, 3):
        raise InputError(f"A picture has rows, columns and channels, not the shape {inputs!r}.")
    sides = [whole_number(side, "Each side of the input's shape", 1) for side in inputs]
    if len(sides) == 1:
        return sides[0]
    return inputs if isinstance(inputs, Shape) else Maps((*sides, 1)[:3])
