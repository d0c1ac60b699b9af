"""A student does what each step asks, and the test checks what the step then claims."""

import re
from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
from numpy.testing import assert_allclose
from PySide6.QtCore import QPointF
from PySide6.QtGui import QTextDocumentFragment
from PySide6.QtWidgets import QAbstractButton, QApplication, QMenu

import nnviz
from nnviz.course.lessons import lessons
from nnviz.document import edits
from nnviz.document.diffusion import dissolved, steps_back, way_back
from nnviz.explain.parts import Weight
from nnviz.explain.probe import Probe
from nnviz.gui.canvas.pieces import Piece
from nnviz.gui.state.preferences import preferences
from nnviz.runtime.run import FULL
from tests.explain.test_explainers import text
from tests.gui.test_space_tab import gray
from tests.gui.user import SEVEN

pytestmark = pytest.mark.long


class Student:
    def __init__(self, user):
        self.user, self.tutor, self.panel = user, user.window.desk.tutor, user.window.lesson
        self.wait = user.settle
        preferences().remove("finished lessons")

    def begin(self, number):
        self.user.press("F1")
        self.panel.entries[number - 1].click()
        self.wait()

    def be_impatient(self):
        """Settling would score all of MNIST after each edit."""
        user = self.user
        self.wait = lambda: (
            user.wait_for_loading(),
            user.wait_until(lambda: user.workspace.player.scores),
        )

    def do(self, *actions):
        """Returns the words that the step ends with."""
        attempt = self.tutor.attempt
        assert attempt.result is None
        assert not self.tutor.obstacle
        self.predict()
        for action in actions:
            action()
        self.user.wait_until(lambda: attempt.result is not None)
        self.user.workspace.player.pause()
        self.wait()
        assert self.panel.result.isVisible()
        assert all("✓" in plain(box.verdict) for box in self.panel.questions)
        return plain(self.panel.result)

    def predict(self):
        for box, question in zip(
            self.panel.questions, self.tutor.attempt.task.question, strict=True
        ):
            if question.choices:
                box.options[question.answer].radio.click()
            else:
                self.user.type(f"{question.answer:g}", box.field)

    def then(self, *actions):
        self.panel.next.click()
        self.wait()
        return self.do(*actions)

    def train(self):
        self.user.workspace.player.set_speed(FULL)
        self.user.press("Space")

    def run_experiment(self):
        self.user.window.panels["Experiment"].go.click()

    def drop(self, kind, layer, name=""):
        return lambda: self.user.drop(Piece(kind, name), self.user.column(layer))

    def click(self, place, *where):
        return lambda: self.user.click(getattr(self.user, place)(*where))

    def insert(self, name, b):
        return lambda: self.user.drop(Piece("layer", name), self.user.gap(b))

    def draw(self):
        self.user.stroke(SEVEN, self.user.window.panels["Draw a digit"].pad)

    def write(self, text):
        field = self.user.window.panels["Write"].field
        return lambda: (field.selectAll(), self.user.qtbot.keyClicks(field, text))

    def click_play(self):
        self.user.workspace.player.set_speed(FULL)
        self.user.workspace.player.play()

    def drag_edge(self):
        edge = self.user.edge(1, 1, 1)
        self.user.stroke([edge, edge - QPointF(0, 40), edge - QPointF(0, 90)])

    def unfreeze(self):
        canvas = self.user.canvas
        knob = canvas.to_widget(*canvas.lock.knob.center().toTuple())
        self.user.stroke([knob, self.user.column(0)])

    def press_button(self, text):
        def shown():
            buttons = self.user.window.findChildren(QAbstractButton)
            return [each for each in buttons if each.isVisible() and each.text() == text]

        def press():
            self.user.wait_until(shown)
            shown()[0].click()

        return press

    def rate(self, text):
        return lambda: self.user.type(text, self.user.window.toolbar.rate.lineEdit())

    @property
    def table(self):
        return numbers(plain(self.panel.table))

    @property
    def scores(self):
        return nnviz.evaluate(self.user.project)


def plain(label):
    return QTextDocumentFragment.fromHtml(label.text()).toPlainText()


def numbers(text):
    text = text.replace("−", "-").replace("$", "")
    return [float(n.replace(",", "")) for n in re.findall(r"-?\d[\d,]*\.?\d*(?:e-?\d+)?", text)]


