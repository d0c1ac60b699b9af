"""What an experiment can vary, and the project that follows from some values of those."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from nnviz.data.numerals import read_number, read_whole_number
from nnviz.data.preprocessing import Preprocessing
from nnviz.document.experiments.hidden import RESHAPING, transformer_width, with_width
from nnviz.document.layer_text import layers_text, read_layers
from nnviz.document.project import Project, inputs_for
from nnviz.document.starting_weights import redrawn
from nnviz.engine.architecture import Architecture
from nnviz.engine.initializers import INITIALIZATIONS
from nnviz.engine.losses import LOSSES
from nnviz.engine.optimizers import OPTIMIZERS
from nnviz.engine.schedules import SCHEDULES
from nnviz.errors import InputError, look_up, plain_name, whole_number

Reader = Callable[[str, str], Any]
_SWITCH = {"off": False, "no": False, "on": True, "yes": True, "photos": "photos"}
_SUITED = "He/Xavier"


class Variable(NamedTuple):
    label: str
    read: Reader
    usual: Callable[[Project], str]
    """Values that are worth a first try on this project."""

    def value(self, given: Any) -> Any:
        return self.read(given, f"“{self.label}”") if isinstance(given, str) else given


def _word(text: str, what: str) -> str:
    return plain_name(text)


def _initialization(text: str, what: str) -> str:
    return "suited" if plain_name(text) == plain_name(_SUITED) else plain_name(text)


def _or(read: Reader, word: str) -> Reader:
    """That word stands for None."""
    return lambda text, what: None if plain_name(text) == word else read(text, what)


def _switch(text: str, what: str) -> object:
    return look_up(_SWITCH, plain_name(text), f"value of {what}")


def _fixed(*values: object) -> Callable[[Project], str]:
    return lambda project: " ".join(map(shown_text, values))


def _rates(project: Project) -> str:
    return " ".join(f"{project.settings.learning_rate * factor:.3g}" for factor in (0.1, 1, 10))


def _around(width: int) -> str:
    return " ".join(map(str, dict.fromkeys([max(width // 2, 1), width, 2 * width])))


def _widths(project: Project) -> str:
    return _around(transformer_width(project.architecture.layers) or project.width or 8)


def _other_layers(project: Project) -> str:
    other = "embed:16,rnn:64" if project.data.input.is_text else "16:relu"
    return f"{text_of(project.architecture.layers[:-1])} {other}"


def _shares(project: Project) -> str:
    count = len(project.data.train) * (1 if project.data.validation else 0.8)
    counts = (max(int(float(f"{count * share:.1g}")), 1) for share in (0.05, 0.2, 0.6))
    return " ".join(map(str, dict.fromkeys(counts)))


VARIABLES = {
    "learning_rate": Variable("Learning rate", read_number, _rates),
    "width": Variable("Width", read_whole_number, _widths),
    "depth": Variable("Depth", read_whole_number, _fixed(1, 2, 3)),
    "activation": Variable("Activation", _word, _fixed("relu", "tanh", "sigmoid")),
    "dropout": Variable("Dropout", read_number, _fixed(0, 0.2, 0.5)),
    "hidden": Variable(
        "Hidden layers",
        lambda text, what: read_layers(text),
        _other_layers,
    ),
    "points": Variable("Training points", read_whole_number, _shares),
    "optimizer": Variable("Optimizer", _word, _fixed(*OPTIMIZERS)),
    "batch_size": Variable("Batch size", _or(read_whole_number, "all"), _fixed(8, 32, 128)),
    "epochs": Variable("Epochs", read_whole_number, _fixed(5, 20, 80)),
    "l1": Variable("L1 penalty", read_number, _fixed(0, 0.0001, 0.001)),
    "l2": Variable("L2 penalty", read_number, _fixed(0, 0.001, 0.01)),
    "loss": Variable("Loss", _word, lambda project: " ".join(map(shown_text, project.losses))),
    "balance": Variable("Balance the classes", _switch, _fixed("off", "on")),
    "degree": Variable("Degree", read_whole_number, _fixed(1, 2, 3)),
    "scaling": Variable("Scaling", _switch, _fixed("off", "on")),
    "augment": Variable("Augment", _switch, _fixed("off", "on")),
    "initialization": Variable("Initialization", _initialization, _fixed(*INITIALIZATIONS)),
    "schedule": Variable("Schedule", _word, _fixed(*SCHEDULES)),
    "schedule_epochs": Variable("Schedule's span", read_whole_number, _fixed(10, 30, 100)),
    "patience": Variable("Patience", _or(read_whole_number, "never"), _fixed(5, 20, "never")),
    "stop_loss": Variable("Loss to stop at", _or(read_number, "never"), _fixed(0.3, 0.1, "never")),
}


def variable(name: str) -> Variable:
    """Besides those of the table, width_2 is the width of layer 2 alone."""
    if (b := _layer_of(name)) is None:
        return look_up(VARIABLES, name, "setting to vary")
    return Variable(
        f"Width of layer {b}",
        read_whole_number,
        lambda project: _around(project.architecture.layers[b - 1].units),
    )


def variables_of(project: Project) -> list[str]:
    """The names of those that apply to it."""
    data, hidden, frozen = project.data, project.architecture.layers[:-1], project.settings.frozen
    layers = [f"width_{b}" for b, layer in enumerate(hidden, 1) if b > frozen and layer.mixes]
    lacking = {
        "width": not layers,
        "activation": not layers or all(layer.embeds for layer in hidden),
        "loss": data.input.is_text,
        "hidden": frozen > 0,
        "degree": frozen > 0 or not data.input.takes_preprocessing,
        "balance": not data.classes,
        "scaling": frozen > 0 or not data.input.names,
        "augment": not data.input.augmentations,
    }
    first, width, *others = VARIABLES
    names = [first, width, *(layers if len(layers) > 1 else ()), *others]
    return [name for name in names if not lacking.get(name)]


def label_of(name: str) -> str:
    return variable(name).label if is_variable(name) else name


def is_variable(name: str) -> bool:
    return name in VARIABLES or _layer_of(name) is not None


def text_of(value: Any) -> str:
    if isinstance(value, Sequence) and not isinstance(value, str):
        return layers_text(value)
    return f"{value:g}" if isinstance(value, float) else str(value)


def shown_text(value: Any) -> str:
    """For people, where `text_of` is for files. It can be typed in again."""
    text = text_of(value)
    if text in LOSSES:
        return text.replace("_", "-")
    return _SUITED if text == "suited" else text


def values_in(name: str, text: str) -> list[str]:
    """A typed list. A comma within one number, or between layers, doesn't separate values."""
    pieces = [piece.strip(",") for piece in re.split(r"[\s;]+", text)]
    if name != "hidden":
        one = r"\d*,\d+(e-?\d+)?" if variable(name).read is read_number else r"\d+,000|\d,\d00"
        pieces = [v for p in pieces for v in ([p] if re.fullmatch(one, p) else p.split(","))]
    return [piece for piece in pieces if piece]


