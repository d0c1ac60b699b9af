"""From a text to points: each line of a list, or each window of prose."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from nnviz.data.dataset import Dataset
from nnviz.data.inputs import ASKS, END, RARE, Text
from nnviz.data.split import Split
from nnviz.data.splitting import dealt
from nnviz.data.targets import NextToken
from nnviz.errors import InputError, counted, some

MOST_TOKENS, CONTEXT, LONGEST, TEST_FRACTION = 1000, 64, 256, 0.1
SHORTEST_PROSE = 20
MOST_POSITIONS = 50_000_000
"""Of all lines together, each padded to the longest."""
Parts = tuple[Text, Split, Split, list[str]]
"""The input, the training and the test points, and notes on them."""


def target_of(input: Text) -> NextToken:
    return NextToken(input.alphabet, input.length, input.has_answers)


def dataset_of(name: str, parts: Parts) -> Dataset:
    input, train, test, notes = parts
    return Dataset(name, input, target_of(input), train, test, notes=tuple(notes))


def from_lines(
    lines: Sequence[str], test_fraction: float | None, seed: int = 0, keeps_together: bool = True
) -> Parts:
    """Without a `test_fraction`, all are for training. Equal lines or questions stay together."""
    has_answers = all(line.count(ASKS) == 1 for line in lines)
    keys = [line.partition(ASKS)[0] for line in lines] if has_answers else lines
    places: dict[str, int] = {}
    groups = np.array([places.setdefault(key, i) for i, key in enumerate(keys)])
    if len(places) < 2:
        raise InputError(
            "A list needs at least two different lines: one to train on, and one to test on."
        )
    groups = groups if keeps_together else np.arange(len(lines))
    random, notes = np.random.default_rng(seed), list[str]()
    train, test = np.arange(len(lines)), np.zeros(0, int)
    if test_fraction:
        alike = Split(np.zeros((len(lines), 0)), np.zeros(len(lines), int), groups=groups)
        train, test = map(
            random.permutation, dealt(alike, [1 - test_fraction, test_fraction], random)
        )
    alphabet = _alphabet(
        "".join([lines[i] for i in train.tolist()]), END + (ASKS if has_answers else ""), notes
    )
    input = Text(alphabet, max(map(len, lines)) + 1, True, has_answers)
    points = Split(*input.points(only_known(lines, input, notes)))
    if repeats := int((groups < np.arange(len(lines))).sum()):
        points = replace(points, groups=groups)
        what = "question" if has_answers else "line"
        notes.append(
            f"Repeated {what}s stay together in the training or test set "
            f"({counted(repeats, 'repeat')})."
        )
    return input, points.picked(train), points.picked(test), notes


def from_prose(text: str, test_fraction: float | None, context: int = CONTEXT) -> Parts:
    """The test points are its last part, which no training window reaches into."""
    if len(text) < SHORTEST_PROSE:
        raise InputError(
            f"The text has only {counted(len(text), 'character')}, and prose needs at least "
            f"{SHORTEST_PROSE}."
        )
    cut = max(len(text) - max(round((test_fraction or 0) * len(text)), 2), 2)
    cut, notes = cut if test_fraction else len(text), list[str]()
    input = Text(_alphabet(text[:cut], "", notes), context, False)
    if len(input.alphabet) < 2:
        raise InputError("The text only repeats one character, so there is nothing to learn.")
    test = only_known([text[cut:]], input, notes)[0]
    if test_fraction and len(test) < 2:
        raise InputError(
            "The end of the text is the test set, but it has only characters that the rest "
            "doesn't have."
        )
    return input, windows(text[:cut], input), windows(test, input), notes


def windows(text: str, input: Text) -> Split:
    """In the text's order. Every character but the first is a target once."""
    starts = range(0, len(text) - 1, input.length)
    return Split(*input.points([text[start : start + input.length + 1] for start in starts]))


def only_known(texts: Sequence[str], input: Text, notes: list[str]) -> Sequence[str]:
    """Without the characters that have no token."""
    if RARE in input.alphabet or not (new := sorted(set("".join(texts)) - set(input.alphabet))):
        return texts
    notes.append(
        f"Left out characters that only the test text has: {some(list(map(repr, new)), 8)}."
    )
    nothing = dict.fromkeys(map(ord, new))
    return [text.translate(nothing) for text in texts]


def _alphabet(text: str, marks: str, notes: list[str]) -> str:
    counts = Counter(text)
    ranked = [*marks, *(each for each, _ in counts.most_common() if each not in marks)]
    if len(ranked) > MOST_TOKENS:
        ranked = [each for each in ranked if each != RARE]
        notes.append(
            f"There can be {MOST_TOKENS:,} tokens, so the {len(ranked) - MOST_TOKENS + 1:,} "
            f"rarest characters share the token {RARE}."
        )
        ranked[MOST_TOKENS - 1 :] = [RARE]
    return "".join(sorted(ranked, key=lambda each: (each != END, each)))
