"""The manual's window: the contents or the search results at the side, and the page."""

import re
from html import escape

from PySide6.QtCore import QSize, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QFrame, QLabel, QLineEdit, QListWidget, QListWidgetItem, QWidget

from nnviz.assets import manual_page
from nnviz.gui.dialogs.manual import pages
from nnviz.gui.dialogs.manual.reader import Reader
from nnviz.gui.state.workspace import Mode, Workspace
from nnviz.gui.widgets import theme
from nnviz.gui.widgets.card import add_action, button, label, named, show_text
from nnviz.gui.widgets.layouts import column, row
from nnviz.gui.widgets.prose import prose

SIDE, SIZE = 270, QSize(1080, 820)
TARGET = Qt.ItemDataRole.UserRole
PAGES_OF_TABS = {
    Mode.RESULTS: "results",
    Mode.WHY: "results",
    Mode.SPACE: "space",
    Mode.FORMULAS: "formulas",
    Mode.STEPS: "formulas",
    Mode.LANDSCAPE: "landscape",
    Mode.EXPERIMENTS: "experiments",
}


def page_for(workspace: Workspace) -> str:
    """The page about what is on screen."""
    data = workspace.project.data
    if workspace.mode in PAGES_OF_TABS:
        return PAGES_OF_TABS[workspace.mode]
    if data.input.is_text:
        return "text"
    if data.target.reconstructs or data.target.denoises:
        return "generating"
    return "digits" if data.classifies_digits else "tour"


def show_manual(window: QWidget, name: str) -> None:
    if manual := window.findChild(Manual):
        manual.reader.open_page(manual_page(name))
    else:
        manual = Manual(window, name)
    manual.setWindowState(manual.windowState() & ~Qt.WindowState.WindowMinimized)
    manual.show()
    manual.raise_()
    manual.activateWindow()


class Manual(QWidget):
    def __init__(self, window: QWidget, name: str) -> None:
        super().__init__(window, Qt.WindowType.Window)
        self._main = window
        self.setWindowTitle("Manual – nnviz")
        self.reader = reader = Reader(manual_page(name))
        self.back = button("‹ Back", reader.go_back, "Go back to what you read before", "small")
        self.query = named(QLineEdit(placeholderText="Search the manual"), "Search the manual")
        self.query.setClearButtonEnabled(True)
        self.contents, self.results = _list("Contents"), _list("Search results")
        self.count = label("", "remark", wraps=True)
        self._hits: list[pages.Hit] = []
        self._list_contents()

        side = QFrame()
        side.setFixedWidth(SIDE)
        top = row(self.back, (self.query, 1), spacing=6)
        lists = (self.contents, 1), (self.results, 1)
        side.setLayout(column(top, self.count, *lists, spacing=8, margins=(10, 12, 8, 8)))
        self.setLayout(row(side, (reader, 1), spacing=0, margins=(0, 0, 0, 0)))
        self.setMinimumSize(SIDE + 400, 360)
        self.resize(SIZE.boundedTo(window.screen().availableSize() - QSize(40, 60)))

        self._typing = QTimer(self, singleShot=True, interval=150)
        self._typing.timeout.connect(self._search)
        self.query.textChanged.connect(lambda: self._typing.start())
        self.query.returnPressed.connect(self._open_next_hit)
        self.contents.currentItemChanged.connect(self._open_page)
        self.results.currentRowChanged.connect(self._open_hit)
        reader.moved.connect(self._show_place)
        keys = QKeySequence.StandardKey
        add_action(self, "Search", self._start_search, keys.Find)
        add_action(self, "Back", reader.go_back, keys.Back)
        add_action(self, "Close", self.close, keys.Close)
        self._search()
        self._show_place()
        self.query.setFocus()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """The search field passes on the keys that it has no use for."""
        if event.key() == Qt.Key.Key_Escape:
            self.query.clear() if self.query.text() else self.close()
        elif self.query.hasFocus():
            self.reader.keyPressEvent(event)

    def closeEvent(self, event: QCloseEvent) -> None:
        self._main.activateWindow()  # Without a window manager, nothing else hands the keys back.

    def _list_contents(self) -> None:
        for group, named_pages in pages.contents().items():
            if group:
                heading = QListWidgetItem(group, self.contents)
                heading.setFlags(Qt.ItemFlag.NoItemFlags)
                heading.setFont(theme.font(12, bold=True))
                heading.setTextAlignment(Qt.AlignmentFlag.AlignBottom)
                heading.setSizeHint(QSize(0, 36))
            for page, name in named_pages.items():
                QListWidgetItem(name, self.contents).setData(TARGET, page.name)

    def _show_place(self) -> None:
        self.back.setEnabled(bool(self.reader.history))
        items = map(self.contents.item, range(self.contents.count()))
        names = [item.data(TARGET) for item in items]
        name = self.reader.page.name
        self.contents.setCurrentRow(names.index(name) if name in names else -1)

    def _open_page(self, item: QListWidgetItem | None) -> None:
        if item and item.data(TARGET) != self.reader.page.name:
            self.reader.open_page(manual_page("index").with_name(item.data(TARGET)))

    def _start_search(self) -> None:
        self.query.setFocus()
        self.query.selectAll()

    def _search(self) -> None:
        self._typing.stop()
        query = self.query.text().strip()
        self.results.clear()
        self._hits = pages.search(query)
        for hit in self._hits:
            item, text = QListWidgetItem(self.results), _result(hit, query)
            item.setData(Qt.ItemDataRole.AccessibleTextRole, hit.section.title)
            self.results.setItemWidget(item, text)
            text.ensurePolished()
            item.setSizeHint(QSize(0, text.heightForWidth(SIDE - 46) + 16))
        nothing = "Nothing was found. Try fewer words, or other ones."
        show_text(self.count, nothing if query and not self._hits else "")
        self.contents.setVisible(not query)
        self.results.setVisible(bool(query))
        self.reader.mark(query)

    def _open_next_hit(self) -> None:
        if self._typing.isActive():
            self._search()
        if self._hits:
            self.results.setCurrentRow((self.results.currentRow() + 1) % len(self._hits))

    def _open_hit(self, index: int) -> None:
        if index >= 0:
            self.reader.open_hit(self._hits[index])


def _list(name: str) -> QListWidget:
    result = named(QListWidget(), name)
    result.setProperty("role", "contents")
    result.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    result.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
    return result


def _result(hit: pages.Hit, query: str) -> QLabel:
    section = hit.section
    pieces = re.split(f"({'|'.join(pages.patterns(query))})", hit.excerpt)
    pieces = [escape(piece) for piece in pieces]
    pieces[1::2] = (
        f"<a href=hit style='text-decoration: none'>{piece}</a>" for piece in pieces[1::2]
    )
    place = " › ".join(dict.fromkeys([section.page_title, section.title]))
    result = prose(
        "hit",
        f"<p style='margin-bottom: 3px; font-weight: 600'>{escape(place)}</p>{''.join(pieces)}",
    )
    result.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
    return result
