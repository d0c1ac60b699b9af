import numpy as np
import pytest
from numpy.testing import assert_allclose
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QApplication

import nnviz
from nnviz.data.dataset import Dataset
from nnviz.data.inputs import InputColumn, Numbers, Pictures
from nnviz.data.split import Split
from nnviz.data.targets import Classes
from nnviz.explain.parts import Channel, Neuron
from nnviz.gui.state.workspace import Mode
from tests.bars import bars
from tests.gui.few_digits import with_few_digits
from tests.gui.user import LEFT, PLAIN, SEVEN

WHY, FOOL, LIKES = "Why", "Fool it", "What a neuron likes"


@pytest.fixture
def on_why(open_window):
    def open_(project):
        user = open_window(project, size=(1280, 720))
        user.workspace.set_mode(Mode.WHY)
        user.settle()
        return user, *(user.window.panels[name] for name in (WHY, FOOL, LIKES))

    return open_


def options(choice):
    return [choice.itemText(i) for i in range(choice.count())]


def captions(panel):
    return [each.caption for each in (*panel.figure.tiles, *panel.figure.columns)]


def colored_corners(classes=2):
    """The class is the color of the top left corner; the rest is gray."""
    y = np.arange(4 * classes) % classes
    x = np.full((len(y), 8, 12, 3), 128, np.uint8)
    x[:, :2, :2] = 255 * np.eye(3, dtype=np.uint8)[y % 3, None, None]
    points, names = Split(x.reshape(len(y), -1), y), tuple(f"kind {i}" for i in range(classes))
    return Dataset("corners", Pictures(8, 12, 3), Classes(names), points, points.first(4))


def test_a_lines_bars_are_its_weights_times_the_distance_from_the_mean(on_why):
    project = nnviz.train(nnviz.load("houses"), 5)
    user, why, _, _ = on_why(project)
    x, mean = user.workspace.probe.x, project.data.train.x.mean(axis=0, keepdims=True)
    expected = [
        (project.predict(x) - project.predict(np.where(own, mean, x))).item()
        for own in np.eye(x.size)
    ]
    shown = [float(text.replace("−", "-").replace(",", "")) for text in why.figure.columns[2].texts]
    assert_allclose(shown, sorted(expected, key=abs, reverse=True), rtol=0.06)
    assert "Grad-CAM" not in options(why.choice)
    assert why.scale.labels == ("lowers price", "raises price")


def test_a_column_of_categories_has_one_bar_and_is_not_fooled(on_why):
    columns = InputColumn("age"), InputColumn("deck", ("upper", "lower"))
    x = np.column_stack([np.arange(40.0), np.eye(2)[np.arange(40) % 2]])
    points = Split(x, np.arange(40) % 2)
    data = Dataset(
        "ship", Numbers.of_table(columns), Classes(("no", "yes")), points, points.first(4)
    )
    user, why, fool, _ = on_why(nnviz.train(nnviz.Project.create(data, [], learning_rate=0.1), 200))
    why.next.click()
    fool.slider.setValue(100)
    user.settle()
    assert [each.texts for each in why.figure.columns[:2]] == [["deck", "age"], ["lower", "1"]]
    assert why.figure.columns[2].bars[0] == 1
    assert [each.texts[1] for each in fool.figure.columns] == ["deck", "lower", "", "lower"]


def test_the_map_of_a_color_picture_is_blue_where_the_class_is_and_orange_for_the_other(on_why):
    project = nnviz.train(nnviz.Project.create(colored_corners(), [], learning_rate=0.01), 200)
    user, why, _, _ = on_why(project)

    def blueness():
        image = why.figure.tiles[1].image
        assert (image.height(), image.width()) == (8, 12)
        return image.pixelColor(0, 0).blue() - image.pixelColor(0, 0).red()

    assert blueness() > 100
    user.choose(why.about, "About kind 1")
    user.settle()
    assert blueness() < -100


def test_each_method_has_its_own_map_and_sentence_and_random_weights_change_it(on_why):
    user, why, _, _ = on_why(nnviz.train(bars("conv:3:3:tanh,maxpool:2"), 3))
    why.random.click()
    sentences, maps = set(), set()
    for method in ("Occlusion", "Gradient", "Integrated gradients", "Grad-CAM"):
        user.choose(why.choice, method)
        user.settle()
        assert captions(why)[1:] == [method, "Random weights"]
        sentences.add(why.sentence.text())
        maps |= {bytes(tile.image.constBits()) for tile in why.figure.tiles[1:]}
    assert (len(sentences), len(maps)) == (4, 8)