def linear_regression(s, user):
    s.do(s.click("neuron", 1, 1))
    s.then(s.train)
    x, y = user.project.data.train.x, user.project.data.train.y[:, 0]
    x = np.column_stack([np.ones(len(x)), x])
    best = np.linalg.solve(x.T @ x, x.T @ y)
    assert_allclose(s.table, best.repeat(2), rtol=2e-3)
    assert best[2] < 0
    s.then(s.drag_edge)
    assert s.table[0] > s.table[1] == pytest.approx(np.std(x @ best - y), abs=1)


def logistic_regression(s, user):
    s.do(s.drop("activation", 1, "sigmoid"))
    assert s.table[1] == pytest.approx(1 / (1 + np.exp(-s.table[0])), abs=0.005)
    assert s.scores.train.accuracy < 0.1
    s.then(s.train)
    assert s.scores.test.accuracy > 0.95
    s.then(s.train)
    assert s.scores.test.accuracy < 0.76
    s.then(s.train)
    assert user.widths == (2, 4, 1)


def features(s, user):
    assert "10 features" in s.do(s.drop("features", 0))
    assert s.table[-1] == 787 * 786 * 785 / 6 == pytest.approx(81e6, rel=0.01)
    s.then(s.train)
    x1, x2, x11, x12, x22 = np.abs(user.project.network.weights[0][1:, 0])
    assert min(x11, x22) > 5 * max(x1, x2, x12)
    assert "21 parameters" in s.then(*[s.drop("features", 0)] * 3)
    assert "13 parameters" in s.then(s.train)


def anatomy(s, user):
    said = s.do(s.click("edge", 2, 1, 2))
    assert user.project.network.weights[1][1, 1] in numbers(said)
    assert user.project.architecture.parameters == 17
    s.then(s.click("neuron", 1, 0))
    z = np.dot([1, 1, 0.5, -1], user.project.network.weights[0][:, 1])
    said = numbers(s.then(s.click("neuron", 1, 2)))
    assert said == pytest.approx([z, 1 / (1 + np.exp(-z))], abs=1e-4)
    s.then(s.drop("activation", 1, "relu"))
    assert s.table[-2:] == pytest.approx([z, max(z, 0)])
    assert "makes 23" in s.then(s.drop("neuron", 1))


def matrices(s, user):
    assert "Neuron 2 is column 2" in s.do(s.click("neuron", 1, 2))
    assert "17 entries" in s.then(lambda: user.press("Ctrl+T"))
    assert s.table[:5] == [1, 4, 2, 2, 3]
    points, ratio, difference = numbers(s.then(s.panel.run.click))
    loop, product = s.table
    assert points == 2000
    assert ratio == pytest.approx(loop / product, rel=0.1)
    assert difference < 1e-5


def activations(s, user):
    s.do(s.train)
    assert 0.35 < s.scores.test.accuracy < 0.65
    x, (bias, *w) = user.project.data.test.x, s.table
    before = user.project.predict(x)
    assert_allclose(before[:, 0], 1 / (1 + np.exp(-x @ w - bias)), atol=1e-3)
    s.then(*[s.click("head", 1, 0.5, 0.1), lambda: user.press("Esc", "Del")] * 2)
    assert_allclose(user.project.predict(x), before, atol=1e-5)
    s.then(s.train)
    assert s.scores.test.accuracy < 0.7
    faint, last = s.table
    assert faint < last
    s.then(s.train)
    assert s.table[0] > 5 * faint


def gradient_descent(s, user):
    def click_a_point():
        view = user.window.panels["Output"].view
        user.click(view.to_widget(*view.positions["train"][7]), view)

    s.do(click_a_point)
    f, y, loss = s.table[-3:]
    assert loss == pytest.approx((f - y) ** 2, abs=0.02)
    first, crept = numbers(s.then(s.train))
    assert 0.6 * first < crept < first
    s.then(s.rate("0.1"), s.train)
    assert s.scores.train.loss == pytest.approx(0.389, abs=0.01)  # That of least squares.
    s.then(s.rate("1"), s.train)
    assert s.scores.train.loss > 1000
    train, test, lowest, _lesson = numbers(s.then(s.train))
    assert len(user.project.data.train) == 15
    assert test > 1.15 * lowest > 5 * train


def not_convex(s, user):
    s.do(s.train)
    s.then(s.train)
    least, most = numbers(s.then(s.run_experiment))
    assert least < 0.02 < 0.2 < most
    s.then(s.panel.run.click)
    start, peak, end = s.table
    assert start == end < peak / 10


