"""Generated digits: how people form each, from lines and arcs with random proportions.

Coordinates have y down, and a digit is about 1 high and 0.6 wide. Angles are in degrees: 0 is
right, and 90 is down.
"""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from nnviz.data.handwriting.hand import Hand, Strokes
from nnviz.data.handwriting.strokes import SIDE, picture_of
from nnviz.data.split import Split
from nnviz.engine.arrays import Matrix

Point = tuple[float, float]


def _arc(x: float, y: float, across: float, down: float, start: float, end: float) -> Matrix:
    angles = np.radians(np.linspace(start, end, max(int(abs(end - start) / 22), 2) + 1))
    return np.column_stack([x + across * np.cos(angles), y + down * np.sin(angles)])


def _bow(start: Point, end: Point, bulge: float, wave: float = 0) -> Matrix:
    """A flat arc, or with `wave` a tilde. Going down, a positive bulge lies to the right."""
    share = np.linspace(0, 1, 7)[:, None]
    way = np.subtract(end, start)
    aside = 4 * bulge * share * (1 - share) + wave * np.sin(2 * np.pi * share)
    return np.asarray(start + share * way + aside * (way[1], -way[0]))


def _stroke(*pieces: Point | Matrix) -> Matrix:
    """Join points and arcs by straight lines."""
    return np.vstack(pieces)


def _zero(u: Hand) -> Strokes:
    wide = u(0.26, 0.48)
    if u.does(0.12):  # The ends meet in a point, or cross.
        reach, lean = u(-0.08, 0.16), u(-0.12, 0.15)
        cup = _arc(0.3, 0.56, wide, 0.44, 215, -35)
        return [_stroke((0.3 + lean + reach, u(-0.08, 0.04)), cup, (0.3 + lean - reach, 0))]
    start = u(-150, -30) if u.does(0.85) else u(0, 360)
    ring = _arc(0.3, 0.5, wide, 0.5, start, start - u(325, 450))
    drift = np.linspace(0, 1, len(ring))[:, None] ** 3 * (u(-0.14, 0.12), u(-0.08, 0.16))
    if u.does(0.04):  # Slashed.
        return [ring, _bow((0.3 + wide, u(-0.1, 0.1)), (0.3 - wide, u(0.9, 1.1)), 0)]
    if u.does(0.12):  # The pen runs on into the ring, or starts there.
        inside = (u(0.1, 0.45), u(0.15, 0.4))
        return [_stroke(ring + drift, inside) if u.does(0.6) else _stroke(inside, ring + drift)]
    if u.does(0.1):  # It leaves at the top, for the next digit.
        ring = _arc(0.3, 0.5, wide, 0.5, u(-100, -60), u(-500, -450))
        return [_stroke(ring, _bow(tuple(ring[-1]), (u(0.6, 0.9), u(-0.05, 0.15)), -0.2))]
    return [ring + drift]


def _one(u: Hand) -> Strokes:
    top, bottom = (0.35, 0), (u(0.26, 0.44), 1)
    stem = _bow(top, bottom, u(-0.06, 0.05))
    if u.does(0.08):
        return [stem]
    footed = u.does(0.55)
    reach = u(0.12, 0.6 if footed else 0.8)
    spread = reach * u(0.4, 1.5 if footed else 0.95)
    flag = _bow((0.35 - spread, reach), top, u(-0.18, 0.04))
    if footed and u.does(0.08):
        strokes = [stem]
    elif footed and u.does(0.03):  # Like a Roman I.
        strokes = [_bow((u(0.1, 0.22), 0), (u(0.48, 0.6), 0), 0), stem]
    else:
        strokes = [flag, stem] if u.does(0.1) else [_stroke(flag, stem)]
    if not footed:
        return strokes
    half, y, rise = u(0.14, 0.5), u(0.86, 1.07), u(-0.05, 0.1)
    left, right = bottom[0] - half * u(0.6, 1.2), bottom[0] + half * u(0.6, 1.4)
    foot = _bow((left, y + rise * half * 2), (right, y - rise * half * 2), u(-0.06, 0.08))
    if u.does(0.3):  # The pen isn't lifted on its way to the foot.
        return [*strokes[:-1], _stroke(strokes[-1], foot)]
    return [*strokes, foot]


