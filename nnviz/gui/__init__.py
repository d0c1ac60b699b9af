"""The window. Importing this package loads no Qt; opening the window does."""

import gc
import os
import sys
from contextlib import ExitStack
from importlib import import_module
from pathlib import Path

from nnviz.document.project import Project
from nnviz.errors import InputError

BINDING = "PYQTGRAPH_QT_LIB"
OTHER_BINDINGS = "PyQt6", "PyQt5", "PySide2"
WITHOUT_A_WINDOW = "To train without a window, use `nnviz train`, as in: nnviz train --data spiral"


def open_window(
    project: Project, path: Path | None = None, data: Path | None = None, is_guest: bool = False
) -> Project:
    """Show a project until the window is closed, and return the project that it then held.

    `data` is a file or folder that is opened as if it had been dropped on the window. A guest
    runs in another program's process, such as a notebook's, and must neither end nor change that.
    """
    names = "DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"
    if sys.platform not in ("win32", "darwin") and not any(map(os.environ.get, names)):
        raise InputError(f"There is no display to open the window on. {WITHOUT_A_WINDOW}")
    if other := next((name for name in OTHER_BINDINGS if f"{name}.QtCore" in sys.modules), None):
        raise InputError(
            f"This program has loaded {other}, and the window needs PySide6. Restart it with the "
            "variable QT_API=pyside6, or save the project and open that with `nnviz FILE`."
        )
    with ExitStack() as stack:
        stack.callback(gc.enable if gc.isenabled() else gc.disable)
        gc.disable()  # Starting makes many objects and little garbage. Then the window collects it.
        _load_qt()
        from nnviz.gui import app

        if is_guest:
            stack.enter_context(app.as_guest())
        return app.run(project, path, data, is_guest)


def _load_qt() -> None:
    chosen = os.environ.get(BINDING)
    os.environ[BINDING] = "PySide6"  # pyqtgraph would prefer any other that is installed.
    try:
        import_module("nnviz.gui.app")
    except ImportError as error:
        raise InputError(
            f"The window can't open, because Qt doesn't load: {error}. "
            f"Install that library. {WITHOUT_A_WINDOW}"
        ) from error
    finally:
        del os.environ[BINDING]
        if chosen is not None:
            os.environ[BINDING] = chosen
