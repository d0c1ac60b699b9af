import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent, QImage, QPainter, QPen
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

import nnviz
from nnviz.data.dataset import Dataset
from nnviz.data.handwriting.strokes import picture_of
from nnviz.data.inputs import Pictures
from nnviz.data.split import Split
from nnviz.data.targets import Classes
from nnviz.gui.dialogs.more_settings import MoreSettings
from tests.gui.few_digits import with_few_digits
from tests.gui.user import LEFT, PLAIN, SEVEN
from tests.pages import photographed
from tests.test_pages import DIGITS, drawn

ONE = [(160, 60), (160, 260)]


@pytest.fixture
def user(open_window):
    return open_window("digits")


@pytest.fixture
def panel(user):
    return user.window.panels["Draw a digit"]


def photo():
    image = QImage(300, 340, QImage.Format.Format_RGB32)
    image.fill("beige")
    with QPainter(image) as painter:
        painter.setPen(QPen(Qt.GlobalColor.darkBlue, 7))
        painter.drawPolyline([QPointF(*point) for point in SEVEN])
    return image


def drop_file(user, path):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(path)])
    user.window.dropEvent(
        QDropEvent(QPointF(600, 400), Qt.DropAction.CopyAction, data, LEFT, PLAIN)
    )
    user.wait_for_loading()


def test_the_pad_gives_the_picture_that_the_command_line_would(user, panel):
    user.stroke(SEVEN, panel.pad)
    assert_allclose(user.workspace.probe.x[0], picture_of([SEVEN]).ravel(), atol=0.1)


def test_a_stroke_and_a_clearing_can_be_undone(user, panel):
    user.stroke(ONE, panel.pad)
    first = user.workspace.probe.x
    user.stroke([(60, 60), (160, 60)], panel.pad)
    assert panel.answer.text() == "7"
    panel.clear.click()
    assert (user.workspace.probe, panel.answer.text()) == (None, "")
    panel.undo.click()
    panel.undo.click()
    assert_array_equal(user.workspace.probe.x, first)


def test_a_letter_is_called_unlike_any_digit_once_the_pen_is_lifted(user, panel):
    user.stroke([(80, 240), (150, 50), (220, 240)], panel.pad)
    user.stroke([(108, 170), (195, 170)], panel.pad)
    assert (panel.answer.text(), panel.certainty.text()) == ("?", "unlike\nany digit")
    assert panel.answer.toolTip().endswith(f"picks {user.workspace.reading.output.argmax()}.")
    panel.clear.click()
    user.stroke([(60, 240), (80, 60), (150, 190), (220, 60), (240, 240)], panel.pad, release=False)
    assert panel.answer.text().isdigit()
    QTest.mouseRelease(panel.pad, LEFT)
    assert panel.answer.text() == "?"
    panel.next.click()
    assert (panel.answer.text(), panel.answer.toolTip()) == ("2", "")


def test_a_digit_that_is_not_centered_is_still_like_a_digit(user, panel):
    panel.centering.click()
    user.stroke([(x / 4 + 5, y / 4 + 5) for x, y in SEVEN], panel.pad)
    assert panel.answer.text().isdigit()


def test_the_eraser_takes_away_what_it_touches(user, panel):
    user.stroke([(60, 60), *ONE], panel.pad)
    panel.erase.click()
    user.stroke([(50, 60), (152, 60)], panel.pad)
    assert panel.answer.text() == "1"
    user.stroke([(160, 40), (160, 280)], panel.pad)
    assert user.workspace.probe is None


def test_a_small_digit_in_a_corner_needs_centering(user, panel):
    user.stroke([(x / 4 + 5, y / 4 + 5) for x, y in SEVEN], panel.pad)
    assert panel.answer.text() == "7"
    panel.centering.click()
    picture = user.workspace.probe.x.reshape(28, 28)
    assert picture[:10, :10].sum() == pytest.approx(picture.sum())
    assert user.workspace.reading.output[7] < 0.9


@pytest.mark.parametrize("points", [[(100, 100)], [(100, 100), (9000, -400)]])
def test_a_dot_and_a_stroke_that_leaves_the_pad_get_an_answer(user, panel, points):
    user.stroke(points, panel.pad)
    assert user.workspace.reading.output.sum() == pytest.approx(1, abs=1e-5)


def test_a_picture_can_be_pasted_or_dropped(user, panel, tmp_path):
    panel.clear.click()
    QApplication.clipboard().setImage(photo())
    user.press("Ctrl+V")
    user.wait_for_loading()
    assert panel.answer.text() == "7"
    panel.clear.click()
    photo().save(str(tmp_path / "seven.jpg"))
    drop_file(user, tmp_path / "seven.jpg")
    assert panel.answer.text() == "7"


