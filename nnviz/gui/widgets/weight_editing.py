"""Changing weights by hand: typing, dragging and pasting."""

from collections.abc import Sequence
from math import isqrt

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtWidgets import QApplication, QWidget

from nnviz.data.numerals import read_number
from nnviz.data.tables.blocks import block_text, read_block
from nnviz.document import edits
from nnviz.engine.arrays import Matrix, shape_text
from nnviz.engine.trainer import Breathe, carry_on
from nnviz.errors import InputError
from nnviz.explain.numbers import weight_scale
from nnviz.explain.parts import Weight, exists
from nnviz.gui.state.workspace import Workspace
from nnviz.gui.widgets.inline_editor import InlineEditor

PIXELS_A_SCALE = 100
"""Dragging this far changes a weight by as much as makes its edge the thickest."""

MOST_AT_ONCE = 5000
"""More numbers than this are copied or pasted in the background."""
Place = slice | tuple[int, int]


def type_weight(
    parent: QWidget, over: QRectF, workspace: Workspace, weight: Weight
) -> InlineEditor:
    def commit(text: str) -> None:
        value = read_number(text, "A weight")
        workspace.apply("Type a weight", edits.set_weights, weight.layer, weight.cell, value)

    return InlineEditor(parent, over, str(_value(workspace, weight)), commit, workspace)


def nudge_weight(workspace: Workspace, weight: Weight, direction: int) -> None:
    value = _value(workspace, weight) + direction * weight_scale(workspace.project.network) / 20
    workspace.edit("Nudge a weight", edits.set_weights, weight.layer, weight.cell, value)


class WeightDrag:
    """Up raises the weight and down lowers it. The whole drag is one undo step."""

    def __init__(self, workspace: Workspace, weight: Weight, start: QPointF) -> None:
        self._workspace, self._weight, self._start = workspace, weight, start
        self._first = float(_value(workspace, weight))
        self._scale = weight_scale(workspace.project.network)

    def move(self, point: QPointF) -> None:
        change = self._scale * (self._start.y() - point.y()) / PIXELS_A_SCALE
        if not exists(self._weight, self._workspace.project.architecture):
            return
        layer, cell = self._weight.layer, self._weight.cell
        value = self._first + change
        self._workspace.edit("Drag a weight", edits.set_weights, layer, cell, value, gesture=self)


def copy_matrix(workspace: Workspace, b: int) -> None:
    try:
        workspace.notation.matrix_labels(b)
    except InputError as error:
        workspace.refuse(str(error))
        return
    values = workspace.notation.arranged(b, workspace.project.network.weights[b - 1])

    def done(text: str) -> None:
        QApplication.clipboard().setText(text)
        workspace.note(f"Copied the {shape_text(values.shape)} weights of layer {b}.")

    if values.size <= MOST_AT_ONCE:
        done(block_text(values))
    else:
        workspace.wait_for("Copying", lambda job: block_text(values, job.breathe), done)


def paste_matrix(workspace: Workspace, b: int, at: Weight | None) -> None:
    """Take a whole matrix as the notation lays it out, or one number for the weight `at`.

    Raises `InputError`, for the caller to show where the user is.
    """
    notation = workspace.notation
    rows, columns = workspace.project.architecture.shapes[b - 1]
    biases = notation.wording(b).biases
    expected = f"The weights of layer {b} are {notation.shape(b)}"
    places: dict[tuple[int, int], Place] = {}
    if notation.splits(b):
        expected += f", or {columns} × {rows} with the {biases} as a last column"
        places = {
            (columns, 1): np.s_[:1],
            (columns, rows - 1): np.s_[1:],
            (columns, rows): np.s_[:],
        }
        if at and at.source == 0:
            places[columns, 1] = np.s_[:1]
    else:
        expected += f" with the {biases} in the first row" if biases else ""
        places[rows, columns] = np.s_[:]
    if at:
        places[1, 1] = at.cell
    text, label = QApplication.clipboard().text(), f"Paste the weights of layer {b}"

    def read(breathe: Breathe = carry_on) -> tuple[Place, Matrix | float]:
        block = read_block(text, places, expected, breathe)
        where = places[block.shape[0], block.shape[1]]
        if notation.splits(b):
            block = np.roll(block.T, 1, axis=0) if where == np.s_[:] else block.T
        return where, block.item() if isinstance(where, tuple) else block

    def done(pasted: tuple[Place, Matrix | float]) -> None:
        if workspace.project.architecture == notation.architecture:
            workspace.edit(label, edits.set_weights, b, *pasted)
        else:
            workspace.refuse("The network changed while the weights were read. Paste again.")

    if len(text) <= 10 * MOST_AT_ONCE:
        workspace.apply(label, edits.set_weights, b, *read())
    else:
        workspace.wait_for("Pasting", lambda job: read(job.breathe), done)


def paste_kernel(workspace: Workspace, entries: Sequence[Weight]) -> None:
    """Take a square of numbers for one channel of a kernel. Raises `InputError`."""
    size, first = isqrt(len(entries)), entries[0]
    expected = f"This kernel is {size} × {size}"
    block = read_block(QApplication.clipboard().text(), [(size, size)], expected)
    where = [weight.source for weight in entries], first.target - 1
    workspace.apply("Paste a kernel", edits.set_weights, first.layer, where, block.ravel())


def _value(workspace: Workspace, weight: Weight) -> np.floating:
    value: np.floating = workspace.project.network.weights[weight.layer - 1][weight.cell]
    return value
