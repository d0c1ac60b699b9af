"""Opening, dropping and pasting a picture of a digit."""

from io import BytesIO
from pathlib import Path
from typing import BinaryIO

from PySide6.QtCore import QBuffer, QMimeData
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication, QFileDialog, QWidget

from nnviz.document.prediction import check_reads_digits
from nnviz.engine.arrays import Matrix
from nnviz.errors import InputError
from nnviz.explain.probe import Probe
from nnviz.gui.workspace import Workspace

FILTER = "Pictures (*.png *.jpg *.jpeg *.bmp *.gif *.tif *.tiff *.webp);;All files (*)"


def local_file(data: QMimeData) -> Path | None:
    return next((Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()), None)


def holds_picture(data: QMimeData) -> bool:
    """A spreadsheet puts a picture of its cells beside their text, and that is not meant."""
    return local_file(data) is not None or (data.hasImage() and not data.hasText())


class PictureInput:
    def __init__(self, window: QWidget, workspace: Workspace) -> None:
        self._window, self._workspace = window, workspace

    def ask_open(self) -> None:
        name, _ = QFileDialog.getOpenFileName(self._window, "Open a picture of a digit", "", FILTER)
        if name:
            self.read(Path(name), Path(name).name)

    def paste(self) -> None:
        self.take(QApplication.clipboard().mimeData())

    def take(self, data: QMimeData) -> None:
        if path := local_file(data):
            self.read(path, path.name)
        elif data.hasImage():
            buffer = QBuffer()
            QImage(data.imageData()).save(buffer, "PNG", 90)  # type: ignore[call-overload]
            self.read(BytesIO(buffer.data().data()), "the picture")
        else:
            self._workspace.refused.emit("There is no picture on the clipboard.")

    def read(self, source: Path | BinaryIO, name: str) -> None:
        from nnviz.data.pictures import read_digit  # Pillow would slow every start.

        workspace = self._workspace

        def show(picture: Matrix | None) -> None:
            if picture is None:
                workspace.refused.emit(f"No digit was found in {name}: it looks blank.")
            elif workspace.project.data.picture:
                workspace.follow(Probe(picture.reshape(1, -1), "drawing"))

        try:
            check_reads_digits(workspace.project)
        except InputError as error:
            workspace.refused.emit(str(error))
        else:
            workspace.load(name, lambda: read_digit(source, name), show)
