"""A data set as a shape to be learned by diffusion: noisy points in, their noise out."""

from dataclasses import replace

import numpy as np

from nnviz.data.dataset import TYPED_TARGET, Dataset
from nnviz.data.inputs import NoisyPoints
from nnviz.data.scaling import Scaling
from nnviz.data.split import Split
from nnviz.data.targets import NextToken, Noise, Target
from nnviz.errors import InputError


def can_be_denoised(data: Dataset) -> bool:
    return not data.is_typed and NoisyPoints.suits(data.without_noise.input)


def denoising(data: Dataset, like: Target | None = None) -> Dataset:
    """It dissolves into the same cloud as any data that it is `like`."""
    if data.target.denoises and like is None:
        return data
    data = data.reconstructing(False)
    if data.is_typed:
        raise InputError(TYPED_TARGET)
    input, own = NoisyPoints.of(data.input, data.name), data.target
    assert not isinstance(own, NextToken)
    target = Noise(labels=own)
    if isinstance(like, Noise):
        target = replace(like, labels=own)
    elif input.names:
        cloud = Scaling.fit(data.train.x)
        center, spread = tuple(cloud.mean.tolist()), tuple(cloud.deviation.tolist())
        target = replace(target, center=center, spread=spread)
    # A point's draw is the same whether or not it is set aside for validation.
    train = pool = with_noise(data.pool, target, 0)
    test, validation = with_noise(data.test, target, 1) if data.has_test else pool, None
    if data.held is not None:
        train = pool.picked(np.delete(np.arange(len(pool)), data.held))
        validation = pool.picked(data.held)
    return replace(data, input=input, target=target, train=train, validation=validation, test=test)


def used_as(data: Dataset, other: Dataset) -> Dataset:
    """With the other's target, if that is the input or the noise."""
    if other.target.denoises:
        return denoising(data, like=other.target)
    return data.reconstructing() if other.target.reconstructs else data


def with_noise(split: Split, target: Noise, stream: int) -> Split:
    """Each point with one fixed draw of t and noise, on which it is shown and scored."""
    x, noise = target.drawn(split.stored, np.random.default_rng([stream, len(split)]))
    gaps = None if split.gaps is None else np.pad(split.gaps, ((0, 0), (0, 1)))
    return replace(split, stored=x, gaps=gaps, clean=split.stored, noise=noise)
