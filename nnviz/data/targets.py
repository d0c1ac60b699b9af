"""What a network should make of a point. Every kind answers what `Values` does."""

from dataclasses import dataclass
from math import sqrt
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from nnviz.data.noising import at_time, draws, noised
from nnviz.engine.arrays import Indices, Matrix
from nnviz.engine.layers.dense import Layer
from nnviz.errors import counted, listing, some

Prediction = dict[str, Any]
"""`label` and `probabilities`, which are None for an empty drawing; or `value`."""
View = Literal["regions", "confusion", "fit", "scatter", "reconstructions"]


@dataclass(frozen=True)
class Values:
    outputs: int = 1
    name: str = "y"
    currency: str = ""
    """The sign that stands before them, if they are money."""
    image_shape: tuple[int, ...] = ()
    """If they make up a picture."""

    classes = tuple[str, ...]()
    softmax, loss, measure = False, "squared", "rmse"
    reconstructs = denoises = False

    @property
    def own(self) -> "Values | Classes":
        """What the points' labels are."""
        return self

    @property
    def output_layer(self) -> Layer:
        return Layer(self.outputs, "identity")

    @property
    def width(self) -> int:
        """How many columns it takes in a table."""
        return self.outputs

    @property
    def count(self) -> str:
        return counted(self.outputs, "target")

    def __str__(self) -> str:
        return "a number"

    def views(self, axes: int) -> tuple[View, ...]:
        """What the Output panel can show, where the inputs can be plotted on so many axes."""
        return ("fit",) if axes == 1 else ("scatter",)

    def wanted(self, y: NDArray[Any]) -> Matrix:
        """What f(x) should be for a split's y, before any scaling."""
        return np.asarray(y, np.float64)

    def answered(self, f: Matrix) -> NDArray[Any]:
        """The y that these outputs stand for."""
        return f

    def tally(self, f: Matrix, wanted: Matrix) -> tuple[float, Indices | int]:
        """What these points add to the `measure`, and the class that each is given."""
        return float(np.square(f - wanted, dtype=np.float64).sum()), 0

    def measured(self, mean_tally: float) -> float:
        return sqrt(mean_tally / self.outputs)

    def cells(self, y: Any) -> list[Any]:
        """One point's y in a table."""
        return list(y.tolist())

    def predictions(self, f: Matrix) -> list[Prediction]:
        return [{"value": row[0] if len(row) == 1 else row} for row in f.tolist()]

    @property
    def prediction_header(self) -> list[str]:
        return [f"predicted {self.name}{f' {j + 1}' if j else ''}" for j in range(self.outputs)]

    def prediction_cells(self, prediction: Prediction) -> list[Any]:
        return list(np.ravel(prediction["value"]).tolist())


@dataclass(frozen=True, kw_only=True)
class Reconstruction(Values):
    """The input itself, for an autoencoder. The points keep their labels, to be colored by."""

    labels: "Values | Classes"
    name: str = "input"

    reconstructs = True

    @property
    def own(self) -> "Values | Classes":
        return self.labels

    def views(self, axes: int) -> tuple[View, ...]:
        return ("reconstructions",) if self.image_shape else super().views(axes)


@dataclass(frozen=True, kw_only=True)
class Noise(Values):
    """The noise ε that was mixed into a point, for diffusion. The points keep their labels."""

    labels: "Values | Classes"
    center: tuple[float, ...] = (0, 0)
    spread: tuple[float, ...] = (1, 1)
    """Of the cloud that the points dissolve into, in their own units."""
    outputs: int = 2
    name: str = "noise"

    denoises = True

    @property
    def own(self) -> "Values | Classes":
        return self.labels

    def __str__(self) -> str:
        return "the noise in a point"

    def views(self, axes: int) -> tuple[View, ...]:
        return ("scatter",)

    def in_units(self, standard: Matrix) -> Matrix:
        return np.asarray(standard * self.spread + self.center)

    def noised(self, points: Matrix, t: ArrayLike, noise: Matrix) -> Matrix:
        return self.in_units(noised((points - self.center) / self.spread, t, noise))

    def drawn(self, points: Matrix, random: np.random.Generator) -> tuple[Matrix, Matrix]:
        """For each point at a random time: the inputs x₁, x₂ and t, and the noise to be found."""
        t, noise = draws(len(points), random)
        return at_time(self.noised(points, t, noise), t), noise


