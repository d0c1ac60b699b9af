"""A network: an architecture together with its weights."""

from collections.abc import Iterable, Sequence, Sized
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from nnviz.engine.architecture import Architecture
from nnviz.engine.arrays import Flags, Matrix, Vector, as_floats, as_rows, shape_text
from nnviz.engine.budget import chunks
from nnviz.engine.initializers import INITIALIZATIONS, Purpose, Streams, random_stream
from nnviz.engine.layers.attention import Attention, Heads
from nnviz.engine.layers.kind import Tokens
from nnviz.engine.layers.sample import Cloud
from nnviz.engine.losses import loss_for, target_rows
from nnviz.engine.propagation import Propagation, Propagations
from nnviz.engine.sequences import token_rows
from nnviz.errors import InputError, described, look_up, of_type, whole_number


@dataclass(frozen=True, eq=False)
class Signals:
    """A forward pass. Entry b − 1 is layer b, with one row for each point and no leading 1."""

    z: list[Matrix]
    a: list[Matrix]
    output: Matrix
    """f(x): a⁽ᴮ⁾, or its softmax."""
    heads: dict[int, Heads] = field(default_factory=dict, kw_only=True)
    """By b, the queries, keys, values, scores and weights of each attention layer."""
    clouds: dict[int, Cloud] = field(default_factory=dict, kw_only=True)
    """By b, the μ, log σ² and ε of each Sample layer."""


@dataclass(frozen=True, eq=False)
class Trace(Signals):
    """A forward and a backward pass."""

    loss: float
    """L̂, with any `divergence`."""
    delta: list[Matrix]
    """δ⁽ᵇ⁾ = ∂L̂/∂z⁽ᵇ⁾. As L̂ is a mean, it includes the factor 1/n, for n points or tokens."""
    gradients: list[Matrix]
    """∂L̂/∂W⁽ᵇ⁾."""
    kept: list[Flags | None] = field(default_factory=list)
    """For each layer that dropped values, which ones it kept."""
    divergence: float = 0
    """The Sample layers' part of the loss. The rest compares f(x) with y."""


