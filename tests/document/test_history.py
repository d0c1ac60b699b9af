import numpy as np
from numpy.testing import assert_array_equal

from nnviz.document.history import MAX_MARKS, MAX_POINTS, History


def test_a_long_curve_is_thinned_evenly_and_keeps_both_ends():
    history, last = History(), 5 * MAX_POINTS
    for epoch in range(last + 1):
        history = history.with_point(epoch, 2 * epoch, 3 * epoch)
        assert len(history.points) <= MAX_POINTS
    epochs = history.points[:, 0]
    assert (epochs[0], epochs[-1]) == (0, last)
    assert 0 < np.diff(epochs).min() <= np.diff(epochs).max() < last / 200
    assert_array_equal(history.points, np.outer(epochs, [1, 2, 3]))


def test_measuring_twice_adds_one_point():
    assert len(History().with_point(1, 2, 3).with_point(1, 2, 3).points) == 1


def test_edits_before_training_leave_no_mark():
    assert History().with_mark(0, "Add neuron").marks == ()


def test_only_the_latest_marks_are_kept():
    history = History().with_point(0, 1, 1)
    for epoch in range(MAX_MARKS + 5):
        history = history.with_mark(epoch, "Add neuron")
    assert [mark.epoch for mark in history.marks] == list(range(5, MAX_MARKS + 5))
