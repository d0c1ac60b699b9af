from contextlib import suppress
from dataclasses import fields, replace
from math import comb, prod
from random import Random

import numpy as np
import pytest

import nnviz
from nnviz import DivergedError, InputError
from nnviz.document import blank, edits, surgery
from nnviz.document.open_document import Document
from nnviz.document.training import Training
from nnviz.document.undo import Moment, UndoStack
from nnviz.engine.activations import ACTIVATIONS
from nnviz.engine.layers import KINDS
from tests.small_pictures import small_pictures, trained_with

SETTINGS = {
    "width": (1, 4, 9), "filters": (1, 2, 5), "kernel": (1, 2, 3, 5), "stride": (1, 2),
    "span": (1, 2, 3),
    "padding": (0, 1, 2), "size": (1, 2, 3), "rate": (0, 0.3), "activation": tuple(ACTIVATIONS),
}  # fmt: skip
PICTURES = {
    "gray": ("conv:3:3:relu,maxpool:2,conv:4:2:tanh,dropout:0.2,5:relu", (9, 8)),
    "color": ("conv:2:3:identity:padding=1,batchnorm:relu,avgpool:2", (6, 7, 3)),
}


def step(project):
    training = Training(project)
    training.step()
    return training.snapshot()


def random_edit(project, random):
    widths, pick = project.architecture.widths, random.choice
    layer, b, to = (random.randrange(low, len(widths)) for low in (0, 1, 1))
    optimizer, loss = pick(["sgd", "momentum", "adam"]), pick(project.losses)
    own, (rows, columns) = project.architecture.layers[b - 1], project.architecture.shapes[b - 1]
    setting, units = pick(fields(own)).name, project.architecture.output_shapes[layer][-1]
    cell = random.randrange(rows or 1), random.randrange(columns or 1)
    choices = [
        (surgery.add_neuron, layer),
        (surgery.remove_neuron, layer, random.randint(1, units)),
        (surgery.set_width, layer, random.randint(1, 9)),
        (surgery.insert_layer, b),
        *[(surgery.insert_layer, b, pick(list(KINDS)))] * 3,
        *[(surgery.set_layer, b, replace(own, **{setting: pick(SETTINGS[setting])}))] * 2,
        (surgery.insert_block, b),
        (surgery.add_skip, layer, b),
        (surgery.remove_layers, min(b, to), max(b, to)),
        (lambda project: edits.change_settings(project, frozen=pick([0, layer])),),
        *[(surgery.remove_layer, b)] * 2,
        (surgery.move_layer, b, to),
        (surgery.set_activation, b, pick(list(ACTIVATIONS))),
        (surgery.set_softmax, not project.architecture.softmax),
        (surgery.set_degree, random.randint(1, 3)),
        (edits.set_weights, b, cell, random.gauss(0, 1)),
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
    elif project.data.input_names:
        choices += [(edits.set_scaling, not project.preprocessing.scales)]
    elif project.data.input.image_shape and random.random() < 0.3:
        choices += [(edits.set_data, small_pictures(pick([(9, 8), (3, 3), (6, 7, 3)])))]
    edit, *arguments = pick(choices)
    return edit(project, *arguments)


def contents(project):
    checkpoint, points = project.checkpoint, project.data.train
    arrays = project.network.theta, *checkpoint.moments, points.x, points.y, project.history.points
    arrays += project.network.statistics
    counts = checkpoint.step, checkpoint.seen, checkpoint.updates, project.preprocessing.degree
    return project.architecture, project.settings, counts, [each.tobytes() for each in arrays]


def expected_shapes(project):
    """Each W's shape, by the textbook's formulas."""
    data, degree = project.data, project.preprocessing.degree
    shape = (comb(data.inputs + degree, degree) - 1,)
    shape = (*data.input.image_shape, 1)[:3] if data.input.image_shape and degree == 1 else shape
    if project.architecture.layers[0].name in ("layernorm", "dense"):
        shape = (prod(shape),)
    earlier = []
    for layer in project.architecture.layers:
        earlier.append(shape)
        if layer.name == "add":
            other = earlier[-1 - layer.span]
            other = other if shape[1:] else (prod(other),)
            yield (0, 0) if other == shape else (1 + other[-1], shape[-1])
        elif layer.name == "dense":
            yield 1 + prod(shape), layer.width
            shape = (layer.width,)
        elif layer.name == "conv":
            yield 1 + layer.kernel**2 * shape[2], layer.filters
            sides = [(n + 2 * layer.padding - layer.kernel) // layer.stride + 1 for n in shape[:2]]
            shape = (*sides, layer.filters)
        else:
            yield (2, shape[-1]) if layer.name in ("batchnorm", "layernorm") else (0, 0)
            if "pool" in layer.name:
                reach, stride = 2 * layer.padding - layer.size, layer.stride or layer.size
                shape = (*((n + reach) // stride + 1 for n in shape[:2]), shape[2])


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("name", ["xor", "penguins", "houses", "homework", *PICTURES])
def test_shapes_always_agree_and_undoing_everything_gives_the_first_project(name, seed):
    random, stack = Random(seed), UndoStack()
    project = (
        trained_with(*PICTURES[name]) if name in PICTURES else nnviz.train(nnviz.load(name), 1)
    )
    first, dtype, done = contents(project), project.network.theta.dtype, 0
    for _ in range(150):
        draw = random.random()
        if draw < 0.15 and stack.undo_label:
            project = stack.undo(Moment(project, Document(None))).project
        elif draw > 0.9 and stack.redo_label:
            project = stack.redo(Moment(project, Document(None))).project
        else:
            with suppress(InputError, DivergedError):
                before, project = project, random_edit(project, random)
                stack.record("Edit", Moment(before, Document(None)))
                done += 1
        theta, data = project.network.theta, project.data
        assert [W.shape for W in project.network.weights] == list(expected_shapes(project))
        assert project.predict(data.train.x[:1]).shape == (1, data.outputs)
        for vector in (theta, *project.checkpoint.moments):
            assert (vector.shape, vector.dtype) == (theta.shape, dtype)
            assert np.isfinite(vector).all()
    assert done > 50
    while stack.undo_label:
        project = stack.undo(Moment(project, Document(None))).project
    assert contents(project) == first
