"""The settings that have no room in the toolbar."""

from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from typing import Any, NamedTuple

from PySide6.QtWidgets import QCheckBox, QFormLayout, QLineEdit, QWidget

from nnviz.data.denoising import can_be_denoised, used_as
from nnviz.data.numerals import read_number, read_whole_number
from nnviz.data.sources import load_data
from nnviz.data.two_columns import both_as_inputs
from nnviz.document import edits
from nnviz.document.defaults import is_built_in
from nnviz.document.project import Project
from nnviz.engine.initializers import INITIALIZATIONS
from nnviz.engine.schedules import SCHEDULES
from nnviz.errors import InputError
from nnviz.explain import settings as meanings
from nnviz.gui.dialogs.frames import make_popup
from nnviz.gui.state.desk import Desk
from nnviz.gui.widgets.card import Choice, View, button, label, named, show_text
from nnviz.gui.widgets.layouts import column, row
from nnviz.gui.widgets.tips import add_setting, explain, explain_entries


class Field(NamedTuple):
    name: str
    read: Callable[[str, str], Any]
    blank: str = ""
    """What an empty field means, if it may be empty."""


SETTINGS = {
    "seed": Field("Seed", read_whole_number),
    "schedule_epochs": Field("Span of the schedule (epochs)", read_whole_number),
    "l1": Field("L1 penalty λ₁", read_number),
    "l2": Field("L2 penalty λ₂", read_number),
    "stop_epoch": Field("At epoch", read_whole_number, "never"),
    "stop_loss": Field("At training loss", read_number, "never"),
    "patience": Field("Epochs without a better validation loss", read_whole_number, "never"),
}
DATA_OPTIONS = {
    "size": Field("Number of points", read_whole_number),
    "context": Field("Context (characters)", read_whole_number),
    "noise": Field("Noise", read_number),
    "test_fraction": Field("Test fraction", read_number),
    "seed": Field("Data seed", read_whole_number),
}
VALIDATION = Field("Validation fraction", read_number, "none")


