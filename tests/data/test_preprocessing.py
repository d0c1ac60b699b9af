import numpy as np
from numpy.testing import assert_allclose, assert_array_equal

from nnviz import load_data
from nnviz.data.dataset import Dataset
from nnviz.data.inputs import Numbers
from nnviz.data.preprocessing import Preprocessing
from nnviz.data.scaling import Scaling
from nnviz.data.split import Split
from nnviz.data.targets import Classes, Values


def test_scaling_comes_from_the_training_rows_alone():
    train = Split(np.array([[1.0], [5]]), np.array([[10.0], [30]]))
    test = Split(np.array([[103.0]]), np.array([[1020.0]]))
    preprocessing = Preprocessing.fit(
        Dataset("rows", Numbers(1), Values(), train, test), scale=True
    )
    assert preprocessing.inputs(test.x).tolist() == [[50]]
    assert preprocessing.targets(test.y).tolist() == [[100]]
    assert preprocessing.outputs(np.array([[-1.0]])).tolist() == [[10]]


def test_a_constant_column_is_only_shifted():
    scaling = Scaling.fit(np.full((30, 3), [0, 0.1, 1e9 / 7]))
    assert_allclose(scaling.apply(np.array([[1, 1.1, 1e9 / 7 + 1]])), [[1, 1, 1]], rtol=1e-6)


def test_pictures_are_never_scaled():
    data = load_data("mnist")
    x = data.test.rows(slice(3))
    assert_array_equal(Preprocessing.fit(data, scale=True).inputs(x), x)


def test_classes_become_one_hot_rows_or_a_single_column():
    assert Classes(("a", "b", "c")).wanted(np.array([2, 0])).tolist() == [[0, 0, 1], [1, 0, 0]]
    assert Classes(("a", "b")).wanted(np.array([1, 0])).tolist() == [[1], [0]]
