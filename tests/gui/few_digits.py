"""Digits for tests that aren't about their number: the window scores all after each edit."""

from dataclasses import replace

from nnviz.document.evaluation import SAMPLE


def with_few_digits(project):
    """There remain enough of them that a run is measured on a sample."""
    data, count = project.data, SAMPLE + 500
    return replace(project, data=replace(data, train=data.train.first(count)))
