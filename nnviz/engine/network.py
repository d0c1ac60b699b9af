"""A network: an architecture together with its weights."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from nnviz.engine.architecture import Architecture
from nnviz.engine.arrays import Matrix, Vector, as_floats, as_rows, shape_text
from nnviz.engine.initializers import INITIALIZATIONS, Purpose, random_stream
from nnviz.engine.losses import loss_for, target_rows
from nnviz.engine.propagation import Propagation, Propagations, chunks
from nnviz.errors import InputError, look_up, whole_number


@dataclass(frozen=True, eq=False)
class Signals:
    """A forward pass. Entry b − 1 is layer b, with one row for each point and no leading 1."""

    z: list[Matrix]
    a: list[Matrix]
    output: Matrix
    """f(x): a⁽ᴮ⁾, or its softmax."""


@dataclass(frozen=True, eq=False)
class Trace(Signals):
    """A forward and a backward pass."""

    loss: float
    delta: list[Matrix]
    """δ⁽ᵇ⁾ = ∂L̂/∂z⁽ᵇ⁾. As L̂ is a mean, it includes the factor 1/n."""
    gradients: list[Matrix]
    """∂L̂/∂W⁽ᵇ⁾."""


class Network:
    """The function f. It keeps a read-only copy of its weights, so it never changes."""

    def __init__(self, architecture: Architecture, weights: Sequence[ArrayLike]) -> None:
        if len(weights) != architecture.depth:
            raise InputError(
                f"Give one weight matrix for each layer: {architecture.depth}, not {len(weights)}."
            )
        matrices = [as_floats(W, f"W({b})") for b, W in enumerate(weights, 1)]
        for b, (W, shape) in enumerate(zip(matrices, architecture.shapes, strict=True), 1):
            if W.shape != shape:
                raise InputError(
                    f"W({b}) must be {shape_text(shape)}, with the biases in row 0, "
                    f"but its shape is {W.shape}."
                )
        self._architecture = architecture
        self._theta = np.concatenate([W.ravel() for W in matrices])
        self._theta.flags.writeable = False
        self._weights = architecture.matrices(self._theta)

    @classmethod
    def initialize(
        cls, architecture: Architecture, seed: int = 0, initialization: str = "suited"
    ) -> Self:
        """Draw weights that suit each layer's activation. The biases start at 0."""
        random = random_stream(whole_number(seed, "The seed", 0), Purpose.WEIGHTS)
        factor, weights = look_up(INITIALIZATIONS, initialization, "initialization").factor, []
        for b, shape in enumerate(architecture.shapes, 1):
            weights.append(random.normal(0, factor * architecture.spread(b), shape))
            weights[-1][:1] = 0
        return cls(architecture, weights)

    @property
    def architecture(self) -> Architecture:
        return self._architecture

    @property
    def weights(self) -> tuple[Matrix, ...]:
        """W⁽¹⁾ … W⁽ᴮ⁾. Column j feeds neuron j, and row 0 holds the biases."""
        return self._weights

    @property
    def theta(self) -> Vector:
        """All the weights in one vector: each W⁽ᵇ⁾ in turn, row by row."""
        return self._theta

    @cached_property
    def sizes(self) -> list[float]:
        """The root mean square of each W⁽ᵇ⁾."""
        with np.errstate(over="ignore"):
            sums = [np.vdot(W, W) for W in self.weights]
            if np.isinf(sums).any():  # A diverged run's squares overflow in float32.
                sums = [np.square(W, dtype=np.float64).sum() for W in self.weights]
        return [float(np.sqrt(s / max(W.size, 1))) for s, W in zip(sums, self.weights, strict=True)]

    def astype(self, dtype: DTypeLike) -> "Network":
        return Network(self.architecture, self.architecture.matrices(self.theta.astype(dtype)))

    def __repr__(self) -> str:
        return f"<Network {'-'.join(map(str, self.architecture.widths))}>"

    def __call__(self, X: ArrayLike) -> Matrix:
        """Return f(x) for each row of X, which has no leading 1."""
        x = as_rows(X, self.architecture.inputs, "X")
        f = np.empty((len(x), self.architecture.outputs), np.result_type(x, self.theta))
        passes = Propagations(self.architecture, f.dtype)
        with np.errstate(all="ignore"):
            for part in chunks(self.architecture, len(x)):
                f[part] = passes[len(x[part])].forward(self.weights, x[part])
        return f

    def signals(self, X: ArrayLike) -> Signals:
        """Like calling the network, but keep every z and a."""
        x = as_rows(X, self.architecture.inputs, "X")
        run = Propagation(self.architecture, len(x), np.result_type(x, self.theta))
        with np.errstate(all="ignore"):
            return Signals(run.z, run.a, run.forward(self.weights, x))

    def trace(self, X: ArrayLike, y: ArrayLike, loss: str = "squared") -> Trace:
        """Run backpropagation in float64 and keep every value on the way."""
        architecture = self.architecture
        ell = loss_for(architecture, loss)
        x = as_rows(X, architecture.inputs, "X")
        if not len(x):
            raise InputError("X has no rows, so there is no loss to trace.")
        targets = target_rows(y, len(x), architecture.outputs, ell)
        run = Propagation(architecture, len(x), np.float64)
        gradients: list[Matrix] = [np.empty(shape) for shape in architecture.shapes]
        with np.errstate(all="ignore"):
            f = run.forward(self.weights, x)
            total = ell.total(architecture, run.z[-1], f, targets)
            slope = ell.slope(architecture, run.z[-1], f, targets)
            run.backward(self.weights, slope, len(x), gradients)
        return Trace(run.z, run.a, f, total / len(x), run.delta, gradients)