def depth(s, user):
    assert "137 parameters" in s.do(s.train)
    shallow = s.scores.validation.accuracy
    assert "137 parameters" in s.then(s.train)
    assert s.scores.validation.accuracy > shallow + 0.25
    s.then(s.run_experiment)
    rows = user.window.panels["Runs"].rows
    relu_shallow, tanh_shallow, relu_deep, tanh_deep = (numbers(row.text(5))[0] for row in rows)
    assert relu_deep > relu_shallow + 25
    assert tanh_shallow >= tanh_deep - 1


def cats(s, user):
    def click_a_mistake():
        view = user.window.panels["Output"].view
        user.click(view.cell(0, 1).center(), view)

    s.do(s.click("neuron", 1, 1))
    s.then(s.train)
    assert s.scores.test.accuracy > 0.85
    pixels, probability = numbers(s.then(click_a_mistake))
    assert pixels == user.widths[0]
    assert 0.5 < probability <= 1


def softmax(s, user):
    s.do(s.train)
    z, _, f = np.reshape(s.table[:9], (3, 3)).T
    assert_allclose(f, np.exp(z) / np.exp(z).sum(), atol=0.01)
    assert s.table[-1] == 1
    s.then(s.drag_edge)
    assert [np.count_nonzero(s.table[i::2]) for i in (0, 1)] == [1, 3]
    assert abs(numbers(s.then(s.drag_edge))[0] - 1) > 0.05
    assert [np.count_nonzero(s.table[i::2]) for i in (0, 1)] == [1, 1]


def mnist(s, user):
    assert "159,010" in s.do(s.click("head", 1), lambda: user.type("200"))
    assert s.table[:4] == [1, 785, 200, 785 * 200]
    s.then(s.train)
    assert s.scores.test.accuracy > 0.95
    s.then(s.draw)
    assert "reads a 7" in plain(s.panel.result)


def kernels(s, user):
    close_up = user.window.panels["Filter"]
    figure = close_up.figure

    def maps(b=1):
        return user.workspace.reading.a[b].reshape(user.project.architecture.output_shapes[b])

    def click_a_pixel():
        left, top, side, _ = user.canvas.diagram.columns[1].box(1)
        user.click(user.canvas.to_widget(left + 12.5 / 26 * side, top + 6.5 / 26 * side))

    def choose_edges():
        close_up.ready.click()
        menu = next(each for each in close_up.findChildren(QMenu) if each.isVisible())
        menu.hide()
        next(each for each in menu.actions() if each.text() == "Vertical edges").trigger()
        user.window.activateWindow()  # Offscreen, a menu doesn't hand the focus back.

    def type_the_middle():
        user.double_click(figure.box_of(Weight(1, 5, 1)).center(), figure)
        user.type("4")

    s.do(s.draw)
    x, W = maps(0)[..., 0], user.project.network.weights[0]
    patches = np.lib.stride_tricks.sliding_window_view(x, (3, 3))
    assert maps().shape == (26, 26, 4)
    row, column, z, pixels = numbers(s.then(click_a_pixel))
    assert (row, column, pixels) == (7, 13, x.size)
    assert 0 != z == pytest.approx(patches[6, 12].ravel() @ W[1:, 0] + W[0, 0], rel=0.01)
    assert "676 pixels" in s.then(close_up.play.click)
    user.wait_until(lambda: figure.view.spot > (0, 1))
    assert_allclose(figure.view.kernel.ravel(), W[1:, 0])
    assert_allclose(maps(), np.tanh(patches.reshape(26, 26, 9) @ W[1:] + W[0]), atol=1e-5)
    s.then(choose_edges)
    edges, stem = maps()[..., 0], np.flatnonzero(x[17] > 0.5) - 1
    assert edges[16, stem[0]] > 0.5 > -0.5 > edges[16, stem[-1]]
    alike = (patches[..., 0] == patches[..., 2]).all(axis=2)
    assert patches[alike].any()
    assert_allclose(edges[alike], 0, atol=1e-6)
    z = user.workspace.reading.z[0].reshape(26, 26, 4)[..., 0]
    assert numbers(s.then(type_the_middle)) == [np.count_nonzero(x[1:-1, 1:-1])]
    assert_allclose(maps()[..., 0], np.tanh(z + 4 * x[1:-1, 1:-1]), atol=1e-5)
    assert "13 × 13" in s.then(s.insert("maxpool", 2))
    assert_allclose(maps(2), maps(1).reshape(13, 2, 13, 2, 4).max(axis=(1, 3)))
    assert user.project.network.weights[1].size == 0
    assert numbers(s.then(s.train))[0] > 95
    start = edits.reset(user.project).network.weights[0]
    assert np.abs(user.project.network.weights[0] - start)[1:].max(axis=0).min() > 0.1


