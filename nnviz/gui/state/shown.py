"""Telling what has changed, by comparing values that never do."""

from collections.abc import Callable, Hashable
from typing import Any


class Shown:
    """Remembers what a view last showed, so that it redoes only what has changed.

    What `context` returns counts as a part of every state.
    """

    def __init__(self, context: Callable[[], object] = tuple) -> None:
        self._context = context
        self._last: dict[Hashable, tuple[Any, ...]] = {}

    def differs(self, aspect: Hashable, *state: Any) -> bool:
        state += (self._context(),)
        changed = self._last.get(aspect) != state
        self._last[aspect] = state
        return changed
