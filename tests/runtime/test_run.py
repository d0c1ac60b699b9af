"""A run, on this thread and with no window."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import nnviz
from nnviz.document.timeline import rewound
from nnviz.runtime import run as runs
from nnviz.runtime.job import Job
from nnviz.runtime.run import FULL, Run, Speed


class Watcher:
    """Stands in for the job and the window. It takes a frame whenever the run lets it."""

    def __init__(self, run, takes=True):
        self.run, self.takes, self.frames, self.now = run, takes, [], 0.0

    def breathe(self):
        if self.takes and (frame := self.run.take()):
            self.frames.append(frame)

    check = breathe

    def rest(self, seconds):
        self.now += seconds


def xor(**settings):
    return nnviz.Project.create(nnviz.load_data("xor"), stop_epoch=3, **settings)


def test_a_watched_run_ends_with_the_weights_of_an_unwatched_one():
    watcher = Watcher(run := Run(xor(), FULL))
    last = run.work(watcher)
    assert [frame.project.checkpoint.step for frame in watcher.frames] == list(range(1, 24))
    assert_array_equal(last.project.network.theta, nnviz.train(xor(), 3).network.theta)
    assert "after 3 epochs" in last.stopped


def test_a_frame_waits_in_the_mailbox_until_it_is_taken():
    run = Run(xor(), FULL)
    run.work(Watcher(run, takes=False))
    assert run.take().project.checkpoint.step == 1
    assert run.take() is None


def test_a_speed_is_so_many_updates_a_second(monkeypatch):
    watcher = Watcher(run := Run(xor(), Speed("", 4)))
    monkeypatch.setattr(runs, "perf_counter", lambda: watcher.now)
    assert run.work(watcher).project.checkpoint.step == 24
    assert watcher.now == pytest.approx(23 / 4)


def test_each_update_leaves_its_loss_on_the_batch():
    run = Run(xor(batch_size="all"), FULL)
    batches = run.work(Watcher(run)).project.history.batches
    before = [nnviz.train(xor(batch_size="all"), epochs) for epochs in range(3)]
    assert batches[:, 0].tolist() == [0, 1, 2]
    assert_allclose(batches[:, 1], [nnviz.evaluate(each).train.loss for each in before], rtol=1e-5)


def test_a_long_run_keeps_few_batch_losses_and_the_highest_among_them(monkeypatch):
    def batches():
        run = Run(xor(batch_size=1), FULL)
        return run.work(Watcher(run)).project.history.batches

    every = batches()
    monkeypatch.setattr("nnviz.document.training.MOST_BATCHES", 100)
    few = batches()
    assert (len(every), len(few) <= 100) == (750, True)
    assert (few[:, 1].max(), few[-1, 0]) == (every[:, 1].max(), every[-1, 0])
    assert np.all(np.diff(few[:, 0]) > 0)


def test_a_run_that_is_dropped_during_its_first_measurement_can_be_rewound(monkeypatch):
    monkeypatch.setattr(runs.budget, "is_heavy", lambda architecture, batch: True)
    watcher = Watcher(run := Run(xor(), FULL))
    run.work(watcher)
    first = watcher.frames[0]
    assert (first.scores, first.project.checkpoint.step) == (None, 1)
    assert_array_equal(rewound(first.project, 0).network.theta, xor().network.theta)


def test_a_large_network_trains_on_while_the_end_of_an_epoch_is_measured(monkeypatch):
    monkeypatch.setattr(runs.budget, "is_heavy", lambda architecture, batch: True)
    watcher = Watcher(run := Run(xor(), FULL))
    last, unwatched = run.work(watcher).project, nnviz.train(xor(), 3)
    just_after = next(frame.project for frame in watcher.frames if frame.project.epoch > 1)
    assert 1 not in just_after.history.points[:, 0]
    assert_allclose(last.history.points[last.history.epoch_ends], unwatched.history.points, 1e-5)
    assert_array_equal(last.network.theta, unwatched.network.theta)


@pytest.mark.parametrize("breathe", [Job.breathe, Job.check])
def test_a_job_that_is_held_stands_still_and_can_be_cancelled(breathe):
    breaths = []
    job = Job(lambda job: breaths.append(breathe(job)), lambda job: None, lambda job: None)
    job.hold(3600)
    job.start()
    job.cancel()
    job.join()
    assert (breaths, job.error) == ([], None)
