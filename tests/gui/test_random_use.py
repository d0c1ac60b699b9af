import random

import pytest

import nnviz
from tests.gui.random_use import RandomUse
from tests.gui.windows import make_all_panels


@pytest.mark.long
@pytest.mark.own_window
def test_random_use_meets_no_exception_and_leaves_files_that_open(user, tmp_path):
    """`benchmarks.endurance` goes on for thousands of actions."""
    make_all_panels(user.window)
    someone = RandomUse(user, random.Random(0), tmp_path)
    someone.do_everything()
    assert someone.close_in_mid_job() == []
    assert [nnviz.load(file) for file in tmp_path.glob("*.nnviz")]


@pytest.mark.long
@pytest.mark.own_window
def test_hasty_use_of_a_bad_disk_gets_every_write_whole_or_reported(user, disk, tmp_path):
    """`benchmarks.endurance` does so in many windows, with experiments in other processes."""
    disk.misbehave(random.Random(0))
    someone = RandomUse(user, random.Random(0), tmp_path)
    disk.stall()  # Whether a later Cancel is in time depends on the machine.
    someone.export()
    user.notices.writing.dismiss.click()
    disk.go_on()
    user.settle()
    disk.is_full = True
    someone.save()
    user.settle()
    disk.is_full = False
    for _ in range(40):
        someone.act(haste=15)
    assert someone.close_in_mid_job() == []
    assert set(someone.ledger.outcomes) == {"saved", "failed", "cancelled"}
