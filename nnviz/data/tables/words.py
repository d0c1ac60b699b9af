"""A column of sentences, as counts of its commonest words."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from nnviz.data.tables.spelling import NO_VALUE
from nnviz.data.tables.table import BETWEEN, Column
from nnviz.engine.arrays import Indices, Matrix
from nnviz.errors import InputError

MOST_WORDS, FEWEST_IN_A_SENTENCE = 500, 2.5


def holds_sentences(column: Column) -> bool:
    if column.kind != "text":
        return False
    cells = list(islice(filter(None, _words_by_row(column.blocks[:1])), 200))
    words = sum(any(map(str.isalpha, word)) for cell in cells for word in cell)
    return words > FEWEST_IN_A_SENTENCE * len(cells)


def commonest_words(column: Column, rows: Indices) -> tuple[str, ...]:
    """Those that the most of these rows have, commonest first."""
    wanted, counts = set(rows.tolist()), Counter[str]()
    for i, words in enumerate(_words_by_row(column.blocks)):
        if i in wanted:
            counts.update(set(words))
    if not counts:
        raise InputError(f"{column.name} has no words in the training rows. Switch it off.")
    return tuple(sorted(counts, key=lambda word: (-counts[word], word))[:MOST_WORDS])


def count_words(column: Column, words: Sequence[str], out: Matrix) -> None:
    places = {word: j for j, word in enumerate(words)}
    for row, own in zip(out, _words_by_row(column.blocks), strict=True):
        row[:] = np.bincount([places[w] for w in own if w in places], minlength=len(words))


def _words_by_row(blocks: Sequence[str]) -> Iterator[list[str]]:
    for block in blocks:
        block = unicodedata.normalize("NFC", block.lower()).replace("’", "'")
        cells = ("" if cell in NO_VALUE else cell for cell in block.split(BETWEEN))
        spacing = {ord(each): _spaced(each) for each in set(block)}
        for cell in cells:
            yield re.sub(r"(?<!\S)'+|'+(?!\S)", " ", cell.translate(spacing)).split()


def _spaced(character: str) -> str:
    """Punctuation sets words apart. A Chinese character or an emoji is a word by itself."""
    if character != "'" and unicodedata.category(character)[0] == "P":
        return " "
    is_word = unicodedata.east_asian_width(character) == "W" and not "가" <= character <= "힣"
    return f" {character} " if is_word else character
