"""Edits to a project's weights, data and settings: pure functions from project to project."""

from collections.abc import Sequence
from dataclasses import replace
from math import ceil
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from nnviz.data.dataset import Dataset
from nnviz.data.denoising import denoising
from nnviz.data.numerals import rate_text
from nnviz.data.preprocessing import Preprocessing
from nnviz.data.splitting import with_validation
from nnviz.data.two_columns import as_it_came
from nnviz.document.defaults import defaults_for
from nnviz.document.history import History
from nnviz.document.other_data import adopting
from nnviz.document.project import (
    Project,
    check_setting_names,
    fitting_batch_size,
    for_denoising,
    for_stopping_early,
    input_shape,
)
from nnviz.document.starting_weights import is_as_drawn, redrawn
from nnviz.document.surgery.learned import named
from nnviz.document.surgery.spans import remaining, reordered
from nnviz.engine.layers import AnyLayer
from nnviz.engine.layers.kind import Flat
from nnviz.engine.network import Network
from nnviz.engine.settings import Settings
from nnviz.engine.trainer import Checkpoint
from nnviz.errors import InputError, of_type

LARGEST_WEIGHT = 1e30


def change_settings(project: Project, **changes: Any) -> Project:
    settings = replace(project.settings, **changes)
    if settings == project.settings:
        return project
    old, is_switch = project.settings, "schedule" in changes and "schedule_epochs" not in changes
    if is_switch and old.schedule_epochs == _usual_span(project, old.schedule):
        settings = replace(settings, schedule_epochs=_usual_span(project, settings.schedule))
    if changes.get("patience") and (data := for_stopping_early(project.data)) is not project.data:
        anew = " Training restarts." if project.checkpoint.step else ""
        return resample(replace(project, settings=settings), data).noting(
            "Early stopping needs a validation set, so nnviz took 20% of the training set for "
            f"it.{anew}"
        )
    if settings.frozen != old.frozen:
        return _with_other_frozen(project, settings)
    if settings.optimizer != old.optimizer:
        project = project.with_checkpoint(moments=(), updates=0)
    return replace(project, settings=settings)


def _usual_span(project: Project, schedule: str) -> int:
    """The span of the data's own schedule suits no other. Those get a whole run from here on."""
    own = project.defaults.schedule
    if own and schedule not in ("constant", own["schedule"]):
        return ceil(project.epoch) + project.defaults.epochs
    return int(own.get("schedule_epochs", project.settings.schedule_epochs))


def _with_other_frozen(project: Project, settings: Settings) -> Project:
    """The optimizer starts afresh, and a learning rate that was the default stays the default."""
    old, architecture, notes = project.settings, project.architecture, []
    suited = defaults_for(project.data, architecture.layers, settings.frozen).learning_rates
    was_default = old.learning_rate == project.defaults.learning_rates[old.optimizer]
    if was_default and settings.learning_rate == old.learning_rate != suited[settings.optimizer]:
        settings = replace(settings, learning_rate=suited[settings.optimizer])
        notes.append(
            f"The learning rate is now {rate_text(settings.learning_rate)}, to suit the layers "
            "that are not frozen."
        )
    if settings.batch_size == old.batch_size and settings.frozen < old.frozen:
        settings = fitting_batch_size(architecture, settings, len(project.data.train))
        if settings.batch_size != old.batch_size:
            notes.append(f"The batch size is now {settings.batch_size}, to fit into memory.")
    # Going back to the best weights so far would change layers that are frozen now.
    history = replace(project.history, best=None)
    start = replace(project.checkpoint, moments=(), updates=0)
    if is_as_drawn(start, old):
        start = replace(start, borrowed=settings.frozen)
    return replace(project, settings=settings, checkpoint=start, history=history).noting(*notes)


def with_settings(project: Project, **changes: Any) -> Project:
    """The weights stay. Takes the settings as `Project.create` does."""
    check_setting_names(changes)
    if isinstance(size := changes.get("batch_size"), str) and size == "all":
        changes["batch_size"] = None
    changed = change_settings(of_type(project, Project, "with_settings"), **changes)
    if changed.loss_unit == project.loss_unit:
        return changed
    # As after any edit in the window, later losses are not held against the earlier ones.
    return replace(changed, history=changed.history.with_mark(changed.epoch, "Loss"))


def with_weights(project: Project, weights: Network | Sequence[ArrayLike]) -> Project:
    """A new run, from these matrices W⁽ᵇ⁾ or from a whole network."""
    own = of_type(project, Project, "with_weights").network
    network = weights if isinstance(weights, Network) else own.with_weights(weights)
    return replace(project, checkpoint=Checkpoint(network), history=History())


def set_weights(project: Project, layer: int, where: Any, values: ArrayLike) -> Project:
    """Write values into W⁽ᵇ⁾[where]."""
    if not np.abs(values).max() <= LARGEST_WEIGHT:
        raise InputError(f"A weight must be a finite number of at most {LARGEST_WEIGHT:g} in size.")
    weights = list(project.network.weights)
    old = weights[layer - 1]
    if not old.size:
        raise InputError(f"{project.architecture.layers[layer - 1].label} has no weights.")
    weights[layer - 1] = W = old.copy()
    W[where] = values
    if np.array_equal(W[where], old[where]):
        return project
    return project.with_checkpoint(network=project.network.with_weights(weights))


