"""A table before it is used: its rows, its columns, and what is to be predicted from what."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QSpinBox, QTableWidget, QTableWidgetItem, QWidget

from nnviz.data.contents import opened
from nnviz.data.dataset import Dataset
from nnviz.data.groups import NONE
from nnviz.data.tables.ids import is_id
from nnviz.data.tables.plan import Plan, class_sizes_text, make_dataset, propose
from nnviz.data.tables.table import Column, Table
from nnviz.data.tables.words import MOST_WORDS, holds_sentences
from nnviz.data.text_files import ENCODINGS, encoding_text
from nnviz.errors import counted
from nnviz.gui.dialogs.frames import Dialog
from nnviz.gui.dialogs.text_preview import reading_choice
from nnviz.gui.state.derived import Derived
from nnviz.gui.state.jobs import Done, T, Work
from nnviz.gui.state.workspace import Workspace
from nnviz.gui.widgets.card import Choice, Progress, button, label, named, show_text
from nnviz.gui.widgets.layouts import column, row
from nnviz.runtime.job import Job

PREVIEW_ROWS, PREVIEW_COLUMNS = 30, 60
TASKS = {"classes": "Classes", "number": "A number"}
Check = Qt.CheckState


class TablePreview(Dialog):
    def __init__(
        self,
        parent: QWidget,
        workspace: Workspace,
        path: Path,
        use: Callable[[Dataset], object],
        read_as: Callable[[str], object] = lambda reading: None,
    ) -> None:
        super().__init__(parent, path.name)
        self._path, self._use, self.progress = path, use, Progress(160)
        self._derived = Derived(self, workspace.jobs, self._refuse, self.progress.advance)
        self._choices: dict[str, Any] = {"tidy": True}
        self.table: Table | None = None
        self.plan: Plan | None = None
        self.summary = label(f"Reading {path.name}…", "title", shrinks=True)
        self.sheet = Choice("Sheet", self._read_sheet, "boxed")
        self.header = named(QSpinBox(minimum=0, maximum=1000), "Header row")
        self.header.setSpecialValueText("none")
        self.header.setKeyboardTracking(False)
        self.header.valueChanged.connect(lambda number: self._read(header_row=number))
        self.encoding = Choice("Encoding", lambda name: self._read(encoding=name), "boxed")
        self._offer_encodings(None)
        self.encoding.setToolTip("If the letters look wrong, choose the file's encoding")
        self.reading = reading_choice(self, "table", read_as)
        self.notes = label("", "remark", wraps=True)
        tip = (
            "Tidying treats placeholders such as −999 as missing, and reads the labels “yes.” "
            "and “yes” as the same"
        )
        self.tidy = button("Undo tidying", self._switch_tidying, tip, "small")
        self.tidy.hide()
        self.target = Choice("Target", self._aim_at, "boxed")
        self.task = Choice("Task", self._set_task, "boxed")
        self.class_sizes = label("", "remark", wraps=True)
        self._counting = Derived(self, workspace.jobs)
        self.group = Choice("Keep together", self._set_group, "boxed")
        self.group.setToolTip(
            "These rows all go into the training set or all into the test set. For example, the "
            "network is then never tested on a patient that it was trained on"
        )
        self.rows, self.columns = _grid("The first rows"), _grid("Columns")
        self.columns.itemChanged.connect(self._switch_input)
        self.reason = label("", "reason", wraps=True)
        self.go = button("Use this data", self._make, role="primary")
        self.go.setDefault(True)
        reading = (
            self.sheet,
            self.reading,
            self.encoding,
            label("Header row", "remark"),
            self.header,
        )
        aim = label("Predict", "title"), self.target, label("as", ""), self.task
        layout = column(
            row((self.summary, 1), *reading),
            (self.rows, 2),
            row(*aim, label("from the ticked columns", ""), None),
            self.class_sizes,
            (self.columns, 3),
            row(label("Keep in the same set", ""), self.group, None),
            row((self.notes, 1), self.tidy),
            self.reason,
            row(self.progress, None, button("Cancel", self.reject, role="small"), self.go),
        )
        self.setLayout(layout)
        self.sheet.hide()
        self.columns.setFocus()
        self._read()
        self.open_at(860, min(660, parent.height() - 40))

    def done(self, result: int) -> None:
        self._derived.cancel()
        self._counting.cancel()
        super().done(result)

    def _work(self, work: Work[T], done: Done[T]) -> None:
        def finish(result: T) -> None:
            self._set_busy(False)
            done(result)

        self._set_busy(True)
        self._derived.cancel()
        self._derived.start(work, finish)

    def _set_busy(self, busy: bool) -> None:
        self.reason.hide()
        self.progress.setVisible(busy)
        self.progress.reset()
        self.go.setEnabled(not busy and self.plan is not None)

    def _refuse(self, reason: str) -> None:
        self._set_busy(False)
        show_text(self.reason, reason)
        if self.table is None:
            self.summary.setText(self._path.name)

    def _read(self, **changes: Any) -> None:
        self.plan, self._choices = None, self._choices | changes
        self._count_classes()
        self._work(partial(_read_table, self._path, self._choices), self._show_table)

    def _read_sheet(self, name: str) -> None:
        self._read(sheet=name, header_row=None)

    def _switch_tidying(self) -> None:
        self._read(tidy=not self._choices["tidy"])

    def _offer_encodings(self, taken: str | None) -> None:
        names = dict.fromkeys((*ENCODINGS, taken := taken or "utf-8"))
        self.encoding.offer([(name, f"Encoding: {encoding_text(name)}") for name in names], taken)

    def _show_table(self, table: Table) -> None:
        self.table = table
        sizes = counted(table.rows, "row"), counted(len(table.columns), "column")
        self.summary.setText(", ".join(sizes))
        self.notes.setText(" ".join(table.notes[:3]))
        self.tidy.setText("Undo tidying" if table.tidying else "Tidy up")
        self.tidy.setVisible(bool(table.tidying) or not self._choices["tidy"])
        self._offer_encodings(self._choices.get("encoding", table.encoding))
        self.encoding.setVisible(not table.sheets)
        self.reading.setVisible(not table.sheets)
        self.sheet.setVisible(len(table.sheets) > 1)
        if table.sheets:
            self.sheet.offer(zip(table.sheets, table.sheets, strict=True), table.sheet)
        with QSignalBlocker(self.header):
            self.header.setValue(table.header_row)
        shown = table.columns[:PREVIEW_COLUMNS]
        cells = list(islice(zip(*(each.cells() for each in shown), strict=True), PREVIEW_ROWS))
        _fill(self.rows, [each.name for each in shown], cells)
        self._aim_at(None)

    def _aim_at(self, target: str | None) -> None:
        table, self.plan = self.table, None
        assert table
        self._count_classes()
        names = [column.name for column in table.columns]
        self.target.offer(zip(names, names, strict=True), target or names[-1])
        self._work(lambda job: propose(table, target), self._show_plan)

    def _set_group(self, group: str) -> None:
        if plan := self.plan:
            inputs = tuple(name for name in plan.inputs if name != group)
            self._show_plan(replace(plan, inputs=inputs, group=group))

    def _show_plan(self, plan: Plan) -> None:
        assert self.table
        names, self.plan = [column.name for column in self.table.columns], plan
        self.target.offer(zip(names, names, strict=True), plan.target)
        same = {name: f"Rows with the same {name}" for name in names if name != plan.target}
        self.group.offer({"": "Copies of a row", **same, NONE: "Nothing"}.items(), plan.group)
        self.task.offer(TASKS.items(), plan.task)
        facts = [
            (each.name, each.kind, f"{each.missing:,}" if each.missing else "", _note(each, plan))
            for each in self.table.columns
        ]
        with QSignalBlocker(self.columns):
            _fill(self.columns, ["Input", "Kind", "Missing", ""], facts)
            for i, name in enumerate(names):
                if (item := self.columns.item(i, 0)) and name != plan.target:
                    item.setCheckState(Check.Checked if name in plan.inputs else Check.Unchecked)
        self.columns.resizeColumnToContents(0)
        self._set_busy(False)
        self._count_classes()

    def _count_classes(self) -> None:
        self._counting.cancel()
        show = partial(show_text, self.class_sizes)
        if (table := self.table) and (plan := self.plan):
            self._counting.start(lambda job: class_sizes_text(table, plan), show)
        else:
            show("")

    def _set_task(self, task: Any) -> None:
        self.plan = self.plan and replace(self.plan, task=task)
        self._count_classes()

    def _switch_input(self) -> None:
        if self.plan and self.table:
            items = (self.columns.item(i, 0) for i in range(len(self.table.columns)))
            ticked = [item.text() for item in items if item and item.checkState() == Check.Checked]
            self.plan = replace(self.plan, inputs=tuple(ticked))

    def _make(self) -> None:
        if (table := self.table) and (plan := self.plan):
            self._work(lambda job: make_dataset(table, plan, progress=job.report), self._hand_over)

    def _hand_over(self, data: Dataset) -> None:
        self.accept()
        self._use(data)


def _read_table(path: Path, choices: dict[str, Any], job: Job) -> Table:
    from nnviz.data.tables.reading import read_table  # Its libraries would slow every start.

    with opened(path, job.report) as (found, progress):
        return read_table(found.path, progress=progress, **choices)


def _note(column: Column, plan: Plan) -> str:
    if column.name == plan.group:
        return (
            "Rows with the same value here all go into the training set, or all into the test set"
        )
    if column.name == plan.target:
        return "The target" + ". Rows without a target are left out" * bool(column.missing)
    if holds_sentences(column):
        return (
            f"If ticked, its {MOST_WORDS} most common words are counted, with one input for each "
            "word"
        )
    if column.identifier:
        return f"Not ticked at first, because {column.identifier}"
    if column.name not in plan.inputs and is_id(column):
        return "Not ticked at first, because it holds IDs"
    spread = "One input for each of its values" * (column.kind == "category")
    return column.note or "Missing values are filled in" * bool(column.missing) or spread


def _grid(name: str) -> QTableWidget:
    grid = named(QTableWidget(), name)
    grid.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
    grid.setSelectionMode(QTableWidget.SelectionMode.NoSelection)
    grid.setTabKeyNavigation(False)
    grid.setAlternatingRowColors(True)
    grid.verticalHeader().setDefaultSectionSize(22)
    grid.verticalHeader().hide()
    header = grid.horizontalHeader()
    header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
    header.setMaximumSectionSize(320)
    header.setStretchLastSection(True)
    return grid


def _fill(grid: QTableWidget, header: list[str], rows: Sequence[Sequence[str]]) -> None:
    grid.clear()
    grid.setRowCount(len(rows))
    grid.setColumnCount(len(header))
    grid.setHorizontalHeaderLabels(header)
    for i, cells in enumerate(rows):
        for j, text in enumerate(cells):
            grid.setItem(i, j, QTableWidgetItem(text))
    grid.resizeColumnsToContents()
