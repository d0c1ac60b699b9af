"""Which layers are open, and how the others are gathered into cards."""

from collections.abc import Callable, Collection, Iterator
from itertools import groupby, pairwise
from typing import NamedTuple

from nnviz.engine.architecture import Architecture
from nnviz.explain.blocks import blocks_around, blocks_of
from nnviz.explain.parts import Channel, Neuron, Part, Weight, WeightMatrix, WholeLayer, is_dense

Fits = Callable[[list[range], float], bool]
"""Whether there is room with these runs closed, at an ease from 0 (tight) to 1 (roomy)."""
AT_EASE, SNUG = 0.75, 0.3
"""What is shown unasked must leave this much ease, beside open layers and among cards alone."""


class Focus(NamedTuple):
    layers: tuple[int, ...] = ()
    """Those that must be open, the most important first."""
    shut: frozenset[str] = frozenset()
    """The numbers of the blocks that the user has closed."""


def first_focus(architecture: Architecture) -> Focus:
    """A network of blocks starts as an overview, and any other with its first layers."""
    return Focus(() if architecture.skips else (1,))


def layers_showing(part: Part | None, architecture: Architecture) -> tuple[int, ...]:
    """An edge needs both its ends."""
    match part:
        case Weight(b) | WeightMatrix(b) if is_dense(architecture, b):
            return b, b - 1
        case Neuron(b, 0):
            return b, b + 1
        case Neuron(b) | Channel(b) | WholeLayer(b) | Weight(b) | WeightMatrix(b):
            return (b,)
    return ()


def units_of(architecture: Architecture, layers: range) -> list[range]:
    """What opens as one: a block, or a layer with those that only pass its channels on."""
    starts = set(architecture.mixing)
    for block in blocks_of(architecture):
        starts = starts - set(block.layers) | {block.first, block.last + 1}
    cuts = [layers.start, *sorted(starts.intersection(layers[1:])), layers.stop]
    return [range(*pair) for pair in pairwise(cuts)] if layers else []


def closed_runs(architecture: Architecture, layers: range, focus: Focus, fits: Fits) -> list[range]:
    """Of these `layers`, as few are closed as the room allows."""

    def without(opened: Collection[int]) -> list[range]:
        runs = (list(run) for is_open, run in groupby(layers, opened.__contains__) if not is_open)
        return [range(run[0], run[-1] + 1) for run in runs]

    allowed = [
        b
        for b in layers
        if not any(block.number in focus.shut for block in blocks_around(architecture, b))
    ]
    opened = set(allowed)
    if not fits(without(opened), 0):
        wanted = [b for b in focus.layers if b in allowed]
        opened = set(wanted[:1])
        for more, ease in _widening(architecture, layers, wanted):
            wider = opened | set(more).intersection(allowed)
            touches = more.start - 1 in opened or more.stop in opened
            if touches and fits(without(wider), ease):
                opened = wider
    cards = [unit for run in without(opened) for unit in units_of(architecture, run)]
    while not fits(cards, AT_EASE if opened else SNUG):
        pairs = [pair for pair in pairwise(cards) if pair[0].stop == pair[1].start]
        if not pairs:
            break
        left, right = min(pairs, key=lambda pair: _unlikeness(architecture, *pair))
        at = cards.index(left)
        cards[at : at + 2] = [range(left.start, right.stop)]
    return cards


def _widening(
    architecture: Architecture, layers: range, wanted: list[int]
) -> Iterator[tuple[range, float]]:
    """What to open next, and how much ease it must leave. A block opens without its neighbors."""
    if not wanted:
        return
    b, units = wanted[0], units_of(architecture, layers)
    own, blocks = next(unit for unit in units if b in unit), blocks_around(architecture, b)
    singles = wanted[1:]
    for around in (*(block.layers for block in reversed(blocks)), own):
        singles += sorted(around, key=lambda other: abs(other - b - 0.1))
    yield from ((range(each, each + 1), 0) for each in singles)
    for unit in () if blocks else sorted(units, key=lambda unit: abs(unit.start - b + 0.1)):
        if not blocks_around(architecture, unit.start):
            yield unit, AT_EASE


def _unlikeness(architecture: Architecture, left: range, right: range) -> tuple[bool, bool, int]:
    """Blocks are stacked with blocks, like shapes with like, and short runs before long ones."""
    ends, shapes = (left[-1], right[-1]), architecture.output_shapes
    kinds = {bool(blocks_around(architecture, b)) for b in ends}
    return len(kinds) > 1, shapes[ends[0]] != shapes[ends[1]], len(left) + len(right)
