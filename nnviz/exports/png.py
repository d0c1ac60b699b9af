"""PNG files, drawn by Qt without a window."""

from PySide6.QtCore import QBuffer, QByteArray
from PySide6.QtGui import QFontDatabase, QGuiApplication, QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

from nnviz.assets import asset

SCALE = 3
"""About 290 dots an inch, which is enough for print."""
WIDEST = 20_000
"""In pixels. A deep network gets fewer dots an inch, since Qt paints up to 32,767."""


def png_of_svg(svg: bytes) -> bytes:
    # Fonts need an application. One that is made here goes again, or no window could open later.
    arguments = ["nnviz", "-platform", "offscreen"]
    own = None if QGuiApplication.instance() else QGuiApplication(arguments)
    if "Inter" not in QFontDatabase.families():  # Without a window, Windows offers no fonts at all.
        QFontDatabase.addApplicationFont(str(asset("fonts/Inter-Regular.otf")))
    renderer = QSvgRenderer(QByteArray(svg.replace(b'"Inter, sans-serif"', b'"Inter"')))
    size = renderer.defaultSize()
    image = QImage(size * min(SCALE, WIDEST / size.width()), QImage.Format.Format_RGB32)
    image.fill(0xFFFFFFFF)
    with QPainter(image) as painter:
        renderer.render(painter)
    contents = png_bytes(image)
    if own:
        own.shutdown()
    return contents


def png_bytes(image: QImage) -> bytes:
    file = QBuffer()
    image.save(file, "PNG")  # type: ignore[call-overload]
    return bytes(file.data().data())
