"""Text in a project file: each split's lines or windows in a row as UTF-8, and their lengths."""

from dataclasses import replace
from itertools import accumulate, pairwise

import numpy as np
from msgspec import structs

from nnviz.data.dataset import DataOptions, Dataset, Provenance
from nnviz.data.inputs import ASKS, END, Text
from nnviz.data.split import Split
from nnviz.data.text_data import MOST_POSITIONS, dataset_of
from nnviz.document.stored.arrays import Arrays, checked, damaged
from nnviz.document.stored.records import DataRecord, TextRecord


def pack_text(name: str, split: Split, input: Text) -> Arrays:
    texts = input.texts(split.stored, split.labels)
    return {
        f"{name}.text": np.frombuffer("".join(texts).encode(), np.uint8),
        f"{name}.lengths": np.fromiter(map(len, texts), np.int64),
    }


def unpack_text(record: DataRecord, text: TextRecord, arrays: Arrays) -> Dataset:
    input = Text(**structs.asdict(text))
    train, test = (_split(name, input, arrays) for name in ("train", "test"))
    return replace(
        dataset_of(record.name, (input, train, test, list(record.notes))),
        options=DataOptions(**structs.asdict(record.options)),
        provenance=Provenance.STAND_IN if record.stand_in else Provenance.REAL,
    )


def _split(name: str, input: Text, arrays: Arrays) -> Split:
    text = checked(arrays, f"{name}.text", None, kind="u").tobytes().decode(errors="replace")
    lengths = checked(arrays, f"{name}.lengths", None, kind="i").tolist()
    least, most = (0, input.length - 1) if input.is_lines else (2, input.length + 1)
    if (
        not 0 < len(lengths) * input.length <= 2 * MOST_POSITIONS
        or not least <= min(lengths) <= max(lengths) <= most
        or sum(lengths) != len(text)
        or not set(text) <= set(input.alphabet)
        or (input.is_lines and input.alphabet[0] != END)
    ):
        raise damaged(f"{name}.text")
    texts = [text[start:end] for start, end in pairwise(accumulate(lengths, initial=0))]
    if input.has_answers and not all(ASKS in line for line in texts):
        raise damaged(f"{name}.text")
    key = f"{name}.groups"
    groups = checked(arrays, key, len(texts), kind="i") if key in arrays else None
    return Split(*input.points(texts), groups=groups)
