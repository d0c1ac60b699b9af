"""The activation functions h. Everything that offers or names one is built from this table."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nnviz.engine.arrays import Matrix
from nnviz.engine.initializers import Initializer, glorot, glorot_for_sigmoid, he

LEAK = 0.01
Expression = str | float | tuple["Expression", ...]
"""In ONNX: "z", a number, or an operator's name followed by its inputs."""


@dataclass(frozen=True)
class Activation:
    label: str
    about: str
    latex: str
    definition: str
    """h(z) in LaTeX."""
    slope: str
    """h′(z) in LaTeX, with @ for the name of h."""
    function: Callable[[Matrix, Matrix], Matrix]
    """Takes z and a second array, into which it writes a = h(z)."""
    derivative: Callable[[Matrix, Matrix], NDArray[Any]]
    """h′(z), given z and a = h(z)."""
    numpy: str
    torch: str
    """h(z) as these libraries spell it, for exported code."""
    onnx: Expression
    initializer: Initializer
    straight: tuple[float, float]
    """The stretch of z on which h is a straight line, or comes nearest to one."""
    values: tuple[float, float] = (-np.inf, np.inf)
    """The bounds of h."""
    is_monotone: bool = True
    """Whether a larger z never gives a smaller h(z)."""
    has_onnx_doubles: bool = True
    """Whether runtimes have its ONNX operators in float64 too."""

    def __call__(self, z: Matrix) -> Matrix:
        with np.errstate(over="ignore"):
            return self.function(z, np.empty_like(z))


def _sigmoid(z: Matrix, a: Matrix) -> Matrix:
    np.exp(np.negative(z, out=a), out=a)
    a += 1
    return np.reciprocal(a, out=a)


def _silu_derivative(z: Matrix, a: Matrix) -> Matrix:
    return a + _sigmoid(z, np.empty_like(z)) * (1 - a)


ACTIVATIONS = {
    "relu": Activation(
        label="ReLU",
        about=(
            "Keeps a positive z and turns a negative z into 0. It learns fast, but neurons can die"
        ),
        latex=r"\mathrm{ReLU}",
        definition=r"\max(0, z)",
        slope=r"1 \text{ if } z > 0 \text{, else } 0",
        function=lambda z, a: np.maximum(z, 0, out=a),
        derivative=lambda z, a: z > 0,
        numpy="np.maximum(z, 0)",
        torch="torch.relu(z)",
        onnx=("Relu", "z"),
        initializer=he,
        straight=(0, np.inf),
        values=(0, np.inf),
    ),
    "sigmoid": Activation(
        label="Sigmoid",
        about="Maps z to a value between 0 and 1. Where it is flat, gradients vanish",
        latex=r"\sigma",
        definition=r"1 / (1 + e^{-z})",
        slope=r"@(z) \, (1 - @(z))",
        function=_sigmoid,
        derivative=lambda z, a: a * (1 - a),
        numpy="np.exp(-np.logaddexp(0, -z))",
        torch="torch.sigmoid(z)",
        onnx=("Sigmoid", "z"),
        initializer=glorot_for_sigmoid,
        straight=(-0.5, 0.5),
        values=(0, 1),
    ),
    "tanh": Activation(
        label="Tanh",
        about="Maps z to a value between −1 and 1, and gives smooth boundaries",
        latex=r"\mathrm{tanh}",
        definition=r"(e^{z} - e^{-z}) / (e^{z} + e^{-z})",
        slope="1 - @(z)^2",
        function=lambda z, a: np.tanh(z, out=a),
        derivative=lambda z, a: 1 - a * a,
        numpy="np.tanh(z)",
        torch="torch.tanh(z)",
        onnx=("Tanh", "z"),
        initializer=glorot,
        straight=(-0.25, 0.25),
        values=(-1, 1),
    ),
    "identity": Activation(
        label="Identity",
        about="Leaves z unchanged. Several such layers can do no more than one",
        latex=r"\mathrm{id}",
        definition="z",
        slope="1",
        function=lambda z, a: np.positive(z, out=a),
        derivative=lambda z, a: np.ones_like(z),
        numpy="z",
        torch="z",
        onnx=("Identity", "z"),
        initializer=glorot,
        straight=(-np.inf, np.inf),
    ),
    "leaky_relu": Activation(
        label="Leaky",
        about="ReLU with a slight slope below 0, so that no neuron dies",
        latex=r"\mathrm{LReLU}",
        definition=rf"\max({LEAK} z, z)",
        slope=rf"1 \text{{ if }} z > 0 \text{{, else }} {LEAK}",
        function=lambda z, a: np.maximum(z, LEAK * z, out=a),
        derivative=lambda z, a: np.maximum(z > 0, z.dtype.type(LEAK)),
        numpy=f"np.maximum(z, {LEAK} * z)",
        torch=f"nn.functional.leaky_relu(z, {LEAK})",
        onnx=("LeakyRelu", "z"),  # Its slope is LEAK by default.
        initializer=he,
        straight=(0, np.inf),
    ),
    "silu": Activation(
        label="SiLU",
        about="A smooth ReLU: z times its sigmoid",
        latex=r"\mathrm{SiLU}",
        definition=r"z / (1 + e^{-z})",
        slope="(1 + e^{-z} + z e^{-z}) / (1 + e^{-z})^2",
        function=lambda z, a: np.multiply(z, _sigmoid(z, a), out=a),
        derivative=_silu_derivative,
        numpy="z * np.exp(-np.logaddexp(0, -z))",
        torch="nn.functional.silu(z)",
        # Some runtimes would fuse Sigmoid and Mul into an operator that they lack in float64.
        onnx=("Div", "z", ("Add", ("Exp", ("Neg", "z")), 1.0)),
        initializer=he,
        straight=(1.6, 3.6),
        values=(-0.28, np.inf),
        is_monotone=False,
    ),
    "elu": Activation(
        label="ELU",
        about="Keeps a positive z. For a negative z, it curves smoothly toward −1",
        latex=r"\mathrm{ELU}",
        definition=r"z \text{ if } z > 0 \text{, else } e^{z} - 1",
        slope=r"1 \text{ if } z > 0 \text{, else } e^{z}",
        function=lambda z, a: np.maximum(z, np.exp(np.minimum(z, 0)) - 1, out=a),
        derivative=lambda z, a: np.minimum(a, 0) + 1,
        numpy="np.maximum(z, np.exp(np.minimum(z, 0)) - 1)",
        torch="nn.functional.elu(z)",
        onnx=("Elu", "z"),
        has_onnx_doubles=False,
        initializer=he,
        straight=(0, np.inf),
        values=(-1, np.inf),
    ),
    "sine": Activation(
        label="Sine",
        about="A wave. Good for data that repeats or has fine patterns",
        latex=r"\mathrm{sin}",
        definition=r"\sin z",
        slope=r"\cos z",
        function=lambda z, a: np.sin(z, out=a),
        derivative=lambda z, a: np.cos(z),
        numpy="np.sin(z)",
        torch="torch.sin(z)",
        onnx=("Sin", "z"),
        initializer=glorot,
        straight=(-0.35, 0.35),
        values=(-1, 1),
        is_monotone=False,
    ),
}


def softmax(z: Matrix) -> Matrix:
    powers: Matrix = np.exp(z - np.maximum.reduce(z, 1, keepdims=True))  # The shift cancels out.
    powers /= np.add.reduce(powers, 1, keepdims=True)
    return powers
