from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import nnviz
from nnviz.document import history, surgery
from nnviz.document.history import History
from nnviz.document.timeline import first_alike, rewound, timeline
from tests.tiny_text import writing_with


def start(**settings):
    return nnviz.Project.create(nnviz.load_data("xor", size=100), **settings)


def widened(project):
    wider = surgery.add_neuron(project, 1)
    return replace(wider, history=wider.history.with_mark(wider.epoch, "Add neuron"))


def remembered_epochs(count):
    project, past = start(), History()
    for epoch in range(count + 1):
        checkpoint = replace(project.checkpoint, seen=epoch * len(project.data.train))
        past = past.with_waypoint(replace(project, checkpoint=checkpoint))
    return [each.epoch for each in past.waypoints]


def assert_same_run(first, second):
    assert_array_equal(first.network.theta, second.network.theta)
    assert_array_equal(first.history.points, second.history.points)
    assert first.history.marks == second.history.marks


@pytest.fixture(scope="module")
def edited():
    return nnviz.train(widened(nnviz.train(start(), 5)), 5)


def test_waypoints_thin_evenly_and_keep_both_ends():
    epochs = remembered_epochs(1500)
    assert (len(epochs), epochs[0], epochs[-1]) == (history.MAX_WAYPOINTS, 0, 1500)
    assert np.diff(epochs).max() <= 2 * 1500 / history.MAX_WAYPOINTS


def test_waypoints_keep_within_their_memory(monkeypatch):
    monkeypatch.setattr(history, "WAYPOINT_BYTES", 10 * 33 * 4)  # A 2-8-1 network has 33 weights.
    epochs = remembered_epochs(200)
    assert (len(epochs), epochs[0], epochs[-1]) == (10, 0, 200)
    assert np.diff(epochs).max() <= 2 * 200 / 9


def test_waypoints_hold_no_history_of_their_own(edited):
    for each in edited.history.waypoints:
        assert (len(each.history.points), each.history.waypoints) == (0, ())


@pytest.mark.parametrize(("asked", "epoch"), [(-5, 0), (3.4, 3), (3.6, 4), (99, 10)])
def test_rewinding_goes_to_the_nearest_moment(edited, asked, epoch):
    then = rewound(edited, asked)
    assert [each.epoch for each in timeline(then)] == list(range(epoch + 1))


@pytest.mark.parametrize("settings", [{}, {"optimizer": "momentum", "schedule": "cosine"}])
def test_training_on_from_a_rewind_repeats_the_run(settings):
    whole = nnviz.train(start(**settings), 10)
    assert_same_run(nnviz.train(rewound(whole, 4), 6), whole)


def test_rewound_text_writes_as_it_did_then_and_trains_on_alike():
    start = writing_with("embed:8,position,transformer:2", 0)
    start = nnviz.with_settings(start, batch_size=8)
    whole = nnviz.train(start, 4)
    then = rewound(whole, 2)
    assert nnviz.generate(then) == nnviz.generate(nnviz.train(start, 2)) != nnviz.generate(whole)
    assert_same_run(nnviz.train(then, 2), whole)


def test_a_rewound_run_stops_where_it_did_before():
    whole = nnviz.train(start(learning_rate=0.3, patience=4), 200)
    assert whole.epoch < 200
    assert_same_run(nnviz.train(rewound(whole, whole.epoch - 2), 200), whole)


def test_rewinding_to_before_an_edit_gives_the_network_of_then(edited):
    then = rewound(edited, 3)
    assert list(then.architecture.widths) == [2, 8, 1]
    assert_same_run(nnviz.train(then, 7), nnviz.train(start(), 10))


@pytest.mark.parametrize("epoch", [5, 7])
def test_rewinding_to_after_an_edit_keeps_it(edited, epoch):
    then = rewound(edited, epoch)
    assert list(then.architecture.widths) == [2, 9, 1]
    assert_same_run(nnviz.train(then, 10 - epoch), edited)


def test_the_first_layer_is_compared_with_the_moment_it_got_its_shape(edited):
    assert first_alike(edited).epoch == 5
