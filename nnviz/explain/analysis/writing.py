"""What a network would write: the chances of the next character, and samples from one seed."""

from collections.abc import Sequence
from enum import Enum
from functools import lru_cache
from typing import NamedTuple, cast

import numpy as np

from nnviz.data.dataset import Dataset, Progress
from nnviz.data.inputs import END, RARE, Text
from nnviz.data.split import Split
from nnviz.document.generating import generate, tempered
from nnviz.document.project import Project
from nnviz.explain.analysis.attention import Head
from nnviz.explain.analysis.listings import Listing
from nnviz.explain.probe import Probe, Reading

SEED = 0
PROSE, LEAD = 160, 20
"""How many characters of prose it writes, and how many of the beginning a sample shows."""


class Chance(NamedTuple):
    character: str
    symbol: str
    probability: float
    with_all_heads: float


class Mark(Enum):
    COPY = "copy"
    RIGHT = "✓"
    WRONG = "✗"


class Sample(NamedTuple):
    text: str
    mark: Mark | None = None


def text_kind(data: Dataset) -> Text:
    return cast(Text, data.input)


def readable(kind: Text, typed: str) -> tuple[str, str]:
    """The part of a typed text that the network can read, and what to say if it is less."""
    known = set(kind.alphabet) - ({END} if kind.is_lines else set())
    typed = "".join(c.swapcase() if c not in known and c.swapcase() in known else c for c in typed)
    strange = next((each for each in typed if each not in known), None)
    text = "".join(c for c in typed if c in known or (RARE in known and c != END))
    remark = ""
    if strange:
        blanks = {" ": "a space", "\t": "a tab", END: "a line break"}
        remark = f"The network doesn't know {blanks.get(strange, f'“{strange}”')}"
        remark += ", and reads it as a rare character." if strange in text else ", and skips it."
    if kind.is_lines and len(text) >= kind.length:
        return text[
            : kind.length - 1
        ], f"The network reads only the first {kind.length - 1} characters."
    return text, remark


def beginning(data: Dataset, probe: Probe) -> str:
    """The followed text up to its chosen position."""
    kind, passage = text_kind(data), probe.passage(data)
    if probe.text is not None:
        return probe.text[: len(probe.text) + passage.chosen + 1 - len(passage.characters)]
    return kind.decode(probe.x[0, int(kind.is_lines) : passage.chosen + 1])


def chances(data: Dataset, probe: Probe, reading: Reading, with_all_heads: Reading) -> list[Chance]:
    """Of what follows the chosen position, the likeliest first."""
    kind, chosen = text_kind(data), probe.passage(data).chosen
    p, whole = (
        np.nan_to_num(each.output.reshape(kind.length, -1)[chosen])
        for each in (reading, with_all_heads)
    )
    symbols = ("end", *kind.symbols[1:]) if kind.is_lines else kind.symbols
    found = map(Chance, kind.alphabet, symbols, p.tolist(), whole.tolist())
    return sorted(found, key=lambda each: -each.probability)


def samples(
    project: Project,
    prompt: str,
    count: int,
    temperature: float,
    off: frozenset[Head],
    progress: Progress,
) -> list[Sample]:
    """Where lines have answers, they are its answers to questions that it wasn't trained on."""
    kind, data = text_kind(project.data), project.data
    texts = generate(
        project,
        count if kind.is_lines else 1,
        prompt=prompt,
        temperature=temperature,
        seed=SEED,
        length=max(kind.length - 1 - len(prompt), 1) if kind.is_lines else PROSE,
        silenced=off,
        progress=progress,
    )
    assert isinstance(texts, list)
    if kind.has_answers:
        right = _lines(kind, data.splits[project.judged_on])
        return [Sample(text, Mark.RIGHT if text in right else Mark.WRONG) for text in texts]
    if kind.is_prose:
        return [
            Sample(text if len(text) <= PROSE + LEAD else f"…{text[-PROSE - LEAD :]}")
            for text in texts
        ]
    seen = _lines(kind, data.train)
    return [Sample(text, Mark.COPY if text in seen else None) for text in texts]


@lru_cache(1)
def _lines(kind: Text, split: Split) -> frozenset[str]:
    return frozenset(kind.texts(split.stored, split.y))


def drawn(found: Sequence[Chance], temperature: float, random: np.random.Generator) -> str:
    p = np.array([[each.probability for each in found]]) + np.finfo(float).tiny
    return found[random.choice(len(found), p=tempered(p, temperature)[0])].character


def listing(after: str, found: list[Chance], written: list[Sample]) -> Listing:
    rows: list[tuple[object, ...]] = [
        ("next character", after, each.symbol, each.probability, "") for each in found
    ]
    rows += [("sample", "", text, "", mark.name.lower() if mark else "") for text, mark in written]
    return Listing(["what", "after", "text", "probability", "mark"], rows)
