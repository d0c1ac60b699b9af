"""Generated digits, in styles that MNIST's American writers seldom used.

Each is built from lines and arcs with random proportions, bent, and inked by the drawing pad's own
code. Coordinates have y down, and a digit is about 1 high and 0.6 wide. Angles are in degrees: 0 is
right, and 90 is down.
"""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from nnviz.data.dataset import Split
from nnviz.data.handwriting.strokes import SIDE, picture_of
from nnviz.engine.arrays import Matrix

Point = tuple[float, float]
Strokes = list[Matrix]


def generated_digits(count: int) -> Split:
    random = np.random.default_rng(0)
    labels = np.arange(count) % 10
    pixels = np.empty((count, SIDE * SIDE), np.uint8)
    for row, label in enumerate(labels.tolist()):
        picture = picture_of(write(label, random))
        assert picture is not None
        pixels[row] = (255 * picture.ravel()).round()
    return Split(pixels, labels)


def write(digit: int, random: Generator) -> Strokes:
    """The strokes of one digit, as (x, y) points."""
    strokes = _STYLES[digit](_Hand(random))
    waves, phases = random.normal(0, 3, (2, 4)), random.uniform(0, 2 * np.pi, 4)
    sways = random.normal(0, random.uniform(0.008, 0.028), (4, 2))
    slant, tilt = random.normal(0.1, 0.2), random.normal(0, 0.08)
    shape = np.array([[np.exp(random.normal(0.05, 0.2)), tilt], [-slant, 1]])
    return [(each + np.sin(each @ waves + phases) @ sways) @ shape for each in strokes]


class _Hand:
    def __init__(self, random: Generator) -> None:
        self._random = random

    def __call__(self, low: float, high: float) -> float:
        return low + (high - low) * self._random.random()

    def does(self, chance: float) -> bool:
        return self._random.random() < chance


def _arc(x: float, y: float, across: float, down: float, start: float, end: float) -> Matrix:
    angles = np.radians(np.linspace(start, end, max(int(abs(end - start) / 22), 2) + 1))
    return np.column_stack([x + across * np.cos(angles), y + down * np.sin(angles)])


def _bow(start: Point, end: Point, bulge: float) -> Matrix:
    """A flat arc. Going down, a positive bulge lies to the right."""
    share = np.linspace(0, 1, 7)[:, None]
    way = np.subtract(end, start)
    return np.asarray(start + share * way + 4 * bulge * share * (1 - share) * (way[1], -way[0]))


def _stroke(*pieces: Point | Matrix) -> Matrix:
    """Join points and arcs by straight lines."""
    return np.vstack(pieces)


def _line(start: Point, end: Point) -> Matrix:
    return _bow(start, end, 0)


def _zero(u: _Hand) -> Strokes:
    start = u(-130, -40)
    ring = _arc(0.3, 0.5, u(0.24, 0.42), 0.5, start, start - u(335, 420))
    drift = np.linspace(0, 1, len(ring))[:, None] ** 3 * (u(-0.12, 0.1), u(-0.06, 0.16))
    if u.does(0.15):  # The pen runs on into the ring.
        return [_stroke(ring + drift, (u(0.05, 0.4), u(0.15, 0.4)))]
    return [ring + drift]


def _one(u: _Hand) -> Strokes:
    top, bottom = (0.35, 0), (u(0.28, 0.4), 1)
    stem = _bow(top, bottom, u(-0.04, 0.04))
    if u.does(0.12):
        return [stem]
    footed = u.does(0.5)
    reach = u(0.15, 0.7 if not footed else 0.5)
    flag = _bow((0.35 - reach * u(0.5, 1.1 + 0.5 * footed), reach), top, u(-0.12, 0.03))
    strokes = [stem if footed and u.does(0.1) else _stroke(flag, stem)]
    if footed:
        half, y = u(0.15, 0.42), u(0.88, 1.04)
        left, right = bottom[0] - half * u(0.7, 1.2), bottom[0] + half * u(0.7, 1.3)
        ends = (left, y + u(-0.03, 0.05)), (right, y - u(-0.03, 0.05))
        strokes.append(_bow(*ends, u(-0.05, 0.05)))
        if u.does(0.25):  # The pen isn't lifted on its way to the foot.
            return [_stroke(*strokes)]
    return strokes


def _two(u: _Hand) -> Strokes:
    radius = u(0.15, 0.28)
    head = _arc(0.28, radius, u(0.16, 0.28), radius, u(110, 220), u(370, 400))
    end = (u(0.5, 0.85), u(0.85, 1.05))
    if u.does(0.35):
        size = u(0.07, 0.16)
        loop = _arc(u(0.05, 0.18), 1 - size, size * u(1, 1.5), size, 55, 295)
        return [_stroke(head, loop, _bow(tuple(loop[-1]), end, u(-0.2, 0.05)))]
    corner = (u(-0.08, 0.14), u(0.92, 1))
    neck = _bow(tuple(head[-1]), corner, u(-0.08, 0.1))
    return [_stroke(head, neck, _bow(corner, end, u(-0.12, 0.12)))]


def _three(u: _Hand) -> Strokes:
    waist, tip = u(0.36, 0.55), u(0.08, 0.34)
    belly = _arc(0.28, (1 + waist) / 2, u(0.24, 0.38), (1 - waist) / 2, -85, u(105, 175))
    if u.does(0.15):
        corner = (u(0.45, 0.6), 0)
        top = _line((u(0, 0.15), u(0, 0.05)), corner)
        return [_stroke(top, _line(corner, (tip, waist)), belly)]
    head = _arc(0.26, waist / 2, u(0.18, 0.3), waist / 2, u(165, 250), 440)
    return [_stroke(head, (tip, waist + u(-0.02, 0.05)), belly)]