class Network:
    """The function f. It keeps a read-only copy of its weights, so it never changes."""

    def __init__(
        self,
        architecture: Architecture,
        weights: Sequence[ArrayLike],
        statistics: Sequence[ArrayLike] | None = None,
    ) -> None:
        of_type(architecture, Architecture, "Network")
        rule = "with the biases in row 0"
        matrices = _matrices(weights, architecture.shapes, "weight matrix", "W({})", rule)
        self._architecture = architecture
        # An empty matrix has no precision to bring in.
        self._theta = np.concatenate([W.ravel() for W in matrices if W.size] or [np.empty(0)])
        self._theta.flags.writeable = False
        self._weights = architecture.matrices(self._theta)
        self._statistics = _statistics(architecture, statistics, self._theta.dtype)

    @classmethod
    def initialize(
        cls, architecture: Architecture, seed: int = 0, initialization: str = "suited"
    ) -> Self:
        """Draw weights that suit each layer's activation. The biases start at 0."""
        of_type(architecture, Architecture, "Network.initialize")
        random = random_stream(whole_number(seed, "The seed", 0), Purpose.WEIGHTS)
        how = look_up(INITIALIZATIONS, initialization, "initialization")
        layers = range(1, architecture.depth + 1)
        return cls(architecture, [architecture.starting_weights(b, random, how) for b in layers])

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

    @property
    def statistics(self) -> tuple[Matrix, ...]:
        """For batch normalization, a row of running means and one of variances; else 0 × 0."""
        return self._statistics

    @cached_property
    def sizes(self) -> list[float]:
        """The root mean square of each W⁽ᵇ⁾."""
        with np.errstate(over="ignore"):
            sums = [np.vdot(W, W) for W in self.weights]
            if np.isinf(sums).any():  # A diverged run's squares overflow in float32.
                sums = [np.square(W, dtype=np.float64).sum() for W in self.weights]
        return [float(np.sqrt(s / max(W.size, 1))) for s, W in zip(sums, self.weights, strict=True)]

    def astype(self, dtype: DTypeLike) -> "Network":
        return self.with_weights(self.architecture.matrices(self.theta.astype(dtype)))

    def with_weights(self, weights: Sequence[ArrayLike]) -> "Network":
        """The running statistics stay as they are."""
        return Network(self.architecture, weights, self.statistics)

    def __reduce__(self) -> tuple[Any, ...]:
        return Network, (self.architecture, self.weights, self.statistics)

    def __repr__(self) -> str:
        return f"<Network {self.architecture.outline}>"

    def __call__(self, X: ArrayLike, *, silenced: Iterable[tuple[int, int]] = ()) -> Matrix:
        """Return f(x) for each row of X, which has no leading 1.

        Rows of tokens may be short, and then so is f(x). `silenced` has (b, head) for each
        head of attention that is to give zeros. Heads count from 0.
        """
        x, off = self._rows(X), self._heads_off(silenced)
        outputs = self.architecture.outputs * x.shape[1] // self.architecture.widths[0]
        f = np.empty((len(x), outputs), np.result_type(x, self.theta))
        passes = Propagations(self.architecture, f.dtype)
        with np.errstate(all="ignore"):
            for part in chunks(self.architecture, len(x)):
                run = passes.fitting(x[part])
                run.silence(off)
                f[part] = run.forward(self.weights, self.statistics, x[part])
        return f

    def signals(
        self,
        X: ArrayLike,
        *,
        calibrated: bool = False,
        frozen: int = 0,
        silenced: Iterable[tuple[int, int]] = (),
    ) -> Signals:
        """Like calling the network, but keep every z and a.

        Running statistics lag behind the weights. `calibrated` takes those of X in their place,
        but for the first `frozen` layers.
        """
        architecture, x = self.architecture, self._rows(X)
        dtype = np.result_type(x, self.theta)
        length = x.shape[1] if isinstance(architecture.inputs, Tokens) else None
        run = Propagation(
            architecture, len(x), dtype, calibrates=calibrated, frozen=frozen, length=length
        )
        run.silence(self._heads_off(silenced))
        with np.errstate(all="ignore"):
            f = run.forward(self.weights, self.statistics, x)
            return Signals(list(run.z), list(run.a), f, heads=run.heads, clouds=run.clouds)

    def _rows(self, X: ArrayLike) -> Matrix:
        if isinstance(tokens := self.architecture.inputs, Tokens):
            return token_rows(X, tokens)
        return as_rows(X, self.architecture.widths[0], "X")

    def _heads_off(self, silenced: Iterable[tuple[int, int]]) -> list[tuple[int, int]]:
        layers = dict(enumerate(self.architecture.layers, 1))
        for b, head in (pairs := list(silenced)):
            if not isinstance(layer := layers.get(b), Attention):
                raise InputError(f"Layer {b} is not an attention layer, so it has no heads.")
            whole_number(head, f"A head of layer {b}", 0, layer.heads - 1)
        return pairs

    def trace(
        self,
        X: ArrayLike,
        y: ArrayLike,
        loss: str = "squared",
        *,
        training: bool = False,
        seed: int = 0,
        step: int = 0,
        class_weights: Sequence[float] = (),
        frozen: int = 0,
    ) -> Trace:
        """Run backpropagation in float64 and keep every value on the way.

        In `training`, batch normalization takes the statistics of X, and masks and codes are drawn
        as in a run with this seed after so many steps. The first `frozen` layers do neither.

        With `class_weights`, a point's loss is multiplied by the weight of its class.
        """
        seed, step = whole_number(seed, "The seed", 0), whole_number(step, "The step", 0)
        streams = Streams(seed, step, whole_number(frozen, "The number of frozen layers", 0))
        architecture = self.architecture
        ell = loss_for(architecture, loss, class_weights)
        x = as_rows(self._rows(X), architecture.widths[0], "X")
        if not len(x):
            raise InputError("X has no rows, so there is no loss to compute.")
        targets = target_rows(y, len(x), architecture.outputs, ell)
        if not (n := ell.count(targets)):
            raise InputError(
                "Every target in y is −1 (not scored), so there is no loss to compute."
            )
        run = Propagation(architecture, len(x), np.float64)
        statistics = [each.astype(np.float64) for each in self.statistics]
        gradients: list[Matrix] = [np.empty(shape) for shape in architecture.shapes]
        with np.errstate(all="ignore"):
            f = run.forward(self.weights, statistics, x, streams if training else None)
            total = ell.total(architecture, run.z[-1], f, targets)
            slope = ell.slope(architecture, run.z[-1], f, targets)
            run.backward(self.weights, slope, n, gradients)
            z, a, delta = list(run.z), list(run.a), list(run.delta)
            divergence = run.divergence / n
            found = z, a, f, total / n + divergence, delta, gradients, run.kept, divergence
            return Trace(*found, heads=run.heads, clouds=run.clouds)


def _matrices(
    given: Sequence[ArrayLike], shapes: Sequence[tuple[int, ...]], what: str, name: str, rule: str
) -> list[Matrix]:
    if not isinstance(given, Sized):
        raise InputError(f"Give a list with one {what} for each layer, not {described(given)}.")
    if len(given) != len(shapes):
        raise InputError(f"Give one {what} for each layer: {len(shapes)}, not {len(given)}.")
    matrices = []
    for b, (values, shape) in enumerate(zip(given, shapes, strict=True), 1):
        matrix = as_floats(values, name.format(b))
        if matrix.shape != shape and (matrix.size or any(shape)):
            how = rule if any(shape) else "as that layer has none"
            raise InputError(
                f"{name.format(b)} must be {shape_text(shape)}, {how}, "
                f"but its shape is {matrix.shape}."
            )
        matrices.append(matrix.reshape(shape))
    return matrices


def _statistics(
    architecture: Architecture, given: Sequence[ArrayLike] | None, dtype: DTypeLike
) -> tuple[Matrix, ...]:
    start = architecture.starting_statistics
    if not architecture.has_statistics:
        return start
    shapes, name = [each.shape for each in start], "The matrix of statistics of layer {}"
    rule = "with the means in row 0 and the variances in row 1"
    matrices = _matrices(
        start if given is None else given, shapes, "matrix of statistics", name, rule
    )
    copies = tuple(each.astype(dtype) for each in matrices)
    for each in copies:
        if (each[1:] < 0).any():
            raise InputError("A running variance can't be negative.")
        each.flags.writeable = False
    return copies
