import pytest

import nnviz
from nnviz.gui.dialogs.table_preview import TablePreview
from nnviz.gui.shell.findings import FindingsStrip
from tests.document.test_scores import created, table


def test_the_preview_counts_the_classes_of_the_chosen_target(user, tmp_path):
    preview = TablePreview(user.window, user.workspace, table(tmp_path, (95, 5)), print)
    sizes = preview.class_sizes
    user.wait_until(lambda: sizes.text() == "Class sizes: 95 “a” (95%) and 5 “b” (5%).")
    preview._aim_at("u")
    user.wait_until(preview.go.isEnabled)
    user.settle()
    assert not sizes.isVisible()
    preview.reject()


def test_the_button_of_the_finding_balances_the_classes(open_window, tmp_path):
    user = open_window(nnviz.train(created(table(tmp_path, (570, 30))), 30))
    strip = user.window.findChild(FindingsStrip)
    user.wait_until(strip.isVisible)
    strip.lines[0].button.click()
    user.wait_until(strip.isHidden)
    assert user.project.class_weights == pytest.approx((10 / 19, 10))
