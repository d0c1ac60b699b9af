"""The small pictures on the palette's tiles, drawn from the real functions and data."""

from functools import cache, lru_cache

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

from nnviz.data.builtin import shipped
from nnviz.data.builtin.catalog import load_data
from nnviz.data.builtin.sketches import sketch_sample
from nnviz.data.handwriting.strokes import SIDE
from nnviz.engine.activations import ACTIVATIONS, softmax
from nnviz.engine.arrays import Matrix
from nnviz.engine.layers.dense import Layer
from nnviz.explain.layers.tiles import TILES
from nnviz.explain.symbols.terms import Term
from nnviz.gui.canvas.pieces import Piece
from nnviz.gui.widgets import heat_maps, theme, typeset

MARGIN = 20
"""How far a picture may reach out of its box."""
_TEXTS = {"names": "emma\nnoah", "austen": "It is a\ntruth", "sort": "503\n=035"}
_SVG = """<svg viewBox="-28 -28 56 56">
<g fill="none" stroke="currentColor" stroke-width="{}">{}</g></svg>"""


def draw_piece(painter: QPainter, piece: Piece, box: QRectF) -> None:
    """From a kept image, since the whole palette is painted with each change of the layout."""
    scale = painter.deviceTransform().m11()
    art = _art(piece, box.width(), box.height(), scale, theme.colors)
    corner = box.topLeft() - QPointF(MARGIN, MARGIN)
    painter.drawImage(QRectF(corner, art.size().toSizeF() / scale), art)


@lru_cache(128)
def _art(piece: Piece, width: float, height: float, scale: float, colors: object) -> QImage:
    size = QSizeF(width + 2 * MARGIN, height + 2 * MARGIN) * scale
    art = QImage(size.toSize(), QImage.Format.Format_ARGB32_Premultiplied)
    art.fill(0)
    with QPainter(art) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.scale(scale, scale)
        _draw(painter, piece, QRectF(MARGIN, MARGIN, width, height))
    return art


def _draw(painter: QPainter, piece: Piece, box: QRectF) -> None:
    painter.setPen(theme.pen(theme.colors.ink, 1.6))
    painter.setBrush(QColor(theme.colors.page))
    side, middle = min(box.width(), box.height()), box.center()
    match piece.kind:
        case "neuron":
            painter.drawEllipse(middle, 0.42 * side, 0.42 * side)
        case "layer":
            art = TILES[piece.name or Layer.name].art
            size = min(2.15 * side, box.width() + 6, 58)
            svg = _SVG.format(1.6 * 56 / size, art).replace("currentColor", theme.colors.ink)
            QSvgRenderer(svg.encode()).render(painter, _square(middle, size))
        case "features":
            baseline = middle.y() + side / 5
            typeset.draw(painter, (Term(r"\phi"),), middle.x(), baseline, int(0.8 * side))
        case "activation":
            z = np.linspace(-4, 4, 41)
            curve = _fitted(np.column_stack([z, ACTIVATIONS[piece.name](z)]), _inset(box))
            painter.drawPolyline([QPointF(x, y) for x, y in curve])
        case "softmax":
            box = _inset(box)
            shares = softmax(np.array([[0.0, 1.1, 0.4]]))[0]
            for i, share in enumerate(shares / shares.max()):
                left, height = middle.x() + 10 * i - 14, share * box.height()
                bar = QRectF(left, box.bottom() - height, 8, height)
                painter.fillRect(bar, QColor(theme.colors.ink))
        case "data" if piece.name in ("mnist", "cat-sketches"):
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(_square(middle, side), _picture(piece.name, theme.colors.ink))
        case "data" if piece.name in _TEXTS:
            font = painter.font()
            font.setPixelSize(max(int(0.4 * side), 9))
            painter.setFont(font)
            room = box.adjusted(-MARGIN, -MARGIN, MARGIN, MARGIN)
            painter.drawText(room, Qt.AlignmentFlag.AlignCenter, _TEXTS[piece.name])
        case "data":
            points, classes = _scatter(piece.name)
            painter.setPen(Qt.PenStyle.NoPen)
            spare = max(box.width() - 1.25 * side, 0) / 2
            fitted = _fitted(points, box.adjusted(spare, 0, -spare, 0))
            for (x, y), index in zip(fitted, classes, strict=True):
                painter.setBrush(QColor(theme.class_color(index)))
                painter.drawEllipse(QPointF(x, y), 0.8 + side / 80, 0.8 + side / 80)


def _square(middle: QPointF, side: float) -> QRectF:
    return QRectF(middle.x() - side / 2, middle.y() - side / 2, side, side)


def _inset(box: QRectF) -> QRectF:
    width, height = min(box.width() - 2, 40), min(0.75 * box.height(), 21)
    return QRectF(box.center() - QPointF(width, height) / 2, QSizeF(width, height))


def _fitted(points: Matrix, box: QRectF) -> Matrix:
    unit = (points - points.min(axis=0)) / np.ptp(points, axis=0)
    fitted: Matrix = unit * (box.width(), -box.height()) + (box.left(), box.bottom())
    return fitted


@cache
def _scatter(name: str) -> tuple[Matrix, list[int]]:
    data = load_data(name)
    x, y = data.train.x[:180], data.train.y[:180]
    if data.classes:
        return x[:, :2], y.tolist()
    return np.column_stack([x[:90, 0], y[:90, 0]]), [1] * 90


@cache
def _picture(name: str, color: str) -> QImage:
    ink = shipped.mnist_part("train", 8).x[7] if name == "mnist" else sketch_sample()
    pixels = np.full((SIDE, SIDE, 4), heat_maps.rgba(color), np.uint8)
    pixels[..., 3] = 255 * ink.reshape(pixels.shape[:2])
    return heat_maps.image(pixels)
