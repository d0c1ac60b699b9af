"""The TOML of an assignment. The parser has no limits and keeps no lines, so both are added."""

import re
import tomllib
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from nnviz.errors import InputError, brief

DEEPEST, LONGEST_WORD, MOST_TOKENS = 12, 100, 100_000
_TOKEN = re.compile(
    r'"""(?:[^\\"]++|\\.|"(?!""))*+"{0,5}|"(?:[^\\"\n]++|\\.)*+"?'
    r"|'''(?:[^']++|'(?!''))*+'{0,5}|'[^'\n]*+'?|#[^\n]*+|(?P<word>[\w+-]++)|\n\s*+|\S",
    re.DOTALL,
)
_HINTS = {
    "“|”|‘|’": " Quotes must be straight ones.",
    r"^\s*```": " Delete the lines that begin with ```.",
    r"[^\S \t\r]": " This line has a special space, as copied text can. Type its spaces again.",
    r"\\": " Put text with a backslash between single quotes.",
    r"^\s*\[task\]": " Each task begins with [[task]].",
    r"\d,\d": " A number takes a decimal point.",
    r"\{[^{}]*$": " A table in { } stays on one line.",
}


def parsed(text: str, file: str) -> dict[str, Any]:
    cuts, excess = _scan(text)
    lines = text[: cuts[-1] + 1].rstrip().split("\n")
    try:
        table = tomllib.loads(text[: cuts[-1]])
    except tomllib.TOMLDecodeError as error:
        problem, _, place = str(error).rpartition(" (at ")
        # A plain mistake, such as a missing quote, can make what follows it look excessive.
        if (found := re.search(r"\d+", place)) or not excess:
            line = min(int(found[0]) if found else len(lines), len(lines))
            hints = (words for sign, words in _HINTS.items() if re.search(sign, lines[line - 1]))
            raise InputError(f"{file}, line {line}: {brief(problem)}.{next(hints, '')}") from error
    if excess:
        raise InputError(f"{file}, line {len(lines)}: {excess}.")
    return table


def statements(text: str) -> Iterator[tuple[int, str]]:
    """Each header and each key with its value, after its line's number. The text must parse."""
    line = 1
    for start, end in pairwise(_scan(text)[0]):
        yield line, text[start:end]
        line += text.count("\n", start, end)


def comments(text: str) -> list[str]:
    return [token[0] for token in _TOKEN.finditer(text) if token[0].startswith("#")]


def _scan(text: str) -> tuple[list[int], str]:
    """The places that cut it into statements. If it passes a limit, they end there, with why."""
    cuts, depth, dots = [0], 0, 0
    for count, token in enumerate(_TOKEN.finditer(text)):
        sign = token[0][0]
        depth += (sign in "[{") - (sign in "]}")
        dots = 0 if sign in "=,\n" else dots + (sign == ".")
        if sign == "\n" and not depth:
            cuts.append(token.end())
        if depth > DEEPEST:
            excess = f"More than {DEEPEST} brackets are open here"
        elif dots > DEEPEST:
            excess = f"A key may have at most {DEEPEST} dots"
        elif len(token["word"] or "") > LONGEST_WORD:
            excess = f"A number or a key may have at most {LONGEST_WORD} characters"
        elif count == MOST_TOKENS:
            excess = f"A file may have at most {MOST_TOKENS:,} keys, values and signs"
        else:
            continue
        return [*cuts, token.start()], excess
    return [*cuts, len(text)], ""
