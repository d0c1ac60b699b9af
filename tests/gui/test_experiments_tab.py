"""Validation points, hidden test figures and the Experiments tab."""

import csv

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PySide6.QtCore import QPointF, Qt

import nnviz
from nnviz.document import edits
from nnviz.document.experiments.design import Design
from nnviz.gui.dialogs.more_settings import MoreSettings
from nnviz.gui.files.own_data import OwnData
from nnviz.gui.state.workspace import Mode

pytestmark = pytest.mark.long


def more(user):
    user.window.toolbar.more.click()
    return user.window.findChildren(MoreSettings)[-1]


def click_row(user, row):
    table = user.window.panels["Runs"].table
    user.click(QPointF(table.visualItemRect(row).center()), table)
    user.settle()


def test_the_usual_homework(user, tmp_path):
    setup, runs, curves, scores = (
        user.window.panels[n] for n in ("Experiment", "Runs", "Curves", "Scores")
    )
    mine = user.project
    user.window.toolbar.modes[Mode.EXPERIMENTS].click()
    setup.epochs.setValue(10)
    assert setup.about.text().startswith("27 runs")
    setup.go.click()
    user.settle()
    vary = {"learning_rate": [0.001, 0.01, 0.1], "width": [4, 8, 16]}
    expected = nnviz.sweep(mine, 10, vary, seeds=3, jobs=1)
    losses = np.reshape([run.validation_loss for run in expected.runs], (9, 3))
    means, spreads = losses.mean(axis=1), losses.std(axis=1, ddof=1)

    assert [row.text(4).split(" ± ")[0] for row in runs.rows] == [f"{mean:.3f}" for mean in means]
    assert [text for text, _ in scores.map.cells.values()] == [f"{mean:.3f}" for mean in means]
    ends = [(s.band[0][-1], s.y[-1], s.band[1][-1]) for s in curves.plot.chart.series]
    assert_allclose(ends, np.column_stack([losses.min(axis=1), means, losses.max(axis=1)]))
    user.choose(scores.axes, "by width")
    assert_allclose(scores.plot.means.points[:, 1], means[6:])
    runs.table.sortByColumn(4, Qt.SortOrder.AscendingOrder)
    assert runs.table.topLevelItem(0) is runs.rows[means.argmin()]

    user.save_as(tmp_path / "table.csv", runs.csv.click)
    rows = list(csv.DictReader((tmp_path / "table.csv").read_text().splitlines()))
    assert (rows[1]["learning_rate"], rows[1]["width"]) == ("0.001", "8")
    assert_allclose([float(row["validation_loss_sd"]) for row in rows], spreads)
    user.save_as(tmp_path / "table.tex", runs.latex.click)
    assert rf"\textbf{{{means.min():.3f} $\pm$" in (tmp_path / "table.tex").read_text()

    assert "test" not in runs.verdict.text()
    runs.test.click()
    user.settle()
    assert f"test accuracy {expected.best.test_accuracy:.1%}" in runs.verdict.text()

    for index in (5, 6):
        click_row(user, runs.rows[index])
        assert_array_equal(
            user.project.network.theta, expected.runs[3 * index].project.network.theta
        )
    assert (user.widths, user.project.settings.hide_test) == ((2, 4, 1), True)
    user.workspace.undo()
    assert (user.project.network, len(user.project.experiments)) == (mine.network, 1)


def test_looking_at_a_run_changes_no_later_experiment(user):
    design, lab = Design({"points": ["10", "100"]}, 2, None, 2), user.window.desk.lab
    user.run_experiment(design)
    lab.open(lab.experiment.runs[1])
    assert (len(user.project.data.train), user.project.settings.seed) == (10, 1)
    user.run_experiment(design)
    first, second = (
        [run.validation_loss for run in each.runs] for each in user.project.experiments
    )
    assert first == second


@pytest.mark.usefixtures("with_processes")
def test_curves_grow_and_cancelling_keeps_the_rows_that_are_complete(user):
    lab, setup = user.window.desk.lab, user.window.panels["Experiment"]
    user.press("Ctrl+8")
    lab.set_design(Design({"epochs": ["2", "1000000"]}))
    setup.go.click()

    def reach():
        series = user.window.panels["Curves"].plot.chart.series
        return (
            len(series) == 2
            and lab.experiment.runs[0].is_over
            and lab.experiment.runs[1].project.epoch
        )

    user.wait_until(reach)
    first = reach()
    user.wait_until(lambda: reach() > first)
    assert (setup.go.text(), setup.about.text()) == ("Cancel", "1 of 2 runs are done.")
    setup.go.click()
    assert [run.settings for run in user.project.experiments[0].runs] == [{"epochs": "2"}]
    (run,), (alone,) = user.project.experiments[0].runs, nnviz.sweep(user.project, 2, jobs=1).runs
    assert_array_equal(run.project.network.theta, alone.project.network.theta)
    assert run.validation_loss == alone.validation_loss
    user.settle()


