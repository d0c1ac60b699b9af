"""Remarks on hand-ins that may not be the student's own work. They never change a mark."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from nnviz.course.hand_in import Answers
from nnviz.course.marking.fingerprints import Fingerprint, close_pairs, fingerprint
from nnviz.course.marking.keys import Key
from nnviz.course.marking.results import StudentMarks
from nnviz.course.marking.submissions import Submission
from nnviz.course.starts import plain_id, student_code
from nnviz.document.project import Project
from nnviz.document.starting_weights import is_as_drawn
from nnviz.errors import counted, listing

MOST_NAMES = 3


@dataclass(frozen=True, eq=False)
class _Network:
    submission: Submission
    student: str
    """The code of the ID that it was handed in with."""
    given_to: str
    """The code of the student whose start it came from."""
    is_stray: bool
    """Whether it is known not to have come from this student's start."""
    seed: int | None
    """None if its first weights don't depend on it."""
    has_own_seed: bool
    is_anonymous: bool
    """Whether it came without answers, so that its start is unknown."""
    weights: Fingerprint | None


class Likenesses:
    """It is shown each network once, and keeps only what it needs to compare them."""

    def __init__(self) -> None:
        self._tasks: dict[str, list[_Network]] = defaultdict(list)

    def add(
        self,
        submission: Submission,
        answers: Answers,
        key: Key,
        own: Project,
        start: Project | None,
    ) -> None:
        """`own` was handed in, and `start` is what that student was given."""
        student = student_code(answers.student)
        expected = start.given_to if start else ""
        is_stray = bool(student and (own.given_to or expected) and own.given_to != student)
        seed = None if own.settings.initialization == "zeros" else own.settings.seed
        is_personal = bool(start and key.start and start.settings.seed != key.start.settings.seed)
        network = _Network(
            submission,
            student,
            own.given_to,
            is_stray,
            seed,
            has_own_seed=bool(is_personal and start and start.settings.seed == seed),
            is_anonymous=answers == Answers() and not own.given_to,
            weights=fingerprint(own) if _is_telling(own, start, key, is_personal) else None,
        )
        self._tasks[key.task.name].append(network)

    def remarked(self, students: list[StudentMarks]) -> list[StudentMarks]:
        found: dict[Submission, list[tuple[str, list[Submission]]]] = defaultdict(list)
        ids: dict[str, list[Submission]] = defaultdict(list)
        for each in students:
            if plain_id(each.student_id):
                ids[student_code(each.student_id)].append(each.submission)
        for task, networks in self._tasks.items():
            for network, words, others in (*_strays(networks, ids), *_alike(networks)):
                found[network.submission].append((f"In “{task}”, {words}", others))
        marks = []
        for each in students:
            remarks = [words for words, _ in found[each.submission]]
            same_as = dict.fromkeys(one for _, others in found[each.submission] for one in others)
            namesakes = ids.get(student_code(each.student_id), ())
            same_id_as = tuple(one for one in namesakes if one is not each.submission)
            remarks += [f"Same student ID as {_names(same_id_as)}."] if same_id_as else []
            noted = replace(each, same_as=tuple(same_as), same_id_as=same_id_as)
            marks.append(replace(noted, remarks=(*each.remarks, *remarks)))
        return marks


def _is_telling(own: Project, start: Project | None, key: Key, is_personal: bool) -> bool:
    """Whether it would mean anything if another student had these weights."""
    if start and not is_personal and not is_as_drawn(start.checkpoint, start.settings):
        return False  # Everybody goes on from the teacher's weights.
    if start and np.array_equal(own.network.theta, start.network.theta):
        return False
    is_trained = bool(own.checkpoint.step or key.is_about_weights)
    return is_trained and not is_as_drawn(own.checkpoint, own.settings)


Remark = tuple[_Network, str, list[Submission]]


def _strays(networks: list[_Network], ids: dict[str, list[Submission]]) -> Iterator[Remark]:
    """Those that came from another start. Whoever was given that start is told of too."""
    takers: dict[str, list[Submission]] = defaultdict(list)
    for each in (each for each in networks if each.is_stray):
        takers[each.given_to].append(each.submission)
        if owners := ids.get(each.given_to):
            yield each, f"the network seems to come from the start of {_names(owners)}.", owners
        elif each.given_to:
            yield each, "the network seems to come from the start for another student ID.", []
        else:
            words = "the network doesn't seem to come from this student's start."
            yield each, f"{words} The student may have built a new network.", []
    for each in networks:
        if each.student and (others := takers.get(each.student)):
            yield each, f"this student's start seems to have been used by {_names(others)}.", others


def _alike(networks: list[_Network]) -> Iterator[Remark]:
    close: dict[tuple[_Network, bool], list[Submission]] = defaultdict(list)
    for i, j, is_same in close_pairs([each.weights for each in networks]):
        one, other = networks[i], networks[j]
        if not _may_be_honest(one, other, is_same):
            close[one, is_same].append(other.submission)
            close[other, is_same].append(one.submission)
    for (each, is_same), others in close.items():
        how = "the same" if is_same else "nearly the same"
        doubt = " This also happens if two students take the same steps from the same start."
        words = f"the weights are {how} as those of {_names(others)}."
        yield each, words + doubt if each.is_anonymous else words, others


def _may_be_honest(one: _Network, other: _Network, is_same: bool) -> bool:
    """Training repeats exactly, so two students with one seed can match without copying."""
    if one.seed != other.seed or one.is_stray or other.is_stray:
        return False
    if one.has_own_seed or other.has_own_seed or (one.given_to and one.given_to == other.given_to):
        return False
    return not (is_same and one.is_anonymous and other.is_anonymous)


def _names(submissions: Sequence[Submission]) -> str:
    names = [each.student for each in submissions[:MOST_NAMES]]
    more = len(submissions) - len(names)
    return listing([*names, counted(more, "other")] if more else names, "and")
