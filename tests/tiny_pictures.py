"""Pictures that are small enough to work out by hand."""

import numpy as np

from nnviz import Project
from nnviz.data.dataset import Dataset
from nnviz.data.inputs import Pictures
from nnviz.data.split import Split
from nnviz.data.targets import Classes
from nnviz.document.layer_text import read_layers

STEP = np.tile(np.uint8([0, 0, 0, 255, 255, 255]), (6, 1))
"""Black on the left and white on the right."""
COLORS = np.random.default_rng(0).integers(0, 256, (7, 8, 3), np.uint8)


def project_on(picture, layers):
    """The picture is the first of both splits."""
    split = Split(np.array([picture.ravel(), 255 - picture.ravel()]), np.array([0, 1]))
    data = Dataset("Tiny", Pictures(*picture.shape), Classes(("a", "b")), split, split.first(2))
    return Project.create(data, read_layers(layers))