@dataclass(frozen=True)
class Classes:
    """A split's y holds the index of each point's class."""

    classes: tuple[str, ...]
    name: str = "y"

    loss, measure, denoises = "cross_entropy", "accuracy", False
    width, currency, image_shape, reconstructs = 1, "", tuple[int, ...](), False

    @property
    def own(self) -> "Classes":
        return self

    @property
    def softmax(self) -> bool:
        return len(self.classes) > 2

    @property
    def outputs(self) -> int:
        """Two classes need one output only: the probability of the second."""
        return len(self.classes) if self.softmax else 1

    @property
    def output_layer(self) -> Layer:
        return Layer(self.outputs, "sigmoid" if len(self.classes) == 2 else "identity")

    @property
    def count(self) -> str:
        return counted(len(self.classes), "label")

    def __str__(self) -> str:
        return some(self.classes, 8)

    def sizes_text(self, y: Indices) -> str:
        """How many of these points each class has. Of many classes, only the two extremes."""
        counts = np.bincount(y, minlength=len(self.classes))
        parts = [
            f"{n:,} “{name}” ({100 * n / len(y):.3g}%)"
            for name, n in zip(self.classes, counts, strict=True)
        ]
        if len(parts) > 10 and counts.min() == counts.max():
            return f"Class sizes: {counts[0]:,} each."
        if len(parts) > 10:
            return f"Class sizes: from {parts[counts.argmin()]} to {parts[counts.argmax()]}."
        return f"Class sizes: {listing(parts, 'and')}."

    def views(self, axes: int) -> tuple[View, ...]:
        return ("regions",) if axes == 2 else ("confusion",)

    def wanted(self, y: NDArray[Any]) -> Matrix:
        classes = np.arange(self.outputs) if self.softmax else [1]
        return np.asarray(y[:, None] == classes, np.float32)

    def answered(self, f: Matrix) -> Indices:
        return (f[:, 0] > 0.5).astype(np.int64) if f.shape[1] == 1 else f.argmax(axis=1)

    def tally(self, f: Matrix, wanted: Matrix) -> tuple[float, Indices | int]:
        given = self.answered(f)
        return int(np.count_nonzero(given == self.answered(wanted))), given

    def measured(self, mean_tally: float) -> float:
        return mean_tally

    def cells(self, y: Any) -> list[Any]:
        return [self.classes[y]]

    def predictions(self, f: Matrix) -> list[Prediction]:
        f = f if self.softmax else np.hstack([1 - f, f])
        return [{"label": self.classes[row.argmax()], "probabilities": row.tolist()} for row in f]

    @property
    def prediction_header(self) -> list[str]:
        return [f"predicted {self.name}", *(f"p({name})" for name in self.classes)]

    def prediction_cells(self, prediction: Prediction) -> list[Any]:
        return [prediction["label"], *(prediction["probabilities"] or [""] * len(self.classes))]


@dataclass(frozen=True)
class NextToken:
    """A row of y holds the token after each position, or −1 where nothing is scored."""

    alphabet: str
    length: int
    has_answers: bool = False
    """Whether the accuracy counts whole answers, rather than characters."""
    name: str = "next character"

    classes = tuple[str, ...]()
    softmax, loss, measure, denoises = True, "cross_entropy", "accuracy", False
    width, currency, image_shape, reconstructs = 1, "", tuple[int, ...](), False

    @property
    def own(self) -> "NextToken":
        return self

    @property
    def outputs(self) -> int:
        """At each position."""
        return len(self.alphabet)

    @property
    def output_layer(self) -> Layer:
        return Layer(self.outputs, "identity")

    @property
    def count(self) -> str:
        return counted(self.outputs, "token")

    def __str__(self) -> str:
        return "the next character"

    def views(self, axes: int) -> tuple[View, ...]:
        return ()

    def wanted(self, y: NDArray[Any]) -> Matrix:
        """The tokens themselves, which the loss takes in place of one-hot rows."""
        return np.asarray(y, np.float32)

    def answered(self, f: Matrix) -> Indices:
        return np.asarray(f.reshape(len(f), -1, self.outputs).argmax(axis=2))

    def tally(self, f: Matrix, wanted: Matrix) -> tuple[float, Indices | int]:
        """How many of those that `tallied` counts are right."""
        is_right = self.answered(f) == wanted
        is_right = (is_right | (wanted < 0)).all(axis=1) if self.has_answers else is_right
        return int(np.count_nonzero(is_right)), 0

    def tallied(self, y: NDArray[Any]) -> int:
        """The answers of these points, or else their scored characters."""
        return len(y) if self.has_answers else int(np.count_nonzero(y >= 0))

    def measured(self, mean_tally: float) -> float:
        return mean_tally

    def cells(self, y: Any) -> list[Any]:
        return ["".join(self.alphabet[token] for token in y.tolist() if token >= 0)]

    def predictions(self, f: Matrix) -> list[Prediction]:
        """Of what follows the last position that f holds."""
        last = f[:, -self.outputs :]
        return [{"label": self.alphabet[p.argmax()], "probabilities": p.tolist()} for p in last]

    @property
    def prediction_header(self) -> list[str]:
        if self.has_answers:
            return ["predicted answer"]
        return [f"predicted {self.name}", *(f"p({each!r})" for each in self.alphabet)]

    def prediction_cells(self, prediction: Prediction) -> list[Any]:
        return [prediction["label"], *(prediction["probabilities"] or [])]


Target = Values | Classes | NextToken
