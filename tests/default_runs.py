"""Runs of the default length on built-in data, each trained once for all tests that look at it."""

import numpy as np

import nnviz
from nnviz.data.builtin.catalog import DATA_SETS
from nnviz.document.defaults import defaults_for
from nnviz.document.diagnostics import diagnose

LONG_DATA, LONG_EXAMPLES = ("sort",), ("lenet", "autoencoder", "vae", "diffusion")
"""Each takes many seconds. `benchmarks.findings` makes these runs in full."""
QUICK_DATA = [name for name in DATA_SETS if name not in ("mnist", "names", "austen", *LONG_DATA)]
LEARNED = "xor", "circle", "spiral", "blobs", "penguins", "wave", "houses"
_RUNS = {}


def moments_of(project, epochs=None):
    """A new project at these epochs, or else at some from the first to the last of its run."""
    key = project.data.name, project.data.options, project.architecture, project.settings, epochs
    if key not in _RUNS:
        last, moments = defaults_for(project.data).epochs, []
        for epoch in epochs or sorted({0, 1, 2, 3, 5, 10, last // 4, last // 2, last}):
            project = nnviz.train(project, epoch - int(project.epoch))
            moments.append(project)
        _RUNS[key] = moments
    return _RUNS[key]


def findings_along(project, epochs=None):
    """By epoch, for those moments of its run that have any."""
    moments = moments_of(project, epochs)
    found = {each.epoch: diagnose(each, nnviz.evaluate(each)) for each in moments}
    return {epoch: findings for epoch, findings in found.items() if findings}


def trained(project):
    return moments_of(project)[-1]


def ends_well(name, optimizer):
    """At 95%, or nearly down to the wave's noise, or as well as least squares on the houses."""
    data = nnviz.load_data(name, noise=0.1 if name == "wave" else None)
    score = nnviz.evaluate(trained(nnviz.Project.create(data, optimizer=optimizer))).test
    if name == "houses":
        fit = np.linalg.lstsq(np.insert(data.train.x, 0, 1, axis=1), data.train.y)[0]
        linear = np.sqrt(np.mean((data.test.x @ fit[1:] + fit[0] - data.test.y) ** 2))
        return score.rmse < 1.03 * linear
    return score.rmse < 0.15 if name == "wave" else score.accuracy >= 0.95