def shifted_digits(s, user):
    parameters, centered = numbers(s.do(s.train))
    assert parameters == 1601 * 64 + 65 * 10
    assert centered > 88
    (shifted,) = numbers(s.then(s.train))
    assert shifted < centered - 15
    assert s.table[0] > 95
    dense = user.project
    accuracy, few, many = numbers(s.then(s.train))
    assert accuracy > shifted + 12
    assert few == 170 * 32 + 33 * 10
    assert many < parameters
    assert (user.project.settings, user.project.epoch) == (dense.settings, 6)
    assert np.array_equal(user.project.data.train.stored, dense.data.train.stored)
    s.then(s.panel.run.click)
    assert s.table[:2] == pytest.approx([shifted, accuracy], abs=0.51)
    assert abs(s.table[2] - shifted) < 5
    assert s.table[3] < s.table[2]


def dropout(s, user):
    lowest, last = numbers(s.do(s.train))
    _, wrong, test = s.table
    assert wrong > 90
    # Flat out, the window measures as often as it finds time to, and may miss the very lowest.
    _, losses = nnviz.train(edits.reset(user.project), 60).history.curve("test")
    assert last == pytest.approx(losses[-1], abs=0.001)
    assert last > max(1.2 * losses.min(), lowest)
    loss, start = s.scores.train.loss, edits.reset(user.project)
    assert f"{785 * 64 + 65 * 10:,} parameters" in s.then(s.insert("dropout", 2))
    x = user.project.data.test.x
    assert_allclose(user.project.predict(x), start.predict(x), atol=1e-6)
    s.then(s.train)
    assert user.project.epoch == 60
    assert np.array_equal(edits.reset(user.project).network.theta, start.network.theta)
    assert s.table[0] > 90
    assert s.table[1] < wrong - 15
    assert s.table[2] > test + 5
    assert s.scores.train.loss > loss
    s.then(s.panel.run.click)
    _, without, with_dropout = np.reshape(s.table, (3, 3)).T
    assert (without + 5 < with_dropout).all()
    assert (with_dropout < 85).all()


def validation(s, user):
    def be_patient():
        user.window.toolbar.more.click()
        popup = QApplication.activePopupWidget()
        user.type("20", popup.settings["patience"])
        popup.close()
        user.workspace.player.play()

    lowest, _, last = numbers(s.do(s.train))
    assert last > 1.5 * lowest
    assert "test" not in user.window.panels["Loss"].remark.text()
    stopped, best, loss = numbers(s.then(be_patient))
    assert (stopped - best, loss) == (20, round(s.scores.validation.loss, 3))
    assert numbers(s.then(s.run_experiment))[0] == 0.01  # Neither the least nor the most.
    test, _ = numbers(s.then(user.window.panels["Runs"].test.click))
    runs = user.project.experiments[0].groups[2].runs
    assert test == round(
        100 * np.mean([nnviz.evaluate(run.project).test.accuracy for run in runs]), 1
    )


def untangling(s, user):
    assert numbers(s.do(s.train))[0] < 90
    assert numbers(s.then(s.train))[0] > 95
    assert numbers(s.then(s.train))[0] > 95
    s.then(user.window.panels["Space"].play.click)
    assert numbers(s.then(s.train))[0] > 90
    s.then(s.draw)


def autoencoder(s, user):
    linear = numbers(s.do(s.train))[0]
    space = user.window.panels["Space"]
    zeros, ones = (space.plot.places[space.space.labels == digit] for digit in (0, 1))
    assert np.linalg.norm(zeros.mean(0) - ones.mean(0)) > 2 * np.linalg.norm(zeros.std(0))
    s.then(s.panel.run.click)
    pca, again = s.table
    assert pca <= linear == again < 1.03 * pca
    assert numbers(s.then(s.train))[0] < 0.96 * pca
    s.then(lambda: user.click(space.plot.to_widget(0.5, 0.5), space.plot))