def _two(u: Hand) -> Strokes:
    radius = u(0.12, 0.3)
    head = _arc(u(0.22, 0.36), radius, u(0.15, 0.3), radius, u(125, 245), u(370, 400))
    if radius > 0.2 and u.does(0.1):  # It starts with a curl.
        head = _stroke(head[0] + (u(0.08, 0.2), u(-0.08, 0.04)), head)
    elif u.does(0.1):  # Like a Z.
        head = _bow((u(-0.05, 0.15), u(0, 0.12)), (u(0.45, 0.65), 0), u(-0.08, 0.12))
    end = (u(0.5, 0.95), u(0.8, 1.08))
    if u.does(0.4):
        size = u(0.07, 0.22)
        loop = _arc(u(0.02, 0.22), 1 - size, size * u(0.9, 1.6), size, 50, 295)
        return [_stroke(head, loop, _bow(tuple(loop[-1]), end, u(-0.25, 0.08)))]
    corner = (u(-0.12, 0.16), u(0.88, 1))
    neck = _bow(tuple(head[-1]), corner, u(-0.1, 0.14))
    return [_stroke(head, neck, _bow(corner, end, u(-0.16, 0.14), u(-0.02, 0.07)))]


def _three(u: Hand) -> Strokes:
    waist, tip = u(0.3, 0.58), u(0.04, 0.36)
    belly = _arc(u(0.22, 0.34), (1 + waist) / 2, u(0.24, 0.42), (1 - waist) / 2, -85, u(95, 185))
    if u.does(0.15):  # The tail is drawn out to the left.
        belly = _stroke(belly[:9], (u(-0.25, 0.05), u(0.9, 1.05)))
    if u.does(0.16):  # With a flat top.
        corner = (u(0.45, 0.65), 0)
        top = _bow((u(-0.05, 0.15), u(0, 0.08)), corner, u(-0.08, 0.08))
        return [_stroke(top, (min(tip, 0.28), waist), belly)]
    # A head that starts low and ends far left would close, and be a 9's.
    start = u(175 if tip > 0.22 else 205, 260)
    head = _arc(u(0.2, 0.32), waist / 2, u(0.18, 0.34), waist / 2, start, 440)
    if u.does(0.12):  # With a loop at the waist.
        return [_stroke(head, _arc(min(tip, 0.2), waist, u(0.06, 0.12), 0.05, 90, 270), belly)]
    return [_stroke(head, (tip, waist + u(-0.02, 0.07)), belly)]


def _four(u: Hand) -> Strokes:
    x, level = u(0.46, 0.72), u(0.42, 0.78)
    corner, end = (u(-0.1, 0.08), level), (x + u(0.04, 0.38), level + u(-0.16, 0.05))
    foot = (x + u(-0.14, 0.06), 1)
    if u.does(0.25):  # Closed, like a sail.
        top = (x + u(-0.05, 0.03), 0.0)
        end = (max(end[0], x + 0.2), end[1])
        sail = _stroke(_bow(top, corner, u(-0.08, 0.05)), _bow(corner, end, u(-0.06, 0.03)))
        if u.does(0.35):  # In one movement, from the foot up.
            return [_stroke(foot, sail)]
        return [sail, _bow((x, u(-0.05, 0.12)), foot, 0)]
    # Without a bar that juts out, only its open top tells a 4 from a 9.
    unbroken = u.does(0.33)
    side = _bow((u(-0.02, x - (0.32 if unbroken else 0.08)), 0), corner, u(-0.1, 0.04))
    if u.does(0.3):  # Round, like a cup.
        side, corner = side[:-1], (corner[0] + 0.1, level + 0.04)
    bar = _stroke(side, _bow(corner, end, u(-0.14, 0.03)))
    if unbroken and u.does(0.3):  # Like a bolt of lightning.
        knee = (x, level - u(0, 0.14))
        return [_stroke(side, corner, _bow(knee, (x - u(0, 0.25), max(1, level + 0.4)), 0))]
    if unbroken:  # The bar turns up into the stem, with a cusp or a loop.
        top = (x + u(-0.06, 0.1), u(0.02, level - 0.18))
        return [_stroke(bar if u.does(0.4) else bar[:-2], _bow(top, foot, u(-0.06, 0.03)))]
    return [bar, _bow((x + u(-0.03, 0.12), u(-0.08, level - 0.1)), foot, u(-0.05, 0.04))]


