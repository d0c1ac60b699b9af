"""Taking things out of the window: the network, and any panel as a picture or as numbers."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QApplication, QInputDialog, QWidget

from nnviz.data.tables.writing import csv_bytes
from nnviz.exports.formats import FORMATS, Style
from nnviz.exports.png import png_bytes
from nnviz.exports.worked import Working
from nnviz.gui.dialogs.picture_size import ask_size_and_title
from nnviz.gui.files.plot_files import Pose, image_of, natural_size, pdf_of, svg_of
from nnviz.gui.files.projects import Files
from nnviz.gui.state.desk import Desk
from nnviz.gui.widgets.choosers import ask_save_path
from nnviz.gui.widgets.panel import Panel
from nnviz.runtime.job import Job

LARGEST = 4000


class Exports:
    def __init__(self, window: QWidget, desk: Desk, files: Files) -> None:
        self._window, self._desk, self._workspace, self._files = window, desk, desk.workspace, files
        self._style = Style()
        self._poses: dict[str, Pose] = {}
        self._workspace.leaving.connect(self._forget_titles)

    def restyle(self, **changes: Any) -> None:
        self._style = replace(self._style, **changes)

    def ask_diagram_title(self) -> None:
        about = "The title above exported diagrams. Leave it empty for none."
        title, is_set = QInputDialog.getText(self._window, "Title", about, text=self._style.title)
        if is_set:
            self.restyle(title=title)

    def _forget_titles(self) -> None:
        self._poses.clear()
        self.restyle(title="")

    def _present_style(self) -> Style:
        workspace, stepper = self._workspace, self._desk.stepper
        walk, notation = stepper.walk, type(workspace.notation)
        subject = workspace.focus, stepper.row, workspace.selected, stepper.position
        working = Working(walk, *subject) if walk else None
        decimals = self._desk.outlook.decimals
        return replace(self._style, notation=notation, decimals=decimals, working=working)

    def ask_network(self, name: str) -> None:
        kind, style, project = FORMATS[name], self._present_style(), self._workspace.project
        part = name if kind.suffix in (".py", ".tex") else ""
        if path := self.ask_path(kind.label, part, kind.suffix):
            self._files.export(path, lambda job: kind.make(project, style))

    def copy_equations(self) -> None:
        workspace = self._workspace
        QApplication.clipboard().setText(self._present_style().equations_of(workspace.project))
        workspace.note("Copied the equations. They need the packages amsmath and graphicx.")

    def ask_picture(self, panel: Panel) -> None:
        what, name = f"{panel.name} as a picture", panel.accessibleName()
        size, title, _ = self._poses.get(name, Pose(natural_size(panel) * 2, name))
        chosen = ask_size_and_title(self._window, what, size, title, LARGEST)
        if chosen is None or not (path := self.ask_path(what, panel.name, ".png", ".svg", ".pdf")):
            return
        pose = self._poses[name] = Pose(*chosen).with_whole_names(panel)
        if draw := {".svg": svg_of, ".pdf": pdf_of}.get(path.suffix.lower()):
            contents = draw(panel, pose)
            self._files.export(path, lambda job: contents)
        else:
            image = image_of(panel, pose)
            self._files.export(path, lambda job: png_bytes(image))

    def ask_numbers(self, panel: Panel) -> None:
        name, listing = panel.accessibleName(), panel.listing()

        def rows(job: Job) -> Iterator[Sequence[Any]]:
            for row in listing.rows if listing else ():
                job.breathe()
                yield row

        if listing and (path := self.ask_path(f"{name} as CSV", name, ".csv")):
            self._files.export(path, lambda job: csv_bytes(listing.header, rows(job)))

    def ask_file(self, title: str, suffix: str, contents: bytes) -> None:
        if path := self.ask_path(f"Save the {title}", title, suffix):
            self._files.export(path, lambda job: contents)

    def ask_path(self, title: str, part: str, *suffixes: str) -> Path | None:
        path = self._workspace.document.path
        stem = path.stem if path else self._workspace.project.data.name
        proposal = re.sub(r"\W+", "_", f"{stem} {part}".strip().lower()) + suffixes[0]
        kinds = ";;".join(f"{each[1:].upper()} (*{each})" for each in suffixes)
        return ask_save_path(self._window, title, proposal, kinds)
