"""What the panels of the Results tab share: the points, their score and the threshold."""

from PySide6.QtCore import QObject, Signal

from nnviz.data.dataset import NAMES, Origin
from nnviz.document.evaluation import Score
from nnviz.explain.numbers import number_text
from nnviz.explain.probe import Probe
from nnviz.gui.state.shown import Shown
from nnviz.gui.state.workspace import Mode, Workspace

USUAL_THRESHOLD = 0.5
Cell = tuple[int, int]
"""Of the confusion matrix: the true class, and the class that was answered."""


class Results(QObject):
    changed = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace, self._shown = workspace, Shown()
        self._origin: Origin | None = None
        self._threshold = USUAL_THRESHOLD
        self._moved: Score | None = None
        self.cell: Cell | None = None
        """The one that was clicked. Its points are listed in place of all the mistakes."""
        self._follow()
        workspace.changed.connect(self._follow)
        workspace.leaving.connect(lambda: self._shown.differs("data"))

    @property
    def origins(self) -> list[Origin]:
        """The splits that can be judged, the most suitable first."""
        project = self._workspace.project
        best_first: tuple[Origin, ...] = (project.checked_on, "test", "train")
        return [each for each in dict.fromkeys(best_first) if each in project.shown_splits]

    @property
    def origin(self) -> Origin:
        """The split that is judged."""
        origins = self.origins
        return self._origin if self._origin in origins else origins[0]

    @property
    def threshold(self) -> float:
        """Of two classes, the second is the answer above it. Other tabs keep to the usual one."""
        return self._threshold if self._workspace.mode is Mode.RESULTS else USUAL_THRESHOLD

    @property
    def measured(self) -> Score | None:
        """The newest measurement of the judged points, at the usual threshold."""
        scores = self._workspace.player.scores
        return scores.of(self.origin) if scores else None

    @property
    def score(self) -> Score | None:
        """The same, with an `accuracy` and `predicted` classes that follow the threshold."""
        measured, threshold = self.measured, self.threshold
        if not measured or threshold == USUAL_THRESHOLD:
            return measured
        if self._shown.differs("score", self.subject):
            self._moved = measured.at_threshold(threshold)
        return self._moved

    @property
    def subject(self) -> tuple[object, ...]:
        """Differs whenever `score` does. Scores are equal if only their figures are."""
        return self._workspace.project.data, self.origin, self.measured, self.threshold

    @property
    def threshold_text(self) -> str:
        """Empty unless it has been moved."""
        is_moved = self.threshold != USUAL_THRESHOLD
        return f"at threshold {number_text(self.threshold, 4)}" if is_moved else ""

    @property
    def points_text(self) -> str:
        """Such as "2,000 of 10,000 test pictures"."""
        data, score = self._workspace.project.data, self.score
        count = len(data.splits[self.origin])
        some = f"{score.points:,} of " if score and score.points < count else ""
        kind = "" if data.is_typed else f"{NAMES[self.origin]} "
        return f"{some}{count:,} {kind}{data.noun}{'' if count == 1 else 's'}"

    def judge(self, origin: Origin) -> None:
        self._origin = origin
        self.changed.emit()

    def set_threshold(self, threshold: float) -> None:
        self._threshold = threshold
        self.changed.emit()

    def choose_cell(self, cell: Cell | None) -> None:
        """One of its points is then followed through the network."""
        self.cell, score = cell, self.score
        if cell and score:
            rows = score.rows[(score.actual == cell[0]) & (score.predicted == cell[1])]
            if len(rows):
                self._workspace.follow(Probe.of(score.data, self.origin, int(rows[0])))
        self.changed.emit()

    def _follow(self) -> None:
        if self._shown.differs("data", self._workspace.project.data):
            self._origin, self._threshold, self.cell = None, USUAL_THRESHOLD, None
            self._moved = None
            self._shown.differs("score")