def test_a_bad_value_is_named_and_the_form_stays(user):
    setup = user.window.panels["Experiment"]
    user.press("Ctrl+8")
    user.choose(setup.choices[0], "Activation")
    user.type("relu, rleu", setup.values[0])
    user.settle()
    assert "no activation named 'rleu'" in user.notice
    user.wait_until(lambda: setup.go.text() == "Run")
    assert (setup.values[0].text(), user.project.experiments) == ("relu, rleu", ())


def test_hidden_test_figures_show_nowhere_until_they_are_revealed(user):
    loss, output = user.window.panels["Loss"], user.window.panels["Output"]
    popup = more(user)
    user.type("0.2", popup.validation)
    popup.hide_test.click()
    popup.close()
    user.window.activateWindow()
    user.workspace.player.step()
    user.settle()
    user.press("Ctrl+2")
    assert user.window.panels["Confusion matrix"].matrix.counts.sum() == 50
    assert user.window.desk.results.origins == ["validation", "train"]
    user.press("Ctrl+1")
    shown = [
        loss.remark.text(),
        output.remark.text(),
        list(loss.listing().rows),
        list(output.listing().rows),
    ]
    assert "test" not in str(shown)
    assert user.workspace.probe.origin == "validation"
    assert list(output.view.positions) == ["train", "validation"]
    assert (
        output.remark.text()
        == f"validation accuracy {nnviz.evaluate(user.project).validation.accuracy:.1%}"
    )
    loss.reveal.click()
    user.settle()
    assert f"test {nnviz.evaluate(user.project).test.loss:.2f}" in loss.remark.text()
    assert len(output.view.positions["test"]) == 250


def test_stopping_early_sets_points_aside_and_ends_on_the_best_weights(open_window):
    start = nnviz.Project.create(nnviz.load_data("circle", size=60, noise=0.4), learning_rate=0.03)
    user = open_window(nnviz.train(start, 2))
    popup = more(user)
    user.type("5", popup.settings["patience"])
    popup.close()
    user.settle()
    assert "took 20% of the training set for it. Training restarts" in user.notice
    user.workspace.player.play()
    user.settle()
    expected = nnviz.train(nnviz.Project.create(start.data, learning_rate=0.03, patience=5), 150)
    assert_array_equal(user.project.network.theta, expected.network.theta)
    assert f"went back to the best weights, from epoch {expected.epoch - 5:g}." in user.notice


def test_a_second_table_gives_the_test_points(open_window, tmp_path):
    (tmp_path / "new.csv").write_text("sqft,beds,baths,price\n900,2,1,100000\n2000,4,2,300000\n")
    user = open_window("houses")
    OwnData(user.window, user.workspace, user.window.files).test_on(tmp_path / "new.csv")
    user.settle()
    assert (len(user.project.data.train), user.project.data.test.y.tolist()) == (
        932,
        [[1e5], [3e5]],
    )


def test_losses_in_different_units_are_ranked_by_the_rmse(open_window):
    user = open_window(nnviz.Project.create(nnviz.load_data("wave")))
    runs, curves, scores = (user.window.panels[n] for n in ("Runs", "Curves", "Scores"))
    user.window.toolbar.modes[Mode.EXPERIMENTS].click()
    user.run_experiment(Design({"loss": ["squared", "absolute"]}, seeds=2, epochs=20))
    errors = np.reshape([run.validation_rmse for run in user.project.experiments[0].runs], (2, 2))
    winner = errors.mean(axis=1).argmin()
    user.wait_until(lambda: runs.verdict.text().startswith("Lowest validation RMSE"))
    assert [row.font(0).bold() for row in runs.rows] == [winner == 0, winner == 1]
    assert_allclose(scores.plot.means.points[:, 1], errors.mean(axis=1))
    assert "different units" in curves.hint.text()
    assert [row[-1] for row in scores.listing().rows][winner] == "validation_rmse"
    for column in (2, 3):
        text = max(runs.table.fontMetrics().horizontalAdvance(r.text(column)) for r in runs.rows)
        assert runs.table.columnWidth(column) >= text + 14


def test_a_finding_sets_validation_points_aside_once_the_user_agrees(open_window):
    data = nnviz.load_data("circle", size=40, noise=0.5)
    trained = nnviz.train(nnviz.Project.create(data, [nnviz.Layer(32, "relu")] * 2), 400)
    user = open_window(trained)
    button = user.window.findings.lines[0].button
    user.wait_until(button.isVisible)
    user.settle()
    user.answer("Cancel")
    button.click()
    user.settle()
    assert user.project is trained
    user.answer("Replace")
    button.click()
    user.settle()
    assert (len(user.project.data.train), len(user.project.data.validation)) == (16, 4)
    assert_array_equal(user.project.network.theta, edits.reset(trained).network.theta)
    assert not button.isVisible()
    user.workspace.undo()
    assert user.project.network is trained.network
