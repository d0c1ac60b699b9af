"""Says where in `assignment.toml` a mistake is."""

import re
import tomllib
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from difflib import get_close_matches
from typing import Any

import msgspec

from nnviz.course import records
from nnviz.course.syntax import statements
from nnviz.errors import InputError, brief, listing, plain_name

Keys = tuple[str | int, ...]
"""The way to a value, as ("task", 0, "points")."""
_RECORDS: dict[str | None, type[msgspec.Struct]] = {
    None: records.Contents,
    "task": records.Task,
    "start": records.Recipe,
    "question": records.Question,
    "answer": records.Quantity,
    "experiment": records.Comparison,
}
_TYPES = {
    "str": "text in quotes",
    "float": "a number",
    "int": "a whole number",
    "bool": "true or false",
    "array": "a list in [ ]",
    "object": "a table in { }",
}


class Mistake(InputError):
    def __init__(self, message: str, *keys: str | int) -> None:
        super().__init__(message)
        self.keys: Keys = keys


@contextmanager
def at(*keys: str | int) -> Iterator[None]:
    """Whatever is refused inside gets these keys in front of its own."""
    try:
        yield
    except InputError as error:
        raise Mistake(str(error), *keys, *getattr(error, "keys", ())) from error


def unknown(name: str, known: Iterable[str], what: str) -> str:
    names = list(known)
    near = get_close_matches(name, names, 1, 0.7)
    hint = f"Did you mean {near[0]}?" if near else f"Use {listing(names)}."
    return f"There is no {what} “{name}”. {hint}"


def explained(error: msgspec.ValidationError) -> Mistake:
    """In a teacher's words, where the library has a programmer's."""
    problem, _, path = str(error).partition(" - at `$")
    keys = [name or int(index) for name, index in re.findall(r"\.(\w+)|\[(\d+)\]", path)]
    *_, outer, key = None, None, *(each for each in keys if isinstance(each, str))
    if found := re.search("unknown field `(.*)`", problem):
        known = _RECORDS[key].__struct_encode_fields__
        return Mistake(unknown(found[1], known, "key"), *keys, found[1])
    if found := re.search("missing required field `(.*)`", problem):
        return Mistake(f"The key {found[1]} is missing.", *keys)
    if found := re.search("Invalid enum value '(.*)'", problem):
        fields = msgspec.structs.fields(_RECORDS[outer])
        kind = next(field.type for field in fields if field.name == key)
        if options := [each for each in kind.__args__ if isinstance(each, str)]:
            return Mistake(unknown(found[1], options, f"“{key}” called"), *keys)
        return Mistake(f'{key} must be a whole number or "all".', *keys)
    if found := re.match("Expected `(.*?)`(?:, got .*|(.*))", problem):
        kinds = [_TYPES[name] for name in found[1].split(" | ") if name in _TYPES]
        bound = (found[2] or "").replace(">=", "of at least").replace("<=", "of at most")
        bound = bound.replace("of length of", "with a length of").removesuffix(".0")
        return Mistake(f"{key} must be {listing(kinds)}{bound}.", *keys)
    return Mistake(f"{problem}.", *keys)


def plain_keys(value: Any) -> Any:
    """Keys may be in any case, and with hyphens or spaces."""
    if isinstance(value, list):
        return [plain_keys(each) for each in value]
    if not isinstance(value, dict):
        return value
    table = {plain_name(key).replace(" ", "_"): plain_keys(each) for key, each in value.items()}
    for key, each in table.items():
        if key in ("task", "question") and isinstance(each, dict):
            table[key] = [each]
        elif key in ("view", "speed", "notation", "of") and isinstance(each, str):
            table[key] = plain_name(each)
    return table


def line_of(text: str, keys: Keys) -> int:
    """Of the first statement that leads furthest along the keys."""
    table: Keys = ()
    lengths, reached = Counter[Keys](), {0: 1}
    for line, statement in statements(text):
        value = plain_keys(tomllib.loads(statement))
        if statement.lstrip().startswith("["):
            table = ()
            while value:
                ((name, value),) = value.items()
                table += (name,)
                if isinstance(value, list):
                    (value,) = value
                    lengths[table] += not value
                    table += (max(lengths[table] - 1, 0),)
        depth = 0
        with suppress(LookupError, TypeError):
            for key in keys:
                if depth >= len(table):
                    value = value[key]
                elif key != table[depth]:
                    break
                depth += 1
        reached.setdefault(depth, line)
    return reached[max(reached)]


@contextmanager
def placing(file: str, text: str, *keys: str | int) -> Iterator[None]:
    """Whatever is refused inside is a mistake in the file, at these keys."""
    try:
        with at(*keys):
            yield
    except Mistake as mistake:
        keys, message = mistake.keys, brief(str(mistake))
        task = f", task {keys[1] + 1}" if keys[1:] and isinstance(keys[1], int) else ""
        raise InputError(f"{file}, line {line_of(text, keys)}{task}: {message}") from mistake
