"""The baseline for text: a guess that reads nothing, and only knows how common each token is."""

from weakref import WeakKeyDictionary

import numpy as np

from nnviz.data.dataset import Dataset
from nnviz.data.inputs import Text, TokenRows
from nnviz.data.split import Split
from nnviz.engine.arrays import Indices

_COUNTS: WeakKeyDictionary[Split, Indices] = WeakKeyDictionary()


def frequency_loss(data: Dataset, y: TokenRows) -> float:
    """Each count is raised by 1, so that no token is impossible."""
    known, asked = _training_counts(data) + 1, _counts(y, data.outputs)
    return float(-asked @ np.log(known / known.sum()) / max(asked.sum(), 1))


def commonest_accuracy(data: Dataset, y: TokenRows) -> float:
    """Of always giving the commonest training token, or the commonest answer."""
    if _text(data).has_answers:
        return float(np.mean((_answers(y) == _commonest_answer(data)).all(axis=1)))
    asked = _counts(y, data.outputs)
    return float(asked[_training_counts(data).argmax()] / max(asked.sum(), 1))


def commonest_text(data: Dataset) -> str:
    text = _text(data)
    if text.has_answers:
        return text.decode(_commonest_answer(data))[:-1]
    return text.symbols[_training_counts(data).argmax()]


def _text(data: Dataset) -> Text:
    assert isinstance(data.input, Text)
    return data.input


def _training_counts(data: Dataset) -> Indices:
    if data.train not in _COUNTS:
        _COUNTS[data.train] = _counts(data.train.y, data.outputs)
    return _COUNTS[data.train]


def _counts(y: TokenRows, tokens: int) -> Indices:
    parts = np.array_split(y, 1 + y.size // 2**20)  # Counting takes eight bytes for each token.
    return np.asarray(np.sum([np.bincount(p[p >= 0], minlength=tokens) for p in parts], axis=0))


def _answers(y: TokenRows) -> TokenRows:
    """Each row's scored tokens, moved to its start."""
    return np.take_along_axis(y, np.argsort(y < 0, axis=1, kind="stable"), axis=1)


def _commonest_answer(data: Dataset) -> TokenRows:
    """`np.unique` on rows is so slow that the Results tab would open late."""
    rows = _answers(data.train.y[:10_000])
    rows = rows[np.lexsort(rows.T[::-1])]
    starts = np.flatnonzero(np.r_[True, (rows[1:] != rows[:-1]).any(axis=1)])
    return np.asarray(rows[starts[np.diff(starts, append=len(rows)).argmax()]])
