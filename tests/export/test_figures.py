import io
import os
import shutil
import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image

import nnviz
from nnviz.cli import main
from nnviz.document import edits, surgery
from nnviz.explain.formulas.notation import NOTATIONS
from nnviz.export.formats import FORMATS, Style


def text(project, kind, **style):
    return FORMATS[kind].make(project, Style(**style)).decode()


def shapes(svg, tag):
    return ElementTree.fromstring(svg).findall(f"{{http://www.w3.org/2000/svg}}{tag}")


def test_each_weight_is_an_edge_colored_by_its_sign():
    project = nnviz.load("blank")
    svg = text(project, "svg")
    colors = [line.get("stroke") for line in shapes(svg, "line")]
    assert (len(colors), len(shapes(svg, "circle"))) == (17, 4 + 3 + 3 + 1)
    assert colors.count("#1c74c4") == np.count_nonzero(project.network.theta > 0)
    assert text(project, "tikz").count(" -- ") == 17


def test_weights_and_labels_can_be_left_out():
    project = nnviz.load("houses")
    plain = shapes(text(project, "svg", weights=False), "line")
    assert len({(line.get("stroke"), line.get("stroke-width")) for line in plain}) == 1
    assert "sqft" in text(project, "svg")
    bare = text(project, "svg", labels=False)
    assert not shapes(bare, "text") + shapes(bare, "g")


def test_names_stay_text_in_svg(awkward):
    names = [each.text for each in shapes(text(awkward, "svg"), "text")]
    assert names[:4] == ["50% of_x <b>", "two lines", '"""; import os #', r"\frac{$x^2~&`"]


def test_names_stay_text_in_tex(awkward):
    for source in (text(awkward, "tikz"), text(surgery.set_degree(awkward, 2), "latex")):
        assert r"50\% of\_x \textless{}b\textgreater{}" in source
        assert r"\textbackslash{}frac\{\$x\textasciicircum{}2" in source


def test_the_equations_hold_the_matrices_in_either_notation():
    project = nnviz.load("blank")
    bias, *weights = (f"{w:g}" for w in project.network.weights[2][:, 0])
    assert " \\\\\n".join([bias, *weights]) in text(project, "latex")
    assert " & ".join(weights) in text(project, "latex", notation=NOTATIONS["separate"])


@pytest.mark.parametrize("notation", NOTATIONS.values())
def test_the_equations_hold_the_objective_only_with_a_penalty(notation):
    project = nnviz.load("blank")
    squares = sum((W[1:] ** 2).sum() for W in project.network.weights)
    source = text(edits.change_settings(project, l2=0.5), "latex", notation=notation)
    assert (
        rf"J = \hat{{L}} + \lambda_2 \, \Sigma\,w^2 = \hat{{L}} + 0.5 \cdot {squares:.4g}" in source
    )
    assert r"\gamma \partial J /" in " ".join(source.split())
    assert "J" not in text(project, "latex", notation=notation)


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="TeX is not installed")
@pytest.mark.parametrize("notation", NOTATIONS.values())
@pytest.mark.parametrize("kind", ["tikz", "latex"])
def test_tex_compiles(awkward, kind, notation, tmp_path):
    source = text(surgery.set_degree(awkward, 2), kind, notation=notation)
    (tmp_path / "a.tex").write_text(source, "utf-8")
    run = subprocess.run(
        ["pdflatex", "-halt-on-error", "a.tex"], cwd=tmp_path, input=b"", stdout=-1
    )
    assert run.returncode == 0, run.stdout[-800:]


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
    assert "onnx, pytorch, numpy, svg, png, tikz or latex" in capsys.readouterr().err
