"""What writing, doing and marking an assignment share: choosing it, and saving files beside it."""

import re
from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QWidget

from nnviz.course.assignment import Assignment
from nnviz.course.handout import check_place
from nnviz.course.reading import SUFFIX, read_assignment
from nnviz.gui.files.projects import Files
from nnviz.gui.state.jobs import Work
from nnviz.gui.state.preferences import preferences
from nnviz.gui.state.workspace import Workspace
from nnviz.gui.widgets.choosers import ask_open_path
from nnviz.runtime.job import Job

ASSIGNMENTS = f"Lessons and assignments (*{SUFFIX} *.zip *.toml);;All files (*)"


def ask_assignment(
    window: QWidget, workspace: Workspace, title: str, then: Callable[[Assignment], None]
) -> None:
    folder = str(preferences().value("assignment", ""))
    if path := ask_open_path(window, title, ASSIGNMENTS, folder):
        workspace.wait_for(f"Loading {path.name}", lambda _: read_assignment(path), then)


def write_for(
    assignment: Assignment, files: Files, path: Path, make: Work[bytes], advice: str = ""
) -> None:
    """Never over a file of the assignment itself."""

    def checked(job: Job) -> bytes:
        check_place(assignment, path)
        return make(job)

    files.export(path, checked, advice)


def file_name(assignment: Assignment) -> str:
    return " ".join(re.findall(r"[\w-]+", assignment.title))[:60] or "assignment"
