"""The settings of one layer, which open beside its column and apply as they are changed."""

from collections.abc import Callable
from dataclasses import Field, fields
from functools import partial
from typing import Any

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QFormLayout, QLayout, QLineEdit, QPushButton, QWidget

from nnviz.data.numerals import read_number, read_whole_number
from nnviz.document import surgery
from nnviz.document.surgery.settings import stepped, with_changed_layer
from nnviz.engine.activations import ACTIVATIONS
from nnviz.engine.arrays import shape_text
from nnviz.engine.layers import KINDS, AnyLayer
from nnviz.errors import InputError, counted
from nnviz.explain.layers import EXPLAINERS
from nnviz.gui.dialogs.frames import make_popup
from nnviz.gui.state.desk import Desk
from nnviz.gui.widgets.card import Choice, View, button, label, named, show_text
from nnviz.gui.widgets.layouts import row
from nnviz.gui.widgets.magnification import fix_size
from nnviz.gui.widgets.tips import add_setting, explain, explain_entries

WIDTH = 220


class NumberField(QLineEdit):
    """A number is typed, or stepped with the buttons beside it or the keys Up and Down."""

    def __init__(
        self,
        field: Field[Any],
        entered: Callable[[Callable[[], float]], object],
        stepped: Callable[[int, int], int],
    ) -> None:
        super().__init__()
        self._name, self._entered, self._stepped = field.name, entered, stepped
        self._is_whole = field.type is not float
        named(self, field.name.capitalize())
        self.setAlignment(Qt.AlignmentFlag.AlignCenter)
        fix_size(self, 56)
        self.fewer, self.more = self._button("−", -1), self._button("+", 1)
        self.editingFinished.connect(lambda: self._step(0) if self.isModified() else None)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down):
            self._step(1 if event.key() == Qt.Key.Key_Up else -1)
            return
        if event.key() == Qt.Key.Key_Escape:  # What is half typed is dropped as the popover closes.
            self.setModified(False)
        super().keyPressEvent(event)

    def _button(self, sign: str, by: int) -> QPushButton:
        result = button(sign, partial(self._step, by), role="small")
        result.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        return result

    def _step(self, by: int) -> None:
        def value() -> float:
            if self._is_whole:
                return self._stepped(read_whole_number(self.text(), f"The {self._name}"), by)
            return round(read_number(self.text(), f"The {self._name}") + by / 10, 12)

        self.setModified(False)
        self._entered(value)


class LayerSettings(View):
    def __init__(self, desk: Desk, parent: QWidget, b: int) -> None:
        super().__init__(desk)
        make_popup(self, parent)
        self.setAccessibleName(f"Settings of layer {b}")
        self._b, self._layer = b, self.workspace.project.architecture.layers[b - 1]
        is_text = self.workspace.project.data.input.is_text
        suited = (kind for kind in KINDS.values() if not (is_text and kind.needs_whole_batch))
        self._kinds = [kind for kind in suited if _role(kind) == _role(self._layer)]
        """Kinds with the same settings can stand in for each other, as the two poolings do."""
        self.numbers: dict[str, NumberField] = {}
        self.title, self.result = label("", "title"), label("", "remark")
        self.kind = Choice("Kind", self._set_kind, "boxed")
        self.activation = Choice(
            "Activation", lambda h: self._set("activation", lambda: h), "boxed"
        )
        self.reason = label("", "reason", wraps=True)
        for each in (self.result, self.reason):
            fix_size(each, WIDTH)

        form = QFormLayout(self)
        form.setContentsMargins(14, 10, 14, 12)
        form.setSpacing(7)
        form.setSizeConstraint(QLayout.SizeConstraint.SetFixedSize)
        form.addRow(self.title)
        for field in fields(self._layer):
            if field.name != "activation":
                entered, step = partial(self._set, field.name), partial(self._stepped, field.name)
                box = self.numbers[field.name] = NumberField(field, entered, step)
                around = row(None, box.fewer, box, box.more, spacing=3)
                add_setting(form, box.accessibleName(), box, field.metadata["about"], around)
        add_setting(form, "Kind", self.kind, "Change it to a similar kind of layer")
        about = "The activation function h turns each weighted sum z into a value: a = h(z)"
        add_setting(form, "Activation", self.activation, about)
        about = "The shape of what the layer reads → the shape of what it gives. "
        explain(f"{about}Its parameters are the numbers that training changes.", self.result)
        form.setRowVisible(self.kind, len(self._kinds) > 1)
        form.setRowVisible(self.activation, self._layer.has_activation)
        form.addRow(self.result)
        form.addRow(self.reason)
        self.reason.hide()
        self._show(self._layer)
        self.refresh()

    def open_beside(self, head: QRect) -> None:
        """The column below that head stays in sight, to show what each change does."""
        self.adjustSize()
        fits = head.right() + self.width() < self.screen().availableGeometry().right()
        self.move(head.right() if fits else head.left() - self.width(), head.bottom() + 4)
        self.show()
        first = next(iter(self.numbers.values()), None)
        (first or self.activation).setFocus()
        if first:
            first.selectAll()

    def refresh(self) -> None:
        architecture, b = self.workspace.project.architecture, self._b
        is_due = self.shown.differs(
            "layers", architecture, waits := bool(self.workspace.waiting_edits)
        )
        if not is_due or waits:
            return
        if b > architecture.depth or type(architecture.layers[b - 1]) not in self._kinds:
            self.close()
            return
        self._show(architecture.layers[b - 1])
        before, after = map(shape_text, architecture.output_shapes[b - 1 : b + 1])
        rows, columns = architecture.shapes[b - 1]
        self.result.setText(f"{before}  →  {after}\n{counted(rows * columns, 'parameter')}")

    def _show(self, layer: AnyLayer) -> None:
        self._layer = layer
        self.title.setText(f"Layer {self._b}: {layer.label.lower()}")
        for name, box in self.numbers.items():
            value = getattr(layer, name)
            box.setText(f"{getattr(layer.window, name) if value is None else value:g}")
        self.kind.offer([(kind, kind.label) for kind in self._kinds], type(layer))
        self.activation.offer([(k, v.label) for k, v in ACTIVATIONS.items()], layer.activation)
        explain_entries(self.kind, [EXPLAINERS[kind].tile.about for kind in self._kinds])
        explain_entries(self.activation, [each.about for each in ACTIVATIONS.values()])

    def _stepped(self, name: str, value: int, by: int) -> int:
        return stepped(self.workspace.project.architecture, self._b, name, value, by)

    def _set(self, name: str, value: Callable[[], object]) -> None:
        self._try(name, lambda: self._layer.changed(**{name: value()}))

    def _set_kind(self, kind: Callable[..., AnyLayer]) -> None:
        self._try("kind", lambda: kind(*(getattr(self._layer, name) for name in _names(kind))))

    def _try(self, name: str, make: Callable[[], AnyLayer]) -> None:
        """The layer is checked here, as a large network is edited when the user has moved on."""
        workspace, b = self.workspace, self._b
        try:
            layer = make()
            outcome = with_changed_layer(workspace.project, b, layer)
            what = f"Change the {name} of layer {b}"
            workspace.apply(what, surgery.set_layer, b, layer, outcome=outcome)
        except InputError as error:
            self._show(self._layer)
            show_text(self.reason, str(error))
        else:
            self._show(outcome.layers[b - 1])
            self.reason.hide()
        if name in self.numbers:
            self.numbers[name].selectAll()


def _role(kind: Any) -> object:
    return _names(kind), kind.embeds, kind.needs_sequence, kind.slides


def _names(kind: Any) -> list[str]:
    return [field.name for field in fields(kind)]
