"""Stepping through a network for text in the window."""

from nnviz.explain.probe import Probe
from tests.explain.test_explainers import text


def shown(user):
    return " ".join(map(text, user.window.panels["Step through"].formulas.lines))


def test_the_attention_example_works_out_the_chosen_position_and_checks_its_gradient(open_window):
    user = open_window("attention")
    check = user.window.panels["Gradient check"]
    user.wait_until(lambda: "They differ" in str(check.working.lines))
    assert check.exact.text() == check.estimate.text() != "0"
    assert user.window.panels["Points"].text(0, 0) == "ba"
    assert user.window.panels["Matrix"].row_name(2) == "2: b"
    for _ in range(3):
        user.press("Right")
    user.wait_until(lambda: "S_{3,1} = (0·0 + (−1)·1) / √2 = −0.7071" in shown(user))
    user.workspace.follow(user.workspace.probe.at(1))
    user.wait_until(lambda: "S_{2,1} = (1·0 + 1·1) / √2 = 0.7071" in shown(user))


def test_every_stage_shows_for_a_typed_text_and_its_update_can_be_applied(open_window):
    user = open_window("attention")
    stepper, before = user.window.desk.stepper, user.project
    user.workspace.follow(Probe.typed(before.data, "a"))
    user.wait_until(lambda: "The network reads “•a”" in shown(user))
    while stepper.stage.kind != "update":
        last = shown(user)
        user.press("Right")
        user.wait_until(lambda last=last: shown(user) != last)
    user.press("Ctrl+Return")
    changes = user.project.network.weights[0] != before.network.weights[0]
    assert changes.any(axis=1).tolist() == [True, True, False]  # The text has no "b".
