"""A panel as a figure of any size, with a title and no controls: as pixels, as SVG or as PDF."""

import re
from base64 import b64decode, b64encode
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from math import ceil
from typing import NamedTuple, Self

from PySide6.QtCore import (
    QBuffer,
    QCoreApplication,
    QEvent,
    QMarginsF,
    QPoint,
    QRect,
    QSize,
    QSizeF,
    Qt,
)
from PySide6.QtGui import (
    QFontMetrics,
    QImage,
    QPageSize,
    QPaintDevice,
    QPainter,
    QPdfWriter,
    QPicture,
    QRegion,
)
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractScrollArea,
    QComboBox,
    QGraphicsItem,
    QGraphicsView,
    QLabel,
    QLineEdit,
    QScrollBar,
    QSlider,
    QWidget,
)

from nnviz.exports.png import png_bytes
from nnviz.gui.widgets import theme
from nnviz.gui.widgets.panel import Panel

ROOMY = QSize(520, 380)
"""A plot is laid out at about this size, and then magnified, type and all."""
SPREADS = 1, 1.25, 1.6, 2, 3
MARGIN, TITLE, FOR_A_TITLE, WIDEST = 13, 15, QSize(0, 30), 1800
_WRAPPED = Qt.TextFlag.TextWordWrap.value
_FOR_OTHER_PROGRAMS = {
    'font-family="Inter[^"]*"': 'font-family="Inter, Helvetica, Arial, sans-serif"',
    'font-family="STIX[^"]*"': 'font-family="STIX Two Math, Times New Roman, serif"',
}
_SHARP_IMAGE = r'(image-rendering="optimizeSpeed"[^<>]*;base64,)([^"<>]+)(?="[^<>]*>)'
_CONTROLS = QAbstractButton, QComboBox, QSlider, QLineEdit


def natural_size(panel: Panel) -> QSize:
    """A single plot suits any size. Several plots, or a table, need the room that they have."""
    own = panel.size() / panel.factor
    is_plot = panel.listing() and own.height() < 1.4 * ROOMY.height()
    whole = QSize(min(ceil(panel.whole_width()) + 2 * MARGIN, WIDEST), 0)
    return (ROOMY if is_plot else own + FOR_A_TITLE).expandedTo(whole)


class Pose(NamedTuple):
    """How a panel is laid out for a figure."""

    size: QSize
    title: str = ""
    spread: float = 1
    """How much more room than usual it gets, for smaller type."""

    def with_whole_names(self, panel: Panel) -> Self:
        """With the least spread at which the fewest texts are shortened or scrolled away."""
        shortened = {}
        for spread in SPREADS:
            pose = self._replace(spread=spread)
            shortened[spread] = _svg(panel, pose._replace(title="")).count("…")
            with _posing(panel, *_room(panel, pose)):
                bars = (bar for area in _scrolling(panel) for bar in area.findChildren(QScrollBar))
                shortened[spread] += any(bar.maximum() for bar in bars)
            if not shortened[spread]:
                return pose
        return self._replace(spread=min(shortened, key=shortened.__getitem__))


@contextmanager
def _posing(panel: Panel, size: QSize, scale: float) -> Iterator[None]:
    """Lays the panel out at this size until the block ends, with nothing selected."""
    parent, place = panel.parentWidget(), panel.geometry()
    around = parent.layout() if parent else None
    assert around
    with ExitStack() as undo:
        around.setEnabled(False)
        undo.callback(around.setEnabled, True)
        undo.callback(_lay_out, panel, place)
        panel.window().setProperty("oversampling", max(scale, 1))
        undo.enter_context(panel.workspace.unmarked())
        undo.callback(panel.window().setProperty, "oversampling", None)
        for view in panel.findChildren(QAbstractItemView):
            if (marks := view.selectionModel()) and view.isVisible():
                undo.callback(marks.select, marks.selection(), marks.SelectionFlag.Select)
                marks.clearSelection()
        for area in _scrolling(panel):
            undo.callback(area.setVerticalScrollBarPolicy, area.verticalScrollBarPolicy())
            undo.callback(area.setHorizontalScrollBarPolicy, area.horizontalScrollBarPolicy())
            area.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
            area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        undo.callback(panel.remark.setAlignment, panel.remark.alignment())
        panel.remark.setAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        left_out = [each for each in panel.findChildren(QWidget) if _is_control(each)]
        left_out += [each for each in (panel.title, panel.readout) if each.isVisible()]
        for each in left_out:
            undo.callback(each.show)
        for _ in range(3):  # A new size may make the panel show a control again.
            _lay_out(panel, QRect(place.topLeft(), size))
            for each in left_out:
                each.hide()
        yield


def _scrolling(panel: Panel) -> list[QAbstractScrollArea]:
    areas = panel.findChildren(QAbstractScrollArea)
    return [each for each in areas if each.isVisible() and not isinstance(each, QGraphicsView)]


def _is_control(widget: QWidget) -> bool:
    is_caption = isinstance(widget, QLabel) and isinstance(widget.buddy(), _CONTROLS)
    is_hint = isinstance(widget, QLabel) and widget.text().startswith(("Click", "Point at"))
    return widget.isVisible() and (is_caption or is_hint or isinstance(widget, _CONTROLS))


