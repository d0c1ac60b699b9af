"""Toy problems in about [−2, 2]. `noise` is the standard deviation of what is added to them."""

from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from nnviz.engine.arrays import Matrix

Sample = tuple[Matrix, NDArray[Any]]

SPIRAL_TURNS = 1.75


def xor(size: int, noise: float, random: Generator) -> Sample:
    quadrant = np.arange(size) % 4
    signs = np.array([[1, -1], [1, 1], [-1, 1], [-1, -1]])[quadrant]
    x = signs * random.uniform(0.12, 1.9, (size, 2))
    return x + random.normal(0, noise, x.shape), quadrant % 2


def circle(size: int, noise: float, random: Generator) -> Sample:
    inside = np.arange(size) % 2
    radius = np.where(inside, 0.9 * np.sqrt(random.random(size)), random.uniform(1.3, 1.9, size))
    return _polar(radius, random.uniform(0, 2 * np.pi, size), noise, random), inside


def spiral(size: int, noise: float, random: Generator) -> Sample:
    arm = np.arange(size) % 2
    along = np.linspace(0, 1, size)
    angle = 2 * np.pi * SPIRAL_TURNS * along + np.pi * arm
    return _polar(0.1 + 1.8 * along, angle, noise, random), arm


def blobs(size: int, noise: float, random: Generator) -> Sample:
    blob = np.arange(size) % 3
    angle = np.pi / 2 + 2 * np.pi / 3 * blob
    return _polar(np.full(size, 1.1), angle, float(np.hypot(0.3, noise)), random), blob


def wave(size: int, noise: float, random: Generator) -> Sample:
    x = random.uniform(-2, 2, (size, 1))
    return x, np.sin(2.5 * x) + random.normal(0, noise, x.shape)


def _polar(radius: Matrix, angle: Matrix, noise: float, random: Generator) -> Matrix:
    x = np.column_stack([radius * np.cos(angle), radius * np.sin(angle)])
    return x + random.normal(0, noise, x.shape)
