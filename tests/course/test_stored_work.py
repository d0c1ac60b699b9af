"""An assignment, its handout and a hand-in of version 2. They are never made anew."""

import shutil
import zipfile
from pathlib import Path

import nnviz
from nnviz.course.hand_in import Answers, read_answers
from nnviz.course.reading import read_assignment

SAMPLES = Path(__file__).with_name("samples")
HAND_IN = SAMPLES / "version-2.hand-in.zip"


def test_a_stored_handout_gives_a_student_the_same_start():
    handout = read_assignment(SAMPLES / "version-2.nnlesson")
    assert [task.key for task in handout.tasks] == ["paper", "dots", "words"]
    assert handout.tasks[0].question[1].digits == 3
    assert handout.tasks[2].question[0].choices == ("tanh", "identity")
    paper, dots = (handout.own_start(i, handout.start(i), "student-1") for i in (0, 1))
    assert paper.network.weights[0].tolist() == [
        [-0.9, -0.4],
        [-0.8, -0.9],
        [0.5, -0.9],
        [0.1, 0.9],
    ]
    assert (len(dots.data.train), len(dots.data.test), dots.given_to) == (12, 3, "600bf3b156895804")


def test_a_stored_hand_in_opens_whole(tmp_path):
    with zipfile.ZipFile(HAND_IN) as archive:
        archive.extractall(tmp_path)
    assert read_answers((tmp_path / "answers.json").read_bytes()) == Answers(
        student="student-1",
        given={"paper": {1: "17", 2: "-0.9"}, "words": {1: "tanh", 2: "It levels off."}},
        did={"dots": ["select_edge"]},
        finished=["paper", "dots"],
        task=2,
        is_handed_in=True,
        is_revealed=True,
        version=2,
    )
    project = nnviz.load(tmp_path / "dots.nnviz")
    assert (project.epoch, project.given_to) == (3, "600bf3b156895804")


def test_a_stored_hand_in_keeps_its_marks(tmp_path):
    shutil.copy(HAND_IN, tmp_path / "student.zip")
    (student,) = nnviz.mark(SAMPLES / "version-2", tmp_path)
    assert [task.score for task in student.tasks] == [2, 4, 1]
    assert (student.unread, student.remarks) == (1, [])
    assert "0.91 on 6 marking points" in student.tasks[1].feedback
