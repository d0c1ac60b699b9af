"""What a network is given of a point. Every kind answers what `Numbers` does."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from math import prod
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from nnviz.data.augmentation import distort, shift_and_flip
from nnviz.engine.arrays import Matrix, as_floats
from nnviz.engine.layers.kind import Flat, Maps, Shape, Tokens
from nnviz.errors import InputError, counted, some

Augmentations = dict[bool | str, Callable[[Matrix, np.random.Generator], Matrix]]
"""How a batch is changed, by the value of the setting `augment`: True for drawings, or "photos"."""
END, ASKS, RARE = "\n", "=", "\ufffd"
"""The tokens for a line's start and end, for the end of its question, and for rare characters."""
TokenRows = NDArray[np.int16]


@dataclass(frozen=True)
class InputColumn:
    """How a column of the user's table becomes inputs: a number, one-hot categories, or counts."""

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
    words: tuple[str, ...] = ()
    """For sentences, the words that are counted."""

    @property
    def is_number(self) -> bool:
        return not (self.categories or self.words)

    @property
    def input_names(self) -> list[str]:
        counts = [f"“{word}” in {self.name}" for word in self.words]
        return counts or [f"{self.name} = {each}" for each in self.categories] or [self.name]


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
    is_text = False
    is_prose = False
    """Whether each point goes on where the one before it ends."""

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
            has_span = is_real and column.is_number
            found.append(replace(column, span=(lows[start], highs[start])) if has_span else column)
            start += len(column.input_names)
        return tuple(found)

    def cells(self, stored: NDArray[Any]) -> list[Any]:
        """One point under that header."""
        cells, values = list[Any](), iter(stored.tolist())
        for column in self.encoding:
            hot = [name for name in column.categories if next(values)]
            hot += [word for word in column.words for _ in range(round(next(values)))]
            cells.append(next(values) if column.is_number else " ".join(hot))
        return cells or list(values)


@dataclass(frozen=True, kw_only=True)
class NoisyPoints(Numbers):
    """For diffusion: a point in the plane with noise in it, and the time t that says how much."""

    clean: Numbers

    @staticmethod
    def suits(input: "Input") -> bool:
        is_plane = type(input) is Numbers and input.size == 2
        return is_plane and all(column.is_number for column in input.encoding)

    @classmethod
    def of(cls, input: "Input", source: str) -> Self:
        if not cls.suits(input):
            has = "categories or words" if input.size == 2 and input.encoding else input
            raise InputError(
                "Diffusion needs data with exactly two numbers as inputs, such as spiral. "
                f"{source} has {has}."
            )
        assert isinstance(input, Numbers)
        t = next(name for name in ("t", "time", "time t") if name not in input.names)
        names = input.names and (*input.names, t)
        return cls(3, names, input.encoding and (*input.encoding, InputColumn(t)), clean=input)

    @property
    def header(self) -> list[str]:
        return list(self.names) or [*self.clean.header, "t"]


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
    takes_preprocessing = is_handwriting = is_text = is_prose = False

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


@dataclass(frozen=True)
class Text:
    """A point is a row of tokens, and a token is a character's place in the `alphabet`.

    A line begins with token 0, which also ends it and pads it.
    """

    alphabet: str
    length: int
    is_lines: bool = True
    has_answers: bool = False
    """Whether every line is like `question=answer`, and only its answer is scored."""

    yours = "Your text"
    names, given_names, encoding = tuple[str, ...](), tuple[str, ...](), tuple[InputColumn, ...]()
    takes_preprocessing = is_handwriting = False
    image_shape, crop, is_text = tuple[int, ...](), 0.0, True

    @property
    def is_prose(self) -> bool:
        return not self.is_lines

    @property
    def noun(self) -> str:
        return "line" if self.is_lines else "window"

    @property
    def shape(self) -> Shape:
        return Tokens(len(self.alphabet), self.length)

    @property
    def size(self) -> int:
        return self.length

    @property
    def augmentations(self) -> Augmentations:
        return {}

    @property
    def symbols(self) -> tuple[str, ...]:
        """How each token is shown, also those that leave no ink."""
        return symbols_of(self.alphabet, self.is_lines)

    def __str__(self) -> str:
        size = counted(self.length - self.is_lines, "character")
        what = f"lines of up to {size}" if self.is_lines else f"prose in windows of {size}"
        return f"{what}, with {counted(len(self.alphabet), 'token')}"

    def encode(self, text: str) -> TokenRows:
        """One token for each character, and none for the start of a line."""
        codes, own = _code_points(text), _code_points(self.alphabet)
        tokens = np.full(
            max(own.max(), codes.max(initial=0)) + 1, self.alphabet.find(RARE), np.int16
        )
        tokens[own] = np.arange(len(own))
        found = tokens[codes]
        if (found < 0).any():
            raise InputError(
                f"The network doesn't know the character {text[found.argmin()]!r}, because it is "
                "not in the training text."
            )
        return found

    def decode(self, tokens: Iterable[Any]) -> str:
        """A −1 gives nothing."""
        return "".join([self.alphabet[int(token)] for token in tokens if token >= 0])

    def points(self, texts: Sequence[str]) -> tuple[TokenRows, TokenRows]:
        """x and y of these lines, or of windows that each bring the character after their last."""
        texts = [f"{END}{line}{END}" for line in texts] if self.is_lines else texts
        lengths = np.fromiter(map(len, texts), int, len(texts))
        rows = np.full((len(texts), self.length + 1), -1, np.int16)
        rows[np.arange(self.length + 1) < lengths[:, None]] = self.encode("".join(texts))
        x, y = np.maximum(rows[:, :-1], 0), rows[:, 1:].copy()
        if self.has_answers:
            y[~np.logical_or.accumulate(x == self.alphabet.find(ASKS), axis=1)] = -1
        return x, y

    def texts(self, x: NDArray[Any], y: NDArray[Any]) -> list[str]:
        """What `points` made these from."""
        ends = (self.length - (y[:, ::-1] >= 0).argmax(axis=1)).tolist()
        rows = np.hstack([x[:, :1], np.where(y < 0, np.roll(x, -1, axis=1), y)]).astype(np.int16)
        whole = _code_points(self.alphabet)[rows].tobytes().decode("utf-32-le")
        starts, marks = range(0, len(whole), self.length + 1), int(self.is_lines)
        return [whole[i + marks : i + end + 1 - marks] for i, end in zip(starts, ends, strict=True)]

    def stored(self, X: NDArray[Any]) -> NDArray[Any]:
        if not np.isin(X, range(len(self.alphabet))).all():
            raise InputError(f"A token is a whole number from 0 to {len(self.alphabet) - 1}.")
        return X.astype(np.int16)

    def filled(self, x: Matrix) -> Matrix:
        return x

    def image(self, x: Matrix) -> NDArray[np.uint8]:
        return np.zeros((0, 0), np.uint8)

    @property
    def header(self) -> list[str]:
        return ["text"]

    def expected(self, train: NDArray[Any], is_real: bool) -> tuple[InputColumn, ...]:
        return ()

    def cells(self, stored: NDArray[Any]) -> list[Any]:
        text = self.decode(stored.tolist())
        return [text.strip(END) if self.is_lines else text]


def symbols_of(alphabet: str, is_lines: bool) -> tuple[str, ...]:
    blanks = {END: "•" if is_lines else "↵", " ": "␣", "\t": "⇥"}
    return tuple(blanks.get(each, each) for each in alphabet)


def _code_points(text: str) -> NDArray[np.uint32]:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)


Input = Numbers | Pictures | Text