def test_any_of_a_thousand_classes_can_be_asked_about(on_why):
    user, why, _, _ = on_why(nnviz.Project.create(colored_corners(1000), []))
    user.choose(why.about, "About kind 999")
    user.settle()
    assert why.scale.labels[1] == "for kind 999"
    user.workspace.select(Neuron(1, 3))
    user.settle()
    assert why.scale.labels[1] == "for kind 2"


def test_a_digit_that_was_just_drawn_is_fooled(on_why):
    user, why, fool, _ = on_why(with_few_digits(nnviz.load("digits")))
    pad = user.window.panels["Draw a digit"]
    pad.clear.click()
    assert why.figure.message == fool.figure.message == "Draw a digit first."
    user.stroke([(0.7 * x, 0.7 * y) for x, y in SEVEN], pad.pad)
    fool.slider.setValue(70)
    user.settle()
    drawn, (before, _, after) = user.workspace.probe.x, fool.figure.tiles
    answer = user.project.predict(after.probe.x).argmax()
    assert (before.caption[0], after.caption[0]) == ("7", str(answer))
    assert answer != 7
    assert fool.sentence.text().startswith("Fooled!")
    assert np.abs(after.probe.x - drawn).max() == pytest.approx(
        float(fool.amount.text()[:-1]) / 100
    )
    user.click(fool.figure.boxes()[2].center(), fool.figure)
    assert (user.workspace.probe, fool.slider.value()) == (after.probe, 0)


def test_a_clicked_neuron_shows_the_training_point_that_excites_it_most(on_why):
    user, _, _, likes = on_why("penguins")
    user.click(user.neuron(1, 2))
    user.settle()
    project = user.project
    a = project.network.signals(project.preprocessing.inputs(project.data.train.x)).a[0][:, 1]
    assert likes.title.text() == "What neuron 2 of layer 1 likes"
    user.click(likes.figure.boxes()[2].center(), likes.figure)
    assert (user.workspace.probe.origin, user.workspace.probe.index) == ("train", a.argmax())


def test_a_filter_shows_a_made_picture_and_its_favorites(on_why):
    user, _, _, likes = on_why(bars("conv:2:3:tanh,maxpool:2"))
    user.workspace.select(Channel(1, 2))
    user.settle()
    x = user.project.data.train.rows(slice(None))
    strongest = user.project.network.signals(x).a[0][:, 1::2].max(axis=1)
    made, *found = likes.figure.tiles
    assert made.caption == "made"
    shown = strongest[[tile.probe.index for tile in found]]
    assert_allclose(shown, np.sort(strongest)[::-1][:7], rtol=1e-5)


def test_the_arrows_stay_away_from_hidden_test_points(on_why):
    user, why, _, _ = on_why(nnviz.Project.create(nnviz.load("xor").data, hide_test=True))
    why.back.click()
    probe = user.workspace.probe
    assert probe.origin != "test"
    assert probe.index == len(user.project.data.splits[probe.origin]) - 1


def test_the_bars_follow_training_and_end_on_the_last_weights(on_why):
    user, why, _, _ = on_why("penguins")
    first = why.figure.columns[2]
    user.press("Space")
    user.wait_until(lambda: why.figure.columns[2] != first)
    user.press("Space")
    user.settle()
    last = why.figure.columns[2]
    why.next.click()
    why.back.click()
    user.settle()
    assert why.figure.columns[2] == last


def test_an_autoencoder_is_asked_about_its_brightest_pixel(on_why):
    user, why, fool, _ = on_why(with_few_digits(nnviz.load("autoencoder")))
    pixel = user.project.predict(user.workspace.probe.x).argmax() + 1
    assert why.scale.labels[1] == f"raises pixel {pixel}"
    assert captions(fool)[0].startswith(f"pixel {pixel}: ")


def test_the_wheel_brings_the_columns_of_a_wide_table_that_do_not_fit(on_why):
    x = np.random.default_rng(0).normal(size=(40, 60))
    _, why, _, _ = on_why(nnviz.Project.create(nnviz.load_data((x, x[:, 0] > 0)), []))
    first, at = why.figure.grab().toImage(), QPointF(9, 9)
    for notches, is_at_top in ((-50, False), (50, True)):
        turn = QPoint(0, 120 * notches)
        event = QWheelEvent(
            at, at, QPoint(), turn, LEFT, PLAIN, Qt.ScrollPhase.NoScrollPhase, False
        )
        QApplication.sendEvent(why.figure, event)
        assert (why.figure.grab().toImage() == first) == is_at_top
