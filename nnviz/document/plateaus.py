"""Whether training has come to rest short of what its data allows, and why."""

from math import ceil, sqrt

import numpy as np

from nnviz.data.dataset import predicted_classes
from nnviz.document.defaults import defaults_for
from nnviz.document.evaluation import Score
from nnviz.document.project import Project
from nnviz.engine.arrays import Matrix

LEAST_STEPS, NEIGHBORS = 600, 5


def is_stuck(project: Project, score: Score, x: Matrix, y: Matrix) -> bool:
    """`score` is that of the training points, and x and y are some of them."""
    if not _is_flat(project) or not np.ptp(y, axis=0).any():
        return False
    guess = _from_neighbors(x, y)
    if score.accuracy is not None:
        error = 1 - score.accuracy
        noise = np.mean(predicted_classes(guess) != predicted_classes(y))
    else:
        error, noise = (
            np.square(f - y).mean() / y.var(axis=0).mean() for f in (project.network(x), guess)
        )
    return bool(error > 1.2 * noise + 0.05 + 1 / sqrt(len(x)))


def _is_flat(project: Project) -> bool:
    """Whether the loss has hardly fallen in the later half of the time since the last edit."""
    since, (epochs, losses, _) = project.history.last_edit, project.history.points.T
    count, span = len(project.data.train), project.epoch - since
    steps = span * ceil(count / (project.settings.batch_size or count))
    if steps < LEAST_STEPS or np.count_nonzero(epochs >= since) < 3:
        return False
    curve = np.interp(np.linspace(since + span / 2, project.epoch, 64), epochs, losses)
    return bool(curve[32:].mean() > 0.98 * curve[:32].mean())


def _from_neighbors(x: Matrix, y: Matrix) -> Matrix:
    """The mean target of each point's nearest others. What this misses too is taken for noise."""
    x = x.astype(np.float64)
    squares = np.square(x).sum(axis=1)
    distances = squares[:, None] + squares - 2 * x @ x.T
    if len(x) < 2 * NEIGHBORS:  # So few can all be fitted, unless they coincide.
        near = distances <= distances.diagonal()[:, None]
    else:
        np.fill_diagonal(distances, np.inf)
        near = distances <= np.sort(distances)[:, [NEIGHBORS - 1]]
    means: Matrix = near @ y / near.sum(axis=1, keepdims=True)
    return means


def is_held_back(project: Project, score: Score) -> bool:
    """Whether a penalty weighs much beside the loss, or has already crushed a layer's weights."""
    settings, architecture = project.settings, project.architecture
    weights = architecture.penalized(project.network.weights)
    crushed = any(w.std() < architecture.spread(b) / 4 for b, w in enumerate(weights, 1))
    is_strong = settings.l1 + settings.l2 >= 0.005
    return settings.penalty(weights) > score.loss / 10 or (is_strong and crushed)


def advice(project: Project, dead: int) -> str:
    """For a plateau that no penalty causes."""
    settings, hidden = project.settings, project.architecture.layers[:-1]
    gamma, usual = project.learning_rate, defaults_for(project.data).learning_rates
    suited = usual[settings.optimizer]
    if gamma <= suited / 20:
        if gamma < settings.learning_rate / 20:
            return f"The schedule has taken the learning rate down to {gamma:.2g}. Lengthen it."
        return f"The learning rate {gamma:.2g} hardly moves the weights. Try {suited:g}."
    if project.data.is_table and not project.preprocessing.scales:
        return "The inputs are not scaled, so the largest drown out the rest. Scale them."
    if not hidden:
        return "Without a hidden layer, the network can't bend to the data. Add one."
    if gamma >= suited * 20:
        return f"The learning rate {gamma:.2g} may be too large to settle. Try {suited:g}."
    if dead >= sum(layer.width for layer in hidden) / 4:
        return "Dead neurons leave too few to do the work. Reset with more, or use leaky ReLU."
    if min(layer.width for layer in hidden) < 8:
        return "The network may have too few neurons. Add some, or try another seed."
    return "Try Adam, another activation or another seed, or add a layer."
