"""The plane of the two principal components, followed as the points move."""

from typing import NamedTuple

import numpy as np

from nnviz.engine.arrays import Matrix

SEARCHED = 10
"""Looking for more directions than two finds those two much sooner."""


class Components(NamedTuple):
    basis: Matrix
    """Two columns, of length 1 and at a right angle."""
    searched: Matrix
    """Where the next search begins."""


def components_of(centered: Matrix, before: Components | None, hurried: bool) -> Components:
    """The basis is turned within its plane to lie closest to the one before.

    If `hurried`, it takes one round of the search and goes half the way, which keeps it steady
    where two components are about equal.
    """
    points, width = centered.shape
    if width <= SEARCHED:
        searched = np.eye(width, dtype=centered.dtype)
    else:
        count = min(max(points, 2), SEARCHED)
        noise = np.random.default_rng(0).standard_normal((width, count), np.float32)
        searched = noise if before is None else before.searched + np.float32(1e-4) * noise
        # One round finds all the directions of so few points.
        for _ in range(0 if (hurried and before) or points <= SEARCHED else 11):
            # A wide layer has far fewer points than values, so this side is quicker to straighten.
            searched = centered.T @ np.linalg.qr(centered @ searched)[0]
        searched = np.linalg.qr(centered.T @ (centered @ searched))[0]
    along = (centered @ searched).astype(np.float64)
    basis = searched @ np.linalg.eigh(along.T @ along)[1][:, :-3:-1].astype(centered.dtype)
    if before:
        basis = basis @ turn_towards(basis, before.basis)
    if before and hurried:
        left, _, right = np.linalg.svd(basis + before.basis, full_matrices=False)
        basis = left @ right
    return Components(basis, searched)


def turn_towards(own: Matrix, other: Matrix) -> Matrix:
    """The rotation or reflection R for which `own @ R` comes closest to `other`."""
    left, _, right = np.linalg.svd(own.T @ other)
    return np.asarray(left @ right)
