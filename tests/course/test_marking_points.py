"""Marks are given on points that students don't have, and only for what they did."""

import io
import zipfile
from dataclasses import replace
from itertools import product

import numpy as np
import pytest

import nnviz
from nnviz.cli import main
from nnviz.course.handout import handout
from nnviz.course.marking.keys import keys_of
from nnviz.course.questions import right_answer
from nnviz.course.reading import read_assignment
from nnviz.data.split import Split
from nnviz.data.splitting import with_splits
from nnviz.document import edits, storage
from nnviz.engine.trainer import carry_on
from tests.course.classroom import WEEK, circle, marked, solved, week, write

SCORED = "require.accuracy.at_least = 0.9\n"


def task(name, start, more=SCORED):
    return f'[[task]]\nname = "{name}"\npoints = 4\nstart = {start}\n{more}'


def course(tmp_path, *tasks, **files):
    return write(tmp_path / "week", {"assignment.toml": 'title = "T"\n' + "".join(tasks), **files})


def given(source):
    out = source.parent / "out.nnlesson"
    out.write_bytes(handout(read_assignment(source)))
    return read_assignment(out)


def marks(capsys, source, name, **projects):
    files = {f"{who}/{name}.nnviz": storage.packed(each) for who, each in projects.items()}
    return marked(capsys, source, write(source.parent / "in", files))


def feedback(student):
    return student["tasks"][0]["feedback"]


def rows_of(*splits):
    return {tuple(row) for split in splits for row in split.x.tolist()}


def training_on(project, train):
    return replace(project, data=with_splits(project.data, train, None, project.data.test))


def patients():
    """Three rows for each of 80. The first column tells the class, and the second the patient."""
    random = np.random.default_rng(0)
    lines = [
        f"P{n:03},{random.normal(n % 2 * 4, 0.3):.5f},{n + random.random() / 2:.5f},{'ab'[n % 2]}"
        for n in range(80)
        for _ in range(3)
    ]
    return {"own.csv": "\n".join(["patient_id,level,place,kind", *lines])}


def test_learning_the_visible_points_of_a_generated_set_does_not_pay(tmp_path, capsys):
    data = nnviz.load_data("spiral", size=12)
    seen = Split.joined(data.train, data.test)
    start = nnviz.Project.create(data, [nnviz.Layer(32, "tanh")] * 2)
    crammed = nnviz.train(training_on(start, seen), 400)
    assert nnviz.evaluate(crammed).test.accuracy == 1
    source = course(tmp_path, task("t", '{ data = "spiral", size = 12 }'))
    (eve,) = marks(capsys, source, "t", eve=crammed).values()
    assert eve["score"] == 0
    assert "on 12,000 marking points" in feedback(eve)
    assert marks(capsys, source, "t", eve=crammed)["eve"] == eve


@pytest.mark.parametrize("name", ["wave", "two-clouds", "cat-sketches"])
def test_fresh_points_are_none_of_the_starts(tmp_path, name):
    source = course(tmp_path, task("t", f'{{ data = "{name}" }}', "require.loss.at_most = 0.01\n"))
    (key,) = keys_of(read_assignment(source), carry_on)
    fresh = key.data_for(key.start).test
    assert len(fresh) >= 990
    assert not rows_of(fresh) & rows_of(*key.start.data.splits.values())


