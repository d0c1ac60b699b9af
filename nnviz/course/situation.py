"""What a task can see of a student's work, in the window or in a submission."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

import numpy as np

from nnviz.course.records import Task
from nnviz.data.dataset import Origin
from nnviz.document.evaluation import Score
from nnviz.document.experiments.design import Design
from nnviz.document.experiments.results import Experiment
from nnviz.document.experiments.sweep import Chosen
from nnviz.document.project import Project
from nnviz.explain.analysis.attention import Head
from nnviz.explain.parts import Part
from nnviz.explain.probe import Probe, Reading
from nnviz.explain.steps.walkthrough import Stage

Rows = Sequence[Sequence[str]]


@dataclass(frozen=True)
class Finding:
    """What a table shows, and the blanks that it fills in the task's result."""

    rows: Rows = ()
    blanks: Mapping[str, str] = field(default_factory=dict)
    columns: Sequence[str] = ()
    """Their names, where those depend on the project."""


@dataclass(frozen=True)
class Situation:
    task: Task
    project: Project
    start: Project
    """The project as it was when the task began."""
    score: Callable[[Origin], Score]
    probe: Probe
    held_out: Origin = "test"
    """The points that conditions are judged on."""
    has_new_probe: bool = False
    selected: Part | None = None
    separate: bool = False
    """Whether the notation is the one with separate biases."""
    view: str = "train"
    """The tab that is open, as a task names it."""
    stage: Stage | None = None
    """The one that Step through has come to."""
    heads_off: frozenset[Head] = frozenset()
    threshold: float = 0.5
    """That of the Results tab. The scores that conditions are about don't follow it."""
    sweep: Experiment[Project] | None = None
    """The one that the Experiments tab shows, once it has ended."""
    chosen: Chosen | None = None
    """Its best settings, once they are tested."""
    measured: Finding | None = None
    noticed: frozenset[str] = frozenset()
    """The deeds that are known to be done, though nothing may show them any more."""

    @classmethod
    def unattended(
        cls,
        task: Task,
        project: Project,
        start: Project | None,
        score: Callable[[Origin], Score],
        did: frozenset[str],
        held_out: Origin = "test",
    ) -> Self:
        """Of a project that is in no window."""
        probe = Probe(np.zeros((1, project.data.inputs)), "train")
        return cls(task, project, start or project, score, probe, held_out, noticed=did)

    @cached_property
    def reading(self) -> Reading:
        return Reading.of(self.project, self.probe)


def design_of(task: Task) -> Design | None:
    if (plan := task.experiment) is None:
        return None
    vary = {name: [str(value) for value in values] for name, values in plan.vary.items()}
    design = Design(vary, plan.seeds, epochs=plan.epochs)
    design.count()  # Refuses too many runs.
    return design
