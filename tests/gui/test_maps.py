"""Feature maps, kernels and dropout on the canvas, judged by its pixels."""

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QPointF, QRectF

import nnviz
from nnviz.document import edits
from nnviz.document.layer_text import read_layers
from nnviz.explain.parts import Channel, Neuron, WholeLayer
from nnviz.explain.probe import Probe
from nnviz.gui.canvas import scene
from nnviz.gui.state.player import RunState
from nnviz.gui.state.workspace import Mode
from nnviz.gui.widgets import theme
from tests.gui.few_digits import with_few_digits

SIDE = 12


def pictures(folder, channels):
    random = np.random.default_rng(0)
    for name in ("one", "other"):
        (folder / name).mkdir()
        for i in range(10):
            pixels = random.integers(0, 256, (SIDE, SIDE, channels), np.uint8)
            Image.fromarray(pixels.squeeze()).save(folder / name / f"{i}.png")
    return nnviz.load_data(folder)


@pytest.fixture(scope="module")
def gray(tmp_path_factory):
    return pictures(tmp_path_factory.mktemp("gray"), 1)


@pytest.fixture
def build(open_window, gray):
    def build(layers, data=gray):
        return open_window(nnviz.Project.create(data, read_layers(layers)), (1440, 900))

    return build


def spot(user, box, row, column, side):
    """The middle of a pixel, or with fractions another place in it."""
    x, y = box.left + (column + 0.5) * box.width / side, box.top + (row + 0.5) * box.height / side
    return user.canvas.to_widget(x, y)


def colors(user, box, side, image=None):
    """Of each pixel near its corner, since its number may stand in its middle."""
    inward = max(0.15, 2 * side / box.width)  # Clear of the map's frame.
    image = image or user.canvas.grab().toImage()
    cells = np.arange(side) - 0.5 + min(inward, 0.5)
    points = [[spot(user, box, r, c, side) for c in cells] for r in cells]
    return np.array([[image.pixelColor(int(p.x()), int(p.y())).name() for p in r] for r in points])


def where(found, color):
    return np.argwhere(found == color).tolist()


def follow_a_dot(user, row, column):
    dot = np.zeros((SIDE, SIDE))
    dot[row, column] = 1
    user.workspace.follow(Probe(dot.reshape(1, -1), "drawing"))


def set_kernels(user, b, W):
    user.workspace.apply("Type", edits.set_weights, b, np.s_[:, :], W)


@pytest.mark.parametrize("size", [(1440, 900), (1280, 720)])
def test_all_of_lenet_is_in_view(open_window, size):
    user = open_window(with_few_digits(nnviz.load("lenet")), size)
    user.settle()
    diagram, transform = user.canvas.diagram, user.canvas.scene.transform
    assert [len(column.shown) for column in diagram.columns] == [1, 8, 8, 16, 16, 10]
    assert transform.m11() > 0.9
    for column in diagram.columns:
        last = transform.mapRect(QRectF(*column.box(column.shown[-1])))
        assert QRectF(user.canvas.rect()).contains(last)


def test_each_map_shows_what_its_kernel_makes_of_the_followed_picture(build):
    user = build("conv:2:5:identity,maxpool:2")
    W = np.zeros((26, 2))
    W[1 + 0 * 5 + 1, 0], W[1 + 4 * 5 + 0, 1] = 1, -1
    set_kernels(user, 1, W)
    follow_a_dot(user, 5, 6)
    _, conv, pool, _ = user.canvas.diagram.columns
    assert where(colors(user, conv.box(1), 8), theme.colors.excited) == [[5, 5]]
    assert where(colors(user, conv.box(2), 8), theme.colors.inhibited) == [[1, 6]]
    assert where(colors(user, conv.kernel_box(1), 5), theme.colors.positive) == [[0, 1]]
    assert where(colors(user, conv.kernel_box(2), 5), theme.colors.negative) == [[4, 0]]
    follow_a_dot(user, 2, 1)
    assert where(colors(user, conv.box(1), 8), theme.colors.excited) == [[2, 0]]
    beside_its_number = spot(user, pool.box(1), 0.65, -0.35, 4).toPoint()
    assert user.canvas.grab().toImage().pixelColor(beside_its_number) == theme.colors.excited


def test_a_kernel_over_a_color_picture_is_in_color(build, tmp_path):
    user = build("conv:1:5:relu", pictures(tmp_path, 3))
    W = np.zeros((76, 1))
    W[1 + (1 * 5 + 2) * 3 :][:3, 0] = 1, -1, -1
    set_kernels(user, 1, W)
    found = colors(user, user.canvas.diagram.columns[1].kernel_box(1), 5)
    assert where(found, "#ff0000") == [[1, 2]]
    assert len(where(found, "#7f7f7f")) == 24


