"""Tables that set a language model beside plain counts of which character follows which."""

from weakref import WeakKeyDictionary

import numpy as np

from nnviz.course.situation import Finding, Situation
from nnviz.data.dataset import Dataset
from nnviz.data.inputs import Text
from nnviz.data.split import Split
from nnviz.engine.arrays import Indices, Matrix
from nnviz.explain.numbers import loss_text, percent_text

SHOWN = 4
_COUNTS: WeakKeyDictionary[Split, Indices] = WeakKeyDictionary()


def _counts(points: Split, tokens: int) -> Indices:
    """How often the token of each row is followed by that of each column."""
    if points not in _COUNTS:
        is_scored = points.y >= 0
        pairs = points.stored[is_scored].astype(int) * tokens + points.y[is_scored]
        _COUNTS[points] = np.bincount(pairs, minlength=tokens**2).reshape(tokens, tokens)
    return _COUNTS[points]


def _probabilities(data: Dataset) -> Matrix:
    """Each count gains 1, since one pair that training lacks would make the loss infinite."""
    counts = _counts(data.train, data.outputs) + 1
    return np.asarray(counts / counts.sum(axis=1, keepdims=True))


def losses(now: Situation) -> Finding:
    data = now.project.data
    if not data.input.is_text:
        return Finding()
    held = _counts(data.splits[now.held_out], data.outputs)
    counted = loss_text(-np.average(np.log(_probabilities(data)), weights=held))
    rows = [
        ("guessing", loss_text(np.log(data.outputs))),
        ("counted pairs", counted),
        ("the network", loss_text(now.score(now.held_out).loss)),
    ]
    return Finding(rows, {"pairs": counted})


def followers(now: Situation) -> Finding:
    """The commonest pairs that begin with the last typed character."""
    data, kind, typed = now.project.data, now.project.data.input, now.probe.text
    if not (isinstance(kind, Text) and typed):
        return Finding()
    last = kind.alphabet.index(typed[-1])
    place = min(len(typed) + kind.is_lines, kind.length) - 1
    f = now.reading.output.reshape(-1, data.outputs)[place]
    counts = _counts(data.train, data.outputs)[last]
    shares = counts / max(counts.sum(), 1)
    return Finding(
        [
            (kind.symbols[last] + kind.symbols[j], percent_text(shares[j]), percent_text(f[j]))
            for j in np.argsort(-counts, kind="stable")[:SHOWN]
        ]
    )
