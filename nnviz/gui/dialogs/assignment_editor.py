"""The dialog in which a teacher adds, edits, reorders and deletes an assignment's tasks."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSignalBlocker, QTimer
from PySide6.QtWidgets import QListWidget, QWidget

from nnviz.course.authoring import Draft, DraftTask, new_task
from nnviz.course.draft_files import Saved, new_place, open_draft, save_draft
from nnviz.course.places import Mistake
from nnviz.course.previews import Preview, preview
from nnviz.errors import InputError
from nnviz.gui.dialogs.frames import Dialog
from nnviz.gui.dialogs.task_fields import field
from nnviz.gui.dialogs.task_form import TaskForm
from nnviz.gui.state.jobs import Done, T, Work
from nnviz.gui.state.preferences import preferences
from nnviz.gui.state.queues import Request
from nnviz.gui.state.workspace import Workspace
from nnviz.gui.widgets.card import button, label, named, show_text
from nnviz.gui.widgets.choosers import ask_folder, ask_open_path
from nnviz.gui.widgets.layouts import column, holder, row, scrolling
from nnviz.gui.widgets.questions import Role, ask
from nnviz.runtime.job import Job

ADD_TIP = "It starts from the project in the main window"
EDITABLE = "Assignments (*.toml *.toml.txt);;All files (*)"


class AssignmentEditor(Dialog):
    """No file changes before Save. `saved` is None for an assignment that has no folder yet."""

    def __init__(
        self, parent: QWidget, workspace: Workspace, saved: Saved | None, adds: bool
    ) -> None:
        super().__init__(parent, "Write an assignment")
        self._workspace = workspace
        self._job: Job | None = None
        self._preview = Preview()
        self._pause = QTimer(self, singleShot=True, interval=250)
        self._pause.timeout.connect(self._start_preview)
        self.form: TaskForm | None = None
        self.title = field("Title", None, self._take_title, "The assignment's title")
        self.place = label("", "remark", shrinks=True)
        self.new = button("New assignment", lambda: self._switch(None), role="link")
        other = button("Open another…", self._ask_other, role="link")
        self.list = named(QListWidget(), "Tasks")
        self.list.setProperty("role", "boxed")
        self.list.currentRowChanged.connect(self._show_task)
        self.add = button("Add a task", self.add_task, ADD_TIP, role="small")
        self.up = button("Up", partial(self._move, -1), "Move the task up", "small")
        self.down = button("Down", partial(self._move, 1), "Move the task down", "small")
        self.delete = button("Delete", self._delete, "Delete the task", "small")
        tasks = holder(column(self.list, row(self.up, self.down, self.delete), self.add, spacing=6))
        tasks.setFixedWidth(200)
        self._area = scrolling(QWidget(), "The task")
        self.note, self.reason = label("", "task", wraps=True), label("", "reason", wraps=True)
        self.undo = button("Undo", self._undo, role="small")
        self.save = button("Save", self._save, role="primary")
        head = row((self.title, 1), (self.place, 1), self.new, other)
        self._sheet = holder(column(head, (row(tasks, (self._area, 1)), 1), spacing=10))
        foot = row(self.undo, None, button("Cancel", self.reject, role="small"), self.save)
        self.setLayout(column((self._sheet, 1), self.note, self.reason, foot))
        self.save.setDefault(True)
        self.finished.connect(self._stop_preview)
        self._begin(saved, [self._new_task()] if adds else [])
        self._opened = self.draft
        self.open_at(940, 640)

    def add_task(self) -> None:
        self._change(self.draft.adding(self._new_task()))
        self._show(len(self.draft.tasks) - 1)

    def _new_task(self) -> DraftTask:
        return new_task(self._workspace.project, self._workspace.notation.separate)

    # The draft

    def _begin(self, saved: Saved | None, tasks: list[DraftTask]) -> None:
        self._saved, self.draft = saved, saved.draft if saved else Draft()
        self._earlier: list[tuple[Draft, int]] = []
        self._last_edited: object = None
        self._chosen: Saved | None = None
        """A new assignment's place, kept while a mistake in a task is mended."""
        for task in tasks:
            self.draft = self.draft.adding(task)
        self.place.setText(f"in {saved.file.parent.name}" if saved else "Not saved yet")
        self.place.setToolTip(str(saved.file) if saved else "")
        self.new.setVisible(saved is not None)
        self._show(len(self.draft.tasks) - 1 if tasks else 0)

    def _change(self, draft: Draft, what: object = None) -> None:
        if what is None or what != self._last_edited:
            self._earlier.append((self.draft, self.list.currentRow()))
        self.draft, self._last_edited = draft, what
        self.undo.setEnabled(True)
        self.reason.hide()

    def _take_title(self) -> None:
        self._change(self.draft.titled(self.title.text().strip()), "title")

    def _take_task(self, index: int, task: DraftTask, what: object) -> None:
        self._change(self.draft.with_task(index, task), (index, what))
        self.list.item(index).setText(self.draft.name_of(index))
        self._pause.start()

    def _move(self, step: int) -> None:
        index, order = self.list.currentRow(), list(range(len(self.draft.tasks)))
        order.insert(index + step, order.pop(index))
        self._arrange(order, index + step)

    def _delete(self) -> None:
        index = self.list.currentRow()
        order = [each for each in range(len(self.draft.tasks)) if each != index]
        self._arrange(order, index, f"Deleted “{self.draft.name_of(index)}”. Undo brings it back.")

    def _arrange(self, order: list[int], index: int, news: str = "") -> None:
        try:
            draft, note = self.draft.arranged(order)
        except InputError as error:
            self.refuse(str(error))
            return
        self._change(draft)
        self._show(index)
        show_text(self.note, f"{news} {note}".strip())

    def _undo(self) -> None:
        (self.draft, index), self._last_edited = self._earlier.pop(), None
        self._show(index)

    # What is shown

    def _show(self, index: int) -> None:
        count = len(self.draft.tasks)
        self.title.setText(self.draft.title)
        with QSignalBlocker(self.list):
            self.list.clear()
            self.list.addItems([self.draft.name_of(each) for each in range(count)])
            self.list.setCurrentRow(min(max(index, 0), count - 1))
        self.undo.setEnabled(bool(self._earlier))
        self.note.hide()
        self.reason.hide()
        self._show_task(self.list.currentRow())

    def _show_task(self, index: int) -> None:
        self.up.setEnabled(index > 0)
        self.down.setEnabled(0 <= index < len(self.draft.tasks) - 1)
        self.delete.setEnabled(index >= 0)
        self.form = None
        if index >= 0:
            edited = partial(self._take_task, index)
            self.form = TaskForm(self.draft.tasks[index], self._workspace, edited)
            self.form.grown.connect(self._reveal)
        self._area.setWidget(sheet := self.form or QWidget())
        sheet.setAutoFillBackground(False)
        self._start_preview()

    def _reveal(self, part: QWidget) -> None:
        """Once the form has made room for it."""
        QTimer.singleShot(50, part, lambda: self._area.ensureWidgetVisible(part, 0, 150))

    def _start_preview(self) -> None:
        self._stop_preview()
        if (form := self.form) is None:
            return
        folder = self._saved.file.parent if self._saved else Path()
        work = partial(preview, self.draft, self.list.currentRow(), folder, self._preview)

        def done(found: Preview) -> None:
            self._job, self._preview = None, found
            form.show_preview(found)

        self._job = self._workspace.jobs.start(lambda job: work(job.breathe), done)

    def _stop_preview(self) -> None:
        self._pause.stop()
        if self._job:
            self._job.cancel()
        self._job = None

    def refuse(self, reason: str) -> None:
        self._set_busy(False)
        show_text(self.reason, reason)
        self.save.setFocus()  # Saving left it on Cancel, which Enter would press.

    # Files

    def _ask_other(self) -> None:
        folder = str(self._saved.file.parent if self._saved else "")
        if path := ask_open_path(self, "Open an assignment", EDITABLE, folder):
            self._request(f"Loading {path.name}", lambda _: open_draft(path), self._switch)

    def _switch(self, saved: Saved | None) -> None:
        """The tasks that were just added come along."""
        old = self._saved.draft if self._saved else Draft(self.draft.head)
        kept = Draft(self.draft.head, tuple(each for each in self.draft.tasks if not each.is_new))
        choices = {"Go &back": Role.RejectRole, "&Discard them": Role.DestructiveRole}
        question = f"Your changes to “{old.title}” are not saved."
        if kept == old or ask(self, question, choices) == Role.DestructiveRole:
            self._begin(saved, [each for each in self.draft.tasks if each.is_new])
            self._opened = saved.draft if saved else Draft()

    def _save(self) -> None:
        draft, old, self._chosen = self.draft, self._saved or self._chosen, None
        try:
            if not draft.tasks:
                raise InputError("An assignment needs a task. Add one, or press Undo.")
            if old is None and (folder := ask_folder(self, "A folder for the assignment")):
                old = new_place(folder, draft.title)
        except InputError as error:
            self.refuse(str(error))
        if old is None or not draft.tasks:
            return
        saved = old
        if old.draft.tasks and draft.title != old.draft.title:
            question = (
                f"You changed the title of “{old.draft.title}”. Should students keep the work "
                "that they did under the old title?"
            )
            choices = {
                "&Keep their work": Role.AcceptRole,
                "It is a &new assignment": Role.ActionRole,
            }
            kind = ask(self, question, choices | {"Cancel": Role.RejectRole})
            if kind == Role.ActionRole:
                old = replace(old, draft=Draft())
            elif kind != Role.AcceptRole:
                return

        def work(job: Job) -> Saved | Mistake:
            try:
                return save_draft(draft, old, job.breathe, job.commit)
            except Mistake as mistake:
                return mistake

        self._request("Saving the assignment", work, partial(self._end_saving, saved), old.file)

    def _end_saving(self, old: Saved, outcome: Saved | Mistake) -> None:
        if isinstance(outcome, Mistake):
            self._chosen = old
            numbers = [key for key in outcome.keys if isinstance(key, int)]
            place = ""
            if numbers:
                self.list.setCurrentRow(numbers[0])
                question = f", question {numbers[1] + 1}" if "question" in outcome.keys[:-1] else ""
                place = f"{self.draft.name_of(numbers[0])}{question}: "
            self.refuse(f"{place}{outcome}")
            return
        file = outcome.file
        preferences().setValue("assignment", str(file.parent))
        if file != old.file:
            question = (
                f"Another program has changed {old.file.name}, so nnviz didn't overwrite it. Your "
                f"version is saved in the same folder, as {file.name}."
            )
            ask(self, question, {"OK": Role.AcceptRole})
        else:
            self._workspace.note(
                f"Saved “{outcome.draft.title}”. To give it to students, choose Lessons ▸ Make a "
                "handout."
            )
        self.accept()

    def _request(self, what: str, work: Work[T], then: Done[T], path: Path | None = None) -> None:
        def done(outcome: T) -> None:
            self._set_busy(False)
            then(outcome)

        self._set_busy(True)
        self._workspace.writes.add(Request(what, work, done, self, path, self.refuse))

    def _set_busy(self, is_busy: bool) -> None:
        self._sheet.setEnabled(not is_busy)
        self.save.setEnabled(not is_busy)
        self.undo.setEnabled(not is_busy and bool(self._earlier))

    def reject(self) -> None:
        """While it saves, this only cancels that, unless it is too late."""
        writes = self._workspace.writes
        if writes.about(self):
            self._set_busy(not writes.cancel(writes.about(self)))
            return
        self._set_busy(False)
        choices = {"Go &back": Role.RejectRole, "&Discard them": Role.DestructiveRole}
        question = "Your changes to the assignment are not saved."
        if self.draft == self._opened or ask(self, question, choices) == Role.DestructiveRole:
            super().reject()
