"""The open project, the edits that are made to it, and what is selected in it."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from enum import Enum
from pathlib import Path
from time import monotonic
from typing import Any, NamedTuple

from PySide6.QtCore import QObject, Signal

from nnviz.document.experiments.results import Experiment
from nnviz.document.open_document import Document, stamp_of
from nnviz.document.project import Project
from nnviz.document.timeline import after_run
from nnviz.document.training import DivergedError
from nnviz.document.undo import Moment, UndoStack
from nnviz.engine.architecture import Architecture
from nnviz.engine.arrays import Matrix
from nnviz.engine.budget import is_large
from nnviz.engine.losses import LOSSES
from nnviz.errors import InputError
from nnviz.explain.focus import telling_weight
from nnviz.explain.formulas.notation import Notation
from nnviz.explain.parts import Part, Weight, exists
from nnviz.explain.probe import Probe, Reading
from nnviz.gui.state.jobs import Done, Jobs, T, Work
from nnviz.gui.state.player import Player
from nnviz.gui.state.queues import Queue, Request, Writes
from nnviz.gui.state.readings import Readings

_OPENING = object()


class Mode(Enum):
    TRAIN = "Train"
    RESULTS = "Results"
    WHY = "Why"
    SPACE = "Space"
    FORMULAS = "Formulas"
    STEPS = "Step through"
    LANDSCAPE = "Landscape"
    EXPERIMENTS = "Experiments"

    @classmethod
    def first_for(cls, project: Project) -> "Mode":
        return cls.STEPS if project.data.is_for_stepping else cls.TRAIN


class _Edit(NamedTuple):
    label: str
    gesture: object
    marked: bool


class Workspace(QObject):
    changed = Signal()
    edited = Signal()
    leaving = Signal()
    """Another document is about to take this one's place."""
    closing = Signal()
    photographed = Signal(object)
    noted = Signal(str)
    offered = Signal(str, list)
    """A note that stays, with the label and the deed of each of its buttons."""
    refused = Signal(str)
    warned = Signal(str)
    """Something wasn't written. That stays in sight until the user has seen it."""

    def __init__(
        self, parent: QObject, project: Project, path: Path | None, confirm: Callable[[str], bool]
    ) -> None:
        """`confirm` asks the user whether something may be replaced."""
        super().__init__(parent)
        self.document = Document(project, path, stamp_of(path))
        self.probe: Probe | None = Probe.first(project.data, project.judged_on)
        self.mode = Mode.first_for(project)
        self.hovered: Part | None = None
        self.selected: Part | None = None
        self.marks_selection = True
        self.undo_stack = UndoStack()
        self.jobs = Jobs(self)
        self.player = Player(self.jobs, project)
        self.loads = Queue(self.jobs)
        """What the user waits to see in this window, such as a file or a large network's edit."""
        self.writes = Writes(self.jobs)
        self._confirm, self._notation = confirm, Notation
        self._gesture: object = None
        self._training_since: float | None = None
        self._readings = Readings(self.jobs)
        self._readings.arrived.connect(self.changed)
        self.jobs.failed.connect(self._fail)
        self.player.changed.connect(self._count_training)
        self.player.changed.connect(self.changed)
        self.player.moving.connect(self._record)
        self.loads.changed.connect(self.changed)
        self.loads.failed.connect(self._fail_to_load)
        self.writes.failed.connect(self._fail_to_write)
        self.writes.cancelled.connect(self.noted)

    def close(self) -> None:
        self.mode = Mode.TRAIN
        self.closing.emit()
        self.jobs.close()
        self.player.pause()

    # What views read

    @property
    def project(self) -> Project:
        return self.player.project

    @property
    def notation(self) -> Notation:
        return self._notation(self.project.architecture, self.project.preprocessing.degree)

    @property
    def has_unsaved_work(self) -> bool:
        """Looking back at a saved run is no change: saving that would replace the run's end."""
        self._count_training()
        return all(map(self.document.is_worth_asking, (self.project, self.player.latest)))

    @property
    def waiting_edits(self) -> list[Request]:
        return [each for each in self.loads.requests if isinstance(each.topic, _Edit)]

    @property
    def lit(self) -> Part | None:
        return self.hovered or self.selected if self.marks_selection else None

    @property
    def marked_probe(self) -> Probe | None:
        """The followed point, for views that mark it among the others."""
        return self.probe if self.marks_selection else None

    @property
    def focus(self) -> Weight:
        """The weight that formulas work out. In a picture, by default one that has an effect."""
        return telling_weight(self.selected, self.project, self.reading)

    @property
    def reading(self) -> Reading | None:
        """None without a probe, and until a huge network's first pass has ended."""
        if self.probe is None:
            return None
        return self._readings.of(self.project, self.probe, self.player.is_running)

    def set_notation(self, kind: type[Notation]) -> None:
        self._notation = kind
        self.changed.emit()

    def set_mode(self, mode: Mode) -> None:
        self.mode, self.hovered = mode, None
        self.jobs.wait_for_paint()
        self.player.pause() if mode is Mode.STEPS else self.changed.emit()

    def note(self, text: str) -> None:
        """An empty note takes the last one back."""
        self.noted.emit(text)

    def offer(self, text: str, choices: dict[str, Callable[[], object]]) -> None:
        self.offered.emit(text, list(choices.items()))

    def refuse(self, reason: str) -> None:
        self.refused.emit(reason)

    def warn(self, reason: str) -> None:
        self.warned.emit(reason)

    # Pointing

    def hover(self, part: Part | None) -> None:
        if part != self.hovered:
            self.hovered = part
            self.changed.emit()

    def select(self, part: Part | None) -> None:
        """One that the network lacks, as after an edit that still waits its turn, is ignored."""
        if part is None or exists(part, self.project.architecture):
            self.selected = part
            self.changed.emit()

    @contextmanager
    def unmarked(self) -> Iterator[None]:
        """For a saved figure: views keep their subject, but mark nothing as selected."""
        self.marks_selection, self.hovered = False, None
        self.changed.emit()
        try:
            yield
        finally:
            self.marks_selection = True
            self.changed.emit()

    def follow(self, probe: Probe | None) -> None:
        self.probe = probe
        if probe and probe.origin == "drawing":
            # Measuring would slow the pen by a third. Keys are few, so training waits for them too.
            self.player.hold(0.3, in_training=0 if probe.text is None else 0.025)
        self.changed.emit()

    def follow_picture(self, x: Matrix, page: object = None) -> None:
        """The user's own, with the page that it is on if that has other digits too."""
        self.photographed.emit(page)
        self.follow(Probe(x.reshape(1, -1), "drawing"))

    # Editing

    def apply(
        self,
        label: str,
        edit: Callable[..., Project],
        *args: Any,
        gesture: object = None,
        marked: bool = True,
        outcome: Architecture | None = None,
    ) -> None:
        """Make `edit(project, *args)` one undo step. The caller shows an `InputError`.

        Edits in a row that name the same `gesture` share a step, and a mark on the loss curve.
        A large network is edited in the background, one edit after the other, and so is a small
        one whose `outcome` is known to be large.
        """
        how = _Edit(label, gesture, marked)

        def commit(both: tuple[Project, Project]) -> None:
            self._commit(how, *both)

        large = is_large(self.project.architecture) or (outcome and is_large(outcome))
        if not (large or self.waiting_edits):
            before, after = self.project, edit(self.project, *args)
            if self._question_about(before, after):  # A popup must get out of its way.
                self.loads.add(Request("", lambda job: (before, after), commit, how))
            else:
                commit((before, after))
            return
        if gesture is not None:  # Of a drag's steps that still wait, the last one is enough.
            self.loads.cancel([each for each in self.loads.requests[1:] if each.topic == how])

        def work(job: object) -> tuple[Project, Project]:
            return (before := self.project), edit(before, *args)

        self.loads.add(Request(label, work, commit, how))

    def edit(self, label: str, edit: Callable[..., Project], *args: Any, **how: Any) -> bool:
        """Apply an edit, or show why it is refused."""
        try:
            self.apply(label, edit, *args, **how)
        except InputError as error:
            self.refuse(str(error))
            return False
        return True

    def set_experiments(
        self, label: str, experiments: tuple[Experiment[Project], ...], gesture: object = None
    ) -> None:
        """They stand apart from the network, so they never wait behind its edits."""
        self.apply_at_once(label, replace(self.project, experiments=experiments), gesture)

    def apply_at_once(self, label: str, after: Project, gesture: object = None) -> None:
        """For a result that is ready, and that Cancel must not take away."""
        self._commit(_Edit(label, gesture, False), self.project, after)

    def _question_about(self, before: Project, after: Project) -> str:
        """A run that is rewound to its start has trained weights too."""
        if before is self.project and after.data is not before.data:
            before = self.player.latest
        return self.document.question_about(before, after)

    def _commit(self, how: _Edit, before: Project, after: Project) -> None:
        if after is before:
            return
        note = after.note or _change_of_loss(before, after)
        question = self._question_about(before, after)
        if question and not self._confirm(question):
            self.loads.cancel(self.waiting_edits)
            return
        if self.project.experiments is not before.experiments:  # Runs have finished meanwhile.
            before, after = (
                replace(each, experiments=self.project.experiments) for each in (before, after)
            )
        if self.project.taught is not before.taught:  # A drawing has been added meanwhile.
            before, after = (replace(each, taught=self.project.taught) for each in (before, after))
        if how.gesture is None or how.gesture is not self._gesture:
            self.undo_stack.record(how.label, Moment(before, self.document))
            if how.marked:
                # The curve has to reach the edit before it jumps.
                is_same = after.history is before.history
                history = self.player.history_of(before) if is_same else after.history
                after = replace(after, history=history.with_mark(after.epoch, how.label))
        after = after_run(before, after)
        self._gesture = how.gesture
        self.document.mark_edited()
        self.edited.emit()
        leaves_steps = before.data.is_for_stepping and not after.data.is_for_stepping
        if leaves_steps and self.mode is Mode.STEPS:
            self.mode = Mode.TRAIN
        self._show(after)
        if note:
            self.note(note)

    def open(self, label: str, project: Project, document: Document | None = None) -> None:
        """Without a document, it is one that can be had again, such as an example."""
        self._record(label)
        if project.data.is_for_stepping or self.mode is Mode.STEPS:
            self.mode = Mode.first_for(project)
        self.selected = None
        self._go_to(Moment(project, document or Document(project)))
        self.tell_of_import()

    def tell_of_import(self) -> None:
        if self.project.data.is_stand_in:
            self.note(" ".join(self.project.data.notes))

    def mark_saved(self, document: Document, project: Project, path: Path) -> None:
        document.mark_saved(project, path)
        self.changed.emit()

    def forget_undo(self) -> None:
        self.undo_stack = UndoStack()
        self.changed.emit()

    def rewind(self, epoch: float) -> None:
        if then := self.player.recall(epoch):
            self._go_to(Moment(then, self.document))

    def undo(self) -> None:
        if self.undo_stack.undo_label:
            self.note("")
            self._go_to(self.undo_stack.undo(Moment(self.project, self.document)))

    def redo(self) -> None:
        if self.undo_stack.redo_label:
            self._go_to(self.undo_stack.redo(Moment(self.project, self.document)))

    def _record(self, label: str) -> None:
        self.undo_stack.record(label, Moment(self.project, self.document))
        self._gesture = None

    def _go_to(self, moment: Moment) -> None:
        self.loads.cancel(self.waiting_edits)
        if moment.document is not self.document:
            self.leaving.emit()
            self._count_training()
        self.document, self._gesture = moment.document, None
        self._show(moment.project, pause=True)

    def _show(self, project: Project, pause: bool = False) -> None:
        old, new = self.project.data, project.data
        is_drawn = self.probe is not None and self.probe.origin == "drawing"
        stays = is_drawn and new.is_stand_in and new.input is old.input
        # The next drawing may be under way while the last one is learned.
        stays |= new.from_pen and new.input == old.input and (is_drawn or self.probe is None)
        if new is not old and not stays:
            index = self.probe.index if self.probe and old.is_typed and new.is_typed else 0
            index = len(new.train) - 1 if index and index >= len(new.train) else index
            self.probe = (
                Probe.of(new, "train", index) if index else Probe.first(new, project.judged_on)
            )
        if project.settings.hide_test and self.probe and self.probe.origin == "test":
            self.probe = Probe.first(new, project.judged_on)
        self.hovered, self.selected = (
            part if part and exists(part, project.architecture) else None
            for part in (self.hovered, self.selected)
        )
        self.player.show(project, pause)

    def _count_training(self) -> None:
        now = monotonic()
        self.document.add_training(now - (self._training_since or now))
        self._training_since = now if self.player.is_running else None

    # Waiting

    def wait_for(self, what: str, work: Work[T], done: Done[T]) -> None:
        """Work in the background, with a sign of progress and a way to cancel."""
        self.loads.add(Request(what, work, done))

    def load(self, what: str, work: Work[T], done: Done[T]) -> None:
        """Wait for a project or for data, in place of any that the user had asked for before."""
        self.loads.cancel(self.loads.about(_OPENING))
        self.loads.add(Request(what, work, done, _OPENING))

    def _fail(self, error: BaseException) -> None:
        if isinstance(error, InputError | DivergedError):
            self.refuse(str(error))
        else:  # Raised here, a SystemExit would end the program.
            sys.excepthook(type(error), error, error.__traceback__)

    def _fail_to_load(self, request: Request, error: BaseException) -> None:
        if isinstance(request.topic, _Edit):  # The later edits may build on it.
            self.loads.cancel(self.waiting_edits)
        self._fail(error)

    def _fail_to_write(self, request: Request, error: BaseException) -> None:
        reason = str(error) if isinstance(error, InputError) else ""
        is_named = request.path and request.path.name in reason
        self.warn(reason if is_named else f"{request.what or 'Saving'} failed. {reason}".strip())
        if not reason:
            self._fail(error)


def _change_of_loss(before: Project, after: Project) -> str:
    """What to say if an edit of the network has brought another loss with it."""
    old, new = (LOSSES[each.settings.loss] for each in (before, after))
    if (
        after.data.name != before.data.name
        or after.architecture == before.architecture
        or new is old
    ):
        return ""
    reason = "The output is a probability"
    if old.needs_probabilities:
        reason = f"{old.label} needs softmax or one sigmoid output"
    return f"{reason}, so the loss is now {new.label.lower()}."
