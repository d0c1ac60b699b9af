"""Tables about how a network learns: its δ, its gradients, its steps and its normalization."""

import numpy as np

from nnviz.course.situation import Finding, Situation
from nnviz.document import edits
from nnviz.document.project import Project
from nnviz.engine.arrays import Indices
from nnviz.explain.numbers import number_text
from nnviz.explain.parts import Weight
from nnviz.explain.steps.walkthrough import Walkthrough, next_batch

MOST_PARAMETERS = 2000
"""These tables are worked out anew in each frame."""
NUDGE, SHOWN_LAYERS, BATCHES = 0.001, 6, 3


def _is_small(project: Project) -> bool:
    architecture = project.architecture
    return architecture.parameters <= MOST_PARAMETERS and len(architecture.output_shapes[0]) == 1


def _next_update(project: Project) -> Walkthrough:
    rows, seen = next_batch(project)
    return Walkthrough.of(project, project.data.train.picked(rows), seen)


def deltas(now: Situation) -> Finding:
    if not _is_small(now.project):
        return Finding()
    layers = list(enumerate(_next_update(now.project).trace.delta, 1))[::-1][:SHOWN_LAYERS]
    return Finding([[str(b), number_text(delta[0, 0])] for b, delta in layers])


def nudge(now: Situation) -> Finding:
    """The selected weight's gradient, beside what a small change of it does to the loss."""
    project, weight = now.project, now.selected
    if not (isinstance(weight, Weight) and _is_small(project)):
        return Finding()
    raised = weight.among(project.network.weights) + NUDGE
    before = _next_update(project)
    after = _next_update(edits.set_weights(project, weight.layer, weight.cell, raised))
    slope = number_text((after.trace.loss - before.trace.loss) / NUDGE)
    gradient = number_text(weight.among(before.trace.gradients))
    rows = [
        ("loss now", f"{before.trace.loss:.8f}"),
        ("loss after the nudge", f"{after.trace.loss:.8f}"),
        (f"change / {NUDGE}", slope),
        ("gradient", gradient),
    ]
    return Finding(rows, {"slope": slope, "gradient": gradient})


def step_sizes(now: Situation) -> Finding:
    """How far the next update moves the weights with the largest and the smallest gradient."""
    project = now.project
    if not (_is_small(project) and (updated := (walk := _next_update(project)).updated)):
        return Finding()
    gradients = np.abs(np.concatenate([each.ravel() for each in walk.gradients]))
    pairs = zip(updated.network.weights, project.network.weights, strict=True)
    steps = np.abs(np.concatenate([(new - old).ravel() for new, old in pairs]))
    ends = {"largest": gradients.argmax(), "smallest": gradients.argmin()}
    return Finding(
        [[name, number_text(gradients[i], 2), number_text(steps[i], 2)] for name, i in ends.items()]
    )


def spreads(now: Situation) -> Finding:
    """Of the first neuron's z in each layer, over the next batch."""
    if not _is_small(now.project):
        return Finding()
    sums = [z[:, 0] for z in _next_update(now.project).trace.z[:SHOWN_LAYERS]]
    rows = [
        [str(b), number_text(round(z.mean(), 2) + 0), number_text(z.std(), 2)]
        for b, z in enumerate(sums, 1)
    ]
    return Finding(rows, {"first_spread": rows[0][2], "last_spread": rows[-1][2]})


def batch_effect(now: Situation) -> Finding:
    """The followed point's z in the first normalizing neuron, among different batch mates."""
    project, train = now.project, now.project.data.train
    layers = [i for i, each in enumerate(project.architecture.layers) if each.needs_whole_batch]
    if not (layers and _is_small(project)):
        return Finding()

    def in_batch(rows: Indices) -> float:
        x = project.preprocessing.inputs(np.vstack([now.probe.x, train.rows(rows)]))
        return float(project.network.signals(x, calibrated=True).z[layers[0]][0, 0])

    random, mates = np.random.default_rng(0), len(next_batch(project)[0]) - 1
    values = {
        f"training, in batch {n}": in_batch(random.choice(len(train), mates, replace=False))
        for n in range(1, BATCHES + 1)
    }
    values["predicting"] = now.reading.z[layers[0]][0]
    return Finding([[name, number_text(z)] for name, z in values.items()])
