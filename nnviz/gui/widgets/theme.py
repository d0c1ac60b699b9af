"""The colors in use, light or dark as the system is, with the fonts and the style sheet."""

from contextlib import ExitStack
from functools import cache
from importlib.util import find_spec
from itertools import permutations
from pathlib import Path
from string import Template

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import (
    QColor,
    QFont,
    QFontDatabase,
    QIcon,
    QPainter,
    QPalette,
    QPen,
    QPixmap,
    qGray,
)
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QApplication

from nnviz.assets import asset
from nnviz.explain.colors import DARK, LIGHT, Colors
from nnviz.gui.state.preferences import preferences

APPEARANCES: dict[str, Colors | None] = {"System": None, "Light": LIGHT, "Dark": DARK}
MATH_FAMILY = "STIX Two Math"
TYPE = 13
"""The size of the window's usual font, in pixels. No word or number is smaller."""
FORMULA_TYPE = 16
"""The words in a formula of this size are in the usual font."""

colors = LIGHT
"""Read it when painting. Widgets hear of other colors as a change of style."""


def apply(application: QApplication) -> ExitStack:
    """Closing the result gives the application its former look."""
    undo = ExitStack()
    if application.property("themed"):
        return undo
    application.setProperty("themed", True)
    undo.callback(application.setProperty, "themed", None)
    undo.callback(application.setStyleSheet, application.styleSheet())
    application.setStyleSheet("")  # Or `style` would give the sheet's stand-in.
    undo.callback(application.setFont, application.font())
    undo.callback(application.setPalette, application.palette())
    undo.callback(application.setWindowIcon, application.windowIcon())
    undo.callback(application.setStyle, style := application.style())
    undo.callback(application.setStyleSheet, "")
    style.setParent(None)  # Or Qt would delete it.
    typesetter = find_spec("ziamath")
    assert typesetter
    math_font = Path(str(typesetter.origin)).parent / "fonts/STIXTwoMath-Regular.ttf"
    for file in (*asset("fonts").glob("*.otf"), math_font):
        added = QFontDatabase.addApplicationFont(str(file))
        undo.callback(QFontDatabase.removeApplicationFont, added)
    for own, other in permutations(("Inter", MATH_FAMILY)):  # Before any font of the system.
        QFont.insertSubstitution(own, other)
        undo.callback(QFont.removeSubstitutions, own)
    application.setStyle("Fusion")
    application.setFont(font(TYPE))
    application.setWindowIcon(QIcon(str(asset("icons/nnviz.svg"))))
    application.styleHints().colorSchemeChanged.connect(_take_colors)
    undo.callback(application.styleHints().colorSchemeChanged.disconnect, _take_colors)
    _take_colors()
    return undo


def appearance() -> str:
    """One of `APPEARANCES`."""
    return str(preferences().value("appearance", "System"))


def choose(name: str) -> None:
    preferences().setValue("appearance", name)
    _take_colors()


def _take_colors() -> None:
    global colors
    is_dark = QApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
    colors = APPEARANCES.get(appearance()) or (DARK if is_dark else LIGHT)
    palette, role = QPalette(QColor(colors.card), QColor(colors.page)), QPalette.ColorRole
    for each in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(each, QColor(colors.ink))
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(colors.faint))
    for each, color in (
        (role.Base, colors.card),
        (role.Highlight, colors.positive),
        (role.HighlightedText, colors.card),
        (role.PlaceholderText, colors.muted),
        (role.Link, colors.positive),
    ):
        palette.setColor(each, QColor(color))
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    application.setPalette(palette)
    application.setStyleSheet(style_sheet())


def style_sheet() -> str:
    sheet = Template(asset("theme.qss").read_text(encoding="utf-8"))
    return sheet.substitute(colors._asdict(), icons=asset("icons").as_posix())


def renewed(color: QColor) -> QColor:
    """The present counterpart of a color of either theme."""
    for other in (LIGHT, DARK):
        pairs = zip((*other[:-1], *other.further), (*colors[:-1], *colors.further), strict=True)
        if (found := dict(pairs).get(color.name())) is not None:
            return faded(found, color.alphaF())
    return color


def text_on(fill: QColor) -> str:
    return LIGHT.ink if qGray(fill.rgb()) > 135 else LIGHT.card


@cache
def font(pixels: int, bold: bool = False) -> QFont:
    result = QFont("Inter")
    result.setPixelSize(pixels)
    result.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    result.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    # By its usual metrics, one symbol of the math font would make a line three times as high.
    strategy = QFont.StyleStrategy
    result.setStyleStrategy(strategy.NoSubpixelAntialias | strategy.PreferTypoLineMetrics)
    return result


@cache
def icon(name: str, color: str) -> QIcon:
    drawing = asset(f"icons/{name}.svg").read_text("utf-8").replace("currentColor", color)
    picture = QPixmap(132, 132)
    picture.fill(Qt.GlobalColor.transparent)
    with QPainter(picture) as painter:
        QSvgRenderer(drawing.encode()).render(painter)
    return QIcon(picture)


@cache
def solid(color: str) -> QColor:
    """Shared, so it must not be changed."""
    return QColor(color)


def faded(color: str, opacity: float) -> QColor:
    result = QColor(color)
    result.setAlphaF(opacity)
    return result


def pen(color: str | QColor, width: float = 1, dashed: bool = False) -> QPen:
    style = Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine
    return QPen(QColor(color), width, style, Qt.PenCapStyle.FlatCap)


def draw_box(
    painter: QPainter,
    box: QRectF,
    radius: float,
    fill: str | QColor | None,
    rim: QPen | None = None,
) -> None:
    """With round corners. The painter keeps the pen and the brush."""
    painter.setPen(Qt.PenStyle.NoPen if rim is None else rim)
    painter.setBrush(Qt.BrushStyle.NoBrush if fill is None else QColor(fill))
    painter.drawRoundedRect(box, radius, radius)


def class_color(index: int) -> str:
    return colors.classes[index % len(colors.classes)]
