"""Edits to a project's data and settings. Each is a pure function from project to project."""

from dataclasses import replace
from typing import Any

from nnviz.data.dataset import Dataset
from nnviz.data.preprocessing import Preprocessing
from nnviz.document.history import History
from nnviz.document.project import Project
from nnviz.engine.network import Network
from nnviz.engine.trainer import Checkpoint


def change_settings(project: Project, **changes: Any) -> Project:
    settings = replace(project.settings, **changes)
    if settings == project.settings:
        return project
    checkpoint = project.checkpoint
    if settings.optimizer != project.settings.optimizer:
        checkpoint = replace(checkpoint, moments=(), updates=0)
    return replace(project, settings=settings, checkpoint=checkpoint)


def reset(project: Project) -> Project:
    """Go back to the weights that the seed gives this architecture."""
    network = Network.initialize(project.architecture, project.settings.seed)
    checkpoint = Checkpoint(network.astype(project.network.theta.dtype))
    return replace(project, checkpoint=checkpoint, history=History())


def set_seed(project: Project, seed: int) -> Project:
    return reset(change_settings(project, seed=seed))


def set_scaling(project: Project, scale: bool) -> Project:
    return reset(replace(project, preprocessing=Preprocessing.fit(project.data, scale)))


def resample(project: Project, data: Dataset) -> Project:
    """Take another sample or split of the same data.

    Training starts over, because the old weights may have learned what are now test points.
    """
    preprocessing = Preprocessing.fit(data, project.preprocessing.scales)
    return reset(replace(project, data=data, preprocessing=preprocessing))


def set_data(project: Project, data: Dataset) -> Project:
    """Keep the hidden layers, the optimizer and the seed, and suit all else to the new data."""
    settings, hidden = project.settings, project.architecture.layers[:-1]
    return Project.create(data, hidden, optimizer=settings.optimizer, seed=settings.seed)
