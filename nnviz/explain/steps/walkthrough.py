"""One step of training, taken apart into stages. Every number in it is the engine's."""

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, Self

import numpy as np

from nnviz.data.dataset import Split
from nnviz.document.project import Project
from nnviz.engine.architecture import Architecture
from nnviz.engine.arrays import Indices, Matrix, Vector
from nnviz.engine.losses import LOSSES
from nnviz.engine.network import Trace
from nnviz.engine.trainer import BatchOrder, Trainer

MOST_POINTS = 1000
"""A larger batch is cut to this many points, since all of its values are kept."""


class Stage(NamedTuple):
    kind: Literal["input", "z", "a", "softmax", "loss", "delta", "gradient", "update"]
    layer: int = 0

    @property
    def travels(self) -> bool:
        """Whether a signal runs along the edges in it."""
        return self.kind in ("z", "delta", "gradient")


def stages(architecture: Architecture) -> list[Stage]:
    layers = range(1, architecture.depth + 1)
    return [
        Stage("input"),
        *(stage for b in layers for stage in (Stage("z", b), Stage("a", b))),
        *([Stage("softmax", layers[-1])] if architecture.softmax else []),
        Stage("loss", layers[-1]),
        *(stage for b in reversed(layers) for stage in (Stage("delta", b), Stage("gradient", b))),
        Stage("update"),
    ]


def next_batch(project: Project) -> tuple[Indices, int]:
    """The rows that training would take next, and its count of points seen after them."""
    order = BatchOrder(len(project.data.train), project.settings)
    rows, seen = order.batch(project.checkpoint.seen)
    return rows[:MOST_POINTS], seen


@dataclass(frozen=True, eq=False)
class Walkthrough:
    project: Project
    x: Matrix
    """a⁽⁰⁾ without its leading 1, one row for each point."""
    y: Matrix
    trace: Trace
    updated: Project | None
    """What the trainer makes of these points; None if that overflows."""

    @classmethod
    def of(cls, project: Project, points: Split, seen: int) -> Self:
        """`seen` is the count of points seen that the updated project is given."""
        prepared = project.prepared(points)
        x, y = prepared.take(np.arange(len(points)))
        settings = replace(
            project.settings,
            batch_size=None,
            schedule="constant",
            augment=False,
            learning_rate=project.learning_rate,
        )
        trainer, updated = Trainer(project.checkpoint, settings, prepared), None
        with suppress(FloatingPointError):
            trainer.step()
            updated = replace(project, checkpoint=replace(trainer.checkpoint(), seen=seen))
        return cls(project, x, y, project.network.trace(x, y, settings.loss), updated)

    def a(self, b: int) -> Matrix:
        return self.trace.a[b - 1] if b else self.x

    def derivative(self, b: int) -> Matrix:
        """h′(z) in layer b."""
        h = self.project.architecture.activations[b - 1]
        with np.errstate(all="ignore"):
            return np.asarray(h.derivative(self.trace.z[b - 1], self.trace.a[b - 1]), np.float64)

    def loss_of(self, row: int) -> float:
        project, point = self.project, slice(row, row + 1)
        values = self.trace.z[-1][point], self.trace.output[point], self.y[point]
        with np.errstate(all="ignore"):
            return LOSSES[project.settings.loss].total(project.architecture, *values)

    def has_reached(self, stage: Stage, now: Stage) -> bool:
        order = stages(self.project.architecture)
        return stage in order[: order.index(now) + 1]

    def held(self, b: int, now: Stage, row: int) -> tuple[str, Vector] | None:
        """The latest that is known of a layer at this stage: its "z", "a" or "delta"."""
        if b == 0:
            return "a", self.x[row]
        known = {
            Stage("delta", b): self.trace.delta,
            Stage("a", b): self.trace.a,
            Stage("z", b): self.trace.z,
        }
        for stage, values in known.items():
            if self.has_reached(stage, now):
                return stage.kind, values[b - 1][row]
        return None

    def flow(self, now: Stage, row: int) -> tuple[int, Matrix, bool] | None:
        """What travels now: through which W⁽ᵇ⁾, how much on each edge, and whether backward."""
        weights, b = self.project.network.weights, now.layer
        with np.errstate(all="ignore"):
            if now.kind == "z":
                return b, np.r_[1, self.a(b - 1)[row]][:, None] * weights[b - 1], False
            if now.kind == "delta" and b < len(weights):
                amounts = weights[b] * self.trace.delta[b][row]
                amounts[0] = 0  # Nothing feeds the constant, so no δ goes back to it.
                return b + 1, amounts, True
        return (b, self.trace.gradients[b - 1], True) if now.kind == "gradient" else None
