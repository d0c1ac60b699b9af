"""Step through and presenting, as a lecture hall sees them."""

from contextlib import contextmanager
from itertools import combinations, product

import pytest
from PySide6.QtCore import QRectF

import nnviz
from nnviz.course.lessons import lesson
from nnviz.explain.formulas.notation import NOTATIONS
from nnviz.explain.parts import Neuron, Weight
from nnviz.explain.steps.walkthrough import Stage
from nnviz.gui.state.workspace import Mode
from tests.gui.painted import painted_text
from tests.gui.user import text_of


def stages_of(user):
    user.workspace.set_mode(Mode.STEPS)
    user.settle()
    stepper = user.window.desk.stepper
    for index, stage in enumerate(stepper.stages):
        stepper.go_to(index)
        user.qtbot.wait(20)
        yield stage


@contextmanager
def presenting(user):
    outlook, size = user.window.desk.outlook, user.window.size()
    outlook.switch_presenting()
    user.window.resize(1366, 768)
    user.settle()
    yield
    outlook.switch_presenting()
    user.window.resize(size)


def too_small(user):
    """Indices, which are in the formulas' font, may be smaller than the rest."""
    user.qtbot.wait(20)
    texts = painted_text(user.window)
    assert len(texts) > 30
    return [each for each in texts if each.pixels < (13 if each.is_math else 16)]


def test_a_hall_can_read_every_tab_every_stage_and_a_lesson(open_window):
    user = open_window("xor", (1280, 720))
    assert too_small(user)
    with presenting(user):
        for tab in (Mode.TRAIN, Mode.RESULTS, Mode.FORMULAS, Mode.SPACE, Mode.EXPERIMENTS):
            user.workspace.set_mode(tab)
            user.settle()
            assert too_small(user) == [], tab
        panel = user.window.panels["Step through"]
        for example in ("homework", "bars", "attention"):
            user.workspace.open("Open", nnviz.load(example))
            sizes = set()
            for stage in stages_of(user):
                assert not panel.page.verticalScrollBar().maximum(), (example, stage)
                largest = max(placed.size for placed in panel.formulas.page.terms)
                assert min(placed.size for placed in panel.formulas.page.terms) >= 18
                sizes.add((largest, user.canvas.scene.transform.m11(), user.canvas.height()))
                if stage == Stage("z", 1):
                    assert too_small(user) == [], example
            assert len(sizes) == 1, example
        user.window.desk.tutor.begin(lesson("backpropagation"))
        user.settle()
        # A lesson's indices are in the plain font.
        for each in too_small(user):
            assert each.pixels >= 13
            assert each.text.strip("()").isdigit()


def test_numbers_on_edges_cover_neither_each_other_nor_a_neuron(open_window):
    user = open_window("spiral", (1280, 720))
    counts = []
    for stage in stages_of(user):
        user.canvas.repaint()
        scene = user.canvas.scene
        neurons = [QRectF(*c.box(i)) for c in scene.diagram.open_columns for i in c.ys]
        boxes = [tag.box for tag in scene.tags]
        assert not any(a.intersects(b) for a, b in combinations(boxes, 2)), stage
        assert not any(a.intersects(b) for a, b in product(boxes, neurons)), stage
        counts.append(len(boxes))
    assert 0 < max(counts) <= 9 + 5  # Those into one neuron, and those into the output.


def test_the_neuron_that_is_pointed_at_gets_the_numbers(open_window):
    user = open_window("spiral", (1440, 900))
    next(stages_of(user))
    user.workspace.hover(Neuron(2, 3))
    user.canvas.repaint()
    shown = [float(tag.text.replace("−", "-")) for tag in user.canvas.scene.tags if tag.edge]
    assert shown == pytest.approx(list(user.project.network.weights[1][:, 2]), rel=6e-3)


def test_the_matrix_panel_shows_the_weights_that_the_stage_uses(open_window):
    user = open_window("homework", (1440, 900))
    panel, shown = user.window.panels["Matrix"], {}
    user.workspace.select(Weight(1, 1, 1))
    for stage in stages_of(user):
        panel.refresh()
        shown[stage.kind, stage.layer] = panel.layer
    assert (
        [shown["z", b] for b in (1, 2, 3)] == [shown["gradient", b] for b in (1, 2, 3)] == [1, 2, 3]
    )
    assert [shown["delta", b] for b in (1, 2)] == [2, 3]
    user.workspace.hover(Weight(3, 1, 1))
    panel.refresh()
    assert panel.layer == 3


def test_the_edges_carry_the_weights_and_then_their_gradients(open_window):
    user = open_window("homework", (1440, 900))
    weights = sorted(user.project.network.theta)
    for stage in stages_of(user):
        tags = user.canvas.scene.tags
        numbers = sorted(float(tag.text.replace("−", "-")) for tag in tags)
        if stage.kind == "gradient":
            slopes = user.window.desk.stepper.walk.gradients[stage.layer - 1]
            shown = sorted(float(tag.text.replace("−", "-")) for tag in tags if tag.is_gradient)
            assert shown == pytest.approx(sorted(slopes.flat), rel=6e-3)
        else:
            assert numbers == pytest.approx(weights)


def test_a_symbol_is_explained_once_where_it_first_appears(open_window):
    user = open_window("homework")
    assert type(user.workspace.notation) is NOTATIONS["augmented"]
    view = user.window.panels["Step through"].formulas
    said = {stage.title: text_of(view).replace(" ", "") for stage in stages_of(user)}
    assert [title for title, text in said.items() if "withoutrow0" in text] == [
        "Backward: δ of layer 2"
    ]


def test_the_user_sets_the_decimals(open_window):
    user = open_window("homework")
    panel = user.window.panels["Step through"]
    next(stage for stage in stages_of(user) if stage.kind == "a")
    assert "0.8022" in text_of(panel.formulas)
    user.choose(panel.decimals, "6 decimals")
    user.wait_until(lambda: "0.802184" in text_of(panel.formulas))
    user.choose(panel.decimals, "4 digits")


def at_step(user, name, index):
    tutor = user.window.desk.tutor
    tutor.begin(lesson(name))
    user.settle()
    tutor.go_to(index)
    user.settle()
    return {name for name, panel in user.window.panels.items() if panel.isVisible()}


def test_a_projector_shows_the_panel_that_a_step_names(open_window):
    user = open_window("xor", (1280, 720))
    with presenting(user):
        user.workspace.set_mode(Mode.FORMULAS)
        user.settle()
        assert not user.window.panels["Matrix"].isVisible()
        assert "Matrix" in at_step(user, "matrices", 0)


@pytest.mark.parametrize(
    ("name", "index", "kept", "gone"),
    [("rare-class", 4, "Threshold", "Mistakes"), ("shortcut", 1, "Mistakes", "Threshold")],
)
def test_beside_a_lesson_one_side_of_the_results_gives_way(open_window, name, index, kept, gone):
    user = open_window("xor", (1280, 720))
    with presenting(user):
        shown = at_step(user, name, index)
        assert shown & {"Confusion matrix", kept, gone} == {"Confusion matrix", kept}
        assert user.canvas.width() > 1366 / 3


@pytest.mark.own_window
def test_a_panel_that_is_first_shown_on_a_projector_has_room_for_its_lines(open_window):
    user = open_window("xor", (1280, 720))
    assert "Score" not in user.window.panels
    with presenting(user):
        user.press("Ctrl+2")
        user.settle()
        verdict = user.window.panels["Score"].verdict
        assert verdict.height() >= 2 * verdict.fontMetrics().lineSpacing() > 36
