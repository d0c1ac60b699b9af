import io
import os
import re
import shutil
import subprocess
import sys
from collections import Counter
from itertools import combinations
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image

import nnviz
from nnviz.cli import main
from nnviz.document import edits, surgery
from nnviz.document.layer_text import read_layers
from nnviz.explain.colors import LIGHT
from nnviz.explain.formulas.notation import NOTATIONS
from nnviz.exports.formats import FORMATS, Style
from nnviz.exports.shapes import room_for


def text(project, kind, **style):
    return FORMATS[kind].make(project, Style(**style)).decode()


def shapes(svg, tag):
    return ElementTree.fromstring(svg).findall(f"{{http://www.w3.org/2000/svg}}{tag}")


def test_each_weight_is_an_edge_colored_by_its_sign():
    project = nnviz.load("homework")
    svg = text(project, "svg")
    colors = [line.get("stroke") for line in shapes(svg, "line")]
    assert (len(colors), len(shapes(svg, "circle"))) == (17 + 1, 4 + 3 + 3 + 1)
    assert colors.count("#1c74c4") == np.count_nonzero(project.network.theta > 0)
    assert text(project, "tikz").count(" -- ") == 17 + 1  # One arrow leads out.


def test_weights_and_labels_can_be_left_out():
    project = nnviz.load("houses")
    plain = shapes(text(project, "svg", weights=False), "line")
    assert len({(line.get("stroke"), line.get("stroke-width")) for line in plain}) == 1
    assert "sqft" in text(project, "svg")
    bare = text(project, "svg", labels=False)
    assert not shapes(bare, "text") + shapes(bare, "g")


def test_names_stay_text_in_svg(awkward):
    names = [each.text for each in shapes(text(awkward, "svg"), "text")]
    assert [re.fullmatch(r"\((.*?)( [+−] [\d.e-]+)?\) / .*", name)[1] for name in names[:4]] == [
        "50% of_x <b>",
        "two lines",
        '"""; import os #',
        r"\frac{$x^2~&`",
    ]


def test_names_stay_text_in_tex(awkward):
    for source in (text(awkward, "tikz"), text(surgery.set_degree(awkward, 2), "latex")):
        assert r"50\% of\_x \textless{}b\textgreater{}" in source
        assert r"\textbackslash{}frac\{\$x\textasciicircum{}2" in source


def test_the_equations_hold_the_matrices_in_either_notation():
    project = nnviz.load("homework")
    bias, *weights = (f"{w:g}" for w in project.network.weights[2][:, 0])
    assert r" \\ ".join([bias, *weights]) in text(project, "latex")
    assert ", & ".join(weights) in text(project, "latex", notation=NOTATIONS["separate"])


@pytest.mark.parametrize("notation", NOTATIONS.values())
def test_the_equations_hold_the_objective_only_with_a_penalty(notation):
    project = nnviz.load("homework")
    squares = sum((W[1:] ** 2).sum() for W in project.network.weights)
    source = text(edits.change_settings(project, l2=0.5), "latex", notation=notation)
    assert (
        rf"J &= \hat{{L}} + \lambda_2 \, \sum w^2 = \hat{{L}} + 0.5 \cdot {squares:.4g}" in source
    )
    assert r"\gamma \frac{\partial J}" in source
    assert "J" not in text(project, "latex", notation=notation)


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="TeX is not installed")
@pytest.mark.parametrize("notation", NOTATIONS.values())
@pytest.mark.parametrize("kind", ["tikz", "latex"])
def test_tex_compiles(awkward, kind, notation, tmp_path):
    assert_compiles(text(surgery.set_degree(awkward, 2), kind, notation=notation), tmp_path)


def assert_compiles(source, tmp_path):
    (tmp_path / "a.tex").write_text(source, "utf-8")
    run = subprocess.run(
        ["pdflatex", "-halt-on-error", "a.tex"], cwd=tmp_path, input=b"", stdout=-1
    )
    assert run.returncode == 0, run.stdout[-800:]


EIGHT_LAYERS = (
    "conv:32:3:identity:padding=1,batchnorm:relu,maxpool:2,conv:64:3:relu:stride=2,avgpool:2,"
    "64:relu,dropout:0.5"
)


def on(data, layers):
    return nnviz.Project.create(nnviz.load_data(data), read_layers(layers))


def test_each_layer_is_named_with_its_settings_and_shape():
    said = "|".join(each.text for each in shapes(text(on("mnist", EIGHT_LAYERS), "svg"), "text"))
    assert said.startswith(
        "Input|28 × 28 × 1|Convolution|32 filters|kernel 3 × 3|padding 1|28 × 28 × 32|"
        "Batch|normalization|ReLU|28 × 28 × 32|Max|pooling|2 × 2|14 × 14 × 32|"
        "Convolution|64 filters|kernel 3 × 3|stride 2|ReLU|6 × 6 × 64|"
        "Average|pooling|2 × 2|3 × 3 × 64|Dense|64 neurons|ReLU|64|Dropout|rate 0.5|64|"
    )


