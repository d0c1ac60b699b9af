"""The colors of the window and of exported figures."""

from typing import NamedTuple


class Colors(NamedTuple):
    INK: str
    MUTED: str
    POSITIVE: str
    NEGATIVE: str


LIGHT = Colors("#1b2a44", "#5f6b7c", "#1c74c4", "#f08a24")