def _five(u: Hand) -> Strokes:
    waist, corner = u(0.26, 0.58), (u(0.04, 0.26), u(0, 0.12))
    wide = u(0.2, 0.4)
    belly = _arc(u(0.18, 0.3), (1 + waist) / 2, wide, (1 - waist) / 2, u(-140, -85), u(100, 172))
    cap = (u(0.48, 1), u(-0.16, 0.1))
    if u.does(0.17):  # In one movement, like an S.
        head = _arc(0.36, waist / 2, u(0.2, 0.34), waist / 2, u(-85, -30), -235)
        return [_stroke(*([cap] if u.does(0.4) else []), head, belly[1:])]
    knee = (corner[0] - u(-0.03, 0.16), waist + u(-0.04, 0.12))
    body = _stroke(_bow(corner, knee, u(-0.08, 0.04)), belly)
    if u.does(0.25):  # In one movement, from the end of the cap.
        return [_stroke(_bow(cap, corner, u(-0.08, 0.08)), body)]
    start = corner
    if u.does(0.5):  # The cap misses the corner, or leaves the neck lower down.
        drop = u(-0.12, 0.45 * (waist - corner[1]))
        start, cap = (corner[0] + u(-0.1, 0.18), corner[1] + drop), (cap[0], cap[1] + drop / 2)
    return [body, _bow(start, (max(cap[0], start[0] + 0.28), cap[1]), u(-0.12, 0.1))]


