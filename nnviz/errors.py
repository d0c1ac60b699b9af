"""The error whose message is meant for the user, and the checks that raise it most often."""

from collections.abc import Iterable, Mapping, Sequence
from numbers import Integral
from os import PathLike
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")


class InputError(ValueError):
    """Something that the user gave or asked for can't be used. The message names the cause."""


def listing(words: Iterable[str], last: str = "or") -> str:
    """Join words as in a sentence: "a, b or c"."""
    *others, final = words
    return f"{', '.join(others)} {last} {final}" if others else final


def some(words: Sequence[str], most: int = 5) -> str:
    """Join the first words, and say how many more there are."""
    rest = [f"{len(words) - most + 1:,} more"] if len(words) > most else []
    return listing([*words[: most - len(rest)], *rest], "and")


def brief(text: str, most: int = 600) -> str:
    """On one line and of a length that can be read, whatever it quotes."""
    line = " ".join(text.splitlines())
    return line if len(line) <= most else f"{line[: most // 2]}…{line[-most // 2 :]}"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def plain_name(text: str) -> str:
    """A name as the tables spell it, from the way that it was typed."""
    return text.strip().lower().replace("-", "_")


def look_up(table: Mapping[str, T], name: str, what: str) -> T:
    if not isinstance(name, str) or name not in table:
        raise InputError(f"There is no {what} named {name!r}. Choose {listing(table)}.")
    return table[name]


def whole_number(value: object, what: str, least: int, most: int | None = None) -> int:
    """Return `value` if it is an integer within the bounds. `what` starts the message otherwise."""
    if isinstance(value, Integral) and least <= int(value) and (most is None or int(value) <= most):
        return int(value)
    bounds = f"of at least {least:,}" if most is None else f"from {least:,} to {most:,}"
    shown = value if isinstance(value, Integral) else repr(value)
    raise InputError(f"{what} must be a whole number {bounds}, not {shown}.")


def of_type(value: object, kind: type[T], taker: str) -> T:
    """Return `value`, unless a caller has given something else than what `taker` takes."""
    if not isinstance(value, kind):
        raise InputError(f"{taker} takes nnviz's {kind.__name__}, not {described(value)}.")
    return value


def described(value: object) -> str:
    if isinstance(value, str):
        return repr(value[:40])
    return f"an object of type {type(value).__name__}"


def as_path(value: object, taker: str) -> Path:
    if not isinstance(value, str | PathLike):
        raise InputError(f"{taker} takes a name or a path, not {described(value)}.")
    return Path(value)
