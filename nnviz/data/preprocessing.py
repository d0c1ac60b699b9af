"""The stage between the user's units and the network."""

from copy import copy
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import DTypeLike

from nnviz.data.dataset import Dataset
from nnviz.data.features import check_degree, expand, through_features
from nnviz.data.scaling import Scaling
from nnviz.data.split import Split, as_values
from nnviz.data.targets import Noise
from nnviz.engine.arrays import Indices, Matrix
from nnviz.engine.initializers import Purpose, random_stream
from nnviz.errors import InputError

LARGEST_INPUT = 1e30
GOLDEN_CUT = (5**0.5 - 1) / 2
"""Each of its multiples falls far from the earlier ones."""


class PixelRange(NamedTuple):
    """A pixel p from 0 to 1 becomes factor · p + shift."""

    label: str
    factor: float
    shift: float


PIXEL_RANGES = {
    "0..1": PixelRange("from 0 to 1", 1, 0),
    "0..255": PixelRange("from 0 to 255", 255, 0),
    "-1..1": PixelRange("from −1 to 1", 2, -1),
    "mnist": PixelRange("standardized as for MNIST", 1 / 0.3081, -0.1307 / 0.3081),
}


class Pixels(NamedTuple):
    """The pictures that an imported network was made for."""

    range: str
    border: int = 0
    """The rings of black pixels around a digit."""


@dataclass(frozen=True, eq=False)
class Preprocessing:
    input_scaling: Scaling | None = None
    target_scaling: Scaling | None = None
    degree: int = 1
    """Of the polynomial features, which are taken after scaling."""
    pixels: Pixels | None = None
    """What an imported network's first layer makes of a picture. It is in the weights already."""

    @classmethod
    def fit(cls, data: Dataset, scale: bool, degree: int = 1) -> Self:
        """The statistics come from the training points alone, so the test points stay unseen.

        Pictures have no switch for `scale`: pixels never need it, and a numeric target always does.
        """
        degree = check_degree(data.inputs, degree)
        result = cls(degree=degree)
        if not data.input.takes_preprocessing:
            if degree > 1:
                what = "Text" if data.input.is_text else "Pictures"
                raise InputError(f"Polynomial features are for numbers. {what} can't have them.")
            is_number = data.target.measure == "rmse" and not data.target.reconstructs
            return cls(target_scaling=Scaling.fit(data.train.y)) if is_number else result
        if scale:
            target = None if data.classes or data.target.denoises else Scaling.fit(data.train.y)
            result = cls(_input_scaling(data), target, degree)
        largest = max(np.abs(result.scaled(split.x)).max() for split in data.splits.values())
        if largest > LARGEST_INPUT ** (1 / degree):
            raise InputError(
                f"An input of {largest:g}{f' to the power {degree}' if degree > 1 else ''} "
                f"is past the limit of {LARGEST_INPUT:g}."
            )
        return result

    @property
    def scales(self) -> bool:
        return self.input_scaling is not None

    def scaled(self, x: Matrix) -> Matrix:
        return self.input_scaling.apply(x) if self.input_scaling else x

    def inputs(self, x: Matrix) -> Matrix:
        """From the user's units to a⁽⁰⁾, without its leading 1."""
        return expand(self.scaled(x), self.degree)

    def slopes(self, x: Matrix, by_input: Matrix) -> Matrix:
        """From a slope by a⁽⁰⁾ to one by x, in the user's units."""
        slopes = through_features(self.scaled(x), self.degree, by_input)
        return slopes / self.input_scaling.deviation if self.input_scaling else slopes

    def targets(self, values: Matrix) -> Matrix:
        """From the user's units to what f(x) should be."""
        return self.target_scaling.apply(values) if self.target_scaling else values

    def outputs(self, f: Matrix) -> Matrix:
        """From f(x) to the user's units."""
        return self.target_scaling.undo(f) if self.target_scaling else f


def _input_scaling(data: Dataset) -> Scaling:
    """Counts of words are only centered. Scaled up, the rare words would drown the others."""
    if isinstance(noise := data.target, Noise):
        return Scaling(np.array([*noise.center, 0.0]), np.array([*noise.spread, 1.0]))
    scaling = Scaling.fit(data.train.x)
    is_count = [bool(each.words) for each in data.input.encoding for _ in each.input_names]
    return Scaling(scaling.mean, np.where(is_count or False, 1, scaling.deviation))


class PreparedPoints:
    """A split as a network takes it. Pictures stay bytes until a batch of them is asked for."""

    @np.errstate(over="ignore")  # A file may hold any scaling, and the losses then overflow.
    def __init__(
        self,
        data: Dataset,
        split: Split,
        preprocessing: Preprocessing,
        dtype: DTypeLike,
        augment: bool | str = False,
        class_weights: tuple[float, ...] = (),
    ) -> None:
        self.class_weights, self._is_prose = class_weights, data.input.is_prose
        x, y, ways = split.stored, split.y, data.input.augmentations
        self._distort = ways.get(augment) or ways.get("photos")  # Color pictures are always photos.
        if data.input.takes_preprocessing:
            x = preprocessing.inputs(x).astype(dtype)
        elif data.input.is_text:
            x = x.astype(dtype)
        self.reconstructs = y is x
        if not self.reconstructs:
            y = preprocessing.targets(data.target.wanted(y)).astype(dtype, copy=False)
        self._split, self._clean = Split(x, y), split.clean
        self._target, self._preprocessing = data.target, preprocessing
        self.is_sparse = not data.input.is_text and bool(x[:128].any(axis=0).mean() < 0.8)

    def __len__(self) -> int:
        return len(self._split)

    def take(self, rows: Indices) -> tuple[Matrix, Matrix]:
        return self._split.rows(rows), self.targets(rows)

    def in_step(self, rows: Indices, seed: int, step: int, start: int = 0) -> tuple[Matrix, Matrix]:
        """As a step trains on them, from this place in its batch: for diffusion, freshly noised."""
        if self._clean is None or not isinstance(self._target, Noise):
            return self.take(rows)
        random, dtype = random_stream(seed, Purpose.NOISE, step, start), self._split.stored.dtype
        x, noise = self._target.drawn(self._clean[rows], random)
        return self._preprocessing.inputs(x).astype(dtype), noise.astype(dtype)

    def targets(self, rows: Indices) -> Matrix:
        return as_values(self._split.y.take(rows, axis=0))

    def in_epoch(self, epoch: int) -> Self:
        """Prose moves along by a part of a window. Each character is still a target once."""
        if not (self._is_prose and epoch):
            return self
        x, y, moved = self._split.stored.copy(), self._split.y.copy(), copy(self)
        is_scored, shift = y >= 0, int(epoch * GOLDEN_CUT % 1 * x.shape[1])
        x[is_scored], y[is_scored] = np.roll(x[is_scored], shift), np.roll(y[is_scored], shift)
        moved._split = Split(x, y)
        return moved

    def distort(self, x: Matrix, random: np.random.Generator) -> Matrix:
        assert self._distort
        return self._distort(x, random)