def rare_class(s, user):
    def count(threshold=0.5):
        """The sick who are found, and the healthy who are called sick."""
        points = user.project.data.validation
        is_called = user.project.predict(points.x)[:, 0] > threshold
        assert np.bincount(points.y).tolist() == [1900, 100]
        return is_called[points.y == 1].sum(), is_called[points.y == 0].sum()

    assert numbers(s.do(s.train)) == [pytest.approx(95, abs=0.3), 95]
    found, sick, recall = numbers(s.then(s.press_button("Results")))
    assert found == recall == count()[0] < 5 < sick == 100
    before = user.project
    s.then(s.press_button("Balance the classes"))
    assert np.bincount(before.data.train.y).tolist() == [19 * 400, 400]
    assert np.array_equal(user.project.network.theta, before.network.theta)
    accuracy, found, _, precision = numbers(s.then(s.train))
    assert accuracy < 80
    assert found == count()[0] > 55
    assert precision == pytest.approx(100 * found / sum(count()), abs=0.05)
    slider = user.window.panels["Threshold"].slider
    (alarms,) = numbers(s.then(lambda: slider.setValue(20)))
    assert s.table == [0.5, *count(), 0.2, *count(0.2)]
    assert count(0.2)[0] >= 90
    assert alarms == count(0.2)[1] > count()[1]


def shortcut(s, user):
    def strongest_place():
        effect = np.abs(nnviz.why(user.project, user.workspace.probe.x[0], "occlusion"))
        return np.unravel_index(effect.argmax(), (28, 28))

    def click_a_mistake():
        mistakes = user.window.panels["Mistakes"].list
        user.click(QPointF(30, 20), mistakes.viewport())

    assert numbers(s.do(s.train))[0] < 52
    assert s.table[0] > 99
    assert numbers(s.then(click_a_mistake))[0] > 95
    s.then(s.press_button("Why"))
    four, test = user.workspace.probe, user.project.data.test
    assert four.y == [0]
    assert re.search(r"with mark\s+nine.*without\s+four", plain(s.panel.table), re.DOTALL)
    assert max(strongest_place()) < 6
    corners = test.x.reshape(-1, 28, 28)[:, 3, 3]
    assert [corners[test.y == digit].mean() for digit in (0, 1)] == [0.5, 0.5]
    s.panel.next.click()
    s.wait()
    assert s.table == [0, 500, 500, 500]
    assert numbers(s.do(s.panel.run.click, s.train))[0] > 92
    assert s.table == [0, 500, 0, 500]
    assert np.array_equal(user.project.data.test.stored, test.stored)
    s.then(s.press_button("Why"))
    assert np.array_equal(user.workspace.probe.x, four.x)
    assert plain(s.panel.table).count("four") == 2
    assert abs(s.table[0] - s.table[1]) < 3
    row, column = strongest_place()
    left, right = np.split(four.x.reshape(28, 28)[row, 6:], [column - 6])
    assert row < 10
    assert left.any()
    assert right[0] == 0 < right.max()


def skips(s, user):
    (four,) = numbers(s.do(s.train))
    assert (user.project.architecture.depth, four > 90) == (4, True)
    settings = user.project.settings
    s.then(s.train)
    plain_one = user.project.architecture
    assert (plain_one.depth, user.project.settings) == (20, settings)
    assert max(s.table) < 65
    (best,) = numbers(s.then(s.run_experiment))
    *smaller, own = (numbers(row.text(4))[0] for row in user.window.panels["Runs"].rows)
    assert best in smaller
    assert own + 5 < best <= max(smaller) < four - 5
    s.then(lambda: user.stroke([user.neuron(1, 2), user.neuron(2, 2), user.neuron(3, 2)]))
    assert user.project.architecture.skips == ((1, 4),)
    parameters, accuracy = numbers(s.then(s.train))
    assert parameters == plain_one.parameters == 3 * 8 + 18 * 9 * 8 + 9
    assert user.project.architecture.skips == tuple((b, b + 3) for b in range(1, 28, 3))
    assert (user.project.architecture.depth, accuracy > 90) == (29, True)
    s.then(s.panel.run.click)
    _, without, with_skips = np.reshape(s.table, (3, 3)).T
    assert without.max() < 65 < 90 < with_skips.min()


def transfer(s, user):
    def kept():
        pairs = zip(user.project.network.weights, digits.network.weights, strict=True)
        return [np.array_equal(new, old) for new, old in pairs if old.size]

    s.do(s.draw)
    digits, s.wait = user.project, user.settle
    afresh, parameters = numbers(s.then(s.train))
    data = user.project.data
    assert (data.classes, np.bincount(data.train.y).tolist()) == (tuple("ABCDEFGHIJ"), [3] * 10)
    assert user.project.architecture == digits.architecture
    assert (s.table[0], parameters) == (100, digits.architecture.parameters)
    (frozen,) = numbers(s.then(s.train))
    assert np.array_equal(user.project.data.train.stored, data.train.stored)
    assert kept() == [True] * 6 + [False]
    assert 100 - frozen < 0.6 * (100 - afresh)
    tuned, _resnet = numbers(s.then(s.unfreeze, s.train))
    assert not any(kept())
    assert tuned >= frozen


