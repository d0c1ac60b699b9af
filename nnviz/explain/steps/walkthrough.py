"""One step of training, taken apart into stages. Every number in it is the engine's."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache
from math import prod
from typing import Self

import numpy as np

from nnviz.data.split import Split
from nnviz.document.project import Project
from nnviz.engine.architecture import Architecture
from nnviz.engine.arrays import Indices, Matrix, Vector
from nnviz.engine.budget import LONG, points_within
from nnviz.engine.gradient_check import FiniteDifference, finite_difference
from nnviz.engine.trainer import BatchOrder, Trainer
from nnviz.explain.layers import explainer_of, explainers
from nnviz.explain.parts import Weight
from nnviz.explain.symbols.traced import TracedUpdate

MOST_POINTS = 1000


@dataclass(frozen=True)
class Stage:
    kind: str
    """Either "input", "softmax", "loss", "update", or one that a layer's explainer names."""
    layer: int = 0
    title: str = field(default="", compare=False)

    @property
    def travels(self) -> bool:
        """Whether a signal runs along the edges in it."""
        return self.kind in ("z", "delta", "gradient")


@lru_cache(4)
def stages(architecture: Architecture, frozen: int = 0) -> list[Stage]:
    """Backpropagation ends where the frozen layers do."""
    forward, backward, last = [], [], architecture.depth
    for b, explainer in explainers(architecture).items():
        onward, back = explainer.stages
        for kind, what in onward.items():
            forward.append(Stage(kind, b, f"Forward: {what} of layer {b}"))
        for kind, what in reversed(back.items()) if b > frozen else ():
            backward.append(Stage(kind, b, f"Backward: {what} of layer {b}"))
    return [
        Stage("input", 0, "The input"),
        *forward,
        *[Stage("softmax", last, "Softmax")] * architecture.softmax,
        Stage("loss", last, "The loss"),
        *reversed(backward),
        Stage("update", 0, "The update"),
    ]


def most_points(architecture: Architecture) -> int:
    """A larger batch is cut to this many points, since all of its values are kept."""
    return points_within(architecture, LONG, MOST_POINTS)


def needs_batch(architecture: Architecture, frozen: int = 0) -> bool:
    """Whether one point gives a layer too little to normalize. A map has its many pixels."""
    return any(
        layer.needs_whole_batch and prod(before[:-1]) == 1
        for layer, before in architecture.placed[frozen:]
    )


def next_batch(project: Project) -> tuple[Indices, int]:
    """The rows that training would take next, and its count of points seen after them."""
    order = BatchOrder(len(project.data.train), project.settings, project.architecture)
    rows, seen = order.batch(project.checkpoint.seen)
    return rows[: most_points(project.architecture)], seen


class Walkthrough(TracedUpdate):
    @classmethod
    def of(cls, project: Project, points: Split, seen: int) -> Self:
        """`seen` is the count of points seen that the updated project is given."""
        prepared = project.prepared(points)
        x, y = prepared.in_step(
            np.arange(len(points)), project.settings.seed, project.checkpoint.step
        )
        steady = replace(project.settings, schedule="constant", learning_rate=project.learning_rate)
        settings = replace(steady, batch_size=None, augment=False)
        trainer, updated = Trainer(project.checkpoint, settings, prepared), None
        with suppress(FloatingPointError):
            trainer.step()
            updated = replace(project, checkpoint=replace(trainer.checkpoint(), seen=seen))
        trace = project.network.trace(
            x,
            y,
            settings.loss,
            training=True,
            seed=settings.seed,
            step=project.checkpoint.step,
            class_weights=project.class_weights,
            frozen=settings.frozen,
        )
        gradients = trace.gradients
        if settings.penalty:
            gradients = [gradient.copy() for gradient in gradients]
            weights = project.network.astype(np.float64).weights
            with np.errstate(all="ignore"):
                settings.penalty.add_slopes(project.architecture, weights, gradients)
        return cls(project, x, y, trace, gradients, updated)

    def estimate(self, weight: Weight) -> FiniteDifference:
        """The objective on either side of a weight, with the same points and the same masks."""
        project, settings = self.project, self.project.settings
        subject = project.network, self.x, self.y, settings.loss, weight.layer, weight.cell
        training = settings.seed, project.checkpoint.step, settings.frozen
        return finite_difference(*subject, settings.penalty, training, project.class_weights)

    def has_reached(self, stage: Stage, now: Stage) -> bool:
        order = stages(self.project.architecture, self.project.settings.frozen)
        return stage in order[: order.index(now) + 1]

    def held(self, b: int, now: Stage, row: int) -> tuple[str, Vector] | None:
        """The latest that is known of a layer at this stage: its "z", "a" or "delta"."""
        if b == 0:
            return "a", self.x[row]
        known = {"delta": self.trace.delta, "a": self.trace.a, "z": self.trace.z}
        for kind, values in known.items():
            if self.has_reached(Stage(kind, b), now):
                return kind, values[b - 1][row]
        return None

    def flow(self, now: Stage, row: int) -> tuple[int, Matrix, bool] | None:
        """What travels now: through which W⁽ᵇ⁾, how much on each edge, and whether backward."""
        architecture, backward = self.project.architecture, now.kind == "delta"
        b = now.layer + backward
        if now.kind in ("z", "delta") and b <= architecture.depth:
            W, a = self.project.network.weights[b - 1], [self.x, *self.trace.a][b - 1]
            with np.errstate(all="ignore"):
                values = (self.slopes_by_sums(b) if backward else a)[row]
                return b, explainer_of(architecture, b).flow(W, values, backward), backward
        return (b, self.gradients[b - 1], True) if now.kind == "gradient" else None
