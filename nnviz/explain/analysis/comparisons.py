"""An experiment's curves, and its scores against the settings that vary."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from nnviz.data.dataset import NAMES, Origin
from nnviz.data.numerals import is_numeral, read_number
from nnviz.document.experiments.results import Experiment, Group, Run
from nnviz.document.experiments.variables import label_of, shown_text
from nnviz.document.project import Project
from nnviz.explain.analysis.charts import Chart, Series, curve_name, spans_decades
from nnviz.explain.numbers import number_text
from nnviz.explain.symbols.terms import words

MOST_CURVES = 10
CEILING = 4
"""A loss that explodes is cut off at so many times the highest that a run started with."""


def charted(experiment: Experiment[Project]) -> list[Group[Project]]:
    """Of too many groups, those that are under way and the best, in their order."""
    ranked = sorted(experiment.groups, key=lambda g: (not g.count("running"), experiment.rank(g)))
    return [group for group in experiment.groups if group in ranked[:MOST_CURVES]]


def curves(experiment: Experiment[Project], origin: Origin) -> Chart:
    """The mean of each group, in a band from its lowest run to its highest; or one group's runs."""
    ceiling, series = _ceiling(experiment, origin), []
    if len(experiment.groups) == 1 and len(experiment.runs) <= MOST_CURVES:
        series = [_mean(run_name(r, experiment), [r], origin, ceiling) for r in experiment.runs]
    else:
        for group in charted(experiment):
            name = " · ".join(map(shown_text, group.settings.values()))
            name += " (best)" if group is experiment.best else ""
            series.append(_mean(name, group.runs, origin, ceiling))
    names = {curve_name(f"{NAMES[origin]} loss", run.project, origin) for run in experiment.runs}
    return Chart("epoch", max(names, key=len), series, spans_decades(series), from_zero=False)


def key_to(chart: Chart, experiment: Experiment[Project], origin: Origin) -> str:
    """What the names of the curves stand for, and what the chart leaves out."""
    count, ceiling = len(experiment.groups), _ceiling(experiment, origin)
    parts = [" · ".join(map(label_of, experiment.names))] if count > 1 else []
    if not experiment.losses_compare:
        parts.append("the losses are in different units")
    if any(series.band and (series.band[1] >= ceiling).any() for series in chart.series):
        parts.append(f"cut off at {number_text(ceiling)}")
    if count > MOST_CURVES:
        parts.append(f"{MOST_CURVES} of {count:,} rows")
    if 1 < count < len(experiment.runs):
        parts.append("bands span the runs")
    return "; ".join(parts)


def _ceiling(experiment: Experiment[Project], origin: Origin) -> float:
    runs = (run for group in charted(experiment) for run in group.runs)
    starts = [run.project.history.curve(origin)[1][:1] for run in runs]
    return CEILING * float(np.concatenate(starts).max(initial=0))


def run_name(run: Run[Project], experiment: Experiment[Project]) -> str:
    return f"seed {run.seed}" + f", fold {run.fold}" * bool(experiment.runs[-1].fold)


def _mean(name: str, runs: Sequence[Run[Project]], origin: Origin, ceiling: float) -> Series:
    """A run that has stopped early keeps its last loss, and one that diverged stays at the top."""
    started = [(run, *run.project.history.curve(origin)) for run in runs if run.status != "waiting"]
    started = [each for each in started if len(each[1])]
    if not started:
        return Series((words(name),), np.zeros(0), np.zeros(0))
    epochs = np.array(sorted(set(max((each[1] for each in started), key=lambda x: x[-1]))))
    reached = min((x[-1] for run, x, _ in started if not run.is_over), default=np.inf)
    epochs = epochs[epochs <= reached]
    losses = np.empty((len(started), len(epochs)))
    for i, (run, x, y) in enumerate(started):
        afterward = ceiling if run.status == "diverged" else None
        losses[i] = np.interp(epochs, x, y.clip(max=ceiling), right=afterward)
    return Series((words(name),), epochs, losses.mean(axis=0), band=(losses.min(0), losses.max(0)))


class Grid(NamedTuple):
    """The groups along one or two settings, with any others at the values of the best."""

    names: Sequence[str]
    ticks: list[list[str]]
    cells: dict[tuple[int, ...], Group[Project]]
    held: dict[str, str]


def grid_of(experiment: Experiment[Project], names: Sequence[str]) -> Grid:
    texts = {g: {k: shown_text(v) for k, v in g.settings.items()} for g in experiment.groups}
    anchor = texts[experiment.best or experiment.groups[0]]
    held = {name: text for name, text in anchor.items() if name not in names}
    ticks = [_in_order([each[name] for each in texts.values()]) for name in names]
    cells = {
        tuple(along.index(own[name]) for name, along in zip(names, ticks, strict=True)): group
        for group, own in texts.items()
        if held.items() <= own.items()
    }
    return Grid(names, ticks, cells, held)


def _in_order(texts: list[str]) -> list[str]:
    texts = list(dict.fromkeys(texts))
    if all(map(is_numeral, texts)):
        texts.sort(key=lambda text: read_number(text, "A value"))
    return texts
