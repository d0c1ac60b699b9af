import numpy as np
import pytest
from numpy.testing import assert_array_equal

import nnviz
from nnviz.cli import main
from nnviz.data.augmentation import distort, shift_and_flip
from nnviz.data.dataset import Dataset
from nnviz.data.handwriting.styles import generated_digits
from nnviz.data.inputs import Pictures
from nnviz.data.split import Split
from nnviz.data.targets import Classes
from nnviz.document.training import Training


def test_distorted_digits_differ_but_are_still_the_same_digits():
    project = nnviz.load("digits")
    x, y = project.data.test.x[:500], project.data.test.y[:500]
    distorted = distort(x, np.random.default_rng(0), (28, 28))
    assert np.abs(distorted - x).mean(axis=1).min() > 0.01
    assert 0 <= distorted.min() <= distorted.max() <= 1
    assert np.mean(project.predict(distorted).argmax(axis=1) == y) > 0.96


def test_strokes_get_both_thinner_and_thicker():
    x = nnviz.load_data("mnist").test.x[:1].repeat(200, axis=0)
    ink = distort(x, np.random.default_rng(0), (28, 28)).sum(axis=1) / x[0].sum()
    assert ink.min() < 0.75
    assert ink.max() > 1.25


def test_an_augmented_run_with_generated_digits_resumes_exactly_from_its_file(tmp_path):
    data = nnviz.load_data("mnist", generated=40)
    whole = Training(nnviz.Project.create(data, [], augment=True))
    whole.step()
    nnviz.save(whole.snapshot(), tmp_path / "run.nnviz")
    resumed = Training(nnviz.load(tmp_path / "run.nnviz"))
    for training in (whole, resumed):
        training.step()
    assert len(resumed.snapshot().data.train) == 60_040
    assert_array_equal(resumed.snapshot().network.theta, whole.snapshot().network.theta)


def test_generated_digits_look_like_their_labels():
    """`benchmarks.readers` asks a network that knows only MNIST."""
    digits = generated_digits(300)
    answers = nnviz.load("digits").predict(digits.x).argmax(axis=1)
    assert [np.bincount(answers[digits.y == digit]).argmax() for digit in range(10)] == [*range(10)]


@pytest.mark.parametrize("shape", [(12, 24, 3), (12, 24)])
def test_a_photo_is_shifted_by_up_to_a_twelfth_and_mirrored_half_the_time(shape):
    photo = np.random.default_rng(0).random(shape, np.float32)
    padded = np.pad(photo, [(1, 1), (2, 2), (0, 0)][: len(shape)], "edge")
    possible = [
        each[i : i + 12, j : j + 24].tobytes()
        for each in (padded, padded[:, ::-1])
        for i in range(3)
        for j in range(5)
    ]
    x = np.tile(photo.ravel(), (600, 1))
    found = [
        possible.index(row.tobytes()) for row in shift_and_flip(x, np.random.default_rng(0), shape)
    ]
    assert set(found) == set(range(30))
    assert 0.44 < np.mean(np.less(found, 15)) < 0.56


def test_each_photo_of_a_batch_keeps_its_own_pixels():
    x = np.arange(5.0)[:, None].repeat(48, axis=1)
    assert_array_equal(shift_and_flip(x, np.random.default_rng(0), (4, 4, 3)), x)


def bright_on_one_side(shape):
    """Two classes of pictures that only a mirror confuses."""
    left = np.zeros((20, *shape), np.uint8)
    left[:, :, :4] = 255
    points = Split(np.vstack([left, left[:, :, ::-1]]).reshape(40, -1), np.arange(40) // 20)
    test = points.first(40)
    return Dataset("sides", Pictures(*shape), Classes(("l", "r")), points, test)


@pytest.mark.parametrize(
    ("shape", "augment", "mirrored"),
    [
        ((12, 12, 3), False, False),
        ((12, 12, 3), True, True),
        ((12, 12), True, False),
        ((12, 12), "photos", True),
    ],
)
def test_training_sees_photos_mirrored_and_drawings_not(shape, augment, mirrored):
    project = nnviz.Project.create(
        bright_on_one_side(shape), [], augment=augment, learning_rate=0.003
    )
    loss = nnviz.evaluate(nnviz.train(project, 30)).test.loss
    assert loss > 0.4 if mirrored else loss < 0.2


def test_gray_photos_stay_photos_in_their_file(tmp_path):
    project = nnviz.Project.create(bright_on_one_side((12, 12)), [], augment="photos")
    nnviz.save(project, tmp_path / "photos.nnviz")
    assert nnviz.load(tmp_path / "photos.nnviz").settings.augment == "photos"


@pytest.mark.parametrize(("data", "cause"), [("mnist", "mirrored"), ("xor", "xor has none")])
def test_the_command_line_refuses_to_flip_what_is_no_photo(data, cause, capsys):
    assert main(["train", "--data", data, "--augment", "photos", "--epochs", "0"]) == 2
    assert cause in capsys.readouterr().err
