"""A figure as SVG. Formulas become outlines, so that they need no font, and names stay text."""

from functools import lru_cache
from typing import Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

import ziamath

from nnviz.explain.colors import LIGHT
from nnviz.explain.symbols.terms import Face, Formula
from nnviz.exports.shapes import ARC, Edge, Figure, Label
from nnviz.exports.tex import math

ziamath.config.svg2 = False  # Qt and office programs read SVG 1.1 at most.
_ANCHORS = {0: "start", 0.5: "middle", 1: "end"}


def svg(figure: Figure) -> bytes:
    left, top, width, height = figure.bounds
    root = Element("svg", _spelled(xmlns="http://www.w3.org/2000/svg", width=width, height=height))
    root.set("viewBox", f"{left:g} {top:g} {width:g} {height:g}")
    _lines(root, figure.edges)
    for (x, y, across, down), fill, color, thickness, radius in figure.tiles:
        border = {"stroke": color, "stroke_width": thickness} if color else {}
        border |= {"rx": radius} if radius else {}
        _add(root, "rect", x=x, y=y, width=across, height=down, fill=fill or "none", **border)
    _lines(root, figure.rays)
    for arc in figure.arcs:
        path = "M{} C{} {} {}".format(*(f"{x:.2f},{y:.2f}" for x, y in arc.curve))
        _add(root, "path", d=path, fill="none", stroke=ARC[0], stroke_width=ARC[1])
        _lines(root, arc.legs)
    outline = {"fill": "white", "stroke": LIGHT.ink, "stroke_width": 1.2}
    for x, y, radius, dashed in figure.circles:
        dashes = {"stroke_dasharray": "3 2"} if dashed else {}
        _add(root, "circle", cx=x, cy=y, r=radius, **outline, **dashes)
    for x, y, across, down in figure.frames:
        _add(root, "rect", x=x, y=y, width=across, height=down, rx=8, **outline)
    for label in figure.labels:
        (_name if label.text[0].face is Face.WORDS else _formula)(root, label)
    return bytes(ElementTree.tostring(root, encoding="utf-8", xml_declaration=True))


def formula_svg(terms: Formula) -> bytes:
    return str(ziamath.Latex(math(terms), size=18, color=LIGHT.ink).svg()).encode()


def _lines(root: Element, edges: list[Edge]) -> None:
    for edge in edges:
        x1, y1, x2, y2, color, thickness, opacity, has_arrow = edge
        if has_arrow:  # Not every program draws SVG's own markers.
            _, left, right = corners = edge.head
            x2, y2 = (left + right).real / 2, (left + right).imag / 2
            points = " ".join(f"{each.real:.2f},{each.imag:.2f}" for each in corners)
            _add(root, "polygon", points=points, fill=color, fill_opacity=opacity)
        look = {"stroke": color, "stroke_width": thickness, "stroke_opacity": opacity}
        _add(root, "line", x1=x1, y1=y1, x2=x2, y2=y2, **look)


def _name(root: Element, label: Label) -> None:
    look = {"font_family": "Inter, sans-serif", "font_size": label.size, "fill": LIGHT.ink}
    text = _add(root, "text", x=label.x, y=label.y, text_anchor=_ANCHORS[label.anchor], **look)
    text.text = "".join(term.source for term in label.text)


def _formula(root: Element, label: Label) -> None:
    (left, top, width, height), shapes = _outlines(math(label.text), label.size)
    x = label.x - label.anchor * width
    if label.backed:
        _add(root, "rect", x=x, y=label.y + top, width=width, height=height, rx=3, fill="white")
    _add(root, "g", transform=f"translate({x - left:.2f} {label.y:.2f})").extend(shapes)


@lru_cache(512)
def _outlines(latex: str, size: float) -> tuple[list[float], list[Element]]:
    drawing = ziamath.Latex(latex, size=size, color=LIGHT.ink).svgxml()
    return [float(number) for number in drawing.attrib["viewBox"].split()], list(drawing)


def _add(parent: Element, tag: str, **attributes: Any) -> Element:
    return SubElement(parent, tag, _spelled(**attributes))


def _spelled(**attributes: Any) -> dict[str, str]:
    return {
        name.replace("_", "-"): value if isinstance(value, str) else f"{round(value, 2):g}"
        for name, value in attributes.items()
    }
