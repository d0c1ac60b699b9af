"""`nnviz handout` and `nnviz mark`."""

import argparse
from pathlib import Path

from nnviz.cli.output import print_json, progress_bar, tell
from nnviz.cli.parsing import Parser
from nnviz.course.assignment import Assignment
from nnviz.course.handout import check_place, handout
from nnviz.course.marking.gradebook import filled
from nnviz.course.marking.marks import Marker
from nnviz.course.marking.reports import as_json, feedback_files, feedback_zip, spreadsheet
from nnviz.course.marking.results import StudentMarks
from nnviz.course.reading import read_assignment
from nnviz.document import storage
from nnviz.errors import InputError, counted


def _add_assignment(parser: Parser) -> None:
    about = "a folder with assignment.toml, or a zip of it"
    parser.add_argument("assignment", metavar="ASSIGNMENT", type=Path, help=about)


def handout_parser() -> Parser:
    about = "Make the students' copy of an assignment, without answers or unseen data."
    result = Parser("nnviz handout", _handout, description=about)
    _add_assignment(result)
    result.add_argument("--out", metavar="FILE", required=True, help="such as week2.nnlesson")
    return result


def _handout(arguments: argparse.Namespace) -> None:
    assignment = read_assignment(arguments.assignment)
    check_place(assignment, Path(arguments.out))
    storage.write(arguments.out, handout(assignment, warn=tell))
    tell(f"Wrote {arguments.out}, with {counted(len(assignment.tasks), 'task')}.")


def mark_parser() -> Parser:
    result = Parser("nnviz mark", _mark, description="Mark what students have handed in.")
    _add_assignment(result)
    about = "a platform's download, or any folder or zip with a folder or zip for each student"
    result.add_argument("submissions", metavar="SUBMISSIONS", type=Path, help=about)
    result.add_argument("--out", metavar="FILE", help="write the marks and the feedback as CSV")
    about = "a platform's CSV, or your own: --out is then a copy of it with the marks filled in"
    result.add_argument("--gradebook", metavar="FILE", type=Path, help=about)
    result.add_argument("--column", metavar="NAME", help="the gradebook's column to fill")
    about = "write a text file for each student into this folder, or into a zip if it ends in .zip"
    result.add_argument("--feedback", metavar="FOLDER", type=Path, help=about)
    result.add_argument("--json", action="store_true", help="print them as one JSON object")
    return result


def _mark(arguments: argparse.Namespace) -> None:
    assignment = read_assignment(arguments.assignment)
    _check_outputs(arguments, assignment)
    with progress_bar() as progress:
        students = Marker(assignment).mark_all(arguments.submissions, progress)
    if arguments.json:
        print_json(as_json(students))
    else:
        width = max(len(student.submission.student) for student in students)
        for student in students:
            print(_line(student, width))
    if arguments.gradebook:
        gradebook = filled(arguments.gradebook, arguments.column, students)
        storage.write(arguments.out, gradebook.contents)
        tell(gradebook.report)
    elif arguments.out:
        storage.write(arguments.out, spreadsheet(students))
    if arguments.feedback:
        _write_feedback(arguments.feedback, assignment.title, students)


def _check_outputs(arguments: argparse.Namespace, assignment: Assignment) -> None:
    """Before the marking, which takes a while."""
    gradebook, feedback, source = arguments.gradebook, arguments.feedback, arguments.submissions
    if (gradebook or arguments.column) and not (gradebook and arguments.column and arguments.out):
        raise InputError(
            "To fill a gradebook, give --gradebook FILE, --column NAME and --out FILE."
        )
    for path in filter(None, (arguments.out, feedback)):
        check_place(assignment, Path(path), *filter(None, (source, gradebook)))
    if feedback and feedback.resolve().is_relative_to(source.resolve()):
        raise InputError(
            f"{feedback} would be taken for a hand-in. Choose a place outside {source}."
        )
    if arguments.out:
        storage.check_writable(arguments.out)
    if gradebook:
        filled(gradebook, arguments.column, [])


def _line(student: StudentMarks, width: int) -> str:
    notes = ["Late."] if student.submission.late else []
    notes += [f"{counted(student.unread, 'written answer')} to read."] if student.unread else []
    score = f"{student.score:>5g} of {student.max_score:g}"
    said = " ".join([*notes, *student.remarks])
    return f"{student.submission.student:<{width}} {score}  {said}".rstrip()


def _write_feedback(place: Path, title: str, students: list[StudentMarks]) -> None:
    if place.suffix.lower() == ".zip":
        storage.write(place, feedback_zip(title, students))
    else:
        try:
            place.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"The folder {place} can't be made: {error.strerror}.") from None
        for name, contents in feedback_files(title, students).items():
            storage.write(place / name, contents)
    tell(f"Wrote the feedback for {counted(len(students), 'student')} to {place}.")
