"""One question of a task, with its answer."""

from collections.abc import Callable
from typing import Any

from PySide6.QtWidgets import QFrame, QWidget

from nnviz.course.blocks import Block
from nnviz.course.questions import places_in
from nnviz.document.project import Project
from nnviz.explain.parts import Neuron, Part, Weight
from nnviz.gui.dialogs.task_fields import Counter, Options, field, lines, number_in, remover
from nnviz.gui.widgets.card import label, named
from nnviz.gui.widgets.layouts import column, holder, row

KINDS = {
    "network": "A number computed from the network",
    "number": "A number that I type",
    "choice": "One of several choices",
    "written": "Written text, which I will mark",
}
QUANTITIES = {
    "output": ("The output f(x)", "neuron point"),
    "loss": ("The loss", "point"),
    "z": ("A neuron's weighted sum z", "layer neuron point"),
    "a": ("A neuron's activation a", "layer neuron point"),
    "delta": ("A neuron's δ", "layer neuron point"),
    "weight": ("A weight", "layer source neuron"),
    "gradient": ("A weight's gradient", "layer source neuron point"),
    "updated_weight": ("A weight after one update", "layer source neuron point"),
    "parameters": ("The number of parameters", ""),
}
"""Each with its words, and the places that pick it out."""
PLACES = {"layer": "layer", "source": "from neuron", "neuron": "neuron", "point": "training point"}


def first_answer(selected: Part | None) -> dict[str, Any]:
    """A number of the part that is selected in the window."""
    if isinstance(selected, Weight):
        place = {"layer": selected.layer, "source": selected.source, "neuron": selected.target}
        return {"of": "gradient", **place}
    if isinstance(selected, Neuron) and selected.layer and selected.index:
        return {"of": "a", "layer": selected.layer, "neuron": selected.index}
    return {"of": "output"}


def question_about(answer: dict[str, Any]) -> str:
    """Students see only the question, so it has to say which number is meant."""
    neuron = f"neuron {answer.get('neuron', 1)} in layer {answer.get('layer', 1)}"
    source = answer.get("source", 0)
    origin = f"{'input' if answer.get('layer', 1) == 1 else 'neuron'} {source}"
    weight = f"the weight from {origin} to {neuron}" if source else f"the bias of {neuron}"
    output = answer.get("neuron", 1)
    number = {
        "output": "the output f(x)" if output == 1 else f"output {output} of f(x)",
        "loss": "the loss",
        "z": f"the weighted sum z of {neuron}",
        "a": f"the activation a of {neuron}",
        "delta": f"δ of {neuron}",
        "weight": weight,
        "gradient": f"the gradient of the loss for {weight}",
        "updated_weight": f"{weight} after one update",
        "parameters": "the number of parameters",
    }[answer["of"]]
    if "point" in answer:
        return f"Take training point {answer['point']}. What is {number}?"
    return f"What is {number}?"


class NumberPicker(QWidget):
    """Picks any number of a task's starting network."""

    def __init__(self, answer: dict[str, Any], edited: Callable[[], object]) -> None:
        super().__init__()
        self._edited = edited
        self._start: Project | None = None
        self.of = Options("Which number", self._take)
        self.of.among({of: words for of, (words, _) in QUANTITIES.items()}, answer.get("of"))
        self.places: dict[str, Counter] = {}
        self._labels = {name: label(words, "remark") for name, words in PLACES.items()}
        places = row(spacing=6)
        for name, words in PLACES.items():
            least = 0 if name == "source" else 1
            self.places[name] = box = named(Counter(minimum=least, maximum=10**9), words)
            box.setValue(int(answer.get(name, least)))
            box.setFixedWidth(70)
            box.valueChanged.connect(self._take)
            places.add(self._labels[name], box)
        self.places["source"].setSpecialValueText("bias")
        places.add(None)
        self.setLayout(column(self.of, places, spacing=6, margins=(0, 0, 0, 0)))
        self._show()

    @property
    def answer(self) -> dict[str, Any]:
        used = QUANTITIES[self.of.value][1].split()
        return {"of": self.of.value} | {name: self.places[name].value() for name in used}

    def fit(self, start: Project | None) -> None:
        """A place that the start lacks stays as it is, to be refused rather than changed unseen."""
        self._start = start
        for name, most in self._counts().items():
            self.places[name].setMaximum(max(most, self.places[name].value()))

    def _counts(self) -> dict[str, int]:
        if self._start is None:
            return {}
        depth = self._start.architecture.depth
        layer = depth if self.of.value == "output" else self.places["layer"].value()
        sources, neurons = places_in(self._start, self.of.value, min(layer, depth))
        points = len(self._start.data.train)
        counts = {"layer": depth, "source": sources, "neuron": neurons, "point": points}
        return {name: max(count, 1) for name, count in counts.items()}

    def _show(self) -> None:
        used = QUANTITIES[self.of.value][1].split()
        for name, box in self.places.items():
            box.setVisible(name in used)
            self._labels[name].setVisible(name in used)
        self._labels["neuron"].setText("to neuron" if "source" in used else "neuron")

    def _take(self) -> None:
        for name, most in self._counts().items():
            self.places[name].setMaximum(most)
        self._show()
        self._edited()