class MoreSettings(View):
    def __init__(self, desk: Desk, parent: QWidget) -> None:
        super().__init__(desk)
        workspace = desk.workspace
        make_popup(self, parent)
        data = workspace.project.data
        self.settings = {
            key: self._edit(field, partial(_set, key)) for key, field in SETTINGS.items()
        }
        self.options = {
            key: self._edit(DATA_OPTIONS[key], partial(_resample, key))
            for key, value in asdict(data.options).items()
            if value is not None and is_built_in(data.without_noise)
        }
        self.validation = self._edit(
            VALIDATION, lambda p, share: edits.set_validation(p, share or 0)
        )
        self.reconstruct = QCheckBox("Autoencoder: learn to rebuild the input")
        self.reconstruct.clicked.connect(self._switch_target)
        self.denoise = QCheckBox("Diffusion: learn to make new points from noise")
        self.denoise.clicked.connect(self._switch_denoising)
        self.hide_test = QCheckBox("Hide the test scores until I reveal them")
        self.hide_test.clicked.connect(self._hide_test)
        self.initialization = Choice(
            "Initialization", partial(self._choose, "initialization"), "field"
        )
        self.schedule = Choice("Schedule", partial(self._choose, "schedule"), "field")
        self.scaling = QCheckBox("Scale the inputs to mean 0, standard deviation 1")
        self.scaling.clicked.connect(lambda on: workspace.edit("Scaling", edits.set_scaling, on))
        drawings = ": distort the digits" if data.input.is_handwriting else " as drawings: distort"
        self.augment = QCheckBox(f"Augment{drawings} at random")
        self.augment.clicked.connect(lambda on: self._choose("augment", on))
        self.augment_photos = QCheckBox("Augment as photos: shift and flip")
        self.augment_photos.clicked.connect(lambda on: self._choose("augment", on and "photos"))
        self.balance = QCheckBox("Balance the classes: rare ones count more")
        self.balance.clicked.connect(lambda on: self._choose("balance", on))
        self.reason = label("", "reason", wraps=True)

        about = meanings.SETTINGS
        for key in ("reconstruct", "denoise", "scaling", "augment", "augment_photos", "balance"):
            explain(about[key], getattr(self, key))
        explain(about["hide_test"], self.hide_test)

        start, going = QFormLayout(), QFormLayout()
        start.addRow(label("Changing these restarts training", "title"))
        another = button(
            "Next",
            lambda: self._choose("seed", workspace.project.settings.seed + 1),
            "Start again with the next seed",
        )
        seed = self.settings["seed"]
        add_setting(start, "Seed", seed, about["seed"], row(seed, another))
        add_setting(start, "Initialization", self.initialization, about["initialization"])
        for key, field in self.options.items():
            text = about["data_seed" if key == "seed" else key]
            add_setting(start, DATA_OPTIONS[key].name, field, text)
        if not data.is_typed:
            add_setting(start, VALIDATION.name, self.validation, about["validation"])
            start.addRow(self.reconstruct)
        if can_be_denoised(both_as_inputs(data)):
            start.addRow(self.denoise)
        if data.input.names:
            start.addRow(self.scaling)
        going.addRow(label("During training", "title"))
        if True in data.input.augmentations:
            going.addRow(self.augment)
        if "photos" in data.input.augmentations:
            going.addRow(self.augment_photos)
        if data.classes:
            going.addRow(self.balance)
        add_setting(going, "Learning rate schedule", self.schedule, about["schedule"])
        for key in list(SETTINGS)[1:]:
            if key == "stop_epoch":
                going.addRow(label("Stop training", "title"))
            add_setting(going, SETTINGS[key].name, self.settings[key], about[key])
        if not data.is_typed:
            going.addRow(self.hide_test)
        for form in (start, going):
            form.setSpacing(7)
        layout = column(row(start, going, spacing=28), self.reason, margins=(16, 14, 16, 14))
        layout.setSizeConstraint(layout.SizeConstraint.SetFixedSize)
        self.setLayout(layout)
        self.reason.hide()
        self.refresh()

    def refresh(self) -> None:
        project = self.workspace.project
        settings = project.settings
        if not self.shown.differs("values", settings, project.data, project.preprocessing):
            return
        for fields, source in ((self.settings, settings), (self.options, project.data.options)):
            for key, field in fields.items():
                value = getattr(source, key)
                text = f"{value:g}" if isinstance(value, float) else str(value)
                field.setText("" if value is None else text)
        self.initialization.offer(
            [(k, v.label) for k, v in INITIALIZATIONS.items()], settings.initialization
        )
        self.schedule.offer([(k, v.label) for k, v in SCHEDULES.items()], settings.schedule)
        for key, table in (("initialization", INITIALIZATIONS), ("schedule", SCHEDULES)):
            explain_entries(getattr(self, key), [meanings.CHOICES[key][name] for name in table])
        self.settings["schedule_epochs"].setEnabled(settings.schedule != "constant")
        distorts = settings.augment is True and True in project.data.input.augmentations
        self.augment.setChecked(distorts)
        self.augment_photos.setChecked(bool(settings.augment) and not distorts)
        self.balance.setChecked(settings.balance)
        self.scaling.setChecked(project.preprocessing.scales)
        share = project.data.validation_share
        self.validation.setText(f"{share:.2g}" if share else "")
        self.reconstruct.setChecked(project.data.target.reconstructs)
        self.denoise.setChecked(project.data.target.denoises)
        self.hide_test.setChecked(settings.hide_test)

    def _switch_target(self, on: bool) -> None:
        self.workspace.edit("Change the target", edits.set_reconstructing, on)

    def _switch_denoising(self, on: bool) -> None:
        self.workspace.edit("Change the target", edits.set_denoising, on)

    def _hide_test(self, on: bool) -> None:
        edit = partial(edits.change_settings, hide_test=on)
        self.workspace.edit(f"{'Hide' if on else 'Reveal'} the test figures", edit, marked=False)

    def _choose(self, key: str, value: object) -> None:
        self.workspace.edit(f"Change the {key}", partial(_set, key), value)

    def _edit(self, field: Field, edit: Callable[[Project, Any], Project]) -> QLineEdit:
        box = named(QLineEdit(placeholderText=field.blank), field.name)

        def finish() -> None:
            if not box.isModified():
                return
            box.setModified(False)
            try:
                text = box.text().strip()
                value = None if field.blank and not text else field.read(text, f"“{field.name}”")
                self.workspace.apply(f"Set “{field.name}”", edit, value)
                self.reason.hide()
            except InputError as error:
                show_text(self.reason, str(error))

        box.editingFinished.connect(finish)
        return box


def _set(key: str, project: Project, value: object) -> Project:
    changed = edits.change_settings(project, **{key: value})
    return edits.reset(changed) if key in ("seed", "initialization") else changed


def _resample(key: str, project: Project, value: Any) -> Project:
    old = project.data
    share = float(f"{old.validation_share:.2g}")
    data = load_data(old.name, **asdict(old.options) | {key: value}, validation_fraction=share)
    return edits.resample(project, used_as(data, old))
