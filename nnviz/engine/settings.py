"""How a network is trained."""

from dataclasses import dataclass
from math import inf

from nnviz.engine.arrays import real_number
from nnviz.engine.losses import LOSSES
from nnviz.engine.optimizers import OPTIMIZERS
from nnviz.errors import InputError, look_up, whole_number

MAX_SEED = 2**63 - 1
MAX_BATCH_SIZE = 10**9


@dataclass(frozen=True, kw_only=True)
class Settings:
    loss: str
    optimizer: str
    learning_rate: float
    batch_size: int | None
    """None takes all the training points in each step."""
    seed: int

    def __post_init__(self) -> None:
        look_up(LOSSES, self.loss, "loss")
        look_up(OPTIMIZERS, self.optimizer, "optimizer")
        rate = real_number(self.learning_rate, "The learning rate must be a positive number")
        if not 0 < rate < inf:
            raise InputError(f"The learning rate must be a positive number, not {rate:g}.")
        object.__setattr__(self, "learning_rate", rate)
        object.__setattr__(self, "seed", whole_number(self.seed, "The seed", 0, MAX_SEED))
        if self.batch_size is not None:
            size = whole_number(self.batch_size, "The batch size", 1, MAX_BATCH_SIZE)
            object.__setattr__(self, "batch_size", size)
