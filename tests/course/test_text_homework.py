"""A homework on text, from the handout to the marks."""

from itertools import product

import numpy as np

import nnviz
from nnviz.course.handout import handout
from nnviz.course.reading import read_assignment
from nnviz.course.starts import personal
from tests.course.test_marking_points import course, feedback, given, marks, rows_of, task

LAYERS = 'hidden = "embed:8,position,transformer:4", learning_rate = 0.02, batch_size = 16'
WANTED = """
require.loss.at_most = 1
require.accuracy.at_least = 0.5
require.uses = ["transformer", "attention"]
require.hidden = "embed:*,position,transformer:4"
"""


def test_a_transformer_is_marked_on_lines_that_the_handout_lacks(tmp_path, capsys):
    lines = "\n".join(f"{a}{b}{c}={c}" for a, b, c in product("abcde", repeat=3))
    start = f'{{ data = "own.txt", read_as = "lines", {LAYERS} }}'
    source = course(tmp_path, task("t", start, WANTED), **{"own.txt": lines})
    whole, copy = read_assignment(source).start(0), given(source)
    assert rows_of(*copy.start(0).data.splits.values()) == rows_of(whole.data.train)
    assert copy.is_personal(0, copy.start(0))
    ann, bob = (personal(copy.start(0), "t", name) for name in ("ann", "bob"))
    assert not np.array_equal(ann.network.theta, bob.network.theta)
    eve = nnviz.train(nnviz.with_data(ann, whole.data.with_each(lambda _: whole.data.test)), 1)
    found = marks(capsys, source, "t", ann=nnviz.train(ann, 25), bob=bob, eve=eve)
    assert [found[name]["score"] for name in ("ann", "bob", "eve")] == [4, 0, 0]
    assert f"on {len(whole.data.test)} marking points" in feedback(found["ann"])
    assert f"trained on {len(whole.data.test)} marking points" in feedback(found["eve"])


def test_students_test_on_the_end_of_their_prose(tmp_path):
    text = "".join(np.random.default_rng(0).choice(list("abcdef "), 900))
    start = f'{{ data = "own.txt", read_as = "prose", context = 8, {LAYERS} }}'
    source = course(tmp_path, task("t", start, WANTED), **{"own.txt": text})
    whole, theirs = read_assignment(source).start(0).data, given(source).start(0).data
    assert whole.inputs == 8
    assert np.array_equal(np.vstack([theirs.train.x, theirs.test.x]), whole.train.x)


def test_the_teacher_is_told_that_students_have_the_built_in_names(tmp_path):
    source, said = course(tmp_path, task("t", f'{{ data = "names", {LAYERS} }}', WANTED)), []
    handout(read_assignment(source), warn=said.append)
    assert "students can see the test points" in said[0]
