import pytest

import nnviz
from benchmarks import seeds


@pytest.mark.parametrize("name", ["circle", "xor", "spiral"])
def test_the_defaults_learn_each_toy_set(name):
    assert seeds.accuracies(nnviz.load_data(name), 0)[-1] >= seeds.GOAL


def test_a_run_counts_only_if_it_ends_at_the_goal():
    assert seeds.summary([[0.5, 0.95, 0.96], [0.99, 0.99, 0.94], [0.5, 0.6, 0.7]]) == (1, 2)
