from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PySide6.QtCore import QSize

import nnviz
from nnviz.data.text_data import dataset_of, from_lines, from_prose
from nnviz.document.layer_text import read_layers
from nnviz.explain.analysis.attention import Cell, Head
from nnviz.explain.analysis.writing import Mark
from nnviz.gui.canvas import vectors
from nnviz.gui.files.plot_files import Pose, svg_of
from nnviz.gui.widgets.grids import cell_box

WORDS = [a + b + c for a in "bdk" for b in "aeo" for c in ("n", "ll", "<b>", "nna")]
LAYERS = "embed:8,position,attention:2,attention:4"


@cache
def project_of(text, epochs=0):
    parts = from_lines(text.splitlines(), 0.2) if "\n" in text else from_prose(text, 0.2, 8)
    hidden = read_layers(LAYERS)
    project = nnviz.Project.create(dataset_of("Words", parts), hidden=hidden, learning_rate=0.03)
    return nnviz.train(project, epochs) if epochs else project


@pytest.fixture
def writer(open_window):
    user = open_window(project_of("\n".join(WORDS), epochs=40), size=(1280, 720), is_own=True)
    user.write, user.attention = (user.window.panels[name] for name in ("Write", "Attention"))
    user.write.field.setFocus()
    return user


def tokens(project, text):
    return [[project.data.input.alphabet.index(each) for each in f"\n{text}"]]


def shown_chances(user):
    found = {each.character: each.probability for each in user.write.next.chances}
    return [found[each] for each in user.project.data.input.alphabet]


def after(network, x, count):
    return network(x)[0, -count:]


def test_each_key_shows_the_networks_probabilities_and_is_followed(writer):
    project = writer.project
    for typed in ("k", "ka", "kan"):
        writer.qtbot.keyClicks(writer.write.field, typed[-1])
        wanted = after(project.network, tokens(project, typed), project.data.outputs)
        assert_allclose(shown_chances(writer), wanted, atol=1e-6)
        assert writer.window.workspace.probe.text == typed
        assert writer.attention.figure.heads.characters == ("•", *typed)


def test_typing_sets_off_no_shortcut_and_a_strange_character_is_named(writer):
    project, player = writer.project, writer.window.workspace.player
    speed = player.speed
    writer.qtbot.keyClicks(writer.write.field, "K .]a")
    assert (writer.project, player.speed, player.is_running) == (project, speed, False)
    assert writer.write.problem.text() == "The network doesn't know a space, and skips it."
    assert writer.window.workspace.probe.text == "ka"
    writer.press("Esc")
    writer.press("Space")
    assert player.is_running
    player.pause()


def test_at_temperature_0_it_goes_on_with_the_likeliest_characters(writer):
    writer.write.slider.setValue(0)
    writer.qtbot.keyClicks(writer.write.field, "d")
    writer.write.go.click()
    writer.wait_until(lambda: writer.write.go.text() == "Again")
    (wanted,) = nnviz.generate(writer.project, 1, prompt="d", temperature=0)
    assert writer.write.field.toPlainText() == wanted


def test_samples_that_are_training_lines_are_marked(writer):
    writer.write.slider.setValue(15)
    writer.settle()
    data, samples = writer.project.data, writer.write.samples.samples
    trained = {data.input.decode(row).strip() for row in data.train.stored}
    assert [each.mark is Mark.COPY for each in samples] == [
        each.text in trained for each in samples
    ]
    assert {each.mark for each in samples} == {Mark.COPY, None}


def test_a_cell_is_worked_out_from_the_layers_weights(writer):
    writer.qtbot.keyClicks(writer.write.field, "ban")
    figure, project = writer.attention.figure, writer.project
    writer.point(cell_box(figure.boxes.matrices[1], (4, 4), 2, 1).center(), figure)
    assert figure.cell == Cell(1, 2, 1)
    E, P, W = project.network.weights[:3]
    a = E[tokens(project, "ba")[0]] + P[:3]
    q, k = (a @ W[1:, columns] + W[0, columns] for columns in (slice(4, 8), slice(12, 16)))
    powers = np.exp(k @ q[2] / 2)
    lines = [wordings[0].replace("−", "-") for wordings in figure.heads.calculation(figure.cell)]
    results = [float(line.rpartition("= ")[2]) for line in lines]
    assert_allclose(results, [k[1] @ q[2], k[1] @ q[2] / 2, powers[1] / powers.sum()], rtol=0.05)
    writer.click(figure.letters()[1].center(), figure)
    assert writer.write.next.heading == "After “b”"


