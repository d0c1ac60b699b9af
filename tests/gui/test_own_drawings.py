import json

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

TENT, BOX = (
    [(90, 170), (140, 30), (190, 170)],
    [(80, 40), (200, 40), (200, 160), (80, 160), (80, 40)],
)


@pytest.fixture
def user(open_window):
    return open_window("digits-conv")


@pytest.fixture
def pad(user):
    return user.window.panels["Draw a digit"]


def test_one_click_corrects_a_digit_and_one_undo_takes_that_back(user, pad):
    user.stroke(TENT, pad.pad)
    start, answer = user.project, pad.answer.text()
    assert answer != "4"
    pad.strip.chips[4].click()
    user.wait_for_loading()
    assert pad.answer.text() == "4"
    user.workspace.undo()
    assert (user.project, pad.answer.text()) == (start, answer)


def test_a_drawing_is_kept_when_learning_is_cancelled(user, pad):
    user.stroke(TENT, pad.pad)
    pad.strip.chips[4].click()
    user.workspace.loads.dismiss()
    pad.strip.more.click()
    panel = user.window.panels["Your drawings"]
    assert panel.piles["4"].count() == 1
    assert panel.learn.isVisible()
    panel.learn.click()
    user.wait_for_loading()
    assert pad.answer.text() == "4"


def test_classes_are_named_drawn_and_removed_while_the_next_drawing_stays(user, pad):
    pad.strip.invitation.click()
    panel = user.window.panels["Your drawings"]
    for name, points in (("A", TENT), ("box", BOX)):
        QTest.keyClicks(panel.new, name)
        QTest.keyClick(panel.new, Qt.Key.Key_Return)
        user.stroke(points, pad.pad)
        panel.adders[name].click()
    user.stroke([(100, 170), (135, 40), (200, 165)], pad.pad)
    user.wait_for_loading()
    assert (user.project.data.classes, pad.answer.text()) == (("A", "box"), "A")
    assert pad.pad.strokes
    panel.piles["box"].setCurrentRow(0)
    panel.remove.click()
    user.wait_for_loading()
    assert [each.label for each in user.project.taught.drawings] == ["A"]


def test_drawings_from_a_file_count_as_learned_only_after_training(user, tmp_path):
    lines = ({"label": "tent", "strokes": [TENT]}, {"label": "box", "strokes": [BOX]})
    (path := tmp_path / "mine.jsonl").write_text("\n".join(map(json.dumps, lines)))
    user.drop_file(path)
    user.settle()
    remark = user.window.panels["Your drawings"].remark
    assert remark.text() == "Press Play to train on 2 drawings."
    user.workspace.player.step()
    user.wait_until(lambda: remark.text().startswith("It has learned from 2 drawings."))
