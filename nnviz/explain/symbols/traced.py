"""One update of training, with all that was worked out on the way."""

from dataclasses import dataclass, field

import numpy as np

from nnviz.document.project import Project
from nnviz.engine.arrays import Flags, Indices, Matrix
from nnviz.engine.layers.sample import Cloud
from nnviz.engine.network import Trace
from nnviz.explain.probe import Reading, attention_of


@dataclass(frozen=True, eq=False)
class TrainingReading(Reading):
    """What a network makes of one point of a batch in training."""

    batch: list[Matrix]
    """Entry b is a⁽ᵇ⁾ with a row for each point."""
    kept: list[Flags | None]
    """Entry b − 1 is this point's mask, where layer b drops values."""
    frozen: int = 0
    """So many layers work as they do outside training."""
    clouds: dict[int, Cloud] = field(default_factory=dict, kw_only=True)
    """By b, this point's μ, log σ² and ε."""


@dataclass(frozen=True, eq=False)
class TracedUpdate:
    project: Project
    x: Matrix
    """a⁽⁰⁾ without its leading 1, one row for each point."""
    y: Matrix
    trace: Trace
    gradients: list[Matrix]
    """Those that the update takes: the trace's, with the slope of any penalty."""
    updated: Project | None
    """What the trainer makes of these points; None if that overflows."""

    @property
    def lengths(self) -> Indices:
        """Of each text, up to its last scored position. What follows has no effect on the loss."""
        return np.asarray(self.y.shape[1] - (self.y[:, ::-1] >= 0).argmax(axis=1))

    def reading(self, row: int) -> TrainingReading:
        trace, batch = self.trace, [self.x, *self.trace.a]
        a, z = [each[row] for each in batch], [each[row] for each in trace.z]
        kept = [None if mask is None else mask[row] for mask in trace.kept]
        frozen, attention = self.project.settings.frozen, attention_of(trace, row)
        clouds = {b: Cloud(*(each[row] for each in cloud)) for b, cloud in trace.clouds.items()}
        found = a, z, trace.output[row], batch, kept, frozen
        return TrainingReading(*found, attention=attention, clouds=clouds)

    def slopes_by_sums(self, b: int) -> Matrix:
        """Of L̂ by each weighted sum of layer b. That is δ, unless the sums give a cloud."""
        delta, cloud = self.trace.delta[b - 1], self.trace.clouds.get(b)
        return cloud.slopes(delta, 1 / len(delta)) if cloud else delta
