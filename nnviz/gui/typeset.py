"""Drawing formulas. LaTeX is slow to lay out, so each term is laid out once and kept."""

from collections.abc import Iterable
from functools import cache, lru_cache
from importlib.resources import files
from typing import NamedTuple

import ziamath
from PySide6.QtCore import QByteArray, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontDatabase, QFontMetricsF, QPainter, QStaticText
from PySide6.QtSvg import QSvgRenderer

from nnviz.explain.terms import Face, Formula, Term
from nnviz.gui import theme

ziamath.config.svg2 = False  # Qt reads SVG 1.2 Tiny only.
_LAYOUT_SIZE = 100
_STAND_IN = "#010203"


class Extent(NamedTuple):
    width: float
    ascent: float
    descent: float


def extent(term: Term, size: int) -> Extent:
    if term.face is Face.LATEX:
        box, scale = _layout(term.source)[1], size / _LAYOUT_SIZE
        return Extent((box.right() + 3) * scale, -box.top() * scale, box.bottom() * scale)
    return Extent(_metrics(term.face, size).horizontalAdvance(term.source), 0.75 * size, size / 4)


def width(terms: Iterable[Term], size: int) -> float:
    return sum(extent(term, size).width for term in terms)


def draw_term(painter: QPainter, term: Term, x: float, y: float, size: int, color: str) -> None:
    """Draw with the left end of the baseline at (x, y)."""
    if term.face is Face.LATEX:
        box, scale = _layout(term.source)[1], size / _LAYOUT_SIZE
        target = QRectF(QPointF(x, y) + box.topLeft() * scale, box.size() * scale)
        _renderer(term.source, color).render(painter, target)
    else:
        painter.setFont(_font(term.face, size))
        painter.setPen(QColor(color))
        painter.drawText(QPointF(x, y), term.source)


def draw(
    painter: QPainter,
    formula: Formula,
    x: float,
    y: float,
    size: int,
    color: str = theme.INK,
    anchor: float = 0.5,
) -> None:
    """Draw on the baseline y. `anchor` is the share of the width that lies left of x."""
    x -= anchor * width(formula, size)
    for term in formula:
        draw_term(painter, term, x, y, size, color)
        x += extent(term, size).width


def write(
    painter: QPainter,
    text: str,
    box: QRectF,
    size: int = 12,
    color: str = theme.MUTED,
    align: Qt.AlignmentFlag = Qt.AlignmentFlag.AlignHCenter,
    bold: bool = False,
) -> None:
    """Write one line of plain words, shortened if it doesn't fit."""
    prepared = _prepared(text, size, bold, int(box.width()))
    room = box.size() - prepared.size()
    share = {Qt.AlignmentFlag.AlignLeft: 0, Qt.AlignmentFlag.AlignRight: 1}.get(align, 0.5)
    painter.setFont(theme.font(size, bold))
    painter.setPen(QColor(color))
    painter.drawStaticText(
        box.topLeft() + QPointF(share * room.width(), room.height() / 2), prepared
    )


@lru_cache(1024)
def _prepared(text: str, size: int, bold: bool, width: int) -> QStaticText:
    font = theme.font(size, bold)
    line = " ".join(text.splitlines())
    prepared = QStaticText(QFontMetricsF(font).elidedText(line, Qt.TextElideMode.ElideRight, width))
    prepared.setTextFormat(Qt.TextFormat.PlainText)
    prepared.prepare(font=font)
    return prepared


@lru_cache(4096)
def _layout(latex: str) -> tuple[str, QRectF]:
    latex = latex.replace(r"\hat{", r"\overset{\text{ˆ}}{")  # Or the hat is twice as wide.
    svg = ziamath.Latex(latex, size=_LAYOUT_SIZE, color=_STAND_IN).svg()
    return svg, QSvgRenderer(QByteArray(svg.encode())).viewBoxF()


@lru_cache(4096)
def _renderer(latex: str, color: str) -> QSvgRenderer:
    return QSvgRenderer(QByteArray(_layout(latex)[0].replace(_STAND_IN, color).encode()))


@cache
def _math_family() -> str:
    file = files("ziamath.fonts").joinpath("STIXTwoMath-Regular.ttf")
    return QFontDatabase.applicationFontFamilies(QFontDatabase.addApplicationFont(str(file)))[0]


@cache
def _font(face: Face, size: int) -> QFont:
    if face is not Face.PLAIN:
        return theme.font(round(0.82 * size), bold=face is Face.TITLE)
    result = QFont(theme.font(size))
    result.setFamily(_math_family())
    return result


@cache
def _metrics(face: Face, size: int) -> QFontMetricsF:
    return QFontMetricsF(_font(face, size))