def _four(u: _Hand) -> Strokes:
    x, level = u(0.36, 0.55), u(0.45, 0.76)
    corner, end = (u(-0.08, 0.08), level), (x + u(0, 0.3), level + u(-0.12, 0.04))
    foot = (x + u(-0.1, 0.04), 1)
    if u.does(0.3):  # Closed, like a sail.
        top = (x + u(-0.05, 0.03), 0.0)
        sail = _stroke(_bow(top, corner, u(-0.08, 0.04)), _line(corner, end))
        return [sail, _line((x, u(0, 0.1)), foot)]
    side = _bow((u(0.03, 0.45), 0), corner, u(-0.1, 0.03))
    if u.does(0.3):  # Round, like a cup.
        side, corner = side[:-1], (corner[0] + 0.1, level + 0.04)
    bar = _stroke(side, _bow(corner, end, u(-0.1, 0.03)))
    if u.does(0.2):
        top = (x + u(0, 0.08), u(0.05, level - 0.2))
        return [_stroke(bar[:-2], top, _line(top, foot))]
    return [bar, _line((x + u(-0.02, 0.08), u(0, level - 0.13)), foot)]


def _five(u: _Hand) -> Strokes:
    waist, corner = u(0.3, 0.54), (u(0.06, 0.22), u(0, 0.1))
    belly = _arc(0.26, (1 + waist) / 2, u(0.22, 0.36), (1 - waist) / 2, u(-140, -95), u(105, 175))
    cap = (u(0.48, 0.85), u(-0.08, 0.08))
    if u.does(0.2):  # In one movement, like an S.
        head = _arc(0.36, waist / 2, u(0.22, 0.32), waist / 2, u(-80, -30), -235)
        return [_stroke(head, belly[1:])]
    body = _stroke(_line(corner, (corner[0] - u(0, 0.14), waist + u(-0.02, 0.1))), belly)
    start = corner if u.does(0.6) else (corner[0] + u(-0.05, 0.14), corner[1] + u(-0.08, 0.1))
    return [body, _bow(start, cap, u(-0.08, 0.08))]


def _six(u: _Hand) -> Strokes:
    radius, wide = u(0.15, 0.33), u(0.2, 0.34)
    loop = _arc(wide, 1 - radius, wide, radius, 180, u(-150, -270))
    loop[len(loop) // 2 :, 0] += np.linspace(0, u(-0.04, 0.14), len(loop) - len(loop) // 2)
    if u.does(0.45):
        back = _arc(u(0.35, 0.45), 1 - radius, 0.4, 1 - radius, u(-90, -55), -170)
        return [_stroke(back, loop)]
    return [_stroke(_bow((u(0.12, 0.6), 0), (0, 1 - radius), u(-0.14, -0.03)), loop)]


def _seven(u: _Hand) -> Strokes:
    left, corner, foot = (u(-0.05, 0.15), u(-0.03, 0.12)), (u(0.5, 0.65), 0), (u(0.1, 0.52), 1)
    top, stem = _bow(left, corner, u(-0.12, 0.1)), _bow(corner, foot, u(-0.08, 0.06))
    hook = [(left[0] + u(-0.05, 0.03), left[1] + u(0.08, 0.24))] if u.does(0.22) else []
    strokes = [_stroke(*hook, top, stem)]
    if u.does(0.8):
        y, rise = u(0.42, 0.64), u(-0.03, 0.08)
        x = float(np.interp(y, stem[:, 1], stem[:, 0]))
        ends = (x - u(0.14, 0.42), y + rise), (x + u(0.12, 0.42), y - rise)
        strokes.append(_bow(*ends, u(-0.06, 0.06)))
        if u.does(0.15):
            return [_stroke(*strokes)]
    return strokes


def _eight(u: _Hand) -> Strokes:
    waist, upper, lower = u(0.36, 0.58), u(0.15, 0.32), u(0.16, 0.34)
    head, belly = (0.3, waist / 2, upper, waist / 2), (0.3, (1 + waist) / 2, lower, (1 - waist) / 2)
    if u.does(0.2):
        return [_arc(*head, 90, 450), _arc(*belly, -90, 270)]
    first = _stroke(_arc(*head, u(-70, 10), -215), _arc(*belly, -35, 215))
    if u.does(0.45):  # The last stroke shoots out, and may leave the top open.
        path = _stroke(first, _bow(tuple(first[-1]), (u(0.5, 0.8), u(-0.04, 0.25)), u(-0.06, 0.1)))
    else:
        path = _stroke(first, _arc(*head, 35, u(-100, -20)))
    return [path * (-1, 1) if u.does(0.2) else path]


def _nine(u: _Hand) -> Strokes:
    radius, wide = u(0.1, 0.3), u(0.14, 0.32)
    loop = _arc(0.55 - wide, radius, wide, radius, u(-85, 10), u(-325, -375))
    loop[:, 1] += u(-0.1, 0.45) * (0.55 - loop[:, 0]) * (0.3 - radius) / 0.2
    shoulder = (0.55 + u(-0.03, 0.04), radius * u(0.2, 1.3))
    if u.does(0.7):  # The tail curls to the left, and may swing out to the right first.
        curl, reach, swing = u(0.12, 0.42), u(0.18, 0.42), u(-0.08, 0.16)
        tail = _arc(0.55 + swing - reach, 1 - curl, reach, curl, u(-35, 5), u(80, 175))
        return [_stroke(loop, shoulder, tail)]
    return [_stroke(loop, shoulder, _bow(shoulder, (u(0.1, 0.6), 1), u(-0.03, 0.16)))]


_STYLES: tuple[Callable[[_Hand], Strokes], ...] = (
    _zero, _one, _two, _three, _four, _five, _six, _seven, _eight, _nine,
)  # fmt: skip
