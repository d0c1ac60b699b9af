"""Whether marking points turn up among other points."""

from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from math import comb, sqrt

import numpy as np

from nnviz.data.dataset import Dataset
from nnviz.data.split import Split


def fingerprints(points: Split) -> list[int]:
    """Equal for equal inputs, whatever their gaps were filled with."""
    rows = points.stored
    if rows.dtype != np.uint8:
        with np.errstate(over="ignore"):
            rows = rows.astype(np.float32) + np.float32(0)  # Adding 0 turns −0 into 0.
        if points.gaps is not None:
            rows[points.gaps] = np.inf
    return [hash(row.tobytes()) for row in rows]


def _learned_from(data: Dataset) -> list[Split]:
    return [data.train, data.validation] if data.validation else [data.train]


def _counted(splits: Iterable[Split]) -> Counter[int]:
    return Counter(each for split in splits for each in fingerprints(split))


class MarkingPoints:
    def __init__(self, points: Split, start: Dataset | None) -> None:
        """Students may train on the training and validation points of `start`."""
        self._points, self._allowed = points, _learned_from(start) if start else []

    @cached_property
    def _known(self) -> tuple[Counter[int], Counter[int]]:
        return _counted([self._points]), _counted(self._allowed)

    @cached_property
    def telling(self) -> set[int]:
        """The fingerprints of those that equal no allowed point."""
        marking, allowed = self._known
        return marking.keys() - allowed.keys()

    def found_in(self, data: Dataset) -> int:
        """How many of them it trains or validates on; 0 if chance explains that many."""
        changed = [
            split
            for split in _learned_from(data)
            if not any(_is_same(split, each) for each in self._allowed)
        ]
        if not changed:
            return 0
        marking, allowed = self._known
        added = _counted(changed).keys() - allowed.keys()
        found = added & self.telling
        if not found:
            return 0
        # In a table of a few categories, any new row is likely to equal some marking point.
        known = marking + allowed
        equal_pairs = 1 + sum(comb(count, 2) for count in known.values())
        chance = equal_pairs / max(comb(known.total(), 2), 1)
        expected = chance * len(added) * len(self.telling)
        return sum(marking[each] for each in found) if len(found) > _most(expected) else 0


def _is_same(one: Split, other: Split) -> bool:
    return one.stored is other.stored or np.array_equal(one.stored, other.stored)


def _most(expected: float) -> float:
    """A count with this mean is hardly ever larger."""
    return 2 * expected + 5 * sqrt(expected)
