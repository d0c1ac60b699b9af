import hashlib
import struct

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from nnviz import InputError, load_data


def all_rows(data):
    return np.vstack([data.train.x, data.test.x]), np.concatenate([data.train.y, data.test.y])


@pytest.mark.parametrize(
    ("name", "train", "test", "inputs", "outputs"),
    [
        ("xor", 250, 250, 2, 1),
        ("circle", 250, 250, 2, 1),
        ("spiral", 250, 250, 2, 1),
        ("blobs", 250, 250, 2, 3),
        ("wave", 250, 250, 1, 1),
        ("houses", 746, 186, 3, 1),
        ("penguins", 274, 68, 4, 3),
        ("mnist", 60_000, 10_000, 784, 10),
    ],
)
def test_each_set_has_its_stated_size(name, train, test, inputs, outputs):
    data = load_data(name)
    assert (len(data.train), len(data.test)) == (train, test)
    assert (data.inputs, data.outputs) == (inputs, outputs)


@pytest.mark.parametrize("fraction", [0.05, 0.2, 0.5, 0.95])
def test_the_split_holds_out_the_same_share_of_every_class(fraction):
    data = load_data("penguins", test_fraction=fraction)
    species = np.array([151, 68, 123])
    assert_array_equal(np.bincount(all_rows(data)[1]), species)
    assert_allclose(np.bincount(data.test.y), fraction * species, atol=1)


@pytest.mark.parametrize("name", ["xor", "circle", "spiral", "blobs", "wave"])
@pytest.mark.parametrize("fraction", [0.05, 0.95])
def test_even_the_smallest_set_has_two_parts_that_share_no_point(name, fraction):
    data = load_data(name, size=10, test_fraction=fraction)
    assert min(len(data.train), len(data.test)) == 1
    assert len(np.unique(all_rows(data)[0], axis=0)) == 10


@pytest.mark.parametrize("name", ["spiral", "houses"])
def test_the_seed_decides_the_points(name):
    first, again, other = (load_data(name, seed=seed).train.x for seed in (1, 1, 2))
    assert_array_equal(first, again)
    assert not np.array_equal(first, other)


@pytest.mark.parametrize("arm", [0, 1])
def test_each_arm_of_the_spiral_makes_one_and_three_quarter_turns(arm):
    x, y = all_rows(load_data("spiral", noise=0))
    points = x[y == arm] @ [1, 1j]
    angles = np.unwrap(np.angle(points[np.argsort(abs(points))]))
    assert np.ptp(angles) / (2 * np.pi) == pytest.approx(1.75, abs=0.01)


def test_xor_is_one_where_the_signs_agree_or_where_they_differ():
    x, y = all_rows(load_data("xor", noise=0))
    assert abs(np.corrcoef(y, np.sign(x.prod(axis=1)))[0, 1]) == pytest.approx(1)


def test_noise_is_a_standard_deviation():
    clean, noisy = (all_rows(load_data("wave", size=5000, noise=s))[1] for s in (0, 0.3))
    assert (noisy - clean).std() == pytest.approx(0.3, rel=0.05)


@pytest.mark.parametrize(
    ("part", "images", "labels"),
    [
        ("train", "6bbc9ace898e44ae57da46a324031adb", "a25bea736e30d166cdddb491f175f624"),
        ("test", "2646ac647ad5339dbf082846283269ea", "27ae3e4e09519cfbb04c329615203637"),
    ],
)
def test_mnist_as_loaded_has_the_published_md5_sums(part, images, labels):
    split = load_data("mnist").splits[part]
    image_file = struct.pack(">4i", 2051, len(split), 28, 28) + split.stored.tobytes()
    label_file = struct.pack(">2i", 2049, len(split)) + split.y.astype(np.uint8).tobytes()
    assert hashlib.md5(image_file).hexdigest() == images
    assert hashlib.md5(label_file).hexdigest() == labels


def test_pixels_run_from_zero_to_one():
    x = load_data("mnist").test.rows(slice(100))
    assert (x.min(), x.max()) == (0, 1)


def test_least_squares_on_all_houses_gives_the_published_fit():
    x, y = all_rows(load_data("houses"))
    fit, squares, *_ = np.linalg.lstsq(np.c_[np.ones(932), x], y)
    assert_allclose(fit.ravel(), [58_481.75, 158.1675, -27_035.28, 5_342.59], rtol=1e-6)
    assert np.sqrt(squares[0] / 932) == pytest.approx(82_436.6, abs=0.05)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("spirals", {}),
        ("xor", {"size": 0}),
        ("xor", {"noise": -1}),
        ("xor", {"noise": np.nan}),
        ("xor", {"noise": "0.1"}),
        ("xor", {"noise": 10**400}),
        ("xor", {"test_fraction": 1}),
        ("xor", {"seed": -1}),
        ("houses", {"size": 100}),
        ("mnist", {"test_fraction": 0.5}),
    ],
)
def test_options_that_make_no_sense_are_refused(name, options):
    with pytest.raises(InputError):
        load_data(name, **options)
