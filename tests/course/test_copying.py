import json
import tomllib
import zipfile
from dataclasses import replace

import numpy as np
import pytest

import nnviz
from nnviz.course.hand_in import Answers, hand_in
from nnviz.course.handout import handout
from nnviz.course.marking.marks import Marker
from nnviz.course.reading import read_assignment
from nnviz.document import edits, storage, surgery
from nnviz.document.experiments.variables import varied
from tests.course.classroom import circle, write, zipped

TASK = """title = "T"
[[task]]
name = "t"
points = 1
require.train_loss.at_most = 9
start_may_meet = true
start = """
WIDE = '{ data = "circle", hidden = "16:tanh" }\n'
ASK = '\n[[task.question]]\nask = "?"\nanswer = '


def assignment_of(tmp_path, rest=WIDE, **files):
    return read_assignment(write(tmp_path / "week", {"assignment.toml": TASK + rest, **files}))


def given(assignment, student):
    return assignment.own_start(0, assignment.start(0), student)


def marks(tmp_path, assignment, works, version=2):
    files = {f"{w}.zip": hand_in(Answers(w, version=version), {"t": p}) for w, p in works.items()}
    students = Marker(assignment).mark_all(write(tmp_path / "in", files))
    return {each.student_id: each for each in students}


def remarks(*arguments, **options):
    found = marks(*arguments, **options)
    return {who: " ".join(each.remarks) for who, each in found.items() if each.remarks}


@pytest.mark.parametrize(
    ("rest", "is_own"),
    [
        (WIDE, True),
        ('"drawn.nnviz"', True),
        ('"homework"' + ASK + '{ of = "loss" }', True),
        (WIDE + "personal = false", False),
        (WIDE + "fixed = true", False),
        (WIDE + ASK + "0.25", False),
        (WIDE + '[[task]]\nname = "u"\npoints = 1' + ASK + "3", False),
        ('{ data = "circle", stop_epoch = 1, trained = true }', False),
        ('"typed.nnviz"', False),
        ('"typed.nnviz"\npersonal = true', True),
    ],
)
def test_a_start_is_a_students_own_unless_its_weights_matter(tmp_path, rest, is_own):
    projects = {"drawn": circle(2), "typed": edits.set_weights(circle(2), 1, (1, 0), 0.5)}
    files = {f"{name}.nnviz": storage.packed(each) for name, each in projects.items()}
    teachers = assignment_of(tmp_path, rest, **files)
    students = read_assignment(write(tmp_path, {"h.nnlesson": handout(teachers)}) / "h.nnlesson")
    ann, bob = (given(students, who).network.theta for who in ("ann", "bob"))
    assert (ann != bob).any() == is_own
    assert np.array_equal(ann, given(teachers, " ANN").network.theta)


def test_work_on_an_old_handout_is_numbered_1_and_needs_no_id(tmp_path):
    new = write(tmp_path, {"new.zip": handout(assignment_of(tmp_path))}) / "new.zip"
    with zipfile.ZipFile(new) as archive:
        assert tomllib.loads(archive.read("assignment.toml").decode())["version"] == 2
    old = zipped({"assignment.toml": "handout = true\n" + TASK + WIDE})
    old = read_assignment(write(tmp_path, {"old.zip": old}) / "old.zip")
    assert (old.version, old.needs_id(old.version)) == (1, False)


def test_old_work_is_marked_against_the_shared_start_and_not_accused(tmp_path):
    assignment = assignment_of(tmp_path, WIDE + ASK + '{ of = "weight", source = 1 }')
    start = circle(16)
    answers = {"student": "", "given": {"t": {1: str(start.network.weights[0][1, 0])}}}
    files = {"t.nnviz": storage.packed(nnviz.train(start, 5))}
    works = {
        f"{who}.zip": zipped(files | {"answers.json": json.dumps(answers | {"student": who})})
        for who in ("ann", "bob")
    }
    students = Marker(assignment).mark_all(write(tmp_path / "in", works))
    assert [(each.score, each.remarks) for each in students] == [(1, ())] * 2


@pytest.mark.parametrize(
    "disguise",
    [
        lambda project: nnviz.train(project, 60),
        lambda project: surgery.add_neuron(project, 1),
        lambda project: nnviz.with_settings(project, seed=7),
    ],
)
def test_a_friends_file_is_pointed_out_and_keeps_its_mark(tmp_path, disguise):
    assignment = assignment_of(tmp_path)
    ann, cy = (nnviz.train(given(assignment, who), 10) for who in ("ann", "cy"))
    found = marks(tmp_path, assignment, {"ann": ann, "bob": disguise(ann), "cy": cy})
    assert found["bob"].remarks[0] == "In “t”, the network seems to come from the start of ann."
    assert "seems to have been used by bob." in found["ann"].remarks[0]
    assert not found["cy"].remarks
    assert [each.score for each in found.values()] == [1, 1, 1]


def test_a_friends_weights_in_ones_own_project_are_pointed_out(tmp_path):
    assignment = assignment_of(tmp_path)
    ann = nnviz.train(given(assignment, "ann"), 30)
    bob = nnviz.train(nnviz.with_weights(given(assignment, "bob"), ann.network), 1)
    assert remarks(tmp_path, assignment, {"ann": ann, "bob": bob}) == {
        "ann": "In “t”, the weights are nearly the same as those of bob.",
        "bob": "In “t”, the weights are nearly the same as those of ann.",
    }


def test_a_network_from_outside_the_class_is_pointed_out(tmp_path):
    assignment = assignment_of(tmp_path)
    found = remarks(tmp_path, assignment, {"ann": given(assignment, "zed"), "bob": circle(3)})
    assert "another student ID" in found["ann"]
    assert "doesn't seem to come from this student's start" in found["bob"]


@pytest.mark.parametrize(
    "way",
    [
        lambda start: edits.set_seed(start, 42),
        lambda start: edits.reset(surgery.set_width(nnviz.train(start, 2), 1, 9)),
        lambda start: edits.set_data(edits.set_data(start, nnviz.load_data("xor")), start.data),
        lambda start: varied(start, 5, {"learning_rate": 0.01})[0],
        lambda start: edits.reset(
            nnviz.with_settings(start, initialization="zeros", batch_size="all")
        ),
    ],
)
def test_two_who_take_the_same_honest_way_are_not_pointed_out(tmp_path, way):
    assignment = assignment_of(tmp_path)
    works = {who: nnviz.train(way(given(assignment, who)), 5) for who in ("ann", "bob")}
    assert remarks(tmp_path, assignment, works) == {}


def test_reaching_the_only_minimum_is_no_copying(tmp_path):
    recipe = '{ data = "houses", optimizer = "sgd", learning_rate = 0.1, batch_size = "all" }'
    assignment = assignment_of(tmp_path, recipe)
    works = {who: nnviz.train(given(assignment, who), 300) for who in ("ann", "bob")}
    assert np.allclose(*(each.network.theta for each in works.values()), atol=1e-3)
    assert remarks(tmp_path, assignment, works) == {}


def test_going_on_from_the_teachers_weights_is_no_copying_but_a_friends_file_is(tmp_path):
    start = replace(nnviz.train(circle(16), 20), given_to="the teacher's own try")
    assignment = assignment_of(tmp_path, '"s.nnviz"', **{"s.nnviz": storage.packed(start)})
    works = {who: nnviz.train(given(assignment, who), 1) for who in ("ann", "bob", "cy")}
    assert remarks(tmp_path, assignment, works | {"dee": works["cy"]}).keys() == {"cy", "dee"}
