"""Digits for tests that aren't about their number: the window scores all after each edit."""

from dataclasses import replace

import nnviz
from nnviz.document.evaluation import SAMPLE


def with_few_digits(project):
    """There remain enough of them that a run is measured on a sample."""
    data = project.data
    few = replace(data, train=data.train.first(SAMPLE + 500), test=data.test.first(SAMPLE // 2))
    return replace(project, data=few)


def trimmed(data, count):
    """The first points of each split. The `size` of `load_data` leaves the test points whole."""
    return replace(data, train=data.train.first(count), test=data.test.first(count))


def example(name):
    project = nnviz.load(name)
    return with_few_digits(project) if project.data.name == "mnist" else project
