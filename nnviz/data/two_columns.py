"""A table of just two numbers is read as one input and a target. As a shape, both are inputs."""

from dataclasses import replace

import numpy as np

from nnviz.data.dataset import Dataset
from nnviz.data.inputs import InputColumn, Numbers
from nnviz.data.split import Split
from nnviz.data.splitting import median_of


def both_as_inputs(data: Dataset) -> Dataset:
    """Any other data stays as it is."""
    encoding, target = data.input.encoding, data.target.own
    if target.classes or (data.inputs, target.outputs) != (1, 1) or not encoding:
        return data
    second = InputColumn(target.name, fill=median_of(data.train.labels))
    return data.with_each(
        with_labels_as_input, input=Numbers.of_table((*encoding, second)), target=target
    )


def with_labels_as_input(split: Split) -> Split:
    gaps = None if split.gaps is None else np.pad(split.gaps, ((0, 0), (0, 1)))
    return replace(split, stored=np.hstack([split.stored, split.labels]), gaps=gaps)


def as_it_came(data: Dataset) -> Dataset:
    """For diffusion, the data as it was before. Any other stays as it is."""
    return _second_as_target(data.without_noise) if data.target.denoises else data


def _second_as_target(data: Dataset) -> Dataset:
    encoding = data.input.encoding
    if len(encoding) != 2 or encoding[1].name != data.target.name:
        return data

    def first(split: Split) -> Split:
        gaps = None if split.gaps is None else split.gaps[:, :1]
        return replace(split, stored=split.stored[:, :1], gaps=gaps)

    return data.with_each(first, input=Numbers.of_table(encoding[:1]))
