"""Fills the blanks in a task's result, such as `$accuracy`, from the real network."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping
from string import Template

import numpy as np

from nnviz.course.records import Task
from nnviz.course.situation import Situation
from nnviz.course.tables import finding
from nnviz.document import edits
from nnviz.document.evaluation import evaluate, is_estimated
from nnviz.document.experiments.variables import text_of
from nnviz.explain.numbers import loss_text, number_text, percent_text, target_text
from nnviz.explain.parts import Neuron, Weight
from nnviz.explain.patches import has_maps, pixel_of
from nnviz.explain.probe import Reading

Blanks = Mapping[str, str]
_QUOTE = re.compile(r"\$\{?([a-z_]{3,30})_(\d{1,3})\b(?!\$)")
"""Such as $loss_2. A teacher's $x_2$ is none."""
_SENTENCE = re.compile(r"\S.*?(?:[.!?](?=\s)|\Z)", re.DOTALL)


def _sizes(now: Situation) -> Blanks:
    project = now.project
    return {
        "epoch": f"{project.epoch:,.0f}",
        "parameters": f"{project.architecture.parameters:,}",
        "points": f"{len(project.data.train):,}",
    }


def _scores(now: Situation) -> Blanks:
    score = now.score(now.held_out)
    blanks = {"loss": loss_text(score.loss), "train_loss": loss_text(now.score("train").loss)}
    if score.accuracy is not None:
        blanks["accuracy"] = f"{score.accuracy:.1%}"
    if score.rmse is not None:
        blanks["rmse"] = target_text(score.rmse, now.project.data)
    return blanks


def _second_class(now: Situation) -> Blanks:
    if len(now.project.data.classes) != 2:
        return {}
    score = now.score(now.held_out)
    second = score.classes[1]
    return {
        "baseline": f"{score.baseline:.1%}",
        "recall": f"{second.recall:.1%}",
        "precision": f"{second.precision:.1%}",
        "found": f"{score.confusion[1, 1]:,} of {second.points:,}",
    }


def _first_loss(now: Situation) -> Blanks:
    return {"first_loss": loss_text(evaluate(edits.reset(now.project)).train.loss)}


def _lowest(now: Situation) -> Blanks:
    history = now.project.history
    epochs, losses = history.curve(now.held_out)
    about = "≈ " if is_estimated(now.project, now.held_out) else ""
    if history.best and history.best.last:
        epochs, losses = np.array([history.best.epoch]), np.array([history.best.loss])
        about = ""
    if not len(losses):
        return {}
    return {"lowest": about + loss_text(losses.min()), "then": f"{epochs[losses.argmin()]:,.0f}"}


def _selection(now: Situation) -> Blanks:
    part = now.selected
    if isinstance(part, Weight):
        w = number_text(part.among(now.project.network.weights))
        return {"w": w, "b": str(part.layer), "i": str(part.source), "j": str(part.target)}
    if not isinstance(part, Neuron) or not (part.layer and part.index):
        return {}
    b, j = part.layer, part.index
    z, a = now.reading.z[b - 1][j - 1], now.reading.a[b][j - 1]
    blanks = {"b": str(b), "j": str(j), "z": number_text(z, 4), "a": number_text(a, 4)}
    if has_maps(now.project.architecture, b):
        row, column, _ = pixel_of(now.project.architecture, part)
        blanks |= {"row": str(row + 1), "column": str(column + 1)}
    return blanks


def _answer(now: Situation) -> Blanks:
    f, classes = now.reading.output, now.project.data.classes
    blanks = {"f": number_text(f[0]), "sum": number_text(f.sum())}
    if not classes:
        return blanks
    answer = now.project.data.target.predictions(f[None])[0]
    return blanks | {"answer": answer["label"], "sure": percent_text(max(answer["probabilities"]))}


def _changes(now: Situation) -> Blanks:
    x = now.project.data.train.first(1000).x
    before, after = (each.predict(x) for each in (now.start, now.project))
    blanks = {"moved": number_text(float(np.abs(after - before).max()), 1)}
    old, new = Reading.of(now.start, now.probe).z[0], now.reading.z[0]
    changed = {"changed": str(np.count_nonzero(old != new))} if old.shape == new.shape else {}
    return blanks | changed


def _experiment(now: Situation) -> Blanks:
    if not now.sweep or not (best := now.sweep.best):
        return {}
    losses = [run.train_loss or 0 for run in now.sweep.runs]
    blanks = {
        "least": loss_text(min(losses)),
        "most": loss_text(max(losses)),
        "winner": ", ".join(map(text_of, best.settings.values())),
        "winner_loss": loss_text(best.spreads["validation_loss"].mean),
    }
    if accuracy := best.spreads.get("validation_accuracy"):
        blanks["winner_accuracy"] = f"{accuracy.mean:.1%}"
    if rmse := best.spreads.get("validation_rmse"):
        blanks["winner_rmse"] = number_text(rmse.mean)
    if now.chosen and now.chosen.test_accuracy is not None:
        blanks["winner_test"] = f"{now.chosen.test_accuracy:.1%}"
    return blanks


SOURCES: dict[str, Callable[[Situation], Blanks]] = {
    "epoch parameters points": _sizes,
    "accuracy rmse loss train_loss": _scores,
    "baseline recall precision found": _second_class,
    "first_loss": _first_loss,
    "lowest then": _lowest,
    "w b i j z a row column": _selection,
    "f sum answer sure": _answer,
    "moved changed": _changes,
    "least most winner winner_loss winner_accuracy winner_rmse winner_test": _experiment,
}
"""By the blanks that each can fill, so that only what a text asks for is worked out."""


def figures_of(now: Situation, wanted: Collection[str]) -> Blanks:
    blanks = dict(finding(now).blanks)
    for names, source in SOURCES.items():
        if not set(wanted).isdisjoint(names.split()):
            blanks |= source(now)
    return blanks


def quoted_from(step: int, tasks: Iterable[Task]) -> dict[str, str]:
    """Each blank that quotes this step, with its name there: accuracy_2 is step 2's accuracy."""
    found = (match for task in tasks for match in _QUOTE.finditer(task.result))
    return {f"{match[1]}_{step}": match[1] for match in found if int(match[2]) == step}


def result_of(now: Situation, quotes: Blanks) -> str:
    """A sentence that quotes a step which was skipped is left out."""

    def kept(sentence: re.Match[str]) -> str:
        is_known = all(f"{name}_{step}" in quotes for name, step in _QUOTE.findall(sentence[0]))
        return sentence[0] if is_known else ""

    template = Template(_SENTENCE.sub(kept, now.task.result))
    return template.safe_substitute({**figures_of(now, template.get_identifiers()), **quotes})
