"""Runs of the default length on built-in data, each trained once for all tests that look at it."""

import nnviz
from nnviz.document.defaults import defaults_for
from nnviz.document.diagnostics import diagnose

SEEDS = range(3)
LONG_DATA, LONG_EXAMPLES = ("sort",), ("lenet", "autoencoder", "vae", "diffusion")
"""Each takes many seconds. `benchmarks.findings` makes these runs in full."""
_RUNS = {}


def moments_of(project):
    """A new project at some epochs of its run, from the first to the last."""
    key = project.data.name, project.data.options, project.architecture, project.settings
    if key not in _RUNS:
        epochs, moments = defaults_for(project.data).epochs, []
        for epoch in sorted({0, 1, 2, 3, 5, 10, epochs // 4, epochs // 2, epochs}):
            project = nnviz.train(project, epoch - int(project.epoch))
            moments.append(project)
        _RUNS[key] = moments
    return _RUNS[key]


def findings_along(project):
    """By epoch, for those moments of its run that have any."""
    found = {each.epoch: diagnose(each, nnviz.evaluate(each)) for each in moments_of(project)}
    return {epoch: findings for epoch, findings in found.items() if findings}


def trained(project):
    return moments_of(project)[-1]
