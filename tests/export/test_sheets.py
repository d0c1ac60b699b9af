"""What goes on slides and sheets: labelled diagrams, scaling, worked solutions and exercises."""

import re
import shutil
from itertools import combinations

import numpy as np
import pytest

import nnviz
from nnviz.engine.activations import ACTIVATIONS
from nnviz.explain.formulas.notation import NOTATIONS
from nnviz.exports.formats import Style
from tests.export.test_figures import assert_compiles, on, text


@pytest.mark.parametrize("symbols", [False, True])
def test_every_weight_of_4_6_3_has_an_arrow_and_a_label_that_covers_no_other(symbols):
    x = np.random.default_rng(0).normal(size=(30, 4))
    data = nnviz.load_data((x, np.array(["a", "b", "c"] * 10)))
    figure = Style(symbols=symbols).figure_of(nnviz.Project.create(data, [nnviz.Layer(6, "tanh")]))
    labels = [label for label in figure.labels if label.backed]
    assert len(labels) == 5 * 6 + 7 * 3 <= sum(edge.arrow for edge in figure.edges)
    for a, b in combinations(labels, 2):
        assert abs(a.x - b.x) >= 44 or abs(a.y - b.y) >= 13


def test_a_student_who_computes_from_the_equations_gets_the_prediction():
    project = nnviz.train(nnviz.load("houses"), epochs=20)
    source, house = text(project, "latex"), [1500, 3, 2]
    mean, deviation = np.array(re.findall(r"\} - ([\d.]+)\) / ([\d.]+)", source), float).T
    column = re.search(r"begin\{bmatrix\}(.*)\\end", source)[1].split(r"\\")
    f = np.r_[1, (house - mean) / deviation] @ np.array(column, float)
    times, plus = map(
        float, re.search(r"price\} &= ([\d.]+)\\cdot .* \+ ([\d.]+)", source).groups()
    )
    assert times * f + plus == pytest.approx(project.predict([house]).item(), rel=1e-4)
    diagram = text(project, "tikz")
    assert all(f"{number:g}" in diagram for number in (*mean, *deviation, times, plus))


def test_the_equations_are_what_a_person_would_type():
    source = text(nnviz.load("xor"), "latex")
    for command in (r"\begin{align*}", r"\sum", r"\ln", r"\sqrt{", r"\operatorname*{arg\,min}"):
        assert command in source
    assert source.isascii()


def test_the_exercise_keeps_its_answers_for_the_key():
    """By hand, z⁽¹⁾ = (0.7 + 0.1 − 0.2 + 0.8, 0.3 − 0.5 − 0.45 + 0.9), and σ(1.4) = 0.802184."""
    questions, key = text(nnviz.load("homework"), "exercise", decimals=5).split("\\ifkey\n")
    assert questions.count(r"\boxed") == 2 * 5 + 1 + 5 + 2 * 17
    assert "0.80218" not in questions
    assert r"\begin{bmatrix} 1.4 \\ 0.25 \end{bmatrix}" in key
    assert "0.80218 " in key
    assert "0.8022 " in text(nnviz.load("homework"), "solution")


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="TeX is not installed")
@pytest.mark.parametrize(
    ("example", "notation"),
    [("homework", "separate"), ("penguins", "augmented"), ("bars", "augmented")],
)
def test_exercises_compile_with_their_keys(example, notation, tmp_path):
    assert_compiles(text(nnviz.load(example), "exercise", notation=NOTATIONS[notation]), tmp_path)


def test_the_long_sum_of_a_transformers_parameters_is_broken_into_rows():
    rows = [row for row in text(nnviz.load("names"), "latex").splitlines() if r" + 33\times" in row]
    assert len(rows) > 1
    assert not any("resizebox" in row for row in rows)


def test_an_exercise_on_a_large_network_is_refused():
    with pytest.raises(nnviz.InputError, match="too many"):
        text(on("xor", "40:tanh"), "exercise")


@pytest.mark.parametrize("name", ACTIVATIONS)
def test_the_written_slope_of_each_activation_is_its_slope(name):
    h, z = ACTIVATIONS[name], np.array([-1.3, 0.4, 2.0])
    python = h.slope
    for tex, code in {
        r"\\text\{,? ?(if|else) \}": r" \1 ",
        r"e\^\{(-?z)\}": r"np.exp(\1)",
        r"z np": "z * np",
        r"\\,": "*",
        r"\^": "**",
        r"\\cos z": "np.cos(z)",
        "@": "h",
    }.items():
        python = re.sub(tex, code, python)
    written = [eval(python, {"np": np, "h": h, "z": np.array(each)}) for each in z]
    assert written == pytest.approx((h(z + 1e-6) - h(z - 1e-6)) / 2e-6, abs=1e-6)