def pairs(s, user):
    def counted(points):
        names = (kind.decode(row).strip() for row in points.stored)
        return Counter(pair for name in names for pair in pairwise(f"•{name}•"))

    s.do(s.write("q"))
    data = user.project.data
    kind = data.input
    train, test = counted(data.train), counted(data.test)
    after = {a: sum(train[a, b] for b in kind.symbols) for a in kind.symbols}
    assert re.search(r"network\s+qu\s", plain(s.panel.table))
    assert s.table[0] == pytest.approx(100 * train["q", "u"] / after["q"], abs=0.51)
    assert s.table[1] < 20 < 50 < s.table[0]
    loss, by_counting = numbers(s.then(s.click_play))
    surprise = sum(-n * np.log((train[a, b] + 1) / (after[a] + 27)) for (a, b), n in test.items())
    assert s.table == pytest.approx([np.log(27), surprise / test.total(), loss], abs=0.006)
    assert loss == pytest.approx(by_counting, abs=0.02)
    s.then(s.write("a"))
    after_a = s.table
    assert after_a[1::2] == pytest.approx(after_a[::2], abs=4)
    s.write("emma")()
    user.settle()
    assert (user.workspace.probe.text, s.table) == ("emma", after_a)
    assert numbers(s.then(s.click_play))[1] == 27 * 2 + 3 * 27
    places = user.project.network.weights[0]
    from_a = np.linalg.norm(places - places[1], axis=1)
    assert kind.alphabet[from_a.argsort()[1]] == "e"
    middle = places[[kind.alphabet.index(each) for each in "aeiou"]].mean(axis=0)
    nearest = np.linalg.norm(places - middle, axis=1).argsort()[:6]
    assert {kind.alphabet[token] for token in nearest} == set("aeiouy")


def memory(s, user):
    def at_the_sign(question):
        return user.project.predict(Probe.typed(user.project.data, question).x).reshape(-1, 12)[7]

    window, by_counting = numbers(s.do(s.train))
    assert window < by_counting - 0.1
    assert numbers(s.then(s.train))[0] < window - 0.03
    assert numbers(s.then(s.train))[0] < 2
    assert_allclose(at_the_sign("503918="), at_the_sign("777718="))
    recurrent, _epochs = numbers(s.then(s.train))
    assert 25 < recurrent == s.table[1] < 75
    assert not np.allclose(at_the_sign("503918="), at_the_sign("703918="))
    assert numbers(s.then(s.train))[0] > 85
    assert user.project.architecture.shapes[2] == (12 * 8 + 1, 64)


def attention(s, user):
    steps, x = user.window.panels["Step through"], np.array([[1, 0], [0, 1], [1, -1]])
    Q, K, V, _ = np.split(x @ user.project.network.weights[1][1:], 4, axis=1)
    powers = np.tril(np.exp(Q @ K.T / np.sqrt(2)))
    P = powers / powers.sum(axis=1, keepdims=True)

    def step():
        user.window.desk.stepper.forward()

    def shows(heading):
        assert heading in user.window.desk.stepper.stage.title
        assert f"“{heading}”" in s.tutor.attempt.task.do
        return numbers(" ".join(map(text, steps.formulas.lines)))

    assert user.workspace.probe.passage(user.project.data).characters == tuple("•ba")
    s.do(step, step)
    shows("queries")
    s.then(step)
    assert (Q[1].tolist(), K[1].tolist()) == ([1, 1], [2, 0])
    assert 1.414 in shows("scores")
    s.then(step)
    assert_allclose(P[[0, 2]], [[1, 0, 0], [0.25, 0.5, 0.25]], atol=0.005)
    assert round(P[2, 1], 4) in shows("mask and softmax")
    assert "0.2413" in s.then(step)
    assert V[:, 0].tolist() == [1, -1, 2]
    assert round(P[2] @ V[:, 0], 4) == 0.2413 in shows("weighted sum")


