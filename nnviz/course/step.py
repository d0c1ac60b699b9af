"""A step of a lesson, and what it can see of the window."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from nnviz.data.builtin.catalog import load_data
from nnviz.document.evaluation import Scores
from nnviz.document.project import Project
from nnviz.engine.layers.dense import Layer
from nnviz.engine.trainer import Breathe
from nnviz.explain.parts import Part
from nnviz.explain.probe import Probe, Reading

Facts = Mapping[str, str]
Rows = Sequence[Sequence[str]]


@dataclass(frozen=True)
class Situation:
    project: Project
    scores: Scores
    start: Project
    """The project as it was when the step began."""
    probe: Probe
    has_new_probe: bool = False
    selected: Part | None = None
    separate: bool = False
    """Whether the notation is the one with separate biases."""
    kept: Sequence[Project] = ()
    outcome: Any = None
    """What the step's experiment gave, once it has run."""

    @property
    def reading(self) -> Reading:
        return Reading.of(self.project, self.probe)

    @property
    def accuracy(self) -> float:
        return self.scores.test.accuracy or 0

    @property
    def widths(self) -> tuple[int, ...]:
        return self.project.architecture.widths

    @property
    def activations(self) -> list[str]:
        return [layer.activation for layer in self.project.architecture.layers]

    @property
    def is_as_built(self) -> bool:
        """Whether the architecture is still the one that the step began with."""
        return self.project.architecture == self.start.architecture


@dataclass(frozen=True)
class Step:
    done: Callable[[Situation], object]
    project: Callable[[], Project] | None = None
    """None goes on with the project of the step before."""
    suits: Callable[[Situation], object] = field(default=lambda now: now.is_as_built)
    """Whether the step's words still fit the network. Nothing else is asked unless they do."""
    table: Callable[[Situation], Rows] = field(default=lambda now: ())
    facts: Callable[[Situation], Facts] = field(default=lambda now: {})
    """For the blanks in its result, besides those that every step has."""
    experiment: Callable[[Project, Breathe], Any] | None = None


def on(data: str, *hidden: Layer, **settings: Any) -> Callable[[], Project]:
    """The data set is a copy, since the window knows a lesson's project by it."""
    return lambda: Project.create(replace(load_data(data)), hidden, **settings)


def has_trained(now: Situation) -> bool:
    """To the end that the step set."""
    return now.project.epoch >= (now.start.settings.stop_epoch or 1)


def has_learned(now: Situation) -> bool:
    return now.project.epoch > 0 and now.accuracy >= 0.95


def has_outcome(now: Situation) -> bool:
    return now.outcome is not None
