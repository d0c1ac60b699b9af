"""What a student hands in: a zip with NAME.nnviz for each task, and the answers."""

import io
import zipfile
from collections.abc import Mapping
from dataclasses import replace

import msgspec
import numpy as np

from nnviz.course.records import Task
from nnviz.document import storage
from nnviz.document.curves import outline
from nnviz.document.history import History
from nnviz.document.project import Project
from nnviz.errors import InputError

ANSWERS = "answers.json"
MAX_ANSWERS_BYTES = 2**20
VERSION = 2
CURVE_STRETCHES = 200


class Answers(msgspec.Struct):
    student: str = ""
    """The ID that personal numbers are drawn from."""
    given: dict[str, dict[int, str]] = {}
    """By the keys of the task and the question."""
    did: dict[str, list[str]] = {}
    finished: list[str] = []
    task: int = 0
    """The one that was open last."""
    is_handed_in: bool = False
    is_revealed: bool = False
    """Whether the networks of the tasks by hand have been opened, which makes those final."""
    version: int = VERSION
    """1 for work that was begun with release 0.2, or on one of its handouts."""

    def to(self, task: str, number: int) -> str:
        return self.given.get(task, {}).get(number, "")

    def replies(self, task: Task) -> list[str]:
        return [self.to(task.key, task.question_key(n + 1)) for n in range(len(task.question))]

    def encoded(self) -> bytes:
        return msgspec.json.format(msgspec.json.encode(self))


class _Stored(Answers):
    version: int = 1


def read_answers(contents: bytes) -> Answers:
    try:
        return Answers(**msgspec.structs.asdict(msgspec.json.decode(contents, type=_Stored)))
    except (msgspec.MsgspecError, ValueError, RecursionError) as error:
        raise InputError(f"{ANSWERS} is damaged.") from error


def hand_in(answers: Answers, projects: Mapping[str, Project]) -> bytes:
    """Snapshots and experiments stay out: they can be a hundred times a network's size."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr(ANSWERS, answers.encoded())
        for name, project in projects.items():
            lean = replace(project, history=_curve_of(project.history), experiments=())
            archive.writestr(name + storage.SUFFIX, storage.packed(lean))
    return buffer.getvalue()


def _curve_of(history: History[Project]) -> History[Project]:
    points = history.points
    if len(points) > 2 * CURVE_STRETCHES and (end := points[-1, 0]) > 0:
        # With a power of two, a curve and its continuation keep some of the same points.
        stretch = 2 ** np.ceil(np.log2(end / CURVE_STRETCHES))
        history = history.with_only(outline(points[:, 0], points[:, 1], stretch))
    return history.curves_alone()
