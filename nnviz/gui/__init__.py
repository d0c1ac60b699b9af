"""The window. Importing this package loads no Qt; opening the window does."""

import os
import sys
from pathlib import Path

from nnviz.document.project import Project
from nnviz.errors import InputError

WITHOUT_A_WINDOW = "To train without a window, use `nnviz train`, as in: nnviz train --data spiral"


def open_window(project: Project, path: Path | None = None, data: Path | None = None) -> Project:
    """Show a project until the window is closed, and return the project that it then held.

    `data` is a file or folder that is opened as if it had been dropped on the window.
    """
    names = "DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"
    if sys.platform not in ("win32", "darwin") and not any(map(os.environ.get, names)):
        raise InputError(f"There is no display to open the window on. {WITHOUT_A_WINDOW}")
    try:
        from nnviz.gui.app import run
    except ImportError as error:
        raise InputError(
            f"The window can't open, because Qt doesn't load: {error}. "
            f"Install that library. {WITHOUT_A_WINDOW}"
        ) from error
    return run(project, path, data)
