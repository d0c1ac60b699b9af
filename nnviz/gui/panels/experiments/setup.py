"""The form on which an experiment is set up and started."""

from functools import partial

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QFormLayout, QLineEdit, QProgressBar, QSpinBox

from nnviz.data.splitting import MOST_FOLDS
from nnviz.document.experiments import variables
from nnviz.document.experiments.design import MOST_RUNS, Design
from nnviz.errors import InputError, counted
from nnviz.gui.state.desk import Desk
from nnviz.gui.state.workspace import Mode
from nnviz.gui.widgets.card import Choice, button, label, named, paragraph
from nnviz.gui.widgets.magnification import fix_size
from nnviz.gui.widgets.panel import Panel, Place, Side

ROWS = 3


class SetupPanel(Panel):
    name = "Experiment"
    places = (Place(Mode.EXPERIMENTS, Side.LEFT),)
    rest = 0.3

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self._lab, self._design = desk.lab, Design()
        self._names: list[str | None] = [None] * ROWS
        self.choices = [
            Choice(f"Setting {i + 1} to vary", partial(self._choose, i), "boxed")
            for i in range(ROWS)
        ]
        self.values = [QLineEdit(placeholderText="Values, such as 1 2 4") for _ in range(ROWS)]
        for i, (choice, values) in enumerate(zip(self.choices, self.values, strict=True)):
            named(values, f"Values of setting {i + 1}", "The values to try, separated by spaces")
            values.textEdited.connect(self._read)
            values.returnPressed.connect(self._press)
            self.body.add(label("and" if i else "Vary", "remark"), choice, values)
        form = QFormLayout()
        form.setContentsMargins(0, 8, 0, 4)
        self.seeds = self._number(
            form, "Seeds", MOST_RUNS, "Repeat each run with this many random initializations"
        )
        tip = "Cross-validation: split the training set into this many parts, and validate on each"
        self.folds = self._number(form, "Folds", MOST_FOLDS, tip)
        self.folds.setSpecialValueText("none")
        self.epochs = self._number(form, "Epochs", 10**6, "How long each run trains")
        self.go = button("Run", self._press, "Train every combination, on all cores", "primary")
        fix_size(self.go, height=30)
        self.progress, self.about = QProgressBar(textVisible=False), paragraph(7)
        fix_size(self.progress, height=6)
        self.body.add(form, self.go, self.progress, self.about, None)

    def refresh(self) -> None:
        lab, project = self._lab, self._lab.subject
        if lab.design != self._design:
            self._fill(lab.design)
        names = variables.variables_of(project)
        if self.shown.differs("choices", tuple(self._names), names):
            for choice, values, own in zip(self.choices, self.values, self._names, strict=True):
                free = (name for name in names if name == own or name not in self._names)
                options = {None: "nothing"} | {n: variables.label_of(n) for n in (*free, own) if n}
                choice.offer(options.items(), own)
                values.setVisible(own is not None)
        self.go.setText("Cancel" if lab.is_running else "Run")
        self.progress.setVisible(lab.is_running)
        self.epochs.setEnabled("epochs" not in self._names)
        self.about.setText(self._progress() if lab.is_running else self._plan())

    def _number(self, form: QFormLayout, name: str, most: int, tip: str) -> QSpinBox:
        box = named(QSpinBox(minimum=1, maximum=most), name, tip)
        box.valueChanged.connect(self._read)
        form.addRow(name, box)
        return box

    def _fill(self, design: Design) -> None:
        self._design, self._names = design, [*design.vary, *[None] * ROWS][:ROWS]
        for name, values in zip(self._names, self.values, strict=True):
            values.setText(" ".join(map(variables.shown_text, design.vary[name])) if name else "")
            values.setCursorPosition(0)
        numbers = design.seeds, design.folds, design.epochs
        for box, number in zip((self.seeds, self.folds, self.epochs), numbers, strict=True):
            with QSignalBlocker(box):
                box.setValue(number or 1)

    def _choose(self, row: int, name: str | None) -> None:
        if name != self._names[row]:
            self._names[row] = name
            usual = variables.variable(name).usual(self._lab.subject) if name else ""
            self.values[row].setText(usual)
            self.values[row].setCursorPosition(0)
            self._read()

    def _read(self) -> None:
        rows = zip(self._names, self.values, strict=True)
        vary = {name: variables.values_in(name, values.text()) for name, values in rows if name}
        folds = self.folds.value() if self.folds.value() > 1 else None
        self._design = Design(vary, self.seeds.value(), folds, self.epochs.value())
        self._lab.set_design(self._design)

    def _press(self) -> None:
        self._lab.cancel() if self._lab.is_running else self._lab.run()

    def _plan(self) -> str:
        try:
            runs = counted(self._design.count(), "run")
        except InputError as error:
            return str(error)
        data, whose = self._lab.subject.data, "the network on the canvas"
        if self._lab.is_visiting:
            whose = "your own network (not the run on the canvas)"
        count, held = len(data.train), len(data.validation or ())
        where = f"20% of the {count:,} training points become the validation set."
        if self._design.folds:
            where = f"Each fold of the {count + held:,} points is the validation set once."
        elif held:
            where = f"There are {count:,} training and {held:,} validation points."
        return f"{runs} of {whose}, each from new weights. {where}"

    def _progress(self) -> str:
        runs = self._lab.experiment.runs if self._lab.experiment else []
        done = sum(1 if run.is_over else run.project.epoch / run.epochs for run in runs)
        self.progress.setMaximum(100 * len(runs) if done else 0)
        self.progress.setValue(round(100 * done))
        over = sum(run.is_over for run in runs)
        return f"{over:,} of {len(runs):,} runs are done." if done else "Starting…"
