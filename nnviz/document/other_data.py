"""A trained network meets other data: to go on learning from it, or to be scored on it."""

from dataclasses import replace

import numpy as np

from nnviz.data.dataset import Dataset
from nnviz.data.denoising import used_as
from nnviz.data.inputs import Text
from nnviz.data.targets import Classes
from nnviz.document.defaults import defaults_for
from nnviz.document.other_text import in_tokens_of
from nnviz.document.project import Project, loss_for_imported
from nnviz.engine.layers.dense import Layer
from nnviz.engine.network import Network
from nnviz.engine.trainer import Checkpoint
from nnviz.errors import InputError, counted, of_type


def with_data(project: Project, data: Dataset) -> Project:
    """The weights and the scaling stay, and a new run begins."""
    old, data = of_type(project, Project, "with_data").data, of_type(data, Dataset, "with_data")
    data = in_tokens_of(old.input, data) if isinstance(old.input, Text) else data
    is_autoencoder = old.is_stand_in and old.outputs == old.inputs > max(data.outputs, 2)
    data = data.reconstructing() if is_autoencoder else used_as(data, old)
    names = {old.input.given_names, data.input.given_names} - {()}
    if old.input.shape != data.input.shape or len(names) > 1:
        raise InputError(f"The network takes {old.input}, and {data.name} has {data.input}.")
    data = _in_own_classes(old, data)
    network, settings = project.network, project.settings
    if old.is_stand_in:
        network = _for_classes(network, data) if data.classes else network
        loss = loss_for_imported(network.architecture, data)
        size, balance = defaults_for(data).batch_size, settings.balance and bool(data.classes)
        settings = replace(settings, loss=loss, batch_size=size, balance=balance)
    if data.classes and project.preprocessing.target_scaling:
        raise InputError(f"The network predicts a number, and {data.name} has classes.")
    if network.architecture.output_shapes[-1][-1] != data.outputs:
        has = counted(network.architecture.outputs, "output")
        raise InputError(f"The network has {has}, and {data.name} has {data.target.count}.")
    start = Checkpoint(network)
    return Project(data, project.preprocessing, settings, start, given_to=project.given_to)


def _in_own_classes(old: Dataset, data: Dataset) -> Dataset:
    """Classes go by their names. Where an imported network has none, they go by their order."""
    is_numbered = old.is_stand_in and old.classes == tuple(map(str, range(len(old.classes))))
    if old.classes == data.classes or (is_numbered and not set(data.classes) < set(old.classes)):
        return data
    if not data.classes or not set(data.classes) <= set(old.classes):
        raise InputError(f"The network predicts {old.target}, and {data.name} has {data.target}.")
    codes = np.array([old.classes.index(name) for name in data.classes])
    target = Classes(old.classes, data.target.name)
    return data.with_each(lambda split: replace(split, labels=codes[split.labels]), target=target)


def _for_classes(network: Network, data: Dataset) -> Network:
    """Plain scores gain a softmax or a sigmoid. Two scores become one, their difference."""
    architecture, weights = network.architecture, list(network.weights)
    *layers, last = architecture.layers
    if last.activation != "identity":
        return network
    if data.outputs == 1 and architecture.outputs <= 2:
        weights[-1] = np.diff(weights[-1]) if architecture.outputs == 2 else weights[-1]
        last = Layer(1, "sigmoid")
    elif data.outputs != architecture.outputs:
        return network
    architecture = replace(architecture, layers=[*layers, last], softmax=data.outputs > 1)
    return Network(architecture, weights, network.statistics)


def adopting(project: Project, data: Dataset) -> Project:
    """Give an imported network its data, and say what that has changed."""
    new = with_data(project, data)
    if new.architecture == project.architecture:
        return new.noting("The imported weights are kept.")
    output = "softmax" if new.architecture.softmax else "one sigmoid"
    return new.noting(f"The imported weights are kept, and the output is now {output}.")
