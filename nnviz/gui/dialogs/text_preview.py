"""A text file before it is used: how it is read, and what that makes of its beginning."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QPlainTextEdit, QWidget

from nnviz.data.dataset import Dataset
from nnviz.data.inputs import Text
from nnviz.data.sources import load_data
from nnviz.data.text_files import ENCODINGS, READINGS, encoding_text
from nnviz.gui.dialogs.frames import Dialog
from nnviz.gui.state.derived import Derived
from nnviz.gui.state.workspace import Workspace
from nnviz.gui.widgets.card import Choice, button, label, named, show_text
from nnviz.gui.widgets.layouts import column, row
from nnviz.runtime.job import Job

SHOWN = 40


def reading_choice(dialog: Dialog, reading: str, read_as: Callable[[str], object]) -> Choice:
    """Picking another way of reading closes the dialog, for the one that suits that way."""

    def pick(other: str) -> None:
        if other != reading:
            dialog.reject()
            read_as(other)

    choice = Choice("Read as", pick, "boxed")
    choice.offer([(key, f"Read as {name}") for key, name in READINGS.items()], reading)
    return choice


class TextPreview(Dialog):
    def __init__(
        self,
        parent: QWidget,
        workspace: Workspace,
        path: Path,
        reading: str,
        use: Callable[[Dataset], object],
        read_as: Callable[[str], object],
    ) -> None:
        super().__init__(parent, path.name)
        self._use, self._work = use, partial(_read, path, reading)
        self._derived = Derived(self, workspace.jobs, self._refuse)
        self.data: Dataset | None = None
        self.reading = reading_choice(self, reading, read_as)
        self.encoding = Choice("Encoding", self._read, "boxed")
        named_ones = [(name, f"Encoding: {encoding_text(name)}") for name in ENCODINGS]
        self.encoding.offer([(None, "Encoding: automatic"), *named_ones], None)
        self.encoding.setToolTip("If the letters look wrong, choose the file's encoding")
        self.sample = named(QPlainTextEdit(readOnly=True), "Some of the training text")
        self.sample.setTabChangesFocus(True)
        self.notes, self.reason = label("", "remark", wraps=True), label("", "reason", wraps=True)
        self.go = button("Use this data", self._hand_over, role="primary")
        self.go.setDefault(True)
        title = label("Predict the next character", "title", shrinks=True)
        self.setLayout(
            column(
                row((title, 1), self.reading, self.encoding),
                (self.sample, 1),
                self.notes,
                self.reason,
                row(None, button("Cancel", self.reject, role="small"), self.go),
            )
        )
        self._read(None)
        self.open_at(700, min(440, parent.height() - 40))

    def done(self, result: int) -> None:
        self._derived.cancel()
        super().done(result)

    def _read(self, encoding: str | None) -> None:
        self.go.setEnabled(False)
        self.reason.hide()
        self.sample.clear()
        self.notes.setText("Reading…")
        self._derived.cancel()
        self._derived.start(partial(self._work, encoding), self._show)

    def _refuse(self, reason: str) -> None:
        self.notes.clear()
        show_text(self.reason, reason)

    def _show(self, data: Dataset) -> None:
        assert isinstance(data.input, Text)
        self.data, first = data, data.train.first(SHOWN)
        texts = data.input.texts(first.stored, first.labels)
        is_lines = data.input.is_lines
        self.sample.setPlainText("\n".join(texts) if is_lines else "".join(t[:-1] for t in texts))
        self.notes.setText(" ".join(data.notes))
        self.go.setEnabled(True)
        self.go.setFocus()

    def _hand_over(self) -> None:
        self.accept()
        if self.data:
            self._use(self.data)


def _read(path: Path, reading: str, encoding: str | None, job: Job) -> Dataset:
    return load_data(path, read_as=reading, encoding=encoding, progress=job.report)
