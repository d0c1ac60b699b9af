import csv
import io
import json
import re
import zipfile
from dataclasses import replace

import numpy as np
import pytest

import nnviz
from nnviz.assets import asset
from nnviz.cli import main
from nnviz.course.marking import marks
from nnviz.course.reading import read_assignment
from nnviz.data.dataset import Dataset
from nnviz.data.inputs import Numbers
from nnviz.data.split import Split
from nnviz.document import edits, storage
from tests.course.classroom import WEEK, circle, marked, solved, week, write, zipped


def feedback(student):
    return student["tasks"][0]["feedback"]


def test_the_example_solution_gets_all_but_the_written_answers_marks(capsys):
    (student,) = marked(capsys, asset("assignment"), asset("assignment/solution")).values()
    assert [task["score"] for task in student["tasks"]] == [4, 4, 2, 0]
    assert (student["score"], student["max_score"]) == (10, 12)


def test_full_marks_take_all_conditions_and_the_feedback_names_those_that_fail(tmp_path, capsys):
    files = {"ann/circle.nnviz": solved(), "bob/circle.nnviz": solved(width=9)}
    files["cy.zip"] = zipped({"circle.nnviz": storage.packed(circle(2))})
    found = marked(capsys, week(tmp_path), write(tmp_path / "in", files))
    assert {name: each["score"] for name, each in found.items()} == {"ann": 4, "bob": 2, "cy": 0}
    assert feedback(found["bob"]).startswith("Not met: parameters: at most 30 (this network: 37).")
    assert feedback(found["cy"]).startswith("Not met: accuracy: at least 95%")


def test_a_students_own_test_points_count_for_nothing(tmp_path, capsys):
    project = circle(2)
    x = project.data.test.x
    easy = Split(x, (project.predict(x)[:, 0] > 0.5).astype(int))
    forged = replace(
        project,
        data=Dataset("circle", Numbers(2), project.data.target, easy, easy.first(99)),
    )
    assert nnviz.evaluate(forged).test.accuracy == 1
    folder = write(tmp_path / "in", {"eve/circle.nnviz": storage.packed(forged)})
    (eve,) = marked(capsys, week(tmp_path), folder).values()
    truly = np.mean(easy.y == project.data.test.y)
    assert eve["score"] == 0
    told = float(re.search(r"this network: ([\d.]+)%", feedback(eve))[1])
    assert told == pytest.approx(100 * truly, abs=7)  # Two standard errors of 250 points.


def test_unseen_data_decides_the_mark_and_stays_out_of_the_handout(tmp_path, capsys):
    rows = "x1,x2,y\n0.0123,0,{0}\n0,0.02,{0}\n0.03,0,{0}\n0,0.04,{1}\n"
    answer = int(storage.unpack(io.BytesIO(solved()), "", 2**20).predict([[0, 0]])[0, 0] > 0.5)
    names = circle().data.classes[:: -1 if answer else 1]
    question = '[[task.question]]\nask = "How many?"\nanswer = 8675309\n'
    text = f'# The trick is tanh.\n{WEEK}data = "unseen.csv"\nresult = "It is 8675309."\n{question}'
    source = week(tmp_path, text, **{"unseen.csv": rows.format(*names), "notes.txt": "8675309"})
    folder = write(tmp_path / "in", {"ann/circle.nnviz": solved()})
    assert "this network: 75%" in feedback(marked(capsys, source, folder)["ann"])
    out = tmp_path / "week.nnlesson"
    assert main(["handout", str(source), "--out", str(out)]) == 0
    with zipfile.ZipFile(out) as archive:
        assert sorted(archive.namelist()) == ["assignment.toml", "circle.nnviz"]
        text = archive.read("assignment.toml").decode()
    assert not any(secret in text for secret in ("8675309", "trick", "unseen.csv"))
    assert read_assignment(out).tasks[0].question[0].ask == "How many?"
    assert main(["mark", str(out), str(folder)]) == 2
    assert "is a handout" in capsys.readouterr().err


