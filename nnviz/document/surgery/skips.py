"""Making a skip connection, and taking one away. All other layers keep their weights."""

from collections.abc import Sequence

import numpy as np

from nnviz.document.project import Project
from nnviz.document.surgery.learned import Learned, architecture_with, fresh, order_with, rebuilt
from nnviz.document.surgery.spans import inserted, is_source, reordered
from nnviz.engine.architecture import Architecture
from nnviz.engine.layers.add import Add
from nnviz.engine.layers.attention import Attention
from nnviz.errors import InputError


def add_skip(project: Project, source: int, target: int) -> Project:
    """Add a⁽ˢᵒᵘʳᶜᵉ⁾ to a⁽ᵗᵃʳᵍᵉᵗ⁾, in a new layer that follows the target."""
    new = with_skip(project, source, target)

    def carry(learned: list[Learned]) -> Sequence[Learned]:
        return [*learned[:target], silent(project, new, target + 1), *learned[target:]]

    return rebuilt(project, new, carry, order_with(project, new, target + 1))


def with_skip(project: Project, source: int, target: int) -> Architecture:
    """It takes no time, and raises the reason if there can be no such skip."""
    old = project.architecture
    if not 0 <= source < target:
        raise InputError("A skip connection must go from one layer to a later one.")
    if old.reads_sequences and not source:
        raise InputError(
            "A skip connection can't start at the characters. Start it at the embedding or later."
        )
    if target >= old.depth:
        raise InputError("A skip connection must end at a hidden layer, not at the output.")
    if {(source, target), (source, target + 1)} & set(old.skips):
        raise InputError("These two layers already have a skip connection.")
    for s, b in old.skips:
        if s < source < b <= target or source < s < target < b:
            raise InputError(
                f"That would cross the skip connection from {f'layer {s}' if s else 'the input'} "
                f"to layer {b}. One can lie inside another, but they can't cross."
            )
    layers = inserted(old.layers, target + 1, [Add(target - source)], before_skips=True)
    return architecture_with(project, layers)


def silent(project: Project, new: Architecture, b: int) -> Learned:
    """Weights of 0 for layer b, with which it adds nothing until it has learned to.

    Attention gets them only in its output's projection. With values of 0 too, it could never learn.
    """
    if not isinstance(new.layers[b - 1], Attention):
        return Learned(np.zeros(new.shapes[b - 1], project.network.theta.dtype))
    own = fresh(project, new, b)
    own.W[:, -new.output_shapes[b][-1] :] = 0
    return own


def without_skip(project: Project, b: int) -> Project:
    """The layer before takes over its activation, if it has none of its own."""
    old, layers = project.architecture, list(project.architecture.layers)
    before = layers[b - 2]
    if before.has_activation and before.activation == "identity" and not is_source(old, b - 1):
        layers[b - 2] = before.changed(activation=layers[b - 1].activation)
    order = [each for each in range(1, old.depth + 1) if each != b]
    new = architecture_with(project, reordered(layers, order))
    return rebuilt(project, new, lambda learned: [learned[each - 1] for each in order], order)
