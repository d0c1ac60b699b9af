"""Recognizes a student, and their work, in another download."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Sequence

import msgspec

from nnviz.course.marking.results import StudentMarks
from nnviz.course.starts import plain_id
from nnviz.document.project import Project


class Identity(msgspec.Struct, frozen=True, omit_defaults=True):
    """The surest sign comes first. One that is missing, or that two students share, is empty."""

    platform_id: str = ""
    student_id: str = ""
    hand_in: str = ""
    name: str = ""

    @property
    def signs(self) -> tuple[str, ...]:
        return self.platform_id, self.student_id, self.hand_in, plain_id(self.name)


def digest(*texts: str) -> str:
    """Empty if the texts are. Spaces and line breaks make no difference."""
    words = [text.split() for text in texts]
    return hashlib.sha256(msgspec.json.encode(words)).hexdigest()[:16] if any(words) else ""


def work_digest(network: Project | None, answers: Sequence[str]) -> str:
    """Of one task. Saving the same network again gives the same."""
    weights = hashlib.sha256(network.network.theta.tobytes()).hexdigest() if network else ""
    return digest(weights, *sorted(filter(None, answers)))


def hand_in_digest(student: StudentMarks) -> str:
    return digest(*sorted(task.work for task in student.tasks if task.work))


class Identities:
    def __init__(self, students: Sequence[StudentMarks]) -> None:
        signs = [(s.submission.id, plain_id(s.student_id), hand_in_digest(s)) for s in students]
        counts = Counter(sign for own in signs for sign in enumerate(own))
        self.identities: list[Identity] = []
        self._holders: dict[tuple[int, str], set[int]] = defaultdict(set)
        self._signs: list[tuple[str, ...]] = []
        for index, (own, student) in enumerate(zip(signs, students, strict=True)):
            name = student.submission.student
            unique = (sign if counts[kind, sign] == 1 else "" for kind, sign in enumerate(own))
            self.identities.append(Identity(*[*unique, name]))
            self._signs.append(Identity(*own, name).signs)
            for kind, sign in enumerate(self._signs[-1]):
                if sign:
                    self._holders[kind, sign].add(index)

    def find(self, identity: Identity) -> list[int]:
        """The students who fit best. There are several only if nothing tells them apart."""
        candidates = set().union(*(self._holders.get(s, ()) for s in enumerate(identity.signs)))
        fits = {i: fit for i in candidates if (fit := _fit(identity.signs, self._signs[i]))}
        return [index for index in sorted(fits) if fits[index] == max(fits.values())]


def _fit(then: tuple[str, ...], now: tuple[str, ...]) -> tuple[int, ...]:
    """Empty for another student. A larger fit is a better one."""
    pairs = list(zip(then, now, strict=True))
    platform, student, hand_in, name = (bool(a) and a == b for a, b in pairs)
    other_platform, other_student = (bool(a and b) and a != b for a, b in pairs[:2])
    is_same = platform or student or (not other_student and (name or not other_platform))
    # A copy has the ID and the work of its original, so the name counts before the work.
    return (platform, student, name, hand_in) if is_same else ()
