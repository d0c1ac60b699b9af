"""Why a picture gets its answer, and where the network goes wrong."""

from collections.abc import Sequence

import numpy as np

from nnviz.data.dataset import Split
from nnviz.document.project import Project
from nnviz.engine.arrays import Indices, Matrix
from nnviz.engine.budget import chunks
from nnviz.engine.propagation import Propagation, Propagations
from nnviz.engine.trainer import Breathe

ROWS_AT_ONCE = 1000


def pixel_evidence(project: Project, x: Matrix, classes: Sequence[int]) -> Matrix:
    """Each pixel's ink, times how fast more of it raises each class's z above the others' mean."""
    network, outputs = project.network, project.architecture.outputs
    run = Propagation(project.architecture, len(classes), network.theta.dtype)
    leads = np.where(np.equal.outer(classes, range(outputs)), 1, -1 / (outputs - 1))
    slopes = np.empty((len(classes), x.size), network.theta.dtype)
    with np.errstate(all="ignore"):
        run.forward(network.weights, network.statistics, np.broadcast_to(x, slopes.shape))
        run.backward(network.weights, leads, 1, (), slopes)
        return np.nan_to_num(x * slopes)


def nearest(split: Split, x: Matrix, count: int, breathe: Breathe) -> Indices:
    """The pictures with the least squared distance from x, pixel by pixel."""
    distances = []
    for start in range(0, len(split), ROWS_AT_ONCE):
        breathe()
        offsets = split.rows(slice(start, start + ROWS_AT_ONCE)) - x
        distances.append(np.einsum("ij,ij->i", offsets, offsets))
    return np.argsort(np.concatenate(distances), kind="stable")[:count]


def worst_mistakes(project: Project, count: int, breathe: Breathe) -> tuple[Indices, Indices]:
    """The points whose wrong answer is furthest ahead of the right one, and those answers."""
    test, network, outputs = project.data.splits[project.judged_on], project.network, []
    passes = Propagations(project.architecture, network.theta.dtype)
    for part in chunks(project.architecture, len(test)):
        breathe()
        run = passes[len(x := test.rows(part))]
        with np.errstate(all="ignore"):
            run.forward(network.weights, network.statistics, x)
        outputs.append(run.a[-1].copy())
    scores = np.nan_to_num(np.vstack(outputs)).astype(np.float64)
    lead = scores.max(axis=1) - scores[np.arange(len(test)), test.y]
    rows = np.argsort(-lead, kind="stable")[: min(count, int(np.count_nonzero(lead)))]
    return rows, scores[rows].argmax(axis=1)
