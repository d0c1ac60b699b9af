"""The marks as a spreadsheet, as plain values, and as a file of feedback for each student."""

import io
import re
import zipfile
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from nnviz.course.marking.results import StudentMarks
from nnviz.data.tables.writing import csv_bytes
from nnviz.errors import counted

LONGEST_FILE_NAME = 50
"""In letters, which take up to four of the 255 bytes that a name may have."""


@dataclass(frozen=True)
class TaskReport:
    name: str
    score: float
    max_score: float
    feedback: str


@dataclass(frozen=True)
class StudentReport:
    """What `--json` prints, and `nnviz.mark` returns."""

    name: str
    student: str
    platform_id: str
    student_id: str
    score: float
    max_score: float
    tasks: list[TaskReport]
    late: bool
    unread: int
    comment: str
    remarks: list[str]
    same_as: list[str]
    same_id_as: list[str]


def spreadsheet(students: Sequence[StudentMarks]) -> bytes:
    tasks = [title for m in students[0].tasks for title in (m.name, f"{m.name} feedback")]
    header = ["name", "platform id", "student id", "score", "max_score", *tasks, "remark"]
    header += ["late", "unread answers", "comment"]
    rows = [
        [
            *(student.submission.student, student.submission.id, student.student_id),
            *(f"{student.score:g}", f"{student.max_score:g}"),
            *(cell for mark in student.tasks for cell in (f"{mark.score:g}", mark.feedback)),
            " ".join(student.remarks),
            *("late" if student.submission.late else "", student.unread or "", student.comment),
        ]
        for student in students
    ]
    return csv_bytes(header, rows)


def as_json(students: Sequence[StudentMarks]) -> dict[str, Any]:
    return {"students": [asdict(report(student)) for student in students]}


def report(student: StudentMarks) -> StudentReport:
    return StudentReport(
        name=student.submission.name,
        student=student.submission.student,
        platform_id=student.submission.id,
        student_id=student.student_id,
        score=student.score,
        max_score=student.max_score,
        tasks=[TaskReport(m.name, m.score, m.max_score, m.feedback) for m in student.tasks],
        late=student.submission.late,
        unread=student.unread,
        comment=student.comment,
        remarks=list(student.remarks),
        same_as=[other.name for other in student.same_as],
        same_id_as=[other.name for other in student.same_id_as],
    )


def feedback_files(assignment_title: str, students: Sequence[StudentMarks]) -> dict[str, bytes]:
    """By names that any system takes, and that differ in more than their case."""
    files, taken = {}, set()
    for student in students:
        stem = name = _file_stem(student)
        number = 1
        while name.casefold() in taken:
            name = f"{stem} ({(number := number + 1)})"
        taken.add(name.casefold())
        files[f"{name}.txt"] = _feedback(assignment_title, student).encode("utf-8", "replace")
    return files


def feedback_zip(assignment_title: str, students: Sequence[StudentMarks]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, contents in feedback_files(assignment_title, students).items():
            archive.writestr(name, contents)
    return buffer.getvalue()


def _file_stem(student: StudentMarks) -> str:
    who = dict.fromkeys((student.submission.student, student.submission.id))
    printable = "".join(letter if letter.isprintable() else " " for letter in " ".join(who))
    stem = " ".join(re.sub(r'[<>:"/\\|?*.]', " ", printable).split())
    stem = stem[:LONGEST_FILE_NAME].strip(" -") or "student"
    is_device = re.fullmatch(r"(?i)con|prn|aux|nul|(com|lpt)\d", stem)  # On Windows.
    return f"{stem}_" if is_device else stem


def _feedback(title: str, student: StudentMarks) -> str:
    """The remarks stay out: they are for the teacher, and can name other students."""
    total = f"{student.submission.student}: {student.score:g} of {student.max_score:g} points"
    if student.unread:
        total += f"\nStill to be marked: {counted(student.unread, 'written answer')}."
    tasks = [f"{m.name}: {m.score:g} of {m.max_score:g}\n{m.feedback}" for m in student.tasks]
    comment = f"Your teacher's comment:\n{student.comment}" if student.comment else ""
    return "\n\n".join(part.strip() for part in (title, total, comment, *tasks) if part) + "\n"
