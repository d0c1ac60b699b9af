"""The colors of the window and of exported figures."""

from typing import NamedTuple

Ramp = tuple[str, str, str]
"""The colors of the lowest value, of the middle one and of the highest."""


class Colors(NamedTuple):
    ink: str
    muted: str
    faint: str
    line: str
    page: str
    card: str
    positive: str
    negative: str
    excited: str
    inhibited: str
    """A neuron's value above and below 0, in colors that no class has."""
    test: str
    backward: str
    path: str
    warning: str
    success: str
    refusal: str
    glow: str
    ice: str
    frost: str
    """What lies over frozen layers, and their lock."""
    further: tuple[str, ...]
    """For the classes after the first two. All ten stay apart in each kind of color blindness."""

    @property
    def classes(self) -> tuple[str, ...]:
        return self.negative, self.positive, *self.further

    @property
    def weights(self) -> Ramp:
        return self.negative, self.page, self.positive

    @property
    def values(self) -> Ramp:
        return self.inhibited, self.page, self.excited

    @property
    def deltas(self) -> Ramp:
        return self.inhibited, self.page, self.backward

    @property
    def series(self) -> tuple[str, ...]:
        return self.positive, self.negative, *self.further

    def of_split(self, origin: str) -> str:
        return {"train": self.ink, "validation": self.backward, "test": self.test}[origin]


LIGHT = Colors(
    ink="#1b2a44", muted="#5f6b7c", faint="#b4bcc8", line="#dfe3e8", page="#f2f3f5", card="#ffffff",
    positive="#1c74c4", negative="#f08a24", test="#8459d9", backward="#0b7f80", path="#c2185b",
    excited="#6234bd", inhibited="#fb7199",
    warning="#fff4d6", success="#e3f4ec", refusal="#b42318", glow="#ffe9a8",
    ice="#dff0f9", frost="#2b7ea6",
    further=(
        "#08ad58", "#dea1b4", "#54d5fe", "#785e08", "#72225f", "#3b1ba2", "#4e6351", "#740e1a",
    ),
)  # fmt: skip
DARK = Colors(
    ink="#e6ebf3", muted="#9ba7b7", faint="#5b6677", line="#363f4e", page="#12161d", card="#1e242e",
    positive="#3d8fe0", negative="#f5962f", test="#ad8cf5", backward="#3cc9c4", path="#f0508f",
    excited="#a98bff", inhibited="#e8436f",
    warning="#40361a", success="#1b3a2e", refusal="#f58a80", glow="#63521c",
    ice="#1f3747", frost="#86cdec",
    further=(
        "#1cc17c", "#d993b8", "#aadcfa", "#738e3c", "#b63d7c", "#8250fa", "#fce5e2", "#d72415",
    ),
)  # fmt: skip
