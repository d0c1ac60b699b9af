"""Leads through a lesson or an assignment: sets each task up, and notices when it is done."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from nnviz.course import by_hand
from nnviz.course.assignment import Assignment
from nnviz.course.attempt import Attempt
from nnviz.course.deeds import DEEDS
from nnviz.course.hand_in import Answers
from nnviz.course.lessons import lessons
from nnviz.course.questions import right_answer
from nnviz.course.situation import Finding, Situation, design_of
from nnviz.course.tables import TABLES
from nnviz.document.blank import blank_project
from nnviz.document.project import Project
from nnviz.errors import InputError
from nnviz.explain.close_up import map_of
from nnviz.explain.formulas.notation import NOTATIONS
from nnviz.gui.state.autosave import Autosave
from nnviz.gui.state.coursework import Coursework, folder_of
from nnviz.gui.state.lab import Lab
from nnviz.gui.state.outlook import Outlook
from nnviz.gui.state.preferences import preferences, remembered_names
from nnviz.gui.state.results import Results
from nnviz.gui.state.stepper import Stepper
from nnviz.gui.state.workspace import Mode, Workspace
from nnviz.runtime.job import Job
from nnviz.runtime.run import SPEEDS


class Tutor(QObject):
    changed = Signal()

    def __init__(
        self,
        workspace: Workspace,
        lab: Lab,
        results: Results,
        stepper: Stepper,
        outlook: Outlook,
        autosave: Autosave,
        may_leave: Callable[[], bool],
    ) -> None:
        super().__init__(workspace)
        self._workspace, self._lab, self._autosave = workspace, lab, autosave
        self._results, self._may_leave = results, may_leave
        self._stepper, self._outlook = stepper, outlook
        self.is_open = False
        self.attempt: Attempt | None = None
        self.work: Coursework | None = None
        """For what was opened from a file. A built-in lesson starts afresh each time."""
        self._held: dict[Path, Coursework] = {}
        self._probe = workspace.probe
        for signal in (workspace.changed, autosave.gathering):
            signal.connect(self._keep)
        autosave.written.connect(self._release)
        workspace.leaving.connect(self._put_aside)
        workspace.closing.connect(self._close)

    @property
    def finished(self) -> list[str]:
        return remembered_names("finished lessons")

    @property
    def following(self) -> Assignment | None:
        pairs = dict(zip(lessons(), lessons()[1:], strict=False))
        return pairs.get(self.attempt.assignment) if self.attempt else None

    @property
    def obstacle(self) -> str:
        """Why the task's words don't fit the window. Empty if they do."""
        return self.attempt.obstacle(self._workspace.project) if self.attempt else ""

    @property
    def aside(self) -> str:
        """What the student should know just now, in place of the task's instruction."""
        attempt = self.attempt
        if attempt is None or attempt.task.points:
            return ""
        if attempt.is_met:
            return attempt.caveat(self._subject)
        return "" if self._workspace.player.is_running else attempt.pause_advice(self._subject)

    @property
    def is_on_paper(self) -> bool:
        """Whether a worksheet stands in place of all the views."""
        return bool(self.attempt and self.attempt.is_on_paper and not self.obstacle)

    def show_list(self) -> None:
        self._leave(is_open=True)

    def close(self) -> None:
        self._leave(is_open=False)

    def begin(self, lesson: Assignment, student: str = "") -> None:
        if lesson in lessons():
            self._set_up(lesson, 0, Answers(), None, asks=True)
            return
        folder = folder_of(lesson, student)
        try:
            work = self._held.get(folder) or Coursework(self._autosave, lesson, student)
        except InputError as error:
            self._workspace.refuse(str(error))
            return
        self._held[folder], answers = work, work.answers
        index = answers.task if 0 <= answers.task < len(lesson.tasks) else 0
        self._set_up(lesson, index, answers, work, asks=True)

    def go_to(self, index: int) -> None:
        assert self.attempt
        old, lesson = self.attempt, self.attempt.assignment
        if index == len(lesson.tasks):
            following = self.following
            self._set_up(following, 0, Answers(), None) if following else self.show_list()
            return
        goes_on = index > old.index and lesson.origin(index) == lesson.origin(old.index)
        if goes_on and not self.obstacle and not (self.work and self.work.has(lesson.tasks[index])):
            self._enter(Attempt(lesson, index, old.answers, old.given, self._subject, old.quotes))
            return
        project = self._workspace.project
        is_trained = old.is_met and project.epoch == old.start.settings.stop_epoch
        is_ready = is_trained and lesson.starts_as_trained_in(index, old.index)
        ready = project if is_ready and not self.obstacle else None
        self._set_up(lesson, index, old.answers, self.work, ready=ready)

    def start_over(self) -> None:
        assert self.attempt
        old = self.attempt
        self._set_up(old.assignment, old.index, old.answers, self.work, afresh=True)

    def answer(self, number: int, text: str) -> None:
        assert self.attempt
        self.attempt.answer(number, text)
        self._keep_answers()
        self.changed.emit()

    def note_hand_in(self) -> None:
        assert self.attempt
        self.attempt.answers.is_handed_in = True
        self._keep_answers()
        self.changed.emit()

    def reveal(self) -> None:
        """Open the network of a task by hand, to check one's work."""
        assert self.attempt
        self.attempt.answers.is_revealed = True
        self._keep_answers()
        self.start_over()

    def run_table(self) -> None:
        """Do what the button of the task's table says."""
        attempt, now = self.attempt, self._situation()
        if not (attempt and now):
            return
        table = TABLES[attempt.task.table]
        if table.edit:
            self._workspace.apply(table.button, table.edit)
        if not (run := table.measure):
            return

        def done(found: Finding) -> None:
            attempt.measured = found
            self.changed.emit()

        self._workspace.wait_for("Measuring", lambda job: run(now, job.breathe), done)

    def notice(self, deed: str) -> None:
        """Be told of something that a task may ask for, and that the workspace doesn't show."""
        if self.attempt and deed not in self.attempt.noticed:
            self.attempt.notice(deed)
            self._keep_answers()
            self.changed.emit()

    def look(self) -> Situation | None:
        """Check the task against the window. None while there is nothing to judge by."""
        attempt, workspace, now = self.attempt, self._workspace, self._situation()
        if attempt is None or now is None:
            return None
        if workspace.player.scored is workspace.project or workspace.player.is_running:
            noticed = attempt.noticed
            attempt.look(now)
            if attempt.noticed != noticed:
                self._keep_answers()
        if attempt.result is not None and attempt.task.key not in attempt.answers.finished:
            self._finish(attempt)
        return now

    def _finish(self, attempt: Attempt) -> None:
        lesson, finished = attempt.assignment, attempt.answers.finished
        finished.append(attempt.task.key)
        self._keep_answers()
        if lesson in lessons() and len(finished) == len(lesson.tasks):
            names = dict.fromkeys([*self.finished, lesson.file])
            preferences().setValue("finished lessons", list(names))

    @property
    def _subject(self) -> Project:
        """Looking at a run of an experiment is no straying from a fixed task."""
        is_fixed = self.attempt and self.attempt.is_fixed
        return self._lab.subject if is_fixed else self._workspace.project

    def _situation(self) -> Situation | None:
        attempt, workspace = self.attempt, self._workspace
        project = workspace.project
        if not (
            attempt and workspace.player.scores and workspace.probe and attempt.is_about(project)
        ):
            return None
        return Situation(
            attempt.task,
            self._subject,
            attempt.start,
            workspace.player.scores.of,
            workspace.probe,
            held_out=project.judged_on if project.settings.hide_test else "test",
            has_new_probe=workspace.probe is not self._probe,
            selected=workspace.selected,
            separate=workspace.notation.separate,
            view=workspace.mode.name.lower(),
            stage=self._stepper.stage,
            heads_off=self._outlook.heads_off,
            threshold=self._results.threshold,
            sweep=None if self._lab.is_running else self._lab.experiment,
            chosen=self._lab.tested,
            measured=attempt.measured,
            noticed=attempt.noticed,
        )

    def _set_up(
        self,
        lesson: Assignment,
        index: int,
        answers: Answers,
        work: Coursework | None,
        asks: bool = False,
        afresh: bool = False,
        ready: Project | None = None,
    ) -> None:
        """`ready` is the task's start, if the student has just trained it."""
        quotes = self.attempt.quotes if self.attempt and self.attempt.answers is answers else {}
        workspace, task = self._workspace, lesson.tasks[index]

        def read(job: Job) -> tuple[Project | None, Project | None]:
            start = ready or lesson.start(index, job.breathe)
            given = lesson.own_start(index, start, answers.student, answers.version)
            for number, question in enumerate(task.question):
                with lesson.placing("task", index, "question", number, "answer"):
                    right_answer(question, given)
            with lesson.placing("task", index):
                by_hand.check(task, given)
            if by_hand.is_on_paper(task, answers):
                return given, blank_project()
            return given, (work.project(task) if work and not afresh else None) or given

        def show(both: tuple[Project | None, Project | None]) -> None:
            given, project = both
            document = workspace.document
            # Between steps, what a lesson asked for is no work to save, and undo still has it.
            is_exercise = self.attempt and self.attempt.is_about(workspace.project)
            is_exercise = is_exercise and document.path is None and not asks
            if not (project is None or is_exercise or self._may_leave()):
                return
            self._keep()
            if afresh:
                self._put_aside()
            if project and is_exercise and not document.has_trained_long:
                document.discard(workspace.player.latest)
            self.attempt, self.work = None, work
            if project:
                workspace.open(lesson.title, project)
            if work and not afresh:  # Undo would put one task's work in another's place.
                workspace.forget_undo()
            self._enter(Attempt(lesson, index, answers, given, workspace.project, quotes))

        workspace.load("Loading the lesson", read, show)

    def _enter(self, attempt: Attempt) -> None:
        workspace, task = self._workspace, attempt.task
        workspace.player.pause()
        workspace.note("")
        # A step may go on with the filter that the last one looked at.
        workspace.select(map_of(workspace.selected, workspace.project.architecture))
        self.is_open, self.attempt, self._probe = True, attempt, workspace.probe
        attempt.answers.task = attempt.index
        self._keep_answers()
        if design := design_of(task):
            self._lab.set_design(design)
        workspace.player.set_speed(
            next(each for each in SPEEDS if each.label.lower() == task.speed)
        )
        workspace.set_notation(NOTATIONS[task.notation])
        workspace.set_mode(Mode[task.view.upper()])
        self._take_back(attempt)

    def _take_back(self, attempt: Attempt) -> None:
        """A student who went further than the last step asked still gets to do this one."""
        self._outlook.restore_heads()
        deeds = [DEEDS[each.wanted[0]] for each in attempt.conditions if each.name == "did"]
        for index, stage in enumerate(self._stepper.stages[: self._stepper.index + 1]):
            if any(deed.ends_at(stage) for deed in deeds):
                self._stepper.go_to(index - 1)
                break

    def _leave(self, is_open: bool) -> None:
        self._keep()
        self.is_open, self.attempt, self.work = is_open, None, None
        self._release()
        self.changed.emit()

    @property
    def _holds_work(self) -> bool:
        attempt = self.attempt
        return bool(
            attempt and not attempt.is_on_paper and attempt.is_about(self._workspace.project)
        )

    def _keep(self) -> None:
        project = self._workspace.project
        if self.work and self.attempt and self._holds_work:
            self.work.keep(self.attempt.task, project)
            self._workspace.document.mark_kept(project)

    def _put_aside(self) -> None:
        """The next project may take its place as the work on this task."""
        project, attempt = self._workspace.project, self.attempt
        if self.work and attempt and self._holds_work and project is not attempt.given:
            self._autosave.put_aside(project)

    def _keep_answers(self) -> None:
        if self.work:
            self.work.keep_answers()

    def _release(self) -> None:
        """Let other windows have the assignments that this one is done with."""
        for folder, work in list(self._held.items()):
            if work is not self.work and work.is_written and not self._workspace.loads.requests:
                self._held.pop(folder).release()

    def _close(self) -> None:
        self.work = None
        while self._held:
            self._held.popitem()[1].release()
