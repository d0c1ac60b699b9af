"""One go at one task: how far it has come."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from nnviz.course.assignment import Assignment
from nnviz.course.blanks import figures_of, quoted_from, result_of
from nnviz.course.by_hand import is_on_paper
from nnviz.course.conditions import Condition, Verdict
from nnviz.course.deeds import DEEDS, deeds_of
from nnviz.course.hand_in import Answers
from nnviz.course.questions import judge
from nnviz.course.secrecy import exposure, is_generated, is_scored
from nnviz.course.situation import Finding, Situation
from nnviz.data.dataset import NAMES, Dataset
from nnviz.document.history import BEST_WEIGHTS
from nnviz.document.project import Project
from nnviz.errors import counted
from nnviz.explain.numbers import number_text

OTHER_DATA = "The window no longer holds the data that this step is about."
OTHER_POINTS = "Your mark is measured on different data, so these scores are only an estimate."
TEST_POINTS = "Your mark is measured on the test set. Don't train on it."


class Attempt:
    def __init__(
        self,
        assignment: Assignment,
        index: int,
        answers: Answers,
        given: Project | None,
        present: Project,
        quotes: dict[str, str],
    ) -> None:
        """`given` is the last start up to this task, and `present` is in the window.

        `quotes` has the figures of earlier steps that later ones name. This step adds its own.
        """
        self.quotes = quotes
        self.task = task = assignment.tasks[index]
        self.assignment, self.index, self.answers, self.given = assignment, index, answers, given
        self.is_on_paper = is_on_paper(task, answers)
        """Then the window holds a blank project, and so has none of the numbers to show."""
        self.is_final = bool(task.by_hand) and answers.is_revealed
        has_own = (task.start or task.points) and not self.is_on_paper
        self.start = given if given and has_own else present
        self.is_fixed = assignment.is_fixed(index)
        self.noticed = frozenset(answers.did.get(task.key, ()))
        self.measured: Finding | None = None
        self.conditions = assignment.conditions(index)
        self.verdicts: list[Verdict] = []
        self.is_built_otherwise = False
        """Whether a fixed task's layers have been changed, but not yet into those it asks for."""
        self._strayed = ""
        self._result: tuple[Project, str] | None = None
        """The project with which the conditions were met, and the closing words for it."""
        self._compared: tuple[Dataset, bool] | None = None

    @property
    def needs_tiles(self) -> bool:
        return not self.is_fixed or any(each.term.about == "layers" for each in self.conditions)

    @property
    def only_builds(self) -> bool:
        return {each.term.about for each in self.conditions} == {"layers"}

    @cached_property
    def about_marking(self) -> str:
        """Which points the mark is measured on. Empty if it needs none."""
        task, data = self.task, self.given.data if self.given else None
        if not is_scored(task):
            return ""
        if self.assignment.contents.handout and not task.data:
            is_hidden = task.unseen or bool(data and is_generated(data))
        else:
            is_hidden = not exposure(task, data)
        return OTHER_POINTS if is_hidden else TEST_POINTS

    def mentions(self, words: str) -> bool:
        return words in " ".join(f"{self.task.text} {self.task.do} {self.task.result}".split())

    def names(self, label: str) -> bool:
        """Whether the step points to that part of the window, which it does in bold."""
        return self.mentions(f"**{label}**")

    def is_about(self, project: Project) -> bool:
        """Whether it has the task's data. Validation points may have been set aside."""
        if self.is_on_paper:
            return project.data is self.start.data
        if self.given is None:
            return True
        if self._compared is None or self._compared[0] is not project.data:
            ours, theirs = self.given.data.test, project.data.test
            pairs = (ours.y, theirs.y), (ours.stored, theirs.stored)
            self._compared = project.data, ours is theirs or all(np.array_equal(*p) for p in pairs)
        return self._compared[1]

    def obstacle(self, project: Project) -> str:
        return self._strayed if self.is_about(project) else OTHER_DATA

    def look(self, now: Situation) -> None:
        """The situation's scores must be those of its project."""
        self._strayed = _straying(now, self.conditions) if self.is_fixed else ""
        points = _held_out_points(now) if is_scored(self.task) else ""
        self.verdicts = [condition.judge(now, points) for condition in self.conditions]
        pairs = zip(self.conditions, self.verdicts, strict=True)
        is_due = any(each.term.about == "layers" and not said.is_met for each, said in pairs)
        is_changed = _build(now.project) != _build(now.start)
        self.is_built_otherwise = self.is_fixed and is_due and is_changed
        is_met = not self._strayed and all(verdict.is_met for verdict in self.verdicts)
        if self.task.points:
            self.notice(*deeds_of(now))
            self._result = None  # It is the last state that is handed in.
        if is_met and (self._result is None or self._result[0].epoch == now.project.epoch):
            self._result = now.project, "" if self.is_on_paper else self._conclude(now)

    def caveat(self, project: Project) -> str:
        """What to say above closing words that are about an earlier state. Empty if they aren't."""
        if not (self._result and self.result) or _is_same(then := self._result[0], project):
            return ""
        if then.epoch != project.epoch:
            return f"The words below are about epoch {number_text(then.epoch, 4)}."
        return "The words below are about the network before you changed it."

    def pause_advice(self, project: Project) -> str:
        """For training that is paused before the end that the task waits for."""
        end = self.start.settings.stop_epoch
        trains = DEEDS["train"].words in (each.words for each in self.conditions)
        if trains and end and self.start.epoch < project.epoch < end:
            return f"Training is paused. Press Play again, and let it run to epoch {end:,}."
        return ""

    def _conclude(self, now: Situation) -> str:
        if wanted := quoted_from(self.index + 1, self.assignment.tasks):
            figures = figures_of(now, wanted.values())
            self.quotes |= {blank: figures[own] for blank, own in wanted.items() if own in figures}
        return result_of(now, self.quotes)

    def notice(self, *deeds: str) -> None:
        self.noticed = self.noticed.union(deeds)
        if self.task.points:
            self.answers.did[self.task.key] = sorted(self.noticed)

    def answer(self, number: int, text: str) -> None:
        if not self.is_final:
            given = self.answers.given.setdefault(self.task.key, {})
            given[self.task.question_key(number)] = text.strip()

    @property
    def replies(self) -> list[str]:
        return self.answers.replies(self.task)

    @property
    def is_met(self) -> bool:
        return self._result is not None

    @property
    def awaits_guess(self) -> bool:
        """A table could give the answer away, so it waits, and so does the deed that it is for."""
        pairs = zip(self.task.question, self.replies, strict=True)
        is_open = any((each.choices or self.task.table) and not reply for each, reply in pairs)
        return is_open and not (self.task.points or self.is_met)

    @property
    def result(self) -> str | None:
        """None until the conditions are met and the questions answered."""
        return self._result[1] if self._result and all(self.replies) else None

    def corrections(self) -> list[Verdict | None]:
        """For each question. A guess is judged once the result is out, and homework never."""
        if self.result is None or self.task.points:
            return [None] * len(self.replies)
        return [
            None if question.answer is None else judge(question, self.given, reply)
            for question, reply in zip(self.task.question, self.replies, strict=True)
        ]