def test_a_handout_never_replaces_its_assignment(tmp_path, capsys):
    source = write(
        tmp_path, {"week.zip": zipped({"w/assignment.toml": WEEK, "w/circle.nnviz": solved()})}
    )
    before = (path := source / "week.zip").read_bytes()
    assert main(["handout", str(path), "--out", str(path)]) == 2
    assert path.read_bytes() == before


def test_a_loss_is_the_teachers_whatever_the_student_trained_with(tmp_path, capsys):
    data = nnviz.load_data("houses")
    own = edits.set_scaling(nnviz.Project.create(data, [], loss="absolute"), False)
    own = edits.with_weights(own, [[[1000.0], [150], [0], [0]]])
    misses = 1000 + 150 * data.test.x[:, 0] - data.test.y[:, 0]
    loss, rmse = np.mean(misses**2) / data.train.y.var(), np.sqrt(np.mean(misses**2))
    text = 'title = "T"\n[[task]]\nname = "h"\npoints = 1\nstart = { data = "houses" }\n'
    for name, value in (("loss", loss), ("rmse", rmse)):
        text += f"require.{name} = {{ at_least = {0.999 * value}, at_most = {1.001 * value} }}\n"
    folder = write(tmp_path / "in", {"ann/h.nnviz": storage.packed(own)})
    ann = marked(capsys, week(tmp_path, text), folder)["ann"]
    assert ann["score"] == 1, feedback(ann)


