"""Finds each hand-in's row in a list of the class.

A platform knows who handed a file in, but a student can type any ID. So what the platform says
comes first, and where two answers are equally good, neither is taken.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import IntEnum, auto

from nnviz.course.marking.platforms import BLACKBOARD, GRADESCOPE
from nnviz.course.marking.results import StudentMarks
from nnviz.course.marking.submissions import Submission
from nnviz.course.starts import plain_id
from nnviz.errors import some

MOST_WORDS = 10
_UNACCENTED = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})
_SPELLED_OUT = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa"})
_ANONYMOUS = ("anon", "participant")


@dataclass(frozen=True, eq=False)
class Person:
    """A row of the list."""

    names: tuple[str, ...]
    ids: tuple[str, ...]
    """Those that the school gave: student numbers, user names and email addresses."""
    platform_id: tuple[str, str] | None = None
    """A platform, and the number that has a meaning only there."""

    def __str__(self) -> str:
        ids = [*self.ids, *(self.platform_id or ())[1:]]
        return " ".join([*self.names[:1], *(f"({id})" if self.names else id for id in ids[:1])])


class Evidence(IntEnum):
    """The strongest comes first."""

    PLATFORM_ID = auto()
    PLATFORM_NAME_AND_TYPED_ID = auto()
    PLATFORM_NAME = auto()
    FILE_NAME_AND_TYPED_ID = auto()
    FILE_NAME = auto()
    TYPED_ID_AND_PART_OF_NAME = auto()
    TYPED_ID = auto()


@dataclass(frozen=True)
class Match:
    person: Person
    evidence: Evidence


def words(text: str) -> list[str]:
    """In small letters, without accents and signs."""
    letters = unicodedata.normalize("NFKD", re.sub("['’]", "", text)).casefold()
    bare = "".join(letter for letter in letters if not unicodedata.combining(letter))
    return re.findall(r"[^\W_]+", bare.translate(_UNACCENTED))


def matches(students: Sequence[StudentMarks], people: Sequence[Person]) -> list[Match | str]:
    """For each student the row, or else the reason why there is none."""
    roster = _Roster(people, [student.submission for student in students])
    found = [roster.match(student) for student in students]
    claims: dict[Person, list[tuple[Evidence, int]]] = defaultdict(list)
    for index, match in enumerate(found):
        if isinstance(match, Match):
            claims[match.person].append((match.evidence, index))
    for person, rivals in claims.items():
        rivals.sort()
        is_tie = len(rivals) > 1 and rivals[0][0] == rivals[1][0]
        for _, index in rivals if is_tie else rivals[1:]:
            other = students[next(i for _, i in rivals if i != index)].submission.name
            found[index] = f"the hand-in {other} also fits the row of {person}"
    return found


class _Roster:
    def __init__(self, people: Sequence[Person], submissions: Sequence[Submission]) -> None:
        self._by_id: dict[str, set[Person]] = defaultdict(set)
        self._by_name: dict[str, set[Person]] = defaultdict(set)
        self._by_platform: dict[tuple[str, str], set[Person]] = defaultdict(set)
        for person in people:
            for id in person.ids:
                for form in filter(None, (_id(id), _id(id.partition("@")[0]))):
                    self._by_id[form].add(person)
            for form in (form for name in person.names for form in _name_forms(name)):
                self._by_name[form].add(person)
            if person.platform_id:
                self._by_platform[person.platform_id].add(person)
        self._same_numbers = any((s.platform, s.id) in self._by_platform for s in submissions)

    def match(self, student: StudentMarks) -> Match | str:
        submission, typed = student.submission, self._by_id[_id(student.student_id)]
        if known := self._known_to_platform(submission):
            return _only(known, Evidence.PLATFORM_ID)
        if not (named := self._named(submission)):
            return _by_typed_id(submission, typed)
        if submission.platform:
            if named & typed:
                return _only(named & typed, Evidence.PLATFORM_NAME_AND_TYPED_ID)
            return _only(named & self._by_id[_id(submission.id)] or named, Evidence.PLATFORM_NAME)
        if named & typed:
            return _only(named & typed, Evidence.FILE_NAME_AND_TYPED_ID)
        if typed:
            return f"the name fits {_listed(named)}, but the typed ID is that of {_listed(typed)}"
        return _only(named, Evidence.FILE_NAME)

    def _known_to_platform(self, submission: Submission) -> set[Person]:
        if submission.platform in (BLACKBOARD, GRADESCOPE):  # These give the school's own IDs.
            return self._by_id[_id(submission.email)] or self._by_id[_id(submission.id)]
        return self._by_platform[submission.platform, submission.id]

    def _named(self, submission: Submission) -> set[Person]:
        name = submission.student
        named = {p for each in _spellings(name) for p in self._by_name[" ".join(sorted(each))]}
        if not submission.platform:
            return named or self._by_id[_id(name)]
        # A row that has another of the platform's numbers is a namesake's.
        return {person for person in named if not (self._same_numbers and person.platform_id)}


def _by_typed_id(submission: Submission, typed: set[Person]) -> Match | str:
    if len(typed) != 1:
        return _only(typed, Evidence.TYPED_ID)
    (person,) = typed
    own = "".join(words(submission.student))
    if any(len(word) > 1 and word in own for name in person.names for word in words(name)):
        return Match(person, Evidence.TYPED_ID_AND_PART_OF_NAME)
    has_name = submission.student != submission.id and own not in _ANONYMOUS
    if submission.platform and has_name and person.names:
        return f"no row has this name, and the typed ID is that of {person}"
    return Match(person, Evidence.TYPED_ID)


def _only(people: set[Person], evidence: Evidence) -> Match | str:
    if len(people) == 1:
        return Match(next(iter(people)), evidence)
    return f"it fits several rows: {_listed(people)}" if people else "no row has this name or ID"


def _listed(people: Iterable[Person]) -> str:
    return some(sorted(map(str, people)), 3)


def _id(text: str) -> str:
    """Brightspace writes # before an ID, and a spreadsheet turns 040012 into 40,012 or 40012.0."""
    id = plain_id(text).replace(" ", "").lstrip("#'")
    if re.fullmatch(r"[1-9]\d{0,2}([.,]\d{3})+", id[:100]):
        return re.sub("[.,]", "", id)
    return match[1] if (match := re.fullmatch(r"0*(\d+)(?:[.,]0+)?", id[:100])) else id


def _spellings(name: str) -> list[list[str]]:
    """Müller is also written Muller and Mueller."""
    spelled_out = unicodedata.normalize("NFC", name).casefold().translate(_SPELLED_OUT)
    return [each[:MOST_WORDS] for each in (words(name), words(spelled_out)) if each]


def _name_forms(name: str) -> Iterable[str]:
    """Its words in any order, or run together from any of them on, as in Canvas's doejane."""
    for each in _spellings(name):
        yield " ".join(sorted(each))
        yield from ("".join(each[first:] + each[:first]) for first in range(len(each)))
