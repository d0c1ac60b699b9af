"""Explains each symbol at the stage where it first appears."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from functools import lru_cache

from nnviz.explain.parts import Neuron, Weight
from nnviz.explain.steps.walkthrough import Stage, stages
from nnviz.explain.symbols.quantities import Quantities
from nnviz.explain.symbols.terms import Face, Line, Term, line, words

_INDICES = re.compile(r"\(\d+\)|_\{[\d,]+\}|_\{:,:,\d+\}|_j|\\mathbf|\\boldsymbol|[{}^]")


def glossary(
    q: Quantities, stage: Stage, lines: list[Line], lines_of: Callable[[Stage], list[Line]]
) -> Line:
    architecture, settings = q.architecture, q.project.settings
    known = _known(
        q.names, q.batch, settings.loss, settings.balance, bool(settings.penalty), settings.frozen
    )
    seen: set[str] = set()
    alike = Counter[object]()
    order = stages(architecture, settings.frozen)
    for earlier in order[: order.index(stage)]:
        alike[kind := (earlier.kind, type(architecture.layers[earlier.layer - 1]))] += 1
        if alike[kind] <= 3:  # By then, such a stage has nothing new to show.
            if earlier not in known:
                known[earlier] = set(_symbols(lines_of(earlier)))
            seen |= known[earlier]
    unseen = [term for key, term in _symbols(lines).items() if key not in seen]
    new = [term for i, term in enumerate(unseen) if all(term.about != t.about for t in unseen[:i])]
    return line(*(line(term, words(f":\u00a0{_lowered(term.about)}   ")) for term in new))


@lru_cache(8)
def _known(*whatever_changes_the_symbols: object) -> dict[Stage, set[str]]:
    return {}


def _symbols(lines: Iterable[Line]) -> dict[str, Term]:
    """One of each kind. An entry is of its vector's kind, unless its indices need explaining."""
    found: dict[str, Term] = {}
    for term in (item for each in lines for item in each if isinstance(item, Term)):
        if term.face is Face.LATEX and term.about:
            is_constant = isinstance(term.part, Neuron) and term.part.index == 0
            key = _INDICES.sub("", term.source) + "w" * isinstance(term.part, Weight)
            found.setdefault(key + "1" * is_constant, term)
    return found


def _lowered(about: str) -> str:
    is_name = re.match(r"Adam|\w+[A-Z]", about)
    return about if is_name else about[0].lower() + about[1:]
