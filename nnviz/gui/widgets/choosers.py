"""Asking for a file or a folder. Each gives None if the user cancels."""

import re
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QWidget

from nnviz.gui.widgets.questions import may_replace

TABLES = (
    "Tables, texts, arrays and zips (*.csv *.tsv *.txt *.md *.data *.dat *.xlsx *.xls *.ods "
    "*.npz *.npy *.mat *.h5 *.hdf5 *ubyte *ubyte.gz *.jsonl *.zip);;All files (*)"
)


def ask_open_path(parent: QWidget, title: str, kinds: str, folder: str = "") -> Path | None:
    name, _ = QFileDialog.getOpenFileName(parent, title, folder, kinds)
    return Path(name) if name else None


def ask_folder(parent: QWidget, title: str, start: str = "") -> Path | None:
    name = QFileDialog.getExistingDirectory(parent, title, start)
    return Path(name) if name else None


def ask_save_path(parent: QWidget, title: str, proposal: str, kinds: str) -> Path | None:
    dialog = QFileDialog(parent, title, filter=kinds)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(Path(proposal).suffix)
    dialog.selectFile(proposal)

    def follow(kind: str) -> None:
        for suffix in re.findall(r"\*(\.\w+)", kind)[:1]:
            dialog.setDefaultSuffix(suffix)

    dialog.filterSelected.connect(follow)
    path = Path(dialog.selectedFiles()[0]) if dialog.exec() else None
    dialog.deleteLater()
    suffixes = re.findall(r"\*(\.\w+)", dialog.selectedNameFilter())
    if path is None or not suffixes or path.suffix.lower() in re.findall(r"\*(\.\w+)", kinds):
        return path
    path = path.with_name(path.name + suffixes[0])  # To the dialog, "v1.2" has a suffix already.
    if path.exists() and not may_replace(parent, f"{path.name} exists already."):
        return None
    return path