def _lay_out(panel: Panel, place: QRect) -> None:
    panel.setGeometry(place)
    for widget in (*reversed(panel.findChildren(QWidget)), panel):
        if layout := widget.layout():
            layout.invalidate()
            layout.activate()
    QCoreApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)


@contextmanager
def _uncached(panel: Panel) -> Iterator[None]:
    """A cached item would be drawn as the pixels that it has on the screen."""
    items = [item for view in panel.findChildren(QGraphicsView) for item in view.items()]
    modes = [item.cacheMode() for item in items]
    for item in items:
        item.setCacheMode(QGraphicsItem.CacheMode.NoCache)
    try:
        yield
    finally:
        for item, mode in zip(items, modes, strict=True):
            item.setCacheMode(mode)


def _heading(panel: Panel, pose: Pose) -> tuple[float, QRect, int]:
    """The title's magnification, its box before that, and the pixels that it takes."""
    size, least = pose.size, natural_size(panel)
    scale = min(size.width() / least.width(), size.height() / least.height())
    metrics = QFontMetrics(theme.font(TITLE, bold=True))
    box = QRect(round(MARGIN / pose.spread), 9, 0, 0)
    box.setWidth(round(size.width() / scale) - 2 * MARGIN)
    box.setHeight(metrics.boundingRect(box, _WRAPPED, pose.title).height())
    return scale, box, min(round(scale * box.bottom()), size.height() // 2) if pose.title else 0


def _room(panel: Panel, pose: Pose) -> tuple[QSize, float]:
    """The size at which the panel is laid out below the title, and its magnification."""
    scale, _, top = _heading(panel, pose)
    inner = scale / panel.factor / pose.spread
    return (pose.size - QSize(0, top)) / inner, inner


def _draw(panel: Panel, pose: Pose, device: QPaintDevice) -> None:
    (scale, box, top), (below, inner) = _heading(panel, pose), _room(panel, pose)
    with _posing(panel, below, inner), _uncached(panel), QPainter(device) as painter:
        painter.fillRect(QRect(QPoint(), pose.size), theme.solid(theme.colors.card))
        painter.scale(scale, scale)
        painter.setFont(theme.font(TITLE, bold=True))
        painter.setPen(theme.solid(theme.colors.ink))
        painter.drawText(box, _WRAPPED, pose.title)
        painter.resetTransform()
        painter.translate(0, top)
        painter.scale(inner, inner)
        for part in panel.children():  # The panel itself would bring its border.
            if isinstance(part, QWidget) and part.isVisible() and not part.isWindow():
                QWidget.render(
                    part, painter, part.pos(), QRegion(), QWidget.RenderFlag.DrawChildren
                )


def image_of(panel: Panel, pose: Pose) -> QImage:
    image = QImage(pose.size, QImage.Format.Format_RGB32)
    _draw(panel, pose, image)
    return image


def _strokes(panel: Panel, pose: Pose) -> QPicture:
    """Given a widget directly, Qt writes a PDF as pixels, and clips an SVG in the wrong places."""
    _draw(panel, pose, strokes := QPicture())
    return strokes


def _svg(panel: Panel, pose: Pose) -> str:
    generator = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)
    generator.setOutputDevice(file := QBuffer())
    generator.setSize(pose.size)
    generator.setViewBox(QRect(QPoint(), pose.size))
    generator.setResolution((strokes := _strokes(panel, pose)).logicalDpiX())
    generator.setTitle(pose.title or panel.name)
    generator.setDescription("")
    with QPainter(generator) as painter:
        painter.drawPicture(0, 0, strokes)
    return bytes(file.data().data()).decode()


def svg_of(panel: Panel, pose: Pose) -> bytes:
    text = _svg(panel, pose)
    for written, better in _FOR_OTHER_PROGRAMS.items():
        text = re.sub(f"{written}(?=[^<>]*>)", better, text)
    return re.sub(_SHARP_IMAGE, _enlarged, text).encode()


def _enlarged(match: re.Match[str]) -> str:
    """Many readers of SVG blur a small image however it is marked, so they get a large one."""
    image = QImage.fromData(b64decode(match[2]))
    larger = image.scaled(image.size() * ceil(400 / max(image.width(), image.height())))
    return match[1] + b64encode(png_bytes(larger)).decode()


def pdf_of(panel: Panel, pose: Pose) -> bytes:
    strokes = _strokes(panel, pose)
    (file := QBuffer()).open(QBuffer.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(file)
    writer.setResolution(strokes.logicalDpiX())
    inches = QSizeF(pose.size) / 96
    writer.setPageSize(
        QPageSize(inches, QPageSize.Unit.Inch, "", QPageSize.SizeMatchPolicy.ExactMatch)
    )
    writer.setPageMargins(QMarginsF())
    with QPainter(writer) as painter:
        painter.scale(ratio := strokes.logicalDpiX() / 96, ratio)
        painter.drawPicture(0, 0, strokes)
    return bytes(file.data().data())
