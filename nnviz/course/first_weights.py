"""Makes a task's start of a teacher's project, without the solution that it may hold."""

from dataclasses import replace

import numpy as np

from nnviz.document import edits
from nnviz.document.project import Project
from nnviz.engine.network import Network

ROUND_BY_CHANCE = 2e-4
"""Well above the share of drawn or trained weights that happen to have only three decimals."""


def start_of(project: Project, keeps_weights: bool) -> Project:
    """It never has a loss curve, earlier states, best weights or experiments."""
    bare = replace(project, experiments=())
    network = project.network if keeps_weights else typed_weights(project)
    return edits.with_weights(bare, network) if network else edits.reset(bare)


def has_other_weights(project: Project) -> bool:
    """Whether its start has other weights than it has now, unless they are kept."""
    return not np.array_equal(start_of(project, False).network.theta, project.network.theta)


def typed_weights(project: Project) -> Network | None:
    """The network as it was before training, if weights were typed into it.

    An imported network has taken no step either. Typed weights are told by being round numbers.
    """
    earlier = (each for each in (project, *project.history.waypoints) if not each.checkpoint.step)
    first = next(earlier, None)
    if first is None or first.architecture != project.architecture:
        return None
    theta = first.network.theta
    is_own = theta != edits.reset(first).network.theta
    is_round = theta == theta.astype(float).round(3).astype(theta.dtype)
    # A neuron that is added brings zeros, so those tell nothing unless they are all there is.
    typed = is_own & is_round & ((theta != 0) | is_round.all())
    return first.network if typed.mean() > ROUND_BY_CHANCE else None
