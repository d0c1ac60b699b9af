"""Accuracy and RMSE over the epochs, the run before a reset, and the table of epochs."""

import numpy as np
import pytest

import nnviz
from nnviz.document import edits
from nnviz.document.history import History
from nnviz.document.timeline import rewound
from nnviz.explain.analysis.listings import of_epochs


def start(name="xor", **settings):
    return nnviz.Project.create(nnviz.load_data(name), batch_size=32, **settings)


def lines(panel):
    return {each.name[0].source: each for each in panel.plot.chart.series if each.name}


def test_each_row_has_the_figures_of_a_network_that_was_trained_for_so_many_epochs(open_window):
    user = open_window(project := start())
    user.train(60)
    rows = list(user.window.panels["Loss"].listing().rows)
    assert [row[0] for row in rows] == list(range(int(user.project.epoch) + 1))
    for row in rows[:6]:
        train, test = (nnviz.evaluate(project).of(origin) for origin in ("train", "test"))
        wanted = train.loss, test.loss, 100 * train.accuracy, 100 * test.accuracy
        assert row[1:] == pytest.approx(wanted, rel=1e-4)
        project = nnviz.train(project, 1)


def test_thinning_spares_the_ends_of_epochs():
    history = History()
    for fifth in range(4001):
        history = history.with_point(fifth / 5, 1, 1, qualities=(fifth, 0))
    assert history.column("train", True)[history.epoch_ends].tolist() == list(range(0, 4001, 5))


def test_the_rmse_is_saved_and_rewound_and_hidden_test_figures_stay_hidden(open_window, tmp_path):
    trained = nnviz.train(start("houses", hide_test=True), 4)
    then = rewound(trained, 2)
    assert then.history.curve("train", True)[1][-1] == pytest.approx(
        nnviz.evaluate(then).train.rmse
    )
    nnviz.save(trained, tmp_path / "a.nnviz")
    user = open_window(nnviz.load(tmp_path / "a.nnviz"))
    user.settle()
    user.choose((panel := user.window.panels["Loss"]).figure, "RMSE")
    rmse = np.sqrt(np.mean((trained.predict(trained.data.train.x) - trained.data.train.y) ** 2))
    assert (len(lines(panel)["train"].y), lines(panel)["train"].y[-1]) == (5, pytest.approx(rmse))
    user.workspace.edit("Reset", edits.reset)
    assert "test" not in " ".join([*lines(panel), *of_epochs(trained).header, panel.remark.text()])


def test_the_run_before_a_reset_stays_where_the_two_compare(open_window):
    user = open_window(trained := nnviz.train(start(), 4))
    panel = user.window.panels["Loss"]
    user.workspace.edit("Reset", edits.reset)
    user.workspace.edit("Seed", edits.set_seed, 3)
    assert lines(panel)["last run (test)"].y.tolist() == trained.history.points[:, 2].tolist()
    user.workspace.edit("Loss", lambda project: edits.change_settings(project, loss="squared"))
    assert "last run (test)" not in lines(panel)
    user.choose(panel.figure, "Accuracy")
    accuracy = nnviz.evaluate(trained).test.accuracy
    assert lines(panel)["last run (test)"].y[-1] == pytest.approx(100 * accuracy)
    user.press(*["Ctrl+Z"] * 3)
    assert "last run (test)" not in lines(panel)
