"""One of a data set's parts: its training, validation or test points."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from nnviz.engine.arrays import Flags, Indices, Matrix


@dataclass(frozen=True, eq=False)
class Split:
    stored: NDArray[Any]
    """The inputs as they are kept in memory: floats, bytes for pictures, or tokens."""
    labels: NDArray[Any]
    """A class index for each point, or a row of values or of tokens."""
    gaps: Flags | None = None
    """For a table with missing numbers, which inputs were filled in."""
    reconstructs: bool = False
    """Its data set sets this, to agree with the target."""
    groups: Indices | None = None
    """Points with one number here stay on one side of every split. Below 0, a point is alone."""
    ids: Indices | None = None
    """Each point's value in the group's column, as a number that is the same in every table."""
    names: NDArray[Any] | None = None
    """Where each point came from: its row's number in a table, or its file's name in UTF-8."""
    clean: Matrix | None = None
    """For diffusion, the points as they came. `stored` then has each at a fixed time t."""
    noise: Matrix | None = None
    """For diffusion, the noise that is in `stored`."""

    def __len__(self) -> int:
        return len(self.labels)

    @property
    def y(self) -> NDArray[Any]:
        """The targets. Pictures are bytes here."""
        if self.noise is not None:
            return self.noise
        return self.stored if self.reconstructs else self.labels

    @property
    def x(self) -> Matrix:
        """The inputs, one row for each point. Pixels lie in [0, 1]."""
        return self.rows(slice(None))

    @property
    def units(self) -> Indices:
        """Its `groups`, with a number of its own for each point that is alone."""
        own = -1 - np.arange(len(self))
        return own if self.groups is None else np.where(self.groups < 0, own, self.groups)

    def name(self, index: int) -> str:
        """Empty for a point that came from no file."""
        name = b"" if self.names is None else self.names[index]
        return name.decode(errors="replace") if isinstance(name, bytes) else _row_name(name)

    def first(self, count: int) -> "Split":
        return self.picked(slice(count))

    def picked(self, which: Indices | slice) -> "Split":
        gaps = None if self.gaps is None else self.gaps[which]
        optional: list[Any] = [self.groups, self.ids, self.names, self.clean, self.noise]
        others = (None if each is None else each[which] for each in optional)
        x, labels = self.stored[which], self.labels[which]
        return Split(x, labels, gaps, self.reconstructs, *others)

    @classmethod
    def joined(cls, *splits: "Split") -> Self:
        x, gaps, groups, ids = np.vstack([s.stored for s in splits]), None, None, None
        if any(s.gaps is not None for s in splits):
            parts = [np.zeros(s.stored.shape, bool) if s.gaps is None else s.gaps for s in splits]
            gaps = np.vstack(parts)
        if any(s.groups is not None for s in splits):
            groups = np.concatenate([s.units for s in splits])
        if any(s.ids is not None for s in splits):
            ids = np.concatenate([np.full(len(s), -1) if s.ids is None else s.ids for s in splits])
        labels = np.concatenate([s.labels for s in splits])
        whole = cls(x, labels, gaps, splits[0].reconstructs, groups, ids, _joined_names(splits))
        if not (clean := [s.clean for s in splits if s.clean is not None]):
            return whole
        return replace(whole, clean=np.vstack(clean), noise=np.vstack([s.y for s in splits]))

    def without_noise(self) -> "Split":
        if self.clean is None:
            return self
        gaps = None if self.gaps is None else self.gaps[:, :-1]
        return replace(self, stored=self.clean, gaps=gaps, clean=None, noise=None)

    def rows(self, which: Indices | slice) -> Matrix:
        x = self.stored[which] if isinstance(which, slice) else self.stored.take(which, axis=0)
        return as_values(x)


def _row_name(number: int) -> str:
    return f"row {number}" if number else ""


def _joined_names(splits: Sequence[Split]) -> NDArray[Any] | None:
    kinds = {split.names.dtype.kind for split in splits if split.names is not None}
    if len(kinds) > 1:
        return np.array([split.name(i).encode() for split in splits for i in range(len(split))])
    blank = "S1" if "S" in kinds else np.int64
    parts = (np.zeros(len(s), blank) if s.names is None else s.names for s in splits)
    return np.concatenate(list(parts)) if kinds else None


def as_values(stored: NDArray[Any]) -> Matrix:
    """Bytes become pixels in [0, 1], and all else stays."""
    return np.divide(stored, np.float32(255)) if stored.dtype == np.uint8 else stored
