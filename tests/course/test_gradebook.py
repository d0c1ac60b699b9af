"""One column is filled, every other byte stays, and no mark goes to a row that is in doubt."""

import zipfile

import pytest

from nnviz.cli import main
from nnviz.course.marking.gradebook import columns_of, filled
from nnviz.course.marking.reports import feedback_files
from nnviz.course.marking.results import StudentMarks, TaskMark
from nnviz.course.marking.submissions import Submission
from nnviz.errors import InputError
from tests.course.classroom import write
from tests.course.test_downloads import PLATFORMS, QUIZ


def student(name, score, typed="", platform="", id="", **more):
    tasks = (TaskMark("sum", score, 10, "Question 1: right."),)
    return StudentMarks(Submission(name, name, id, platform=platform), typed, tasks, **more)


@pytest.fixture
def fill(tmp_path):
    def fill(text, students, column="Week 2", encoding="utf-8"):
        write(tmp_path, {"grades.csv": text.encode(encoding)})
        return filled(tmp_path / "grades.csv", column, students)

    return fill


# {0} and {1} are the cells to fill.
EXPORTS = {
    "Canvas": (
        "Student,ID,SIS User ID,Section,Week 1 (501),Week 2 (502),Current Score\n"
        ",,,,,Manual Posting,\n"
        "    Points Possible,,,,10.00,10.00,(read only)\n"
        '"Lee, Ann",11,040011,A,9.50,{0},95.00\n"Müller, Zoë",12,040012,A,EX,{1},\n'
        '"Kim, Cy",13,040013,B,4.00,3.00,35.00\n'
    ),
    "Canvas, reordered": (
        "Week 2 (502),SIS User ID,ID,Student\n10.00,,,Points Possible\n"
        '{0},"40,011",11,"Lee, Ann"\n{1},"40,012",12,"Müller, Zoë"\n,"40,013",13,"Kim, Cy"\n'
    ),
    "Moodle": (
        '"First name","Last name","ID number","Assignment: Week 2 (Real)",'
        '"Last downloaded from this course"\n'
        "Ann,Lee,40011,{0},1772359200\nZoë,Müller,,{1},1772359200\nCy,Kim,40013,-,1772359200\n"
    ),
    "Blackboard": (
        '\ufeff"Last Name","First Name","Username","Student ID",'
        '"Week 2 [Total Pts: 10 Score] |77"\r\n'
        '"Lee","Ann","alee","40011","{0}"\r\n"Müller","Zoë","zm","","{1}"\r\n'
        '"Kim","Cy","ckim","40013","Needs Grading"\r\n'
    ),
    "Brightspace": (
        "OrgDefinedId,Last Name,First Name,Week 2 Points Grade <Numeric MaxPoints:10>,"
        "End-of-Line Indicator\r\n#40011,Lee,Ann,{0},#\r\n#2,Müller,Zoë,{1},#\r\n#3,Kim,Cy,,#"
    ),
    "own": "Class 1\n\nNAME\tMatrikelnummer\tweek 2\nAnn Lee\t40011.0\t{0}\n\n"
    "MUELLER Zoe\t\t{1}\nCy Kim\n",
}
CLASS = [student("hw2", 7.5, "40011"), student("Zoë Müller", 10), student("Nobody", 1, "9")]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("export", EXPORTS)
def test_only_the_marks_change_and_the_unmatched_are_listed(fill, export, encoding):
    text = EXPORTS[export].removeprefix("\ufeff" if encoding == "utf-16" else "")
    result = fill(text.format("", ""), CLASS, encoding=encoding)
    assert result.contents == text.format("7.5", "10").encode(encoding)
    assert result.unmatched_students == ("Nobody: no row has this name or ID.",)
    assert ["Kim" in row for row in result.unmatched_rows] == [True]
    assert (result.count, result.notes) == (2, ())


@pytest.mark.parametrize("heading", ["ASSIGNMENT: WEEK 2 (REAL)", "Week 2 （502）", " week  2 "])
def test_a_heading_is_found_however_it_is_spelled(fill, heading):
    assert fill(f"ID,{heading}\n40011,\n", CLASS).contents.decode() == f"ID,{heading}\n40011,7.5\n"


def test_semicolons_bring_decimal_commas_and_the_encoding_stays(fill):
    text = "Nachname;Vorname;Matrikelnummer;Week 2\nLee;Ann;40011;{}\nMüller;Zoë;2;{}\n"
    result = fill(text.format("", ""), CLASS, encoding="cp1252")
    assert result.contents == text.format("7,5", "10").encode("cp1252")


def test_only_columns_for_marks_are_offered(tmp_path):
    write(tmp_path, {"grades.csv": EXPORTS["Canvas"]})
    assert columns_of(tmp_path / "grades.csv") == ["Week 1 (501)", "Week 2 (502)"]


def test_a_new_column_goes_where_the_platform_wants_it(fill):
    result = fill("OrgDefinedId,End-of-Line Indicator\n#40011,#\n", CLASS)
    assert result.contents == (
        b"OrgDefinedId,Week 2 Points Grade,End-of-Line Indicator\n#40011,7.5,#\n"
    )
    assert "added" in result.report


def test_a_column_with_another_maximum_is_pointed_out(fill):
    assert "out of 100 points" in fill("ID,Week 2 [Total Pts: 100] |7\n40011,\n", CLASS).report


