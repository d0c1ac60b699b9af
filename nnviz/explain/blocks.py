"""The tree of blocks that a network's skips make, and what each view calls them."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from nnviz.engine.architecture import Architecture
from nnviz.engine.layers.attention import Attention

Spans = tuple[tuple[int, int], ...]
"""For each run of layers, the one before its first and its last."""


class Block(NamedTuple):
    """Layers `first` … `last`. The last one adds what the first one reads."""

    first: int
    last: int
    number: str
    """Such as "2", or "2.1" for the first block inside that one."""
    inner: tuple["Block", ...]
    is_transformer: bool = False
    """If so, it has no skip of its own, and is its two `inner` blocks in a row."""

    @property
    def name(self) -> str:
        return f"{self.kind} {self.number}"

    @property
    def kind(self) -> str:
        return "Transformer block" if self.is_transformer else "Block"

    @property
    def layers(self) -> range:
        return range(self.first, self.last + 1)

    @property
    def height(self) -> int:
        """How many levels of skips it has, its own included."""
        inner = max((block.height for block in self.inner), default=0)
        return inner if self.is_transformer else inner + 1


def blocks_of(architecture: Architecture) -> tuple[Block, ...]:
    """The outermost blocks, in order."""
    return _outermost(architecture.skips, tuple(map(type, architecture.layers)))


def all_blocks(architecture: Architecture) -> list[Block]:
    """Each block comes before those inside it."""
    return list(_descend(blocks_of(architecture)))


def skipped_blocks(architecture: Architecture) -> list[Block]:
    """One for each skip."""
    return [block for block in all_blocks(architecture) if not block.is_transformer]


def blocks_around(architecture: Architecture, b: int) -> list[Block]:
    """Those that layer b is in, from the outermost. A transformer block counts as one."""
    around = [block for block in all_blocks(architecture) if b in block.layers]
    halves = {half for block in around if block.is_transformer for half in block.inner}
    return [block for block in around if block not in halves]


def name_of(architecture: Architecture, first: int, last: int) -> str:
    """Of a run of layers: "Block 2", "Blocks 2–4", "Layer 7" or "Layers 7–9"."""
    for row in (blocks_of(architecture), *(block.inner for block in all_blocks(architecture))):
        run = [block for block in row if first <= block.first and block.last <= last]
        if run and sum(len(block.layers) for block in run) == last - first + 1:
            kind = run[0].kind if all(block.is_transformer for block in run) else "Block"
            return f"{kind}s {run[0].number}–{run[-1].number}" if run[1:] else run[0].name
    return f"Layer {first}" if first == last else f"Layers {first}–{last}"


@lru_cache(256)
def _outermost(skips: Spans, kinds: tuple[type, ...]) -> tuple[Block, ...]:
    """A transformer block is a skip over attention, and right behind it a skip over none."""
    transformers = tuple(
        (start, end)
        for (start, middle), (again, end) in pairwise(skips)
        if middle == again
        and Attention in kinds[start:middle]
        and Attention not in kinds[middle:end]
    )
    return _tree(skips, transformers, "")


def _tree(skips: Spans, transformers: Spans, prefix: str) -> tuple[Block, ...]:
    spans = {*skips, *transformers}

    def inside(outer: tuple[int, int], among: Spans) -> Spans:
        return tuple(e for e in among if e != outer and outer[0] <= e[0] and e[1] <= outer[1])

    def block(span: tuple[int, int], number: str) -> Block:
        inner = _tree(inside(span, skips), inside(span, transformers), f"{number}.")
        return Block(span[0] + 1, span[1], number, inner, span in transformers)

    nested = {span for outer in spans for span in inside(outer, tuple(spans))}
    return tuple(block(span, f"{prefix}{n}") for n, span in enumerate(sorted(spans - nested), 1))


def _descend(blocks: tuple[Block, ...]) -> Iterator[Block]:
    for block in blocks:
        yield block
        yield from _descend(block.inner)
