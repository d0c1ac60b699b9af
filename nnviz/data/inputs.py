"""What a network is given of a point. Every kind answers what `Numbers` does."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from math import prod
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from nnviz.data.augmentation import distort, shift_and_flip
from nnviz.engine.arrays import Matrix, as_floats
from nnviz.engine.layers.kind import Flat, Maps, Shape
from nnviz.errors import InputError, counted, some

Augmentations = dict[bool | str, Callable[[Matrix, np.random.Generator], Matrix]]
"""How a batch is changed, by the value of the setting `augment`: True for drawings, or "photos"."""


@dataclass(frozen=True)
class InputColumn:
    """How a column of the user's table becomes inputs: one number, or one-hot categories."""

    name: str
    categories: tuple[str, ...] = ()
    fill: float = 0
    """What stands in for a missing number. A missing or unknown category is all zeros."""
    stand_in: float | None = None
    """A number that means a gap."""
    in_percent: bool = False
    """Whether 20% is known to have been read as 20."""
    span: tuple[float, float] | None = field(default=None, compare=False)
    """Of the training rows, for judging new cases."""

    @property
    def input_names(self) -> list[str]:
        return [f"{self.name} = {category}" for category in self.categories] or [self.name]


@dataclass(frozen=True)
class Numbers:
    size: int
    names: tuple[str, ...] = ()
    """Empty where they are just x₁, x₂, … Named ones each have a unit, and so need scaling."""
    encoding: tuple[InputColumn, ...] = ()
    """For a table of the user's."""

    noun, yours = "point", "Your case"
    takes_preprocessing = True
    """Whether it can be scaled, and turned into polynomial features."""
    image_shape = tuple[int, ...]()
    """If a point is shown as an image: its rows and columns, and for color a 3."""
    crop = 0.0
    is_handwriting = False
    """Whether the drawing pad and scanned pages give such points."""

    @classmethod
    def of_table(cls, encoding: tuple[InputColumn, ...]) -> Self:
        names = tuple(name for column in encoding for name in column.input_names)
        return cls(len(names), names, encoding)

    @property
    def shape(self) -> Shape:
        return Flat((self.size,))

    @property
    def augmentations(self) -> Augmentations:
        return {}

    @property
    def given_names(self) -> tuple[str, ...]:
        """Without those that were made up for a table or a model that had none."""
        return () if self.names[:1] in (("input 1",), ("x1",), ("column 1",)) else self.names

    def __str__(self) -> str:
        names = f" ({some(self.names, 8)})" if self.given_names else ""
        return counted(self.size, "input") + names

    def stored(self, X: NDArray[Any]) -> NDArray[Any]:
        """An array of the user's as a split keeps it."""
        return self.filled(as_floats(X, "X").astype(float))

    def filled(self, x: Matrix) -> Matrix:
        """With each column's placeholder replaced as it was in the training rows."""
        if all(column.stand_in is None for column in self.encoding):
            return x
        columns = [column for column in self.encoding for _ in column.input_names]
        stand_ins = np.array([column.stand_in for column in columns], float)
        return np.where(x == stand_ins, [column.fill for column in columns], x)

    def image(self, x: Matrix) -> NDArray[np.uint8]:
        """The gray or RGBA pixels that show one point. Numbers are written out, so have none."""
        return np.zeros((0, 0), np.uint8)

    @property
    def header(self) -> list[str]:
        """Of the columns that hold a point in a table."""
        names = [column.name for column in self.encoding] or list(self.names)
        return names or [f"x{i + 1}" for i in range(self.size)]

    def expected(self, train: NDArray[Any], is_real: bool) -> tuple[InputColumn, ...]:
        """The columns that a table of new cases needs, with what the training rows say of them."""
        names, found, start = self.header, [], 0
        plain = map(InputColumn, names, [()] * len(names), train.mean(axis=0).tolist())
        lows, highs = train.min(axis=0).tolist(), train.max(axis=0).tolist()
        for column in self.encoding or plain:
            has_span = is_real and not column.categories
            found.append(replace(column, span=(lows[start], highs[start])) if has_span else column)
            start += len(column.input_names)
        return tuple(found)

    def cells(self, stored: NDArray[Any]) -> list[Any]:
        """One point under that header."""
        cells, values = list[Any](), iter(stored.tolist())
        for column in self.encoding:
            hot = [name for name in column.categories if next(values)]
            cells.append("".join(hot) if column.categories else next(values))
        return cells or list(values)


@dataclass(frozen=True)
class Pictures:
    """They are kept as bytes, and the network gets each pixel from 0 to 1."""

    rows: int
    columns: int
    channels: int = 1
    crop: float = 0
    """A photo gives its middle, this share of the most that fits. With 0 it is stretched to fit."""

    noun, yours = "picture", "Your picture"
    names, given_names, encoding = tuple[str, ...](), tuple[str, ...](), tuple[InputColumn, ...]()
    takes_preprocessing = is_handwriting = False

    @property
    def shape(self) -> Shape:
        return Maps((self.rows, self.columns, self.channels))

    @property
    def size(self) -> int:
        return prod(self.shape)

    @property
    def image_shape(self) -> tuple[int, ...]:
        return self.shape[: 2 if self.channels == 1 else 3]

    @property
    def augmentations(self) -> Augmentations:
        drawings, photos = (
            partial(each, shape=self.image_shape) for each in (distort, shift_and_flip)
        )
        return {True: drawings, "photos": photos} if self.channels == 1 else {"photos": photos}

    def __str__(self) -> str:
        color = "gray" if self.channels == 1 else "color"
        return f"{color} pictures of {self.rows} × {self.columns} pixels"

    def stored(self, X: NDArray[Any]) -> NDArray[Any]:
        if X.dtype != np.uint8:
            X = as_floats(X, "X")
            if X.min() < 0 or X.max() > 255:
                raise InputError("Pixels must lie from 0 to 1, or from 0 to 255.")
            X = (X * (255 if X.max() <= 1 else 1)).round()
        return X.astype(np.uint8).reshape(len(X), -1)

    def filled(self, x: Matrix) -> Matrix:
        return x

    def image(self, x: Matrix) -> NDArray[np.uint8]:
        pixels = (x.reshape(self.image_shape) * 255).round().astype(np.uint8)
        if self.channels == 1:
            return pixels
        return np.stack([*pixels.transpose(2, 0, 1), np.full(pixels.shape[:2], 255, np.uint8)], 2)

    @property
    def header(self) -> list[str]:
        return [f"pixel {j + 1}" for j in range(self.size)]

    def expected(self, train: NDArray[Any], is_real: bool) -> tuple[InputColumn, ...]:
        return ()  # Pixels go by their places.

    def cells(self, stored: NDArray[Any]) -> list[Any]:
        return list(stored.tolist())


@dataclass(frozen=True)
class Digits(Pictures):
    """Pictures like MNIST's: light on black, fitted into 20 × 20 pixels and centered by mass."""

    rows: int = 28
    columns: int = 28

    noun, yours = "digit", "Your drawing"
    is_handwriting = True

    @property
    def augmentations(self) -> Augmentations:
        return {True: super().augmentations[True]}


Input = Numbers | Pictures
