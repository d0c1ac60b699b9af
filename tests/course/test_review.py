"""The teacher's points, changed marks and comments count, and outlast what changes around them."""

import io
import shutil
import zipfile
from pathlib import Path

import pytest

from nnviz.course.hand_in import Answers
from nnviz.course.handout import handout
from nnviz.course.marking.marks import Marker
from nnviz.course.marking.review import Review
from nnviz.course.marking.review_file import ReviewFile
from nnviz.course.reading import read_assignment
from nnviz.errors import InputError
from tests.course.classroom import marked, solved, week, write, zipped

WHY = """
[[task]]
name = "why"
points = 6
question = [
    { ask = "Which is larger?", choices = ["1", "2"], answer = "2" },
    { ask = "Why a hidden layer?", written = true },
    { ask = "Why test points?", written = true },
]
"""
ESSAY = 'title = "Essay"\n' + WHY
SAMPLE = Path(__file__).parent / "samples" / "version-1.review.jsonl"


def answers(student, *given, task="why"):
    return Answers(student, {task: dict(enumerate(given, 1))}).encoded()


ANN, BOB = answers("a1", "2", "It bends.", "To check."), answers("b2", "1", "No idea.", "")
CLASS = {"ann/answers.json": ANN, "bob/answers.json": BOB}


def reviewing(source, download):
    assignment = read_assignment(source)
    file = ReviewFile(assignment)
    computed = Marker(assignment).computed(download, lambda share: None)
    return Review(assignment, computed, file.read().decisions), file


def marks(source, download):
    students = Marker(read_assignment(source)).mark_all(download)
    return {each.submission.student: each for each in students}


def decide(source, download):
    """Ann has 2 + 1.5 and one unread answer. Bob has 3 in place of 0."""
    review, file = reviewing(source, download)
    review.give(0, 0, 2, 1.5)
    review.comment(0, "Well put.")
    review.give(1, 0, 0, 3)
    file.add(review.decisions)
    return file


@pytest.fixture
def essay(tmp_path):
    return write(tmp_path / "essay", {"assignment.toml": ESSAY})


@pytest.fixture
def download(tmp_path):
    return write(tmp_path / "first", CLASS)


def summary(students):
    return {name: (s.score, s.unread, s.comment) for name, s in students.items()}


DECIDED = {"ann": (3.5, 1, "Well put."), "bob": (3, 0, "")}


def test_written_answers_count_nothing_until_read_and_an_empty_one_needs_no_reading(
    essay, download
):
    assert summary(marks(essay, download)) == {"ann": (2, 2, ""), "bob": (0, 1, "")}
    assert [each.name for each in essay.iterdir()] == ["assignment.toml"]


def test_the_command_line_gives_the_teachers_marks(essay, download, capsys):
    decide(essay, download)
    students = marked(capsys, essay, download)
    assert [each["score"] for each in students.values()] == [3.5, 3]
    assert "Question 2: 1.5 of 2. Question 3: not read" in students["ann"]["tasks"][0]["feedback"]


def test_a_file_of_version_1_is_read(essay, download):
    shutil.copy(SAMPLE, essay / "assignment.review.jsonl")
    assert summary(marks(essay, download)) == DECIDED


def test_a_decision_can_be_taken_back(essay, download):
    decide(essay, download)
    review, file = reviewing(essay, download)
    review.give(0, 0, 2, None)
    review.comment(0, "")
    review.give(1, 0, 0, None)
    file.add(review.decisions)
    assert summary(marks(essay, download)) == {"ann": (2, 2, ""), "bob": (0, 1, "")}


def test_students_are_recognized_under_other_names_in_another_order(essay, download, tmp_path):
    decide(essay, download)
    later = {
        "Zoe Ann_7_assignsubmission_file_/final.zip": zipped({"answers.json": ANN}),
        "Al Bob_8_assignsubmission_file_/answers.json": BOB,
        "ann_9_assignsubmission_file_/answers.json": answers("c3", "2", "It bends.", "To check."),
    }
    assert summary(marks(essay, write(tmp_path / "later", later))) == {
        "Zoe Ann": DECIDED["ann"],
        "Al Bob": DECIDED["bob"],
        "ann": (2, 2, ""),
    }


def test_a_mark_for_a_copy_never_goes_to_its_original(essay, download, tmp_path):
    both = write(tmp_path / "both", {"ann/answers.json": ANN, "cy/answers.json": ANN})
    review, file = reviewing(essay, both)
    review.give(1, 0, 0, 0)
    file.add(review.decisions)
    assert [each.score for each in marks(essay, both).values()] == [2, 0]
    assert marks(essay, download)["ann"].score == 2
    assert reviewing(essay, download)[0].absent == ["cy"]


def test_a_decision_about_work_that_has_changed_is_shown_and_not_counted(essay, download, tmp_path):
    decide(essay, download)
    again = {
        "ann/answers.json": answers("a1", "2", "It curves.", "To check."),
        "bob/answers.json": answers("b2", "2", "No idea.", ""),
    }
    ann, bob = marks(essay, write(tmp_path / "later", again)).values()
    assert (ann.score, ann.unread, ann.comment, ann.earlier_comment) == (2, 2, "", "Well put.")
    assert ann.tasks[0].written[0].earlier == 1.5
    assert "look again at question 2 of why and your comment" in ann.remarks[0]
    assert (bob.score, bob.tasks[0].earlier) == (2, 3)


