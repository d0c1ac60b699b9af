"""200 hand-ins in a zip as Canvas gives it, marked by the command: python -m benchmarks.marking

One class has the example assignment's tasks. The other has a 784-200-10 network for each
student, scored on MNIST's 10,000 test digits. No two students have the same weights.

Then 200 honest students and 40 who copy do four tasks, and the remarks are counted. A number after
the command gives another class.
"""

import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time

import numpy as np

import nnviz
from benchmarks.classroom import ASSIGNMENT, COPIES, HONEST, TASKS
from nnviz.assets import asset
from nnviz.course.hand_in import Answers, hand_in, read_answers
from nnviz.course.marking.fingerprints import close_pairs, fingerprint
from nnviz.course.marking.marks import Marker
from nnviz.course.reading import read_assignment
from nnviz.document import edits

STUDENTS, MOST = 200, 30
DIGITS = """title = "Digits"
[[task]]
name = "digits"
points = 1
start = { data = "mnist" }
require = { accuracy = { at_least = 0.9 } }
"""


def varied(project, random):
    weights = [W + random.normal(0, 1e-4, W.shape).astype(W.dtype) for W in project.network.weights]
    return nnviz.with_weights(project, weights)


def measure(name, assignment, projects, folder):
    random = np.random.default_rng(0)
    answers = read_answers(asset("assignment/solution/answers.json").read_bytes())
    with zipfile.ZipFile(download := folder / "submissions.zip", "w") as archive:
        for n in range(STUDENTS):
            own = {task: varied(project, random) for task, project in projects.items()}
            archive.writestr(f"student{n}_{100 + n}_{9000 + n}_answers.zip", hand_in(answers, own))
    start = sum(os.times()[2:4])
    command = sys.executable, "-m", "nnviz", "mark", assignment, download, "--json"
    students = json.loads(subprocess.check_output(command))["students"]
    seconds = sum(os.times()[2:4]) - start
    # The task "explain" has a written answer, which gets no points until a teacher has read it.
    marked = ([task for task in each["tasks"] if task["name"] != "explain"] for each in students)
    full = sum(all(task["score"] == task["max_score"] for task in tasks) for tasks in marked)
    size = download.stat().st_size / 1e6
    print(f"{name}: {seconds:.1f} s of CPU for {size:.0f} MB, {full} with full marks")
    return seconds < MOST and full == STUDENTS


def remarks(folder, seed):
    (folder / "assignment.toml").write_text(ASSIGNMENT)
    assignment, random = read_assignment(folder), np.random.default_rng(seed)
    starts = [assignment.start(index) for index in range(len(TASKS))]

    def given(student):
        for index, (task, (_, epochs)) in enumerate(TASKS.items()):
            yield task, assignment.own_start(index, starts[index], student), epochs

    def flagged(works):
        with zipfile.ZipFile(download := folder / "class.zip", "w") as archive:
            for student, projects in works.items():
                archive.writestr(f"{student}.zip", hand_in(Answers(student), projects))
        students = Marker(assignment).mark_all(download)
        return {(s.student_id, t) for s in students for t in TASKS if f"“{t}”" in str(s.remarks)}

    works, plain = {}, []
    for student in (f"s{seed}-{n}" for n in range(STUDENTS)):
        way = len(works) % len(HONEST)
        works[student] = {task: HONEST[way](start, n) for task, start, n in given(student)}
        plain += [student] if way in (0, 2, 3, 7, 11) else []  # Trained, with the given layers.
    accused = flagged(works)
    print(f"honest: {len(accused)} of {len(works) * len(TASKS)} networks have a remark", *accused)
    friends = iter(random.permutation(plain))
    copiers = {kind: [f"c{seed}-{k}-{n}" for n in range(5)] for k, kind in enumerate(COPIES)}
    for kind, students in copiers.items():
        for student in students:
            theirs = works[next(friends)]
            works[student] = {t: COPIES[kind](theirs[t], own, n) for t, own, n in given(student)}
    caught = flagged(works)
    for kind, students in copiers.items():
        counts = (f"{task} {sum((each, task) in caught for each in students)}" for task in TASKS)
        print(f"{kind}, caught of 5: {', '.join(counts)}")
    return not accused


def comparing(project):
    for students in (STUDENTS, 10 * STUDENTS):
        prints = [fingerprint(edits.set_seed(project, seed)) for seed in range(students)]
        start = process_time()
        pairs = len(list(close_pairs(prints)))
        print(f"comparing {students} networks: {process_time() - start:.2f} s, {pairs} close pairs")


def main():
    solution = {
        path.stem: nnviz.load(path) for path in asset("assignment/solution").glob("*.nnviz")
    }
    digits = nnviz.Project.create(nnviz.load_data("mnist"), [nnviz.Layer(200, "relu")])
    with TemporaryDirectory() as name:
        (Path(name) / "assignment.toml").write_text(DIGITS)
        example = measure("example", asset("assignment"), solution, Path(name))
        mnist = measure("MNIST", name, {"digits": nnviz.train(digits, 1)}, Path(name))
        is_fair = remarks(Path(name), int(sys.argv[1]) if sys.argv[1:] else 1)
    comparing(digits)
    return 0 if example and mnist and is_fair else 1


if __name__ == "__main__":
    sys.exit(main())
