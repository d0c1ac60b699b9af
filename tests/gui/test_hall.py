"""Step through and presenting, as a lecture hall sees them."""

import pytest

from nnviz.explain.formulas.notation import NOTATIONS
from nnviz.gui.state.workspace import Mode
from tests.gui.user import text_of


def stages_of(user):
    user.workspace.set_mode(Mode.STEPS)
    user.settle()
    stepper = user.window.desk.stepper
    for index, stage in enumerate(stepper.stages):
        stepper.go_to(index)
        user.qtbot.wait(20)
        yield stage


@pytest.mark.own_window
@pytest.mark.parametrize("example", ["homework", "xor", "penguins", "bars"])
def test_every_stage_fits_the_screen_without_scrolling(open_window, example):
    user = open_window(example)
    user.press("F5")
    user.qtbot.wait(30)
    user.window.resize(1920, 1080)
    panel = user.window.panels["Step through"]
    assert [s.title for s in stages_of(user) if panel.page.verticalScrollBar().maximum()] == []
    user.press("Esc")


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
