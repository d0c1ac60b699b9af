"""Random actions in real windows, each closed in mid-job. Its argument is the seed.

5,000 are of every kind. 1,000 more overlap writes, opening, closing and experiments, on a disk that
is often slow and sometimes full. Each write must end whole, or be reported as failed or cancelled.
"""

import faulthandler
import gc
import random
import sys
import tempfile
import threading
import traceback
from collections import Counter
from pathlib import Path
from time import perf_counter

import pytest
from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication

import nnviz
from benchmarks.screen import megabytes, screen, wait, window_on
from nnviz.gui.state.workspace import Workspace
from tests.gui.disk import Disk
from tests.gui.random_use import RandomUse
from tests.gui.user import User

WINDOWS, ACTIONS = 5, 1000
HASTY_WINDOWS, HASTY_ACTIONS, HASTE = 20, 50, 15
HANG_SECONDS, MOST_GROWTH = 60, 100


class Waiting:
    """The part of pytest-qt's bot that `User` needs."""

    def wait(self, milliseconds):
        wait(milliseconds / 1000)


def use_a_window(chance, folder, errors, outcomes, actions, haste=1):
    with window_on(nnviz.load("spiral")) as window:
        sys.excepthook = lambda *info: errors.append("".join(traceback.format_exception(*info)))
        user = User(window, Waiting(), patience=20)
        someone, slowest = RandomUse(user, chance, folder), (0, "")
        for _ in range(actions):
            faulthandler.dump_traceback_later(HANG_SECONDS, exit=True)
            start, name = perf_counter(), someone.act(haste)
            slowest = max(slowest, (perf_counter() - start, name))
        errors += someone.close_in_mid_job()
        outcomes += someone.ledger.outcomes
    for file in folder.glob("*.nnviz"):
        nnviz.load(file)  # One that doesn't open ends the run with an error.
    return slowest


def leftovers():
    wait(0.2)
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect()
    return {
        "threads": threading.active_count() - 1,
        "widgets": len(QApplication.allWidgets()),
        "workspaces": sum(type(each) is Workspace for each in gc.get_objects()),
    }


if __name__ == "__main__":
    chance, errors, sizes = random.Random(int(sys.argv[1]) if sys.argv[1:] else 0), [], []
    outcomes = Counter()
    with screen(), tempfile.TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
        for number in range(1, WINDOWS + 1):
            seconds, name = use_a_window(chance, Path(folder), errors, outcomes, ACTIONS)
            left = leftovers()
            sizes.append(megabytes())
            print(
                f"{number * ACTIONS:,} actions: {len(errors)} faults, slowest {seconds:.1f} s "
                f"({name}), {sizes[-1]:.0f} MB, left over {left}"
            )
        Disk(patch).misbehave(random.Random(chance.random()))
        for _ in range(HASTY_WINDOWS):
            use_a_window(chance, Path(folder), errors, outcomes, HASTY_ACTIONS, HASTE)
        left = {name: max(count, left[name]) for name, count in leftovers().items()}
        errors += [f"{draft.name} was left behind." for draft in Path(folder).glob(".*")]
        print(f"In haste: {len(errors)} faults, left over {left}. Writes in all: {dict(outcomes)}")
    print(*dict.fromkeys(errors), sep="\n")
    sys.exit(bool(errors) or any(left.values()) or sizes[-1] > max(sizes[:2]) + MOST_GROWTH)
