"""What the frozen layers give for the points of a split, computed once and then remembered."""

from collections.abc import Iterable
from dataclasses import dataclass
from threading import Lock
from weakref import WeakKeyDictionary

import numpy as np

from nnviz.data.dataset import Progress
from nnviz.data.preprocessing import PreparedPoints, Preprocessing
from nnviz.data.split import Split
from nnviz.document.project import Project
from nnviz.engine.arrays import Matrix
from nnviz.engine.budget import chunk_size
from nnviz.engine.frozen import Base

MOST_BYTES = 2**28
"""For all the splits together. Where they would take more, each batch goes through the layers."""


@dataclass(eq=False)
class _Outputs:
    base: Base
    preprocessing: Preprocessing
    values: Matrix
    done: int = 0
    """The rows so far. Work that was cancelled goes on from here."""


_REMEMBERED: WeakKeyDictionary[Split, _Outputs] = WeakKeyDictionary()
_LOCK = Lock()


class FrozenOutputs:
    """Projects with the same frozen layers and the same points share these values."""

    def __init__(self, project: Project) -> None:
        self.base = base = Base(project.network, project.settings.frozen)
        self._project, self._outputs = project, dict[Split, _Outputs]()
        splits = set(project.data.splits.values())
        if base.depth and sum(map(len, splits)) * base.width * base.dtype.itemsize <= MOST_BYTES:
            with _LOCK:
                known = {split: _REMEMBERED.get(split) for split in splits}
                alike = {b for b in {e.base for e in known.values() if e} if b.is_like(base)}
                for split, old in known.items():
                    if not (old and old.base in alike and self._prepares_like(old)):
                        values = np.empty((len(split), base.width), base.dtype)
                        _REMEMBERED[split] = _Outputs(base, project.preprocessing, values)
                    self._outputs[split] = _REMEMBERED[split]

    @property
    def missing(self) -> int:
        """How many points have yet to go through the frozen layers."""
        return sum(len(split) - each.done for split, each in self._outputs.items())

    def of(self, split: Split) -> Matrix | None:
        """None unless they are complete."""
        outputs = self._outputs.get(split)
        return outputs.values if outputs and outputs.done == len(split) else None

    def compute(self, splits: Iterable[Split], progress: Progress) -> None:
        wanted = {split: self._outputs[split] for split in splits if split in self._outputs}
        total, size = sum(map(len, wanted)), chunk_size(self.base.architecture)
        for split, outputs in wanted.items():
            points: PreparedPoints | None = None
            # Two threads may do the same chunk. They get the same values, so neither need wait.
            while (start := outputs.done) < len(split):
                progress(sum(each.done for each in wanted.values()) / total)
                points = points or self._project.prepared(split)
                rows = np.arange(start, min(start + size, len(split)))
                outputs.values[rows] = self.base(points.take(rows)[0])
                with _LOCK:
                    outputs.done = max(outputs.done, start + len(rows))
        self.base.release()

    def _prepares_like(self, outputs: _Outputs) -> bool:
        own, other = self._project.preprocessing, outputs.preprocessing
        return (own.input_scaling, own.degree) == (other.input_scaling, other.degree)
