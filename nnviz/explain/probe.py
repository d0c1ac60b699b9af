"""The one input that the views follow through the network."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any, Literal, NamedTuple, Self, cast

import numpy as np
from numpy.typing import NDArray

from nnviz.data.dataset import NAMES, Dataset, Origin
from nnviz.data.inputs import ASKS, END, Text
from nnviz.data.noising import at_time
from nnviz.document.project import Project
from nnviz.engine.arrays import Matrix
from nnviz.engine.budget import INSTANT, NOTICEABLE, points_within
from nnviz.engine.layers.attention import Heads
from nnviz.engine.network import Signals


@dataclass(frozen=True, eq=False)
class Probe:
    x: Matrix
    """One row, in the user's units."""
    origin: Origin | Literal["drawing"]
    index: int = 0
    y: NDArray[Any] | None = None
    """Its one target. A drawing has none until it is given one."""
    text: str | None = None
    """What was typed, if the point is made of that."""
    position: int | None = None
    """In a text, the chosen token of x, from 0. None is the last."""

    @classmethod
    def typed(cls, data: Dataset, text: str) -> Self:
        """A line begins with its start token. Of too long a text, x holds the end.

        Raises an `InputError` for a character that the alphabet lacks.
        """
        kind = cast(Text, data.input)
        tokens = kind.encode(_led(kind, text))[-kind.length :]
        x = np.zeros((1, kind.length))
        x[0, : len(tokens)] = tokens
        return cls(x, "drawing", text=text)

    def answered(self, data: Dataset, f: Matrix) -> Self:
        """With the network's answer as its target. In a typed text, only the last one is open."""
        y = data.target.answered(f)
        if self.text is not None:
            count = len(self.passage(data).characters)
            y[0, : count - 1], y[0, count:] = self.x[0, 1:count], -1
            if (kind := cast(Text, data.input)).has_answers:
                asked = np.logical_or.accumulate(self.x[0] == kind.alphabet.find(ASKS))
                y[0, : count - 1][~asked[: count - 1]] = -1
        return replace(self, y=y)

    def at(self, position: int | None) -> Self:
        return replace(self, position=position)

    def passage(self, data: Dataset) -> "Passage":
        """Of a point that is a text."""
        kind = cast(Text, data.input)
        count, symbols = kind.length, kind.symbols
        if self.text is not None:
            count = min(len(_led(kind, self.text)), count)
        elif self.y is not None:
            count -= int((self.y[0, ::-1] >= 0).argmax())
        tokens = self.x[0, :count].astype(int).tolist()
        chosen = count - 1 if self.position is None else min(self.position, count - 1)
        wanted = -1 if self.y is None else int(self.y[0, chosen])
        return Passage(tuple(symbols[token] for token in tokens), chosen, wanted, symbols)

    @classmethod
    def of(cls, data: Dataset, origin: Origin, index: int) -> Self:
        split, row = data.splits[origin], slice(index, index + 1)
        x = split.rows(row)
        return cls(x, origin, index, x if split.reconstructs else split.y[row])

    @classmethod
    def first(cls, data: Dataset, origin: Origin = "test") -> Self:
        """For diffusion, a training point before any noise is added, where its slider starts."""
        if data.target.denoises and data.train.clean is not None:
            return replace(cls.of(data, "train", 0), x=at_time(data.train.clean[:1], 0))
        return cls.of(data, "train" if data.is_typed else origin, 0)

    def title(self, data: Dataset) -> str:
        if self.origin == "drawing":
            return data.input.yours
        if data.is_typed:
            return f"Point {self.index + 1}"
        if data.is_stand_in and data.input.image_shape and not data.input.is_handwriting:
            return f"Sample picture {self.index + 1}"
        return f"{NAMES[self.origin].capitalize()} {data.noun} {self.index + 1:,}"


class Passage(NamedTuple):
    """A followed text, as views show it."""

    characters: tuple[str, ...]
    """The symbol at each position that is in use. The rest of x is padding."""
    chosen: int
    """The position, from 0, whose next character is asked for."""
    wanted: int
    """The token that really follows it, or −1 if none is scored."""
    alphabet: tuple[str, ...]
    """The symbol of each token."""


def _led(kind: Text, text: str) -> str:
    """Prose has no start token, so before its first key it gets a blank."""
    if kind.is_lines:
        return END + text
    return text or next((blank for blank in f"{END} " if blank in kind.alphabet), kind.alphabet[0])


@dataclass(frozen=True, eq=False)
class Reading:
    """What a network makes of a probe."""

    a: list[Matrix]
    """Entry b is the vector a⁽ᵇ⁾ for b = 0 … B, without its leading 1."""
    z: list[Matrix]
    """Entry b − 1 is z⁽ᵇ⁾."""
    output: Matrix
    attention: dict[int, Matrix] = field(default_factory=dict, kw_only=True)
    """By b, the weights of an attention layer, with the axes head, query and key."""
    heads: dict[int, Heads] = field(default_factory=dict, kw_only=True)
    """By b, all that led to those weights."""

    @classmethod
    def of(cls, project: Project, probe: Probe, silenced: Iterable[tuple[int, int]] = ()) -> Self:
        x, signals = respond(project, probe.x, silenced)
        a, z = [a[0] for a in (x, *signals.a)], [z[0] for z in signals.z]
        return cls(a, z, signals.output[0], attention=attention_of(signals, 0), heads=signals.heads)

    def is_of(self, project: Project, probe: Probe) -> bool:
        """While a huge network's pass is under way, the window has that of an earlier probe."""
        inputs = project.preprocessing.inputs(probe.x)[0].astype(self.a[0].dtype)
        return np.array_equal(self.a[0], inputs, equal_nan=True)


def attention_of(signals: Signals, row: int) -> dict[int, Matrix]:
    return {b: heads.weights[row] for b, heads in signals.heads.items()}


def respond(
    project: Project, x: Matrix, silenced: Iterable[tuple[int, int]] = ()
) -> tuple[Matrix, Signals]:
    """a⁽⁰⁾ and the forward pass for inputs in the user's units, in the network's precision."""
    inputs = project.preprocessing.inputs(x).astype(project.network.theta.dtype, copy=False)
    return inputs, project.network.signals(inputs, silenced=silenced)


def predict(project: Project, x: Matrix) -> Matrix:
    """Like `Project.predict`, but quick, and finite even where the network overflows."""
    inputs = project.preprocessing.inputs(x).astype(project.network.theta.dtype, copy=False)
    with np.errstate(all="ignore"):
        return np.nan_to_num(project.preprocessing.outputs(project.network(inputs)))


def affordable_points(project: Project, least: int, most: int) -> int:
    """How many inputs a view can run through this network in each frame."""
    return points_within(project.architecture, INSTANT, most, least, patience=NOTICEABLE)


def extent(data: Dataset) -> tuple[float, float]:
    """The stretch of each axis that shows a data set with one or two inputs."""
    reach = 1.1 * max(2.0, *(float(np.abs(part.x).max()) for part in data.splits.values()))
    return -reach, reach


@lru_cache(4)
def grid(data: Dataset, side: int) -> Matrix:
    """Inputs that cover the extent: along a line, or over a square row by row from the top."""
    low, high = extent(data)
    ticks = low + (np.arange(side) + 0.5) * (high - low) / side
    if data.inputs == 1:
        return ticks[:, None]
    return np.column_stack([np.tile(ticks, side), np.repeat(ticks[::-1], side)])
