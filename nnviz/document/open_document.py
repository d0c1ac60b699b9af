"""One opened project through all its changes: which file it has, and whether it is saved."""

from pathlib import Path
from uuid import uuid4

from nnviz.data.builtin.catalog import DATA_SETS
from nnviz.document.project import Project
from nnviz.document.starting_weights import is_as_drawn
from nnviz.document.taught import NOTHING
from nnviz.errors import listing

LONG_TRAINING = 180
"""Seconds. Less is play, which nobody is asked to save."""
TRAINED_WEIGHTS = "the trained weights"
Stamp = tuple[int, int] | None


def stamp_of(path: Path | None) -> Stamp:
    """It changes whenever the file is written."""
    try:
        status = path.stat() if path else None
    except OSError:
        return None
    return status and (status.st_mtime_ns, status.st_size)


def title_of(project: Project) -> str:
    """What it is called while it has no file."""
    entry, data = DATA_SETS.get(project.data.name), project.data
    usual = entry.title if entry else "Your numbers" if data.is_typed else data.name
    return project.title or usual


class Document:
    """It is equal to itself alone. Undo brings it back whole, with its file."""

    def __init__(
        self, saved: Project | None, path: Path | None = None, stamp: Stamp = None
    ) -> None:
        """`saved` is None for work that is in no file, and is no example either."""
        self.id = uuid4().hex[:8]
        self.saved, self.path, self._stamp = saved, path, stamp
        self._is_edited, self._training_seconds = saved is None, 0.0
        self._kept: Project | None = None
        self._discarded: Project | None = None

    @property
    def has_changed_on_disk(self) -> bool:
        return stamp_of(self.path) not in (None, self._stamp)

    def mark_saved(self, project: Project, path: Path) -> None:
        self.saved, self.path, self._stamp = project, path, stamp_of(path)

    def mark_edited(self) -> None:
        self._is_edited = True

    def add_training(self, seconds: float) -> None:
        self._training_seconds += seconds

    def mark_kept(self, project: Project) -> None:
        """It is kept as a student's work on a task."""
        self._kept = project

    def discard(self, project: Project) -> None:
        self._discarded = project

    @property
    def has_trained_long(self) -> bool:
        return self._training_seconds >= LONG_TRAINING

    def is_only_copy(self, project: Project) -> bool:
        return project is not self.saved and project is not self._kept

    def is_worth_keeping(self, project: Project) -> bool:
        return self.is_only_copy(project) and project is not self._discarded

    def is_worth_asking(self, project: Project) -> bool:
        """Whether to offer saving it, before another takes its place."""
        if self.path:
            return project is not self.saved
        return self.is_only_copy(project) and (self._is_edited or self.has_trained_long)

    def is_trained(self, project: Project) -> bool:
        """Here, or before it was opened: an imported network has made no updates of its own."""
        if project.checkpoint.step:
            return True
        if project.checkpoint.borrowed and not is_as_drawn(project.checkpoint, project.settings):
            return True
        if self.saved is None or project.data.is_for_stepping:
            return False
        return not any(is_as_drawn(p.checkpoint, p.settings) for p in (self.saved, project))

    def question_about(self, before: Project, after: Project) -> str:
        """What to ask before a change throws work away. Empty if it doesn't."""
        old, lost = before.data, []
        if after.data is old and after.preprocessing is before.preprocessing:
            # Trying seed after seed is an exercise, so a short run is left to Undo.
            starts = {(p.settings.seed, p.settings.initialization) for p in (before, after)}
            if len(starts) > 1 and self.has_trained_long and self.is_trained(before):
                return f"A new initialization restarts training. Replace {TRAINED_WEIGHTS}?"
            return ""
        if after.data.name != old.name and old.name == "painted":
            lost.append("the points that you painted")
        if after.data.name != old.name and old.is_typed and self.is_worth_asking(before):
            lost.append("the points that you typed")
        if before.taught.drawings and after.taught is NOTHING:
            lost.append("the drawings that you taught it")
        if is_as_drawn(after.checkpoint, after.settings) and self.is_trained(before):
            lost.append(TRAINED_WEIGHTS)
        return question_before_losing(*lost) if lost else ""


def question_before_losing(*things: str) -> str:
    return f"Changing the data restarts training. Replace {listing(things, 'and')}?"
