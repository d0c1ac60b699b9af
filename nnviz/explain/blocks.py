"""The tree of blocks that a network's skips make, and what each view calls them."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from nnviz.engine.architecture import Architecture


class Block(NamedTuple):
    """Layers `first` … `last`. The last one adds what the first one reads."""

    first: int
    last: int
    number: str
    """Such as "2", or "2.1" for the first block inside that one."""
    inner: tuple["Block", ...]

    @property
    def name(self) -> str:
        return f"Block {self.number}"

    @property
    def layers(self) -> range:
        return range(self.first, self.last + 1)

    @property
    def height(self) -> int:
        """How many levels of blocks it has, its own included."""
        return 1 + max((block.height for block in self.inner), default=0)


def blocks_of(architecture: Architecture) -> tuple[Block, ...]:
    """The outermost blocks, in order."""
    return _tree(tuple(architecture.skips), "")


def all_blocks(architecture: Architecture) -> list[Block]:
    """Each block comes before those inside it."""
    return list(_descend(blocks_of(architecture)))


def blocks_around(architecture: Architecture, b: int) -> list[Block]:
    """Those that layer b is in, from the outermost."""
    return [block for block in all_blocks(architecture) if b in block.layers]


def name_of(architecture: Architecture, first: int, last: int) -> str:
    """Of a run of layers: "Block 2", "Blocks 2–4", "Layer 7" or "Layers 7–9"."""
    for row in (blocks_of(architecture), *(block.inner for block in all_blocks(architecture))):
        run = [block for block in row if first <= block.first and block.last <= last]
        if run and sum(len(block.layers) for block in run) == last - first + 1:
            return f"Blocks {run[0].number}–{run[-1].number}" if run[1:] else run[0].name
    return f"Layer {first}" if first == last else f"Layers {first}–{last}"


@lru_cache(256)
def _tree(skips: tuple[tuple[int, int], ...], prefix: str) -> tuple[Block, ...]:
    def inside(s: int, b: int) -> tuple[tuple[int, int], ...]:
        return tuple(skip for skip in skips if s <= skip[0] and skip[1] < b)

    nested = {skip for outer in skips for skip in inside(*outer)}
    return tuple(
        Block(s + 1, b, f"{prefix}{n}", _tree(inside(s, b), f"{prefix}{n}."))
        for n, (s, b) in enumerate(sorted(set(skips) - nested), 1)
    )


def _descend(blocks: tuple[Block, ...]) -> Iterator[Block]:
    for block in blocks:
        yield block
        yield from _descend(block.inner)
