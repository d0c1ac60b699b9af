"""How a network is trained."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from math import inf
from typing import Literal

from nnviz.engine.arrays import real_number
from nnviz.engine.initializers import INITIALIZATIONS
from nnviz.engine.losses import LOSSES
from nnviz.engine.optimizers import OPTIMIZERS
from nnviz.engine.penalty import Penalty
from nnviz.engine.schedules import SCHEDULES
from nnviz.errors import InputError, look_up, whole_number

MAX_SEED = 2**63 - 1
MAX_COUNT = 10**9


@dataclass(frozen=True, kw_only=True)
class Settings:
    loss: str
    optimizer: str
    learning_rate: float
    batch_size: int | None
    """None takes all the training points in each step."""
    seed: int
    initialization: str = "suited"
    schedule: str = "constant"
    schedule_epochs: int = 100
    """The schedule's span."""
    l1: float = 0
    l2: float = 0
    """Training adds l1 Σ|w| + l2 Σw² to L̂, over the weights that are not biases."""
    augment: bool | Literal["photos"] = False
    """Whether pictures are changed at random. Gray ones count as drawings, unless "photos"."""
    balance: bool = False
    """Whether all classes weigh the same in the loss, however few points they have."""
    frozen: int = 0
    """Training leaves layers 1 … `frozen` exactly as they are."""
    stop_epoch: int | None = None
    stop_loss: float | None = None
    patience: int | None = None
    """Stop after this many epochs without a new lowest validation loss, and go back to that."""
    hide_test: bool = False
    """Whether no figure of the test points is shown. It has no effect on training."""

    def __post_init__(self) -> None:
        look_up(LOSSES, self.loss, "loss")
        look_up(OPTIMIZERS, self.optimizer, "optimizer")
        look_up(INITIALIZATIONS, self.initialization, "initialization")
        look_up(SCHEDULES, self.schedule, "schedule")
        if self.augment != "photos":
            object.__setattr__(self, "augment", bool(self.augment))
        if self.balance not in (False, True):
            raise InputError(f"Balancing the classes is on or off, not {self.balance!r}.")
        object.__setattr__(self, "balance", bool(self.balance))
        object.__setattr__(self, "hide_test", bool(self.hide_test))
        for name, check in _CHECKS.items():
            value = getattr(self, name)
            if value is not None or name not in _OPTIONAL:
                object.__setattr__(self, name, check(value))

    def rate_at(self, epoch: float) -> float:
        """γ⁽ᵗ⁾. It never quite reaches 0."""
        factor = SCHEDULES[self.schedule].factor(epoch / self.schedule_epochs)
        return max(self.learning_rate * factor, sys.float_info.min)

    @property
    def penalty(self) -> Penalty:
        return Penalty(self.l1, self.l2)


def _amount(value: object, what: str, may_be_zero: bool = False) -> float:
    rule = f"{what} must be {'0 or ' if may_be_zero else ''}a positive number"
    amount = real_number(value, rule)
    if not (0 < amount < inf or (may_be_zero and amount == 0)):
        raise InputError(f"{rule}, not {amount:g}.")
    return amount


_OPTIONAL = {"batch_size", "stop_epoch", "stop_loss", "patience"}
_CHECKS: dict[str, Callable[[object], float]] = {
    "learning_rate": partial(_amount, what="The learning rate"),
    "batch_size": partial(whole_number, what="The batch size", least=1, most=MAX_COUNT),
    "seed": partial(whole_number, what="The seed", least=0, most=MAX_SEED),
    "schedule_epochs": partial(whole_number, what="The schedule's span", least=1, most=MAX_COUNT),
    "l1": partial(_amount, what="The L1 penalty", may_be_zero=True),
    "l2": partial(_amount, what="The L2 penalty", may_be_zero=True),
    "frozen": partial(whole_number, what="The number of frozen layers", least=0, most=MAX_COUNT),
    "stop_epoch": partial(whole_number, what="The epoch to stop at", least=1, most=MAX_COUNT),
    "stop_loss": partial(_amount, what="The loss to stop at"),
    "patience": partial(whole_number, what="The patience", least=1, most=MAX_COUNT),
}
