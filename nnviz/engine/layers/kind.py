"""What every kind of layer can do. `before` is the shape of the values that it reads."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import MISSING, Field, field, fields, replace
from math import prod
from typing import Any, ClassVar, Literal, NamedTuple, Self

import numpy as np
from numpy.random import Generator

from nnviz.engine.activations import ACTIVATIONS
from nnviz.engine.arrays import Flags, Matrix, aligned, shape_text
from nnviz.engine.initializers import glorot
from nnviz.errors import InputError, counted, look_up, whole_number

MAX_LAYERS = 200
MAX_TOKENS = 1_000_000


class Shape(tuple[int, ...]):
    """The axes of one point's values. Its class says what they are; their number doesn't."""

    @property
    def row(self) -> "Shape":
        """What one row of a `Pass` holds: a point, or one position of a sequence."""
        return self


class Flat(Shape):
    """A plain list: its width."""


class Maps(Shape):
    """A picture or its feature maps: their rows, columns and channels."""


class Positions(Shape):
    """A sequence: its length, and the width of the vector at each position."""

    @property
    def row(self) -> Shape:
        return Flat(self[1:])


class Tokens(Shape):
    """A sequence of `length` indices, each of one of `count` tokens. Its one axis is the length."""

    count: int  # type: ignore[assignment]

    def __new__(cls, count: int, length: int) -> Self:
        self = super().__new__(cls, [whole_number(length, "A sequence's length", 1)])
        self.count = whole_number(count, "The number of different tokens", 1, MAX_TOKENS)
        return self

    @property
    def length(self) -> int:
        return self[0]

    @property
    def row(self) -> Shape:
        return Flat((1,))

    def __getnewargs__(self) -> tuple[int, int]:
        return self.count, self.length

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Tokens) and self.__getnewargs__() == other.__getnewargs__()

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return hash(self.__getnewargs__())

    def __repr__(self) -> str:
        return f"Tokens(count={self.count}, length={self.length})"


class Window(NamedTuple):
    """The pixels that one pixel of a layer reads, on a picture with `padding` zeros around it."""

    size: int = 1
    stride: int = 1
    padding: int = 0
    all_channels: bool = False


class Pass(ABC):
    """One layer's z, a and δ for some data points, one point a row.

    `inputs` is a⁽ᵇ⁻¹⁾ and `outputs` is a⁽ᵇ⁾, each behind the constant a₀ = 1. The next layer's
    `inputs` is this very `outputs`, so nothing is copied between layers. A sequence has a row for
    each position instead, point after point, so a layer that treats them alike needs no more code.
    """

    knows_training: ClassVar[bool] = False
    """Whether it works otherwise in training, and so needs `statistics` and `random`."""
    statistics: Matrix
    """The layer's running statistics, which a forward pass in training moves."""
    trains = False
    """Whether it is the trainer's, which goes backward too and reads only the last z."""
    calibrates = False
    """Whether `statistics` become those of the very points, outside training."""
    random: Generator | None = None
    """The layer's stream in this step of training, and None outside training."""
    length = 1
    """How many rows a point has. A sequence may be cut shorter than its shape says."""
    kept: Flags | None = None
    """Which values the last forward pass kept, if it dropped any at random."""

    def __init__(
        self, layer: "Kind", before: Shape, inputs: Matrix, shape: Shape | None = None
    ) -> None:
        """`shape` is that of what it gives, if the layer alone doesn't decide that."""
        self.layer, self.before, self.shape = layer, before, shape or layer.output_shape(before)
        self.inputs, self.h, width = inputs, ACTIVATIONS[layer.activation], prod(self.shape.row)
        # Stored column by column, the part of a matrix behind its constant is still contiguous.
        self.outputs = self.buffer(1 + width)
        self.outputs[:, 0] = 1
        self.a = self.outputs[:, 1:]
        self.z = self.a if layer.activation == "identity" else self.buffer(width)
        self.delta = self.buffer(width)

    def buffer(self, columns: int) -> Matrix:
        """An empty matrix with as many rows as `inputs`, stored column by column."""
        make = aligned if isinstance(self.shape, Positions) else np.empty
        return make((columns, len(self.inputs)), self.inputs.dtype).T

    def read(self, x: Matrix) -> None:
        """Take the network's input, as the first layer does."""
        self.inputs[:, 1:] = x

    def by_position(self, values: Matrix) -> Matrix:
        """View a buffer of a sequence with the axes column, point and position."""
        return values.T.reshape(values.shape[1], len(values) // self.length, self.length)

    @abstractmethod
    def forward(self, W: Matrix) -> None:
        """Fill in z and a."""

    @abstractmethod
    def backward(self, W: Matrix, slope: Matrix | None, gradient: Matrix | None) -> None:
        """From δ, fill in `slope` = ∂L̂/∂a⁽ᵇ⁻¹⁾ and `gradient` = ∂L̂/∂W⁽ᵇ⁾, where they are given."""

    def activate(self) -> None:
        """a = h(z)."""
        if self.z is not self.a:
            self.h.function(self.z, self.a)

    def through_activation(self) -> None:
        """Turn ∂L̂/∂a⁽ᵇ⁾, which the next layer has left in `delta`, into δ = ∂L̂/∂z⁽ᵇ⁾."""
        if self.z is not self.a:
            self.delta *= self.h.derivative(self.z, self.a)

    def through_time(self) -> None:  # noqa: B027
        """Add to δ what reaches the loss through its own later positions, as a state does."""


class Gap(NamedTuple):
    """Where a new layer is to stand."""

    before: Shape
    is_first: bool
    activation: str
    """The one that the hidden layers around it use."""
    reader: "Kind"
    """The next layer that mixes."""


def setting(check: Callable[[object], object], about: str, default: Any = MISSING) -> Any:
    """A field of a kind. `check` returns a fit value, and raises an `InputError` for any other."""
    return field(default=default, metadata={"check": check, "about": about})


def int_setting(what: str, least: int, most: int, about: str, default: Any = MISSING) -> Any:
    return setting(lambda value: whole_number(value, what, least, most), about, default)


def activation_setting(default: Any = MISSING) -> Any:
    def known(name: Any) -> Any:
        look_up(ACTIVATIONS, name, "activation")
        return name

    return setting(
        known, "The function that turns a neuron's weighted sum z into its activation a", default
    )


class Kind(ABC):
    """A layer's settings, which are the fields of a frozen dataclass.

    `--hidden`, the project file and the window's popover are built from those fields. Whatever
    else edits, diagnostics and menus must know, they ask of the traits below.
    """

    __dataclass_fields__: ClassVar[dict[str, Field[Any]]]
    activation: str = "identity"
    """A kind that has one makes this a setting. In others, z is a."""
    span: int = 0
    """A kind that also reads an earlier a makes this a setting: the layers that it jumps over."""
    name: ClassVar[str]
    """Its word on the command line and in a file."""
    label: ClassVar[str]
    examples: ClassVar[tuple[str, ...]]
    """How `--hidden` may spell it."""
    mixes: ClassVar[bool] = False
    """Whether it makes channels of its own from all those before it. Others pass them on."""
    unit: ClassVar[str] = "neuron"
    width_field: ClassVar[str] = "width"
    """What a kind that mixes calls a column of its W, and the setting that counts those."""
    count_field: ClassVar[str] = ""
    """The setting that − and + change in a kind that has no such columns, if there is one."""
    slides: ClassVar[bool] = False
    """Whether it needs maps, over which its `window` slides."""
    embeds: ClassVar[bool] = False
    """Whether it reads tokens, which no other kind can."""
    needs_sequence: ClassVar[bool] = False
    """Whether it needs a vector at each position."""
    looks_back: ClassVar[bool] = False
    """Whether a position gets something from those before it."""
    has_biases: ClassVar[bool] = True
    """Whether row 0 of its W, if it has one, is added whatever it reads."""
    takes_list: ClassVar[bool] = False
    """Whether, as the first layer, it takes a picture as one plain list."""
    normalizes: ClassVar[bool] = False
    """Whether W is a shift and a scale for each channel. Such a layer suits the z before an h."""
    drops: ClassVar[bool] = False
    """Whether it drops values in training, and otherwise passes them on as they are."""
    samples: ClassVar[bool] = False
    """Whether it draws its z at random in training, and adds a divergence to the loss."""
    starting_mean: ClassVar[float] = 0
    """Of the weights below row 0."""
    input_order: ClassVar[Literal["C", "F"]] = "F"
    """How a first layer wants the network's input stored."""
    needs_whole_batch: ClassVar[bool] = False
    """Whether, in training, each point's result depends on the other points."""

    def __post_init__(self) -> None:
        for each in fields(self):
            if check := each.metadata.get("check"):
                object.__setattr__(self, each.name, check(getattr(self, each.name)))

    @classmethod
    def suited_to(cls, gap: Gap) -> Iterator[Self]:
        """The layers to try there, the best first."""
        yield cls()

    @property
    def has_activation(self) -> bool:
        return "activation" in self.__dataclass_fields__

    @property
    def is_linear(self) -> bool:
        """Whether, outside training, its z is a matrix times what it reads, plus a constant."""
        return True

    @property
    def drop_rate(self) -> float:
        return 0

    @property
    def penalized(self) -> slice:
        """The rows of W that a penalty applies to."""
        return slice(1, None) if self.mixes else slice(0)

    @property
    def units(self) -> int:
        """How many neurons or filters it has of its own."""
        return getattr(self, self.width_field) if self.mixes else 0

    @property
    def window(self) -> Window:
        """It has a meaning only where the layer gives a picture."""
        return Window()

    def changed(self, **settings: Any) -> Self:
        return replace(self, **settings)

    def with_units(self, count: int) -> Self:
        return self.changed(**{self.width_field: count})

    def check_reads(self, before: Shape) -> None:
        """Raises an `InputError` where the kind and tokens or a sequence do not go together."""
        reason, is_sequence = "", isinstance(before, Positions)
        if isinstance(before, Tokens) and not self.embeds:
            reason = "can't read tokens. Start with an embedding, which turns each into a vector."
        elif self.embeds and not isinstance(before, Tokens):
            reason = "looks up tokens, so it can only be the first layer of a network for text."
        elif self.needs_sequence and not is_sequence:
            reason = "needs a vector at each position of a text, as an embedding gives them."
        elif is_sequence and self.slides:
            reason = "slides over a picture. On a text, it would see the tokens that come later."
        elif is_sequence and self.needs_whole_batch:
            reason = "would let a position see the tokens that come later. Use layer normalization."
        if reason:
            raise InputError(f"{self.label} {reason}")

    def output_shape(self, before: Shape) -> Shape:
        """Raises an `InputError` that says why, if the layer can't read values of that shape."""
        return before

    def cost(self, before: Shape) -> int:
        """The multiplications or comparisons in a forward pass of one point."""
        uses = prod(self.output_shape(before)[:-1])
        return uses * prod(self.weight_shape(before)) or prod(before)

    @abstractmethod
    def make_pass(self, before: Shape, inputs: Matrix, sparse: bool) -> Pass:
        """`sparse` tells a first layer that many inputs are 0 at all the points of a batch."""

    def make_joint_pass(self, following: "Kind", before: Shape, inputs: Matrix) -> Pass | None:
        """A quicker pass that does the following layer's work too, and keeps only its values."""
        return None

    def make_pass_for_few(
        self, before: Shape, inputs: Matrix, folded: "Kind | None"
    ) -> Pass | None:
        """A pass that is quicker for a few pictures. It may do a `folded` normalization's work."""
        return None

    def weight_shape(self, before: Shape) -> tuple[int, int]:
        """With the biases in row 0, or 0 × 0 for a layer without weights."""
        return 0, 0

    def spread(self, before: Shape, is_last: bool) -> float:
        """The standard deviation that the weights start with."""
        # No layer follows the last one, so it has no signal to keep alive and starts undecided.
        initializer = glorot if is_last else ACTIVATIONS[self.activation].initializer
        inputs, outputs = self.weight_shape(before)[0] - 1, self.window.size**2 * self.units
        return initializer(inputs, outputs) if self.mixes else 0

    def starting_statistics(self, before: Shape) -> Matrix:
        """What it tracks in training beside its weights; for most kinds, nothing."""
        return np.empty((0, 0))

    def kept(self, random: Generator, points: int, width: int) -> Flags:
        """The stream is used point by point, so a mask doesn't depend on how a batch is cut up."""
        return random.random((points, width), np.float32) >= self.drop_rate

    def footprint(self, before: Shape) -> int:
        """How many values its pass holds for one point."""
        return prod(self.output_shape(before))


def slide(layer: Kind, before: Shape, channels: int) -> Maps:
    """The maps that have a pixel for each place that the layer's window finds."""
    size, stride, padding, _ = layer.window
    if not isinstance(before, Maps):
        raise InputError(
            f"{layer.label} slides over a picture, but here it would read a plain list of "
            f"{counted(prod(before), 'number')}. It can't follow a dense layer or read a table."
        )
    if size > min(before[:2]) + 2 * padding:
        padded = f", even with a padding of {padding}" if padding else ""
        raise InputError(
            f"{layer.label} over {size} × {size} pixels is larger than the "
            f"{shape_text(before[:2])} picture that it would read{padded}."
        )
    rows, columns = ((side + 2 * padding - size) // stride + 1 for side in before[:2])
    return Maps((rows, columns, channels))


def as_pictures(values: Matrix, shape: tuple[int, ...]) -> Matrix:
    """View a pass's buffer with these axes, and then an axis for the points.

    The points come last in memory too, so that a shifted or strided copy still moves long runs.
    """
    return values.T.reshape(*shape, len(values))
