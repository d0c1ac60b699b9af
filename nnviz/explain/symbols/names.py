"""The symbol for each thing in a network, in either notation."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import ClassVar, NamedTuple, TypeVar

from nnviz.document.project import Project
from nnviz.engine.architecture import Architecture
from nnviz.engine.arrays import shape_text
from nnviz.errors import counted
from nnviz.explain.parts import (
    Channel,
    InputStage,
    Neuron,
    Softmax,
    Weight,
    WeightMatrix,
    WholeLayer,
    has_z,
    is_dense,
)
from nnviz.explain.patches import has_maps, pixel_of
from nnviz.explain.positions import has_positions, spot_of
from nnviz.explain.symbols.terms import Formula, Term, called, formula, symbol

TRANSPOSED = symbol(r"{}^{\top}", "Transposed: rows and columns change places.")
TIMES = symbol(r"\odot", "Multiplies entry by entry.")
ENTRYWISE = formula(" ", TIMES, " ")
SOFTMAX = symbol(r"\mathrm{softmax}", "Turns values into probabilities that sum to 1.", Softmax())
RISK = symbol(r"\hat{L}", "The mean loss over the points. Training makes it small.")
FLAT = symbol(r"\mathrm{flat}", "The pixels of all maps in one list: by row, column and channel.")
_Factor = TypeVar("_Factor")


class Words(NamedTuple):
    """What a kind of layer says of its W in the two notations, and calls its row 0 and its z."""

    layout: str = "Column j feeds neuron j, and row 0 holds the biases."
    separate_layout: str = "Row j feeds neuron j."
    biases: str = "biases"
    z: str = "The weighted sum"
    first_row: int = 0
    """The number by which the first row of a W without biases goes."""


def target_symbol(project: Project, name: str = r"\mathbf{y}") -> Term:
    data, what = project.data, "what the output should be."
    if data.target.denoises:
        what = "the noise that was added to the point."
    elif data.target.reconstructs:
        what = "the input itself, which the network should rebuild."
    elif data.input.is_text:
        what = "1 for the token that really comes next, and 0 for all others."
    elif data.classes and project.architecture.outputs > 1:
        what = "1 for the right class, and 0 for all others (one-hot)."
    elif data.classes:
        what = "0 for the first class, and 1 for the second."
    return symbol(name, f"The target: {what}")


def derivative_by(term: Term, of: Term = RISK) -> Formula:
    name = "L̂" if of == RISK else of.source
    about = f"A partial derivative: the change in {name} for each unit of change here."
    partial = symbol(r"\partial", about)
    return formula(partial, of, "/", partial, term)


@dataclass(frozen=True)
class Names(ABC):
    """`batch` asks for the symbol of a matrix with one row for each point, in place of a vector."""

    architecture: Architecture
    degree: int = 1

    separate: ClassVar[bool] = False
    """Whether the biases are a vector b, and W has a row for each neuron."""
    activation_letter: ClassVar[str] = "h"

    @abstractmethod
    def wording(self, b: int) -> Words: ...

    @abstractmethod
    def role(self, weight: Weight) -> str: ...

    def in_order(self, *factors: _Factor) -> tuple[_Factor, ...]:
        """A value times a weight. With separate biases, the weight comes first."""
        return factors[::-1] if self.separate else factors

    def splits(self, b: int) -> bool:
        """Whether W⁽ᵇ⁾ is written without its biases, and with a row for each neuron."""
        return self.separate and self.architecture.layers[b - 1].has_biases

    @property
    def depth(self) -> Term:
        letter, count = "L" if self.separate else "B", counted(self.architecture.depth, "layer")
        about = f"{letter} is the number of layers: this network has {count}. "
        return symbol(letter, f"{about}The input doesn't count as a layer.")

    def width(self, b: int) -> Term:
        name = f"d^{{({b})}}"
        if self.separate:
            is_classes = b == self.architecture.depth and self.architecture.softmax
            name = "M" if is_classes else f"q^{{({b})}}" if b else "p"
        what = f"neurons in layer {b}" if b else "inputs"
        if self.architecture.reads_sequences:
            name = f"d^{{({b})}}" if b else "T"
            what = f"values of layer {b}, at all positions" if b else "positions"
        about = f"The number of {what}: {self.architecture.widths[b]:,}."
        return symbol(name, about, WholeLayer(b))

    def activation(self, b: int, derivative: bool = False) -> Term:
        name = self.architecture.activations[b - 1].label
        letter = r"\sigma" if self.separate else "h"
        about = f"The activation function of layer {b}: {name}, applied to each entry."
        if derivative:
            about = f"The derivative of layer {b}'s activation, {name}."
        prime = r"\prime" if derivative else ""
        return symbol(f"{letter}^{{({b}){prime}}}", about, WholeLayer(b))

    def function(self, b: int) -> Term:
        """The activation by its own name."""
        h = self.architecture.activations[b - 1]
        # Where σ stands for any activation, it can't also mean the sigmoid.
        name = r"\mathrm{sigmoid}" if self.separate and h.latex == r"\sigma" else h.latex
        return symbol(name, f"{h.label}, the activation of layer {b}.", WholeLayer(b))

    def matrix(self, b: int) -> Term:
        own = self.wording(b)
        about = f"The weights into layer {b}, {self.shape(b)}. "
        about += own.separate_layout if self.separate else own.layout
        return symbol(f"W^{{({b})}}", about, WeightMatrix(b, biases=not self.splits(b)))

    def bias(self, b: int) -> Term:
        count = self.architecture.shapes[b - 1][1]
        about = f"The {self.wording(b).biases} of layer {b}, {count} × 1."
        return symbol(rf"\mathbf{{b}}^{{({b})}}", about, Neuron(b - 1, 0))

    def shapes(self) -> tuple[tuple[int, int], ...]:
        shapes = enumerate(self.architecture.shapes, 1)
        return tuple((m, max(n - 1, 0)) if self.splits(b) else (n, m) for b, (n, m) in shapes)

    def shape(self, b: int) -> str:
        return shape_text(self.shapes()[b - 1])

    def weight(self, weight: Weight) -> Term:
        b, i, j = weight.layer, weight.source, weight.target
        name = f"W^{{({b})}}_{{{i + self.wording(b).first_row},{j}}}"
        if self.splits(b):
            name = f"w^{{({b})}}_{{{j},{i}}}" if i else f"b^{{({b})}}_{{{j}}}"
        return symbol(name, f"{self.role(weight)} of layer {b}.", weight)

    def is_led(self, b: int) -> bool:
        """Whether the constant 1 stands before the values of layer b."""
        architecture = self.architecture
        is_list = not has_maps(architecture, b) and (b == 0 or has_z(architecture, b))
        is_list = is_list and not architecture.reads_sequences
        return not self.separate and is_list and is_dense(architecture, b + 1)

    def listed(self, b: int, batch: bool = False) -> Formula:
        """Layer b's values as a dense layer reads them: a list, behind any constant 1."""
        a = formula(self.vector(b, batch))
        a = called(FLAT, a) if has_maps(self.architecture, b) else a
        return a if self.separate or self.is_led(b) else formula("(1, ", a, ")")

    def is_z(self, b: int) -> bool:
        """Whether layer b's values go by the name z, as those before softmax may."""
        return self.separate and self.architecture.softmax and b == self.architecture.depth

    def has_own_z(self, b: int) -> bool:
        """Whether layer b has a z of its own, and an h that makes its values of that."""
        return has_z(self.architecture, b) and not self.is_z(b)

    def vector(self, b: int, batch: bool = False) -> Term:
        letter, frame = self._spelling(b)
        about = f"The activations of layer {b}" if b else "The input"
        about = "The code" if b in self.architecture.sampling else about
        if has_maps(self.architecture, b):
            shape = shape_text(self.architecture.output_shapes[b])
            about += f", {shape} by row, column and channel"
        if self.is_led(b):
            about += ", with a constant 1 in front"
        if self.architecture.reads_sequences:
            batch = has_positions(self.architecture, b)
            about += ", with one row for each position." if batch else ": a token at each position."
        else:
            about += ", with one row for each point." if batch else "."
        name = letter.upper() if batch else rf"\mathbf{{{letter}}}"
        return symbol(frame % name, about, WholeLayer(b))

    def value(self, neuron: Neuron) -> Term:
        b, j = neuron.layer, neuron.index
        letter, frame = self._spelling(b)
        if not j:
            about = "The constant 1, whose weights are the biases."
        elif b:
            about = f"The activation of {self.place(neuron)} in layer {b}."
        elif self._is_pixel(neuron):
            about = f"The input at {self.place(neuron)}."
        else:
            about = f"Input {j}."
        return symbol(f"{frame % letter}_{{{self.index(neuron)}}}", about, neuron)

    def any_value(self, b: int) -> Term:
        letter, frame = self._spelling(b)
        return symbol(f"{frame % letter}_{{t,j}}", f"Entry j at position t in layer {b}.")

    def any_row(self, b: int, t: str = "t") -> Term:
        letter, frame = self._spelling(b)
        name = frame % rf"\mathbf{{{letter}}}"
        return symbol(f"{name}_{{{t}}}", f"The row of layer {b} at position {t}.", WholeLayer(b))

    def index(self, neuron: Neuron) -> str:
        """A pixel goes by its row and column, and by its channel where there are several."""
        if neuron.index and has_positions(self.architecture, neuron.layer):
            return ",".join(str(i + 1) for i in spot_of(self.architecture, neuron))
        if not self._is_pixel(neuron):
            return str(neuron.index)
        several = self.architecture.output_shapes[neuron.layer][2] > 1
        return ",".join(str(i + 1) for i in pixel_of(self.architecture, neuron)[: 2 + several])

    def place(self, neuron: Neuron) -> str:
        if neuron.index and has_positions(self.architecture, neuron.layer):
            t, c = spot_of(self.architecture, neuron)
            return f"neuron {c + 1} at position {t + 1}"
        if not self._is_pixel(neuron):
            return f"neuron {neuron.index}"
        row, column, *channel = self.index(neuron).split(",")
        return f"row {row}, column {column}" + "".join(f" of map {j}" for j in channel)

    def one_map(self, whole: Term, channel: Channel) -> Term:
        """The symbol of a layer's values, narrowed to one of its maps."""
        if self.architecture.output_shapes[channel.layer][2] == 1:
            return whole
        source = f"{whole.source}_{{:,:,{channel.index}}}"
        about = f"{whole.about} Here all rows and columns of map {channel.index}."
        return replace(whole, source=source, about=about, part=channel)

    def z(self, b: int, j: int | None = None, batch: bool = False) -> Term:
        """One neuron's pre-activation, or the whole layer's. Without an h, z is the value."""
        if not has_z(self.architecture, b):
            return self.vector(b, batch) if j is None else self.value(Neuron(b, j))
        return self._entry("z", "Z", b, j, batch, f"{self.wording(b).z}, before the activation,")

    def delta(self, b: int, j: int | None = None, batch: bool = False) -> Term:
        what = "z" if has_z(self.architecture, b) else "the value"
        about = f"How fast the loss changes with {what}"
        return self._entry(r"\delta", r"\Delta", b, j, batch, about)

    def output(self, j: int | None = None, batch: bool = False) -> Term:
        depth, softmax = self.architecture.depth, self.architecture.softmax
        if self.architecture.reads_sequences:
            name = "G" if self.separate else "F"
            name += "" if j is None else f"_{{{self.index(Neuron(depth, j))}}}"
            about = "The probabilities of the next token: a row for each position, and a column "
            return symbol(name, f"{about}for each token, starting with token 0.", Softmax())
        if not self.separate:
            name = "F" if batch else r"f(\mathbf{x})" if j is None else rf"f_{{{j}}}(\mathbf{{x}})"
            part = Softmax() if softmax else WholeLayer(depth)
            return symbol(name, "The network's output.", part)
        if not softmax:
            return self.vector(depth, batch) if j is None else self.value(Neuron(depth, j))
        name = "G" if batch else r"\mathbf{g}" if j is None else f"g_{{{j}}}"
        return symbol(name, "The output of softmax: a probability for each class.", Softmax())

    def features(self) -> Term:
        about = f"The polynomial features: every product of at most {self.degree} inputs."
        return symbol(rf"\phi_{{{self.degree}}}", about, InputStage())

    def _spelling(self, b: int) -> tuple[str, str]:
        """The letter of layer b's values, and the LaTeX around it."""
        if b == 0 and self.degree == 1:
            return "x", "%s"
        if b in self.architecture.sampling:
            return "z", f"%s^{{({b})}}"
        if self.separate and b == self.architecture.depth:
            return ("z", f"%s^{{({b})}}") if self.is_z(b) else ("y", r"\hat{%s}")
        return "h" if self.separate else "a", f"%s^{{({b})}}"

    def _is_pixel(self, neuron: Neuron) -> bool:
        return neuron.index > 0 and has_maps(self.architecture, neuron.layer)

    def _entry(
        self, letter: str, capital: str, b: int, j: int | None, batch: bool, what: str
    ) -> Term:
        if j is not None:
            neuron = Neuron(b, j)
            about = f"{what} of {self.place(neuron)} in layer {b}."
            return symbol(f"{letter}^{{({b})}}_{{{self.index(neuron)}}}", about, neuron)
        bold = rf"\mathbf{{{letter}}}" if len(letter) == 1 else rf"\boldsymbol{{{letter}}}"
        each = "pixel" if has_maps(self.architecture, b) else "neuron"
        is_sequence = self.architecture.reads_sequences
        batch, row = batch or is_sequence, "position" if is_sequence else "point"
        about = f"{what} of each {each} in layer {b}{f', with one row for each {row}' * batch}."
        return symbol(f"{capital if batch else bold}^{{({b})}}", about, WholeLayer(b))
