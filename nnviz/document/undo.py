"""Undo and redo. Projects never change, so a step back is just the earlier project."""

from typing import NamedTuple

from nnviz.document.open_document import Document
from nnviz.document.project import Project

BUDGET_BYTES = 128 * 2**20
MAX_STEPS = 500


class Moment(NamedTuple):
    project: Project
    document: Document


class UndoStack:
    """The oldest steps are forgotten once the weights that they hold pass a budget."""

    def __init__(self, budget: int = BUDGET_BYTES) -> None:
        self._budget = budget
        self._past: list[tuple[str, Moment]] = []
        self._future: list[tuple[str, Moment]] = []

    @property
    def undo_label(self) -> str | None:
        return self._past[-1][0] if self._past else None

    @property
    def redo_label(self) -> str | None:
        return self._future[-1][0] if self._future else None

    def record(self, label: str, before: Moment) -> None:
        self._future.clear()
        self._past.append((label, before))
        del self._past[:-MAX_STEPS]
        while len(self._past) > 1 and self._bytes() > self._budget:
            del self._past[0]

    def undo(self, now: Moment) -> Moment:
        label, before = self._past.pop()
        self._future.append((label, now))
        return before

    def redo(self, now: Moment) -> Moment:
        label, after = self._future.pop()
        self._past.append((label, now))
        return after

    def _bytes(self) -> int:
        """The waypoints of the latest step are the open project's too, so they don't count."""
        projects = [moment.project for _, moment in self._past]
        timelines = {id(each.history.waypoints): each.history.waypoints for each in projects}
        waypoints = set().union(*timelines.values()) - set(projects[-1].history.waypoints)
        saved = filter(None, (moment.document.saved for _, moment in self._past))
        checkpoints = {each.checkpoint for each in (*projects, *waypoints, *saved)}
        return sum(each.nbytes for each in checkpoints)
