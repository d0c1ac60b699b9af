"""Predicting new cases: one that is typed into a form, or a whole table."""

from pathlib import Path

from PySide6.QtWidgets import QComboBox, QFormLayout, QLineEdit, QScrollArea, QWidget

from nnviz.data.tables.encoding import encode
from nnviz.document import storage
from nnviz.document.prediction import Answers, answer_file, as_csv, predictions
from nnviz.errors import InputError, counted
from nnviz.explain.numbers import prediction_text, value_text
from nnviz.explain.probe import Probe
from nnviz.gui.dialogs.frames import Dialog
from nnviz.gui.state.queues import Request
from nnviz.gui.state.workspace import Workspace
from nnviz.gui.widgets.card import button, label, named, paragraph
from nnviz.gui.widgets.choosers import TABLES, ask_open_path, ask_save_path
from nnviz.gui.widgets.layouts import column, row
from nnviz.runtime.job import Job


class NewCases(Dialog):
    def __init__(self, parent: QWidget, workspace: Workspace) -> None:
        super().__init__(parent, "Predict")
        self._workspace, self._data = workspace, workspace.project.data
        self.fields: dict[str, QLineEdit | QComboBox] = {}
        form = QFormLayout(page := QWidget())
        for each in self._data.columns:
            field: QLineEdit | QComboBox
            if each.categories:
                field = QComboBox()
                field.addItems(each.categories)
                field.activated.connect(self._answer)
            else:
                field = QLineEdit(placeholderText="" if each.words else value_text(each.fill))
                field.textEdited.connect(self._answer)
            self.fields[each.name] = named(field, each.name)
            form.addRow(label(each.name[:40], ""), field)
        area = QScrollArea(widgetResizable=True)
        area.setFrameShape(QScrollArea.Shape.NoFrame)
        area.setWidget(page)
        self.answer, self.note = label("", "figure", wraps=True), paragraph(3)
        whole = button("A whole table…", self._ask_table, "Predict every row, and save the result")
        close = button("Close", self.accept)
        self.setLayout(column((area, 1), self.answer, self.note, row(whole, None, close)))
        close.setDefault(True)
        self._answer()
        self.open_at(400, min(190 + 36 * len(self.fields), 600))

    def predict_table(self, source: Path, target: Path) -> None:
        workspace, project = self._workspace, self._workspace.project

        def work(job: Job) -> Answers:
            answers = answer_file(project, source, lambda share: job.report(share / 2))
            contents = as_csv(project, [answers], lambda share: job.report(0.5 + share / 2))
            storage.write(target, contents, job.commit)
            return answers

        def tell(answers: Answers) -> None:
            done = f"Saved {counted(len(answers.predictions), 'prediction')} as {target.name}."
            workspace.note(" ".join([done, *answers.notes[:4]]))

        self.accept()
        workspace.writes.add(Request(f"Saving {target.name}", work, tell, path=target))

    def _ask_table(self) -> None:
        if source := ask_open_path(self, "Predict a table", TABLES):
            proposal = source.with_name(f"{source.stem} predicted.csv")
            if target := ask_save_path(self, "Save the predictions", str(proposal), "CSV (*.csv)"):
                self.predict_table(source, target)

    def _answer(self) -> None:
        from nnviz.data.tables.reading import typed_table  # Its libraries would slow every start.

        project = self._workspace.project
        if project.data is not self._data:
            self.reject()
            return
        cells = {
            name: field.currentText() if isinstance(field, QComboBox) else field.text()
            for name, field in self.fields.items()
        }
        try:
            x, notes, _ = encode(self._data.columns, typed_table(cells))
            text = prediction_text(predictions(project, x)[0], project)
        except InputError as error:
            self.answer.setText("")
            self.note.setText(str(error))
            return
        self.answer.setText(f"{self._data.target.name}: {text}")
        self.note.setText(
            " ".join(note for note in notes if "training range" in note)
            or "An empty field uses the value in gray, which is typical of the training set."
        )
        self._workspace.follow(Probe(x, "drawing"))
