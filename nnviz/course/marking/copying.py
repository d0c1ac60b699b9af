"""Which hand-ins are too much alike."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from nnviz.course.marking.keys import Key
from nnviz.course.marking.results import StudentMarks
from nnviz.course.marking.submissions import Submission
from nnviz.course.starts import plain_id
from nnviz.document import edits
from nnviz.document.project import Project


class Likenesses:
    """It is shown each network once, and keeps only what it needs to compare them."""

    def __init__(self) -> None:
        self._digests: list[tuple[Submission, bytes]] = []

    def add(self, submission: Submission, key: Key, own: Project, start: Project | None) -> None:
        self._digests.append((submission, _digest(own, start, key)))

    def remarked(self, students: list[StudentMarks]) -> list[StudentMarks]:
        weights = _sharing(self._digests)
        ids = _sharing((each.submission, plain_id(each.student_id)) for each in students)
        marks = []
        for each in students:
            same_as, same_id_as = weights[each.submission], ids[each.submission]
            remarks = [
                f"Same {what} as {', '.join(other.student for other in others)}."
                for what, others in (("weights", same_as), ("student ID", same_id_as))
                if others
            ]
            found = replace(each, same_as=tuple(same_as), same_id_as=tuple(same_id_as))
            marks.append(replace(found, remarks=(*each.remarks, *remarks)))
        return marks


def _digest(own: Project, start: Project | None, key: Key) -> bytes:
    """Empty for the weights that everyone starts with, or gets from a seed."""
    if not (own.checkpoint.step or key.is_about_weights):
        return b""  # The same edits of the same start give the same weights.
    theta = own.network.theta
    untrained = [start] if own.checkpoint.step else [start, edits.reset(own)]
    if any(each and np.array_equal(theta, each.network.theta) for each in untrained):
        return b""
    return hashlib.sha256(theta.astype(np.float64).tobytes()).digest()


def _sharing(
    owners: Iterable[tuple[Submission, bytes | str]],
) -> dict[Submission, dict[Submission, None]]:
    """For each, the others that have a value in common with it."""
    groups: dict[bytes | str, list[Submission]] = defaultdict(list)
    for owner, value in owners:
        if value:
            groups[value].append(owner)
    others: dict[Submission, dict[Submission, None]] = defaultdict(dict)
    for group in groups.values():
        for owner in group:
            others[owner] |= dict.fromkeys(each for each in group if each is not owner)
    return others
