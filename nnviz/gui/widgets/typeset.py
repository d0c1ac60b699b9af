"""Drawing formulas. LaTeX is slow to lay out, so each term is laid out once and kept.

Indices change with every edit and every move of the pointer. So in a term such as W^{(2)}_{3,4}
only the W is laid out, and the digits are drawn beside it.
"""

import json
import re
from base64 import b64encode
from collections.abc import Iterable
from functools import cache, lru_cache
from math import ceil
from typing import Literal, NamedTuple, cast

from PySide6.QtCore import QBuffer, QPointF, QRectF, Qt
from PySide6.QtGui import QFont, QFontMetricsF, QGuiApplication, QImage, QPainter, QStaticText
from PySide6.QtSvg import QSvgRenderer

from nnviz.assets import asset
from nnviz.explain.symbols.terms import Face, Formula, Term
from nnviz.gui.widgets import theme

_LAYOUT_SIZE = 100
_STAND_IN = "#010203"
_INDEXED = re.compile(r"([^^_]+)(?:\^\{([()\d]+(?:\\prime)?)\})?(?:_\{([\d,:]+)\})?")
_RAISED, _LOWERED = 0.4, 0.24


class Extent(NamedTuple):
    width: float
    ascent: float
    descent: float


def extent(term: Term, size: int) -> Extent:
    return _extent(term.source, term.face, size)


def width(terms: Iterable[Term], size: int) -> float:
    return sum(extent(term, size).width for term in terms)


def draw_term(painter: QPainter, term: Term, x: float, y: float, size: int, color: str) -> None:
    """Draw with the left end of the baseline at (x, y)."""
    if term.face is Face.LATEX:
        base, above, below = _split(term.source)
        box, scale = _layout(base)[1], size / _LAYOUT_SIZE
        target = QRectF(QPointF(x, y) + box.topLeft() * scale, box.size() * scale)
        _renderer(base, color).render(painter, target)
        painter.setFont(_font(Face.PLAIN, _index_size(size)))
        painter.setPen(theme.solid(color))
        for text, drop in ((above, -_RAISED), (below, _LOWERED)):
            if text:
                painter.drawText(QPointF(target.right() + 0.03 * size, y + drop * size), text)
    else:
        painter.setFont(_font(term.face, size))
        painter.setPen(theme.solid(color))
        painter.drawText(QPointF(x, y), term.source)


def draw(
    painter: QPainter,
    formula: Formula,
    x: float,
    y: float,
    size: int,
    color: str | None = None,
    anchor: float = 0.5,
) -> None:
    """Draw on the baseline y. `anchor` is the share of the width that lies left of x."""
    x -= anchor * width(formula, size)
    for term in formula:
        draw_term(painter, term, x, y, size, color or theme.colors.ink)
        x += extent(term, size).width


def write(
    painter: QPainter,
    text: str,
    box: QRectF,
    size: int = theme.TYPE,
    color: str | None = None,
    anchor: float = 0.5,
    bold: bool = False,
) -> None:
    """Write one line of plain words, shortened if it doesn't fit. `anchor` is 0 for flush left."""
    left, top, width, height = cast(tuple[float, ...], box.getRect())
    prepared, own_width, own_height = _prepared(text, size, bold, int(width))
    painter.setFont(theme.font(size, bold))
    painter.setPen(theme.solid(color or theme.colors.muted))
    place = QPointF(left + anchor * (width - own_width), top + (height - own_height) / 2)
    painter.drawStaticText(place, prepared)


def write_letters(
    painter: QPainter, letters: Iterable[tuple[str, float, float]], size: int, color: str
) -> None:
    """Each around its x and y. For many, that takes a fraction of the time of `write`."""
    painter.setFont(theme.font(size))
    painter.setPen(theme.solid(color))
    for letter, x, y in letters:
        prepared, width, height = _prepared(letter, size, False, 2 * size + 8)
        painter.drawStaticText(QPointF(x - width / 2, y - height / 2), prepared)


def write_lines(
    painter: QPainter, text: str, box: QRectF, size: int, color: str, anchor: Literal[0, 1]
) -> None:
    """Like `write`, but on as many lines as the box has room for."""
    side = Qt.AlignmentFlag.AlignRight if anchor else Qt.AlignmentFlag.AlignLeft
    flags = (side | Qt.AlignmentFlag.AlignVCenter).value | Qt.TextFlag.TextWordWrap.value
    needed = QFontMetricsF(theme.font(size)).boundingRect(box, flags, text)
    is_short = line_width(text, size) <= box.width()
    if is_short or needed.height() > box.height() + 2 or needed.width() > box.width():
        write(painter, text, box, size, color, anchor)
    else:
        painter.setFont(theme.font(size))
        painter.setPen(theme.solid(color))
        painter.drawText(box, flags | Qt.TextFlag.TextDontClip.value, text)


