"""Drawings that are no digits, written by the same random hand as the generated digits.

A shape is strokes, parted by |, through points of a 10 × 10 grid: 09 is the lower left corner. A
stroke that starts with ~ is curved. Letters that pass for digits, such as O, S and Z, are left out.
"""

import numpy as np

from nnviz.data.handwriting.hand import Hand
from nnviz.data.handwriting.strokes import picture_of
from nnviz.data.handwriting.styles import STYLES

LETTERS = {
    "A": ("09 40 89|26 66", "09 40 89|05 85", "~09 04 10 50 64 69|05 65", "09 50 69|16 85"),
    "C": ("~72 50 10 04 19 59 77",),
    "E": ("70 00 09 79|04 54", "10 19|10 70|15 75|19 79"),
    "F": ("70 00 09|04 54",),
    "H": ("00 09|70 79|05 75",),
    "K": ("10 19|70 15 79", "10 19|70 16|34 79"),
    "L": ("00 09 69",),
    "M": ("09 10 46 80 99", "09 20 49 70 99"),
    "N": ("09 00 79 70",),
    "P": ("10 19|~10 60 73 55 15",),
    "R": ("10 19|~10 60 72 54 14|14 79", "19 10|~00 60 73 55 25|25 69"),
    "T": ("00 80|40 49",),
    "U": ("~00 05 19 69 75 70",),
    "V": ("00 49 80",),
    "W": ("01 28 53 78 91", "00 29 40 79 90"),
    "X": ("00 79|70 09",),
    "Y": ("00 44 80|44 49",),
    "e": ("~05 55 84 50 11 05 19 59 88",),
    "f": ("~71 50 20 24 29|04 54",),
    "h": ("10 19|~17 34 64 69",),
    "k": ("10 19|53 16 69",),
    "m": ("02 08|~04 22 42 48|~44 62 92 98",),
    "n": ("01 09|~04 30 71 79",),
    "r": ("11 19|~15 31 61 83",),
    "w": ("~02 08 38 44|~44 68 98 92",),
}
FIGURES = {
    "star": ("19 50 89 03 93 19", "50 63 93 75 89 57 29 35 03 43 50"),
    "house": ("09 04 50 94 99 09|04 94", "04 40 84 04|14 19 79 74|39 36 56 59"),
    "triangle": ("09 50 99 09",),
    "heart": ("~59 05 00 30 53|~53 60 90 95 59",),
    "face": ("~50 10 05 19 59 99 95 80 40|33 34|63 64|~26 47 57 76",),
    "stick man": ("~42 21 40 61 42|42 46 19|46 79|14 74",),
    "dash": ("05 95",),
    "equals": ("03 93|06 96",),
    "hash": ("30 29|70 69|03 93|06 96",),
    "asterisk": ("50 59|12 87|82 17",),
    "arrow": ("05 95|62 95 68",),
    "check mark": ("05 39 90",),
    "window": ("00 90 99 09 00|50 59|05 95",),
    "wave": ("~05 12 32 47 67 72 92",),
}
UNSEEN = {
    "Ж": ("50 59|00 45 09|90 55 99",),
    "Д": ("17 30 70 77|09 07 97 99",),
    "Ш": ("01 08 98 91|51 58",),
    "Ю": ("00 09|05 35|~60 31 38 69 98 91 60",),
    "Ψ": ("~00 04 45 84 80|40 49",),
    "Ω": ("~09 39 38 04 10 50 90 94 68 69 99",),
    "π": ("01 91|31 29|61 68 89",),
    "λ": ("10 30 89|54 09",),
    "大": ("03 93|~50 45 09|54 99",),
    "山": ("50 59|03 09 99 93",),
    "€": ("~81 60 20 15 29 69 88|04 64|06 56",),
    "fish": ("~92 58 18 05 12 52 98|98 92",),
    "tree": ("50 16 96 50|56 59",),
    "envelope": ("02 92 98 08 02|02 56 92",),
    "sun": ("~53 33 35 37 57 77 75 73 53|50 52|58 59|05 25|85 95|11 22|88 99|91 82|28 19",),
    "umbrella": ("~04 10 80 94|94 04|~54 58 59 39 38",),
}
"""These are only measured on, to show how the check does on what it was never taught."""


def pictures(forms, count, random):
    """`forms` takes a hand and gives strokes."""
    hand = Hand(random)
    return np.array([picture_of(hand.write(forms(hand))).ravel() for _ in range(count)])


def one_of(shapes):
    def form(u):
        strokes = _pick(_pick(list(shapes.values()), u), u).split("|")
        return [stroke_of(stroke, u) for stroke in strokes]

    return form


def scribble(u):
    """One long stroke at random, or several short ones."""
    lengths = [u(7, 16)] if u.does(0.5) else [u(2, 5) for _ in range(int(u(3, 7)))]
    strokes = [np.array([(u(0, 1), u(0, 1)) for _ in range(int(n))]) for n in lengths]
    return [_curved(stroke) if u.does(0.5) else stroke for stroke in strokes]


def turned(u):
    """A digit on its side, or a letter at any angle but near upright."""
    if u.does(0.5):
        strokes, angle = STYLES[_pick((2, 3, 5, 6, 8, 9), u)](u), _pick((-1.57, 1.57), u)
    else:
        strokes, angle = one_of({k: LETTERS[k] for k in "AEHKMRWXm"})(u), u(0.5, 5.8)
    cos, sin = np.cos(angle), np.sin(angle)
    return [stroke @ [[cos, sin], [-sin, cos]] for stroke in strokes]


def two_digits(u):
    left, right = (STYLES[int(u(0, 10))](u) for _ in range(2))
    gap = np.vstack(left)[:, 0].max() - np.vstack(right)[:, 0].min() + u(0.2, 0.4)
    return [*left, *(np.add(stroke, (gap, 0)) for stroke in right)]


def _pick(choices, u):
    return choices[int(u(0, len(choices)))]


def stroke_of(text, u):
    points = np.array([[int(n) + u(-0.3, 0.3) for n in xy] for xy in text.strip("~").split()]) / 9
    return _curved(points) if text.startswith("~") else points


def _curved(points):
    """Cut each corner, twice over."""
    for _ in range(2):
        cuts = np.stack([3 * points[:-1] + points[1:], points[:-1] + 3 * points[1:]], axis=1) / 4
        points = np.vstack([points[:1], *cuts, points[-1:]])
    return points
