from contextlib import suppress
from itertools import pairwise
from math import comb
from random import Random

import numpy as np
import pytest

import nnviz
from nnviz import DivergedError, InputError
from nnviz.document import blank, edits, surgery
from nnviz.document.training import Training
from nnviz.document.undo import Moment, UndoStack
from nnviz.engine.activations import ACTIVATIONS


def step(project):
    training = Training(project)
    training.step()
    return training.snapshot()


def random_edit(project, random):
    widths, pick = project.architecture.widths, random.choice
    layer, b, to = (random.randrange(low, len(widths)) for low in (0, 1, 1))
    optimizer, loss = pick(["sgd", "momentum", "adam"]), pick(project.losses)
    choices = [
        (surgery.add_neuron, layer),
        (surgery.remove_neuron, layer, random.randint(1, widths[layer])),
        (surgery.set_width, layer, random.randint(1, 9)),
        (surgery.insert_layer, b),
        (surgery.remove_layer, b),
        (surgery.move_layer, b, to),
        (surgery.set_activation, b, pick(list(ACTIVATIONS))),
        (surgery.set_softmax, not project.architecture.softmax),
        (surgery.set_degree, random.randint(1, 3)),
        (edits.set_weights, b, (random.randint(0, widths[b - 1]), 0), random.gauss(0, 1)),
        (lambda project: edits.change_settings(project, optimizer=optimizer, loss=loss),),
        (edits.set_seed, random.randrange(9)),
        *[(step,)] * 3,
    ]
    if project.data.is_typed:
        row, column = map(random.randrange, blank.points_of(project).shape)
        choices += [
            (blank.add_point,),
            (blank.remove_point, row),
            (blank.set_value, row, column, 1),
        ]
    elif project.data.is_table:
        choices += [(edits.set_scaling, not project.preprocessing.scales)]
    edit, *arguments = pick(choices)
    return edit(project, *arguments)


def contents(project):
    checkpoint, points = project.checkpoint, project.data.train
    arrays = project.network.theta, *checkpoint.moments, points.x, points.y, project.history.points
    counts = checkpoint.step, checkpoint.seen, checkpoint.updates, project.preprocessing.degree
    return project.architecture, project.settings, counts, [each.tobytes() for each in arrays]


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("name", ["xor", "penguins", "houses", "blank"])
def test_shapes_always_agree_and_undoing_everything_gives_the_first_project(name, seed):
    random, stack = Random(seed), UndoStack()
    project = nnviz.train(nnviz.load(name), 1)
    first, dtype, done = contents(project), project.network.theta.dtype, 0
    for _ in range(150):
        draw = random.random()
        if draw < 0.15 and stack.undo_label:
            project = stack.undo(Moment(project)).project
        elif draw > 0.9 and stack.redo_label:
            project = stack.redo(Moment(project)).project
        else:
            with suppress(InputError, DivergedError):
                before, project = project, random_edit(project, random)
                stack.record("Edit", Moment(before))
                done += 1
        widths, theta, data = project.architecture.widths, project.network.theta, project.data
        shapes = [(before + 1, after) for before, after in pairwise(widths)]
        assert [W.shape for W in project.network.weights] == shapes
        assert widths[0] + 1 == comb(data.inputs + project.preprocessing.degree, data.inputs)
        assert project.predict(data.train.x[:1]).shape == (1, data.outputs)
        for vector in (theta, *project.checkpoint.moments):
            assert (vector.shape, vector.dtype) == (theta.shape, dtype)
            assert np.isfinite(vector).all()
    assert done > 50
    while stack.undo_label:
        project = stack.undo(Moment(project)).project
    assert contents(project) == first
