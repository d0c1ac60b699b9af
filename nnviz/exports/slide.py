"""Where the layers of a network with several kinds stand in a figure, and what is written there."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from textwrap import wrap

from nnviz.engine.architecture import Architecture
from nnviz.engine.arrays import shape_text
from nnviz.explain.blocks import blocks_of, skipped_blocks
from nnviz.explain.formulas.notation import Notation
from nnviz.explain.layers import explainer_of
from nnviz.explain.layers.marks import BODY_TOP, Column, column_of
from nnviz.explain.parts import has_weights, is_dense
from nnviz.explain.patches import has_maps
from nnviz.explain.symbols.terms import formula, words
from nnviz.exports.shapes import Arc, Label, room_for
from nnviz.exports.stacks import Stack, stack_at

TITLE, TEXT, LEADING = 22, 19, 26
TALLEST = 464
"""Room for ten neurons."""
GAP, FAN, MARGIN = 36, 140, 14
"""The least room between two layers, that which a dense layer's edges get, and that around all."""
ARC_RISE, ARC_GAP = 30, 12


@dataclass(frozen=True)
class Slide:
    """The layers that give maps come first, and then those that give neurons."""

    architecture: Architecture
    xs: list[float]
    room: float
    stacks: tuple[Stack, ...]
    columns: tuple[Column, ...]

    @property
    def _lines(self) -> int:
        return max(len(_heading(self.architecture, b)) for b in range(len(self.xs)))

    @property
    def _top(self) -> float:
        """Of the skips, which pass between the layers and their headings."""
        heights = [block.height for block in blocks_of(self.architecture)]
        return BODY_TOP - (ARC_RISE * max(heights) + 2 * ARC_GAP if heights else 0)

    def arcs(self) -> Iterator[Arc]:
        """One leaves to the right of a layer's middle and arrives to the left, so none overlap."""
        tops = {stack.layer: stack.sheets[0].top for stack in self.stacks}
        tops |= {c.layer: min(c.box(i).top for i in c.ys) for c in self.columns}
        for block in skipped_blocks(self.architecture):
            s, b = block.first - 1, block.last
            start = self.xs[s] + ARC_GAP / block.height, tops[s] - 3
            end = self.xs[b] - ARC_GAP / 2, tops[b] - 3
            yield Arc(start, end, BODY_TOP - ARC_GAP, ARC_RISE * block.height)

    def reach(self, labels: bool) -> tuple[float, float, float]:
        """The figure's left, top and bottom."""
        above, below = (self._lines * LEADING, 3 * LEADING + 20) if labels else (0, 0)
        return -MARGIN, self._top - above - MARGIN, BODY_TOP + self.room + below + MARGIN

    def captions(self, notation: Notation) -> Iterator[Label]:
        """Above each layer its kind and settings; below it its values, their shape and its W."""
        top, bottom = self._top - self._lines * LEADING, BODY_TOP + self.room + 16
        for b, x in enumerate(self.xs):
            for row, (text, size) in enumerate(_heading(self.architecture, b)):
                yield Label((words(text),), x, top + row * LEADING + TEXT, size)
            shape = words(shape_text(self.architecture.output_shapes[b]))
            yield Label((notation.vector(b),), x, bottom + LEADING, TITLE)
            yield Label((shape,), x, bottom + 2 * LEADING, TEXT)
            if has_weights(self.architecture, b):
                weights = formula(notation.matrix(b), f" : {notation.shape(b)}")
                yield Label(weights, x, bottom + 3 * LEADING + 4)


def lay_out(architecture: Architecture, room: float) -> Slide:
    room = min(room, TALLEST)
    xs, stacks, columns = list[float](), list[Stack](), list[Column]()
    text_end = body_end = 0.0
    for b in range(architecture.depth + 1):
        is_stack = has_maps(architecture, b)
        body = stack_at(architecture, b, 0, 0).breadth if is_stack else 42
        lines = [*_heading(architecture, b), (shape_text(architecture.output_shapes[b]), TEXT)]
        text = max(room_for(*line) for line in lines)
        gap = 0 if not b else FAN if is_dense(architecture, b) else GAP
        xs.append(x := max(text_end + text / 2, body_end + gap + body / 2))
        text_end, body_end = x + text / 2 + 8, x + body / 2
        if is_stack:
            stacks.append(stack_at(architecture, b, x, BODY_TOP + room / 2))
            continue
        column = column_of(architecture, b, x, room, 0)
        if not is_dense(architecture, b + 1):  # Only a dense layer reads the constant.
            column = replace(column, ys={j: column.ys[j] for j in column.shown})
        columns.append(column)
    return Slide(architecture, xs, room, tuple(stacks), tuple(columns))


def _heading(architecture: Architecture, b: int) -> list[tuple[str, float]]:
    """Each line with its size."""
    if not b:
        return [("Input", TITLE)]
    layer = architecture.layers[b - 1]
    lines = list(explainer_of(architecture, b).facts.settings)
    if layer.activation != "identity":
        lines.append(architecture.activations[b - 1].label)
    title = wrap(layer.label.removesuffix(" layer"), 8, break_long_words=False)
    return [*((line, TITLE) for line in title), *((line, TEXT) for line in lines)]
