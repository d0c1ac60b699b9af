"""Bringing the user's data into the window, and taking data out of it."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from nnviz.data import contents
from nnviz.data.builtin.downloads import DOWNLOADS
from nnviz.data.contents import is_plain_file, opened
from nnviz.data.dataset import DataOptions, Dataset
from nnviz.data.groups import kept_together
from nnviz.data.sources import (
    data_in,
    load_data,
    read_from,
    text_kind,
    with_other_tables,
    with_test_data,
)
from nnviz.data.tables.writing import dataset_csv
from nnviz.document import edits
from nnviz.document.examples import open_example
from nnviz.document.open_document import TRAINED_WEIGHTS, Document, question_before_losing
from nnviz.document.other_data import adopting
from nnviz.document.painting import fresh_canvas
from nnviz.document.project import Project
from nnviz.document.resnet import RESNET
from nnviz.document.scoring import ScoreOnData, score_on
from nnviz.document.transfer import transfer
from nnviz.errors import InputError, counted
from nnviz.explain.numbers import loss_text, quality_text
from nnviz.gui.dialogs.data_chooser import asking
from nnviz.gui.dialogs.new_cases import NewCases
from nnviz.gui.dialogs.table_preview import TablePreview
from nnviz.gui.dialogs.text_preview import TextPreview
from nnviz.gui.files.picture_input import PictureInput
from nnviz.gui.files.projects import Files
from nnviz.gui.state.jobs import Done, T, Work
from nnviz.gui.state.workspace import Mode, Workspace
from nnviz.gui.widgets.choosers import TABLES, ask_folder, ask_open_path, ask_save_path
from nnviz.gui.widgets.questions import Role, ask, may_replace
from nnviz.runtime.job import Job

_ON_PHOTOS = (
    "Press Play to train this small convolutional network. Or start from the trained ResNet-18, "
    f"which needs far fewer photos ({RESNET.megabytes} MB, downloaded only once)."
)


class OwnData:
    def __init__(self, window: QWidget, workspace: Workspace, files: Files) -> None:
        self._window, self._workspace, self._files = window, workspace, files

    def ask_table(self) -> None:
        if path := ask_open_path(
            self._window, "Open a data file: a table, a text, arrays or a zip", TABLES
        ):
            self.open(path)

    def ask_folder(self) -> None:
        title = "Open a folder with one subfolder of pictures for each class"
        if path := ask_folder(self._window, title):
            self.open(path)

    def open(self, path: Path) -> None:
        window, workspace, what = self._window, self._workspace, f"Reading {path.name}"

        def read(job: Job) -> Dataset | str:
            with opened(path, job.report) as (found, progress):
                if found.is_table:
                    return text_kind(found)
                return kept_together(read_from(data_in(found, DataOptions(), True, progress), path))

        def complete(data: Dataset, job: Job) -> Dataset:
            if not is_plain_file(path):
                with opened(path, job.report) as (found, progress):
                    data = with_other_tables(data, path, found, progress=progress)
            return kept_together(data)

        def use_table(data: Dataset) -> None:
            workspace.load(what, partial(complete, data), self._use)

        def use(found: Dataset | str) -> None:
            if isinstance(found, Dataset):
                self._use(found)
            elif found == "table":
                TablePreview(window, workspace, path, use_table, use)
            else:
                TextPreview(window, workspace, path, found, self._use, use)

        if path.suffix.lower() in contents.TABLES and is_plain_file(path):
            use("table")
        else:
            workspace.load(what, *asking(window, read, use, self.open))

    def ask_test_data(self) -> None:
        if path := ask_open_path(self._window, "Open a test set", TABLES):
            self.test_on(path)

    def ask_test_folder(self) -> None:
        if path := ask_folder(self._window, "Open a folder of test pictures"):
            self.test_on(path)

    def test_on(self, path: Path) -> None:
        """A trained network is scored on them first, and stays unless the user says otherwise."""
        workspace, project = self._workspace, self._workspace.project
        old = project.data

        def wait_for(work: Work[T], done: Done[T]) -> None:
            workspace.wait_for(
                f"Reading {path.name}", *asking(self._window, work, done, self.test_on)
            )

        def tell(score: ScoreOnData) -> None:
            figures = f"{quality_text(score, old)}, loss {loss_text(score.loss)}"
            said = f"On the {counted(score.points, 'point')} of {path.name}: {figures}."
            choices = {"OK": Role.RejectRole, "&Use as the test set…": Role.ActionRole}
            if ask(self._window, "\n\n".join([said, *score.notes]), choices) == Role.ActionRole:
                read()

        def read() -> None:
            wait_for(lambda job: with_test_data(old, path, job.report), use)

        def use(data: Dataset) -> None:
            notes = (*data.notes[len(old.notes) :], "Training restarts.")
            if workspace.project.data is old:
                workspace.edit(
                    "Change the test set", lambda now: edits.resample(now, data).noting(*notes)
                )

        def score(job: Job) -> ScoreOnData:
            return score_on(project, path, breathe=job.breathe, progress=job.report)

        if workspace.document.is_trained(project):
            wait_for(score, tell)
        else:
            read()

    def download(self, name: str) -> None:
        self._workspace.load(
            f"Downloading {DOWNLOADS[name].title}", partial(_load, name), self._use
        )

    def paint(self) -> None:
        if self._may_leave():
            self._workspace.set_mode(Mode.TRAIN)
            self._workspace.open("Paint new data", fresh_canvas())

    def ask_save_csv(self) -> None:
        data = self._workspace.project.data
        if path := ask_save_path(self._window, "Save the data", f"{data.name}.csv", "CSV (*.csv)"):
            self._files.export(path, lambda job: dataset_csv(data, job.report))

    def _may_leave(self) -> bool:
        """Other data brings a new network, which the user may not expect."""
        workspace, question = self._workspace, question_before_losing(TRAINED_WEIGHTS)
        is_silent = workspace.project.checkpoint.step and not workspace.has_unsaved_work
        return (not is_silent or may_replace(self._window, question)) and self._files.may_leave()

    def _use(self, data: Dataset) -> None:
        """A trained network keeps what it has learned, if it can."""
        workspace, old = self._workspace, self._workspace.project
        if old.data.is_stand_in:
            with suppress(InputError):
                adopted = adopting(old, data)
                workspace.edit(f"Open {data.name}", lambda _: adopted)
                return
        if not (old.data.is_stand_in or workspace.document.is_trained(old)):
            self._start_afresh(data, self._may_leave)
            return

        def work(job: Job) -> Project | str:
            try:
                return transfer(old, data, progress=job.report)
            except InputError as error:
                return f"{error} So nnviz made a new network. Undo brings the old one back."

        def done(outcome: Project | str) -> None:
            if isinstance(outcome, str):
                self._start_afresh(data, self._may_leave, outcome)
            elif self._files.may_leave():
                self._show_transferred(outcome, data)

        workspace.load(f"Adapting the network to {data.name}", work, done)

    def _show_transferred(self, project: Project, data: Dataset) -> None:
        workspace = self._workspace
        workspace.open(f"Open {data.name}", project, Document(None))
        left_out = [note for note in project.data.notes if note.startswith("Left out")]
        afresh = partial(self._start_afresh, data)
        workspace.offer(
            " ".join([project.note, *left_out]),
            {"Undo": workspace.undo, "Use a new network": afresh},
        )

    def _start_afresh(
        self, data: Dataset, may_leave: Callable[[], bool] = lambda: True, reason: str = ""
    ) -> None:
        workspace = self._workspace

        def show(project: Project) -> None:
            if not may_leave():
                return
            workspace.open(f"Open {data.name}", project, Document(None))
            if data.has_photos and data.folders:
                text = " ".join(filter(None, [reason, *data.notes[:3], _ON_PHOTOS]))
                workspace.offer(text, {"Start from ResNet-18": partial(self._start_trained, data)})
            else:
                notes = [reason, *data.notes[:4], data.class_sizes_text, "Press Play to train."]
                workspace.note(" ".join(filter(None, notes)))

        workspace.load(f"Loading {data.name}", lambda job: Project.create(data), show)

    def _start_trained(self, data: Dataset) -> None:
        def work(job: Job) -> Project:
            model = open_example("resnet18", lambda share: job.report(0.8 * share))
            return transfer(model, data, progress=lambda share: job.report(0.8 + 0.2 * share))

        self._workspace.load("Loading ResNet-18", work, partial(self._show_transferred, data=data))


def predict(parent: QWidget, workspace: Workspace) -> None:
    if workspace.project.data.input.image_shape:
        PictureInput(parent, workspace).ask_open()
    else:
        NewCases(parent.window(), workspace)


def _load(source: str | Path, job: Job) -> Dataset:
    return load_data(source, progress=job.report)