def test_a_bad_file_costs_its_task_and_stops_nothing(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(marks, "SPARE_BYTES", 2**20)
    second = WEEK[WEEK.index("[[") :].replace('name = "circle"', 'name = "again"')
    houses = storage.packed(nnviz.Project.create(nnviz.load_data("houses"), []))
    bad = {
        "is missing. Found instead: essay.pdf": {"essay.pdf": "x"},
        "is damaged": {"circle.nnviz": solved()[:500]},
        "is empty": {"circle.nnviz": b""},
        "is too large": {"circle.nnviz": bytes(2**21)},
        "unpacks to more than": {"circle.nnviz": zipped({"project.json": bytes(2**22)})},
        "The network takes 3 inputs": {"circle.nnviz": houses},
        "Several files": {"a/circle.nnviz": solved(), "b/circle.nnviz": solved(1)},
    }
    files = {
        f"{n}.zip": zipped({**own, "again.nnviz": solved()}) for n, own in enumerate(bad.values())
    }
    folder = write(tmp_path / "in", {**files, "torn.zip": files["0.zip"][:99], "rar.rar": "x"})
    (folder / "nothing").mkdir()
    found = marked(capsys, week(tmp_path, WEEK + second), folder)
    for n, reason in enumerate(bad):
        assert reason in feedback(found[str(n)])
        assert [task["score"] for task in found[str(n)]["tasks"]] == [0, 4]
    assert "torn.zip can't be opened" in feedback(found["torn"])
    assert "rar.rar" in feedback(found["rar.rar"])
    assert feedback(found["nothing"]) == "circle.nnviz is missing."


def test_identical_trained_weights_are_pointed_out(tmp_path, capsys):
    copy = storage.unpack(io.BytesIO(solved()), "", 2**20)
    works = {"ann": solved(), "bob": storage.packed(edits.weights_only(copy)), "cy": solved(1)}
    works |= dict.fromkeys(("idle", "lazy"), storage.packed(circle(2)))
    works |= dict.fromkeys(("new", "raw"), storage.packed(circle(5)))
    folder = write(tmp_path / "in", {f"{who}/circle.nnviz": work for who, work in works.items()})
    found = marked(capsys, week(tmp_path), folder)
    assert {n: s["same_as"] for n, s in found.items() if s["same_as"]} == {
        "ann": ["bob"],
        "bob": ["ann"],
    }


LAYOUTS = {
    "canvas": ("doejane_101_9001_circle.nnviz", "roeal_LATE_102_9002_circle-1.nnviz"),
    "canvas zips": ("doejane_101_9001_Week 2 answers.zip", "roeal_late_102_9002_my_work-2.zip"),
    "moodle": (
        "Jane Doe_101_assignsubmission_file_/circle.nnviz",
        "Al Roé_102_assignsubmission_file/answers.zip",
    ),
    "flat moodle": (
        "Jane Doe_101_assignsubmission_file_circle.nnviz",
        "Al Roé_102_assignsubmission_file_week_2.zip",
    ),
    "wrapped": ("all/jane/Circle.NNVIZ", "all/al_2024_1_x.zip"),
    "copies": ("jane/week 2/circle (1).nnviz", "al/circle.nnviz.nnviz"),
    "backslashes": ("jane\\circle.nnviz", "al\\work.zip"),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_downloads_are_read_as_platforms_lay_them_out(tmp_path, capsys, layout):
    files = {
        name: zipped({"work/circle.nnviz": solved(n)}) if name.endswith(".zip") else solved(n)
        for n, name in enumerate(LAYOUTS[layout])
    }
    files |= {"__MACOSX/x/._circle.nnviz": "x", ".DS_Store": "x", "readme.txt": "x"}
    write(tmp_path, {"submissions.zip": zipped(files)})
    found = marked(capsys, week(tmp_path), tmp_path / "submissions.zip").values()
    assert [each["score"] for each in found] == [4, 4]
    if "canvas" in layout or "moodle" in layout:
        names = {"doejane", "roeal"} if "canvas" in layout else {"Jane Doe", "Al Roé"}
        assert {each["student"] for each in found} == names
        assert {each["platform_id"] for each in found} == {"101", "102"}


def test_a_students_files_are_gathered_and_namesakes_kept_apart(tmp_path, capsys):
    files = {
        "Jo Li_1_assignsubmission_file_/circle.nnviz": solved(),
        "Jo Li_1_assignsubmission_onlinetext_/onlinetext.html": "Sorry it is late",
        "Jo Li_2_assignsubmission_onlinetext_/onlinetext.html": "I could not do it",
    }
    found = marked(capsys, week(tmp_path), write(tmp_path / "in", files)).values()
    assert [(each["platform_id"], each["score"]) for each in found] == [("1", 4), ("2", 0)]


def test_the_spreadsheet_has_marks_and_feedback_and_names_stay_text(tmp_path):
    folder = write(tmp_path / "in", {"=1+1/circle.nnviz": solved(), "Zoë/circle.nnviz": solved()})
    out = tmp_path / "marks.csv"
    assert main(["mark", str(week(tmp_path)), str(folder), "--out", str(out)]) == 0
    first, second = csv.DictReader(out.read_text("utf-8-sig").splitlines())
    assert (first["name"], second["name"]) == ("'=1+1", "Zoë")
    assert (first["score"], first["circle"]) == ("4", "4")
    assert first["remark"].startswith("In “circle”, the weights are the same as those of Zoë.")
    assert "parameters: at most 30 (this network: 17)" in first["circle feedback"]


def test_each_student_is_marked_on_numbers_of_their_own(tmp_path, capsys, torch):
    assignment = read_assignment(asset("assignment"))

    def answers(student):
        start = assignment.own_start(0, assignment.start(0), student)
        weights = [torch.tensor(W, requires_grad=True) for W in start.network.weights]
        a, sums = torch.tensor(start.data.train.x[0], dtype=torch.float64), []
        for W in weights:
            sums.append(W[0] + a @ W[1:])
            a = torch.sigmoid(sums[-1])
        ((sums[-1] - start.data.train.y.item()) ** 2).sum().backward()
        gradient = f"{weights[2].grad[1, 0].item():.3g}".replace(".", ",")
        return {"by-hand": {1: f"{sums[0][1].item():.3g}", 2: gradient}}

    handed = {"ann": ("A 17", "a  17"), "bob": ("B 4", "A 17"), "cy": ("A 17", "A 17")}
    files = {
        f"{who}/answers.json": json.dumps({"student": typed, "given": answers(worked_for)})
        for who, (typed, worked_for) in handed.items()
    }
    found = marked(capsys, asset("assignment"), write(tmp_path, files))
    assert [each["tasks"][0]["score"] for each in found.values()] == [4, 0, 4]
    assert found["cy"]["same_id_as"] == ["ann"]
