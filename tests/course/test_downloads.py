"""Each student of a download gets one row, under the name and ID that the platform gave."""

import json
import unicodedata

import pytest

import nnviz
from nnviz.assets import asset
from nnviz.course.hand_in import Answers
from tests.course.classroom import WEEK, marked, solved, week, write, zipped
from tests.outside import outside

QUIZ = """title = "Quiz"

[[task]]
name = "sum"
points = 2
question = [{ ask = "What is 1 + 1?", choices = ["2", "3"], answer = "2" }]
"""


def answers(student, given="2"):
    return Answers(student, {"sum": {1: given}}).encoded()


def hand_in(student, given="2"):
    return zipped({"answers.json": answers(student, given)})


@pytest.fixture(params=["folder", "zip"])
def mark(request, tmp_path):
    def mark(files):
        quiz = write(tmp_path / "quiz", {"assignment.toml": QUIZ})
        if request.param == "zip":
            return nnviz.mark(quiz, write(tmp_path, {"all.zip": zipped(files)}) / "all.zip")
        return nnviz.mark(str(quiz), str(write(tmp_path / "all", files)))

    return mark


def rows(students):
    return [(each.student, each.platform_id, each.score) for each in students]


AT, LATER = "attempt_2026-03-01-10-00-00", "attempt_2026-03-02-09-00-00"
METADATA = """
submission_7:
  :submitters:
  - :name: Ann Lee
    :sid: '11'
  :created_at: 2026-03-01 10:00:00.000000000 Z
submission_8:
  :submitters:
  - {":name": Bo Ek, ":sid": 12}
"""
ANN, BO = hand_in("40011"), hand_in("40012", "3")
BOTH = [("Ann Lee", "11", 2), ("Bo Ek", "12", 0)]
PLATFORMS = {
    "Canvas": (
        {"leeann_11_901_quiz.zip": ANN, "ekbo_LATE_12_902_quiz.zip": BO},
        [("ekbo", "12", 0), ("leeann", "11", 2)],
    ),
    "Moodle": (
        {
            "Ann Lee_11_assignsubmission_file/q.zip": ANN,
            "Bo Ek_12_assignsubmission_file_/q.zip": BO,
        },
        BOTH,
    ),
    "Blackboard": (
        {
            f"Lab_2_11_{AT}_quiz.zip": hand_in("40011", "3"),
            f"Lab_2_11_{LATER}_quiz.zip": ANN,
            f"Lab_2_11_{LATER}.txt": "Name: Ann Lee (11)\nAssignment: Lab 2\n",
            f"Lab_2_12_{AT}_answers.json": answers("40012", "3"),
        },
        [("12", "12", 0), ("Ann Lee", "11", 2)],
    ),
    "Brightspace": (
        {
            "11-500 - Ann Lee - Mar 1, 2026 1105 AM/quiz.zip": hand_in("40011", "3"),
            "11-500 - Ann Lee - Mar 1, 2026 105 PM/quiz.zip": ANN,
            "11-500 - Ann Lee - Mar 2, 2026 900 AM/sorry.txt": "I forgot my name.",
            "12-500 - Bo Ek - Mar 1, 2026 900 AM - quiz.zip": BO,
            "index.html": "<html>",
        },
        BOTH,
    ),
    "Gradescope": (
        {
            "export/submission_7/answers.json": answers("40011"),
            "export/submission_8/quiz.zip": BO,
            "export/submission_metadata.yml": METADATA,
        },
        BOTH,
    ),
}


@pytest.mark.parametrize("platform", PLATFORMS)
def test_a_platforms_download_is_read(mark, platform):
    files, expected = PLATFORMS[platform]
    assert rows(mark(files)) == expected


@pytest.mark.parametrize("platform", PLATFORMS)
def test_stray_files_change_nothing_for_the_others(mark, platform):
    files, expected = PLATFORMS[platform]
    strays = {"zed by email.zip": hand_in("40013"), "notes.txt": "Ask Zed."}
    assert rows(mark(files | strays)) == [*expected, ("zed by email", "", 2)]


def test_a_zip_that_was_unpacked_beside_itself_is_one_hand_in(mark):
    files, expected = PLATFORMS["Canvas"]
    assert rows(mark(files | {"leeann_11_901_quiz/answers.json": answers("40011")})) == expected


def test_late_is_kept(mark):
    assert [each.late for each in mark(PLATFORMS["Canvas"][0])] == [True, False]