def test_points_stay_with_an_answer_that_is_handed_in_again(essay, download, tmp_path):
    decide(essay, download)
    again = {"ann/answers.json": answers("a1", "1", "It  bends.\n", "Other words.")}
    assert marks(essay, write(tmp_path / "later", again))["ann"].score == 1.5


def test_a_changed_mark_is_about_one_network(tmp_path):
    first = write(tmp_path / "first", {"ann/circle.nnviz": solved()})
    review, file = reviewing(source := week(tmp_path), first)
    review.give(0, 0, 0, 1.25)
    file.add(review.decisions)
    assert marks(source, first)["ann"].score == 1.25
    later = write(tmp_path / "later", {"ann/circle.nnviz": solved(seed=1)})
    (mark,) = marks(source, later)["ann"].tasks
    assert (mark.earlier, mark.changed_from) == (1.25, None)


def test_decisions_follow_a_task_that_is_renamed_moved_and_worth_more(essay, download, tmp_path):
    decide(essay, download)
    first = '[[task]]\nname = "new"\npoints = 1\nquestion = [{ ask = "And?", written = true }]\n'
    moved = WHY.replace('"why"', '"reasons"').replace("points = 6", "points = 12")
    write(essay, {"assignment.toml": f'title = "Essay 1"\n{first}{moved}'})
    later = {name: text.replace(b'"why"', b'"reasons"') for name, text in CLASS.items()}
    students = marks(essay, write(tmp_path / "later", later))
    assert summary(students) == {"ann": (7, 1, "Well put."), "bob": (6, 0, "")}


def test_points_for_a_deleted_question_go_to_no_other_with_the_same_answer(essay, tmp_path):
    download = write(tmp_path / "in", {"ann/answers.json": answers("a1", "2", "Yes.", "Yes.")})
    review, file = reviewing(essay, download)
    review.give(0, 0, 3, 2)
    file.add(review.decisions)
    last = '{ ask = "Why test points?", written = true },'
    write(essay, {"assignment.toml": ESSAY.replace(last, "")})
    (ann,) = marks(essay, download).values()
    assert (ann.score, ann.unread) == (3, 1)
    assert "question 3 of why don't count" in ann.remarks[0]


def test_a_folder_that_is_copied_for_a_new_assignment_brings_no_decisions(
    essay, download, tmp_path
):
    decide(essay, download)
    other = shutil.copytree(essay, tmp_path / "next week")
    write(other, {"assignment.toml": 'title = "Next"\n' + WHY})
    later = write(tmp_path / "later", {"ann/answers.json": answers("a1", "2", "New.", "")})
    assert marks(other, later)["ann"].remarks == ()


def test_two_windows_lose_nothing_of_each_other(essay, download):
    (one, file), (two, _) = reviewing(essay, download), reviewing(essay, download)
    one.give(0, 0, 2, 1)
    two.give(0, 0, 3, 2)
    file.add(one.decisions)
    two.include(file.add(two.decisions))
    assert two.students[0].score == marks(essay, download)["ann"].score == 5


def test_the_review_of_a_zip_lies_beside_it_and_moves_with_it(download, tmp_path):
    folder = write(tmp_path / "here", {"essay.zip": zipped({"assignment.toml": ESSAY})})
    decide(folder / "essay.zip", download)
    moved = folder.rename(tmp_path / "there")
    assert summary(marks(moved / "essay.zip", download)) == DECIDED


def test_a_place_that_cannot_be_written_is_no_obstacle(essay, download):
    (essay / "assignment.review.jsonl").mkdir()
    decide(essay, download)
    assert summary(marks(essay / "assignment.toml", download)) == DECIDED


@pytest.mark.parametrize("damage", [lambda b: b[:-40], lambda b: b"\xff\0" * 50, lambda b: b""])
def test_a_damaged_file_is_mended_from_its_copy(essay, download, damage):
    file = decide(essay, download)
    beside, copy = file.paths
    beside.write_bytes(damage(beside.read_bytes()))
    assert summary(marks(essay, download)) == DECIDED
    file.add([])
    copy.unlink()
    assert summary(marks(essay, download)) == DECIDED


def test_damage_without_a_copy_costs_one_line_and_is_reported(essay, download):
    (essay / "assignment.review.jsonl").write_bytes(SAMPLE.read_bytes()[:-40])
    ann, bob = marks(essay, download).values()
    assert (ann.score, ann.comment, bob.score) == (3.5, "", 3)
    assert "1 damaged line" in bob.remarks[0]


def test_a_newer_file_is_refused(essay, download):
    write(essay, {"assignment.review.jsonl": '{"version": 2}\n'})
    with pytest.raises(InputError, match="newer nnviz"):
        marks(essay, download)


def test_the_handout_holds_no_review(essay, download):
    decide(essay, download)
    names = zipfile.ZipFile(io.BytesIO(handout(read_assignment(essay)))).namelist()
    assert names == ["assignment.toml"]
