"""The stage that the user has stepped to: its formulas, and the way forward and back."""

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QSlider

from nnviz.errors import counted
from nnviz.explain.patches import has_maps
from nnviz.explain.steps.stages import quantities_of, stage_lines
from nnviz.explain.symbols.terms import words
from nnviz.explain.symbols.writing import DIGITS, MOST_SHOWN, written
from nnviz.gui.state.desk import Desk
from nnviz.gui.state.workspace import Mode
from nnviz.gui.widgets.card import Choice, button, named
from nnviz.gui.widgets.formula_view import Fitted
from nnviz.gui.widgets.magnification import fix_size
from nnviz.gui.widgets.panel import Panel, Place, Side

ROUNDINGS = [(None, f"{DIGITS} digits"), *((n, counted(n, "decimal")) for n in range(1, 7))]
MOST_PRESENTED = 5
"""How many rows and columns of a matrix a projector shows."""
PIXELS = "Click a pixel, here or on the canvas, to see how it is calculated."


class StepsPanel(Panel):
    name = "Step through"
    places = (Place(Mode.STEPS, Side.BELOW),)

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        stepper = desk.stepper
        tip = "Jump to any stage of the forward or the backward pass"
        self.slider = named(QSlider(Qt.Orientation.Horizontal), "Stage", tip)
        fix_size(self.slider, 130)
        self.slider.setPageStep(1)
        self.slider.valueChanged.connect(stepper.go_to)
        self.back = button("Back", stepper.back, "The stage before (←)", "small")
        self.play = button("Play", stepper.toggle_playing, "Go on by itself (Shift+Space)", "small")
        self.next = button("Next", stepper.forward, "The next stage (→)", "primary")
        self.apply = button("Apply", stepper.apply, "Make this update (Ctrl+Enter)", "primary")
        fix_size(self.play, 56)
        self.decimals = Choice(
            "How numbers are rounded, here and in exports", desk.outlook.set_decimals
        )
        self.header.addSpacing(10)
        self.header.add(self.decimals, self.slider, self.back, self.play, self.next, self.apply)
        self.formulas = Fitted(desk, 22, "This stage's formulas")
        self.body.addSpacing(4)
        self.page = self.formulas.area
        self.page.setObjectName("stage")
        self.body.addWidget(self.page, 1)

    def resizeEvent(self, event: QResizeEvent) -> None:
        """Beside a lesson, the stage's title needs the room. The Train menu still has Play."""
        for control, least in ((self.slider, 860), (self.decimals, 720), (self.play, 620)):
            control.setVisible(self.width() >= least * self.factor)

    def refresh(self) -> None:
        workspace, stepper = self.workspace, self.desk.stepper
        walk, stage, count = stepper.walk, stepper.stage, len(stepper.stages)
        self.title.setText(stage.title)
        self.remark.setText(f"{stepper.index + 1} of {count}")
        with QSignalBlocker(self.slider):
            self.slider.setMaximum(count - 1)
            self.slider.setValue(stepper.index)
        self.play.setText("Stop" if stepper.is_playing else "Play")
        self.next.setEnabled(stage.kind != "update")
        self.apply.setEnabled(stage.kind == "update")
        decimals = self.desk.outlook.decimals
        self.decimals.offer(ROUNDINGS, decimals)
        subject = (
            workspace.notation,
            workspace.focus,
            stepper.row,
            workspace.selected,
            stepper.position,
        )
        state, presents = workspace.player.state, self.desk.outlook.is_presenting
        if not self.shown.differs("all", walk, stage, state, presents, decimals, *subject):
            return
        if walk:
            with written(decimals, MOST_PRESENTED if presents else MOST_SHOWN):
                lines = stage_lines(stage, quantities_of(walk, *subject), explains=not presents)
            architecture = walk.project.architecture
            is_small = max(architecture.widths) < MOST_PRESENTED
            self.formulas.rows = 9 if is_small and not architecture.reads_sequences else 13
            has_pixels = stage.kind == "input" and has_maps(architecture, 0)
            self.formulas.show_lines(lines + [(words(PIXELS),)] * has_pixels)
        else:
            running = workspace.player.is_running
            note = (
                "Training is running. Press the space bar to pause it and step through."
                if running
                else "Working…"
            )
            self.formulas.show_lines([(words(note),)])
