"""The points that the network gets wrong. A click follows one through the network."""

from functools import partial

from nnviz.data.inputs import Text
from nnviz.explain.analysis.listings import Listing
from nnviz.explain.analysis.mistakes import Mistakes
from nnviz.explain.analysis.text_mistakes import TextMistakes
from nnviz.gui.panels.results.mistakes_list import MistakesList, whole_width
from nnviz.gui.state.desk import Desk
from nnviz.gui.state.workspace import Mode
from nnviz.gui.widgets.card import button, paragraph
from nnviz.gui.widgets.panel import Panel, Place, Side


class MistakesPanel(Panel):
    name = "Mistakes"
    places = (Place(Mode.RESULTS, Side.RIGHT, 11),)
    rest = 0.25  # A list that changed with every frame could be neither read nor clicked.

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self.list, self.summary = MistakesList(), paragraph(2)
        self.list.chosen.connect(self.workspace.follow)
        tip = "List the mistakes of every cell of the confusion matrix"
        self.all = button("Show all", partial(desk.results.choose_cell, None), tip, "link")
        self.header.addWidget(self.all)
        self.body.add(self.summary, (self.list, 1))

    def refresh(self) -> None:
        results, probe = self.desk.results, self.workspace.marked_probe
        scores, origin, cell = self.workspace.player.scores, results.origin, results.cell
        if self.shown.differs("subject", self.workspace.project.data, origin, cell):
            self.list.scrollToTop()
        # Scores with equal figures count as equal, whichever points they get wrong.
        subject = origin, cell, results.threshold, self.workspace.marks_selection
        if self.shown.differs("mistakes", scores, id(scores), subject):
            score = results.score
            kind = TextMistakes if score and score.data.input.is_text else Mistakes
            mistakes = kind.of(score, origin, cell) if score else None
            self.list.show_mistakes(mistakes)
            self.summary.setText(self._summary(mistakes))
            self.all.setVisible(cell is not None)
        self.list.mark(probe.index if probe and probe.origin == origin else None)

    def whole_width(self) -> float:
        return whole_width(self.list.mistakes) if self.list.mistakes else 0

    def listing(self) -> Listing | None:
        return None if self.list.mistakes is None else self.list.mistakes.listing()

    def _summary(self, mistakes: Mistakes | None) -> str:
        results, data = self.desk.results, self.workspace.project.data
        if mistakes is None:
            return "No data yet" if data.is_stand_in else "Measuring…"
        click = " Click one to follow it." if mistakes and self.workspace.marks_selection else ""
        if isinstance(data.input, Text):
            if not data.input.has_answers:
                return f"{results.points_text}, the most surprising first.{click}"
            if mistakes:
                return f"{len(mistakes):,} wrong in {results.points_text}, the worst first.{click}"
        elif not data.classes:
            return f"{results.points_text}, the largest error first.{click}"
        if results.cell:
            right, given = (data.classes[each] for each in results.cell)
            return f"True {right}, predicted {given}: {len(mistakes):,}.{click}"
        if not mistakes:
            return f"No mistakes in {results.points_text}."
        return f"{len(mistakes):,} wrong in {results.points_text}, the most confident first.{click}"
