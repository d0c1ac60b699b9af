"""What the explainer of every kind of layer can do."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

from nnviz.engine.activations import ACTIVATIONS
from nnviz.engine.architecture import Architecture
from nnviz.engine.arrays import Matrix, Vector, shape_text
from nnviz.engine.layers.kind import Kind, Shape
from nnviz.engine.network import Network
from nnviz.errors import InputError
from nnviz.explain.parts import Neuron, WholeLayer, has_weights, has_z
from nnviz.explain.patches import has_maps, pixel_of
from nnviz.explain.probe import Reading
from nnviz.explain.symbols.names import Names, Words
from nnviz.explain.symbols.quantities import Quantities, Quantity, Returning
from nnviz.explain.symbols.terms import (
    Formula,
    Line,
    Term,
    called,
    formula,
    line,
    plain,
    prose,
    symbol,
)


class Tile(NamedTuple):
    """How a kind of layer is offered in the palette."""

    caption: str
    about: str
    key: str
    """The one that inserts such a layer."""
    art: str
    """SVG shapes around the origin, within 56 × 28. They are outlined in the `currentColor`."""


class Facts(NamedTuple):
    """What is said of one layer, with its settings."""

    heading: str
    """As short as a column's head needs it."""
    summary: str
    latex: str
    """Its name as a function."""
    settings: Sequence[str] = ()
    """A line for each, to stand above it in a figure."""
    sizes: str = ""
    """How many rows and columns it gives, worked out, if that differs from what it reads."""
    parameters: str = ""
    """The product that counts its parameters."""


class MatrixLabels(NamedTuple):
    """What the rows and the columns of a layer's matrix stand for."""

    source: Callable[[int], str]
    """The name of a row of the engine's W⁽ᵇ⁾."""
    target: Callable[[int], str]
    """The name of a column, from 1."""
    key: str = ""
    """How to read the names, where they don't say so."""


