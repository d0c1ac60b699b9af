import pytest

import nnviz
from nnviz.document import edits


def test_the_gradient_check_is_of_the_objective_that_the_update_descends(open_window):
    project = edits.change_settings(nnviz.load("homework"), l1=0.25, l2=0.5)
    user = open_window(project)
    user.press("Ctrl+6")
    user.settle()
    check, w = user.window.panels["Gradient check"], project.network.weights[0][1, 0]
    of_loss = project.network.trace(project.data.train.x[:1], project.data.train.y[:1]).gradients
    expected = of_loss[0][1, 0] + 0.25 * w / abs(w) + w
    for label in (check.exact, check.estimate):
        assert float(label.text().replace("−", "-")) == pytest.approx(expected, rel=1e-6)
    assert "The loss plus penalty with this weight raised" in str(check.working.lines)


def test_the_line_to_a_swapped_network_follows_a_change_of_penalty(open_window):
    user = open_window(nnviz.train(nnviz.load("xor"), 20))
    user.press("Ctrl+7")
    plot = user.window.panels["Along a line"].plot
    user.wait_until(lambda: bool(plot.chart.series))
    before = plot.chart.series[1].y[0]
    user.workspace.edit("Penalty", lambda project: edits.change_settings(project, l2=0.1))
    user.wait_until(lambda: plot.chart.y_name == "loss + penalty")
    squares = sum((W[1:] ** 2).sum() for W in user.project.network.weights)
    assert plot.chart.series[1].y[0] == pytest.approx(before + 0.1 * squares, rel=1e-5)
