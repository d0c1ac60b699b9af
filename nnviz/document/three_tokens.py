"""Attention small enough to work out by hand: three tokens, each with a vector of two numbers."""

from dataclasses import replace

import numpy as np

from nnviz.data.dataset import Dataset, Provenance
from nnviz.data.inputs import END, Text
from nnviz.data.preprocessing import Preprocessing
from nnviz.data.split import Split
from nnviz.data.targets import NextToken
from nnviz.document.blank import BY_HAND
from nnviz.document.project import Project
from nnviz.engine.architecture import Architecture
from nnviz.engine.layers.attention import Attention
from nnviz.engine.layers.dense import Layer
from nnviz.engine.layers.embedding import Embedding
from nnviz.engine.network import Network
from nnviz.engine.trainer import Checkpoint


def attention_project() -> Project:
    """Its queries, keys and values are whole numbers, and no two of its matrices are alike."""
    text = Text(f"{END}ab", 3)
    train, test = (Split(*text.points(lines)) for lines in (["ba", "ab", "aa"], ["bb"]))
    target = NextToken(text.alphabet, text.length)
    data = Dataset("two letters", text, target, train, test, provenance=Provenance.EXERCISE)
    embedding = [[1, 0], [1, -1], [0, 1]]
    queries, keys = [[1, 0], [1, 1]], [[0, 1], [2, 0]]
    values, output = [[1, 2], [-1, 1]], [[1, 0], [0, 0.5]]
    attention = np.r_[np.zeros((1, 8)), np.c_[queries, keys, values, output]]
    scores = [[0, 0, 0], [1, 0, -1], [0, 1, 0.5]]
    layers = Embedding(2), Attention(1), Layer(3, "identity")
    weights = [np.array(W, np.float64) for W in (embedding, attention, scores)]
    network = Network(Architecture(text.shape, layers, softmax=True), weights)
    settings = replace(BY_HAND, loss="cross_entropy")
    return Project(data, Preprocessing(), settings, Checkpoint(network))
