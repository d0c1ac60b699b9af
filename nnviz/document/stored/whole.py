"""A project with its data and its experiments, as a description and arrays, and back."""

from dataclasses import replace
from hashlib import blake2b

import numpy as np
from msgspec import structs

from nnviz.data.dataset import Dataset
from nnviz.document.experiments.results import FIGURES, Experiment, Group, Run
from nnviz.document.experiments.variables import text_of
from nnviz.document.project import Project
from nnviz.document.stored.arrays import Arrays, by_prefix, prefixed
from nnviz.document.stored.drawings import pack_drawings, unpack_drawings
from nnviz.document.stored.points import pack_data, unpack_data
from nnviz.document.stored.records import Description, GroupRecord, RunRecord
from nnviz.document.stored.state import pack_state, unpack_state
from nnviz.errors import InputError

VERSION = 3


def pack(project: Project) -> tuple[Description, Arrays]:
    (data, points), (state, arrays) = pack_data(project.data), pack_state(project)
    description = Description(**structs.asdict(state), version=VERSION, data=data)
    description.drawings, drawn = pack_drawings(project.taught)
    arrays |= drawn
    numbers: dict[Dataset, int] = {}

    def record_of(run: Run[Project], prefix: str) -> RunRecord:
        if run.project.data not in numbers:
            numbers[run.project.data] = len(numbers)
            data, own = pack_data(run.project.data)
            points.update(prefixed(f"data.{len(description.run_data)}", own))
            description.run_data.append(data)
        state, own = pack_state(run.project)
        arrays.update(prefixed(prefix, own))
        figures = {name: v for name in FIGURES if (v := getattr(run, name)) is not None}
        return RunRecord(run.fold, run.epochs, figures, numbers[run.project.data], state)

    for e, experiment in enumerate(project.experiments):
        description.experiments.append([])
        for g, group in enumerate(experiment.groups):
            runs = [record_of(run, f"run.{e}.{g}.{r}") for r, run in enumerate(group.runs)]
            settings = {name: text_of(value) for name, value in group.settings.items()}
            description.experiments[e].append(GroupRecord(settings, runs))
    points = {name: np.ascontiguousarray(array) for name, array in points.items()}
    description.same = _repeats(points) if numbers else {}
    arrays |= {name: array for name, array in points.items() if name not in description.same}
    return description, {name: np.ascontiguousarray(array) for name, array in arrays.items()}


def unpack(description: Description, arrays: Arrays) -> Project:
    parts = by_prefix(arrays | {name: arrays[first] for name, first in description.same.items()})
    own = parts.get("", {})
    project = unpack_state(description, own, unpack_data(description.data, own))
    records = enumerate(description.run_data)
    data = {i: unpack_data(record, parts.get(f"data.{i}", {})) for i, record in records}

    def run_of(record: RunRecord, settings: dict[str, str], prefix: str) -> Run[Project]:
        start = unpack_state(record.state, parts[prefix], data[record.data])
        figures = record.figures
        quality = f"validation_{start.data.target.measure}"
        if not start.data.validation or set(figures) not in (set(), {*FIGURES[:2], quality}):
            raise InputError("It is damaged: one of its runs has no validation scores.")
        return Run(
            settings=settings,
            seed=start.settings.seed,
            fold=record.fold,
            status="finished" if figures else "diverged",
            project=start,
            epochs=record.epochs,
            **figures,
        )

    experiments = []
    for e, groups in enumerate(description.experiments):
        if len({tuple(group.settings) for group in groups}) > 1:
            raise InputError("It is damaged: the runs of an experiment vary different settings.")
        runs = (
            (run_of(run, group.settings, f"run.{e}.{g}.{r}") for r, run in enumerate(group.runs))
            for g, group in enumerate(groups)
        )
        experiments.append(Experiment(tuple(Group(tuple(each)) for each in runs)))
    taught = unpack_drawings(description.drawings, own)
    return replace(project, experiments=tuple(experiments), taught=taught)


def _repeats(arrays: Arrays) -> dict[str, str]:
    """Folds and experiments mostly share their points, which are stored once."""
    firsts: dict[object, str] = {}
    keys = {name: (a.shape, a.dtype, blake2b(a.data).digest()) for name, a in arrays.items()}
    return {name: firsts[key] for name, key in keys.items() if firsts.setdefault(key, name) != name}
