"""Changes to the settings of a layer that stays where it is."""

from collections.abc import Sequence

import numpy as np

from nnviz.document.project import Project
from nnviz.document.surgery.channels import followed, slots, widened, width_step
from nnviz.document.surgery.learned import NEW, Learned, architecture_with, in_order, rebuilt
from nnviz.document.surgery.samples import measured, sample
from nnviz.document.surgery.skips import silent
from nnviz.document.surgery.widths import set_width
from nnviz.engine.architecture import Architecture
from nnviz.engine.arrays import Indices
from nnviz.engine.layers import AnyLayer
from nnviz.engine.layers.attention import Attention
from nnviz.engine.layers.context import Context
from nnviz.engine.layers.convolution import Conv
from nnviz.engine.layers.dense import Layer
from nnviz.errors import InputError


def set_activation(project: Project, layer: int, activation: str) -> Project:
    """On the last layer, any activation but the identity takes the place of softmax."""
    old, layers = project.architecture, list(project.architecture.layers)
    check_activation(layers[layer - 1])
    if layer == old.depth and activation != "identity":
        _check_softmax_can_go(old)
    if layers[layer - 1].activation == activation:
        return project
    layers[layer - 1] = layers[layer - 1].changed(activation=activation)
    return rebuilt(project, Architecture(old.inputs, layers, old.softmax and layer < old.depth))


def _check_softmax_can_go(architecture: Architecture) -> None:
    if architecture.reads_sequences:
        raise InputError(
            "A network for text needs softmax, to give each next character a probability."
        )


def check_activation(layer: AnyLayer) -> None:
    if not layer.has_activation:
        raise InputError(f"{layer.label} has no activation. Put it on a layer that has weights.")


def set_softmax(project: Project, on: bool) -> Project:
    old = project.architecture
    if old.softmax == on:
        return project
    _check_softmax_can_go(old)
    layers = [*old.layers[:-1], Layer(old.outputs, "identity")]
    return rebuilt(project, Architecture(old.inputs, layers, on))


def set_layer(project: Project, b: int, layer: AnyLayer) -> Project:
    """Give layer b the settings of this one, whose kind has the same settings as its own."""
    if layer.units != project.architecture.layers[b - 1].units:
        project = set_width(project, b, layer.units)
    if layer.has_activation:
        project = set_activation(project, b, layer.activation)
    old = project.architecture
    if layer == old.layers[b - 1]:
        return project
    architecture = with_changed_layer(project, b, layer)

    def carry(learned: list[Learned]) -> Sequence[Learned]:
        if isinstance(layer, Context):
            width, count = (shape[-1] for shape in old.output_shapes[b - 1 : b + 1])
            order = slots(layer.size, count // width, width)
            return followed(project, learned, architecture, {b: (order, count)})
        if layer.slides and learned[b - 1].W.size:
            sizes = old.layers[b - 1].window.size, layer.window.size
            rows = _kernel_rows(*sizes, old.output_shapes[b - 1][2])
            learned[b - 1] = learned[b - 1].picked(rows, 0)
        if layer.span:
            learned[b - 1] = silent(project, architecture, b)
        if layer.normalizes:
            a = sample(project, b - 1)[1][-1]
            learned[b - 1] = measured(layer, old.output_shapes[b - 1], learned[b - 1], a)
        return in_order(learned, old, architecture, range(1, old.depth + 1))

    new = rebuilt(project, architecture, carry)
    if isinstance(layer, Attention) and new.checkpoint.step and not new.note:
        return new.noting(
            "The weights are now split among the heads differently. Train again to adapt them."
        )
    return new


def with_changed_layer(project: Project, b: int, layer: AnyLayer) -> Architecture:
    """It takes no time. Under a skip the maps must keep their size, so padding follows a kernel."""
    old, layers = project.architecture, list(project.architecture.layers)
    own = layers[b - 1]
    if isinstance(layer, Conv) and old.is_skipped(b) and layer.padding == own.window.padding:
        growth = (layer.kernel - 1) // 2 - (own.window.size - 1) // 2
        layer = layer.changed(padding=max(layer.padding + growth, 0))
    if layer.units != own.units:
        layers = widened(old, b, layer.units)
    layers[b - 1] = layer
    return architecture_with(project, layers)


def step_count(project: Project, b: int, by: int) -> Project:
    """The next number of heads, or size of a context, up or down."""
    layer = project.architecture.layers[b - 1]
    name = layer.count_field
    value = stepped(project.architecture, b, name, getattr(layer, name), by)
    return set_layer(project, b, layer.changed(**{name: value}))


def stepped(architecture: Architecture, b: int, name: str, value: int, by: int) -> int:
    """The next value up or down of this setting of layer b, at which all heads get equal shares."""
    layer, width = architecture.layers[b - 1], architecture.output_shapes[b][-1]
    if by and isinstance(layer, Attention):
        values = range(value + by, width + 1 if by > 0 else 0, by)
        return next((heads for heads in values if width % heads == 0), value + by)
    return value + by * (width_step(architecture, b) if name == layer.width_field else 1)


def _kernel_rows(old: int, new: int, channels: int) -> Indices:
    """A kernel grows or shrinks around its middle. Two steps of one make the same as one of two."""
    rows = np.arange(1, 1 + old**2 * channels).reshape(old, old, channels)
    around = np.pad(rows, [(new, new), (new, new), (0, 0)], constant_values=NEW)
    start = new + (old - 1) // 2 - (new - 1) // 2
    return np.insert(around[start : start + new, start : start + new].ravel(), 0, 0)
