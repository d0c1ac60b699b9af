"""How exact an answer has to be, and what a task by hand prints."""

import re
from itertools import product

import numpy as np
import pytest

import nnviz
from nnviz.cli import main
from nnviz.course import by_hand
from nnviz.course.questions import for_students, judge, precision_text
from nnviz.course.records import Quantity, Question, Task
from nnviz.course.starts import personal
from nnviz.document.blank import blank_project, set_points
from nnviz.document.edits import with_weights
from nnviz.explain.symbols.terms import Table
from tests.course.classroom import write

BIAS = Question("?", answer=Quantity("updated_weight"))


def moving(before, after):
    """One neuron at x = 0, whose bias an update with γ = 0.1 moves by 0.2 (y − bias)."""
    project = set_points(blank_project(), np.array([[0, before + 5 * (after - before)]]))
    return with_weights(project, [np.array([[before], [1.0]])])


def is_right(question, start, given, version=2):
    return judge(question, start, given, version).is_met


def test_the_unchanged_weight_is_wrong():
    start = moving(0.1, 0.09916)
    assert precision_text(BIAS, start) == "Give at least 4 significant digits."
    assert judge(BIAS, start, "0.1") == (
        False,
        "the answer given is “0.1”; the right answer is 0.09916",
    )
    assert [is_right(BIAS, start, x) for x in ("0.09916", "0.0992", "0.0995")] == [1, 1, 0]


def test_every_updated_weight_of_the_example_is_told_from_the_one_before(torch):
    for student in ("ann", "bob", "cy"):
        start = personal(nnviz.load("homework"), "by-hand", student)
        weights = [torch.tensor(W, requires_grad=True) for W in start.network.weights]
        a = torch.tensor([1, 0.5, -1], dtype=torch.float64)
        for W in weights:
            a = torch.sigmoid(z := W[0] + a @ W[1:])
        ((z - 1) ** 2).sum().backward()
        for b, W in enumerate(weights, 1):
            for i, j in product(*map(range, W.shape)):
                question = Question("?", answer=Quantity("updated_weight", b, j + 1, i))
                digits = re.search(r"\d+", precision_text(for_students(question), start))[0]
                assert is_right(question, start, f"{(W - 0.1 * W.grad)[i, j].item():.{digits}g}")
                assert not is_right(question, start, str(W[i, j].item()))


def test_a_weight_that_stays_is_right_as_it_is():
    assert is_right(BIAS, moving(0.3, 0.3), "0.3")
    assert precision_text(BIAS, moving(0.3, 0.3)) == "Give at least 3 significant digits."


def test_students_who_were_told_no_digits_are_held_to_three():
    assert not is_right(BIAS, moving(0.1, 0.09916), "0.1", version=1)
    assert is_right(BIAS, moving(0.1, 0.09916), "0.099", version=1)
    assert is_right(BIAS, moving(0.9, 0.9003), "0.900", version=1)
    assert not is_right(BIAS, moving(0.9, 0.9003), "0.900", version=2)


@pytest.mark.parametrize(
    ("question", "said", "right", "wrong"),
    [
        (Question("?", answer=Quantity("weight")), "3 significant digits.", "1230", "1200"),
        (Question("?", answer=1.449, digits=2), "2 significant digits.", "1.4", "1.5"),
        (Question("?", answer=1.4449, tolerance=0.005), "2 decimal places.", "1.44", "1.45"),
        (Question("?", answer=1.449, tolerance=0.004), "3 decimal places.", "1.449", "1.44"),
        (Question("?", answer=Quantity("parameters")), "", "2", "2.01"),
    ],
)
def test_a_handout_tells_the_digits_and_no_answer(question, said, right, wrong):
    start, handed = moving(1234, 1234), for_students(question)
    assert handed.answer is None
    assert precision_text(handed, start).removeprefix("Give at least ") == said
    assert is_right(question, start, right)
    assert not is_right(question, start, wrong)


@pytest.mark.parametrize("notation", ["augmented", "separate"])
def test_a_worksheet_prints_the_point_and_every_weight_and_no_other_table(notation):
    start = nnviz.load("homework")
    formulas, numbers = by_hand.worksheet(Task(notation=notation), start)
    tables = [item for line in (*formulas, *numbers) for item in line if isinstance(item, Table)]
    cells = [cell.source for table in tables for row in table.cells for cell in row]
    given = [*[1] * (notation == "augmented"), 1, 0.5, -1, 1, *start.network.theta]
    assert sorted(float(cell.replace("−", "-")) for cell in cells) == pytest.approx(sorted(given))


@pytest.mark.parametrize(
    ("start", "own", "after", "reason"),
    [
        ('"homework"', "require.depth = 3", "", "can't have conditions"),
        ('"homework"', "", '[[task]]\ntext = "Train."', "task 2: .* its own start"),
        ('{ data = "xor", hidden = "12:tanh" }', "", "", "line 6, .* 11 neurons"),
    ],
)
def test_a_task_that_cannot_be_worked_by_hand_is_refused(
    tmp_path, capsys, start, own, after, reason
):
    text = (
        f'title = "T"\n[[task]]\nname = "a"\npoints = 1\nstart = {start}\nby_hand = true\n{own}\n'
        f'[[task.question]]\nask = "?"\nanswer = {{ of = "z" }}\n{after}'
    )
    folder = write(tmp_path / "week", {"assignment.toml": text})
    assert main(["handout", str(folder), "--out", str(tmp_path / "out.nnlesson")]) != 0
    assert re.search(reason, capsys.readouterr().err)


def test_of_many_points_a_handouts_worksheet_prints_the_one_that_is_asked_about():
    start = set_points(blank_project(), np.array([[n, -n] for n in np.arange(1.0, 21)]))
    task = Task(question=(for_students(Question("?", answer=Quantity("z", point=17))),))
    heading, point, following, *_ = by_hand.worksheet(task, start)[1]
    tables = [item for item in point if isinstance(item, Table)]
    assert [cell.source for table in tables for (cell,) in table.cells] == ["1", "17", "−17"]
    assert (heading[0].source, following[0].source) == ("Point 17", "Matrices")


def test_homework_does_not_hand_out_the_reason_for_an_answer():
    question = Question("?", ("Yes", "No"), "No", why="Because it is no.")
    assert for_students(question) == Question("?", ("Yes", "No"))
