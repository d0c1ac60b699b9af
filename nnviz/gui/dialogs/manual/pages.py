"""The manual's pages: their order, their sections, and searching them."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from PySide6.QtGui import QTextBlock, QTextCursor, QTextDocument

from nnviz.assets import manual_page

MOST_HITS, BEFORE, AFTER = 40, 25, 95
_FILLERS = {
    "what",
    "how",
    "why",
    "is",
    "are",
    "do",
    "does",
    "can",
    "i",
    "a",
    "an",
    "the",
    "to",
    "my",
}


class Section(NamedTuple):
    page: Path
    page_title: str
    title: str
    start: int
    text: str
    """From its heading on, with a line for each paragraph or row, and a tab between two cells."""


class Hit(NamedTuple):
    section: Section
    at: int

    @property
    def position(self) -> int:
        return self.section.start + self.at

    @property
    def excerpt(self) -> str:
        """The line with the hit, or else the first below the heading, shortened around it."""
        text = self.section.text
        at = max(self.at, len(self.section.title))
        before = text[:at].rpartition("\n")[2] if at == self.at else ""
        after = text[at:].lstrip().partition("\n")[0]
        if len(before) > BEFORE:
            before = "… " + before[-BEFORE:].partition(" ")[2]
        if len(after) > AFTER:
            after = after[:AFTER].rpartition(" ")[0] + "\u00a0…"
        return re.sub("\t+", " · ", (before + after).strip())


def contents() -> dict[str, dict[Path, str]]:
    """Under each heading of the index, the pages that it links to, with their names."""
    groups: dict[str, dict[Path, str]] = {}
    group = ""
    pattern = r"^##+ (.+)|\[([^]]+)\]\(([\w-]+)\.md\)"
    for heading, name, stem in re.findall(pattern, manual_page("index").read_text("utf-8"), re.M):
        if heading:
            group = heading
        else:
            groups.setdefault(group, {}).setdefault(manual_page(stem), name)
    return groups


def read(page: Path) -> QTextDocument:
    document = QTextDocument(undoRedoEnabled=False)
    # Qt would take the first cell of a table that follows code to be code too.
    document.setMarkdown(page.read_text("utf-8").replace("```\n\n|", "```\n\n\u200b\n\n|"))
    return document


def blocks(document: QTextDocument) -> Iterator[QTextBlock]:
    block = document.begin()
    while block.isValid():
        yield block
        block = block.next()


def headings(document: QTextDocument) -> list[QTextBlock]:
    return [block for block in blocks(document) if block.blockFormat().headingLevel()]


def anchor_of(heading: str) -> str:
    """As GitHub spells it, so that one link serves both there and here."""
    return re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")


def patterns(query: str) -> list[str]:
    """A word matches the start of a word. A symbol, such as B or d, must match as it is."""
    words = [word.strip('?"“”,') for word in query.split()]
    words = [word for word in words if word.lower() not in _FILLERS] or words
    return [
        rf"(?<![^\W_])(?i:{re.escape(word.removesuffix('s') if len(word) > 4 else word)})"
        if len(word) > 1
        else rf"(?<![^\W_]){re.escape(word)}(?![^\W_])"
        for word in words
        if word
    ]


def search(query: str) -> list[Hit]:
    """The sections that have all the words. Those that define them or are named so come first."""
    if not (words := patterns(query)):
        return []
    phrase = r"\w*\W+".join(words)
    ranked = []
    for section in _sections():
        text = section.text
        if all(re.search(word, text) for word in words):
            leading = re.search(rf"^(\w+, )?{phrase}\w?(, \w+)?(\t|$)", text, re.M)
            together = re.search(phrase, text)
            found = leading or together or re.search(max(words, key=len), text)
            assert found
            rank = (
                bool(leading) and section.page.stem == "glossary",
                all(re.search(word, section.title) for word in words),
                sum(
                    bool(re.search(word, f"{section.page_title} {section.title}")) for word in words
                ),
                bool(leading),
                len(re.findall(phrase, text)),
            )
            ranked.append((rank, Hit(section, found.start())))
    ranked.sort(key=lambda each: each[0], reverse=True)
    return [hit for _, hit in ranked[:MOST_HITS]]


def _plain_text(document: QTextDocument) -> str:
    """Each character stands at its position in the document."""
    text = ""
    for block in blocks(document):
        table = (cursor := QTextCursor(block)).currentTable()
        gap = "\t" if table and table.cellAt(cursor).column() else "\n"
        text = text.ljust(block.position(), gap) + block.text().replace("\ufffc", " ")
    return text


@cache
def _sections() -> list[Section]:
    sections = []
    for page in dict.fromkeys(page for group in contents().values() for page in group):
        document = read(page)
        text, heads = _plain_text(document), headings(document)
        ends = [*(head.position() for head in heads[1:]), len(text)]
        for head, end in zip(heads, ends, strict=True):
            start = head.position()
            sections.append(Section(page, heads[0].text(), head.text(), start, text[start:end]))
    return sections
