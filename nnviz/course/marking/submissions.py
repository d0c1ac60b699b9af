"""Sorts a download of submissions by student, and finds each task's file."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from nnviz.course.hand_in import ANSWERS
from nnviz.data.archives import File, files_in
from nnviz.document.storage import SUFFIX
from nnviz.errors import InputError, some

_MOODLE = re.compile(r"(?P<who>.+)_(?P<id>\d+)_assignsubmission_[a-z]+(?:_(?P<rest>.*))?")
_CANVAS = re.compile(
    r"(?P<who>[^_]+?)(?:_(?i:late))?_(?P<id>\d+|(?<=anon_)\w{5})"
    r"(?:_\d+_(?P<rest>.+)|_(?:text|link)\.html)"
)
_COPY = re.compile(r"( ?\(\d+\)|-\d+| copy( \d+)?| - copy)$")
"""What browsers, file managers and Canvas add to a name that is taken."""
DEEPEST_ZIP = 2


@dataclass(frozen=True, eq=False)
class Submission:
    name: str
    """That of the folder or the zip."""
    student: str
    """The name without what a learning platform has added."""
    id: str = ""
    """The platform's."""
    files: list[File] = field(default_factory=list)
    troubles: list[str] = field(default_factory=list)
    late: bool = False

    def opened(self, limit: int) -> "Submission":
        """With its zips replaced by what they hold."""
        opened = replace(self, files=[], troubles=[])
        opened.files.extend(opened._inside(self.files, limit, DEEPEST_ZIP))
        return opened

    def _inside(self, files: list[File], limit: int, depth: int) -> Iterator[File]:
        for file in files:
            if not (file.fetch and depth and _is_bundle(file.name)):
                yield from [file] * bool(file.fetch)
                continue
            try:
                inner = files_in(file.read(limit), file.name)
            except InputError as error:
                self.troubles.append(str(error))
                continue
            limit -= file.size
            placed = [replace(each, parts=(*file.parts, *each.parts)) for each in inner]
            yield from self._inside(placed, limit, depth - 1)

    def file(self, name: str, others: Collection[str], limit: int) -> tuple[str, bytes]:
        """The name and contents of the file that is called so, or else of a copy of it."""
        wanted, taken = _plain(name), set(map(_plain, others))
        found = [file for file in self.files if _plain(file.name) == wanted] or [
            file
            for file in self.files
            if _original(_plain(file.name)) == wanted and _plain(file.name) not in taken
        ]
        if not found:
            strays = [file.name for file in self.files if _plain(file.name) not in taken]
            hint = f" Found instead: {some(strays, 3)}." if strays else ""
            raise InputError(" ".join(self.troubles) or f"{name} is missing.{hint}")
        contents = found[0].read(limit)
        if any(file.size != len(contents) or file.read(limit) != contents for file in found[1:]):
            paths = some(["/".join(file.parts) for file in found], 3)
            raise InputError(f"Several files that differ could be {name}: {paths}.")
        return found[0].name, contents


def _plain(name: str) -> str:
    name = re.sub(rf"(\{SUFFIX})(\{SUFFIX}|\.zip)$", r"\1", name.casefold().strip())
    return re.sub(r"[\s_+]+", " ", name)  # Platforms replace the spaces in a name.


def _original(name: str) -> str:
    stem, dot, suffix = name.rpartition(".")
    return _COPY.sub("", stem) + dot + suffix


def _is_bundle(name: str) -> bool:
    return _plain(name).endswith(".zip")


def submissions_in(source: Path, tasks: Collection[str]) -> list[Submission]:
    files = files_in(source, str(source))
    wanted = {_plain(name) for name in (ANSWERS, *(task + SUFFIX for task in tasks))}
    is_work = [file.fetch and _plain(file.name) in wanted for file in files]
    if any(work and len(file.parts) == 1 for work, file in zip(is_work, files, strict=True)):
        if not any(len(file.parts) > 1 or _is_bundle(file.name) for file in files):
            return [Submission(source.stem, source.stem, files=files)]
        files = [file for file in files if len(file.parts) > 1 or _plain(file.name) not in wanted]
    found = _by_student(files)
    while len(found) == 1 and _is_wrapper(found[0], wanted):
        found = _by_student(found[0].files)
    if not found:
        raise InputError(f"{source} holds no submissions. Each student needs a folder or a zip.")
    return sorted(found, key=lambda each: (each.student.casefold(), each.name))


def _is_wrapper(only: Submission, wanted: set[str]) -> bool:
    """Whether it is the folder that all were zipped in, rather than the only student's."""
    holds_work = any(len(f.parts) == 1 and _plain(f.name) in wanted for f in only.files)
    is_one_zip = len(only.files) == 1 and len(only.files[0].parts) == 1
    return not (only.id or holds_work or is_one_zip) and bool(_by_student(only.files))


def _by_student(files: list[File]) -> list[Submission]:
    loose = [file.name for file in files if file.fetch and len(file.parts) == 1]
    work = [name for name in loose if name.lower().endswith((".zip", SUFFIX))]
    is_canvas = all(map(_CANVAS.fullmatch, work))
    groups: dict[tuple[str, str], list[tuple[str, File | None]]] = defaultdict(list)
    for file in files:
        top, is_loose = file.parts[0], bool(file.fetch) and len(file.parts) == 1
        match = _MOODLE.fullmatch(top) or (is_loose and is_canvas and _CANVAS.fullmatch(top))
        name = top[:-4] if is_loose and _is_bundle(top) else top
        if match and is_loose:
            name = name if _is_bundle(top) else match["who"]
            inner = replace(file, parts=(match["rest"] or top,))
        elif is_loose and not top.lower().endswith((".zip", ".rar", ".7z", ".gz", SUFFIX)):
            continue
        else:
            inner = file if is_loose else file.below()
        key = (match["who"], match["id"]) if match else (name, "")
        groups[key].append((name, inner if inner.parts else None))
    return [
        Submission(items[0][0], who, id, [file for _, file in items if file])
        for (who, id), items in groups.items()
    ]
