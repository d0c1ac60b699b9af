"""Sorts a download of submissions by student, and finds each task's file."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path
from unicodedata import normalize

from nnviz.course.hand_in import ANSWERS, MAX_ANSWERS_BYTES, read_answers
from nnviz.course.marking.platforms import CANVAS, METADATA, Label, Sender, label_of, people
from nnviz.course.starts import plain_id
from nnviz.data.archives import File, files_in
from nnviz.document.storage import SUFFIX
from nnviz.errors import InputError, some

_COPY = re.compile(r"( ?\(\d+\)|-\d+| copy( \d+)?| - copy)$")
"""What browsers, file managers and Canvas add to a name that is taken."""
DEEPEST_ZIP = 2
MAX_PEEK_BYTES = 2**28
"""The largest zip that is opened to see whose it is."""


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
    platform: str = ""
    """Empty unless a platform vouches for `student` and `id`."""
    email: str = ""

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
    name = normalize("NFC", name).casefold().strip()
    name = re.sub(rf"(\{SUFFIX})(\{SUFFIX}|\.zip)$", r"\1", name)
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
    while len(found) == 1 and found[0].files != files and _is_wrapper(found[0], wanted):
        files = found[0].files
        found = _by_student(files)
    if not found:
        raise InputError(f"{source} holds no submissions. Each student needs a folder or a zip.")
    found = [part for each in found for part in _by_typed_id(each)]
    return sorted(found, key=lambda each: (each.student.casefold(), each.name))


def _is_wrapper(only: Submission, wanted: set[str]) -> bool:
    """Whether it is the folder that all were zipped in, rather than the only student's."""
    holds_work = any(len(f.parts) == 1 and _plain(f.name) in wanted for f in only.files)
    is_one_zip = len(only.files) == 1 and len(only.files[0].parts) == 1
    return not (only.platform or holds_work or is_one_zip) and bool(_by_student(only.files))


@dataclass(frozen=True)
class _Entry:
    """A file of the download."""

    name: str
    """For the submission that it belongs to."""
    label: Label
    file: File
    """As the student named it. It has no parts if it is the student's folder."""


def _by_student(files: list[File]) -> list[Submission]:
    files = _without_download_folders(files)
    groups: dict[Sender, list[_Entry]] = defaultdict(list)
    labels = list(_labeled(files))
    zips = {f.name[:-4]: label for f, label in labels if _is_loose(f) and _is_bundle(f.name)}
    for file, label in labels:
        # A teacher may have unpacked a student's zip beside it.
        if entry := _entry(file, label or zips.get(file.parts[0])):
            groups[entry.label.sender].append(entry)
    loose = [file for file in files if _is_loose(file)]
    found = []
    for sender, team in people(groups, loose).items():
        entries = _last_hand_in(groups[sender])
        own, is_late = [e.file for e in entries if e.file.parts], any(e.label.late for e in entries)
        for each in team:
            name = f"{entries[0].name} ({each.name})" if len(team) > 1 else entries[0].name
            found.append(
                Submission(name, each.name, each.id, own, [], is_late, each.platform, each.email)
            )
    return found


def _is_loose(file: File) -> bool:
    return bool(file.fetch) and len(file.parts) == 1


def _is_work(name: str) -> bool:
    return name.lower().endswith((".zip", ".rar", ".7z", ".gz", SUFFIX))


def _by_top(files: list[File]) -> list[list[File]]:
    """The files of each outermost folder together, and each loose file alone."""
    tops = defaultdict(list)
    for file in files:
        tops[file.parts[0], _is_loose(file)].append(file)
    return list(tops.values())


def _without_download_folders(files: list[File]) -> list[File]:
    """A platform's download may be a folder beside the hand-ins that came by email."""
    found = []
    for group in _by_top(files):
        inner = [] if label_of(group[0]) else [f.below() for f in group if len(f.parts) > 1]
        senders = {label.sender for each in _by_top(inner) if (label := label_of(each[0]))}
        is_download = len(senders) > 1 or (senders and any(f.parts == (METADATA,) for f in inner))
        found += inner if is_download else group
    return found


