import threading

import pytest

import nnviz
from nnviz.assets import asset
from nnviz.document import examples
from nnviz.engine.propagation import Propagation
from nnviz.explain.probe import Probe, Reading
from nnviz.gui.canvas import results
from nnviz.gui.state import readings
from nnviz.gui.state.workspace import Mode


@pytest.mark.long
def test_a_dropped_photo_is_named_and_explained_without_a_pass_on_the_windows_thread(
    resnet, open_window, monkeypatch
):
    threads, forward = set(), Propagation.forward

    def watched(*arguments, **more):
        threads.add(threading.current_thread())
        return forward(*arguments, **more)

    monkeypatch.setattr(Propagation, "forward", watched)
    user = open_window(resnet, size=(1280, 720))
    panels = user.window.panels
    user.settle()
    assert panels["Answer"].ranking.classes[0][0] == "espresso"
    assert not panels["Output"].isVisible()
    user.drop_file(asset("data/cat.jpg"))
    user.settle()
    assert panels["Answer"].ranking.classes[0][0] in ("Egyptian cat", "tiger cat", "tabby")

    user.window.desk.outlook.enlarge("Activations")
    user.qtbot.wait(1)  # Its plot gets the new room with the next layout.
    user.choose(panels["Activations"].which, "Layer 44")
    assert [each.tiles.count for each in panels["Activations"].layers] == [512]
    user.choose(panels["Activations"].which, "Overview")

    user.workspace.set_mode(Mode.WHY)
    user.settle()
    assert panels["Why"].figure.tiles[1].caption == "Grad-CAM"
    for mode, name in ((Mode.SPACE, "Space"), (Mode.LANDSCAPE, "Loss landscape")):
        user.workspace.set_mode(mode)
        user.settle()
        assert "too large" in panels[name].message.text()
    assert threads
    assert threading.main_thread() not in threads


def test_the_canvas_is_painted_again_when_the_reading_arrives(open_window, monkeypatch):
    user, may_end, painted = open_window("xor"), threading.Event(), []
    user.settle()
    read = Reading.of
    monkeypatch.setattr(readings, "is_huge", lambda _: True)
    monkeypatch.setattr(Reading, "of", lambda *given: may_end.wait(10) and read(*given))
    monkeypatch.setattr(results, "draw_results", lambda *given: painted.append(given[-1]))
    user.workspace.follow(probe := Probe.of(user.project.data, "train", 2))
    user.wait_until(lambda: bool(painted))
    may_end.set()
    user.wait_until(lambda: painted[-1].is_of(user.project, probe))


def test_cancelling_the_download_of_an_example_keeps_the_open_project(open_window, monkeypatch):
    def endless(progress):
        while True:
            progress(0.25)

    entry = examples.EXAMPLES["resnet18"]._replace(make=endless)
    monkeypatch.setitem(examples.EXAMPLES, "resnet18", entry)
    user, shares = open_window(nnviz.load("xor")), []
    user.workspace.loads.progressed.connect(shares.append)
    user.window.files.open_example("resnet18")
    user.wait_until(lambda: 0.25 in shares)
    user.workspace.loads.progressed.disconnect(shares.append)
    user.workspace.loads.dismiss()
    user.settle()
    assert user.project.data.name == "xor"
