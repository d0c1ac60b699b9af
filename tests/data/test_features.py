import json
import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import nnviz
from nnviz import InputError, cli
from nnviz.data.features import expand, feature_count, monomial_name, monomials
from nnviz.document import surgery


def test_three_inputs_of_degree_two_give_ten_features_with_the_constant():
    assert feature_count(3, 2) + 1 == 10
    names = [monomial_name(factors, "abc") for factors in monomials(3, 2)]
    assert names == ["a", "b", "c", "a²", "a·b", "a·c", "b²", "b·c", "c²"]
    assert expand(np.array([[2.0, 3, 5]]), 2).tolist() == [[2, 3, 5, 4, 6, 10, 9, 15, 25]]


@pytest.mark.parametrize("name", ["xor", "houses", "homework"])
def test_raising_the_degree_keeps_the_function_and_lowering_it_goes_back(name):
    project = nnviz.train(nnviz.load(name), 2)
    raised, x = surgery.set_degree(surgery.set_degree(project, 2), 3), project.data.test.x
    assert_allclose(raised.predict(x), project.predict(x))
    assert_array_equal(surgery.set_degree(raised, 1).network.theta, project.network.theta)


@pytest.mark.parametrize(
    ("name", "degree", "cause"),
    [
        ("mnist", 2, "308,504 features"),
        ("penguins", 20, "4,096"),
        ("xor", 21, "20"),
        ("xor", 0, "1"),
    ],
)
def test_a_degree_past_the_limits_is_refused_before_allocating(name, degree, cause):
    project = nnviz.load(name)
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match=cause):
            surgery.set_degree(project, degree)
        assert tracemalloc.get_traced_memory()[1] < 200_000
    finally:
        tracemalloc.stop()


def test_degree_two_separates_the_circle_and_is_saved_with_the_project(tmp_path, capsys):
    path = str(tmp_path / "circle.nnviz")
    options = ["--data", "circle", "--hidden", "none", "--degree", "2", "--json", "--out", path]
    assert cli.main(["train", *options]) == 0
    result = json.loads(capsys.readouterr().out)
    assert result["parameters"] == 6
    assert result["test_accuracy"] > 0.95
    project = nnviz.load(path)
    z = np.array([1, 0.5, -1, 0.25, -0.5, 1]) @ project.network.weights[0]
    assert_allclose(project.predict([[0.5, -1]])[0], 1 / (1 + np.exp(-z)), rtol=1e-5)
