"""A card that says where in the window it stands."""

from collections.abc import Callable
from enum import Enum, auto
from typing import ClassVar, NamedTuple

from PySide6.QtCore import Signal
from PySide6.QtGui import QHideEvent

from nnviz.data.dataset import Dataset
from nnviz.document.project import Project
from nnviz.engine.budget import is_huge
from nnviz.explain.analysis.charts import Chart
from nnviz.explain.analysis.listings import Listing
from nnviz.explain.formulas.notation import Notation
from nnviz.gui.state.derived import Derived
from nnviz.gui.state.desk import Desk
from nnviz.gui.state.jobs import Done
from nnviz.gui.state.workspace import Mode
from nnviz.gui.widgets import theme
from nnviz.gui.widgets.card import Card, KeptChoice
from nnviz.gui.widgets.chart_plot import ChartPlot

Charter = Callable[[Project, Notation], Chart]


class Side(Enum):
    LEFT = auto()
    MIDDLE = auto()
    BELOW = auto()
    RIGHT = auto()


class Place(NamedTuple):
    tab: Mode
    side: Side
    stretch: int = 1
    room: int = 0
    """The width that the canvas must have for the panel to be shown."""
    presented: bool = True
    """Whether it stays on a projector."""
    fills: bool = False
    """Whether it needs the whole row below the canvas, and so takes turns with the others there."""
    suits: Callable[[Dataset], bool] = lambda data: True
    """Whether it is the place for this data."""


OUTPUT_PLACES = (
    Place(Mode.TRAIN, Side.RIGHT, 11),
    Place(Mode.FORMULAS, Side.BELOW, 2, room=600, presented=False),
    Place(Mode.SPACE, Side.BELOW),
    Place(Mode.WHY, Side.RIGHT, 11),
)
"""The panels that show what the network answers take turns in these, also while enlarged."""


class Panel(Card):
    name: ClassVar[str]
    """Its title at the start, and what a screen reader calls it."""
    places: ClassVar[tuple[Place, ...]]
    wants_saved = Signal(str, str, object)
    """A title, a suffix and the contents of a file of its own."""

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk, self.name)
        self._derived: list[Derived] = []

    def add_choice(self, name: str, value: object) -> KeptChoice:
        """A drop-down list in its header, of what it can show."""
        self.header.addWidget(choice := KeptChoice(name, value, self.refresh))
        return choice

    def derive(self, refused: Done[str] | None = None, waiting: Done[str] | None = None) -> Derived:
        """A value of its own, which isn't worked out while it is hidden."""
        progressed = (lambda share: waiting(f"Computing… {share:.0%}")) if waiting else None
        derived = Derived(self, self.workspace.jobs, refused, progressed, lambda: theme.colors)
        self._derived.append(derived)
        return derived

    def chart_when_ready(self, plot: ChartPlot) -> Callable[[Charter], None]:
        """A way to plot what a function makes of the project: for a huge network, as a job."""
        derived, workspace = self.derive(), self.workspace

        def draw(charter: Charter) -> None:
            project, notation = workspace.project, workspace.notation
            if derived.turn_to(charter, notation) and is_huge(project.architecture):
                plot.show_chart(Chart("Computing…", "", ()))
            if not derived.is_due(project, patient=True):
                return
            if is_huge(project.architecture):
                derived.start(lambda job: charter(project, notation), plot.show_chart)
            else:
                plot.show_chart(charter(project, notation))

        return draw

    def hideEvent(self, event: QHideEvent) -> None:
        super().hideEvent(event)
        for derived in self._derived:
            derived.forget()

    @staticmethod
    def is_wanted(desk: Desk) -> bool:
        """Whether it has something to show of this project."""
        return True

    def whole_width(self) -> float:
        """What a list or a table in it needs, for a figure to shorten no name."""
        return 0

    def listing(self) -> Listing | None:
        """The numbers behind what it shows, if it is a plot."""
        return None
