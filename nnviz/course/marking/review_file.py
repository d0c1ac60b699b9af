"""The teacher's decisions on disk, one to a line.

Lines are only ever added. So two windows can't write over each other, and damage costs the lines
that it hits. A second copy in the user's own folder makes up for those, and for a read-only place.
"""

import codecs
import hashlib
import os
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Annotated, Literal, NamedTuple

import msgspec
from platformdirs import user_state_path

from nnviz.course.assignment import Assignment
from nnviz.course.marking.identities import Identity
from nnviz.course.records import Size
from nnviz.errors import InputError, counted

VERSION = 1
SUFFIX = ".review.jsonl"


class _Versioned(msgspec.Struct, frozen=True):
    version: int


class Decision(_Versioned, frozen=True, omit_defaults=True):
    time: Annotated[datetime, msgspec.Meta(tz=True)]
    assignment: str
    """Its first title."""
    student: Identity
    kind: Literal["answer", "mark", "comment"]
    work: str
    """A digest of what the teacher had before them: the answer, the task or the whole hand-in."""
    task: str = ""
    question: int = 0
    wording: str = ""
    """A digest of the task's or the question's text, which outlasts a new name or number."""
    points: Size | None = None
    """None takes back what was given before."""
    out_of: Size = 0
    comment: str = ""


class Stored(NamedTuple):
    decisions: frozenset[Decision]
    trouble: str = ""


class ReviewFile:
    def __init__(self, assignment: Assignment) -> None:
        source = assignment.source.resolve()
        if source.is_dir():
            source /= "assignment.toml"
        beside = source.with_name(source.name.removesuffix(".txt")).with_suffix(SUFFIX)
        key = hashlib.sha256(os.fsencode(beside) + assignment.first_title.encode()).hexdigest()[:16]
        self.spare = user_state_path("nnviz") / "reviews" / f"{key}{SUFFIX}"
        self.paths = beside, self.spare

    def read(self) -> Stored:
        copies = [_read(path) for path in self.paths]
        has_whole_copy = any(each.decisions and not each.trouble for each in copies)
        trouble = "" if has_whole_copy else " ".join(e.trouble for e in copies if e.trouble)
        return Stored(frozenset().union(*(each.decisions for each in copies)), trouble)

    def add(self, decisions: Iterable[Decision]) -> frozenset[Decision]:
        """Give each copy what it lacks. Returns all decisions, with those of other windows."""
        copies = {path: _read(path).decisions for path in self.paths}
        everything, reasons = frozenset(decisions).union(*copies.values()), []
        for path, present in copies.items():
            try:
                _append(path, everything - present)
            except OSError as error:
                reasons.append(f"{path}: {error.strerror}.")
        if len(reasons) == len(copies):
            raise InputError(f"Your points and comments can't be saved. {' '.join(reasons)}")
        return everything


def _read(path: Path) -> Stored:
    try:
        contents = path.read_bytes().removeprefix(codecs.BOM_UTF8)
    except (FileNotFoundError, NotADirectoryError):
        return Stored(frozenset())
    except OSError as error:
        return Stored(frozenset(), f"Your review in {path} can't be read: {error.strerror}.")
    lines = [_decision(line, path) for line in contents.splitlines() if line.strip()]
    trouble = (
        f"{path} has {counted(lines.count(None), 'damaged line')}, "
        "so some of your points or comments may be missing."
    )
    return Stored(frozenset(filter(None, lines)), trouble if None in lines else "")


def _decision(line: bytes, path: Path) -> Decision | None:
    version = VERSION
    with suppress(ValueError, RecursionError, msgspec.MsgspecError):
        if (version := msgspec.json.decode(line, type=_Versioned).version) <= VERSION:
            return msgspec.json.decode(line, type=Decision)
    if version > VERSION:
        raise InputError(f"{path} was written by a newer nnviz. Update nnviz to go on marking.")
    return None


def _append(path: Path, decisions: frozenset[Decision]) -> None:
    if not decisions:
        return
    lines = msgspec.json.Encoder().encode_lines(sorted(decisions, key=lambda each: each.time))
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a+b") as file:
        file.seek(max(file.tell() - 1, 0))
        is_cut_short = file.read(1) not in (b"", b"\n")
        file.write(b"\n" + lines if is_cut_short else lines)
        file.flush()
        os.fsync(file.fileno())
