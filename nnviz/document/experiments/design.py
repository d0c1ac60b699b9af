"""From what is to vary to the list of runs. All that can be refused is, before any is trained."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache, partial
from itertools import product
from math import prod
from typing import Any

from nnviz.data import splitting
from nnviz.data.dataset import Dataset
from nnviz.data.preprocessing import Preprocessing
from nnviz.document import edits
from nnviz.document.experiments.results import Experiment, Group, Run
from nnviz.document.experiments.variables import VARIABLES, label_of, text_of, varied
from nnviz.document.project import Project
from nnviz.engine.trainer import Breathe, carry_on
from nnviz.errors import InputError, whole_number

MOST_RUNS, MOST_WEIGHTS = 1000, 100_000_000
"""Of one experiment; and of all the runs that a project keeps."""
MOST_BYTES = 4 * 2**30
Start = Callable[[Mapping[str, Any]], tuple[Project, int]]
"""Gives the untrained project for one value of each setting, and its epochs."""


@dataclass(frozen=True)
class Design:
    vary: Mapping[str, Iterable[Any]] = field(default_factory=dict)
    seeds: int = 1
    folds: int | None = None
    """None takes the one set of validation points."""
    epochs: int | None = None

    def values(self) -> dict[str, list[Any]]:
        """Of each setting, without repeats."""
        if not isinstance(self.vary, Mapping):
            raise InputError("Say what varies as a dictionary, such as {'width': [4, 8]}.")
        found = {}
        for name, values in self.vary.items():
            is_list = isinstance(values, Iterable) and not isinstance(values, str)
            found[name] = list({text_of(v): v for v in values}.values()) if is_list else []
            if not found[name]:
                raise InputError(f"Give a list of one or more values for “{label_of(name)}”.")
        return found

    def count(self) -> int:
        """How many runs it takes. Past the limit it is refused."""
        folds = 1
        if self.folds is not None:
            folds = whole_number(self.folds, "The number of folds", 2, splitting.MOST_FOLDS)
        seeds = whole_number(self.seeds, "The number of seeds", 1)
        count = prod(map(len, self.values().values())) * seeds * folds
        if count > MOST_RUNS:
            raise InputError(f"That would be {count:,} runs, and the limit is {MOST_RUNS:,}.")
        return count

    def on(self, project: Project, breathe: Breathe = carry_on) -> Experiment[Project]:
        epochs = project.defaults.epochs if self.epochs is None else self.epochs
        start = partial(varied, project, epochs)
        runs = (run for each in project.experiments for run in each.runs)
        kept = sum(run.project.architecture.parameters for run in runs)
        return self.laid_out(start, breathe, kept)

    def laid_out(
        self, start: Start, breathe: Breathe = carry_on, kept: int = 0
    ) -> Experiment[Project]:
        self.count()
        values, groups, weights = self.values(), [], kept
        divided, fitted = cache(_divided), cache(Preprocessing.fit)  # Runs share their data.
        for combination in product(*values.values()):
            settings = dict(zip(values, combination, strict=True))
            project, epochs = start(settings)
            weights += project.architecture.parameters * self.seeds * (self.folds or 1)
            _check_room(weights, kept)
            points = VARIABLES["points"].value(settings.get("points"))
            scales, degree, runs = project.preprocessing.scales, project.preprocessing.degree, []
            for seed in range(project.settings.seed, project.settings.seed + self.seeds):
                seeded = edits.set_seed(project, seed)
                for fold, data in enumerate(divided(project.data, self.folds, points)):
                    breathe()
                    own = replace(seeded, data=data)
                    if not project.settings.frozen:  # Frozen layers need their inputs as they were.
                        own = replace(own, preprocessing=fitted(data, scales, degree))
                    run = Run(settings=settings, seed=seed, fold=fold, project=own, epochs=epochs)
                    runs.append(run)
            groups.append(Group(tuple(runs)))
        return Experiment(tuple(groups))


def _divided(data: Dataset, folds: int | None, points: int | None) -> list[Dataset]:
    if (folds or 1) * sum(split.stored.nbytes for split in data.splits.values()) > MOST_BYTES:
        raise InputError(
            f"Each fold has its own copy of the points, and {folds} are past the limit of "
            f"{MOST_BYTES >> 30} GiB. Take fewer folds, or none."
        )
    parts = list(splitting.folds(data, folds)) if folds else [splitting.ready_for_choosing(data)]
    return parts if points is None else [splitting.with_fewer(each, points) for each in parts]


def _check_room(weights: int, kept: int) -> None:
    if weights > MOST_WEIGHTS:
        cure = f"Take fewer runs or smaller networks{', or delete an experiment' if kept else ''}"
        raise InputError(f"The runs would hold over {MOST_WEIGHTS:,} weights in all. {cure}.")
