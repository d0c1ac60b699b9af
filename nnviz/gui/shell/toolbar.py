"""The bar at the top: the project, play and pause, and how the network is trained."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QResizeEvent
from PySide6.QtWidgets import QFrame, QGridLayout, QMenu, QPushButton, QSizePolicy, QToolButton

from nnviz.data.numerals import rate_text, read_batch_size, read_learning_rate
from nnviz.document import edits
from nnviz.document.open_document import title_of
from nnviz.engine.losses import LOSSES
from nnviz.engine.optimizers import OPTIMIZERS
from nnviz.explain.settings import CHOICES, SETTINGS
from nnviz.gui.dialogs.more_settings import MoreSettings
from nnviz.gui.shell.commands import Commands
from nnviz.gui.state.desk import Desk
from nnviz.gui.state.workspace import Mode
from nnviz.gui.widgets import theme
from nnviz.gui.widgets.card import Choice, MenuKeys, View, button, label, named
from nnviz.gui.widgets.keys import native
from nnviz.gui.widgets.layouts import column, holder, row
from nnviz.gui.widgets.magnification import fix_size
from nnviz.gui.widgets.tips import explain, explain_entries
from nnviz.runtime.run import SPEEDS, Speed

LEARNING_RATES = ("0.0001", "0.0003", "0.001", "0.003", "0.01", "0.03", "0.1", "0.3", "1", "3")
BATCH_SIZES = ("1", "8", "16", "32", "64", "128", "256", "All")
MODE_TIPS = {
    Mode.TRAIN: "Watch the output, the loss and the weights while the network learns",
    Mode.RESULTS: "See how good the network is, and what it gets wrong",
    Mode.WHY: "See which inputs led to an answer",
    Mode.SPACE: "See how each layer moves the data points",
    Mode.FORMULAS: "Read this network's formulas, with its real numbers",
    Mode.STEPS: "Follow one update: the forward pass, the loss and backpropagation",
    Mode.LANDSCAPE: "See how the loss depends on the weights, and the path that training took",
    Mode.EXPERIMENTS: "Train with several settings, and compare them on the validation set",
}
ONE_ROW = 1560
"""The least width at which the tabs stand side by side."""


class TypedChoice(Choice):
    """A list of usual values, into which any other can be typed."""

    def __init__(self, name: str, usual: tuple[str, ...], chosen: Callable[[str], object]) -> None:
        super().__init__(name, lambda _: None, "field")
        self._chosen, self._current = chosen, ""
        self.offer([(text, text) for text in usual], usual[0])
        self.setEditable(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setCompleter(None)  # type: ignore[arg-type]
        self.setInsertPolicy(Choice.InsertPolicy.NoInsert)
        self.activated.connect(self._finish)
        editor = self.lineEdit()
        assert editor
        editor.editingFinished.connect(self._finish)

    def show_value(self, text: str) -> None:
        self._current = text
        self.setCurrentIndex(self.findText(text))
        self.setEditText(text)

    def _finish(self) -> None:
        typed = self.currentText()
        if typed != self._current:
            self.show_value(self._current)
            self._chosen(typed)
        self.clearFocus()  # Or the next Space would be typed here, and not start training.


class TitleButton(QPushButton):
    """Shortens its title to the room that the padding and the arrow leave."""

    _title = ""

    def show_title(self, title: str) -> None:
        self._title, room = title, self.width() - 38
        short = self.fontMetrics().elidedText(title, Qt.TextElideMode.ElideRight, room)
        self.setText(short.replace("&", "&&"))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.show_title(self._title)


class Toolbar(View):
    rest = 0.04

    def __init__(self, desk: Desk, commands: Commands) -> None:
        super().__init__(desk)
        workspace = desk.workspace
        self.setProperty("role", "toolbar")
        self.project = TitleButton()
        self.project.setProperty("role", "project")
        self.project.setToolTip("Open an example or a project")
        self.project.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.project.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.project.setMinimumWidth(96)
        menu = QMenu(self.project, toolTipsVisible=True)
        menu.installEventFilter(MenuKeys(menu))
        menu.addActions(commands.examples.actions())
        menu.addSeparator()
        menu.addActions([commands.open, commands.save, commands.save_as])
        self.project.clicked.connect(
            lambda: menu.popup(self.project.mapToGlobal(self.project.rect().bottomLeft()))
        )

        self.reset = _round("reset", "Reset: back to the starting weights (Ctrl+R)", commands.reset)
        self.play = _round("play", "Start or pause training (Space)", commands.play, 44)
        self.step = _round("step", "Update the weights once (the . key)", commands.step)
        self.epoch = label("", "epoch")
        self.speed = Choice("Speed", workspace.player.set_speed, "field")
        self.rate = TypedChoice(
            "Learning rate", LEARNING_RATES, self._setter("learning_rate", read_learning_rate)
        )
        self.optimizer = Choice("Optimizer", self._setter("optimizer"), "field")
        self.batch = TypedChoice("Batch", BATCH_SIZES, self._setter("batch_size", read_batch_size))
        self.loss = Choice("Loss", self._setter("loss"), "field")
        tip = "More settings: the seed, the data, penalties and when to stop"
        self.more = button("More…", self._show_more, tip, "link")

        buttons = (self.project, 100), self.reset, self.play, self.step
        self.setLayout(bar := row(*buttons, spacing=3, margins=(10, 6, 10, 8)))
        bar.addSpacing(4)
        for key, text, field, width in (
            ("epoch", "Epoch", self.epoch, 70),
            ("speed", "Speed", self.speed, 98),
            ("learning_rate", "Learning rate γ", self.rate, 92),
            ("optimizer", "Optimizer", self.optimizer, 130),
            ("batch_size", "Batch", self.batch, 58),
            ("loss", "Loss ℓ", self.loss, 116),
        ):
            fix_size(field, width, 26)
            explain(SETTINGS[key], field, caption := label(text, "caption"))
            bar.add(holder(column(caption, field, spacing=0)), None)
        bar.addWidget(self.more, alignment=Qt.AlignmentFlag.AlignBottom)
        bar.addStretch(6)
        self.modes = {
            mode: button(
                mode.value,
                partial(workspace.set_mode, mode),
                f"{MODE_TIPS[mode]} (Ctrl+{key})",
                "mode",
            )
            for key, mode in enumerate(Mode, 1)
        }
        tabs = QFrame()
        tabs.setProperty("role", "modes")
        self._tabs = QGridLayout(tabs)
        self._tabs.setSpacing(0)
        self._tabs.setContentsMargins(2, 2, 2, 2)
        self._place_tabs(4)
        for tab in self.modes.values():
            tab.setCheckable(True)
            (policy := tab.sizePolicy()).setRetainSizeWhenHidden(True)  # Or Play would move.
            tab.setSizePolicy(policy)
        bar.addWidget(tabs, alignment=Qt.AlignmentFlag.AlignVCenter)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._place_tabs(len(Mode) if self.width() >= ONE_ROW * self.factor else 4)

    def _place_tabs(self, across: int) -> None:
        if self.shown.differs("tabs", across):
            for i, tab in enumerate(self.modes.values()):
                tab.setProperty("stacked", across < len(Mode))
                tab.style().polish(tab)
                self._tabs.addWidget(tab, *divmod(i, across))

    def refresh(self) -> None:
        workspace = self.workspace
        project, settings = workspace.project, workspace.project.settings
        self.epoch.setText(_epoch_text(project.epoch))
        for mode, tab in self.modes.items():
            tab.setChecked(mode is workspace.mode)
        experiments = self.modes[Mode.EXPERIMENTS]
        experiments.setVisible(project.data.can_be_split or experiments.isChecked())
        if self.shown.differs("size", factor := self.factor, self.desk.outlook.is_presenting):
            for field in (self.batch, self.loss):
                (field.parentWidget() or field).setHidden(self.desk.outlook.is_presenting)
            self.project.setMaximumWidth(round(182 * factor))
            for each in (self.reset, self.play, self.step):
                each.setIconSize(QSize(22, 22) * factor)
        if self.shown.differs("state", workspace.player.state, workspace.player.speed):
            running = workspace.player.is_running
            self.play.setIcon(theme.icon("pause" if running else "play", theme.colors.card))
            self.reset.setIcon(theme.icon("reset", theme.colors.ink))
            self.step.setIcon(theme.icon("step", theme.colors.ink))
            self.speed.offer([(speed, speed.label) for speed in SPEEDS], workspace.player.speed)
            explain_entries(self.speed, [_about(speed) for speed in SPEEDS])
        if self.shown.differs("name", path := workspace.document.path, project.data, project.title):
            name = path.stem if path else title_of(project)
            self.project.show_title(name)
            self.window().setWindowTitle(f"{name} – nnviz")
        if self.shown.differs("settings", settings, project.architecture, project.data):
            self.rate.show_value(rate_text(settings.learning_rate))
            self.batch.show_value(str(settings.batch_size or "All"))
            self.optimizer.offer([(k, v.label) for k, v in OPTIMIZERS.items()], settings.optimizer)
            self.loss.offer([(name, LOSSES[name].label) for name in project.losses], settings.loss)
            explain_entries(self.optimizer, [CHOICES["optimizer"][name] for name in OPTIMIZERS])
            explain_entries(self.loss, [CHOICES["loss"][name] for name in project.losses])

    def _setter(self, name: str, read: Callable[[Any], Any] = str) -> Callable[[Any], object]:
        return lambda value: self.workspace.edit(
            f"Change the {name.replace('_', ' ')}",
            lambda project: edits.change_settings(project, **{name: read(value)}),
        )

    def _show_more(self) -> None:
        popup = MoreSettings(self.desk, self)
        popup.adjustSize()
        corner = self.more.mapToGlobal(self.more.rect().bottomRight())
        popup.move(corner.x() - popup.width() + 120, corner.y() + 8)
        popup.show()


def _about(speed: Speed) -> str:
    if speed.steps_per_second is None:
        return "As fast as your computer can train"
    return f"Up to {speed.steps_per_second:,g} updates a second"


def _epoch_text(epoch: float) -> str:
    if epoch >= 100_000:
        return f"{epoch // 1000:,.0f}k"
    # Early on, decimals let a single step show.
    decimals = 0 if epoch >= 100 or epoch % 1 == 0 else 3 if epoch < 1 else 2
    return f"{int(epoch * 10**decimals) / 10**decimals:,.{decimals}f}"


def _round(role: str, tip: str, action: QAction, size: int = 34) -> QToolButton:
    result = named(QToolButton(), tip, native(tip))
    result.setProperty("role", role)
    fix_size(result, size, size)
    result.clicked.connect(action.trigger)
    return result
