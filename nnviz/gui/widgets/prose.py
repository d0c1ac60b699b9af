"""A lesson's text as rich text. Whatever else it holds, such as HTML, stays text."""

import re
from collections.abc import Sequence
from html import escape

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel

from nnviz.gui.widgets import theme, typeset
from nnviz.gui.widgets.card import label
from nnviz.gui.widgets.keys import native

INDEX = "style='font-family: Inter; font-size: {:.0f}px'"
"""The math font claims room for huge brackets, so it may set neither indices nor line heights."""
_BACKSLASHES = str.maketrans({"\b": r"\b", "\f": r"\f", "\t": r"\t", "\r": r"\r"})
"""What TOML makes of \\beta, \\frac, \\theta and \\rho between double quotes."""


def rich(text: str, factor: float = 1) -> str:
    """**Bold** names a control, and mathematics stands between backticks."""
    pieces = re.split("`(.+?)`", native(text).strip(" \n"), flags=re.S)
    pieces[::2] = (escape(piece, quote=False) for piece in pieces[::2])
    pieces[1::2] = (_formula(piece, factor) for piece in pieces[1::2])
    html = "".join(pieces).replace(" × ", "\u00a0×\u00a0")  # A size stays on one line.
    html = re.sub(r"\*\*(.+?)\*\*", r"<b>\1</b>", html, flags=re.S)
    html = re.sub(r"\n(?= *([-*•]|\d+[.)]) )", "<br>", re.sub(r"\n\s*\n", "\0", html))

    def paragraph(part: str) -> str:
        pictures = (0.85 * int(height) for height in re.findall(r"<img [^>]* height=(\d+)", part))
        height = round(max([18 * factor, *pictures]))
        look = f"margin: 5px 0; line-height: {height}; -qt-line-height-type: fixed"
        return f"<p style='{look}'>{part}</p>"

    return "".join(map(paragraph, html.split("\0")))


def _formula(source: str, factor: float) -> str:
    """It is LaTeX if it has a backslash, or one index above another."""
    source = source.translate(_BACKSLASHES).replace("\nabla", r"\nabla")
    if "\\" not in source and not (source.isascii() and "}_" in source):
        return _mathematics(escape(source, quote=False), factor)
    return typeset.picture_html(source, 15 * factor, theme.colors.ink) or escape(source)


def _mathematics(source: str, factor: float) -> str:
    index = INDEX.format(17 * factor)  # Qt gives an index two thirds of its size.
    source = re.sub(r"&\w+;|max|[a-zA-Z]\u0302?|[γσθφ]", _slanted, " ".join(source.split()))
    for sign, tag in ((r"\^", "sup"), ("_", "sub")):
        source = re.sub(
            rf"{sign}(?:\{{(.*?)\}}|(<i>.</i>|.))", rf"<{tag} {index}>\1\2</{tag}>", source
        )
    size = round(1.2 * theme.TYPE * factor)
    look = f"font-family: {theme.MATH_FAMILY}; font-size: {size}px; white-space: nowrap"
    return f"<span style='{look}'>{source}</span>"


def _slanted(match: re.Match[str]) -> str:
    return match[0] if match[0] == "max" or match[0][0] == "&" else f"<i>{match[0]}</i>"


def table_html(columns: Sequence[str], rows: Sequence[Sequence[str]], factor: float) -> str:
    def line(cells: Sequence[str], look: str) -> str:
        inner = (
            rich(cell, factor).replace("margin: 5px 0", "margin: 0; text-align: right")
            for cell in cells
        )
        start = f"<td align=right style='padding-left: {round(6 * factor)}px; {look}'>"
        return "<tr>" + "".join(f"{start}{cell}</td>" for cell in inner) + "</tr>"

    colors = theme.colors
    head = line(columns, f"color: {colors.muted}; border-bottom: 1px solid {colors.line}")
    body = "".join(line(cells, "") for cells in rows)
    return f"<table width=100% cellspacing=0 cellpadding=2>{head}{body}</table>"


def prose(role: str, text: str = "") -> QLabel:
    result = label(text, role, wraps=True)
    result.setTextFormat(Qt.TextFormat.RichText)
    return result
