"""A data set: points in the user's units, split into training, validation and test points."""

import re
from collections.abc import Callable, Iterable
from dataclasses import KW_ONLY, dataclass, replace
from enum import Enum, auto
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray

from nnviz.data.ground import plain_ground
from nnviz.data.inputs import Input, InputColumn, NoisyPoints, Numbers
from nnviz.data.split import Split
from nnviz.data.targets import Classes, NextToken, Reconstruction, Target, Values, View
from nnviz.engine.arrays import Indices
from nnviz.errors import InputError

Origin = Literal["train", "validation", "test"]
NAMES: dict[Origin, str] = {"train": "training", "validation": "validation", "test": "test"}
TYPED_TARGET = "You typed these points and their targets, so the target can't be changed."
DIGITS = tuple("0123456789")
Progress = Callable[[float], None]
"""Is told the share of some work that is done. It may raise, to cancel the work."""


@dataclass(frozen=True, kw_only=True)
class DataOptions:
    """How a built-in set was made. None stands for what that set doesn't let one choose."""

    size: int | None = None
    noise: float | None = None
    test_fraction: float | None = None
    seed: int | None = None
    context: int | None = None


class Provenance(Enum):
    """Where the points come from."""

    REAL = auto()
    TYPED = auto()
    """None is held out, so the training points are the test points too."""
    FEW = auto()
    """They are real, but too few to hold any out."""
    EXERCISE = auto()
    """They are made to be worked out by hand."""
    STAND_IN = auto()
    """They only hold the place of the data that a network came without."""


