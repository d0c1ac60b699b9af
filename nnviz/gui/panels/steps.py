"""The stage that the user has stepped to: its formulas, and the way forward and back."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSlider

from nnviz.explain.formulas.terms import words
from nnviz.explain.steps.stages import stage_lines, stage_title
from nnviz.gui.state.stepper import Stepper
from nnviz.gui.state.workspace import RunState, Workspace
from nnviz.gui.widgets.card import Card, button, scrolling
from nnviz.gui.widgets.formula_view import FormulaView
from nnviz.gui.widgets.magnification import fix_size


class StepsPanel(Card):
    def __init__(self, workspace: Workspace, stepper: Stepper) -> None:
        super().__init__(workspace, "Step through")
        self._stepper = stepper
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setAccessibleName("Stage")
        self.slider.setToolTip("Jump to any stage of the forward or the backward pass")
        fix_size(self.slider, 130)
        self.slider.setPageStep(1)
        self.slider.valueChanged.connect(stepper.go_to)
        self.back = button("Back", stepper.back, "The stage before (Alt+Left)", "small")
        self.play = button("Play", stepper.toggle_playing, "Go on by itself (Shift+Space)", "small")
        self.next = button("Next", stepper.forward, "The next stage (Alt+Right)", "primary")
        fix_size(self.play, 56)
        fix_size(self.next, 62)
        for control in (self.slider, self.back, self.play, self.next):
            self.header.addWidget(control)
        self.formulas = FormulaView(workspace, 18)
        self.body.addSpacing(4)
        self.page = scrolling(self.formulas, "This stage's formulas")
        self.body.addWidget(self.page, 1)

    def refresh(self) -> None:
        workspace, stepper = self.workspace, self._stepper
        walk, stage, count = stepper.walk, stepper.stage, len(stepper.stages)
        self.title.setText(stage_title(stage))
        self.remark.setText(f"{stepper.index + 1} of {count}")
        self.slider.blockSignals(True)
        self.slider.setMaximum(count - 1)
        self.slider.setValue(stepper.index)
        self.slider.blockSignals(False)
        self.play.setText("Stop" if stepper.is_playing else "Play")
        self.next.setText("Apply" if stage.kind == "update" else "Next")
        subject = workspace.notation, workspace.focus, stepper.row
        if not self.shown.differs("all", walk, stage, workspace.state, *subject):
            return
        if walk:
            self.formulas.show_lines(stage_lines(stage, walk, *subject))
        else:
            running = workspace.state is RunState.RUNNING
            note = "Training is running. Press Space to pause it here." if running else "Working…"
            self.formulas.show_lines([(words(note),)])
