"""`assignment.toml` cut into its tasks and questions, to be edited and moved as they were typed.

tomlkit counts a comment above a header as part of the table before it. So the file is cut first,
and each block is a small document of its own.
"""

import re
import tomllib
from collections.abc import Mapping, MutableMapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self

import tomlkit
from tomlkit.exceptions import InvalidStringError

from nnviz.course.places import plain_keys
from nnviz.course.syntax import comments, statements
from nnviz.errors import plain_name

Path = tuple[str, ...]
HEAD: Path = ()
TASK: Path = ("task",)
QUESTION: Path = ("task", "question")


@dataclass(frozen=True)
class Block:
    path: Path
    text: str
    id: str = field(default="", compare=False)
    """What work on a saved task or question is kept under. It outlasts every edit."""

    @classmethod
    def of(cls, path: Path, **values: Any) -> Self:
        return cls(path, _header(path) + "\n" if path else "").changed(**values)

    @cached_property
    def values(self) -> dict[str, Any]:
        table: dict[str, Any] = plain_keys(self._table(tomllib.loads(self.text)))
        return table

    def changed(self, **changes: Any) -> Self:
        """None takes a key away. All that is as before keeps its spelling and its comment."""
        new = {key: each for key, each in (self.values | changes).items() if each is not None}
        if new == self.values:
            return self
        document = tomlkit.parse(self.text.rstrip() + "\n")
        _update(self._table(document), self.values, new)
        return type(self)(self.path, document.as_string().lstrip("\n"), self.id)

    def _table(self, table: Any) -> Any:
        for key in self.path:
            table = table[key]
        return table[0] if self.path else table


def _update(
    table: MutableMapping[str, Any], old: Mapping[str, Any], new: Mapping[str, Any]
) -> None:
    typed = {plain_name(key).replace(" ", "_"): key for key in table}
    for name, value in new.items():
        key, before = typed.get(name, name), old.get(name)
        if value == before:
            continue
        if isinstance(value, dict) and isinstance(before, dict) and not _is_inline(table[key]):
            _update(table[key], before, value)
        else:
            table[key] = _item(value)
    for name in old.keys() - new.keys():
        del table[typed[name]]


def _is_inline(item: object) -> bool:
    return isinstance(item, tomlkit.items.InlineTable)


def _item(value: Any) -> Any:
    """As a teacher would type it: tables on one line, and formulas with single backslashes."""
    if isinstance(value, dict):
        table = tomlkit.inline_table()
        table.update({key: _item(each) for key, each in value.items()})
        return table
    if isinstance(value, list):
        array = tomlkit.array()
        array.extend(map(_item, value))
        return array
    if isinstance(value, str):
        has_lines = "\n" in value and not value.startswith("\n")
        with suppress(InvalidStringError):
            return tomlkit.string(value, literal="\\" in value, multiline=has_lines)
    return value


def _header(path: Path) -> str:
    name = ".".join(path)
    return f"[[{name}]]" if path in (TASK, QUESTION) else f"[{name}]"


def _path(header: str) -> Path:
    path, table = HEAD, plain_keys(tomllib.loads(header))
    while table:
        ((name, table),) = table.items()
        path, table = (*path, name), table[0] if isinstance(table, list) else table
    return path


def cut(text: str) -> list[Block]:
    """The head, and then each task followed by its questions. The text must be an assignment."""
    parts: list[tuple[Path, list[str]]] = [(HEAD, [])]
    lines, inside = parts[0][1], HEAD
    for _, statement in statements(text):
        if statement.lstrip().startswith("["):
            inside, above = _path(statement), _take_comments(lines)
            if inside in (TASK, QUESTION):
                parts.append((inside, []))
            owner = QUESTION if inside[:2] == QUESTION else TASK
            lines = next(own for path, own in reversed(parts) if path == owner)
            # [[Task]] and [[task]] would be two lists, once a task is added.
            lines += [*above, re.sub(r"\[+[^]]*\]+", _header(inside), statement, count=1)]
        else:
            lines.append(statement)
    return [block for path, own in parts for block in _unfolded(Block(path, "".join(own)))]


def _take_comments(lines: list[str]) -> list[str]:
    """Those at the end, which are about what follows. One that closes a paragraph stays."""
    start = len(lines)
    while start and lines[start - 1].lstrip().startswith("#"):
        start -= 1
    gaps = (i for i in range(start, len(lines) + 1) if i and re.search(r"\n\s*\n", lines[i - 1]))
    start = next(gaps, start)
    taken, lines[start:] = lines[start:], []
    return taken


def _unfolded(block: Block) -> list[Block]:
    """Tasks or questions that were typed as a list in [ ] become blocks too."""
    inner = {HEAD: TASK, TASK: QUESTION}.get(block.path)
    if inner is None or inner[-1] not in block.values:
        return [block]
    rest = block.changed(**{inner[-1]: None})
    notes = [each for each in comments(block.text) if each not in comments(rest.text)]
    blocks = [Block(block.path, "\n".join([rest.text.rstrip(), *notes, ""]))]
    for values in block.values[inner[-1]]:
        blocks += _unfolded(Block.of(inner, **values))
    return blocks


def joined(blocks: list[Block]) -> str:
    return "\n".join(block.text.strip() + "\n" for block in blocks)
