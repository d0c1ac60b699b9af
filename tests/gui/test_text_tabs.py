from functools import cache

import numpy as np
import pytest
from PySide6.QtWidgets import QApplication

import nnviz
from nnviz.document.experiments.design import Design
from nnviz.document.layer_text import layers_text, read_layers
from nnviz.explain.analysis.barriers import across_a_swap
from nnviz.explain.analysis.embeddings import EmbeddingPlane
from nnviz.explain.analysis.landscape import SampledObjective
from nnviz.gui.canvas.pieces import Piece
from nnviz.gui.state.workspace import Mode

GPT = "embed:8,position,transformer:2,layernorm"


@cache
def sorter(hidden=GPT, epochs=3):
    data = nnviz.load_data("sort", size=200)
    return nnviz.train(nnviz.Project.create(data, read_layers(hidden)), epochs)


def text(user):
    return layers_text(user.project.architecture.layers[:-1])


def test_a_transformer_is_dragged_together_from_a_bigram_and_undone(open_window):
    user = open_window(sorter("embed:8"))
    user.drop(Piece("layer", "position"), user.gap(2))
    user.drop(Piece("layer", "transformer"), user.gap(3))
    user.window.pieces.tiles[Piece("layer", "layernorm")].click()
    assert text(user) == "embed:8,position,transformer:4,layernorm"
    user.click(user.stepper(1, 1))
    assert text(user) == "embed:12,position,transformer:4,layernorm"
    user.press(*["Ctrl+Z"] * 4)
    assert user.project.network is sorter("embed:8").network


def test_the_popover_steps_a_width_as_the_heads_need_it(open_window):
    user = open_window(sorter("embed:8,attention:4"))
    user.click(user.head(1))
    popover = QApplication.activePopupWidget()
    popover.numbers["width"].more.click()
    user.type("13", popover.numbers["width"])
    assert text(user) == "embed:12,attention:4"
    assert "multiple of 4" in popover.reason.text()
    popover.close()


def test_an_experiment_compares_language_models(open_window):
    user = open_window(sorter())
    user.workspace.set_mode(Mode.EXPERIMENTS)
    user.run_experiment(Design({"hidden": [GPT, "embed:4"]}, 1, None, 1))
    user.window.grab()
    runs = user.window.desk.lab.experiment.runs
    assert {layers_text(run.project.architecture.layers[:-1]) for run in runs} == {
        GPT,
        "embed:4",
    }


@pytest.mark.parametrize("hidden", ["embed:2", "embed:4,context:2,rnn:5", GPT])
def test_every_panel_of_every_tab_draws_and_lists_its_numbers(open_window, hidden):
    user = open_window(sorter(hidden), (1440, 900))
    for mode in Mode:
        user.workspace.set_mode(mode)
        user.qtbot.wait(30)
        user.window.grab()
        for panel in user.window.panels.values():
            if panel.isVisible() and (listing := panel.listing()):
                header, rows = listing[:2]
                assert all(len(row) == len(header) for row in rows)


def test_the_wrong_lines_are_those_that_the_network_writes_wrongly(open_window):
    project = sorter(epochs=40)
    lines = project.data.input.texts(project.data.test.stored, project.data.test.y)
    written = [nnviz.generate(project, 1, prompt=line[:7], temperature=0)[0] for line in lines]
    wrong = {line: own for line, own in zip(lines, written, strict=True) if own != line}
    user = open_window(project)
    user.workspace.set_mode(Mode.RESULTS)
    panels = user.window.panels
    user.wait_until(lambda: panels["Mistakes"].list.mistakes)
    listed = {row[2]: row[3].rstrip("…•") for row in panels["Mistakes"].listing().rows}
    assert listed.keys() == wrong.keys()
    assert all(wrong[line][7:].startswith(answer) for line, answer in listed.items())
    assert panels["Score"].figure.text() == f"{1 - len(wrong) / len(lines):.1%}"


def test_the_landscape_has_the_loss_per_character_and_a_swap_keeps_it():
    project = sorter()
    objective = SampledObjective(project, lambda: None)
    y = objective.y.astype(int)
    p = project.network(objective.x).reshape(*y.shape, -1)
    expected = -np.log(np.take_along_axis(p, y[..., None], 2)[y >= 0]).mean()
    assert objective(project.network.theta) == pytest.approx(expected, rel=1e-4)
    ends = across_a_swap(project, lambda: None).losses[[0, -1]]
    assert ends == pytest.approx([expected] * 2, rel=1e-4)


def test_the_plane_of_the_embeddings_is_that_of_their_principal_components():
    W = sorter().network.weights[0].astype(float)
    spreads = np.linalg.svd(W - W.mean(axis=0), compute_uv=False) ** 2
    assert EmbeddingPlane.of(W).kept == pytest.approx(spreads[:2].sum() / spreads.sum())
