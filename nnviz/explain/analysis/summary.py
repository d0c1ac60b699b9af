"""An experiment as a table: a column for each setting, and then its figures."""

from collections.abc import Mapping, Sequence
from typing import Any

from nnviz.data.dataset import Dataset
from nnviz.document.experiments.results import Experiment, Group, Spread
from nnviz.document.experiments.sweep import Chosen
from nnviz.document.experiments.variables import label_of, shown_text, text_of
from nnviz.document.project import Project
from nnviz.errors import listing
from nnviz.explain.analysis.listings import Listing
from nnviz.explain.numbers import loss_text, target_text

TITLES = {
    "train_loss": "Training loss",
    "validation_loss": "Validation loss",
    "validation_accuracy": "Validation accuracy",
    "validation_rmse": "Validation RMSE",
}
WINNING = {
    "validation_loss": "Lowest validation loss",
    "validation_accuracy": "Highest validation accuracy",
    "validation_rmse": "Lowest validation RMSE",
}


def data_of(experiment: Experiment[Project]) -> Dataset:
    return experiment.runs[0].project.data


def figures_of(experiment: Experiment[Project]) -> list[str]:
    measures = sorted({group.runs[0].project.data.target.measure for group in experiment.groups})
    return ["train_loss", "validation_loss", *(f"validation_{name}" for name in measures)]


def outcome(experiment: Experiment[Project], tested: Chosen | None = None) -> str:
    """Which row is best and by which figure, or why none is."""
    best, ranked_by = experiment.best, experiment.ranked_by
    if ranked_by is None:
        return "There is no best setting, because the rows predict different things."
    if best is None:
        return "There is no best setting, because a run diverged in every row."
    text = f"{WINNING[ranked_by]}: {settings_text(best.settings) or 'the only row'}"
    if tested:
        text += f", with {_test_figure(tested, best.runs[0].project.data)}"
    if experiment.losses_compare:
        return f"{text}."
    if len({run.project.settings.balance for run in experiment.runs}) > 1:
        return (
            f"{text}. Balancing the classes often lowers the accuracy, so compare the recalls too."
        )
    return f"{text}. The losses are in different units."


def figure_name(name: str) -> str:
    """As it stands within a sentence."""
    return TITLES[name][0].lower() + TITLES[name][1:]


def in_a_sentence(name: str) -> str:
    label = label_of(name)
    return label if label[1:2].isdigit() else label.lower()


def title_of(experiment: Experiment[Project]) -> str:
    what = listing([in_a_sentence(name) for name in experiment.names] or ["seeds"], "and")
    return f"{data_of(experiment).name}: {what}"


def settings_text(settings: Mapping[str, Any]) -> str:
    named = (f"{in_a_sentence(name)} {shown_text(value)}" for name, value in settings.items())
    return ", ".join(named)


def figure_text(name: str, spread: Spread | None, data: Dataset) -> str:
    """The mean ± the standard deviation."""
    values = [value for value in spread or () if value is not None]
    if name.endswith("accuracy"):
        return " ± ".join(f"{value:.1%}" for value in values)
    if name.endswith("rmse"):
        return " ± ".join(target_text(value, data) for value in values)
    return " ± ".join(map(loss_text, values))


def runs_text(group: Group[Project]) -> str:
    count, diverged = len(group.runs), group.count("diverged")
    if (over := group.count("finished") + diverged) < count:
        return f"{over} of {count}"
    return f"{count} ({diverged} diverged)" if diverged else str(count)


def _test_figure(chosen: Chosen, data: Dataset) -> str:
    if chosen.test_rmse is None:
        return f"test accuracy {chosen.test_accuracy:.1%}"
    return f"test RMSE {target_text(chosen.test_rmse, data)}"


def written_out(experiment: Experiment[Project]) -> tuple[list[str], list[list[str]]]:
    """The header, and a row for each group."""
    figures = figures_of(experiment)
    header = [*map(label_of, experiment.names), "Runs", *(TITLES[name] for name in figures)]
    return header, [row_of(group, figures) for group in experiment.groups]


def row_of(group: Group[Project], figures: Sequence[str]) -> list[str]:
    data = group.runs[0].project.data
    texts = (figure_text(name, group.spreads.get(name), data) for name in figures)
    return [*map(shown_text, group.settings.values()), runs_text(group), *texts]


def of_groups(experiment: Experiment[Project]) -> Listing:
    figures = figures_of(experiment)
    columns = (f"{name}_{part}" for name in figures for part in ("mean", "sd"))
    rows = (
        [*map(text_of, group.settings.values()), len(group.runs), group.count("diverged")]
        + [value for name in figures for value in group.spreads.get(name, (None, None))]
        + [experiment.ranked_by if group is experiment.best else None]
        for group in experiment.groups
    )
    return Listing([*experiment.names, "runs", "diverged", *columns, "best_by"], rows)


def of_runs(experiment: Experiment[Project]) -> Listing:
    columns = ["seed", "fold", "status", *figures_of(experiment)]
    rows = (
        [*map(text_of, run.settings.values()), *(getattr(run, name) for name in columns)]
        for run in experiment.runs
    )
    return Listing([*experiment.names, *columns], rows)