def _six(u: Hand) -> Strokes:
    radius, wide = u(0.14, 0.32), u(0.23, 0.42)
    loop = _arc(wide, 1 - radius, wide, radius, 180, u(-135, -280))
    loop[len(loop) // 2 :, 0] += np.linspace(0, u(-0.06, 0.18), len(loop) - len(loop) // 2)
    if u.does(0.15):  # The loop ends across the back.
        loop = _stroke(loop[:14], (u(-0.22, 0.02), 1 - radius * u(0.2, 1.5)))
    if u.does(0.45):
        back = _arc(u(0.35, 0.45), 1 - radius, 0.4, 1 - radius, u(-100, -50), -170)
        return [_stroke(back, loop)]
    return [_stroke(_bow((u(0.05, 0.7), 0), (0, 1 - radius), u(-0.16, -0.02)), loop)]


def _seven(u: Hand) -> Strokes:
    crossed = u.does(0.72)
    left = (u(-0.08, 0.25 if crossed else 0.08), u(-0.05, 0.16 if crossed else 0.1))
    corner, foot = (u(0.52, 0.68), 0), (u(0.08, 0.62 if crossed else 0.52), 1)
    top = _bow(left, corner, u(-0.14, 0.12), u(0, 0.1) if u.does(0.25) else 0)
    stem = _bow(corner, foot, u(-0.09, 0.08))
    strokes = [_stroke(top, stem)]
    if u.does(0.15 if crossed else 0.5):  # A serif hangs from the left end, as in East Asia.
        serif = (left[0] + u(-0.08, 0.01), left[1] + u(0.08, 0.18 if crossed else 0.32))
        strokes = [_stroke(serif, top, stem)]
    if not crossed:
        return strokes
    y, rise = u(0.38, 0.68), u(-0.04, 0.11)
    x = float(np.interp(y, stem[:, 1], stem[:, 0]))
    ends = (x - u(0.1, 0.48), y + rise), (x + u(0.1, 0.52), y - rise)
    bar = _bow(*ends, u(-0.08, 0.08), u(0, 0.07) if u.does(0.2) else 0)
    return [_stroke(*strokes, bar)] if y < 0.55 and u.does(0.18) else [*strokes, bar]


def _eight(u: Hand) -> Strokes:
    waist, upper, lower = u(0.32, 0.62), u(0.15, 0.36), u(0.15, 0.38)
    head = (u(0.24, 0.38), waist / 2, upper, waist / 2)
    belly = (0.3, (1 + waist) / 2, lower, (1 - waist) / 2)
    if u.does(0.14):  # Two rings.
        first, second = u(-120, 120), u(-150, -30)
        return [_arc(*head, first, first - u(330, 390)), _arc(*belly, second, second + u(330, 390))]
    if u.does(0.06):  # A 3, closed by its mirror image.
        right = _stroke(_arc(*head, -110, 80), _arc(*belly, -80, 100))
        return [_stroke(right, _arc(*belly, 100, 250), _arc(*head, 110, u(230, 290)))]
    if u.does(0.14):  # It starts and ends at the waist.
        start = _arc(*head, u(20, 80), -215)
        path = _stroke(start, _arc(*belly, -35, 215), (u(0.3, 0.6), waist - u(0, 0.15)))
        return [path * (-1, 1) if u.does(0.3) else path]
    path = _stroke(_arc(*head, u(-110, 20), -215), _arc(*belly, -35, 215))
    if u.does(0.5):  # The last stroke shoots out, and may leave the top open.
        path = _stroke(path, _bow(tuple(path[-1]), (u(0.5, 0.9), u(-0.08, 0.28)), u(-0.08, 0.12)))
    else:
        path = _stroke(path, _arc(*head, 35, u(-140, -20)))
    return [path * (-1, 1) if u.does(0.2) else path]


def _nine(u: Hand) -> Strokes:
    if u.does(0.12):  # A 6 upside down, in one turn.
        return [(0.6, 1) - each for each in _six(u)]
    curled = u.does(0.72)
    radius, wide = u(0.1, 0.3), u(0.15, 0.36)
    # Above a curled tail, the head can stay open without turning into a 4's.
    start = u(-135, -70) if curled and u.does(0.2) else u(-90, 50)
    loop = _arc(0.55 - wide, radius, wide, radius, start, u(-315, -385))
    loop[:, 1] += u(-0.15, 0.55) * (0.55 - loop[:, 0]) * (0.3 - radius) / 0.2
    if start > -70 and u.does(0.15):  # The pen comes in from the right, or from within.
        loop = _stroke(loop[0] + (u(-0.15, 0.25), u(-0.04, 0.14)), loop)
    shoulder = (0.55 + u(-0.05, 0.08), radius * u(0, 1.4))
    if curled:
        return [_stroke(loop, shoulder, _curled_tail(u, 2 * radius))]
    stem = _bow(shoulder, (u(0.1, 0.62), 1), u(-0.04, 0.16))
    if u.does(0.06):  # With a flick to the right, like a q.
        stem = _stroke(stem, stem[-1] + (u(0.08, 0.2), u(-0.12, 0)))
    return [loop, stem] if u.does(0.15) else [_stroke(loop, stem)]


def _curled_tail(u: Hand, chin: float) -> Matrix:
    """What follows a 9's head, which ends at the height `chin`."""
    if u.does(0.3):  # The pen falls back under the head, and swings out into a belly.
        neck = (u(0.36, 0.56), chin + u(-0.06, 0.1))
        down = (1 - neck[1]) / 2
        belly = _arc(neck[0] - u(0, 0.2), 1 - down, u(0.2, 0.42), down, u(-70, -40), u(95, 185))
        return _stroke(neck, belly)
    curl, reach, swing = u(0.1, 0.42), u(0.14, 0.48), u(-0.16, 0.2)
    tail = _arc(0.55 + swing - reach, 1 - curl, reach, curl, u(-35, 5), u(75, 190))
    if u.does(0.15):  # It ends in a long, flat sweep.
        return _stroke(tail[:5], (u(-0.35, 0.1), u(0.88, 1.06)))
    if u.does(0.08):  # It loops back across the stem, like a g.
        curl = min(curl, 0.15)
        tail = _arc(0.55 - reach / 2, 1 - curl, reach / 2, curl, 0, 230)
        return _stroke(tail, (u(0.55, 0.85), 1 - curl * u(1.8, 2.6)))
    return tail


STYLES: tuple[Callable[[Hand], Strokes], ...] = (
    _zero, _one, _two, _three, _four, _five, _six, _seven, _eight, _nine,
)  # fmt: skip


def generated_digits(count: int, seed: int = 0) -> Split:
    """A style of each, written by a random hand and inked by the pad's own code."""
    random = np.random.default_rng(seed)
    labels = np.arange(count) % 10
    pixels = np.empty((count, SIDE * SIDE), np.uint8)
    for row, label in enumerate(labels.tolist()):
        picture = picture_of(write(label, random))
        assert picture is not None
        pixels[row] = (255 * picture.ravel()).round()
    return Split(pixels, labels)


def write(digit: int, random: Generator) -> Strokes:
    """The strokes of one digit, as (x, y) points."""
    hand = Hand(random)
    return hand.write(STYLES[digit](hand))
