"""The points to step through. In a blank project they are typed in here."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QModelIndex, QRectF
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QApplication

from nnviz.data.inputs import END, Text
from nnviz.data.numerals import read_number
from nnviz.data.split import as_values
from nnviz.data.tables.blocks import block_text, read_block
from nnviz.document import blank
from nnviz.engine.arrays import Indices
from nnviz.engine.layers.normalization import BATCH_OF_ONE
from nnviz.errors import InputError, counted
from nnviz.explain.numbers import input_names, lowered, value_text
from nnviz.explain.probe import Probe
from nnviz.gui.state.desk import Desk
from nnviz.gui.state.workspace import Mode
from nnviz.gui.widgets import theme
from nnviz.gui.widgets.card import Choice, button
from nnviz.gui.widgets.inline_editor import InlineEditor
from nnviz.gui.widgets.number_table import NumberTable
from nnviz.gui.widgets.panel import Panel, Place, Side

FIXED = "The points of a data set can't be changed. Open the blank project to type your own."


class PointsPanel(Panel):
    name = "Points"
    places = (Place(Mode.STEPS, Side.RIGHT, 2, presented=False),)

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        workspace, stepper = desk.workspace, desk.stepper
        self._data = workspace.project.data
        self._rows: Indices = np.zeros(0, int)
        self._names: tuple[str, ...] = ()
        self.table = NumberTable(self, "Inputs and targets")
        self.add = button(
            "Add", lambda: workspace.edit("Add a point", blank.add_point), "Add a point", "link"
        )
        self.remove = button("Remove", self._remove, "Remove the marked point", "link")
        self.label = Choice("The drawing's true class", self._relabel)
        self.scope = Choice("What is stepped through", stepper.use_batch)
        self.header.add(self.add, self.remove, self.label, self.scope)
        self.body.addWidget(self.table, 1)
        self.table.selectionModel().currentRowChanged.connect(self._follow)

    def refresh(self) -> None:
        stepper, probe, data = self.desk.stepper, self.workspace.probe, self.workspace.project.data
        look = self.workspace.marks_selection, self.factor
        if not self.shown.differs("all", data, probe, stepper.whole_batch, stepper.walk, look):
            return
        self._data, self.table.keeps_arrows = data, data.is_typed
        is_batch = stepper.whole_batch and stepper.walk
        self._rows = stepper.rows if is_batch else np.arange(len(data.train))
        self._names = () if data.input.image_shape or data.input.is_text else input_names(data)
        self.scope.offer([(False, "One point"), (True, "Next batch")], stepper.whole_batch)
        self.scope.setEnabled(not stepper.must_use_batch)
        self.scope.setToolTip(
            BATCH_OF_ONE if stepper.must_use_batch else self.scope.accessibleName()
        )
        for control in (self.add, self.remove):
            control.setVisible(data.is_typed)
        drawn = probe.y if probe and probe.origin == "drawing" and data.classes else None
        self.title.setText("Points" if data.is_typed or drawn is not None else "Training points")
        self.label.setVisible(drawn is not None)
        if drawn is not None:
            says = "Drawing of a {}" if data.input.is_handwriting else "Yours as {:.16}"
            self.label.offer(enumerate(map(says.format, data.classes)), drawn[0])
        self.table.show_cells((len(self._rows), len(self._names) + data.target.width))
        if self.shown.differs("columns", data, look):
            targets = [self.column_name(len(self._names)), *data.classes]
            self.table.fit_columns([*([name] for name in self._names), targets])
        at = np.flatnonzero(self._rows == probe.index if probe else [])
        if len(at) and not self.table.hasFocus():
            self.table.scrollTo(self.table.model().index(int(at[0]), 0))

    def whole_width(self) -> float:
        return self.table.whole_width

    def text(self, row: int, column: int) -> str:
        split, point, inputs = self._data.train, self._rows[row], len(self._names)
        if column < inputs:
            return value_text(split.stored[point, column])
        if isinstance(text := self._data.input, Text):
            (whole,) = text.texts(split.stored[point][None], split.y[point][None])
            return whole.replace(END, "↵")
        cell = self._data.target.cells(as_values(split.y[point]))[column - inputs]
        return cell if isinstance(cell, str) else value_text(cell)

    def color(self, row: int, column: int) -> QColor | None:
        probe = self.workspace.marked_probe
        if probe and (probe.origin, probe.index) == ("train", self._rows[row]):
            return theme.faded(theme.colors.positive, 0.16 if column < len(self._names) else 0.3)
        return None if column < len(self._names) else QColor(theme.colors.page)

    def row_name(self, row: int) -> str:
        return str(self._rows[row] + 1)

    def column_name(self, column: int) -> str:
        data, past = self._data, column - len(self._names)
        if past < 0:
            return self._names[column]
        if data.input.is_text:
            return data.input.noun
        return data.target.name if data.target.width == 1 else f"y{lowered(past + 1)}"

    def open_editor(self, row: int, column: int, over: QRectF) -> InlineEditor | None:
        workspace, point = self.workspace, int(self._rows[row])
        if not self._data.is_typed:
            self.table.reason.explain(InputError(FIXED), over.toRect())
            return None

        def commit(text: str) -> None:
            value = read_number(text, "An input" if column < len(self._names) else "A target")
            workspace.apply("Type a value", blank.set_value, point, column, value)

        now = f"{blank.points_of(workspace.project)[point, column]:.15g}"
        return InlineEditor(self.table, over, now, commit, workspace)

    def copy(self) -> None:
        if self._data.is_typed:
            QApplication.clipboard().setText(block_text(blank.points_of(self.workspace.project)))

    def paste(self, row: int, column: int) -> None:
        data, workspace = self._data, self.workspace
        if not data.is_typed:
            raise InputError(FIXED)
        shapes = [(1, 1), *((n + 1, data.inputs + data.outputs) for n in range(blank.MAX_POINTS))]
        inputs, targets = counted(data.inputs, "input"), counted(data.outputs, "target")
        expected = f"Each point needs a row of {inputs} and {targets}"
        block = read_block(QApplication.clipboard().text(), shapes, expected)
        if block.size == 1:
            workspace.apply("Paste a value", blank.set_value, self._rows[row], column, block.item())
        else:
            workspace.apply("Paste the points", blank.set_points, block)

    def _follow(self, index: QModelIndex) -> None:
        if index.isValid():
            self.workspace.follow(Probe.of(self._data, "train", int(self._rows[index.row()])))

    def _remove(self) -> None:
        probe = self.workspace.probe
        self.workspace.edit("Remove a point", blank.remove_point, probe.index if probe else 0)

    def _relabel(self, index: int) -> None:
        if self.workspace.probe:
            self.workspace.follow(replace(self.workspace.probe, y=np.array([index])))
