"""A few short lines, on which a language model trains in no time."""

from functools import cache
from itertools import permutations

import nnviz
from nnviz.data.text_data import dataset_of, from_lines
from nnviz.document.layer_text import read_layers

WORDS = ["".join(each) for size in (1, 2, 4) for each in permutations("abcd", size)]


@cache
def tiny_text():
    return dataset_of("words", from_lines(WORDS, 0.25))


@cache
def writing_with(hidden, epochs=4):
    project = nnviz.Project.create(tiny_text(), read_layers(hidden), learning_rate=0.01)
    return nnviz.train(project, epochs)
