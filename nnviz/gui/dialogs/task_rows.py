"""The rows of the form for a new task: a condition, and a question."""

from collections.abc import Iterator

from PySide6.QtWidgets import QComboBox, QLineEdit, QWidget

from nnviz.course.conditions import TESTS
from nnviz.course.records import Quantity, Question
from nnviz.course.vocabulary import VOCABULARY
from nnviz.data.numerals import is_numeral, read_number
from nnviz.explain.parts import Neuron, Part, Weight
from nnviz.gui.widgets.card import named
from nnviz.gui.widgets.layouts import column, row

_HINTS = {
    "share": "type one, as in 95%",
    "layers": "as in 8:relu,4:relu",
    "number": "type a number",
}


def _list(name: str, editable: bool = False) -> QComboBox:
    box = named(QComboBox(editable=editable, maxVisibleItems=22), name)
    box.setProperty("role", "boxed")
    box.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
    return box


def _field(hint: str) -> QLineEdit:
    return named(QLineEdit(placeholderText=hint), hint)


def _hint(box: QComboBox, text: str) -> None:
    field = box.lineEdit()
    assert field
    field.setPlaceholderText(text)


class ConditionRow(QWidget):
    """It counts once it has a value."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.name, self.test = _list("What is measured"), _list("How it is compared")
        self.value = _list("The value", editable=True)
        self.name.addItems([each.replace("_", " ") for each in VOCABULARY])
        self.name.setCurrentIndex(list(VOCABULARY).index(name))
        self.name.currentIndexChanged.connect(self._offer)
        self.setLayout(row(self.name, self.test, (self.value, 1), margins=(0, 0, 0, 0)))
        self._offer()

    def _offer(self) -> None:
        term = list(VOCABULARY.values())[self.name.currentIndex()]
        tests = list(TESTS) if term.kind in ("number", "share") else ["is", "is_not"]
        self.test.clear()
        self.test.addItems([test.replace("_", " ") for test in tests])
        if term.kind == "number" and term.about in ("scores", "layers"):
            self.test.setCurrentText("at most")
        self.value.clear()
        self.value.addItems(["", *term.options] if term.options else [])
        _hint(self.value, f"Not required, or {_HINTS.get(term.kind, 'choose one')}")

    def condition(self) -> tuple[str, str, str | float] | None:
        name, test = (box.currentText().replace(" ", "_") for box in (self.name, self.test))
        text = self.value.currentText().strip()
        return (name, test, read_number(text, name) if is_numeral(text) else text) if text else None


def _quantities(selected: Part | None) -> Iterator[tuple[str, Quantity]]:
    if isinstance(selected, Weight):
        place = selected.layer, selected.target, selected.source
        yield "the gradient of the selected weight", Quantity("gradient", *place)
        yield "the selected weight after one update", Quantity("updated_weight", *place)
    if isinstance(selected, Neuron) and selected.layer and selected.index:
        for of in ("z", "a", "delta"):
            yield f"{of} of the selected neuron", Quantity(of, selected.layer, selected.index)
    yield "f(x) at the first training point", Quantity("output")
    yield "the loss at the first training point", Quantity("loss")
    yield "the number of parameters", Quantity("parameters")


class QuestionRow(QWidget):
    """It counts once it has a question."""

    def __init__(self, selected: Part | None) -> None:
        super().__init__()
        self._quantities = dict(_quantities(selected))
        self.ask = _field("The question")
        self.choices = _field("Choices with ; between them, or none for a number")
        self.answer, self.tolerance = _list("The answer", editable=True), _field("± 1%")
        self.answer.addItems(["", *self._quantities])
        self.answer.setToolTip("Select an edge or a neuron first, to ask for one of its numbers")
        _hint(self.answer, "The answer")
        self.tolerance.setMaximumWidth(80)
        answer = row(self.answer, self.tolerance)
        self.setLayout(column(self.ask, self.choices, answer, margins=(0, 0, 0, 6)))

    def question(self) -> Question | None:
        if not (ask := self.ask.text().strip()):
            return None
        choices = tuple(filter(None, map(str.strip, self.choices.text().split(";"))))
        answer, margin = self.answer.currentText().strip(), self.tolerance.text().strip(" ±")
        tolerance = read_number(margin, "The tolerance") if margin else None
        return Question(ask, choices, self._quantities.get(answer, answer or None), tolerance)
