"""What these panels share: a figure that is worked out in the background, and its sentence."""

from collections.abc import Callable, Sequence
from time import perf_counter
from typing import NamedTuple, Protocol

from PySide6.QtGui import QResizeEvent

from nnviz.gui.panels.why.figure import Column, Figure, Tile
from nnviz.gui.state.desk import Desk
from nnviz.gui.widgets.card import give_lines, paragraph
from nnviz.gui.widgets.panel import Panel
from nnviz.runtime.job import Job

SLOW = 0.4
"""The seconds for which the last figure stays, before it gives way to "Computing…"."""


class Pulse(Protocol):
    """A `Breathe` that can also be told the share that is done."""

    def __call__(self, share: float = 0) -> None: ...


class Drawn(NamedTuple):
    tiles: Sequence[Tile] = ()
    columns: Sequence[Column] = ()
    sentence: str = ""
    ends: tuple[str, ...] = ()
    """What the two colors stand for."""


class FigurePanel(Panel):
    rest = 0.05

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self.figure, self.sentence = Figure(), paragraph(2)
        self.figure.chosen.connect(self.workspace.follow)
        self.drawn = self.derive(self._say, lambda text: self.figure.say(text.removesuffix(" 0%")))
        self.body.add((self.figure, 1), self.sentence)
        self.body.setContentsMargins(13, 7, 13, 6)

    def resizeEvent(self, event: QResizeEvent) -> None:
        give_lines(self.sentence, 2 if self.width() > 400 * self.factor else 3)

    def turn_to(self, *subject: object) -> None:
        """Another subject stops the work at once."""
        project = self.workspace.project
        if self.shown.differs("data", project.data):
            self.figure.say("Computing…")
        self.drawn.turn_to(project.data, project.architecture, subject)

    def work_out(self, draw: Callable[[Pulse], Drawn], state: object, rest: float) -> None:
        """Another state waits for the work to end, and then for `rest` seconds."""
        if not self.drawn.is_due(self.workspace.project.preprocessing, state, patient=True):
            return
        rest = rest if self.drawn.has_value else 0

        def work(job: Job) -> Drawn:
            job.rest(rest)
            slow = perf_counter() + SLOW
            return draw(
                lambda share=0: job.report(share) if perf_counter() > slow else job.breathe()
            )

        self.drawn.start(work, self._arrive)

    def ask_for(self, what: str) -> None:
        """There is nothing to work out until the user has done this."""
        if self.drawn.turn_to(what):
            self._say(what)

    def ask_for_a_point(self) -> None:
        is_drawn = self.workspace.project.data.input.is_handwriting
        self.ask_for("Draw a digit first." if is_drawn else "Choose a point first.")

    def show_drawn(self, drawn: Drawn) -> None:
        self.figure.show_parts(drawn.tiles, drawn.columns)
        self.sentence.setText(drawn.sentence)
        self.sentence.setToolTip(drawn.sentence)

    def _arrive(self, drawn: Drawn) -> None:
        self.show_drawn(drawn)
        self.refresh_if_visible()

    def _say(self, message: str) -> None:
        self.show_drawn(Drawn())
        self.figure.say(message)
        self.refresh_if_visible()
