"""The losses ℓ, each beside its derivative."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from math import log, pi
from typing import cast

import numpy as np
from numpy.typing import ArrayLike

from nnviz.engine.architecture import Architecture
from nnviz.engine.arrays import Matrix, as_floats, as_rows
from nnviz.engine.layers.kind import Tokens
from nnviz.engine.sequences import UNSCORED, next_token_rows
from nnviz.errors import InputError, look_up


@dataclass(frozen=True)
class Loss:
    label: str
    terms: Callable[[Architecture, Matrix, Matrix, Matrix], Matrix]
    """A row for each point, which sums to its ℓ. Takes the architecture, z⁽ᴮ⁾, f(x) and y."""
    derivative: Callable[[Architecture, Matrix, Matrix, Matrix], Matrix]
    """∂ℓ/∂z⁽ᴮ⁾ for each point, from the same."""
    needs_probabilities: bool = False
    normalizer: float = 0
    """log ∫ exp(−ℓ) dy for one output. Added to ℓ, it makes a negative log-likelihood."""
    by_output: bool = False
    """Whether each output is a probability of its own, as a pixel's, and not one class's."""
    class_weights: tuple[float, ...] = ()
    """If there are any, a point's ℓ is multiplied by that of its class."""
    tokens: Tokens | None = None
    """If y is rows of token indices, their shape. Each scored token then has an ℓ of its own."""

    def count(self, y: Matrix) -> int:
        """What L̂ is a mean over: the points, or the scored tokens."""
        return len(y) if self.tokens is None else int(np.count_nonzero(y != UNSCORED))

    def total(self, architecture: Architecture, z: Matrix, f: Matrix, y: Matrix) -> float:
        """Σ ℓ over the points."""
        return float(self._weighted(self.terms(architecture, z, f, y), y).sum())

    def slope(self, architecture: Architecture, z: Matrix, f: Matrix, y: Matrix) -> Matrix:
        return self._weighted(self.derivative(architecture, z, f, y), y)

    def point_weights(self, y: Matrix) -> Matrix:
        """A column with the weight of each point's class. A single output is the second class."""
        memberships = y if y.shape[1] > 1 else np.hstack([1 - y, y])
        return np.asarray(memberships @ self.class_weights)[:, None]

    def _weighted(self, rows: Matrix, y: Matrix) -> Matrix:
        return rows * self.point_weights(y) if self.class_weights else rows


def gives_probabilities(architecture: Architecture) -> bool:
    last = architecture.layers[-1].activation
    return architecture.softmax or (architecture.outputs == 1 and last == "sigmoid")


def _through_output(architecture: Architecture, z: Matrix, f: Matrix, slope: Matrix) -> Matrix:
    """The chain rule from `slope` = ∂ℓ/∂f to ∂ℓ/∂z⁽ᴮ⁾."""
    if architecture.softmax:
        slope -= (slope * f).sum(axis=1, keepdims=True)
        slope *= f
    else:
        slope *= architecture.activations[-1].derivative(z, f)
    return slope


def _cross_entropy(architecture: Architecture, z: Matrix, f: Matrix, y: Matrix) -> Matrix:
    # Both forms avoid log f, which is −∞ once a probability rounds to 0.
    if architecture.softmax:
        z = z - z.max(axis=1, keepdims=True)
        return np.asarray(np.log(np.exp(z).sum(axis=1)) - (y * z).sum(axis=1))[:, None]
    return np.asarray(np.maximum(z, 0) + np.log1p(np.exp(-np.abs(z))) - y * z)


def _token_terms(architecture: Architecture, z: Matrix, f: Matrix, y: Matrix) -> Matrix:
    """−log p of the right token at each position, and 0 where none is scored."""
    terms, is_scored = np.zeros(y.shape, z.dtype), y != UNSCORED
    z = z.reshape(*y.shape, architecture.output_shapes[-1][-1])[is_scored]
    z -= z.max(axis=1, keepdims=True)
    right = z[np.arange(len(z)), y[is_scored].astype(np.intp)]
    terms[is_scored] = np.log(np.exp(z).sum(axis=1)) - right
    return terms


def _token_slopes(architecture: Architecture, z: Matrix, f: Matrix, y: Matrix) -> Matrix:
    right = y.ravel().astype(np.intp)
    slope = f.reshape(y.size, architecture.output_shapes[-1][-1]).copy()
    slope[np.arange(y.size), right] -= 1
    slope[right == UNSCORED] = 0
    return slope.reshape(f.shape)


LOSSES = {
    "cross_entropy": Loss(
        "Cross-entropy",
        terms=_cross_entropy,
        derivative=lambda architecture, z, f, y: f - y,
        needs_probabilities=True,
    ),
    "squared": Loss(
        "Squared",
        terms=lambda architecture, z, f, y: np.square(f - y),
        derivative=lambda architecture, z, f, y: _through_output(architecture, z, f, 2 * (f - y)),
        normalizer=log(pi) / 2,
    ),
    "absolute": Loss(
        "Absolute",
        terms=lambda architecture, z, f, y: np.abs(f - y),
        derivative=lambda architecture, z, f, y: _through_output(
            architecture, z, f, np.sign(f - y)
        ),
        normalizer=log(2),
    ),
}


def loss_for(architecture: Architecture, name: str, class_weights: Sequence[float] = ()) -> Loss:
    loss = look_up(LOSSES, name, "loss")
    if architecture.reads_sequences:
        if not (loss.needs_probabilities and architecture.softmax):
            raise InputError("A network for text needs softmax and the cross-entropy loss.")
        if len(class_weights):
            raise InputError("The classes can't be balanced for text: every token counts the same.")
        length, count = architecture.output_shapes[-1]
        tokens = Tokens(count, length)
        return replace(loss, terms=_token_terms, derivative=_token_slopes, tokens=tokens)
    if architecture.sampling and architecture.layers[-1].activation == "sigmoid":
        loss = replace(loss, by_output=True)
    elif loss.needs_probabilities and not gives_probabilities(architecture):
        raise InputError(
            f"{loss.label} needs probabilities: one sigmoid output, or softmax. "
            "Use the squared or the absolute loss."
        )
    if len(class_weights) not in (0, classes := max(architecture.outputs, 2)):
        raise InputError(f"Give one weight for each class: {classes}, not {len(class_weights)}.")
    return replace(loss, class_weights=tuple(class_weights))


def target_rows(y: ArrayLike, points: int, outputs: int, loss: Loss) -> Matrix:
    """Return the targets shaped like f(x), with class indices turned into one-hot rows.

    Tokens stay indices.
    """
    if loss.tokens is not None:
        return cast(Matrix, next_token_rows(y, points, loss.tokens))
    given = as_floats(y, "y")
    if outputs > 1 and given.size == points:
        if not np.isin(given, np.arange(outputs)).all():
            raise InputError(f"A class index must be a whole number from 0 to {outputs - 1}.")
        return np.asarray(given.reshape(-1, 1) == np.arange(outputs), given.dtype)
    rows = as_rows(given, outputs, "y")
    if len(rows) != points:
        raise InputError(f"X has {points:,} rows, but y has {len(rows):,}.")
    if loss.needs_probabilities:
        if rows.min() < 0 or rows.max() > 1:
            raise InputError(f"{loss.label} needs targets from 0 to 1.")
        if outputs > 1 and not loss.by_output and not np.allclose(rows.sum(axis=1), 1):
            raise InputError(
                f"{loss.label} needs a class for each point, or targets that sum to 1."
            )
    return rows
