"""One node of an ONNX graph, as the reader of a kind of layer meets it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import ceil
from typing import Any

import numpy as np

from nnviz.document.translations.chain import Array, Chain
from nnviz.engine.arrays import shape_text
from nnviz.engine.layers.kind import Maps
from nnviz.errors import InputError


def lacking(operator: str, how: str = "") -> InputError:
    return InputError(f"It uses {operator}{how and ' '}{how}, which nnviz has no layer for.")


@dataclass(frozen=True)
class Node:
    operator: str
    settings: dict[str, Any]
    constants: Sequence[Array | None]
    """For each of its inputs that is one."""
    layout: Array
    """That of the values that it reads."""
    chain: Chain
    spend: Callable[[int], None]
    """Counts values that are about to be gone through."""
    name: str = ""
    """Of its result."""

    def lacking(self, how: str) -> InputError:
        return lacking(self.operator, how)

    def given(self, index: int, otherwise: Any = None) -> Any:
        constant = self.constants[index] if index < len(self.constants) else None
        return otherwise if constant is None else constant.astype(float)

    def fitted(self, values: Any, shape: tuple[int, ...], repeats: bool = True) -> Array:
        """One of its constants, in the shape that it needs."""
        own = np.shape(values)
        fits = all(n in (1, wanted) for n, wanted in zip(own[::-1], shape[::-1], strict=False))
        if own != shape and not (repeats and fits and len(own) <= len(shape)):
            found, needed = shape_text(own), shape_text(shape)
            raise InputError(f"Its {self.operator} has {found} weights, where {needed} would fit.")
        return np.broadcast_to(values, shape)

    def spread(self, values: Any) -> Array:
        """A constant's entry for each value of the flat row."""
        row = np.empty(self.chain.size)
        row[self.chain.row(self.layout)] = self.chain.row(self.fitted(values, self.layout.shape))
        return row

    def check_maps(self) -> None:
        if self.layout.ndim != 4:
            raise self.lacking("in other than two dimensions")
        if self.chain.is_at_input:
            by_pixel = self.layout[0].transpose(1, 2, 0)
            self.chain.reorder_input(Maps(by_pixel.shape), by_pixel.ravel())
        elif not isinstance(self.chain.shape, Maps) or not np.array_equal(
            self.layout[0], self.chain.maps_layout()[0]
        ):
            raise self.lacking("on values that were reshaped into maps")

    def window(self, kernel: Sequence[int]) -> tuple[list[int], list[int]]:
        """The strides down and across, and the padding at the top, left, bottom and right."""
        settings = self.settings
        strides = list(settings.get("strides", (1, 1)))
        is_dilated = max(settings.get("dilations", (1,))) > 1
        if is_dilated or settings.get("group", 1) > 1:
            raise self.lacking("with groups or dilations")
        if not (rule := settings.get("auto_pad", b"")).startswith(b"SAME"):
            return strides, list(settings.get("pads", [0] * 4))
        padded = self.chain.padding[:2] + self.chain.padding[2:] + self.chain.shape[:2]
        sides = zip(padded, kernel[:2], strides, strict=True)
        totals = [max((ceil(side / by) - 1) * by + k - side, 0) for side, k, by in sides]
        first = [(total + (rule == b"SAME_LOWER")) // 2 for total in totals]
        return strides, [*first, *np.subtract(totals, first).tolist()]