def test_pointing_at_a_pixel_outlines_its_patch_and_its_receptive_field(build):
    user = build("conv:2:3:relu,maxpool:2,conv:1:2:relu")
    columns, before = user.canvas.diagram.columns, user.canvas.grab().toImage()
    user.point(spot(user, columns[3].box(1), 1, 2, 4))
    assert user.workspace.hovered == Neuron(3, 1 * 4 + 2 + 1)
    after = user.canvas.grab().toImage()
    for box, side, rows, across in (
        (columns[2].box(1), 5, (1, 2), (2, 3)),
        (columns[2].box(2), 5, (1, 2), (2, 3)),
        (columns[0].box(1), SIDE, (2, 7), (4, 9)),
    ):
        corners = (
            spot(user, box, rows[0] - 0.5, across[0] - 0.5, side),
            spot(user, box, rows[1] + 0.5, across[1] + 0.5, side),
        )
        area = user.canvas.scene.transform.mapRect(QRectF(*box)).toRect()
        changed = np.array(
            [
                (x, y)
                for x in range(area.left(), area.right() - 1)
                for y in range(area.top(), area.bottom())
                if before.pixel(x, y) != after.pixel(x, y)
            ]
        )
        assert changed.min(axis=0) == pytest.approx((corners[0] - QPointF(3, 3)).toTuple(), abs=2)
        assert changed.max(axis=0) == pytest.approx((corners[1] + QPointF(2, 2)).toTuple(), abs=2)


def test_a_click_selects_a_pixel_or_a_filter_and_keys_go_on_from_there(build):
    user = build("conv:40:3:relu,maxpool:2")
    conv = user.canvas.diagram.columns[1]
    user.click(spot(user, conv.box(2), 3, 4, 10))
    assert user.workspace.selected == Neuron(1, (3 * 10 + 4) * 40 + 2)
    user.click(spot(user, conv.kernel_box(3), 1, 1, 3))
    assert user.workspace.selected == Channel(1, 3)
    user.canvas.setFocus()
    user.press(*["Down"] * 20, "Right", "M", "Left")
    assert user.workspace.selected == Neuron(2, (2 * 5 + 1) * 40 + 23)
    assert [column.shown[-1] for column in user.canvas.diagram.columns[1:3]] == [23, 23]


@pytest.mark.parametrize("b", [1, 2])
def test_a_click_on_a_head_asks_for_the_layers_settings(build, monkeypatch, b):
    user, asked = build("conv:2:3:relu,maxpool:2"), []
    edit = user.canvas.edits
    monkeypatch.setattr(edit, "type_value", lambda: asked.append(user.workspace.selected))
    user.click(user.head(b, down=0.8))
    assert asked == [WholeLayer(b)]


def test_a_head_is_dragged_to_another_place(build):
    user = build("conv:2:3:relu,maxpool:2,dropout:0.5")
    user.stroke([user.head(3), user.head(2), user.head(1)])
    kinds = [layer.name for layer in user.project.architecture.layers[:3]]
    assert kinds == ["dropout", "conv", "maxpool"]


def test_what_the_trainer_drops_is_off_while_it_runs(build, monkeypatch):
    monkeypatch.setattr(scene, "HELD_SECONDS", 0)
    user, masks = build("conv:1:5:relu,dropout:0.5,8:sigmoid,dropout:0.5"), set()
    user.press("Space")
    for _ in range(3):
        step = user.project.checkpoint.step
        user.wait_until(lambda step=step: user.project.checkpoint.step > step)
        project, columns = user.project, user.canvas.diagram.columns
        trace = project.network.trace(
            np.zeros((1, SIDE**2)), np.zeros((1, 1)), project.settings.loss,
            training=True, seed=project.settings.seed, step=project.checkpoint.step,
        )  # fmt: skip
        gray = colors(user, columns[2].box(1), 8) == theme.colors.faint
        assert gray.ravel().tolist() == (~trace.kept[1][0]).tolist()
        empty = [colors(user, columns[4].box(j), 5)[1, 2] == theme.colors.card for j in range(1, 9)]
        assert empty == (~trace.kept[3][0]).tolist()
        masks.add(gray.tobytes())
    assert len(masks) == 3
    user.press("Space")
    assert user.workspace.player.state is RunState.PAUSED
    assert not where(colors(user, columns[2].box(1), 8), theme.colors.faint)


def test_stepping_through_fills_the_maps_in_turn(build):
    user = build("conv:2:3:tanh,batchnorm,avgpool:1,dropout:0.5,conv:2:3:relu,4:relu,dropout:0.5")
    user.workspace.set_mode(Mode.STEPS)
    stepper, filled = user.canvas.desk.stepper, []
    user.wait_until(lambda: stepper.walk)
    for index in range(len(stepper.stages)):
        stepper.go_to(index)
        columns, image = user.canvas.diagram.columns[1:5], user.canvas.grab().toImage()
        filled.append(sum(len(np.unique(colors(user, c.box(1), 5, image))) > 1 for c in columns))
    assert filled == sorted(filled)
    assert set(filled) == {0, 1, 2, 3, 4}
    gray = colors(user, columns[3].box(1), 10) == theme.colors.faint
    assert gray.tolist() == (~stepper.walk.trace.kept[3][0].reshape(10, 10, 2)[..., 0]).tolist()


def test_a_brief_frame_shows_the_first_kernels_and_maps_as_a_whole_one_would(build):
    user = build("batchnorm,conv:2:3:relu,maxpool:2")
    canvas, band = user.canvas, user.canvas.scene.band
    before = canvas.grab().copy(band).toImage()
    user.workspace.player.project = nnviz.train(user.project, 30)
    brief = canvas.grab(band).toImage()
    assert brief != before
    inside = canvas.scene.transform.mapRect(QRectF(*canvas.diagram.box_of(Channel(2, 1)))).toRect()
    assert brief.copy(inside.translated(-band.topLeft())) == canvas.grab().copy(inside).toImage()
