"""Every optimizer, from one start and on the same batches."""

from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from nnviz.data.dataset import Progress
from nnviz.document import edits
from nnviz.document.evaluation import Evaluator
from nnviz.document.project import Project
from nnviz.engine.arrays import Vector
from nnviz.engine.budget import MOST_VALUES
from nnviz.engine.optimizers import OPTIMIZERS
from nnviz.engine.trainer import Trainer

FEWEST_STEPS, MOST_STEPS = 300, 3000
MOST_POINTS = 40
"""Of each path."""


class Racer(NamedTuple):
    label: str
    learning_rate: float
    thetas: list[Vector]
    """After the same numbers of updates for all. One that diverges has fewer."""
    diverged: bool


class Race(NamedTuple):
    steps: int
    racers: list[Racer]


def race(start: Project, steps: int, report: Progress) -> Race:
    """The project's own optimizer keeps its learning rate, and each other takes its default."""
    steps, settings = min(max(steps, FEWEST_STEPS), MOST_STEPS), start.settings
    rates = {**start.defaults.learning_rates}
    rates[settings.optimizer] = settings.learning_rate
    count = min(max(MOST_VALUES // 16 // start.architecture.parameters, 3), MOST_POINTS)
    # The weights move fastest at first.
    kept = set(np.ceil(steps * np.linspace(0, 1, count) ** 2).astype(int).tolist())
    known = Evaluator(start).prepare(lambda share: report(0))
    points, racers = start.prepared(start.data.train), list[Racer]()
    for name, optimizer in OPTIMIZERS.items():
        own = replace(settings, optimizer=name, learning_rate=rates[name])
        trainer = Trainer(edits.restart(start).checkpoint, own, points, frozen_outputs=known)
        thetas = [start.network.theta]
        with suppress(FloatingPointError):
            while trainer.steps < steps:
                report((len(racers) + trainer.steps / steps) / len(OPTIMIZERS))
                trainer.step()
                if trainer.steps in kept:
                    thetas.append(trainer.checkpoint().network.theta)
        racers.append(Racer(optimizer.label, rates[name], thetas, len(thetas) < len(kept)))
    return Race(steps, racers)
