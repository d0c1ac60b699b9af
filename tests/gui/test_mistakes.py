"""The list of mistakes on the Results tab."""

import numpy as np
import pytest
from PySide6.QtCore import QPointF

import nnviz
from nnviz.explain.analysis.mistakes import Mistakes
from nnviz.gui.state.workspace import Mode
from tests.gui.test_exports import saved_rows


@pytest.fixture
def listed(open_window, tmp_path):
    random = np.random.default_rng(0)
    rows = [f"{x:.4f},{y:.4f},{('no', '=yes')[int(y > x)]}" for x, y in random.random((200, 2))]
    (tmp_path / "a.csv").write_text("\n".join(["a,b,label", *rows]))
    user = open_window(nnviz.Project.create(nnviz.load_data(tmp_path / "a.csv"), seed=1))
    user.workspace.set_mode(Mode.RESULTS)
    user.settle()
    return user, user.window.panels["Mistakes"], ["", "", *rows]


def test_the_saved_list_has_each_mistake_with_its_row_the_surest_first(listed, tmp_path):
    user, panel, lines = listed
    header, *rows = saved_rows(user, panel, tmp_path / "wrong.csv")
    assert header == ["name", "set", "true label", "predicted label", "confidence", "a", "b"]
    test = user.project.data.test
    p = user.project.predict(test.x)[:, 0]
    wanted = np.sort(np.maximum(p, 1 - p)[(p > 0.5) != test.y])[::-1]
    assert len(wanted) > 3
    assert [float(row[4]) for row in rows] == pytest.approx(wanted, rel=1e-5)
    for name, _, right, given, _, a, b in rows:
        assert {right, given} == {"no", "'=yes"}
        assert lines[int(name[4:])] == f"{float(a):.4f},{float(b):.4f},{right.lstrip(chr(39))}"


def test_a_click_follows_the_point(listed):
    user, panel, lines = listed
    user.click(QPointF(40, 70), panel.list.viewport())
    line = lines[int(panel.list.mistakes.name(1)[4:])]
    assert user.workspace.probe.x[0] == pytest.approx([float(x) for x in line.split(",")[:2]])


def test_it_follows_the_points_the_threshold_the_cell_and_training(listed):
    user, panel, _ = listed
    results, y = user.window.desk.results, user.project.data.train.y
    results.judge("train")
    results.set_threshold(1)
    assert len(panel.list.mistakes) == np.sum(y == 1)
    results.choose_cell((0, 0))
    assert len(panel.list.mistakes) == np.sum(y == 0)
    panel.all.click()
    results.set_threshold(0.5)
    before = len(panel.list.mistakes)
    user.press("Space")
    user.wait_until(lambda: len(panel.list.mistakes) < before / 2)


@pytest.mark.parametrize(("name", "reconstruct"), [("houses", False), ("cat-sketches", True)])
def test_without_classes_the_largest_errors_come_first(name, reconstruct):
    project = nnviz.Project.create(nnviz.load_data(name), reconstruct=reconstruct)
    test, mistakes = project.data.test, Mistakes.of(nnviz.evaluate(project).test, "test")
    errors = np.sqrt(
        np.mean((project.predict(test.x) - (test.x if reconstruct else test.y)) ** 2, 1)
    )
    assert mistakes.index(0) == errors.argmax()
    header, rows = mistakes.listing()
    column = header.index("RMSE" if reconstruct else "error")
    assert [row[column] for row in rows] == pytest.approx(np.sort(errors)[::-1], rel=1e-4)
