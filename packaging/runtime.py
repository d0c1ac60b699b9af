"""What both packages hold: a Python, nnviz and its libraries, without what none of them loads."""

import re
import shutil
from collections.abc import Iterable
from pathlib import Path

from tools import ROOT, call, install_wheels, remove

STANDARD_UNUSED = (
    *("site-packages", "test", "idlelib", "lib2to3", "tkinter", "turtledemo", "ensurepip"),
    *("__pycache__", "config-*", "pydoc_data", "_test*", "_tkinter*", "xx*", "readline.*"),
    *("_curses*", "_sqlite3*", "nis.*", "_crypt*", "*.ico"),
)
FOR_PYQTGRAPH = {"QtSvg", "QtTest", "QtOpenGL", "QtOpenGLWidgets"}
"""It imports these, whether nnviz uses them or not."""
QT_PLUGINS = re.compile(
    r"(lib)?(qwindows|qxcb|qwayland|qoffscreen|qsvg|qsvgicon|qjpeg|qxdgdesktopportal"
    r"|xdg-shell|adwaita|bradient|(compose|ibus)platforminputcontextplugin)\.(so|dll)"
)


def copy_standard(source: Path, target: Path) -> None:
    shutil.copytree(source, target, ignore=shutil.ignore_patterns(*STANDARD_UNUSED))


def install(python: Path, site: Path, platforms: list[str], *extras: str) -> None:
    remove(ROOT, "build/lib")  # Modules of an earlier build would go into the wheel again.
    wheels = python.parents[1] / "wheels"
    call(python, "-I", "-m", "pip", "wheel", "--quiet", "--no-deps", "--wheel-dir", wheels, ROOT)
    install_wheels(python, site, platforms, *wheels.glob("*.whl"), *extras)
    remove(site, "bin", "*/direct_url.json", "*/**/tests", "onnx/backend", "onnx/test", "**/*.lib")
    remove(site, "pyqtgraph/examples", "*/**/include", "shiboken6/lib")
    code = "".join(path.read_text("utf-8") for path in site.glob("nnviz/**/*.py"))
    modules = FOR_PYQTGRAPH | set(re.findall(r"PySide6(?:\.| import )(Qt\w+)", code))
    for path in [path for path in (site / "PySide6").rglob("*") if not path.is_dir()]:
        stem, folder = path.name.partition(".")[0], path.parent.relative_to(site).as_posix()
        if "plugins" in path.parts:
            is_kept = bool(QT_PLUGINS.fullmatch(path.name))
        elif folder == "PySide6/Qt/lib" or path.suffix == ".dll" or stem == "libpyside6":
            is_kept = folder in ("PySide6/Qt/lib", "PySide6")  # Until `needed` has judged it.
        elif path.suffix == ".py":
            is_kept = folder in ("PySide6", "PySide6/support")
        else:
            is_kept = stem in modules and path.suffix in (".so", ".pyd")
        if not is_kept:
            path.unlink()
    call("find", site, "-type", "d", "-empty", "-delete")


def needed(binaries: Iterable[Path], libraries: Iterable[Path]) -> set[Path]:
    """Those of the libraries that the binaries link to, directly or through each other."""
    waiting, unseen = list(binaries), {path.name.lower(): path for path in libraries}
    found: set[Path] = set()
    while waiting:
        headers = call("objdump", "-p", waiting.pop())
        for name in re.findall(r"^\s+(?:NEEDED|DLL Name:)\s+(\S+)", headers, re.M):
            if library := unseen.pop(name.lower(), None):
                found.add(library)
                waiting.append(library)
    return found


def compile_all(python: Path, runtime: Path) -> None:
    """Copying changes dates, and the folder may be read-only, so no later check is wanted."""
    options = "-q", "-j0", "--invalidation-mode=unchecked-hash", "-s", runtime
    call(python, "-I", "-W", "ignore", "-m", "compileall", *options, runtime)
