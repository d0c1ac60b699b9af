"""Whether training has come to rest short of what its data allows, and why."""

from math import sqrt

import numpy as np

from nnviz.data.numerals import rate_text
from nnviz.document.evaluation import Score
from nnviz.document.project import Project
from nnviz.engine.arrays import Matrix
from nnviz.engine.layers.kind import Flat, Maps

LEAST_STEPS, NEIGHBORS = 600, 5


def is_stuck(project: Project, score: Score, x: Matrix, y: Matrix) -> bool:
    """`score` is that of the training points, and x and y are some of them."""
    if not _is_flat(project) or not np.ptp(y, axis=0).any():
        return False
    guess = _from_neighbors(x, y)
    if score.accuracy is not None:
        error, noise = 1 - score.accuracy, 1 - project.data.target.tally(guess, y)[0] / len(y)
    else:
        error, noise = (
            np.square(f - y).mean() / y.var(axis=0).mean() for f in (project.network(x), guess)
        )
    return bool(error > 1.2 * noise + 0.05 + 1 / sqrt(len(x)))


def _is_flat(project: Project) -> bool:
    """Whether the loss has hardly fallen in the later half of the time since the last edit."""
    since, (epochs, losses) = project.history.last_edit, project.history.curve("train")
    span = project.epoch - since
    if span * project.steps_per_epoch < LEAST_STEPS or np.count_nonzero(epochs >= since) < 3:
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
    weights = architecture.penalized(project.network.weights, settings.frozen)
    crushed = any(w.size and w.std() < architecture.spread(b) / 4 for b, w in enumerate(weights, 1))
    is_strong = settings.l1 + settings.l2 >= 0.005
    return settings.penalty(weights) > score.loss / 10 or (is_strong and crushed)


def advice(project: Project, dead: int) -> str:
    """For a plateau that no penalty causes."""
    settings, architecture = project.settings, project.architecture
    hidden = [architecture.output_shapes[b] for b in architecture.mixing[:-1]]
    gamma = project.learning_rate
    suited = project.defaults.learning_rates[settings.optimizer]
    now, better = rate_text(float(f"{gamma:.2g}")), rate_text(suited)
    if gamma <= suited / 20:
        if gamma < settings.learning_rate / 20:
            return f"The schedule has lowered the learning rate to {now}. Make the schedule longer."
        return f"The learning rate {now} is too small to change the weights much. Try {better}."
    if settings.frozen and gamma < suited * 20:
        return "The frozen layers may not suit this data. Unfreeze some of them."
    is_scaled = project.preprocessing.scales or architecture.starting_statistics[0].size
    if project.data.input.names and not is_scaled:
        return "The inputs are not scaled, so those with large values dominate. Scale them."
    if not hidden:
        return "Without a hidden layer, the network is linear and can't fit this data. Add one."
    if gamma >= suited * 20:
        return f"The learning rate {now} may be too large. Try {better}."
    if architecture.needs_whole_batch and (size := settings.batch_size) and size < 8:
        return (
            f"A batch of {size} points is too small for batch normalization. Try a batch size of "
            "32."
        )
    if dead >= sum(shape[-1] for shape in hidden) / 4:
        return "Too many neurons are dead. Add neurons and reset the weights, or use leaky ReLU."
    for b, layer in enumerate(architecture.layers, 1):
        rate = layer.drop_rate
        if rate > 0.7 or (rate >= 0.2 and (1 - rate) * architecture.widths[b] < 32):
            return f"The dropout rate in layer {b} may be too high. Lower it."
    if any(isinstance(shape, Maps) and shape[-1] < 4 for shape in hidden):
        return "The network may have too few filters. Add some, or try another seed."
    for b, shape in enumerate(architecture.output_shapes[1:-1], 1):
        if isinstance(shape, Maps) and architecture.widths[b] < 32:
            return (
                f"Layer {b} makes the picture very small. Use a smaller stride or window, or add "
                "filters."
            )
    if any(isinstance(shape, Flat) and shape[0] < 8 for shape in hidden):
        return "The network may have too few neurons. Add some, or try another seed."
    if architecture.needs_whole_batch and (size := settings.batch_size) and size < 64:
        return (
            f"Batch normalization on {size} points makes each update noisy. Try a batch size of 64."
        )
    return "Try Adam, another activation or another seed, or add a layer."
