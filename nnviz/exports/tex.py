"""Terms as TeX source. Words are escaped, so that a user's name is never run as a command."""

import re
from collections.abc import Iterable
from functools import lru_cache

from nnviz.explain.symbols.terms import Face, Term

PREAMBLE = r"""\usepackage{amsmath}
% pdfLaTeX prints ? for a letter that it lacks. LuaLaTeX and XeLaTeX can load a font that has it.
\makeatletter\def\UTFviii@undefined@err#1{?}\makeatother"""

_RAISED, _LOWERED = "⁰¹²³⁴⁵⁶⁷⁸⁹⁻ᵗ", "₀₁₂₃₄₅₆₇₈₉"
_PLAIN = str.maketrans(_RAISED + _LOWERED, "0123456789-t0123456789")
_SYMBOLS = {
    "−": "-",
    "×": r"\times ",
    "·": r"\cdot ",
    "←": r"\leftarrow ",
    "≈": r"\approx ",
    "∞": r"\infty ",
    "∈": r"\in ",
    "√": r"\surd ",
    "→": r"\to ",
    "∂": r"\partial ",
    "⊙": r"\odot ",
    "…": r"\ldots ",
    "⋯": r"\cdots ",
    "⋮": r"\vdots ",
    "⋱": r"\ddots ",
    "Σ": r"\Sigma ",
    "β": r"\beta ",
    "δ": r"\delta ",
    "⌊": r"\lfloor ",
    "⌋": r"\rfloor ",
    "μ": r"\mu ",
    "σ": r"\sigma ",
    "ε": r"\epsilon ",
    "ℓ": r"\ell ",
    "′": r"^{\prime}",
    "•": r"\bullet ",
    "␣": r"\sqcup ",
    "↵": r"\hookleftarrow ",
    "⇥": r"\mapsto ",
    "\u2009": r"\,",
    "\u00a0": " ",
}
_SPECIAL = {
    **{sign: f"\\{sign}" for sign in "#$%&_{}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": r"\textasciigrave{}",
    '"': r"\texttt{\char34}",
}
_MATHEMATICS = re.compile(f"[{_RAISED}{_LOWERED}{''.join(_SYMBOLS)}]+")

_TALL = r"\begin", r"\frac"
_IDIOMS = (
    (r"\\sqrt \( ?([^()]*(?:\(\d+\)[^()]*)*?) ?\)", r"\\sqrt{\1}"),
    (r"\\sqrt (\S+(?: ?\\cdot 10\^\{-?\d+\})?)", r"\\sqrt{\1}"),
    (r"\^\{(\(\d+\))\}(_\{[\d,:]+\})? \{\}\^\{\\top\}", r"^{\1\\top}\2"),
    (r"(\\mathbf\{\w\}|[A-Z)]) \{\}\^\{\\top\}", r"\1^\\top"),
    (r"(?<=\() | (?=[),_^])|(?<=\}) (?=\()|(?:(?<=\\sigma)|(?<=\\ell)) (?=\()", ""),
)


def text(words: str) -> str:
    escaped = words.replace("\u00a0", " ").translate(str.maketrans(_SPECIAL)).replace("--", "-{}-")
    typeset = _MATHEMATICS.sub(lambda match: f"${{}}{_plain(match[0])}$", escaped)
    return typeset.replace("L̂", r"$\hat{L}$")


def math(terms: Iterable[Term]) -> str:
    """As a person would type it."""
    source = " ".join(" ".join(map(_source, _grown(_with_fractions(list(terms))))).split())
    for pattern, replacement in _IDIOMS:
        source = re.sub(pattern, replacement, source)
    return source


@lru_cache(4096)
def cell(source: str, face: Face) -> str:
    """One of a matrix. A worked solution writes the same ones many times."""
    return math([Term(source, face=face)])


@lru_cache(4096)
def _source(term: Term) -> str:
    if term.face is Face.WORDS:
        return rf"\text{{{text(term.source)}}}"
    if term.face is Face.PLAIN:
        named = re.sub(r"(?<![a-z])(ln|exp|max|sign|mean)\b", r"\\mathrm{\1}", term.source)
        return _operators(_plain(named.replace("√", r"\sqrt ")))
    return _operators(term.source)


def _operators(source: str) -> str:
    source = re.sub(r"\\mathrm\{(ln|exp|cos|max|sin|tanh)\}", r"\\\1 ", source)
    source = source.replace(r"\mathrm{arg\,min}", r"\operatorname*{arg\,min}")
    return re.sub(r"\\Sigma(\\,)?", r"\\sum ", source).replace(r"\mathrm", r"\operatorname")


def _grown(terms: list[Term]) -> list[Term]:
    """Brackets around a matrix or a fraction get its height."""
    pieces, opened = [], []
    for term in terms:
        is_plain = term.face is Face.PLAIN
        for source in re.split("([()])", term.source) if is_plain else [term.source]:
            pieces.append(Term(source, face=term.face))
            if is_plain and source == "(":
                opened.append(len(pieces) - 1)
            elif is_plain and source == ")" and opened:
                inner = pieces[(start := opened.pop()) :]
                if any(p.face is Face.LATEX and p.source.startswith(_TALL) for p in inner):
                    pieces[start], pieces[-1] = Term(r"\left("), Term(r"\right)")
    return [piece for piece in pieces if piece.source]


def _with_fractions(terms: list[Term]) -> list[Term]:
    for i in reversed(range(len(terms) - 4)):
        match [term.source for term in terms[i : i + 5]]:
            case [r"\partial", above, "/", r"\partial", below]:
                terms[i : i + 5] = [Term(rf"\frac{{\partial {above}}}{{\partial {below}}}")]
    return terms


def _plain(source: str) -> str:
    source = re.sub(r"(?<=\d),(?=\d{3})", "{,}", source)
    source = re.sub(r"(?<=\d)e(−?\d+)", r"·10^{\1}", source)
    source = re.sub(" {3,}", r" \\qquad ", source)
    for marks, sign in ((_RAISED, "^"), (_LOWERED, "_")):
        source = re.sub(f"[{marks}]+", rf"{sign}{{\g<0>}}", source)
    return source.translate(_PLAIN).translate(str.maketrans(_SYMBOLS))