@lru_cache(1024)
def line_width(text: str, size: int) -> float:
    """The room that `write` needs."""
    return QFontMetricsF(theme.font(size)).horizontalAdvance(text) + 2


def first_fitting(texts: Iterable[str], room: float, size: int) -> str:
    """Nothing, if none fits."""
    return next((text for text in texts if line_width(text, size) <= room), "")


@lru_cache(1024)
def _prepared(text: str, size: int, bold: bool, width: int) -> tuple[QStaticText, float, float]:
    font = theme.font(size, bold)
    line = " ".join(text.splitlines())
    prepared = QStaticText(QFontMetricsF(font).elidedText(line, Qt.TextElideMode.ElideRight, width))
    prepared.setTextFormat(Qt.TextFormat.PlainText)
    prepared.prepare(font=font)
    return prepared, prepared.size().width(), prepared.size().height()


@lru_cache(8192)
def _extent(source: str, face: Face, size: int) -> Extent:
    if face is not Face.LATEX:
        return Extent(_metrics(face, size).horizontalAdvance(source), 0.75 * size, size / 4)
    base, above, below = _split(source)
    box, scale = _layout(base)[1], size / _LAYOUT_SIZE
    indices = _metrics(Face.PLAIN, _index_size(size))
    return Extent(
        (box.right() + (8 if above or below else 3)) * scale
        + max(map(indices.horizontalAdvance, (above, below))),
        max(-box.top() * scale, size if above else 0),
        max(box.bottom() * scale, 0.36 * size if below else 0),
    )


def _index_size(size: int) -> int:
    """In small formulas, indices shrink less than they would in print."""
    return max(round(0.72 * size), min(size - 2, theme.TYPE))


@lru_cache(4096)
def _split(latex: str) -> tuple[str, str, str]:
    """The part to lay out, and the plain indices above and below it."""
    match = _INDEXED.fullmatch(latex)
    if match is None:
        return latex, "", ""
    return match[1], (match[2] or "").replace(r"\prime", "′"), match[3] or ""


@lru_cache(4096)
def _layout(latex: str) -> tuple[str, QRectF]:
    svg = _ready_made().get(latex) or laid_out(latex)
    return svg, QSvgRenderer(svg.encode()).viewBoxF()


@cache
def _ready_made() -> dict[str, str]:
    """The examples' symbols, as `benchmarks.symbols` has laid them out."""
    return dict(json.loads(asset("fonts/symbols.json").read_bytes()))


def laid_out(latex: str) -> str:
    import ziamath

    ziamath.config.svg2 = False  # Qt reads SVG 1.2 Tiny only.
    latex = latex.replace(r"\hat{", r"\overset{\text{ˆ}}{")  # Or the hat is twice as wide.
    latex = latex.replace(r"\ast", "∗")  # Or it is raised, like a footnote's.
    return str(ziamath.Latex(latex, size=_LAYOUT_SIZE, color=_STAND_IN).svg())


@lru_cache(4096)
def _renderer(latex: str, color: str) -> QSvgRenderer:
    return QSvgRenderer(_layout(latex)[0].replace(_STAND_IN, color).encode())


@lru_cache(256)
def picture_html(latex: str, size: float, color: str) -> str:
    """An image for rich text, on its baseline. Empty if the LaTeX can't be laid out."""
    try:
        box, scale = _layout(latex)[1], size / _LAYOUT_SIZE
    except Exception:  # The library has no error of its own for bad LaTeX.
        return ""
    # Qt can only center it, a little above the baseline. So it gets the same room on either side.
    ink, lift = QRectF(box.topLeft() * scale, box.size() * scale), round(size / 8)
    across, half = ceil(ink.width()) + 2, ceil(max(-ink.top() - lift, ink.bottom() + lift))
    ratio = max(ceil(screen.devicePixelRatio()) for screen in QGuiApplication.screens())
    image = QImage(across * ratio, 2 * half * ratio, QImage.Format.Format_ARGB32_Premultiplied)
    if image.isNull() or ink.isEmpty():
        return ""
    image.fill(Qt.GlobalColor.transparent)
    with QPainter(image) as painter:
        painter.scale(ratio, ratio)
        _renderer(latex, color).render(painter, ink.translated(1 - ink.left(), half + lift))
    image.save(file := QBuffer(), "PNG")  # type: ignore[call-overload]
    source = f"data:image/png;base64,{b64encode(file.data().data()).decode()}"
    return f"<img src='{source}' width={across} height={2 * half} style='vertical-align: middle'>"


@cache
def _font(face: Face, size: int) -> QFont:
    if face is not Face.PLAIN:
        return theme.font(round(0.82 * size), bold=face is Face.TITLE)
    result = QFont(theme.font(size))
    result.setFamily(theme.MATH_FAMILY)
    return result


@cache
def _metrics(face: Face, size: int) -> QFontMetricsF:
    return QFontMetricsF(_font(face, size))