def varied(project: Project, epochs: int, given: Mapping[str, Any]) -> tuple[Project, int]:
    """The untrained project with these values, and its epochs. "points" is left to the caller."""
    values = {name: variable(name).value(value) for name, value in given.items()}
    values.pop("points", None)
    epochs = whole_number(values.pop("epochs", epochs), "The number of epochs", 1)
    old, data, preprocessing = project.architecture, project.data, project.preprocessing
    hidden, frozen = list(values.pop("hidden", old.layers[:-1])), project.settings.frozen
    for name, change in RESHAPING.items():
        if name in values:
            hidden[frozen:] = change(hidden[frozen:], values.pop(name))
    for name in list(values):
        if b := _layer_of(name):
            hidden = with_width(hidden, values.pop(name), b)
    if "scaling" in values or "degree" in values:
        scales = values.pop("scaling", preprocessing.scales)
        preprocessing = Preprocessing.fit(data, scales, values.pop("degree", preprocessing.degree))
    is_intact = (
        hidden[:frozen] == list(old.layers[:frozen]) and preprocessing is project.preprocessing
    )
    if frozen and not is_intact:
        raise InputError("An experiment can't vary frozen layers or their inputs. Unfreeze them.")
    layers = [*hidden, old.layers[-1]]
    architecture = Architecture(inputs_for(data, preprocessing.degree, layers), layers, old.softmax)
    settings = replace(project.settings, **_implied(project, epochs, values) | values)
    start = redrawn(project.checkpoint, architecture, settings)
    return Project(data, preprocessing, settings, start, given_to=project.given_to), epochs


def _implied(project: Project, epochs: int, values: Mapping[str, Any]) -> dict[str, Any]:
    """A learning rate that is the default stays the default, and a new schedule spans the run."""
    settings, implied = project.settings, dict[str, Any](stop_epoch=None)
    rates = project.defaults.learning_rates
    if "optimizer" in values and settings.learning_rate == rates[settings.optimizer]:
        implied["learning_rate"] = look_up(rates, values["optimizer"], "optimizer")
    usual = project.defaults.schedule.get("schedule", "constant")
    if settings.schedule in ("constant", usual) and values.get("schedule", usual) != usual:
        implied["schedule_epochs"] = epochs
    return implied


def _layer_of(name: str) -> int | None:
    if not isinstance(name, str):
        raise InputError(f"A setting to vary needs a name, not {name!r}.")
    found = re.fullmatch(r"width_([1-9]\d{0,2})", name)
    return int(found[1]) if found else None
