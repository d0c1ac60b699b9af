"""What the names of files and arrays say: inputs or targets, and for which split."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from nnviz.data.arrays.files import IDX_ENDING, Stored
from nnviz.data.dataset import Origin
from nnviz.errors import InputError, listing, some

_WORD = r"(?<![a-wz])({})(?![a-z])|(?<![a-wz])({})(?=set|[xy]|data|label|im)"
_PARTS: dict[Origin, str] = {
    "train": _WORD.format("train(ing)?|(?<=[xy])_?tr", "train(ing)?"),
    "test": _WORD.format("test(ing)?|t10k|holdout|(?<=[xy])_?te", "test"),
    "validation": _WORD.format("val(id(ation)?)?|dev|cv", "val"),
}
_ROLES = {
    "names": {"classes", "classnames"},
    "y": {"y", "ys", "label", "labels", "target", "targets", "outputs"},
    "x": {"x", "xs", "data", "image", "images", "imgs", "features", "input", "inputs"},
}
ORDER: tuple[Origin, ...] = ("train", "test", "validation")
"""In which pairs of arrays are typed."""
Pairs = dict[Origin, tuple[Stored, Stored]]
Options = Sequence[tuple[str, str]]
"""What is typed for each, and what is shown."""


class Unclear(InputError):
    """The answers, joined by commas, continue the path."""

    def __init__(self, message: str, path: Path, questions: Mapping[str, Options]) -> None:
        super().__init__(message)
        self.path, self.questions = path, questions


def part_of(name: str) -> Origin | None:
    """Unlike a folder's, these names run words together, as in Xval."""
    name = re.sub("(?<=[a-z])(?=[A-Z])", "_", name).lower()
    return next((part for part, words in _PARTS.items() if re.search(words, name)), None)


def role_of(name: str) -> str:
    words = _words(name)
    if "names" in words:  # They may as well be those of the points or of the columns.
        return "names" if {"class", "label", "target"} & set(words) else ""
    return next((role for role, own in _ROLES.items() if own.intersection(words)), "")


def family_of(name: str) -> tuple[str, ...]:
    """What the files of one data set have in common."""
    return tuple(word for word in _words(name) if word not in _ROLES["x"] | _ROLES["y"])


def _words(name: str) -> list[str]:
    name = re.sub("(?<=[a-z])(?=[A-Z])", "_", IDX_ENDING.sub("", name)).lower()
    return re.findall(r"[^\W\d_]+|\d+", re.sub("|".join(_PARTS.values()), " ", name))


def named(arrays: Sequence[Stored], role: str) -> dict[Origin, list[Stored]]:
    found: dict[Origin, list[Stored]] = {}
    for each in arrays:
        if role_of(each.name) == role:
            found.setdefault(_part(each), []).append(each)
    return found


def _part(array: Stored) -> Origin:
    return part_of(array.name) or array.part or "train"


def clear_pairs(arrays: Sequence[Stored]) -> Pairs:
    """Empty unless the names leave no doubt."""
    xs, ys = named(arrays, "x"), named(arrays, "y")
    if any(len(each) > 1 for each in (*xs.values(), *ys.values())):
        return {}
    if "train" in xs and "train" not in ys:
        return {}
    return {part: (xs[part][0], ys[part][0]) for part in ORDER if part in xs and part in ys}


def pairs_in(arrays: Sequence[Stored], picks: Sequence[str], path: Path) -> Pairs:
    if not picks:
        if pairs := clear_pairs(arrays):
            return pairs
        raise _unclear(arrays, path, f"It isn't clear which arrays of {path.name} to use.")
    if len(picks) not in (2, 4, 6):
        raise _unclear(arrays, path, "Name the arrays in pairs: inputs, then targets.")
    chosen = [_called(arrays, name, path) for name in picks]
    pairs = {
        part: (xs[0], ys[0]) for part, xs, ys in zip(ORDER, chosen[::2], chosen[1::2], strict=False)
    }
    for x, y in list(zip(*chosen[:2], strict=False))[1:]:  # Those of the files beside it.
        pairs.setdefault(_part(x), (x, y))
    return pairs


def inputs_in(arrays: Sequence[Stored], picks: Sequence[str], path: Path) -> Stored:
    """What is to be predicted: the test inputs, if there are any."""
    if picks:
        return _called(arrays, picks[0], path)[0]
    xs = named(arrays, "x")
    if len(found := xs.get("test") or xs.get("train") or arrays) == 1:
        return found[0]
    raise _unclear(arrays, path, f"It isn't clear which array of {path.name} to use.", 1)


def _called(arrays: Sequence[Stored], name: str, path: Path) -> list[Stored]:
    found = [each for each in arrays if each.name == name]
    if not (found := found or [each for each in arrays if each.name.lower() == name.lower()]):
        raise _unclear(arrays, path, f"{path.name} has no array named {name!r}.")
    return found


def _unclear(arrays: Sequence[Stored], path: Path, cause: str, needed: int = 2) -> InputError:
    distinct = list({each.name: each for each in reversed(arrays)}.values())[::-1]
    holds = some(list(map(str, distinct)), 12) if arrays else "no arrays"
    usable = sorted((each for each in distinct if not each.obstacle), key=lambda each: -each.size)
    if len(usable) < needed:
        return InputError(f"{path.name} holds {holds}. Data needs inputs X and their targets y.")
    x, *others = usable
    others.sort(
        key=lambda y: (
            not {x.shape[:1], x.shape[-1:]} & {(n,) for n in y.shape},
            -len(role_of(y.name)),
            y.size,
        )
    )
    xs, ys = ([(e.name, str(e)) for e in order] for order in (usable, [*others, x]))
    questions = dict(list({"Inputs": xs, "Targets": ys}.items())[:needed])
    example = path / ",".join(options[0][0] for options in questions.values())
    what = listing([f"the {each.lower()}" for each in questions], "and")
    message = f'{cause} It holds {holds}. Name {what} after it, like this: "{example}".'
    if needed > 1 and len(usable) > 3:
        message += " A second pair is for testing, and a third for validation."
        questions |= {"Test inputs": [("", "none"), *xs], "Test targets": [("", "none"), *ys]}
    return Unclear(message, path, questions)
