"""The experiment that is being set up, the one that is running, and the one that is looked at."""

from dataclasses import replace

from PySide6.QtCore import QObject, QTimer, Signal

from nnviz.document.experiments.design import Design
from nnviz.document.experiments.results import Experiment, Run
from nnviz.document.experiments.sweep import Chosen, put_to_test
from nnviz.document.experiments.variables import variable, variables_of
from nnviz.document.project import Project
from nnviz.explain.analysis.summary import settings_text
from nnviz.gui.state.workspace import Workspace
from nnviz.runtime.experiment import Conducting
from nnviz.runtime.job import Job


class Lab(QObject):
    changed = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace = workspace
        self._design: tuple[str, Design] | None = None
        """What the user has set up, and the name of the data that it is for."""
        self._conducting: Conducting | None = None
        self._job: Job | None = None
        self._live: Experiment[Project] | None = None
        self._parts: list[Experiment[Project]] = []
        """The complete rows of the running experiment, each time that there were more of them."""
        self._chosen: Experiment[Project] | None = None
        self._tested: dict[Experiment[Project], Chosen | None] = {}
        self._gesture = object()
        self._visit: tuple[Run[Project], Project] | None = None
        """The run that was opened last, and the user's own project from before."""
        self._timer = QTimer(self, interval=100)
        self._timer.timeout.connect(self._poll)
        workspace.leaving.connect(self._forget)
        workspace.closing.connect(self._forget)

    @property
    def is_visiting(self) -> bool:
        """Whether the canvas has a run that was opened and hasn't been changed."""
        project = self._workspace.project
        if self._visit is None or not is_open(self._visit[0], project):
            return False
        return replace(project.settings, hide_test=False) == replace(
            self._visit[0].project.settings, hide_test=False
        )

    @property
    def subject(self) -> Project:
        """What an experiment varies. Merely looking at a run doesn't change that."""
        project = self._workspace.project
        if self._visit and self.is_visiting:
            return replace(self._visit[1], experiments=project.experiments)
        return project

    @property
    def design(self) -> Design:
        """Until it is changed, a first comparison that suits the project."""
        project = self.subject
        if self._design and self._design[0] == project.data.name:
            return self._design[1]
        names: list[str] = [
            name for name in ("learning_rate", "width") if name in variables_of(project)
        ]
        vary = {name: variable(name).usual(project).split() for name in names}
        return Design(vary, 3, None, project.defaults.epochs)

    @property
    def is_running(self) -> bool:
        return self._conducting is not None

    @property
    def experiment(self) -> Experiment[Project] | None:
        kept = self._workspace.project.experiments
        if self.is_running:
            return self._live
        return self._chosen if self._chosen in kept else kept[-1] if kept else None

    @property
    def tested(self) -> Chosen | None:
        """The best settings of the experiment, once their test figure has been asked for."""
        return self._tested.get(self.experiment) if self.experiment else None

    def set_design(self, design: Design) -> None:
        self._design = self.subject.data.name, design
        self.changed.emit()

    def choose(self, experiment: Experiment[Project]) -> None:
        self._chosen = experiment
        self.changed.emit()

    def run(self) -> None:
        workspace = self._workspace
        workspace.player.pause()
        workspace.note("")
        self._stop()
        self._conducting = Conducting(self.design, self.subject)
        self._job = workspace.jobs.start(self._conducting.work, lambda _: self._stop(), self._fail)
        self._timer.start()
        self.set_design(self.design)

    def cancel(self) -> None:
        """The rows that are complete are kept."""
        if not self._stop():
            self._workspace.note("The experiment was cancelled before it had any results.")

    def open(self, run: Run[Project]) -> None:
        """Put it on the canvas. Runs that are opened in a row are one step of undo."""
        workspace = self._workspace
        workspace.player.pause()
        if not self.is_visiting:
            self._gesture = object()
        self._visit = run, self.subject
        workspace.edit("Open a run", _opened, run, gesture=self._gesture, marked=False)
        what = ", ".join(filter(None, (settings_text(run.settings), f"seed {run.seed}")))
        workspace.note(f"This is the run with {what}. Ctrl+Z brings your network back.")

    def test_best(self) -> None:
        if (experiment := self.experiment) and experiment.best:

            def done(chosen: Chosen | None) -> None:
                self._tested[experiment] = chosen
                self.changed.emit()

            self._workspace.wait_for(
                "Testing", lambda job: put_to_test(experiment, job.breathe), done
            )

    def delete(self) -> None:
        others = (e for e in self._workspace.project.experiments if e is not self.experiment)
        self._workspace.set_experiments("Delete the experiment", tuple(others))

    def _poll(self) -> None:
        if self._conducting and self._conducting.latest is not self._live:
            self._live = self._conducting.latest
            self._keep_rows()
            self.changed.emit()

    def _keep_rows(self) -> None:
        """A row joins the project as soon as it is complete, and is then saved like any change."""
        rows, parts = self._live and self._live.cut_short(), self._parts
        if rows and not (parts and len(parts[-1].groups) == len(rows.groups)):
            others = [each for each in self._workspace.project.experiments if each not in parts]
            parts.append(rows)
            self._workspace.set_experiments("Experiment", (*others, rows), gesture=parts)

    def _stop(self) -> bool:
        """Returns whether any row was complete."""
        self._poll()
        has_rows = bool(self._parts)
        self._drop()
        self.changed.emit()
        return has_rows

    def _fail(self, error: BaseException) -> None:
        self._stop()
        self._workspace.jobs.fail(error)

    def _drop(self) -> None:
        if self._job:
            self._job.cancel()
        self._timer.stop()
        self._conducting = self._job = self._live = self._chosen = None
        self._parts = []

    def _forget(self) -> None:
        self._drop()
        self._design, self._visit, self._tested = None, None, {}


def is_open(run: Run[Project], project: Project) -> bool:
    return run.project.checkpoint is project.checkpoint


def _opened(project: Project, run: Run[Project]) -> Project:
    """Its test figures are hidden, or going through the runs would be choosing on them."""
    settings = replace(run.project.settings, hide_test=True)
    return replace(run.project, settings=settings, experiments=project.experiments)
