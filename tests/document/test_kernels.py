import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from nnviz.document.kernels import READY_KERNELS, use_ready_kernel
from nnviz.errors import InputError
from tests.tiny_pictures import COLORS, STEP, project_on


def second_map(picture, size, name):
    project = use_ready_kernel(project_on(picture, f"conv:2:{size}:relu"), 1, 2, name)
    z = project.network.signals(project.data.test.x[:1]).z[0]
    return z.reshape(project.architecture.output_shapes[1])[..., 1]


@pytest.mark.parametrize(
    ("name", "size", "row"),
    [
        ("vertical_edges", 2, [0, 0, 2, 0, 0]),
        ("vertical_edges", 3, [0, 4, 4, 0]),
        ("vertical_edges", 4, [0, 4, 4]),
        ("vertical_edges", 5, [4, 4]),
        ("horizontal_edges", 3, [0, 0, 0, 0]),
        ("outline", 3, [0, -3, 3, 0]),
        ("blur", 3, [0, 1 / 3, 2 / 3, 1]),
        ("blur", 5, [0.4, 0.6]),
        ("sharpen", 3, [0, -1, 2, 1]),
        ("identity", 1, [0, 0, 0, 1, 1, 1]),
        ("identity", 5, [0, 1]),
    ],
)
def test_a_ready_kernel_gives_the_values_worked_by_hand_on_a_step(name, size, row):
    assert_allclose(second_map(STEP, size, name), np.tile(row, (len(row), 1)), atol=1e-6)


def test_horizontal_edges_are_positive_where_it_gets_brighter_downward():
    assert_array_equal(second_map(STEP.T, 3, "horizontal_edges")[:, 0], [0, 4, 4, 0])


@pytest.mark.parametrize("name", READY_KERNELS)
def test_a_ready_kernel_treats_colors_as_their_mean(name):
    apart = [second_map(COLORS[..., channel], 3, name) for channel in range(3)]
    assert_allclose(second_map(COLORS, 3, name), np.mean(apart, axis=0), atol=1e-5)


def test_a_ready_kernel_leaves_the_other_filters_alone():
    before = project_on(STEP, "conv:3:3:relu")
    after = use_ready_kernel(before, 1, 2, "blur")
    assert_array_equal(after.network.weights[0][:, ::2], before.network.weights[0][:, ::2])


@pytest.mark.parametrize(
    ("b", "j", "reason"),
    [(1, 1, "1 × 1.*needs 2 × 2 or more"), (2, 1, "not a convolution"), (1, 3, "no filter 3")],
)
def test_a_kernel_that_cannot_apply_says_why(b, j, reason):
    with pytest.raises(InputError, match=reason):
        use_ready_kernel(project_on(STEP, "conv:2:1:relu,maxpool:2"), b, j, "blur")