def heads(s, user):
    panel = user.window.panels["Attention"]
    figure = panel.figure

    def switch(head):
        return lambda: user.click(figure.boxes.switch(head).center(), figure)

    def accuracy():
        user.wait_until(lambda: "→" in panel.remark.text())
        return numbers(panel.remark.text())[-3]

    assert numbers(s.do(s.train))[0] > 97
    s.then(s.write("503918="))
    assert figure.heads.characters == tuple("•503918=")
    assert (figure.heads.weights[:, -1, [2, 3, 5]].sum(axis=1) > 0.5).all()
    data = user.project.data
    f = user.workspace.reading.output.reshape(data.input.length, -1)
    assert data.input.alphabet[f[7].argmax()] == "0"
    s.then(switch(0))
    assert accuracy() < 85
    for head in (1, 2, 3):
        switch(head - 1)()
        switch(head)()
        user.wait_until(lambda head=head: f"Head {head + 1} of" in panel.remark.text())
        assert accuracy() < 85
    s.then(*map(switch, range(3)))
    assert accuracy() < 0.5
    s.press_button("All on")()
    assert not user.window.desk.outlook.heads_off


def new_digits(s, user):
    def apart(pictures, others):
        return np.abs(np.subtract(pictures, others, dtype=float)).mean()

    panels = user.window.panels
    s.do(s.train)
    assert panels["New digits"].isVisible()
    made = [gray(each) for each in panels["New digits"].grid.images[:9]]
    real = user.project.data.train.first(300).stored.reshape(-1, 28, 28)
    assert 2 < np.median([min(apart(m, r) for r in real) for m in made]) < 30
    assert s.scores.test.divergence > 3
    trained = user.project.network.theta
    s.then(s.press_button("Decode all"))
    assert np.array_equal(user.project.network.theta, trained)
    cloud = user.project.network.signals(user.project.data.train.first(300).x).clouds[2]
    gaps = np.sort(np.linalg.norm(cloud.mean[:, None] - cloud.mean, axis=2))[:, 1]
    assert np.median(gaps) < 2 * np.median(cloud.deviation) < 0.5
    user.wait_until(lambda: panels["Space"].plot.sheet)
    sheet = gray(panels["Space"].plot.sheet)
    assert 2 * apart(sheet, np.roll(sheet, 28, 1)) < apart(sheet, np.roll(sheet, 6 * 28, 1))
    s.then(lambda: panels["Blend"].slider.setValue(3))
    assert panels["Blend"].isVisible()
    assert panels["Draw a digit"].isVisible()
    way = [gray(each) for each in panels["Blend"].figure.way]
    assert 4 * max(map(apart, way, way[1:])) < apart(way[0], way[-1])


def diffusion(s, user):
    panel = user.window.panels["Diffusion"]

    def from_data(points):
        return np.linalg.norm(points[:300, None] - user.project.data.train.clean, axis=2).min(1)

    def are_on_the_spiral(points):
        real = from_data(user.project.data.test.clean)
        return np.percentile(from_data(points), 80) < 2 * np.percentile(real, 80)

    def dissolve():
        panel.slider.setValue(panel.slider.maximum())

    s.do(dissolve)
    assert (panel.isVisible(), panel.time.text()) == (True, "t = 1.00")
    assert_allclose(np.cov(panel.plot.data.points.T), np.eye(2), atol=0.15)
    assert not are_on_the_spiral(panel.plot.data.points)
    (loss,) = numbers(s.then(s.train))
    assert loss == pytest.approx(s.scores.test.loss, abs=0.01)
    assert loss > 1
    assert are_on_the_spiral(panel.plot.made.points)
    s.then(dissolve)
    near = dissolved(user.project, 0.25)
    moved = near + way_back(user.project, near, 0.25)
    assert from_data(moved).mean() < 0.7 * from_data(near).mean()
    noise = panel.plot.data.points
    assert np.abs(noise + way_back(user.project, noise, 1)).mean() < 0.15 * np.abs(noise).mean()
    s.then(panel.go.click)
    assert (panel.time.text(), len(list(steps_back(user.project, 1)))) == ("t = 0.00", 1 + 50)
    assert are_on_the_spiral(panel.plot.made.points)
    real = from_data(user.project.data.test.clean)
    assert np.median(from_data(panel.plot.made.points)) > 0.8 * np.median(real)


PLAYS = [
    *(linear_regression, logistic_regression, features, anatomy, matrices, activations),
    *(gradient_descent, not_convex, depth, cats, softmax, mnist),
    *(kernels, shifted_digits, dropout, validation, untangling, autoencoder),
    *(rare_class, shortcut, skips, transfer),
    *(pairs, memory, attention, heads),
    *(new_digits, diffusion),
]


@pytest.mark.parametrize("play", PLAYS, ids=lambda play: play.__name__)
def test_a_lesson_can_be_played_to_its_end_and_its_claims_hold(user, play):
    student = Student(user)
    if play in (kernels, transfer):
        student.be_impatient()
    student.begin(PLAYS.index(play) + 1)
    play(student, user)
    lesson = student.tutor.attempt.assignment
    assert student.tutor.attempt.index + 1 == len(lesson.tasks)
    assert any(task.question for task in lesson.tasks)
    assert student.tutor.finished == [lesson.file]


