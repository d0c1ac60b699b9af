"""A formula is a row of terms. Each is typeset once, and may stand for a part of the network."""

from dataclasses import dataclass
from enum import Enum, auto

from nnviz.explain.parts import Part


class Face(Enum):
    LATEX = auto()
    PLAIN = auto()
    """Digits and operators, drawn as they are. With no layout, they can change each frame."""
    WORDS = auto()
    """Words, drawn as they are. All text that comes from the user is of this kind."""


@dataclass(frozen=True)
class Term:
    source: str
    part: Part | None = None
    face: Face = Face.LATEX


Formula = tuple[Term, ...]


def plain(text: str, part: Part | None = None) -> Term:
    return Term(text, part, Face.PLAIN)


def words(text: str, part: Part | None = None) -> Term:
    return Term(text, part, Face.WORDS)
