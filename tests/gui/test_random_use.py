"""Someone who clicks, drags and types at random must meet no exception."""

import random

import pytest
from PySide6.QtCore import QPointF
from PySide6.QtWidgets import QApplication, QLineEdit

from nnviz.document.examples import EXAMPLES

KEYS = [
    *("Space", ".", "]", "[", "Ctrl+R", "Ctrl+Z", "Ctrl+Z", "Ctrl+Y", "Ctrl+T", "Ctrl+1", "Ctrl+2"),
    *(
        "Ctrl+3",
        "Ctrl+4",
        "Space",
        "Left",
        "Right",
        "Up",
        "Down",
        "+",
        "-",
        "Del",
        "L",
        "S",
        "Return",
        "Ctrl+Left",
    ),
    *("Ctrl+Right", "Ctrl+C", "Ctrl+V", "PgDown", "PgDown", "PgDown", "PgUp", "Ctrl+=", "Ctrl+0"),
]


def act(user, chance):
    window = user.window
    surfaces = [
        window.canvas,
        window.canvas,
        *(each for each in (window.landscape.surface, window.drawing.pad) if each.isVisible()),
        *(each for each in window.findChildren(type(window.weights.surface)) if each.isVisible()),
    ]
    widget = chance.choice(surfaces)
    start, end = (
        QPointF(chance.random() * widget.width(), chance.random() * widget.height())
        for _ in range(2)
    )
    match chance.choices(["key", "drop", "point", "drag", "open"], [12, 4, 2, 3, 0.5])[0]:
        case "key":
            window.canvas.setFocus()
            user.press(chance.choice(KEYS))
            if isinstance(QApplication.focusWidget(), QLineEdit):
                user.type(chance.choice(["1", "3", "40", "-0,5", "1e29", "x"]))
        case "drop":
            column = chance.randrange(len(user.widths))
            user.drop(chance.choice(list(window.pieces.tiles)), user.column(column))
        case "point":
            user.point(start, widget)
        case "drag":
            user.stroke([start, end][: chance.randint(1, 2)], widget)
        case "open":
            window.files.open_example(chance.choice(list(EXAMPLES)))
    if popup := QApplication.activePopupWidget():
        popup.close()
        window.activateWindow()
    user.qtbot.wait(2)


@pytest.mark.parametrize("seed", range(3))
def test_random_use_leaves_a_window_that_shows_its_project(user, seed):
    chance = random.Random(seed)
    for _ in range(250):
        act(user, chance)
        assert [column.width for column in user.canvas.diagram.columns] == list(user.widths)