def _labeled(files: list[File]) -> Iterator[tuple[File, Label | None]]:
    tops = [(group, label_of(group[0])) for group in _by_top(files)]
    canvas = defaultdict(list)
    for (file, *_), label in tops:
        if label and label.sender.platform == CANVAS:
            canvas[label.sender.id].append((file, label))
    lookalikes = {id for id, own in canvas.items() if not _is_from_canvas(own, len(canvas) == 1)}
    for group, label in tops:
        if label and label.sender.platform == CANVAS and label.sender.id in lookalikes:
            start = group[0].name.removesuffix(f"_{label.rest}")
            label = None if _is_bundle(label.rest) else Label(Sender(start), label.rest)
        yield from ((file, label) for file in group)


def _is_from_canvas(own: list[tuple[File, Label]], is_alone: bool) -> bool:
    """People also name files like hw_2_40011_lee.zip, where 2 is no student's number."""
    names = [label.rest for _, label in own if label.rest]
    if len({label.sender for _, label in own}) > 1 or len(set(names)) < len(names):
        return False
    zips = [(file, label) for file, label in own if _is_bundle(file.name)]
    if len(zips) > 1 and is_alone:
        return False
    is_doubtful = is_alone or len(zips) > 1
    return not (is_doubtful and any(_typed_id([file]) == label.upload for file, label in zips))


def _entry(file: File, label: Label | None) -> _Entry | None:
    top = file.parts[0]
    if not _is_loose(file):
        return _Entry(top, label or Label(Sender(top)), file.below())
    if label:
        name = top[:-4] if _is_bundle(top) else label.sender.name
        return _Entry(name, label, replace(file, parts=(label.rest or top,)))
    name = top[:-4] if _is_bundle(top) else top
    return _Entry(name, Label(Sender(name)), file) if _is_work(top) else None


def _last_hand_in(entries: list[_Entry]) -> list[_Entry]:
    """A later note or essay doesn't replace the work. Without all the times, nothing does."""
    times: list[datetime] = [entry.label.time for entry in entries if entry.label.time]
    if len(times) < len(entries):
        return entries
    with_work = [
        time
        for time, entry in zip(times, entries, strict=True)
        if entry.file.parts and (_is_work(entry.file.name) or _is_answers(entry.file))
    ]
    last = max(with_work or times)
    return [entry for entry in entries if entry.label.time == last]


def _is_answers(file: File) -> bool:
    return _original(_plain(file.name)) == ANSWERS


def _typed_id(files: list[File]) -> str:
    """Empty if it can't be read. Marking says why."""
    try:
        opened = Submission("", "", files=files).opened(MAX_PEEK_BYTES)
        return plain_id(read_answers(opened.file(ANSWERS, (), MAX_ANSWERS_BYTES)[1]).student)
    except Exception:
        return ""


def _by_typed_id(submission: Submission) -> list[Submission]:
    """Hand-ins with different student IDs are never one student's, whatever they are called."""
    apart = [  # Two zips can have one name, as lee.zip and lee/lee.zip do.
        replace(file, parts=(f"zip {number}", *file.parts)) if _is_bundle(file.name) else file
        for number, file in enumerate(submission.files, 1)
    ]
    try:
        inside = replace(submission, files=apart).opened(MAX_PEEK_BYTES).files
    except Exception:  # Marking says why.
        return [submission]
    folders = {file.parts[:-1] for file in inside if _is_answers(file)}
    if len(folders) < 2:
        return [submission]
    hand_ins: dict[tuple[str, ...], list[File]] = defaultdict(list)
    for file in inside:
        around = (file.parts[:depth] for depth in reversed(range(len(file.parts))))
        hand_ins[next((folder for folder in around if folder in folders), ())].append(file)
    owners: dict[str, list[File]] = defaultdict(list)
    for files in hand_ins.values():
        owners[_typed_id(files)] += files
    owners.pop("", None)
    if len(owners) < 2:
        return [submission]
    return [
        replace(submission, name=f"{submission.name} ({id})", files=files)
        for id, files in owners.items()
    ]
