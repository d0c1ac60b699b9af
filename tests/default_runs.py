"""Runs of the default length on built-in data, each trained once for all tests that look at it."""

import nnviz
from nnviz.document.defaults import defaults_for
from nnviz.document.diagnostics import diagnose

SEEDS = range(3)
LONG_DATA, LONG_EXAMPLES = ("sort",), ("lenet", "autoencoder", "vae", "diffusion")
"""Each takes many seconds. `benchmarks.findings` makes these runs in full."""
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
