from numpy.testing import assert_array_equal
from PySide6.QtCore import QPointF

import nnviz
from nnviz.document.layer_text import read_layers
from nnviz.document.project import Project
from nnviz.explain.parts import WholeLayer


def knob(user):
    return user.canvas.to_widget(*user.canvas.lock.knob.center().toTuple())


def test_the_lock_comes_with_a_key_and_is_dragged(open_window):
    user = open_window("spiral")
    assert user.canvas.lock is None
    user.canvas.setFocus()
    user.workspace.select(WholeLayer(1))
    user.press("F")
    assert user.project.settings.frozen == 1
    user.stroke([knob(user), user.column(2)])
    assert user.project.settings.frozen == 2
    before = user.project.network.weights
    user.train(5)
    assert_array_equal(user.project.network.weights[1], before[1])
    assert (user.project.network.weights[2] != before[2]).any()
    user.stroke([knob(user), user.column(4)])
    assert user.project.settings.frozen == 3
    user.stroke([knob(user), user.column(0)])
    assert user.project.settings.frozen == 0
    assert user.canvas.lock is not None
    user.press("Ctrl+Z")
    assert user.project.settings.frozen == 3


def test_the_lock_stops_behind_each_closed_block(open_window):
    hidden = read_layers("8:relu" + ",8:relu,8:identity,add:2" * 8)
    user = open_window(Project.create(nnviz.load("xor").data, hidden, frozen=25))
    assert user.canvas.diagram.cards
    start, seen = knob(user), set()
    user.stroke([start, start - QPointF(20, 0)], release=False)
    for x in range(0, user.canvas.width(), 3):
        seen.add(user.canvas.lock.moved_to(x).frozen)
    assert seen >= {0, *range(1, 26, 3)}
    user.press("Esc")
    assert user.project.settings.frozen == 25
