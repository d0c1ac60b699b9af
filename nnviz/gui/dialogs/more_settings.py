"""The settings that have no room in the toolbar."""

from collections.abc import Callable
from dataclasses import asdict
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QFormLayout, QLineEdit, QWidget

from nnviz.data.catalog import load_data
from nnviz.data.numerals import read_number, read_whole_number
from nnviz.document import edits
from nnviz.document.project import Project
from nnviz.gui.card import View, button, label, row
from nnviz.gui.workspace import Workspace

DATA_OPTIONS: dict[str, tuple[str, Callable[[str, str], Any]]] = {
    "size": ("Number of points", read_whole_number),
    "noise": ("Noise", read_number),
    "test_fraction": ("Test fraction", read_number),
    "seed": ("Data seed", read_whole_number),
}


class MoreSettings(View):
    def __init__(self, workspace: Workspace, parent: QWidget) -> None:
        super().__init__(workspace)
        self.setParent(parent, Qt.WindowType.Popup)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setProperty("role", "popup")
        form = QFormLayout(self)
        form.setContentsMargins(16, 14, 16, 14)
        data = workspace.project.data
        self.seed = _field(
            "Seed", lambda p, t: edits.set_seed(p, read_whole_number(t, "The seed")), self
        )
        another = button("Next", self._next_seed, "Start from other weights")
        form.addRow(label("Training", "title"))
        form.addRow("Seed", row(self.seed, another))
        self.options = {
            name: _field(DATA_OPTIONS[name][0], _resampler(name), self)
            for name, value in asdict(data.options).items()
            if value is not None
        }
        if self.options:
            form.addRow(label("Data", "title"))
        for name, field in self.options.items():
            form.addRow(DATA_OPTIONS[name][0], field)
        self.scaling = QCheckBox("Scale to mean 0 and deviation 1")
        self.scaling.clicked.connect(lambda on: workspace.edit("Scaling", edits.set_scaling, on))
        if data.is_table:
            form.addRow(self.scaling)
        form.addRow(label("A change here starts training over.", "remark"))

    def refresh(self) -> None:
        project = self.workspace.project
        if self.shown.differs("values", project.settings, project.data, project.preprocessing):
            self.show_values()

    def show_values(self) -> None:
        project = self.workspace.project
        self.seed.setText(str(project.settings.seed))
        for name, field in self.options.items():
            field.setText(str(getattr(project.data.options, name)))
        self.scaling.setChecked(project.preprocessing.scales)

    def _next_seed(self) -> None:
        self.workspace.edit("Change the seed", lambda p: edits.set_seed(p, p.settings.seed + 1))


def _field(name: str, edit: Callable[[Project, str], Project], popup: MoreSettings) -> QLineEdit:
    field = QLineEdit()
    field.setAccessibleName(name)

    def finish() -> None:
        if field.isModified():
            field.setModified(False)
            popup.workspace.edit(f"Change the {name.lower()}", edit, field.text())
            popup.show_values()

    field.editingFinished.connect(finish)
    return field


def _resampler(option: str) -> Callable[[Project, str], Project]:
    def edit(project: Project, text: str) -> Project:
        name, read = DATA_OPTIONS[option]
        options = asdict(project.data.options) | {option: read(text, f"The {name.lower()}")}
        return edits.resample(project, load_data(project.data.name, **options))

    return edit
