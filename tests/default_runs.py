"""Runs of the default length on built-in data, each trained once for all tests that look at it."""

import nnviz
from nnviz.document.defaults import defaults_for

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


def trained(project):
    return moments_of(project)[-1]
