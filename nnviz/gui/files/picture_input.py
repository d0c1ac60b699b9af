"""Opening, dropping and pasting a picture for the network to read."""

from io import BytesIO
from pathlib import Path
from typing import BinaryIO

from PySide6.QtCore import QBuffer, QMimeData
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QWidget

from nnviz.data.pictures.folder_survey import SUFFIXES
from nnviz.document.prediction import left_out_note, picture_for, predictions
from nnviz.document.project import Project
from nnviz.engine.arrays import Matrix
from nnviz.explain.numbers import prediction_text
from nnviz.gui.state.workspace import Workspace
from nnviz.gui.widgets.choosers import ask_open_path

FILTER = f"Pictures ({' '.join(f'*{suffix}' for suffix in sorted(SUFFIXES))});;All files (*)"
Found = tuple[Matrix | None, object, list[str]]
"""The first picture, its page if that has several digits, and notes."""


def local_file(data: QMimeData) -> Path | None:
    return next((Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()), None)


def holds_picture(data: QMimeData) -> bool:
    """A spreadsheet puts a picture of its cells beside their text, and that is not meant."""
    return local_file(data) is not None or (data.hasImage() and not data.hasText())


class PictureInput:
    def __init__(self, window: QWidget, workspace: Workspace) -> None:
        self._window, self._workspace = window, workspace

    def ask_open(self) -> None:
        if path := ask_open_path(self._window, "Open a picture", FILTER):
            self.read(path, path.name)

    def take(self, data: QMimeData) -> None:
        """`data` holds a file or an image."""
        if path := local_file(data):
            self.read(path, path.name)
        else:
            buffer = QBuffer()
            QImage(data.imageData()).save(buffer, "PNG", 90)  # type: ignore[call-overload]
            self.read(BytesIO(buffer.data().data()), "the picture")

    def read(self, source: Path | BinaryIO, name: str) -> None:
        workspace = self._workspace

        def read(project: Project) -> Found:
            from nnviz.data.pictures.pages import read_page  # Its libraries would slow every start.

            if not project.data.input.is_handwriting:
                picture = picture_for(project, source, name)
                if picture is None or project.data.target.reconstructs:
                    return picture, None, []
                answer = predictions(project, picture.reshape(1, -1))[0]
                return picture, None, [f"{name}: {prediction_text(answer, project)}"]
            page = read_page(source, name)
            digits = [digit.x for line in page.lines for digit in line]
            is_page = len(digits) > 1 and project.data.classes
            notes = left_out_note(name, len(page.left_out))
            return digits[0] if digits else None, page if is_page else None, notes

        def work(job: object) -> tuple[Project, Found]:
            return (project := workspace.project), read(project)  # It may have been loading.

        def show(found: tuple[Project, Found]) -> None:
            project, (picture, page, notes) = found
            if picture is None:
                workspace.refuse(f"Nothing was found in {name}: it looks blank.")
            elif workspace.project.data is project.data:
                workspace.follow_picture(picture, page)
                for note in notes:
                    workspace.note(note)

        workspace.wait_for(f"Loading {name}", work, show)