@pytest.mark.parametrize(
    "files",
    [
        {"Lab_2_40011_quiz.zip": ANN, "Lab_2_40012_quiz.zip": BO},
        {"hw_2_40011_lee.zip": ANN, "hw_2_40012_ek.zip": BO},
        {"Lab_2_1_answers.json": answers("40011"), "Lab_2_2_answers.json": answers("40012", "3")},
        {"leeann_11_901_a.zip": ANN, "leeann_11_902_b.zip": BO},
        {"lee/a.zip": ANN, "lee/b.zip": BO},
        {"lee.zip": ANN, "lee/answers.json": answers("40012", "3")},
        {"lee.zip": ANN, "lee/lee.zip": BO},
        {"both.zip": zipped({"a.zip": ANN, "b.zip": BO})},
        {"Lee_1_assignsubmission_file/a.zip": ANN, "Lee_1_assignsubmission_file/b.zip": BO},
    ],
    ids=lambda files: [*files][-1],
)
def test_hand_ins_with_different_ids_are_never_one_student(mark, files):
    students = mark(files)
    assert sorted((each.student_id, each.score) for each in students) == [
        ("40011", 2),
        ("40012", 0),
    ]
    assert students[0].name != students[1].name


def test_zips_whose_names_differ_only_in_case_are_two_hand_ins(tmp_path):
    write(tmp_path, {"all.zip": zipped({"lee.zip": ANN, "lee.ZIP": BO})})
    quiz = write(tmp_path / "quiz", {"assignment.toml": QUIZ})
    assert [each.score for each in nnviz.mark(quiz, tmp_path / "all.zip")] == [2, 0]


def test_each_member_of_a_gradescope_group_gets_the_mark(mark):
    team = "submission_7:\n  :submitters:\n  - :name: Ann Lee\n  - :name: Bo Ek\n"
    files = {"submission_7/quiz.zip": ANN, "submission_metadata.yml": team}
    assert rows(mark(files)) == [("Ann Lee", "", 2), ("Bo Ek", "", 2)]


@pytest.mark.parametrize(("text", "cause"), [("a: [", "damaged"), ("[" * 60 + "]" * 60, "limit")])
def test_unusable_metadata_is_named(mark, text, cause):
    with pytest.raises(nnviz.InputError, match=f"submission_metadata.yml.*{cause}"):
        mark({"submission_7/quiz.zip": ANN, "submission_metadata.yml": text})


@pytest.mark.parametrize(
    ("form", "encoding"), [("NFC", "utf-8"), ("NFD", "utf-8"), ("NFC", "cp437")]
)
def test_names_are_read_from_zips_without_the_utf8_flag(tmp_path, capsys, form, encoding):
    def unflagged(name, contents):
        raw = unicodedata.normalize(form, name).encode(encoding)
        return zipped({"#" * len(raw): contents}).replace(b"#" * len(raw), raw)

    assignment = week(tmp_path, WEEK.replace('name = "circle"', 'name = "Übung 1"'))
    download = unflagged("Zoë Müller.zip", unflagged("Übung 1.nnviz", solved()))
    found = marked(capsys, assignment, write(tmp_path, {"all.zip": download}) / "all.zip")
    assert {name: each["score"] for name, each in found.items()} == {"Zoë Müller": 4}


def test_python_gives_what_the_command_line_prints(tmp_path, capsys):
    quiz = write(tmp_path / "quiz", {"assignment.toml": QUIZ})
    download = write(tmp_path / "all", {"ann.zip": ANN, "bo.zip": ANN})
    printed = marked(capsys, quiz, download)["ann"]
    ann, _ = nnviz.mark(quiz, download)
    assert json.loads(json.dumps(ann, default=vars)) == printed
    assert "bo" in " ".join(ann.remarks)


@pytest.mark.parametrize(
    ("name", "students", "best"),
    [
        ("blackboard_merged", ["40011", "40012", "40013"], 0),
        ("renamed_merged", ["hw_2_40011_lee", "hw_2_40012_ek", "hw_2_40013_kim"], 0),
        ("blackboard_loose", ["alee", "bek"], 0),
        ("brightspace_twice", ["Ann Lee"], 0),
        ("gradescope", ["Ann Lee", "Bo Ek"], 0),
        ("canvas_one_stray", ["ekbo", "kim by email", "leeann"], 2),
    ],
)
def test_the_collected_downloads_are_read(name, students, best):
    found = nnviz.mark(asset("assignment"), outside(f"faults/downloads/{name}.zip"))
    assert [each.student for each in found] == students
    has_spiral = [not any("spiral.nnviz is missing" in t.feedback for t in s.tasks) for s in found]
    assert has_spiral == [index == best for index in range(len(students))]
