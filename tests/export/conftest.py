import csv

import numpy as np
import pytest

import nnviz

NAMES = [
    "a \"b\" 'c'",
    "50% of_x <b>",
    "two\nlines",
    '"""; import os #',
    r"\frac{$x^2~&`",
    "größe 東京",
]


@pytest.fixture(scope="session")
def awkward(tmp_path_factory):
    """A trained project whose columns, categories and classes have names that are hard to quote."""
    random, path = np.random.default_rng(0), tmp_path_factory.mktemp("table") / "table.csv"
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow([*NAMES[1:], NAMES[0], "label"])
        for i in range(60):
            writer.writerow([*random.normal(size=5).round(2), NAMES[i % 2 + 3], NAMES[i % 3]])
    return nnviz.train(nnviz.Project.create(nnviz.load_data(path), [nnviz.Layer(3, "tanh")]), 3)