@dataclass(frozen=True, eq=False)
class Dataset:
    name: str
    input: Input
    target: Target
    train: Split
    test: Split
    _: KW_ONLY
    validation: Split | None = None
    """What choices are made on."""
    held: Indices | None = None
    """The places of the validation points in the `pool`, rising."""
    is_drawn: bool = False
    """Whether its reader drew the test points at random, since the file named none."""
    group: str = ""
    """The column from which its reader took the points' groups."""
    provenance: Provenance = Provenance.REAL
    from_pen: bool = False
    """Whether they are the user's own drawings."""
    notes: tuple[str, ...] = ()
    """What the user should know about how the data was read or made."""
    generated: int = 0
    """How many generated digits follow the real ones among the training points."""
    options: DataOptions = DataOptions()
    folders: tuple[Path, ...] = ()
    """Where its pictures can be read again, the test pictures in the last. They are not saved."""

    def __post_init__(self) -> None:
        for origin, split in self.splits.items():
            if split.reconstructs != (wanted := self.target.reconstructs):
                object.__setattr__(self, origin, replace(split, reconstructs=wanted))

    @classmethod
    def typed(cls, points: Split) -> Self:
        input, target = Numbers(points.stored.shape[1]), Values(points.y.shape[1])
        return cls("blank", input, target, points, points, provenance=Provenance.TYPED)

    @property
    def is_typed(self) -> bool:
        return self.provenance is Provenance.TYPED

    @property
    def has_test(self) -> bool:
        """Without, `test` is the training points again, and no figure of it is shown."""
        return self.provenance not in (Provenance.TYPED, Provenance.FEW)

    @property
    def is_stand_in(self) -> bool:
        return self.provenance is Provenance.STAND_IN

    @property
    def can_be_split(self) -> bool:
        """Whether it has real points to spare for validation."""
        return self.provenance in (Provenance.REAL, Provenance.EXERCISE)

    @property
    def is_for_stepping(self) -> bool:
        return self.provenance in (Provenance.TYPED, Provenance.EXERCISE)

    @property
    def splits(self) -> dict[Origin, Split]:
        if self.validation is None:
            return {"train": self.train, "test": self.test}
        return {"train": self.train, "validation": self.validation, "test": self.test}

    @property
    def pool(self) -> Split:
        """The training points as they were before any were set aside for validation."""
        if self.validation is None or self.held is None:
            return self.train
        both = Split.joined(self.train, self.validation)
        places = np.r_[np.delete(np.arange(len(both)), self.held), self.held]
        return both.picked(np.argsort(places))

    @property
    def validation_share(self) -> float:
        count = len(self.validation or ())
        return count / (count + len(self.train))

    def reconstructing(self, on: bool = True) -> "Dataset":
        """With each point as its own target, for an autoencoder; or with its label again."""
        if self.target.denoises:
            return self.without_noise.reconstructing(on)
        if on and self.is_typed:
            raise InputError(TYPED_TARGET)
        own, shape = self.target.own, self.input.image_shape
        if isinstance(own, NextToken):
            if on:
                raise InputError("A network on text can't be an autoencoder.")
            return self
        target = Reconstruction(self.inputs, labels=own, image_shape=shape) if on else own
        return self if target == self.target else replace(self, target=target)

    @cached_property
    def without_noise(self) -> "Dataset":
        """For diffusion, the data set whose shape is learned. Any other is itself."""
        if not isinstance(self.input, NoisyPoints):
            return self
        data = self.with_each(Split.without_noise, input=self.input.clean, target=self.target.own)
        return data if data.has_test else replace(data, test=data.train)

    def with_each(self, change: Callable[[Split], Split], **changes: Any) -> "Dataset":
        splits: dict[str, Any] = {origin: change(split) for origin, split in self.splits.items()}
        return replace(self, **splits, **changes)

    @property
    def inputs(self) -> int:
        return self.input.size

    @property
    def outputs(self) -> int:
        return self.target.outputs

    @property
    def noun(self) -> str:
        """What one point is called. Handwriting with other classes than digits is no digit."""
        is_other = self.input.is_handwriting and not all(map(str.isdigit, self.classes))
        return "picture" if is_other else self.input.noun

    @property
    def input_names(self) -> tuple[str, ...]:
        return self.input.names

    @property
    def classes(self) -> tuple[str, ...]:
        return self.target.classes

    @property
    def classifies_digits(self) -> bool:
        return self.reads_digits and self.target.softmax

    @property
    def can_be_taught(self) -> bool:
        """Whether a drawing on the pad can be given one of its classes."""
        is_known = not self.is_stand_in or self.classes == DIGITS
        return self.input.is_handwriting and bool(self.classes) and is_known

    @property
    def reads_digits(self) -> bool:
        """The user's own classes may be anything, such as a face of several separate strokes."""
        return self.input.is_handwriting and (set(self.classes) <= set(DIGITS) or not self.from_pen)

    @cached_property
    def background(self) -> float | None:
        """For pictures of figures on a plain ground, its brightness from 0 to 1. Else None."""
        if min(self.input.image_shape[:2], default=0) < 3 or self.train.stored.dtype != np.uint8:
            return None
        x = self.train.stored[:: len(self.train) // 100 + 1]
        return plain_ground(x.reshape(-1, *self.input.shape))

    @property
    def has_photos(self) -> bool:
        shape = self.input.image_shape
        return min(shape[:2], default=0) >= 16 and (len(shape) == 3 or self.background is None)

    @property
    def has_accuracy(self) -> bool:
        """Classes and text have one, and numbers have an RMSE instead."""
        return self.target.measure == "accuracy"

    @property
    def axes(self) -> int:
        """1 or 2 if the inputs are plain coordinates on a line or in a plane, and otherwise 0."""
        is_plain = not (self.input.names or self.is_typed or self.input.is_text)
        return self.inputs if is_plain and self.inputs <= 2 else 0

    @property
    def views(self) -> tuple[View, ...]:
        return self.target.views(self.axes)

    @cached_property
    def columns(self) -> tuple[InputColumn, ...]:
        return self.input.expected(self.train.stored, self.can_be_split)

    @cached_property
    def class_counts(self) -> Indices:
        """For classes, how many training points each has."""
        return np.bincount(self.train.labels, minlength=len(self.classes))

    @property
    def class_sizes_text(self) -> str:
        """A sentence on all of its points, if it has classes."""
        if not isinstance(self.target, Classes):
            return ""
        y = np.concatenate([split.labels for split in self.splits.values()])
        return self.target.sizes_text(y)

    @cached_property
    def usual_answer(self) -> NDArray[Any]:
        """The y of the baseline: the commonest training class, or the training targets' mean."""
        if self.classes:
            return np.asarray(self.class_counts.argmax())
        y = self.train.y
        return np.asarray(y.mean(axis=0, dtype=np.float64) / (255 if y.dtype == np.uint8 else 1))

    def __repr__(self) -> str:
        sizes = (f"{len(split):,} {NAMES[origin]}" for origin, split in self.splits.items())
        return f"<Dataset {self.name}: {', '.join(sizes)} points>"


def in_natural_order(labels: Iterable[str]) -> tuple[str, ...]:
    """2 comes before 10, and not-cat before cat, so that a single output means "cat"."""
    labels = sorted(labels)

    def key(label: str) -> tuple[bool, str]:
        denies = len(labels) == 2 and re.match(r"(no|not|non)([\W_]|$)", label.lower())
        return not denies, re.sub(r"\d+", lambda number: number[0].zfill(20), label.casefold())

    return tuple(sorted(labels, key=key))