def test_a_handout_lacks_the_teachers_test_points_in_every_task(tmp_path):
    other = task("u", '{ data = "own.csv", test_fraction = 0.5 }', "require.depth = 3\n")
    source = course(tmp_path, task("t", '{ data = "own.csv" }'), other, **patients())
    whole, copy = read_assignment(source).start(0).data, given(source)
    assert sorted(each.name for each in copy.folder.iterdir()) == [
        "assignment.toml",
        "t.nnviz",
        "u.nnviz",
    ]
    for index in range(2):
        assert rows_of(*copy.start(index).data.splits.values()) == rows_of(whole.train)
    data = copy.start(0).data
    assert len(data.test) == pytest.approx(len(whole.train) / 5, abs=3)
    assert not set(data.test.x[:, 1] // 1) & set(data.train.x[:, 1] // 1)


def test_hiding_changes_no_answer(tmp_path):
    asks = "".join(
        f'[[task.question]]\nask = "?"\nanswer = {{ of = "loss", point = {n} }}\n'
        for n in range(1, 9)
    )
    start = '{ data = "own.csv", validation_fraction = 0.2 }'
    source = course(tmp_path, task("t", start, SCORED + asks), **patients())
    teacher, theirs = read_assignment(source), given(source).start(0)
    assert rows_of(theirs.data.validation) == rows_of(teacher.start(0).data.validation)
    for question in teacher.tasks[0].question:
        assert right_answer(question, theirs) == right_answer(question, teacher.start(0))


def test_training_on_marking_points_earns_nothing(tmp_path, capsys):
    source = course(tmp_path, task("t", '{ data = "own.csv" }'), **patients())
    start, whole = given(source).start(0), read_assignment(source).start(0)
    leaked = Split.joined(start.data.train, whole.data.test.first(10))
    works = {
        "ann": edits.set_validation(start, 0.3),
        "bob": training_on(start, Split.joined(start.data.train, start.data.test)),
        "old": whole,
        "eve": training_on(start, leaked),
    }
    found = marks(capsys, source, "t", **{who: nnviz.train(p, 150) for who, p in works.items()})
    assert [found[who]["score"] for who in works] == [4, 4, 4, 0]
    assert "trained on 10 marking points" in feedback(found["eve"])
    assert main(["mark", str(source), str(tmp_path / "in")]) == 0
    assert capsys.readouterr().out.count("trained on 10 marking points") == 1


def test_rows_that_are_equal_by_chance_accuse_nobody(tmp_path, capsys):
    cells = np.random.default_rng(0).integers(0, 4, (300, 4))
    lines = [",".join(["wxyz"[n] for n in row] + ["ab"[int(row[0] > 1)]]) for row in cells]
    table = {"own.csv": "\n".join(["p,q,r,s,kind", *lines])}
    source = course(tmp_path, task("t", '{ data = "own.csv" }'), **table)
    start = given(source).start(0)
    every = np.array(list(product(range(4), repeat=4)))
    made_up = Split(np.eye(4)[every].reshape(len(every), -1), (every[:, 0] > 1).astype(int))
    works = {"ann": edits.set_validation(start, 0.2), "bob": training_on(start, made_up)}
    found = marks(capsys, source, "t", **{who: nnviz.train(p, 150) for who, p in works.items()})
    assert [each["score"] for each in found.values()] == [4, 4]


def test_a_data_file_counts_only_with_the_rows_that_the_start_lacks(tmp_path, capsys):
    lines = patients()["own.csv"].splitlines()
    files = {"own.csv": "\n".join(lines[:151]), "all.csv": "\n".join(lines)}
    source = course(
        tmp_path, task("t", '{ data = "own.csv" }', SCORED + 'data = "all.csv"'), **files
    )
    ann = marks(capsys, source, "t", ann=nnviz.train(given(source).start(0), 150))["ann"]
    assert "on 90 marking points" in feedback(ann)


@pytest.mark.parametrize(
    ("start", "more", "is_told"),
    [
        ("penguins", "", True),
        ("penguins", 'data = "penguins"', True),
        ("xor", 'data = "xor"', False),
    ],
)
def test_the_teacher_is_told_of_points_that_cannot_be_hidden(
    tmp_path, capsys, start, more, is_told
):
    source = course(tmp_path, task("t", f'"{start}"', SCORED + more))
    assert main(["handout", str(source), "--out", str(out := tmp_path / "t.nnlesson")]) == 0
    assert ("t: The penguins data comes with nnviz" in capsys.readouterr().err) == is_told
    assert read_assignment(out).tasks[0].unseen != is_told


def test_a_start_that_solves_its_task_is_handed_out_only_on_request(tmp_path, capsys):
    source = week(tmp_path, WEEK + "personal = false\n", **{"circle.nnviz": solved()})
    command = ["handout", str(source), "--out", str(out := tmp_path / "t.nnlesson")]
    assert main(command) == 2
    assert "already meets all the conditions" in capsys.readouterr().err
    assert not out.exists()
    folder = write(tmp_path / "in", {"ann/circle.nnviz": solved()})
    assert marked(capsys, source, folder)["ann"]["score"] == 0
    write(source, {"assignment.toml": WEEK + "personal = false\nstart_may_meet = true\n"})
    assert main(command) == 0
    assert zipfile.is_zipfile(out)
    assert marked(capsys, source, folder)["ann"]["score"] == 4


def test_part_marks_take_real_work(tmp_path, capsys):
    text = WEEK.replace("at_most = 30 }", "at_most = 16 }, uses = 'tanh'")
    source = week(tmp_path, text, **{"circle.nnviz": storage.packed(circle(9))})
    found = marks(
        capsys,
        source,
        "circle",
        one_too_many=storage.unpack(io.BytesIO(solved()), "", 2**20),
        untouched=circle(9),
        one_epoch=nnviz.train(circle(9), 1),
        only_smaller=circle(2),
        **{f"seed{n}": circle(3, seed=n) for n in range(10)},
    )
    assert {who: each["score"] for who, each in found.items() if each["score"]} == {
        "one_too_many": 2
    }


def test_a_score_that_is_just_missed_earns_half(tmp_path, capsys):
    """The noise of the wave is 0.1, so no network gets far below that."""
    start = '{ data = "wave", hidden = "16:tanh" }'
    source = course(tmp_path, task("t", start, "require.rmse.at_most = 0.09\n"))
    first = read_assignment(source).start(0)
    found = marks(capsys, source, "t", ann=nnviz.train(first, 600), bob=nnviz.train(first, 3))
    assert [each["score"] for each in found.values()] == [2, 0]


def test_without_scores_only_what_the_start_lacked_earns_marks(tmp_path, capsys):
    require = "require = { depth = 3, width = 5, parameters = { at_most = 99 } }\n"
    source = course(tmp_path, task("t", '{ data = "circle", hidden = "2:tanh" }', require))
    found = marks(capsys, source, "t", all=circle(5, 2), half=circle(5), none=circle(3))
    assert [each["score"] for each in found.values()] == [4, 2, 0]
