"""A task's `require`: read from the file, put into words, and judged."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

from nnviz.course.deeds import DEEDS
from nnviz.course.places import Mistake, at, unknown
from nnviz.course.secrecy import HELD_OUT_SCORES
from nnviz.course.situation import Situation
from nnviz.course.vocabulary import VOCABULARY, Term
from nnviz.data.numerals import read_number
from nnviz.document.layer_text import layers_text, read_layers
from nnviz.errors import InputError, listing, plain_name

TESTS = {"at_least": "at least ", "at_most": "at most ", "is": "", "is_not": "not "}
ROUNDING = 1e-9


class Verdict(NamedTuple):
    is_met: bool
    words: str


@dataclass(frozen=True)
class Condition:
    name: str
    test: str
    wanted: Any
    """A number, or a tuple of names."""

    @property
    def term(self) -> Term:
        return VOCABULARY[self.name]

    @property
    def words(self) -> str:
        is_not = self.test == "is_not"
        if self.name == "did":
            return "don't " * is_not + DEEDS[self.wanted[0]].words
        if self.term.kind == "names":
            return f"{self.term.words} {'without' if is_not else 'with'} {self.wanted[0]}"
        wanted = listing(self.wanted) if isinstance(self.wanted, tuple) else self._text(self.wanted)
        return f"{self.term.words}: {TESTS[self.test]}{wanted}"

    def judge(self, now: Situation, points: str = "") -> Verdict:
        """`points` names those that are held out, for a score that is measured on them."""
        where = f" on {points}" if points and self.name in HELD_OUT_SCORES else ""
        return self.judge_value(self.term.value(now), where)

    def judge_value(self, value: Any, where: str = "") -> Verdict:
        if value is None:
            return Verdict(self.test == "is_not", f"{self.words} (there is none)")
        is_met = self._holds(value)
        if self.term.kind == "names" or (is_met and self.test == "is"):
            return Verdict(is_met, self.words)
        return Verdict(
            is_met, f"{self.words} (this network: {self._own_text(value, is_met)}{where})"
        )

    def _holds(self, value: Any) -> bool:
        if self.term.kind == "names":
            is_same = self.wanted[0] in value
        elif isinstance(self.wanted, tuple):
            is_same = any(fnmatchcase(value, pattern) for pattern in self.wanted)
        else:
            is_same = math.isclose(value, self.wanted, rel_tol=ROUNDING)
        if self.test in ("is", "is_not"):
            return is_same == (self.test == "is")
        return is_same or (value > self.wanted if self.test == "at_least" else value < self.wanted)

    def _own_text(self, value: Any, is_met: bool) -> str:
        """A near miss gets the digits that show it to be one."""
        if isinstance(value, str):
            return value
        texts = (self._text(value, digits) for digits in range(3, 12))
        return next((t for t in texts if is_met or t != self._text(self.wanted)), str(value))

    def _text(self, value: float, digits: int = 10) -> str:
        if self.term.kind == "share":
            return f"{100 * value:.{digits}g}%"
        is_whole = abs(value) >= 10 ** min(digits, 10) or value % 1 == 0
        return f"{value:,.0f}" if is_whole else f"{value:,.{digits}g}"


def read_conditions(require: Mapping[str, Any]) -> Iterator[Condition]:
    for name, tests in require.items():
        with at(name):
            if name not in VOCABULARY:
                raise InputError(unknown(name, VOCABULARY, "condition"))
            if tests == {}:
                raise InputError(f"{name} needs {listing(list(TESTS))}.")
            if name in ("accuracy", "rmse", "loss", "train_loss") and not isinstance(tests, dict):
                raise InputError(f"Say at_least or at_most, as in {name} = {{ at_most = 0.5 }}.")
            for test, wanted in (tests if isinstance(tests, dict) else {"is": tests}).items():
                if test not in TESTS:
                    raise Mistake(unknown(test, TESTS, "test"), test)
                with at(test):
                    yield from _read(name, test, wanted)


def _read(name: str, test: str, wanted: Any) -> list[Condition]:
    term = VOCABULARY[name]
    if term.kind in ("number", "share"):
        return [Condition(name, test, _number(name, term, wanted))]
    if test not in ("is", "is_not"):
        raise InputError(f"{name} is not a number, so it takes is or is_not.")
    names = [_name(term, str(each)) for each in (wanted if isinstance(wanted, list) else [wanted])]
    if not names:
        raise InputError(f"The list for {name} is empty.")
    groups = [[each] for each in names] if term.kind == "names" else [names]
    return [Condition(name, test, tuple(group)) for group in groups]


def _number(name: str, term: Term, wanted: Any) -> float:
    text = str(wanted).strip()
    value = read_number(text.removesuffix("%"), name) / (100 if text.endswith("%") else 1)
    if term.kind == "share" and value > 1:
        raise InputError(
            f'An accuracy lies between 0 and 1. Write {value / 100:g} or "{value:g}%".'
        )
    return value


def _name(term: Term, text: str) -> str:
    if term.kind == "layers":
        if "*" in text:
            return "".join(text.lower().split())
        return layers_text(read_layers(text))
    name = plain_name(text).replace(" ", "_")
    if name not in term.options:
        raise InputError(unknown(text, term.options, "choice"))
    return name