def test_a_head_that_is_off_changes_what_is_shown_and_not_the_project(writer):
    writer.qtbot.keyClicks(writer.write.field, "ba")
    figure, project = writer.attention.figure, writer.project
    theta, whole = project.network.theta.copy(), shown_chances(writer)
    writer.click(figure.boxes.switch(1).center(), figure)
    assert writer.window.desk.outlook.heads_off == {Head(3, 1)}
    weights = [W.copy() for W in project.network.weights]
    weights[2][5:9, 24:] = 0
    network = project.network.with_weights(weights)
    wanted = after(network, tokens(project, "ba"), project.data.outputs)
    assert_allclose(shown_chances(writer), wanted, atol=1e-6)
    assert not np.allclose(wanted, whole, atol=1e-3)
    writer.settle()
    without = replace(project, checkpoint=replace(project.checkpoint, network=network))
    losses = [nnviz.evaluate(each).test.loss for each in (project, without)]
    assert ", loss {:.3f} → {:.3f}".format(*losses) in writer.attention.remark.text()
    assert writer.write.problem.text().startswith("Head 2 of layer 3 is off")
    assert writer.project is project
    assert_array_equal(project.network.theta, theta)
    writer.attention.all_on.click()
    assert shown_chances(writer) == whole


def test_the_canvas_has_the_chances_of_write_while_a_head_is_off(writer, monkeypatch):
    writer.qtbot.keyClicks(writer.write.field, "ba")
    whole, drawn = shown_chances(writer), []
    monkeypatch.setattr(vectors, "draw_likeliest", lambda _, __, p, *rest: drawn.append(p))
    figure = writer.attention.figure
    writer.click(figure.boxes.switch(1).center(), figure)
    writer.canvas.grab()
    assert_allclose(drawn[-1], shown_chances(writer))
    assert not np.allclose(drawn[-1], whole, atol=1e-3)
    writer.attention.all_on.click()
    writer.canvas.grab()
    assert_allclose(drawn[-1], whole)


def test_both_panels_are_saved_with_the_text_as_it_is(writer):
    writer.qtbot.keyClicks(writer.write.field, "ba<b>")
    writer.settle()
    assert "ba&lt;b&gt;" in svg_of(writer.write, Pose(QSize(520, 380))).decode()
    assert "Head 2" in svg_of(writer.attention, Pose(QSize(900, 300))).decode()
    assert sum(row[3] for row in writer.write.listing().rows if row[3] != "") == pytest.approx(1)
    assert sum(row[-1] for row in writer.attention.listing().rows) == pytest.approx(2 * 6)


def test_answers_are_marked_right_or_wrong(open_window):
    lines = [f"{a}{b}={a}" for a in range(8) for b in range(8)]
    user = open_window(project_of("\n".join(lines), epochs=8), is_own=True)
    user.settle()
    samples = user.window.panels["Write"].samples.samples
    assert samples
    assert [s.mark for s in samples] == [
        Mark.RIGHT if s.text in lines else Mark.WRONG for s in samples
    ]


def test_the_matrices_of_a_long_text_show_the_part_with_the_chosen_position(open_window):
    user = open_window(project_of("a" * 30 + "\n" + "a" * 29 + "\naa\na"), (1280, 720), is_own=True)
    figure, workspace = user.window.panels["Attention"].figure, user.window.workspace
    user.qtbot.keyClicks(user.window.panels["Write"].field, "a" * 29)
    count = len(figure.stretch)
    assert figure.stretch == range(30 - count, 30) != range(30)
    user.click(cell_box(figure.boxes.matrices[0], (count, count), 1, 0).center(), figure)
    assert figure.cell == Cell(0, 31 - count, 30 - count)
    assert workspace.probe.position == 31 - count
    workspace.follow(workspace.probe.at(2))
    assert figure.stretch == range(count)


def test_prose_that_is_longer_than_the_context_is_read_from_its_end(open_window):
    user = open_window(project_of("the cat sat on the mat. " * 40), is_own=True)
    user.qtbot.keyClicks(user.window.panels["Write"].field, "the cat sat on")
    assert "".join(user.window.panels["Attention"].figure.heads.characters) == "t␣sat␣on"
