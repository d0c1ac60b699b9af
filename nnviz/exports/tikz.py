"""A figure as a TikZ picture, in a document of its own."""

from nnviz.explain.colors import LIGHT
from nnviz.explain.symbols.terms import Face
from nnviz.exports import tex
from nnviz.exports.shapes import ARC, Edge, Figure, Label, Tile

POINTS = 2 / 3
"""For each pixel, which makes a label of 15 pixels the usual 10 points."""
_COLORS = {
    LIGHT.ink: "nnink",
    LIGHT.muted: "nngray",
    LIGHT.positive: "nnpositive",
    LIGHT.negative: "nnnegative",
}
_FONTS = {20: r"\Large", 18: r"\large", 13: r"\normalsize", 11: r"\small", 0: r"\scriptsize"}
"""For labels of more than so many pixels."""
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
    lines += [*map(_line, figure.edges), *map(_tile, figure.tiles), *map(_line, figure.rays)]
    for arc in figure.arcs:
        path = "{} .. controls {} and {} .. {}".format(*(_at(*point) for point in arc.curve))
        lines.append(rf"\draw[{_color(ARC[0])}, line width={POINTS * ARC[1]:.2f}pt] {path};")
        lines += map(_line, arc.legs)
    for x, y, radius, dashed in figure.circles:
        look = f"neuron, minimum size={2 * POINTS * radius:.1f}pt{', densely dashed' * dashed}"
        lines.append(rf"\node[{look}] at {_at(x, y)} {{}};")
    for left, top, width, height in figure.frames:
        corners = f"{_at(left, top)} rectangle {_at(left + width, top + height)}"
        lines.append(rf"\draw[nnink, line width=0.8pt, rounded corners=5pt] {corners};")
    lines += map(_node, figure.labels)
    return "\n".join([*lines, r"\end{tikzpicture}", r"\end{document}", ""])


def _line(edge: Edge) -> str:
    x1, y1, x2, y2, color, width, opacity, has_arrow = edge
    pen = _COLORS.get(color, f"draw={_color(color)}")
    look = (
        f"{pen}, line width={POINTS * width:.2f}pt, opacity={opacity:.2f}{', -stealth' * has_arrow}"
    )
    return rf"\draw[{look}] {_at(x1, y1)} -- {_at(x2, y2)};"


def _tile(tile: Tile) -> str:
    (left, top, width, height), fill, outline, thickness, radius = tile
    look = [f"draw={_color(outline)}, line width={POINTS * thickness:.2f}pt"] if outline else []
    look += [f"fill={_color(fill)}"] if fill else []
    look += [f"rounded corners={POINTS * radius:.1f}pt"] if radius else []
    corners = f"{_at(left, top)} rectangle {_at(left + width, top + height)}"
    return rf"\path[{', '.join(look)}] {corners};"


def _color(code: str) -> str:
    red, green, blue = bytes.fromhex(code[1:])
    return _COLORS.get(code, f"{{rgb,255:red,{red};green,{green};blue,{blue}}}")


def _node(label: Label) -> str:
    first = label.text[0]
    words = "".join(term.source for term in label.text)
    text = tex.text(words) if first.face is Face.WORDS else f"${tex.math(label.text)}$"
    font = next(font for least, font in _FONTS.items() if label.size > least)
    look = f"nnink, anchor={_ANCHORS[label.anchor]}, font={font}{', fill=white' * label.backed}"
    return rf"\node[{look}] at {_at(label.x, label.y)} {{{text}}};"


def _at(x: float, y: float) -> str:
    return f"({x:.1f}, {y:.1f})"
