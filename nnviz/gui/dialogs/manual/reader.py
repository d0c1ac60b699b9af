"""One page of the manual, in a column that is comfortable to read."""

from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QEvent, QRectF, QRegularExpression, Qt, QUrl, Signal
from PySide6.QtGui import (
    QColor,
    QDesktopServices,
    QImage,
    QPainter,
    QPaintEvent,
    QResizeEvent,
    QTextCursor,
    QTextDocument,
)
from PySide6.QtWidgets import QTextBrowser, QTextEdit

from nnviz.gui.dialogs.manual import look, pages
from nnviz.gui.widgets import theme

COLUMN, MARGIN = 720, 28


class Bookmark(NamedTuple):
    page: Path
    scrolled: int


class Reader(QTextBrowser):
    moved = Signal()

    def __init__(self, page: Path) -> None:
        super().__init__(openLinks=False)
        self.setAccessibleName("Page of the manual")
        self.setFrameShape(QTextBrowser.Shape.NoFrame)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.anchorClicked.connect(self._follow)
        self.page, self._query, self._colors = page, "", theme.colors
        self.history: list[Bookmark] = []
        self._load(page)

    def open_page(self, page: Path, anchor: str = "") -> None:
        self.history.append(Bookmark(self.page, self.verticalScrollBar().value()))
        self._load(page)
        for heading in pages.headings(self.document()):
            if pages.anchor_of(heading.text()) == anchor:
                self._scroll_to(heading.position(), 16)
                break

    def open_hit(self, hit: pages.Hit) -> None:
        self.open_page(hit.section.page)
        self._scroll_to(hit.position, 90 if hit.at else 16)

    def go_back(self) -> None:
        if self.history:
            page, scrolled = self.history.pop()
            self._load(page, scrolled)

    def mark(self, query: str) -> None:
        self._query, marks = query, []
        for word in pages.patterns(query):
            cursor, pattern = QTextCursor(self.document()), QRegularExpression(f"(*UCP){word}")
            exactly = QTextDocument.FindFlag.FindCaseSensitively
            while not (cursor := self.document().find(pattern, cursor, exactly)).isNull():
                marks.append(mark := QTextEdit.ExtraSelection())
                mark.cursor = cursor
                mark.format.setBackground(QColor(theme.colors.glow))
        self.setExtraSelections(marks)

    def resizeEvent(self, event: QResizeEvent) -> None:
        top = self.cursorForPosition(self.viewport().rect().topLeft()).position()
        super().resizeEvent(event)
        if event.size().width() != event.oldSize().width():
            is_scrolled = self.verticalScrollBar().value() > 0
            self._fit()
            self._scroll_to(top if is_scrolled else 0, 0 if is_scrolled else MARGIN)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        is_restyled = event.type() == QEvent.Type.StyleChange and self.isVisible()
        if is_restyled and self._colors is not theme.colors:
            self._load(self.page, self.verticalScrollBar().value())

    def paintEvent(self, event: QPaintEvent) -> None:
        """Qt's own background of a block has neither padding nor round corners."""
        layout, pad = self.document().documentLayout(), look.CODE_PADDING
        with QPainter(self.viewport()) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.translate(0, -self.verticalScrollBar().value())
            for first, last in self._code:
                top = layout.blockBoundingRect(first).top() - pad
                height = layout.blockBoundingRect(last).bottom() + pad - top
                box = QRectF(self._margin, top, self._column, height)
                theme.draw_box(painter, box, 7, theme.colors.page)
        super().paintEvent(event)

    @property
    def _column(self) -> int:
        return min(self.viewport().width() - 2 * MARGIN, COLUMN)

    @property
    def _margin(self) -> float:
        return (self.viewport().width() - self._column) // 2

    def _load(self, page: Path, scrolled: int = 0) -> None:
        self.page, self._colors = page, theme.colors
        self.setExtraSelections([])
        document = pages.read(page)
        look.set_type(document)
        runs = (
            list(run) for is_code, run in groupby(pages.blocks(document), look.is_code) if is_code
        )
        self._code = [(run[0], run[-1]) for run in runs]
        letters = (run.format for block in pages.blocks(document) for run in block.textFormats())
        names = {each.toImageFormat().name() for each in letters if each.isImageFormat()}
        self._pictures = {name: QImage(page.parent / name) for name in names}
        self.setDocument(document)
        self._document = document  # The browser doesn't own it.
        self._fit()
        self.verticalScrollBar().setValue(scrolled)
        self.mark(self._query)
        self.moved.emit()

    def _fit(self) -> None:
        """Pictures are scaled here, since Qt's painter would make their small type ragged."""
        document, ratio = self.document(), self.devicePixelRatioF()
        for name, picture in self._pictures.items():
            width = round(min(picture.width(), self._column) * ratio)
            fitted = picture.scaledToWidth(width, Qt.TransformationMode.SmoothTransformation)
            with QPainter(fitted) as painter:
                painter.setPen(QColor(theme.colors.line))
                painter.drawRect(fitted.rect().adjusted(0, 0, -1, -1))
            fitted.setDevicePixelRatio(ratio)
            document.addResource(QTextDocument.ResourceType.ImageResource, QUrl(name), fitted)
        frame = document.rootFrame().frameFormat()
        frame.setMargin(MARGIN)
        frame.setLeftMargin(self._margin)
        frame.setRightMargin(self._margin)
        document.rootFrame().setFrameFormat(frame)
        document.size()  # Lays it all out, so that the scroll bar has its range.

    def _scroll_to(self, position: int, below_top: int) -> None:
        cursor, bar = QTextCursor(self.document()), self.verticalScrollBar()
        cursor.setPosition(position)
        bar.setValue(bar.value() + self.cursorRect(cursor).top() - below_top if position else 0)

    def _follow(self, link: QUrl) -> None:
        target = QUrl.fromLocalFile(self.page).resolved(link)
        if target.isLocalFile() and target.path().endswith(".md"):
            self.open_page(Path(target.toLocalFile()), target.fragment())
        else:
            QDesktopServices.openUrl(target)