def _held_out_points(now: Situation) -> str:
    return counted(now.score(now.held_out).points, f"{NAMES[now.held_out]} point")


def _straying(now: Situation, conditions: Sequence[Condition]) -> str:
    """What happened unasked, so that a fixed task's result would be untrue. Empty if nothing."""
    project, start = now.project, now.start
    limits = [each for each in conditions if each.name == "epoch" and each.wanted == 0]
    if not all(each.judge(now).is_met for each in limits):
        return "The network has been trained, but this step needs it as it was."
    asked = {condition.term.about for condition in conditions if condition not in limits}
    settings = [condition for condition in conditions if condition.term.about == "settings"]
    free = {name: getattr(start.settings, name) for name in (c.name for c in settings)}
    if "layers" not in asked and _build(project) != _build(start):
        return "The network is not the one that this step is about."
    if "layers" not in asked and replace(project.settings, **free) != start.settings:
        return "A setting has changed that this step needs as it was."
    if project.epoch > start.epoch:
        if not all(condition.judge(now).is_met for condition in settings):
            return "Training began before the setting was made."
        if _changes(project) > _changes(start):
            return "Something was changed in the middle of training."
    if not asked & {"layers", "weights"} and (first := _before_training(project, start)):
        is_same = np.array_equal(first.network.theta, start.network.theta)
        return "" if is_same else "The weights are not those that this step is about."
    return ""


def _before_training(project: Project, start: Project) -> Project | None:
    """As it was when the step's training began, if that is known."""
    if project.epoch <= start.epoch:
        return project
    first = next(iter(project.history.waypoints), None)
    return first if first and first.epoch == start.epoch == 0 else None


def _is_same(one: Project, other: Project) -> bool:
    if (one.data.name, one.settings, _build(one)) != (
        other.data.name,
        other.settings,
        _build(other),
    ):
        return False
    return one.network is other.network or np.array_equal(one.network.theta, other.network.theta)


def _build(project: Project) -> object:
    return project.architecture, project.preprocessing.degree


def _changes(project: Project) -> int:
    return sum(mark.label != BEST_WEIGHTS for mark in project.history.marks)
