"""How a page of Markdown is set: its type, its spacing and its tables."""

from PySide6.QtGui import (
    QColor,
    QFont,
    QFontDatabase,
    QTextBlock,
    QTextBlockFormat,
    QTextCharFormat,
    QTextCursor,
    QTextDocument,
    QTextFormat,
    QTextFrameFormat,
    QTextLength,
    QTextTable,
)

from nnviz.gui.dialogs.manual.pages import blocks
from nnviz.gui.widgets import theme

BODY, SMALL, CODE, LEADING = 15, 14, 13, 1.55
HEADINGS = {1: 27, 2: 20}
CODE_PADDING = 12


def is_code(block: QTextBlock) -> bool:
    return block.blockFormat().hasProperty(QTextFormat.Property.BlockCodeLanguage)


def set_type(document: QTextDocument) -> None:
    document.setDefaultFont(theme.font(BODY))
    document.setIndentWidth(24)
    for block in blocks(document):
        level, is_cell = block.blockFormat().headingLevel(), QTextCursor(block).currentTable()
        size = HEADINGS.get(level, BODY + 1) if level else SMALL if is_cell else BODY
        _space(block, size, bool(is_cell))
        for run in block.textFormats():
            cursor = QTextCursor(block)
            cursor.setPosition(block.position() + run.start)
            cursor.setPosition(cursor.position() + run.length, QTextCursor.MoveMode.KeepAnchor)
            cursor.setCharFormat(_letters(run.format, block, size))
    for table in document.rootFrame().childFrames():
        if isinstance(table, QTextTable):
            _rule(table)


def _space(block: QTextBlock, size: int, is_cell: bool) -> None:
    look = block.blockFormat()
    above, below = (0, 0) if is_cell else (0, 6) if block.textList() else (8, 12)
    if block.text() == "\u200b":
        above, below, size = 0, 0, 1
    elif look.headingLevel():
        above, below = 30, 8
    elif is_code(block):
        above, below = (
            0 if is_code(b) else 2 * CODE_PADDING for b in (block.previous(), block.next())
        )
        look.setLeftMargin(CODE_PADDING)
        look.setRightMargin(CODE_PADDING)
        look.setNonBreakableLines(False)
        size = CODE
    look.setTopMargin(above)
    look.setBottomMargin(below)
    if "\ufffc" not in block.text():  # A fixed height keeps other fonts' symbols from adding to it.
        look.setLineHeight(
            round(LEADING * size), QTextBlockFormat.LineHeightTypes.FixedHeight.value
        )
    QTextCursor(block).setBlockFormat(look)


def _letters(look: QTextCharFormat, block: QTextBlock, size: int) -> QTextCharFormat:
    look, is_bold = QTextCharFormat(look), look.fontWeight() > QFont.Weight.Normal
    look.clearProperty(QTextFormat.Property.FontSizeAdjustment)
    look.clearProperty(QTextFormat.Property.FontPointSize)
    font = QFont(theme.font(size, is_bold))
    font.setItalic(look.fontItalic())
    if is_code(block) or look.fontFixedPitch():
        font.setFamilies(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont).families())
        font.setPixelSize(max(size - 2, CODE))
        if not is_code(block):
            look.setBackground(QColor(theme.colors.page))
    look.setFont(font)
    look.setForeground(QColor(theme.colors.positive if look.isAnchor() else theme.colors.ink))
    return look


def _rule(table: QTextTable) -> None:
    """A line under each row, and none around or between the columns."""
    look = table.format()
    look.setBorder(0)
    look.setBorderCollapse(True)
    look.setCellSpacing(0)
    look.setTopMargin(14)
    look.setBottomMargin(14)
    look.setWidth(QTextLength(QTextLength.Type.PercentageLength, 100))
    table.setFormat(look)
    for row in range(table.rows()):
        for column in range(table.columns()):
            cell = table.cellAt(row, column)
            rim = cell.format().toTableCellFormat()
            rim.setPadding(6)
            rim.setRightPadding(12)
            rim.setBottomBorder(1)
            rim.setBottomBorderStyle(QTextFrameFormat.BorderStyle.BorderStyle_Solid)
            rim.setBottomBorderBrush(QColor(theme.colors.line))
            if row == 0:
                rim.setBackground(QColor(theme.colors.page))
            cell.setFormat(rim)
