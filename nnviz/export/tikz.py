"""A figure as a TikZ picture, in a document of its own."""

from nnviz.explain.colors import LIGHT
from nnviz.explain.symbols.terms import Face
from nnviz.export import tex
from nnviz.export.figure import Figure, Label

POINTS = 2 / 3
"""For each pixel, which makes a label of 15 pixels the usual 10 points."""
_COLORS = {
    LIGHT.ink: "nnink",
    LIGHT.muted: "nngray",
    LIGHT.positive: "nnpositive",
    LIGHT.negative: "nnnegative",
}
_ANCHORS = {0: "base west", 0.5: "base", 1: "base east"}


def tikz(figure: Figure) -> str:
    lines = [
        r"\documentclass[tikz, border=4pt]{standalone}",
        tex.PREAMBLE,
        r"\begin{document}",
        rf"\begin{{tikzpicture}}[x={POINTS:.4f}pt, y=-{POINTS:.4f}pt, inner sep=0.5pt,",
        r"    neuron/.style={circle, draw=nnink, fill=white, line width=0.8pt}]",
        *(rf"\definecolor{{{name}}}{{HTML}}{{{c[1:].upper()}}}" for c, name in _COLORS.items()),
    ]
    for x1, y1, x2, y2, color, width, opacity in figure.edges:
        look = f"{_COLORS[color]}, line width={POINTS * width:.2f}pt, opacity={opacity:.2f}"
        lines.append(rf"\draw[{look}] {_at(x1, y1)} -- {_at(x2, y2)};")
    for x, y, radius, dashed in figure.circles:
        look = f"neuron, minimum size={2 * POINTS * radius:.1f}pt{', densely dashed' * dashed}"
        lines.append(rf"\node[{look}] at {_at(x, y)} {{}};")
    for left, top, width, height in figure.frames:
        corners = f"{_at(left, top)} rectangle {_at(left + width, top + height)}"
        lines.append(rf"\draw[nnink, line width=0.8pt, rounded corners=5pt] {corners};")
    lines += map(_node, figure.labels)
    return "\n".join([*lines, r"\end{tikzpicture}", r"\end{document}", ""])


def _node(label: Label) -> str:
    first = label.text[0]
    text = tex.text(first.source) if first.face is Face.WORDS else f"${tex.math(label.text)}$"
    font = r"\normalsize" if label.size > 13 else r"\small" if label.size > 11 else r"\scriptsize"
    look = f"nnink, anchor={_ANCHORS[label.anchor]}, font={font}{', fill=white' * label.backed}"
    return rf"\node[{look}] at {_at(label.x, label.y)} {{{text}}};"


def _at(x: float, y: float) -> str:
    return f"({x:.1f}, {y:.1f})"
