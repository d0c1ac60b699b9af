"""Help shows the pages of docs/ in a window of their own."""

import re

import pytest
from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QDesktopServices, QTextCursor, QTextDocument

from nnviz.assets import manual_page
from nnviz.gui.dialogs.manual import look, pages
from nnviz.gui.dialogs.manual.window import PAGES_OF_TABS, Manual
from nnviz.gui.state.workspace import Mode

DOCS = manual_page("index").parent
ROOT = DOCS.parent


@pytest.fixture
def manual(user):
    user.press("Shift+F1")
    yield (manual := user.window.findChild(Manual))
    manual.close()
    user.wait_until(user.window.isActiveWindow)


def is_in_view(reader, cursor):
    return reader.viewport().rect().contains(reader.cursorRect(cursor))


def test_the_contents_list_every_page(qapp):
    listed = {page for group in pages.contents().values() for page in group}
    assert listed == set(DOCS.glob("*.md")) - {DOCS / "index.md"}
    opened = [*PAGES_OF_TABS.values(), "tour", "text", "generating", "digits", "glossary"]
    assert {DOCS / f"{name}.md" for name in opened} <= listed


def test_every_link_leads_to_a_heading_of_a_file_and_those_of_the_manual_to_one_that_ships(qapp):
    for page in (*DOCS.glob("*.md"), *ROOT.glob("*.md")):
        links = re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8"))
        for name, anchor in links:
            target = (page.parent / name).resolve() if name else page
            ships = target.relative_to(ROOT).parts[0] in ("docs", "resources")
            assert target.exists(), (page.name, name)
            assert ships or page.parent == ROOT, (page.name, name)
            if anchor:
                document = pages.read(target)
                anchors = [pages.anchor_of(head.text()) for head in pages.headings(document)]
                assert anchor in anchors, (page.name, name)


def test_a_table_that_follows_code_is_not_code(qapp, tmp_path):
    (page := tmp_path / "page.md").write_text(
        "```\nx = 1\n```\n\n| a | b |\n|---|---|\n| 1 | 2 |\n"
    )
    document = pages.read(page)
    assert [block.text() for block in pages.blocks(document) if look.is_code(block)] == ["x = 1"]


@pytest.mark.parametrize(
    ("query", "start"),
    [
        ("B", "B · The number of layers"),
        ("b", "b · Which layer"),
        ("gamma", "γ, gamma · The learning rate"),
        ("What is an epoch?", "Epoch · One pass"),
        ("LEARNING rates", "Learning rate · The size"),
        ("f(x)", "f(x) · The output"),
    ],
)
def test_a_search_finds_the_definition_first(qapp, query, start):
    assert pages.search(query)[0].excerpt.startswith(start)


def test_help_opens_on_the_page_of_the_tab_and_leaves_the_window_usable(user, manual):
    assert manual.reader.page == DOCS / "tour.md"
    assert not manual.isModal()
    user.window.activateWindow()
    user.wait_until(user.window.isActiveWindow)
    user.window.workspace.set_mode(Mode.FORMULAS)
    user.press("Shift+F1")
    assert user.window.findChildren(Manual) == [manual]
    assert manual.contents.currentItem().data(Qt.ItemDataRole.UserRole) == "formulas.md"


def test_enter_shows_the_first_hit_marked_and_back_returns(manual, qtbot):
    reader = manual.reader
    reader.verticalScrollBar().setValue(100)
    qtbot.keyClicks(manual.query, "one-hot\r")
    (mark,) = reader.extraSelections()
    assert mark.cursor.selectedText() == "One-hot"
    assert is_in_view(reader, mark.cursor)
    manual.back.click()
    assert (reader.page.stem, reader.verticalScrollBar().value()) == ("tour", 100)
    qtbot.keyClicks(manual.query, " [zzz\r")
    assert manual.count.text().startswith("Nothing was found")
    qtbot.keyClick(manual.query, Qt.Key.Key_Escape)
    qtbot.waitUntil(manual.contents.isVisible)


def test_a_link_goes_to_its_heading_or_else_to_the_browser(manual, monkeypatch):
    monkeypatch.setattr(QDesktopServices, "openUrl", (outside := []).append)
    manual.reader.anchorClicked.emit(QUrl("glossary.md#data-and-results"))
    assert is_in_view(manual.reader, manual.reader.document().find("Data and results"))
    assert not is_in_view(manual.reader, QTextCursor(manual.reader.document()))
    manual.reader.anchorClicked.emit(QUrl("https://example.org/page.md"))
    assert outside == [QUrl("https://example.org/page.md")]


def test_pictures_fit_a_narrow_window(manual, qtbot):
    manual.reader.open_page(DOCS / "results.md")
    manual.resize(manual.minimumSize())
    viewport = manual.reader.viewport()
    qtbot.waitUntil(lambda: viewport.width() < 420)
    name = re.findall(r"!\[.*?\]\((.+?)\)", manual.reader.page.read_text("utf-8"))[0]
    picture = manual.reader.document().resource(QTextDocument.ResourceType.ImageResource, name)
    assert 300 < picture.deviceIndependentSize().width() < viewport.width()
    assert manual.reader.horizontalScrollBar().maximum() == 0