NAMESAKES = "Name,ID,Week 2\nAnn Lee,1,{}\nAnn Lee,2,{}\nBo Ek,3,{}\nMax,,{}\n"


@pytest.mark.parametrize(
    ("students", "cells", "unmatched"),
    [
        ([student("Ann Lee", 5)], ",,,", 1),
        ([student("Ann Lee", 5, "2")], ",5,,", 0),
        ([student("Bo Ek", 5, "1")], ",,,", 1),
        ([student("Bo Ek", 5, "1", "Moodle", "77")], ",,5,", 0),
        ([student("ekbo", 5, "", "Canvas", "1")], ",,5,", 0),
        ([student("Cy Kim", 5, "3", "Moodle", "77")], ",,,", 1),
        ([student("first", 5, "3"), student("second", 6, "3")], ",,,", 2),
        ([student("Bo Ek", 5, "3"), student("copy", 6, "3")], ",,5,", 1),
        ([student("max", 5)], ",,,5", 0),
    ],
)
def test_a_row_in_doubt_is_never_guessed(fill, students, cells, unmatched):
    result = fill(NAMESAKES.format(*[""] * 4), students)
    assert result.contents.decode() == NAMESAKES.format(*cells.split(","))
    assert len(result.unmatched_students) == unmatched


def test_canvas_own_number_tells_namesakes_apart(fill):
    text = 'Student,ID,SIS User ID,Week 2 (5)\n"Lee, Ann",11,1,\n"Lee, Ann",12,2,{}\n'
    result = fill(text.format(""), [student("leeann", 5, "1", "Canvas", "12")])
    assert result.contents.decode() == text.format(5)


def test_a_mark_with_unread_answers_stays_out(fill):
    result = fill("Name,Week 2\nBo Ek,\n", [student("Bo Ek", 5, unread=1)])
    assert (result.contents, result.unread) == (b"Name,Week 2\nBo Ek,\n", ("Bo Ek",))


@pytest.mark.parametrize(
    ("text", "column", "cause"),
    [
        ("", "Week 2", "no column of students"),
        ("Name,Week 2\n", "Week 2", "lists no students"),
        ("PK\3\4", "Week 2", "as CSV"),
        ('Name,Week 2\n"Bo Ek,\n', "Week 2", "Row 2.*quotation mark"),
        ("Name,Week 2\nEk,Bo,3\n", "Week 2", "Row 2.*more cells"),
        ("Name,Week 2\nBo Ek,\n", "Weak 2", 'It has "Week 2"'),
        ("Name,Week 2 (1),Week 2 (2)\nBo Ek,,\n", "Week 2", "several columns"),
        ("Name,ID\nBo Ek,3\n", "ID", "can't hold marks"),
        ("Name\nBo Ek\n", "=A1", "formula"),
    ],
)
def test_bad_input_is_refused_with_its_cause(fill, text, column, cause):
    with pytest.raises(InputError, match=cause):
        fill(text, CLASS, column)


def test_feedback_has_the_comment_but_no_remark_and_every_student_a_safe_name():
    ann = student("Ann", 5, remarks=("Same weights as Bo.",), comment="Well put.")
    files = feedback_files("Quiz", [ann, student("ann", 1), student("../con", 2)])
    assert list(files) == ["Ann.txt", "ann (2).txt", "con_.txt"]
    assert files["Ann.txt"].decode() == (
        "Quiz\n\nAnn: 5 of 10 points\n\nYour teacher's comment:\nWell put.\n\n"
        "sum: 5 of 10\nQuestion 1: right.\n"
    )


@pytest.fixture
def run(tmp_path, monkeypatch):
    write(tmp_path, {"quiz/assignment.toml": QUIZ, "grades.csv": EXPORTS["Canvas"].format("", "")})
    write(tmp_path / "all", PLATFORMS["Canvas"][0])
    monkeypatch.chdir(tmp_path)
    return lambda *words: main(["mark", "quiz", "all", *words])


def test_the_command_fills_the_gradebook_and_writes_the_feedback(run, tmp_path, capsys):
    words = "--gradebook", "grades.csv", "--column", "Week 2", "--out", "new.csv"
    assert run(*words, "--feedback", "notes") == 0
    assert (tmp_path / "new.csv").read_bytes().decode() == EXPORTS["Canvas"].format(2, 0)
    assert "leeann: 2 of 2 points" in (tmp_path / "notes/leeann 11.txt").read_text("utf-8")
    assert "Kim, Cy" in capsys.readouterr().err
    assert run("--feedback", "notes.zip") == 0
    with zipfile.ZipFile("notes.zip") as archive:
        assert archive.namelist() == ["ekbo 12.txt", "leeann 11.txt"]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("--gradebook grades.csv --out new.csv", "--column NAME"),
        ("--gradebook grades.csv --column Week2 --out grades.csv", "one of the input files"),
        ("--gradebook gone.csv --column Week2 --out new.csv", "gone.csv can't be read"),
        ("--feedback all/notes", "taken for a hand-in"),
    ],
)
def test_the_command_refuses_before_it_marks(run, capsys, words, cause):
    assert run(*words.split()) != 0
    out, err = capsys.readouterr()
    assert not out
    assert cause in err