def test_stacks_follow_the_shapes_and_windows_the_kernels():
    tiles = Style(weights=False).figure_of(nnviz.load("lenet")).tiles
    sheets = Counter(tile.box.width for tile in tiles if tile.outline == LIGHT.muted)
    assert list(sheets.values()) == [1, 8, 8, 11, 11]
    assert list(sheets) == sorted(sheets, reverse=True)
    windows = [tile.box.width for tile in tiles if tile.outline == LIGHT.path][::2]
    shares = np.divide(windows, list(sheets)[:4])
    assert shares == pytest.approx([5 / 28, 2 / 24, 5 / 12, 2 / 8])


def test_the_dense_layer_after_the_maps_has_its_constant():
    figure = Style().figure_of(nnviz.load("lenet"))
    ((x, y, radius, _),) = [circle for circle in figure.circles if circle.dashed]
    assert sum((edge.x1, edge.y1) == (x + radius, y) for edge in figure.edges) == 10


def test_the_input_shows_the_first_training_picture():
    project = nnviz.load("lenet")
    picture, *tiles = Style(weights=False).figure_of(project).tiles
    drawn = np.full((28, 28), -1)
    middles = (np.arange(28) + 0.5) / 28 * picture.box.width
    xs, ys = picture.box.left + middles, picture.box.top + middles
    for (left, top, width, height), fill, outline, *_ in tiles:
        if not outline:
            inside = np.outer((top < ys) & (ys < top + height), (left < xs) & (xs < left + width))
            drawn[inside] = int(fill[1:3], 16)
    assert drawn.ravel().tolist() == project.data.train.stored[0].tolist()


@pytest.mark.parametrize(
    "layers", ["conv:8:5:relu,maxpool:2,conv:16:5:relu,maxpool:2", EIGHT_LAYERS]
)
def test_a_convolutional_diagram_suits_a_slide(layers):
    figure = Style().figure_of(on("mnist", layers))
    assert 1.6 < figure.bounds.width / figure.bounds.height < 2.3
    boxes = [tile.box for tile in figure.tiles if tile.outline == LIGHT.ink]
    boxes += [(x - r, y - r, 2 * r, 2 * r) for x, y, r, _ in figure.circles]
    for label in figure.labels:
        if label.size > 18:
            room = room_for(label.text[0].source, label.size) if " " in label.text[0].source else 40
            boxes.append((label.x - room / 2, label.y - label.size, room, label.size))
    for x, y, width, height in boxes:
        assert figure.bounds.contains(x, y)
        assert figure.bounds.contains(x + width, y + height)
    for a, b in combinations(boxes, 2):
        assert any(a[k] + a[k + 2] <= b[k] or b[k] + b[k + 2] <= a[k] for k in (0, 1))


def test_dropout_and_normalization_link_each_neuron_to_its_own():
    figure = Style().figure_of(on("xor", "3:identity,batchnorm:relu,dropout:0.2"))
    links = [edge for edge in figure.edges if edge.opacity == 1]
    assert [edge.y1 == edge.y2 for edge in links] == [True] * (6 + 1)  # One arrow leads out.
    assert len(figure.edges) - len(links) == 3 * 3 + 4
    assert sum(circle.dashed for circle in figure.circles) == 2


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="TeX is not installed")
def test_a_convolutional_diagram_compiles(tmp_path):
    source = text(on("mnist", EIGHT_LAYERS), "tikz", notation=NOTATIONS["separate"])
    assert r"W^{(4)} : 64 \times 288" in source
    assert_compiles(source, tmp_path)


def test_a_png_needs_no_display(tmp_path):
    hidden = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    environment = {name: value for name, value in os.environ.items() if name not in hidden}
    words = ["export", "xor", "--format", "png", "--out", tmp_path / "a.png"]
    subprocess.run([sys.executable, "-m", "nnviz", *words], env=environment, check=True)
    pixels = np.array(Image.open(io.BytesIO((tmp_path / "a.png").read_bytes())).convert("RGB"))
    blueness = pixels[..., 2].astype(int) - pixels[..., 0]
    assert min((blueness > 100).mean(), (blueness < -100).mean()) > 0.001


def test_a_failed_export_leaves_the_earlier_file(tmp_path, monkeypatch, capsys):
    def fail(descriptor):
        raise OSError(28, "No space left on device")

    (out := tmp_path / "a.py").write_text("earlier")
    monkeypatch.setattr(os, "fsync", fail)
    assert main(["export", "xor", "--format", "numpy", "--out", str(out)]) == 2
    assert "No space left" in capsys.readouterr().err
    assert [file.read_text() for file in tmp_path.iterdir()] == ["earlier"]


def test_an_unknown_format_gets_the_list(tmp_path, capsys):
    assert main(["export", "xor", "--format", "pdf", "--out", str(tmp_path / "a.pdf")]) == 2
    assert (
        "onnx, pytorch, numpy, svg, png, tikz, solution, exercise or latex"
        in capsys.readouterr().err
    )