def test_starting_a_lesson_asks_before_unsaved_work_goes(user):
    user.drop(Piece("neuron"), user.column(1))
    mine = user.project
    user.answer("Cancel")
    Student(user).begin(1)
    assert user.asked == ["Save your changes first?"]
    assert user.project is mine


def test_a_step_that_has_lost_its_network_says_so_and_starts_over(user):
    student = Student(user)
    student.begin(1)
    user.drop(Piece("data", "spiral"), user.column(0))
    assert "Start over" in plain(student.panel.task)
    student.panel.again.click()
    user.settle()
    assert user.project.data.name == "houses"


def test_a_comparison_is_off_track_once_its_settings_differ(user):
    student = Student(user)
    student.begin(15)
    student.rate("0.5")()
    user.wait_until(lambda: "Start over" in plain(student.panel.task))


def test_skipping_a_step_never_leaves_the_next_without_its_network(user):
    student = Student(user)
    student.begin(1)
    for lesson in lessons():
        for index in range(len(lesson.tasks)):
            attempt = student.tutor.attempt
            user.wait_until(lambda: student.tutor.look() and student.tutor.attempt.verdicts)
            assert (attempt.assignment, attempt.index) == (lesson, index)
            assert not student.tutor.obstacle
            assert not attempt.is_met
            student.panel.next.click()
            user.wait_for_loading()


def test_a_lesson_opens_with_the_whole_network_in_view(user):
    user.canvas.pan(QPointF(0, -300))
    user.window.desk.tutor.begin(lessons()[0])
    user.settle()
    assert user.canvas.rect().contains(user.head(1).toPoint())


def test_a_step_that_opens_trained_shows_the_path_of_that_training(user):
    user.window.desk.tutor.begin(lessons()[7])
    user.settle()
    user.window.desk.tutor.go_to(3)
    user.wait_until(lambda: user.window.panels["Loss landscape"].landscape is not None)
    assert user.window.panels["Loss landscape"].landscape.epochs[[0, -1]].tolist() == [0, 200]


def test_training_before_the_rate_is_set_does_not_pass_the_step(user):
    student = Student(user)
    student.begin(7)
    student.tutor.go_to(2)
    user.settle()
    student.predict()
    student.train()
    user.wait_until(lambda: user.project.epoch == 50)
    user.settle()
    assert "Training began before" in plain(student.panel.task)
    student.rate("0.1")()
    user.settle()
    assert student.tutor.attempt.result is None
    student.panel.again.click()
    user.settle()
    said = student.do(student.rate("0.1"), student.train)
    assert numbers(said) == [50, pytest.approx(0.389, abs=0.01)]


def test_the_result_waits_for_a_prediction_and_a_wrong_one_is_corrected(user):
    student = Student(user)
    student.begin(11)
    student.tutor.go_to(1)
    user.settle()
    student.drag_edge()
    user.settle()
    assert "answer the question" in plain(student.panel.task)
    assert not student.panel.result.isVisible()
    assert not student.panel.table.isVisible()
    (box,) = student.panel.questions
    box.options["One"].radio.click()
    assert plain(box.verdict) == "✗ You said “One”; it is “All three”."
    assert student.panel.result.isVisible()


def test_a_lesson_with_a_skipped_step_is_not_ticked(user):
    student = Student(user)
    student.begin(11)
    student.then(student.drag_edge)
    student.then(student.drag_edge)
    assert student.tutor.finished == []
    student.tutor.go_to(0)
    user.settle()
    student.do(student.train)
    assert student.tutor.finished == ["softmax"]


def test_erasing_the_marks_after_training_trains_afresh(user):
    student = Student(user)
    student.begin(20)
    student.tutor.go_to(3)
    user.settle()
    student.train()
    user.wait_until(lambda: user.project.epoch == 10)
    user.settle()
    user.answer("Replace")
    student.panel.run.click()
    user.settle()
    assert user.project.epoch == 0
    assert numbers(student.do(student.train))[0] > 92


def test_fine_tuning_does_not_pass_once_reset_has_wiped_the_trained_start(user):
    student = Student(user)
    student.be_impatient()
    student.begin(22)
    student.tutor.go_to(3)
    user.settle()
    student.unfreeze()
    user.workspace.edit("Reset", edits.reset)
    user.train(3)
    user.settle()
    assert "The weights are not those" in plain(student.panel.task)
