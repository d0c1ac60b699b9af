"""The marks as a spreadsheet, and as JSON."""

from collections.abc import Sequence
from typing import Any

from nnviz.course.marking.results import StudentMarks
from nnviz.data.tables.writing import csv_bytes


def spreadsheet(students: Sequence[StudentMarks]) -> bytes:
    tasks = [title for m in students[0].tasks for title in (m.name, f"{m.name} feedback")]
    header = ["name", "platform id", "student id", "score", "max_score", *tasks, "remark"]
    rows = [
        [
            *(student.submission.student, student.submission.id, student.student_id),
            *(f"{student.score:g}", f"{student.max_score:g}"),
            *(cell for mark in student.tasks for cell in (f"{mark.score:g}", mark.feedback)),
            " ".join(student.remarks),
        ]
        for student in students
    ]
    return csv_bytes(header, rows)


def as_json(students: Sequence[StudentMarks]) -> dict[str, Any]:
    return {"students": [_student(student) for student in students]}


def _student(student: StudentMarks) -> dict[str, Any]:
    return {
        "name": student.submission.name,
        "student": student.submission.student,
        "platform_id": student.submission.id,
        "student_id": student.student_id,
        "score": student.score,
        "max_score": student.max_score,
        "tasks": [
            {"name": m.name, "score": m.score, "max_score": m.max_score, "feedback": m.feedback}
            for m in student.tasks
        ],
        "remarks": student.remarks,
        "same_as": [other.name for other in student.same_as],
        "same_id_as": [other.name for other in student.same_id_as],
    }
