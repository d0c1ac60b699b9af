"""An autoencoder's code becomes one that is drawn, or a plain one again. The output follows."""

from dataclasses import replace

import numpy as np

from nnviz.document.linear_maps import Lines, fitted, straightened
from nnviz.document.project import Project, ending_for
from nnviz.document.surgery.learned import Learned, architecture_with, rebuilt
from nnviz.document.surgery.samples import sample
from nnviz.engine.architecture import Architecture
from nnviz.engine.arrays import Matrix
from nnviz.engine.layers import AnyLayer
from nnviz.engine.layers.dense import Layer
from nnviz.engine.layers.sample import Sample
from nnviz.engine.losses import LOSSES
from nnviz.errors import InputError

STEEPNESS = 6
"""With it, sigmoid(6 (f − ½)) stays within 0.07 of a pixel f from 0 to 1."""


def code_position(architecture: Architecture) -> int:
    """The narrowest hidden layer that is or can become a drawn code, or else the output."""
    hidden = enumerate(architecture.layers[:-1], 1)
    codes = (b for b, layer in hidden if isinstance(layer, Layer | Sample))
    return min(codes, key=architecture.widths.__getitem__, default=architecture.depth)


def with_drawn_code(project: Project, b: int) -> Architecture:
    """It takes no time, and raises the reason if layer b can't become a Sample layer."""
    old = project.architecture
    if not project.data.target.reconstructs:
        raise InputError("A Sample layer needs an autoencoder, where the target is the input.")
    if old.sampling:
        raise InputError(
            f"Layer {old.sampling[0]} is already a Sample layer, and a network can have only one."
        )
    if not (0 < b < old.depth and isinstance(old.layers[b - 1], Layer)):
        raise InputError("Drop Sample on the code layer: the narrow dense layer in the middle.")
    return _with_code(project, b, Sample(old.widths[b]))


def draw_code(project: Project, b: int) -> Project:
    """The code becomes μ. σ starts small beside the codes' spread, so the decoder still fits."""
    new = with_drawn_code(project, b)

    def carry(learned: list[Learned]) -> list[Learned]:
        W, (z, a) = learned[b - 1].W, sample(project, b)
        if project.architecture.layers[b - 1].activation != "identity":
            W = straightened(z[-1], a[-1]).after(W)
        of_log_variance = np.zeros_like(W)
        of_log_variance[0] = 2 * np.log(np.clip(a[-1].std(axis=0) / 10, 0.01, 1))
        return _carried(project, new, learned, b, np.hstack([W, of_log_variance]))

    return _with_suited_loss(project, rebuilt(project, new, carry))


def stop_drawing(project: Project, b: int) -> Project:
    """μ stays, as a dense layer."""
    width = project.architecture.widths[b]
    new = _with_code(project, b, Layer(width, "identity"))

    def carry(learned: list[Learned]) -> list[Learned]:
        return _carried(project, new, learned, b, learned[b - 1].W[:, :width])

    return _with_suited_loss(project, rebuilt(project, new, carry))


def _with_code(project: Project, b: int, code: AnyLayer) -> Architecture:
    *hidden, last = project.architecture.layers
    usual = ending_for(project.data, hidden)[0]
    hidden[b - 1] = code
    suited = ending_for(project.data, hidden)[0]
    is_changed = suited != usual and (code.samples or last == usual)
    architecture = architecture_with(project, [*hidden, suited if is_changed else last])
    return replace(architecture, softmax=False) if is_changed else architecture


def _carried(
    project: Project, new: Architecture, learned: list[Learned], b: int, W: Matrix
) -> list[Learned]:
    """An output layer with another activation gives nearly the pictures that it gave."""
    learned[b - 1] = Learned(W)
    was, now = (each.layers[-1].activation for each in (project.architecture, new))
    if was == now:
        return learned
    last = learned[-1].W
    if was != "identity":
        *_, read, pictures = sample(project, new.depth)[1]
        last = fitted(read, pictures)
    if now == "sigmoid":
        slope = np.full(new.outputs, STEEPNESS, last.dtype)
        last = Lines(slope, -slope / 2).after(last)
    return [*learned[:-1], Learned(last)]


def _with_suited_loss(old: Project, new: Project) -> Project:
    usual, loss = (ending_for(each.data, each.architecture.layers[:-1])[1] for each in (old, new))
    loss = loss if loss != usual and loss in new.losses else new.settings.loss
    last, changes = new.architecture.activations[-1], []
    if last != old.architecture.activations[-1]:
        changes.append(f"The output's activation is now {last.label}.")
    added = "plus the KL divergence" if new.architecture.sampling else "without the KL divergence"
    changes.append(f"The loss is {LOSSES[loss].label.lower()}, {added}.")
    return replace(new, settings=replace(new.settings, loss=loss)).noting(*changes, new.note)