def reset(project: Project) -> Project:
    """Go back to the weights that the seed gives this architecture. Frozen layers stay."""
    start = redrawn(project.checkpoint, project.architecture, project.settings)
    return replace(project, checkpoint=start, history=History())


def restart(project: Project) -> Project:
    """Begin a new run from the present weights."""
    return with_weights(project, project.network).with_checkpoint(
        borrowed=project.checkpoint.borrowed
    )


def weights_only(project: Project) -> Project:
    """A small project to hand out: without optimizer state, history, runs or generated digits."""
    data = project.data
    if data.generated:
        data = replace(data, train=data.train.first(len(data.train) - data.generated), generated=0)
    return restart(replace(project, data=data, experiments=()))


def set_seed(project: Project, seed: int) -> Project:
    return reset(change_settings(project, seed=seed))


def set_scaling(project: Project, scale: bool) -> Project:
    if project.settings.frozen:
        raise InputError("The inputs of frozen layers can't be changed. Unfreeze the layers first.")
    preprocessing = Preprocessing.fit(project.data, scale, project.preprocessing.degree)
    return reset(replace(project, preprocessing=preprocessing))


def resample(project: Project, data: Dataset) -> Project:
    """Take another sample or split of the same data.

    Training starts over, because the old weights may have learned what are now test points.
    Layers that are borrowed from a network for other data can't have, and so they stay.
    """
    old, borrowed, frozen = (
        project.preprocessing,
        project.checkpoint.borrowed,
        project.settings.frozen,
    )
    if borrowed and data.target.denoises:
        data = denoising(data, like=project.data.target)
    if borrowed == project.architecture.depth:
        return restart(replace(project, data=data))
    preprocessing = old if borrowed else Preprocessing.fit(data, old.scales, old.degree)
    start = redrawn(
        project.checkpoint, project.architecture, replace(project.settings, frozen=borrowed)
    )
    new = replace(
        project, data=data, preprocessing=preprocessing, checkpoint=start, history=History()
    )
    if frozen <= borrowed:
        return new
    return change_settings(new, frozen=borrowed).noting(
        "The frozen layers were trained on this data, so they are reset and unfrozen."
    )


def set_validation(project: Project, fraction: float) -> Project:
    if not fraction and project.settings.patience:
        raise InputError("Early stopping needs a validation set. Turn off early stopping first.")
    return resample(project, with_validation(project.data, fraction))


def set_reconstructing(project: Project, on: bool) -> Project:
    new = set_data(project, project.data.reconstructing(on))
    if not on:
        return new
    return new.noting(
        "The network now learns to reproduce its input. Give a hidden layer two neurons to see "
        "its code in the Space tab."
    )


def set_denoising(project: Project, on: bool) -> Project:
    old = project.data
    new = set_data(project, for_denoising(old) if on else as_it_came(old))
    if len(new.data.train) == len(old.train):
        return new
    return new.noting(
        f"Diffusion needs many points, so the data set now has {new.data.options.size:,}."
    )


def set_data(project: Project, data: Dataset) -> Project:
    """Keep the optimizer, the seed, validation and the layers that can stand; suit all else."""
    if project.data.is_stand_in:
        return adopting(project, data)
    settings, layers = project.settings, project.architecture.layers[:-1]
    old = dict(enumerate(layers, 1))
    kept = {name: getattr(settings, name) for name in ("optimizer", "seed", "hide_test")}
    if project.data.validation and not (data.validation or data.is_typed):
        data = with_validation(data, float(f"{project.data.validation_share:.2g}"))
    if why := _needs_other_layers(project.data, data):
        new = Project.create(data, **kept)
        return replace(new, experiments=project.experiments, given_to=project.given_to).noting(
            f"{why}, so this is a new network."
        )
    hidden, reasons = _readable(old, data)
    while True:
        try:
            order = remaining(layers, old.keys() - hidden.keys())
            new = Project.create(data, reordered(layers, order), **kept)
            new = replace(new, experiments=project.experiments, given_to=project.given_to)
            break
        except InputError as error:  # It is past a limit, for which maps are to blame.
            costly = [b for b in hidden if old[b].window.all_channels or old[b].needs_whole_batch]
            if not costly:
                raise
            del hidden[costly[-1]]
            reasons.append(str(error))
    if not reasons:
        return new
    gone = [b for b in old if b not in order]
    return new.noting(f"{named(gone)} {'is' if len(gone) == 1 else 'are'} left out.", reasons[0])


def _needs_other_layers(old: Dataset, new: Dataset) -> str:
    if old.input.is_text != new.input.is_text:
        return "Text needs different layers from numbers and pictures"
    if old.target.denoises != new.target.denoises:
        return "Diffusion needs different layers from prediction"
    return ""


def _readable(layers: dict[int, AnyLayer], data: Dataset) -> tuple[dict[int, AnyLayer], list[str]]:
    """The layers that can read this data in turn, and why the others can't."""
    shape, kept, reasons = input_shape(data), dict[int, AnyLayer](), []
    for b, layer in layers.items():
        try:
            is_list = layer.takes_list and not kept
            shape = layer.output_shape(Flat((data.inputs,)) if is_list else shape)
        except InputError as error:
            needs = f"{layer.label} slides over a picture, and this data has none."
            reasons.append(needs if layer.slides and not data.input.image_shape else str(error))
        else:
            if b == 1 or b - 1 in kept or layer.mixes or layer.slides or layer.span:
                kept[b] = layer  # Others leave with the layer that they act on.
    return kept, reasons
