import sys

import pytest
from numpy.testing import assert_array_equal

import nnviz
from nnviz.gui.canvas.pieces import Piece
from nnviz.gui.state.workspace import Mode


def test_a_saved_project_opens_as_it_was(user, tmp_path):
    user.train(20)
    saved, file = user.project, tmp_path / "mine & yours.nnviz"
    user.window.files.save_to(file)
    user.settle()
    user.window.files.open_example("penguins")
    user.settle()
    assert user.workspace.document.path is None
    user.window.files.open(file)
    user.settle()
    assert_array_equal(user.project.network.theta, saved.network.theta)
    assert_array_equal(user.project.history.points, saved.history.points)
    assert user.window.windowTitle() == "mine & yours – nnviz"


def test_save_writes_to_the_open_file(user, tmp_path):
    user.window.files.save_to(tmp_path / "a.nnviz")
    user.settle()
    user.press(".")
    user.settle()
    user.press("Ctrl+S")
    user.settle()
    assert nnviz.load(tmp_path / "a.nnviz").checkpoint.step == 1


@pytest.mark.parametrize(("contents", "cause"), [(None, "No such file"), (b"PK junk", "damaged")])
def test_a_bad_project_gets_a_message_and_loses_nothing(user, tmp_path, contents, cause):
    before, file = user.project, tmp_path / "bad.nnviz"
    if contents:
        file.write_bytes(contents)
    user.window.files.open(file)
    user.settle()
    assert cause in user.notice
    assert user.project is before


def test_a_failed_save_says_so(user, tmp_path):
    user.window.files.save_to(tmp_path / "missing" / "a.nnviz")
    user.settle()
    assert "can't be saved" in user.notice
    assert user.workspace.document.path is None


def test_opening_an_example_can_be_undone(user, tmp_path):
    user.window.files.save_to(tmp_path / "a.nnviz")
    user.settle()
    before = user.project
    user.window.files.open_example("wave")
    user.settle()
    user.press("Ctrl+Z")
    assert (user.project, user.workspace.document.path) == (before, tmp_path / "a.nnviz")


@pytest.mark.parametrize(
    ("answer", "closes"), [("Cancel", False), ("Don't save", True), ("Save", True)]
)
def test_closing_asks_before_changes_are_lost(user, tmp_path, answer, closes):
    user.window.files.save_to(tmp_path / "a.nnviz")
    user.settle()
    user.drop(Piece("neuron"), user.column(1))
    user.answer(answer)
    user.window.close()
    assert user.asked == ["Save your changes first?"]
    assert user.window.isHidden() == closes
    assert nnviz.load(tmp_path / "a.nnviz").architecture.widths[1] == 8 + (answer == "Save")


def test_saved_files_are_listed_as_recent(user, tmp_path):
    for name in "aba":
        user.window.files.save_to(tmp_path / f"{name}.nnviz")
        user.settle()
    user.window.commands.recent.aboutToShow.emit()
    first, second, *_ = user.window.commands.recent.actions()
    assert first.text().endswith("a.nnviz")
    second.trigger()
    user.settle()
    assert user.workspace.document.path.name == "b.nnviz"


@pytest.mark.parametrize(("answer", "name"), [("Cancel", "wave"), ("Replace", "xor")])
@pytest.mark.parametrize("way", ["at the start", "opened", "saved"])
def test_saving_over_a_file_that_has_changed_asks_first(open_window, tmp_path, way, answer, name):
    file = tmp_path / "shared.nnviz"
    nnviz.save(nnviz.load("xor"), file)
    user = open_window(path=file if way == "at the start" else None)
    if way != "at the start":
        (user.window.files.open if way == "opened" else user.window.files.save_to)(file)
        user.settle()
    user.press("Ctrl+S")
    user.settle()
    assert user.asked == []
    nnviz.save(nnviz.load("wave"), file)
    user.answer(answer)
    user.press("Ctrl+S")
    user.settle()
    assert user.asked == ["shared.nnviz has changed on disk since you opened or saved it."]
    assert nnviz.load(file).data.name == name


@pytest.mark.parametrize("kind", [SystemExit, KeyboardInterrupt, MemoryError, GeneratorExit])
def test_a_worker_that_dies_ends_its_job_with_a_message(user, monkeypatch, kind):
    def die(job):
        raise kind("the cause")

    monkeypatch.setattr(sys, "excepthook", user.report)
    user.window.files.start("something", die)
    user.settle()
    assert not user.notices.loading.isVisible()
    assert user.notice.endswith(f"{kind.__name__}: the cause")


def test_a_name_with_a_dot_in_it_still_gets_its_suffix(user, tmp_path):
    user.save_as(tmp_path / "v1.2", lambda: user.press("Ctrl+Shift+S"))
    assert [file.name for file in tmp_path.glob("v1*")] == ["v1.2.nnviz"]


def test_each_example_has_its_own_title_until_its_data_is_replaced(user):
    titles = []
    for name in ("mnist", "lenet", "homework", "xor"):
        user.window.files.open_example(name)
        user.wait_for_loading()
        titles.append(user.window.windowTitle().removesuffix(" – nnviz"))
    assert titles == ["MNIST 784-200-10", "LeNet", "Homework 3-2-2-1", "XOR"]
    user.drop(Piece("data", "wave"), user.column(0))
    user.wait_until(lambda: user.window.windowTitle() == "Wave – nnviz")


def test_a_new_project_is_blank_and_shows_only_what_applies(user):
    user.press("Ctrl+N")
    user.settle()
    assert user.widths == (1, 1)
    assert not user.project.data.train.x.any()
    assert not user.window.toolbar.modes[Mode.EXPERIMENTS].isVisible()
    assert not user.window.pieces.tiles[Piece("softmax")].isVisible()
