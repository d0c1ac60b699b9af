"""What a student can be asked to do in the window."""

from collections.abc import Callable
from typing import NamedTuple

from nnviz.course.situation import Situation, design_of
from nnviz.data.builtin.altered_digits import UNMARKED
from nnviz.explain.analysis.attention import head_counts
from nnviz.explain.parts import Neuron, Weight
from nnviz.explain.steps.walkthrough import Stage

LEAST_INK = 25
"""In pixels. A dot is no drawing."""
HIGH_RECALL = 0.9


class Deed(NamedTuple):
    words: str
    shows: Callable[[Situation], object] = lambda now: False
    """Whether the window shows it now. A deed that leaves no trace is reported by its panel."""
    ends_at: Callable[[Stage], bool] = lambda stage: False
    """Whether that is the stage of Step through which it asks for."""


def _has_selected(now: Situation, is_output: bool) -> bool:
    part, last = now.selected, len(now.project.architecture.layers)
    if not isinstance(part, Neuron) or not (part.layer and part.index):
        return False
    return (part.layer == last) == is_output


def _has_drawn(now: Situation) -> bool:
    return now.has_new_probe and now.probe.origin == "drawing" and now.probe.x.sum() > LEAST_INK


def _follows_a_mistake(now: Situation) -> bool:
    data, y = now.project.data, now.probe.y
    if not (now.has_new_probe and data.classes) or y is None:
        return False
    return bool(data.target.predictions(now.reading.output[None])[0]["label"] != data.classes[y[0]])


def _has_high_recall(now: Situation) -> bool:
    if len(now.project.data.classes) != 2:
        return False
    return now.score(now.held_out).at_threshold(now.threshold).classes[1].recall >= HIGH_RECALL


def _has_trained(now: Situation) -> bool:
    return now.project.epoch >= (now.start.settings.stop_epoch or now.start.epoch + 1)


def _has_compared(now: Situation) -> bool:
    sweep, design = now.sweep, design_of(now.task)
    if sweep is None or sweep in now.start.experiments:
        return False
    return design is None or ((sweep.names, len(sweep.runs)) == (list(design.vary), design.count()))


def _has_stopped_early(now: Situation) -> bool:
    best = now.project.history.best
    return bool(best and best.last)


def _has_typed_a_question(now: Situation) -> bool:
    return now.has_new_probe and (now.probe.text or "").endswith("=")


def _has_no_heads(now: Situation) -> bool:
    return 0 < len(now.heads_off) == sum(head_counts(now.project.architecture).values())


def _has_dissolved(now: Situation) -> bool:
    return now.project.data.target.denoises and now.has_new_probe and now.probe.x[0, -1] == 1


def _step_to(kind: str, words: str, layer: int | None = None) -> Deed:
    def ends_at(stage: Stage) -> bool:
        return stage.kind == kind and layer in (None, stage.layer)

    def shows(now: Situation) -> object:
        return now.view == "steps" and now.stage and ends_at(now.stage)

    return Deed(f"step to {words}", shows, ends_at)


DEEDS = {
    "select_edge": Deed("click an edge", lambda now: isinstance(now.selected, Weight)),
    "select_bias": Deed(
        "click a constant 1",
        lambda now: isinstance(now.selected, Neuron) and now.selected.index == 0,
    ),
    "select_hidden": Deed("click a hidden neuron", lambda now: _has_selected(now, False)),
    "select_output": Deed("click an output neuron", lambda now: _has_selected(now, True)),
    "point": Deed("click a data point", lambda now: now.has_new_probe and now.probe.y is not None),
    "mistake": Deed("click a mistake", _follows_a_mistake),
    "open_results": Deed("open the Results tab", lambda now: now.view == "results"),
    "open_why": Deed("open the Why tab", lambda now: now.view == "why"),
    "high_recall": Deed(f"set a threshold for {HIGH_RECALL:.0%} recall", _has_high_recall),
    "erase": Deed("erase the corner marks", lambda now: now.project.data.name == UNMARKED),
    "draw": Deed("draw a digit", _has_drawn),
    "type": Deed("type into Write", lambda now: now.has_new_probe and now.probe.text),
    "slide": Deed("slide a kernel"),
    "morph": Deed("morph the layers"),
    "decode": Deed("decode a place in the plane"),
    "sheet": Deed("show the plane as decoded digits"),
    "new_codes": Deed("draw new codes"),
    "blend": Deed("blend one digit into another"),
    "dissolve": Deed("dissolve the data into noise", _has_dissolved),
    "generate": Deed("generate points from noise"),
    "step_to_second_sums": _step_to("z", "the z of layer 2", 2),
    "step_to_loss": _step_to("loss", "the loss"),
    "step_to_delta": _step_to("delta", "a δ"),
    "step_to_first_delta": _step_to("delta", "the δ of layer 1", 1),
    "step_to_first_gradient": _step_to("gradient", "the gradient of layer 1", 1),
    "step_to_queries": _step_to("queries", "the queries, keys and values"),
    "step_to_scores": _step_to("scores", "attention's scores"),
    "step_to_mask": _step_to("shares", "the mask and softmax"),
    "step_to_sum": _step_to("mixture", "attention's weighted sum"),
    "type_question": Deed("type a line up to its =", _has_typed_a_question),
    "head_off": Deed("switch one head off", lambda now: len(now.heads_off) == 1),
    "all_heads_off": Deed("switch all heads off", _has_no_heads),
    "separate_notation": Deed("switch to separate biases", lambda now: now.separate),
    "train": Deed("train to the end", _has_trained),
    "stop_early": Deed("let training stop early", _has_stopped_early),
    "experiment": Deed("run the experiment", _has_compared),
    "test_best": Deed("test the best settings", lambda now: now.chosen),
    "measure": Deed("take the measurement", lambda now: now.measured),
}


def deeds_of(now: Situation) -> frozenset[str]:
    return now.noticed | {name for name, deed in DEEDS.items() if deed.shows(now)}
