"""A network on text as a block diagram: a tower of boxes that is read from the bottom up."""

from collections.abc import Iterator
from itertools import groupby, pairwise

from nnviz.engine.architecture import Architecture
from nnviz.engine.arrays import shape_text
from nnviz.errors import counted
from nnviz.explain.blocks import Block, all_blocks, blocks_of, skipped_blocks
from nnviz.explain.colors import LIGHT
from nnviz.explain.formulas.notation import Notation
from nnviz.explain.layers.marks import Box
from nnviz.explain.parts import has_weights
from nnviz.explain.symbols.terms import formula, plain, words
from nnviz.exports.shapes import ARC, Circle, Edge, Figure, Label, Tile, room_for

HEIGHT, GAP, PLUS, LANE, MARGIN = 32, 22, 12, 22, 14
"""A box, the arrow to it, the radius of a sum, the room of a skip, and that around a frame."""
TEXT, SMALL = 15, 13
COLUMNS = 34, 180, 330
"""Right of the boxes: where a layer's values start, where its weights do, and where they end."""
FILLS = {"embed": "#fbe3ec", "position": "#fbe3ec", "attention": "#fde3c4", "dense": "#d9eaf9"}
FILLS |= {"rnn": "#e8defa", "context": "#e8defa", "layernorm": LIGHT.warning}


def tower(architecture: Architecture, notation: Notation, labels: bool) -> Figure:
    """Without `labels` the boxes keep their words, and nothing stands beside them."""
    figure, repeats = Figure(), dict(_repeats(architecture))
    hidden = {b for k, n in repeats.items() for b in range(k.last + 1, k.first + n * len(k.layers))}
    shown = [b for b in range(architecture.depth + 1) if b not in hidden]
    half = max(room_for(_title(architecture, b), TEXT) for b in shown) / 2 + 4
    skips = [block for block in skipped_blocks(architecture) if block.last not in hidden]
    frames = [k for k in all_blocks(architecture) if k.is_transformer and k.last not in hidden]
    boxes, forks, y = dict[int, Box](), dict[int, float](), 0.0
    for b in shown:
        size = (2 * PLUS, 2 * PLUS) if _is_plain_sum(architecture, b) else (2 * half, HEIGHT)
        boxes[b] = Box.around(0, y - size[1] / 2, *size)
        y -= size[1] + MARGIN * sum((b == k.last) + (b == k.first - 1) for k in frames) + GAP
        if any(block.first - 1 in (b, _last_copy(b, repeats)) for block in skips):
            forks[b] = forks[_last_copy(b, repeats)] = y + GAP - 8
            y -= 8
    boxes[-1] = Box.around(0, y - HEIGHT / 2, 2 * half, HEIGHT)
    lanes = half + LANE * max((block.height for block in skips), default=0)
    left = -lanes - MARGIN
    for block in frames:
        top, bottom = boxes[block.last].top - MARGIN, forks[block.first - 1] + MARGIN - 2
        frame = Box(-lanes - MARGIN, top, lanes + half + 2 * MARGIN, bottom - top)
        figure.tiles.append(Tile(frame, LIGHT.page, LIGHT.muted, radius=12))
        lines = ["Transformer", "block", *_counts(block, repeats.get(block, 1), labels)]
        for row, line in enumerate(lines):
            at = frame.left - 10, (top + bottom) / 2 + 22 * (row - len(lines) / 2 + 0.75)
            figure.labels.append(Label((words(line),), *at, SMALL if row > 2 else 19, 1))
        left = frame.left - 10 - room_for("Transformer", 19)
    for below, above in pairwise(boxes.values()):
        figure.rays.append(Edge(0, below.top, 0, above.top + above.height, *ARC, arrow=True))
    for block in skips:
        x, start, end = -half - LANE * block.height, forks[block.first - 1], boxes[block.last]
        corners = (0, start), (x, start), (x, end.top + end.height / 2)
        figure.rays += [Edge(*one, *other, *ARC) for one, other in pairwise(corners)]
        figure.rays.append(Edge(*corners[-1], end.left, corners[-1][1], *ARC, arrow=True))
    for b, box in boxes.items():
        _draw_box(figure, architecture, b, box)
        if labels and b >= 0:
            figure.labels += _beside(architecture, notation, b, half, box.top + box.height / 2 + 5)
    top = boxes[-1].top - GAP
    figure.rays.append(Edge(0, boxes[-1].top, 0, top, *ARC, arrow=True))
    figure.labels.append(Label((words("Probabilities of the next character"),), 0, top - 8, TEXT))
    right = max(half + (COLUMNS[-1] if labels else MARGIN), 140) + MARGIN
    left, top = min(left, -140) - MARGIN, top - 22 - MARGIN
    figure.bounds = Box(left, top, right - left, MARGIN - top)
    return figure