def test_a_bad_picture_gets_a_message_and_leaves_the_drawing(user, panel, tmp_path):
    user.stroke(ONE, panel.pad)
    (tmp_path / "notes.png").write_text("no picture")
    blank = photo()
    blank.fill("white")
    blank.save(str(tmp_path / "blank.png"))
    for name, cause in (("notes.png", "not a picture"), ("blank.png", "looks blank")):
        drop_file(user, tmp_path / name)
        assert cause in user.notice
    assert panel.answer.text() == "1"


def test_a_picture_is_refused_by_a_network_for_other_data(open_window, tmp_path):
    user = open_window("xor")
    photo().save(str(tmp_path / "seven.png"))
    drop_file(user, tmp_path / "seven.png")
    assert "784 pixels" in user.notice


def test_the_nearest_digits_can_be_followed(user):
    why, data, x = user.window.panels["Why"], user.project.data, user.workspace.probe.x
    user.workspace.player._job.cancel()  # Scoring all digits takes seconds, and isn't looked at.
    user.choose(why.choice, "Nearest pictures")
    user.settle()
    parts = (data.train.rows(slice(i, i + 200)) for i in range(0, len(data.train), 200))
    distances = np.concatenate([np.square(part - x).sum(axis=1) for part in parts])
    user.click(why.figure.boxes()[0].center(), why.figure)
    assert (user.workspace.probe.origin, user.workspace.probe.index) == (
        "train",
        distances.argmin(),
    )


def test_switching_augmentation_on_previews_it(open_window):
    user = open_window(with_few_digits(nnviz.load("mnist")))
    user.window.toolbar.more.click()
    popup = user.window.findChild(MoreSettings)
    popup.augment.click()
    popup.close()
    user.settle()
    assert user.project.settings.augment
    assert len({tile.probe.x.tobytes() for tile in user.window.panels["Why"].figure.tiles}) == 10


def test_gray_pictures_are_augmented_as_drawings_or_as_photos(open_window):
    points = Split(np.eye(64, dtype=np.uint8), np.arange(64) % 2)
    data = Dataset("dots", Pictures(8, 8), Classes(("a", "b")), points, points.first(8))
    user = open_window(nnviz.Project.create(data, []))
    user.window.toolbar.more.click()
    popup = user.window.findChild(MoreSettings)
    boxes, seen = (popup.augment, popup.augment_photos), []
    for box in (*boxes, popup.augment_photos):
        box.click()
        user.settle()
        seen.append((user.project.settings.augment, *(each.isChecked() for each in boxes)))
    popup.close()
    assert seen == [(True, True, False), ("photos", False, True), (False, False, False)]


def test_the_undo_key_takes_back_a_stroke_and_the_pads_edge_takes_no_ink(open_window):
    user = open_window("mnist")
    pad = user.window.panels["Draw a digit"].pad
    pad.setFocus()
    user.stroke([(150, 50), (150, 900), (20, 900)], pad)
    assert len({x for x, _ in pad.strokes[0]}) == 1
    user.stroke(SEVEN, pad)
    user.press("Ctrl+Z")
    assert len(pad.strokes) == 1


def test_each_digit_of_a_photo_gets_a_box_and_a_click_sends_it_through(open_window, tmp_path):
    user = open_window(with_few_digits(nnviz.load("digits")))
    lines = photographed(tmp_path / "page.jpg", DIGITS, 1, (800, 600))
    user.drop_file(tmp_path / "page.jpg")
    user.settle()
    panel, last = user.window.panels["Your page"], len("".join(lines)) - 1
    assert (panel.isVisible(), panel.text.text()) == (True, " / ".join(lines))
    user.click(panel.photo.on_screen(panel.photo.boxes[last]).center(), panel.photo)
    assert (str(user.workspace.reading.output.argmax()), panel.photo.marked) == (
        lines[-1][-1],
        last,
    )


def test_the_pad_reads_two_digits_side_by_side(open_window):
    user = open_window(with_few_digits(nnviz.load("digits")))
    panel = user.window.panels["Draw a digit"]
    for stroke in drawn("47"):
        user.stroke([(x + 40, y + 60) for x, y in stroke], panel.pad)
    assert (panel.answer.text(), panel.certainty.text()) == ("7", "last of\n47")


def test_a_mark_that_is_left_out_of_a_photo_is_told(open_window, tmp_path):
    user, notes = open_window(with_few_digits(nnviz.load("digits"))), []
    image = QImage(300, 200, QImage.Format.Format_RGB32)
    image.fill("white")
    with QPainter(image) as painter:
        for box in ((40, 100, 50, 6), (200, 50, 6, 100)):  # Minus one.
            painter.fillRect(*box, Qt.GlobalColor.black)
    image.save(str(tmp_path / "a.png"))
    user.workspace.noted.connect(notes.append)
    user.drop_file(tmp_path / "a.png")
    user.settle()
    assert notes[-1].startswith("a.png: left out 1 mark")
