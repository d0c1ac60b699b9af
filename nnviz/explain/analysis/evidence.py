"""Why a picture gets its answer, and where the network goes wrong."""

import numpy as np

from nnviz.data.dataset import Split
from nnviz.document.project import Project
from nnviz.engine.arrays import Indices, Matrix, Vector
from nnviz.engine.propagation import Propagation, chunks
from nnviz.engine.trainer import Breathe

ROWS_AT_ONCE = 1000


def pixel_evidence(project: Project, x: Matrix, index: int) -> Vector:
    """Each pixel's ink, times how fast more of it raises that class's z above the others' mean."""
    network, architecture = project.network, project.architecture
    run = Propagation(architecture, 1, network.theta.dtype)
    lead = np.full((1, architecture.outputs), -1 / (architecture.outputs - 1), network.theta.dtype)
    lead[0, index] = 1
    gradients, slope = [np.empty_like(W) for W in network.weights], np.empty(x.shape, lead.dtype)
    with np.errstate(all="ignore"):
        run.forward(network.weights, x)
        run.backward(network.weights, lead, 1, gradients)
        run.layers[0].backward(network.weights[0], gradients[0], slope)
        return np.nan_to_num(np.ravel(x * slope))


def nearest(split: Split, x: Matrix, count: int, breathe: Breathe) -> Indices:
    """The pictures with the least squared distance from x, pixel by pixel."""
    distances = []
    for start in range(0, len(split), ROWS_AT_ONCE):
        breathe()
        offsets = split.rows(slice(start, start + ROWS_AT_ONCE)) - x
        distances.append(np.einsum("ij,ij->i", offsets, offsets))
    return np.argsort(np.concatenate(distances), kind="stable")[:count]


def worst_mistakes(project: Project, count: int, breathe: Breathe) -> tuple[Indices, Indices]:
    """The test points whose wrong answer is furthest ahead of the right one, and those answers."""
    test, outputs = project.data.test, []
    for part in chunks(project.architecture, len(test)):
        breathe()
        outputs.append(project.network.signals(test.rows(part)).a[-1])
    scores = np.nan_to_num(np.vstack(outputs)).astype(np.float64)
    lead = scores.max(axis=1) - scores[np.arange(len(test)), test.y]
    rows = np.argsort(-lead, kind="stable")[: min(count, int(np.count_nonzero(lead)))]
    return rows, scores[rows].argmax(axis=1)
