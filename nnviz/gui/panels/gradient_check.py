"""Backpropagation's gradient beside a finite difference, for the selected weight."""

from dataclasses import replace

from nnviz.engine.gradient_check import EPSILON, FiniteDifference
from nnviz.explain.formulas.objective import objective
from nnviz.explain.symbols.names import derivative_by
from nnviz.explain.symbols.terms import formula, number, symbol, words
from nnviz.gui.state.desk import Desk
from nnviz.gui.state.workspace import Mode
from nnviz.gui.widgets.card import label
from nnviz.gui.widgets.formula_view import FormulaView
from nnviz.gui.widgets.layouts import row
from nnviz.gui.widgets.magnification import fix_size
from nnviz.gui.widgets.panel import Panel, Place, Side
from nnviz.runtime.job import Job
from nnviz.runtime.run import hold_back

DIGITS = 7


class GradientCheckPanel(Panel):
    name = "Gradient check"
    places = (Place(Mode.STEPS, Side.RIGHT, 0, presented=False),)

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self._check = self.derive()
        self.exact, self.estimate = (label("", "figure", shrinks=True) for _ in range(2))
        names = ("Backpropagation", "Finite difference")
        self.body.addLayout(row(*(label(name, "remark", shrinks=True) for name in names)))
        self.working = FormulaView(desk)
        fix_size(self.working, height=76)
        self.body.add(row(self.exact, self.estimate), (self.working, 1))

    def refresh(self) -> None:
        workspace, walk = self.workspace, self.desk.stepper.walk
        weight = workspace.focus
        self.remark.setText(
            f"Click any {'weight' if workspace.project.data.input.is_text else 'edge'}"
        )
        self.readout.say(
            derivative_by(workspace.notation.weight(weight), objective(workspace.project))
        )
        if not self._check.turn_to(walk, weight):
            return
        self.estimate.setText("…" if walk else "")
        if walk is None:
            self.exact.setText("")
            self.working.show_lines([])
            return
        exact = float(walk.gradients[weight.layer - 1][weight.cell])
        self.exact.setText(number(exact, digits=DIGITS).source)

        def estimate(job: Job) -> FiniteDifference:
            hold_back(walk.project, len(walk.x) + 50, job)  # Or each click would leave one running.
            return walk.estimate(weight)

        self._check.start(estimate, lambda found: self._compare(exact, found))

    def _compare(self, exact: float, found: FiniteDifference) -> None:
        self.estimate.setText(number(found.slope, digits=DIGITS).source)
        epsilon = symbol(r"\varepsilon", f"The small step up and down: {EPSILON:.5f}.")
        name = "loss plus penalty" if self.workspace.project.settings.penalty else "loss"
        above, below = (
            replace(number(loss, digits=10), about=f"The {name} with this weight {way} by ε.")
            for loss, way in zip(found, ("raised", "lowered"), strict=True)
        )
        difference = abs(exact - found.slope)
        verdict = f"They differ by {number(difference, digits=2).source}"
        if 1e-3 * abs(exact) < difference <= 1e-8:
            verdict += ". That is rounding error: both are almost 0"
        elif not difference <= 1e-6 + 1e-4 * abs(exact):
            verdict += ". A corner (as in ReLU) is within ε, or the loss is huge"
        if self.workspace.focus.layer <= self.workspace.project.settings.frozen:
            verdict += ". This weight is frozen, so it is not updated"
        sides = formula("(", above, " − ", below, ") / 2", epsilon)
        self.working.show_lines([sides, (words(f"{verdict}."),)])