def _repeats(architecture: Architecture) -> Iterator[tuple[Block, int]]:
    """The first of each run of equal transformer blocks, which stands for all, and their number."""

    def likeness(numbered: tuple[int, Block]) -> object:
        i, block = numbered
        read = architecture.output_shapes[block.first - 1]
        layers = architecture.layers[block.first - 1 : block.last]
        return block.first - i * len(layers), read, layers

    transformers = [block for block in blocks_of(architecture) if block.is_transformer]
    for _, ((_, first), *others) in groupby(enumerate(transformers), likeness):
        yield first, 1 + len(others)


def _last_copy(b: int, repeats: dict[Block, int]) -> int:
    return next((b + (n - 1) * len(k.layers) for k, n in repeats.items() if k.last == b), b)


def _counts(block: Block, copies: int, labels: bool) -> list[str]:
    layers = f"layers {block.first}–{block.first + copies * len(block.layers) - 1}"
    return [] if copies == 1 else [f"× {copies}", layers] if labels else [f"× {copies}"]


def _is_plain_sum(architecture: Architecture, b: int) -> bool:
    if b not in architecture.shortcuts or architecture.shortcuts[b].projects:
        return False
    return architecture.layers[b - 1].activation == "identity"


def _title(architecture: Architecture, b: int) -> str:
    if b < 1:
        return "Softmax" if b else "Characters"
    layer = architecture.layers[b - 1]
    parts = [layer.label.removesuffix(" layer")]
    if b in architecture.shortcuts and architecture.shortcuts[b].projects:
        parts.append("projected")
    if heads := getattr(layer, "heads", 0):
        parts.append(counted(heads, "head"))
    if size := getattr(layer, "size", 0):
        parts.append(f"last {size}")
    if layer.drops:
        parts.append(f"rate {layer.drop_rate:g}")
    if layer.activation != "identity":
        parts.append(architecture.activations[b - 1].label)
    return ", ".join(parts)


def _draw_box(figure: Figure, architecture: Architecture, b: int, box: Box) -> None:
    title, middle = _title(architecture, b), box.top + box.height / 2
    if _is_plain_sum(architecture, b):
        figure.circles.append(Circle(0, middle, PLUS, False))
        figure.labels.append(Label((plain("+"),), 0, middle + 5, 20))
        figure.labels.append(Label((words("Skip"),), -PLUS - 16, middle - 6, SMALL, 1))
        return
    fill = FILLS.get(architecture.layers[b - 1].name, LIGHT.card) if b > 0 else LIGHT.card
    figure.tiles.append(Tile(box, LIGHT.success if b < 0 else fill, LIGHT.ink, 1.2, radius=6))
    figure.labels.append(Label((words(title),), 0, middle + 5, TEXT))


def _beside(
    architecture: Architecture, notation: Notation, b: int, x: float, y: float
) -> Iterator[Label]:
    shape = shape_text(architecture.output_shapes[b])
    yield Label(formula(notation.vector(b), f" : {shape}"), x + COLUMNS[0], y, TEXT, 0)
    if has_weights(architecture, b):
        weights = formula(notation.matrix(b), f" : {notation.shape(b)}")
        yield Label(weights, x + COLUMNS[1], y, TEXT, 0)