@dataclass(frozen=True)
class Explainer(ABC):
    """It explains how layer b gets its z. The activation that follows is alike for all kinds."""

    architecture: Architecture
    layer: Kind
    b: int

    kind: ClassVar[type[Kind]]
    tile: ClassVar[Tile]
    operation: ClassVar[str]
    """What Step through calls the stage that finds z."""
    wording: ClassVar[Words] = Words()

    @property
    def before(self) -> Shape:
        return self.architecture.output_shapes[self.b - 1]

    @property
    def shape(self) -> Shape:
        return self.architecture.output_shapes[self.b]

    @property
    def stages(self) -> tuple[dict[str, str], dict[str, str]]:
        """Forward and backward: its stages of "z", "a", "delta" and "gradient", by name.

        Any other is an `inner_stage`.
        """
        activates = {"a": "activations"} if self.layer.has_activation else {}
        learns = {"gradient": "gradient"} if has_weights(self.architecture, self.b) else {}
        return {"z": self.operation, **activates}, {"delta": "δ", **learns}

    @property
    @abstractmethod
    def facts(self) -> Facts: ...

    @property
    def name(self) -> Term:
        """The layer as a function."""
        facts = self.facts
        return symbol(facts.latex, f"Layer {self.b}. {facts.summary}.", WholeLayer(self.b))

    def _spot(self, pixel: Neuron) -> str:
        row, column, _ = pixel_of(self.architecture, pixel)
        return f"{row + 1},{column + 1}"

    def _sizes(self, rule: str) -> str:
        """`rule` has a %d for a side of what it reads. A square picture needs it only once."""
        rows, columns = (f"{rule % self.before[i]} = {self.shape[i]}" for i in (0, 1))
        return f"{rows} rows and {'' if rows == columns else f'{columns} '}columns"

    def _with_activation(self, text: str) -> str:
        name = self.layer.activation
        return text if name == "identity" else f"{text}, {ACTIVATIONS[name].label}"

    def matrix_labels(self, bias: str) -> MatrixLabels:
        """`bias` is what the notation calls row 0."""
        raise InputError(f"Layer {self.b} is {self.layer.label.lower()}, which has no weights.")

    def entry_name(self, i: int, j: int) -> str:
        """What stands in row i of W for neuron or filter j, as briefly as a list needs it."""
        return f"weight from {i} to {j}" if i else f"bias of {j}"

    def role(self, i: int, j: int) -> str:
        """The same, to start a sentence."""
        return f"The {self.entry_name(i, j)}"

    def caption(self, names: Names) -> Formula:
        return prose(": ".join(filter(None, (self.facts.summary, self.facts.sizes))))

    def description(self, names: Names) -> list[str]:
        """What the command line lists after the layer's width."""
        b = self.b
        h = f"{names.activation_letter}({b}) = {self.layer.activation}"
        if not has_weights(self.architecture, b):
            return [h] if has_z(self.architecture, b) else []
        return [
            h if has_z(self.architecture, b) else "",
            f"W({b}): {names.shape(b)}",
            f"b({b}): {self.architecture.shapes[b - 1][1]} × 1" if names.splits(b) else "",
        ]

    def parameter_count(self, names: Names) -> Formula:
        if not has_weights(self.architecture, self.b):
            return ()
        weights = plain(names.shape(self.b).replace(" ", ""), names.matrix(self.b).part)
        biases = plain(str(self.architecture.shapes[self.b - 1][1]), names.bias(self.b).part)
        return formula("(", weights, "+", biases, ")") if names.splits(self.b) else (weights,)

    def applied_to(self, names: Names, before: Formula) -> Formula:
        """Its z, from the formula of its input. Lists are rows unless biases are separate."""
        return called(self.name, before)

    def batch_form(self, names: Names, n: int) -> tuple[Formula, str]:
        """The z of n points with separate biases, and the shapes in that formula."""
        shapes = f"{shape_text((n, *self.shape))} from {shape_text((n, *self.before))}"
        return self.applied_to(names, (names.vector(self.b - 1, True),)), shapes

    def rules(self, names: Names) -> Iterator[Line]:
        """What its operation means, forward and backward, where that isn't plain algebra."""
        yield from ()

    @abstractmethod
    def worked_z(
        self, names: Names, network: Network, reading: Reading, j: int, brief: bool = False
    ) -> Formula:
        """Neuron j's z, in symbols and then with its numbers. A `brief` one fits on a tag."""

    def worked(self, q: Quantities) -> Line:
        z = self.worked_z(q.names, q.project.network, q.reading(q.row), q.trail[self.b])
        return z if has_maps(self.architecture, self.b) else q.for_one_point(z)

    @abstractmethod
    def forward(self, q: Quantities) -> Iterator[Line]:
        """The equation of z with its numbers, and one entry worked out."""

    @abstractmethod
    def backward(self, q: Quantities) -> Iterator[Line]:
        """How its δ gives that of the layer before."""

    def returning(self, q: Quantities) -> Returning | None:
        """What it adds to its own δ from the next position."""
        return None

    def inner_stage(self, q: Quantities, kind: str) -> Iterator[Line]:
        yield from ()

    def inner_results(self, q: Quantities, kind: str) -> list[Quantity]:
        """What an exercise asks for in such a stage."""
        return []

    def drawn(self, q: Quantities) -> list[Quantity]:
        """The random numbers that an exercise has to give, before it can ask for z."""
        return []

    def gradient(self, q: Quantities) -> Iterator[Line]:
        yield from ()

    def whole_gradient(self, q: Quantities) -> Line:
        of_weights, *of_biases = q.gradient(self.b)
        return line(of_weights.stated, *(line("     ", each.stated) for each in of_biases))

    def flow(self, W: Matrix, values: Vector, backward: bool) -> Matrix:
        """How much of a⁽ᵇ⁻¹⁾, or on the way back of δ⁽ᵇ⁾, each weight passes on.

        A weight that serves many pixels passes on no one amount, and so stands for itself.
        """
        return W
