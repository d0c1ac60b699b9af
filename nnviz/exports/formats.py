"""The formats that a project can be exported to. The command and the menu are built from this."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from nnviz.document import storage
from nnviz.document.project import Project
from nnviz.errors import InputError, as_path, look_up, of_type
from nnviz.explain.formulas.notation import NOTATIONS, Notation
from nnviz.explain.symbols.writing import MOST_SHOWN, written
from nnviz.exports import latex, scripts, tikz
from nnviz.exports.figure import figure_of
from nnviz.exports.figure_ends import add_title
from nnviz.exports.shapes import Figure
from nnviz.exports.worked import Working, exercise, solution


@dataclass(frozen=True)
class Style:
    """How diagrams and equations are written."""

    notation: type[Notation] = Notation
    weights: bool = True
    labels: bool = True
    symbols: bool = False
    decimals: int | None = None
    working: Working | None = None
    """Without one, the update is that of the first training point."""
    title: str = ""

    def notation_of(self, project: Project) -> Notation:
        return self.notation(project.architecture, project.preprocessing.degree)

    def figure_of(self, project: Project) -> Figure:
        notation = self.notation_of(project)
        with written(self.decimals):
            figure = figure_of(project, notation, self.weights, self.labels, self.symbols)
        add_title(figure, self.title)
        return figure

    def equations_of(self, project: Project) -> str:
        with written(self.decimals):
            return latex.typeset(latex.sheet_of(project, self.notation_of(project)).definition())


@dataclass(frozen=True)
class Format:
    label: str
    suffix: str
    make: Callable[[Project, Style], bytes]


# These three bring libraries that would slow every start, so they are imported when needed.


def _onnx(project: Project, style: Style) -> bytes:
    from nnviz.exports.onnx_model import onnx_model

    return onnx_model(project)


def _svg(project: Project, style: Style) -> bytes:
    from nnviz.exports.svg import svg

    return svg(style.figure_of(project))


def _png(project: Project, style: Style) -> bytes:
    try:
        from nnviz.exports.png import png_of_svg
    except ImportError as error:
        raise InputError(f"A PNG needs Qt, which doesn't load: {error}. Export SVG.") from error
    return png_of_svg(_svg(project, style))


def _worked(write: Callable[[Working, Notation], str], project: Project, style: Style) -> bytes:
    is_small = max(project.architecture.widths) <= 2 * latex.MOST_CELLS
    with written(style.decimals, latex.MOST_CELLS if is_small or write is exercise else MOST_SHOWN):
        body = write(style.working or Working.of(project), style.notation_of(project))
    return latex.document(body).encode()


FORMATS = {
    "onnx": Format("ONNX model", ".onnx", _onnx),
    "pytorch": Format("PyTorch module", ".py", lambda p, _: scripts.pytorch_module(p).encode()),
    "numpy": Format("NumPy script", ".py", lambda p, _: scripts.numpy_script(p).encode()),
    "svg": Format("Diagram as SVG", ".svg", _svg),
    "png": Format("Diagram as PNG", ".png", _png),
    "tikz": Format("Diagram as TikZ", ".tex", lambda p, s: tikz.tikz(s.figure_of(p)).encode()),
    "solution": Format("Worked solution as LaTeX", ".tex", partial(_worked, solution)),
    "exercise": Format("Exercise and key as LaTeX", ".tex", partial(_worked, exercise)),
    "latex": Format(
        "Equations as LaTeX", ".tex", lambda p, s: latex.document(s.equations_of(p)).encode()
    ),
}


def export(
    project: Project,
    path: str | os.PathLike[str],
    format: str | None = None,
    *,
    notation: str = "augmented",
    weights: bool = True,
    labels: bool = True,
    symbols: bool = False,
    decimals: int | None = None,
    title: str = "",
) -> None:
    """Without a `format`, the file's ending names it: .py is NumPy's, and .tex the equations."""
    of_type(project, Project, "export")
    by_ending = {each.suffix: each for each in FORMATS.values()}
    ending = as_path(path, "export").suffix.lower()
    if format is None:
        kind = look_up(by_ending, ending, "ending")
    else:
        kind = look_up(FORMATS, format, "format")
    looks = weights, labels, symbols, decimals
    style = Style(look_up(NOTATIONS, notation, "notation"), *looks, title=str(title))
    storage.check_writable(path)
    storage.write(path, kind.make(project, style))
