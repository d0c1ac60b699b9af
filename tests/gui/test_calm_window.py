"""The first screen, the palette and the notices keep out of the user's way."""

from pathlib import Path

import pytest
from PySide6.QtCore import QPoint, QRect
from PySide6.QtWidgets import QAbstractButton, QComboBox, QLabel, QSlider, QWidget

import nnviz
from nnviz.course.reading import from_text
from nnviz.explain.analysis.space import stages_of, telling_stage
from nnviz.gui.canvas.pieces import Piece
from nnviz.gui.state.workspace import Mode

SMALL = 1280, 720


def offered(user):
    return [tile.text() for tile in user.window.pieces.tiles.values() if tile.isVisible()]


def place(widget):
    return QRect(widget.mapTo(widget.window(), QPoint()), widget.size())


def visible(window, kinds):
    return [w for w in window.findChildren(QWidget) if isinstance(w, kinds) and w.isVisible()]


def test_the_first_screen_has_at_most_fifty_controls_and_conv_among_them(open_window):
    user = open_window("spiral", SMALL)
    assert len(visible(user.window, (QAbstractButton, QComboBox, QSlider))) <= 50
    assert {"Conv", "Attention", "MNIST", "Names"} <= set(offered(user))


@pytest.mark.parametrize(
    ("data", "own", "absent"),
    [
        ("xor", {"Poly", "Batch norm", "Layer norm", "Skip", "ELU", "Sort"}, {"Max pool"}),
        ("cat-sketches", {"Max pool", "Avg pool", "Residual", "Dropout"}, {"Poly", "Position"}),
        ("sort", {"Position", "Context", "Recurrent", "Transformer"}, {"Poly", "Batch norm"}),
    ],
)
def test_more_brings_out_the_tiles_that_suit_the_data_and_they_fit(open_window, data, own, absent):
    user = open_window(size=SMALL)
    user.drop(Piece("data", data), user.column(0))
    palette, seen = user.window.pieces, set()
    for group in palette.groups:
        group.more.click()
        user.qtbot.wait(1)
        seen |= set(offered(user))
        assert palette.minimumSizeHint().height() <= palette.height()
        assert palette.minimumSizeHint().width() <= palette.width()
    assert own <= seen
    assert not absent & seen


def test_a_tile_that_a_task_names_is_not_behind_more(user):
    assert "Dropout" not in offered(user)
    text = 'title = "A"\n[[task]]\nrequire = { did = "train" }\ndo = "Drag the **Dropout** tile."'
    user.window.desk.tutor.begin(from_text(text, Path("a.toml"), Path(), "a"), "ann")
    user.settle()
    assert "Dropout" in offered(user)


@pytest.mark.parametrize(("kind", "lack"), [("conv", "pictures"), ("attention", "text")])
def test_a_layer_that_does_not_fit_the_data_offers_data_that_it_fits(user, kind, lack):
    tile = user.window.pieces.tiles[Piece("layer", kind)]
    tile.click()
    assert user.notice.endswith(f"this data has no {lack}.")
    user.notices.message.choices[0].click()
    user.wait_for_loading()
    tile.click()
    user.wait_for_loading()
    assert kind in [layer.name for layer in user.project.architecture.layers]


def test_a_blank_project_goes_to_train_when_it_gets_data_and_play_stays_put(open_window):
    user = open_window(size=SMALL)
    user.qtbot.wait(1)
    before = place(user.window.toolbar.play)
    user.press("Ctrl+N")
    user.settle()
    user.qtbot.wait(1)
    assert (user.workspace.mode, place(user.window.toolbar.play)) == (Mode.STEPS, before)
    user.drop(Piece("data", "circle"), user.column(0))
    assert user.workspace.mode is Mode.TRAIN


def test_space_opens_on_the_last_hidden_layer_of_a_digit_classifier():
    project = nnviz.load("mnist")
    assert stages_of(project)[telling_stage(project)].name == "layer 1"


def test_a_long_notice_covers_no_menu_no_control_and_no_panel(open_window):
    user = open_window(size=SMALL)
    window, menus = user.window, user.window.menuBar()
    others = visible(window, (QAbstractButton, QComboBox, QLabel, type(user.canvas)))
    before = list(map(place, others))
    user.workspace.refuse("That can't be done, for a reason that takes some words to give. " * 4)
    user.qtbot.wait(1)
    notice = place(user.notices.message)
    assert list(map(place, others)) == before
    assert window.rect().contains(notice)
    assert not any(map(notice.intersects, [*before, *map(menus.actionGeometry, menus.actions())]))


def test_notices_take_turns_and_no_warning_is_lost(user):
    notices = user.notices
    user.workspace.warn("First.")
    user.workspace.warn("Second.")
    user.workspace.note("News.")
    for bar, text in (
        (notices.message, "News."),
        (notices.warning, "First. (1 more)"),
        (notices.warning, "Second."),
    ):
        assert [each.text for each in notices.bars if each.isVisible()] == [text]
        bar.dismiss.click()
    assert user.notice is None


def test_an_example_opens_on_the_tab_that_shows_it_learn(user):
    user.workspace.set_mode(Mode.WHY)
    user.window.files.open_example("xor")
    user.settle()
    assert user.workspace.mode is Mode.TRAIN


def test_a_long_notice_covers_no_control_and_gives_its_room_back(open_window):
    user = open_window("spiral", SMALL)
    controls = visible(user.window.toolbar, (QAbstractButton, QComboBox, QLabel))
    before = [place(each) for each in controls]
    user.workspace.note("A long message. " * 35)
    user.qtbot.wait(1)
    assert not any(place(each).intersects(place(user.notices.message)) for each in controls)
    user.workspace.note("")
    user.qtbot.wait(1)
    assert [place(each) for each in controls] == before
