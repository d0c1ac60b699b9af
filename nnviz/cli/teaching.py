"""`nnviz handout` and `nnviz mark`."""

import argparse
from pathlib import Path

from nnviz.cli.output import print_json, progress_bar, tell
from nnviz.cli.parsing import Parser
from nnviz.course.handout import check_place, handout
from nnviz.course.marking.marks import Marker
from nnviz.course.marking.reports import as_json, spreadsheet
from nnviz.course.reading import read_assignment
from nnviz.document import storage
from nnviz.errors import counted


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
    storage.write(arguments.out, handout(assignment))
    tell(f"Wrote {arguments.out}, with {counted(len(assignment.tasks), 'task')}.")


def mark_parser() -> Parser:
    result = Parser("nnviz mark", _mark, description="Mark what students have handed in.")
    _add_assignment(result)
    about = "a folder or zip with a folder or zip for each student, as Canvas and Moodle give it"
    result.add_argument("submissions", metavar="SUBMISSIONS", type=Path, help=about)
    result.add_argument("--out", metavar="FILE", help="write the marks and the feedback as CSV")
    result.add_argument("--json", action="store_true", help="print them as one JSON object")
    return result


def _mark(arguments: argparse.Namespace) -> None:
    assignment, source = read_assignment(arguments.assignment), arguments.submissions
    if arguments.out:
        check_place(assignment, Path(arguments.out), source)
    with progress_bar() as progress:
        students = Marker(assignment).mark_all(source, progress)
    if arguments.json:
        print_json(as_json(students))
    else:
        width = max(len(student.submission.student) for student in students)
        for student in students:
            score = f"{student.score:>5g} of {assignment.points:g}"
            remarks = " ".join(student.remarks)
            print(f"{student.submission.student:<{width}} {score}  {remarks}".rstrip())
    if arguments.out:
        storage.write(arguments.out, spreadsheet(students))
