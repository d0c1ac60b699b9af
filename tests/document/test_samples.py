"""Files of format 3, which between them hold every key and array. They are never made anew."""

import io
import json
import zipfile
from functools import cache
from pathlib import Path

import msgspec
import numpy as np
import pytest
import safetensors.numpy
from numpy.testing import assert_array_equal

import nnviz
from nnviz.document import storage
from nnviz.document.layer_text import layers_text
from nnviz.document.stored import records
from nnviz.engine.layers import KINDS

SAMPLES = Path(__file__).with_name("samples") / "version-3"
AS_SAVED = {
    "table": ("2:tanh,batchnorm,dropout:0.25,2:identity,add:3:relu", 3, 18, 285.21858),
    "reviews": ("none", 2, 13, 0.172908),
    "experiment": ("2:tanh", 2, 10, 0.293896),
    "pictures": ("conv:2:3:relu,maxpool:2,avgpool:2", 2, 6, 0.489689),
    "text": ("embed:2,position,transformer:1,layernorm", 2, 23, 0.0771762),
    "prose": ("embed:2,context:2,rnn:2", 2, 68, 0.230923),
    "vae": ("3:tanh,sample:1,3:tanh", 2, 10, 0.180596),
    "diffusion": ("3:sine", 2, 16, -0.167554),
    "corrected": ("avgpool:14", 1, 101, 0.130880),
    "drawn": ("avgpool:14", 2, 2, 0.468349),
    "imported": ("conv:1:3:relu:stride=3", 0, 10, -0.675459),
    "typed": ("none", 2, 1, 0),
}
"""The hidden layers, the epoch, the training points and one output, before each was saved."""


@cache
def opened(name):
    return nnviz.load(SAMPLES / f"{name}.nnviz")


def contents(file):
    with zipfile.ZipFile(file) as archive:
        arrays = safetensors.numpy.load(archive.read("arrays.safetensors"))
        return dict(leaves(json.loads(archive.read("project.json")))), arrays


def leaves(value, path=()):
    if not isinstance(value, dict | list):
        yield path, value
        return
    for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
        yield from leaves(inner, (*path, key))


@pytest.mark.parametrize("name", AS_SAVED)
def test_a_sample_answers_as_it_did_when_it_was_saved(name):
    project, (hidden, epoch, points, output) = opened(name), AS_SAVED[name]
    assert layers_text(project.architecture.layers[:-1]) == hidden
    assert (project.epoch, len(project.data.train)) == (epoch, points)
    if project.data.input.is_text:
        found = nnviz.next_probabilities(project)[1]
    else:
        found = np.ravel(project.predict(project.data.test.first(1).x))[-1]
    assert found == pytest.approx(output, 1e-4)


@pytest.mark.parametrize("name", AS_SAVED)
def test_a_sample_loses_nothing_when_it_is_saved_again(name):
    keys, arrays = contents(SAMPLES / f"{name}.nnviz")
    new_keys, new_arrays = contents(io.BytesIO(storage.packed(opened(name))))
    del keys["version",]
    assert {path: new_keys.get(path) for path in keys} == keys
    for key, array in arrays.items():
        assert_array_equal(new_arrays[key], array, key)


def test_what_the_samples_hold_besides_their_networks():
    table, pictures = opened("table"), opened("pictures")
    assert (table.data.group, table.data.test.name(0)) == ("shop", "row 26")
    assert (table.history.best.epoch, len(table.data.validation)) == (1, 6)
    assert (pictures.settings.frozen, pictures.data.test.name(0)) == (1, "dark/é0.png")
    assert opened("prose").data.input.alphabet == " abé"
    assert opened("diffusion").data.target.center == (12.8125, 130.75)
    assert [each.label for each in opened("drawn").taught.drawings] == ["bar", "dash", "bar"]
    assert opened("corrected").data.generated == 1
    runs = opened("experiment").experiments[0].runs
    assert [run.settings["initialization"] for run in runs] == ["suited"] * 2 + ["small"] * 2


def test_every_key_and_kind_of_layer_is_in_a_sample():
    """A new one needs a new sample. `given_to` is in that of a hand-in."""
    found = [pair for name in AS_SAVED for pair in contents(SAMPLES / f"{name}.nnviz")[0].items()]
    kinds = [each for each in vars(records).values() if isinstance(each, type(msgspec.Struct))]
    keys = {key for kind in kinds for key in kind.__struct_fields__}
    assert keys - {key for path, value in found if value for key in path} == {"given_to"}
    layers = {type(layer) for name in AS_SAVED for layer in opened(name).architecture.layers}
    assert layers == set(KINDS.values())
