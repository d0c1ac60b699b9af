"""Diffusion's way forward: points dissolve into noise as t goes from 0 to 1."""

import numpy as np
from numpy.typing import ArrayLike

from nnviz.engine.arrays import Matrix

LAST_ANGLE = 1.55
"""Just short of a right angle, so that a trace of the point is left to go back to."""


def shares(t: ArrayLike) -> tuple[Matrix, Matrix]:
    """√ᾱ and √(1 − ᾱ) as columns, with ᾱ = cos²(1.55 t²): of the point, and of the noise."""
    angle = LAST_ANGLE * np.square(t, dtype=np.float64).reshape(-1, 1)
    return np.cos(angle), np.sin(angle)


def noised(points: Matrix, t: ArrayLike, noise: Matrix) -> Matrix:
    """√ᾱ x + √(1 − ᾱ) ε, at one t or at one for each point."""
    kept, added = shares(t)
    return kept * points + added * noise


def at_time(points: Matrix, t: ArrayLike) -> Matrix:
    """With t as a third input."""
    return np.column_stack([points, np.broadcast_to(t, len(points))])


def draws(count: int, random: np.random.Generator) -> tuple[Matrix, Matrix]:
    """A time t and a noise ε for each point. The first points get the same for any count."""
    normal = random.standard_normal((count, 4))
    # The direction of two normal numbers is spread evenly around the circle.
    return np.abs(np.arctan2(normal[:, 2], normal[:, 3])) / np.pi, normal[:, :2]
