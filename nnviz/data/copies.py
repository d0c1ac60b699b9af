"""Which points are copies of one another.

Equal rows are copies only where chance can't explain them. In a table of a few categories, such as
class, sex and survival, equal rows are different people.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nnviz.data.inputs import Input, NoisyPoints
from nnviz.data.split import Split
from nnviz.engine.arrays import Flags, Indices, Vector

TIMES_CHANCE = 20
"""Columns go together, so real tables repeat rows several times as often as independent ones."""
SMALLEST_PHOTO, THUMBNAIL, THUMBNAIL_NOISE, NOISE = 16, 4, 2, 0.1
"""A photo that was resized or saved again differs by this share of its contrast at most, and its
thumbnail by so many shades."""

Columns = list[NDArray[Any]]


def originals(points: Split, input: Input, start: int = 0) -> Indices:
    """For each point, the first one of which it is a copy; or itself.

    Whether chance explains the equal rows is judged by the points from `start` on.
    """
    columns, own = _columns(points, input), np.arange(len(points))
    first = _first_equal(columns)
    if input.is_text:
        return first
    if (first == own)[start:].all() or _is_chance(first, columns, start):
        first = own
    first = np.where(_is_common(first), own, first)
    if input.is_handwriting or min(input.image_shape[:2], default=0) < SMALLEST_PHOTO:
        return first
    alike = linked(first, *_alike_photos(points, input.image_shape, np.flatnonzero(first == own)))
    return np.where(_is_common(alike), first, alike)


def among(points: Split, known: Split, input: Input) -> Flags:
    """Which points are `known` ones, or copies of those."""
    if isinstance(input, NoisyPoints):
        return among(points.without_noise(), known.without_noise(), input.clean)
    count, both = len(known), Split.joined(known, points)
    first = _first_equal(_columns(both, input))
    needed, given = (np.bincount(part, minlength=len(both)) for part in np.split(first, [count]))
    found = np.zeros(len(both), bool)
    if (given >= needed).all():  # They are the known points and more, so each of those counts once.
        order = np.argsort(first, kind="stable")
        place = np.arange(len(both)) - np.searchsorted(first[order], first[order])
        found[order] = (order >= count) & (place < 2 * needed[first[order]])
    rest = np.flatnonzero(~found)
    found[rest] = originals(both.picked(rest), input, count) < count
    return found[count:]


def linked(first: Indices, these: Indices, those: Indices) -> Indices:
    """The first point of each one's set, once the sets of `these` and `those` are joined."""
    if (first[these] == first[those]).all():
        return first
    from scipy.sparse import coo_array, csgraph  # It would slow every start.

    links = np.r_[np.arange(len(first)), these], np.r_[first, those]
    graph = coo_array((np.ones(len(links[0]), bool), links), shape=(len(first),) * 2)
    return first_of(csgraph.connected_components(graph, directed=False)[1])


def first_of(values: NDArray[Any]) -> Indices:
    """Where each value occurs first."""
    _, first, which = np.unique(values, return_index=True, return_inverse=True)
    return first[which]


def _columns(points: Split, input: Input) -> Columns:
    def inputs() -> Iterator[NDArray[Any]]:
        """A category is one column again, and a gap has one value whatever it was filled with."""
        start = 0
        for column in input.encoding:
            if width := len(column.categories):
                yield points.stored[:, start : start + width] @ np.arange(1, width + 1)
            elif width := len(column.words):
                yield from points.stored.T[start : start + width]
            elif points.gaps is not None and points.gaps[:, start].any():
                yield np.where(points.gaps[:, start], column.fill, points.stored[:, start])
            else:
                yield points.stored[:, start]
            start += width or 1
        yield from points.stored.T[start:]

    columns = [*inputs(), *points.labels.reshape(len(points), -1).T]
    # The first pixels of pictures are often blank, and tell nothing apart.
    return [columns[j] for j in np.random.default_rng(0).permutation(len(columns))]


def _first_equal(columns: Columns) -> Indices:
    """Each column divides the sets of rows that are equal so far, and few rows stay in one."""
    rows = np.arange(len(columns[0]))
    first = np.zeros_like(rows)
    for column in columns:
        values = column[rows]
        if (values != column[first[rows]]).any():
            first[rows] = rows[first_of(first[rows] * len(rows) + first_of(values))]
            rows = rows[_counts(first[rows]) > 1]
            if not len(rows):
                break
    return first


def _is_chance(first: Indices, columns: Columns, start: int) -> bool:
    """Whether independent columns with these values would give about as many equal rows."""
    count, places = len(first), np.arange(len(first))
    chance: Vector = np.ones(count)
    for column in columns:
        chance *= _counts(column) / count
        if count * chance.sum() < 1e-4:
            return False
    is_rare, repeats = (count * chance < 1)[start:], (first < places)[start:]
    if 2 * len(set(first[start:][repeats & is_rare])) <= len(set(first[start:][repeats])):
        return True
    expected = (chance * places)[start:][is_rare].sum()
    return bool((repeats & is_rare).sum() <= TIMES_CHANCE * expected + 5 * np.sqrt(expected))


def _is_common(first: Indices) -> Flags:
    """What makes up more than a fifth of all points is a usual case, and no copy."""
    return _counts(first) > max(len(first) / 5, 3)


def _counts(values: NDArray[Any]) -> Indices:
    _, which, counts = np.unique(values, return_inverse=True, return_counts=True)
    return counts[which]


def _alike_photos(points: Split, shape: tuple[int, ...], rows: Indices) -> tuple[Indices, Indices]:
    """Pairs of these rows that show one photo and have one label."""
    from scipy.spatial import KDTree

    height, width = (side // THUMBNAIL for side in shape[:2])
    photos = points.stored.reshape(len(points), *shape[:2], -1)
    photos = photos[:, : THUMBNAIL * height, : THUMBNAIL * width]
    patches = photos.reshape(len(points), THUMBNAIL, height, THUMBNAIL, -1)
    thumbnails = patches.mean(axis=(2, 4)).reshape(len(points), -1)[rows]
    reach = THUMBNAIL * THUMBNAIL_NOISE
    nearest = KDTree(thumbnails).query(thumbnails, 4, distance_upper_bound=reach)[1]
    own, rank = np.nonzero((nearest < len(rows)) & (nearest != np.arange(len(rows))[:, None]))
    these, those, x, y = rows[own], rows[nearest[own, rank]], points.stored, points.labels
    is_alike = [
        np.array_equal(y[i], y[j])
        and np.linalg.norm(x[i] - x[j].astype(float)) <= NOISE * np.linalg.norm(x[i] - x[i].mean())
        for i, j in zip(these, those, strict=True)
    ]
    return these[np.flatnonzero(is_alike)], those[np.flatnonzero(is_alike)]
