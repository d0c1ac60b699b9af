"""One condition of a task, as a sentence to fill in."""

from collections.abc import Callable
from typing import Any

from PySide6.QtWidgets import QWidget

from nnviz.course.clauses import Clause
from nnviz.course.vocabulary import VOCABULARY, subject_of, verbs_of
from nnviz.errors import plain_name
from nnviz.gui.dialogs.task_fields import Options, field, number_in, remover
from nnviz.gui.widgets.card import label
from nnviz.gui.widgets.layouts import row

_HINTS = {"share": "such as 95%", "layers": "such as 8:relu,4:relu", "number": "a number"}


class ConditionRow(QWidget):
    """It counts once it has a value."""

    def __init__(
        self, clause: Clause, edited: Callable[[], object], remove: Callable[[Any], object]
    ) -> None:
        super().__init__()
        self.clause, self._edited = clause, edited
        self.joint = label("", "remark")
        self.joint.setFixedWidth(24)
        self.subject = Options("What is measured", self._take_subject)
        self.verb = Options("How it is compared", lambda: self._take(test=self.verb.value))
        self.option = Options("What it must be", lambda: self._take(value=self.option.value))
        self.number = field("The value", None, self._take_number)
        self.remove = remover("the condition", lambda: remove(self))
        sentence = (self.subject, 5), (self.verb, 2), (self.option, 4), (self.number, 4)
        self.setLayout(row(self.joint, *sentence, self.remove, spacing=6, margins=(0, 0, 0, 0)))
        self._show()

    def _show(self) -> None:
        name, test, value = self.clause
        term = VOCABULARY[name]
        self.subject.among({each: subject_of(each) for each in VOCABULARY}, name)
        self.verb.among(verbs_of(name), test)
        chosen = None if value is None else plain_name(str(value)).replace(" ", "_")
        self.option.among({None: "choose one", **term.options}, chosen)
        self.number.setText("" if value is None else str(value))
        self.number.setPlaceholderText(_HINTS.get(term.kind, ""))
        self.option.setVisible(bool(term.options))
        self.number.setVisible(not term.options)

    def _take_subject(self) -> None:
        if self.subject.value != self.clause.name:
            self.clause = Clause.about(self.subject.value)
            self._show()
            self._edited()

    def _take_number(self) -> None:
        value = number_in(self.number)
        is_share = VOCABULARY[self.clause.name].kind == "share"
        is_percent = is_share and isinstance(value, int | float) and 1 < value <= 100
        self._take(value=f"{value}%" if is_percent else value)

    def _take(self, **changes: Any) -> None:
        self.clause = self.clause._replace(**changes)
        self._edited()