class QuestionBox(QFrame):
    def __init__(
        self, block: Block, edited: Callable[[], object], remove: Callable[[Any], object]
    ) -> None:
        super().__init__()
        self.setProperty("role", "question")
        self.block, self._edited = block, edited
        values = block.values
        answer, choices = values.get("answer"), [str(each) for each in values.get("choices", ())]
        kind = "network" if isinstance(answer, dict) else "choice" if choices else "number"
        self.ask = lines("The question", values.get("ask", ""), self._take_ask, 46)
        self.kind = Options("The kind of answer", self._take_answer)
        self.kind.among(KINDS, "written" if values.get("written") else kind)
        self.picker = NumberPicker(answer if isinstance(answer, dict) else {}, self._take_answer)
        typed = answer if kind == "number" else None
        self.number = field("The right number", typed, self._take_answer, "The right number")
        self.tolerance = field("Tolerance", values.get("tolerance"), self._take_answer, "automatic")
        self.tolerance.setFixedWidth(84)
        self._tolerance = holder(row(label("Tolerance ±", "remark"), self.tolerance))
        self.choices = lines("One choice on each line", "\n".join(choices), self._take_choices, 70)
        self.right = Options("The right choice", self._take_answer)
        self._choices = choices
        alike = (each for each in choices if _plain(each) == _plain(answer))
        self._offer(answer if answer in choices else next(alike, None))
        self.remove = remover("the question", lambda: remove(self))
        kinds = row(label("Answer", "remark"), (self.kind, 1), self._tolerance, self.remove)
        answers = self.picker, self.number, self.choices, self.right
        self.setLayout(column(self.ask, kinds, *answers, spacing=6, margins=(8, 8, 8, 8)))
        self._proposed = question_about(self.picker.answer) if kind == "network" else ""
        self._show()

    def propose(self) -> None:
        """The question follows the chosen number until the teacher writes their own."""
        text = self.ask.toPlainText().strip()
        is_ours = text in ("", self._proposed)
        self._proposed = question_about(self.picker.answer) if self.kind.value == "network" else ""
        if is_ours and text != self._proposed:
            self.ask.setPlainText(self._proposed)

    def _offer(self, right: object) -> None:
        options = {each: f"Right: {each}" for each in self._choices}
        self.right.among({None: "Choose the right one", **options}, right)

    def _show(self) -> None:
        kind = self.kind.value
        self.picker.setVisible(kind == "network")
        self.number.setVisible(kind == "number")
        self._tolerance.setVisible(kind in ("network", "number"))
        self.choices.setVisible(kind == "choice")
        self.right.setVisible(kind == "choice")

    def _take_ask(self) -> None:
        self._take(ask=self.ask.toPlainText().strip())

    def _take_choices(self) -> None:
        """The right choice stays right while it is reworded."""
        old, right = self._choices, self.right.value
        self._choices = list(filter(None, map(str.strip, self.choices.toPlainText().splitlines())))
        if right in old and right not in self._choices and len(old) == len(self._choices):
            right = self._choices[old.index(right)]
        self._offer(right)
        self._take_answer()

    def _take_answer(self) -> None:
        tolerance = number_in(self.tolerance)
        answers: dict[str, dict[str, Any]] = {
            "network": {"answer": self.picker.answer, "tolerance": tolerance},
            "number": {"answer": number_in(self.number), "tolerance": tolerance},
            "choice": {"choices": self._choices, "answer": self.right.value},
            "written": {"written": True},
        }
        self._show()
        self.propose()
        nothing = dict.fromkeys(("choices", "answer", "tolerance", "written"))
        if tolerance is not None or self.kind.value in ("choice", "written"):
            nothing["digits"] = None
        self._take(**nothing | answers[self.kind.value])

    def _take(self, **changes: Any) -> None:
        self.block = self.block.changed(**changes)
        self._edited()


def _plain(value: object) -> str:
    return (f"{value:g}" if isinstance(value, float) else str(value)).strip().casefold()
