"""Lines of formulas as a LaTeX document: equations in `align`, and words as paragraphs."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from textwrap import fill

from nnviz.document.project import Project
from nnviz.explain.formulas.notation import Notation
from nnviz.explain.formulas.sheet import Sheet
from nnviz.explain.parts import focus_of
from nnviz.explain.symbols.terms import Face, Line, Table, Term, plain
from nnviz.exports import tex

MOST_CELLS = 19
"""A matrix with more rows or columns is cut short with dots."""
ROOM = 80
"""About so many digits fit to the right of an equation's sign."""
_DOCUMENT = r"""\documentclass{article}
\usepackage[margin=2cm]{geometry}
\usepackage{graphicx}
%s
\setlength{\parindent}{0pt}
\setlength{\parskip}{4pt}
\raggedright
\allowdisplaybreaks
\begin{document}

%s
\end{document}
"""
_SIGNS = " = ", " ← ", " ≈ "


def document(body: str) -> str:
    return _DOCUMENT % (tex.PREAMBLE, body)


def sheet_of(project: Project, notation: Notation) -> Sheet:
    return Sheet(project, notation, focus_of(None, project.architecture), MOST_CELLS)


def typeset(lines: Iterable[Line]) -> str:
    """It needs the packages amsmath and graphicx."""
    blocks = []
    for is_equation, group in groupby(lines, _is_equation):
        if is_equation:
            rows = " \\\\\n".join(row for each in group for row in _rows(each))
            blocks.append(f"\\begin{{align*}}\n{rows}\n\\end{{align*}}\n")
        else:
            blocks += [f"\n{_paragraph(each)}\n" for each in group]
    body = "".join(blocks).lstrip()
    is_wide = any(row.count("&") > 9 for row in body.split(r"\\"))
    return f"\\setcounter{{MaxMatrixCols}}{{{MOST_CELLS + 2}}}\n" * is_wide + body


def _is_prose(item: Term | Table) -> bool:
    """A name from the data is a word too, but it belongs to its formula."""
    return isinstance(item, Term) and item.face in (Face.WORDS, Face.TITLE) and not item.part


def _is_equation(line: Line) -> bool:
    prose = _width(filter(_is_prose, line))
    has_sign = any(isinstance(item, Term) and _SIGNS[0] in item.source for item in line)
    return not prose or (has_sign and prose < 20) or any(isinstance(item, Table) for item in line)


def _paragraph(line: Line) -> str:
    if isinstance(line[0], Term) and line[0].face is Face.TITLE:
        return rf"\subsection*{{{tex.text(line[0].source)}}}"
    pieces = [
        "".join(tex.text(item.source) for item in items if isinstance(item, Term))
        if is_prose
        else f"${_math(tuple(items))}$"
        for is_prose, items in groupby(line, _is_prose)
    ]
    words = " ".join("".join(pieces).split())
    return fill(words, 100, break_long_words=False, break_on_hyphens=False)


def _rows(line: Line) -> Iterator[str]:
    """Aligned at the first sign, and broken before later ones, or within a long sum."""
    left, *sides = _cut(tuple(_signs_apart(line)), _SIGNS)
    if _width(left) > ROOM:
        left, sides = (), [left, *sides]
    rows: list[Line] = [()]
    for side in sides:
        is_long = _width(side) > ROOM
        for number, piece in enumerate(_cut(side, (" + ", ", ")) if is_long else [side]):
            if rows[-1] and (_width(rows[-1] + piece) > ROOM or (is_long and not number)):
                rows.append((Term(r"\quad"),) if number else ())
            rows[-1] += piece
    for number, row in enumerate(rows):
        source = _math(row)
        if _width(row) > ROOM + 6:
            source = rf"\resizebox{{0.85\linewidth}}{{!}}{{${{}}{source}$}}"
        yield f"  {'' if number else _math(left)} &{source}"


def _signs_apart(line: Line) -> Iterator[Term | Table]:
    for item in line:
        if isinstance(item, Term) and item.face is Face.PLAIN:
            yield from map(plain, filter(None, re.split(f"({'|'.join(_SIGNS)})", item.source)))
        else:
            yield item


def _cut(line: Line, signs: tuple[str, ...]) -> list[Line]:
    pieces: list[Line] = [()]
    for item in line:
        if isinstance(item, Term) and item.face is Face.PLAIN and item.source in signs:
            pieces.append(())
        pieces[-1] += (item,)
    return pieces


def _width(items: Iterable[Term | Table]) -> float:
    def of(item: Term | Table) -> float:
        if isinstance(item, Table):
            return 1 + sum(2 + max(map(of, column)) for column in zip(*item.cells, strict=True))
        if item.face is not Face.LATEX:
            return len(item.source) + 0.5 * item.source.count("−")
        letters = re.sub(r"\\(math|bold|text|box|phan)\w*|(?<=\\)\w+|[{}^_]", "", item.source)
        return 0.3 + 0.8 * len(letters)

    return sum(map(of, items))


def _math(line: Line) -> str:
    return tex.math(_matrix(item) if isinstance(item, Table) else item for item in line)


def _matrix(table: Table) -> Term:
    """A single row gets commas, so that a minus sign in it can't be taken for a subtraction."""
    between = " & " if table.cells[1:] else ", & "
    rows = r" \\ ".join(
        between.join(tex.cell(each.source, each.face) for each in row) for row in table.cells
    )
    return Term(rf"\begin{{bmatrix}} {rows} \end{{bmatrix}}")
