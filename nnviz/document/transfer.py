"""Transfer learning: a trained network starts on new data with what it has already learned."""

from dataclasses import replace

import numpy as np

from nnviz.data.copies import among
from nnviz.data.dataset import Dataset, Progress
from nnviz.data.denoising import used_as
from nnviz.data.fitting import fitted
from nnviz.data.groups import in_groups_of
from nnviz.data.inputs import Text
from nnviz.data.preprocessing import Preprocessing
from nnviz.data.split import Split
from nnviz.document.defaults import defaults_for
from nnviz.document.other_data import with_data
from nnviz.document.other_text import has_read, retokenized
from nnviz.document.practice import MOST_DRAWINGS, practicing
from nnviz.document.project import Project, fitting_batch_size
from nnviz.document.taught import NOTHING
from nnviz.engine.architecture import Architecture
from nnviz.engine.arrays import Flags
from nnviz.engine.network import Network
from nnviz.engine.settings import Settings
from nnviz.engine.trainer import Checkpoint
from nnviz.errors import InputError, counted, of_type


def transfer(
    project: Project,
    data: Dataset,
    *,
    frozen: int | None = None,
    progress: Progress = lambda share: None,
) -> Project:
    """Start on new data from a trained project's layers and weights.

    The data is prepared as the network wants it. The last layer is new unless the classes are
    the same. The first `frozen` layers stay as they are in training: by default, all but the last.
    """
    old, data = of_type(project, Project, "transfer").data, of_type(data, Dataset, "transfer")
    if isinstance(old.input, Text) and isinstance(data.input, Text):
        return _to_text(project, old.input, data, data.input, frozen)
    taught = NOTHING
    if data.from_pen and data.classes and old.can_be_taught and len(data.train) <= MOST_DRAWINGS:
        project, data = practicing(project, data, progress)
        taught = project.taught
    data = fitted(
        data.without_noise if old.target.denoises else data, old.without_noise.input, progress
    )
    data = used_as(data, old) if old.target.denoises else data
    data = used_as(_tested_on_new_points(data, old) if data.has_test else data, old)
    preprocessing, keeps_last = project.preprocessing, _has_same_target(old, data)
    if keeps_last:
        same = with_data(project, data)
        data, network, loss = same.data, same.network, same.settings.loss
    else:
        network, loss = _with_new_last_layer(project.network, data), data.target.loss
        scaling = Preprocessing.fit(data, preprocessing.scales).target_scaling
        preprocessing = replace(preprocessing, target_scaling=scaling)
    new = replace(_started(project, data, preprocessing, network, loss, frozen), taught=taught)
    return new.noting(_summary(new, keeps_last))


def _to_text(project: Project, old: Text, data: Dataset, new: Text, frozen: int | None) -> Project:
    """What the network has never seen has to be learned from the first layer on."""
    if data.has_test:
        data = _without_known(data, has_read(project.data, data.test, new))
    network = retokenized(project.network, old, new, project.settings.seed)
    unknown = len(set(new.alphabet) - set(old.alphabet))
    frozen = 0 if frozen is None and (unknown or new.length > old.length) else frozen
    start = _started(project, data, project.preprocessing, network, data.target.loss, frozen)
    added = f"The network now also knows {counted(unknown, 'new character')}." if unknown else ""
    return start.noting(_summary(start, keeps_last=True), added)


def _started(
    project: Project,
    data: Dataset,
    preprocessing: Preprocessing,
    network: Network,
    loss: str,
    frozen: int | None,
) -> Project:
    architecture = network.architecture
    settings = Settings(
        loss=loss,
        optimizer="adam",
        learning_rate=1,
        batch_size=None,
        seed=project.settings.seed,
        hide_test=project.settings.hide_test,
        frozen=architecture.depth - 1 if frozen is None else frozen,
    )
    defaults = defaults_for(data, architecture.layers, settings.frozen)
    settings = replace(
        settings,
        learning_rate=defaults.learning_rates["adam"],
        batch_size=defaults.batch_size,
        **defaults.schedule,
    )
    settings = fitting_batch_size(architecture, settings, len(data.train))
    start = Checkpoint(network, borrowed=architecture.depth)
    return Project(data, preprocessing, settings, start, given_to=project.given_to)


def _tested_on_new_points(data: Dataset, old: Dataset) -> Dataset:
    """Points that the network has already learned from can't test it."""
    is_related = set(old.classes) & set(data.classes) or _has_same_target(old, data)
    if not (is_related and old.can_be_split) or np.array_equal(old.test.stored, data.test.stored):
        return data

    def bare(split: Split) -> Split:
        """The two may number their classes differently."""
        return replace(split, labels=np.zeros(len(split), int)) if old.classes else split

    is_known = among(bare(data.test), bare(old.pool), old.input) | in_groups_of(data.test, old.pool)
    return _without_known(data, is_known)


def _without_known(data: Dataset, is_known: Flags) -> Dataset:
    if is_known.all():
        raise InputError(
            f"The network has already trained on every test point of {data.name}, so they can't "
            "test it."
        )
    if not is_known.any():
        return data
    said = f"Left out {counted(int(is_known.sum()), 'test point')} that the network has trained on."
    test = data.test.picked(np.flatnonzero(~is_known))
    return replace(data, test=test, notes=(said, *data.notes))


def _has_same_target(old: Dataset, new: Dataset) -> bool:
    if old.classes or new.classes:
        return set(old.classes) == set(new.classes)
    names = {each.target.name.casefold() for each in (old, new)}
    return old.outputs == new.outputs and (len(names) == 1 or old.is_stand_in)


def _with_new_last_layer(network: Network, data: Dataset) -> Network:
    """It starts at 0. A few points couldn't undo what random weights make of so many features."""
    old, target = network.architecture, data.target
    architecture = Architecture(old.inputs, [*old.layers[:-1], target.output_layer], target.softmax)
    W = np.zeros(architecture.shapes[-1], network.theta.dtype)
    return Network(architecture, [*network.weights[:-1], W], network.statistics)


def _summary(project: Project, keeps_last: bool) -> str:
    frozen, depth = project.settings.frozen, project.architecture.depth
    which = "layer 1 is" if frozen == 1 else f"layers 1 to {frozen} are"
    what = f"the {len(project.data.classes)} classes" if project.data.classes else "the target"
    last = "continues to learn" if keeps_last else f"is new, for {what} in “{project.data.name}”"
    if depth == 1:
        return f"The network's only layer {last}."
    locked = f"{which} frozen" if frozen else "no layer is frozen"
    return f"The network keeps what it has learned: {locked}, and the last layer {last}."
