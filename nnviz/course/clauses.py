"""A task's `require` as a list of sentences for a teacher to edit, and back."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Self

from nnviz.course.vocabulary import VOCABULARY, verbs_of


class Clause(NamedTuple):
    name: str
    test: str
    value: Any = None
    """As it is in the file. A clause without one is still to be filled in."""

    @classmethod
    def about(cls, name: str) -> Self:
        return cls(name, next(iter(verbs_of(name))))


def clauses_of(require: Mapping[str, Any]) -> list[Clause]:
    return [
        Clause(name, test, value)
        for name, tests in require.items()
        for test, values in (tests if isinstance(tests, dict) else {"is": tests}).items()
        for value in (values if isinstance(values, list) else [values])
    ]


def require_of(clauses: Sequence[Clause]) -> dict[str, Any]:
    grouped: dict[str, dict[str, list[Any]]] = {}
    for name, test, value in clauses:
        if value is not None:
            grouped.setdefault(name, {}).setdefault(test, []).append(value)
    require: dict[str, Any] = {}
    for name, lists in grouped.items():
        tests = {test: values if values[1:] else values[0] for test, values in lists.items()}
        is_bare = list(tests) == ["is"] and VOCABULARY[name].about != "scores"
        require[name] = tests["is"] if is_bare else tests
    return require


def joints_of(clauses: Sequence[Clause]) -> list[str]:
    """The word before each. An optimizer can't be two at once, so a second one is an "or"."""
    joints, seen = [], set[tuple[str, str]]()
    for name, test, _ in clauses:
        is_either = test == "is" and VOCABULARY[name].kind in ("name", "layers")
        joints.append("or" if is_either and (name, test) in seen else "and" if seen else "")
        seen.add((name, test))
    return joints
